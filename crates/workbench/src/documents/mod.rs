//! Taking a document out of a project: for a time, or for good. Its standing changes at once, and its units
//! follow in short transactions, which any process can finish after a crash.

mod kept;
mod purging;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub(crate) use self::kept::KeptContent;
use crate::access::Seat;
use crate::db::{Source, Tx, from_columns, query, stored_as_text};
use crate::routing::{AccountId, Phase};
use crate::unit::{Unit, select_unit};
use crate::work::{end_leases, end_test_leases};
use crate::{Actor, Error, Result, Timestamp, Workbench};

pub const DOCUMENTS_PER_PAGE: usize = 100;
const UNITS_AT_ONCE: usize = 64;
/// After this long, a change that is unfinished is taken to have lost its process.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Present,
    /// Out of the work, the counts and the exports. It can be restored, with all its work.
    Withdrawn,
    /// Its text and all work on it are deleted.
    Purged,
}
stored_as_text!(Standing);

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RemovedDocument {
    /// For paging.
    pub number: i64,
    pub id: String,
    pub standing: Standing,
    pub reason: String,
    pub by: String,
    pub at: Timestamp,
}
from_columns!(RemovedDocument { number, id, standing, reason, by, at });

impl Workbench {
    /// Withdraws, restores or purges a document, in all layers. Only an administrator purges.
    pub async fn set_standing(
        &self,
        actor: &Actor,
        project: &str,
        document: &str,
        standing: Standing,
        reason: &str,
    ) -> Result<()> {
        let reason = match standing {
            Standing::Present | Standing::Withdrawn if reason.trim().is_empty() => "",
            _ => crate::short_text("A reason", reason, 1000)?,
        };
        let mut tx = self.db.write().await?;
        let seats = Seat::managing_project(&mut tx, actor, project).await?;
        if standing == Standing::Purged {
            actor.require_admin()?;
        }
        let (id, before) = find(&mut tx, &seats[0], document).await?.ok_or_else(|| missing(document))?;
        if before == Standing::Purged && standing != before {
            return Err(Error::conflict("This document is being purged."));
        } else if before != standing {
            crate::models::retire_models_of(&mut tx, seats[0].project, id).await?;
            tx.stage(query!("UPDATE document SET standing = $2 WHERE id = $1", id, standing));
            tx.stage(query!("DELETE FROM document_change WHERE document = $1", id));
            tx.stage(query!(
                "INSERT INTO document_change VALUES ($1, $2, $3, $4, $5, 1)",
                id,
                document,
                reason,
                actor.id,
                self.clock.now()
            ));
        }
        tx.commit().await?;
        self.finish_change(id).await
    }

    /// `None` where the project has no such document.
    pub async fn standing(&self, actor: &Actor, project: &str, document: &str) -> Result<Option<Standing>> {
        let mut reader = self.db.read().await?;
        let seats = Seat::managing_project(&mut reader, actor, project).await?;
        Ok(find(&mut reader, &seats[0], document).await?.map(|(_, standing)| standing))
    }

    /// A page of the withdrawn and the purged, in the order of their import, after the one numbered `after`.
    pub async fn removed_documents(
        &self,
        actor: &Actor,
        project: &str,
        after: Option<i64>,
    ) -> Result<Vec<RemovedDocument>> {
        let mut reader = self.db.read().await?;
        let seats = Seat::managing_project(&mut reader, actor, project).await?;
        query!(
            "SELECT d.id, c.name, d.standing, c.reason, a.name, c.created_at
             FROM document d JOIN document_change c ON c.document = d.id JOIN account a ON a.id = c.account
             WHERE d.project = $1 AND d.standing <> 'present' AND d.id > $2 ORDER BY d.id LIMIT $3",
            seats[0].project,
            after.unwrap_or(0),
            DOCUMENTS_PER_PAGE
        )
        .all(&mut reader)
        .await
    }

    pub(crate) async fn finish_document_changes(&self) -> Result<()> {
        let unfinished = query!(
            "SELECT document FROM document_change WHERE unfinished = 1 AND created_at < $1",
            self.clock.now() - ABANDONED_AFTER
        );
        let unfinished: Vec<i64> = unfinished.all(&mut self.db.read().await?).await?;
        for document in unfinished {
            self.finish_change(document).await?;
        }
        Ok(())
    }

    async fn finish_change(&self, document: i64) -> Result<()> {
        let mut reader = self.db.read().await?;
        let Some((standing, ..)) = unfinished_change(&mut reader, document).await? else { return Ok(()) };
        let units: Vec<(i64, i64)> =
            query!("SELECT layer, id FROM unit WHERE document = $1 ORDER BY layer, id", document)
                .all(&mut reader)
                .await?;
        drop(reader);
        let steps = units.chunk_by(|a, b| a.0 == b.0).flat_map(|layer| layer.chunks(UNITS_AT_ONCE));
        let steps: Vec<(i64, Vec<i64>)> =
            steps.map(|step| (step[0].0, step.iter().map(|(_, id)| *id).collect())).collect();
        for (layer, units) in &steps {
            self.follow_standing(document, *layer, units).await?;
        }
        if standing == Standing::Purged {
            return self.purge(document, &steps).await;
        }
        let finished = query!(
            "UPDATE document_change SET unfinished = 0 WHERE document = $1 AND (SELECT standing FROM document WHERE id = $1) = $2",
            document,
            standing
        );
        self.db.execute(finished).await
    }

    async fn follow_standing(&self, document: i64, layer: i64, units: &[i64]) -> Result<()> {
        let mut tx = self.db.write().await?;
        let pace = self.pace(&mut tx).await?;
        let Some((standing, by, reason)) = unfinished_change(&mut tx, document).await? else { return Ok(()) };
        let seat = Seat::of(&mut tx, by, layer).await?;
        for mut unit in
            query!(select_unit!("", "WHERE u.id = ANY($1)"), units.to_vec()).all::<Unit>(&mut tx).await?
        {
            if standing != Standing::Present && unit.state.phase != Phase::Withdrawn {
                self.withdraw_unit(&mut tx, &seat, &mut unit).await?;
                self.record(&mut tx, by, layer, Some(unit.id), "withdrawn", &reason);
            } else if standing == Standing::Present && unit.state.resumes.is_some() {
                self.restore_unit(&mut tx, &seat, &mut unit).await?;
                self.record(&mut tx, by, layer, Some(unit.id), "restored", &reason);
            }
        }
        pace.commit(tx).await
    }

    /// Saves the unit. Drafts are kept, and its gold stays in its record.
    pub(crate) async fn withdraw_unit(&self, tx: &mut Tx, seat: &Seat, unit: &mut Unit) -> Result<()> {
        end_leases(tx, unit).await?;
        end_test_leases(tx, unit).await?;
        self.close_reports(tx, seat, unit, "The unit was withdrawn.");
        unit.state.withdraw();
        unit.save(tx);
        tx.stage(query!("UPDATE unit SET decision = NULL, lens_stale = 1, search_stale = 1 WHERE id = $1 AND decision IS NOT NULL", unit.id));
        Ok(())
    }

    async fn restore_unit(&self, tx: &mut Tx, seat: &Seat, unit: &mut Unit) -> Result<()> {
        unit.state.restore();
        // What was submitted meanwhile did not count, and is its author's draft if they get the unit again.
        let meanwhile = query!(
            "SELECT t.id, v.body FROM task t JOIN version v ON v.task = t.id AND v.revision = t.revision
             WHERE t.unit = $1 AND t.stage = 'annotate' AND t.test = 0 AND t.turn = $2 AND v.uncounted_because IS NOT NULL
                AND t.id = (SELECT MAX(o.id + 0) FROM task o WHERE o.unit = t.unit AND o.account + 0 = t.account)",
            unit.id, unit.state.round
        );
        for (task, body) in meanwhile.all::<(i64, String)>(tx).await? {
            tx.stage(query!(
                "INSERT INTO task (id, layer, unit, account, stage, purpose, turn, shuffle, state, claimed_at, suggestions, draft, draft_revision)
                 SELECT (SELECT MAX(id) + 1 FROM task), layer, unit, account, stage, purpose, turn, shuffle, 'lapsed', claimed_at, suggestions, $2, 1
                 FROM task WHERE id = $1",
                task, body
            ));
            unit.state.lapsed = true;
        }
        self.resize_if_pilot(tx, seat, unit).await?;
        unit.save(tx);
        if unit.state.phase == Phase::Gold {
            crate::layers::note_base_change(tx, unit, None);
            self.report_base_change(tx, unit);
            unit.save(tx);
            tx.stage(query!(
                "UPDATE unit SET decision = (SELECT MAX(id + 0) FROM decision WHERE unit = $1), lens_stale = 1, search_stale = 1 WHERE id = $1",
                unit.id
            ));
        }
        Ok(())
    }
}

pub(crate) async fn require_present(source: &mut impl Source, document: i64) -> Result<()> {
    match query!("SELECT standing FROM document WHERE id = $1", document).one(source).await? {
        Standing::Present => Ok(()),
        _ => Err(Error::conflict("This unit's document has been withdrawn. Restore it first.")),
    }
}

async fn find(source: &mut impl Source, seat: &Seat, name: &str) -> Result<Option<(i64, Standing)>> {
    query!(
        "SELECT d.id, d.standing FROM document d JOIN batch b ON b.id = d.batch WHERE d.project = $1 AND d.name = $2 AND b.state = 'released'",
        seat.project, name
    )
    .optional(source)
    .await
}

fn missing(document: &str) -> Error {
    Error::not_found(format!("The project has no document \"{document}\"."))
}

async fn unfinished_change(
    source: &mut impl Source,
    document: i64,
) -> Result<Option<(Standing, AccountId, String)>> {
    query!(
        "SELECT d.standing, c.account, c.reason FROM document d JOIN document_change c ON c.document = d.id WHERE d.id = $1 AND c.unfinished = 1",
        document
    )
    .optional(source)
    .await
}
