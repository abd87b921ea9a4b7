//! Joins the annotations of a document's units into one.

use std::collections::HashMap;

use goldlens_model::{Annotation, IndexedText, Range, Span};

use crate::import::positions;

/// The annotations of some of a document's units, as one.
#[derive(Default)]
pub(crate) struct JoinedUnits {
    pub ranges: Vec<Range>,
    pub annotation: Annotation,
    /// Whether a span lies before its unit.
    reaches_back: bool,
}

impl JoinedUnits {
    /// Units come in reading order.
    pub fn add(&mut self, unit: Range, mut annotation: Annotation) {
        let before = self.annotation.spans.len();
        self.reaches_back |= annotation.spans.iter().any(|span| span.start < unit.start);
        annotation.rename_spans(|position, _| format!("s{}", before + position + 1));
        self.annotation.append(annotation);
        self.ranges.push(unit);
    }

    /// The units, and their annotation in reading order. What several of them point back to is there once.
    pub fn finish(self) -> (Vec<Range>, Annotation) {
        let JoinedUnits { ranges, mut annotation, reaches_back } = self;
        if reaches_back {
            annotation.sort();
            join_copies(&mut annotation);
        }
        let (mut arcs, mut chains) =
            (std::mem::take(&mut annotation.arcs), std::mem::take(&mut annotation.chains));
        if !arcs.is_empty() || !chains.is_empty() {
            let positions = positions(&annotation);
            let position = |id: &String| positions.get(id.as_str()).copied();
            arcs.sort_by_cached_key(|arc| (position(&arc.to).or(position(&arc.from)), position(&arc.from)));
            chains.iter_mut().for_each(|chain| chain.spans.sort_by_cached_key(position));
            chains.sort_by_cached_key(|chain| chain.spans.first().and_then(position));
        }
        (ranges, Annotation { arcs, chains, ..annotation })
    }
}

/// The spans are sorted. One that is in a chain stays, since no span can be in two.
fn join_copies(annotation: &mut Annotation) {
    let is_chained = |span: &Span| {
        annotation.chains.iter().flat_map(|chain| &chain.spans).any(|id| span.id.as_ref() == Some(id))
    };
    let bare = |span: &Span| Span { id: None, ..span.clone() };
    let mut heirs = HashMap::new();
    for stack in annotation.spans.chunk_by(|a, b| a.range() == b.range()) {
        for (at, span) in
            stack.iter().enumerate().skip(1).filter(|(_, span)| !span.range().is_empty() && !is_chained(span))
        {
            let first = stack[..at].iter().find(|first| bare(first) == bare(span));
            heirs.extend(span.id.clone().zip(first.and_then(|first| first.id.clone())));
        }
    }
    annotation.spans.retain(|span| span.id.as_ref().is_none_or(|id| !heirs.contains_key(id)));
    for end in annotation.arcs.iter_mut().flat_map(|arc| [&mut arc.from, &mut arc.to]) {
        if let Some(heir) = heirs.get(end) {
            end.clone_from(heir);
        }
    }
}

/// A lens adds and drops spans, and equal gold should give equal files.
pub(crate) fn numbered(mut annotation: Annotation) -> Annotation {
    annotation.rename_spans(|position, _| format!("s{}", position + 1));
    annotation
}

/// Gold units joined across the white space between them; `None` when only white space is left out.
pub(crate) fn coverage(text: &IndexedText, units: Vec<Range>) -> Option<Vec<Range>> {
    let is_blank = |start, end| text.slice(Range { start, end }).is_some_and(|gap| gap.trim().is_empty());
    let mut covered: Vec<Range> = Vec::new();
    for unit in units {
        match covered.last_mut() {
            Some(last) if is_blank(last.end, unit.start) => last.end = unit.end,
            _ => covered.push(unit),
        }
    }
    let all = text.range();
    let is_whole =
        matches!(covered[..], [only] if is_blank(all.start, only.start) && is_blank(only.end, all.end));
    (!is_whole).then_some(covered)
}
