//! How the work goes: by layer, partition and person, over time, and when it may end.
//!
//! Submitting does nothing for this. `rollup` later counts submitted tasks into `hours` and `durations`, and a
//! request adds the few that are newer, without taking the write lock.

mod breakdown;
mod durations;
mod finish;
mod hours;
mod rollup;

use std::collections::HashMap;
use std::time::Duration;

use serde::Serialize;
use utoipa::ToSchema;

pub use breakdown::{LayerProgress, MOST_PARTITIONS, PartitionProgress};
pub use durations::{StageTimes, TaskTime};
pub use finish::FinishEstimate;
pub use hours::{ActivityPeriod, ActivityStep};

use crate::access::Seat;
use crate::db::{Connection, query};
use crate::members::members_of;
use crate::progress::stage_counts;
use crate::routing::AccountId;
use crate::work::LONG_LEASE;
use crate::{Actor, LEASE, LayerName, Member, Result, StageCounts, Timestamp, Workbench};
use durations::Durations;
use rollup::Rollup;

/// Someone is working if they took, saved or submitted a task this recently.
pub const WORKING_WITHIN: Duration = Duration::from_secs(5 * 60);

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Activity {
    pub stages: StageCounts,
    /// The project's layers that the caller oversees, this one included.
    pub layers: Vec<LayerProgress>,
    /// The first 100 by name, and then the rest as one. Empty when no document has a partition.
    pub partitions: Vec<PartitionProgress>,
    /// Only for a manager.
    pub people: Vec<PersonActivity>,
    /// How many people took, saved or submitted a task in the last five minutes.
    pub working: u64,
    /// Of everyone together.
    pub times: StageTimes,
    pub step: ActivityStep,
    /// From the first submission until now, without gaps: at most 72 hours, 90 days or 260 weeks.
    pub periods: Vec<ActivityPeriod>,
    pub finish: FinishEstimate,
    /// True while some submissions have yet to be counted into `times`, `periods` and `finish`.
    pub is_catching_up: bool,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PersonActivity {
    #[serde(flatten)]
    pub member: Member,
    pub working: bool,
    /// When they last took, saved or submitted a task.
    pub seen_at: Option<Timestamp>,
    pub times: StageTimes,
}

impl Workbench {
    /// Without a `step`, it is the shortest that shows the whole history.
    pub async fn activity(
        &self,
        actor: &Actor,
        layer: &LayerName,
        step: Option<ActivityStep>,
    ) -> Result<Activity> {
        let seat = self.read_current(actor, layer).await?.1.overseeing()?;
        let (mut snapshot, now) = (self.db.snapshot().await?, self.clock.now());
        let stages = stage_counts(&mut snapshot, seat.layer).await?;
        let rollup = Rollup::current(&mut snapshot, seat.layer, now).await?;
        let signs = signs_of_life(&mut snapshot, &seat, &rollup, now).await?;
        let is_working = |seen: &Timestamp| *seen + WORKING_WITHIN >= now;

        let members = members_of(&mut snapshot, &seat).await?;
        let finish = finish::estimate(&stages, &rollup.hours, finish::room_under_caps(&members), now);
        let accounts = query!(
            "SELECT a.name, a.id FROM member m JOIN account a ON a.id = m.account WHERE m.layer = $1",
            seat.layer
        );
        let accounts: HashMap<String, AccountId> = accounts.all(&mut snapshot).await?.into_iter().collect();
        let person = |member: Member| {
            let account = accounts.get(&member.name);
            let sign = account.and_then(|account| signs.get(account));
            let counted = account.and_then(|account| rollup.people.get(account));
            PersonActivity {
                working: sign.is_some_and(is_working),
                seen_at: sign.copied().max(member.active_at),
                times: counted.map(|person| person.durations.summary()).unwrap_or_default(),
                member,
            }
        };
        let step = step.unwrap_or_else(|| rollup.hours.fitting_step(now));
        Ok(Activity {
            stages,
            layers: breakdown::by_layer(&mut snapshot, actor, &seat.project_name).await?,
            partitions: breakdown::by_partition(&mut snapshot, seat.layer, &stages).await?,
            people: members.into_iter().filter(|_| seat.roles.manager).map(person).collect(),
            working: signs.values().filter(|seen| is_working(seen)).count() as u64,
            times: Durations::merged(rollup.people.values().map(|person| &person.durations)).summary(),
            step,
            periods: rollup.hours.periods(step, now),
            finish,
            is_catching_up: rollup.is_partial,
        })
    }
}

/// When each person last submitted a task, or took or saved one that they still hold.
async fn signs_of_life(
    snapshot: &mut Connection,
    seat: &Seat,
    rollup: &Rollup,
    now: Timestamp,
) -> Result<HashMap<AccountId, Timestamp>> {
    // A long lease was given to its holder, who may be away.
    let leases = query!(
        "SELECT account, MAX(expires_at) FROM task WHERE layer = $1 AND (state = 'held' OR state = 'parked')
            AND expires_at <= $2 AND expires_at - claimed_at < $3 GROUP BY account",
        seat.layer,
        now + LEASE,
        LONG_LEASE.as_millis() as i64
    );
    let mut signs: HashMap<_, _> =
        rollup.people.iter().map(|(account, person)| (*account, person.until)).collect();
    for (account, expires) in leases.all::<(AccountId, Timestamp)>(snapshot).await? {
        let renewed = expires - LEASE;
        signs.entry(account).and_modify(|sign| *sign = renewed.max(*sign)).or_insert(renewed);
    }
    Ok(signs)
}
