//! What the desks and whoever watches them share, while they work.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Error, Result, ensure};

const PATIENCE: Duration = Duration::from_secs(240);

#[derive(Default)]
pub struct Shift {
    pub submissions: AtomicUsize,
    /// Requests that got no answer, or 503, and were sent again.
    pub retries: AtomicUsize,
    times: Mutex<Vec<Duration>>,
    failure: Mutex<Option<Error>>,
    is_over: AtomicBool,
}

impl Shift {
    /// Asks at each `pause`. Fails if a desk has, or if it takes minutes.
    pub fn wait_until(
        &self,
        what: &str,
        pause: Duration,
        mut is_so: impl FnMut() -> Result<bool>,
    ) -> Result<()> {
        let start = Instant::now();
        while !is_so()? {
            ensure!(!self.is_over() && start.elapsed() < PATIENCE, "gave up waiting until {what}");
            std::thread::sleep(pause);
        }
        Ok(())
    }

    pub fn wait_for_submissions(&self, count: usize) -> Result<()> {
        let has_enough = || Ok(self.submissions.load(Relaxed) >= count);
        self.wait_until(&format!("{count} units are submitted"), Duration::from_millis(1), has_enough)
    }

    /// How long each request took, of those answered since this was last called.
    pub fn take_times(&self) -> Vec<Duration> {
        std::mem::take(&mut locked(&self.times))
    }

    pub(super) fn add_time(&self, time: Duration) {
        locked(&self.times).push(time);
    }

    /// The first failure ends the shift, and is the one that is reported.
    pub(super) fn note<T>(&self, outcome: Result<T>) -> Option<T> {
        let keep = |error| {
            locked(&self.failure).get_or_insert(error);
            self.end();
        };
        outcome.map_err(keep).ok()
    }

    pub(super) fn first_failure(&self) -> Result<()> {
        locked(&self.failure).take().map_or(Ok(()), Err)
    }

    pub(super) fn end(&self) {
        self.is_over.store(true, Relaxed);
    }

    pub(super) fn is_over(&self) -> bool {
        self.is_over.load(Relaxed)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
