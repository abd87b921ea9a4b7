//! Two systems side by side, and one system's languages.

use std::collections::HashSet;

use serde::Serialize;

use super::figures::Sample;
use super::resampling::{Sums, interval, support, total};
use super::{Metric, Resampled, ScoreFigure, ScoredDocument, Scores, SplitField, Subset};
use crate::lots::Lots;

const SHUFFLES: usize = 4999;

/// On the documents that both runs were scored on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PairedTest {
    /// The first run's figure minus the second's.
    pub difference: f64,
    /// Its 95% interval, from a paired bootstrap. Null, like `p_value`, where there are too few units.
    pub interval: Option<[f64; 2]>,
    /// How often the runs differ as much when their answers are swapped at random, unit by unit. Two-sided.
    pub p_value: Option<f64>,
    pub documents: u64,
    pub resampled: Resampled,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LanguageShare {
    pub language: String,
    pub documents: u64,
    #[serde(flatten)]
    pub figure: ScoreFigure,
    /// Its value over the reference language's. Null where either has none, or that is 0.
    pub share: Option<f64>,
}

impl Scores {
    /// Approximate randomisation (Noreen 1989). Both were scored against the same gold. `None` where either has
    /// no figure.
    pub fn paired_test(&self, other: &Scores, metric: Metric, subset: &Subset) -> Option<PairedTest> {
        let scored = [self, other].map(|run| {
            Vec::from_iter(run.within(subset).into_iter().filter(|document| document.reach.is_scored))
        });
        let identity = |document: &&ScoredDocument| (document.lot, document.sentences);
        let is_alike = scored[0].iter().map(identity).eq(scored[1].iter().map(identity));
        let samples = [(self, 0), (other, 1)].map(|(run, side)| {
            let mut documents = scored[side].clone();
            if !is_alike {
                let others: HashSet<_> = scored[1 - side].iter().map(identity).collect();
                documents.retain(|document| others.contains(&identity(document)));
            }
            Sample::new(run, &documents)
        });
        let [first, second] =
            samples.each_ref().map(|sample| sample.groups(&sample.counts(metric, subset.label())));
        let between = |a: &Sums, b: &Sums| Some(metric.value(a)? - metric.value(b)?);
        let totals = [total(&first), total(&second)];
        let (difference, resampling) = (between(&totals[0], &totals[1])?, &samples[0].resampling);
        let support = support(&first).max(support(&second)).filter(|_| first.len() == second.len());

        let interval = support.and_then(|support| {
            let rounds = resampling.rounds(&first).into_iter().zip(resampling.rounds(&second));
            interval(difference, rounds.filter_map(|(a, b)| between(&a, &b)).collect(), support, -1.0)
        });
        let p_value = support.map(|_| {
            let differing = first.iter().zip(&second).filter(|(a, b)| a != b);
            let swaps: Vec<Sums> = differing.map(|(a, b)| std::array::from_fn(|at| b[at] - a[at])).collect();
            let mut lots = Lots::new(self.rules.seed, "swaps");
            let as_far = (0..SHUFFLES).filter(|_| {
                let mut moved = Sums::default();
                for swap in swaps.iter().filter(|_| lots.below(2) == 1) {
                    moved.iter_mut().zip(swap).for_each(|(sum, change)| *sum += change);
                }
                let [a, b] = [(0, 1.0), (1, -1.0)]
                    .map(|(side, sign)| std::array::from_fn(|at| totals[side][at] + sign * moved[at]));
                between(&a, &b).is_none_or(|found| found.abs() >= difference.abs() - 1e-12)
            });
            (as_far.count() + 1) as f64 / (SHUFFLES + 1) as f64
        });
        Some(PairedTest {
            difference,
            interval,
            p_value,
            documents: samples[0].len(),
            resampled: resampling.unit,
        })
    }

    /// For parallel texts. The reference comes first, and documents without a language are left out.
    pub fn languages(&self, metric: Metric, subset: &Subset, reference: &str) -> Vec<LanguageShare> {
        let groups =
            self.grouped(&SplitField::Language, subset).into_iter().filter(|(tag, _)| !tag.is_empty());
        let rows = groups.map(|(language, documents)| {
            let sample = Sample::new(self, &documents);
            LanguageShare {
                language,
                documents: sample.len(),
                figure: sample.figure(metric, subset.label()),
                share: None,
            }
        });
        let mut rows: Vec<LanguageShare> = rows.collect();
        let is_reference = |row: &LanguageShare| row.language.eq_ignore_ascii_case(reference);
        rows.sort_by_key(|row| !is_reference(row));
        let whole = rows.first().filter(|row| is_reference(row)).and_then(|row| row.figure.value);
        for row in &mut rows {
            row.share =
                row.figure.value.zip(whole.filter(|whole| *whole > 0.0)).map(|(own, whole)| own / whole);
        }
        rows
    }
}
