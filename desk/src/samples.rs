//! Tiny tasks for tests, written as `born in [Lincoln, [Nebraska|LOC]|LOC]`.

use goldlens_model::{Annotation, Context, Offset, Purpose, Range, Schema, Span, Stage, Task};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use unicode_segmentation::UnicodeSegmentation;

use crate::editor::Editor;

pub fn schema() -> Schema {
    Schema::preset("entities").unwrap()
}

/// The next schema, in which ORG is merged into PER.
pub fn merged() -> Schema {
    let mut schema = Schema { version: 2, ..schema() };
    (schema.labels[1].retired, schema.labels[1].merged_into) = (true, Some(1));
    schema
}

pub fn suggesting(marked: &str) -> Task {
    let (text, suggestions) = parse(marked);
    Task { suggestions: Some(suggestions), ..task(&text) }
}

pub fn task(text: &str) -> Task {
    let words = text.split_word_bound_indices().filter(|(_, word)| !word.trim().is_empty());
    Task {
        id: 1,
        stage: Stage::Annotate,
        purpose: Purpose::Routed,
        unit: 1,
        document: "d1".into(),
        start: Offset::ZERO,
        text: text.into(),
        context: Context::default(),
        language: None,
        tokens: words.map(|(byte, word)| Range::of(word).shifted(Offset::end_of(&text[..byte]))).collect(),
        base: Vec::new(),
        senses: Vec::new(),
        guideline_version: 0,
        suggestions: None,
        schema_version: 1,
        expires_at: None,
        versions: Vec::new(),
        draft: None,
        submitted: None,
        exchanges: Vec::new(),
    }
}

pub fn review(versions: &[&str]) -> Task {
    let text = parse(versions[0]).0;
    Task { stage: Stage::Adjudicate, versions: versions.iter().map(|v| parse(v).1).collect(), ..task(&text) }
}

pub fn parse(marked: &str) -> (String, Annotation) {
    let (mut text, mut spans, mut open) = (String::new(), Vec::new(), Vec::new());
    let mut chars = marked.chars();
    while let Some(c) = chars.next() {
        match c {
            '[' => open.push(Offset::end_of(&text)),
            '|' => {
                let label: String = chars.by_ref().take_while(|&c| c != ']').collect();
                spans.push(Span::new((open.pop().unwrap(), Offset::end_of(&text)).into(), label));
            }
            _ => text.push(c),
        }
    }
    (text, Annotation::of_spans(spans))
}

pub fn marked(editor: &Editor) -> String {
    let mut marked = String::new();
    for (at, c) in (0..).zip(editor.task.text.chars()) {
        marked.extend(editor.spans().iter().filter(|span| span.start.0 == at).map(|_| '['));
        marked.push(c);
        let ending = editor.spans().iter().rev().filter(|span| span.end.0 == at + 1);
        marked.extend(ending.map(|span| format!("|{}]", span.label)));
    }
    marked
}

/// Runs the same cases every time.
pub fn runner() -> TestRunner {
    let config = Config { failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}
