//! Weights that have been learnt.

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Feature, Scorer, Weights};

/// A class and its weights.
pub(super) type Cell<const LANES: usize> = (u32, [f32; LANES]);

#[derive(Clone, Debug, Default)]
pub struct LaneWeights<const LANES: usize> {
    /// Each feature's stretch of `cells`, which is in order of class.
    pub(super) rows: FxHashMap<Feature, (u32, u32)>,
    pub(super) cells: Vec<Cell<LANES>>,
}

impl<const LANES: usize> LaneWeights<LANES> {
    pub(super) fn of<Row: IntoIterator<Item = Cell<LANES>>>(
        rows: impl IntoIterator<Item = (Feature, Row)>,
    ) -> Self {
        let mut cells = Vec::new();
        let stretches = rows.into_iter().filter_map(|(feature, row)| {
            let start = cells.len();
            cells.extend(row);
            (cells.len() > start).then_some((feature, (start as u32, cells.len() as u32)))
        });
        let rows = stretches.collect::<Vec<_>>().into_iter().collect();
        LaneWeights { rows, cells }
    }

    fn row(&self, (start, end): (u32, u32)) -> &[Cell<LANES>] {
        &self.cells[start as usize..end as usize]
    }

    /// Adds to each class's scores.
    pub fn add_lanes(&self, features: &[Feature], scores: &mut [[f32; LANES]]) {
        const AT_ONCE: usize = 32;
        for features in features.chunks(AT_ONCE) {
            // Rows are found, and then touched, before any is summed, so that their cache misses overlap.
            let (mut rows, mut count) = ([(0, 0); AT_ONCE], 0);
            for &row in features.iter().filter_map(|feature| self.rows.get(feature)) {
                rows[count] = row;
                count += 1;
            }
            let firsts = rows[..count].iter().filter_map(|row| self.cells.get(row.0 as usize));
            std::hint::black_box(firsts.fold(0, |touched, cell| touched ^ cell.0));
            for &row in &rows[..count] {
                for &(class, weights) in self.row(row) {
                    if let Some(scores) = scores.get_mut(class as usize) {
                        *scores = sum(*scores, weights);
                    }
                }
            }
        }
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
        let mut rows: Vec<_> = self.rows.iter().map(|(&feature, &row)| (feature, self.row(row))).collect();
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
