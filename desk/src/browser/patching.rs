//! Makes the page match a drawing, touching only what differs from the one before.

use goldlens_drawing::{Element, Node};
use leptos::prelude::document;
use wasm_bindgen::prelude::*;

const SVG: &str = "http://www.w3.org/2000/svg";

/// `parent` holds `old`. Children are matched by position, except that an equal tail stays as it is.
pub fn patch(parent: &web_sys::Element, old: &[Node], new: &[Node]) {
    let same = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[..old.len() - same], &new[..new.len() - same]);
    if old.is_empty() && new.is_empty() {
        return;
    }
    let shown = parent.child_nodes();
    let tail = shown.get(old.len() as u32);
    for (index, (old, new)) in (0..).zip(old.iter().zip(new)).filter(|(_, (old, new))| old != new) {
        let Some(node) = shown.get(index) else { continue };
        match (old.content(), new.content()) {
            (Err(_), Err(text)) => node.set_text_content(Some(text)),
            (Ok(old), Ok(new)) if old.tag == new.tag => update(node.unchecked_ref(), old, new),
            _ => drop(parent.replace_child(&build(parent, new), &node)),
        }
    }
    for index in (new.len()..old.len()).rev() {
        shown.get(index as u32).map(|gone| parent.remove_child(&gone));
    }
    for added in new.iter().skip(old.len()) {
        let _ = parent.insert_before(&build(parent, added), tail.as_ref());
    }
}

fn update(shown: &web_sys::Element, old: &Element, new: &Element) {
    for (name, _) in old.attributes.iter().filter(|(name, _)| new.attribute(name).is_none()) {
        let _ = shown.remove_attribute(name);
    }
    for (name, value) in new.attributes.iter().filter(|(name, value)| old.attribute(name) != Some(value)) {
        let _ = shown.set_attribute(name, value);
    }
    patch(shown, &old.children, &new.children);
}

fn build(parent: &web_sys::Element, node: &Node) -> web_sys::Node {
    let new = match node.content() {
        Err(text) => return document().create_text_node(text).into(),
        Ok(new) => new,
    };
    let is_svg = new.tag == "svg"
        || parent.namespace_uri().as_deref() == Some(SVG) && parent.tag_name() != "foreignObject";
    let made = match is_svg {
        true => document().create_element_ns(Some(SVG), new.tag),
        false => document().create_element(new.tag),
    };
    let made = made.unwrap_throw();
    update(&made, &goldlens_drawing::element(new.tag, ""), new);
    made.into()
}
