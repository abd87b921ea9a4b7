//! Removes jobs and their files: in time, on request, and when a document is purged.

use std::time::Duration;

use super::Job;
use crate::db::{Tx, query};
use crate::{Actor, Error, Result, Workbench};

/// From when a job was uploaded, or ended.
pub const JOBS_KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);
/// For each person in a project. A new job pushes out the oldest that is not under way.
pub const JOBS_KEPT: usize = 20;
/// An upload that stores nothing for this long has been broken off.
pub(super) const RECEIVING_FOR: Duration = Duration::from_secs(600);
const PURGED: &str = "A document of the project was purged, so the job's files were removed.";

pub(super) async fn make_room(tx: &mut Tx, project: i64, actor: &Actor) -> Result<()> {
    let own = query!(
        "SELECT id, state IN ('receiving', 'queued', 'running') FROM job
         WHERE project = $1 AND account = $2 AND state <> 'removed' ORDER BY id DESC",
        project,
        actor.id
    );
    let (busy, idle): (Vec<(i64, bool)>, Vec<_>) =
        own.all(tx).await?.into_iter().partition(|(_, is_busy)| *is_busy);
    let Some(room) = (JOBS_KEPT - 1).checked_sub(busy.len()) else {
        return Err(Error::conflict(format!(
            "You have {JOBS_KEPT} jobs under way here. Wait for one, or cancel it."
        )));
    };
    idle.into_iter().skip(room).for_each(|(id, _)| stage_removal(tx, id));
    Ok(())
}

/// It stays expired until its chunks have gone.
fn stage_removal(tx: &mut Tx, id: i64) {
    tx.stage(query!(
        "UPDATE job SET state = 'removed', kept = 0, title = '', request = '', files = NULL, result = NULL, details = NULL,
            message = NULL, expires_at = 0 WHERE id = $1",
        id
    ));
}

impl Workbench {
    /// Removes a job and its files. What it imported stays.
    pub async fn remove_job(&self, actor: &Actor, id: i64) -> Result<()> {
        let mut tx = self.db.write().await?;
        if Job::find(&mut tx, actor, id).await?.is_under_way() {
            return Err(Error::conflict("The job is under way. Cancel it first."));
        }
        stage_removal(&mut tx, id);
        tx.commit().await
    }

    pub(super) async fn expired_jobs(&self) -> Result<Vec<i64>> {
        let expired = query!("SELECT id FROM job WHERE expires_at < $1 LIMIT 100", self.clock.now());
        expired.all(&mut self.db.read().await?).await
    }

    pub(super) async fn remove_expired_jobs(&self) -> Result<()> {
        for id in self.expired_jobs().await? {
            let mut tx = self.db.write().await?;
            // It may have been started since.
            let still = query!("SELECT id FROM job WHERE id = $1 AND expires_at < $2", id, self.clock.now());
            if still.optional::<i64>(&mut tx).await?.is_some() {
                stage_removal(&mut tx, id);
                tx.commit().await?;
                self.delete_chunks(id, 0..=i64::MAX).await?;
                self.db.execute(query!("UPDATE job SET expires_at = NULL WHERE id = $1", id)).await?;
            }
        }
        Ok(())
    }
}

/// Any upload, export or finding of the document's project may hold its text, so they all go.
/// It is called outside any transaction, and is safe to repeat.
pub(crate) async fn forget_in_jobs(workbench: &Workbench, document: i64) -> Result<()> {
    let mut tx = workbench.db.write().await?;
    let project: i64 = query!("SELECT project FROM document WHERE id = $1", document).one(&mut tx).await?;
    let holding = query!(
        "SELECT j.id FROM job j WHERE j.project = $1 AND EXISTS (SELECT 1 FROM job_chunk WHERE job = j.id)",
        project
    );
    let holding: Vec<i64> = holding.all(&mut tx).await?;
    tx.stage(query!(
        "UPDATE job SET state = 'cancelled', expires_at = $2 WHERE project = $1 AND state IN ('receiving', 'uploaded', 'queued')",
        project, workbench.clock.now() + JOBS_KEPT_FOR
    ));
    tx.stage(query!(
        "UPDATE job SET kept = 0, stop = 1, files = NULL, details = NULL, message = $2 WHERE project = $1 AND kept = 1",
        project, PURGED
    ));
    tx.commit().await?;
    for job in holding {
        workbench.delete_chunks(job, 0..=i64::MAX).await?;
    }
    workbench.drop_stale_copies().await
}
