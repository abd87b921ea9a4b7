//! Seeded chance. A seed must give the same sets in every version of Goldlens, which no library promises.

/// SplitMix64 (Steele, Lea and Flood 2014).
pub(crate) struct Lots(u64);

impl Lots {
    /// Lots of different purposes are unrelated, so one seed can serve a sample and then its split.
    pub fn new(seed: u32, purpose: &str) -> Lots {
        Lots(Lots(seed.into()).of(purpose.as_bytes()))
    }

    /// The lot of a name, whatever else is drawn for.
    pub fn of(&self, name: &[u8]) -> u64 {
        name.iter().fold(Lots(self.0).draw(), |state, byte| Lots(state ^ u64::from(*byte)).draw())
    }

    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.draw()) * bound as u128) >> 64) as usize
    }

    /// Brings `count` random items to the front.
    pub fn shuffle_front<T>(&mut self, items: &mut [T], count: usize) {
        for position in 0..count {
            items.swap(position, position + self.below(items.len() - position));
        }
    }

    fn draw(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }
}
