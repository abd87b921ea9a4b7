//! A model for text that has the layers which the training data had, and another for bare text.

use std::ops::Range as Shares;

use goldlens_model::{Document, LayerKind, Range};
use serde::{Deserialize, Serialize};

use crate::sentences::{Depth, inside};
use crate::training::{Failure, Training};

/// The layers that a model reads.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Bases {
    pub morphology: bool,
    pub tree: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Views<T> {
    rich: Option<(Bases, T)>,
    bare: T,
}

/// A document, and the ranges of it to learn from.
pub type Covered<'a> = (&'a Document, Vec<Range>);

impl Bases {
    pub fn depth(self) -> Depth {
        match (self.tree, self.morphology) {
            (true, _) => Depth::Dependencies,
            (_, true) => Depth::Morphology,
            _ => Depth::Tokens,
        }
    }

    /// Whether each of them has most of the words in the ranges.
    fn are_in(self, document: &Document, ranges: &[Range]) -> bool {
        let has = |kind: LayerKind| {
            let spans =
                document.layers.get(kind.name()).into_iter().flat_map(|layer| &layer.annotation.spans);
            spans.filter(|span| lies_in(ranges, span.range())).count() * 2 > tokens(document, ranges)
        };
        (!self.morphology || has(LayerKind::Morphology)) && (!self.tree || has(LayerKind::Dependencies))
    }
}

/// `ranges` are in order.
pub fn lies_in(ranges: &[Range], range: Range) -> bool {
    ranges
        .get(ranges.partition_point(|known| known.end < range.end))
        .is_some_and(|known| known.contains(range))
}

fn tokens(document: &Document, ranges: &[Range]) -> usize {
    ranges.iter().map(|&range| inside(&document.tokens, range, |token| *token).len()).sum()
}

/// A part of a stretch of the progress.
pub fn part(shares: &Shares<f64>, from: f64, to: f64) -> Shares<f64> {
    let at = |share: f64| shares.start + share * (shares.end - shares.start);
    at(from)..at(to)
}

impl<T> Views<T> {
    /// The rich one is learnt where at least half of the text has the same base layers.
    pub fn train(
        training: &mut Training,
        kind: LayerKind,
        learn: impl Fn(&mut Training, Shares<f64>, &[&Covered], Bases) -> Result<T, Failure>,
    ) -> Result<Views<T>, Failure> {
        let all: Vec<Covered> = (training.documents.iter())
            .filter_map(|document| {
                let covered = document.layers.get(kind.name())?.covered.clone();
                Some((document, covered.unwrap_or_else(|| vec![Range::of(&document.text)])))
            })
            .collect();
        let all: Vec<&Covered> = all.iter().collect();
        let size = |some: &[&Covered]| some.iter().map(|(it, ranges)| tokens(it, ranges)).sum::<usize>();
        let rich = [(true, true), (false, true), (true, false)].into_iter().find_map(|(morphology, tree)| {
            let bases = Bases { morphology, tree };
            let some: Vec<_> = all.iter().copied().filter(|(it, ranges)| bases.are_in(it, ranges)).collect();
            (size(&some) * 2 >= size(&all)).then_some((bases, some))
        });
        let rich = match rich {
            Some((bases, some)) => Some((bases, learn(training, 0.0..0.5, &some, bases)?)),
            None => None,
        };
        let done = if rich.is_some() { 0.5 } else { 0.0 };
        Ok(Views { rich, bare: learn(training, done..1.0, &all, Bases::default())? })
    }

    pub fn choose(&self, document: &Document, within: Range) -> (Bases, &T) {
        match &self.rich {
            Some((bases, rich)) if bases.are_in(document, &[within]) => (*bases, rich),
            _ => (Bases::default(), &self.bare),
        }
    }
}
