//! Work is released in batches. Within a stage, the batch with the highest priority goes first.

use serde::Serialize;
use utoipa::ToSchema;

use crate::access::Seat;
use crate::db::{Source, Tx, from_columns, query};
use crate::routing::{Phase, Queue, Team};
use crate::unit::{Unit, select_unit};
use crate::{Actor, Error, LayerName, Result, Timestamp, Workbench};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Batch {
    pub id: i64,
    pub name: String,
    /// False while its import runs; the counts then show how far that has come.
    pub released: bool,
    pub priority: i64,
    /// People per unit.
    pub annotators: u32,
    /// A pilot batch goes to every annotator.
    pub pilot: bool,
    pub documents: u64,
    /// In this layer, once released.
    pub units: u64,
    pub gold: u64,
    pub created_at: Timestamp,
}
from_columns!(Batch { id, name, released, priority, annotators, pilot, documents, units, gold, created_at });

/// The first and last document of a released batch. Imports into a project take turns, so none of its other
/// documents lies between them.
pub(crate) struct Extent {
    pub first: i64,
    pub last: i64,
    is_pilot: bool,
}
from_columns!(Extent { first, last, is_pilot });

impl Extent {
    /// Oldest first.
    pub async fn of_batches(source: &mut impl Source, project: i64) -> Result<Vec<Extent>> {
        // With `batch = b.id`, PostgreSQL may walk all documents in the order of their ids.
        query!(
            "SELECT (SELECT id FROM document WHERE batch >= b.id ORDER BY batch, id LIMIT 1),
                (SELECT id FROM document WHERE batch <= b.id ORDER BY batch DESC, id DESC LIMIT 1), b.pilot
             FROM batch b WHERE b.project = $1 AND b.state = 'released' AND b.documents > 0 ORDER BY b.id",
            project
        )
        .all(source)
        .await
    }
}

impl Workbench {
    /// Newest first.
    pub async fn batches(&self, actor: &Actor, layer: &LayerName) -> Result<Vec<Batch>> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?.overseeing()?;
        query!(
            "SELECT b.id, b.name, b.state = 'released', b.priority, b.annotators, b.pilot, b.documents,
                (SELECT CAST(COALESCE(SUM(t.units), b.units) AS BIGINT) FROM tally t
                 WHERE t.batch = b.id AND t.layer = $2 AND t.queue <= $3),
                (SELECT CAST(COALESCE(SUM(t.units), 0) AS BIGINT) FROM tally t
                 WHERE t.batch = b.id AND t.layer = $2 AND t.queue = $3),
                b.created_at
             FROM batch b WHERE b.project = $1 AND (b.state = 'filling' OR (b.state = 'released' AND b.documents > 0))
             ORDER BY b.id DESC",
            seat.project, seat.layer, Queue::Gold
        )
        .all(&mut reader)
        .await
    }

    pub async fn set_priority(&self, actor: &Actor, project: &str, batch: i64, priority: i32) -> Result<()> {
        let mut tx = self.db.write().await?;
        let seats = Seat::managing_project(&mut tx, actor, project).await?;
        if !query!("SELECT COUNT(*) FROM batch WHERE id = $1 AND project = $2", batch, seats[0].project)
            .one(&mut tx)
            .await?
        {
            return Err(Error::not_found(format!("The project has no batch {batch}.")));
        }
        tx.stage(query!("UPDATE batch SET priority = $2 WHERE id = $1", batch, i64::from(priority)));
        tx.stage(query!("UPDATE tally SET priority = $2 WHERE batch = $1", batch, i64::from(priority)));
        tx.commit().await
    }

    /// Keeps unfinished pilot units open to everyone as people join and leave.
    pub(crate) async fn resize_pilots(&self, tx: &mut Tx, seat: &Seat) -> Result<()> {
        let team = seat.team(tx).await?;
        for batch in Extent::of_batches(tx, seat.project).await?.iter().filter(|batch| batch.is_pilot) {
            let units = query!(
                select_unit!(
                    "",
                    "WHERE u.document BETWEEN $2 AND $3 AND u.layer = $1 AND u.decision IS NULL"
                ),
                seat.layer,
                batch.first,
                batch.last
            );
            for mut unit in units.all::<Unit>(tx).await? {
                self.fit_to_team(tx, seat, &team, &mut unit).await?;
                unit.save(tx);
            }
        }
        Ok(())
    }

    /// Keeps a pilot unit from waiting for someone who can no longer annotate it. The caller saves the unit.
    pub(crate) async fn resize_if_pilot(&self, tx: &mut Tx, seat: &Seat, unit: &mut Unit) -> Result<()> {
        if query!("SELECT pilot FROM batch WHERE id = $1", unit.batch).one(tx).await? {
            let team = seat.team(tx).await?;
            self.fit_to_team(tx, seat, &team, unit).await?;
        }
        Ok(())
    }

    async fn fit_to_team(&self, tx: &mut Tx, seat: &Seat, team: &Team, unit: &mut Unit) -> Result<()> {
        // A unit that a manager holds cannot be routed, and with no free slot it would then wait unseen.
        if unit.state.phase == Phase::Annotate && unit.state.reviewer.is_none() {
            let wanted = unit.state.partners().count()
                + team.eligible(Queue::Fresh, &unit.language, &unit.state.barred_annotators()).count();
            unit.state.wanted = u32::try_from(wanted).unwrap_or(u32::MAX).max(2);
            if unit.state.is_fully_annotated() {
                self.route(tx, seat, unit).await?;
            }
        }
        Ok(())
    }
}
