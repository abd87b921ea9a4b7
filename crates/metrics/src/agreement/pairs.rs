//! Cohen's κ (1960): token agreement beyond that of two people who each draw labels from their own
//! distribution. Over rotating pairs, observed and expected disagreement are each summed before dividing.

use std::collections::BTreeMap;

use goldlens_model::LabelId;

use super::bootstrap::{Bootstrap, Figure, Undefined};
use super::counts::{Counts, GROUPS, Key, Kind, Row};

/// Tokens on which two people differ, and on which they would by chance.
#[derive(Default)]
pub(super) struct Disagreement {
    observed: Row,
    expected: Row,
}

impl Disagreement {
    pub fn of_pair(pair: &Counts) -> Disagreement {
        let mut disagreement = Disagreement::default();
        disagreement.add(pair, |_| 1.0);
        disagreement
    }

    pub fn pooled<'a>(pairs: impl Iterator<Item = &'a Counts>) -> Disagreement {
        let mut disagreement = Disagreement::default();
        pairs.for_each(|pair| disagreement.add(pair, Key::per_partner));
        disagreement
    }

    pub fn kappa(&self, bootstrap: &Bootstrap, counts: &Counts) -> Figure {
        let tokens = counts.row(Kind::Tokens, None);
        // As rates, so that rounding in a large sum is not taken for disagreement.
        let total = tokens.iter().sum::<f64>().max(1.0);
        let rates = |sums: &[f64]| (sums[0] / total, sums[1] / total);
        bootstrap.beyond_chance(&[self.observed, self.expected], &tokens, Undefined::NoTokens, rates)
    }

    /// Chance agreement is a product of sums. Each group gets its first-order part of it, so the total is exact
    /// and a resample costs the same with a thousand pairs as with one.
    fn add(&mut self, pair: &Counts, weight: impl Fn(Key) -> f64) {
        let [tokens, agreeing] =
            [Kind::Tokens, Kind::Agreeing].map(|kind| pair.weighted(kind, None, &weight));
        let total: f64 = tokens.iter().sum();
        let [first, second] = [Kind::LabelledByFirst, Kind::LabelledBySecond].map(|kind| {
            let runs = pair.of_kind(kind).chunk_by(|a, b| a.0.is_in_row_of(b.0));
            runs.map(|run| (run[0].0.label(), weight(run[0].0), run)).collect::<Vec<_>>()
        });
        let mut by_chance = [0.0; GROUPS];
        for (own, other) in [(&first, &second), (&second, &first)] {
            let mut shares: BTreeMap<LabelId, f64> = BTreeMap::new();
            for (label, weight, run) in other {
                let count: i64 = run.iter().map(|(_, count)| count).sum();
                *shares.entry(*label).or_default() += count as f64 * weight / total;
            }
            for (label, weight, run) in own {
                let share = weight * shares.get(label).unwrap_or(&0.0);
                run.iter().for_each(|(key, count)| by_chance[key.group()] += *count as f64 * share);
            }
        }
        // Both people's turns have each added the whole, so once is taken back, in proportion to the tokens.
        let chance_rate = if total > 0.0 { by_chance.iter().sum::<f64>() / (2.0 * total) } else { 0.0 };
        for group in 0..GROUPS {
            self.observed[group] += tokens[group] - agreeing[group];
            self.expected[group] += tokens[group] * (1.0 + chance_rate) - by_chance[group];
        }
    }
}
