//! A figure with its count and its 95% interval, from a percentile bootstrap over groups of units. The seed is
//! fixed, so the same annotations always give the same interval.

use std::fmt;
use std::sync::OnceLock;

use rand::{RngExt, SeedableRng};
use serde::Serialize;

use super::counts::{Counts, GROUPS, Kind, Row};

const ROUNDS: usize = 1000;
/// For the entries of a list that may be long.
const QUICK_ROUNDS: usize = 200;
const SEED: u64 = 1960;
/// With what is counted lying in fewer groups, resampling tells nothing.
pub(crate) const FEWEST_GROUPS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Figure {
    /// Null exactly when `undefined` is not.
    pub value: Option<f64>,
    /// The low and the high end of the 95% interval. Null also where there are too few units for one.
    pub interval: Option<[f64; 2]>,
    /// How many mentions, tokens or units the figure rests on.
    pub count: u64,
    pub undefined: Option<Undefined>,
}

/// Why a figure has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Undefined {
    NoSharedUnits,
    NoTokens,
    NothingMarked,
    NoLinks,
    /// Chance alone would give full agreement.
    NoVariation,
    NoChains,
    NothingShared,
}

impl fmt::Display for Undefined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Undefined::NoSharedUnits => "No shared units",
            Undefined::NoTokens => "The texts have no tokens",
            Undefined::NothingMarked => "Nothing is marked",
            Undefined::NoLinks => "No shared mention has a link",
            Undefined::NoVariation => "Everything has the same label",
            Undefined::NoChains => "No mentions are joined",
            Undefined::NothingShared => "No shared span has a value",
        })
    }
}

impl Figure {
    /// What share the units of `part` are of those of `whole`.
    pub fn share_of_units(part: &Counts, whole: &Counts) -> Figure {
        let [above, below] = [part, whole].map(|counts| counts.row(Kind::Units, None));
        Bootstrap::new(whole).share(above, below, &below, Undefined::NoSharedUnits)
    }
}

pub(super) struct Bootstrap {
    /// Those that hold a unit.
    groups: Vec<usize>,
    units: u64,
    rounds: usize,
}

impl Bootstrap {
    pub fn new(counts: &Counts) -> Bootstrap {
        let units = counts.row(Kind::Units, None);
        let groups = (0..GROUPS).filter(|group| units[*group] > 0.0).collect();
        Bootstrap { groups, units: counts.units(), rounds: ROUNDS }
    }

    pub fn quick(counts: &Counts) -> Bootstrap {
        Bootstrap { rounds: QUICK_ROUNDS, ..Bootstrap::new(counts) }
    }

    /// A ratio from 0 to 1.
    pub fn share(&self, above: Row, below: Row, counted: &Row, if_none: Undefined) -> Figure {
        let share = |sums: &[f64]| if sums[1] > 0.0 { Ok(sums[0] / sums[1]) } else { Err(if_none) };
        self.fraction(&[above, below], counted, share)
    }

    /// Anything from 0 to 1, which `measure` derives from the sum of each row.
    pub fn fraction(
        &self,
        rows: &[Row],
        counted: &Row,
        measure: impl Fn(&[f64]) -> Result<f64, Undefined>,
    ) -> Figure {
        let mut figure = self.figure(rows, counted, 0.0, |sums| Ok(measure(sums)?.min(1.0)));
        // Where every unit went one way, so does every resample. The exact binomial bound is more modest.
        if let Some([low, high]) = figure.interval.as_mut().filter(|[low, high]| high - low < 1e-9) {
            let reach = 1.0 - 0.025f64.powf(1.0 / figure.count.min(self.units) as f64);
            (*low, *high) = ((*low - reach).max(0.0), (*high + reach).min(1.0));
        }
        figure
    }

    /// One minus observed over expected disagreement. `disagreement` gives both, from the sum of each row.
    pub fn beyond_chance(
        &self,
        rows: &[Row],
        counted: &Row,
        if_none: Undefined,
        disagreement: impl Fn(&[f64]) -> (f64, f64),
    ) -> Figure {
        let reason = if counted.iter().any(|count| *count > 0.0) { Undefined::NoVariation } else { if_none };
        self.figure(rows, counted, -1.0, |sums| match disagreement(sums) {
            (observed, expected) if expected > 1e-12 => Ok(1.0 - observed.max(0.0) / expected),
            _ => Err(reason),
        })
    }

    fn figure(
        &self,
        rows: &[Row],
        counted: &Row,
        floor: f64,
        measure: impl Fn(&[f64]) -> Result<f64, Undefined>,
    ) -> Figure {
        let mut sums: Vec<f64> = rows.iter().map(|row| row.iter().sum()).collect();
        let value = if self.groups.is_empty() { Err(Undefined::NoSharedUnits) } else { measure(&sums) };
        let support = counted.iter().filter(|count| **count > 0.0).count();
        let interval = value.ok().filter(|_| support >= FEWEST_GROUPS).and_then(|value| {
            let resampled: Vec<Vec<f64>> = rows.iter().map(|row| self.resample(row)).collect();
            let values = (0..self.rounds).filter_map(|round| {
                sums.iter_mut().zip(&resampled).for_each(|(sum, row)| *sum = row[round]);
                measure(&sums).ok()
            });
            let [low, high] = middle(values.collect())?.map(|end| value + (end - value) * widening(support));
            Some([low.max(floor).min(value), high.min(1.0).max(value)])
        });
        let count = counted.iter().sum::<f64>().round() as u64;
        Figure { value: value.ok(), interval, count, undefined: value.err() }
    }

    /// The row's sum in each round.
    fn resample(&self, row: &Row) -> Vec<f64> {
        let mut sums = vec![0.0; self.rounds];
        for (&group, draws) in self.groups.iter().zip(draws(self.groups.len())) {
            let count = row[group];
            if count != 0.0 {
                sums.iter_mut().zip(draws).for_each(|(sum, times)| *sum += count * times);
            }
        }
        sums
    }
}

/// How often each of so many groups is drawn in each round.
fn draws(groups: usize) -> &'static [Vec<f64>] {
    static DRAWS: [OnceLock<Vec<Vec<f64>>>; GROUPS + 1] = [const { OnceLock::new() }; GROUPS + 1];
    DRAWS[groups].get_or_init(|| {
        let mut random = rand::rngs::StdRng::seed_from_u64(SEED);
        let mut draws = vec![vec![0.0; ROUNDS]; groups];
        for draw in 0..ROUNDS * groups {
            draws[random.random_range(0..groups)][draw / groups] += 1.0;
        }
        draws
    })
}

/// The ends of the middle 95%.
pub(crate) fn middle(mut values: Vec<f64>) -> Option<[f64; 2]> {
    let last = values.len().checked_sub(1)?;
    Some([last / 40, last - last / 40].map(|rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1))
}

/// Percentiles over few groups lie too close together. This is Bessel's correction times the ratio of
/// Student's t to the normal quantile, by the first terms of its series.
pub(crate) fn widening(groups: usize) -> f64 {
    let freedom = (groups - 1) as f64;
    (groups as f64 / freedom).sqrt() * (1.0 + 1.21 / freedom + 1.44 / freedom.powi(2))
}
