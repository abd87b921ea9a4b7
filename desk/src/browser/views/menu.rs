//! The labels above the text, and the menu at the selection: labels, finding a label, features and relations.

use goldlens_model::Label;
use leptos::prelude::*;
use web_sys::KeyboardEvent;

use super::controls::{Button, group, key, text, words};
use crate::browser::commands::{act, run};
use crate::browser::keyboard::is_composing;
use crate::browser::marking::relate;
use crate::browser::state::{Overlay, State, peek, write};
use crate::editor::Editor;
use crate::editor::relating::Change;
use crate::keys::{Command, label_key};

/// Labels past this many have no key and no button of their own, and are found by typing.
const KEYED_LABELS: usize = 20;
const ROWS: usize = 8;

/// A row under a field.
struct Offer {
    caption: String,
    detail: String,
    action: Action,
}

enum Action {
    Run(Command),
    Relate(Change),
}

pub fn palette(state: &State) -> Option<AnyView> {
    let mut buttons = label_buttons(state.editor()?);
    let request = Button::new("label request", vec![text("", "+")]).named("Ask for a new label");
    buttons.push(request.runs(Command::RequestLabel));
    Some(group("palette", buttons))
}

pub fn menu(state: &State) -> Option<AnyView> {
    let editor = state.editor()?;
    let (class, content) = match state.overlay {
        Overlay::Labels => ("menu", vec![group("labels", label_buttons(editor)), mention_commands(editor)]),
        Overlay::FindLabel => ("menu with-field", field(state, "Find a label", "Type a label’s name")),
        Overlay::Features => ("menu with-field", field(state, "Features", "Type a value")),
        Overlay::Relations => {
            ("menu with-field", field(state, "Relations", "Type a relation, or the other mention"))
        }
        _ => return None,
    };
    Some(group(class, content))
}

fn label_buttons(editor: &Editor) -> Vec<AnyView> {
    let current = editor.focus.map(|index| &editor.spans()[index].label);
    let button = |(position, label): (usize, &Label)| {
        let content = vec![key(&label_key(position).unwrap_or_default()), words("", &label.name)];
        let button = Button::new(&format!("label {}", editor.schema.hue(&label.name)), content);
        button.title(&label.description).pressed(current == Some(&label.name)).runs(Command::Label(position))
    };
    let mut buttons: Vec<AnyView> =
        editor.schema.usable_labels().enumerate().take(KEYED_LABELS).map(button).collect();
    if editor.schema.usable_labels().count() > 10 {
        buttons.push(Button::new("label find", vec![key("T"), text("", "Find…")]).runs(Command::FindLabel));
    }
    buttons
}

fn mention_commands(editor: &Editor) -> AnyView {
    let is_mention = editor.focus.is_some();
    let suggested = editor.shown_suggestion().map(|(_, span)| span.range());
    let is_suggestion = !is_mention && suggested.is_some() && suggested == editor.target();
    let commands = [
        (Command::Accept, "Accept", "A", is_suggestion),
        (Command::Dismiss, "Dismiss", "X", is_suggestion),
        (Command::EditLink, "Link", "L", is_mention && editor.schema.links),
        (Command::Nil, "NIL", "N", is_mention && editor.schema.links),
        (Command::Features, "Features", "P", is_mention && !editor.schema.features.is_empty()),
        (Command::Relations, "Relations", "I", is_mention && editor.schema.has_references()),
        (Command::Occurrences, "Mark others", "O", is_mention),
        (Command::Remove, "Remove", "Del", is_mention),
    ];
    let offered = commands.into_iter().filter(|(.., is_offered)| *is_offered);
    group(
        "commands",
        offered
            .map(|(command, caption, key, _)| Button::keyed("button quiet", caption, key).runs(command))
            .collect(),
    )
}

fn field(state: &State, name: &'static str, placeholder: &'static str) -> Vec<AnyView> {
    let on_input = |event: web_sys::Event| {
        write(|state| {
            (state.query, state.outcome) = (event_target_value(&event), Ok(String::new()));
            state.highlighted = 0;
        })
    };
    let input = view! {
        <input
            type="text"
            aria-label=name
            placeholder=placeholder
            autocomplete="off"
            autocapitalize="off"
            spellcheck="false"
            on:input=on_input
            on:keydown=on_key
        />
    };
    let row = |(index, offer): (usize, Offer)| {
        let button =
            Button::new("offer", vec![words("caption", &offer.caption), words("muted", &offer.detail)]);
        button.pressed(state.highlighted == index).does(Box::new(move || take(index)))
    };
    let accept =
        Button::keyed("button", "Set", "Enter").does(Box::new(|| take(peek(|state| state.highlighted))));
    vec![
        group("field", vec![input.into_any(), accept]),
        group("offers", offers(state).into_iter().enumerate().map(row).collect()),
    ]
}

fn offers(state: &State) -> Vec<Offer> {
    let Some(editor) = state.editor() else { return Vec::new() };
    if state.overlay != Overlay::FindLabel {
        let find =
            if state.overlay == Overlay::Features { Editor::feature_offers } else { Editor::relation_offers };
        let offer =
            |(caption, change)| Offer { caption, detail: String::new(), action: Action::Relate(change) };
        return find(editor, &state.query).into_iter().map(offer).collect();
    }
    let query = lower_case(state.query.trim());
    let closeness = |label: &Label| {
        let (name, description) = (lower_case(&label.name), lower_case(&label.description));
        [name == query, name.starts_with(&query), name.contains(&query), description.contains(&query)]
            .iter()
            .position(|&fits| fits)
    };
    let mut offers = Vec::new();
    for rank in 0..4 {
        for (position, label) in
            editor.schema.usable_labels().enumerate().filter(|(_, label)| closeness(label) == Some(rank))
        {
            offers.push(Offer {
                caption: label.name.clone(),
                detail: label.description.clone(),
                action: Action::Run(Command::Label(position)),
            });
        }
    }
    offers.truncate(ROWS);
    if offers.is_empty() {
        let (caption, detail) = ("Ask for a new label".into(), state.query.trim().into());
        offers.push(Offer { caption, detail, action: Action::Run(Command::RequestLabel) });
    }
    offers
}

/// By the browser's tables, which spares the bundle its own.
fn lower_case(text: &str) -> String {
    js_sys::JsString::from(text).to_lower_case().into()
}

fn take(row: usize) {
    match peek(|state| offers(state).into_iter().nth(row)) {
        Some(Offer { action: Action::Run(Command::RequestLabel), detail, .. }) => {
            run(Command::RequestLabel);
            peek(|state| state.query = detail);
        }
        Some(Offer { action: Action::Run(command), .. }) => run(command),
        Some(Offer { action: Action::Relate(change), .. }) => act(&|state| relate(state, &change)),
        None => {}
    }
}

fn on_key(event: KeyboardEvent) {
    match event.key().as_str() {
        _ if is_composing(&event) => return,
        "Enter" => take(peek(|state| state.highlighted)),
        "Escape" => run(Command::Cancel),
        arrow @ ("ArrowDown" | "ArrowUp") => write(|state| {
            let offers = offers(state);
            let last = offers.len().saturating_sub(1);
            let row = match arrow {
                "ArrowDown" => last.min(state.highlighted + 1),
                _ => state.highlighted.saturating_sub(1),
            };
            state.highlighted = row;
            state.outcome = Ok(offers.get(row).map(|offer| offer.caption.clone()).unwrap_or_default());
        }),
        _ => return,
    }
    event.prevent_default();
}
