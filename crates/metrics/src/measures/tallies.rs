//! Whole numbers that add up and subtract, and the ratios that come of them.

use std::ops::{AddAssign, SubAssign};

use serde::Serialize;

use super::Measure;

/// Partial credit is counted in so many parts. Every number up to 16 divides it.
const PARTS: f64 = 720_720.0;

/// What one measure has counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// The credit for the key's items: recall's numerator, in units of [`Measure::whole`].
    pub recalled: i64,
    pub key: i64,
    /// The credit for the response's items.
    pub confirmed: i64,
    pub response: i64,
}

/// Fractions. One whose denominator is empty is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Score {
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
}

/// In order of measure, with no empty tally.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tallies(Vec<(Measure, Tally)>);

impl Tally {
    pub fn numbers(self) -> [i64; 4] {
        [self.recalled, self.key, self.confirmed, self.response]
    }

    /// Counts an item that either side has, or both.
    pub(super) fn count<T>(&mut self, pair: &[Option<T>; 2], is_right: bool) {
        self.key += i64::from(pair[0].is_some());
        self.response += i64::from(pair[1].is_some());
        self.recalled += i64::from(is_right);
        self.confirmed += i64::from(is_right);
    }

    pub(super) fn whole(right: i64, [key, response]: [i64; 2]) -> Tally {
        Tally { recalled: right, key, confirmed: right, response }
    }

    /// For a measure that gives partial credit.
    pub(super) fn partial(credit: [f64; 2], [key, response]: [i64; 2]) -> Tally {
        let [recalled, confirmed] = credit.map(|credit| (credit * PARTS).round() as i64);
        Tally { recalled, key, confirmed, response }
    }
}

impl Tallies {
    pub fn get(&self, measure: Measure) -> Tally {
        self.0.iter().find(|(known, _)| *known == measure).map(|(_, tally)| *tally).unwrap_or_default()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Measure, Tally)> {
        self.0.iter().copied()
    }

    /// `None` where neither side has anything that the measure counts.
    pub fn score(&self, measure: Measure) -> Option<Score> {
        let sums = measure.parts().iter().flat_map(|part| self.get(*part).numbers());
        measure.derive(&sums.map(|sum| sum as f64).collect::<Vec<_>>())
    }

    pub(super) fn add(&mut self, measure: Measure, tally: Tally) {
        self.change(measure, tally, 1);
    }

    fn change(&mut self, measure: Measure, by: Tally, sign: i64) {
        let position =
            self.0.binary_search_by_key(&measure, |(known, _)| *known).unwrap_or_else(|position| {
                self.0.insert(position, (measure, Tally::default()));
                position
            });
        let tally = &mut self.0[position].1;
        tally.recalled += sign * by.recalled;
        tally.key += sign * by.key;
        tally.confirmed += sign * by.confirmed;
        tally.response += sign * by.response;
        if *tally == Tally::default() {
            self.0.remove(position);
        }
    }
}

impl AddAssign<&Tallies> for Tallies {
    fn add_assign(&mut self, other: &Tallies) {
        other.iter().for_each(|(measure, tally)| self.change(measure, tally, 1));
    }
}

impl SubAssign<&Tallies> for Tallies {
    fn sub_assign(&mut self, other: &Tallies) {
        other.iter().for_each(|(measure, tally)| self.change(measure, tally, -1));
    }
}

impl Measure {
    /// The credit for an item that is wholly right.
    pub fn whole(self) -> f64 {
        use Measure::*;
        if matches!(self, Accuracy | Senses | BCubed | CeafE | Lea) { PARTS } else { 1.0 }
    }

    /// From the [`Tally::numbers`] of each of its parts in turn, summed or weighted in any way. It is the mean
    /// over the parts that have counted something.
    pub fn derive(self, sums: &[f64]) -> Option<Score> {
        let parts = || self.parts().iter().zip(sums.as_chunks::<4>().0);
        // The reference scorer leaves out the half of BLANC that the key has no pairs for.
        let goes_by_key = self == Measure::Blanc && parts().any(|(_, sums)| sums[1] > 0.0);
        let (mut total, mut count) = ([0.0; 3], 0.0);
        for (part, &[recalled, key, confirmed, response]) in parts() {
            if key > 0.0 || (response > 0.0 && !goes_by_key) {
                let ratio = |above: f64, below: f64| if below > 0.0 { above / below } else { 0.0 };
                let precision = ratio(confirmed / part.whole(), response);
                let recall = ratio(recalled / part.whole(), key);
                let f1 = ratio(2.0 * precision * recall, precision + recall);
                total = [total[0] + precision, total[1] + recall, total[2] + f1];
                count += 1.0;
            }
        }
        let [precision, recall, f1] = total.map(|sum| sum / count);
        (count > 0.0).then_some(Score { precision, recall, f1 })
    }

    /// Its one figure.
    pub fn value(self, score: Score) -> f64 {
        if self.is_accuracy() { score.recall } else { score.f1 }
    }
}
