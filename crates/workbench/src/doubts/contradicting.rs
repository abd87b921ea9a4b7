//! Which of the differences between a model and the gold are confident contradictions.

use std::collections::BTreeMap;

use goldlens_model::vocabulary::{FORM, OTHER_SENSES, SENSE};
use goldlens_model::{Annotation, Confidence, Dispute, FeatureKind, Schema, Span, Subject, diff};

const CONFIDENT: f64 = 0.9;

/// Both sides, with only what they are compared in, and with label names.
pub(super) struct Sides {
    pub model: Annotation,
    pub gold: Annotation,
}

/// Links are the linker's matter, and parts the lenses'.
pub(super) fn unlinked(mut annotation: Annotation) -> Annotation {
    for span in &mut annotation.spans {
        span.set_link(None);
        (span.other_links, span.parts) = (Vec::new(), None);
    }
    annotation
}

impl Sides {
    pub fn new(schema: &Schema, model: &Annotation, gold: &Annotation) -> Sides {
        let [mut model, mut gold] = [model, gold].map(|side| unlinked(side.clone()));
        // Free text that is not asked for, such as a lemma, describes a choice and is none.
        let is_choice = |name: &str| {
            [FORM, SENSE].contains(&name)
                || schema.feature(name).is_some_and(|spec| spec.required || spec.kind != FeatureKind::Text)
        };
        let place = |span: &Span| (span.range(), span.morpheme, span.label.clone());
        let twins: BTreeMap<_, usize> = gold.spans.iter().map(place).zip(0..).collect();
        for own in &mut model.spans {
            let Some(twin) = twins.get(&place(own)).map(|at| &mut gold.spans[*at]) else { continue };
            if own.feature(SENSE).is_some_and(|sense| also_accepts(twin, sense)) {
                own.features.remove(SENSE);
            }
            own.features.retain(|name, _| is_choice(name) && twin.features.contains_key(name));
            twin.features.retain(|name, _| own.features.contains_key(name));
        }
        Sides { model, gold }
    }

    /// For each dispute of `diff` with the model first: the model's confidence, if it is a contradiction.
    pub fn verdicts(&self, schema: &Schema) -> Vec<Option<Confidence>> {
        let found = diff(schema, &[self.model.clone(), self.gold.clone()]);
        let spans = found.anchor(schema, &self.model).spans.into_iter();
        let sure: BTreeMap<String, Confidence> =
            spans.filter_map(|span| span.id.zip(span.confidence)).collect();
        let verdicts = found.disputes.iter().map(|dispute| confidence(schema, dispute, &sure));
        verdicts.map(|verdict| verdict.filter(|sure| f64::from(*sure) >= CONFIDENT)).collect()
    }
}

fn also_accepts(gold: &Span, sense: &str) -> bool {
    gold.feature(OTHER_SENSES).is_some_and(|others| others.split_whitespace().any(|other| other == sense))
}

/// `None` where the model asserts nothing that the gold lacks. A span's confidence covers what attaches it.
fn confidence(schema: &Schema, dispute: &Dispute, sure: &BTreeMap<String, Confidence>) -> Option<Confidence> {
    let (own, gold) = (&dispute.options[0], &dispute.options[1]);
    let weakest = |ids: Vec<&String>| ids.into_iter().filter_map(|id| sure.get(id).copied()).min();
    match &dispute.subject {
        Subject::Spans => {
            let is_in_gold = |span: &Span| {
                let is_same = |other: &Span| {
                    other.is_at(span) && (&other.label, &other.features) == (&span.label, &span.features)
                };
                gold.spans.iter().any(is_same)
            };
            let asserted =
                own.spans.iter().filter(|span| !schema.constraints.is_attached(span) && !is_in_gold(span));
            asserted.filter_map(|span| span.confidence).max()
        }
        Subject::Mentions(block) => weakest(block.iter().chain(&own.chains.first()?.spans).collect()),
        Subject::ArcsInto(id) | Subject::ArcsFrom(id) => own.arcs.first().and(sure.get(id).copied()),
        Subject::ArcsOver(..) | Subject::ArcsBetween(..) => {
            own.arcs.iter().filter_map(|arc| weakest(vec![&arc.from, &arc.to])).max()
        }
    }
}

#[cfg(test)]
mod tests;
