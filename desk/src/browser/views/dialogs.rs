//! The list of keys, and the dialogs to write in: a question, a note, and a request for a label.

use goldlens_model::{Asking, NewLabelRequest, Range};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlInputElement, KeyboardEvent};

use super::controls::{Button, group, inline, section, text, words};
use crate::browser::commands::{act, leave};
use crate::browser::dom;
use crate::browser::keyboard::is_composing;
use crate::browser::state::{Errand, Overlay, State, write};
use crate::editor::Outcome;
use crate::key_table::{COMMON_KEYS, MENTION_KEYS, TOOL_KEYS};

pub fn dialog(state: &State) -> Option<AnyView> {
    let (class, title, content) = match state.overlay {
        Overlay::Help => ("key-list", "Keys", key_list(state)),
        Overlay::Question => ("writing", "Ask the judge", question(state)),
        Overlay::Note => ("writing", "Note on the ruling", note(state)),
        Overlay::LabelRequest => ("writing", "Ask for a new label", label_request(state)),
        _ => return None,
    };
    let dialog = view! {
        <dialog class=class aria-label=title on:close=|_: web_sys::Event| close()>
            <h2>{title}</h2>
            {content}
        </dialog>
    };
    Some(dialog.into_any())
}

fn close() {
    write(|state| (state.overlay, state.outcome) = (Overlay::None, Ok(String::new())));
}

fn key_list(state: &State) -> Vec<AnyView> {
    let row = |(keys, effect): &(&str, &str)| {
        let keys = keys.split(' ').map(|name| view! { <kbd>{name.to_string()}</kbd> }.into_any());
        group("row", vec![inline("names", keys.collect()), text("", effect)])
    };
    let tool = state.sitting.as_ref().and_then(|sitting| sitting.tool.as_ref());
    let own = tool.map_or(MENTION_KEYS.to_vec(), |tool| vec![tool.keys(), TOOL_KEYS]);
    let parts = own
        .iter()
        .chain(&COMMON_KEYS)
        .map(|(title, rows)| section("", title, rows.iter().map(row).collect()));
    vec![
        Button::keyed("button quiet close", "Close", "Esc").does(Box::new(close)),
        group("columns", parts.collect()),
    ]
}

fn question(state: &State) -> Vec<AnyView> {
    let mut fields = vec![long_field("Question")];
    if let Some(range) = state.editor().and_then(|editor| editor.target()) {
        let about = vec![text("", "Only about"), excerpt(state, range)];
        fields
            .push(view! { <label class="only"><input type="checkbox" checked />{about}</label> }.into_any());
    }
    let hint = text("muted", "The unit waits with your draft, and comes back with the answer.");
    form(state, hint, fields, "Ask and go on")
}

fn note(state: &State) -> Vec<AnyView> {
    let range = state.editor().and_then(|editor| editor.ruling()).unwrap_or_default();
    let hint = vec![excerpt(state, range), text("muted", " Reviewers see the note when these words recur.")];
    form(state, group("", hint), vec![long_field("Note")], "Keep the note")
}

fn label_request(state: &State) -> Vec<AnyView> {
    let name = view! { <label>"Name"<input type="text" dir="auto" autocomplete="off" /></label> }.into_any();
    let hint = text("muted", "A manager decides. You can go on working meanwhile.");
    form(state, hint, vec![name, long_field("What it is for")], "Ask")
}

fn excerpt(state: &State, range: Range) -> AnyView {
    words("lead", &state.editor().map(|editor| editor.passage.text(range)).unwrap_or_default())
}

fn long_field(name: &'static str) -> AnyView {
    view! { <label>{name}<textarea rows="4" dir="auto"></textarea></label> }.into_any()
}

fn form(state: &State, hint: AnyView, fields: Vec<AnyView>, action: &str) -> Vec<AnyView> {
    let on_key = |event: KeyboardEvent| {
        if event.key() == "Enter" && !event.shift_key() && !is_composing(&event) {
            event.prevent_default();
            act(&send);
        }
    };
    let error = state.outcome.clone().err().unwrap_or_default();
    let controls = vec![
        Button::keyed("button quiet", "Cancel", "Esc").does(Box::new(close)),
        Button::keyed("button primary", action, "Enter").does(Box::new(|| act(&send))),
    ];
    vec![
        hint,
        view! { <div class="fields" on:keydown=on_key>{fields}</div> }.into_any(),
        view! { <div class="field-error" role="alert">{error}</div> }.into_any(),
        group("controls", controls),
    ]
}

fn send(state: &mut State) -> Outcome {
    let written = dom::value("#desk dialog textarea").trim().to_string();
    let editor = &mut state.sitting.as_mut().ok_or("")?.editor;
    match state.overlay {
        Overlay::Note => editor.write_note(&written).inspect(|_| state.overlay = Overlay::None),
        Overlay::Question if written.is_empty() => Err("Write your question first.".into()),
        Overlay::Question => {
            let only = dom::find("#desk .only input").map(JsCast::unchecked_into::<HtmlInputElement>);
            let span = editor.target().filter(|_| only.is_some_and(|only| only.checked()));
            leave(state, Errand::Park(Asking { question: written, span }))
        }
        _ => match dom::value("#desk dialog input").trim() {
            "" => Err("Give the label a name first.".into()),
            name => {
                leave(state, Errand::RequestLabel(NewLabelRequest { name: name.into(), reason: written }))
            }
        },
    }
}
