//! The linguistic layers in JSONL, as the checker and the writers of one layer meet them.

use goldlens_formats::{FindingKind, Format, Record, Survey, Writer};
use goldlens_model::{Document, IndexedText, LayerKind, Schema, unfinished, validate};
use serde_json::{Value, json};

use crate::{annotated, open};

fn example(kind: &str) -> Value {
    let schema: Value = serde_json::from_str(include_str!("../../../../docs/document.schema.json")).unwrap();
    schema["examples"].as_array().unwrap().iter().find(|it| it["layers"].get(kind).is_some()).unwrap().clone()
}

fn read(line: &Value) -> Record {
    open(&line.to_string(), &annotated()).next().unwrap().unwrap()
}

fn written(format: Format, document: &Document) -> (String, String) {
    let mut writer = Writer::new(format, Vec::new()).unwrap();
    writer.write(document).unwrap();
    let losses = writer.losses().concat();
    (String::from_utf8(writer.finish().unwrap()).unwrap(), losses)
}

#[test]
fn each_preset_has_an_example_that_is_finished_work_and_raises_no_alarm() {
    let mut survey = Survey::default();
    for kind in LayerKind::ALL {
        let record = read(&example(kind.name()));
        let (document, schema) = (&record.document, Schema::of_kind(kind));
        let (text, annotation) = (IndexedText::new(&document.text), &document.layers[kind.name()].annotation);
        assert_eq!(record.findings, []);
        assert_eq!(validate(&schema, &text, text.range(), annotation), []);
        assert_eq!(unfinished(&schema, &text, &document.tokens, annotation), []);
        survey.count(&record);
    }
    let spans = ["WORK", "PERSON"].map(|label| json!({"start":0,"end":1,"label":label}));
    survey.count(&read(&json!({"text":"a","layers":{"entities":{"spans":spans}}})));
    assert_eq!(survey.mistyped_labels(), []);
}

#[test]
fn what_breaks_a_constraint_is_an_error_with_its_place() {
    for (kind, path, value, expected) in [
        ("dependencies", "/arcs/3/from", json!("2"), "\"al\" (4..6) depends on itself"),
        ("dependencies", "/arcs/3/from", json!("4"), "\"mar\" (7..10) depends on itself"),
        (
            "dependencies",
            "/arcs/3/from",
            json!("root"),
            "\"mar\" (7..10) and \"Voy\" (0..3) are both the root",
        ),
        ("dependencies", "/arcs/2/to", json!("2"), "\"al\" (4..6) has no head"),
        ("dependencies", "/arcs/0/from", json!("0"), "an arc ends at \"0\""),
        ("morphology", "/spans/0/end", json!(4), "overlaps"),
        ("morphology", "/spans", json!([]), "\"비가\" (0..2) is not annotated"),
        ("senses", "/spans/0/features", json!({}), "\"bank\" (4..8) has no sense"),
        ("zero-anaphora", "/arcs/1/from", json!("z1"), "the gap at 8 points to 2 things"),
        ("roles", "/arcs/1/from", json!("a1"), "an arc from argument to argument"),
        ("roles", "/arcs/1/to", json!("a1"), "no arc reaches it"),
        ("coreference", "/chains/0/spans/1", json!("m1"), "\"Ana\" (0..3) is in a chain twice"),
    ] {
        let mut line = example(kind);
        *line["layers"][kind].pointer_mut(path).unwrap() = value;
        let findings = read(&line).findings;
        assert!(findings.iter().any(|it| it.message.contains(expected)), "{expected}: {findings:?}");
        assert!(findings.iter().all(|it| it.kind == FindingKind::BrokenConstraint && it.is_error()));
    }
    let mut other = example("dependencies");
    other["layers"]["dependencies"]["arcs"][1]["label"] = json!("unheard-of");
    assert_eq!(read(&other).findings, []);
}

#[test]
fn what_a_format_kept_passes_through_and_is_no_loss_elsewhere() {
    let document = read(&json!({"text":"a","kept":{"conllu":"# x\n"}})).document;
    let line = serde_json::from_str(&written(Format::Jsonl, &document).0).unwrap();
    assert_eq!(read(&line).document.kept["conllu"], "# x\n");
    assert_eq!(written(Format::Csv, &document).1, "");
    assert_eq!(read(&json!({"text":"a","kept":true})).document.meta["kept"], true);
}

#[test]
fn a_format_of_one_layer_prefers_entities_and_then_coreference() {
    let mut names = vec!["dependencies", "morphology", "roles", "coreference", "entities"];
    for expected in [Some("entities"), Some("coreference"), Some("roles"), None, Some("dependencies")] {
        let layer = |name: &&str| (name.to_string(), json!({"spans":[{"start":0,"end":1,"label":name}]}));
        let document = read(&json!({"text":"a","layers":Value::from_iter(names.iter().map(layer))})).document;
        let (file, losses) = written(Format::Csv, &document);
        assert_eq!(
            names.iter().copied().filter(|name| file.contains(name)).collect::<Vec<_>>(),
            expected.as_slice()
        );
        assert_eq!(losses.contains("leaves out the others"), names.len() > 1);
        names.pop();
    }
}
