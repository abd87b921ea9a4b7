//! The errors behind a layer's own measures, from the choices that those compare.

use std::collections::HashMap;

use goldlens_model::vocabulary::{MORPHEMES, PREDICATE};
use goldlens_model::{Annotation, Feature, Schema, Segment, Span};

use super::{Listing, MistakeKind};
use crate::measures::{
    Choice, Facet, Measure, Pick, Standing, answers, composed, pair_closest, place, score_choices,
};

impl Listing<'_> {
    pub(super) fn of_layer(&mut self, schema: &Schema, measure: Measure, sides: [&Annotation; 2]) {
        use Measure::*;
        let facet = match measure {
            Tags if self.label.is_some() => Facet::Tags,
            Words | Segmentation | Tags | Morphemes | Predicates => return self.of_words(measure, sides),
            Feature(position) => return self.of_feature(&schema.features[usize::from(position)].name, sides),
            Accuracy | Senses => Facet::Senses,
            Detection | Antecedent => Facet::Referents,
            Uas | Las | LasSubtypes => Facet::Relations,
            ArgumentIdentification | ArgumentClassification => Facet::Roles,
            UnlabelledArcs | LabelledArcs => Facet::Arcs,
            Mention | Muc | BCubed | CeafM | CeafE | Blanc | Links | NonLinks | Lea | Conll => {
                Facet::Chaining
            }
        };
        let subtyped: [HashMap<&str, &str>; 2] = sides.map(|side| {
            let arcs = side.arcs.iter().filter(|_| measure == LasSubtypes);
            arcs.map(|arc| (arc.to.as_str(), arc.label.as_str())).collect()
        });
        let mut visit = |Choice { facet: found, picks, partners_differ }: Choice| {
            if found != facet
                || self.label.is_some_and(|only| picks.iter().flatten().all(|it| it.value != only))
            {
                return;
            }
            let value =
                |side: usize, pick: Pick| match pick.span.id.as_deref().and_then(|id| subtyped[side].get(id))
                {
                    Some(label) => label.to_string(),
                    None if facet == Facet::Senses => Vec::from_iter(answers(pick.span)).join(" "),
                    None => pick.value.into(),
                };
            let values = [0, 1].map(|side| picks[side].map(|pick| value(side, pick)));
            let differs = values[0] != values[1];
            let kind = match (measure, picks) {
                (Accuracy, [None, _]) => None,
                (Muc, [Some(alone), None] | [None, Some(alone)]) if alone.value == "singleton" => None,
                (_, [None, _] | [_, None]) => Some(MistakeKind::Missed),
                (Accuracy | Senses, [Some(gold), Some(run)]) => {
                    let is_accepted =
                        |given| answers(gold.span).any(|known| composed(known) == composed(given));
                    (!answers(run.span).all(is_accepted)).then_some(MistakeKind::Sense)
                }
                (Mention | Detection | ArgumentIdentification | UnlabelledArcs, _) => None,
                (Uas | Las | LasSubtypes, _) if partners_differ => Some(MistakeKind::Head),
                (Las | LasSubtypes | LabelledArcs, _) => differs.then_some(MistakeKind::Relation),
                (Tags, _) => differs.then_some(MistakeKind::Tag),
                (ArgumentClassification, _) => differs.then_some(MistakeKind::Role),
                (Antecedent, _) => partners_differ.then_some(MistakeKind::Antecedent),
                _ => partners_differ.then_some(MistakeKind::Chain),
            };
            if let Some(kind) = kind {
                let said = |side: usize| {
                    Some(self.said(picks[side]?.span, values[side].as_ref()?, picks[side]?.partner))
                };
                self.add(kind, [said(0), said(1)]);
            }
        };
        score_choices(schema, Standing::Key, sides, &mut visit);
    }

    fn of_words(&mut self, measure: Measure, sides: [&Annotation; 2]) {
        let counts = |span: &&Span| measure != Measure::Predicates || span.label == PREDICATE;
        let visit = |pair: [Option<&Span>; 2]| {
            let [gold, run] = pair.map(|word| word.map_or(&[][..], |word| word.segments(MORPHEMES)));
            let forms_differ =
                gold.iter().map(|it| composed(&it.form)).ne(run.iter().map(|it| composed(&it.form)));
            let tags_differ = gold.iter().map(|it| &it.tag).ne(run.iter().map(|it| &it.tag));
            let kind = match measure {
                _ if pair.contains(&None) => MistakeKind::Missed,
                Measure::Segmentation | Measure::Morphemes if forms_differ => MistakeKind::Segmentation,
                Measure::Tags | Measure::Morphemes if tags_differ => MistakeKind::Tag,
                _ => return,
            };
            self.add(
                kind,
                pair.map(|word| word.map(|word| self.said(word, &spelt(word.segments(MORPHEMES)), None))),
            );
        };
        pair_closest(
            sides.map(|side| side.spans.iter().filter(counts).collect()),
            |span| place(span),
            |_| (),
            visit,
        );
    }

    fn of_feature<'a>(&mut self, name: &str, sides: [&'a Annotation; 2]) {
        let visit = |pair: [Option<&Span>; 2]| {
            let [Some(gold), Some(run)] = pair else { return };
            let values = [gold, run].map(|span| match span.features.get(name) {
                Some(Feature::Text(text)) => composed(text).into_owned(),
                Some(Feature::Segments(segments)) => composed(&spelt(segments)).into_owned(),
                None => String::new(),
            });
            if values[0] != values[1] {
                let said = [self.said(gold, &values[0], None), self.said(run, &values[1], None)];
                self.add(MistakeKind::Feature, said.map(Some));
            }
        };
        let sides = sides.map(|side| side.spans.iter().collect());
        pair_closest(sides, |span: &&'a Span| (place(span), &span.label), |span| &span.features, visit);
    }
}

/// As in `하/VV+았/EP`.
fn spelt(segments: &[Segment]) -> String {
    Vec::from_iter(segments.iter().map(|Segment { form, tag }| format!("{form}/{tag}"))).join("+")
}
