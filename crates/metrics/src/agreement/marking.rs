//! One version of a unit, reduced to what agreement looks at.

use std::ops;

use goldlens_model::{Annotation, LabelId, Link, Range, Span, Style, nests};

use super::counts::NO_LABEL;

/// The mentions of one version.
#[derive(Clone, Debug, Default)]
pub struct Marking(pub(super) Vec<Mention>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Mention {
    pub place: Place,
    pub label: LabelId,
    /// Every entity that it may stand for, resolved. All NIL clusters are one.
    pub entities: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub range: Range,
    fragments: Vec<Range>,
    morpheme: Option<u16>,
}

/// Positions among a unit's tokens.
pub(super) type Segment = ops::Range<usize>;

impl Marking {
    /// `label_id` numbers the labels, from 1. In the MIN style, spans inside others are left out.
    pub fn new(annotation: &Annotation, style: Style, mut label_id: impl FnMut(&str) -> LabelId) -> Marking {
        let mut spans = annotation.spans.clone();
        // Of spans over the same text the first is the outer one, and the order of entry must not matter.
        spans.sort_by(|a, b| (&a.label, &a.link).cmp(&(&b.label, &b.link)));
        let counted: Vec<&Span> = match style {
            Style::Min => nests(&spans).into_iter().map(|nest| nest.outer).collect(),
            Style::Nested => spans.iter().collect(),
        };
        let mention = |span: &Span| {
            let entities = span.entity().into_iter().chain(span.other_links.iter().map(Link::resolved));
            Mention {
                place: Place {
                    range: span.range(),
                    fragments: span.fragments.clone(),
                    morpheme: span.morpheme,
                },
                label: label_id(&span.label),
                entities: entities.map(|to| if to.starts_with("NIL:") { "NIL".into() } else { to }).collect(),
            }
        };
        let mut mentions: Vec<Mention> = counted.into_iter().map(mention).collect();
        mentions.sort();
        Marking(mentions)
    }

    /// The tokens that each stretch of a mention touches, in reading order.
    pub(super) fn segments(&self, tokens: &[Range]) -> Vec<(Segment, LabelId)> {
        let mut segments = Vec::new();
        for Mention { place, label, .. } in &self.0 {
            let whole = std::slice::from_ref(&place.range);
            for stretch in if place.fragments.is_empty() { whole } else { &place.fragments } {
                let touched = tokens.partition_point(|token| token.end <= stretch.start)
                    ..tokens.partition_point(|token| token.start < stretch.end);
                segments.extend((!stretch.is_empty() && !touched.is_empty()).then_some((touched, *label)));
            }
        }
        segments.sort_by_key(|(segment, label)| (segment.start, std::cmp::Reverse(segment.end), *label));
        segments
    }
}

/// A token has the label of the outermost mention that touches it.
pub(super) fn token_labels(segments: &[(Segment, LabelId)], tokens: usize) -> Vec<LabelId> {
    let (mut labels, mut reached) = (vec![NO_LABEL; tokens], 0);
    for (segment, label) in segments {
        if segment.end > reached {
            labels[segment.start.max(reached)..segment.end].fill(*label);
            reached = segment.end;
        }
    }
    labels
}
