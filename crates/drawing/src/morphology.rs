//! A grid of tokens, each above its words' segments and their tags.

use goldlens_model::vocabulary::{FORM, MORPHEMES};
use goldlens_model::{Annotation, Feature, Range, Span, Word, tag_sets};

use crate::{Element, Scene, element};

pub fn picture(scene: &Scene) -> Element {
    let mut annotation = scene.annotation.clone();
    annotation.sort();
    let cells =
        tokens(scene.words).into_iter().map(|token| cell(scene, token, spans_on(&annotation.spans, token)));
    grid(scene).children(cells.collect())
}

pub fn grid(scene: &Scene) -> Element {
    element("div", "morph-grid").set("dir", &scene.direction())
}

pub fn cell(scene: &Scene, token: Range, spans: &[Span]) -> Element {
    let cell = element("div", "morph-cell").class_if(scene.is_stressed(token), "stressed");
    cell.child(element("bdi", "morph-token").text(scene.slice(token))).child(analysis(spans, &[]))
}

/// The words of one token. What any of the `rivals` lacks is pointed out.
pub fn analysis(spans: &[Span], rivals: &[Annotation]) -> Element {
    let differs = |has_it: &dyn Fn(&Span) -> bool| rivals.iter().any(|rival| !rival.spans.iter().any(has_it));
    let mut words = element("div", "morph-words");
    for span in spans {
        let mut word = element("div", "morph-word");
        if let Some(form) = span.feature(FORM) {
            word = word.child(
                element("bdi", "morph-form")
                    .class_if(differs(&|rival| rival.feature(FORM) == Some(form)), "differs")
                    .text(form),
            );
        }
        for segment in span.segments(MORPHEMES) {
            let tag = element("span", "morph-tag").text(&segment.tag);
            word = word.child(
                element("span", &format!("morph-segment {}", hue(&segment.tag)))
                    .class_if(differs(&|rival| rival.segments(MORPHEMES).contains(segment)), "differs")
                    .set("title", &tag_sets::describe(&segment.tag).unwrap_or(&segment.tag))
                    .child(element("bdi", "").text(&segment.form))
                    .child(tag),
            );
        }
        let more = other_features(span);
        if !more.is_empty() {
            let features = element("bdi", "morph-more").set("title", &more).text(&more);
            word = word.child(features.class_if(differs(&|rival| other_features(rival) == more), "differs"));
        }
        words = words.child(word);
    }
    words
}

/// The values of its features, other than the segments and the form.
pub fn other_features(span: &Span) -> String {
    let mut values = String::new();
    // Backwards, the parts of speech come before the long list of `feats`.
    for (name, value) in span.features.iter().rev() {
        if let (Feature::Text(value), true) = (value, name != FORM) {
            values += if values.is_empty() { "" } else { " " };
            values += value;
        }
    }
    values
}

/// One colour for each broad class, alike in both supplied tag sets.
pub fn hue(tag: &str) -> &'static str {
    match tag.as_bytes() {
        b"PROPN" | b"PRON" | b"XR" | [b'N', ..] => "hue-0",
        b"AUX" | [b'V', ..] => "hue-1",
        b"ADJ" | b"ADV" | b"DET" | [b'M', ..] => "hue-2",
        b"ADP" | b"PART" | [b'J', ..] => "hue-3",
        b"CCONJ" | b"SCONJ" | [b'E', ..] => "hue-4",
        [b'X', _, ..] => "hue-5",
        _ => "hue-8",
    }
}

pub fn tokens(words: &[Word]) -> Vec<Range> {
    let mut tokens: Vec<Range> = words.iter().map(|word| word.range).collect();
    tokens.dedup();
    tokens
}

/// Of `spans` in reading order, those that start in the token.
pub fn spans_on(spans: &[Span], token: Range) -> &[Span] {
    let from_there = &spans[spans.partition_point(|span| span.start < token.start)..];
    &from_there[..from_there.iter().take_while(|span| span.start < token.end).count()]
}
