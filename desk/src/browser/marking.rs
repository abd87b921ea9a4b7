//! Carries out the commands that select words and mark mentions in the running text.

use goldlens_model::Link;

use super::commands::show;
use super::linking::{CLUSTERS, give_link};
use super::state::{Overlay, State};
use super::{dom, painter};
use crate::editor::Outcome;
use crate::editor::relating::Change;
use crate::keys::Command;

pub fn mark(state: &mut State, command: Command) -> Outcome {
    let editor = &mut state.sitting.as_mut().ok_or("")?.editor;
    if command.mends_a_mention() {
        editor.adopt()?;
    }
    match command {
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
            let said = editor.label(&label.name.clone())?;
            if editor.lacks_feature() { show(state, Overlay::Features).map(|_| said) } else { Ok(said) }
        }
        Command::FindLabel => {
            editor.target().ok_or("Select some words first.")?;
            show(state, Overlay::FindLabel)
        }
        Command::Remove if editor.selection.is_none() && editor.shown_suggestion().is_some() => {
            editor.dismiss()
        }
        Command::Remove => editor.remove(),
        Command::Occurrences => editor.mark_occurrences(),
        Command::Nil => {
            let is_nil = editor.spans()[editor.mention()?].link == Some(Link::nil());
            editor.link((!is_nil).then(Link::nil))
        }
        Command::EditLink | Command::NilCluster => {
            editor.focus_on(editor.mention()?);
            let said = show(state, Overlay::Link);
            if command == Command::NilCluster {
                state.query = CLUSTERS.into();
            }
            said
        }
        Command::Features | Command::Relations => {
            editor.focus_on(editor.mention()?);
            show(state, if command == Command::Features { Overlay::Features } else { Overlay::Relations })
        }
        Command::KnownLink => {
            let words = editor.words(&editor.spans()[editor.mention()?]);
            let known = state.known_links.offers(&words).next().cloned();
            editor.link(Some(known.ok_or("You have not linked these words before. Press L to give a link.")?))
        }
        Command::Suggestion(direction) => editor.step_suggestion(direction),
        _ => Ok(String::new()),
    }
}

/// Links the current mention to what was pasted.
pub fn link_to(state: &mut State, given: &str) -> Outcome {
    let editor = &mut state.sitting.as_mut().ok_or("")?.editor;
    let link = Link::parse(given).map_err(|error| format!("{error}."))?;
    editor.adopt()?;
    let mention = editor.mention()?;
    give_link(state, &[mention], Some(link))
}

/// The list stays open for as long as a feature is missing.
pub fn relate(state: &mut State, change: &Change) -> Outcome {
    let editor = &mut state.sitting.as_mut().ok_or("")?.editor;
    let said = editor.relate(change)?;
    let overlay = if editor.lacks_feature() { Overlay::Features } else { Overlay::None };
    dom::set_value(".menu input", "");
    show(state, overlay).map(|_| said)
}
