//! What is asked of the scores, and the checked choices that every table starts from.

use std::sync::Arc;
use std::time::Duration;

use goldlens_metrics::scoring::{EntityMeasure, Metric, Scores, SplitField, Subset, Unanswered};
use goldlens_model::{LayerKind, Schema, Style};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::board::{Board, Order, ScoredRun};
use super::gold::NO_LENS;
use crate::access::Seat;
use crate::db::{Json, json, query};
use crate::kept_results::{Basis, FEW_UNITS, Found, Meter, ScoreProgress, Scored, Weighed, patience_with};
use crate::runs::runs_of;
use crate::threads::try_off_thread;
use crate::{Actor, Error, ExportSummary, LayerName, Result, RunState, SetRecipe, Timestamp, Workbench};

/// What a table is taken to weigh, beside its rows for single documents.
const TABLE_BYTES: usize = 64 << 10;
const ROW_BYTES: usize = 200;

/// What is left empty has its default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default, deny_unknown_fields)]
pub struct ScoreQuery {
    /// A run's name, in the calls that are about one.
    #[param(required = false)]
    pub run: String,
    /// The run that it is compared with.
    #[param(required = false)]
    pub against: String,
    /// By default, the one that stands for the layer.
    #[param(required = false)]
    pub measure: String,
    /// `min`, `max`, `omax`, `gold` (as decided), or one of the layer's own. By default `min`; `gold` in a layer of
    /// nested mentions, or of another kind.
    #[param(required = false)]
    pub lens: String,
    /// By default, the gold as it is now.
    #[param(required = false)]
    pub release: String,
    #[param(required = false)]
    pub set: String,
    /// `semeval2015` scores only the answers on the gold's fragments.
    #[param(required = false)]
    pub rule: String,
    /// The gold where a run gives no answer is `missed`, which is the default, or `left_out`.
    #[param(required = false)]
    pub unanswered: String,
    /// What to split by: `type`, `partition`, `language`, `set`, `document`, or a field of the metadata.
    #[param(required = false)]
    pub by: String,
    /// Only this value of `by`. Empty stands for the documents that have none.
    pub group: Option<String>,
    /// The language that others are a share of. By default `en`, or else the first.
    #[param(required = false)]
    pub reference: String,
    /// Only errors of this kind.
    #[param(required = false)]
    pub kind: String,
    /// How many errors to pass over.
    #[param(required = false)]
    pub from: u32,
    /// The table to download: `lenses`, `measures`, `sets`, `languages`, `report`, `split`, `comparison` or `errors`.
    #[param(required = false)]
    pub table: String,
    /// Of a download: `csv`, which is the default, `markdown` or `latex`.
    #[param(required = false)]
    pub format: String,
    /// With `false`, long work gives 202 and its progress, or earlier figures that are marked as `stale`.
    pub wait: Option<bool>,
}

/// What the figures are of, and what else could be chosen.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ScoreSetting {
    pub measure: OfferedMeasure,
    pub lens: String,
    pub measures: Vec<OfferedMeasure>,
    pub lenses: Vec<String>,
    pub runs: Vec<String>,
    /// Beyond the newest 50. Each is scored when it is asked for by name.
    pub other_runs: Vec<String>,
    /// These are scored once they are ready.
    pub runs_under_way: Vec<String>,
    pub releases: Vec<String>,
    /// Those that have gold.
    pub sets: Vec<String>,
    pub core_sets: Vec<String>,
    /// Of the whole layer. Only gold units are scored.
    pub gold: ExportSummary,
    /// The rows of the table that says which links name one entity.
    pub same_as_pairs: u64,
    pub scored_at: Timestamp,
    /// The gold may have changed since.
    pub stale: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct OfferedMeasure {
    pub name: String,
    pub title: String,
    pub meaning: &'static str,
}

#[derive(Clone)]
pub(super) struct View {
    pub seat: Seat,
    pub board: Arc<Board>,
    /// The board's, in the cache.
    pub place: (String, Basis),
    pub query: ScoreQuery,
    pub setting: ScoreSetting,
    pub metric: Metric,
    /// Its position among the gold's lenses.
    pub lens: usize,
}

/// What was derived from the counts, and its weight.
struct Derived<T>(T, usize);

impl<T: Send + Sync + 'static> Weighed for Derived<T> {
    fn bytes(&self) -> usize {
        self.1
    }
}

impl ScoreQuery {
    /// For work on so many units. `None` is to the end.
    pub(super) fn patience(&self, units: u64) -> Option<Duration> {
        (self.wait == Some(false)).then(|| patience_with(units))
    }

    pub(super) fn rules(&self) -> Result<(bool, Unanswered)> {
        let rule = position_of("rule", &self.rule, &["every_answer", "semeval2015"])?;
        let unanswered =
            position_of("way to count what is unanswered", &self.unanswered, &["missed", "left_out"])?;
        Ok((rule == Some(1), if unanswered == Some(1) { Unanswered::LeftOut } else { Unanswered::Missed }))
    }
}

/// `None` where nothing is `given`.
pub(super) fn position_of(what: &str, given: &str, known: &[impl AsRef<str>]) -> Result<Option<usize>> {
    match known.iter().position(|name| name.as_ref() == given) {
        None if !given.is_empty() => {
            let names: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
            let choices = if names.is_empty() {
                String::new()
            } else {
                format!("; choose one of {}", names.join(", "))
            };
            Err(Error::not_found(format!("There is no {what} \"{given}\" to score by{choices}.")))
        }
        found => Ok(found),
    }
}

pub(super) fn offered(schema: &Schema, metric: Metric) -> OfferedMeasure {
    let about = metric.describe(schema);
    OfferedMeasure { name: about.name, title: about.title, meaning: about.meaning }
}

impl Workbench {
    /// Whoever gets a view is recorded as having seen the gold.
    pub(super) async fn score_view(
        &self,
        actor: &Actor,
        layer: &LayerName,
        query: &ScoreQuery,
    ) -> Result<Scored<View>> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?.overseeing()?;
        let runs = runs_of(&mut reader, seat.layer).await?;
        let order = Order::read(&mut reader, &seat, &runs, query).await?;
        let releases = query!(
            "SELECT name FROM corpus_release WHERE project = $1 AND state = 'frozen' ORDER BY id DESC",
            seat.project
        );
        let releases = releases.all(&mut reader).await?;
        let recipes = query!("SELECT recipe FROM set_record WHERE project = $1", seat.project);
        let recipes: Vec<Json<SetRecipe>> = recipes.all(&mut reader).await?;
        drop(reader);

        let score = |earlier, meter| self.clone().score_all(order.clone(), earlier, meter);
        let Found { value: board, basis, is_stale } =
            match self.results.get((order.key(), order.basis()), query.patience(order.size), score).await? {
                Ok(found) => found,
                Err(progress) => return Ok(Err(progress)),
            };
        let schema = &board.gold.schema;
        let lenses: Vec<String> = board.gold.lenses.iter().map(|lens| lens.name.clone()).collect();
        let as_decided =
            lenses.iter().position(|name| name == NO_LENS).filter(|_| schema.style == Style::Nested);
        let lens = position_of("lens", &query.lens, &lenses)?.or(as_decided).unwrap_or(0);
        let sets = Vec::from_iter(board.sets.iter().cloned());
        if !board.runs.is_empty() {
            position_of("set with gold", &query.set, &sets)?;
        }
        let is_core = |set: &&String| {
            recipes.iter().any(|recipe| matches!(&recipe.0, SetRecipe::Core { name, .. } if name == *set))
        };
        let metric = chosen_metric(&board, lens, query)?;
        let (under_way, mut others): (Vec<_>, Vec<_>) =
            runs.into_iter().partition(|run| run.state == RunState::UnderWay);
        others.retain(|run| board.runs.iter().all(|scored| scored.run.name != run.name));
        let setting = ScoreSetting {
            measure: offered(schema, metric),
            lens: lenses[lens].clone(),
            measures: board.metrics.iter().map(|metric| offered(schema, *metric)).collect(),
            lenses,
            runs: board.runs.iter().map(|scored| scored.run.name.clone()).collect(),
            other_runs: others.into_iter().map(|run| run.name).collect(),
            runs_under_way: under_way.into_iter().map(|run| run.name).collect(),
            releases,
            core_sets: sets.iter().filter(is_core).cloned().collect(),
            sets,
            gold: board.gold.summary,
            same_as_pairs: board.same_as_pairs,
            scored_at: board.scored_at,
            stale: is_stale,
        };
        if !board.runs.is_empty() {
            self.note_gold_seen(&seat).await?;
        }
        Ok(Ok(View { seat, board, place: (order.key(), basis), query: query.clone(), setting, metric, lens }))
    }

    /// Derives a result off the async threads, and keeps it. `setting_of` finds its setting.
    pub(super) async fn derived_scores<T: Clone + Send + Sync + 'static>(
        &self,
        (actor, layer, query): (&Actor, &LayerName, &ScoreQuery),
        derive: fn(&View) -> Result<T>,
        setting_of: fn(&mut T) -> &mut ScoreSetting,
    ) -> Result<Scored<T>> {
        let view = match self.score_view(actor, layer, query).await? {
            Ok(view) => view,
            Err(progress) => return Ok(Err(progress)),
        };
        let asked = ScoreQuery { table: String::new(), format: String::new(), wait: None, ..query.clone() };
        let (board, setting) = (&view.place, &view.setting);
        let key = json(&(&board.0, std::any::type_name::<T>(), asked));
        // Beside these, the setting follows from the board.
        let offers = (&setting.other_runs, &setting.runs_under_way, &setting.releases, &setting.core_sets);
        let basis = Basis {
            shape: json(&(&board.1.shape, offers)),
            state: json(&(&board.1.state, setting.scored_at)),
        };
        let units = setting.gold.units;
        let rows = if query.by == "document" { units as usize } else { 0 };
        let make = |_, meter: Meter| {
            let view = view.clone();
            meter.send_replace(ScoreProgress { units_done: units, units });
            try_off_thread(move || Ok(Derived(derive(&view)?, TABLE_BYTES + rows * ROW_BYTES)))
        };
        let patience = query.patience(units).filter(|_| units > FEW_UNITS);
        Ok(self.results.get((key, basis), patience, make).await?.map(|found| {
            let mut result = found.value.0.clone();
            setting_of(&mut result).stale = setting.stale || found.is_stale;
            result
        }))
    }
}

fn chosen_metric(board: &Board, lens: usize, query: &ScoreQuery) -> Result<Metric> {
    let all = Metric::of(&board.gold.schema);
    let names: Vec<String> = all.iter().map(|metric| metric.describe(&board.gold.schema).name).collect();
    let is_meant = |name: &String| query.run.is_empty() || *name == query.run || *name == query.against;
    let meant = board.runs.iter().filter(|scored| is_meant(&scored.run.name));
    Ok(match position_of("measure", &query.measure, &names)? {
        Some(position) => all[position],
        None => Scores::headline(&meant.map(|scored| &*scored.scores[lens]).collect::<Vec<_>>()),
    })
}

impl View {
    pub fn schema(&self) -> &Schema {
        &self.board.gold.schema
    }

    pub fn run(&self, name: &str) -> Result<&ScoredRun> {
        self.board.runs.iter().find(|scored| scored.run.name == name).ok_or_else(|| match name {
            "" => Error::invalid("Say which run is meant."),
            _ if self.setting.runs_under_way.iter().any(|other| other == name) => {
                Error::conflict(format!("The run \"{name}\" is under way. It is scored once it is ready."))
            }
            _ => Error::not_found(format!("The layer has no run \"{name}\".")),
        })
    }

    /// The chosen group, within a set. The empty name stands for the whole.
    pub fn subset_in(&self, set: &str) -> Subset {
        let set = (!set.is_empty()).then(|| (SplitField::Set, set.to_owned()));
        let group = self.query.group.clone().filter(|_| !self.query.by.is_empty());
        Subset(set.into_iter().chain(group.map(|group| (SplitField::named(&self.query.by), group))).collect())
    }

    pub fn subset(&self) -> Subset {
        self.subset_in(&self.query.set)
    }

    /// The measures that stand side by side: of the many for mentions, one for each step and the chosen one.
    pub fn main_metrics(&self) -> Vec<Metric> {
        use EntityMeasure::{BCubedPlus, Linked, Mention, Typed};
        let is_main = |metric: &Metric| match metric {
            Metric::Entity(Mention | Typed | Linked | BCubedPlus) => true,
            _ => *metric == self.metric || self.schema().kind != LayerKind::Entities,
        };
        let mut metrics: Vec<Metric> = self.board.metrics.iter().copied().filter(is_main).collect();
        if !metrics.contains(&self.metric) {
            metrics.push(self.metric);
        }
        metrics
    }
}
