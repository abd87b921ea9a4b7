//! Senses, against the commonest sense in training.

use std::collections::BTreeMap;

use goldlens_formats::{ReadOptions, Reading, Source};
use goldlens_learn::{Knowledge, Model};
use goldlens_metrics::measures::{Measure, Tallies, score};
use goldlens_model::vocabulary::{LEMMA, MORPHEMES, POS, PREDICATE, SENSE};
use goldlens_model::{Annotation, Document, DocumentLayer, LayerKind, Range, Schema, Span};

use crate::shared::{corpus, evaluate, load, train};

/// The predicates' senses, as a layer of senses with the treebank's lemmas.
fn predicate_senses() -> Option<Vec<Document>> {
    let mut documents = load("srl-up/UP_English-EWT/en_ewt-up-test.conllu")?;
    for document in &mut documents {
        let Some(roles) = document.layers.remove("roles") else { continue };
        let words = &document.layers["morphology"].annotation.spans;
        let predicates = roles.annotation.spans.iter().filter(|span| span.label == PREDICATE);
        let spans = predicates.filter_map(|predicate| {
            let mut span = Span { morpheme: predicate.morpheme, ..Span::new(predicate.range(), SENSE) };
            let word = words.iter().find(|word| word.is_at(predicate))?;
            span.set_feature(SENSE, predicate.feature(SENSE)?);
            span.set_feature(LEMMA, &word.segments(MORPHEMES)[0].form.to_lowercase());
            Some(span)
        });
        let annotation = Annotation::of_spans(spans.collect());
        document.layers.insert("senses".into(), DocumentLayer { annotation, covered: roles.covered });
    }
    Some(documents)
}

/// The others, and every `nth` from `first` on.
fn split(documents: &[Document], first: usize, nth: usize) -> [Vec<Document>; 2] {
    [false, true].map(|is_held| {
        let chosen = documents.iter().enumerate().filter(|(at, _)| (at % nth == first) == is_held);
        chosen.map(|(_, document)| document.clone()).collect()
    })
}

fn gold(document: &Document) -> &[Span] {
    document.layers.get("senses").map_or(&[], |layer| &layer.annotation.spans)
}

fn entry(span: &Span) -> [&str; 2] {
    [LEMMA, POS].map(|name| span.feature(name).unwrap_or_default())
}

/// Adds the model's answers on the gold's spans, and the baseline's. `unseen` answers for a lemma without a sense.
fn compare(
    (model, knowledge): (&Model, &Knowledge),
    [seen, held]: &[Vec<Document>; 2],
    unseen: impl Fn([&str; 2]) -> String,
    tallies: &mut [Tallies; 2],
) {
    let mut counts: BTreeMap<_, BTreeMap<&str, usize>> = BTreeMap::new();
    for span in seen.iter().flat_map(gold) {
        *counts.entry(entry(span)).or_default().entry(span.feature(SENSE).unwrap()).or_default() += 1;
    }
    for document in held {
        let (key, mut shown) = (Annotation::of_spans(gold(document).to_vec()), document.clone());
        shown.layers.remove("senses");
        let mut given = key.clone();
        given.spans.iter_mut().for_each(|span| span.features.retain(|name, _| name == LEMMA || name == POS));
        let answers = model.complete(&shown, Range::of(&shown.text), &given, knowledge).unwrap();
        for span in &mut given.spans {
            let senses = counts.get(&entry(span)).into_iter().flatten();
            let commonest = senses.rev().max_by_key(|(_, count)| **count).map(|(sense, _)| sense.to_string());
            span.set_feature(SENSE, &commonest.unwrap_or_else(|| unseen(entry(span))));
        }
        for (tallies, response) in tallies.iter_mut().zip([answers, given]) {
            *tallies += &score(&Schema::of_kind(LayerKind::Senses), &key, &response);
        }
    }
}

fn accuracies(name: &str, tallies: &[Tallies; 2]) -> [f64; 2] {
    let [model, baseline] = tallies.each_ref().map(|it| 100.0 * it.score(Measure::Accuracy).unwrap().recall);
    let words = tallies[0].get(Measure::Accuracy).key;
    println!("{name}: {model:.1}% of {words} senses right, and {baseline:.1}% by the commonest");
    [model, baseline]
}

#[test]
fn predicate_senses_beat_the_commonest() {
    let Some(documents) = predicate_senses() else { return };
    let (sides, mut tallies) = (split(&documents, 4, 5), Default::default());
    let model = train(LayerKind::Senses, &sides[0]);
    compare((&model, &Knowledge::default()), &sides, |[lemma, _]| format!("{lemma}.01"), &mut tallies);
    let [own, baseline] = accuracies("English predicates", &tallies);
    let found = evaluate(&model, &sides[1]).score(Measure::Senses).unwrap();
    println!("English predicates, finding them too: {found:.3?}");
    assert!(own > baseline + 2.0 && found.f1 > 0.7);
}

/// Each of its three texts is held out in turn.
#[test]
fn semeval_2010_beats_the_commonest() {
    let Some(documents) = semeval() else { return };
    let mut tallies = Default::default();
    for held in 0..documents.len() {
        let sides = split(&documents, held, documents.len());
        let model = train(LayerKind::Senses, &sides[0]);
        compare((&model, &Knowledge::default()), &sides, |_| "NONE".into(), &mut tallies);
    }
    let [own, baseline] = accuracies("SemEval-2010", &tallies);
    assert!(own > baseline);
}

fn semeval() -> Option<Vec<Document>> {
    let sources = vec![Source::on_disk("wsd-s10", corpus("wsd-s10")?)];
    let reading = Reading::open(sources, &ReadOptions { annotations: true, ..ReadOptions::default() });
    Some(reading.unwrap().map(|record| record.unwrap().document).collect())
}
