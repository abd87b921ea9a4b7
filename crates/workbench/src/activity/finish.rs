//! When the last unit may be gold, going by how many turned gold of late.

use std::time::Duration;

use serde::Serialize;
use utoipa::ToSchema;

use super::hours::{DAY, Hours, hour_of};
use crate::{Member, StageCounts, Timestamp, counted};

/// A whole week, so that nights and days off weigh as they will.
pub(super) const RECENT_DAYS: u64 = 7;
const FEWEST_DECIDED: u64 = 10;
const MOST_DAYS: u64 = 3650;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct FinishEstimate {
    /// Null when there is no estimate.
    pub at: Option<Timestamp>,
    /// From now, rounded up.
    pub days: Option<u64>,
    /// Units that are not gold.
    pub remaining: u64,
    /// Units that reviews made gold in the last `recent_days`. Imported gold is not among them.
    pub recently_decided: u64,
    /// Seven, or the days since the first submission, rounded up, if those are fewer.
    pub recent_days: u64,
    /// Why there is no estimate, when there is none.
    pub reason: Option<String>,
}

/// How many more annotations the caps allow; `None` unless every annotator has one.
pub(super) fn room_under_caps(members: &[Member]) -> Option<u64> {
    let annotators = members.iter().filter(|member| member.roles.annotator);
    let rooms =
        annotators.map(|member| member.cap.map(|cap| u64::from(cap).saturating_sub(member.annotated)));
    rooms.reduce(|a, b| Some(a? + b?)).flatten()
}

pub(super) fn estimate(
    stages: &StageCounts,
    hours: &Hours,
    room: Option<u64>,
    now: Timestamp,
) -> FinishEstimate {
    let (hour, remaining) = (hour_of(now), stages.total - stages.gold);
    let age = hours.first().map_or(0, |first| (hour - first).max(0) / DAY);
    let recent_days = (age.unsigned_abs() + 1).min(RECENT_DAYS);
    let recently_decided = hours.sum(hour + 1 - recent_days as i64 * DAY..).decided;
    let days = (remaining * recent_days).div_ceil(recently_decided.max(1));
    let reason = if stages.total == 0 {
        Some("No texts have been imported yet.".into())
    } else if remaining == 0 {
        Some("Every unit is gold.".into())
    } else if room.is_some_and(|room| room < 2 * stages.fresh + stages.annotating) {
        Some("The annotators' caps allow fewer annotations than the units still need.".into())
    } else if recently_decided < FEWEST_DECIDED {
        let so_far = counted(recently_decided, "unit");
        Some(format!(
            "Reviews have made {so_far} gold in the last {RECENT_DAYS} days; an estimate needs {FEWEST_DECIDED}."
        ))
    } else if days > MOST_DAYS {
        Some("At the present pace, the work would take more than ten years.".into())
    } else {
        None
    };
    let days = reason.is_none().then_some(days);
    let at = days.map(|days| now + Duration::from_hours(days * DAY.unsigned_abs()));
    FinishEstimate { at, days, remaining, recently_decided, recent_days, reason }
}

#[cfg(test)]
mod tests {
    use super::super::hours::tests::{at, decided};
    use super::*;

    fn with(fresh: u64, room: Option<u64>, times: &[(&str, u64)]) -> FinishEstimate {
        let stages = StageCounts { total: fresh + 500, gold: 500, fresh, ..StageCounts::default() };
        estimate(&stages, &decided(times), room, at("2026-03-20T12:30"))
    }

    #[test]
    fn only_the_last_week_sets_the_pace() {
        let found =
            with(101, None, &[("2026-03-13T12:59", 400), ("2026-03-13T13:00", 30), ("2026-03-20T12:00", 40)]);
        assert_eq!((found.recently_decided, found.recent_days, found.days), (70, 7, Some(11)));
        assert_eq!(found.at, Some(at("2026-03-31T12:30")));
    }

    #[test]
    fn a_first_hour_is_not_taken_to_go_on_all_night() {
        assert_eq!(with(100, None, &[("2026-03-20T12:00", 20)]).days, Some(5));
    }

    #[test]
    fn the_lack_of_an_estimate_has_its_reason() {
        let today = [("2026-03-20T12:00", 20)];
        for (found, words) in [
            (with(0, None, &today), "Every unit"),
            (with(100, None, &[]), "made 0 units gold"),
            (with(100, None, &[("2026-03-01T12:00", 400)]), "made 0 units gold"),
            (with(100, Some(199), &today), "caps"),
            (with(1_000_000, None, &today), "ten years"),
        ] {
            assert!(found.at.is_none() && found.reason.as_ref().unwrap().contains(words), "{found:?}");
        }
        assert_eq!(with(100, Some(200), &today).days, Some(5));
    }
}
