//! Runs side by side: by lens, by measure, by set and by language.

use goldlens_metrics::scoring::{LanguageShare, Metric, ScoreFigure};
use goldlens_model::LayerKind;
use serde::Serialize;
use utoipa::ToSchema;

use super::board::ScoredRun;
use super::gold::scored_lens_title;
use super::view::{View, offered, position_of};
use super::{ScoreQuery, ScoreSetting, Scored};
use crate::{Actor, LayerName, Result, RunGranularity, Workbench};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SystemScores {
    pub setting: ScoreSetting,
    /// For mentions only.
    pub by_lens: Option<ScoreGrid>,
    pub by_measure: ScoreGrid,
    /// The whole beside each core set, and beside the chosen set. Null where there is neither.
    pub by_set: Option<ScoreGrid>,
    pub by_language: Option<LanguageScores>,
    /// Each a run's name, and a sentence on what was not scored or cannot be compared.
    pub notes: Vec<[String; 2]>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ScoreGrid {
    pub columns: Vec<ScoreColumn>,
    /// The best run first, by the chosen measure and lens.
    pub rows: Vec<ScoreGridRow>,
}

/// What its figures are of.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ScoreColumn {
    pub title: String,
    pub lens: String,
    pub measure: String,
    /// Empty for the whole.
    pub set: String,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ScoreGridRow {
    pub run: String,
    /// One for each column.
    pub figures: Vec<ScoreFigure>,
}

/// Only where the gold is in several languages.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct LanguageScores {
    pub reference: String,
    pub languages: Vec<String>,
    pub runs: Vec<RunLanguages>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RunLanguages {
    pub run: String,
    pub granularity: Option<RunGranularity>,
    pub shares: Vec<LanguageShare>,
}

impl Workbench {
    /// All of a layer's runs that are ready. For judges and managers, who are recorded as having seen the gold.
    pub async fn system_scores(
        &self,
        actor: &Actor,
        layer: &LayerName,
        query: &ScoreQuery,
    ) -> Result<Scored<SystemScores>> {
        self.derived_scores((actor, layer, query), View::systems, |it| &mut it.setting).await
    }
}

impl View {
    fn systems(&self) -> Result<SystemScores> {
        let (subset, set) = (self.subset(), self.query.set.as_str());
        let value =
            |run: &ScoredRun| run.scores[self.lens].figure(self.metric, &subset).value.unwrap_or(-1.0);
        let mut ranked: Vec<_> = self.board.runs.iter().map(|run| (value(run), run)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let runs: Vec<&ScoredRun> = ranked.into_iter().map(|(_, run)| run).collect();

        let lenses = self.setting.lenses.iter().enumerate();
        let lenses = lenses.map(|(lens, name)| (scored_lens_title(name), lens, self.metric, set));
        let measures = self.main_metrics().into_iter();
        let measures = measures.map(|metric| (offered(self.schema(), metric).title, self.lens, metric, set));
        let notes = runs.iter().flat_map(|run| {
            let notes = run.scores[self.lens].report(&subset).notes;
            notes.into_iter().map(|note| [run.run.name.clone(), note])
        });
        Ok(SystemScores {
            setting: self.setting.clone(),
            by_lens: (self.schema().kind == LayerKind::Entities).then(|| self.grid(&runs, lenses.collect())),
            by_measure: self.grid(&runs, measures.collect()),
            by_set: self.by_set(&runs),
            by_language: self.by_language(&runs)?,
            notes: notes.collect(),
        })
    }

    /// Each column is a title, a lens, a measure and a set.
    fn grid(&self, runs: &[&ScoredRun], columns: Vec<(String, usize, Metric, &str)>) -> ScoreGrid {
        let rows = runs.iter().map(|run| {
            let figures = columns
                .iter()
                .map(|(_, lens, metric, set)| run.scores[*lens].figure(*metric, &self.subset_in(set)));
            ScoreGridRow { run: run.run.name.clone(), figures: figures.collect() }
        });
        let rows = rows.collect();
        let columns = columns.into_iter().map(|(title, lens, metric, set)| ScoreColumn {
            title,
            lens: self.setting.lenses[lens].clone(),
            measure: offered(self.schema(), metric).name,
            set: set.into(),
        });
        ScoreGrid { columns: columns.collect(), rows }
    }

    pub(super) fn by_set(&self, runs: &[&ScoredRun]) -> Option<ScoreGrid> {
        let is_shown = |set: &&String| self.setting.core_sets.contains(set) || **set == self.query.set;
        let sets = self.setting.sets.iter().filter(is_shown).map(|set| (set.clone(), set.as_str()));
        let parts = [("The whole".to_owned(), "")].into_iter().chain(sets);
        let columns: Vec<_> = parts.map(|(title, set)| (title, self.lens, self.metric, set)).collect();
        (columns.len() > 1).then(|| self.grid(runs, columns))
    }

    pub(super) fn by_language(&self, runs: &[&ScoredRun]) -> Result<Option<LanguageScores>> {
        let languages = Vec::from_iter(self.board.languages.iter().cloned());
        if languages.len() < 2 {
            return Ok(None);
        }
        let english = languages.iter().position(|language| language == "en");
        let reference = position_of("language", &self.query.reference, &languages)?.or(english).unwrap_or(0);
        let (reference, subset) = (languages[reference].clone(), self.subset());
        let runs = runs.iter().map(|scored| RunLanguages {
            run: scored.run.name.clone(),
            granularity: scored.run.granularity,
            shares: scored.scores[self.lens].languages(self.metric, &subset, &reference),
        });
        Ok(Some(LanguageScores { runs: runs.collect(), reference, languages }))
    }
}
