//! The list of keys, and the question for the judge.

use leptos::prelude::*;
use web_sys::KeyboardEvent;

use super::controls::{Button, group, inline, section, text};
use crate::browser::commands::{act, leave};
use crate::browser::keyboard::is_composing;
use crate::browser::state::{Errand, Overlay, State, peek, write};
use crate::keys::KEY_TABLE;

pub fn dialog(state: &State) -> Option<AnyView> {
    let (class, title, content) = match state.overlay {
        Overlay::Help => ("key-list", "Keys", key_list()),
        Overlay::Question => ("question", "Ask the judge", question(state)),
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

fn key_list() -> Vec<AnyView> {
    let row = |(keys, effect): &(&str, &str)| {
        let keys = keys.split(' ').map(|name| view! { <kbd>{name.to_string()}</kbd> }.into_any());
        group("row", vec![inline("names", keys.collect()), text("", effect)])
    };
    let parts = KEY_TABLE.iter().map(|(title, rows)| section("", title, rows.iter().map(row).collect()));
    vec![
        Button::keyed("button quiet close", "Close", "Esc").does(Box::new(close)),
        group("columns", parts.collect()),
    ]
}

fn question(state: &State) -> Vec<AnyView> {
    let on_key = |event: KeyboardEvent| {
        if event.key() == "Enter" && !event.shift_key() && !is_composing(&event) {
            event.prevent_default();
            send();
        }
    };
    let on_input = |event: web_sys::Event| peek(|state| state.query = event_target_value(&event));
    let error = state.outcome.clone().err().unwrap_or_default();
    let controls = vec![
        Button::keyed("button quiet", "Cancel", "Esc").does(Box::new(close)),
        Button::keyed("button primary", "Ask and go on", "Enter").does(Box::new(send)),
    ];
    vec![
        text("muted", "The unit waits with your draft, and comes back with the answer."),
        view! { <textarea aria-label="Question" rows="4" dir="auto" on:input=on_input on:keydown=on_key></textarea> }.into_any(),
        view! { <div class="field-error" role="alert">{error}</div> }.into_any(),
        group("controls", controls),
    ]
}

fn send() {
    act(&|state| match state.query.trim() {
        "" => Err("Write your question first.".into()),
        question => leave(state, Errand::Park(question.into())),
    });
}
