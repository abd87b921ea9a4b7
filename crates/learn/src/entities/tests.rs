//! On model-labelled samples, in which `[Oslo|LOC]` is a mention, a line a sentence, and spaces part the tokens.

use std::sync::Arc;

use goldlens_model::{DocumentLayer, IndexedText, LayerKind, Schema, unfinished, validate};
use proptest::prelude::*;

use super::*;

const PEOPLE: [&str; 6] = ["Ada Berg", "Tom Ruiz", "Mina Okoro", "Lars Holm", "Eva Novak", "Omar Said"];
const PLACES: [&str; 5] = ["Oslo", "Lima", "Accra", "Kyoto", "Perth"];

fn document(marked: &str) -> Document {
    let (mut document, mut spans) = (Document::default(), Vec::new());
    for (number, piece) in marked.split(['[', ']']).enumerate() {
        let (text, label) = piece.split_once('|').filter(|_| number % 2 == 1).unwrap_or((piece, ""));
        if !label.is_empty() {
            spans.push(Span::new(Range::of(text).shifted(Offset::end_of(&document.text)), label));
        }
        document.text += text;
    }
    let pieces = |separators: &[char]| {
        let ranges = document.text.split(separators).scan(Offset::ZERO, |start, piece| {
            let range = Range::of(piece).shifted(*start);
            *start = range.end + Offset(1);
            Some(range)
        });
        ranges.filter(|range| !range.is_empty()).collect()
    };
    (document.sentences, document.tokens) = (pieces(&['\n']), pieces(&['\n', ' ']));
    document
        .layers
        .insert("entities".into(), DocumentLayer { annotation: Annotation::of_spans(spans), covered: None });
    document
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> Document {
    document(&(0..count).map(line).collect::<Vec<_>>().join("\n"))
}

fn news() -> Document {
    lines(20, |number| match (PEOPLE[number % 6], PLACES[number % 5], number % 4) {
        (person, place, 0) => format!("The report says that [{person}|PER] lives in [{place}|LOC] ."),
        (person, _, 1) => format!("We met [{person}|PER] at noon ."),
        (_, place, 2) => format!("It rains in [{place}|LOC] today ."),
        _ => "Nothing has happened since .".into(),
    })
}

fn layer(document: &mut Document) -> &mut DocumentLayer {
    document.layers.get_mut("entities").unwrap()
}

fn try_train(document: &Document, knowledge: &Knowledge) -> Result<Entities, Failure> {
    let documents = std::slice::from_ref(document);
    Entities::train(&mut Training { documents, knowledge, seed: 1, progress: &mut |_| true })
}

fn train(document: &Document) -> Entities {
    try_train(document, &Knowledge::default()).unwrap()
}

#[track_caller]
fn assert_finds_with(model: &Entities, knowledge: &Knowledge, marked: &str) {
    let mut document = document(marked);
    let mut found = model.predict(&document, Range::of(&document.text), knowledge).unwrap();
    found.spans.iter_mut().for_each(|span| assert!(span.confidence.take().is_some()));
    assert_eq!(found, layer(&mut document).annotation, "{marked}");
}

#[track_caller]
fn assert_finds(model: &Entities, marked: &str) {
    assert_finds_with(model, &Knowledge::default(), marked);
}

/// A made-up word, which is a name if it has an x. That lies beyond the reach of the affixes.
fn coded(number: usize) -> String {
    let letters: String =
        (0..6).map(|place| char::from(b'a' + (number * 7 + place * (number / 3)) as u8 % 20)).collect();
    format!("zzzzzz{letters}{}zzzzz", if number.is_multiple_of(2) { 'x' } else { 'y' })
}

fn coded_line(number: usize) -> String {
    let word = coded(number);
    if number.is_multiple_of(2) {
        format!("we saw [{word}|ORG] today")
    } else {
        format!("we saw {word} today")
    }
}

#[test]
fn twenty_sentences_teach_it_new_names() {
    let model = train(&news());
    assert_finds(
        &model,
        "We met [Ines Duarte|PER] at noon .\nIt rains in [Quito|LOC] today .\nNothing has happened .",
    );
    assert!(!model.uses_names() && !model.uses_word_vectors());
}

#[test]
fn it_repeats_and_survives_its_file() {
    let bytes = postcard::to_allocvec(&train(&news())).unwrap();
    assert_eq!(bytes, postcard::to_allocvec(&train(&news())).unwrap());
    let read: Entities = postcard::from_bytes(&bytes).unwrap();
    assert_eq!(bytes, postcard::to_allocvec(&read).unwrap());
    assert_finds(&read, "It rains in [Quito|LOC] today .");
}

#[test]
fn it_learns_nothing_from_what_is_not_covered() {
    let mut longer = news();
    let covered = Range::of(&longer.text);
    let mut spans = layer(&mut longer).annotation.clone();
    longer = document(&(longer.text + &"\nIt rains in Oslo today .\nWe met [Tom|ORG] .".repeat(30)));
    spans.append(layer(&mut longer).annotation.clone());
    *layer(&mut longer) = DocumentLayer { annotation: spans, covered: Some(vec![covered]) };
    assert_eq!(postcard::to_allocvec(&train(&longer)), postcard::to_allocvec(&train(&news())));
}

#[test]
fn it_learns_only_outermost_and_continuous_mentions() {
    let mut nested = news();
    let fragments = vec![Range::new(0, 3), Range::new(11, 15)];
    layer(&mut nested).annotation.spans.extend([
        Span::new(Range::new(21, 24), "MISC"),
        Span::new(Range::new(4, 4), "MISC"),
        Span { fragments, ..Span::new(Range::new(0, 15), "MISC") },
    ]);
    assert_eq!(postcard::to_allocvec(&train(&nested)), postcard::to_allocvec(&train(&news())));
}

#[test]
fn a_mention_may_start_or_end_inside_a_token() {
    let (cities, particles) = (["부산", "대구", "의정부", "인천", "제주도"], ["에서", "으로", "까지", ""]);
    let korean =
        lines(40, |number| format!("우리는 [{}|LOC]{} 갔다", cities[number % 5], particles[number % 4]));
    assert_finds(
        &train(&korean),
        "우리는 [서울|LOC]에서 갔다\n우리는 [동두천|LOC]까지 갔다\n우리는 [광주|LOC] 갔다",
    );
    let affixes = [("anti-", ""), ("", "'s"), ("", ""), ("pro-", "")];
    let english = lines(40, |number| {
        let (before, after) = affixes[number % 4];
        format!("the {before}[{}|LOC]{after} vote", PLACES[number % 5])
    });
    assert_finds(&train(&english), "the anti-[Quito|LOC] vote\nthe [Quito|LOC]'s vote\nthe [Quito|LOC] vote");
}

#[test]
fn it_reads_a_knowledge_base_and_does_without_one() {
    let names = |words: &[&str]| {
        let known = (0..words.len()).filter(|&at| words[at].ends_with("xzzzzz"));
        known.map(|at| (at, at + 1, "organisation".to_string())).chain([(3, 99, String::new())]).collect()
    };
    let knowledge = Knowledge { names: Some(Arc::new(names)), ..Knowledge::default() };
    let gold = lines(90, |number| match number % 3 {
        0 => format!("It rains in [{}|LOC] today .", PLACES[number % 5]),
        _ => coded_line(number),
    });
    let model = try_train(&gold, &knowledge).unwrap();
    assert!(model.uses_names());
    (200..204).for_each(|number| assert_finds_with(&model, &knowledge, &coded_line(number)));
    assert_finds(&model, "It rains in [Quito|LOC] today .");
}

#[test]
fn it_reads_an_encoder_and_then_needs_it() {
    let encoder = |width: usize| {
        let vector = move |word: &&str| vec![if word.ends_with("xzzzzz") { 9.0 } else { 5.0 }; width];
        let encode = move |all: &[&[&str]]| {
            Ok(all.iter().map(|words| words.iter().flat_map(vector).collect()).collect())
        };
        Knowledge { word_vectors: Some(Arc::new(encode)), ..Knowledge::default() }
    };
    let gold = lines(80, coded_line);
    let model = try_train(&gold, &encoder(8)).unwrap();
    assert!(model.uses_word_vectors());
    (200..204).for_each(|number| assert_finds_with(&model, &encoder(8), &coded_line(number)));

    let failure =
        |knowledge| model.predict(&gold, Range::of(&gold.text), &knowledge).unwrap_err().to_string();
    assert!(failure(Knowledge::default()).contains("trained with an encoder"));
    assert!(failure(encoder(5)).contains("gives 5 numbers for a word"));
    assert!(failure(encoder(0)).contains("a vector for each word"));
    let broken =
        Knowledge { word_vectors: Some(Arc::new(|_| Err("no memory".into()))), ..Knowledge::default() };
    assert_eq!(
        try_train(&gold, &broken).err(),
        Some(Failure::Because("the encoder failed: no memory".into()))
    );
}

#[test]
fn progress_only_rises_and_can_stop_it() {
    let (documents, knowledge, mut shares) = (&[news()], &Knowledge::default(), Vec::new());
    let progress = &mut |share| {
        shares.push(share);
        share < 0.5
    };
    assert_eq!(
        Entities::train(&mut Training { documents, knowledge, seed: 1, progress }).err(),
        Some(Failure::Stopped)
    );
    assert!(shares.len() > 100 && shares.is_sorted());
}

#[test]
fn a_very_long_sentence_is_tagged_to_its_end() {
    assert_finds(&train(&news()), &"it rains in [Oslo|LOC] today , ".repeat(3400));
}

fn any_document() -> impl Strategy<Value = Document> {
    let spans = prop::collection::vec((0..60, 0..12, prop::sample::select(&["PER", "LOC"][..])), 0..8);
    ("[abAB1«»\"서울é\u{301}😀  \n-]{0,60}", spans).prop_map(|(text, spans)| {
        let (mut document, end) = (document(&text), Offset::end_of(&text).0);
        let span = |(start, length, label): (i32, i32, _)| {
            Span::new(Range::new(start.min(end), (start + length).min(end)), label)
        };
        layer(&mut document).annotation.spans = spans.into_iter().map(span).collect();
        document
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 200, ..Default::default() })]

    #[test]
    fn whatever_it_learns_its_output_is_valid(gold in any_document(), other in any_document(), start in 0..10) {
        let (model, schema) = (train(&gold), Schema::of_kind(LayerKind::Entities));
        for document in [gold, other] {
            let text = IndexedText::new(&document.text);
            let unit = Range { start: Offset(start).min(text.range().end), ..text.range() };
            let found = model.predict(&document, unit, &Knowledge::default()).unwrap();
            prop_assert_eq!(validate(&schema, &text, unit, &found), []);
            prop_assert_eq!(unfinished(&schema, &text, &document.tokens, &found), []);
            prop_assert!(found.spans.is_sorted_by(|first, second| first.end <= second.start));
        }
    }
}
