//! Derives a measure's figures from the counts of some documents.

use std::collections::BTreeMap;

use serde::Serialize;

use super::clusters::Clusters;
use super::resampling::{Resampling, Sums, interval, support, total};
use super::{EntityMeasure, Metric, ScoredDocument, Scores};
use crate::measures::Measure;

/// Fractions. One with nothing to divide by is null, except where the reference scorer of coreference makes it 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ScoreFigure {
    pub precision: Option<f64>,
    pub recall: Option<f64>,
    pub f1: Option<f64>,
    /// The measure's one figure: its F1, or its accuracy. Null exactly when `undefined` is not.
    pub value: Option<f64>,
    /// The low and the high end of the 95% interval of `value`. Null also where there are too few units for one.
    pub interval: Option<[f64; 2]>,
    /// How many items the gold has, and the run.
    pub gold: u64,
    pub system: u64,
    /// Why it has no value.
    pub undefined: Option<&'static str>,
}

/// Each is the mean over the documents or types for which it is defined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Averages {
    pub precision: Option<f64>,
    pub recall: Option<f64>,
    pub f1: Option<f64>,
    /// The documents or types in which either side has anything.
    pub count: u64,
}

/// The documents of a subset that were scored.
pub(super) struct Sample<'a> {
    scores: &'a Scores,
    pub documents: Vec<&'a ScoredDocument>,
    pub resampling: Resampling,
}

/// What one measure counted in a sample, in order of document.
pub(super) struct Counts {
    metric: Metric,
    rows: Vec<Row>,
    undefined: Option<&'static str>,
}

#[derive(Clone, Copy)]
struct Row {
    document: u32,
    sentence: u32,
    label: u32,
    part: u8,
    numbers: [f64; 4],
}

impl<'a> Sample<'a> {
    pub fn new(scores: &'a Scores, documents: &[&'a ScoredDocument]) -> Sample<'a> {
        let documents: Vec<_> =
            documents.iter().copied().filter(|document| document.reach.is_scored).collect();
        let resampling = Resampling::new(&documents, scores.rules.schema.chains, scores.rules.seed);
        Sample { scores, documents, resampling }
    }

    pub fn len(&self) -> u64 {
        self.documents.len() as u64
    }

    pub fn figure(&self, metric: Metric, label: Option<&str>) -> ScoreFigure {
        self.figure_of(&self.counts(metric, label))
    }

    pub fn counts(&self, metric: Metric, label: Option<&str>) -> Counts {
        let mut counts = match metric {
            Metric::Layer(measure) if label.is_none() => self.of_tallies(measure),
            _ => self.typed_counts(metric),
        };
        if let Some(label) = label.map(|label| self.scores.labels.find(label)) {
            counts.rows.retain(|row| Some(row.label) == label);
        }
        counts
    }

    /// Every row has its type.
    pub fn typed_counts(&self, metric: Metric) -> Counts {
        let mut counts = Counts { metric, rows: Vec::new(), undefined: None };
        match metric {
            Metric::Entity(measure) => return self.of_mentions(measure),
            Metric::Layer(_) if !metric.splits_by_type() => {
                counts.undefined = Some("It is not split by type")
            }
            Metric::Layer(_) => {
                for (document, own) in (0..).zip(&self.documents) {
                    counts.rows.extend(self.scores.chosen[own.chosen.clone()].iter().map(|chosen| {
                        let [gold, run] = chosen.by.map(f64::from);
                        let numbers = [gold * run, gold, gold * run, run];
                        Row { document, sentence: chosen.sentence, label: chosen.label, part: 0, numbers }
                    }));
                }
            }
        }
        counts
    }

    fn of_tallies(&self, measure: Measure) -> Counts {
        let mut rows = Vec::new();
        for (document, own) in (0..).zip(&self.documents) {
            for &(sentence, counted, tally) in &self.scores.tallies[own.tallies.clone()] {
                if let Some(part) = measure.parts().iter().position(|part| *part == counted) {
                    let numbers = tally.numbers().map(|number| number as f64);
                    rows.push(Row { document, sentence, label: 0, part: part as u8, numbers });
                }
            }
        }
        Counts { metric: Metric::Layer(measure), rows, undefined: None }
    }

    fn of_mentions(&self, measure: EntityMeasure) -> Counts {
        let of = |document: &ScoredDocument| &self.scores.judged[document.judged.clone()];
        let mentions = || self.documents.iter().flat_map(|document| of(document));
        let gold = || mentions().filter(|mention| mention.is_gold);
        let undefined = if gold().next().is_some() && !gold().any(|mention| mention.speaks(measure)) {
            let has_links = !measure.needs_link() || gold().any(|mention| mention.is_linked);
            Some(if has_links { "The gold gives no types" } else { "The gold gives no links" })
        } else {
            let is_foreign = measure.compares_entities() && !self.scores.entities.are_comparable();
            is_foreign.then_some("The links are to different knowledge bases")
        };
        let clusters = measure.is_of_clusters().then(|| Clusters::new(measure, mentions()));
        let mut rows: Vec<Row> = Vec::with_capacity(self.documents.iter().map(|own| own.judged.len()).sum());
        let is_accuracy = Metric::Entity(measure).is_accuracy();
        for (document, own) in (0..).zip(&self.documents).filter(|_| undefined.is_none()) {
            for mention in of(own) {
                let Some(credit) = mention.credit(measure) else { continue };
                let credit = f64::from(credit) * clusters.as_ref().map_or(1.0, |all| all.share(mention));
                let numbers = match mention.is_gold {
                    true if is_accuracy => [credit, 1.0, credit, 1.0],
                    true => [credit, 1.0, 0.0, 0.0],
                    false => [0.0, 0.0, credit, 1.0],
                };
                let label = mention.label_for(measure);
                // Fewer rows make every later pass shorter.
                let mut near = rows.iter_mut().rev().take(8).take_while(|row| row.document == document);
                match near.find(|row| (row.sentence, row.label) == (mention.sentence, label)) {
                    Some(row) => row.numbers = std::array::from_fn(|at| row.numbers[at] + numbers[at]),
                    None => rows.push(Row { document, sentence: mention.sentence, label, part: 0, numbers }),
                }
            }
        }
        Counts { metric: Metric::Entity(measure), rows, undefined }
    }

    pub fn groups(&self, counts: &Counts) -> Vec<Sums> {
        let mut groups = vec![Sums::default(); self.resampling.groups];
        counts
            .rows
            .iter()
            .for_each(|row| row.add_to(&mut groups[self.resampling.group(row.document, row.sentence)]));
        groups
    }

    pub fn figure_of(&self, counts: &Counts) -> ScoreFigure {
        let (metric, groups) = (counts.metric, self.groups(counts));
        let sums = total(&groups);
        let is_of_chains = matches!(metric, Metric::Layer(own) if own.is_of_chains());
        // Links and pairs of mentions would tell a reader little.
        let items = if is_of_chains { total(&self.groups(&self.of_tallies(Measure::Mention))) } else { sums };
        let (gold, system) = (items[1] as u64, items[3] as u64);
        let Some(value) = metric.value(&sums) else {
            let is_unjoined = is_of_chains && counts.undefined.is_none() && gold + system > 0;
            let reason = match () {
                _ if self.documents.is_empty() => "No document was scored",
                _ if is_unjoined => "No mentions are joined",
                _ => "There is nothing to count",
            };
            let (zero, undefined) = (is_unjoined.then_some(0.0), counts.undefined.or(Some(reason)));
            return ScoreFigure {
                precision: zero,
                recall: zero,
                f1: zero,
                gold,
                system,
                undefined,
                ..Default::default()
            };
        };
        let interval = support(&groups).and_then(|support| {
            let rounds =
                self.resampling.rounds(&groups).iter().filter_map(|sums| metric.value(sums)).collect();
            let [low, high] = interval(value, rounds, support, 0.0)?;
            // Where every unit went one way, so does every round. The exact binomial bound is more modest.
            let reach = if high - low < 1e-9 { 1.0 - 0.025f64.powf(1.0 / support as f64) } else { 0.0 };
            Some([(low - reach).max(0.0), (high + reach).min(1.0)])
        });
        let [precision, recall, f1] = metric.ratios(&sums);
        ScoreFigure { precision, recall, f1, value: Some(value), interval, gold, system, undefined: None }
    }
}

impl Counts {
    pub fn by_document(&self) -> Averages {
        let documents = self.rows.chunk_by(|a, b| a.document == b.document);
        self.averages(documents.map(|rows| {
            let mut sums = Sums::default();
            rows.iter().for_each(|row| row.add_to(&mut sums));
            sums
        }))
    }

    pub fn by_type(&self) -> Averages {
        let mut types = Vec::new();
        for row in &self.rows {
            types.resize(types.len().max(row.label as usize + 1), Sums::default());
            row.add_to(&mut types[row.label as usize]);
        }
        self.averages(types.into_iter())
    }

    /// By the number of each type that has any.
    pub fn into_types(self) -> BTreeMap<u32, Counts> {
        let (mut types, Counts { metric, rows, undefined }) = (BTreeMap::new(), self);
        for row in rows {
            types.entry(row.label).or_insert(Counts { metric, rows: Vec::new(), undefined }).rows.push(row);
        }
        types
    }

    fn averages(&self, parts: impl Iterator<Item = Sums>) -> Averages {
        let mut means = [(0.0, 0); 3];
        for sums in parts {
            for ((sum, count), ratio) in means.iter_mut().zip(self.metric.ratios(&sums)) {
                (*sum, *count) = (*sum + ratio.unwrap_or_default(), *count + u64::from(ratio.is_some()));
            }
        }
        let [precision, recall, f1] = means.map(|(sum, count)| (count > 0).then(|| sum / count as f64));
        Averages { precision, recall, f1, count: means[2].1 }
    }
}

impl Row {
    fn add_to(&self, sums: &mut Sums) {
        let own = &mut sums[usize::from(self.part) * 4..];
        own.iter_mut().zip(self.numbers).for_each(|(sum, number)| *sum += number);
    }
}

impl Metric {
    /// Precision, recall and F1.
    fn ratios(self, sums: &Sums) -> [Option<f64>; 3] {
        let (measure, is_of_chains) = match self {
            Metric::Layer(own) => (own, own.is_of_chains()),
            Metric::Entity(_) => (Measure::Mention, false),
        };
        let Some(score) = measure.derive(sums) else { return [None; 3] };
        let over = |items: f64, ratio: f64| (items > 0.0 || is_of_chains).then_some(ratio.min(1.0));
        [over(sums[3], score.precision), over(sums[1], score.recall), Some(score.f1.min(1.0))]
    }

    pub(super) fn value(self, sums: &Sums) -> Option<f64> {
        self.ratios(sums)[if self.is_accuracy() { 1 } else { 2 }]
    }
}
