//! Patterns split a mention by its shape and the word lists alone. Which of them apply depends on the
//! mention's kind: a comma means one thing in a place and another in a person.

mod persons;
mod places;
mod works;

use goldlens_model::Range;

use crate::Source;
use crate::labels::Kind;
use crate::words::Words;

#[derive(Clone, Debug)]
pub(crate) struct Split {
    pub source: Source,
    pub head: Range,
    /// The other parts.
    pub pieces: Vec<(Range, Kind)>,
}

pub(crate) fn split(words: &Words, kind: Kind) -> Option<Split> {
    let split = match kind {
        Kind::Person => persons::titles(words),
        Kind::Place => places::place_list(words),
        Kind::Organisation => places::institution(words),
        Kind::Work => {
            works::subtitle(words).or_else(|| works::possessive(words)).or_else(|| works::hero(words))
        }
        Kind::Event | Kind::Role | Kind::Other => None,
    };
    split.filter(|split| !split.pieces.is_empty())
}
