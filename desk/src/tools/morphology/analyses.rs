//! The spans of one token: making them from segments, and finding those that its word had before.

use std::cell::RefCell;

use goldlens_drawing::morphology::spans_on;
use goldlens_model::vocabulary::{FORM, MORPHEMES, UPOS, WORD, XPOS};
use goldlens_model::{Feature, FeatureKind, FeatureSpec, Range, Segment, Span};

use super::hangul::is_syllable;
use super::notation::{Words, is_universal, line};
use crate::editor::Editor;
use crate::tools::wordwise::disputed;

const REMEMBERED: usize = 10_000;
const OFFERED: usize = 6;

thread_local! {
    /// What this person has given each word since the page was opened, the latest last.
    static GIVEN: RefCell<Vec<(String, Vec<Span>)>> = RefCell::default();
}

pub fn remember(surface: String, spans: &[Span]) {
    GIVEN.with_borrow_mut(|given| {
        // Its features are filled in one by one, and only the last state is worth an offer.
        given.retain(|(word, known)| *word != surface || line(known, true) != line(spans, true));
        if given.len() == REMEMBERED {
            given.remove(0);
        }
        given.push((surface, spans.to_vec()));
    });
}

/// What the token has, or what the versions of an open dispute have; then what the same word had elsewhere.
pub fn offers(editor: &Editor, tokens: &[Range], token: Range) -> Vec<Vec<Span>> {
    let mut offers: Vec<Vec<Span>> = Vec::new();
    let mut offer = |spans: &[Span]| {
        let moved = |span: &Span| Span { start: token.start, end: token.end, id: None, ..span.clone() };
        let spans: Vec<Span> = spans.iter().map(moved).collect();
        if is_analysed(&spans) && offers.len() < OFFERED && !offers.contains(&spans) {
            offers.push(spans);
        }
    };
    let (is_on_show, is_open) = disputed(editor, token);
    if !is_open {
        offer(spans_on(editor.spans(), token));
    }
    for version in editor.task.versions.iter().filter(|_| is_open || is_on_show) {
        offer(spans_on(&version.spans, token));
    }
    let (letters, surface) = (editor.passage.chars(token), editor.passage.text(token));
    for &other in tokens.iter().rev().filter(|&&other| editor.passage.chars(other) == letters) {
        offer(spans_on(editor.spans(), other));
    }
    GIVEN.with_borrow(|given| {
        given.iter().rev().filter(|(word, _)| *word == surface).for_each(|(_, spans)| offer(spans))
    });
    offers
}

/// Not so where a judge has kept only some words of a multiword token.
pub fn is_analysed(spans: &[Span]) -> bool {
    let is_in_place = |(part, span): (u16, &Span)| span.morpheme == (spans.len() > 1).then_some(part);
    let has_segments = spans.iter().all(|span| !span.segments(MORPHEMES).is_empty());
    !spans.is_empty() && has_segments && (0..).zip(spans).all(is_in_place)
}

/// A span for each word. One that was among the `old` keeps the features that still apply to it.
pub fn build(token: Range, words: Words, old: &[Span]) -> Vec<Span> {
    let (count, mut spans) = (words.len(), Vec::new());
    for (part, segments) in words.into_iter().enumerate() {
        let spelling = spelt(&segments);
        let before = match old.len() == count {
            true => old.get(part),
            false => old.iter().find(|span| spelt(span.segments(MORPHEMES)) == spelling),
        };
        let mut span = before.cloned().unwrap_or_else(|| Span::new(token, WORD));
        // A form that was only ever the segments' spelling follows them.
        let own_form = span.feature(FORM).filter(|form| *form != spelt(span.segments(MORPHEMES)));
        let form = if count > 1 { own_form.map_or(spelling, String::from) } else { String::new() };
        span.set_feature(FORM, &form);
        span.set_feature(if has_universal_tag(&segments) { UPOS } else { XPOS }, "");
        span.morpheme = (count > 1).then_some(part as u16);
        span.features.insert(MORPHEMES.into(), Feature::Segments(segments));
        spans.push(span);
    }
    spans
}

/// Whether the word has the feature, or could do with it.
pub fn takes(span: &Span, spec: &FeatureSpec) -> bool {
    let applies = match spec.name.as_str() {
        FORM => span.morpheme.is_some(),
        UPOS => !has_universal_tag(span.segments(MORPHEMES)),
        XPOS => has_universal_tag(span.segments(MORPHEMES)),
        _ => spec.kind != FeatureKind::Segments && spec.is_for(&span.label),
    };
    applies || span.feature(&spec.name).is_some()
}

/// By the tags in the unit, or else by the script.
pub fn prefers_universal(editor: &Editor) -> bool {
    let leaning = |spans: &[Span]| -> i32 {
        let segments = spans.iter().flat_map(|span| span.segments(MORPHEMES));
        segments.map(|segment| if is_universal(&segment.tag) { 1 } else { -1 }).sum()
    };
    let is_korean = editor.task.text.chars().any(is_syllable);
    let tags = editor.schema.feature(MORPHEMES).map_or(&[][..], |spec| &spec.tags);
    match leaning(editor.spans()) {
        0 if tags.iter().all(|tag| is_universal(tag)) => true,
        0 => !is_korean && tags.iter().any(|tag| is_universal(tag)),
        leaning => leaning > 0,
    }
}

fn has_universal_tag(segments: &[Segment]) -> bool {
    matches!(segments, [only] if is_universal(&only.tag))
}

pub fn spelt(segments: &[Segment]) -> String {
    segments.iter().map(|segment| segment.form.as_str()).collect()
}
