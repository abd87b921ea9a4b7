//! Compares gold with a model that has not learnt it. Gold that has just been made goes first, since the next model may
//! learn it. Then each new model goes once through the earlier gold, of which it has not learnt what is held out.

use std::collections::HashMap;
use std::sync::Arc;

use goldlens_model::Annotation;

use super::contradicting::{Sides, unlinked};
use super::one_step;
use crate::access::Seat;
use crate::db::{Json, Query, Source, from_columns, json, query};
use crate::models::LayerModel;
use crate::search::digest;
use crate::threads::try_off_thread;
use crate::unit::{Unit, normalised, select_unit};
use crate::{Actor, Result, Workbench};

/// The changes that one step looks through.
const CHANGES: i64 = 256;

#[derive(Clone, Copy, PartialEq)]
struct Check {
    followed: i64,
    model: i64,
    unswept: i64,
}
from_columns!(Check { followed, model, unswept });

async fn check_of(source: &mut impl Source, layer: i64) -> Result<Option<Check>> {
    query!("SELECT followed, model, unswept FROM gold_check WHERE layer = $1", layer).optional(source).await
}

/// Those of the units that have gold, in the order given, with that gold as it is stored.
pub(super) async fn gold_of(source: &mut impl Source, ids: Vec<i64>) -> Result<Vec<(Unit, Annotation)>> {
    let places: HashMap<i64, usize> = ids.iter().copied().zip(0..).collect();
    let gold =
        query!(select_unit!(", g.body", "JOIN decision g ON g.id = u.decision WHERE u.id = ANY($1)"), ids);
    let mut gold: Vec<(Unit, Json<Annotation>)> = gold.all(source).await?;
    gold.sort_by_key(|(unit, _)| places[&unit.id]);
    Ok(gold.into_iter().map(|(unit, Json(gold))| (unit, gold)).collect())
}

/// Stays the same where only links or parts change.
fn gold_digest(gold: &Annotation) -> i64 {
    digest([json(&normalised(unlinked(gold.clone()))).as_str()])
}

impl Workbench {
    /// Whether there was anything to do.
    pub(super) async fn check_some_gold(&self, layer: i64, model: Option<&Arc<LayerModel>>) -> Result<bool> {
        let model = model.filter(|model| model.is_good_enough);
        let mut reader = self.db.read().await?;
        let stored = check_of(&mut reader, layer).await?;
        let mut check = match (stored, model) {
            (None, None) => return Ok(false),
            (None, Some(model)) => {
                let latest =
                    query!("SELECT COALESCE(MAX(number), 0) FROM search_change WHERE layer = $1", layer);
                let latest = latest.one(&mut reader).await?;
                Check { followed: latest, model: model.id, unswept: latest }
            }
            // A sweep is finished first, or models that come quickly would never reach the oldest gold.
            (Some(check), Some(model)) if check.unswept == 0 && check.model != model.id => {
                Check { model: model.id, unswept: check.followed, ..check }
            }
            (Some(check), _) => check,
        };
        let newer = "SELECT unit, number FROM search_change WHERE layer = $1 AND number > $2 ORDER BY number LIMIT $3";
        let mut changes: Vec<(i64, i64)> =
            query!(newer, layer, check.followed, CHANGES).all(&mut reader).await?;
        let is_sweep = changes.is_empty();
        if is_sweep {
            if model.is_none() || check.unswept == 0 {
                return Ok(false);
            }
            let older = "SELECT unit, number FROM search_change WHERE layer = $1 AND number <= $2 ORDER BY number DESC LIMIT $3";
            changes = query!(older, layer, check.unswept, CHANGES).all(&mut reader).await?;
        }
        let ids: Vec<i64> = changes.iter().map(|(unit, _)| *unit).collect();
        let mut writes = outdated(&mut reader, ids.clone()).await?;
        let mut units = Vec::new();
        if let Some(model) = model {
            units = gold_of(&mut reader, ids).await?;
            // A model that has learnt a unit's earlier gold would only repeat what a judge has corrected.
            units.retain(|(unit, _)| !model.has_seen(unit));
        }
        drop(reader);

        let step = one_step(units.iter().map(|(unit, _)| unit));
        let left = units.get(step).map(|(unit, _)| unit.id);
        units.truncate(step);
        let done =
            changes.iter().take_while(|(unit, _)| Some(*unit) != left).last().map(|(_, number)| *number);
        match is_sweep {
            true => check.unswept = done.map_or(0, |number| number - 1),
            false => check.followed = done.unwrap_or(check.followed),
        }
        if let Some(model) = model.filter(|_| !units.is_empty()) {
            writes.extend(self.contradictions_in(layer, model, units).await?);
        }

        let mut tx = self.db.write().await?;
        let pace = self.pace(&mut tx).await?;
        // Otherwise another server has taken this step.
        if check_of(&mut tx, layer).await? == stored {
            writes.into_iter().for_each(|write| tx.stage(write));
            tx.stage(query!(
                "INSERT INTO gold_check VALUES ($1, $2, $3, $4)
                 ON CONFLICT (layer) DO UPDATE SET followed = $2, model = $3, unswept = $4",
                layer,
                check.followed,
                check.model,
                check.unswept
            ));
        }
        pace.commit(tx).await.map(|()| true)
    }

    /// The writes that record them. Each does nothing if the gold has changed, or been purged, by then.
    async fn contradictions_in(
        &self,
        layer: i64,
        model: &Arc<LayerModel>,
        units: Vec<(Unit, Annotation)>,
    ) -> Result<Vec<Query>> {
        let (units, gold): (Vec<Unit>, Vec<Annotation>) = units.into_iter().unzip();
        let predicted = self.predict_units(layer, model, &units).await?;
        let mut reader = self.db.read().await?;
        let seat = Seat::of(&mut reader, Actor::command_line().id, layer).await?;
        let (schema, now) = (self.schema_of(&mut reader, &seat).await?, self.clock.now());
        drop(reader);
        let record = move |(unit, (predicted, gold)): (Unit, (Annotation, Annotation))| {
            let [own, other] = [&predicted, &gold].map(|side| unit.present(&schema, side.clone()));
            let confidence =
                Sides::new(&schema, &own, &other).verdicts(&schema).into_iter().flatten().max()?;
            Some(query!(
                "INSERT INTO contradiction SELECT id, layer, decision, $3, $4, $5, $6, NULL FROM unit
                 WHERE id = $1 AND decision = $2
                 ON CONFLICT (unit) DO UPDATE SET confidence = $4, body = $5
                 WHERE contradiction.gold = $3 AND contradiction.upheld_by IS NULL",
                unit.id,
                unit.decision,
                gold_digest(&gold),
                (f64::from(confidence) * 1000.0).round() as i64,
                json(&unlinked(predicted)),
                now
            ))
        };
        let compared = units.into_iter().zip(predicted.into_iter().zip(gold));
        try_off_thread(move || Ok(compared.filter_map(record).collect())).await
    }
}

/// The writes by which findings follow their units' new gold: they go, unless only links have changed. One whose unit
/// has no gold now stays unseen, so that a judge's ruling outlasts a withdrawal.
async fn outdated(source: &mut impl Source, units: Vec<i64>) -> Result<Vec<Query>> {
    let changed = query!(
        "SELECT c.unit, c.gold, g.id, g.body FROM contradiction c JOIN unit u ON u.id = c.unit
         JOIN decision g ON g.id = u.decision WHERE c.unit = ANY($1) AND c.decision <> g.id",
        units
    );
    let follow =
        |(unit, before, decision, Json(gold)): (i64, i64, i64, Json<Annotation>)| match gold_digest(&gold) {
            now if now == before => {
                query!("UPDATE contradiction SET decision = $2 WHERE unit = $1", unit, decision)
            }
            _ => query!("DELETE FROM contradiction WHERE unit = $1", unit),
        };
    Ok(changed.all(source).await?.into_iter().map(follow).collect())
}
