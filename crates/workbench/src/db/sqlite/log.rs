//! The write-ahead log. SQLite would sync it, and copy it into the database file, while holding the write lock.
//! Done here, the next transactions run while the disk is busy.

use std::ffi::c_int;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rusqlite::ffi;

use crate::threads::off_thread;
use crate::{Error, Result};

const PAGES_OF_A_LONG_LOG: c_int = 6000;
/// A reader of an earlier state holds the copying up, and may last for minutes.
const PAUSE_BEHIND_A_READER: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub(in crate::db) struct Log {
    /// SQLite holds no lock on this file, so closing it frees none.
    file: Arc<File>,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    is_long: AtomicBool,
    is_nearly_copied: AtomicBool,
    /// After a failed sync the system may drop what it could not write, and report success the next time.
    is_doubtful: AtomicBool,
}

pub(super) enum Chore {
    CopyMost,
    /// Only a log that is wholly copied between two writes starts afresh.
    CopyRest,
}

impl Log {
    /// For a connection in a transaction. The file then exists, and stays for as long as the connection does.
    pub(super) fn of(connection: &mut rusqlite::Connection) -> Result<Log> {
        // SQLite's own spelling, since it follows symbolic links.
        let path = connection.path().ok_or_else(|| Error::storage("its path is not UTF-8"))?;
        let file = File::options().write(true).open(format!("{path}-wal")).map_err(Error::storage)?;
        let log = Log { file: Arc::new(file), state: Arc::default() };
        let state = log.state.clone();
        // This takes the place of SQLite's own checkpoints.
        connection.wal_hook(Some(move |_: &mut rusqlite::hooks::Wal, pages| {
            state.is_long.store(pages >= PAGES_OF_A_LONG_LOG, Relaxed);
            Ok(())
        }))?;
        Ok(log)
    }

    /// What is due after a commit.
    pub(super) fn chore(&self) -> Option<Chore> {
        let State { is_long, is_nearly_copied, is_doubtful } = &*self.state;
        match (is_long.swap(false, Relaxed), is_nearly_copied.swap(false, Relaxed)) {
            _ if is_doubtful.load(Relaxed) => Some(Chore::CopyRest),
            (true, true) => Some(Chore::CopyRest),
            (true, false) => Some(Chore::CopyMost),
            (false, _) => None,
        }
    }

    /// On a connection of its own, while others write.
    pub(super) fn copy_most(&self, database: &Path) {
        let copying = || {
            let connection = super::connect(database)?;
            // The second pass takes what was written during the first.
            for _ in 0..2 {
                if !checkpoint(&connection, "PASSIVE")? {
                    return Ok(false);
                }
                sync_database(&connection);
            }
            Ok(true)
        };
        match copying().unwrap_or_else(not_copied) {
            true => self.state.is_nearly_copied.store(true, Relaxed),
            false => std::thread::sleep(PAUSE_BEHIND_A_READER),
        }
    }

    pub(super) fn copy_rest(&self, writer: &rusqlite::Connection) {
        let mode = if self.state.is_doubtful.load(Relaxed) { "TRUNCATE" } else { "PASSIVE" };
        if checkpoint(writer, mode).unwrap_or_else(not_copied) {
            self.state.is_doubtful.store(false, Relaxed);
        }
    }

    /// Everything that was committed before the call is on disk after it.
    pub async fn sync(self) -> Result<()> {
        if self.state.is_doubtful.load(Relaxed) {
            return Err(Error::storage("the disk has failed to take the log"));
        }
        let synced = off_thread(move || self.file.sync_data()).await?;
        synced.map_err(|error| {
            self.state.is_doubtful.store(true, Relaxed);
            Error::of_file("the database's log", &error)
        })
    }
}

/// Whether it copied all that the log held when it began.
fn checkpoint(connection: &rusqlite::Connection, mode: &str) -> Result<bool> {
    let counts = |row: &rusqlite::Row| <(bool, i64, i64)>::try_from(row);
    let (was_busy, pages, copied) =
        connection.query_row(&format!("PRAGMA wal_checkpoint({mode})"), [], counts)?;
    Ok(!was_busy && copied == pages)
}

fn not_copied(error: Error) -> bool {
    tracing::warn!("the log could not be copied into the database file: {error}");
    false
}

/// A checkpoint that others write beside leaves this to the last one, which holds them up. That one syncs again,
/// and reports any failure.
#[expect(unsafe_code, reason = "closing a descriptor of our own would free SQLite's locks on this file")]
fn sync_database(connection: &rusqlite::Connection) {
    let mut file: *mut ffi::sqlite3_file = std::ptr::null_mut();
    // SAFETY: the connection is open and on this thread alone, and this request writes one such pointer, which
    // stays valid until the connection is closed.
    unsafe {
        let request = ffi::SQLITE_FCNTL_FILE_POINTER;
        ffi::sqlite3_file_control(connection.handle(), c"main".as_ptr(), request, (&raw mut file).cast());
        if let Some(sync) = file.as_ref().and_then(|file| file.pMethods.as_ref()?.xSync) {
            sync(file, ffi::SQLITE_SYNC_NORMAL);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::db::{Database, query};

    #[tokio::test]
    async fn a_long_log_waits_for_an_early_reader_and_then_starts_afresh() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log.db");
        let database = Database::open(path.to_str().unwrap()).await.unwrap();
        let watcher = super::super::connect(&path).unwrap();
        let pages =
            || watcher.query_row("PRAGMA wal_checkpoint(NOOP)", [], |row| row.get::<_, c_int>(1)).unwrap();
        let add =
            async |bytes| database.execute(query!("INSERT INTO bulk VALUES ($1)", vec![7_u8; bytes])).await;
        let count = || query!("SELECT COUNT(*) FROM bulk");
        database.execute(query!("CREATE TABLE bulk (body BLOB)")).await.unwrap();

        let mut early = database.snapshot().await.unwrap();
        assert_eq!(count().one::<i64>(&mut early).await.unwrap(), 0);
        let mut rows = 0;
        while pages() < PAGES_OF_A_LONG_LOG * 3 / 2 {
            add(1 << 20).await.unwrap();
            rows += 1;
        }
        assert_eq!(count().one::<i64>(&mut early).await.unwrap(), 0);
        drop(early);
        while pages() >= PAGES_OF_A_LONG_LOG {
            assert!(rows < 6000, "the log goes on growing");
            add(1).await.unwrap();
            rows += 1;
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        assert_eq!(count().one::<i64>(&mut database.read().await.unwrap()).await.unwrap(), rows);
        assert_eq!(
            watcher.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(),
            "ok"
        );
    }
}
