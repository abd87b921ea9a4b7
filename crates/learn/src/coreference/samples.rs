//! Documents for the tests of both kinds of anaphora.

use goldlens_model::vocabulary::{ROOT, WORD};
use goldlens_model::{
    Annotation, Arc, Document, DocumentLayer, IndexedText, LayerKind, Offset, Range, Schema, Span,
    unfinished, validate,
};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::training::{Failure, Knowledge, Learner, Training};

/// `[tag:words]` marks words, and `[tag:]` a place. Spaces end tokens, and the token `.` a sentence.
pub fn marked(markup: &str) -> (Document, Vec<(Range, String)>) {
    let (mut document, mut open, mut marks) = (Document::default(), Vec::new(), Vec::new());
    let (mut length, mut characters) = (0, markup.chars());
    while let Some(character) = characters.next() {
        match character {
            '[' => open.push((length, characters.by_ref().take_while(|&it| it != ':').collect())),
            ']' => marks.extend(open.pop().map(|(start, tag)| (Range::new(start, length), tag))),
            _ => {
                document.text.push(character);
                length += 1;
            }
        }
    }
    let (mut start, mut sentence) = (0, None);
    for token in document.text.split(' ') {
        let range = Range::new(start, start + token.chars().count() as i32);
        start = range.end.0 + 1;
        if !range.is_empty() {
            document.tokens.push(range);
            sentence = Some(range.union(sentence.unwrap_or(range)));
            document.sentences.extend(sentence.take_if(|_| token == "."));
        }
    }
    document.sentences.extend(sentence);
    (document, marks)
}

pub fn with_layer(mut document: Document, kind: LayerKind, annotation: Annotation) -> Document {
    document.layers.insert(kind.name().into(), DocumentLayer { annotation, covered: None });
    document
}

/// `head` is given a word's place and its sentence's length. What it gives need not be a tree.
pub fn with_tree(document: Document, head: impl Fn(usize, usize) -> usize) -> Document {
    let mut tree = Annotation::default();
    for &sentence in &document.sentences {
        let tokens = crate::sentences::inside(&document.tokens, sentence, |token| *token);
        let id = |at: usize| format!("w{}", tokens[at].start);
        for (at, &token) in tokens.iter().enumerate() {
            let head = head(at, tokens.len()) % tokens.len();
            let (from, label) = if head == at { (ROOT.into(), ROOT) } else { (id(head), "dep") };
            tree.spans.push(Span { id: Some(id(at)), ..Span::new(token, WORD) });
            tree.arcs.push(Arc { from, to: id(at), label: label.into() });
        }
    }
    with_layer(document, LayerKind::Dependencies, tree)
}

pub fn train_while<L: Learner>(
    documents: &[Document],
    progress: &mut dyn FnMut(f64) -> bool,
) -> Result<L, Failure> {
    L::train(&mut Training { documents, knowledge: &Knowledge::default(), seed: 1, progress })
}

pub fn train<L: Learner>(documents: &[Document]) -> L {
    train_while(documents, &mut |_| true).unwrap()
}

pub fn bytes<L: Learner + serde::Serialize>(documents: &[Document]) -> Vec<u8> {
    postcard::to_allocvec(&train::<L>(documents)).unwrap()
}

pub fn words(document: &Document, range: Range) -> &str {
    IndexedText::new(&document.text).slice(range).unwrap()
}

pub fn assert_sound(kind: LayerKind, document: &Document, within: Range, annotation: &Annotation) {
    let (schema, text) = (Schema::of_kind(kind), IndexedText::new(&document.text));
    assert_eq!(validate(&schema, &text, within, annotation), []);
    assert_eq!(unfinished(&schema, &text, &document.tokens, annotation), []);
    assert!(annotation.spans.iter().all(|span| span.confidence.is_some()));
}

pub fn seeded() -> Config {
    Config { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A document of these pieces in any order, often with arcs at random, and any range of it.
pub fn jumble(
    pieces: &'static [&str],
    read: fn(&str) -> Document,
) -> impl Strategy<Value = (Document, Range)> {
    let markup = prop::collection::vec(prop::sample::select(pieces), 0..40);
    (markup, prop::option::of(0..5_usize), 0..30, 0..300).prop_map(move |(markup, step, start, length)| {
        let mut document = read(&markup.join(" "));
        if let Some(step) = step {
            document = with_tree(document, |at, _| at * step + 1);
        }
        let [start, end] = [start, start + length].map(|at| Offset(at).min(Offset::end_of(&document.text)));
        (document, Range { start, end })
    })
}
