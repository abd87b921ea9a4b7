use std::collections::BTreeSet;

use goldlens_formats::{Format, ReadOptions, Writer, read};
use goldlens_model::{Annotation, Document, DocumentLayer, Link, Range, Span};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const SCHEMA: &str = include_str!("../../../../docs/document.schema.json");

fn written(format: Format, documents: &[Document]) -> (String, Vec<String>) {
    let mut writer = Writer::new(format, Vec::new()).unwrap();
    let mut bytes = Vec::new();
    for document in documents {
        writer.write(document).unwrap();
        bytes.append(writer.get_mut());
    }
    let losses = writer.losses();
    bytes.extend(writer.finish().unwrap());
    (String::from_utf8(bytes).unwrap(), losses)
}

/// Without the ids and the words of spans, which a writer adds.
fn read_back(format: Format, file: &str) -> Vec<Document> {
    let options = ReadOptions {
        format: Some(format),
        layer: "entities".into(),
        annotations: true,
        ..ReadOptions::default()
    };
    let mut documents: Vec<_> =
        read("-", file.as_bytes(), &options).unwrap().map(|r| r.unwrap().document).collect();
    for layer in documents.iter_mut().flat_map(|document| document.layers.values_mut()) {
        layer.annotation.spans.iter_mut().for_each(|span| (span.id, span.text) = (None, None));
    }
    documents
}

fn document(id: &str, text: &str, spans: Vec<Span>, covered: Option<Vec<Range>>) -> Document {
    let layer = DocumentLayer { annotation: Annotation::of_spans(spans), covered };
    Document {
        id: id.into(),
        text: text.into(),
        layers: [("entities".into(), layer)].into(),
        ..Document::default()
    }
}

fn place(start: i32, end: i32) -> Vec<Span> {
    vec![Span::new(Range::new(start, end), "LOC")]
}

fn with_every_field() -> Document {
    let span = json!({
        "id": "a", "start": 0, "end": 8, "label": "X", "text": "Kim left", "link": "dbr:Kim", "other_links": ["NIL"],
        "entity": "http://dbpedia.org/resource/Kim", "fragments": [[0, 3], [4, 8]], "morpheme": 0, "confidence": 0.875,
        "features": {"morphemes": [{"form": "Kim", "tag": "N"}]},
        "parts": [{"start": 0, "end": 3, "label": "X", "link": "NIL", "head": true}],
    });
    serde_json::from_value(json!({
        "id": "d", "text": "Kim left", "language": "en", "partition": "news", "meta": {"score": 0.1},
        "kept": {"conllu": "# x"}, "sets": ["dev"], "sentences": [[0, 8]], "tokens": [[0, 3], [4, 8]],
        "layers": {"entities": {"spans": [span], "arcs": [{"from": "root", "to": "a", "label": "X"}],
                                "chains": [{"spans": ["a"]}], "covered": [[0, 8]]}},
        "versions": {"annotator": {"entities": {"spans": [span], "arcs": [{"from": "root", "to": "a", "label": "X"}],
                                                "chains": [{"spans": ["a"]}], "covered": [[0, 8]]}}},
    }))
    .unwrap()
}

#[test]
fn offsets_are_code_points_in_every_format() {
    for (text, start, end, words) in [
        ("🎉 Oslo won", 2, 6, "Oslo"),
        ("𠮷田 came", 0, 2, "𠮷田"),
        ("Hi.\r\nOslo won", 5, 9, "Oslo"),
        ("زار Oslo أمس", 4, 8, "Oslo"),
    ] {
        for (format, expected) in [
            (
                Format::Jsonl,
                format!(r#""id":"s1","start":{start},"end":{end},"label":"LOC","text":"{words}""#),
            ),
            (Format::Csv, format!(",{start},{end},{words},LOC")),
            (Format::Tsv, format!("\t{start}\t{end}\t{words}\tLOC")),
            (Format::Nif, format!("d#char={start},{end}>")),
        ] {
            let documents = [document("d", text, place(start, end), None)];
            let (file, _) = written(format, &documents);
            assert!(file.contains(&expected), "{file}");
            assert_eq!(read_back(format, &file), documents);
        }
    }
}

#[test]
fn only_jsonl_keeps_everything_and_the_others_say_so() {
    let (file, losses) = written(Format::Jsonl, &[with_every_field()]);
    let options = ReadOptions { annotations: true, ..ReadOptions::default() };
    assert_eq!(
        read("a.jsonl", file.as_bytes(), &options).unwrap().next().unwrap().unwrap().document,
        with_every_field()
    );
    assert!(losses.is_empty());
    let losses = written(Format::Csv, &[with_every_field()]).1.concat();
    for lost in ["arcs", "chains", "features", "morpheme", "discontinuous", "parts", "sets", "versions"] {
        assert!(losses.contains(lost), "{lost}: {losses}");
    }
    assert!(Writer::new(Format::Text, Vec::new()).is_err());
}

#[test]
fn a_new_span_id_is_a_free_one() {
    let spans = vec![place(0, 1).remove(0), Span { id: Some("s1".into()), ..place(1, 2).remove(0) }];
    assert!(written(Format::Jsonl, &[document("d", "ab", spans, None)]).0.contains(r#""id":"s2","start":0"#));
}

#[test]
fn what_was_not_annotated_is_left_out() {
    let text = "Hi. Oslo won. Bern lost.";
    let covered =
        |ranges: &[(i32, i32)]| Some(ranges.iter().map(|&(start, end)| Range::new(start, end)).collect());
    for format in [Format::Csv, Format::Tsv, Format::Nif] {
        let partly = document("d", text, place(4, 8), covered(&[(4, 13)]));
        let (file, losses) = written(format, &[partly, document("e", text, Vec::new(), covered(&[]))]);
        assert_eq!(read_back(format, &file), [document("d#4-13", "Oslo won.", place(0, 4), None)]);
        assert!(losses[0].contains("partly annotated document (2 in all)"));
        let (file, _) = written(format, &[document("d", text, place(4, 8), covered(&[(0, 3), (4, 24)]))]);
        assert_eq!(read_back(format, &file), [document("d", text, place(4, 8), None)]);
    }
}

#[test]
fn the_schema_lists_the_fields_of_a_document() {
    /// Whether each object has exactly the properties that its schema lists.
    fn check(root: &Value, schema: &Value, value: &Value) {
        let schema = schema["$ref"].as_str().map_or(schema, |path| root.pointer(&path[1..]).unwrap());
        let keys = |object: &Value| object.as_object().map(|o| o.keys().cloned().collect::<BTreeSet<_>>());
        match value {
            Value::Object(fields) if schema["properties"].is_object() => {
                assert_eq!(keys(value), keys(&schema["properties"]));
                fields.iter().for_each(|(key, field)| check(root, &schema["properties"][key], field));
            }
            Value::Object(map) => {
                map.values().for_each(|entry| check(root, &schema["additionalProperties"], entry))
            }
            Value::Array(items) => items.iter().for_each(|item| check(root, &schema["items"], item)),
            _ => {}
        }
    }
    let schema: Value = serde_json::from_str(SCHEMA).unwrap();
    check(&schema, &schema, &serde_json::to_value(with_every_field()).unwrap());
    assert_eq!(read_back(Format::Jsonl, &schema["examples"][0].to_string())[0].text, "🎉 Oslo won");
}

const TEXT: &str = "([=+@'\",;|\\\\\t\r\n -]|\r\n|\n2,x|🎉|زار|e\u{301}|Oslo|\\PC){0,12}";
const NAME: &str = "[=a<#%/']([ \"'>,\\\\]|\\PC){0,4}z";

prop_compose! {
    fn span()(ends in (0..13i32, 0..13i32), label in NAME, name in NAME, kind in 0..6usize) -> Span {
        let links = [String::new(), "NIL".into(), format!("NIL:{name}"), format!("dbr:{name}"), format!("http://{name}"), "Q585".into()];
        Span::new(Range::new(ends.0.min(ends.1), ends.0.max(ends.1)), label).linked(Link::parse(&links[kind]).ok())
    }
}

prop_compose! {
    fn any_document()(
        id in NAME, text in TEXT, note in TEXT, partition in prop::option::of(NAME), has_language: bool,
        spans in prop::option::of(prop::collection::vec(span(), 0..6)),
    ) -> Document {
        let mut document = document(&id, &text, spans.clone().unwrap_or_default(), None);
        document.layers.retain(|_, layer| {
            let end = Range::of(&text).end;
            layer.annotation.spans.iter_mut().for_each(|s| (s.start, s.end) = (s.start.min(end), s.end.min(end)));
            layer.annotation.sort();
            spans.is_some()
        });
        let meta = [(note.clone(), json!([note, 1.5]))].into_iter().filter(|(key, _)| !key.is_empty()).collect();
        Document { partition, language: has_language.then(|| "pt-BR".into()), meta, ..document }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_writer_of_offsets_reads_back_equal(mut documents in prop::collection::vec(any_document(), 1..4)) {
        documents.iter_mut().enumerate().for_each(|(number, document)| document.id += &format!("{number} "));
        for format in [Format::Jsonl, Format::Csv, Format::Tsv, Format::Nif] {
            let (file, losses) = written(format, &documents);
            prop_assert_eq!(&read_back(format, &file), &documents, "{}", file);
            prop_assert!(losses.is_empty());
        }
    }

    #[test]
    fn another_csv_reader_finds_no_formula(document in any_document()) {
        for (format, separator) in [(Format::Csv, b','), (Format::Tsv, b'\t')] {
            let (file, _) = written(format, std::slice::from_ref(&document));
            let mut reader = csv::ReaderBuilder::new().delimiter(separator).from_reader(file.as_bytes());
            let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
            prop_assert!([Some(&rows[0][3]), rows[0][3].strip_prefix('\'')].contains(&Some(&document.text)));
            prop_assert!(!rows.iter().flatten().any(|cell| cell.starts_with(['=', '+', '-', '@', '\t', '\r'])));
        }
    }

    #[test]
    fn another_csv_writer_is_understood(
        texts in prop::collection::vec("([\",;|\t\r\n ']|\r\n|x){0,12}", 1..4),
        separator in prop::sample::select(b",;\t|".as_slice()),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["id", "text"]).unwrap();
        texts.iter().for_each(|text| writer.write_record(["1", text]).unwrap());
        let file = String::from_utf8(writer.into_inner().unwrap()).unwrap();
        prop_assert_eq!(read_back(Format::Csv, &file).into_iter().map(|d| d.text).collect::<Vec<_>>(), texts);
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_with_its_place(document in any_document(), at in 0..600usize, damage in TEXT) {
        for format in Format::WRITABLE.into_iter().filter(|format| !format.has_many_files() && *format != Format::Xlsx) {
            let (mut file, _) = written(format, std::slice::from_ref(&document));
            file.insert_str(file.floor_char_boundary(at % file.len().max(1)), &damage);
            let options = ReadOptions { format: Some(format), annotations: true, ..ReadOptions::default() };
            let faults = read("a", file.as_bytes(), &options).map_or_else(|f| vec![f], |all| all.filter_map(Result::err).collect());
            prop_assert!(faults.iter().flat_map(|fault| fault.line).all(|line| line <= 1 + file.matches(['\r', '\n']).count() as u64));
        }
    }
}
