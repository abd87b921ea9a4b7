//! Keys and the clipboard, wherever on the desk the focus is, except in a field.

use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, Event, KeyboardEvent};

use super::commands::{act, run};
use super::marking::link_to;
use super::state::peek;
use super::{dom, tooling};
use crate::keys::{Command, Press};
use crate::tools::Input;

pub fn listen() {
    dom::on("keydown", on_key);
    dom::on("copy", on_copy);
}

pub fn listen_for_links() {
    dom::on("paste", on_paste);
}

/// Whether the key belongs to an input method. Safari reports the one that ends a composition only by code.
pub fn is_composing(event: &KeyboardEvent) -> bool {
    event.is_composing() || event.key_code() == 229
}

fn is_for_the_desk(event: &Event) -> bool {
    let is_inside = dom::target_in(event, "#desk").is_some() || dom::target_in(event, "body *").is_none();
    is_inside && !event.default_prevented() && dom::target_in(event, "input, textarea, dialog").is_none()
}

/// Keys in its field are the tool's. So are others, unless they work the control that has the focus.
fn is_for_the_tool(event: &Event, press: Press) -> bool {
    let works_a_control = match press.name() {
        "Enter" | " " => dom::target_in(event, "button, a, summary").is_some(),
        "Tab" => dom::target_in(event, ".passage").is_none(),
        "ArrowUp" | "ArrowDown" => dom::target_in(event, ".context, .panel .body").is_some(),
        name => matches!(name, "Shift" | "Control" | "Alt" | "Meta"),
    };
    match dom::target_in(event, tooling::FIELD) {
        Some(_) => !is_composing(event.unchecked_ref()) && !works_a_control,
        None => is_for_the_desk(event) && !works_a_control,
    }
}

/// Says whether the tool has taken the key.
pub fn offer_to_tool(event: &Event, press: Press) -> bool {
    // A held key must not answer word after word unseen.
    let answers = press.name() == "Enter" || press.digit().is_some() && is_for_the_desk(event);
    let is_held = answers && event.unchecked_ref::<KeyboardEvent>().repeat();
    is_for_the_tool(event, press)
        && (is_held || tooling::give(Input::Key(press)) || tooling::step_line(press))
}

fn on_key(event: Event) {
    // Autofill sends key events that are not keyboard events.
    let Some(press) = event.dyn_ref::<KeyboardEvent>().filter(|press| !press.is_composing()) else { return };
    let (key, code) = (press.key(), press.code());
    let mut command = Press {
        key: &key,
        code: &code,
        shift: press.shift_key(),
        alt: press.alt_key(),
        control: press.ctrl_key() || press.meta_key(),
        right_to_left: false,
        has_suggestions: peek(|state| {
            state
                .editor()
                .is_some_and(|editor| !editor.suggestions.spans.is_empty() || editor.proposal.is_some())
        }),
    };
    if peek(|state| state.face.take_key)(&event, &mut command) {
        return event.prevent_default();
    }
    let Some(command) = command.command().filter(|_| is_for_the_desk(&event)) else { return };
    let own_use = match command {
        Command::Submit | Command::Name => dom::target_in(&event, "button, a, summary"),
        Command::Line(_) => dom::target_in(&event, ".context, .panel .body"),
        _ => None,
    };
    if own_use.is_none() {
        event.prevent_default();
        if !press.repeat() || command.repeats() {
            dom::focus(".passage");
            run(command);
        }
    }
}

fn on_paste(event: Event) {
    let pasted = event
        .unchecked_ref::<ClipboardEvent>()
        .clipboard_data()
        .and_then(|data| data.get_data("text/plain").ok());
    if let Some(pasted) = pasted.filter(|pasted| !pasted.trim().is_empty() && is_for_the_desk(&event)) {
        event.prevent_default();
        act(&|state| link_to(state, &pasted));
    }
}

/// The desk's selection is not the browser's, and people copy names to look them up.
fn on_copy(event: Event) {
    let words = peek(|state| state.editor().and_then(|editor| Some(editor.passage.text(editor.target()?))));
    let is_in_text = dom::find(".passage:focus").is_some();
    if let (Some(words), Some(data), true) =
        (words, event.unchecked_ref::<ClipboardEvent>().clipboard_data(), is_in_text)
    {
        let _ = data.set_data("text/plain", &words);
        event.prevent_default();
    }
}
