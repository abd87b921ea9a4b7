//! The samples are model-labelled.

use std::collections::BTreeMap;

use goldlens_model::vocabulary::MENTION;
use goldlens_model::{Chain, Span};
use proptest::prelude::*;

use super::samples::*;
use super::*;

const KIND: LayerKind = LayerKind::Coreference;

/// A tag is a label and the number of a chain.
fn read(markup: &str) -> Document {
    let (document, marks) = marked(markup);
    let (mut annotation, mut chains) = (Annotation::default(), BTreeMap::<_, Vec<_>>::new());
    for (number, (range, tag)) in marks.iter().enumerate() {
        annotation
            .spans
            .push(Span { id: Some(format!("s{number}")), ..Span::new(*range, &tag[..tag.len() - 1]) });
        chains.entry(tag).or_default().push(format!("s{number}"));
    }
    annotation.chains = chains.into_values().filter(|it| it.len() > 1).map(|spans| Chain { spans }).collect();
    with_layer(document, KIND, annotation)
}

fn story(name: &str, thing: &str) -> Document {
    read(&format!(
        "[person1:{name}] bought [object2:a {thing}] . [person1:She] liked [object2:it] . Later [person1:{name}] \
         sold [object3:[person1:her] hat] and [object2:the {thing}] ."
    ))
}

fn stories() -> Vec<Document> {
    let names = ["Mira", "Ona", "Tove", "Ilse", "Nadia", "Rut", "Sanne"];
    names
        .into_iter()
        .zip(["lamp", "boat", "desk", "kite", "drum", "rope", "vase"])
        .map(|(a, b)| story(a, b))
        .collect()
}

fn predict(model: &Coreference, document: &Document) -> Annotation {
    model.predict(document, Range::of(&document.text), &Knowledge::default()).unwrap()
}

fn chains<'a>(document: &'a Document, annotation: &Annotation) -> Vec<Vec<&'a str>> {
    let mention = |id: &String| words(document, annotation.span(id).unwrap().range());
    annotation.chains.iter().map(|chain| chain.spans.iter().map(mention).collect()).collect()
}

const CHAINS: [&[&str]; 2] = [&["Edda", "She", "Edda", "her"], &["a clock", "it", "the clock"]];

#[test]
fn finds_labels_and_chains_nested_mentions() {
    let document = story("Edda", "clock");
    let annotation = predict(&train(&stories()), &document);
    assert_eq!(chains(&document, &annotation), CHAINS);
    let hat = annotation.spans.iter().find(|span| words(&document, span.range()) == "her hat");
    assert_eq!(hat.unwrap().label, "object");
}

#[test]
fn a_model_that_learnt_with_trees_works_without() {
    let parsed: Vec<_> = stories().into_iter().map(|story| with_tree(story, |_, _| 1)).collect();
    let document = story("Edda", "clock");
    assert_eq!(chains(&document, &predict(&train(&parsed), &document)), CHAINS);
}

#[test]
fn singletons_are_left_out_if_the_gold_has_none() {
    let mut documents = stories();
    for layer in documents.iter_mut().flat_map(|document| document.layers.values_mut()) {
        layer.annotation.retain_spans(|span| span.id.as_deref() != Some("s6"));
    }
    let (model, document) = (train(&documents), read("Edda bought a clock . She liked Paris ."));
    assert_eq!(
        predict(&model, &document).spans.len(),
        chains(&document, &predict(&model, &document)).concat().len()
    );
    assert_eq!(chains(&document, &predict(&model, &document))[0], ["Edda", "She"]);
}

#[test]
fn a_mention_ends_before_its_particle() {
    let story = |name: &str| {
        read(&format!("[person1:{name}]가 왔다 . [person1:그]는 웃었다 . 모두 [person1:{name}]를 보았다 ."))
    };
    let (documents, document) =
        (["철수", "민호", "준기", "영재", "태오", "지우", "현서"].map(story), story("동하"));
    assert_eq!(chains(&document, &predict(&train(&documents), &document)), [["동하", "그", "동하"]]);
}

#[test]
fn given_mentions_are_chained_whatever_else_they_say() {
    let (model, document) = (train::<Coreference>(&stories()), story("Edda", "clock"));
    let complete = |given: &Annotation| {
        model.complete(&document, Range::of(&document.text), given, &Knowledge::default()).unwrap()
    };
    let gold = &document.layers[KIND.name()].annotation;
    let bare = gold.spans.iter().rev().map(|span| Span::new(span.range(), &span.label));
    let mut bare = Annotation::of_spans(bare.collect());
    assert_eq!(complete(gold), complete(&bare));
    bare.spans.iter_mut().for_each(|span| span.label = MENTION.into());
    assert_eq!(chains(&document, &complete(&bare)), CHAINS);
}

#[test]
fn repeats_itself_and_learns_only_what_is_covered() {
    let with_rest = |rest: &str| {
        let mut partial = read(&format!("[person1:Vera] sang . {rest}"));
        partial.layers.get_mut(KIND.name()).unwrap().covered = Some(vec![Range::new(0, 11)]);
        bytes::<Coreference>(&[stories(), vec![partial]].concat())
    };
    assert_eq!(with_rest("She left ."), with_rest("[person1:She] [event2:left] ."));
}

#[test]
fn progress_rises_and_can_be_stopped() {
    let mut shares = Vec::new();
    let stopped = train_while::<Coreference>(&stories(), &mut |share| {
        shares.push(share);
        share < 0.9
    });
    assert_eq!(stopped.err(), Some(Failure::Stopped));
    assert!(shares.is_sorted());
}

#[test]
fn takes_a_sentence_of_twenty_thousand_words() {
    let document = read(&"Edda liked it and ".repeat(5000));
    let parsed: Vec<_> = stories().into_iter().map(|story| with_tree(story, |_, _| 1)).collect();
    let model = train(&parsed);
    assert!(predict(&model, &document).spans.len() > 4000);
    for document in [with_tree(document.clone(), |_, _| 0), with_tree(document, |at, _| at.saturating_sub(1))]
    {
        assert_sound(KIND, &document, Range::of(&document.text), &predict(&model, &document));
    }
}

const PIECES: &[&str] = &[
    "[person1:Mira]",
    "[person1:she]",
    "[object2:[person1:her] İ́ hat]",
    "[mention3:]",
    "l'[place4:île]",
    "[person5:그]는",
    "saw",
    "'",
    "\"",
    ".",
    ".",
    "\n\n",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_output_is_valid((mut lesson, covered) in jumble(PIECES, read), (document, within) in jumble(PIECES, read)) {
        lesson.layers.get_mut(KIND.name()).unwrap().covered = Some(vec![covered]);
        let (model, knowledge) = (train::<Coreference>(&[lesson]), Knowledge::default());
        assert_sound(KIND, &document, within, &model.predict(&document, within, &knowledge).unwrap());
        let given = &document.layers[KIND.name()].annotation;
        assert_sound(KIND, &document, within, &model.complete(&document, within, given, &knowledge).unwrap());
    }
}
