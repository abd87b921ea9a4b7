//! Predicates with their arguments: the sentence with bars under its words, and one row for each frame.

use goldlens_model::vocabulary::{PREDICATE, SENSE};
use goldlens_model::{Annotation, Schema, Span, Word};

use crate::{Element, Scene, element};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame<'a> {
    pub predicate: &'a Span,
    /// With their roles, in reading order.
    pub arguments: Vec<(&'a Span, &'a str)>,
}

/// In reading order, if the spans are.
pub fn frames(annotation: &Annotation) -> Vec<Frame<'_>> {
    let predicates = annotation.spans.iter().filter(|span| span.label == PREDICATE);
    predicates
        .map(|predicate| Frame { predicate, arguments: arguments(annotation, predicate.id.as_deref()) })
        .collect()
}

/// Those of the predicate with this id, which need not be in the annotation itself.
pub fn arguments<'a>(annotation: &'a Annotation, predicate: Option<&str>) -> Vec<(&'a Span, &'a str)> {
    let mut found: Vec<(&Span, &str)> = Vec::new();
    for arc in annotation.arcs.iter().filter(|arc| Some(arc.from.as_str()) == predicate) {
        if let Some(span) = annotation.span(&arc.to) {
            found.insert(
                found.iter().take_while(|earlier| earlier.0.start <= span.start).count(),
                (span, &arc.label),
            );
        }
    }
    found
}

/// The first and the last of some words.
pub type Stretch = (usize, usize);

pub fn stretch_of(words: &[Word], span: &Span) -> Option<Stretch> {
    let first = words.partition_point(|word| word.range.end <= span.start);
    let count = words[first..].iter().take_while(|word| word.range.start < span.end).count();
    let part = (first..first + count).find(|&at| span.morpheme.is_some() && words[at].is_under(span));
    part.map(|at| (at, at)).or_else(|| Some((first, first + count.checked_sub(1)?)))
}

/// The form of the word that a span is on, where that is one of a multiword token.
pub fn form_of_part<'a>(words: &'a [Word], span: &Span) -> Option<&'a str> {
    Some(&words.iter().find(|word| span.morpheme.is_some() && word.is_under(span))?.form)
}

pub fn wording<'a>(scene: &'a Scene, span: &Span) -> &'a str {
    form_of_part(scene.words, span).unwrap_or(scene.slice(span.range()))
}

/// Core roles have a colour each, which their continuations share. Modifiers are grey.
pub fn hue(schema: &Schema, role: &str) -> String {
    let plain = role.strip_prefix("C-").or(role.strip_prefix("R-")).unwrap_or(role);
    let place = schema.arc_labels.iter().position(|label| label.name == plain);
    format!("hue-{}", place.filter(|_| !plain.starts_with("ARGM")).map_or(8, |place| place % 12))
}

/// A labelled line under some words.
pub struct Bar {
    pub stretch: Stretch,
    pub label: String,
    pub class: String,
    /// Its `data-name`, if any.
    pub name: String,
}

/// The words, wrapping like text. Each group of bars has lanes of its own, and `adorn` finishes each word's form.
pub fn sentence(scene: &Scene, groups: &[Vec<Bar>], adorn: &dyn Fn(usize, Element) -> Element) -> Element {
    let mut lanes: Vec<Vec<Option<&Bar>>> = Vec::new();
    for bars in groups {
        let own = lanes.len();
        lanes.push(vec![None; scene.words.len()]);
        for bar in bars {
            let under = bar.stretch.0..bar.stretch.1 + 1;
            let is_free = |lane: &usize| lanes[*lane][under.clone()].iter().all(Option::is_none);
            let lane = (own..lanes.len()).find(is_free).unwrap_or(lanes.len());
            if lane == lanes.len() {
                lanes.push(vec![None; scene.words.len()]);
            }
            lanes[lane][under].fill(Some(bar));
        }
    }
    let mut line = element("div", "role-sentence").set("dir", &scene.direction());
    for (index, word) in scene.words.iter().enumerate() {
        let form = element("bdi", "role-form").class_if(scene.is_stressed(word.range), "stressed");
        let mut cell = element("span", "role-word").child(adorn(index, form.text(&word.form)));
        // The first lane keeps its room, so that lines hold still as it fills.
        let used = lanes.iter().rposition(|lane| lane[index].is_some()).unwrap_or(0);
        for lane in lanes.iter().take(used + 1) {
            cell = cell.child(lane[index].map_or(element("span", "role-gap"), |bar| bar.piece(index)));
        }
        line = line.child(cell);
    }
    line
}

impl Bar {
    fn piece(&self, word: usize) -> Element {
        let is_first = word == self.stretch.0;
        let piece = element("span", &format!("role-bar {}", self.class))
            .class_if(is_first, "first")
            .class_if(word == self.stretch.1, "last")
            .child(element("bdi", "").text(if is_first { &self.label } else { "" }));
        if self.name.is_empty() { piece } else { piece.set("data-name", &self.name) }
    }
}

/// A frame in one row. `chip` makes the element for the predicate (`None`) or for an argument.
pub fn row(scene: &Scene, frame: &Frame, chip: &dyn Fn(Option<usize>, &str) -> Element) -> Element {
    let part = |index, class: &str, span: &Span, label: &str| {
        chip(index, class)
            .class_if(scene.is_stressed(span.range()), "stressed")
            .child(element("bdi", "role-words").text(wording(scene, span)))
            .text(" ")
            .child(element("bdi", "role-name").text(label))
    };
    let mut arguments = element("span", "role-arguments");
    for (index, (span, role)) in frame.arguments.iter().enumerate() {
        arguments =
            arguments.child(part(Some(index), &format!("role-chip {}", hue(scene.schema, role)), span, role));
    }
    let sense = frame.predicate.feature(SENSE).unwrap_or_default();
    element("li", "role-frame")
        .child(part(None, "role-chip predicate", frame.predicate, sense))
        .child(arguments)
}

/// Whether each word is, or is part of, a predicate.
pub fn predicate_words(words: &[Word], frames: &[Frame]) -> Vec<bool> {
    let mut marked = vec![false; words.len()];
    for (first, last) in frames.iter().filter_map(|frame| stretch_of(words, frame.predicate)) {
        marked[first..last + 1].fill(true);
    }
    marked
}

pub fn picture(scene: &Scene) -> Element {
    let frames = frames(scene.annotation);
    let marked = predicate_words(scene.words, &frames);
    let rows = frames.iter().map(|frame| row(scene, frame, &|_, class| element("span", class))).collect();
    element("div", "roles")
        .child(sentence(scene, &[], &|word, form| form.class_if(marked[word], "predicate")))
        .child(element("ul", "role-frames").set("dir", &scene.direction()).children(rows))
}
