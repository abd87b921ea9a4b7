//! Pairs the mentions of the gold with those of a run, one to one.

use goldlens_model::{Offset, Range};

/// Of mentions over one character, only so many are tried as a partner.
const MOST_TRIED: usize = 256;

/// Sorts in reading order. The number tells apart spans with the same ends, by their gaps and morphemes.
pub(super) type Place = ((Offset, Offset), u64);

/// For the gold and then the run, each mention's place in order, and its partner's position.
#[derive(Default)]
pub(super) struct Matching {
    pub places: [Vec<Place>; 2],
    pub partners: [Vec<Option<usize>>; 2],
    by_end: Vec<(Offset, usize, usize)>,
    open: [Vec<usize>; 2],
}

impl Matching {
    pub fn part_all(&mut self) {
        for (partners, places) in self.partners.iter_mut().zip(&self.places) {
            partners.clear();
            partners.resize(places.len(), None);
        }
    }

    pub fn range(&self, side: usize, at: usize) -> Range {
        let ((start, reversed_end), _) = self.places[side][at];
        Range { start, end: -reversed_end }
    }

    /// Pairs those that are still free and that `fit`: in the same place first and then, if `overlapping`, with
    /// words in common.
    pub fn pair(&mut self, overlapping: bool, fit: impl Fn(usize, usize) -> bool) {
        let mut from = 0;
        for (gold, place) in self.places[0].iter().enumerate() {
            from += self.places[1][from..].iter().take_while(|other| *other < place).count();
            let rivals = (from..).zip(&self.places[1][from..]).take_while(|(_, other)| *other == place);
            let mut rivals = rivals.take(MOST_TRIED).map(|(run, _)| run);
            if self.partners[0][gold].is_none()
                && let Some(run) = rivals.find(|run| self.partners[1][*run].is_none() && fit(gold, *run))
            {
                (self.partners[0][gold], self.partners[1][run]) = (Some(run), Some(gold));
            }
        }
        if overlapping && self.partners.iter().all(|partners| partners.contains(&None)) {
            self.pair_overlapping(fit);
        }
    }

    /// Whatever ends first takes the partner that ends first, which makes the most pairs.
    fn pair_overlapping(&mut self, fit: impl Fn(usize, usize) -> bool) {
        let (mut by_end, mut open) = (std::mem::take(&mut self.by_end), std::mem::take(&mut self.open));
        by_end.clear();
        for side in [0, 1] {
            let free = (0..self.places[side].len()).filter(|at| self.partners[side][*at].is_none());
            by_end.extend(free.map(|at| (self.range(side, at).end, side, at)));
            open[side].clear();
        }
        by_end.sort_unstable();
        let mut opened = [0; 2];
        for &(end, side, at) in &by_end {
            let (other, range) = (1 - side, self.range(side, at));
            if self.partners[side][at].is_some() {
                continue;
            }
            let begun = self.places[other].partition_point(|((start, _), _)| *start < end);
            open[other].extend(opened[other]..begun);
            opened[other] = begun;
            open[other].retain(|rival| {
                self.partners[other][*rival].is_none() && self.range(other, *rival).end >= end
            });
            open[other].truncate(MOST_TRIED);
            let fits = |rival: &usize| {
                range.overlaps(self.range(other, *rival))
                    && if side == 0 { fit(at, *rival) } else { fit(*rival, at) }
            };
            let rivals = open[other].iter().copied().filter(fits);
            if let Some(rival) = rivals.min_by_key(|rival| self.range(other, *rival).end) {
                (self.partners[side][at], self.partners[other][rival]) = (Some(rival), Some(at));
            }
        }
        (self.by_end, self.open) = (by_end, open);
    }
}
