//! One face for the two databases. What each needs of its own is in `sqlite` and `postgres`.

use std::fmt::Write;
use std::path::PathBuf;

use super::{Query, Source, postgres, sqlite};
use crate::Result;

const READERS: u32 = 12;
pub(super) const CACHED_STATEMENTS: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Sqlite,
    Postgres,
}

#[derive(Clone)]
pub(super) enum Pool {
    Sqlite(sqlite::Pool),
    Postgres(postgres::Pool),
}

/// Dropping it ends any transaction that it has open.
pub(crate) enum Connection {
    Sqlite(sqlite::Connection),
    Postgres(postgres::Connection),
}

pub(crate) enum Row {
    Sqlite(sqlite::Row),
    Postgres(postgres::Row),
}

#[must_use = "it may not be on disk yet"]
pub(super) struct Commit(Option<sqlite::Log>);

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
    if location.starts_with("postgres://") || location.starts_with("postgresql://") {
        let (readers, writer) = postgres::open(location, READERS).await?;
        Ok((Pool::Postgres(readers), Pool::Postgres(writer)))
    } else {
        let (readers, writer) = sqlite::open(location, READERS)?;
        Ok((Pool::Sqlite(readers), Pool::Sqlite(writer)))
    }
}

impl Pool {
    pub fn dialect(&self) -> Dialect {
        match self {
            Pool::Sqlite(_) => Dialect::Sqlite,
            Pool::Postgres(_) => Dialect::Postgres,
        }
    }

    pub async fn acquire(&self) -> Result<Connection> {
        Ok(match self {
            Pool::Sqlite(pool) => Connection::Sqlite(pool.acquire().await?),
            // Boxed, or every caller's future would hold room for connecting.
            Pool::Postgres(pool) => Connection::Postgres(Box::pin(pool.acquire()).await?),
        })
    }

    /// Copies a SQLite file, and says where to. PostgreSQL has nowhere to put a copy.
    pub async fn copy_aside(&self, suffix: &str) -> Result<Option<PathBuf>> {
        match self {
            Pool::Sqlite(pool) => pool.copy_aside(suffix).await.map(Some),
            Pool::Postgres(_) => Ok(None),
        }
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
    pub(crate) fn dialect(&self) -> Dialect {
        match self {
            Connection::Sqlite(_) => Dialect::Sqlite,
            Connection::Postgres(_) => Dialect::Postgres,
        }
    }

    pub(super) async fn run(&mut self, query: Query) -> Result<Vec<Row>> {
        either!(Connection, self, |connection| connection.run(query).await)
    }

    /// Runs statements that take no arguments, however long they last.
    pub(super) async fn script(&mut self, sql: &'static str) -> Result<()> {
        either!(Connection, self, |connection| connection.script(sql).await)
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

    /// Takes the one write lock, which is shared by every process and every server.
    pub(super) async fn begin_writing(&mut self) -> Result<()> {
        either!(Connection, self, |connection| connection.begin_writing().await)
    }

    /// Frees the write lock.
    pub(super) async fn commit(mut self) -> Result<Commit> {
        Ok(Commit(match &mut self {
            Connection::Sqlite(connection) => Some(connection.commit().await?),
            Connection::Postgres(connection) => connection.commit().await.map(|()| None)?,
        }))
    }

    pub(super) async fn into_snapshot(mut self) -> Result<Connection> {
        either!(Connection, &mut self, |connection| connection.begin_reading().await)?;
        Ok(self)
    }

    /// PostgreSQL clears old rows by itself, when it vacuums.
    pub(super) async fn empty_log(self) -> Result<()> {
        match self {
            Connection::Sqlite(connection) => connection.empty_log().await,
            Connection::Postgres(_) => Ok(()),
        }
    }
}

impl Commit {
    pub async fn on_disk(self) -> Result<()> {
        match self.0 {
            Some(log) => log.sync().await,
            None => Ok(()),
        }
    }
}

impl Row {
    pub(super) fn is_null(&self, column: usize) -> Result<bool> {
        either!(Row, self, |row| row.is_null(column))
    }

    pub(super) fn integer(&self, column: usize) -> Result<i64> {
        either!(Row, self, |row| row.integer(column))
    }

    pub(super) fn take_text(&mut self, column: usize) -> Result<String> {
        either!(Row, self, |row| row.take_text(column))
    }

    pub(super) fn take_bytes(&mut self, column: usize) -> Result<Vec<u8>> {
        either!(Row, self, |row| row.take_bytes(column))
    }
}
