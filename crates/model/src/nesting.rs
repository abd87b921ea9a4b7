//! Which spans lie inside which.

use crate::Span;

/// An outermost span, and the spans inside it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Nest<'a> {
    pub outer: &'a Span,
    /// At every depth, in reading order.
    pub inner: Vec<&'a Span>,
}

/// Groups spans under the outermost ones, in reading order. Of spans over the same text the first is the
/// outer one. Spans that cross each start a nest, so nests can overlap.
pub fn nests(spans: &[Span]) -> Vec<Nest<'_>> {
    let mut ordered: Vec<&Span> = spans.iter().collect();
    ordered.sort_by_key(|span| span.range().reading_order());
    let mut nests: Vec<Nest> = Vec::new();
    for span in ordered {
        match nests.last_mut() {
            Some(nest) if nest.outer.range().contains(span.range()) => nest.inner.push(span),
            _ => nests.push(Nest { outer: span, inner: Vec::new() }),
        }
    }
    nests
}
