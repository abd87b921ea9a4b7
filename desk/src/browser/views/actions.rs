//! The bar below the text: the ways to finish with a task.

use goldlens_model::{Purpose, Stage};
use leptos::prelude::*;

use super::controls::{Button, anchor, group, text};
use crate::browser::commands::{act, leave, offers};
use crate::browser::state::{Errand, Overlay, State};
use crate::keys::Command;
use crate::sitting::Sitting;

const QUIET: &str = "button quiet once";

pub fn actions(state: &State) -> Option<AnyView> {
    let sitting = state.sitting.as_ref()?;
    let editor = &sitting.editor;
    let ways_out = [
        (Command::Revise, "Revise last", "R"),
        (Command::Skip, "Skip", "⇧S"),
        (Command::Ask, "Ask the judge", "Q"),
        (Command::Pass, "Pass to a judge", "⇧P"),
    ];
    let offered = ways_out.into_iter().filter(|(command, ..)| offers(state, *command));
    let mut ways: Vec<AnyView> =
        offered.map(|(command, caption, key)| Button::keyed(QUIET, caption, key).runs(command)).collect();
    if editor.task.purpose != Purpose::Routed {
        ways.push(anchor(
            QUIET,
            "Back to the unit",
            format!("{}/units/{}", state.home, editor.task.unit),
            false,
        ));
    } else if sitting.is_revision() {
        let stop = || act(&|state| leave(state, Errand::StopRevising));
        ways.push(Button::keyed(QUIET, "Cancel revision", "").does(Box::new(stop)));
    }
    let step = |sign: &str, name, can| {
        Button::new("button quiet sign", vec![text("", sign)]).named(name).enabled(can)
    };
    let finish = vec![
        step("↶", "Undo", editor.history.can_undo()).runs(Command::Undo),
        step("↷", "Redo", editor.history.can_redo()).runs(Command::Redo),
        Button::keyed("button primary once", &caption(sitting), "Enter")
            .enabled(editor.undecided() == 0)
            .runs(Command::Submit),
    ];
    Some(group("desk-actions", vec![group("ways", ways), group("finish", finish)]))
}

fn caption(sitting: &Sitting) -> String {
    let editor = &sitting.editor;
    let unanswered = sitting.tool.as_ref().map_or(0, |tool| tool.unanswered(editor));
    let caption = match (editor.task.purpose, editor.task.stage) {
        _ if editor.is_proposed() => "Accept or clear it first",
        _ if editor.undecided() > 0 => return format!("{} to decide", editor.undecided()),
        _ if unanswered > 0 => return format!("{unanswered} to answer"),
        _ if sitting.is_revision() => "Submit revision",
        (Purpose::Correction, _) => "Submit correction",
        (Purpose::Decision, _) | (_, Stage::Adjudicate) => "Submit decision",
        (_, Stage::CrossCheck) if editor.is_changed() => "Submit change",
        (_, Stage::CrossCheck) => "Confirm",
        (_, Stage::Annotate) if editor.spans().is_empty() && !editor.has_tool() => "Submit with no mentions",
        (_, Stage::Annotate) if editor.spans().is_empty() && !editor.schema.constraints.every_word => {
            "Submit with nothing marked"
        }
        (_, Stage::Annotate) => "Submit",
    };
    caption.into()
}

/// Why the last thing that was asked for did not happen. A field shows its own errors.
pub fn refusal(state: &State) -> Option<AnyView> {
    let reason = state.outcome.as_ref().err().filter(|reason| !reason.is_empty())?;
    (!matches!(state.overlay, Overlay::Link | Overlay::Question | Overlay::Note | Overlay::LabelRequest))
        .then(|| text("notice error refusal", reason))
}
