//! Keys and the clipboard, wherever on the desk the focus is, except in a field.

use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, Event, KeyboardEvent};

use super::commands::{act, link_to, run};
use super::state::peek;
use super::{dom, painter, tooling};
use crate::keys::{Command, Press};
use crate::tools::Input;

pub fn listen() {
    dom::on("keydown", on_key);
    dom::on("paste", on_paste);
    dom::on("copy", on_copy);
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

fn on_key(event: Event) {
    // Autofill sends key events that are not keyboard events.
    let Some(press) = event.dyn_ref::<KeyboardEvent>().filter(|press| !press.is_composing()) else { return };
    let target = peek(|state| state.editor()?.target());
    let (has_tool, key, code) = (peek(|state| state.has_tool()), press.key(), press.code());
    let command = Press {
        key: &key,
        code: &code,
        shift: press.shift_key(),
        alt: press.alt_key(),
        control: press.ctrl_key() || press.meta_key(),
        right_to_left: !has_tool
            && painter::with_page(|page| page.is_right_to_left_at(target.unwrap_or_default().start)),
        has_suggestions: peek(|state| {
            state
                .editor()
                .is_some_and(|editor| !editor.suggestions.spans.is_empty() || editor.proposal.is_some())
        }),
    };
    // A held key must not answer word after word unseen.
    let answers = command.name() == "Enter" || command.digit().is_some() && is_for_the_desk(&event);
    if has_tool && answers && press.repeat() && is_for_the_tool(&event, command) {
        return event.prevent_default();
    }
    let is_used = || tooling::give(Input::Key(command)) || tooling::step_line(command);
    if has_tool && is_for_the_tool(&event, command) && is_used() {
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
        if peek(|state| state.has_tool()) {
            return;
        }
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
