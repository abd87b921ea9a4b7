//! Trains a model and scores it on the held-out gold. It blocks, and does no I/O of its own.

use std::collections::{BTreeMap, HashSet};

use goldlens_learn::{Failure, Knowledge, Model, ModelFile};
use goldlens_metrics::agreement::{Accuracy, Marking, RunningCounts, compare_with_reference};
use goldlens_metrics::measures::Measure;
use goldlens_model::{Annotation, Document, IndexedText, LayerKind, Schema};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::items::{counted_spans, items};
use super::pieces::{Piece, PieceUnit, add_layer};
use super::showing::fit_to_show;
use crate::export::JoinedUnits;

const MOST_LABELS: usize = 60;
/// A first training also learns from these fractions of its gold, which costs a third more.
const SMALLER: [usize; 3] = [4, 16, 64];
const FEWEST_UNITS_OF_A_POINT: u64 = 20;
/// Of the time for one model, the share that scoring it takes.
const SCORING: f64 = 0.1;

/// How a model did on gold that it had not learnt from, with its suggestions as annotators would get them.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ModelScore {
    /// By the layer's headline measure, from 0 to 1.
    pub value: f64,
    /// The 95% interval, where there are enough units for one.
    pub interval: Option<[f64; 2]>,
    pub held_out_units: u64,
    pub held_out_items: u64,
    /// The 60 commonest labels, tags, senses, relations or roles.
    pub labels: Vec<HeldOutLabel>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct HeldOutLabel {
    pub label: String,
    pub gold: u64,
    pub predicted: u64,
    pub right: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct LearningPoint {
    pub learnt_units: u64,
    pub score: f64,
    pub interval: Option<[f64; 2]>,
}

/// Gold, ready to be learnt from.
pub(super) struct Lesson<'a> {
    schema: &'a Schema,
    knowledge: &'a Knowledge,
    documents: Vec<Document>,
    /// For each document, how many of its units are learnt, and those that are held out.
    units: Vec<(u64, Vec<PieceUnit>)>,
}

impl<'a> Lesson<'a> {
    pub fn new(
        schema: &'a Schema,
        knowledge: &'a Knowledge,
        pieces: Vec<Piece>,
        held_out: &HashSet<i64>,
    ) -> Self {
        let (documents, units) = (pieces.into_iter())
            .map(|Piece { mut document, units, .. }| {
                let (held, learnt): (Vec<_>, Vec<_>) =
                    units.into_iter().partition(|unit| held_out.contains(&unit.id));
                let (count, mut joined) = (learnt.len() as u64, JoinedUnits::default());
                for PieceUnit { range, mut gold, .. } in learnt {
                    if schema.kind == LayerKind::Entities {
                        gold = Annotation::of_spans(
                            counted_spans(schema.style, &gold).into_iter().cloned().collect(),
                        );
                    }
                    joined.add(range, gold);
                }
                add_layer(&mut document, schema.kind, joined);
                (document, (count, held))
            })
            .unzip();
        Lesson { schema, knowledge, documents, units }
    }

    /// The model, its score, and the points of the learning curve, of which its own is the last.
    pub fn learn(
        mut self,
        name: &str,
        seed: u64,
        wants_smaller: bool,
        progress: &mut dyn FnMut(f64) -> bool,
    ) -> Result<(ModelFile, ModelScore, Vec<LearningPoint>), Failure> {
        let all = self.documents.len();
        let mut smaller = SMALLER.map(|fraction| all / fraction).to_vec();
        smaller.retain(|size| wants_smaller && self.learnt_in(*size) >= FEWEST_UNITS_OF_A_POINT);
        let (whole, mut done, mut curve) = ((all + smaller.iter().sum::<usize>()) as f64, 0.0, Vec::new());
        let mut learn_from = |size: usize| {
            let mut report = |share: f64| progress((done + share * size as f64) / whole);
            let (layer, documents) = ((name, self.schema.kind), &mut self.documents[..size]);
            let file = ModelFile::train(layer, documents, self.knowledge, seed, &mut |_, share| {
                report(share * (1.0 - SCORING))
            })?;
            let score = self.score(&file.model, &mut |share| report(1.0 - SCORING + share * SCORING))?;
            done += size as f64;
            curve.insert(
                0,
                LearningPoint {
                    learnt_units: self.learnt_in(size),
                    score: score.value,
                    interval: score.interval,
                },
            );
            Ok((file, score))
        };
        // The whole goes first, since a training takes the layers that it does not read out of its documents.
        let (file, score) = learn_from(all)?;
        for size in smaller {
            // A small part may hold nothing to learn from.
            if let Err(Failure::Stopped) = learn_from(size) {
                return Err(Failure::Stopped);
            }
        }
        Ok((file, score, curve))
    }

    fn learnt_in(&self, documents: usize) -> u64 {
        self.units[..documents].iter().map(|(learnt, _)| learnt).sum()
    }

    fn score(&self, model: &Model, progress: &mut dyn FnMut(f64) -> bool) -> Result<ModelScore, Failure> {
        let (schema, measure) = (self.schema, Measure::headline(self.schema));
        let id_of =
            |name: &str| schema.labels.iter().find(|label| label.name == name).map_or(0, |label| label.id);
        let (mut counts, mut labels) = (RunningCounts::default(), BTreeMap::<String, HeldOutLabel>::new());
        for (position, (document, (_, held))) in self.documents.iter().zip(&self.units).enumerate() {
            let text = IndexedText::new(&document.text);
            for PieceUnit { id, range, gold } in held {
                if !progress(position as f64 / self.documents.len() as f64) {
                    return Err(Failure::Stopped);
                }
                let shown =
                    fit_to_show(schema, &text, *range, model.predict(document, *range, self.knowledge)?);
                let [offered, wanted] = [&shown, gold].map(|side| Marking::new(side, schema.style, id_of));
                let of_spans = compare_with_reference(id.cast_unsigned(), &offered, &wanted);
                counts.add(&match measure {
                    Some(_) => of_spans.with_layer(id.cast_unsigned(), schema, &shown, gold),
                    None => of_spans,
                });
                for item in items(schema, [gold, &shown]) {
                    if let Some(label) = item.labels[0] {
                        let counted = labels.entry(label.into()).or_default();
                        counted.gold += 1;
                        counted.right += u64::from(item.is_same);
                    }
                    if let Some(label) = item.labels[1] {
                        labels.entry(label.into()).or_default().predicted += 1;
                    }
                }
            }
        }
        let accuracy = Accuracy::new(schema, &counts.total());
        let figure = if measure.is_some_and(Measure::is_accuracy) { accuracy.recall } else { accuracy.f1 };
        let mut labels: Vec<_> =
            labels.into_iter().map(|(label, counted)| HeldOutLabel { label, ..counted }).collect();
        let held_out_items = labels.iter().map(|label| label.gold).sum();
        labels.sort_by_key(|label| std::cmp::Reverse(label.gold));
        labels.truncate(MOST_LABELS);
        Ok(ModelScore {
            value: figure.value.unwrap_or(0.0),
            interval: figure.interval,
            held_out_units: self.units.iter().map(|(_, held)| held.len() as u64).sum(),
            held_out_items,
            labels,
        })
    }
}
