//! Makes the page match a drawing, touching only what differs from the one before.

use goldlens_drawing::{Element, Node};
use leptos::prelude::document;
use wasm_bindgen::prelude::*;

const SVG: &str = "http://www.w3.org/2000/svg";

/// `parent` holds `old`. Children are matched by position.
pub fn patch(parent: &web_sys::Element, old: &[Node], new: &[Node]) {
    if old == new {
        return;
    }
    let shown = parent.child_nodes();
    for (index, pair) in (0..).zip(old.iter().zip(new)).filter(|(_, (old, new))| old != new) {
        let Some(node) = shown.get(index) else { continue };
        match pair {
            (Node::Text(_), Node::Text(text)) => node.set_text_content(Some(text)),
            (Node::Element(old), Node::Element(new)) if old.tag == new.tag => {
                update(node.unchecked_ref(), old, new)
            }
            (_, new) => drop(parent.replace_child(&build(parent, new), &node)),
        }
    }
    for _ in new.len()..old.len() {
        parent.last_child().map(|last| parent.remove_child(&last));
    }
    new.iter().skip(old.len()).for_each(|added| drop(parent.append_child(&build(parent, added))));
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
    let new = match node {
        Node::Text(text) => return document().create_text_node(text).into(),
        Node::Element(new) => new,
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
