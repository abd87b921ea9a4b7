//! Decompositions from the inner mentions that annotators marked.

use goldlens_model::{Nest, Offset, Part};

use crate::Mention;
use crate::names::same_entity;
use crate::words::Words;

/// The spans directly inside a mention, as parts. None of them is a head yet.
pub fn marked_parts(nest: &Nest) -> Vec<Part> {
    let inner =
        nest.inner.iter().filter(|span| span.range() != nest.outer.range() && span.fragments.is_empty());
    flat(inner.map(|span| {
        let (start, end) = span.range().shifted(-nest.outer.start).into();
        Part { start, end, label: span.label.clone(), link: span.link.clone(), head: false }
    }))
}

/// In order, without those that are empty or overlap an earlier one.
pub(crate) fn flat(parts: impl Iterator<Item = Part>) -> Vec<Part> {
    let mut parts: Vec<Part> = parts.filter(|part| !part.range().is_empty()).collect();
    parts.sort_by_key(|part| part.range().reading_order());
    let mut end = Offset::ZERO;
    parts.retain(|part| {
        let is_clear = part.start >= end;
        if is_clear {
            end = part.end;
        }
        is_clear
    });
    parts
}

/// Completes flat marked parts with a head. `by_rule` is what the patterns alone make of the mention.
pub(crate) fn with_head(
    mention: &Mention,
    words: &Words,
    mut marked: Vec<Part>,
    by_rule: &[Part],
) -> Vec<Part> {
    let is_own = |part: &Part| part.head || same_entity(part.link.as_ref(), mention.link);
    let could_be_own =
        |part: &Part| part.label == mention.label && (part.link.is_none() || mention.link.is_none());
    let ruled = |part: &Part| by_rule.iter().find(|ruled| ruled.range() == part.range());
    let own = marked.iter().position(is_own).or_else(|| {
        marked.iter().position(|part| could_be_own(part) && ruled(part).is_some_and(|ruled| ruled.head))
    });
    // Marks that fit a pattern are taken as a sample of it: "[Sir] Patrick Stewart OBE" gains its "OBE".
    let fits_rule = marked
        .iter()
        .enumerate()
        .all(|(at, part)| ruled(part).is_some_and(|ruled| ruled.head == (own == Some(at))));
    marked.iter_mut().for_each(|part| part.head = false);
    if let Some(at) = own {
        marked[at] = mention.head(marked[at].range());
    }
    if fits_rule {
        return flat(marked.into_iter().chain(by_rule.iter().cloned()));
    }
    if own.is_none() {
        marked.extend(words.longest_leftover(&marked).map(|run| mention.head(words.range(run))));
    }
    marked
}
