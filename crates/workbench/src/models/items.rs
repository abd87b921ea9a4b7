//! Two annotations of a unit, item by item: a mention, a tag, a sense, a head, a role or a place in a chain.

use goldlens_metrics::measures::{Choice, Facet, Standing, score_choices};
use goldlens_model::{Annotation, LayerKind, Schema, Span, Style, nests};

pub(super) struct Item<'a> {
    /// What each side has there, if anything.
    pub labels: [Option<&'a str>; 2],
    pub is_same: bool,
    /// Whether it is the same also in what the label does not say: a link, a lemma or another feature.
    pub is_untouched: bool,
}

/// What the items are called.
pub(super) fn noun(schema: &Schema) -> &'static str {
    match schema.kind {
        LayerKind::Entities | LayerKind::Coreference => "mention",
        LayerKind::Morphology => "morpheme",
        LayerKind::Senses => "sense",
        LayerKind::ZeroAnaphora => "dropped word",
        LayerKind::Dependencies => "word",
        LayerKind::Roles => "argument",
    }
}

/// The first side is people's work, and the second a system's. Both have labels by name.
pub(super) fn items<'a>(schema: &Schema, sides: [&'a Annotation; 2]) -> Vec<Item<'a>> {
    let facet = Facet::of(schema).first().copied().filter(|_| schema.kind != LayerKind::Entities);
    let Some(facet) = facet else { return mentions(schema.style, sides) };
    let mut items = Vec::new();
    let mut visit = |Choice { facet: made, picks, partners_differ }: Choice<'a>| {
        if made == facet {
            let labels = picks.map(|pick| Some(pick?.value));
            let is_same = labels[0] == labels[1] && !partners_differ;
            let [own, offered] = picks.map(|pick| Some(&pick?.span.features));
            items.push(Item {
                labels,
                is_same,
                is_untouched: is_same && (facet != Facet::Tags || own == offered),
            });
        }
    };
    score_choices(schema, Standing::Key, sides, &mut visit);
    items
}

/// In the MIN style, a span inside another is a part of it.
pub(super) fn counted_spans(style: Style, annotation: &Annotation) -> Vec<&Span> {
    match style {
        Style::Min => nests(&annotation.spans).into_iter().map(|nest| nest.outer).collect(),
        Style::Nested => annotation.spans.iter().collect(),
    }
}

/// Equal mentions are paired first, and then those that overlap.
fn mentions<'a>(style: Style, sides: [&'a Annotation; 2]) -> Vec<Item<'a>> {
    let order = |span: &'a Span| (span.range().reading_order(), span.morpheme, &span.label);
    let [own, offered] = sides.map(|side| {
        let mut spans = counted_spans(style, side);
        spans.sort_by_key(|span| order(span));
        spans
    });
    let (mut items, mut missed, mut spare) = (Vec::new(), Vec::new(), Vec::new());
    let mut offered = offered.into_iter().peekable();
    for span in own {
        spare.extend(std::iter::from_fn(|| offered.next_if(|other| order(other) < order(span))));
        match offered.next_if(|other| other.is_at(span) && other.label == span.label) {
            Some(other) => {
                let keeps_link =
                    other.link.is_none() || other.link == span.link || other.entity() == span.entity();
                let keeps_features =
                    other.features.iter().all(|(name, value)| span.features.get(name) == Some(value));
                let labels = [Some(span.label.as_str()); 2];
                items.push(Item { labels, is_same: true, is_untouched: keeps_link && keeps_features });
            }
            None => missed.push(span),
        }
    }
    let differing = |spans: [Option<&'a Span>; 2]| Item {
        labels: spans.map(|span| Some(span?.label.as_str())),
        is_same: false,
        is_untouched: false,
    };
    let mut spare = spare.into_iter().chain(offered).peekable();
    for span in missed {
        let passed = std::iter::from_fn(|| spare.next_if(|other| other.end <= span.start));
        items.extend(passed.map(|other| differing([None, Some(other)])));
        items.push(differing([Some(span), spare.next_if(|other| other.start < span.end)]));
    }
    items.extend(spare.map(|other| differing([None, Some(other)])));
    items
}

#[cfg(test)]
mod tests {
    use goldlens_model::Range;

    use super::*;

    #[test]
    fn mentions_are_kept_changed_dropped_or_added() {
        let side = |spans: &[(i32, i32, &str)]| {
            Annotation::of_spans(
                spans.iter().map(|&(start, end, label)| Span::new(Range::new(start, end), label)).collect(),
            )
        };
        let own = side(&[(0, 4, "LOC"), (1, 2, "PER"), (10, 14, "ORG"), (20, 28, "PER"), (40, 44, "TV")]);
        let offered = side(&[(0, 4, "LOC"), (10, 14, "LOC"), (24, 28, "PER"), (30, 34, "WORK")]);
        let items = items(&Schema::of_kind(LayerKind::Entities), [&own, &offered]);
        let told: Vec<_> =
            items.iter().map(|item| (item.labels.map(Option::unwrap_or_default), item.is_same)).collect();
        let differing =
            [["ORG", "LOC"], ["PER", "PER"], ["", "WORK"], ["TV", ""]].map(|labels| (labels, false));
        assert_eq!((told[0], &told[1..]), ((["LOC", "LOC"], true), &differing[..]));
    }
}
