//! A run's figures on one layer, as pages and JSON have them.

use std::collections::BTreeSet;

use serde::Serialize;

use goldlens_model::counted;

use super::coverage::Reach;
use super::figures::Sample;
use super::{
    Averages, EntityMeasure, Metric, Resampled, ScoreFigure, ScoredDocument, Scores, SplitField, Subset,
    Unanswered,
};
use crate::measures::Measure;

/// A field with more values than this is not split by.
const MOST_VALUES: usize = 1000;
/// Of the documents that a run lacks or failed on.
const MOST_NAMED: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ScoreReport {
    /// The name of the measure that stands for the layer.
    pub headline: String,
    pub measures: Vec<MeasureScore>,
    pub coverage: ScoreCoverage,
    pub resampled: Resampled,
    /// Whole sentences on what was counted as missed, left out, or cannot be compared. Show them with the figures.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct MeasureScore {
    pub name: String,
    pub title: String,
    pub meaning: &'static str,
    /// What `gold` and `system` count.
    pub noun: &'static str,
    /// The micro average.
    #[serde(flatten)]
    pub figure: ScoreFigure,
    pub macro_by_document: Averages,
    /// Null where the measure does not go by type.
    pub macro_by_type: Option<Averages>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ScoreCoverage {
    /// That have gold.
    pub documents: u64,
    pub scored: u64,
    /// That the run lacks.
    pub missing: u64,
    pub failed: u64,
    /// Of which the run covers less than the gold does.
    pub partly_covered: u64,
    /// The gold's spans in documents that the run lacks, or outside what it covers.
    pub unanswered_spans: u64,
    pub unanswered: Unanswered,
    /// The run's spans that lie outside what the gold covers.
    pub outside_gold: u64,
    /// The first hundred.
    pub missing_ids: Vec<String>,
    /// The first hundred, each an id and a reason.
    pub failures: Vec<[String; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ScoreSplit {
    pub field: String,
    pub measure: String,
    /// In order of value.
    pub rows: Vec<SplitRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SplitRow {
    /// Empty for those that have none.
    pub group: String,
    /// That were scored.
    pub documents: u64,
    #[serde(flatten)]
    pub figure: ScoreFigure,
}

impl Scores {
    /// Those that the gold says something about.
    pub fn metrics(&self) -> Vec<Metric> {
        let has_nil = self.judged.iter().any(|mention| mention.is_nil);
        let applies = |metric: &Metric| match *metric {
            Metric::Entity(own) => {
                (self.has_types[0] || !own.needs_type())
                    && (self.has_links[0] || !own.needs_link())
                    && (has_nil || own.only_nil().is_none())
            }
            Metric::Layer(own @ Measure::Feature(_)) => self.tallies.iter().any(|tally| tally.1 == own),
            Metric::Layer(_) => true,
        };
        Metric::of(&self.rules.schema).into_iter().filter(applies).collect()
    }

    /// The measure that stands for the layer: for mentions, the most that the gold and any of the runs give.
    pub fn headline(runs: &[&Scores]) -> Metric {
        let is_given = |given: fn(&Scores) -> bool| runs.iter().any(|run| given(run));
        match runs.first().and_then(|run| Measure::headline(&run.rules.schema)) {
            Some(own) => Metric::Layer(own),
            None if is_given(|run| run.has_links == [true; 2] && run.entities.are_comparable()) => {
                Metric::Entity(EntityMeasure::Linked)
            }
            None if is_given(|run| run.has_types == [true; 2]) => Metric::Entity(EntityMeasure::Typed),
            None => Metric::Entity(EntityMeasure::Mention),
        }
    }

    pub fn figure(&self, metric: Metric, subset: &Subset) -> ScoreFigure {
        Sample::new(self, &self.within(subset)).figure(metric, subset.label())
    }

    pub fn report(&self, subset: &Subset) -> ScoreReport {
        let (documents, label) = (self.within(subset), subset.label());
        let sample = Sample::new(self, &documents);
        let measure = |metric: Metric| {
            let (about, counts) = (metric.describe(&self.rules.schema), sample.counts(metric, label));
            MeasureScore {
                name: about.name,
                title: about.title,
                meaning: about.meaning,
                noun: about.noun,
                figure: sample.figure_of(&counts),
                macro_by_document: counts.by_document(),
                macro_by_type: metric.splits_by_type().then(|| match (metric, label) {
                    (Metric::Layer(_), None) => sample.typed_counts(metric).by_type(),
                    _ => counts.by_type(),
                }),
            }
        };
        let metrics = self.metrics().into_iter().filter(|metric| label.is_none() || metric.splits_by_type());
        let coverage = self.coverage(&documents);
        ScoreReport {
            headline: Scores::headline(&[self]).describe(&self.rules.schema).name,
            measures: metrics.map(measure).collect(),
            resampled: sample.resampling.unit,
            notes: self.notes(&coverage),
            coverage,
        }
    }

    /// The error says why it cannot be split so.
    pub fn split(&self, metric: Metric, field: &SplitField, subset: &Subset) -> Result<ScoreSplit, String> {
        let about = metric.describe(&self.rules.schema);
        let check = |values: usize| match values <= MOST_VALUES {
            true => Ok(()),
            false => Err(format!("{field} has {values} values, and scores are split by up to {MOST_VALUES}")),
        };
        let row =
            |group: String, sample: &Sample, figure| SplitRow { group, documents: sample.len(), figure };
        let rows = if *field != SplitField::Type {
            let groups = self.grouped(field, subset);
            check(groups.len())?;
            let rows = groups.into_iter().map(|(group, documents)| {
                let sample = Sample::new(self, &documents);
                row(group, &sample, sample.figure(metric, subset.label()))
            });
            rows.collect()
        } else if metric.splits_by_type() {
            let (sample, labels) =
                (Sample::new(self, &self.within(subset)), Vec::from_iter(self.labels.names()));
            let types = sample.typed_counts(metric).into_types();
            check(types.len())?;
            let types = types.iter().map(|(number, counts)| (labels[*number as usize], counts));
            let types = types.filter(|(label, _)| subset.label().is_none_or(|only| only == *label));
            let mut rows = Vec::from_iter(
                types.map(|(label, counts)| row(label.into(), &sample, sample.figure_of(counts))),
            );
            rows.sort_by(|a, b| a.group.cmp(&b.group));
            rows
        } else {
            return Err(format!("{} is not split by type", about.title));
        };
        Ok(ScoreSplit { field: field.to_string(), measure: about.name, rows })
    }

    fn coverage(&self, documents: &[&ScoredDocument]) -> ScoreCoverage {
        let mut sum = ScoreCoverage { unanswered: self.rules.unanswered, ..ScoreCoverage::default() };
        for document in documents {
            let Reach { is_scored, is_missing, is_partial, unanswered, outside } = document.reach;
            sum.documents += 1;
            sum.scored += u64::from(is_scored);
            sum.missing += u64::from(is_missing);
            sum.failed += u64::from(document.failure.is_some());
            sum.partly_covered += u64::from(is_partial);
            sum.unanswered_spans += u64::from(unanswered);
            sum.outside_gold += u64::from(outside);
            if is_missing && sum.missing_ids.len() < MOST_NAMED {
                sum.missing_ids.push(document.id.clone());
            }
            if let Some(reason) = document.failure.as_deref().filter(|_| sum.failures.len() < MOST_NAMED) {
                sum.failures.push([document.id.clone(), reason.into()]);
            }
        }
        sum
    }

    fn notes(&self, coverage: &ScoreCoverage) -> Vec<String> {
        let ScoreCoverage { missing, failed, partly_covered, outside_gold, .. } = *coverage;
        let all = counted(coverage.documents, "document");
        let fate = match coverage.unanswered {
            Unanswered::Missed => "counts as missed",
            Unanswered::LeftOut => "is left out",
        };
        let mut notes = Vec::new();
        if let Some(first) = coverage.missing_ids.first() {
            notes.push(format!("The run lacks {missing} of {all}, first {first:?}. The gold there {fate}."));
        }
        if partly_covered > 0 {
            notes.push(format!(
                "The run covers only part of {partly_covered} of {all}. The gold in the rest {fate}."
            ));
        }
        if let Some([first, reason]) = coverage.failures.first() {
            let reason = reason.trim_end_matches('.');
            notes.push(format!(
                "The run failed on {failed} of {all}, first {first:?}: {reason}. The gold there is left out."
            ));
        }
        if outside_gold > 0 {
            let place = if self.rules.gold_fragments_only {
                "the gold’s fragments"
            } else {
                "what the gold covers"
            };
            notes.push(format!("Not scored: {} of the run outside {place}.", counted(outside_gold, "span")));
        }
        for (given, what) in [(self.has_types, "types"), (self.has_links, "links")] {
            if given == [true, false] && self.judged.iter().any(|mention| !mention.is_gold) {
                notes.push(format!("The run gives no {what}."));
            }
        }
        notes.extend(self.foreign_labels());
        notes.extend(self.entities.note());
        notes
    }

    /// PERSON for PER would otherwise look like a poor system.
    fn foreign_labels(&self) -> Option<String> {
        let mut used = vec![[false; 2]; self.labels.len()];
        self.judged
            .iter()
            .for_each(|mention| used[mention.label as usize][usize::from(!mention.is_gold)] = true);
        let foreign =
            self.labels.names().zip(used).filter(|(name, used)| *used == [false, true] && !name.is_empty());
        let foreign: BTreeSet<&str> = foreign.map(|(name, _)| name).collect();
        let more = if foreign.len() > 5 { ", …" } else { "" };
        let names = Vec::from_iter(foreign.into_iter().take(5)).join(", ");
        (self.has_types[0] && !names.is_empty())
            .then(|| format!("The run has types that the gold never uses: {names}{more}."))
    }
}
