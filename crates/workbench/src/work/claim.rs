//! Handing out work. A claim reads a few rows of the tally and then one unit by index, so its cost does not
//! depend on how many units there are, or on how many of them the claimant may not take.

use std::time::Duration;

use goldlens_model::{Purpose, Stage, Task};
use serde::Deserialize;

use super::{LEASE, TaskRow, TaskState, Work, suggestions, task_columns};
use crate::access::{Seat, select_seat};
use crate::db::{Source, Tx, from_columns, query};
use crate::routing::{self, AccountId, Bucket, Queue};
use crate::unit::{Unit, select_unit};
use crate::{Actor, LayerName, Result, Timestamp, WorkOrder, Workbench};

/// The task in hand, and the one after it.
const MOST_HELD: i64 = 2;
/// Someone who took a task this recently counts as working, when pairs are evened out. A whole
/// document can take an hour.
const WORKING: Duration = Duration::from_secs(2 * 3600);
const ACTIVITY_GRAIN: Duration = Duration::from_secs(60);
const BUCKETS_CONSIDERED: i64 = 64;

#[derive(Clone, Copy, Debug, Default, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct NextOptions {
    /// Only tasks at this stage.
    pub stage: Option<Stage>,
    /// A task that is in hand. The answer is then the one to follow it.
    pub besides: Option<i64>,
}

/// What a claim must know first, read in one query with the seat.
struct Outlook {
    seat: Seat,
    order: WorkOrder,
    has_judges: bool,
    has_expired: bool,
    held: i64,
    oldest_held: Option<i64>,
    new_task: i64,
}
from_columns!(Outlook { seat, order, has_judges, has_expired, held, oldest_held, new_task });

impl Workbench {
    /// The task that the actor already holds, or a new one, or none.
    pub async fn next_task(
        &self,
        actor: &Actor,
        layer: &LayerName,
        options: NextOptions,
    ) -> Result<Option<Task>> {
        let mut tx = self.db.write().await?;
        let mut outlook = self.outlook(&mut tx, actor, layer, options).await?;
        if outlook.has_expired {
            self.expire_leases(&mut tx, outlook.seat.layer).await?;
            outlook = self.outlook(&mut tx, actor, layer, options).await?;
        }
        let model = outlook.seat.suggesting_model;
        let task = if let Some(id) = outlook.oldest_held {
            let mut work = Work::find(&mut tx, actor, id).await?;
            self.extend_lease(&mut tx, &mut work.task);
            Some(self.present_task(&mut tx, &work, false).await?)
        } else if outlook.held < MOST_HELD
            && let Some((unit, stage)) = self.pick_unit(&mut tx, &outlook, options.stage).await?
        {
            let grant = Grant { id: outlook.new_task, stage, purpose: Purpose::Routed, lease: LEASE };
            Some(self.grant(&mut tx, outlook.seat, unit, grant).await?)
        } else {
            None
        };
        tx.commit().await?;
        let Some(task) = task else { return Ok(None) };
        self.with_model_suggestions(actor, model, task).await.map(Some)
    }

    async fn outlook(
        &self,
        tx: &mut Tx,
        actor: &Actor,
        layer: &LayerName,
        options: NextOptions,
    ) -> Result<Outlook> {
        macro_rules! held {
            () => {
                " FROM task t WHERE t.layer = l.id AND (t.state = 'held' OR t.state = 'parked') AND t.expires_at "
            };
        }
        let outlook = query!(
            select_seat!(
                concat!(
                    ", l.work_order, EXISTS (SELECT 1 FROM member j WHERE j.layer = l.id AND j.judge = 1),
                     EXISTS (SELECT 1",
                    held!(),
                    "<= $4),
                     (SELECT COUNT(*)",
                    held!(),
                    "> $4 AND t.account = a.id AND t.purpose = 'routed'
                        AND t.stage = COALESCE($6, t.stage)),
                     (SELECT MIN(t.id + 0)",
                    held!(),
                    "> $4 AND t.account = a.id AND t.purpose = 'routed'
                        AND t.stage = COALESCE($6, t.stage) AND t.id <> $5),
                     (SELECT COALESCE(MAX(id), 0) + 1 FROM task)"
                ),
                "WHERE p.name = $2 AND l.name = $3"
            ),
            actor.id,
            &layer.project,
            &layer.layer,
            self.clock.now(),
            options.besides.unwrap_or(0),
            options.stage.map_or(crate::db::Value::Text(None), Into::into)
        );
        outlook
            .optional::<Outlook>(tx)
            .await?
            .filter(|outlook| outlook.seat.is_inside())
            .ok_or_else(|| layer.missing())
    }

    async fn pick_unit(
        &self,
        tx: &mut Tx,
        outlook: &Outlook,
        stage: Option<Stage>,
    ) -> Result<Option<(Unit, Stage)>> {
        let seat = &outlook.seat;
        if seat.requires.is_some() {
            self.follow_base(tx, seat.layer, seat.requires, crate::layers::STEPS_IN_A_CLAIM).await?;
        }
        let has_room = seat.room_left(tx).await? != Some(0);
        let queues = seat.queues(outlook.has_judges).filter(|queue| {
            (stage.is_none() || queue.stage() == stage)
                && (has_room || queue.stage() != Some(Stage::Annotate))
        });
        let buckets = open_buckets(tx, seat, queues.collect(), BUCKETS_CONSIDERED).await?;
        let mut colleagues = Vec::new();
        if routing::needs_colleagues(&buckets) {
            let others = query!(
                "SELECT m.account, COALESCE(p.units, 0), m.annotator = 1 AND COALESCE(m.active_at, 0) > $3
                    AND ($4 = '' OR m.languages = '' OR m.languages LIKE '%,' || $4 || ',%')
                 FROM member m LEFT JOIN pairing p ON p.layer = m.layer AND p.account = $2 AND p.partner = m.account
                 WHERE m.layer = $1 AND m.account <> $2 AND m.active_at IS NOT NULL",
                seat.layer, seat.account, self.clock.now() - WORKING, &buckets[0].language
            );
            colleagues = others.all(tx).await?;
        }
        let Some(bucket) = routing::choose(&buckets, &colleagues, outlook.new_task) else { return Ok(None) };
        if bucket.queue.stage() == Some(Stage::Annotate)
            && let Some(test) = crate::test_units::due(tx, seat, outlook.new_task).await?
        {
            return Ok(Some((test, Stage::Annotate)));
        }
        if outlook.order == WorkOrder::LeastCertain
            && let Some(unit) = crate::doubts::least_certain(tx, seat.layer, bucket).await?
        {
            return Ok(Some((unit, Stage::Annotate)));
        }
        let unit = Unit::first_in(tx, seat.layer, bucket, 1).await?.pop();
        Ok(unit.zip(bucket.queue.stage()))
    }

    /// Gives the seat's holder a slot of the unit. If they had it before, their task comes back with its draft.
    pub(super) async fn grant(&self, tx: &mut Tx, seat: Seat, unit: Unit, grant: Grant) -> Result<Task> {
        let now = self.clock.now();
        let turn = unit.state.turn_for(grant.stage);
        let test = unit.is_test && grant.stage == Stage::Annotate;
        let mut earlier = None;
        if unit.state.lapsed {
            let lapsed = query!(
                concat!(
                    "SELECT t.unit",
                    task_columns!(),
                    " FROM task t WHERE t.unit = $1 AND t.account + 0 = $2
                     AND t.stage = $3 AND t.purpose = $4 AND t.turn = $5 AND t.revision = 0 AND t.test = $6"
                ),
                unit.id,
                seat.account,
                grant.stage,
                grant.purpose,
                turn,
                test
            );
            earlier = lapsed.optional::<(i64, TaskRow)>(tx).await?.map(|(_, task)| task);
        }
        let is_new = earlier.is_none();
        let mut work =
            Work { task: earlier.unwrap_or_else(|| grant.task(seat.account, turn, test)), seat, unit };
        if grant.stage == Stage::Annotate && work.task.suggestions.is_none() {
            work.task.suggestions = suggestions::choose(tx, &work.seat, &work.unit).await?;
        }
        (work.task.state, work.task.expires_at) = (TaskState::Held, Some(now + grant.lease));
        // Reading before writing lets the writes travel together.
        let shown = self.present_task(tx, &work, is_new).await?;

        let Work { seat, task, unit } = &mut work;
        self.note_base_seen(tx, seat, unit).await?;
        tx.stage(query!(
            "INSERT INTO task (id, layer, unit, account, stage, purpose, turn, shuffle, state, claimed_at, expires_at, test, suggestions)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, 'held', $9, $10, $11, $12)
             ON CONFLICT (id) DO UPDATE SET state = 'held', expires_at = $10, suggestions = $12",
            task.id, seat.layer, unit.id, seat.account, task.stage, task.purpose, turn, task.shuffle, now, task.expires_at,
            test, task.suggestions
        ));
        if let Some(partner) =
            unit.state.partners().next().filter(|_| is_new && !test && task.stage == Stage::Annotate)
        {
            tx.stage(query!(
                "INSERT INTO pairing VALUES ($1, $2, $3, 1), ($1, $3, $2, 1)
                 ON CONFLICT (layer, account, partner) DO UPDATE SET units = pairing.units + 1",
                seat.layer,
                seat.account,
                partner
            ));
        }
        if seat.active_at.is_none_or(|then: Timestamp| then + ACTIVITY_GRAIN < now) {
            tx.stage(query!(
                "UPDATE member SET active_at = $3 WHERE layer = $1 AND account = $2",
                seat.layer,
                seat.account,
                now
            ));
        }
        if !test {
            unit.state.claim(seat.account, task.stage);
            unit.save(tx);
        }
        Ok(shown)
    }
}

/// The terms of a lease.
#[derive(Clone, Copy)]
pub(super) struct Grant {
    /// For the task, if a new one is needed.
    pub id: i64,
    pub stage: Stage,
    pub purpose: Purpose,
    pub lease: Duration,
}

impl Grant {
    fn task(self, account: AccountId, turn: u32, test: bool) -> TaskRow {
        TaskRow {
            id: self.id,
            account,
            stage: self.stage,
            purpose: self.purpose,
            turn,
            shuffle: rand::random(),
            state: TaskState::Held,
            expires_at: None,
            revision: 0,
            draft: None,
            draft_revision: 0,
            test,
            suggestions: None,
        }
    }
}

/// The buckets that the seat's holder may take from, in the order in which work goes out.
/// `queues` must be consecutive.
pub(crate) async fn open_buckets(
    source: &mut impl Source,
    seat: &Seat,
    queues: Vec<Queue>,
    most: i64,
) -> Result<Vec<Bucket>> {
    let (Some(&first), Some(&last)) = (queues.first(), queues.last()) else { return Ok(Vec::new()) };
    query!(
        "SELECT queue, priority, batch, language, people, units FROM tally
         WHERE layer = $1 AND units > 0 AND queue BETWEEN $2 AND $3 AND people NOT LIKE $4
            AND ($5 = '' OR language = '' OR $5 LIKE '%,' || language || ',%')
         ORDER BY queue, priority DESC, batch, people DESC LIMIT $6",
        seat.layer,
        first,
        last,
        format!("%,{},%", seat.account),
        seat.languages.stored(),
        most
    )
    .all(source)
    .await
}

impl Unit {
    /// The units of a bucket that go out next.
    pub async fn first_in(
        source: &mut impl Source,
        layer: i64,
        bucket: &Bucket,
        most: i64,
    ) -> Result<Vec<Unit>> {
        query!(
            select_unit!(
                "",
                "WHERE u.batch = $1 AND u.layer = $2 AND u.queue = $3 AND u.language = $4 AND u.people = $5
                    AND u.queue < 7 ORDER BY u.rank LIMIT $6"
            ),
            bucket.batch,
            layer,
            bucket.queue,
            &bucket.language,
            bucket.people.to_string(),
            most
        )
        .all(source)
        .await
    }
}
