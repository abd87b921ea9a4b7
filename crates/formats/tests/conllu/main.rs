//! CoNLL-U and Universal Propositions. The sample annotations are model-labelled.

mod corpus;
mod edits;
mod kept;
mod reading;
mod samples;
mod writing;

use goldlens_formats::{Format, ReadOptions, Reading, Record, Source, Writer};
use goldlens_model::{Annotation, Document, Feature, IndexedText, Span};

fn options() -> ReadOptions {
    ReadOptions { layer: "entities".into(), annotations: true, ..ReadOptions::default() }
}

fn records(name: &str, file: &str, options: &ReadOptions) -> Vec<Record> {
    Reading::open(vec![Source::in_memory(name, file)], options).unwrap().map(Result::unwrap).collect()
}

fn read_with(file: &str, options: &ReadOptions) -> Vec<Document> {
    records("a.conllu", file, options).into_iter().map(|record| record.whole().unwrap().document).collect()
}

fn read(file: &str) -> Vec<Document> {
    read_with(file, &options())
}

/// The file and its losses.
fn written(format: Format, documents: &[Document]) -> (String, String) {
    let mut writer = Writer::new(format, Vec::new()).unwrap();
    documents.iter().for_each(|document| writer.write(document).unwrap());
    let losses = writer.losses().join("\n");
    (String::from_utf8(writer.finish().unwrap()).unwrap(), losses)
}

fn write(documents: &[Document]) -> String {
    written(Format::Conllu, documents).0
}

fn layer<'d>(document: &'d mut Document, name: &str) -> &'d mut Annotation {
    &mut document.layers.get_mut(name).unwrap().annotation
}

/// What a layer says, whatever its ids and its order: spans, then arcs, then chains.
fn show(document: &Document, name: &str) -> Vec<String> {
    let (text, annotation) = (IndexedText::new(&document.text), &document.layers[name].annotation);
    let place = |span: &Span| {
        let ranges = if span.fragments.is_empty() { vec![span.range()] } else { span.fragments.clone() };
        let words: Vec<&str> = ranges.iter().map(|range| text.slice(*range).unwrap()).collect();
        let part = span.morpheme.map(|part| format!("#{part}")).unwrap_or_default();
        format!("{}@{}{part}", words.join("…"), span.start)
    };
    let places: std::collections::HashMap<_, _> =
        annotation.spans.iter().filter_map(|span| Some((span.id.as_ref()?, place(span)))).collect();
    let end = |id: &String| places.get(id).unwrap_or(id).clone();
    let span = |span: &Span| {
        let links = span.link.iter().chain(&span.other_links).map(|link| format!(" {link}"));
        let features = span.features.iter().map(|(name, value)| match value {
            Feature::Text(value) => format!(" {name}={value}"),
            Feature::Segments(all) => all.iter().map(|it| format!(" {}/{}", it.form, it.tag)).collect(),
        });
        format!("{} {}{}", place(span), span.label, links.chain(features).collect::<String>())
    };
    let sorted = |mut lines: Vec<String>| {
        lines.sort();
        lines
    };
    let arcs = annotation.arcs.iter().map(|arc| format!("{} {} {}", end(&arc.from), arc.label, end(&arc.to)));
    let chains = annotation.chains.iter().filter(|chain| chain.spans.len() > 1);
    let chains = chains.map(|chain| sorted(chain.spans.iter().map(end).collect()).join(" = "));
    [annotation.spans.iter().map(span).collect(), arcs.collect(), chains.collect()].map(sorted).concat()
}

#[track_caller]
fn assert_shows(document: &Document, name: &str, expected: &[&str]) {
    let shown = show(document, name);
    expected.iter().for_each(|line| assert!(shown.iter().any(|it| it == line), "{line} in {shown:#?}"));
}

/// Names the first line that differs, since whole files are long.
#[track_caller]
fn assert_same_file(made: &str, given: &str, about: &str) {
    let differing = made.split('\n').zip(given.split('\n')).enumerate().find(|(_, (a, b))| a != b);
    assert!(made == given, "{about}: {differing:?}");
}
