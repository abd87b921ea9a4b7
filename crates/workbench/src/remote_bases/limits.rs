//! When a call may go: a few at once, at a steady rate, people before jobs, and not to a base that keeps failing.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use tokio::sync::{Semaphore, SemaphorePermit};

use crate::Timestamp;
use crate::threads::locked;

pub(super) const AT_ONCE: usize = 3;
/// People may be this many calls ahead of the rate. Jobs never are, so they cannot use that room up.
const BURST: u32 = 10;
/// It doubles with each further failure.
const FIRST_PAUSE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

pub(super) struct Gate {
    places: Semaphore,
    /// Jobs make one call at a time, which leaves the other places to people.
    job_lane: Semaphore,
    /// When the calls so far would have been made, had each waited for its time.
    paid_until: Mutex<Instant>,
}

impl Default for Gate {
    fn default() -> Gate {
        Gate {
            places: Semaphore::new(AT_ONCE),
            job_lane: Semaphore::new(1),
            paid_until: Mutex::new(Instant::now()),
        }
    }
}

impl Gate {
    /// The call keeps what this gives until it has ended.
    pub async fn enter(&self, interval: Duration, is_job: bool) -> [Option<SemaphorePermit<'_>>; 2] {
        let lane = if is_job { self.job_lane.acquire().await.ok() } else { None };
        let lead = if is_job { Duration::ZERO } else { interval * (BURST - 1) };
        while let Some(wait) = self.pay(Instant::now(), interval, lead) {
            tokio::time::sleep(wait).await;
        }
        [lane, self.places.acquire().await.ok()]
    }

    /// Counts a call, or says how long it must wait first.
    fn pay(&self, now: Instant, interval: Duration, lead: Duration) -> Option<Duration> {
        let mut paid_until = locked(&self.paid_until);
        let wait = paid_until.saturating_duration_since(now + lead);
        if wait.is_zero() {
            *paid_until = now.max(*paid_until) + interval;
        }
        Some(wait).filter(|wait| !wait.is_zero())
    }
}

/// After failures in a row, calls fail at once for a while.
pub(super) struct Breaker {
    tolerated: u32,
    failures: u32,
    pause: Option<(Timestamp, String)>,
}

impl Breaker {
    pub fn tolerating(tolerated: u32) -> Breaker {
        Breaker { tolerated, failures: 0, pause: None }
    }

    /// The failure that began the pause, while that lasts.
    pub fn objection(&self, now: Timestamp) -> Option<&str> {
        self.pause.as_ref().filter(|(until, _)| now < *until).map(|(_, reason)| reason.as_str())
    }

    pub fn note_success(&mut self) {
        *self = Breaker::tolerating(self.tolerated);
    }

    /// Calls that fail together count once.
    pub fn note_failure(&mut self, now: Timestamp, reason: &str) {
        if self.objection(now).is_none() {
            self.failures += 1;
            let pause = |doublings: u32| (FIRST_PAUSE * 2u32.pow(doublings.min(10))).min(LONGEST_PAUSE);
            let doublings = self.failures.checked_sub(self.tolerated + 1);
            self.pause = doublings.map(|doublings| (now + pause(doublings), reason.into()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_up_to_five_minutes() {
        let (mut breaker, mut now, mut pauses) = (Breaker::tolerating(1), Timestamp(0), Vec::new());
        for _ in 0..9 {
            breaker.note_failure(now, "down");
            let pause =
                (0..).take_while(|s| breaker.objection(now + Duration::from_secs(*s)).is_some()).count();
            now = now + Duration::from_secs(pause as u64);
            pauses.push(pause);
        }
        assert_eq!(pauses, [0, 5, 10, 20, 40, 80, 160, 300, 300]);
    }
}
