//! The few direct dealings with the document.

use leptos::prelude::{document, window};
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event, HtmlElement};

pub fn find(selector: &str) -> Option<HtmlElement> {
    document().query_selector(selector).ok()?.map(JsCast::unchecked_into)
}

/// What a field holds.
pub fn value(selector: &str) -> String {
    let value = find(selector).and_then(|field| js_sys::Reflect::get(&field, &"value".into()).ok());
    value.and_then(|value| value.as_string()).unwrap_or_default()
}

pub fn set_value(selector: &str, value: &str) {
    find(selector).map(|field| js_sys::Reflect::set(&field, &"value".into(), &value.into()));
}

pub fn append(parent: &Element, tag: &str, class: &str) -> HtmlElement {
    let child = document().create_element(tag).unwrap_throw();
    child.set_class_name(class);
    let _ = parent.append_child(&child);
    child.unchecked_into()
}

/// Sets custom properties for the style sheet. The content security policy allows no style attributes.
pub fn set_numbers(element: &HtmlElement, numbers: &[(&str, i32)]) {
    let style = element.style();
    for (name, value) in numbers {
        let _ = style.set_property(name, &value.to_string());
    }
}

/// Listens for the life of the page.
pub fn on(event: &str, handler: fn(Event)) {
    let handler = Closure::<dyn Fn(Event)>::new(handler).into_js_value();
    let _ = window().add_event_listener_with_callback(event, handler.unchecked_ref());
}

/// The event's target or its nearest ancestor that matches.
pub fn target_in(event: &Event, selector: &str) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?
}

pub fn focus(selector: &str) {
    let options = web_sys::FocusOptions::new();
    options.set_prevent_scroll(true);
    find(selector).map(|element| element.focus_with_options(&options));
}

pub fn reveal(element: &Element) {
    let options = web_sys::ScrollIntoViewOptions::new();
    options.set_block(web_sys::ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}

/// Milliseconds since 1970.
pub fn now() -> u64 {
    js_sys::Date::now() as u64
}

pub async fn sleep(milliseconds: i32) {
    let timer = js_sys::Promise::new(&mut |wake, _| {
        let _ = window().set_timeout_with_callback_and_timeout_and_arguments_0(&wake, milliseconds);
    });
    let _ = wasm_bindgen_futures::JsFuture::from(timer).await;
}

pub fn url_escaped(text: &str) -> String {
    js_sys::encode_uri_component(text).into()
}
