//! The units that intervals and tests draw: documents or, where there are few, sentences. Many units are dealt
//! into groups by lot, which leaves the variance as it is and makes the cost independent of their number.

use std::cell::OnceCell;

use serde::Serialize;

use super::ScoredDocument;
use crate::agreement::{FEWEST_GROUPS, middle, widening};
use crate::lots::Lots;

const ROUNDS: usize = 1000;
const MOST_GROUPS: usize = 256;
const FEWEST_DOCUMENTS: usize = 20;

/// For each part of a measure, the numbers of a tally.
pub(super) type Sums = [f64; 12];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Resampled {
    Documents,
    Sentences,
}

pub(super) struct Resampling {
    pub unit: Resampled,
    pub groups: usize,
    seed: u32,
    /// Each document's first unit, and each unit's group.
    firsts: Vec<usize>,
    group_of: Vec<u8>,
    /// For each group, how often each round draws it.
    draws: OnceCell<Vec<[f64; ROUNDS]>>,
}

impl Resampling {
    /// Chains run through a document, so it cannot be cut.
    pub fn new(documents: &[&ScoredDocument], has_chains: bool, seed: u32) -> Resampling {
        let is_cut = documents.len() < FEWEST_DOCUMENTS
            && !has_chains
            && documents.iter().any(|document| document.sentences > 1);
        let (mut firsts, mut lots) =
            (Vec::with_capacity(documents.len()), Vec::with_capacity(documents.len()));
        let of_sentences = Lots::new(0, "sentences");
        for document in documents {
            firsts.push(lots.len());
            match is_cut {
                true => lots.extend(
                    (0..document.sentences)
                        .map(|at| of_sentences.of(&(document.lot ^ u64::from(at)).to_le_bytes())),
                ),
                false => lots.push(document.lot),
            }
        }
        let group_of = if lots.len() > MOST_GROUPS {
            lots.iter().map(|lot| (lot % MOST_GROUPS as u64) as u8).collect()
        } else {
            let mut sorted = lots.clone();
            sorted.sort_unstable();
            lots.iter().map(|lot| sorted.partition_point(|other| other < lot) as u8).collect()
        };
        let unit = if is_cut { Resampled::Sentences } else { Resampled::Documents };
        Resampling {
            unit,
            groups: lots.len().min(MOST_GROUPS),
            seed,
            firsts,
            group_of,
            draws: OnceCell::new(),
        }
    }

    pub fn group(&self, document: u32, sentence: u32) -> usize {
        let within = if self.unit == Resampled::Sentences { sentence } else { 0 };
        self.group_of[self.firsts[document as usize] + within as usize].into()
    }

    /// The sums of each round.
    pub fn rounds(&self, groups: &[Sums]) -> Vec<Sums> {
        let draws = self.draws.get_or_init(|| {
            let (mut draws, mut lots) = (vec![[0.0; ROUNDS]; self.groups], Lots::new(self.seed, "bootstrap"));
            (0..ROUNDS * self.groups).for_each(|draw| draws[lots.below(self.groups)][draw % ROUNDS] += 1.0);
            draws
        });
        let mut columns = vec![[0.0; ROUNDS]; Sums::default().len()];
        for (sums, draws) in groups.iter().zip(draws) {
            for (column, sum) in columns.iter_mut().zip(sums).filter(|(_, sum)| **sum != 0.0) {
                column.iter_mut().zip(draws).for_each(|(total, times)| *total += sum * times);
            }
        }
        (0..ROUNDS).map(|round| std::array::from_fn(|at| columns[at][round])).collect()
    }
}

/// The groups in which anything was counted; `None` where they are too few to tell anything.
pub(super) fn support(groups: &[Sums]) -> Option<usize> {
    Some(groups.iter().filter(|sums| **sums != Sums::default()).count())
        .filter(|count| *count >= FEWEST_GROUPS)
}

/// The 95% interval around `value`, from its value in each round. It stays above `floor` and below 1.
pub(super) fn interval(value: f64, rounds: Vec<f64>, support: usize, floor: f64) -> Option<[f64; 2]> {
    let [low, high] = middle(rounds)?.map(|end| value + (end - value) * widening(support));
    Some([low.max(floor).min(value), high.min(1.0).max(value)])
}

pub(super) fn total(groups: &[Sums]) -> Sums {
    groups.iter().fold(Sums::default(), |total, sums| std::array::from_fn(|at| total[at] + sums[at]))
}
