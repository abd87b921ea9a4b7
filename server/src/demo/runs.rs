//! Model-labelled systems for the demo's projects, so that there is something to score.

use anyhow::Result;
use goldlens_model::{Annotation, Document, IndexedText, LayerKind, Link, Offset, Range, Span};
use goldlens_workbench::{ImportAs, ImportOptions, Workbench};

use super::{PROJECT, import, layers, notation, sample};

const TITLES: [&str; 5] = ["Sir ", "Dame ", "President ", "Queen ", "Inspector "];

pub async fn add(workbench: &Workbench) -> Result<()> {
    let (documents, sentences) = sample::read()?;
    type System = fn(&sample::Sentence) -> Vec<Span>;
    let systems: [(&str, System); 3] = [
        ("whole-names", |sentence| sentence.versions[1].spans.clone()),
        ("split-names", |sentence| {
            sentence.versions[1].spans.iter().flat_map(|span| split(&sentence.text, span)).collect()
        }),
        ("capitals", |sentence| capitalised(&sentence.text)),
    ];
    for (name, system) in systems {
        let mut answers: Vec<Document> = documents.iter().map(unannotated).collect();
        let places = documents
            .iter()
            .enumerate()
            .flat_map(|(at, it)| it.sentences.iter().map(move |range| (at, range)));
        for ((document, range), sentence) in places.zip(&sentences) {
            let mut found = Annotation::of_spans(system(sentence));
            found.shift(range.start);
            answers[document].layers.entry("entities".into()).or_default().annotation.append(found);
        }
        store(workbench, PROJECT, name, &answers).await?;
    }

    let (documents, pieces) = notation::read()?;
    let mut answers: Vec<Document> = documents.iter().map(unannotated).collect();
    for piece in pieces.iter().filter(|piece| piece.kind != LayerKind::Entities) {
        let mut found = piece.versions[1].clone();
        found.rename_spans(|position, _| format!("{}-{position}", piece.range.start));
        answers[piece.document].layers.entry(piece.kind.name().into()).or_default().annotation.append(found);
    }
    store(workbench, layers::PROJECT, "second-reading", &answers).await
}

fn unannotated(document: &Document) -> Document {
    Document { layers: Default::default(), ..document.clone() }
}

async fn store(workbench: &Workbench, project: &str, name: &str, answers: &[Document]) -> Result<()> {
    let options = ImportOptions { kind: ImportAs::Run, run: Some(name.into()), ..ImportOptions::default() };
    import(workbench, project, &format!("{name}-model-labelled.jsonl"), answers, options).await
}

/// A name as a system of the MAX style has it: without its title, and a town apart from its region.
fn split(text: &str, name: &Span) -> Vec<Span> {
    let words = IndexedText::new(text).slice(name.range()).unwrap_or_default();
    if let Some(title) = TITLES.iter().find(|title| words.starts_with(**title)) {
        let role = Span::new(Range::of(title.trim_end()).shifted(name.start), "ROLE");
        return vec![role, Span { start: name.start + Offset::end_of(title), ..name.clone() }];
    }
    let Some((town, region)) = words.split_once(", ") else { return vec![name.clone()] };
    let town = Span { end: name.start + Offset::end_of(town), ..name.clone() };
    vec![town, guessed(region, name.end - Offset::end_of(region), "LOC")]
}

/// Each stretch of capitalised words: a place if it is one word, and otherwise a person.
fn capitalised(text: &str) -> Vec<Span> {
    let (mut names, mut at): (Vec<Range>, _) = (Vec::new(), Offset::ZERO);
    for piece in text.split_inclusive(' ') {
        let word = Range::of(piece.trim_end_matches(|letter: char| !letter.is_alphanumeric())).shifted(at);
        match names.last_mut() {
            _ if !piece.starts_with(char::is_uppercase) => {}
            Some(name) if name.end + Offset(1) == at => name.end = word.end,
            _ => names.push(word),
        }
        at = at + Offset::end_of(piece);
    }
    let text = IndexedText::new(text);
    let name = |range: Range| {
        let words = text.slice(range).unwrap_or_default();
        guessed(words, range.start, if words.contains(' ') { "PER" } else { "LOC" })
    };
    names.into_iter().map(name).collect()
}

/// It is linked to the article with these words as its title.
fn guessed(words: &str, start: Offset, label: &str) -> Span {
    let link = Link::parse(&format!("http://dbpedia.org/resource/{}", words.replace(' ', "_")));
    Span::new(Range::of(words).shifted(start), label).linked(link.ok())
}
