//! PostgreSQL, through sqlx.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use sqlx::pool::{PoolConnection, PoolOptions};
use sqlx::postgres::{PgConnectOptions, PgRow};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection as _, Executor, Postgres, Row as _, ValueRef};

use super::engine::{self, CACHED_STATEMENTS};
use super::outage::OutageWatch;
use super::{Query, Value};
use crate::{Error, Result};

/// Every query here has an index made for it. Tables grow faster than their statistics during an import,
/// and a plan that was cached while one was small would go on scanning it.
const SETTINGS: &str = "SET enable_seqscan = off; SET enable_bitmapscan = off;
    SET enable_hashjoin = off; SET enable_mergejoin = off; SET jit = off";
/// A server that freezes, or loses its network, while it has the write lock must not stop the others.
const WRITER_SETTINGS: &str = "SET idle_in_transaction_session_timeout = '10s'";
/// A connection that has rested for longer is tried before it is used.
const TRUSTED_FOR: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub(super) struct Pool(sqlx::Pool<Postgres>, Arc<OutageWatch>);

pub(crate) struct Connection {
    /// Taken only when it is dropped.
    pooled: Option<PoolConnection<Postgres>>,
    in_transaction: bool,
    watch: Arc<OutageWatch>,
    is_lost: bool,
}

pub(crate) struct Row(PgRow);

/// The readers' pool, and the writer's.
pub(super) async fn open(url: &str, readers: u32) -> Result<(Pool, Pool)> {
    let options: PgConnectOptions = url.parse()?;
    let options = options.statement_cache_capacity(CACHED_STATEMENTS).disable_statement_logging();
    // A pool retries a refused connection until it times out, which would hide the cause.
    options.connect().await?.close().await?;
    let watch = Arc::new(OutageWatch::new(options.clone()));
    let pool = |size, settings: &'static [&'static str]| {
        let pool = PoolOptions::<Postgres>::new()
            .max_connections(size)
            .test_before_acquire(false)
            .after_connect(move |connection, _| {
                connection.execute(AssertSqlSafe(settings.join(";"))).map_ok(drop).boxed()
            })
            .before_acquire(|connection, known| {
                async move { Ok(known.idle_for < TRUSTED_FOR || connection.ping().await.is_ok()) }.boxed()
            });
        Pool(pool.connect_lazy_with(options.clone()), watch.clone())
    };
    Ok((pool(readers, &[SETTINGS]), pool(1, &[SETTINGS, WRITER_SETTINGS])))
}

impl Pool {
    pub async fn acquire(&self) -> Result<Connection> {
        let Pool(pool, watch) = self;
        watch.check().await?;
        let pooled = Some(watch.over(pool.acquire()).await?);
        Ok(Connection { pooled, in_transaction: false, watch: watch.clone(), is_lost: false })
    }

    pub async fn close(&self) {
        self.0.close().await;
    }
}

impl Connection {
    pub(super) fn run(&mut self, Query { sql, arguments }: Query) -> BoxFuture<'_, Result<Vec<engine::Row>>> {
        let query = arguments.into_iter().fold(sqlx::query(AssertSqlSafe(sql)), |query, value| match value {
            Value::Integer(number) => query.bind(number),
            Value::Text(text) => query.bind(text),
            Value::Bytes(bytes) => query.bind(bytes),
            Value::Integers(list) => query.bind(list),
            Value::Texts(list) => query.bind(list),
        });
        Box::pin(async move {
            let (watch, link) = self.parts();
            let rows = watch.over(query.fetch_all(link)).await.inspect_err(|error| self.note(error))?;
            Ok(rows.into_iter().map(|row| engine::Row::Postgres(Row(row))).collect())
        })
    }

    pub(super) async fn script(&mut self, sql: &'static str) -> Result<()> {
        let (watch, link) = self.parts();
        watch.over(link.execute(sql)).await.map(drop).inspect_err(|error| self.note(error))
    }

    pub(super) async fn begin_reading(&mut self) -> Result<()> {
        self.in_transaction = true;
        self.script("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await
    }

    pub(super) async fn begin_writing(&mut self) -> Result<()> {
        self.in_transaction = true;
        self.script("BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(4711)").await
    }

    pub(super) async fn commit(&mut self) -> Result<()> {
        // COMMIT of a failed transaction rolls back without an error; SELECT gives one.
        self.script("SELECT 1; COMMIT").await?;
        self.in_transaction = false;
        Ok(())
    }

    fn parts(&mut self) -> (&OutageWatch, &mut sqlx::PgConnection) {
        (&self.watch, self.pooled.as_mut().expect("it is there until it is dropped"))
    }

    fn note(&mut self, error: &Error) {
        self.is_lost |= matches!(error, Error::Unavailable(_));
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // The pool would keep its place while waiting for it to answer.
        drop(self.pooled.take_if(|_| self.is_lost).map(PoolConnection::detach));
        let Some(mut pooled) = self.pooled.take().filter(|_| self.in_transaction) else { return };
        tokio::spawn(async move {
            if pooled.execute("ROLLBACK").await.is_err() {
                pooled.close_on_drop();
            }
        });
    }
}

impl Row {
    pub(super) fn is_null(&self, column: usize) -> Result<bool> {
        Ok(self.0.try_get_raw(column)?.is_null())
    }

    pub(super) fn integer(&self, column: usize) -> Result<i64> {
        // Literals are four bytes wide, and comparisons one.
        Ok(match self.0.try_get_raw(column)?.as_bytes().map_or(0, <[u8]>::len) {
            1 => self.0.try_get::<bool, _>(column)?.into(),
            4 => self.0.try_get::<i32, _>(column)?.into(),
            _ => self.0.try_get(column)?,
        })
    }

    pub(super) fn take_text(&mut self, column: usize) -> Result<String> {
        Ok(self.0.try_get_unchecked(column)?)
    }

    pub(super) fn take_bytes(&mut self, column: usize) -> Result<Vec<u8>> {
        Ok(self.0.try_get_unchecked(column)?)
    }
}
