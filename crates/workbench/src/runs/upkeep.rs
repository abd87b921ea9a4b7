//! Clears away what no run holds any more.

use crate::db::query;
use crate::{Result, Workbench};

/// Called, outside any transaction, just before a document's text is deleted for good. It must be safe to repeat.
pub(crate) async fn forget_in_runs(workbench: &Workbench, document: i64) -> Result<()> {
    let mut tx = workbench.db.write().await?;
    let holding = query!(
        "SELECT r.id, x.failure IS NULL FROM run r JOIN run_document x ON x.run = r.id AND x.document = $1
         WHERE r.layer IN (SELECT l.id FROM layer l JOIN document d ON d.project = l.project WHERE d.id = $1)",
        document
    );
    for (run, was_answered) in holding.all::<(i64, bool)>(&mut tx).await? {
        tx.stage(query!("DELETE FROM run_document WHERE run = $1 AND document = $2", run, document));
        tx.stage(query!(
            "UPDATE run SET documents = documents - $2, failed = failed - $3, revision = revision + 1 WHERE id = $1",
            run,
            was_answered,
            !was_answered
        ));
    }
    tx.commit().await
}

impl Workbench {
    /// One step of clearing a run that was deleted or replaced, or whose import has died. Whether there was one.
    pub async fn tidy_runs(&self) -> Result<bool> {
        let unwanted = query!(
            "SELECT id FROM run WHERE (state = 'discarded' OR expires_at IS NOT NULL) AND COALESCE(expires_at, 0) < $1 LIMIT 1",
            self.clock.now()
        );
        let Some(run) = unwanted.optional::<i64>(&mut self.db.read().await?).await? else { return Ok(false) };
        let mut tx = self.db.write().await?;
        let pace = self.pace(&mut tx).await?;
        tx.stage(query!(
            "UPDATE run SET state = 'discarded', expires_at = NULL WHERE id = $1 AND expires_at < $2",
            run,
            self.clock.now()
        ));
        tx.stage(query!(
            "DELETE FROM run_document WHERE run = $1 AND (SELECT state FROM run WHERE id = $1) = 'discarded'
                AND document IN (SELECT document FROM run_document WHERE run = $1 ORDER BY document LIMIT $2)",
            run,
            4 * pace.portion()
        ));
        tx.stage(query!(
            "UPDATE run SET state = 'cleared' WHERE id = $1 AND state = 'discarded'
                AND NOT EXISTS (SELECT 1 FROM run_document WHERE run = $1)",
            run
        ));
        pace.commit(tx).await.map(|()| true)
    }
}
