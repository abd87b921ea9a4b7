//! Counts submitted tasks, each once, into a row for each hour and one for each person.
//!
//! A person's row says until when their submissions are counted. That is a time, not a task's id, which a purge
//! may free for reuse.

use std::collections::BTreeMap;
use std::time::Duration;

use goldlens_model::Stage;

use super::durations::{Durations, working_time};
use super::finish::RECENT_DAYS;
use super::hours::{Counts, DAY, Hours, hour_of};
use crate::db::{Json, Source, from_columns, json, query};
use crate::routing::AccountId;
use crate::{Result, Timestamp, Workbench};

/// How many tasks of a layer are read at most, in the background and for a request.
const TASKS_PER_TICK: usize = 16_000;
const TASKS_PER_REQUEST: usize = 4000;
const FEWEST_TASKS_PER_PERSON: usize = 64;
/// Newer submissions are not stored yet: another may still come with the same time, or from a server whose
/// clock is behind.
const SETTLING: Duration = Duration::from_secs(2);
const NEVER: Timestamp = Timestamp(0);

pub(super) struct Person {
    /// The time of their last submission that is counted.
    pub until: Timestamp,
    pub durations: Durations,
}

#[derive(Default)]
pub(super) struct Rollup {
    pub people: BTreeMap<AccountId, Person>,
    pub hours: Hours,
    /// More submissions were waiting than were read.
    pub is_partial: bool,
}

struct Submitted {
    stage: Stage,
    claimed_at: Timestamp,
    submitted_at: Timestamp,
    chars: i64,
    made_gold: bool,
}
from_columns!(Submitted { stage, claimed_at, submitted_at, chars, made_gold });

impl Rollup {
    /// What is stored, and what has come since. Hours that no chart or estimate shows singly come as days.
    pub async fn current(snapshot: &mut impl Source, layer: i64, now: Timestamp) -> Result<Rollup> {
        let mut rollup = Rollup::of_people(snapshot, layer).await?;
        let hours = query!(
            "SELECT MIN(hour), CAST(SUM(annotated) AS BIGINT), CAST(SUM(reviewed) AS BIGINT), CAST(SUM(decided) AS BIGINT)
             FROM activity_hour WHERE layer = $1 GROUP BY CASE WHEN hour < $2 THEN hour / 24 * 24 ELSE hour END",
            layer, (hour_of(now) / DAY - RECENT_DAYS as i64) * DAY
        );
        for (hour, annotated, reviewed, decided) in hours.all(snapshot).await? {
            rollup.hours.add(hour, Counts { annotated, reviewed, decided });
        }
        rollup.count_newer(snapshot, layer, Timestamp(i64::MAX), TASKS_PER_REQUEST).await?;
        Ok(rollup)
    }

    async fn of_people(source: &mut impl Source, layer: i64) -> Result<Rollup> {
        let rows =
            query!("SELECT account, counted_until, durations FROM activity_person WHERE layer = $1", layer);
        let person = |(account, until, Json(durations))| (account, Person { until, durations });
        Ok(Rollup { people: rows.all(source).await?.into_iter().map(person).collect(), ..Rollup::default() })
    }

    /// Adds about `most` tasks that were submitted `before` a time. Returns whose they were, and until when
    /// each had been counted.
    async fn count_newer(
        &mut self,
        source: &mut impl Source,
        layer: i64,
        before: Timestamp,
        most: usize,
    ) -> Result<Vec<(AccountId, Timestamp)>> {
        let behind = people_behind(source, layer, before).await?;
        let most = (most / behind.len().max(1)).max(FEWEST_TASKS_PER_PERSON);
        let mut earlier = Vec::new();
        for account in behind {
            let person = self
                .people
                .entry(account)
                .or_insert(Person { until: NEVER, durations: Durations::default() });
            earlier.push((account, person.until));
            let tasks = query!(
                "SELECT t.stage, t.claimed_at, t.submitted_at, (SELECT end_at - start_at FROM unit WHERE id = t.unit),
                    t.stage <> 'annotate' AND t.purpose <> 'correction'
                        AND (SELECT COUNT(*) FROM decision d WHERE d.unit = t.unit AND d.task = t.id) > 0
                 FROM task t WHERE t.layer = $1 AND t.account = $2 AND t.submitted_at > $3 AND t.submitted_at < $4
                    AND NOT EXISTS (SELECT 1 FROM task o WHERE o.id = t.carried_from AND o.submitted_at + 0 = t.submitted_at)
                 ORDER BY t.submitted_at LIMIT $5",
                layer, account, person.until, before, most
            );
            let mut tasks: Vec<Submitted> = tasks.all(source).await?;
            if tasks.len() == most {
                self.is_partial = true;
                // The limit may have cut through those of one millisecond.
                let whole = tasks.partition_point(|task| task.submitted_at < tasks[most - 1].submitted_at);
                tasks.truncate(if whole > 0 { whole } else { most });
            }
            for Submitted { stage, claimed_at, submitted_at, chars, made_gold } in tasks {
                if let Some(milliseconds) = working_time(claimed_at, person.until, submitted_at, chars) {
                    person.durations.add(stage, milliseconds);
                }
                person.until = submitted_at;
                let annotated = u64::from(stage == Stage::Annotate);
                let counts = Counts { annotated, reviewed: 1 - annotated, decided: made_gold.into() };
                self.hours.add(hour_of(submitted_at), counts);
            }
        }
        Ok(earlier)
    }
}

/// The people with a submission before `$1` that is not counted, as `m.layer` and `m.account`. An administrator
/// can decide a unit without being a member.
macro_rules! behind {
    ($columns:literal, $condition:literal) => {
        concat!(
            "SELECT DISTINCT ",
            $columns,
            " FROM (SELECT layer, account FROM member
                UNION ALL SELECT l.id, a.id FROM layer l, account a WHERE a.admin = 1) m
             LEFT JOIN activity_person p ON p.layer = m.layer AND p.account = m.account
             WHERE ",
            $condition,
            "(SELECT t.submitted_at FROM task t WHERE t.layer = m.layer AND t.account = m.account
                AND t.submitted_at > COALESCE(p.counted_until, 0) ORDER BY t.submitted_at LIMIT 1) < $1"
        )
    };
}

async fn people_behind(source: &mut impl Source, layer: i64, before: Timestamp) -> Result<Vec<AccountId>> {
    query!(behind!("m.account", "m.layer = $2 AND "), before, layer).all(source).await
}

impl Workbench {
    pub(crate) async fn tend_activity(&self) -> Result<()> {
        let before = self.clock.now() - SETTLING;
        let layers: Vec<i64> = query!(behind!("m.layer", ""), before).all(&mut self.db.read().await?).await?;
        for layer in layers {
            self.roll_up(layer, before).await?;
        }
        Ok(())
    }

    /// The counting is done before the write lock is taken.
    async fn roll_up(&self, layer: i64, before: Timestamp) -> Result<()> {
        let mut snapshot = self.db.snapshot().await?;
        let mut rollup = Rollup::of_people(&mut snapshot, layer).await?;
        let earlier = rollup.count_newer(&mut snapshot, layer, before, TASKS_PER_TICK).await?;
        drop(snapshot);
        let people = earlier.iter().map(|(account, _)| {
            let Person { until, durations } = &rollup.people[account];
            [layer.into(), (*account).into(), (*until).into(), json(durations).into()]
        });
        let people: Vec<_> = people.collect();
        let hours = rollup.hours.0.iter().map(|(hour, counts)| {
            [layer, *hour, counts.annotated as i64, counts.reviewed as i64, counts.decided as i64]
                .map(Into::into)
        });
        let hours: Vec<_> = hours.collect();

        let mut tx = self.db.write().await?;
        let stored = query!("SELECT account, counted_until FROM activity_person WHERE layer = $1", layer);
        let stored: BTreeMap<AccountId, Timestamp> = stored.all(&mut tx).await?.into_iter().collect();
        // Another server has counted them in the meantime.
        if earlier.iter().any(|(account, until)| stored.get(account).unwrap_or(&NEVER) != until) {
            return Ok(());
        }
        let replacing = "ON CONFLICT (layer, account) DO UPDATE
            SET counted_until = excluded.counted_until, durations = excluded.durations";
        tx.insert("INSERT INTO activity_person", people, replacing).await?;
        let adding = "ON CONFLICT (layer, hour) DO UPDATE SET annotated = activity_hour.annotated + excluded.annotated,
            reviewed = activity_hour.reviewed + excluded.reviewed, decided = activity_hour.decided + excluded.decided";
        tx.insert("INSERT INTO activity_hour", hours, adding).await?;
        tx.commit().await
    }
}
