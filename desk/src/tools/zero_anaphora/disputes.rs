//! Disputes over whether a word is dropped, and over what it stands for.

use goldlens_drawing::element;
use goldlens_drawing::prose::{Prose, quotation, surroundings};
use goldlens_drawing::zero_anaphora::{Target, insertion};
use goldlens_model::{Annotation, Dispute, DisputeKind, Range, Subject};

use super::ZeroAnaphoraTool;
use crate::adjudication::{marks, version_name};
use crate::editor::Editor;

/// Code points of context on either side of an antecedent: on an option's card, and in the text.
const ON_CARD: i32 = 16;
const IN_TEXT: i32 = 50;

/// The label of the dropped word in question.
pub fn kind<'a>(editor: &'a Editor, dispute: &'a Dispute) -> &'a str {
    let settled = match &dispute.subject {
        Subject::ArcsFrom(id) => editor.annotation().span(id),
        _ => None,
    };
    settled.or_else(|| marks(dispute).find(|span| span.range().is_empty())).map_or("word", |span| &span.label)
}

impl ZeroAnaphoraTool {
    pub(super) fn ask(&self, editor: &Editor, dispute: &Dispute) -> String {
        let (kind, word) =
            (kind(editor, dispute), quotation(&self.text(), self.word_at(dispute.range.start)));
        match dispute.kind {
            DisputeKind::Arc => format!("What does the {kind} of {word} stand for?"),
            DisputeKind::Missing => format!("Has {word} a dropped {kind}?"),
            _ => format!("What is dropped at {word}?"),
        }
    }

    pub(super) fn describe_option(&self, option: &Annotation) -> String {
        let (text, mut said) = (self.text(), Vec::new());
        for arc in &option.arcs {
            let kind = option.span(&arc.from).map(|span| format!("A dropped {}: ", span.label));
            let target = match Target::of(arc, option) {
                Target::Referent(name) => format!("{name} (not in the text)"),
                Target::Words(words) => {
                    let around = text.slice(surroundings(&text, words, ON_CARD)).unwrap_or_default();
                    format!("{} in \u{2068}…{around}…\u{2069}", quotation(&text, words))
                }
            };
            said.push(kind.unwrap_or_default() + &target);
        }
        match option.spans.first() {
            _ if !said.is_empty() => said.join("; "),
            Some(span) => format!("{}: {}", span.label, quotation(&text, span.range())),
            None => "Nothing is dropped".into(),
        }
    }

    /// Gives the stretches that must be in view.
    pub(super) fn mark_disputes(&self, editor: &Editor, prose: &mut Prose) -> Vec<Range> {
        let (text, mut shown) = (self.text(), Vec::new());
        let Some(review) = &editor.review else { return shown };
        for (index, dispute) in review.diff.disputes.iter().enumerate() {
            let tag = |sign: &str| {
                element("span", "run-tag version").set("data-name", &format!("dispute {index}")).text(sign)
            };
            if editor.work().decided[index] {
                continue;
            }
            if index != review.at {
                prose.mark(self.word_at(dispute.range.start), "in-doubt", Some(tag("?")));
                continue;
            }
            for (version, option) in dispute.options.iter().enumerate() {
                let (class, name) = (format!("offered version-{}", version % 3), version_name(version));
                let tag = || tag(&name).class_if(true, "filled");
                for target in option.arcs.iter().map(|arc| Target::of(arc, option)) {
                    let gap = Range { end: dispute.range.start, ..dispute.range };
                    prose.mark(gap, "", Some(insertion(&class, None, &target.name(&text)).child(tag())));
                    if let Target::Words(words) = target {
                        prose.mark(words, &class, Some(tag()));
                        shown.push(surroundings(&text, words, IN_TEXT));
                    }
                }
            }
        }
        shown
    }
}
