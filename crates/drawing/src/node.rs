//! A tree of HTML or SVG elements as plain data. The desk patches the page to match one; a page writes it out.

use std::fmt::{self, Display, Write};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    Text(String),
    Element(Element),
    /// An element that several drawings share, which costs nothing to compare with itself.
    Kept(Arc<Element>),
}

impl Node {
    /// Its element, or else its text.
    pub fn content(&self) -> Result<&Element, &str> {
        match self {
            Node::Text(text) => Err(text),
            Node::Element(element) => Ok(element),
            Node::Kept(element) => Ok(element),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Element {
    pub tag: &'static str,
    /// Never `style`, which the content security policy refuses.
    pub attributes: Vec<(&'static str, String)>,
    pub children: Vec<Node>,
}

/// An element with a class, which may be empty.
#[inline(never)]
pub fn element(tag: &'static str, class: &str) -> Element {
    let bare = Element { tag, attributes: Vec::new(), children: Vec::new() };
    if class.is_empty() { bare } else { bare.set("class", &class) }
}

// These are called from everywhere, and the desk's download would grow if they were generic or inlined.
impl Element {
    #[inline(never)]
    pub fn set(mut self, name: &'static str, value: &dyn Display) -> Element {
        self.attributes.push((name, value.to_string()));
        self
    }

    /// Adds a class, if the condition holds.
    #[inline(never)]
    pub fn class_if(mut self, holds: bool, class: &str) -> Element {
        match self.attributes.iter_mut().find(|(name, _)| *name == "class") {
            _ if !holds => {}
            Some((_, classes)) => *classes = format!("{classes} {class}"),
            None => self.attributes.push(("class", class.into())),
        }
        self
    }

    #[inline(never)]
    pub fn text(mut self, text: &str) -> Element {
        self.children.push(Node::Text(text.into()));
        self
    }

    #[inline(never)]
    pub fn child(mut self, child: Element) -> Element {
        self.children.push(Node::Element(child));
        self
    }

    #[inline(never)]
    pub fn children(mut self, children: Vec<Element>) -> Element {
        self.children.extend(children.into_iter().map(Node::Element));
        self
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|known| known.0 == name).map(|known| known.1.as_str())
    }

    /// All the text inside it.
    pub fn text_content(&self) -> String {
        let of = |child: &Node| child.content().map_or_else(String::from, Element::text_content);
        self.children.iter().map(of).collect()
    }

    /// The elements with a class, itself included, in document order.
    pub fn with_class(&self, class: &str) -> Vec<&Element> {
        let has_it =
            self.attribute("class").is_some_and(|classes| classes.split(' ').any(|own| own == class));
        let below = self.children.iter().flat_map(Node::content).flat_map(|child| child.with_class(class));
        has_it.then_some(self).into_iter().chain(below).collect()
    }
}

/// HTML, with every text and value escaped.
impl Display for Element {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "<{}", self.tag)?;
        for (name, value) in &self.attributes {
            write!(out, " {name}=\"{}\"", Escaped(value))?;
        }
        out.write_char('>')?;
        if matches!(self.tag, "input" | "br" | "wbr") {
            return Ok(());
        }
        self.children.iter().try_for_each(|child| match child.content() {
            Ok(element) => element.fmt(out),
            Err(text) => Escaped(text).fmt(out),
        })?;
        write!(out, "</{}>", self.tag)
    }
}

struct Escaped<'a>(&'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' => out.write_str("&amp;"),
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            '"' => out.write_str("&quot;"),
            _ => out.write_char(character),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_text_stays_text() {
        let word =
            element("bdi", "word").class_if(true, "current").set("title", &"\"><x>").text("<b> & </b>");
        let html =
            r#"<bdi class="word current" title="&quot;&gt;&lt;x&gt;">&lt;b&gt; &amp; &lt;/b&gt;</bdi>"#;
        assert_eq!(word.to_string(), html);
    }
}
