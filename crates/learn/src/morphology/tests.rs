//! On small model-labelled samples.

use goldlens_model::vocabulary::FORM;
use goldlens_model::{DocumentLayer, Offset, Schema, unfinished, validate};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const KOREAN: &str = "학생이=학생/NNG+이/JKS 밥을=밥/NNG+을/JKO 먹었다=먹/VV+었/EP+다/EF .=./SF
    동생이=동생/NNG+이/JKS 책을=책/NNG+을/JKO 공부했다=공부/NNG+하/XSV+았/EP+다/EF .=./SF
    선생이=선생/NNG+이/JKS 일을=일/NNG+을/JKO 시작했다=시작/NNG+하/XSV+았/EP+다/EF .=./SF
    사람이=사람/NNG+이/JKS 말을=말/NNG+을/JKO 기억했다=기억/NNG+하/XSV+았/EP+다/EF .=./SF
    형이=형/NNG+이/JKS 집을=집/NNG+을/JKO 청소했다=청소/NNG+하/XSV+았/EP+다/EF .=./SF";
const ENGLISH: &str = "Cats=cat/NOUN don't=do:do/AUX|n't:not/PART bark=bark/VERB
    Dogs=dog/NOUN didn't=did:do/AUX|n't:not/PART sing=sing/VERB
    Birds=bird/NOUN can't=ca:can/AUX|n't:not/PART read=read/VERB
    Cows=cow/NOUN don't=do:do/AUX|n't:not/PART fly=fly/VERB
    Hens=hen/NOUN won't=wo:will/AUX|n't:not/PART swim=swim/VERB";

/// A line is a sentence of `TOKEN` or `TOKEN=ANALYSIS`. Bars part a token's words, each as `FORM:ANALYSIS`.
pub(crate) fn document(sample: &str) -> Document {
    let (mut document, mut spans) = (Document::default(), Vec::new());
    for line in sample.lines().filter(|line| !line.trim().is_empty()) {
        let first = document.tokens.len();
        for token in line.split_whitespace() {
            let (surface, analysis) = token.split_once('=').unwrap_or((token, ""));
            let start = document.tokens.last().map_or(Offset(0), |last| Offset(last.end.0 + 1));
            let range = Range::of(surface).shifted(start);
            document.text.extend([surface, " "]);
            document.tokens.push(range);
            for (word, part) in analysis.split_terminator('|').zip(0..) {
                let (form, segments) = word.split_once(':').unwrap_or(("", word));
                let segments = segments.split('+').filter_map(|segment| segment.split_once('/'));
                let segments = segments.map(|(form, tag)| Segment { form: form.into(), tag: tag.into() });
                let mut span =
                    Word { range, part: (!form.is_empty()).then_some(part), form, ..Word::default() }
                        .span(WORD);
                span.features.insert(MORPHEMES.into(), Feature::Segments(segments.collect()));
                spans.push(span);
            }
        }
        document.sentences.extend(document.tokens[first..].iter().copied().reduce(Range::union));
    }
    let layer = DocumentLayer { annotation: Annotation::of_spans(spans), covered: None };
    document.layers.insert(LayerKind::Morphology.name().into(), layer);
    document
}

fn train(documents: &[Document]) -> Result<Morphology, Failure> {
    Morphology::train(&mut Training {
        documents,
        knowledge: &Knowledge::default(),
        seed: 1,
        progress: &mut |_| true,
    })
}

/// As in a sample, once the output is known to be valid and finished.
fn analyse(model: &Morphology, tokens: &str) -> String {
    let (document, schema) = (document(tokens), Schema::of_kind(LayerKind::Morphology));
    let text = IndexedText::new(&document.text);
    let found = model.predict(&document, text.range(), &Knowledge::default()).unwrap();
    assert_eq!(validate(&schema, &text, text.range(), &found), []);
    assert_eq!(unfinished(&schema, &text, &document.tokens, &found), []);
    assert!(found.spans.iter().all(|span| span.confidence.is_some()));
    let word = |span: &Span| {
        let segments: Vec<_> =
            span.segments(MORPHEMES).iter().map(|it| format!("{}/{}", it.form, it.tag)).collect();
        span.feature(FORM).map_or(String::new(), |form| format!("{form}:")) + &segments.join("+")
    };
    found.spans.iter().map(word).collect::<Vec<_>>().join(" ")
}

#[test]
fn new_words_get_morphemes_that_they_do_not_spell() {
    let model = train(&[document(KOREAN)]).unwrap();
    let wanted = "군인/NNG+이/JKS 길/NNG+을/JKO 발견/NNG+하/XSV+았/EP+다/EF ./SF";
    assert_eq!(analyse(&model, "군인이 길을 발견했다 ."), wanted);
    let decomposed =
        icu_normalizer::DecomposingNormalizerBorrowed::new_nfd().normalize("군인이 길을 발견했다 .");
    assert_eq!(analyse(&model, &decomposed), wanted);
}

#[test]
fn tokens_are_split_into_words_with_lemmas() {
    let model = train(&[document(ENGLISH)]).unwrap();
    assert_eq!(analyse(&model, "Frogs don't talk"), "frog/NOUN do:do/AUX n't:not/PART talk/VERB");
}

#[test]
fn only_covered_text_is_learnt_and_it_repeats() {
    let bytes = |document: Document| postcard::to_allocvec(&train(&[document]).unwrap()).unwrap();
    let mut both = document(&format!("{KOREAN}\n{ENGLISH}"));
    both.layers.get_mut("morphology").unwrap().covered = Some(vec![Range::of(&document(KOREAN).text)]);
    assert_eq!(bytes(both), bytes(document(KOREAN)));
}

#[test]
fn odd_gold_and_long_text_do_no_harm() {
    assert!(matches!(train(&[document("bare words"), Document::default()]), Err(Failure::Because(_))));
    let model = train(&[document("a=a/X unmarked")]).unwrap();
    assert_eq!(analyse(&model, "b"), "b/X");
    let model = train(&[document(KOREAN), document(ENGLISH)]).unwrap();
    assert!(analyse(&model, &"밥을 ".repeat(9000)).ends_with("밥/NNG+을/JKO"));
    assert_eq!(analyse(&model, &"했".repeat(20_000)).matches('/').count(), 1);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_gold_gives_valid_output(
        gold in "([aB했]{1,4}(=[ab하]{1,3}/(X|NOUN|VV)(\\+[a았]/(EP|VV)){0,2}|=a:b/X\\|[cd]:e/(ADP|VV)(\\+f/EP)?)?[ \n]){0,12}",
        text in "([aBé했İ'1]{1,7}[ \n]){0,8}",
    ) {
        let model = train(&[document(&gold), document("a=a/X")]).unwrap();
        prop_assert!(analyse(&model, &text).matches('/').count() >= text.split_whitespace().count());
    }
}
