//! Keeps the sums in step with the units. A step does its reading and arithmetic outside the write lock, and
//! writes only if no other step came between. It can be stopped and resumed anywhere.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use goldlens_metrics::measures::{Facet, Measure};
use goldlens_model::{Label, Schema};

use super::evidence::Evidence;
use super::share::Share;
use super::sums::Change;
use crate::access::Seat;
use crate::db::{Source, Tx, from_columns, json, query};
use crate::threads::off_thread;
use crate::unit::{Unit, select_unit};
use crate::{Result, Workbench};

/// Units in a step while people are working, and the most that a request counts itself.
const SMALL_STEP: usize = 256;
/// After this long, other background work gets its turn.
const TURN: Duration = Duration::from_millis(800);
/// A step ends early at this much arithmetic, which takes huge units or very many versions.
const ARITHMETIC: Duration = Duration::from_millis(400);

#[derive(Default)]
struct State {
    revision: i64,
    /// Empty before the first step.
    reading: String,
    recount_after: Option<i64>,
}
from_columns!(State { revision, reading, recount_after });

impl State {
    /// As it must be under this schema.
    async fn read(source: &mut impl Source, layer: i64, schema: &Schema) -> Result<State> {
        let stored =
            query!("SELECT revision, reading, recount_after FROM agreement_state WHERE layer = $1", layer);
        let stored: State = stored.optional(source).await?.unwrap_or_default();
        let reading = reading(schema);
        let is_counted_otherwise = !stored.reading.is_empty() && stored.reading != reading;
        Ok(State {
            reading,
            recount_after: is_counted_otherwise.then_some(0).or(stored.recount_after),
            ..stored
        })
    }
}

/// What of a schema the counts rest on.
fn reading(schema: &Schema) -> String {
    let merges = |labels: &[Label]| -> BTreeMap<_, _> {
        labels.iter().filter_map(|label| Some((label.id, label.merged_into?))).collect()
    };
    let measures = Measure::of(schema).into_iter().map(|of| (of.number(), of.describe(schema).name));
    let facets: Vec<u32> = Facet::of(schema).into_iter().map(Facet::number).collect();
    match Vec::from_iter(measures) {
        measures if measures.is_empty() => json(&merges(&schema.labels)),
        measures => json(&(merges(&schema.labels), merges(&schema.arc_labels), measures, facets)),
    }
}

/// Differs whenever anything that a unit's share rests on has changed.
type Stamp = (String, Option<i64>, Option<i64>);

macro_rules! stamp_columns {
    () => {
        ", u.state, u.decision, (SELECT CAST(SUM(t.revision) AS BIGINT) FROM task t WHERE t.unit = u.id)"
    };
}

impl Workbench {
    pub(crate) async fn tend_agreement(&self) -> Result<()> {
        let behind = query!(
            "SELECT l.id FROM layer l LEFT JOIN agreement_state s ON s.layer = l.id
             WHERE s.recount_after IS NOT NULL OR s.schema_version <> l.schema_version
                OR EXISTS (SELECT 1 FROM unit u WHERE u.layer = l.id AND u.agreement_stale = 1)"
        );
        let (layers, started) = (behind.all(&mut self.db.read().await?).await?, Instant::now());
        for layer in layers {
            let mut next = self.count_some(layer, SMALL_STEP).await?;
            while next > SMALL_STEP && started.elapsed() < TURN {
                next = self.count_some(layer, next).await?;
            }
        }
        Ok(())
    }

    /// Counts what is outstanding if that is little, and says how many units still are.
    pub(crate) async fn catch_up_agreement(&self, seat: &Seat) -> Result<u64> {
        let mut outstanding = self.uncounted(seat).await?;
        // The second try is for when the server's own step came between.
        for _ in 0..2 {
            if !(1..=SMALL_STEP as u64).contains(&outstanding) {
                break;
            }
            let before = outstanding;
            self.count_some(seat.layer, SMALL_STEP).await?;
            outstanding = self.uncounted(seat).await?;
            if outstanding < before {
                break;
            }
        }
        Ok(outstanding)
    }

    async fn uncounted(&self, seat: &Seat) -> Result<u64> {
        let mut reader = self.db.read().await?;
        let schema = self.schema_of(&mut reader, seat).await?;
        let state = State::read(&mut reader, seat.layer, &schema).await?;
        let count = query!(
            "SELECT (SELECT COUNT(*) FROM unit WHERE layer = $1 AND agreement_stale = 1)
                + (SELECT COUNT(*) FROM agreement_share WHERE layer = $1 AND unit > $2)",
            seat.layer,
            state.recount_after.unwrap_or(i64::MAX)
        );
        count.one(&mut reader).await
    }

    /// One step. It says how large the next may be, which is 0 when there is nothing more for now.
    async fn count_some(&self, layer: i64, most: usize) -> Result<usize> {
        let mut reader = self.db.read().await?;
        let seat = Seat::of(&mut reader, 0, layer).await?;
        let schema = self.schema_of(&mut reader, &seat).await?;
        let state = State::read(&mut reader, layer, &schema).await?;
        let (stale, recounted) = due_units(&mut reader, layer, &state, most).await?;
        let is_full = stale.len() + recounted.len() == most;
        let ids = [stale, recounted.clone()].concat();
        let due = query!(select_unit!(stamp_columns!(), "WHERE u.id = ANY($1) ORDER BY u.id"), ids.clone());
        let due: Vec<(Unit, Stamp)> = due.all(&mut reader).await?;
        let stamps: BTreeMap<i64, Stamp> = due.iter().map(|(unit, stamp)| (unit.id, stamp.clone())).collect();
        let evidence = Evidence::gather(&mut reader, due.into_iter().map(|(unit, _)| unit).collect()).await?;

        let shares = off_thread(move || shares_in_time(&evidence, &schema));
        let shares = shares.await??;
        let purged = ids.into_iter().filter(|id| !stamps.contains_key(id));
        let counted: BTreeSet<i64> = shares.iter().map(|(unit, ..)| *unit).chain(purged).collect();
        let mut change = Change::taking_out(&mut reader, counted.iter().copied().collect()).await?;
        shares.iter().for_each(|(unit, batch, share)| change.add(layer, *batch, *unit, share));
        let change = change.settle(&mut reader, layer).await?;
        let has_more = is_full || shares.len() < stamps.len();
        let reached = recounted.into_iter().take_while(|id| counted.contains(id)).last();
        let recount_after = reached.or(state.recount_after).filter(|_| has_more);
        drop(reader);

        let mut tx = self.db.write().await?;
        let pace = self.pace(&mut tx).await?;
        let revision = query!("SELECT revision FROM agreement_state WHERE layer = $1", layer);
        if revision.optional(&mut tx).await?.unwrap_or(0) != state.revision {
            return Ok(0);
        }
        // A unit that has moved meanwhile is counted as it was, and stays marked for the next step.
        let now = query!(
            concat!("SELECT u.id", stamp_columns!(), " FROM unit u WHERE u.id = ANY($1)"),
            counted.into_iter().collect::<Vec<_>>()
        );
        let now = now.all::<(i64, Stamp)>(&mut tx).await?.into_iter();
        let current: Vec<i64> = now
            .filter(|(id, stamp)| stamps.get(id).is_none_or(|then| then == stamp))
            .map(|(id, _)| id)
            .collect();
        tx.stage(query!("UPDATE unit SET agreement_stale = 0 WHERE id = ANY($1)", current));
        change.write(&mut tx).await?;
        tx.stage(query!(
            "UPDATE agreement_state SET schema_version = $2, reading = $3, recount_after = $4 WHERE layer = $1",
            layer,
            seat.schema_version,
            state.reading,
            recount_after
        ));
        let next = if has_more { pace.portion() } else { 0 };
        pace.commit(tx).await.map(|()| next)
    }
}

/// Units that have changed and, if that leaves room, the next to be counted again after a merge.
async fn due_units(
    source: &mut impl Source,
    layer: i64,
    state: &State,
    most: usize,
) -> Result<(Vec<i64>, Vec<i64>)> {
    let stale = "SELECT id FROM unit WHERE layer = $1 AND agreement_stale = 1 ORDER BY id LIMIT $2";
    let stale: Vec<i64> = query!(stale, layer, most).all(source).await?;
    let again = query!(
        "SELECT unit FROM agreement_share WHERE layer = $1 AND unit > $2 ORDER BY unit LIMIT $3",
        layer,
        state.recount_after.unwrap_or(i64::MAX),
        most - stale.len()
    );
    Ok((stale, again.all(source).await?))
}

/// Each with its unit and batch.
fn shares_in_time(evidence: &[Evidence], schema: &Schema) -> Result<Vec<(i64, i64, Share)>> {
    let (mut shares, started) = (Vec::new(), Instant::now());
    for evidence in evidence {
        shares.push((evidence.unit.id, evidence.unit.batch, Share::of(evidence, schema)?));
        if started.elapsed() > ARITHMETIC {
            break;
        }
    }
    Ok(shares)
}

/// Removes every trace of these units, which are about to be purged.
pub(crate) async fn forget_agreement(tx: &mut Tx, layer: i64, units: &[i64]) -> Result<()> {
    Change::taking_out(tx, units.to_vec()).await?.settle(tx, layer).await?.write(tx).await
}
