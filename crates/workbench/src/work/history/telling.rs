//! Puts what a version says in a dispute into words: an analysis, a head, a role, a link between mentions.

use std::collections::HashMap;

use goldlens_model::vocabulary::{FORM, MORPHEMES, NOT_IN_INVENTORY};
use goldlens_model::{
    Annotation, Arc, Chain, Diff, Dispute, DisputeKind, Feature, IndexedText, LayerKind, Schema, Span,
};

use super::Backdrop;
use crate::search::{analysis, opening, word_at};

/// Speaks for one version.
pub(super) struct Teller<'a> {
    schema: &'a Schema,
    backdrop: &'a Backdrop,
    text: IndexedText<'a>,
    /// By the ids that they have in the disputes.
    spans: HashMap<String, Span>,
}

impl<'a> Teller<'a> {
    pub fn new(schema: &'a Schema, backdrop: &'a Backdrop, diff: &Diff, version: &Annotation) -> Teller<'a> {
        let spans = diff.anchor(schema, version).spans.into_iter();
        let spans = spans.filter_map(|span| Some((span.id.clone()?, span))).collect();
        Teller { schema, backdrop, text: backdrop.indexed(), spans }
    }

    pub fn tell(&self, dispute: &Dispute, option: &Annotation) -> String {
        // An arc says all there is to say of these.
        let goes_unsaid = |span: &Span| {
            let is_plain =
                self.schema.constraints.is_attached(span) || self.schema.kind == LayerKind::ZeroAnaphora;
            is_plain && !option.arcs.is_empty()
        };
        let spans =
            option.spans.iter().filter(|span| !goes_unsaid(span)).map(|span| self.span(dispute, span));
        let arcs = option.arcs.iter().map(|arc| self.arc(arc));
        let said: Vec<String> =
            spans.chain(arcs).chain(option.chains.iter().map(|link| self.link(link))).collect();
        let words = || quoted(&opening(&self.text, word_at(&self.text, dispute.range)));
        match (dispute.kind, self.schema.kind) {
            _ if !said.is_empty() => said.join("; "),
            (DisputeKind::Chain, _) => format!("{} is not joined to other mentions here", words()),
            (DisputeKind::Arc, LayerKind::Roles) => format!("{} has no such role", words()),
            (DisputeKind::Arc, _) => format!("{} has no such arc", words()),
            (_, LayerKind::ZeroAnaphora) => format!("nothing is dropped before {}", words()),
            (_, LayerKind::Senses) => format!("{} has no sense", words()),
            _ => format!("{} is not marked", words()),
        }
    }

    fn span(&self, dispute: &Dispute, span: &Span) -> String {
        let has_one_label = matches!(self.schema.kind, LayerKind::Morphology | LayerKind::Senses);
        let label = (!has_one_label).then(|| span.label.clone());
        let segments = Some(analysis([span])).filter(|analysis| !analysis.is_empty());
        let rivals =
            dispute.options.iter().flat_map(|option| &option.spans).filter(|rival| rival.is_at(span));
        let is_agreed = |name: &String| {
            dispute.kind == DisputeKind::Feature
                && rivals.clone().all(|rival| rival.features.get(name) == span.features.get(name))
        };
        let features = span.features.iter();
        let features = features.filter(|(name, _)| *name != FORM && *name != MORPHEMES && !is_agreed(name));
        let features = features.map(|(name, value)| match value {
            Feature::Text(text) if text == NOT_IN_INVENTORY => format!("{name} not in the inventory"),
            Feature::Text(text) => format!("{name} {text}"),
            Feature::Segments(parts) => {
                parts.iter().fold(name.clone(), |said, part| format!("{said} {}/{}", part.form, part.tag))
            }
        });
        let link = span.link.as_ref().map(|link| format!("linked to {}", link.short_name()));
        let facts: Vec<String> = label.into_iter().chain(segments).chain(features).chain(link).collect();
        let facts = if facts.is_empty() { "nothing more".into() } else { facts.join(", ") };
        format!("{}: {facts}", self.name(span))
    }

    fn arc(&self, Arc { from, to, label }: &Arc) -> String {
        let (source, target) = (self.spans.get(from), self.end(to));
        match (self.schema.kind, source) {
            (LayerKind::Dependencies, None) => format!("{target} is the root"),
            (LayerKind::Dependencies | LayerKind::Roles, _) => {
                format!("{target} is {label} of {}", self.end(from))
            }
            (LayerKind::ZeroAnaphora, Some(dropped)) => {
                let predicate = quoted(&opening(&self.text, word_at(&self.text, dropped.range())));
                format!("the {} of {predicate} is {target}", dropped.label)
            }
            _ => format!("{label} from {} to {target}", self.end(from)),
        }
    }

    fn link(&self, link: &Chain) -> String {
        let named: Vec<String> = link.spans.iter().take(2).map(|id| self.end(id)).collect();
        named.join(" is in one chain with ")
    }

    fn end(&self, id: &str) -> String {
        self.spans.get(id).map_or_else(|| id.into(), |span| self.name(span))
    }

    fn name(&self, span: &Span) -> String {
        let piece = span.morpheme.and_then(|number| {
            let mut words = self.backdrop.pieces.spans.iter().filter(|word| word.range() == span.range());
            words.find_map(|word| match word.morpheme {
                Some(part) => word.feature(FORM).filter(|_| part == number),
                None => Some(word.segments(MORPHEMES).get(usize::from(number))?.form.as_str()),
            })
        });
        let words = quoted(&opening(&self.text, word_at(&self.text, span.range())));
        match span.feature(FORM).or(piece) {
            Some(form) => format!("{} in {words}", quoted(form)),
            None if span.range().is_empty() => format!("the gap before {words}"),
            None => words,
        }
    }
}

/// Words that may run from right to left are isolated, so that they do not reorder the sentence around them.
fn quoted(words: &str) -> String {
    match words.contains(|letter| matches!(letter, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fefc}')) {
        true => format!("“\u{2068}{words}\u{2069}”"),
        false => format!("“{words}”"),
    }
}
