//! Scores fresh units, a bounded number for each model.
//!
//! Each batch that is about to go out has a pool for each language. A new model scores the pool again, and as many
//! further units, going on through the batch's random order; the pool keeps the least certain. Each unit that goes out
//! is made up for by several more, or the pool would be left with nothing but what was passed over.

use std::collections::HashMap;
use std::sync::Arc;

use goldlens_model::UnitKind;

use super::checking::gold_of;
use super::measure::Scale;
use super::{STEP_LENGTH, STEP_UNITS, WorkOrder, one_step};
use crate::db::{Json, Source, from_columns, json, query};
use crate::models::LayerModel;
use crate::routing::Bucket;
use crate::unit::{Unit, select_unit};
use crate::{Result, Workbench};

const SCORED_FOR_EACH_TAKEN: i64 = 10;
const MOST_POOLS: usize = 32;
const BUCKETS_CONSIDERED: i64 = 1024;
/// The scale is taken from at most this many steps, among this many of the latest gold units.
const SCALE_STEPS: usize = 3;
const SCALE_CANDIDATES: i64 = 1500;
const BEFORE_ALL: i64 = i64::MIN;

/// The pool of the batch `$1`, the layer `$2` and the language `$3`, in the words of its index.
macro_rules! pooled {
    () => {
        " FROM unit WHERE batch = $1 AND layer = $2 AND language = $3
            AND doubt IS NOT NULL AND queue + 0 = 5 AND people = '' "
    };
}
pub(super) use pooled;

#[derive(Clone, Copy, PartialEq)]
struct Scoring {
    model: i64,
    reached: i64,
    owes: i64,
    fresh: i64,
}
from_columns!(Scoring { model, reached, owes, fresh });

/// The size of the layer's pools, and the buckets that have one: in each language the next, until they hold that many
/// units. There are none where the order is random.
pub(super) async fn next_buckets(source: &mut impl Source, layer: i64) -> Result<(i64, Vec<Bucket>)> {
    let settings = query!("SELECT work_order, unit FROM layer WHERE id = $1", layer);
    let size = match settings.one(source).await? {
        (WorkOrder::Random, _) => return Ok((0, Vec::new())),
        (_, UnitKind::Sentence) => 2000,
        (_, UnitKind::Paragraph) => 500,
        (_, UnitKind::Document) => 100,
    };
    let fresh = query!(
        "SELECT queue, priority, batch, language, people, units FROM tally
         WHERE layer = $1 AND units > 0 AND queue = 5 AND people = '' ORDER BY priority DESC, batch LIMIT $2",
        layer,
        BUCKETS_CONSIDERED
    );
    let mut ahead: HashMap<String, i64> = HashMap::new();
    let is_near = |bucket: &Bucket| {
        let ahead = ahead.entry(bucket.language.clone()).or_default();
        *ahead += bucket.units;
        *ahead - bucket.units < size
    };
    Ok((size, fresh.all(source).await?.into_iter().filter(is_near).take(MOST_POOLS).collect()))
}

async fn scoring_of(source: &mut impl Source, layer: i64, bucket: &Bucket) -> Result<Option<Scoring>> {
    query!(
        "SELECT model, reached, owes, fresh FROM doubt_pool WHERE batch = $1 AND layer = $2 AND language = $3",
        bucket.batch,
        layer,
        &bucket.language
    )
    .optional(source)
    .await
}

impl Workbench {
    /// Whether there was anything to do.
    pub(super) async fn score_some_units(&self, layer: i64, model: &Arc<LayerModel>) -> Result<bool> {
        let mut reader = self.db.read().await?;
        let (size, buckets) = next_buckets(&mut reader, layer).await?;
        let mut due = Vec::new();
        for bucket in buckets {
            let stored = scoring_of(&mut reader, layer, &bucket).await?;
            let last =
                stored.unwrap_or(Scoring { model: model.id, reached: BEFORE_ALL, owes: size, fresh: 0 });
            let earned = if last.model == model.id { (last.fresh - bucket.units).abs() } else { size };
            let owes = size.min(last.owes + earned * SCORED_FOR_EACH_TAKEN);
            let scoring = Scoring { model: model.id, owes, fresh: bucket.units, ..last };
            due.extend((owes > 0).then_some((bucket, stored, scoring)));
        }
        drop(reader);
        // The pool that is furthest behind, so that no language waits for the others.
        let Some((bucket, stored, scoring)) = due.into_iter().min_by_key(|(.., scoring)| -scoring.owes)
        else {
            return Ok(false);
        };
        self.score_in((layer, &bucket, size), model, stored, scoring).await.map(|()| true)
    }

    async fn score_in(
        &self,
        (layer, bucket, size): (i64, &Bucket, i64),
        model: &Arc<LayerModel>,
        stored: Option<Scoring>,
        mut scoring: Scoring,
    ) -> Result<()> {
        let scale = self.scale_of(layer, model).await?;
        let units = next_to_score(&mut self.db.read().await?, layer, bucket, &mut scoring).await?;
        let predicted = self.predict_units(layer, model, &units).await?;

        let mut tx = self.db.write().await?;
        let pace = self.pace(&mut tx).await?;
        // Another server has taken this step.
        if scoring_of(&mut tx, layer, bucket).await? != stored {
            return Ok(());
        }
        for (unit, predicted) in units.iter().zip(&predicted) {
            let doubt = (scale.doubt(predicted) * 1e6) as i64;
            tx.stage(query!(
                "UPDATE unit SET doubt = $2, doubt_model = $3 WHERE id = $1",
                unit.id,
                doubt,
                model.id
            ));
        }
        tx.stage(query!(
            concat!(
                "UPDATE unit SET doubt = NULL WHERE id IN (SELECT id",
                pooled!(),
                "ORDER BY doubt DESC, rank LIMIT $4 OFFSET $4)"
            ),
            bucket.batch,
            layer,
            &bucket.language,
            size
        ));
        tx.stage(query!(
            "INSERT INTO doubt_pool VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (layer, batch, language)
             DO UPDATE SET model = $4, scale = $5, reached = $6, owes = $7, fresh = $8",
            layer,
            bucket.batch,
            &bucket.language,
            model.id,
            json(&scale),
            scoring.reached,
            scoring.owes,
            scoring.fresh
        ));
        pace.commit(tx).await
    }

    async fn scale_of(&self, layer: i64, model: &Arc<LayerModel>) -> Result<Scale> {
        let mut reader = self.db.read().await?;
        let known =
            query!("SELECT scale FROM doubt_pool WHERE layer = $1 AND model = $2 LIMIT 1", layer, model.id);
        if let Some(Json(scale)) = known.optional(&mut reader).await? {
            return Ok(scale);
        }
        let latest = query!(
            "SELECT unit FROM search_change WHERE layer = $1 ORDER BY number DESC LIMIT $2",
            layer,
            SCALE_CANDIDATES
        );
        let latest: Vec<i64> = latest.all(&mut reader).await?;
        let mut units = Vec::new();
        for some in latest.chunks(STEP_UNITS) {
            let gold = gold_of(&mut reader, some.to_vec()).await?;
            units.extend(gold.into_iter().filter(|(unit, _)| !model.has_learnt(unit)));
            if units.iter().map(|(unit, _)| unit.range.len()).sum::<usize>() > SCALE_STEPS * STEP_LENGTH {
                break;
            }
        }
        drop(reader);
        let mut scale = Scale::default();
        for _ in 0..SCALE_STEPS {
            let step = one_step(units.iter().map(|(unit, _)| unit));
            let (step, gold): (Vec<_>, Vec<_>) = units.drain(..step).unzip();
            let predicted = self.predict_units(layer, model, &step).await?;
            predicted.iter().zip(&gold).for_each(|(predicted, gold)| scale.note(predicted, gold));
        }
        Ok(scale)
    }
}

/// Those of the pool that an earlier model scored, or else the next in the random order, which moves `scoring` on.
async fn next_to_score(
    source: &mut impl Source,
    layer: i64,
    bucket: &Bucket,
    scoring: &mut Scoring,
) -> Result<Vec<Unit>> {
    let stale = query!(
        select_unit!(
            "",
            concat!(
                "WHERE u.id IN (SELECT id",
                pooled!(),
                "AND doubt_model <> $4 ORDER BY doubt DESC, rank LIMIT $5)"
            )
        ),
        bucket.batch,
        layer,
        &bucket.language,
        scoring.model,
        STEP_UNITS
    );
    let mut stale: Vec<Unit> = stale.all(source).await?;
    if !stale.is_empty() {
        stale.truncate(one_step(&stale));
        return Ok(stale);
    }
    // At the batch's end, it goes on from the beginning.
    for reached in [scoring.reached, BEFORE_ALL] {
        let further = query!(
            select_unit!(
                ", u.rank",
                "WHERE u.batch = $1 AND u.layer = $2 AND u.queue = 5 AND u.language = $3 AND u.people = ''
                    AND u.queue < 7 AND u.rank > $4 AND u.doubt IS NULL ORDER BY u.rank LIMIT $5"
            ),
            bucket.batch,
            layer,
            &bucket.language,
            reached,
            scoring.owes.min(STEP_UNITS as i64)
        );
        let (mut units, ranks): (Vec<Unit>, Vec<i64>) =
            further.all::<(Unit, i64)>(source).await?.into_iter().unzip();
        units.truncate(one_step(&units));
        if let Some(last) = units.len().checked_sub(1) {
            (scoring.reached, scoring.owes) = (ranks[last], scoring.owes - units.len() as i64);
            return Ok(units);
        }
    }
    scoring.owes = 0;
    Ok(Vec::new())
}
