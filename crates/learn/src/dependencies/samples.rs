//! Model-labelled sentences from a small grammar, with morphology and trees, for the tests of trees and roles.

use goldlens_model::vocabulary::{FORM, MORPHEMES, ROOT, WORD};
use goldlens_model::{
    Annotation, Arc, Document, DocumentLayer, Feature, IndexedText, LayerKind, Offset, Range, Schema,
    Segment, Span, unfinished, validate,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::training::{Knowledge, Learner, Training};

/// A form, a lemma, a tag, the head's number from 1 (0 for the root), and the relation.
pub type Row<'a> = (&'a str, &'a str, &'a str, usize, &'a str);

const NOUNS: [&str; 7] = ["dog", "cat", "girl", "farmer", "horse", "clerk", "goat"];
const VERBS: [(&str, &str); 5] =
    [("pushed", "push"), ("called", "call"), ("washed", "wash"), ("helped", "help"), ("kicked", "kick")];

/// Active or passive by the number, and with other words for each.
pub fn clause(number: usize) -> Vec<Row<'static>> {
    let (one, other, (verb, lemma)) = (NOUNS[number % 7], NOUNS[number / 3 % 7], VERBS[number % 5]);
    if number.is_multiple_of(2) {
        vec![
            ("the", "the", "DET", 2, "det"),
            (one, one, "NOUN", 3, "nsubj"),
            (verb, lemma, "VERB", 0, "root"),
            ("a", "a", "DET", 5, "det"),
            (other, other, "NOUN", 3, "obj"),
            (".", ".", "PUNCT", 3, "punct"),
        ]
    } else {
        vec![
            ("a", "a", "DET", 2, "det"),
            (one, one, "NOUN", 4, "nsubj:pass"),
            ("was", "be", "AUX", 4, "aux:pass"),
            (verb, lemma, "VERB", 0, "root"),
            ("by", "by", "ADP", 7, "case"),
            ("the", "the", "DET", 7, "det"),
            (other, other, "NOUN", 4, "obl:agent"),
            (".", ".", "PUNCT", 4, "punct"),
        ]
    }
}

pub fn clauses(numbers: std::ops::Range<usize>) -> Document {
    document(&numbers.map(clause).collect::<Vec<_>>())
}

/// A word's span has its place in the document as its id. A form such as `de+el` is a token of two words.
pub fn document(sentences: &[Vec<Row>]) -> Document {
    let (mut document, mut morphology, mut tree) = (Document::default(), Vec::new(), Annotation::default());
    let mut end = Offset::ZERO;
    for rows in sentences.iter().filter(|rows| !rows.is_empty()) {
        let (start, earlier) = (end, document.tokens.len());
        let id = |number: usize| if number == 0 { ROOT.into() } else { (earlier + number - 1).to_string() };
        for (number, &(form, lemma, tag, head, relation)) in (1..).zip(rows) {
            let token = Range::of(form).shifted(end);
            document.text.extend([form, " "]);
            document.tokens.push(token);
            end = token.end + Offset(1);
            for (part, piece) in (0..).zip(form.split('+')) {
                let mut span = Span::new(token, WORD);
                if piece != form {
                    span.morpheme = Some(part);
                    span.set_feature(FORM, piece);
                }
                let to = if part == 0 { id(number) } else { format!("{}.{part}", id(number)) };
                let from = id(if part == 0 { head } else { number });
                tree.arcs.push(Arc { from, to: to.clone(), label: relation.into() });
                tree.spans.push(Span { id: Some(to), ..span.clone() });
                let segments = vec![Segment { form: lemma.into(), tag: tag.into() }];
                span.features.insert(MORPHEMES.into(), Feature::Segments(segments));
                morphology.push(span);
            }
        }
        document.sentences.push(Range { start, end: end - Offset(1) });
    }
    put(&mut document, LayerKind::Morphology, Annotation::of_spans(morphology));
    put(&mut document, LayerKind::Dependencies, tree);
    document
}

pub fn put(document: &mut Document, kind: LayerKind, annotation: Annotation) {
    document.layers.insert(kind.name().into(), DocumentLayer { annotation, covered: None });
}

pub fn without(document: &Document, kinds: &[LayerKind]) -> Document {
    let mut document = document.clone();
    document.layers.retain(|name, _| kinds.iter().all(|kind| kind.name() != name));
    document
}

pub fn train<L: Learner>(document: &Document) -> L {
    let (documents, knowledge) = (std::slice::from_ref(document), &Knowledge::default());
    L::train(&mut Training { documents, knowledge, seed: 1, progress: &mut |_| true }).unwrap()
}

/// Also checks that the result is valid, finished and has its confidences.
pub fn predict(model: &impl Learner, kind: LayerKind, document: &Document) -> Annotation {
    let (schema, text) = (Schema::of_kind(kind), IndexedText::new(&document.text));
    let found = model.predict(document, text.range(), &Knowledge::default()).unwrap();
    assert_eq!(validate(&schema, &text, text.range(), &found), []);
    assert_eq!(unfinished(&schema, &text, &document.tokens, &found), []);
    assert!(found.spans.iter().all(|span| span.confidence.is_some()));
    found
}

/// Each arc as the ranges of its ends and its label, in order.
pub fn arcs(annotation: &Annotation) -> Vec<([Option<Range>; 2], String)> {
    let place = |id: &String| annotation.span(id).map(Span::range);
    let mut arcs: Vec<_> =
        annotation.arcs.iter().map(|arc| ([&arc.from, &arc.to].map(place), arc.label.clone())).collect();
    arcs.sort();
    arcs
}

/// Sentences of odd words, whose heads make any shape: crossings, cycles, several roots, or none.
pub fn jumble(sentences: std::ops::Range<usize>) -> impl Strategy<Value = Document> {
    let forms = prop::sample::select(&["the", "dog", "pushed", "İ", "했다", "de+el", "😀", "."][..]);
    let tags = prop::sample::select(&["NOUN", "VERB", "DET"][..]);
    let relations = prop::sample::select(&["root", "nsubj", "obj", "nmod:poss"][..]);
    let row = (forms, tags, 0..9_usize, relations)
        .prop_map(|(form, tag, head, label)| (form, form, tag, head, if head == 0 { ROOT } else { label }));
    prop::collection::vec(prop::collection::vec(row, 1..9), sentences).prop_map(|rows| document(&rows))
}

pub fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}
