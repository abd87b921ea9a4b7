//! The measures that need not know who annotated what.

use goldlens_model::LabelId;

use super::bootstrap::{Bootstrap, Figure, Undefined};
use super::counts::{Counts, Key, Kind, Row};

/// The figures of some counts, for one label or for all.
pub(super) struct Measurer<'a> {
    pub counts: &'a Counts,
    pub bootstrap: &'a Bootstrap,
    pub label: Option<LabelId>,
    /// Whether the counts are of one pair, where it does not matter how many others had a unit.
    pub is_pair: bool,
}

impl Measurer<'_> {
    /// The share of mentions that the other version matches, as `Exact` or as `Overlapping`. Between two
    /// versions that is the F1 of either against the other.
    pub fn span_f1(&self, matched: Kind) -> Figure {
        let mentions = self.counts.row(Kind::Mentions, self.label);
        let matched = self.over_pairs(matched).map(|pairs| 2.0 * pairs);
        self.bootstrap.share(matched, mentions, &mentions, Undefined::NothingMarked)
    }

    /// Of the mentions that both marked alike and either linked, the share with the same entity.
    pub fn link_agreement(&self) -> Figure {
        let [same, linked] = [Kind::SameLink, Kind::Linked].map(|kind| self.over_pairs(kind));
        self.bootstrap.share(same, linked, &self.counts.row(Kind::Linked, self.label), Undefined::NoLinks)
    }

    pub fn token_agreement(&self) -> Figure {
        let tokens = self.counts.row(Kind::Tokens, None);
        self.bootstrap.share(self.agreeing_tokens(), tokens, &tokens, Undefined::NoTokens)
    }

    /// Fleiss (1971): token agreement beyond that of people who all draw labels from one distribution.
    pub fn fleiss_kappa(&self) -> Figure {
        let tokens = self.counts.row(Kind::Tokens, None);
        let mut rows = vec![tokens, self.agreeing_tokens()];
        rows.extend(self.by_label(|key| 1.0 / key.versions()));
        self.bootstrap.beyond_chance(&rows, &tokens, Undefined::NoTokens, |sums| {
            let by_chance: f64 = sums[2..].iter().map(|labelled| (labelled / sums[0]).powi(2)).sum();
            (1.0 - sums[1] / sums[0], 1.0 - by_chance)
        })
    }

    /// Krippendorff's α for nominal data. Chance draws without replacement, and a token weighs as much as it
    /// has versions. For one label, all others count as one.
    pub fn nominal_alpha(&self) -> Figure {
        let values = self.counts.weighted(Kind::Tokens, None, Key::versions);
        let mut rows = vec![values, self.over_pairs(Kind::Agreeing).map(|pairs| 2.0 * pairs)];
        let (counted, if_none) = match self.label {
            None => (self.counts.row(Kind::Tokens, None), Undefined::NoTokens),
            label => (self.counts.row(Kind::Labelled, label), Undefined::NothingMarked),
        };
        rows.extend(if self.label.is_some() { vec![counted] } else { self.by_label(|_| 1.0) });
        self.bootstrap.beyond_chance(&rows, &counted, if_none, nominal_disagreement)
    }

    fn over_pairs(&self, kind: Kind) -> Row {
        self.counts.weighted(kind, self.label, |key| if self.is_pair { 1.0 } else { key.per_partner() })
    }

    /// Each token counts as the share of its pairs of versions that agree.
    fn agreeing_tokens(&self) -> Row {
        self.counts.weighted(Kind::Agreeing, None, |key| 2.0 * key.per_partner() / key.versions())
    }

    fn by_label(&self, weight: impl Fn(Key) -> f64) -> Vec<Row> {
        let labels = self.counts.labels(Kind::Labelled).into_iter();
        labels.map(|label| self.counts.weighted(Kind::Labelled, Some(label), &weight)).collect()
    }
}

/// Observed and expected, from the number of values, those that coincide, and then those with each label.
pub(super) fn nominal_disagreement(sums: &[f64]) -> (f64, f64) {
    let (values, coinciding, labelled) = (sums[0], sums[1], &sums[2..]);
    let differing: f64 = labelled.iter().map(|labelled| labelled * (values - labelled)).sum();
    (labelled.iter().sum::<f64>() - coinciding, differing / (values - 1.0))
}
