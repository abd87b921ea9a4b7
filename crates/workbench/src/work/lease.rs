//! Holding a task: drafts, renewal, and giving it up.

use goldlens_model::{Draft, Lease, Purpose, Stage};

use super::{LEASE, TaskRow, TaskState, Work, task_columns};
use crate::access::Seat;
use crate::db::{Tx, json, query};
use crate::routing::{Phase, Queue};
use crate::unit::Unit;
use crate::{Actor, Error, Result, Workbench};

macro_rules! open_tasks {
    ($condition:expr) => {
        concat!(
            "SELECT t.unit",
            task_columns!(),
            " FROM task t WHERE (t.state = 'held' OR t.state = 'parked') AND ",
            $condition
        )
    };
}

impl Workbench {
    /// Stores unsent work, and renews the lease. `draft.revision` is the stored draft that it builds on, so a
    /// second tab or a delayed save cannot overwrite newer work.
    pub async fn save_draft(&self, actor: &Actor, task: i64, draft: Draft) -> Result<Lease> {
        let mut tx = self.db.write().await?;
        let mut work = Work::find(&mut tx, actor, task).await?;
        if work.task.state == TaskState::Submitted {
            return Err(Error::conflict("This task has been submitted; to change it, submit a revision."));
        }
        let body = json(&self.checked(&mut tx, &work, draft.annotation, false).await?);
        if work.task.draft.as_ref() != Some(&body) {
            if draft.revision != work.task.draft_revision {
                return Err(Error::conflict("This task was saved from somewhere else in the meantime."));
            }
            work.task.draft_revision += 1;
            tx.stage(query!(
                "UPDATE task SET draft = $2, draft_revision = $3 WHERE id = $1",
                task,
                body,
                work.task.draft_revision
            ));
        }
        let lease = self.keep_holding(&mut tx, &mut work).await?;
        tx.commit().await.map(|()| lease)
    }

    /// Extends the lease, or takes the slot again if it has lapsed and is still free.
    pub async fn renew(&self, actor: &Actor, task: i64) -> Result<Lease> {
        let mut tx = self.db.write().await?;
        let mut work = Work::find(&mut tx, actor, task).await?;
        let lease = self.keep_holding(&mut tx, &mut work).await?;
        tx.commit().await.map(|()| lease)
    }

    /// Hands a task back. Unlike a skipped one, it may come again.
    pub async fn release(&self, actor: &Actor, task: i64) -> Result<()> {
        let mut tx = self.db.write().await?;
        let mut work = Work::find(&mut tx, actor, task).await?;
        if work.task.state == TaskState::Held {
            end_lease(&mut tx, &mut work.task, &mut work.unit);
            work.unit.save(&mut tx);
        }
        tx.commit().await
    }

    pub async fn skip(&self, actor: &Actor, task: i64) -> Result<()> {
        let mut tx = self.db.write().await?;
        let mut work = Work::find(&mut tx, actor, task).await?;
        if self.turn_down(&mut tx, &mut work, "skipped")? {
            self.resize_if_pilot(&mut tx, &work.seat, &mut work.unit).await?;
            work.unit.save(&mut tx);
            tx.stage(query!(
                "UPDATE member SET skipped = skipped + 1 WHERE layer = $1 AND account = $2",
                work.seat.layer,
                actor.id
            ));
        }
        tx.commit().await
    }

    /// Passes a hard dispute to a judge.
    pub async fn pass_to_judge(&self, actor: &Actor, task: i64) -> Result<()> {
        let mut tx = self.db.write().await?;
        let mut work = Work::find(&mut tx, actor, task).await?;
        if (work.task.stage, work.task.purpose) != (Stage::Adjudicate, Purpose::Routed)
            || matches!(work.task.state, TaskState::Lapsed | TaskState::Revoked)
        {
            return Err(Error::conflict("Only a dispute that you hold can be passed to a judge."));
        }
        let team = work.seat.team(&mut tx).await?;
        if self.turn_down(&mut tx, &mut work, "passed")? {
            if !team.has_reviewer(Queue::Escalated, &work.unit.state, &work.unit.language) {
                return Err(Error::conflict("This layer has no other judge who could decide this unit."));
            }
            work.unit.state.enter(Phase::Escalated);
            work.unit.save(&mut tx);
        }
        tx.commit().await
    }

    /// False when it had been done already.
    fn turn_down(&self, tx: &mut Tx, Work { seat, task, unit }: &mut Work, event: &str) -> Result<bool> {
        match task.state {
            TaskState::Skipped => return Ok(false),
            TaskState::Submitted => return Err(Error::conflict("This task has been submitted.")),
            TaskState::Lapsed | TaskState::Revoked => {}
            TaskState::Held | TaskState::Parked => end_lease(tx, task, unit),
        }
        task.set_state(tx, TaskState::Skipped, None);
        if task.purpose == Purpose::Routed && !task.test {
            unit.state.skip(task.account, task.stage, task.turn);
        }
        self.record(tx, task.account, seat.layer, Some(unit.id), event, "");
        Ok(true)
    }

    pub(crate) async fn keep_holding(&self, tx: &mut Tx, work: &mut Work) -> Result<Lease> {
        if work.task.state == TaskState::Lapsed {
            self.retake(tx, work).await?.ok();
            work.unit.save(tx);
        }
        self.extend_lease(tx, &mut work.task);
        let task = &work.task;
        Ok(Lease {
            held: task.has_slot(),
            expires_at: task.expires_at.map(|time| time.to_string()),
            revision: task.draft_revision,
        })
    }

    pub(super) fn extend_lease(&self, tx: &mut Tx, task: &mut TaskRow) {
        if task.state == TaskState::Held {
            task.set_state(tx, TaskState::Held, Some(self.clock.now() + LEASE));
        }
    }

    /// Takes a lapsed task's slot again, or says why that cannot be. The caller stores the task and the unit.
    pub(super) async fn retake(&self, tx: &mut Tx, work: &mut Work) -> Result<Result<(), &'static str>> {
        let Work { seat, task, unit } = work;
        let expired = query!(open_tasks!("t.unit = $1 AND t.expires_at <= $2"), unit.id, self.clock.now());
        let expired: Vec<(i64, TaskRow)> = expired.all(tx).await?;
        expired.into_iter().for_each(|(_, mut other)| end_lease(tx, &mut other, unit));
        let has_role = match task.purpose {
            Purpose::Decision => seat.roles.manager,
            Purpose::Correction => seat.roles.oversees(),
            Purpose::Routed => {
                let team = seat.team(tx).await?;
                let queue =
                    if task.stage == Stage::Annotate { Queue::Fresh } else { unit.state.review_queue() };
                team.has_role_for(seat.account, queue)
            }
        };
        let refusal = if task.state == TaskState::Skipped {
            Some("you skipped this unit")
        } else if unit.state.phase == Phase::Withdrawn {
            unit.state.refusal(task.account, task.stage)
        } else if task.turn != unit.state.turn_for(task.stage) {
            Some("the unit has moved on since you took it")
        } else if task.test {
            (!has_role).then_some("your role has changed")
        } else if task.purpose == Purpose::Decision && !unit.state.working.is_empty() {
            Some("someone is annotating the unit again")
        } else {
            unit.state.refusal(task.account, task.stage).or((!has_role).then_some("your role has changed"))
        };
        if refusal.is_none() {
            if !task.test {
                unit.state.claim(task.account, task.stage);
            }
            task.state = TaskState::Held;
        }
        Ok(refusal.map_or(Ok(()), Err))
    }

    pub(crate) async fn expire_leases(&self, tx: &mut Tx, layer: i64) -> Result<()> {
        let expired = query!(open_tasks!("t.layer = $1 AND t.expires_at <= $2"), layer, self.clock.now());
        let tasks = expired.all(tx).await?;
        lapse(tx, tasks).await
    }

    /// Frees the leases that a change of role leaves someone unfit for.
    pub(crate) async fn free_leases(&self, tx: &mut Tx, seat: &Seat) -> Result<()> {
        let held = query!(open_tasks!("t.layer = $1 AND t.account = $2"), seat.layer, seat.account);
        let mut tasks: Vec<(i64, TaskRow)> = held.all(tx).await?;
        tasks.retain(|(_, task)| !(task.stage == Stage::Annotate && seat.roles.annotator));
        lapse(tx, tasks).await
    }
}

async fn lapse(tx: &mut Tx, tasks: Vec<(i64, TaskRow)>) -> Result<()> {
    for (unit, mut task) in tasks {
        let mut unit = Unit::by_id(tx, unit).await?;
        end_lease(tx, &mut task, &mut unit);
        unit.save(tx);
    }
    Ok(())
}

/// Ends every lease on a unit, but for hidden tests; drafts are kept. The caller saves the unit.
pub(crate) async fn end_leases(tx: &mut Tx, unit: &mut Unit) -> Result<()> {
    match unit.state.reviewer.is_some() || !unit.state.working.is_empty() {
        true => revoke(tx, unit, false).await,
        false => Ok(()),
    }
}

/// For a unit that is leaving the gold. The caller saves the unit.
pub(crate) async fn end_test_leases(tx: &mut Tx, unit: &mut Unit) -> Result<()> {
    revoke(tx, unit, true).await
}

async fn revoke(tx: &mut Tx, unit: &mut Unit, tests: bool) -> Result<()> {
    let tasks = query!(open_tasks!("t.unit = $1 AND t.test = $2"), unit.id, tests);
    for (_, mut task) in tasks.all::<(i64, TaskRow)>(tx).await? {
        end_lease(tx, &mut task, unit);
        task.set_state(tx, TaskState::Revoked, None);
    }
    Ok(())
}

fn end_lease(tx: &mut Tx, task: &mut TaskRow, unit: &mut Unit) {
    crate::questions::withdraw_question(tx, task, unit);
    unit.state.release(task.account, task.stage);
    task.set_state(tx, TaskState::Lapsed, None);
}
