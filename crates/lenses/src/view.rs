//! Shows an annotation under a lens.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use goldlens_model::{Annotation, Nest, Part, Range, Span, Style, nests};

use crate::Lens;
use crate::marked::flat;

/// `parts_of` gives the decomposition that applies to an outermost mention; an empty one keeps it whole.
/// It is not asked under MIN, nor about a discontinuous mention.
pub fn view(
    lens: Lens,
    style: Style,
    annotation: &Annotation,
    mut parts_of: impl FnMut(&Nest) -> Vec<Part>,
) -> Annotation {
    let mut spans: Vec<Span> = Vec::new();
    let mut taken: HashSet<Range> = annotation.spans.iter().map(Span::range).collect();
    for nest in nests(&annotation.spans) {
        if lens != Lens::Min {
            let parts = if nest.outer.fragments.is_empty() { parts_of(&nest) } else { Vec::new() };
            spans.extend(decomposed(lens, style, &nest, parts, &mut taken));
        } else if spans.last().is_none_or(|last| !last.range().overlaps(nest.outer.range())) {
            spans.push(nest.outer.clone());
        }
    }
    if lens == Lens::Max {
        keep_most_without_overlap(&mut spans);
    }
    with_spans(annotation, spans)
}

/// What a nest offers to MAX or OMAX. Where every span is a mention, a part that is `taken` is one already.
fn decomposed(
    lens: Lens,
    style: Style,
    nest: &Nest,
    parts: Vec<Part>,
    taken: &mut HashSet<Range>,
) -> Vec<Span> {
    let whole = nest.outer.range();
    let place = |part: &Part| part.range().shifted(whole.start);
    let mut parts = flat(parts.into_iter().filter(|part| whole.contains(place(part))));
    let head = parts.iter().position(|part| part.head).map(|at| parts.remove(at));
    parts.retain(|part| place(part) != whole);

    let mut spans = Vec::new();
    match head {
        Some(head) if lens == Lens::Max => {
            let (start, end) = place(&head).into();
            spans.push(Span { start, end, text: None, ..nest.outer.clone() });
        }
        None if lens == Lens::Max && !parts.is_empty() => {}
        _ => spans.push(nest.outer.clone()),
    }
    let marked: HashMap<Range, &Span> = nest.inner.iter().rev().map(|&span| (span.range(), span)).collect();
    for part in parts {
        match marked.get(&place(&part)) {
            _ if style == Style::Nested && !taken.insert(place(&part)) => {}
            Some(inner) => spans.push(as_verified(inner, part)),
            None => spans.push(Span::new(place(&part), part.label).linked(part.link)),
        }
    }
    if style == Style::Nested {
        spans.extend(nest.inner.iter().map(|&span| span.clone()));
    }
    spans.iter_mut().for_each(|span| span.parts = None);
    spans
}

/// A marked span keeps its id and features, so its arcs hold, and takes the label and link of its part.
fn as_verified(inner: &Span, part: Part) -> Span {
    let span = Span { label: part.label, ..inner.clone() };
    if span.link == part.link { span } else { Span { other_links: Vec::new(), ..span }.linked(part.link) }
}

/// Taking always the span that ends first fits the most in. Of those that end together, the shortest wins.
fn keep_most_without_overlap(spans: &mut Vec<Span>) {
    spans.sort_by_key(|span| (span.end, span.range().is_empty(), Reverse(span.start)));
    spans.dedup_by(|span, kept| span.start < kept.end || span.range() == kept.range());
}

/// The annotation with other spans, and without the arcs and chain entries of those that are gone.
fn with_spans(annotation: &Annotation, mut spans: Vec<Span>) -> Annotation {
    let mut ids: HashSet<String> = HashSet::new();
    for span in &mut spans {
        span.id.take_if(|id| !ids.insert(id.clone()));
    }
    let mut viewed = annotation.clone();
    viewed.retain_spans(|span| span.id.as_ref().is_none_or(|id| ids.contains(id)));
    viewed.spans = spans;
    viewed.sort();
    viewed
}
