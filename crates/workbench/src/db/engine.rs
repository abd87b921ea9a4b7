//! Everything that differs between SQLite and PostgreSQL.

use std::ffi::c_int;
use std::fmt::Write;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::pool::{PoolConnection, PoolOptions};
use sqlx::postgres::{PgConnectOptions, PgRow};
use sqlx::sqlite::{SqliteConnectOptions, SqliteConnection, SqliteJournalMode, SqliteRow, SqliteSynchronous};
use sqlx::{AssertSqlSafe, ConnectOptions, Postgres, Row as _, SqlSafeStr, Sqlite, ValueRef};

use super::{Query, Source, Value, json};
use crate::{Error, Result};

macro_rules! migration {
    ($number:literal, $name:literal) => {
        (
            $name,
            include_str!(concat!("../../../../migrations/sqlite/", $number, "_", $name, ".sql")),
            include_str!(concat!("../../../../migrations/postgres/", $number, "_", $name, ".sql")),
        )
    };
}

/// Name, then the SQLite and the PostgreSQL text, in order from version 1.
const MIGRATIONS: [(&str, &str, &str); 18] = [
    migration!("0001", "initial"),
    migration!("0002", "guidelines"),
    migration!("0003", "search"),
    migration!("0004", "agreement"),
    migration!("0005", "activity"),
    migration!("0006", "jobs"),
    migration!("0007", "shaping"),
    migration!("0008", "releases"),
    migration!("0009", "layers"),
    migration!("0010", "kept"),
    migration!("0011", "inventories"),
    migration!("0012", "runs"),
    migration!("0013", "services"),
    migration!("0014", "knowledge"),
    migration!("0015", "remote_bases"),
    migration!("0016", "lens_knowledge"),
    migration!("0017", "models"),
    migration!("0018", "doubts"),
];

const READERS: u32 = 12;
const LOCK_WAIT: Duration = Duration::from_secs(30);
const REOPEN_AFTER: Duration = Duration::from_millis(200);
const CACHED_STATEMENTS: usize = 512;

#[derive(Clone)]
pub(super) enum Pool {
    Sqlite(sqlx::Pool<Sqlite>),
    Postgres(sqlx::Pool<Postgres>),
}

pub(crate) enum Connection {
    Sqlite(PoolConnection<Sqlite>),
    Postgres(PoolConnection<Postgres>),
}

pub(crate) enum Row {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

/// Runs the same code on whichever database it is.
macro_rules! either {
    ($type:ident, $value:expr, |$inner:ident| $body:expr) => {
        match $value {
            $type::Sqlite($inner) => $body,
            $type::Postgres($inner) => $body,
        }
    };
}

/// The readers' pool, and the writer's.
pub(super) async fn open(location: &str) -> Result<(Pool, Pool)> {
    // SQLite has no lock for migrating. Of processes that start together one does it, and the others fail
    // harmlessly and then find it done.
    for _ in 0..2 {
        match open_once(location).await {
            Err(Error::Storage(_)) if !is_postgres(location) => tokio::time::sleep(REOPEN_AFTER).await,
            outcome => return outcome,
        }
    }
    open_once(location).await
}

fn is_postgres(location: &str) -> bool {
    location.starts_with("postgres://") || location.starts_with("postgresql://")
}

async fn open_once(location: &str) -> Result<(Pool, Pool)> {
    let is_postgres = is_postgres(location);
    let (readers, writer) = if is_postgres { postgres(location).await? } else { sqlite(location).await? };
    let migrations = (1..).zip(MIGRATIONS).map(|(version, (name, sqlite, postgres))| {
        let sql = if is_postgres { postgres } else { sqlite };
        Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false)
    });
    let migrator = Migrator::with_migrations(migrations.collect());
    either!(Pool, &writer, |pool| migrator.run(pool).await).map_err(|error| match error {
        MigrateError::VersionMissing(_) => {
            Error::storage("it was written by a newer Goldlens; upgrade to open it")
        }
        other => Error::storage(other),
    })?;
    Ok((readers, writer))
}

async fn sqlite(path: &str) -> Result<(Pool, Pool)> {
    if path.contains("://") || path.is_empty() || path == ":memory:" {
        return Err(Error::invalid("The database is a file path or a postgres:// URL."));
    }
    create_private(path).map_err(Error::storage)?;
    let options = SqliteConnectOptions::new()
        .filename(path)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full)
        .busy_timeout(LOCK_WAIT)
        .statement_cache_capacity(CACHED_STATEMENTS)
        .pragma("temp_store", "MEMORY")
        .pragma("journal_size_limit", "67108864")
        .disable_statement_logging();
    let pool = |size| {
        let pool = PoolOptions::new().max_connections(size).test_before_acquire(false);
        pool.after_connect(|connection, _| Box::pin(keep_plans(connection)))
    };
    let writing = options
        .clone()
        .pragma("secure_delete", "ON")
        .pragma("cache_size", "-16000")
        .pragma("wal_autocheckpoint", "4000");
    let writer = pool(1).connect_with(writing).await?;
    let readers = pool(READERS).connect_lazy_with(options.pragma("query_only", "ON"));
    Ok((Pool::Sqlite(readers), Pool::Sqlite(writer)))
}

/// By default SQLite plans a statement again whenever an argument might change the plan, which for these
/// queries is every time and costs more than running them. No pragma turns that off.
#[expect(unsafe_code, reason = "sqlx does not wrap this setting")]
async fn keep_plans(connection: &mut SqliteConnection) -> sqlx::Result<()> {
    use libsqlite3_sys::{SQLITE_DBCONFIG_ENABLE_QPSG, sqlite3_db_config};
    let mut handle = connection.lock_handle().await?;
    let no_reply = std::ptr::null_mut::<c_int>();
    // SAFETY: the handle is open and locked, and this setting takes an int and a nullable pointer to one.
    unsafe {
        sqlite3_db_config(handle.as_raw_handle().as_ptr(), SQLITE_DBCONFIG_ENABLE_QPSG, 1 as c_int, no_reply)
    };
    Ok(())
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

async fn postgres(url: &str) -> Result<(Pool, Pool)> {
    let options: PgConnectOptions = url.parse()?;
    let options = options.statement_cache_capacity(CACHED_STATEMENTS).disable_statement_logging();
    // A pool retries a refused connection until it times out, which would hide the cause.
    sqlx::Connection::close(options.connect().await?).await?;
    // Every query here has an index made for it. Tables grow faster than their statistics during an import,
    // and a plan that was cached while one was small would go on scanning it.
    let pool = |size| {
        let settings = "SET enable_seqscan = off; SET enable_bitmapscan = off;
            SET enable_hashjoin = off; SET enable_mergejoin = off; SET jit = off";
        PoolOptions::<Postgres>::new().max_connections(size).after_connect(move |connection, _| {
            Box::pin(async move { sqlx::Executor::execute(connection, settings).await.map(drop) })
        })
    };
    let readers = pool(READERS).connect_lazy_with(options.clone());
    Ok((Pool::Postgres(readers), Pool::Postgres(pool(1).connect_lazy_with(options))))
}

impl Pool {
    pub async fn acquire(&self) -> Result<Connection> {
        Ok(match self {
            Pool::Sqlite(pool) => Connection::Sqlite(pool.acquire().await?),
            Pool::Postgres(pool) => Connection::Postgres(pool.acquire().await?),
        })
    }

    pub async fn close(&self) {
        either!(Pool, self, |pool| pool.close().await);
    }
}

impl Source for Connection {
    async fn fetch(&mut self, query: Query) -> Result<Vec<Row>> {
        query.check()?;
        self.run(query).await
    }

    fn sees_only_committed(&self) -> bool {
        true
    }
}

impl Connection {
    pub(super) async fn run(&mut self, Query { sql, arguments }: Query) -> Result<Vec<Row>> {
        macro_rules! bound {
            ($sql:expr, |$list:ident| $bind_list:expr) => {
                arguments.into_iter().fold(sqlx::query(AssertSqlSafe($sql)), |query, value| match value {
                    Value::Integer(number) => query.bind(number),
                    Value::Text(text) => query.bind(text),
                    Value::Bytes(bytes) => query.bind(bytes),
                    Value::Integers($list) => query.bind($bind_list),
                    Value::Texts($list) => query.bind($bind_list),
                })
            };
        }
        Ok(match self {
            Connection::Sqlite(connection) => {
                let has_list =
                    arguments.iter().any(|value| matches!(value, Value::Integers(_) | Value::Texts(_)));
                let sql = if has_list { lists_as_json(&sql).into() } else { sql };
                let rows = promptly(bound!(sql, |list| json(&list)).fetch_all(&mut **connection)).await?;
                rows.into_iter().map(Row::Sqlite).collect()
            }
            Connection::Postgres(connection) => {
                let rows = bound!(sql, |list| list).fetch_all(&mut **connection).await?;
                rows.into_iter().map(Row::Postgres).collect()
            }
        })
    }

    /// Runs statements in order. For SQLite they travel together, since the trip to its thread is most of
    /// what a small statement costs.
    pub(super) async fn run_all(&mut self, mut statements: Vec<Query>) -> Result<()> {
        // Past a handful the combinations would only churn the statement cache.
        if matches!(self, Connection::Sqlite(_)) && (2..=12).contains(&statements.len()) {
            statements = vec![joined(statements)];
        }
        for statement in statements {
            self.run(statement).await?;
        }
        Ok(())
    }

    /// `(…), (…)` for a statement that inserts many rows.
    pub(super) fn placeholders(&self, rows: usize, width: usize) -> String {
        let mut sql = String::new();
        for index in 0..rows * width {
            sql.push_str(if index == 0 {
                "("
            } else if index % width == 0 {
                "),("
            } else {
                ","
            });
            match self {
                // SQLite looks up each numbered parameter in a list, which is quadratic.
                Connection::Sqlite(_) => sql.push('?'),
                Connection::Postgres(_) => write!(sql, "${}", index + 1).expect("a string takes any write"),
            }
        }
        sql + ")"
    }

    pub(super) async fn control(&mut self, sqlite: &'static str, postgres: &'static str) -> Result<()> {
        match self {
            Connection::Sqlite(connection) => {
                sqlx::query(sqlite).execute(&mut **connection).await.map(drop)?
            }
            Connection::Postgres(connection) => {
                sqlx::Executor::execute(&mut **connection, postgres).await.map(drop)?
            }
        }
        Ok(())
    }

    /// Takes the one write lock, which on PostgreSQL is shared by every server.
    pub(super) async fn begin_writing(&mut self) -> Result<()> {
        self.control(
            "BEGIN IMMEDIATE",
            "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(4711)",
        )
        .await
    }

    pub(super) async fn commit(&mut self) -> Result<()> {
        // PostgreSQL answers COMMIT of a failed transaction by rolling back without an error; SELECT gives one.
        self.control("COMMIT", "SELECT 1; COMMIT").await
    }

    pub(super) async fn into_snapshot(mut self) -> Result<Connection> {
        self.discard();
        self.control("BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?;
        Ok(self)
    }

    /// Writers wait meanwhile, so it soon gives up behind a long reader; the log is then overwritten in time.
    /// PostgreSQL clears old rows by itself, when it vacuums.
    pub(super) async fn empty_log(mut self) -> Result<()> {
        self.discard();
        self.control("PRAGMA busy_timeout = 500; PRAGMA wal_checkpoint(TRUNCATE)", "SELECT 1").await
    }

    /// Has the connection closed when it is dropped, which ends any open transaction.
    pub(super) fn discard(&mut self) {
        either!(Connection, self, |connection| connection.close_on_drop());
    }
}

/// SQLite's thread answers most statements sooner than this one could fall asleep and be woken, and the
/// write lock is held meanwhile. So look for the answer for a moment before waiting for it.
async fn promptly<T>(answer: impl Future<Output = T>) -> T {
    let mut answer = std::pin::pin!(answer);
    let start = Instant::now();
    while start.elapsed() < Duration::from_micros(100) {
        match answer.as_mut().now_or_never() {
            Some(answer) => return answer,
            None => std::thread::yield_now(),
        }
    }
    answer.await
}

fn lists_as_json(sql: &str) -> String {
    let mut pieces = sql.split("= ANY(");
    let head = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(head, |sql, piece| sql + "IN (SELECT value FROM json_each(" + &piece.replacen(')', "))", 1))
}

/// One text for many statements, with their parameters numbered on from each other.
fn joined(statements: Vec<Query>) -> Query {
    let (mut sql, mut arguments) = (String::new(), Vec::new());
    for statement in statements {
        let mut pieces = statement.sql.split('$');
        sql.push_str(pieces.next().unwrap_or_default());
        for piece in pieces {
            let (digits, rest) = piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count());
            let number: usize = digits.parse().expect("a dollar sign starts a parameter");
            write!(sql, "${}{rest}", number + arguments.len()).expect("a string takes any write");
        }
        sql.push(';');
        arguments.extend(statement.arguments);
    }
    Query::new(sql, arguments)
}

impl Row {
    pub(super) fn is_null(&self, column: usize) -> Result<bool> {
        Ok(either!(Row, self, |row| row.try_get_raw(column)?.is_null()))
    }

    pub(super) fn integer(&self, column: usize) -> Result<i64> {
        Ok(match self {
            Row::Sqlite(row) => row.try_get_unchecked(column)?,
            // Literals are four bytes wide there, and comparisons one.
            Row::Postgres(row) => match row.try_get_raw(column)?.as_bytes().map_or(0, <[u8]>::len) {
                1 => row.try_get::<bool, _>(column)?.into(),
                4 => row.try_get::<i32, _>(column)?.into(),
                _ => row.try_get(column)?,
            },
        })
    }

    pub(super) fn text(&self, column: usize) -> Result<String> {
        Ok(either!(Row, self, |row| row.try_get_unchecked(column)?))
    }

    pub(super) fn bytes(&self, column: usize) -> Result<Vec<u8>> {
        Ok(either!(Row, self, |row| row.try_get_unchecked(column)?))
    }
}
