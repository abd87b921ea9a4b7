//! The guideline beside the text, and word of changes to it and to the labels.

use goldlens_model::{GuideExample, GuidelineChange, LabelGuide, Schema};
use leptos::prelude::*;

use super::controls::{Button, anchor, group, label_badge, panel, prose, quotation, text, words};
use crate::browser::state::{State, write};
use crate::keys::Command;
use crate::precedents::in_question;

/// All that `guideline` depends on: it can be long, and is not built again for each key.
pub fn guideline_key(state: &State) -> String {
    let guidance = &state.guidance;
    match guidance.is_open {
        true => format!("{} {} {}", guidance.arrivals, guidance.has_failed, state.schema.version),
        false => String::new(),
    }
}

pub fn guideline(state: &State) -> Option<AnyView> {
    if !state.guidance.is_open {
        return None;
    }
    let mut content = Vec::new();
    match &state.guidance.guideline {
        None if state.guidance.has_failed => {
            content.push(text("muted", "The guideline could not be loaded."))
        }
        None => content.push(text("muted", "Loading…")),
        Some(guideline) => {
            content.push(match guideline.html.is_empty() {
                true => text("muted", "No general rules have been written yet."),
                false => prose(&guideline.html),
            });
            content.extend(guideline.labels.iter().map(|guide| label_guide(&state.schema, guide)));
            if !guideline.unmarked.is_empty() {
                let parts = vec![text("lead", "Left unmarked"), examples("unmarked", &guideline.unmarked)];
                content.push(group("label-help", parts));
            }
        }
    }
    let full_page = anchor("button quiet", "Full page", format!("{}/guideline", state.home), true);
    let close = Button::keyed("button quiet", "Close", "G").runs(Command::Guideline);
    Some(panel("guideline", "Guideline", vec![full_page, close], content))
}

/// The help for the labels at hand, brought forward. A review has it with the precedents.
pub fn label_at_hand(state: &State) -> Option<AnyView> {
    let editor = state.editor().filter(|editor| state.guidance.is_open && !editor.is_review())?;
    let mention = editor.current().map(|index| &editor.spans()[index]);
    let span = mention.or(editor.shown_suggestion().map(|(_, span)| span))?;
    Some(panel("at-hand", "This label", vec![], guides(state, &[&span.label])))
}

/// The guideline for the labels that a reviewer is deciding between.
pub fn labels_in_question(state: &State) -> Vec<AnyView> {
    state.editor().map(|editor| guides(state, &in_question(editor).1)).unwrap_or_default()
}

fn guides(state: &State, labels: &[&str]) -> Vec<AnyView> {
    let all = state.guidance.guideline.iter().flat_map(|guideline| &guideline.labels);
    let wanted = all.filter(|guide| labels.contains(&guide.name.as_str()));
    wanted.map(|guide| label_guide(&state.schema, guide)).collect()
}

fn label_guide(schema: &Schema, guide: &LabelGuide) -> AnyView {
    let name = group("name", vec![label_badge(schema, &guide.name), words("", &guide.description)]);
    group("label-help", vec![name, prose(&guide.html), examples(&schema.hue(&guide.name), &guide.examples)])
}

fn examples(class: &str, examples: &[GuideExample]) -> AnyView {
    let example = |example: &GuideExample| {
        let link = example.link.as_ref().map(|link| link.short_name()).unwrap_or_default();
        group(
            "example",
            vec![quotation(&example.quotation), words("entity", &link), words("why", &example.note)],
        )
    };
    group(&format!("examples {class}"), examples.iter().map(example).collect())
}

pub fn news_key(state: &State) -> String {
    let guidance = &state.guidance;
    format!("{} {} {} {}", guidance.arrivals, guidance.changes.len(), guidance.is_open, state.news)
}

pub fn news(state: &State) -> Option<AnyView> {
    let changes = &state.guidance.changes;
    let title = match (changes.is_empty(), state.news.is_empty()) {
        (true, true) => return None,
        (true, false) => "Labels",
        // Someone new is asked to read the whole, and is shown no differences.
        (false, _) if changes.iter().all(|change| change.html.is_empty()) => "Before you start",
        (false, _) => "The guideline has changed",
    };
    let change =
        |change: &GuidelineChange| group("change", vec![words("lead", &change.summary), prose(&change.html)]);
    let mut content = vec![words("", &state.news)];
    content.extend(changes.iter().map(change));
    if !changes.is_empty() && !state.guidance.is_open {
        content.push(Button::keyed("button", "Read the guideline", "G").runs(Command::Guideline));
    }
    let dismiss = Button::keyed("button quiet", "Got it", "Esc").does(Box::new(|| write(State::clear_news)));
    Some(panel("news", title, vec![dismiss], content))
}
