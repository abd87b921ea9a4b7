//! Carries out what a key, a button or a gesture asks for.

use goldlens_model::{DisputeKind, Purpose, Stage};

use super::dom::{self, now};
use super::state::{Errand, Overlay, State, write};
use super::sync;
use crate::editor::{Editor, Outcome};
use crate::keys::Command;
use crate::outbox::Report;
use crate::sitting::Sitting;

pub fn run(command: Command) {
    act(&|state| {
        let on_show = |state: &State| state.editor()?.review.as_ref().map(|review| (state.opened, review.at));
        let (before, said) = (on_show(state), dispatch(state, command)?);
        let has_turned = on_show(state) != before
            || matches!(
                command,
                Command::Choose(_) | Command::Dispute(_) | Command::ShowDispute(_) | Command::Reopen
            );
        let options = state.sitting.as_mut().filter(|_| has_turned).map(Sitting::turn_tool_to_dispute);
        Ok(said + &options.unwrap_or_default())
    });
}

/// Makes a change that the person asked for, tells them how it went, and saves what it did to the work.
pub fn act(change: &dyn Fn(&mut State) -> Outcome) {
    write(|state| {
        // The task is about to be left, and an edit now would be left behind with it.
        if state.errand.is_some() || state.wanted.is_some() {
            return;
        }
        let version = |state: &State| (state.opened, state.editor().map(Editor::edits));
        let before = version(state);
        (state.clock.active, state.follow, state.outcome) = (now(), true, Ok(String::new()));
        let outcome = change(state);
        if outcome.as_ref() != Ok(&String::new()) {
            state.outcome = outcome;
        }
        if state.errand.is_some() || state.opened != before.0 || state.sitting.is_none() {
            sync::run_in(0);
        } else if version(state) != before {
            sync::note_edit(state);
        }
    });
}

fn dispatch(state: &mut State, command: Command) -> Outcome {
    let overlay = std::mem::replace(&mut state.overlay, Overlay::None);
    match command {
        Command::Help => return show(state, Overlay::Help),
        Command::Cancel if overlay != Overlay::None => return Ok(String::new()),
        Command::Cancel if state.has_news() => {
            state.clear_news();
            return Ok(String::new());
        }
        Command::Revise if state.sitting.is_none() => return leave(state, Errand::Revise),
        _ => {}
    }
    let is_offered = offers(state, command);
    let Some(Sitting { editor, tool, .. }) = state.sitting.as_mut().filter(|_| is_offered) else {
        return Ok(String::new());
    };
    if let Some(tool) = tool {
        match command {
            Command::OwnAnswer if editor.dispute().is_some() => return tool.begin_answer(editor),
            Command::PointAt(range) => tool.go_to(editor, range),
            _ => {}
        }
    }
    match command {
        Command::PointAt(range) => Ok(editor.point_at(range)),
        Command::RequestLabel => show(state, Overlay::LabelRequest),
        Command::Undo => editor.undo(),
        Command::Redo => editor.redo(),
        Command::Choose(choice) => editor.choose(choice),
        Command::Accept | Command::AcceptAll if editor.proposal.is_some() => editor.decide_proposal(true),
        Command::Dismiss | Command::DismissAll if editor.proposal.is_some() => editor.decide_proposal(false),
        Command::Recall if editor.proposal.is_some() => editor.recall_proposal(),
        Command::Accept => editor.accept(None),
        Command::AcceptAll => editor.accept_all(),
        Command::Dismiss => editor.dismiss(),
        Command::DismissAll => editor.dismiss_all(),
        Command::Recall => editor.recall_suggestions(),
        Command::Note => editor.require_ruling().and_then(|_| show(state, Overlay::Note)),
        Command::Example => editor.toggle_example(),
        Command::Guideline => {
            state.guidance.toggle(&mut state.outbox.shelf);
            Ok(if state.guidance.is_open { "Guideline open" } else { "Guideline closed" }.into())
        }
        Command::OwnAnswer => {
            let overlay = match editor.begin_own_answer()? {
                DisputeKind::Link => Overlay::Link,
                DisputeKind::Feature => Overlay::Features,
                DisputeKind::Arc | DisputeKind::Chain => Overlay::Relations,
                _ => Overlay::Labels,
            };
            show(state, overlay)
        }
        Command::Dispute(direction) => editor.step_dispute(direction),
        Command::ShowDispute(index) => editor.show_dispute(index),
        Command::Reopen => editor.reopen_dispute(),
        Command::Reset => editor.reset_decisions(),
        Command::Submit => submit(state),
        Command::Skip => leave(state, Errand::Skip),
        Command::Pass => leave(state, Errand::Pass),
        Command::Revise => leave(state, Errand::Revise),
        Command::Ask => show(state, Overlay::Question),
        Command::Cancel | Command::Help => {
            editor.deselect();
            Ok(String::new())
        }
        _ => (state.face.mark)(state, command),
    }
}

/// Whether the command makes sense for this task. One that does not has no button, and its key does nothing.
pub fn offers(state: &State, command: Command) -> bool {
    let Some(sitting) = &state.sitting else { return false };
    let (editor, is_judge) = (&sitting.editor, state.is_judge);
    let is_routed = editor.task.purpose == Purpose::Routed;
    match command {
        Command::Skip => is_routed && !sitting.is_revision(),
        Command::Ask => is_routed && !sitting.is_revision() && !is_judge,
        Command::Note => editor.is_review(),
        Command::Example => editor.is_review() && state.can_rule,
        Command::Pass => {
            is_routed && !sitting.is_revision() && editor.task.stage == Stage::Adjudicate && !is_judge
        }
        Command::Revise => is_routed && (editor.task.stage == Stage::Annotate || !is_judge),
        Command::Nil | Command::NilCluster | Command::EditLink | Command::KnownLink => editor.schema.links,
        Command::Features => !editor.schema.features.is_empty(),
        Command::Relations => editor.schema.has_references(),
        Command::Reset => editor.review.is_some(),
        _ => true,
    }
}

pub fn show(state: &mut State, overlay: Overlay) -> Outcome {
    let note = |editor: &Editor| Some(editor.note_on(editor.ruling()?)?.text.clone());
    state.query = state.editor().filter(|_| overlay == Overlay::Note).and_then(note).unwrap_or_default();
    if let Some(Sitting { editor, .. }) = state.sitting.as_mut().filter(|_| overlay == Overlay::Link) {
        editor.to_link = vec![editor.mention()?];
    }
    (state.overlay, state.highlighted) = (overlay, 0);
    Ok(String::new())
}

pub fn leave(state: &mut State, errand: Errand) -> Outcome {
    if !matches!(errand, Errand::Skip | Errand::StopRevising | Errand::RequestLabel(_)) {
        state.sitting.as_ref().map(require_no_conflict).transpose()?;
    }
    state.errand = Some(errand);
    Ok(String::new())
}

fn require_no_conflict(sitting: &Sitting) -> Result<(), String> {
    sitting.rival.as_ref().map_or(Ok(()), |_| Err("First choose which work to keep, above the text.".into()))
}

fn submit(state: &mut State) -> Outcome {
    let sitting = state.sitting.as_mut().ok_or("")?;
    require_no_conflict(sitting)?;
    let kept = sitting.finish()?;
    let task = &sitting.editor.task;
    let mut excerpt: String = task.text.chars().take(60).collect();
    excerpt.extend((excerpt.len() < task.text.len()).then_some('…'));
    state.submitted += u32::from(!sitting.is_revision());
    state.destination =
        (task.purpose != Purpose::Routed).then(|| format!("{}/units/{}", state.home, task.unit));
    let about = Report { task: task.id, home: state.home.clone(), excerpt, ..Report::default() };
    state.outbox.post(kept, about, dom::now());
    state.advance();
    Ok(String::new())
}
