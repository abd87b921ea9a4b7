//! The bars above the actions: the suggestion on show, and the note on a ruling.

use leptos::prelude::*;

use goldlens_model::counted;

use super::controls::{Button, badge, group, text, words};
use crate::browser::state::State;
use crate::keys::Command;

pub fn suggestion(state: &State) -> Option<AnyView> {
    let editor = state.editor()?;
    if editor.proposal.is_some() {
        return Some(proposal(editor.is_proposed()));
    }
    let count = Some(editor.suggestions.spans.len()).filter(|&count| count > 0)?;
    let button = |class, caption, key, command| Button::keyed(class, caption, key).runs(command);
    let (about, controls) = match editor.shown_suggestion() {
        Some((index, span)) => {
            let link = span.link.as_ref().map(|link| editor.names.of(link)).unwrap_or_default();
            let about = vec![
                text("muted", &format!("Suggestion {} of {count}", index + 1)),
                words("lead", &editor.words(span)),
                badge(&editor.schema, span),
                words("entity", &link),
            ];
            let controls = vec![
                button("button once", "Accept", "A", Command::Accept),
                button("button once", "Dismiss", "X", Command::Dismiss),
                button("button quiet once", "Accept all", "⇧A", Command::AcceptAll),
                button("button quiet once", "Dismiss all", "⇧X", Command::DismissAll),
            ];
            (about, controls)
        }
        None => {
            let recall = Button::keyed("button quiet once", "Bring back the dismissed", "⇧U");
            let about = text("muted", &format!("{} decided", counted(count as u64, "suggestion")));
            (vec![about], vec![recall.enabled(editor.can_recall()).runs(Command::Recall)])
        }
    };
    Some(group("bar suggestions", vec![group("about", about), group("controls", controls)]))
}

fn proposal(is_open: bool) -> AnyView {
    let (about, controls) = match is_open {
        true => (
            "This is a suggestion. Check it, and mend what is wrong.",
            vec![
                Button::keyed("button once", "Accept", "A").runs(Command::Accept),
                Button::keyed("button once", "Clear", "X").runs(Command::Dismiss),
            ],
        ),
        false => (
            "Suggestion decided",
            vec![Button::keyed("button quiet once", "Bring it back", "⇧U").runs(Command::Recall)],
        ),
    };
    group("bar suggestions", vec![group("about", vec![words("muted", about)]), group("controls", controls)])
}

pub fn ruling(state: &State) -> Option<AnyView> {
    let editor = state.editor()?;
    let range = editor.ruling()?;
    let note = editor.note_on(range);
    let why = note.map_or("", |note| &note.text);
    let about =
        vec![text("muted", "Ruling on"), words("lead", &editor.passage.text(range)), words("why", why)];
    let caption = if why.is_empty() { "Add a note" } else { "Edit the note" };
    let mut controls = vec![Button::keyed("button quiet", caption, "F").runs(Command::Note)];
    if state.can_rule {
        let is_example = note.is_some_and(|note| note.example);
        let caption = if is_example { "✓ Guideline example" } else { "Make it an example" };
        controls.push(Button::keyed("button quiet", caption, "E").pressed(is_example).runs(Command::Example));
    }
    Some(group("bar ruling", vec![group("about", about), group("controls", controls)]))
}
