//! Which waiting unit a person gets.

use std::cmp::Reverse;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use sha2::{Digest, Sha256};

use super::{AccountId, People, Queue};
use crate::db::from_columns;

/// Documents whose units are shuffled together.
const WINDOW: i64 = 32;
/// A pair may run this far ahead of a person's rarest pairing before it is avoided.
const PAIR_SLACK: i64 = 2;
/// Nobody passes half-done units over once this many by one person have piled up.
const BACKLOG: i64 = 8;

/// Units that wait in the same way, and so are all open to the same people.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Bucket {
    pub queue: Queue,
    pub priority: i64,
    pub batch: i64,
    pub language: String,
    pub people: People,
    pub units: i64,
}
from_columns!(Bucket { queue, priority, batch, language, people, units });

/// Another annotator, as seen by the one who asks for work.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Colleague {
    pub account: AccountId,
    /// Units that the two have shared.
    pub met: i64,
    pub is_working: bool,
}
from_columns!(Colleague { account, met, is_working });

pub(crate) fn needs_colleagues(buckets: &[Bucket]) -> bool {
    buckets.len() > 1 && buckets[0].queue == Queue::HalfDone
}

/// Picks from the buckets that a person may take, which come sorted by queue, priority and batch.
///
/// Always taking a half-done unit would lock people who work in step into fixed pairs. So a partner who has
/// been met too often is passed over for a fresh unit, which leaves their unit to someone else. That grows less
/// likely as half-done units pile up, as they do beside a slow colleague. It is left to chance, seeded by the
/// number of the `claim`, since people in step would fall into fixed pairs at any fixed limit too.
pub(crate) fn choose<'a>(buckets: &'a [Bucket], colleagues: &[Colleague], claim: i64) -> Option<&'a Bucket> {
    let first = buckets.first()?;
    let mut chance = StdRng::seed_from_u64(claim.unsigned_abs());
    let equals =
        buckets.iter().take_while(|bucket| (bucket.queue, bucket.priority) == (first.queue, first.priority));
    match first.queue {
        Queue::Fresh => fresh(buckets, &mut chance),
        Queue::HalfDone => {
            let met = |bucket: &&Bucket| {
                let partner =
                    colleagues.iter().find(|colleague| Some(&colleague.account) == bucket.people.0.first());
                partner.map_or(0, |partner| partner.met)
            };
            let rarest = colleagues
                .iter()
                .filter(|colleague| colleague.is_working)
                .map(|colleague| colleague.met)
                .min();
            let least_met = equals.clone().min_by_key(met)?;
            let longest_pile = equals.map(|bucket| bucket.units).max()?;
            let is_due = rarest.is_none_or(|rarest| met(&least_met) <= rarest + PAIR_SLACK)
                || chance.random_range(0..BACKLOG) < longest_pile;
            fresh(buckets, &mut chance)
                .filter(|fresh| !is_due && fresh.priority >= first.priority)
                .or(Some(least_met))
        }
        _ => equals.min_by_key(|bucket| (bucket.batch, Reverse(bucket.units))),
    }
}

/// The first batch's fresh units: those that someone has skipped, and then its languages in proportion.
fn fresh<'a>(buckets: &'a [Bucket], chance: &mut StdRng) -> Option<&'a Bucket> {
    let first = buckets.iter().find(|bucket| bucket.queue == Queue::Fresh)?;
    let is_alike = |bucket: &&Bucket| {
        (bucket.queue, bucket.batch, &bucket.people) == (first.queue, first.batch, &first.people)
    };
    let languages: Vec<&Bucket> = buckets.iter().filter(is_alike).collect();
    languages.choose_weighted(chance, |bucket| bucket.units).ok().copied()
}

/// A unit's place in its batch's order: its document's place, moved on by a seeded part of the window.
pub(crate) fn rank(seed: i64, document_position: i64, document_id: &str, unit_position: usize) -> i64 {
    const STEPS: i64 = 1 << 16;
    let digest = Sha256::new()
        .chain_update(seed.to_le_bytes())
        .chain_update((unit_position as u64).to_le_bytes())
        .chain_update(document_id)
        .finalize();
    let jitter = i64::from(u32::from_le_bytes([digest[0], digest[1], digest[2], digest[3]]));
    document_position * STEPS + jitter % (WINDOW * STEPS)
}

/// A number that looks random, and is always the same for one project, purpose and subject.
pub(crate) fn draw(seed: i64, purpose: &str, subject: i64) -> u32 {
    let digest = Sha256::new()
        .chain_update(seed.to_le_bytes())
        .chain_update(subject.to_le_bytes())
        .chain_update(purpose)
        .finalize();
    u32::from_le_bytes([digest[0], digest[1], digest[2], digest[3]])
}

#[cfg(test)]
mod tests;
