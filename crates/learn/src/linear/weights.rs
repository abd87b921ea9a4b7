//! Weights that have been learnt.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Feature, Scorer};

type Row = (Feature, Vec<(u32, f32)>);

#[derive(Clone, Debug, Default)]
pub struct Weights {
    /// Each feature's stretch of `cells`.
    rows: FxHashMap<Feature, (u32, u32)>,
    cells: Vec<(u32, f32)>,
}

impl Weights {
    pub(super) fn of(mut rows: Vec<Row>) -> Weights {
        rows.retain(|(_, row)| !row.is_empty());
        let mut weights = Weights::default();
        weights.rows.reserve(rows.len());
        for (feature, row) in rows {
            let start = weights.cells.len() as u32;
            weights.cells.extend(row);
            weights.rows.insert(feature, (start, weights.cells.len() as u32));
        }
        weights
    }

    fn row(&self, (start, end): (u32, u32)) -> &[(u32, f32)] {
        &self.cells[start as usize..end as usize]
    }
}

impl Scorer for Weights {
    fn add_scores(&self, features: &[Feature], scores: &mut [f32]) {
        for &(class, weight) in
            features.iter().filter_map(|feature| self.rows.get(feature)).flat_map(|&row| self.row(row))
        {
            if let Some(score) = scores.get_mut(class as usize) {
                *score += weight;
            }
        }
    }
}

/// In the order of the features, so that equal weights give equal bytes.
impl Serialize for Weights {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut rows: Vec<_> = self.rows.iter().map(|(&feature, &row)| (feature, self.row(row))).collect();
        rows.sort_unstable_by_key(|&(feature, _)| feature);
        rows.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Weights {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Weights, D::Error> {
        Vec::deserialize(deserializer).map(Weights::of)
    }
}
