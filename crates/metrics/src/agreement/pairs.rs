//! Cohen's κ (1960): token agreement beyond that of two people who each draw labels from their own
//! distribution. Over rotating pairs, observed and expected disagreement are each summed before dividing.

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
        let (rows, tokens) = ([self.observed, self.expected], counts.row(Kind::Tokens, None));
        bootstrap.beyond_chance(&rows, &tokens, Undefined::NoTokens, |sums| (sums[0], sums[1]))
    }

    /// Chance agreement is a product of sums. Each group gets its first-order part of it, so the total is exact
    /// and a resample costs the same with a thousand pairs as with one.
    fn add(&mut self, pair: &Counts, weight: impl Fn(Key) -> f64) {
        let row = |kind, label: Option<LabelId>| pair.weighted(kind, label, &weight);
        let (tokens, agreeing) = (row(Kind::Tokens, None), row(Kind::Agreeing, None));
        let total: f64 = tokens.iter().sum();
        let mut by_chance = [0.0; GROUPS];
        for label in pair.labels(Kind::LabelledByFirst) {
            let [first, second] =
                [Kind::LabelledByFirst, Kind::LabelledBySecond].map(|by| row(by, Some(label)));
            let [of_first, of_second] = [first, second].map(|row| row.iter().sum::<f64>() / total);
            for group in 0..GROUPS {
                by_chance[group] +=
                    first[group] * of_second + (second[group] - tokens[group] * of_second) * of_first;
            }
        }
        for group in 0..GROUPS {
            self.observed[group] += tokens[group] - agreeing[group];
            self.expected[group] += tokens[group] - by_chance[group];
        }
    }
}
