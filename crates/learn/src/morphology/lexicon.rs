//! What the training text said of each key, and in which of its parts.
//!
//! A model learns each part as if the lexicon had been made from the others. So it meets unknown words about as
//! often as it will in new text, and trusts the lexicon no more than it should.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::linear::Feature;

/// One of sixteen stretches of the training text, as a bit.
#[derive(Clone, Copy)]
pub struct Fold(u16);

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Vec<(Feature, Vec<Seen>)>", into = "Vec<(Feature, Vec<Seen>)>")]
pub struct Lexicon(FxHashMap<Feature, Vec<Seen>>);

#[derive(Clone, Serialize, Deserialize)]
pub struct Seen {
    value: u64,
    times: u32,
    folds: u16,
}

impl Fold {
    pub const NEW_TEXT: Fold = Fold(0);

    pub fn of(sentence: usize, sentences: usize) -> Fold {
        Fold(1 << (sentence * 16 / sentences))
    }
}

impl Lexicon {
    pub fn add(&mut self, key: Feature, value: u64, fold: Fold) {
        let row = self.0.entry(key).or_insert_with(|| Vec::with_capacity(1));
        let at = row.binary_search_by_key(&value, |seen| seen.value).unwrap_or_else(|at| {
            row.insert(at, Seen { value, times: 0, folds: 0 });
            at
        });
        row[at].times += 1;
        row[at].folds |= fold.0;
    }

    /// In order of value, each with about how often it was seen outside the fold.
    pub fn values(&self, key: Feature, fold: Fold) -> impl Iterator<Item = (u64, u32)> + '_ {
        self.0.get(&key).into_iter().flatten().filter_map(move |seen| {
            let elsewhere = (seen.folds & !fold.0).count_ones();
            (elsewhere > 0)
                .then(|| (seen.value, seen.times.saturating_mul(elsewhere) / seen.folds.count_ones()))
        })
    }

    /// How often the key had this value, and how often it had any.
    pub fn times(&self, key: Feature, value: u64, fold: Fold) -> (u32, u32) {
        self.values(key, fold).fold((0, 0), |(own, all), (known, times)| {
            (if known == value { times } else { own }, all + times)
        })
    }

    pub fn total(&self, key: Feature, fold: Fold) -> u32 {
        self.times(key, 0, fold).1
    }

    pub fn commonest(&self, key: Feature, fold: Fold) -> Option<u64> {
        self.values(key, fold).max_by_key(|&(_, times)| times).map(|(value, _)| value)
    }
}

/// None, once, a few times, often, very often.
pub fn band(times: u32) -> u8 {
    [1, 2, 5, 20].iter().filter(|&&least| times >= least).count() as u8
}

/// None, then in quarters, then all.
pub fn share((own, all): (u32, u32)) -> u8 {
    if own == 0 { 0 } else { 1 + (4 * u64::from(own) / u64::from(all.max(own))) as u8 }
}

impl From<Vec<(Feature, Vec<Seen>)>> for Lexicon {
    fn from(rows: Vec<(Feature, Vec<Seen>)>) -> Lexicon {
        Lexicon(rows.into_iter().collect())
    }
}

impl From<Lexicon> for Vec<(Feature, Vec<Seen>)> {
    fn from(lexicon: Lexicon) -> Self {
        let mut rows: Self = lexicon.0.into_iter().collect();
        rows.sort_unstable_by_key(|&(key, _)| key);
        rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fold_does_not_see_itself() {
        let (mut lexicon, [first, last]) = (Lexicon::default(), [0, 99].map(|at| Fold::of(at, 100)));
        [(7, first), (8, first), (8, last)].into_iter().for_each(|(value, fold)| lexicon.add(1, value, fold));
        assert_eq!(lexicon.values(1, first).collect::<Vec<_>>(), [(8, 1)]);
        assert_eq!(lexicon.times(1, 7, last), (1, 2));
        assert_eq!(lexicon.times(1, 8, Fold::NEW_TEXT), (2, 3));
    }
}
