use goldlens_lenses::{Lens, marked_parts, view};
use goldlens_model::{Annotation, Arc, Chain, Feature, Link, Offset, Part, Range, Span, Style};

use crate::notation::{parse, render};

fn part(start: i32, end: i32, head: bool) -> Part {
    Part { start: Offset(start), end: Offset(end), label: "LOC".into(), link: None, head }
}

#[track_caller]
fn check_view(lens: Lens, style: Style, gold: &str, parts: &[Part], expected: &str) {
    let (text, annotation) = parse(gold);
    assert_eq!(render(&text, &view(lens, style, &annotation, |_| parts.to_vec()).spans), expected);
}

#[test]
fn a_rejection_holds_in_min_style_only() {
    let gold = "[[Ada|PER] and [Tom|PER]|ORG]";
    check_view(Lens::Max, Style::Min, gold, &[], "[Ada and Tom|ORG]");
    check_view(Lens::Omax, Style::Min, gold, &[], "[Ada and Tom|ORG]");
    check_view(Lens::Max, Style::Nested, gold, &[], "[Ada|PER] and [Tom|PER]");
    check_view(Lens::Omax, Style::Nested, gold, &[], gold);
}

#[test]
fn a_part_that_is_also_marked_appears_once() {
    let (gold, parts) = ("[Lima, [Peru|ORG|Q1]|LOC]", [part(0, 4, true), part(6, 10, false)]);
    check_view(Lens::Omax, Style::Nested, gold, &parts, gold);
    check_view(Lens::Max, Style::Nested, gold, &parts, "[Lima|LOC], [Peru|ORG|Q1]");
    check_view(Lens::Omax, Style::Min, gold, &parts, "[Lima, [Peru|LOC]|LOC]");
}

#[test]
fn parts_that_leave_the_mention_are_ignored() {
    check_view(Lens::Max, Style::Min, "[Lima|LOC] in Peru", &[part(8, 12, false)], "[Lima|LOC] in Peru");
}

#[test]
fn the_head_inherits_all_but_the_text_and_the_parts() {
    let whole = Span {
        id: Some("a".into()),
        text: Some("Lima, Peru".into()),
        other_links: vec![Link::nil()],
        features: [("note".into(), Feature::Text("capital".into()))].into(),
        parts: Some(vec![part(0, 4, true)]),
        ..Span::new(Range::new(5, 15), "GPE").linked(Link::parse("Q1").ok())
    };
    let gold = Annotation::of_spans(vec![whole.clone()]);
    let max = view(Lens::Max, Style::Min, &gold, |_| vec![part(0, 4, true)]);
    assert_eq!(max.spans, [Span { end: Offset(9), text: None, parts: None, ..whole }]);
}

#[test]
fn arcs_and_chains_follow_their_spans() {
    let (_, mut gold) = parse("[Lima, [Peru|LOC]|LOC]");
    gold.rename_spans(|at, _| ["whole", "inner"][at].into());
    let arc = |from: &str, to: &str| Arc { from: from.into(), to: to.into(), label: "in".into() };
    gold.arcs = vec![arc("whole", "inner"), arc("root", "whole")];
    gold.chains = vec![Chain { spans: vec!["inner".into()] }];
    let max = view(Lens::Max, Style::Min, &gold, |_| vec![part(0, 4, true), part(6, 10, false)]);
    assert_eq!((&max.arcs, &max.chains), (&gold.arcs, &gold.chains));
    let min = view(Lens::Min, Style::Min, &gold, marked_parts);
    assert_eq!((min.arcs, min.chains), (vec![arc("root", "whole")], vec![]));
}

#[test]
fn twenty_thousand_spans_in_one_nest() {
    let inner = (1..20_000).map(|at| Span::new(Range::new(2 * at, 2 * at + 1), "LOC"));
    let mut gold = Annotation::of_spans(inner.chain([Span::new(Range::new(0, 40_000), "ORG")]).collect());
    gold.rename_spans(|at, _| at.to_string());
    for style in [Style::Min, Style::Nested] {
        let counts = Lens::ALL.map(|lens| view(lens, style, &gold, marked_parts).spans.len());
        assert_eq!(counts, [1, 19_999, 20_000]);
    }
}

#[test]
fn a_lens_is_named_in_any_case() {
    assert_eq!("OMax".parse(), Ok(Lens::Omax));
    assert_eq!(serde_json::to_string(&Lens::ALL).unwrap(), r#"["min","max","omax"]"#);
    assert!("most".parse::<Lens>().unwrap_err().contains("min, max or omax"));
}
