//! What there is to draw around some of the text: mentions, suggestions, disputes and the selection.

use goldlens_model::{Range, Span};

use crate::editor::Editor;
use crate::selection::Edge;

#[derive(PartialEq)]
pub struct Figure {
    pub range: Range,
    pub class: String,
    pub kind: Kind,
}

#[derive(PartialEq)]
pub enum Kind {
    /// An underline with a label. `name` tells a click which one it met.
    Mark {
        name: String,
        caption: String,
        /// The name of what it is linked to.
        link: Option<String>,
    },
    Highlight,
    /// A highlight with a grip at each end.
    Selection,
}

pub fn mention_name(span: &Span) -> String {
    format!("{} {}", span.range(), span.label)
}

pub fn suggestion_name(index: usize) -> String {
    format!("suggestion {index}")
}

/// The figures that touch `within`. The selection comes last.
pub fn figures(editor: &Editor, within: Range) -> Vec<Figure> {
    let mut figures = highlights(editor, within);
    let mark = |span: &Span, name, state: &str, caption| {
        let is_usable = editor.schema.usable_labels().any(|label| label.name == span.label);
        let class = [editor.schema.hue(&span.label).as_str(), state, if is_usable { "" } else { "retired" }]
            .join(" ");
        let link = span.link.as_ref().map(|link| editor.names.of(link));
        Figure { range: span.range(), class, kind: Kind::Mark { name, caption, link } }
    };
    let is_here = |(_, span): &(usize, &Span)| span.range().overlaps(within);
    let current = editor.current();
    for (index, span) in editor.spans().iter().enumerate().filter(is_here) {
        let state = if current == Some(index) { "current" } else { "" };
        let tags = editor
            .schema
            .features
            .iter()
            .filter(|spec| !spec.tags.is_empty())
            .filter_map(|spec| span.feature(&spec.name));
        let caption = tags.fold(span.label.clone(), |caption, tag| format!("{caption} · {tag}"));
        figures.push(mark(span, mention_name(span), state, caption));
    }
    for (index, span) in editor.open_suggestions().filter(is_here) {
        figures.push(mark(span, suggestion_name(index), "suggested", format!("{}?", span.label)));
    }
    if let Some(selection) = editor.selection.filter(|selection| selection.range.overlaps(within)) {
        let hue =
            editor.focus.map(|index| editor.schema.hue(&editor.spans()[index].label)).unwrap_or_default();
        let edge = if selection.edge == Edge::Start { "from-start" } else { "from-end" };
        let class = format!("selection {edge} {hue}");
        figures.push(Figure { range: selection.range, class, kind: Kind::Selection });
    }
    figures
}

fn highlights(editor: &Editor, within: Range) -> Vec<Figure> {
    let mut figures = Vec::new();
    let mut add = |range: Range, classes: &[&str]| {
        if range.overlaps(within) {
            figures.push(Figure { range, class: classes.join(" "), kind: Kind::Highlight });
        }
    };
    if let Some(review) = &editor.review {
        for (index, dispute) in review.diff.disputes.iter().enumerate() {
            let state = if editor.work().decided[index] { "decided" } else { "open" };
            add(dispute.range, &["dispute", state, if index == review.at { "shown" } else { "" }]);
        }
    }
    editor.shown_suggestion().iter().for_each(|(_, span)| add(span.range(), &["suggestion shown"]));
    editor.task.exchanges.iter().filter_map(|exchange| exchange.span).for_each(|at| add(at, &["asked"]));
    editor.work().notes.iter().for_each(|note| add(note.range(), &["noted"]));
    figures
}
