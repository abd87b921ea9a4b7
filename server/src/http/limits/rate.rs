//! A rate for each of any number of senders, in fixed memory and without a lock.

use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

/// Senders whose hashes meet share an allowance. The hash is keyed, so nobody can choose whom they meet.
const SLOTS: usize = 4096;
const SECOND: u64 = 1_000_000_000;

pub struct Rate {
    /// For each slot, the nanosecond up to which its requests have used their allowance.
    spent_until: Box<[AtomicU64]>,
    cost: u64,
    hasher: RandomState,
    start: Instant,
}

impl Rate {
    pub fn new(per_second: u32) -> Rate {
        Rate {
            spent_until: (0..SLOTS).map(|_| AtomicU64::new(0)).collect(),
            cost: SECOND / u64::from(per_second),
            hasher: RandomState::new(),
            start: Instant::now(),
        }
    }

    /// A second's worth may come at once.
    pub fn admits(&self, sender: impl Hash) -> bool {
        let now = self.start.elapsed().as_nanos() as u64;
        let slot = &self.spent_until[self.hasher.hash_one(sender) as usize % SLOTS];
        let spend = |until: u64| Some(until.max(now) + self.cost).filter(|until| *until <= now + SECOND);
        slot.fetch_update(Relaxed, Relaxed, spend).is_ok()
    }
}
