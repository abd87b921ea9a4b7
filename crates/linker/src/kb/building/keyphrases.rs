//! Weighs the terms that tell what an entity is about.

use rustc_hash::FxHashMap;

use crate::kb::record::WEIGHT_SCALE;

// What one occurrence of a term counts, in tenths.
pub const LABEL: u32 = 30;
pub const DESCRIPTION: u32 = 20;
pub const CATEGORY: u32 = 15;
pub const NAME: u32 = 10;
pub const RELATED: u32 = 10;
pub const CONTEXT: u32 = 5;

const MOST_TERMS: usize = 300;
const LEAST_WEIGHT: f32 = 0.002;
/// A tally of more keys than this forgets the rarer half.
const MOST_KEYS: usize = 100_000;
const BUCKETS: usize = 1 << 20;

#[derive(Default)]
pub struct Tally(FxHashMap<u32, u32>);

impl Tally {
    pub fn add(&mut self, keys: impl IntoIterator<Item = u32>, weight: u32) {
        for key in keys {
            let sum = self.0.entry(key).or_default();
            *sum = sum.saturating_add(weight);
        }
        if self.0.len() > MOST_KEYS {
            self.0 = greatest(self.0.drain().collect(), MOST_KEYS / 2).into_iter().collect();
        }
    }

    /// The keys with the most weight, in their own order.
    pub fn commonest(self, most: usize) -> Vec<u32> {
        greatest(self.0.into_iter().collect(), most).into_iter().map(|(key, _)| key).collect()
    }

    /// Sorted by term. A term counts for less each time that it recurs, and where many entities have it.
    pub fn weights(self, frequencies: &Frequencies) -> Vec<(u32, u16)> {
        let weigh =
            |(term, tenths): (u32, u32)| (term, ((tenths as f32).sqrt() * frequencies.rarity(term)) as u32);
        let kept = greatest(self.0.into_iter().map(weigh).collect(), MOST_TERMS);
        let sum = kept.iter().map(|(_, weight)| u64::from(*weight)).sum::<u64>().max(1);
        let share =
            |(term, weight): (u32, u32)| (term, (u64::from(weight) * u64::from(u16::MAX) / sum) as u16);
        kept.into_iter()
            .map(share)
            .filter(|(_, share)| f32::from(*share) / WEIGHT_SCALE >= LEAST_WEIGHT)
            .collect()
    }
}

fn greatest(mut weights: Vec<(u32, u32)>, most: usize) -> Vec<(u32, u32)> {
    if weights.len() > most {
        weights.select_nth_unstable_by_key(most, |(key, weight)| (std::cmp::Reverse(*weight), *key));
        weights.truncate(most);
    }
    weights.sort_unstable();
    weights
}

/// How many entities have each term, in a table of fixed size.
pub struct Frequencies {
    /// A count, and one more than the number of the entity that was counted last.
    buckets: Vec<(u32, u32)>,
    entities: (u32, u32),
}

impl Default for Frequencies {
    fn default() -> Frequencies {
        Frequencies { buckets: vec![(0, 0); BUCKETS], entities: (0, 0) }
    }
}

impl Frequencies {
    /// Entities come one after another.
    pub fn count(&mut self, entity: u32, terms: impl IntoIterator<Item = u32>) {
        let count = |(count, last): &mut (u32, u32)| {
            *count += u32::from(std::mem::replace(last, entity + 1) != entity + 1);
        };
        count(&mut self.entities);
        terms.into_iter().for_each(|term| count(&mut self.buckets[term as usize % BUCKETS]));
    }

    /// A logarithm, taken in whole numbers so that every machine makes the same file.
    fn rarity(&self, term: u32) -> f32 {
        let having = u128::from(self.buckets[term as usize % BUCKETS].0.max(1));
        let ratio = (u128::from(self.entities.0) + having) * 16 / having;
        (ratio.min(1 << 31).pow(4).ilog2() - 15) as f32 * 16.0
    }
}
