//! Core sets (Braşoveanu, Weichselbraun and Nixon 2020): a few documents that keep the mix of the whole.
//!
//! The choice starts from a random sample, and keeps each random swap that brings its counts closer to the
//! whole's, scaled down. A swap costs only the classes of its two documents.

mod profiles;

use serde::{Deserialize, Serialize};

pub use self::profiles::CoreCandidates;
use self::profiles::Profiles;
use crate::lots::Lots;

const SWAPS_PER_DOCUMENT: usize = 20;
const FEWEST_SWAPS: usize = 20_000;
const RANDOM_SAMPLES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum CoreProperty {
    /// Documents, by partition.
    Partitions,
    /// Mentions, by label.
    Types,
    /// Documents, in five bands of length.
    Lengths,
    /// Mentions, by whether they are NIL, and whether the gold labels or links their words in several ways.
    Ambiguity,
    /// Mentions, by how often their words are a mention. The choice does not look at it.
    Rarity,
}

pub struct CoreSet {
    /// Their ids, in order.
    pub documents: Vec<String>,
    pub report: CoreReport,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CoreReport {
    /// The documents that it was chosen from.
    pub candidates: usize,
    /// How many random samples of its size it is compared with.
    pub random_samples: usize,
    pub properties: Vec<Closeness>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Closeness {
    pub property: CoreProperty,
    /// Total variation distance: the share of the set that would have to change class to match the whole.
    pub distance: f64,
    /// The random samples' mean distance.
    pub random_distance: f64,
    /// How many of them are further from the whole.
    pub closer_than: usize,
    pub classes: Vec<ClassCounts>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ClassCounts {
    pub name: String,
    pub whole: u64,
    pub chosen: u64,
}

impl CoreProperty {
    pub fn name(self) -> &'static str {
        match self {
            CoreProperty::Partitions => "Partitions",
            CoreProperty::Types => "Types",
            CoreProperty::Lengths => "Lengths",
            CoreProperty::Ambiguity => "Ambiguity",
            CoreProperty::Rarity => "Rarity (not aimed at)",
        }
    }
}

impl CoreReport {
    /// Where everything is of one class, no set can be closer than another.
    pub fn telling_properties(&self) -> impl Iterator<Item = &Closeness> {
        self.properties.iter().filter(|closeness| closeness.classes.len() > 1)
    }
}

impl CoreCandidates {
    /// Exactly `size` documents, or all if there are fewer.
    pub fn choose(self, size: usize, seed: u32) -> CoreSet {
        let profiles = self.into_profiles();
        let mut order: Vec<usize> = (0..profiles.ids.len()).collect();
        let (size, whole) = (size.min(order.len()), profiles.sum(&order));

        let mut lots = Lots::new(seed, "random samples");
        let random_sample = |_| {
            lots.shuffle_front(&mut order, size);
            profiles.sum(&order[..size])
        };
        let random: Vec<Vec<u64>> = (0..RANDOM_SAMPLES).map(random_sample).collect();

        let mut chosen = profiles.search(size, &whole, Lots::new(seed, "core set"));
        chosen.sort_unstable();
        let properties = profiles.compare(&whole, &profiles.sum(&chosen), &random);
        CoreSet {
            documents: chosen.into_iter().map(|document| profiles.ids[document].clone()).collect(),
            report: CoreReport { candidates: order.len(), random_samples: RANDOM_SAMPLES, properties },
        }
    }
}

impl Profiles {
    fn sum(&self, documents: &[usize]) -> Vec<u64> {
        let mut sums = vec![0; self.classes.len()];
        for &(class, count) in documents.iter().flat_map(|document| &self.counts[*document]) {
            sums[class] += count;
        }
        sums
    }

    /// Each property that the documents have, with the positions of its classes.
    fn properties(&self) -> impl Iterator<Item = (CoreProperty, std::ops::Range<usize>)> {
        self.classes.chunk_by(|a, b| a.property == b.property).scan(0, |end, classes| {
            *end += classes.len();
            Some((classes[0].property, *end - classes.len()..*end))
        })
    }

    fn search(&self, size: usize, whole: &[u64], mut lots: Lots) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.ids.len()).collect();
        lots.shuffle_front(&mut order, size);
        let (documents, mut weights) = (order.len(), vec![0.0; whole.len()]);
        // Errors count as shares of their property, so that mentions do not outweigh documents.
        for (_, classes) in self.properties().filter(|(property, _)| *property != CoreProperty::Rarity) {
            let total = whole[classes.clone()].iter().sum::<u64>() as f64;
            weights[classes].fill(1.0 / (total * total));
        }
        // Each class's excess over its due, times the number of documents, which keeps it a whole number.
        let scaled = |count: u64, by: usize| count as i64 * by as i64;
        let counts = self.sum(&order[..size]).into_iter().zip(whole);
        let mut excess: Vec<i64> =
            counts.map(|(held, all)| scaled(held, documents) - scaled(*all, size)).collect();
        // Gives how much the sum of weighted squares grows.
        let mut shift = |document: usize, sign: i64| -> f64 {
            let growth = |&(class, count): &(usize, u64)| {
                let (before, step) = (excess[class], sign * scaled(count, documents));
                excess[class] += step;
                weights[class] * step as f64 * (2 * before + step) as f64
            };
            self.counts[document].iter().map(growth).sum()
        };
        let has_choice = 0 < size && size < documents;
        for _ in 0..if has_choice { FEWEST_SWAPS.max(SWAPS_PER_DOCUMENT * documents) } else { 0 } {
            let (inside, outside) = (lots.below(size), size + lots.below(documents - size));
            if shift(order[inside], -1) + shift(order[outside], 1) < 0.0 {
                order.swap(inside, outside);
            } else {
                shift(order[outside], -1);
                shift(order[inside], 1);
            }
        }
        order.truncate(size);
        order
    }

    fn compare(&self, whole: &[u64], chosen: &[u64], random: &[Vec<u64>]) -> Vec<Closeness> {
        let closeness = |(property, classes): (CoreProperty, std::ops::Range<usize>)| {
            let from_whole =
                |counts: &[u64]| total_variation(&whole[classes.clone()], &counts[classes.clone()]);
            let distance = from_whole(chosen);
            let others: Vec<f64> = random.iter().map(|counts| from_whole(counts)).collect();
            let counts = |class: usize| ClassCounts {
                name: self.classes[class].name.clone(),
                whole: whole[class],
                chosen: chosen[class],
            };
            Closeness {
                property,
                distance,
                random_distance: others.iter().sum::<f64>() / others.len() as f64,
                closer_than: others.iter().filter(|other| **other > distance).count(),
                classes: classes.map(counts).collect(),
            }
        };
        self.properties().map(closeness).collect()
    }
}

/// A part with nothing in it is as far from the whole as can be.
fn total_variation(whole: &[u64], part: &[u64]) -> f64 {
    let (all, some) = (u128::from(whole.iter().sum::<u64>()), u128::from(part.iter().sum::<u64>()));
    let gaps = whole.iter().zip(part).map(|(a, b)| (u128::from(*a) * some).abs_diff(u128::from(*b) * all));
    if some == 0 { 1.0 } else { gaps.sum::<u128>() as f64 / (2 * all * some) as f64 }
}
