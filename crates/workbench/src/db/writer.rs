//! Write transactions take turns on one connection, and those that queue up together share one commit, so
//! that a busy server pays for one disk sync per group. Nobody is answered before that commit is on disk.

use std::sync::Arc;

use futures_util::future::poll_immediate;
use tokio::sync::{Mutex, OwnedMutexGuard, watch};

use super::engine::{Connection, Pool, Row};
use super::{Query, Source, Value, query};
use crate::{Error, Result};

#[derive(Clone)]
pub(super) struct Writer {
    pool: Pool,
    open: Arc<Mutex<Option<Group>>>,
    /// Held from a group's commit until it is on disk. The next group gathers meanwhile.
    disk: Arc<Mutex<()>>,
}

/// One database transaction, holding the work of several `Tx`.
struct Group {
    connection: Connection,
    /// The last `Tx` wrote after its savepoint, and has not committed.
    unfinished: bool,
    outcome: watch::Sender<Option<Result<()>>>,
}

/// Dropping it without `commit` undoes what it wrote.
pub(crate) struct Tx {
    group: OwnedMutexGuard<Option<Group>>,
    staged: Vec<Query>,
}

impl Writer {
    pub fn new(pool: Pool) -> Writer {
        Writer { pool, open: Arc::default(), disk: Arc::default() }
    }

    pub async fn begin(&self) -> Result<Tx> {
        let mut tx = self.next_turn().await;
        if tx.group.is_some() {
            return Ok(tx);
        }
        let writer = self.clone();
        uninterrupted(async move {
            let mut connection = writer.pool.acquire().await?;
            connection.begin_writing().await?;
            *tx.group = Some(Group { connection, unfinished: false, outcome: watch::Sender::new(None) });
            tokio::spawn(writer.commit_group());
            Ok(tx)
        })
        .await
    }

    /// The lock is fair, so this runs after the transactions that are waiting now, and commits for them all.
    async fn commit_group(self) {
        let _disk = self.disk.lock().await;
        let mut turn = self.next_turn().await;
        let Some(Group { connection, outcome, .. }) = turn.group.take() else { return };
        let commit = connection.commit().await;
        drop(turn);
        outcome.send_replace(Some(async { commit?.on_disk().await }.await));
    }

    async fn next_turn(&self) -> Tx {
        let mut tx = Tx { group: self.open.clone().lock_owned().await, staged: Vec::new() };
        if let Some(group) = tx.group.as_mut().filter(|group| group.unfinished) {
            let undone = group.connection.run(query!("ROLLBACK TO turn")).await;
            group.unfinished = false;
            // A failure has closed the group and told its members; the caller starts another.
            tx.or_abort(undone).ok();
        }
        tx
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }
}

impl Tx {
    /// Adds a write, to be run before the next read or at commit.
    pub fn stage(&mut self, statement: Query) {
        self.staged.push(statement);
    }

    /// Inserts many rows. `into` is the statement up to `VALUES`, and `then` what follows them.
    pub async fn insert<const WIDTH: usize>(
        &mut self,
        into: &str,
        rows: Vec<[Value; WIDTH]>,
        then: &str,
    ) -> Result<()> {
        let mut left = rows.len();
        let mut values = rows.into_iter().flatten();
        // A few fixed sizes, so that the statements stay prepared.
        for size in [256, 32, 4, 1] {
            while left >= size {
                let sql =
                    format!("{into} VALUES {} {then}", self.group()?.connection.placeholders(size, WIDTH));
                self.fetch_after_savepoint(Query::new(sql, values.by_ref().take(size * WIDTH).collect()))
                    .await?;
                left -= size;
            }
        }
        Ok(())
    }

    /// Returns once the work is on disk.
    pub async fn commit(mut self) -> Result<()> {
        self.staged.iter().try_for_each(Query::check)?;
        let writing = uninterrupted(async move {
            self.run_staged().await?;
            let group = self.group()?;
            group.unfinished = false;
            Ok(group.outcome.subscribe())
        });
        let mut outcome = writing.await?;
        outcome.wait_for(Option::is_some).await.map_err(Error::storage)?.clone().unwrap_or(Ok(()))
    }

    async fn fetch_after_savepoint(&mut self, query: Query) -> Result<Vec<Row>> {
        self.staged.iter().chain([&query]).try_for_each(Query::check)?;
        let group = self.group()?;
        if !group.unfinished {
            let saved = group.connection.run(query!("SAVEPOINT turn")).await;
            self.or_abort(saved)?;
            self.group()?.unfinished = true;
        }
        self.run_staged().await?;
        self.run(query).await
    }

    async fn run_staged(&mut self) -> Result<()> {
        for statement in std::mem::take(&mut self.staged) {
            self.run(statement).await?;
        }
        Ok(())
    }

    async fn run(&mut self, query: Query) -> Result<Vec<Row>> {
        let result = self.group()?.connection.run(query).await;
        self.or_abort(result)
    }

    fn group(&mut self) -> Result<&mut Group> {
        self.group.as_mut().ok_or_else(|| Error::storage("the transaction has failed"))
    }

    /// After a database error nothing in the transaction can be trusted, so the whole group fails.
    fn or_abort<T>(&mut self, result: Result<T>) -> Result<T> {
        if let Err(error) = &result
            && let Some(group) = self.group.take()
        {
            group.outcome.send_replace(Some(Err(error.clone())));
        }
        result
    }
}

impl Source for Tx {
    async fn fetch(&mut self, query: Query) -> Result<Vec<Row>> {
        if self.staged.is_empty() {
            query.check()?;
            self.run(query).await
        } else {
            self.fetch_after_savepoint(query).await
        }
    }

    fn sees_only_committed(&self) -> bool {
        false
    }
}

/// A request can be dropped at any await. This work finishes regardless.
async fn uninterrupted<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    let mut work = Box::pin(work);
    // On SQLite it seldom has to wait, and a task of its own would hold the lock while it queued to be run.
    match poll_immediate(&mut work).await {
        Some(outcome) => outcome,
        None => tokio::spawn(work).await.map_err(Error::storage)?,
    }
}

#[cfg(test)]
mod tests {
    use crate::db::{Database, query};

    #[tokio::test]
    async fn a_transaction_dropped_after_writing_is_undone_and_its_neighbours_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let database = Database::open(folder.path().join("writer.db").to_str().unwrap()).await.unwrap();
        database.execute(query!("CREATE TABLE note (text TEXT)")).await.unwrap();
        let note = |text: &str| query!("INSERT INTO note VALUES ($1)", text);
        let notes = || query!("SELECT text FROM note ORDER BY text");
        let dropped = async {
            let mut tx = database.write().await.unwrap();
            tx.stage(note("dropped"));
            assert_eq!(notes().all::<String>(&mut tx).await.unwrap(), ["before", "dropped"]);
        };
        let (before, (), after) =
            tokio::join!(biased; database.execute(note("before")), dropped, database.execute(note("next")));
        before.and(after).unwrap();
        let kept: Vec<String> = notes().all(&mut database.read().await.unwrap()).await.unwrap();
        assert_eq!(kept, ["before", "next"]);
    }
}
