//! How long tasks take, as histograms that stay small and can be added up.

use std::collections::BTreeMap;

use goldlens_model::Stage;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Timestamp;

/// So a bin's middle is within 2.2% of any time in it.
const BINS_PER_DOUBLING: f64 = 16.0;
/// A task that took longer than this, and a little for each character, had a break in it.
const BREAK_MS: i64 = 5 * 60_000;
const BREAK_MS_PER_CHAR: i64 = 500;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct StageTimes {
    pub annotate: TaskTime,
    pub cross_check: TaskTime,
    pub adjudicate: TaskTime,
}

/// A task's time runs from its claim, or from the person's previous submission if that is later. One of more
/// than five minutes plus half a second a character is taken to hold a break, and is left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct TaskTime {
    /// How many were timed.
    pub tasks: u64,
    /// To within 3%. Null when none was timed.
    pub median_seconds: Option<f64>,
    pub total_seconds: f64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Durations {
    annotate: Histogram,
    cross_check: Histogram,
    adjudicate: Histogram,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Histogram {
    bins: BTreeMap<u16, u64>,
    milliseconds: i64,
}

/// A browser claims a task while the one before is still in hand. `None` when there was a break.
pub(super) fn working_time(
    claimed: Timestamp,
    previous: Timestamp,
    submitted: Timestamp,
    chars: i64,
) -> Option<i64> {
    let milliseconds = (submitted.0 - claimed.max(previous).0).max(0);
    (milliseconds <= BREAK_MS + BREAK_MS_PER_CHAR * chars).then_some(milliseconds)
}

impl Durations {
    pub fn add(&mut self, stage: Stage, milliseconds: i64) {
        let histogram = match stage {
            Stage::Annotate => &mut self.annotate,
            Stage::CrossCheck => &mut self.cross_check,
            Stage::Adjudicate => &mut self.adjudicate,
        };
        let bin = (milliseconds.max(1) as f64).log2() * BINS_PER_DOUBLING;
        *histogram.bins.entry(bin.round() as u16).or_default() += 1;
        histogram.milliseconds += milliseconds;
    }

    pub fn merged<'a>(all: impl Iterator<Item = &'a Durations>) -> Durations {
        let mut sum = Durations::default();
        for one in all {
            sum.annotate.merge(&one.annotate);
            sum.cross_check.merge(&one.cross_check);
            sum.adjudicate.merge(&one.adjudicate);
        }
        sum
    }

    pub fn summary(&self) -> StageTimes {
        let [annotate, cross_check, adjudicate] =
            [&self.annotate, &self.cross_check, &self.adjudicate].map(Histogram::summary);
        StageTimes { annotate, cross_check, adjudicate }
    }
}

impl Histogram {
    fn merge(&mut self, other: &Histogram) {
        other.bins.iter().for_each(|(bin, tasks)| *self.bins.entry(*bin).or_default() += tasks);
        self.milliseconds += other.milliseconds;
    }

    fn summary(&self) -> TaskTime {
        let tasks: u64 = self.bins.values().sum();
        let at_rank = |rank: u64| {
            let mut passed = 0;
            let (bin, _) = self.bins.iter().find(|(_, tasks)| {
                passed += *tasks;
                passed > rank
            })?;
            Some((f64::from(*bin) / BINS_PER_DOUBLING).exp2())
        };
        let middle = at_rank(tasks.saturating_sub(1) / 2).zip(at_rank(tasks / 2));
        let median_seconds = middle.map(|(low, high)| low.midpoint(high).round() / 1000.0);
        TaskTime { tasks, median_seconds, total_seconds: self.milliseconds as f64 / 1000.0 }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_long_unit_may_take_longer_before_it_counts_as_a_break() {
        let [claimed, previous, submitted] = [0, 60_000, 660_000].map(Timestamp);
        assert_eq!(working_time(claimed, previous, submitted, 100), None);
        assert_eq!(working_time(claimed, previous, submitted, 1000), Some(600_000));
        assert_eq!(working_time(Timestamp(650_000), previous, submitted, 100), Some(10_000));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_median_of_merged_histograms_is_within_three_percent(
            mut times in prop::collection::vec(100..3_600_000_i64, 1..40),
        ) {
            let mut people = [Durations::default(), Durations::default()];
            times.iter().enumerate().for_each(|(turn, time)| people[turn % 2].add(Stage::CrossCheck, *time));
            let found = Durations::merged(people.iter()).summary();
            times.sort();
            let median = (times[(times.len() - 1) / 2] + times[times.len() / 2]) as f64 / 2000.0;
            prop_assert!((found.cross_check.median_seconds.unwrap() / median - 1.0).abs() < 0.03);
            prop_assert_eq!(found.cross_check.tasks, times.len() as u64);
            prop_assert_eq!(found.annotate, TaskTime::default());
        }
    }
}
