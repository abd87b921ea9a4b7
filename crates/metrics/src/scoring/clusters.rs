//! The clusters that links make across documents: B³ (Bagga and Baldwin 1998), B³+ as in TAC-KBP, and CEAF-m.

use std::collections::{HashMap, HashSet};

use goldlens_model::Range;

use super::mentions::Judged;
use super::{EntityMeasure, Scores};
use crate::measures::heaviest_edges;

/// Those of some mentions, as one measure sees them.
pub(super) struct Clusters {
    measure: EntityMeasure,
    /// By side and cluster.
    sizes: HashMap<(bool, u32), u32>,
    /// The mentions that a cluster of the gold and one of the run have rightly in common.
    shared: HashMap<[u32; 2], u32>,
}

impl Clusters {
    pub fn new<'a>(measure: EntityMeasure, mentions: impl Iterator<Item = &'a Judged>) -> Clusters {
        let mut clusters = Clusters { measure, sizes: HashMap::new(), shared: HashMap::new() };
        for (mention, credit) in mentions.filter_map(|mention| Some((mention, mention.credit(measure)?))) {
            *clusters.sizes.entry((mention.is_gold, mention.cluster)).or_default() += 1;
            if let Some(pair) = pair_of(mention).filter(|_| mention.is_gold && credit > 0.0) {
                *clusters.shared.entry(pair).or_default() += 1;
            }
        }
        if measure == EntityMeasure::CeafM {
            let edge = |(pair, size): (&[u32; 2], &u32)| (pair.map(|at| at as usize), i64::from(*size));
            let mut edges: Vec<_> = clusters.shared.iter().map(edge).collect();
            edges.sort_unstable();
            let best = heaviest_edges(&edges).into_iter();
            clusters.shared = best.map(|(pair, size)| (pair.map(|at| at as u32), size as u32)).collect();
        }
        clusters
    }

    /// What share of its credit a counted mention keeps.
    pub fn share(&self, mention: &Judged) -> f64 {
        let Some(shared) = pair_of(mention).and_then(|pair| self.shared.get(&pair)) else { return 0.0 };
        match self.measure {
            EntityMeasure::CeafM => 1.0,
            _ => f64::from(*shared) / f64::from(self.sizes[&(mention.is_gold, mention.cluster)]),
        }
    }
}

/// The gold's cluster, and the run's.
fn pair_of(mention: &Judged) -> Option<[u32; 2]> {
    let rival = mention.rival?;
    Some(if mention.is_gold { [mention.cluster, rival] } else { [rival, mention.cluster] })
}

/// The gold's mentions that were found, and are not in the run's cluster that goes best with theirs.
pub(super) fn strays(scores: &Scores) -> HashSet<(u64, Range)> {
    if scores.has_links != [true; 2] {
        return HashSet::new();
    }
    let clusters = &Clusters::new(EntityMeasure::CeafM, scores.judged.iter());
    let strays = scores.documents.iter().flat_map(|document| {
        let found =
            scores.judged[document.judged.clone()].iter().filter(|it| it.is_gold && it.rival.is_some());
        found.filter(|mention| clusters.share(mention) == 0.0).map(|mention| (document.lot, mention.range))
    });
    strays.collect()
}
