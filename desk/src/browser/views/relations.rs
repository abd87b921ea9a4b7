//! Below the text of a manager's own layer: its mentions with their features, arcs and chains.

use goldlens_drawing::{Scene, relations};
use goldlens_model::IndexedText;
use leptos::prelude::*;

use super::controls::{Button, group};
use crate::browser::commands::offers;
use crate::browser::state::State;
use crate::keys::Command;

pub fn relations(state: &State) -> Option<AnyView> {
    let editor = state.editor().filter(|editor| !editor.spans().is_empty())?;
    let commands = [(Command::Features, "Features", "P"), (Command::Relations, "Relations", "I")];
    let offered = commands.into_iter().filter(|(command, ..)| offers(state, *command));
    let buttons: Vec<AnyView> = offered
        .map(|(command, caption, key)| Button::keyed("button quiet", caption, key).runs(command))
        .collect();
    (!buttons.is_empty()).then(|| {
        let text = IndexedText::new(&editor.task.text);
        let stressed = Vec::from_iter(editor.current().map(|index| editor.spans()[index].range()));
        let (schema, annotation) = (&editor.schema, editor.annotation());
        let scene =
            Scene { schema, text: &text, range: text.range(), words: &[], annotation, stressed: &stressed };
        let diagram = view! { <div inner_html=relations::diagram(&scene).to_string()></div> };
        group("relations", vec![diagram.into_any(), group("controls", buttons)])
    })
}
