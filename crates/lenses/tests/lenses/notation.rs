//! Annotated text in one string: `[surface|LABEL]` or `[surface|LABEL|link]`, nested freely. In a
//! decomposition, `*` before the label marks the head.

use goldlens_model::{Annotation, Link, Offset, Range, Span};

pub fn parse(marked: &str) -> (String, Annotation) {
    let (mut text, mut open, mut spans) = (String::new(), Vec::new(), Vec::new());
    let mut chars = marked.chars();
    while let Some(c) = chars.next() {
        match c {
            '[' => open.push(Offset::end_of(&text)),
            '|' => {
                let tail: String = chars.by_ref().take_while(|c| *c != ']').collect();
                let (label, link) = tail.split_once('|').unwrap_or((&tail, ""));
                let range = Range { start: open.pop().unwrap(), end: Offset::end_of(&text) };
                spans.push(Span::new(range, label).linked(Link::parse(link).ok()));
            }
            _ => text.push(c),
        }
    }
    let mut annotation = Annotation::of_spans(spans);
    annotation.sort();
    (text, annotation)
}

pub fn render(text: &str, spans: &[Span]) -> String {
    let mut marked = String::new();
    for (at, c) in (0..).map(Offset).zip(text.chars()) {
        marked.extend(spans.iter().filter(|span| span.start == at).map(|_| '['));
        marked.push(c);
        for span in spans.iter().rev().filter(|span| span.end == at + Offset(1)) {
            let link = span.link.as_ref().map(|link| format!("|{link}")).unwrap_or_default();
            marked += &format!("|{}{link}]", span.label);
        }
    }
    marked
}
