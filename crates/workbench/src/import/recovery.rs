//! Starting and ending a batch, in ways that any process can finish after a crash.

use std::time::Duration;

use super::{HEARTBEAT, ImportOptions};
use crate::access::Seat;
use crate::db::query;
use crate::routing::AccountId;
use crate::unit::{Unit, select_unit};
use crate::work::end_leases;
use crate::{Actor, DecisionKind, Result, Timestamp, Workbench};

/// An import without a heartbeat for this long gives way to the next one.
const SILENT_FOR_NEXT: Duration = Duration::from_secs(5);
/// With nobody waiting, it is given much longer.
const SILENT: Duration = Duration::from_secs(120);
const DOCUMENTS_AT_ONCE: usize = 1000;
const UNITS_AT_ONCE: usize = 200;

impl Workbench {
    /// Imports into one project take turns, since each must see the other's document ids.
    pub(super) async fn open_batch(
        &self,
        actor: &Actor,
        project: i64,
        name: &str,
        options: &ImportOptions,
    ) -> Result<i64> {
        loop {
            let mut tx = self.db.write().await?;
            let now = self.clock.now();
            let unfinished = query!(
                "SELECT b.id, b.state, b.heartbeat_at FROM batch b WHERE b.project = $1 AND (b.state IN ('filling', 'abandoned')
                    OR EXISTS (SELECT 1 FROM arriving_gold WHERE batch = b.id)
                    OR EXISTS (SELECT 1 FROM arriving_version WHERE batch = b.id)) LIMIT 1",
                project
            );
            let Some((other, state, heartbeat)) =
                unfinished.optional::<(i64, String, Timestamp)>(&mut tx).await?
            else {
                let id: i64 = query!("SELECT COALESCE(MAX(id), 0) + 1 FROM batch").one(&mut tx).await?;
                tx.stage(query!(
                    "INSERT INTO batch VALUES ($1, $2, $3, 'filling', $4, $5, $6, 0, 0, $7, $8, $8)",
                    id,
                    project,
                    name,
                    i64::from(options.priority),
                    options.annotators.unwrap_or(2),
                    options.pilot,
                    actor.id,
                    now
                ));
                return tx.commit().await.map(|()| id);
            };
            drop(tx);
            if state != "filling" {
                self.finish_batch(other).await?;
            } else if heartbeat + SILENT_FOR_NEXT < now {
                self.abandon(other).await?;
            } else {
                tokio::time::sleep(HEARTBEAT).await;
            }
        }
    }

    pub(super) async fn abandon(&self, batch: i64) -> Result<()> {
        self.db
            .execute(query!(
                "UPDATE batch SET state = 'abandoned' WHERE id = $1 AND state = 'filling'",
                batch
            ))
            .await
    }

    /// Finishes what imports left undone when they were interrupted.
    pub(crate) async fn tidy_imports(&self) -> Result<()> {
        let unfinished = query!(
            "SELECT b.id FROM batch b WHERE b.heartbeat_at < $1 AND (b.state = 'abandoned' OR (b.state = 'filling' AND b.heartbeat_at < $2)
                OR (b.state = 'released' AND (EXISTS (SELECT 1 FROM arriving_gold WHERE batch = b.id)
                    OR EXISTS (SELECT 1 FROM arriving_version WHERE batch = b.id))))",
            self.clock.now() - SILENT_FOR_NEXT, self.clock.now() - SILENT
        );
        let unfinished: Vec<i64> = unfinished.all(&mut self.db.read().await?).await?;
        for batch in unfinished {
            self.abandon(batch).await?;
            self.finish_batch(batch).await?;
        }
        Ok(())
    }

    /// Hands over the gold and versions that released batches still hold for units that were there before.
    pub(crate) async fn finish_deliveries(&self, project: &str) -> Result<()> {
        let delivering = query!(
            "SELECT b.id FROM batch b JOIN project p ON p.id = b.project WHERE p.name = $1 AND b.state = 'released'
                AND (EXISTS (SELECT 1 FROM arriving_gold WHERE batch = b.id) OR EXISTS (SELECT 1 FROM arriving_version WHERE batch = b.id))",
            project
        );
        let delivering: Vec<i64> = delivering.all(&mut self.db.read().await?).await?;
        for batch in delivering {
            self.finish_batch(batch).await?;
        }
        Ok(())
    }

    pub(super) async fn finish_batch(&self, batch: i64) -> Result<()> {
        let state = query!("SELECT state, account FROM batch WHERE id = $1", batch);
        let (state, importer): (String, AccountId) = state.one(&mut self.db.read().await?).await?;
        match state.as_str() {
            "abandoned" => while self.clear_some(batch).await? {},
            "released" => {
                while self.deliver_some(batch, importer).await?
                    || self.deliver_some_versions(batch, importer).await?
                {}
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether there may be more. The batch's row stays, so that its id is never used again.
    async fn clear_some(&self, batch: i64) -> Result<bool> {
        let mut tx = self.db.write().await?;
        let some = query!(
            "SELECT id FROM document WHERE batch = $1 ORDER BY id DESC LIMIT $2",
            batch,
            DOCUMENTS_AT_ONCE
        );
        let documents: Vec<i64> = some.all(&mut tx).await?;
        for statement in [
            "DELETE FROM decision WHERE unit IN (SELECT id FROM unit WHERE document = ANY($1))",
            "DELETE FROM unit WHERE document = ANY($1)",
            "DELETE FROM document_kept WHERE document = ANY($1)",
            "DELETE FROM document_set WHERE document = ANY($1)",
            "DELETE FROM passage WHERE id IN (SELECT x.id FROM document d
                JOIN passage x ON x.id BETWEEN d.id * 4096 AND d.id * 4096 + 4095 WHERE d.id = ANY($1))",
            "DELETE FROM document WHERE id = ANY($1)",
        ] {
            tx.stage(query!(statement, documents.clone()));
        }
        crate::webhooks::rewind_webhooks(&mut tx).await?;
        let suggested =
            query!("SELECT unit FROM suggestion WHERE batch = $1 LIMIT $2", batch, DOCUMENTS_AT_ONCE);
        let suggested: Vec<i64> = suggested.all(&mut tx).await?;
        let kept =
            query!("SELECT document FROM document_kept WHERE batch = $1 LIMIT $2", batch, DOCUMENTS_AT_ONCE);
        let kept: Vec<i64> = kept.all(&mut tx).await?;
        let is_last = documents.len().max(suggested.len()).max(kept.len()) < DOCUMENTS_AT_ONCE;
        tx.stage(query!("DELETE FROM document_kept WHERE batch = $1 AND document = ANY($2)", batch, kept));
        tx.stage(query!("DELETE FROM suggestion WHERE batch = $1 AND unit = ANY($2)", batch, suggested));
        if is_last {
            tx.stage(query!("DELETE FROM arriving_gold WHERE batch = $1", batch));
            tx.stage(query!("DELETE FROM arriving_version WHERE batch = $1", batch));
            tx.stage(query!("UPDATE batch SET state = 'cleared' WHERE id = $1", batch));
        }
        tx.commit().await.map(|()| !is_last)
    }

    /// Whether there may be more.
    async fn deliver_some(&self, batch: i64, importer: AccountId) -> Result<bool> {
        let mut tx = self.db.write().await?;
        let some = query!(
            select_unit!(
                ", g.body, g.test, (SELECT COUNT(*) FROM decision WHERE id = u.decision AND kind = 'imported' AND body <> g.body)",
                "JOIN arriving_gold g ON g.unit = u.id WHERE g.batch = $1 ORDER BY g.unit LIMIT $2"
            ),
            batch,
            UNITS_AT_ONCE
        );
        let units: Vec<(Unit, String, bool, bool)> = some.all(&mut tx).await?;
        let has_more = units.len() == UNITS_AT_ONCE;
        for (mut unit, body, test, completes) in units {
            // What people decided during the import stands.
            if unit.state.stage().is_some() || completes {
                let seat = Seat::of(&mut tx, importer, unit.layer).await?;
                end_leases(&mut tx, &mut unit).await?;
                self.decide(&mut tx, &seat, &mut unit, DecisionKind::Imported, None, body);
                unit.save(&mut tx);
            }
            if test {
                tx.stage(query!(
                    "UPDATE unit SET test = 1, search_stale = 1 WHERE id = $1 AND decision IS NOT NULL",
                    unit.id
                ));
            }
            tx.stage(query!("DELETE FROM arriving_gold WHERE batch = $1 AND unit = $2", batch, unit.id));
        }
        tx.commit().await.map(|()| has_more)
    }
}
