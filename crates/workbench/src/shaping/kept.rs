//! Figures that are kept with what they were counted from, and the background work that renews them.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use tokio::task::JoinHandle;

use crate::db::{Source, Tx, json, query};
use crate::{Result, Timestamp, Workbench};

const HEARTBEAT: Duration = Duration::from_secs(10);
/// After this long without a heartbeat, a chore is taken to have lost its process.
const CHORE_LEASE: Duration = Duration::from_secs(30);
/// After a chore, nobody starts it again for this many times as long as it took.
const REST: u32 = 3;

pub(super) struct Kept<T> {
    pub basis: String,
    pub counted_at: Timestamp,
    pub figures: T,
}

pub(crate) fn digest(basis: &impl Serialize) -> String {
    hex::encode(Sha256::digest(json(basis)))
}

/// Changes whenever the project's documents, partitions or sets do.
pub(crate) async fn documents_basis(source: &mut impl Source, project: i64) -> Result<String> {
    let lists = [
        "SELECT id FROM batch WHERE project = $1 AND state = 'released' ORDER BY id",
        "SELECT id FROM document WHERE project = $1 AND standing <> 'present' ORDER BY id",
        "SELECT revision FROM corpus_revision WHERE project = $1",
    ];
    let mut basis: Vec<Vec<i64>> = Vec::new();
    for list in lists {
        basis.push(query!(list, project).all(source).await?);
    }
    Ok(digest(&basis))
}

pub(super) fn note_reshaped(tx: &mut Tx, project: i64) {
    tx.stage(query!(
        "INSERT INTO corpus_revision VALUES ($1, 1)
         ON CONFLICT (project) DO UPDATE SET revision = corpus_revision.revision + 1",
        project
    ));
}

impl Workbench {
    /// Figures that another version kept in another shape count as none.
    pub(super) async fn kept<T: DeserializeOwned>(
        &self,
        project: i64,
        subject: &str,
    ) -> Result<Option<Kept<T>>> {
        let row = query!(
            "SELECT basis, counted_at, body FROM corpus_figures WHERE project = $1 AND subject = $2",
            project,
            subject
        );
        let row: Option<(String, Timestamp, String)> = row.optional(&mut self.db.read().await?).await?;
        Ok(row.and_then(|(basis, counted_at, body)| {
            Some(Kept { basis, counted_at, figures: serde_json::from_str(&body).ok()? })
        }))
    }

    /// Counts only if nothing is kept for this basis. The basis is read before counting, so a change meanwhile
    /// leaves the figures stale.
    pub(super) async fn kept_or_counted<T: Serialize + DeserializeOwned>(
        &self,
        (project, subject): (i64, &str),
        basis: String,
        count: impl Future<Output = Result<T>>,
    ) -> Result<Kept<T>> {
        if let Some(kept) = self.kept(project, subject).await?.filter(|kept| kept.basis == basis) {
            return Ok(kept);
        }
        let (counted_at, figures) = (self.clock.now(), count.await?);
        let keep = query!(
            "INSERT INTO corpus_figures VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (project, subject) DO UPDATE SET basis = $3, counted_at = $4, body = $5",
            project,
            subject,
            &basis,
            counted_at,
            json(&figures)
        );
        self.db.execute(keep).await?;
        Ok(Kept { basis, counted_at, figures })
    }

    /// Starts the work, unless some process is at it or has just been.
    pub(crate) async fn start_chore(
        &self,
        name: String,
        work: impl Future<Output = Result<()>> + Send + 'static,
    ) -> Result<Option<JoinHandle<()>>> {
        let (mut tx, began) = (self.db.write().await?, self.clock.now());
        let busy =
            query!("SELECT COUNT(*) FROM corpus_chore WHERE name = $1 AND busy_until > $2", &name, began);
        if busy.one(&mut tx).await? {
            return Ok(None);
        }
        let hold = move |until: Timestamp| {
            query!(
                "INSERT INTO corpus_chore VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET busy_until = $2",
                &name,
                until
            )
        };
        tx.stage(hold(began + CHORE_LEASE));
        tx.commit().await?;
        let Workbench { db, clock, .. } = self.clone();
        Ok(Some(tokio::spawn(async move {
            let heartbeat = async {
                loop {
                    tokio::time::sleep(HEARTBEAT).await;
                    db.execute(hold(clock.now() + CHORE_LEASE)).await?;
                }
            };
            let outcome: Result<()> =
                tokio::select! { outcome = work => outcome, failure = heartbeat => failure };
            let took = Duration::from_millis(clock.now().0.abs_diff(began.0));
            let rest = if took.as_secs() == 0 { Duration::ZERO } else { took * REST };
            if let Err(error) = outcome.and(db.execute(hold(clock.now() + rest)).await) {
                tracing::error!("work on a corpus failed: {error}");
            }
        })))
    }
}
