//! What was submitted and decided in each hour, and the same by day or by week.

use std::collections::BTreeMap;
use std::ops::{AddAssign, RangeBounds};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Timestamp;

const HOUR_MS: i64 = 3_600_000;
pub(super) const DAY: i64 = 24;

/// In UTC. A week starts on Monday.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ActivityStep {
    Hour,
    Day,
    Week,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct ActivityPeriod {
    pub start: Timestamp,
    /// Annotations submitted. A revision is not counted again.
    pub annotated: u64,
    /// Reviews submitted.
    pub reviewed: u64,
    /// Units that a review made gold. Imported gold is not among them.
    pub decided: u64,
    /// The same from the very start to this period's end. A reopened unit counts again.
    pub decided_so_far: u64,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub annotated: u64,
    pub reviewed: u64,
    pub decided: u64,
}

/// By the hours since 1970.
#[derive(Default)]
pub(super) struct Hours(pub BTreeMap<i64, Counts>);

pub(super) fn hour_of(time: Timestamp) -> i64 {
    time.0.div_euclid(HOUR_MS)
}

impl ActivityStep {
    /// Its length in hours, and how many are shown at most.
    fn extent(self) -> (i64, i64) {
        match self {
            ActivityStep::Hour => (1, 72),
            ActivityStep::Day => (DAY, 90),
            ActivityStep::Week => (7 * DAY, 260),
        }
    }

    fn start_of(self, hour: i64) -> i64 {
        // 1970 began on a Thursday.
        hour - (hour + 3 * DAY).rem_euclid(self.extent().0)
    }

    fn earliest_shown(self, now: Timestamp) -> i64 {
        let (length, most) = self.extent();
        self.start_of(hour_of(now)) - (most - 1) * length
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        self.annotated += other.annotated;
        self.reviewed += other.reviewed;
        self.decided += other.decided;
    }
}

impl Hours {
    pub fn add(&mut self, hour: i64, counts: Counts) {
        *self.0.entry(hour).or_default() += counts;
    }

    pub fn first(&self) -> Option<i64> {
        self.0.keys().next().copied()
    }

    pub fn sum(&self, hours: impl RangeBounds<i64>) -> Counts {
        let mut sum = Counts::default();
        self.0.range(hours).for_each(|(_, counts)| sum += *counts);
        sum
    }

    pub fn fitting_step(&self, now: Timestamp) -> ActivityStep {
        let fits = |step: &ActivityStep| self.first().is_none_or(|first| first >= step.earliest_shown(now));
        [ActivityStep::Hour, ActivityStep::Day].into_iter().find(fits).unwrap_or(ActivityStep::Week)
    }

    pub fn periods(&self, step: ActivityStep, now: Timestamp) -> Vec<ActivityPeriod> {
        let Some(first) = self.first() else { return Vec::new() };
        let (from, length) = (step.start_of(first).max(step.earliest_shown(now)), step.extent().0);
        let mut decided_so_far = self.sum(..from).decided;
        let period = |start: i64| {
            let Counts { annotated, reviewed, decided } = self.sum(start..start + length);
            decided_so_far += decided;
            ActivityPeriod { start: Timestamp(start * HOUR_MS), annotated, reviewed, decided, decided_so_far }
        };
        (from..=hour_of(now)).step_by(length as usize).map(period).collect()
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn at(time: &str) -> Timestamp {
        Timestamp(format!("{time}:00Z").parse::<jiff::Timestamp>().unwrap().as_millisecond())
    }

    pub fn decided(times: &[(&str, u64)]) -> Hours {
        let mut hours = Hours::default();
        for &(time, decided) in times {
            hours.add(hour_of(at(time)), Counts { decided, ..Counts::default() });
        }
        hours
    }

    #[test]
    fn periods_have_no_gaps_and_weeks_start_on_monday() {
        let (hours, now) =
            (decided(&[("2026-03-01T23:59", 2), ("2026-03-02T00:00", 3)]), at("2026-03-10T08:30"));
        let weeks = hours.periods(ActivityStep::Week, now);
        assert_eq!(
            Vec::from_iter(weeks.iter().map(|week| (week.start, week.decided, week.decided_so_far))),
            [(at("2026-02-23T00:00"), 2, 2), (at("2026-03-02T00:00"), 3, 5), (at("2026-03-09T00:00"), 0, 5)]
        );
        assert_eq!(hours.periods(ActivityStep::Day, now).len(), 10);
        let recent = hours.periods(ActivityStep::Hour, now);
        assert_eq!(
            (recent.len(), recent[0].decided_so_far, recent[71].start),
            (72, 5, at("2026-03-10T08:00"))
        );
    }

    #[test]
    fn the_step_is_the_shortest_that_shows_everything() {
        let hours = decided(&[("2026-03-01T12:00", 1)]);
        let steps = ["2026-03-04T11:59", "2026-03-04T12:00", "2026-06-01T00:00"]
            .map(|now| hours.fitting_step(at(now)));
        assert_eq!(steps, [ActivityStep::Hour, ActivityStep::Day, ActivityStep::Week]);
    }
}
