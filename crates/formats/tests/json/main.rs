//! The formats that are made of JSON objects.

mod corpus;
mod doccano;
mod jsonl;
mod label_studio;
mod layers;
mod prodigy;
mod writing;

use goldlens_formats::{Format, ReadOptions, Reading, Record, Source};
use goldlens_model::{DocumentLayer, Feature, IndexedText};

fn annotated() -> ReadOptions {
    ReadOptions { layer: "entities".into(), annotations: true, ..ReadOptions::default() }
}

fn open(file: &str, options: &ReadOptions) -> Reading {
    Reading::open(vec![Source::in_memory("a.json", file)], options).unwrap()
}

fn format_of(file: &str) -> Format {
    open(file, &annotated()).outline(1)[0].format.unwrap()
}

fn show_layer(text: &str, layer: &DocumentLayer) -> String {
    let (text, annotation) = (IndexedText::new(text), &layer.annotation);
    let spans = annotation.spans.iter().map(|span| {
        let mut shown = format!("{}/{}", text.slice(span.range()).unwrap(), span.label);
        shown.extend(span.link.iter().chain(&span.other_links).map(|link| format!("/{link}")));
        shown.extend(span.features.iter().map(|(name, value)| match value {
            Feature::Text(value) => format!(" {name}={value}"),
            Feature::Segments(_) => format!(" {name}"),
        }));
        shown
    });
    let words = |id: &String| {
        let span = annotation.spans.iter().find(|span| span.id.as_ref() == Some(id));
        span.and_then(|span| text.slice(span.range())).unwrap()
    };
    let arcs =
        annotation.arcs.iter().map(|arc| format!("{} -{}-> {}", words(&arc.from), arc.label, words(&arc.to)));
    format!("[{}]", spans.chain(arcs).collect::<Vec<_>>().join(", "))
}

/// The text, its final layer, and each person's.
fn show(Record { document, .. }: &Record) -> String {
    let mut shown = document.text.clone();
    shown.extend(document.layers.values().map(|layer| format!(" {}", show_layer(&document.text, layer))));
    for (person, layers) in &document.versions {
        shown.extend(layers.values().map(|layer| format!(" {person}:{}", show_layer(&document.text, layer))));
    }
    shown
}

/// Each document is followed by its findings. Those are written as their outcome (`Lost` or `Fatal` for a fault),
/// their line, a colon, and words from their message.
#[track_caller]
fn check(format: Format, file: &str, expected: &[&str]) {
    assert_eq!(format_of(file), format);
    let mut found = Vec::new();
    let problem = |found: &mut Vec<String>, place: String, message: String| {
        let words =
            expected.get(found.len()).and_then(|wanted| wanted.split_once(": ")).map(|(_, words)| words);
        found.push(format!("{place}: {}", words.filter(|words| message.contains(words)).unwrap_or(&message)));
    };
    for record in open(file, &annotated()) {
        match record {
            Ok(record) => {
                found.push(show(&record));
                for finding in &record.findings {
                    problem(
                        &mut found,
                        format!("{:?} {}", finding.outcome, finding.line.unwrap()),
                        finding.to_string(),
                    );
                }
            }
            Err(fault) => {
                let place =
                    format!("{} {}", if fault.fatal { "Fatal" } else { "Lost" }, fault.line.unwrap_or(0));
                problem(&mut found, place, fault.message);
            }
        }
    }
    assert_eq!(found, expected);
}

#[test]
fn plain_lines_are_no_tools() {
    for file in [
        r#"{"text":"Hi"}"#,
        r#"{"text":"Hi","answer":"accept","data":{"a":1},"annotator":"a"}"#,
        r#"{"text":"Hi","label":["happy"],"entities":{"urls":[]}}"#,
        r#"{"text":"Hi","label":[[0,2,"X"]],"_task_hash":1,"layers":{}}"#,
        r#"{"text":"\"_input_hash\":1,\"label\":[[0,1,\"X\"]]"}"#,
    ] {
        assert_eq!(format_of(file), Format::Jsonl, "{file}");
    }
}

#[test]
fn a_tool_is_recognised_however_late_it_shows() {
    let plain = "{\"text\":\"Nothing here\"}\n".repeat(5000);
    let long = "word ".repeat(20_000);
    for (format, keys) in [
        (Format::Doccano, r#""label":[[0,4,"X"]]"#),
        (Format::Prodigy, r#""spans":[{"start":0,"end":4,"label":"X"}]"#),
        (Format::Elevant, r#""labels":[{"span":[0,4],"entity_id":"Q1"}]"#),
    ] {
        assert_eq!(format_of(&format!("{plain}{{\"text\":\"{long}\",{keys}}}")), format);
    }
    assert_eq!(format_of("{\"id\":1,\"text\":\"Hi\",\"label\":[]}"), Format::Doccano);
}

#[test]
fn texts_alone_are_read_whatever_the_annotations() {
    for file in [
        r#"{"text":"Hi","layers":{"e":{"mentions":1}},"versions":{"a":2}}"#,
        r#"{"text":"Hi","label":[[0,9,"X"],7]}"#,
        r#"{"text":"Hi","spans":[{"start":"x"}],"answer":"reject"}"#,
        r#"{"text":"Hi","evaluation_span":[0,1],"labels":[{"span":[5]}]}"#,
        r#"[{"data":{"text":"Hi"},"annotations":[{"result":[{"type":"labels","value":{"start":9}}]}]}]"#,
    ] {
        let records: Vec<_> = open(file, &ReadOptions::default()).map(Result::unwrap).collect();
        assert_eq!((show(&records[0]).as_str(), records[0].findings.len()), ("Hi", 0), "{file}");
    }
}

#[test]
fn elevant_has_alternatives_amounts_and_an_evaluated_stretch() {
    let file = r#"{"id":3,"title":"T","text":"Title. Oslo Cup won 3 in May","evaluation_span":[7,99],"hyperlinks":[[[7,11],"Oslo"]],"labels":[
        {"id":0,"span":[7,15],"entity_id":"<NIL>","type":"OTHER","children":[1],"optional":true},
        {"id":1,"span":[7,11],"entity_id":"Q585","type":"Q27096213","parent":0},
        {"id":2,"span":[20,21],"entity_id":"QUANTITY","type":"QUANTITY"},
        {"id":3,"span":[25,28],"entity_id":"Unknown2","parent":null,"coref":true},
        {"id":4,"span":[16,19],"entity_id":""},
        {"id":5,"span":[22,24],"entity_id":"Q1Q2"},
        {"id":6,"span":[0,5],"entity_id":"Q1"}]}"#;
    let shown = "Title. Oslo Cup won 3 in May [Oslo Cup/OTHER/NIL optional=yes, Oslo/Q27096213/Q585 alternative=yes, \
                 3/QUANTITY, May/OTHER/NIL coref=yes, won/OTHER, Oslo -alternative_to-> Oslo Cup]";
    let findings = [
        "Kept 1: hyperlinks",
        "Kept 1: empty entity id",
        "SetAside 1: \"Q1Q2\"",
        "SetAside 1: outside the evaluation",
    ];
    check(Format::Elevant, file, &[&[shown][..], &findings].concat());
    let document = open(file, &annotated()).next().unwrap().unwrap().document;
    assert_eq!(document.layers["entities"].covered, Some(vec![goldlens_model::Range::new(7, 28)]));
    assert_eq!((document.id.as_str(), &document.meta["title"]), ("3", &"T".into()));
}
