//! Agreement, diff and merge.

use goldlens_model::{
    Annotation, Arc, Chain, DisputeKind, IndexedText, Label, Link, Range, Schema, Span, Style, agree, diff,
    validate,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn schema(style: Style) -> Schema {
    let arc_labels = vec![Label::new(20, "ARG", "")];
    Schema { style, arc_labels, chains: true, ..Schema::preset("entities").unwrap() }
}

/// Spans such as "0-3 PER NIL:a", with commas between. Each has its position as its id.
fn version(spans: &str) -> Annotation {
    let spans = spans.split_terminator(", ").enumerate().map(|(position, span)| {
        let words: Vec<&str> = span.split(' ').collect();
        let (start, end) = words[0].split_once('-').unwrap();
        let span = Span::new(Range::new(start.parse().unwrap(), end.parse().unwrap()), words[1]);
        Span {
            id: Some(position.to_string()),
            ..span.linked(words.get(2).map(|link| Link::parse(link).unwrap()))
        }
    });
    Annotation::of_spans(spans.collect())
}

fn arc(from: usize, to: usize) -> Arc {
    Arc { from: from.to_string(), to: to.to_string(), label: "ARG".into() }
}

#[track_caller]
fn check(style: Style, a: &str, b: &str, expected: &[DisputeKind]) {
    let versions = [version(a), version(b)];
    let kinds: Vec<_> = diff(&schema(style), &versions).disputes.iter().map(|dispute| dispute.kind).collect();
    assert_eq!(kinds, expected);
    assert_eq!(agree(&schema(style), &versions), expected.is_empty());
}

#[test]
fn disputes_have_kinds() {
    check(Style::Min, "0-3 PER", "", &[DisputeKind::Missing]);
    check(Style::Min, "0-7 PER", "0-3 PER, 4-7 LOC", &[DisputeKind::Boundary]);
    check(Style::Min, "0-3 PER, 4-7 LOC NIL", "0-3 ORG, 4-7 LOC", &[DisputeKind::Label, DisputeKind::Link]);
    check(Style::Min, "0-3 LOC dbr:Oslo", "0-3 LOC https://en.wikipedia.org/wiki/Oslo", &[]);
}

#[test]
fn an_inner_mention_counts_only_in_the_nested_style() {
    check(Style::Min, "0-7 ORG, 4-7 LOC", "0-7 ORG", &[]);
    check(Style::Nested, "0-7 ORG, 4-7 LOC", "0-7 ORG", &[DisputeKind::Missing]);
}

#[test]
fn nil_clusters_are_compared_by_their_members() {
    check(
        Style::Min,
        "0-1 PER NIL:a, 2-3 PER NIL:a, 4-5 PER NIL:b",
        "0-1 PER NIL:b, 2-3 PER NIL:b, 4-5 PER NIL",
        &[],
    );
    check(
        Style::Min,
        "0-1 PER NIL:a, 2-3 PER NIL:a",
        "0-1 PER NIL:a, 2-3 PER NIL:b",
        &[DisputeKind::Link; 2],
    );
}

#[test]
fn one_argument_of_two_predicates_reaches_gold_twice() {
    // "Kim came and left", entered in opposite orders.
    let a = Annotation { arcs: vec![arc(1, 0), arc(2, 0)], ..version("0-3 PER, 4-8 EVENT, 13-17 EVENT") };
    let b = Annotation { arcs: vec![arc(0, 2), arc(1, 2)], ..version("13-17 EVENT, 4-8 EVENT, 0-3 PER") };
    let (schema, versions) = (schema(Style::Nested), [a, b]);
    assert!(agree(&schema, &versions));
    assert_eq!(diff(&schema, &versions).merge(&schema, &[]).arcs.len(), 2);
}

#[test]
fn ten_spans_with_nine_identical_are_one_decision() {
    let nine: String = (0..9).map(|at| format!("{at}-{} PER, ", at + 1)).collect();
    let schema = schema(Style::Min);
    let diff = diff(&schema, &["PER", "ORG"].map(|label| version(&format!("{nine}9-10 {label}"))));
    assert_eq!((diff.settled.spans.len(), diff.disputes.len()), (9, 1));
    assert_eq!(diff.merge(&schema, &[Some(1)]).spans[9].label, "ORG");
    assert_eq!(diff.merge(&schema, &[None]).spans.len(), 9);
}

fn problems(schema: &Schema, annotation: &Annotation) -> Vec<String> {
    let text = IndexedText::new("abcdefgh");
    validate(schema, &text, text.range(), annotation).into_iter().map(|problem| problem.message).collect()
}

/// Valid versions over so short a text that they often coincide. Only nested ones have arcs and chains.
fn any_version(style: Style) -> impl Strategy<Value = Annotation> {
    let span = (0..5, 1..4, "PER|PER|LOC", "|| NIL| NIL:a| NIL:a| NIL:b| dbr:X");
    let pairs = || prop::collection::vec((0..4usize, 0..4usize), 0..3);
    (prop::collection::vec(span, 0..6), pairs(), pairs()).prop_map(move |(spans, arcs, chains)| {
        let spans =
            spans.iter().map(|(at, length, label, link)| format!("{at}-{} {label}{link}, ", at + length));
        let mut additions: Vec<Annotation> = version(&spans.collect::<String>())
            .spans
            .into_iter()
            .map(|s| Annotation::of_spans(vec![s]))
            .collect();
        if style == Style::Nested {
            let chain = |(a, b): (usize, usize)| Chain { spans: vec![a.to_string(), b.to_string()] };
            additions
                .extend(arcs.into_iter().map(|(a, b)| Annotation { arcs: vec![arc(a, b)], ..version("") }));
            additions.extend(
                chains.into_iter().map(|pair| Annotation { chains: vec![chain(pair)], ..version("") }),
            );
        }
        additions.into_iter().fold(Annotation::default(), |valid, addition| {
            let mut more = valid.clone();
            more.append(addition);
            if problems(&schema(style), &more).is_empty() { more } else { valid }
        })
    })
}

fn any_versions() -> impl Strategy<Value = (Schema, Vec<Annotation>)> {
    let of =
        |style| prop::collection::vec(any_version(style), 2..4).prop_map(move |all| (schema(style), all));
    prop_oneof![of(Style::Min), of(Style::Nested)]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 1000, ..Default::default() })]

    #[test]
    fn versions_agree_exactly_when_nothing_is_disputed((schema, versions) in any_versions()) {
        prop_assert_eq!(agree(&schema, &versions), diff(&schema, &versions).disputes.is_empty());
    }

    #[test]
    fn always_siding_with_one_version_gives_that_version((schema, versions) in any_versions()) {
        let diff = diff(&schema, &versions);
        for (side, version) in versions.iter().enumerate() {
            let merged = diff.merge(&schema, &vec![Some(side); diff.disputes.len()]);
            prop_assert!(agree(&schema, &[merged.clone(), version.clone()]), "{side}: {merged:?}");
        }
    }

    #[test]
    fn any_merge_of_valid_versions_is_valid(
        (schema, versions) in any_versions(),
        choices in prop::collection::vec(prop::option::weighted(0.9, 0..2usize), 20),
    ) {
        let merged = diff(&schema, &versions).merge(&schema, &choices);
        prop_assert_eq!(problems(&schema, &merged), Vec::<String>::new());
    }

    #[test]
    fn order_ids_and_cluster_names_never_matter((schema, versions) in any_versions()) {
        let mut retold = versions[0].clone();
        retold.spans.reverse();
        retold.arcs.reverse();
        retold.chains.reverse();
        retold.chains.iter_mut().for_each(|chain| chain.spans.reverse());
        retold.rename_spans(|position, _| format!("x{position}"));
        for link in retold.spans.iter_mut().flat_map(|span| &mut span.link) {
            if let Some(cluster) = link.nil_cluster() {
                *link = Link::parse(if cluster == "a" { "NIL:b" } else { "NIL:a" }).unwrap();
            }
        }
        let pair = [versions[0].clone(), retold];
        prop_assert!(agree(&schema, &pair) && diff(&schema, &pair).disputes.is_empty());
    }
}
