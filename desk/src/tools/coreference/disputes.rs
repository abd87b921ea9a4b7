//! Disputes as plain questions, with both ends of a link in their context.

use goldlens_drawing::coreference::{facts, mark_mention};
use goldlens_drawing::prose::{Prose, quotation, surroundings};
use goldlens_drawing::{Element, element};
use goldlens_model::{Annotation, Dispute, DisputeKind, IndexedText, Range, Span, Subject};

use super::CoreferenceTool;
use super::finder::Purpose;
use crate::adjudication::{marks, version_name};
use crate::editor::{Editor, Outcome};
use crate::tools::Tool;

/// Code points of context on either side of a mention: on an option's card, and beside the text.
const ON_CARD: i32 = 24;
const BESIDE: i32 = 80;

pub fn question(editor: &Editor, dispute: &Dispute) -> String {
    let text = IndexedText::new(&editor.task.text);
    let words = quotation(&text, dispute.range);
    match (dispute.kind, &dispute.subject) {
        (_, Subject::Mentions(block)) => {
            let words = match block.len() {
                1 => words,
                count => format!("{words} (with {} more)", count - 1),
            };
            let ends: Vec<&Span> =
                dispute.options.iter().filter_map(|option| far_end(editor, option)).collect();
            match ends.first().filter(|first| ends.iter().all(|end| end.id == first.id)) {
                Some(end) => format!("Is {words} the same as {}?", quotation(&text, end.range())),
                None => format!("What is {words} the same as?"),
            }
        }
        (DisputeKind::Missing, _) => format!("Is {words} a mention?"),
        (DisputeKind::Boundary, _) => "Which words are the mention?".into(),
        (DisputeKind::Label, _) => format!("Which type is {words}?"),
        (DisputeKind::Link, _) => format!("Which link has {words}?"),
        _ => format!("Which reading of {words}?"),
    }
}

pub fn describe(editor: &Editor, dispute: &Dispute, option: &Annotation) -> String {
    let text = IndexedText::new(&editor.task.text);
    let end = far_end(editor, option).map(Span::range);
    if dispute.kind == DisputeKind::Chain {
        let Some(end) = end else { return "Not the same: a chain of its own".into() };
        let around = surroundings(&text, end, ON_CARD);
        let words = text.slice(around).unwrap_or_default();
        return format!("The same as {} in \u{2068}…{words}…\u{2069}", quotation(&text, end));
    }
    let mut said = Vec::new();
    for span in &option.spans {
        let pieces = if span.fragments.is_empty() { "" } else { " in pieces" };
        said.push(format!("{}{pieces}: {}", quotation(&text, span.range()), facts(span)));
    }
    said.extend(end.map(|end| format!("the same as {}", quotation(&text, end))));
    if said.is_empty() { "Not a mention".into() } else { said.join("; ") }
}

/// The mention that an option links to, which may itself be in dispute.
fn far_end<'a>(editor: &'a Editor, option: &Annotation) -> Option<&'a Span> {
    let (diff, id) = (&editor.review.as_ref()?.diff, option.chains.first()?.spans.get(1)?);
    diff.settled
        .span(id)
        .or_else(|| diff.disputes.iter().flat_map(marks).find(|span| span.id.as_ref() == Some(id)))
}

/// A mark that an open dispute puts in the text.
pub struct Doubt {
    pub span: Span,
    pub dispute: usize,
    pub class: String,
    pub sign: String,
}

impl Doubt {
    pub fn mark(&self, prose: &mut Prose) {
        let tag = element("span", "run-tag version").class_if(self.sign != "?", "filled").text(&self.sign);
        mark_mention(
            prose,
            &self.span,
            &self.class,
            tag.set("data-name", &format!("dispute {}", self.dispute)),
        );
    }
}

pub fn doubts(editor: &Editor) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    let Some(review) = &editor.review else { return doubts };
    for (index, dispute) in
        review.diff.disputes.iter().enumerate().filter(|(at, _)| !editor.work().decided[*at])
    {
        let mut add = |span: &Span, class: &str, sign: &str| {
            doubts.push(Doubt { span: span.clone(), dispute: index, class: class.into(), sign: sign.into() })
        };
        let (is_on_show, is_link) = (index == review.at, dispute.kind == DisputeKind::Chain);
        if is_link || !is_on_show {
            add(&Span::new(dispute.range, ""), if is_on_show { "offered" } else { "in-doubt" }, "?");
        }
        for (version, option) in dispute.options.iter().enumerate().filter(|_| is_on_show) {
            let (class, name) = (format!("offered version-{}", version % 3), version_name(version));
            option.spans.iter().for_each(|span| add(span, &class, &name));
            if let Some(end) = far_end(editor, option).filter(|_| is_link) {
                add(end, &class, &format!("= {name}"));
            }
        }
    }
    doubts
}

/// The words in question, and what each version links them to, however far apart those are.
pub fn evidence(editor: &Editor) -> Option<Element> {
    let (dispute, text) = (editor.dispute()?, IndexedText::new(&editor.task.text));
    let excerpt = |heading: &str, range: Range| {
        let mut prose = Prose::new(&text);
        prose.mark(range, "offered", range.is_empty().then(|| element("b", "").text("∅")));
        let words = prose.draw(&[surroundings(&text, range, BESIDE)]);
        [element("h3", "").text(heading), element("div", "running").set("dir", &"auto").children(words)]
    };
    let mut ends: Vec<(Range, String)> = Vec::new();
    for (version, option) in dispute.options.iter().enumerate() {
        let Some(end) = far_end(editor, option).map(Span::range) else { continue };
        match ends.iter_mut().find(|known| known.0 == end) {
            Some((_, names)) => *names += &format!(", {}", version_name(version)),
            None => ends.push((end, version_name(version))),
        }
    }
    ends.first()?;
    let mut body = element("div", "body").set("tabindex", &0).children(excerpt("Here", dispute.range).into());
    for (end, names) in ends {
        let way = if end < dispute.range { "earlier" } else { "later" };
        body = body.children(excerpt(&format!("{names}: the same as this, {way}"), end).into());
    }
    let panel = element("section", "panel evidence").set("aria-label", &"Both ends");
    Some(panel.child(element("h2", "").text("Both ends")).child(body))
}

impl CoreferenceTool {
    pub(super) fn begin_own_answer(&mut self, editor: &mut Editor) -> Outcome {
        let dispute = editor.dispute().ok_or("")?.clone();
        self.go_to(editor, dispute.range);
        let purpose = match dispute.kind {
            DisputeKind::Chain => return self.open_finder(editor, Purpose::Answer),
            DisputeKind::Label => Some(Purpose::Type { whole_chain: false }),
            DisputeKind::Link => None,
            _ => return Ok("Select the mention's words, then press N, or the number of its chain".into()),
        };
        // Every version has the mention, so it can stand while its type or link is given.
        if self.selected(editor).is_none() {
            editor.edit(&|work| work.append(dispute.options[0].clone()))?;
        }
        match purpose {
            Some(purpose) => self.open_finder(editor, purpose),
            None => self.ask_for_link(editor, false),
        }
    }
}
