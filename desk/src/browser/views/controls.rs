//! The small pieces that views are made of. Each is one view type, built once, which keeps the bundle small.

use goldlens_model::{Quotation, Schema, Span};
use leptos::prelude::*;

use crate::browser::commands::run;
use crate::browser::dom;
use crate::keys::Command;

pub struct Button {
    class: String,
    content: Vec<AnyView>,
    title: Option<String>,
    name: Option<String>,
    pressed: Option<bool>,
    is_enabled: bool,
}

impl Button {
    pub fn new(class: &str, content: Vec<AnyView>) -> Button {
        Button { class: class.into(), content, title: None, name: None, pressed: None, is_enabled: true }
    }

    /// A button with a caption and the key that does the same.
    pub fn keyed(class: &str, caption: &str, shortcut: &str) -> Button {
        Button::new(class, vec![text("", caption), key(shortcut)])
    }

    pub fn title(self, title: &str) -> Button {
        Button { title: Some(title.into()).filter(|_| !title.is_empty()), ..self }
    }

    /// For a button whose content does not say what it does.
    pub fn named(self, name: &str) -> Button {
        Button { name: Some(name.into()), ..self.title(name) }
    }

    pub fn pressed(self, pressed: bool) -> Button {
        Button { pressed: Some(pressed), ..self }
    }

    pub fn enabled(self, is_enabled: bool) -> Button {
        Button { is_enabled, ..self }
    }

    pub fn runs(self, command: Command) -> AnyView {
        self.does(Box::new(move || run(command)))
    }

    pub fn does(self, action: Box<dyn Fn() + Send>) -> AnyView {
        let on_click = move |event: web_sys::MouseEvent| {
            // After a click, Enter should submit, and not press this button again.
            if event.detail() > 0 {
                dom::focus(".passage");
            }
            // The second click of a double click would land on the next unit, or the next dispute.
            if event.detail() < 2 || dom::target_in(&event, ".once").is_none() {
                action();
            }
        };
        view! {
            <button
                type="button"
                class=self.class
                title=self.title
                aria-label=self.name
                aria-pressed=self.pressed.map(|pressed| pressed.to_string())
                aria-disabled=(!self.is_enabled).then(|| true.to_string())
                on:click=on_click
            >
                {self.content}
            </button>
        }
        .into_any()
    }
}

pub fn group(class: &str, content: Vec<AnyView>) -> AnyView {
    view! { <div class=class.to_string()>{content}</div> }.into_any()
}

pub fn inline(class: &str, content: Vec<AnyView>) -> AnyView {
    view! { <span class=class.to_string()>{content}</span> }.into_any()
}

/// A landmark with a heading.
pub fn section(class: &str, title: &str, content: Vec<AnyView>) -> AnyView {
    let name = title.split(" · ").next().unwrap_or(title).to_string();
    view! { <section class=class.to_string() aria-label=name><h2>{title.to_string()}</h2>{content}</section> }
        .into_any()
}

pub fn text(class: &str, text: &str) -> AnyView {
    inline(class, vec![text.to_string().into_any()])
}

/// Someone's text, in whatever direction it runs.
pub fn quoted(class: &str, content: Vec<AnyView>) -> AnyView {
    view! { <bdi class=class.to_string()>{content}</bdi> }.into_any()
}

pub fn words(class: &str, words: &str) -> AnyView {
    quoted(class, vec![words.to_string().into_any()])
}

/// A hint for the eye. Screen readers have the list of keys.
pub fn key(name: &str) -> AnyView {
    view! { <kbd aria-hidden="true" hidden=name.is_empty()>{name.to_string()}</kbd> }.into_any()
}

pub fn anchor(class: &str, caption: &str, address: String, in_new_tab: bool) -> AnyView {
    let (target, rel) = (in_new_tab.then_some("_blank"), in_new_tab.then_some("noreferrer"));
    view! { <a class=class.to_string() href=address target=target rel=rel>{caption.to_string()}</a> }
        .into_any()
}

pub fn badge(schema: &Schema, span: &Span) -> AnyView {
    label_badge(schema, &span.label)
}

pub fn label_badge(schema: &Schema, label: &str) -> AnyView {
    text(&format!("badge {}", schema.hue(label)), label)
}

/// A titled box beside the text, whose content scrolls.
pub fn panel(class: &str, title: &str, controls: Vec<AnyView>, content: Vec<AnyView>) -> AnyView {
    let body = view! { <div class="body" tabindex="0">{content}</div> }.into_any();
    section(&format!("panel {class}"), title, vec![group("controls", controls), body])
}

/// Only for what the server has sanitised.
pub fn prose(html: &str) -> AnyView {
    // Following a link must not take the desk away.
    let on_click = |event: web_sys::MouseEvent| {
        dom::target_in(&event, "a:not([href^='#'])").map(|link| link.set_attribute("target", "_blank"));
    };
    view! { <div class="rules" dir="auto" inner_html=html.to_string() on:click=on_click></div> }.into_any()
}

pub fn quotation(Quotation { before, words, after }: &Quotation) -> AnyView {
    quoted("quotation", vec![text("", before), text("taken", words), text("", after)])
}
