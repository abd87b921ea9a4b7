//! What judges and managers can do to one unit, outside the flow of the queues. All of it is on the record.

use goldlens_model::{Purpose, Stage, Task};

use super::claim::Grant;
use super::{LEASE, LONG_LEASE, Work, end_leases, end_test_leases};
use crate::access::Seat;
use crate::accounts::find_account;
use crate::db::{Tx, query};
use crate::routing::{Phase, Queue, Team};
use crate::unit::Unit;
use crate::{Actor, Error, LayerName, Result, Workbench};

impl Workbench {
    /// Takes one unit: to review it, if it waits for that; to correct it, if it is gold; or, as a manager, to
    /// decide it if it is stuck.
    pub async fn take_unit(&self, actor: &Actor, layer: &LayerName, unit: i64) -> Result<Task> {
        let (mut tx, seat, mut unit) = self.intervene(actor, layer, unit).await?;
        let task = if unit.state.reviewer == Some(actor.id) {
            let held = query!(
                "SELECT id FROM task WHERE unit = $1 AND (state = 'held' OR state = 'parked') AND test = 0",
                unit.id
            );
            let id = held.one(&mut tx).await?;
            let work = Work::find(&mut tx, actor, id).await?;
            self.present_task(&mut tx, &work, false).await?
        } else {
            let (stage, purpose) = way_to_take(&seat, &seat.team(&mut tx).await?, &unit)?;
            end_leases(&mut tx, &mut unit).await?;
            let grant = Grant { id: new_task_id(&mut tx).await?, stage, purpose, lease: LEASE };
            self.grant(&mut tx, seat, unit, grant).await?
        };
        tx.commit().await.map(|()| task)
    }

    /// Gives a waiting unit to one person, whatever their languages and even if they skipped it. Blindness
    /// and the need for a third person still hold.
    pub async fn reassign(&self, actor: &Actor, layer: &LayerName, unit: i64, to: &str) -> Result<()> {
        let (mut tx, seat, mut unit) = self.intervene(actor, layer, unit).await?;
        let seat = seat.managing()?;
        let person = find_account(&mut tx, to).await?;
        let theirs = Seat::of(&mut tx, person.id, seat.layer).await?;
        let stage = unit.state.stage().ok_or_else(|| {
            Error::conflict(match unit.state.phase {
                Phase::Gold => "This unit is gold; reopen it first.",
                _ => "This unit has been withdrawn.",
            })
        })?;
        let has_role = if stage == Stage::Annotate { theirs.roles.annotator } else { theirs.roles.works() };
        let refusal =
            unit.state.refusal(person.id, stage).or((!has_role).then_some("they lack the role for it"));
        if let Some(reason) = refusal {
            return Err(Error::conflict(format!("{} cannot take this unit: {reason}.", person.name)));
        }
        if unit.state.queue() == Queue::SetAside {
            unit.state.skips = 0;
        }
        self.record(&mut tx, actor.id, seat.layer, Some(unit.id), "reassigned", &person.name);
        let grant =
            Grant { id: new_task_id(&mut tx).await?, stage, purpose: Purpose::Routed, lease: LONG_LEASE };
        self.grant(&mut tx, theirs, unit, grant).await?;
        tx.commit().await
    }

    /// Ends the leases on a unit, and puts one that was set aside back among the others.
    pub async fn return_to_pool(&self, actor: &Actor, layer: &LayerName, unit: i64) -> Result<()> {
        let (mut tx, seat, mut unit) = self.intervene(actor, layer, unit).await?;
        let seat = seat.managing()?;
        end_leases(&mut tx, &mut unit).await?;
        unit.state.skips = 0;
        self.resize_if_pilot(&mut tx, &seat, &mut unit).await?;
        unit.save(&mut tx);
        self.record(&mut tx, actor.id, seat.layer, Some(unit.id), "returned", "");
        tx.commit().await
    }

    /// Sends a gold unit round again. Its decisions stay in its history.
    pub async fn reopen(&self, actor: &Actor, layer: &LayerName, unit: i64, note: &str) -> Result<()> {
        let note = if note.trim().is_empty() { "" } else { crate::short_text("A note", note, 4000)? };
        let (mut tx, seat, mut unit) = self.intervene(actor, layer, unit).await?;
        self.reopen_unit(&mut tx, &seat, &mut unit, note).await?;
        tx.commit().await
    }

    /// Saves the unit, and records that the seat's holder reopened it.
    pub(crate) async fn reopen_unit(
        &self,
        tx: &mut Tx,
        seat: &Seat,
        unit: &mut Unit,
        note: &str,
    ) -> Result<()> {
        if unit.state.phase != Phase::Gold {
            return Err(Error::conflict("Only a gold unit can be reopened."));
        }
        end_leases(tx, unit).await?;
        end_test_leases(tx, unit).await?;
        let informed = query!(
            "SELECT account FROM member WHERE layer = $1 AND saw_gold_at >= (SELECT MIN(created_at) FROM decision WHERE unit = $2)
             UNION SELECT account FROM decision WHERE unit = $2",
            seat.layer,
            unit.id
        );
        informed.all(tx).await?.into_iter().for_each(|account| unit.state.show_to(account));
        crate::layers::note_base_change(tx, unit, None);
        unit.state.reopen();
        self.resize_if_pilot(tx, seat, unit).await?;
        unit.save(tx);
        tx.stage(query!(
            "UPDATE unit SET decision = NULL, lens_stale = 1, search_stale = 1, test = 0 WHERE id = $1",
            unit.id
        ));
        self.close_reports(tx, seat, unit, "Reopened for a new round.");
        self.record(tx, seat.account, seat.layer, Some(unit.id), "reopened", note);
        Ok(())
    }

    pub(crate) async fn intervene(
        &self,
        actor: &Actor,
        layer: &LayerName,
        unit: i64,
    ) -> Result<(Tx, Seat, Unit)> {
        let mut tx = self.db.write().await?;
        let seat = Seat::find(&mut tx, actor, layer).await?.overseeing()?;
        self.expire_leases(&mut tx, seat.layer).await?;
        let (seat, unit) = Unit::find(&mut tx, actor, layer, unit).await?;
        Ok((tx, seat, unit))
    }
}

impl Unit {
    /// Whether `take_unit` would succeed for this seat, and to what purpose.
    pub(crate) fn purpose_of_taking(&self, seat: &Seat, team: &Team) -> Option<Purpose> {
        let mut unit = self.clone();
        unit.state.reviewer.take_if(|reviewer| *reviewer == seat.account);
        way_to_take(seat, team, &unit).ok().filter(|_| seat.roles.oversees()).map(|(_, purpose)| purpose)
    }
}

fn way_to_take(seat: &Seat, team: &Team, unit: &Unit) -> Result<(Stage, Purpose)> {
    let refused = |reason: &str| Err(Error::conflict(format!("You cannot take this unit: {reason}.")));
    if let Some(reason) = unit.state.refusal(seat.account, Stage::Adjudicate) {
        return refused(reason);
    }
    let bucket = unit.bucket();
    let is_eligible =
        team.eligible(bucket.queue, &unit.language, &bucket.people.0).any(|account| account == seat.account);
    match bucket.queue.stage() {
        _ if bucket.queue == Queue::Gold => Ok((Stage::Adjudicate, Purpose::Correction)),
        Some(stage) if stage != Stage::Annotate && is_eligible => Ok((stage, Purpose::Routed)),
        _ if unit.state.working.contains(&seat.account) => refused("you hold it for annotating"),
        _ if seat.roles.manager && team.stuck_reason(&bucket).is_some() => {
            Ok((Stage::Adjudicate, Purpose::Decision))
        }
        _ => refused("it is waiting for someone else"),
    }
}

async fn new_task_id(tx: &mut Tx) -> Result<i64> {
    query!("SELECT COALESCE(MAX(id), 0) + 1 FROM task").one(tx).await
}
