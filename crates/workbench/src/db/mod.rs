//! One query layer over SQLite and PostgreSQL. Each query is written once, in `$N` form, over integers,
//! text and bytes; whatever differs between the two databases lives in `engine`.

mod engine;
mod migrations;
mod postgres;
mod query;
mod sqlite;
mod writer;

pub(crate) use engine::{Connection, Dialect};
pub(crate) use migrations::LATEST_MIGRATION;
pub(crate) use query::{
    Columns, FromRow, Json, Query, Source, Value, from_columns, json, query, stored_as_text,
};
pub(crate) use writer::Tx;

use crate::Result;

#[derive(Clone)]
pub(crate) struct Database {
    readers: engine::Pool,
    writer: writer::Writer,
}

impl Database {
    /// Opens a file path or a `postgres://` URL, and brings its tables up to date.
    pub async fn open(location: &str) -> Result<Database> {
        Database::open_at(location, LATEST_MIGRATION).await
    }

    /// Runs no migration after this one.
    pub async fn open_at(location: &str, migration: i64) -> Result<Database> {
        let (readers, writers) = engine::open(location).await?;
        migrations::migrate(&writers, migration).await?;
        Ok(Database { readers, writer: writer::Writer::new(writers) })
    }

    pub fn dialect(&self) -> Dialect {
        self.readers.dialect()
    }

    pub async fn read(&self) -> Result<Connection> {
        self.readers.acquire().await
    }

    /// A reader that sees the database as it is now, for as long as it lives.
    pub async fn snapshot(&self) -> Result<Connection> {
        self.readers.acquire().await?.into_snapshot().await
    }

    /// Waits for the write lock. Writes are serial, so what a transaction reads stays true until it commits.
    pub async fn write(&self) -> Result<Tx> {
        self.writer.begin().await
    }

    /// Commits one statement.
    pub async fn execute(&self, statement: Query) -> Result<()> {
        let mut tx = self.write().await?;
        tx.stage(statement);
        tx.commit().await
    }

    /// After a purge, so that the files hold no earlier copy of what was deleted.
    pub async fn forget_old_pages(&self) -> Result<()> {
        self.read().await?.empty_log().await
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}
