use goldlens_formats::Format::LabelStudio;
use serde_json::{Value, json};

use crate::{annotated, check, open};

fn region(id: &str, start: i32, end: i32, words: &str, labels: &[&str]) -> Value {
    let value = json!({"start": start, "end": end, "text": words, "labels": labels});
    json!({"id": id, "type": "labels", "from_name": "label", "to_name": "text", "value": value})
}

fn task(text: &str, result: Value) -> String {
    json!([{"id": 1, "data": {"text": text}, "annotations": [{"completed_by": 1, "result": result}]}])
        .to_string()
}

fn by(person: Value, label: &str) -> Value {
    json!({"completed_by": person, "result": [region("r", 0, 1, "a", &[label])]})
}

#[test]
fn regions_take_links_features_and_relations() {
    let about = |id, kind, name, value| json!({"id": id, "type": kind, "from_name": name, "value": value});
    let mut oslo = region("b", 8, 12, "Oslo", &["LOC", "ORG"]);
    oslo["meta"] = json!({"text": ["https://example.org/Oslo"]});
    let result = json!([
        about("a", "textarea", "kb", json!({"text": ["Q1", "NIL"]})),
        region("a", 0, 3, "Kim", &["PER"]),
        about("a", "textarea", "remark", json!({"text": ["todo:check"]})),
        about("a", "choices", "sure", json!({"choices": ["no"]})),
        oslo,
        {"type": "relation", "from_id": "b", "to_id": "a", "direction": "left", "labels": ["saw"]},
        about("c", "choices", "mood", json!({"choices": ["glad"]})),
        region("d", 4, 7, "saw", &["X"]),
        about("d", "textarea", "link", json!({"text": ["saw"]})),
        about("e", "hypertextlabels", "label", json!({"start": "/p[1]"})),
    ]);
    let shown = "Kim saw Oslo [Kim/PER/Q1/NIL remark=todo:check sure=no, Oslo/LOC/https://example.org/Oslo, \
                 Oslo/ORG/https://example.org/Oslo, Kim -saw-> Oslo]";
    let expected =
        [shown, "Kept 1: choices of a whole text", "SetAside 1: not a link", "SetAside 1: hypertextlabels"];
    check(LabelStudio, &task("Kim saw Oslo", result), &expected);
}

#[test]
fn words_vouch_for_offsets() {
    let (text, read) = ("🎉 New\nYork", "🎉 New\nYork [York/X]");
    check(LabelStudio, &task(text, json!([region("a", 6, 10, "York", &["X"])])), &[read]);
    check(LabelStudio, &task(text, json!([region("a", 7, 11, "York", &["X"])])), &[read, "Mended 1: UTF-16"]);
    check(
        LabelStudio,
        &task(text, json!([region("a", 2, 10, "New\\nYork", &["X"])])),
        &["🎉 New\nYork [New\nYork/X]"],
    );
}

#[test]
fn people_are_versions_and_the_ground_truth_is_final() {
    let (mut truth, mut skipped) = (by(json!(3), "Z"), by(json!(4), "W"));
    (truth["ground_truth"], skipped["was_cancelled"]) = (true.into(), true.into());
    let file = json!([
        {"data": {"text": "a"}, "annotations": [by(json!(1), "X")]},
        {"data": {"text": "ab"}, "annotations": [by(json!({"id": 2, "email": "second@example.org"}), "Y"), truth]},
        {"data": {"text": "ac"}, "annotations": [skipped], "predictions": [by(json!(null), "P")]},
        {"data": {"text": "ad"}, "annotations": [by(json!(1), "X"), by(json!(1), "Y")]},
    ]);
    let expected = [
        "a 1:[a/X]",
        "ab [a/Z] 3:[a/Z] second@example.org:[a/Y]",
        "ac",
        "Kept 1: skipped",
        "Kept 1: predictions are left out",
        "ad 1:[a/Y]",
        "Kept 1: two annotations by \"1\"",
    ];
    check(LabelStudio, &file.to_string(), &expected);
}

#[test]
fn predictions_are_read_where_nobody_annotated() {
    let file = json!([{"data": {"text": "a"}, "annotations": [], "predictions": [by(json!(null), "P")]}]);
    check(LabelStudio, &file.to_string(), &["a [a/P]", "Kept 1: as suggestions"]);
}

#[test]
fn the_text_is_the_field_that_the_regions_fit() {
    let file = json!([
        {"id": 5, "data": {"text": "x", "body": "b", "language": "Dutch"}},
        {"id": 6, "data": {"text": "y", "body": "a"}, "annotations": [by(json!(1), "X")]},
    ]);
    check(LabelStudio, &file.to_string(), &["b", "a [a/X]"]);
    let first = open(&file.to_string(), &annotated()).next().unwrap().unwrap().document;
    assert_eq!((first.id.as_str(), json!(first.meta)), ("5", json!({"text": "x", "language": "Dutch"})));
    check(LabelStudio, r#"[{"data":{"body":"a"}}]"#, &["a"]);
    check(LabelStudio, r#"[{"data":{"text":null,"source":"a"}}]"#, &["Lost 1: no text under \"text\""]);
    check(LabelStudio, r#"[{"data":{"source":"a"}},{"data":{"text":"b"}}]"#, &["Lost 1: no text under", "b"]);
    check(LabelStudio, r#"[{"data":{"one":"a","two":"b"}}]"#, &["Lost 1: \"one, two\""]);
    check(LabelStudio, r#"[{"data":{"text":"/data/upload/1/a.txt"}}]"#, &["Lost 1: address"]);
}

#[test]
fn json_min_is_read() {
    let row = |id, person, label| {
        let regions = json!([{"start": 0, "end": 1, "text": "a", "labels": [label]}]);
        json!({"id": id, "text": "a", "label": regions, "annotator": person, "annotation_id": 1, "lead_time": 2.5})
    };
    let nothing = json!({"id": 2, "text": "b", "annotator": 1, "annotation_id": 3});
    check(
        LabelStudio,
        &json!([row(1, 1, "X"), row(1, 2, "Y"), nothing]).to_string(),
        &["a 1:[a/X] 2:[a/Y]", "b 1:[]"],
    );
}
