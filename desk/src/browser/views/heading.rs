//! The line above the desk: what this task is, and what is saved.

use goldlens_model::{Purpose, Stage, counted};
use leptos::prelude::*;

use super::controls::{Button, anchor, text, words};
use crate::browser::state::State;
use crate::keys::Command;
use crate::sitting::Sitting;

pub fn heading(state: &State) -> Option<AnyView> {
    let title = state.sitting.as_ref().map_or("Desk", title);
    let document = state.editor().map_or("", |editor| &editor.task.document);
    let tally = if state.submitted > 0 { format!("{} done", state.submitted) } else { String::new() };
    let (tone, status) = save_status(state);
    let links = vec![
        text("tally muted", &tally),
        anchor("button quiet", "History", format!("{}/history", state.home), false),
        Button::keyed("button quiet", "Guideline", "G")
            .pressed(state.guidance.is_open)
            .enabled(state.sitting.is_some())
            .runs(Command::Guideline),
        Button::keyed("button quiet keys", "Keys", "?").runs(Command::Help),
    ];
    let heading = view! {
        <div class="desk-heading">
            <h1>{title}</h1>
            {words("document muted", document)}
            <span class=format!("save-status {tone}") data-testid="save-status">{status}</span>
            {links}
        </div>
    };
    Some(heading.into_any())
}

fn title(sitting: &Sitting) -> &'static str {
    match (sitting.editor.task.purpose, sitting.editor.task.stage) {
        (Purpose::Decision, _) => "Decide",
        (Purpose::Correction, _) => "Correct the gold",
        _ if sitting.is_revision() => "Revise",
        (_, Stage::Annotate) => "Annotate",
        (_, Stage::CrossCheck) => "Cross-check",
        (_, Stage::Adjudicate) => "Adjudicate",
    }
}

/// "Saved" means that the server has acknowledged everything.
fn save_status(state: &State) -> (&'static str, String) {
    let waiting = state.outbox.waiting();
    let sitting = state.sitting.as_ref();
    let is_unsaved = sitting.is_some_and(|sitting| !sitting.is_saved());
    match state.trouble {
        Some(_) if waiting > 0 => ("failing", format!("{} waiting", counted(waiting as u64, "submission"))),
        _ if is_unsaved && sitting.is_some_and(Sitting::is_revision) => {
            ("busy", "Changes not submitted".into())
        }
        Some(_) if is_unsaved => ("failing", "Draft waiting".into()),
        _ if is_unsaved && !sitting.is_some_and(Sitting::needs_saving) => {
            ("failing", "Draft not stored".into())
        }
        _ if is_unsaved || waiting > 0 => ("busy", "Saving…".into()),
        _ if state.outbox.reports().iter().any(|report| report.refused) => ("failing", "Not accepted".into()),
        _ if sitting.is_some_and(|sitting| !sitting.editor.work().notes.is_empty()) => {
            ("busy", "Notes not submitted".into())
        }
        _ if state.has_saved || sitting.is_some_and(Sitting::has_stored_draft) => ("done", "Saved".into()),
        _ => ("", String::new()),
    }
}
