use goldlens_formats::{Format, Writer};
use goldlens_model::{Annotation, Arc, Document, DocumentLayer, IndexedText, Link, Range, Span};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::{annotated, format_of, open};

const TEXT: &str = "([=+'\",{}\\\\\t\r\n ]|\r\n|  |🎉|𠮷|زار|e\u{301}|Oslo|\\PC){0,12}";
const NAME: &str = "[=a<#%/']([ \"'>,\\\\]|\\PC){0,3}z";

fn written(format: Format, documents: &[Document]) -> (String, Vec<String>) {
    let mut writer = Writer::new(format, Vec::new()).unwrap();
    documents.iter().for_each(|document| writer.write(document).unwrap());
    let losses = writer.losses();
    (String::from_utf8(writer.finish().unwrap()).unwrap(), losses)
}

/// Without what a writer adds or renames.
fn plain(mut document: Document) -> Document {
    document.tokens.clear();
    for layer in
        document.layers.values_mut().chain(document.versions.values_mut().flat_map(|it| it.values_mut()))
    {
        layer.annotation.rename_spans(|position, _| position.to_string());
        layer.annotation.spans.iter_mut().for_each(|span| span.text = None);
    }
    document
}

prop_compose! {
    fn layer(length: i32)(
        marks in prop::collection::vec((0..length.max(1), 1..6i32, NAME, 0..4usize), 0..5),
        arcs in prop::collection::vec((0..5usize, 0..5usize, NAME), 0..3),
    ) -> DocumentLayer {
        let links = ["", "NIL", "Q585", "dbr:Oslo"];
        let spans = marks.into_iter().filter(|_| length > 0).enumerate().map(|(number, (start, size, label, link))| Span {
            id: Some(number.to_string()),
            link: Link::parse(links[link]).ok(),
            ..Span::new(Range::new(start, length.min(start + size)), format!("{label}{number}"))
        });
        let spans: Vec<Span> = spans.collect();
        let arcs = arcs.into_iter().filter(|(from, to, _)| *from.max(to) < spans.len());
        let arcs = arcs.map(|(from, to, label)| Arc { from: from.to_string(), to: to.to_string(), label }).collect();
        DocumentLayer { annotation: Annotation { spans, arcs, chains: Vec::new() }, covered: None }
    }
}

prop_compose! {
    fn document()(text in TEXT)(
        last in prop::option::of(layer(Range::of(&text).end.0)),
        people in prop::option::of((layer(Range::of(&text).end.0), layer(Range::of(&text).end.0))),
        text in Just(text), id in NAME, partition in prop::option::of(NAME), has_details in any::<bool>(),
    ) -> Document {
        let people = people.into_iter().flat_map(|(first, second)| [("first", first), ("second", second)]);
        Document {
            layers: last.into_iter().map(|layer| ("entities".into(), layer)).collect(),
            versions: people.map(|(person, layer)| (person.into(), [("entities".into(), layer)].into())).collect(),
            language: has_details.then(|| "pt-BR".into()),
            meta: has_details.then(|| ("text".into(), json!([text, 1.5]))).into_iter().collect(),
            id, text, partition, ..Document::default()
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_is_written_reads_back_equal(mut documents in prop::collection::vec(document(), 1..4)) {
        documents.iter_mut().enumerate().for_each(|(number, document)| document.id += &number.to_string());
        for format in [Format::Jsonl, Format::LabelStudio, Format::Prodigy, Format::Doccano] {
            if format == Format::Doccano {
                for document in &mut documents {
                    document.versions.clear();
                    let layer = document.layers.entry("entities".into()).or_default();
                    layer.annotation.spans.iter_mut().for_each(|span| span.link = None);
                }
            }
            let (file, losses) = written(format, &documents);
            let options = goldlens_formats::ReadOptions { format: Some(format), ..annotated() };
            let read = open(&file, &options).map(|record| plain(record.unwrap().whole().unwrap().document));
            prop_assert_eq!(&read.collect::<Vec<_>>(), &documents, "{}", file);
            prop_assert!(losses.iter().all(|loss| loss.contains("before the first arc")), "{:?}", losses);
            if documents.iter().any(|document| !document.text.is_empty()) {
                prop_assert_eq!(format_of(&file), format);
            }
        }
    }

    #[test]
    fn prodigys_tokens_spell_the_text_and_fit_the_spans(document in document()) {
        for line in written(Format::Prodigy, std::slice::from_ref(&document)).0.lines() {
            let line: Value = serde_json::from_str(line).unwrap();
            let tokens = line["tokens"].as_array().unwrap();
            let spelt = tokens.iter().map(|it| format!("{}{}", it["text"].as_str().unwrap(), if it["ws"] == true { " " } else { "" }));
            prop_assert_eq!(&spelt.collect::<String>(), &document.text);
            for span in line["spans"].as_array().into_iter().flatten() {
                let token = |key: &str| &tokens[span[key].as_u64().unwrap() as usize];
                prop_assert_eq!((&token("token_start")["start"], &token("token_end")["end"]), (&span["start"], &span["end"]));
            }
        }
    }

    #[test]
    fn jsonl_is_the_model_with_ids_and_words(mut document in document()) {
        let file = written(Format::Jsonl, std::slice::from_ref(&document)).0;
        let text = IndexedText::new(&document.text);
        for layer in document.layers.values_mut().chain(document.versions.values_mut().flat_map(|it| it.values_mut())) {
            layer.annotation.spans.iter_mut().for_each(|span| span.text = text.slice(span.range()).map(String::from));
        }
        prop_assert_eq!(file.trim_end(), serde_json::to_string(&document).unwrap());
    }
}

#[test]
fn each_tool_gets_the_offsets_that_it_counts() {
    let layers = json!({"entities": {"spans": [{"start": 2, "end": 6, "label": "LOC"}, {"start": 1, "end": 1, "label": "X"}]}});
    let document: Document =
        serde_json::from_value(json!({"id": "d", "text": "🎉 Oslo", "layers": layers})).unwrap();
    for (format, expected, lost) in [
        (Format::Doccano, r#""label":[[3,7,"LOC"]],"offsets":"utf-16""#, 1),
        (Format::Prodigy, r#""spans":[{"start":2,"end":6,"token_start":1,"token_end":1,"label":"LOC"}]"#, 1),
        (Format::LabelStudio, r#"{"start":2,"end":6,"text":"Oslo","labels":["LOC"]}"#, 0),
    ] {
        let (file, losses) = written(format, std::slice::from_ref(&document));
        assert!(file.contains(expected), "{file}");
        assert_eq!(losses.iter().filter(|loss| loss.contains("empty span")).count(), lost);
    }
}
