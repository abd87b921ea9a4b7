//! Connects a layer's tool to the page: its drawings, its field, the pointer and its lookups.

use std::cell::RefCell;

use goldlens_drawing::Node;
use goldlens_model::Entry;
use leptos::prelude::{document, window};
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlInputElement, MouseEvent};

use super::api::{get, layer_url};
use super::commands::act;
use super::dom;
use super::patching::patch;
use super::state::{Overlay, State, write};
use crate::keys::Press;
use crate::tools::Input;

pub const FIELD: &str = "#desk input[data-field]";
const NAMED: &str = "#desk [data-name]";

#[derive(Default)]
struct Shown {
    opened: u32,
    /// The sheet's, then the side's.
    drawings: [Vec<Node>; 2],
    field: Option<String>,
    lemma: Option<String>,
    /// The name under the pointer when it was pressed, and the last other one that it has come to.
    gesture: Option<(String, Option<String>)>,
}

thread_local! {
    static SHOWN: RefCell<Shown> = RefCell::default();
}

/// Says whether the tool had a use for it.
pub fn give(input: Input) -> bool {
    let is_used = std::cell::Cell::new(true);
    act(&|state| {
        // The page must hold still under the pointer.
        state.follow = matches!(input, Input::Key(_) | Input::Typed(_) | Input::Click { .. });
        let outcome = state.sitting.as_mut().and_then(|sitting| sitting.give(input));
        is_used.set(outcome.is_some());
        outcome.unwrap_or(Ok(String::new()))
    });
    is_used.get()
}

/// Takes ↑ or ↓ to the nearest word on the next line of running text, since only the page knows where lines break.
pub fn step_line(press: Press) -> bool {
    let step = match press.name() {
        "ArrowUp" => -1,
        "ArrowDown" => 1,
        _ => return false,
    };
    let reached = || {
        let cursor = dom::find(".passage:focus .running [data-follow]")?;
        let words =
            document().query_selector_all(".passage .running :is([data-name^=w], [data-follow])").ok()?;
        let mut index = (0..words.length()).find(|&index| cursor.is_same_node(words.get(index).as_ref()))?;
        let from = cursor.get_bounding_client_rect();
        let mut best: Option<(Element, f64, f64)> = None;
        while let Some(word) = words.get(index.wrapping_add_signed(step)) {
            index = index.wrapping_add_signed(step);
            let word: Element = word.unchecked_into();
            let at = word.get_bounding_client_rect();
            let is_beyond = |line: f64| (at.top() - line) * f64::from(step) > from.height() / 2.0;
            let distance = (at.left() + at.right() - from.left() - from.right()).abs();
            match best {
                Some((_, line, _)) if is_beyond(line) => break,
                Some((_, _, least)) if least <= distance => {}
                _ if is_beyond(from.top()) => best = Some((word, at.top(), distance)),
                _ => {}
            }
        }
        best?.0.get_attribute("data-name")
    };
    let Some(to) = reached() else { return false };
    let is_used = give(Input::Drag { from: if press.shift { "" } else { &to }, to: &to });
    write(|state| state.follow = true);
    is_used
}

pub fn listen() {
    dom::on("input", |event| {
        if dom::target_in(&event, FIELD).is_some() {
            give(Input::Typed(&dom::value(FIELD)));
        }
    });
    dom::on("pointerdown", |event| {
        let is_press =
            event.unchecked_ref::<MouseEvent>().button() == 0 && dom::target_in(&event, "input").is_none();
        let name = name_under(&event).filter(|_| is_press);
        SHOWN.with_borrow_mut(|shown| shown.gesture = name.map(|name| (name, None)));
    });
    dom::on("pointermove", |event| {
        let Some((from, last)) = SHOWN.with_borrow(|shown| shown.gesture.clone()) else { return };
        if let Some(to) = name_under(&event).filter(|to| to != last.as_ref().unwrap_or(&from)) {
            SHOWN.with_borrow_mut(|shown| shown.gesture = Some((from.clone(), Some(to.clone()))));
            give(Input::Drag { from: &from, to: &to });
        }
    });
    dom::on("pointerup", |event| {
        end_gesture(name_under(&event), event.unchecked_ref::<MouseEvent>().shift_key())
    });
    dom::on("pointercancel", |_| end_gesture(None, false));
    // A button pressed by a key or by assistive technology has no gesture.
    dom::on("click", |event| {
        let name = dom::target_in(&event, NAMED).and_then(|named| named.get_attribute("data-name"));
        if let Some(name) = name.filter(|_| event.unchecked_ref::<MouseEvent>().detail() == 0) {
            give(Input::Click { name: &name, shift: false });
        }
    });
}

fn end_gesture(to: Option<String>, shift: bool) {
    let Some((from, last)) = SHOWN.with_borrow_mut(|shown| shown.gesture.take()) else { return };
    // Afterwards, keys should go to the tool, and not press the same button again.
    dom::focus(".passage");
    match (last, to) {
        (None, Some(to)) if to == from => give(Input::Click { name: &from, shift }),
        (_, to) => give(Input::Drop { from: &from, to: &to.unwrap_or_default() }),
    };
}

/// By position, since a finger's events all go to the element that it first touched.
fn name_under(event: &Event) -> Option<String> {
    let mouse: &MouseEvent = event.unchecked_ref();
    let under = document().element_from_point(mouse.client_x() as f32, mouse.client_y() as f32)?;
    under.closest(NAMED).ok()??.get_attribute("data-name")
}

pub fn paint(state: &mut State) {
    let (Some(sheet), Some(side)) = (dom::find(".passage"), dom::find(".tool-side")) else { return };
    let follow = std::mem::take(&mut state.follow);
    let at_work = state.sitting.as_ref().and_then(|sitting| Some((sitting.tool.as_ref()?, &sitting.editor)));
    let drawings =
        at_work.map(|(tool, editor)| [Some(tool.draw(editor)), tool.draw_side(editor)]).unwrap_or_default();
    let drawings = drawings.map(|drawing| Vec::from_iter(drawing.map(Node::Element)));
    let active = document().active_element();
    let has_focus =
        active.is_none_or(|active| active.matches("body, .passage, .passage *, .tool-side *") == Ok(true));
    SHOWN.with_borrow_mut(|shown| {
        if shown.opened != state.opened {
            [&sheet, &side].into_iter().for_each(|container| container.set_text_content(None));
            *shown = Shown { opened: state.opened, ..Shown::default() };
            sheet.set_lang(
                at_work.and_then(|(_, editor)| editor.task.language.as_deref()).unwrap_or_default(),
            );
            window().scroll_to_with_x_and_y(0.0, 0.0);
        }
        for (container, (old, new)) in [&sheet, &side].into_iter().zip(shown.drawings.iter().zip(&drawings)) {
            patch(container, old, new);
        }
        shown.drawings = drawings;
        shown.keep_field(has_focus && state.overlay == Overlay::None);
        let wanted = at_work.and_then(|(tool, _)| tool.wanted_lemma()).map(String::from);
        if let Some(lemma) = wanted.clone().filter(|_| wanted != shown.lemma) {
            wasm_bindgen_futures::spawn_local(look_up(state.opened, lemma));
        }
        shown.lemma = wanted;
    });
    for container in [&side, &sheet].into_iter().filter(|_| follow) {
        container
            .query_selector("[data-follow]")
            .ok()
            .flatten()
            .inspect(|element| reveal(element, container == &side));
    }
}

/// What is beside the text scrolls only in its own list, or a narrow page would jump away from the text.
fn reveal(element: &Element, is_beside: bool) {
    let list = element.closest(".body").ok().flatten();
    match list.filter(|_| is_beside) {
        Some(list) => {
            let (frame, at) = (list.get_bounding_client_rect(), element.get_bounding_client_rect());
            let beyond = (at.bottom() - frame.bottom()).max(0.0).min(at.top() - frame.top());
            list.set_scroll_top(list.scroll_top() + beyond as i32);
        }
        None if is_beside => {}
        None => dom::reveal(element),
    }
}

impl Shown {
    fn keep_field(&mut self, may_focus: bool) {
        let field = dom::find(FIELD).map(JsCast::unchecked_into::<HtmlInputElement>);
        let name = field.as_ref().and_then(|field| field.get_attribute("data-field"));
        let is_new = std::mem::replace(&mut self.field, name.clone()) != name;
        let Some(field) = field else {
            if may_focus && is_new {
                dom::focus(".passage");
            }
            return;
        };
        let value = field.default_value();
        // Setting it needlessly would end what an input method is composing.
        if field.value() != value {
            field.set_value(&value);
        }
        if may_focus && field.matches(":focus") != Ok(true) || is_new {
            may_focus.then(|| dom::focus(FIELD));
            let end = value.encode_utf16().count() as u32;
            let start = if is_new && !field.has_attribute("data-append") { 0 } else { end };
            let _ = field.set_selection_range(start, end);
        }
    }
}

async fn look_up(opened: u32, lemma: String) {
    let found =
        get::<Vec<Entry>>(layer_url(&format!("/inventory/entries?lemma={}", dom::url_escaped(&lemma))))
            .await
            .ok();
    write(|state| state.sitting_at(opened)?.give(Input::Entries { lemma: &lemma, found: found.as_deref() }));
}
