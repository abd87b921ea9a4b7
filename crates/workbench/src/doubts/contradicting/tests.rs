use goldlens_model::{Arc, Chain, LayerKind, Link, Range};
use proptest::prelude::*;

use super::*;

/// Over the words from `first` to `last`, of two letters each. Its id is its first word's number.
fn span(first: i32, last: i32, label: &str, confidence: f64) -> Span {
    let span = Span::new(Range::new(first * 3, last * 3 + 2), label);
    Span { id: Some(first.to_string()), confidence: Some(confidence.into()), ..span }
}

fn with_arcs(spans: &[Span], arcs: &[(&str, &str, &str)]) -> Annotation {
    let arc = |&(from, to, label): &(&str, &str, &str)| Arc {
        from: from.into(),
        to: to.into(),
        label: label.into(),
    };
    Annotation { arcs: arcs.iter().map(arc).collect(), ..Annotation::of_spans(spans.to_vec()) }
}

fn found(kind: LayerKind, model: &Annotation, gold: &Annotation) -> Vec<f64> {
    let schema = Schema::of_kind(kind);
    Sides::new(&schema, model, gold).verdicts(&schema).into_iter().flatten().map(f64::from).collect()
}

fn among_spans(kind: LayerKind, model: &[Span], gold: &[Span]) -> Vec<f64> {
    found(kind, &with_arcs(model, &[]), &with_arcs(gold, &[]))
}

#[test]
fn a_sure_mention_contradicts_another_label_other_edges_or_none() {
    let gold = [span(0, 0, "PER", 0.0), span(2, 3, "ORG", 0.0)];
    let model =
        [span(0, 0, "LOC", 0.9), span(2, 2, "ORG", 0.95), span(5, 5, "LOC", 1.0), span(7, 7, "LOC", 0.899)];
    assert_eq!(among_spans(LayerKind::Entities, &model, &gold), [0.9, 0.95, 1.0]);
}

#[test]
fn a_miss_or_a_link_is_no_contradiction() {
    let linked = span(0, 0, "LOC", 0.0).linked(Link::parse("dbr:Oslo").ok());
    let gold = [linked, span(2, 2, "PER", 0.0), span(4, 6, "ORG", 0.0), span(6, 6, "LOC", 0.0)];
    let model = [span(0, 0, "LOC", 1.0).linked(Some(Link::nil())), span(6, 6, "LOC", 1.0)];
    assert_eq!(among_spans(LayerKind::Entities, &model, &gold), [0.0; 0]);
}

#[test]
fn only_choices_that_both_sides_make_are_compared() {
    let sense = |features: &[(&str, &str)]| {
        let mut span = span(0, 0, SENSE, 0.97);
        features.iter().for_each(|(name, value)| span.set_feature(name, value));
        [span]
    };
    let gold = sense(&[(SENSE, "bank.1"), (OTHER_SENSES, "bank.2 bank.4"), ("lemma", "bank"), ("pos", "n")]);
    let against = |model: &[(&str, &str)]| among_spans(LayerKind::Senses, &sense(model), &gold);
    assert!(
        against(&[(SENSE, "bank.1"), ("lemma", "Bank")]).is_empty()
            && against(&[(SENSE, "bank.4")]).is_empty()
    );
    assert_eq!(against(&[(SENSE, "bank.3")]), [0.97]);
}

#[test]
fn an_attachment_is_as_sure_as_its_dependent() {
    let words = [span(0, 0, "word", 0.5), span(1, 1, "word", 0.96), span(2, 2, "word", 0.6)];
    let gold = with_arcs(&words, &[("root", "0", "root"), ("0", "1", "obj"), ("0", "2", "obl")]);
    let model = with_arcs(&words, &[("root", "0", "root"), ("0", "1", "nsubj"), ("1", "2", "nmod")]);
    assert_eq!(found(LayerKind::Dependencies, &model, &gold), [0.96]);
}

#[test]
fn a_role_or_an_antecedent_contradicts_unless_it_is_only_missed() {
    let spans = [span(1, 1, "predicate", 0.99), span(0, 0, "argument", 0.93), span(2, 2, "argument", 0.99)];
    let gold = with_arcs(&spans, &[("1", "0", "ARG0"), ("1", "2", "ARG1")]);
    assert_eq!(found(LayerKind::Roles, &with_arcs(&spans[..2], &[("1", "0", "ARG2")]), &gold), [0.93]);

    let dropped = [Span { end: goldlens_model::Offset(3), ..span(1, 1, "subject", 0.92) }];
    let meaning = |referent| with_arcs(&dropped, &[("1", referent, "refers-to")]);
    assert_eq!(found(LayerKind::ZeroAnaphora, &meaning("speaker"), &meaning("hearer")), [0.92]);
    assert!(found(LayerKind::ZeroAnaphora, &Annotation::default(), &meaning("hearer")).is_empty());
}

#[test]
fn joining_what_the_gold_keeps_apart_contradicts_and_leaving_apart_does_not() {
    let apart = with_arcs(&[span(0, 0, "mention", 0.99), span(3, 3, "mention", 0.94)], &[]);
    let joined = Annotation { chains: vec![Chain { spans: vec!["0".into(), "3".into()] }], ..apart.clone() };
    assert_eq!(found(LayerKind::Coreference, &joined, &apart), [0.94]);
    assert!(found(LayerKind::Coreference, &apart, &joined).is_empty());
}

proptest! {
    #[test]
    fn a_part_of_the_gold_never_contradicts_it(marks in prop::collection::btree_map(0..30, (0..3, any::<bool>()), 0..12)) {
        let mention = |(first, (more, _)): (&i32, &(i32, bool))| span(*first, first + more, "person", 1.0);
        let gold: Vec<Span> = marks.iter().map(mention).collect();
        let model: Vec<Span> = marks.iter().filter(|(_, (_, is_found))| *is_found).map(mention).collect();
        prop_assert!(among_spans(LayerKind::Coreference, &model, &gold).is_empty());
    }
}
