//! The assignment problem on a sparse graph, by shortest augmenting paths. A search follows edges only, so it
//! never leaves its connected component, and a long document costs no more than its tangled chains do.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A row, and what it costs to give it a column.
type Bid = (usize, i64);

#[derive(Clone, Default)]
struct Column {
    holder: Option<Bid>,
    /// Keeps every reduced cost from being negative.
    potential: i64,
    /// The last search that settled it, from 1.
    settled_in: usize,
    /// In that search, the bid that reached it.
    reached_by: Bid,
}

pub(super) fn heaviest_matching(edges: &[([usize; 2], i64)]) -> i64 {
    heaviest_edges(edges).iter().map(|(_, weight)| weight).sum()
}

/// The heaviest set of edges that share no end. Edges are `([row, column], weight)`, in order of row.
pub(crate) fn heaviest_edges(edges: &[([usize; 2], i64)]) -> Vec<([usize; 2], i64)> {
    let rows: Vec<_> = edges.chunk_by(|a, b| a.0[0] == b.0[0]).collect();
    // After the real columns, each row has one of its own, for staying unmatched.
    let real = edges.iter().map(|([_, column], _)| column + 1).max().unwrap_or(0);
    let mut columns = vec![Column::default(); real + rows.len()];
    let mut column_of = vec![0; rows.len()];
    let (mut queue, mut settled) = (BinaryHeap::new(), Vec::new());
    for start in 0..rows.len() {
        let (search, mut row, mut base) = (start + 1, start, 0);
        queue.clear();
        let (mut free, shortest) = 'search: loop {
            let offers = rows[row].iter().map(|&([_, column], weight)| (column, -weight));
            for (position, cost) in offers.chain([(real + row, 0)]) {
                let column = &columns[position];
                if column.settled_in != search {
                    let distance = base + cost - column.potential;
                    queue.push(Reverse((distance, column.holder.is_some(), position, (row, cost))));
                }
            }
            while let Some(Reverse((distance, _, position, bid))) = queue.pop() {
                let column = &mut columns[position];
                if std::mem::replace(&mut column.settled_in, search) != search {
                    column.reached_by = bid;
                    let Some((holder, cost)) = column.holder else { break 'search (position, distance) };
                    settled.push((position, distance));
                    (row, base) = (holder, distance - cost + column.potential);
                    break;
                }
            }
        };
        for (position, distance) in settled.drain(..) {
            columns[position].potential += distance - shortest;
        }
        loop {
            let bid = columns[free].reached_by;
            columns[free].holder = Some(bid);
            free = std::mem::replace(&mut column_of[bid.0], free);
            if bid.0 == start {
                break;
            }
        }
    }
    let held = (0..real).filter_map(|column| Some((column, columns[column].holder?)));
    held.map(|(column, (row, cost))| ([rows[row][0].0[0], column], -cost)).collect()
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn by_trying_all(edges: &[([usize; 2], i64)]) -> i64 {
        let Some((&([row, column], weight), rest)) = edges.split_first() else { return 0 };
        let apart: Vec<_> =
            rest.iter().copied().filter(|(ends, _)| ends[0] != row && ends[1] != column).collect();
        by_trying_all(rest).max(weight + by_trying_all(&apart))
    }

    #[test]
    fn no_other_matching_is_heavier() {
        let mut random = rand::rngs::StdRng::seed_from_u64(2005);
        for _ in 0..500 {
            let weighed = (0..30).map(|cell| ([cell / 5, cell % 5], random.random_range(-8..8)));
            let edges: Vec<_> = weighed.filter(|(_, weight)| *weight > 0).collect();
            assert_eq!(heaviest_matching(&edges), by_trying_all(&edges), "{edges:?}");
        }
    }
}
