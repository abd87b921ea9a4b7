//! Finds what two annotations have in the same place.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::HashMap;

use goldlens_model::{Annotation, Offset, Range, Span};
use icu_normalizer::ComposingNormalizerBorrowed;

pub(super) type Pair<T> = [Option<T>; 2];

pub(super) type Place<'a> = ((Offset, Offset), Option<u16>, &'a [Range]);

/// Sorts in reading order.
pub(crate) fn place(span: &Span) -> Place<'_> {
    (span.range().reading_order(), span.morpheme, &span.fragments)
}

/// Each item once, in order, beside the other side's with the same key.
pub(super) fn pair_up<T, K: Ord>(
    mut sides: [Vec<T>; 2],
    key: impl Fn(&T) -> K,
) -> impl Iterator<Item = Pair<T>> {
    sides.iter_mut().for_each(|side| side.sort_by_key(&key));
    let [mut first, mut second] = sides.map(|side| side.into_iter().peekable());
    std::iter::from_fn(move || {
        let order = match (first.peek(), second.peek()) {
            (None, None) => return None,
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (Some(a), Some(b)) => key(a).cmp(&key(b)),
        };
        Some([first.next_if(|_| order.is_le()), second.next_if(|_| order.is_ge())])
    })
}

/// Where several items have one key, those that also have the same `detail` are paired first.
pub(crate) fn pair_closest<T, K: Ord, D: Ord>(
    sides: [Vec<T>; 2],
    key: impl Fn(&T) -> K,
    detail: impl Fn(&T) -> D,
    mut visit: impl FnMut(Pair<T>),
) {
    let mut left = [Vec::new(), Vec::new()];
    for pair in pair_up(sides, |item| (key(item), detail(item))) {
        match pair {
            [Some(item), None] => left[0].push(item),
            [None, Some(item)] => left[1].push(item),
            pair => visit(pair),
        }
    }
    pair_up(left, key).for_each(visit);
}

pub(super) fn is_shared<T>(pair: &Pair<T>) -> bool {
    pair.iter().all(Option::is_some)
}

/// Whether both sides have something, and it is alike.
pub(super) fn both<T>(pair: &Pair<T>, are_alike: impl FnOnce(&T, &T) -> bool) -> bool {
    pair[0].as_ref().zip(pair[1].as_ref()).is_some_and(|(a, b)| are_alike(a, b))
}

/// The Unicode form of typed text never matters.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    ComposingNormalizerBorrowed::new_nfc().normalize(text)
}

pub(super) fn same_text(a: &str, b: &str) -> bool {
    a == b || (!(a.is_ascii() && b.is_ascii()) && composed(a) == composed(b))
}

pub(super) fn positions_by_id(annotation: &Annotation) -> HashMap<&str, usize> {
    let mut positions = HashMap::with_capacity(annotation.spans.len());
    positions
        .extend(annotation.spans.iter().zip(0..).filter_map(|(span, at)| Some((span.id.as_deref()?, at))));
    positions
}
