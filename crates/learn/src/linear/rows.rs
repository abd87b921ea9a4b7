//! Finds a feature's weights. Scoring mostly waits for memory, and unlike a general map this table needs one read
//! for a feature, which can be started early.

use super::Feature;

/// A stretch of cells.
pub type Row = (u32, u32);

/// Open addressing, at most half full. A slot is free while its row ends at 0.
#[derive(Clone, Debug)]
pub struct Rows {
    slots: Vec<(Feature, Row)>,
    count: usize,
}

impl Default for Rows {
    fn default() -> Rows {
        Rows::with_room(0)
    }
}

impl Rows {
    fn with_room(count: usize) -> Rows {
        Rows { slots: vec![(0, (0, 0)); (2 * count).max(16).next_power_of_two()], count: 0 }
    }

    /// None of the rows is empty.
    pub fn of(room: usize, rows: impl IntoIterator<Item = (Feature, Row)>) -> Rows {
        let mut table = Rows::with_room(room);
        rows.into_iter().for_each(|(feature, row)| table.set(feature, row));
        table
    }

    #[inline]
    fn home(&self, feature: Feature) -> usize {
        (feature.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize & (self.slots.len() - 1)
    }

    /// The feature's slot, or the free one that it would take.
    #[inline]
    fn place(&self, feature: Feature) -> usize {
        let mut at = self.home(feature);
        while self.slots[at].0 != feature && self.slots[at].1.1 != 0 {
            at = (at + 1) & (self.slots.len() - 1);
        }
        at
    }

    /// Reads the features' slots all at once, so that their cache misses overlap.
    #[inline]
    pub fn fetch(&self, features: &[Feature]) {
        std::hint::black_box(
            features.iter().fold(0, |read, &feature| read ^ self.slots[self.home(feature)].0),
        );
    }

    /// Empty for a feature that has none.
    #[inline]
    pub fn get(&self, feature: Feature) -> Row {
        self.slots[self.place(feature)].1
    }

    /// The row is not empty.
    pub fn set(&mut self, feature: Feature, row: Row) {
        let at = self.place(feature);
        self.count += usize::from(self.slots[at].1.1 == 0);
        self.slots[at] = (feature, row);
        if 2 * self.count > self.slots.len() {
            *self = Rows::of(self.count, self.iter());
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Feature, Row)> {
        self.slots.iter().copied().filter(|(_, row)| row.1 != 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_the_latest_row_of_each_feature_as_it_grows() {
        let rows = Rows::of(0, (0..2000).map(|number| (u64::from(number % 1000), (number, number + 1))));
        assert!((0..1000).all(|number| rows.get(number.into()) == (number + 1000, number + 1001)));
        assert_eq!((rows.get(1000), rows.iter().count()), ((0, 0), 1000));
    }
}
