//! How far the work has come, what is stuck, and what waits for one person. All of it is read from the
//! tally, so it costs the same for any size of corpus.

use goldlens_model::{Stage, Waiting};
use serde::Serialize;
use utoipa::ToSchema;

use crate::access::Seat;
use crate::db::{Connection, Source, query};
use crate::members::members_of;
use crate::questions::count_parked;
use crate::routing::{Bucket, Queue, Team};
use crate::test_units::{count_test_units, count_untried};
use crate::work::open_buckets;
use crate::{Actor, LayerName, Member, Result, UnitStatus, Workbench};

/// Units by stage. The stages add up to `total`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct StageCounts {
    pub total: u64,
    /// For the gold of the layer that this one builds on.
    pub waiting: u64,
    pub fresh: u64,
    /// Begun, and not yet annotated by everyone it needs.
    pub annotating: u64,
    pub cross_check: u64,
    pub adjudication: u64,
    /// Skipped repeatedly.
    pub set_aside: u64,
    pub gold: u64,
}

/// Units that nobody is eligible for, for one reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Stuck {
    pub reason: String,
    pub units: u64,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Progress {
    pub stages: StageCounts,
    pub stuck: Vec<Stuck>,
    /// Only for a manager.
    pub people: Vec<Member>,
    /// What the team lacks for units to reach gold, if anything.
    pub team_warning: Option<String>,
    /// Questions and reported errors that wait for an answer.
    pub questions: u64,
}

/// What one person could take now, and what they have done. It tells nothing about other people's answers.
#[derive(Clone, Copy, Debug, Default, Serialize, ToSchema)]
pub struct Workload {
    pub annotate: u64,
    pub cross_check: u64,
    pub adjudicate: u64,
    pub annotated: u64,
    pub reviewed: u64,
    pub gold: u64,
    pub total: u64,
}

impl Workbench {
    pub async fn progress(&self, actor: &Actor, layer: &LayerName) -> Result<Progress> {
        let (mut reader, seat) = self.read_current(actor, layer).await?;
        let seat = seat.overseeing()?;
        let team = seat.team(&mut reader).await?;
        let buckets = all_buckets(&mut reader, seat.layer).await?;
        let mut stuck: Vec<Stuck> = Vec::new();
        for (bucket, reason) in buckets.iter().filter_map(|bucket| Some((bucket, team.stuck_reason(bucket)?)))
        {
            match stuck.iter_mut().find(|known| known.reason == reason) {
                Some(known) => known.units += bucket.units.unsigned_abs(),
                None => stuck.push(Stuck { reason, units: bucket.units.unsigned_abs() }),
            }
        }
        let questions =
            query!("SELECT COUNT(*) FROM question WHERE layer = $1 AND answer IS NULL", seat.layer);
        Ok(Progress {
            stages: stage_counts(&mut reader, seat.layer).await?,
            stuck,
            people: if seat.roles.manager { members_of(&mut reader, &seat).await? } else { Vec::new() },
            team_warning: team_warning(&team),
            questions: questions.one(&mut reader).await?,
        })
    }

    /// Tasks that are held count as waiting.
    pub async fn workload(&self, actor: &Actor, layer: &LayerName) -> Result<Workload> {
        let (mut reader, seat) = self.read_current(actor, layer).await?;
        let has_judges = seat.team(&mut reader).await?.people.iter().any(|person| person.roles.judge);
        let open =
            open_buckets(&mut reader, &seat, seat.queues(has_judges).collect(), i64::from(i32::MAX)).await?;
        let held = query!(
            "SELECT stage FROM task WHERE layer = $1 AND account = $2 AND (state = 'held' OR state = 'parked')
                AND expires_at IS NOT NULL AND purpose = 'routed'",
            seat.layer, seat.account
        );
        let held: Vec<Stage> = held.all(&mut reader).await?;
        let room = seat.room_left(&mut reader).await?;
        let tests = count_untried(&mut reader, &seat).await?;
        let waiting = |stage| {
            let open = open
                .iter()
                .filter(|bucket| bucket.queue.stage() == Some(stage))
                .map(|bucket| bucket.units.unsigned_abs());
            let most = room.filter(|_| stage == Stage::Annotate).unwrap_or(u64::MAX);
            let open: u64 = open.sum();
            let tests = if stage == Stage::Annotate && open > 0 { tests } else { 0 };
            (open + tests).min(most) + held.iter().filter(|held| **held == stage).count() as u64
        };
        let done = query!(
            "SELECT annotated, reviewed FROM member WHERE layer = $1 AND account = $2",
            seat.layer,
            seat.account
        );
        let (annotated, reviewed) = done.optional(&mut reader).await?.unwrap_or_default();
        let StageCounts { gold, total, .. } = stage_counts(&mut reader, seat.layer).await?;
        let hidden =
            if seat.roles.oversees() { 0 } else { count_test_units(&mut reader, seat.layer).await? };
        let gold = gold.saturating_sub(hidden);
        let (annotate, cross_check, adjudicate) =
            (waiting(Stage::Annotate), waiting(Stage::CrossCheck), waiting(Stage::Adjudicate));
        Ok(Workload { annotate, cross_check, adjudicate, annotated, reviewed, gold, total })
    }

    /// Why `next_task` has nothing for the actor.
    pub async fn why_no_task(&self, actor: &Actor, layer: &LayerName) -> Result<Waiting> {
        let (mut reader, seat) = self.read_current(actor, layer).await?;
        let mut left = all_buckets(&mut reader, seat.layer).await?;
        let is_empty = left.is_empty();
        left.retain(|bucket| bucket.queue != Queue::Gold);
        let held_by_others = query!(
            "SELECT COUNT(*) FROM task WHERE layer = $1 AND account <> $2 AND (state = 'held' OR state = 'parked')",
            seat.layer,
            seat.account
        );
        let (code, message) = if !seat.roles.works() {
            ("no_role", "Tasks go to annotators and judges. A manager can give you either role under People.")
        } else if is_empty {
            ("no_work_yet", "There are no texts to work on. A manager imports them.")
        } else if left.is_empty() {
            ("all_gold", "Every unit is gold. There is nothing left to do.")
        } else if left.iter().all(|bucket| bucket.queue <= Queue::Waiting) {
            ("waiting_for_base", "This layer builds on another. Its units open as that one turns gold.")
        } else if !left.iter().any(|bucket| seat.languages.include(&bucket.language)) {
            ("other_languages", "What is left is in languages that are not among yours.")
        } else if count_parked(&mut reader, &seat).await? > 0 {
            ("parked", "Your question waits for a judge or a manager. The answer brings its unit back here.")
        } else if seat.roles.annotator && seat.room_left(&mut reader).await? == Some(0) {
            ("capped", "You have been given as many units as your cap allows. A manager can raise it.")
        } else if held_by_others.one(&mut reader).await? {
            ("held_by_others", "Others hold the work that is left. More may come to you as they submit.")
        } else {
            ("waiting_for_others", "You have done your part. What is left needs other people first.")
        };
        Ok(Waiting { code: code.into(), message: message.into() })
    }

    /// A reader that sees no lease past its time.
    pub(crate) async fn read_current(&self, actor: &Actor, layer: &LayerName) -> Result<(Connection, Seat)> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?;
        let expired = query!(
            "SELECT COUNT(*) FROM task WHERE layer = $1 AND (state = 'held' OR state = 'parked') AND expires_at <= $2",
            seat.layer,
            self.clock.now()
        );
        if !expired.one::<bool>(&mut reader).await? {
            return Ok((reader, seat));
        }
        // Nobody waits for the write lock while holding a reader, which its holder may need.
        drop(reader);
        let mut tx = self.db.write().await?;
        self.expire_leases(&mut tx, seat.layer).await?;
        tx.commit().await?;
        Ok((self.db.read().await?, seat))
    }
}

pub(crate) async fn all_buckets(source: &mut impl Source, layer: i64) -> Result<Vec<Bucket>> {
    query!(
        "SELECT queue, priority, batch, language, people, units FROM tally
         WHERE layer = $1 AND units > 0 AND queue < 11 ORDER BY queue, priority DESC, batch",
        layer
    )
    .all(source)
    .await
}

pub(crate) async fn stage_counts(source: &mut impl Source, layer: i64) -> Result<StageCounts> {
    let sums = query!(
        "SELECT queue, CAST(SUM(units) AS BIGINT) FROM tally WHERE layer = $1 AND units > 0 GROUP BY queue",
        layer
    );
    let mut counts = StageCounts::default();
    for (queue, units) in sums.all::<(Queue, u64)>(source).await? {
        counts.add(queue.into(), units);
    }
    Ok(counts)
}

impl StageCounts {
    pub(crate) fn add(&mut self, status: UnitStatus, units: u64) {
        *match status {
            UnitStatus::Waiting => &mut self.waiting,
            UnitStatus::Fresh => &mut self.fresh,
            UnitStatus::Annotating => &mut self.annotating,
            UnitStatus::CrossCheck => &mut self.cross_check,
            UnitStatus::Adjudication => &mut self.adjudication,
            UnitStatus::SetAside => &mut self.set_aside,
            UnitStatus::Gold => &mut self.gold,
            UnitStatus::Withdrawn => return,
        } += units;
        self.total += units;
    }
}

fn team_warning(team: &Team) -> Option<String> {
    let annotators = team.people.iter().filter(|person| person.roles.annotator).count();
    match (annotators, team.people.len()) {
        (..2, _) => Some("Each unit needs two annotators and a third person to review it.".into()),
        (_, ..3) => Some("Nobody reviews their own work: add a judge or a third annotator.".into()),
        _ => None,
    }
}
