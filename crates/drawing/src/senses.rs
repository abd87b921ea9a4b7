//! The running text, with each sense below the word where it starts.

use goldlens_model::vocabulary::{LEMMA, NOT_IN_INVENTORY, OTHER_SENSES, SENSE};
use goldlens_model::{Range, Span, Word};

use crate::morphology::{spans_on, tokens};
use crate::{Element, Scene, element};

pub fn picture(scene: &Scene) -> Element {
    let mut annotation = scene.annotation.clone();
    annotation.sort();
    let mut line = line(scene);
    for token in tokens(scene.words) {
        let mut column = column(scene, token);
        for span in spans_on(&annotation.spans, token) {
            let about = about(scene, token, span.range(), span.morpheme);
            let sense = mark(&about, &sense_names(span), is_outside_inventory(span));
            column = column.child(sense.set("title", &span.feature(LEMMA).unwrap_or_default()));
        }
        line = line.child(column);
    }
    line
}

pub fn line(scene: &Scene) -> Element {
    element("div", "sense-line").set("dir", &scene.direction())
}

pub fn column(scene: &Scene, token: Range) -> Element {
    let column = element("div", "sense-word").class_if(scene.is_stressed(token), "stressed");
    column.child(element("bdi", "sense-token").text(scene.slice(token)))
}

pub fn mark(about: &str, sense: &str, is_outside: bool) -> Element {
    element("span", "sense-mark")
        .class_if(is_outside, "outside")
        .child(element("bdi", "sense-about").text(about))
        .child(element("bdi", "sense-name").text(sense))
}

/// What a mark below `token` is on, unless that is plain to see.
pub fn about(scene: &Scene, token: Range, range: Range, morpheme: Option<u16>) -> String {
    match (range, morpheme) == (token, None) {
        true => String::new(),
        false => piece(scene.words, range, morpheme).unwrap_or(scene.slice(range)).into(),
    }
}

/// The form of a morpheme, or of one word of a multiword token.
pub fn piece(words: &[Word], token: Range, morpheme: Option<u16>) -> Option<&str> {
    let from_there = &words[words.partition_point(|word| word.range < token)..];
    let (number, first) = (usize::from(morpheme?), from_there.first().filter(|word| word.range == token)?);
    match first.part {
        Some(_) => from_there.get(number).filter(|word| word.range == token).map(|word| word.form.as_str()),
        None => first.segments.get(number).map(|segment| segment.form.as_str()),
    }
}

pub fn is_outside_inventory(span: &Span) -> bool {
    span.feature(SENSE) == Some(NOT_IN_INVENTORY)
}

/// Its sense, and the others that it accepts.
pub fn sense_names(span: &Span) -> String {
    let sense = if is_outside_inventory(span) { Some("not in the inventory") } else { span.feature(SENSE) };
    let mut names = sense.unwrap_or("no sense").to_owned();
    for other in span.feature(OTHER_SENSES).unwrap_or_default().split_whitespace() {
        names = format!("{names} or {other}");
    }
    names
}
