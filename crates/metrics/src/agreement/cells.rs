//! The cells of the confusion matrix. Annotators change from unit to unit, so the matrix has no first and
//! second person: PER against ORG is the same cell as ORG against PER.

use goldlens_model::{LabelId, Range};
use serde::{Deserialize, Serialize};

use super::counts::{Counts, Kind, NO_LABEL, UnitCounts};
use super::marking::{Marking, Mention};
use super::matching::Matching;

/// What the other person did with a mention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum CellKind {
    /// The same words and label.
    Same,
    /// Another label, on the same or on overlapping words.
    Label,
    /// The same label, with other boundaries.
    Boundary,
    NotMarked,
    /// The same words and label, with another link, head or antecedent. These count as `same` too.
    Link,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cell {
    pub(super) kind: CellKind,
    pub(super) label: LabelId,
    /// The higher of the two labels, where they differ.
    pub(super) other: LabelId,
}

impl CellKind {
    pub(super) fn numbered(number: u32) -> Option<CellKind> {
        use CellKind::*;
        [Same, Label, Boundary, NotMarked, Link].get(number as usize).copied()
    }
}

impl Cell {
    /// `other` matters only where the labels differ.
    pub fn new(kind: CellKind, label: LabelId, other: LabelId) -> Cell {
        match kind {
            CellKind::Label => Cell { kind, label: label.min(other), other: label.max(other) },
            _ => Cell { kind, label, other: NO_LABEL },
        }
    }

    /// Tells the cell from every other, and can be stored.
    pub fn number(self) -> i64 {
        i64::from(self.label) << 24 | i64::from(self.detail())
    }

    /// The text of the mentions that fall into this cell, in order.
    pub fn places(self, versions: &[Marking]) -> Vec<Range> {
        let mut places = Vec::new();
        for (position, first) in versions.iter().enumerate() {
            for second in &versions[position + 1..] {
                let matching = Matching::new([first, second]);
                let inside = matching.cells().filter(|(cell, _)| *cell == self);
                places.extend(inside.flat_map(|(_, pair)| pair.map(|mention| mention.place.range)));
            }
        }
        places.sort();
        places.dedup();
        places
    }

    pub(super) fn count(self, counts: &mut UnitCounts) {
        counts.add_cell(self.label, self.detail());
    }

    fn detail(self) -> u32 {
        self.other << 3 | self.kind as u32
    }
}

impl Counts {
    /// The cells that hold anything, each with its pairs of mentions.
    pub fn cells(&self) -> impl Iterator<Item = (Cell, u64)> {
        self.of_kind(Kind::Cell).iter().filter_map(|(key, count)| {
            let kind = CellKind::numbered(key.detail() % 8)?;
            Some((Cell { kind, label: key.label(), other: key.detail() >> 3 }, count.unsigned_abs()))
        })
    }
}

impl<'a> Matching<'a> {
    /// A mention that stands alone is given twice.
    pub fn cells(&self) -> impl Iterator<Item = (Cell, [&'a Mention; 2])> {
        let of = |kind| move |pair: &[&'a Mention; 2]| (Cell::new(kind, pair[0].label, pair[1].label), *pair);
        let relinked = self.exact.iter().filter(|pair| links_agree(pair) == Some(false));
        (self.exact.iter().map(of(CellKind::Same)))
            .chain(relinked.map(of(CellKind::Link)))
            .chain(self.overlapping.iter().map(of(CellKind::Boundary)))
            .chain(self.relabelled.iter().map(of(CellKind::Label)))
            .chain(self.alone.iter().map(move |mention| of(CellKind::NotMarked)(&[*mention; 2])))
    }
}

/// `None` where neither has a link.
pub(super) fn links_agree([a, b]: &[&Mention; 2]) -> Option<bool> {
    (!a.entities.is_empty() || !b.entities.is_empty())
        .then(|| a.entities.iter().any(|entity| b.entities.contains(entity)))
}
