//! CoNLL-2012, word-sense files and sense inventories. The sample annotations are model-labelled.

mod conll2012;
mod corpus;
mod inventory;
mod round_trips;
mod wsd;

use std::io::{Cursor, Read};

use goldlens_formats::{Fault, Format, ReadOptions, Reading, Record, Source, Writer};
use goldlens_model::{Document, Feature, IndexedText, Span};

fn options() -> ReadOptions {
    ReadOptions { layer: "entities".into(), annotations: true, ..ReadOptions::default() }
}

fn read_with(files: &[(&str, &str)], options: &ReadOptions) -> Result<Vec<Record>, Fault> {
    Reading::open(files.iter().map(|(name, file)| Source::in_memory(*name, *file)).collect(), options)?
        .collect()
}

fn read(files: &[(&str, &str)]) -> Vec<Record> {
    read_with(files, &options()).unwrap()
}

/// The names and contents of the files, and the losses.
fn write<'a>(
    format: Format,
    documents: impl IntoIterator<Item = &'a Document>,
) -> (Vec<(String, String)>, String) {
    let mut writer = Writer::zipped(format, Vec::new()).unwrap();
    documents.into_iter().for_each(|document| writer.write(document).unwrap());
    let losses = writer.losses().join("\n");
    let mut archive = zip::ZipArchive::new(Cursor::new(writer.finish().unwrap())).unwrap();
    let files = (0..archive.len()).map(|at| {
        let (mut member, mut content) = (archive.by_index(at).unwrap(), String::new());
        member.read_to_string(&mut content).unwrap();
        (String::from_utf8_lossy(member.name_raw()).into_owned(), content)
    });
    (files.collect(), losses)
}

fn read_back(files: &[(String, String)]) -> Vec<Record> {
    read(&files.iter().map(|(name, file)| (name.as_str(), file.as_str())).collect::<Vec<_>>())
}

fn documents(records: &[Record]) -> Vec<&Document> {
    records.iter().map(|record| &record.document).collect()
}

/// Spans with their labels, links and features; then arcs, chains, and what is covered.
fn show(document: &Document, layer: &str) -> Vec<String> {
    let (text, layer) = (IndexedText::new(&document.text), &document.layers[layer]);
    let words = |id: &String| text.slice(layer.annotation.span(id).unwrap().range()).unwrap();
    let span = |span: &Span| {
        let links = span.link.iter().chain(&span.other_links).map(|link| format!(" {link}"));
        let features = span.features.iter().map(|(name, value)| match value {
            Feature::Text(value) => format!(" {name}={value}"),
            Feature::Segments(_) => unreachable!(),
        });
        format!(
            "{}/{}{}",
            text.slice(span.range()).unwrap(),
            span.label,
            links.chain(features).collect::<String>()
        )
    };
    let arcs = layer
        .annotation
        .arcs
        .iter()
        .map(|arc| format!("{} {} {}", words(&arc.from), arc.label, words(&arc.to)));
    let chains =
        layer.annotation.chains.iter().map(|it| it.spans.iter().map(words).collect::<Vec<_>>().join(" = "));
    let covered = layer.covered.iter().flatten().map(|range| format!("[{}]", text.slice(*range).unwrap()));
    layer.annotation.spans.iter().map(span).chain(arcs).chain(chains).chain(covered).collect()
}

/// Each finding starts as expected, when written as its outcome, line and message.
#[track_caller]
fn assert_findings(record: &Record, expected: &[&str]) {
    let found =
        record.findings.iter().map(|it| format!("{:?} {}: {}", it.outcome, it.line.unwrap(), it.message));
    let found: Vec<String> = found.collect();
    let fits =
        found.len() == expected.len() && found.iter().zip(expected).all(|(it, start)| it.starts_with(start));
    assert!(fits, "{found:#?}");
}
