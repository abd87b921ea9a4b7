//! The samples are model-labelled.

use goldlens_model::vocabulary::{ANTECEDENT, REFERS_TO, SUBJECT};
use goldlens_model::{Arc, Span};
use proptest::prelude::*;

use super::*;
use crate::coreference::samples::*;

const KIND: LayerKind = LayerKind::ZeroAnaphora;

/// A place's tag is a referent, or `a` for the latest marked words.
fn read(markup: &str) -> Document {
    let ((document, marks), mut annotation, mut latest) = (marked(markup), Annotation::default(), None);
    for (range, tag) in marks {
        if !range.is_empty() {
            latest = Some(range);
            continue;
        }
        let to = match latest {
            _ if tag != "a" => tag,
            Some(words) => annotation.intern(Span::new(words, ANTECEDENT)),
            None => "outside".into(),
        };
        let from = annotation.intern(Span::new(range, SUBJECT));
        annotation.arcs.push(Arc { from, to, label: REFERS_TO.into() });
    }
    with_layer(document, KIND, annotation)
}

fn story(name: &str) -> Document {
    read(&format!(
        "어제 [a:{name}]가 집에 왔다 . 밥을 [a:]먹었다 . 이제 [speaker:]갈게요 . 여기 [hearer:]앉으세요 ."
    ))
}

fn stories() -> Vec<Document> {
    ["철수", "민호", "준기", "영재", "태오", "지우", "현서"].map(story).into()
}

fn answers<'a>(document: &'a Document, annotation: &'a Annotation) -> Vec<&'a str> {
    let answer =
        |arc: &'a Arc| annotation.span(&arc.to).map_or(&*arc.to, |span| words(document, span.range()));
    annotation.arcs.iter().map(answer).collect()
}

fn predict(model: &ZeroAnaphora, document: &Document, within: Range) -> Annotation {
    let annotation = model.predict(document, within, &Knowledge::default()).unwrap();
    assert_sound(KIND, document, within, &annotation);
    annotation
}

#[test]
fn restores_subjects_from_endings_alone() {
    let (model, document) = (train(&stories()), story("동하"));
    assert_eq!(
        answers(&document, &predict(&model, &document, Range::of(&document.text))),
        ["동하", "speaker", "hearer"]
    );
    assert_eq!(answers(&document, &predict(&model, &document, document.sentences[1])), ["동하"]);
}

#[test]
fn an_antecedent_is_a_phrase_if_the_gold_has_phrases() {
    let story = |noun: &str| read(&format!("Ayer llegó [a:la {noun} nueva] a casa . Luego [a:]comió pan ."));
    let documents = ["vecina", "jefa", "maestra", "alumna", "doctora", "amiga", "actriz"].map(story);
    let document = story("pintora");
    let annotation = predict(&train(&documents), &document, document.sentences[1]);
    assert_eq!(answers(&document, &annotation), ["la pintora nueva"]);
}

#[test]
fn no_antecedent_lies_out_of_reach() {
    let model = train::<ZeroAnaphora>(&stories());
    for (marks, is_reached) in [(2900, true), (3100, false)] {
        let document = read(&format!("어제 동하가 집에 왔다 . {}. 밥을 [a:]먹었다 .", "- ".repeat(marks)));
        let (within, given) = (Range::of(&document.text), &document.layers[KIND.name()].annotation);
        let annotation = model.complete(&document, within, given, &Knowledge::default()).unwrap();
        assert_eq!(annotation.arcs.len(), 1);
        assert_eq!(annotation.spans[0].start < document.sentences[0].end, is_reached);
    }
}

#[test]
fn given_subjects_are_resolved_whatever_their_arcs_say() {
    let document =
        read("어제 동하가 [a:집]에 왔다 . 밥을 [hearer:]먹었다 . 이제 [a:]갈게요 . 여기 앉으세요 .");
    let (model, given) = (train::<ZeroAnaphora>(&stories()), &document.layers[KIND.name()].annotation);
    let annotation =
        model.complete(&document, Range::of(&document.text), given, &Knowledge::default()).unwrap();
    assert_eq!(answers(&document, &annotation), ["동하", "speaker"]);
}

#[test]
fn repeats_itself_and_learns_only_what_is_covered() {
    let with_first = |first: &str| {
        let mut partial = read(&format!("{first} [a:수아]가 왔다 . 곧 [a:]잤다 ."));
        partial.layers.get_mut(KIND.name()).unwrap().covered = Some(vec![partial.sentences[2]]);
        bytes::<ZeroAnaphora>(&[stories(), vec![partial]].concat())
    };
    assert_eq!(with_first("늘 바쁘다 ."), with_first("늘 [generic:]바쁘다 ."));
}

#[test]
fn takes_a_sentence_of_twenty_thousand_words() {
    let document = read(&"동하가 왔다 밥을 먹었다 ".repeat(5000));
    assert!(predict(&train(&stories()), &document, Range::of(&document.text)).arcs.len() > 1000);
}

const PIECES: &[&str] = &[
    "[a:철수]가",
    "[a:la İ́ jefa]",
    "[a:]먹었다",
    "[a:]comió",
    "[speaker:]갈게요",
    "[generic:]'",
    "밥을",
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
        let model = train(&[lesson]);
        predict(&model, &document, within);
        let given = &document.layers[KIND.name()].annotation;
        assert_sound(KIND, &document, within, &model.complete(&document, within, given, &Knowledge::default()).unwrap());
    }
}
