//! A document's covered dropped words, with the text that they may point into.

use goldlens_model::{Annotation, LayerKind, Offset, Range};
use rustc_hash::FxHashMap;

use super::REACH;
use crate::coreference::passage::{Passage, Phrase, Shape};
use crate::coreference::views::{Bases, Covered, lies_in};

pub struct Lesson<'a> {
    pub passage: Passage,
    /// The covered words that may be predicates.
    pub covered: Vec<usize>,
    /// In order.
    pub dropped: Vec<Dropped<'a>>,
}

pub struct Dropped<'a> {
    pub predicate: usize,
    pub label: &'a str,
    /// `None` where it has no arc, or one that leads out of reach.
    pub answer: Option<Answer<'a>>,
}

#[derive(Clone, Copy)]
pub enum Answer<'a> {
    Referent(&'a str),
    Words(Phrase, Range),
}

/// The ranges, each after its context. A sentence is cut where the two meet.
pub fn with_context(ranges: &[Range]) -> Vec<Range> {
    let (mut all, mut reached) = (Vec::new(), Offset::ZERO);
    for &range in ranges {
        all.extend([Range { start: reached.max(range.start - REACH), end: range.start }, range]);
        reached = range.end;
    }
    all.retain(|range| !range.is_empty());
    all
}

/// The first word of each token in the ranges that is no mere mark.
pub fn tokens_in(passage: &Passage, ranges: &[Range]) -> Vec<usize> {
    let all = (0..passage.terms.len()).filter(|&at| passage.whole((at, at)).0 == at);
    all.filter(|&at| passage.terms[at].shape != Shape::Mark && lies_in(ranges, passage.terms[at].range))
        .collect()
}

impl<'a> Lesson<'a> {
    pub fn of((document, ranges): &Covered<'a>, bases: Bases) -> Lesson<'a> {
        let read = with_context(ranges);
        let passage = Passage::read(document, &read, bases);
        let covered = tokens_in(&passage, ranges);
        let Annotation { spans, arcs, .. } = &document.layers[LayerKind::ZeroAnaphora.name()].annotation;
        let ranges_by_id: FxHashMap<_, _> =
            spans.iter().filter_map(|span| Some((span.id.as_ref()?, span.range()))).collect();
        let targets: FxHashMap<_, _> = arcs.iter().map(|arc| (&arc.from, &arc.to)).collect();
        let answer = |target: &'a String| match ranges_by_id.get(target) {
            None => Some(Answer::Referent(target)),
            Some(range) if range.is_empty() => None,
            Some(&range) => {
                let phrase = passage.phrase_at(range)?;
                passage.range_of(phrase).contains(range).then_some(Answer::Words(phrase, range))
            }
        };
        let empty = spans.iter().filter(|span| span.range().is_empty() && lies_in(ranges, span.range()));
        let mut dropped: Vec<Dropped> = empty
            .filter_map(|span| {
                let (predicate, _) = passage.phrase_at(span.range())?;
                covered.binary_search(&predicate).ok()?;
                let answer = span.id.as_ref().and_then(|id| answer(targets.get(id)?));
                Some(Dropped { predicate, label: &span.label, answer })
            })
            .collect();
        dropped.sort_by_key(|dropped| (dropped.predicate, dropped.label));
        Lesson { passage, covered, dropped }
    }

    /// The antecedents that are words.
    pub fn phrases(&self) -> impl Iterator<Item = (&Passage, Phrase, Range)> {
        self.dropped.iter().filter_map(|dropped| match dropped.answer? {
            Answer::Words(phrase, range) => Some((&self.passage, phrase, range)),
            Answer::Referent(_) => None,
        })
    }
}
