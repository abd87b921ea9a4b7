//! One query layer over SQLite and PostgreSQL. Each query is written once, in `$N` form, over integers,
//! text and bytes; whatever differs between the two databases lives in `engine`.

mod catalogue;
mod engine;
mod migrations;
mod outage;
mod pages;
mod postgres;
mod query;
mod sqlite;
mod writer;

use std::sync::Arc;

pub(crate) use catalogue::{Catalogue, Column, ColumnType, Table};
pub(crate) use engine::{Connection, Dialect};
pub(crate) use migrations::LATEST_MIGRATION;
pub(crate) use pages::{Cell, PAGE_ROWS, Page, Pager};
pub(crate) use query::{
    Columns, FromRow, Json, Query, Source, Value, from_columns, json, query, stored_as_text,
};
pub(crate) use writer::Tx;

use crate::Result;

#[derive(Clone)]
pub(crate) struct Database {
    readers: engine::Pool,
    writer: writer::Writer,
    condition: Option<Arc<dyn Fn() -> Query + Send + Sync>>,
}

impl Database {
    /// Opens a file path or a `postgres://` URL, and brings its tables up to date.
    pub async fn open(location: &str) -> Result<Database> {
        Database::migrated(location, LATEST_MIGRATION, true).await
    }

    /// For restoring: it runs no migration after this one, and makes no copy first.
    pub async fn open_at(location: &str, migration: i64) -> Result<Database> {
        Database::migrated(location, migration, false).await
    }

    async fn migrated(location: &str, migration: i64, keeps_a_copy: bool) -> Result<Database> {
        let (readers, writers) = engine::open(location).await?;
        migrations::migrate(&writers, migration, keeps_a_copy).await?;
        Ok(Database { readers, writer: writer::Writer::new(writers), condition: None })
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
        let mut tx = self.writer.begin().await?;
        if let Some(condition) = &self.condition
            && !condition().one::<bool>(&mut tx).await?
        {
            return Err(crate::Error::conflict("This work has passed to another server."));
        }
        Ok(tx)
    }

    /// The same database, which refuses to write once the condition is false.
    pub fn writing_only_if(&self, condition: impl Fn() -> Query + Send + Sync + 'static) -> Database {
        Database { condition: Some(Arc::new(condition)), ..self.clone() }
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
