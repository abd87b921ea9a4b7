//! The write-ahead log. SQLite would sync it while holding the write lock; synced here, the next transactions run
//! while the disk is busy.

use std::ffi::c_int;
use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::threads::off_thread;
use crate::{Error, Result};

const PAGES_BEFORE_A_CHECKPOINT: c_int = 8000;

#[derive(Clone)]
pub(in crate::db) struct Log {
    /// SQLite holds no lock on this file, so closing it frees none.
    file: Arc<File>,
    is_long: Arc<AtomicBool>,
    /// After a failed sync the system may drop what it could not write, and report success the next time.
    is_doubtful: Arc<AtomicBool>,
}

impl Log {
    /// For a connection in a transaction. The file then exists, and stays for as long as the connection does.
    pub(super) fn of(connection: &mut rusqlite::Connection) -> Result<Log> {
        // SQLite's own spelling, since it follows symbolic links.
        let path = connection.path().ok_or_else(|| Error::storage("its path is not UTF-8"))?;
        let file = File::options().write(true).open(format!("{path}-wal")).map_err(Error::storage)?;
        let is_long = Arc::new(AtomicBool::new(false));
        let flag = is_long.clone();
        // This takes the place of SQLite's own checkpoints, which would block an async thread.
        connection.wal_hook(Some(move |_: &mut rusqlite::hooks::Wal, pages| {
            flag.store(pages >= PAGES_BEFORE_A_CHECKPOINT, Relaxed);
            Ok(())
        }))?;
        Ok(Log { file: Arc::new(file), is_long, is_doubtful: Arc::default() })
    }

    pub(super) fn wants_checkpoint(&self) -> bool {
        self.is_long.swap(false, Relaxed) || self.is_doubtful.load(Relaxed)
    }

    /// Copies it into the database file, as far as readers allow.
    pub(super) fn checkpoint(&self, connection: &rusqlite::Connection) {
        let is_empty = |row: &rusqlite::Row| Ok(!row.get::<_, bool>(0)? && row.get::<_, i64>(1)? == 0);
        let mode = if self.is_doubtful.load(Relaxed) { "TRUNCATE" } else { "PASSIVE" };
        match connection.query_row(&format!("PRAGMA wal_checkpoint({mode})"), [], is_empty) {
            Ok(is_empty) => drop(self.is_doubtful.fetch_and(!is_empty, Relaxed)),
            Err(error) => tracing::warn!("the log could not be copied into the database file: {error}"),
        }
    }

    /// Everything that was committed before the call is on disk after it.
    pub async fn sync(self) -> Result<()> {
        if self.is_doubtful.load(Relaxed) {
            return Err(Error::storage("the disk has failed to take the log"));
        }
        let synced = off_thread(move || self.file.sync_data()).await?;
        synced.map_err(|error| {
            self.is_doubtful.store(true, Relaxed);
            Error::of_file("the database's log", &error)
        })
    }
}
