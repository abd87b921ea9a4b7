//! Stratified samples and splits. They follow from the seed and the documents, never from the order of adding.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::lots::Lots;

/// Such as a partition, a language and a genre. Sizes are shared out level by level, so each stratum is within
/// one document of its share of the level above.
pub type Stratum = Vec<String>;

/// The documents to draw from. `Id` is the caller's handle, and plays no part in the draw.
pub struct DocumentPool<Id> {
    lots: Lots,
    strata: BTreeMap<Stratum, Vec<Entry<Id>>>,
}

struct Entry<Id> {
    id: Id,
    lot: u64,
    text: u64,
}

impl<Id: Copy> DocumentPool<Id> {
    /// Draws with one seed are unrelated where their purposes differ.
    pub fn new(seed: u32, purpose: &str) -> DocumentPool<Id> {
        DocumentPool { lots: Lots::new(seed, purpose), strata: BTreeMap::new() }
    }

    /// `name` is unique, and `text` is the text or its digest. All strata have the same number of levels.
    pub fn add(&mut self, id: Id, name: &str, text: &[u8], stratum: Stratum) {
        let entry = Entry { id, lot: self.lots.of(name.as_bytes()), text: self.lots.of(text) };
        self.strata.entry(stratum).or_default().push(entry);
    }

    pub fn documents(&self) -> usize {
        self.strata.values().map(Vec::len).sum()
    }

    /// Exactly `size` documents, or all if there are fewer.
    pub fn sample(mut self, size: usize) -> Vec<Id> {
        let quotas = self.quotas(size.min(self.documents()), &self.sizes());
        let strata = self.strata.values_mut().zip(quotas).flat_map(|(entries, quota)| {
            entries.sort_unstable_by_key(|entry| (entry.lot, entry.text));
            entries[..quota].iter().map(|entry| entry.id)
        });
        strata.collect()
    }

    /// Puts every document on one side, in proportion to `weights`, of which one at least is above zero.
    /// Identical texts stay together, and only they can move a side from its exact size.
    pub fn split(mut self, weights: &[usize]) -> Vec<Vec<Id>> {
        let totals = largest_remainder(self.documents(), weights, |side| side as u64);
        // The small sides go first, since a document more or less matters most to them.
        let mut order: Vec<usize> = (0..weights.len()).collect();
        order.sort_by_key(|side| totals[*side]);
        let (mut left, mut room) = (self.sizes(), vec![Vec::new(); weights.len()]);
        for &side in &order {
            room[side] = self.quotas(totals[side], &left);
            left.iter_mut().zip(&room[side]).for_each(|(left, taken)| *left -= taken);
        }

        let strata = self.strata.values().enumerate();
        let mut entries: Vec<(usize, &Entry<Id>)> =
            strata.flat_map(|(stratum, entries)| entries.iter().map(move |entry| (stratum, entry))).collect();
        entries.sort_unstable_by_key(|(stratum, entry)| (entry.text, *stratum, entry.lot));
        let mut texts: Vec<_> = entries.chunk_by(|a, b| a.1.text == b.1.text).collect();
        texts.sort_by_key(|copies| Reverse(copies.len()));

        let mut sides = vec![Vec::new(); weights.len()];
        for copies in texts {
            // A side's room in the copies' strata, and how many of them it would have no room for.
            let fit = |room: &Vec<usize>| {
                copies.chunk_by(|a, b| a.0 == b.0).fold((0, 0), |(free, over), alike| {
                    (free + room[alike[0].0], over + alike.len().saturating_sub(room[alike[0].0]))
                })
            };
            let fits: Vec<(usize, usize)> = room.iter().map(fit).collect();
            let least = fits.iter().map(|(_, over)| *over).min().unwrap_or(0);
            let chances: Vec<usize> =
                fits.iter().map(|&(free, over)| free * usize::from(over == least)).collect();
            let side = pick(&mut self.lots, &chances).unwrap_or(order[order.len() - 1]);
            for (stratum, entry) in copies {
                room[side][*stratum] = room[side][*stratum].saturating_sub(1);
                sides[side].push(entry.id);
            }
        }
        sides
    }

    fn sizes(&self) -> Vec<usize> {
        self.strata.values().map(Vec::len).collect()
    }

    /// How many of `total` each stratum gives, when they hold `sizes`.
    fn quotas(&self, total: usize, sizes: &[usize]) -> Vec<usize> {
        let strata: Vec<(&Stratum, usize)> = self.strata.keys().zip(sizes.iter().copied()).collect();
        self.share_out(total, &strata, 0)
    }

    fn share_out(&self, total: usize, strata: &[(&Stratum, usize)], level: usize) -> Vec<usize> {
        if strata.len() <= 1 {
            return vec![total; strata.len()];
        }
        let groups: Vec<_> = strata.chunk_by(|a, b| a.0.get(level) == b.0.get(level)).collect();
        let sizes: Vec<usize> = groups.iter().map(|group| group.iter().map(|(_, size)| size).sum()).collect();
        let lot = |group: usize| self.lots.of(groups[group][0].0.join("\n").as_bytes());
        let totals = largest_remainder(total, &sizes, lot);
        groups.iter().zip(totals).flat_map(|(group, total)| self.share_out(total, group, level + 1)).collect()
    }
}

/// Whole numbers in proportion to `weights` that add up to `total`. Of equal remainders, the lower `lot` wins.
fn largest_remainder(total: usize, weights: &[usize], lot: impl Fn(usize) -> u64) -> Vec<usize> {
    let sum = weights.iter().sum::<usize>().max(1) as u128;
    let scaled = |position: usize| total as u128 * weights[position] as u128;
    let mut shares: Vec<usize> =
        (0..weights.len()).map(|position| (scaled(position) / sum) as usize).collect();
    let mut order: Vec<usize> = (0..weights.len()).collect();
    order.sort_by_cached_key(|position| (Reverse(scaled(*position) % sum), lot(*position)));
    let left = total - shares.iter().sum::<usize>();
    order.into_iter().take(left).for_each(|position| shares[position] += 1);
    shares
}

/// A position, drawn in proportion to its chances, if any has one.
fn pick(lots: &mut Lots, chances: &[usize]) -> Option<usize> {
    let (drawn, mut reached) = (lots.below(chances.iter().sum()), 0);
    chances.iter().position(|chance| {
        reached += chance;
        drawn < reached
    })
}
