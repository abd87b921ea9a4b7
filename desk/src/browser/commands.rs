//! Carries out what a key, a button or a gesture asks for.

use goldlens_model::{Link, Purpose, Stage};

use super::dom::{self, now};
use super::state::{Errand, Overlay, State, write};
use super::{painter, sync};
use crate::editor::{Editor, Outcome};
use crate::keys::Command;
use crate::outbox::Report;
use crate::sitting::Sitting;

pub fn run(command: Command) {
    act(&|state| dispatch(state, command));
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
            state.keep_draft();
            sync::run_in(sync::DRAFT_DELAY_MS);
        }
    });
}

fn dispatch(state: &mut State, command: Command) -> Outcome {
    let overlay = std::mem::replace(&mut state.overlay, Overlay::None);
    match command {
        Command::Help => return show(state, Overlay::Help),
        Command::Cancel if overlay != Overlay::None => return Ok(String::new()),
        Command::Revise if state.sitting.is_none() => return leave(state, Errand::Revise),
        _ => {}
    }
    let Some(sitting) = &mut state.sitting else { return Ok(String::new()) };
    let is_offered = offers(sitting, state.is_judge, command);
    let editor = &mut sitting.editor;
    match command {
        _ if !is_offered => Ok(String::new()),
        Command::Word(direction) => editor.step_word(direction),
        Command::Line(direction) => match editor.target() {
            Some(from) => {
                let word =
                    painter::with_page(|page| page.word_on_next_line(&editor.passage, from, direction));
                Ok(word.map(|word| editor.select(word)).unwrap_or_default())
            }
            None => editor.step_word(direction),
        },
        Command::Name => editor.step_name(),
        Command::Extend(direction, grain) => editor.extend(direction, grain),
        Command::SwapEdge => editor.swap_edge(),
        Command::Mention(direction) => editor.step_mention(direction),
        Command::Focus(index) => Ok(editor.focus_on(index)),
        Command::Label(position) => {
            let label = editor.schema.usable_labels().nth(position).ok_or("No label has that key.")?;
            editor.label(&label.name.clone())
        }
        Command::FindLabel => {
            editor.target().ok_or("Select some words first.")?;
            show(state, Overlay::FindLabel)
        }
        Command::Remove => editor.remove(),
        Command::Occurrences => editor.mark_occurrences(),
        Command::Nil => {
            let is_nil = editor.spans()[editor.mention()?].link == Some(Link::nil());
            editor.link((!is_nil).then(Link::nil))
        }
        Command::EditLink => {
            editor.focus_on(editor.mention()?);
            show(state, Overlay::Link)
        }
        Command::KnownLink => {
            let words = editor.words(&editor.spans()[editor.mention()?]);
            let known = state.known_links.offers(&words).next().cloned();
            editor.link(Some(known.ok_or("You have not linked these words before. Press L to give a link.")?))
        }
        Command::Undo => editor.undo(),
        Command::Redo => editor.redo(),
        Command::Choose(choice) => editor.choose(choice),
        Command::OwnAnswer => {
            let overlay = if editor.begin_own_answer()? { Overlay::Link } else { Overlay::Labels };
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
    }
}

/// Whether the command makes sense for this task. One that does not has no button, and its key does nothing.
pub fn offers(sitting: &Sitting, is_judge: bool, command: Command) -> bool {
    let editor = &sitting.editor;
    let is_routed = editor.task.purpose == Purpose::Routed;
    match command {
        Command::Skip | Command::Ask => is_routed && !sitting.is_revision(),
        Command::Pass => {
            is_routed && !sitting.is_revision() && editor.task.stage == Stage::Adjudicate && !is_judge
        }
        Command::Revise => is_routed && (editor.task.stage == Stage::Annotate || !is_judge),
        Command::Nil | Command::EditLink | Command::KnownLink => editor.schema.links,
        Command::Reset => editor.review.is_some(),
        _ => true,
    }
}

pub fn show(state: &mut State, overlay: Overlay) -> Outcome {
    let link = || {
        let editor = state.editor().filter(|_| overlay == Overlay::Link)?;
        editor.spans()[editor.current()?].link.as_ref().map(Link::to_string)
    };
    state.query = link().unwrap_or_default();
    (state.overlay, state.highlighted) = (overlay, (overlay == Overlay::FindLabel).then_some(0));
    Ok(String::new())
}

/// Links the current mention to what was typed or pasted. Nothing at all takes the link away.
pub fn link_to(state: &mut State, given: &str) -> Outcome {
    let editor = &mut state.sitting.as_mut().ok_or("")?.editor;
    let words = editor.words(&editor.spans()[editor.mention()?]);
    let link = (!given.trim().is_empty()).then(|| Link::parse(given)).transpose();
    let link = link.map_err(|error| format!("{error}."))?;
    let said = editor.link(link.clone())?;
    if let Some(link) = link.filter(|link| *link != Link::nil()) {
        state.known_links.remember(&mut state.outbox.shelf, words, link);
    }
    state.overlay = Overlay::None;
    Ok(said)
}

pub fn leave(state: &mut State, errand: Errand) -> Outcome {
    if !matches!(errand, Errand::Skip | Errand::StopRevising) {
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
    let annotation = sitting.editor.finish()?;
    let mut kept = sitting.keep();
    kept.work.annotation = annotation;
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
