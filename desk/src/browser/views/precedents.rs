//! Beside a dispute or a checked mention: how the gold treats the same words, and the guideline for the labels.

use goldlens_model::{LayerKind, Range, Treatment};
use leptos::prelude::*;

use super::controls::{anchor, group, label_badge, panel, quotation, text, words};
use super::guideline::labels_in_question;
use crate::browser::state::State;
use crate::editor::Editor;
use crate::precedents::{Lookup, in_question};

const TREATMENTS: usize = 5;

pub fn precedents(state: &State) -> Option<AnyView> {
    let editor = state.editor().filter(|editor| editor.is_review())?;
    let mut content: Vec<AnyView> =
        in_question(editor).0.into_iter().map(|at| of_words(state, editor, at)).collect();
    // What other words refer to says nothing about these.
    let refers = matches!(editor.schema.kind, LayerKind::Coreference | LayerKind::ZeroAnaphora);
    if refers || content.is_empty() && editor.has_tool() {
        return None;
    } else if content.is_empty() {
        content.push(text("muted", "Select a mention (M) to see how its words stand in the gold."));
    }
    content.extend(labels_in_question(state));
    Some(panel("precedents", "Decided before", vec![], content))
}

fn of_words(state: &State, editor: &Editor, range: Range) -> AnyView {
    let mut rows = vec![words("lead", &editor.passage.text(range))];
    match state.precedents.get((editor.task.id, range)) {
        Lookup::Pending => rows.push(text("muted pending", "Looking in the gold…")),
        Lookup::Failed => rows.push(text("muted", "The gold could not be searched.")),
        Lookup::Found(found) if found.treatments.is_empty() => {
            rows.push(text("muted", "Not in the gold yet."))
        }
        Lookup::Found(found) => {
            rows.extend(found.treatments.iter().take(TREATMENTS).map(|way| treatment(state, way)));
            let others = found.treatments.iter().skip(TREATMENTS).map(|way| way.count).sum::<u64>();
            rows.extend((others > 0).then(|| text("muted", &format!("{others}× in other ways"))));
        }
    }
    group("precedent", rows)
}

fn treatment(state: &State, way: &Treatment) -> AnyView {
    let mut facts = vec![text("count", &format!("{}×", way.count))];
    facts.extend(way.within_longer.then(|| text("", "in a longer")));
    facts.push(
        way.label.as_ref().map_or_else(|| text("", "unmarked"), |name| label_badge(&state.schema, name)),
    );
    let entity = way.link.as_ref().zip(state.editor());
    facts.extend(entity.map(|(link, editor)| words("entity", &editor.names.of(link))));
    let unit = || anchor("visit", "Open", format!("{}/units/{}", state.home, way.unit), true);
    facts.extend(state.can_rule.then(unit));
    let hue = way.label.as_ref().map_or_else(|| "unmarked".into(), |name| state.schema.hue(name));
    let why = words("why", way.note.as_deref().unwrap_or_default());
    group(&format!("treatment {hue}"), vec![group("facts", facts), quotation(&way.quotation), why])
}
