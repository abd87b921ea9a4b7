//! SQLite. Most statements take less time than a trip to another thread would, so they run on the caller's.
//! What waits for the disk, and a read that turns out long, goes to a thread that may block.

mod log;
mod statement;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::{ErrorCode, OpenFlags};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use self::log::Chore;
pub(super) use self::log::Log;
use self::statement::Link;
pub(crate) use self::statement::Row;
use super::engine::{self, CACHED_STATEMENTS};
use super::{Query, query};
use crate::threads::{locked, off_thread, try_off_thread};
use crate::{Error, Result};

const LOCK_WAIT: Duration = Duration::from_secs(30);
/// Another process does not say when it frees the write lock.
const LOCK_POLL: Duration = Duration::from_millis(1);
/// At NORMAL, SQLite syncs what keeps the file whole. `Log::sync` adds what keeps each commit.
const SETTINGS: &str = "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;
    PRAGMA journal_size_limit = 268435456";
const WRITER_SETTINGS: &str = "PRAGMA secure_delete = ON; PRAGMA cache_size = -16000";

#[derive(Clone)]
pub(super) struct Pool(Arc<Shared>);

struct Shared {
    path: PathBuf,
    writes: bool,
    size: u32,
    places: Arc<Semaphore>,
    /// The last to come back goes out first, so a quiet server opens few.
    idle: Mutex<Vec<Arc<Mutex<Link>>>>,
    /// Held while the log is copied into the database file, which SQLite lets one connection do at a time.
    copying: Arc<tokio::sync::Mutex<()>>,
}

pub(crate) struct Connection {
    /// Shared with a blocking thread, which may outlive a dropped request.
    link: Arc<Mutex<Link>>,
    pool: Pool,
    _place: OwnedSemaphorePermit,
}

/// The readers' pool, and the writer's.
pub(super) fn open(path: &str, readers: u32) -> Result<(Pool, Pool)> {
    if path.contains("://") || path.is_empty() || path == ":memory:" {
        return Err(Error::invalid("The database is a file path or a postgres:// URL."));
    }
    create_private(path).map_err(Error::storage)?;
    let path = std::path::absolute(path).map_err(Error::storage)?;
    let copying = Arc::default();
    let pool = |size, writes| {
        let places = Arc::new(Semaphore::new(size as usize));
        Pool(Arc::new(Shared {
            path: path.clone(),
            writes,
            size,
            places,
            idle: Mutex::default(),
            copying: Arc::clone(&copying),
        }))
    };
    Ok((pool(readers, false), pool(1, true)))
}

/// The file holds password hashes and blind answers, so other users of the machine must not read it.
fn create_private(path: &str) -> std::io::Result<()> {
    let mut options = std::fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

fn connect(path: &Path) -> Result<rusqlite::Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = rusqlite::Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(LOCK_WAIT)?;
    Ok(connection)
}

impl Shared {
    fn new_link(&self) -> Result<Link> {
        let connection = connect(&self.path)?;
        // Of processes that make a database together, SQLite refuses all but one here without waiting.
        let start = Instant::now();
        while let Err(error) = connection.execute_batch("PRAGMA journal_mode = WAL") {
            if !is_busy(&error) || start.elapsed() > LOCK_WAIT {
                return Err(error.into());
            }
            std::thread::sleep(LOCK_POLL);
        }
        connection.execute_batch(SETTINGS)?;
        connection.execute_batch(if self.writes { WRITER_SETTINGS } else { "PRAGMA query_only = ON" })?;
        // Otherwise a statement is planned again whenever an argument might change the plan, which for these
        // queries is every time and costs more than running them.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        Link::new(connection)
    }
}

impl Pool {
    pub async fn acquire(&self) -> Result<Connection> {
        let place =
            self.0.places.clone().acquire_owned().await.map_err(|_| Error::storage("it is closed"))?;
        let idle = locked(&self.0.idle).pop();
        let link = match idle {
            Some(link) => link,
            None => {
                let shared = self.0.clone();
                Arc::new(Mutex::new(try_off_thread(move || shared.new_link()).await?))
            }
        };
        Ok(Connection { link, pool: self.clone(), _place: place })
    }

    /// Copies what is committed, under the file's own name with this suffix. An earlier copy may have been worked
    /// in since, so it is never replaced.
    pub async fn copy_aside(&self, suffix: &str) -> Result<PathBuf> {
        let (path, name) = (self.0.path.clone(), format!("{}.{suffix}", self.0.path.display()));
        let mut names = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}.{number}")));
        let copy = PathBuf::from(names.find(|name| !Path::new(name).exists()).unwrap_or(name.clone()));
        tracing::warn!("copying the database to {} before it is upgraded", copy.display());
        let copying = try_off_thread(move || {
            let unwritten = |error| Error::of_file("a copy of the database", &error);
            let partial =
                tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path)).map_err(unwritten)?;
            connect(&path)?.execute("VACUUM INTO $1", [partial.path().to_string_lossy()])?;
            partial.as_file().sync_all().map_err(unwritten)?;
            partial.persist_noclobber(&copy).map_err(|refusal| unwritten(refusal.error))?;
            Ok(copy)
        });
        copying.await.inspect_err(|_| tracing::error!("the copy failed, so the database was not upgraded"))
    }

    /// Waits for the connections that are in use.
    pub async fn close(&self) {
        let _all = self.0.places.acquire_many(self.0.size).await;
        self.0.places.close();
        let _turn = self.0.copying.lock().await;
        locked(&self.0.idle).clear();
    }
}

impl Connection {
    pub(super) async fn run(&mut self, query: Query) -> Result<Vec<engine::Row>> {
        let query = statement::with_lists_as_json(query);
        let (rows, should_yield) = {
            let mut link = locked(&self.link);
            (link.run_if_short(&query)?, link.has_had_its_turn())
        };
        if should_yield {
            tokio::task::yield_now().await;
        }
        match rows {
            Some(rows) => Ok(rows),
            None => self.elsewhere(move |link| link.run_long(&query)).await,
        }
    }

    pub(super) async fn script(&mut self, sql: &'static str) -> Result<()> {
        self.elsewhere(move |link| Ok(link.connection().execute_batch(sql)?)).await
    }

    pub(super) async fn begin_reading(&mut self) -> Result<()> {
        self.run(query!("BEGIN")).await.map(drop)
    }

    pub(super) async fn begin_writing(&mut self) -> Result<()> {
        let start = Instant::now();
        loop {
            let outcome = with_lock_wait(&mut locked(&self.link), Duration::ZERO, "BEGIN IMMEDIATE");
            match outcome {
                Err(error) if is_busy(&error) && start.elapsed() < LOCK_WAIT => {
                    tokio::time::sleep(LOCK_POLL).await
                }
                outcome => return Ok(outcome?),
            }
        }
    }

    /// The commit is on disk only once the log that it returns has been synced.
    pub(super) async fn commit(&mut self) -> Result<Log> {
        let log = {
            let mut link = locked(&self.link);
            let log = link.log()?;
            link.connection().execute_batch("COMMIT")?;
            log
        };
        let (own, Shared { path, copying, .. }) = (log.clone(), &*self.pool.0);
        match log.chore() {
            Some(Chore::CopyRest) => {
                let (_turn, link) = (copying.lock().await, self.link.clone());
                off_thread(move || own.copy_rest(locked(&link).connection())).await?;
            }
            Some(Chore::CopyMost) => {
                if let Ok(turn) = copying.clone().try_lock_owned() {
                    let path = path.clone();
                    tokio::task::spawn_blocking(move || {
                        let _turn = turn;
                        own.copy_most(&path);
                    });
                }
            }
            None => {}
        }
        Ok(log)
    }

    /// Writers wait meanwhile, so it soon gives up behind a long reader; the log is then overwritten in time.
    pub(super) async fn empty_log(self) -> Result<()> {
        let (patience, _turn) = (Duration::from_millis(500), self.pool.0.copying.lock().await);
        self.elsewhere(move |link| Ok(with_lock_wait(link, patience, "PRAGMA wal_checkpoint(TRUNCATE)")?))
            .await
    }

    async fn elsewhere<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Link) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let link = self.link.clone();
        try_off_thread(move || work(&mut locked(&link))).await
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // One that is still at work for a dropped request closes when that ends.
        if Arc::strong_count(&self.link) > 1 {
            return;
        }
        let mut link = locked(&self.link);
        if link.connection().is_autocommit() || link.connection().execute_batch("ROLLBACK").is_ok() {
            drop(link);
            locked(&self.pool.0.idle).push(self.link.clone());
        }
    }
}

fn with_lock_wait(link: &mut Link, wait: Duration, sql: &str) -> rusqlite::Result<()> {
    let connection = link.connection();
    connection.busy_timeout(wait)?;
    let outcome = connection.execute_batch(sql);
    connection.busy_timeout(LOCK_WAIT).and(outcome)
}

fn is_busy(error: &rusqlite::Error) -> bool {
    error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
}
