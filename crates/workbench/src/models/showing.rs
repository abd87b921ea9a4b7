//! What of a prediction an annotator is shown.

use std::collections::HashSet;

use goldlens_model::{Annotation, IndexedText, Range, Schema, validate};

/// Dismissing a wrong span is quicker than adding a missed one, so this is below one half.
const LEAST_CONFIDENCE: f64 = 0.35;

/// What is sure enough, and valid under a schema that may have changed since the training. Labels are by name.
pub(super) fn fit_to_show(
    schema: &Schema,
    text: &IndexedText,
    unit: Range,
    mut shown: Annotation,
) -> Annotation {
    let rules = &schema.constraints;
    // A mention's confidence includes its place in a chain, and leaving it out would break that too.
    if !rules.every_word && !schema.chains {
        shown.retain_spans(|span| span.confidence.is_none_or(|sure| f64::from(sure) >= LEAST_CONFIDENCE));
    }
    for span in &mut shown.spans {
        span.features.retain(|name, _| schema.feature(name).is_some_and(|spec| spec.is_for(&span.label)));
    }
    shown
        .arcs
        .retain(|arc| schema.usable_arc_labels().any(|it| it.name == schema.split_subtype(&arc.label).0));
    shown.chains.retain(|_| schema.chains);
    // Overlaps and arcs are faulted one at a time, so the rounds are bounded.
    for _ in 0..16 {
        drop_loose_ends(schema, &mut shown);
        let problems = validate(schema, text, unit, &shown);
        let Some(faulty) = problems.iter().map(|problem| problem.span).collect::<Option<HashSet<_>>>() else {
            break;
        };
        if faulty.is_empty() {
            return shown;
        }
        let mut positions = 0..;
        shown.retain_spans(|_| positions.next().is_some_and(|position| !faulty.contains(&position)));
    }
    Annotation::default()
}

/// Spans that exist only through an arc, and have lost it.
fn drop_loose_ends(schema: &Schema, shown: &mut Annotation) {
    let ends: HashSet<String> =
        shown.arcs.iter().flat_map(|arc| [arc.from.clone(), arc.to.clone()]).collect();
    let rules = &schema.constraints;
    shown.retain_spans(|span| {
        let needs_arc = rules.is_attached(span) || rules.one_arc_from.contains(&span.label);
        !needs_arc || span.id.as_ref().is_some_and(|id| ends.contains(id))
    });
    shown.chains.retain(|chain| chain.spans.len() > 1);
}

#[cfg(test)]
mod tests {
    use goldlens_model::{Arc, LayerKind, Span};

    use super::*;

    fn span(id: &str, start: i32, label: &str, sure: f64) -> Span {
        let span = Span::new(Range::new(start, start + 4), label);
        Span { id: Some(id.into()), confidence: Some(sure.into()), ..span }
    }

    fn shown(kind: LayerKind, spans: Vec<Span>, arcs: &[[&str; 3]]) -> Vec<String> {
        let arc = |[from, label, to]: &[&str; 3]| Arc {
            from: (*from).into(),
            to: (*to).into(),
            label: (*label).into(),
        };
        let predicted = Annotation { arcs: arcs.iter().map(arc).collect(), ..Annotation::of_spans(spans) };
        let text = IndexedText::new("Oslo beat Rome.");
        let shown = fit_to_show(&Schema::of_kind(kind), &text, text.range(), predicted);
        shown.spans.into_iter().filter_map(|span| span.id).collect()
    }

    #[test]
    fn doubtful_and_invalid_mentions_are_left_out() {
        let spans = vec![span("a", 0, "LOC", 0.9), span("b", 5, "LOC", 0.2), span("c", 10, "CITY", 0.9)];
        assert_eq!(shown(LayerKind::Entities, spans, &[]), ["a"]);
    }

    #[test]
    fn arguments_go_with_their_predicate_and_a_tree_keeps_every_word() {
        let roles = |sure| vec![span("a", 0, "argument", 0.9), span("p", 5, "predicate", sure)];
        assert_eq!(shown(LayerKind::Roles, roles(0.9), &[["p", "ARG0", "a"]]), ["a", "p"]);
        assert_eq!(shown(LayerKind::Roles, roles(0.9), &[["p", "UNKNOWN", "a"]]), ["p"]);
        assert!(shown(LayerKind::Roles, roles(0.1), &[["p", "ARG0", "a"]]).is_empty());
        let words = vec![span("a", 0, "word", 0.1), span("b", 5, "word", 0.1)];
        assert_eq!(
            shown(LayerKind::Dependencies, words, &[["b", "nsubj", "a"], ["root", "root", "b"]]),
            ["a", "b"]
        );
    }
}
