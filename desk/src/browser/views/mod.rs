//! The page around the text. Each region is a function of the state, and Leptos patches what changed.

mod actions;
mod controls;
mod deciding;
mod dialogs;
mod disputes;
mod guideline;
mod heading;
pub mod mentions;
pub mod menu;
mod notices;
mod precedents;
pub mod relations;

use std::cell::Cell;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlDialogElement, HtmlInputElement};

use super::dom;
use super::face::Face;
use super::state::{Overlay, State, peek, read};

pub fn desk(face: &Face) -> impl IntoView + use<> {
    view! {
        {region(heading::heading)}
        <div class="desk-notices" role="status">{region(notices::notices)}</div>
        {region(notices::idle)}
        <div class=|| read(workspace_class) hidden=|| read(|state| state.sitting.is_none())>
            <div class=|| read(bench_class)>
                {region(face.palette)}
                <div class="sheet">
                    {region(|state| context(state, true))}
                    <div
                        class=|| read(passage_class)
                        role="application"
                        aria-label="Text to annotate. Press the question mark for the keys."
                        tabindex="0"
                    ></div>
                    {region(|state| context(state, false))}
                    {region(face.relations)}
                    {region(face.menu)}
                    <div class="link-slot"></div>
                </div>
                <div class="dock">
                    {region(disputes::disputes)}
                    {region(deciding::suggestion)}
                    {region(deciding::ruling)}
                    <div role="alert">{region(actions::refusal)}</div>
                    {region(actions::actions)}
                </div>
            </div>
            <div class="side">
                <div class="news-slot" role="status">{still_region(guideline::news_key, guideline::news)}</div>
                <div class="tool-side"></div>
                {region(precedents::precedents)}
                {still_region(guideline::guideline_key, guideline::guideline)}
                {region(guideline::label_at_hand)}
                {region(face.mentions)}
            </div>
        </div>
        <p class="visually-hidden" aria-live="polite">{region(announcement)}</p>
        {region(dialogs::dialog)}
    }
}

/// `None` shows nothing. One closure type for every region keeps the bundle small.
fn region(render: fn(&State) -> Option<AnyView>) -> impl IntoView {
    move || read(render)
}

/// A region that is built again only when its key changes.
fn still_region(key: fn(&State) -> String, render: fn(&State) -> Option<AnyView>) -> impl IntoView {
    let key = Memo::new(move |_| read(key));
    move || {
        key.with(|_| ());
        peek(|state| render(state))
    }
}

fn workspace_class(state: &State) -> &'static str {
    if state.guidance.is_open { "workspace guided" } else { "workspace" }
}

fn passage_class(state: &State) -> &'static str {
    match state.editor() {
        Some(editor) if editor.is_proposed() => "passage tool proposed",
        Some(editor) if editor.has_tool() => "passage tool",
        _ => "passage",
    }
}

/// Not left to `:has()`, which would restyle every mark of a long unit on each edit.
fn bench_class(state: &State) -> &'static str {
    match state.editor() {
        Some(editor) if editor.review.is_some() => "bench deciding",
        Some(editor)
            if editor.is_review() || !editor.suggestions.spans.is_empty() || editor.proposal.is_some() =>
        {
            "bench with-bar"
        }
        _ => "bench",
    }
}

fn context(state: &State, is_before: bool) -> Option<AnyView> {
    // A tool whose spans may lie in the context draws it.
    let task = &state
        .editor()
        .filter(|editor| !(is_before && editor.has_tool() && editor.schema.context_spans))?
        .task;
    let (class, name, text) = match is_before {
        true => ("context before", "Text before the unit", task.context.before.trim()),
        false => ("context after", "Text after the unit", task.context.after.trim()),
    };
    let language = task.language.clone().unwrap_or_default();
    (!text.is_empty()).then(|| {
        let text = text.to_string();
        view! {
            <div class=class role="group" aria-label=name tabindex="0">
                <p dir="auto" lang=language>{text}</p>
            </div>
        }
        .into_any()
    })
}

fn announcement(state: &State) -> Option<AnyView> {
    Some(state.outcome.clone().ok()?.into_any())
}

thread_local! {
    static FOCUSED_FOR: Cell<(u32, Overlay)> = const { Cell::new((0, Overlay::None)) };
}

/// Moves the focus into a field or a dialog that has just opened, and back to the text when it has gone.
pub fn settle_focus() {
    let (now, query) = peek(|state| ((state.opened, state.overlay), state.query.clone()));
    let has_changed = FOCUSED_FOR.replace(now) != now;
    if let Some(dialog) = dom::find("#desk dialog") {
        if has_changed {
            let _ = dialog.unchecked_into::<HtmlDialogElement>().show_modal();
            dom::set_value("#desk dialog :is(input, textarea)", &query);
            let is_named = !dom::value("#desk dialog input[type=text]").is_empty();
            if is_named {
                dom::focus("#desk dialog textarea");
            }
        }
    } else if let Some(field) = dom::find(".menu input").map(JsCast::unchecked_into::<HtmlInputElement>) {
        if has_changed {
            field.set_value(&query);
            dom::focus(".menu input");
            field.select();
        }
    } else if has_changed {
        dom::focus(".passage");
    }
}
