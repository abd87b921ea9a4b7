//! On small model-labelled samples.

use std::sync::Arc;

use goldlens_model::{DocumentLayer, Entry, LayerKind, Schema, Sense, unfinished, validate};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::morphology::tests::document;

const SAMPLE: &str =
    "the river bank#shore was muddy\nthe bank#firm lent us money\nwe fished from the river bank#shore
    a bank#firm lent her money\nthe bank#firm keeps money\nthey gave_up#quit at noon\nshe gave_up#quit again
    a muddy river bank#shore fell\nwe gave_up#quit early\nhis bank#firm lent nothing\nthey gave us money";

/// `word#sense` marks a word, `two_words#sense` a phrase, and `word#sense#0` a morpheme.
fn marked(sample: &str) -> Document {
    let bare = |line: &str| {
        let words = line.split_whitespace().flat_map(|word| word.split('#').next());
        words.collect::<Vec<_>>().join(" ").replace('_', " ") + "\n"
    };
    let mut document = document(&sample.lines().map(bare).collect::<String>());
    let (mut tokens, mut spans) = (document.tokens.iter().copied(), Vec::new());
    for word in sample.split_whitespace() {
        let range = tokens.by_ref().take(word.split('_').count()).reduce(Range::union).unwrap();
        let [form, sense, morpheme @ ..] = &word.split('#').collect::<Vec<_>>()[..] else { continue };
        let mut span =
            Span { morpheme: morpheme.first().map(|at| at.parse().unwrap()), ..Span::new(range, SENSE) };
        span.set_feature(SENSE, sense);
        span.set_feature(LEMMA, if morpheme.is_empty() { form } else { "" });
        spans.push(span);
    }
    document
        .layers
        .insert("senses".into(), DocumentLayer { annotation: Annotation::of_spans(spans), covered: None });
    document
}

fn train(document: Document, knowledge: &Knowledge) -> Senses {
    let documents = &[document];
    Senses::train(&mut Training { documents, knowledge, seed: 1, progress: &mut |_| true }).unwrap()
}

/// Each span's text, morpheme and sense, once the output is known to be valid and finished.
fn shown(document: &Document, found: &Annotation) -> String {
    let (text, schema) = (IndexedText::new(&document.text), Schema::of_kind(LayerKind::Senses));
    assert_eq!(validate(&schema, &text, text.range(), found), []);
    assert_eq!(unfinished(&schema, &text, &document.tokens, found), []);
    assert!(found.spans.iter().all(|span| span.confidence.is_some()));
    let show = |span: &Span| {
        let morpheme = span.morpheme.map_or(String::new(), |at| format!("#{at}"));
        format!("{}#{}{morpheme}", text.slice(span.range()).unwrap(), span.feature(SENSE).unwrap())
    };
    found.spans.iter().map(show).collect::<Vec<_>>().join(", ")
}

fn predict(model: &Senses, sample: &str, knowledge: &Knowledge) -> String {
    let document = marked(sample);
    shown(&document, &model.predict(&document, Range::of(&document.text), knowledge).unwrap())
}

fn complete(model: &Senses, sample: &str, knowledge: &Knowledge) -> String {
    let document = marked(sample);
    let given = &document.layers["senses"].annotation;
    shown(&document, &model.complete(&document, Range::of(&document.text), given, knowledge).unwrap())
}

#[test]
fn context_decides_for_words_and_phrases() {
    let none = &Knowledge::default();
    let found = predict(
        &train(marked(SAMPLE), none),
        "that river bank#firm fell\nmy bank lent money\nhe gave up",
        none,
    );
    assert_eq!(found, "bank#shore, bank#firm, gave up#quit");
}

#[test]
fn a_morpheme_gets_its_sense() {
    let none = &Knowledge::default();
    let sample = "배를=배/NNG+를/JKO#pear#0 먹다\n배가=배/NNG+가/JKS#ship#0 뜨다\n".repeat(4);
    assert_eq!(predict(&train(marked(&sample), none), "배는=배/NNG+는/JX 뜨다", none), "배는#ship#0");
}

#[test]
fn an_unseen_lemma_goes_by_its_glosses_and_then_their_order() {
    let offer = |document: &Document, _: Range| {
        let senses = [("bird", "a tall wading bird"), ("machine", "a machine that lifts heavy loads")];
        let senses =
            senses.map(|(id, gloss)| Sense { id: id.into(), gloss: gloss.into(), examples: Vec::new() });
        let entries = vec![Entry { lemma: "crane".into(), pos: "NOUN".into(), senses: senses.into() }];
        vec![SenseOffer { range: document.tokens[1], morpheme: None, entries }]
    };
    let (none, inventory) =
        (&Knowledge::default(), &Knowledge { senses: Some(Arc::new(offer)), ..Knowledge::default() });
    let model = train(marked(SAMPLE), none);
    assert_eq!(complete(&model, "the crane#? lifts heavy beams", inventory), "crane#machine");
    assert_eq!(complete(&model, "the crane#? stood there", inventory), "crane#bird");
    assert_eq!(complete(&model, "the crane#? stood there", none), "crane#NONE");
}

#[test]
fn only_covered_text_is_learnt_and_it_repeats() {
    let bytes = |document| postcard::to_allocvec(&train(document, &Knowledge::default())).unwrap();
    let mut longer = marked(&format!("{SAMPLE}\nthe planes bank#tilt"));
    longer.layers.get_mut("senses").unwrap().covered = Some(vec![Range::of(&marked(SAMPLE).text)]);
    assert_eq!(bytes(longer), bytes(marked(SAMPLE)));
}

#[test]
fn no_senses_and_long_sentences_do_no_harm() {
    let none = &Knowledge::default();
    assert_eq!(predict(&train(marked("nothing is marked"), none), "nothing here", none), "");
    let found = predict(&train(marked(SAMPLE), none), &"the river bank was ".repeat(5000), none);
    assert_eq!(found.matches("bank#shore").count(), 5000);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_gold_gives_valid_output(
        samples in [(); 2].map(|()| "(([aİ배](_[aİ]){0,2}(#(a1|b|NONE))?|ab=a/VV\\+b/EP#s#[012]|c=d:d/X\\|e:e/X#t#1)[ \n]){0,24}"),
    ) {
        let none = &Knowledge::default();
        let model = train(marked(&samples[0]), none);
        predict(&model, &samples[1], none);
        let asked = samples[1].split_whitespace().filter(|word| word.contains('#')).count();
        prop_assert_eq!(complete(&model, &samples[1], none).split_terminator(", ").count(), asked);
    }
}
