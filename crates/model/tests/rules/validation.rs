use goldlens_model::{IndexedText, Label, Offset, Range, Schema, Style, validate};
use serde_json::{Value, json};

fn entities() -> Schema {
    Schema::preset("entities").unwrap()
}

/// The unit is "🎉 Oslo won", after the context "Hi. ". An empty `expected` means valid.
#[track_caller]
fn check(schema: &Schema, annotation: Value, expected: &str) {
    let text = IndexedText::starting_at("Hi. 🎉 Oslo won", Offset(-4));
    let problems = validate(schema, &text, Range::new(0, 10), &serde_json::from_value(annotation).unwrap());
    let found: String = problems.iter().map(ToString::to_string).collect();
    assert!(found.contains(expected) && found.is_empty() == expected.is_empty(), "{found}");
}

fn spans(ranges: &[(i32, i32)]) -> Value {
    json!({"spans": ranges.iter().map(|(start, end)| json!({"start": start, "end": end, "label": "LOC"})).collect::<Vec<_>>()})
}

fn oslo_with(field: &str, value: Value) -> Value {
    let mut annotation = spans(&[(2, 6)]);
    annotation["spans"][0][field] = value;
    annotation
}

#[test]
fn a_span_lies_in_its_unit() {
    check(&entities(), spans(&[(2, 6), (0, 10)]), "");
    check(&entities(), spans(&[(7, 11)]), "outside the text");
    check(&entities(), spans(&[(6, 2)]), "ends before it starts");
    check(&entities(), spans(&[(2, 2)]), "is empty");
    check(&entities(), spans(&[(-4, -2)]), "outside the text");
    check(&Schema { context_spans: true, empty_spans: true, ..entities() }, spans(&[(-4, -2), (2, 2)]), "");
}

#[test]
fn utf16_offsets_are_found_out_by_the_words() {
    check(&entities(), oslo_with("text", json!("Oslo")), "");
    check(
        &entities(),
        json!({"spans": [{"start": 3, "end": 7, "label": "LOC", "text": "Oslo"}]}),
        "not \"Oslo\"",
    );
}

#[test]
fn a_span_holds_only_what_the_schema_allows() {
    check(&entities(), oslo_with("label", json!("CITY")), "\"CITY\", which is not one of this layer's: PER");
    check(&entities(), oslo_with("features", json!({"case": "nom"})), "feature \"case\"");
    check(&entities(), oslo_with("fragments", json!([[2, 3], [4, 6]])), "has fragments");
    check(&entities(), oslo_with("parts", json!([{"start": 0, "end": 5, "label": "LOC"}])), "has parts");
    check(&Schema { links: false, ..entities() }, oslo_with("link", json!("NIL")), "has a link");
}

#[test]
fn only_the_nested_style_lets_spans_cross() {
    let nested = Schema { style: Style::Nested, ..entities() };
    check(&entities(), spans(&[(0, 6), (2, 10)]), "crosses");
    check(&nested, spans(&[(0, 6), (2, 10)]), "");
    check(&nested, spans(&[(2, 6), (2, 6)]), "marked twice");
}

#[test]
fn arcs_and_chains_refer_to_spans() {
    let arc_labels = vec![Label::new(20, "ARG", "")];
    let schema = Schema { arc_labels, chains: true, referents: vec!["root".into()], ..entities() };
    let with = |field: &str, value| {
        let mut annotation = oslo_with("id", json!("a"));
        annotation[field] = value;
        annotation
    };
    let arc = |from| with("arcs", json!([{"from": from, "to": "a", "label": "ARG"}]));
    check(&schema, arc("root"), "");
    check(&schema, arc("b"), "no span's id");
    check(&entities(), arc("a"), "no arcs");
    check(&schema, with("chains", json!([{"spans": ["a"]}, {"spans": ["a"]}])), "is in a chain");
}
