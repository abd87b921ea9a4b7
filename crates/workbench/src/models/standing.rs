//! How a layer's model is doing, for its judges and managers.

use goldlens_metrics::measures::Measure;
use serde::Serialize;
use utoipa::ToSchema;

use super::items::noun;
use super::policy::{FEWEST_HELD_OUT_ITEMS, Prospect};
use super::training::Report;
use super::{LearningPoint, ModelScore, ModelSettings};
use crate::access::Seat;
use crate::db::{Json, query};
use crate::{Actor, LayerName, Result, Timestamp, Workbench, counted};

/// The curve is drawn from this many of the latest trainings.
const TRAININGS_READ: usize = 200;

/// Its id and time, its failure or its report, and whether its model is the one that is kept.
type StoredTraining = (i64, Timestamp, Option<String>, Option<Json<Report>>, bool);

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ModelStanding {
    pub settings: ModelSettings,
    pub is_suggesting: bool,
    /// For people: whether it suggests, and if not, why not.
    pub summary: String,
    /// Without hidden tests.
    pub gold_units: u64,
    /// The gold units at which it is trained next, if nothing else changes.
    pub next_training_at: u64,
    /// A training waits for a server to take it up, or is under way.
    pub is_due: bool,
    /// The share that is done of a training under way.
    pub training: Option<f64>,
    /// Why the last training gave no model.
    pub failure: Option<String>,
    /// The title of the measure that scores it.
    pub measure: String,
    /// What the layer's items are, such as "mention".
    pub item: &'static str,
    pub model: Option<TrainedModel>,
    /// By growing gold. Of models that learnt from as much, only the later one is here.
    pub curve: Vec<LearningPoint>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct TrainedModel {
    pub id: i64,
    pub trained_at: Timestamp,
    pub milliseconds: u64,
    pub learnt_units: u64,
    /// Whether whole documents were held out, rather than single units.
    pub is_held_out_by_document: bool,
    /// Whether there was more gold than a training reads.
    pub is_capped: bool,
    pub score: ModelScore,
}

impl Workbench {
    pub async fn model_standing(&self, actor: &Actor, layer: &LayerName) -> Result<ModelStanding> {
        let mut snapshot = self.db.snapshot().await?;
        let seat = Seat::find(&mut snapshot, actor, layer).await?.overseeing()?;
        let schema = self.schema_of(&mut snapshot, &seat).await?;
        let prospect = Prospect::of(&mut snapshot, seat.layer).await?;
        let done = "SELECT done FROM model_training WHERE layer = $1 AND expires_at > $2";
        let done: Option<u32> = query!(done, seat.layer, self.clock.now()).optional(&mut snapshot).await?;
        let trainings = query!(
            "SELECT m.id, m.created_at, m.failure, m.report, m.id = COALESCE((SELECT model FROM model_file WHERE layer = $1), 0)
             FROM model m WHERE m.layer = $1 ORDER BY m.id DESC LIMIT $2",
            seat.layer, TRAININGS_READ
        );
        let trainings: Vec<StoredTraining> = trainings.all(&mut snapshot).await?;
        let mut standing = ModelStanding {
            settings: ModelSettings::of(&mut snapshot, seat.layer).await?,
            is_suggesting: seat.suggesting_model.is_some(),
            summary: String::new(),
            gold_units: prospect.now.gold,
            next_training_at: prospect.next_gold(),
            is_due: prospect.is_due(),
            training: done.map(|done| f64::from(done) / 1000.0),
            failure: trainings.first().and_then(|(_, _, failure, ..)| failure.clone()),
            measure: Measure::headline(&schema).map_or("Exact span F1", Measure::heading).into(),
            item: noun(&schema),
            model: None,
            curve: Vec::new(),
        };
        for (id, trained_at, _, report, is_latest) in trainings {
            let Some(Json(Report { score, curve, is_by_document, is_capped, milliseconds })) = report else {
                continue;
            };
            if is_latest {
                let learnt_units = curve.last().map_or(0, |point| point.learnt_units);
                let is_held_out_by_document = is_by_document;
                standing.model = Some(TrainedModel {
                    id,
                    trained_at,
                    milliseconds,
                    learnt_units,
                    is_held_out_by_document,
                    is_capped,
                    score,
                });
            }
            for point in curve.into_iter().rev() {
                if standing.curve.last().is_none_or(|later| point.learnt_units < later.learnt_units) {
                    standing.curve.push(point);
                }
            }
        }
        standing.curve.reverse();
        standing.summary = standing.in_words(prospect.is_retired);
        Ok(standing)
    }
}

impl ModelStanding {
    fn in_words(&self, is_retired: bool) -> String {
        let ModelStanding { measure, item, gold_units, next_training_at, .. } = self;
        let next = match self.is_due || self.training.is_some() {
            true => String::new(),
            false => format!(
                " It is trained {} at {}, and the layer has {gold_units}.",
                if self.curve.is_empty() { "first" } else { "again" },
                counted(*next_training_at, "gold unit")
            ),
        };
        let threshold = self.settings.threshold;
        let state = match self.model.as_ref().map(|model| &model.score) {
            _ if !self.settings.enabled => {
                return "Models are switched off: none is trained, and none suggests.".into();
            }
            None if is_retired => {
                "The last model was deleted: a document that it had learnt from was withdrawn, \
                 or it could not be read."
                    .into()
            }
            None => "There is no model yet.".into(),
            Some(score) if score.held_out_items < FEWEST_HELD_OUT_ITEMS => format!(
                "Its score rests on {}, and it takes {FEWEST_HELD_OUT_ITEMS} to trust one.",
                counted(score.held_out_items, &format!("held-out {item}"))
            ),
            // Rounded down, so that a score just short of the threshold does not read as equal to it.
            Some(score) => format!(
                "{measure} on held-out gold is {:.2}, which {} the threshold of {threshold}.",
                (score.value * 100.0 + 1e-9).floor() / 100.0,
                match (score.value >= threshold, self.is_suggesting) {
                    (true, _) => "meets",
                    (false, true) => "is within chance of",
                    (false, false) => "is below",
                }
            ),
        };
        state + &next
    }
}
