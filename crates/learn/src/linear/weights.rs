//! Weights that have been learnt.

use std::hint::black_box;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::rows::{Row, Rows};
use super::{Feature, Scorer, Weights};

/// A class and its weights.
pub(super) type Cell<const LANES: usize> = (u32, [f32; LANES]);

#[derive(Clone, Debug, Default)]
pub struct LaneWeights<const LANES: usize> {
    /// Each feature's stretch of `cells`, which is in order of class.
    pub(super) rows: Rows,
    pub(super) cells: Vec<Cell<LANES>>,
}

impl<const LANES: usize> LaneWeights<LANES> {
    pub(super) fn of<Cells: IntoIterator<Item = Cell<LANES>>>(
        rows: impl IntoIterator<Item = (Feature, Cells)>,
    ) -> Self {
        let mut cells = Vec::new();
        let stretches = rows.into_iter().filter_map(|(feature, row)| {
            let start = cells.len();
            cells.extend(row);
            (cells.len() > start).then_some((feature, (start as u32, cells.len() as u32)))
        });
        let stretches: Vec<_> = stretches.collect();
        LaneWeights { rows: Rows::of(stretches.len(), stretches), cells }
    }

    fn row(&self, (start, end): Row) -> &[Cell<LANES>] {
        &self.cells[start as usize..end as usize]
    }

    /// Adds to each class's scores.
    pub fn add_lanes(&self, features: &[Feature], scores: &mut [[f32; LANES]]) {
        const AT_ONCE: usize = 64;
        for features in features.chunks(AT_ONCE) {
            self.rows.fetch(features);
            let (mut rows, mut count) = ([(0, 0); AT_ONCE], 0);
            for &feature in features {
                rows[count] = self.rows.get(feature);
                count += usize::from(rows[count].1 != 0);
            }
            // Likewise each row's ends are read before any row is summed.
            let ends = |&(start, end): &Row| self.cells[start as usize].0 ^ self.cells[end as usize - 1].0;
            black_box(rows[..count].iter().map(ends).fold(0, |read, ends| read ^ ends));
            for &row in &rows[..count] {
                for &(class, weights) in self.row(row) {
                    if let Some(scores) = scores.get_mut(class as usize) {
                        *scores = sum(*scores, weights);
                    }
                }
            }
        }
    }

    /// The first class's scores, the quickest way for a few features that are in the cache.
    #[inline]
    pub fn first_lanes(&self, features: &[Feature]) -> [f32; LANES] {
        let firsts = features.iter().filter_map(|&feature| self.row(self.rows.get(feature)).first());
        firsts.filter(|cell| cell.0 == 0).fold([0.0; LANES], |all, cell| sum(all, cell.1))
    }
}

#[inline(always)]
pub(super) fn sum<const LANES: usize>(mut first: [f32; LANES], second: [f32; LANES]) -> [f32; LANES] {
    for lane in 0..LANES {
        first[lane] += second[lane];
    }
    first
}

impl Scorer for Weights {
    fn add_scores(&self, features: &[Feature], scores: &mut [f32]) {
        self.add_lanes(features, scores.as_chunks_mut().0);
    }
}

/// In the order of the features, so that equal weights give equal bytes.
impl<const LANES: usize> Serialize for LaneWeights<LANES>
where
    [f32; LANES]: Serialize,
{
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut rows: Vec<_> = self.rows.iter().map(|(feature, row)| (feature, self.row(row))).collect();
        rows.sort_unstable_by_key(|&(feature, _)| feature);
        rows.serialize(serializer)
    }
}

impl<'de, const LANES: usize> Deserialize<'de> for LaneWeights<LANES>
where
    [f32; LANES]: DeserializeOwned,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::<(Feature, Vec<Cell<LANES>>)>::deserialize(deserializer).map(Self::of)
    }
}
