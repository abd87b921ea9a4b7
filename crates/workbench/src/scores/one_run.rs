//! All the figures of one run.

use goldlens_metrics::scoring::{ScoreReport, ScoreSplit, SplitField};
use serde::Serialize;
use utoipa::ToSchema;

use super::view::{View, position_of};
use super::{LanguageScores, ScoreGrid, ScoreQuery, ScoreSetting, Scored};
use crate::{Actor, LayerName, Result, Run, Workbench};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RunScores {
    pub setting: ScoreSetting,
    pub run: Run,
    pub report: ScoreReport,
    /// What it can be split by.
    pub fields: Vec<String>,
    /// The one that `by` names, or else the first that suits the measure.
    pub field: Option<String>,
    pub split: Option<ScoreSplit>,
    /// Why there is none.
    pub split_refusal: Option<String>,
    pub by_set: Option<ScoreGrid>,
    /// With the other runs of its service, which may have been called by sentence or by document.
    pub by_language: Option<LanguageScores>,
}

impl Workbench {
    pub async fn run_scores(
        &self,
        actor: &Actor,
        layer: &LayerName,
        query: &ScoreQuery,
    ) -> Result<Scored<RunScores>> {
        self.derived_scores((actor, layer, query), View::one_run, |it| &mut it.setting).await
    }
}

impl View {
    /// The field that is asked for, which the gold must have.
    pub(super) fn field(&self, fields: &[SplitField]) -> Result<Option<SplitField>> {
        use SplitField::*;
        let field = Some(&self.query.by).filter(|by| !by.is_empty()).map(|by| SplitField::named(by));
        if let Some(field @ Meta(_)) = &field {
            let known = [Type, Partition, Language, Set, Document].into_iter();
            let known = known.chain(fields.iter().filter(|field| matches!(field, Meta(_))).cloned());
            position_of("field", &field.to_string(), &known.map(|it| it.to_string()).collect::<Vec<_>>())?;
        }
        Ok(field)
    }

    fn one_run(&self) -> Result<RunScores> {
        let scored = self.run(&self.query.run)?;
        let (scores, subset) = (&scored.scores[self.lens], self.subset());
        let mut fields = scores.fields();
        let asked = self.field(&fields)?;
        fields.retain(|field| *field != SplitField::Type || self.metric.splits_by_type());
        let field = asked.or(fields.first().cloned());
        fields.push(SplitField::Document);
        let split = field.as_ref().map(|field| scores.split(self.metric, field, &subset));
        let is_called = |run: &Run| run.granularity.is_some() && run.source == scored.run.source;
        let siblings = self.board.runs.iter().filter(|other| {
            other.run.id == scored.run.id || (is_called(&scored.run) && is_called(&other.run))
        });
        Ok(RunScores {
            setting: self.setting.clone(),
            run: scored.run.clone(),
            report: scores.report(&subset),
            fields: fields.iter().map(SplitField::to_string).collect(),
            field: field.as_ref().map(SplitField::to_string),
            split_refusal: split.clone().and_then(|split| split.err()),
            split: split.and_then(|split| split.ok()),
            by_set: self.by_set(&[scored]),
            by_language: self.by_language(&siblings.collect::<Vec<_>>())?,
        })
    }
}
