//! What someone must know before going on: conflicts, refusals, answers, and why there is no work.

use goldlens_model::{Annotation, Purpose, Task, counted};
use leptos::prelude::*;

use super::actions::refusal;
use super::controls::{Button, anchor, group, section, text, words};
use crate::browser::api::Failure;
use crate::browser::commands::act;
use crate::browser::dom::url_escaped;
use crate::browser::state::{State, write};
use crate::editor::Editor;
use crate::keys::Command;
use crate::outbox::Report;

pub fn notices(state: &State) -> Option<AnyView> {
    let mut notices: Vec<AnyView> = state.trouble.iter().map(|failure| trouble(state, failure)).collect();
    // A conflict explains its own refusal, and better.
    let in_conflict = state.sitting.as_ref().and_then(|sitting| Some(sitting.rival.as_ref()?.id));
    let reports = state.outbox.reports().into_iter().filter(|about| Some(about.task) != in_conflict);
    notices.extend(reports.map(|about| report(state, &about)));
    let Some(sitting) = &state.sitting else {
        notices.extend(refusal(state));
        return Some(notices.into_any());
    };
    notices.extend(sitting.rival.iter().map(|stored| conflict(&sitting.editor, stored)));
    notices.extend(
        sitting.refusal().map(|reason| notice("error", "The draft cannot be stored.", reason, vec![])),
    );
    if state.is_lease_lost {
        let advice = "It went to someone else, or was withdrawn or mended. You can still submit: your work is kept, though it may not count.";
        notices.push(notice("warning", "You no longer hold this unit.", advice, vec![]));
    }
    for exchange in &sitting.editor.task.exchanges {
        let is_report = sitting.editor.task.purpose == Purpose::Correction;
        let mut lines = vec![
            text("lead", if is_report { "Reported" } else { "You asked" }),
            words("", &exchange.question),
        ];
        if let Some(range) = exchange.span {
            let about = Button::new("about", vec![words("", &sitting.editor.passage.text(range))]);
            lines.extend([
                text("lead", "About"),
                about.title("Select these words").runs(Command::PointAt(range)),
            ]);
        }
        lines.extend(exchange.answer.iter().flat_map(|answer| [text("lead", "Answer"), words("", answer)]));
        notices.push(group("notice exchange", lines));
    }
    Some(notices.into_any())
}

fn notice(tone: &str, lead: &str, message: &str, controls: Vec<AnyView>) -> AnyView {
    let message = group("message", vec![text("lead", lead), text("", &format!(" {message}"))]);
    group(&format!("notice {tone}"), vec![message, group("controls", controls)])
}

fn trouble(state: &State, failure: &Failure) -> AnyView {
    let whereabouts = match state.outbox.shelf.is_durable() {
        true => "Your work is kept in this browser, and is sent as soon as possible.",
        false => "This browser cannot store your work: keep this tab open until it is sent.",
    };
    if failure.status != 401 {
        return notice("warning trouble", &failure.message, whereabouts, vec![]);
    }
    let here = window().location();
    let here = here.pathname().unwrap_or_default() + &here.search().unwrap_or_default();
    let in_new_tab = !state.outbox.shelf.is_durable();
    let link = anchor("button", "Sign in again", format!("/sign-in?next={}", url_escaped(&here)), in_new_tab);
    notice(
        "warning trouble",
        &format!("You are no longer signed in as {}.", state.user),
        whereabouts,
        vec![link],
    )
}

fn report(state: &State, report: &Report) -> AnyView {
    let id = report.task;
    let dismiss = Button::keyed("button quiet", "Dismiss", "")
        .does(Box::new(move || write(|state| state.outbox.dismiss(id))));
    let unit = format!("“\u{2068}{}\u{2069}”", report.excerpt);
    let cause = report.reason.split_once(": ").map_or(report.reason.as_str(), |(_, cause)| cause);
    if !report.refused {
        return notice(
            "warning",
            &format!("{unit} is kept, but does not count."),
            &format!("Why: {cause}"),
            vec![dismiss],
        );
    }
    if state.task_id() == Some(id) {
        return notice(
            "error",
            "This unit was not accepted; your work is below.",
            &report.reason,
            vec![dismiss],
        );
    }
    let open = anchor("button", "Open it", format!("{}/work?task={id}", report.home), false);
    notice(
        "error",
        &format!("{unit} was not accepted; your work is kept."),
        &report.reason,
        vec![open, dismiss],
    )
}

fn conflict(editor: &Editor, stored: &Task) -> AnyView {
    let said = |work: &Annotation| -> Vec<String> {
        work.spans.iter().map(|span| editor.describe(span)).chain(editor.describe_relations(work)).collect()
    };
    let (own, theirs) = (editor.annotation(), &editor.stored_work(stored).annotation);
    let only_in = |side: &Annotation, other: &Annotation| {
        let mut others = said(other);
        let mut things = said(side);
        things.retain(|thing| {
            others.iter().position(|same| same == thing).map(|at| others.remove(at)).is_none()
        });
        match things.len() {
            0 => "nothing".into(),
            1..=5 => things.join("; "),
            count => counted(count as u64, if editor.has_tool() { "difference" } else { "mention" }),
        }
    };
    let message = format!("Only here: {}. Only there: {}.", only_in(own, theirs), only_in(theirs, own));
    let choice = |caption, take_stored| {
        Button::keyed("button", caption, "").does(Box::new(move || {
            act(&|state| {
                state.sitting.iter_mut().for_each(|sitting| sitting.resolve(take_stored));
                state.outbox.dismiss(state.task_id().unwrap_or_default());
                Ok("Undo brings the other work back".into())
            })
        }))
    };
    let lead = if stored.draft.is_some() {
        "Another tab saved this unit first."
    } else {
        "This unit was submitted meanwhile."
    };
    notice(
        "warning",
        lead,
        &message,
        vec![choice("Keep this tab’s work", false), choice("Use the stored work", true)],
    )
}

/// Stands in for the text while there is no task.
pub fn idle(state: &State) -> Option<AnyView> {
    if state.sitting.is_some() {
        return None;
    }
    let Some(waiting) = &state.waiting else {
        let message = if state.trouble.is_some() {
            "The next unit comes when the server is back."
        } else {
            "Loading…"
        };
        return Some(group("idle pending muted", vec![text("", message)]));
    };
    let title = match waiting.code.as_str() {
        "all_gold" => "Everything is gold",
        "capped" => "You have done your share",
        "no_work_yet" => "No work yet",
        "no_role" | "refused" => "No work for you in this layer",
        _ => "Nothing for you right now",
    };
    let mut controls = vec![anchor("button", "Back to the layer", state.home.clone(), false)];
    if state.stage.is_some() {
        controls.push(anchor("button", "Take any kind of work", format!("{}/work", state.home), false));
    }
    if state.submitted > 0 {
        controls.push(Button::keyed("button", "Revise last", "R").runs(Command::Revise));
    }
    let message = text("", &waiting.message);
    Some(section(
        "idle empty",
        title,
        vec![message, text("", "New work appears here by itself."), group("controls", controls)],
    ))
}
