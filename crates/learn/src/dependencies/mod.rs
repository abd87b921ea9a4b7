//! Learns dependencies. A beam search builds the tree, and a classifier then labels its arcs. The learner of roles
//! shares the way in which words and trees are read.

mod beam;
mod calibration;
pub(crate) mod fitting;
pub(crate) mod reader;
mod relations;
#[cfg(test)]
pub(crate) mod samples;
mod stack;
#[cfg(test)]
mod tests;
pub(crate) mod traits;
pub(crate) mod tree;

use goldlens_model::vocabulary::{ROOT, WORD};
use goldlens_model::{Annotation, Arc, Document, LayerKind, Range, Span};
use rand::Rng;
use serde::{Deserialize, Serialize};

use self::beam::Choice;
use self::calibration::{Calibration, Evidence, held_out};
use self::fitting::{Sparing, part, passes};
use self::reader::Reader;
use self::relations::Relations;
use self::traits::{Line, NOWHERE, offset};
use self::tree::Tree;
use crate::linear::{LaneWeights, Trainer, Weights, feature, hash};
use crate::sentences::{Depth, Word, covered, sentences};
use crate::training::{Failure, Knowledge, Learner, Training};

const LEAST_WEIGHT: f32 = 0.03;

#[derive(Serialize, Deserialize)]
pub struct Dependencies {
    reader: Reader,
    relations: Relations,
    moves: LaneWeights<3>,
    labels: Weights,
    calibration: Calibration,
}

struct Attachment<'a> {
    head: Option<usize>,
    relation: &'a str,
    evidence: Evidence,
}

struct Trainers<'a> {
    moves: Sparing<3>,
    labels: Trainer,
    relations: &'a Relations,
    words: usize,
}

impl Learner for Dependencies {
    fn train(training: &mut Training) -> Result<Self, Failure> {
        let documents = training.documents.iter();
        let mut gold: Vec<_> = documents
            .flat_map(|document| covered(document, LayerKind::Dependencies, Depth::Dependencies))
            .collect();
        gold.retain(|sentence| sentence.words.iter().any(|word| word.attachment.is_some()));
        let words = gold.iter().map(|sentence| sentence.words.len()).sum();
        let is_held_out = held_out(gold.len(), words);
        let (reader, lines) = Reader::train(training, 0.0..0.1, &gold, |place| !is_held_out(place))?;
        let relations = Relations::of(&gold);
        let all: Vec<_> =
            lines.iter().zip(&gold).map(|(line, sentence)| (line, &sentence.words[..])).collect();
        let chosen = |held: bool| (0..all.len()).filter(move |&at| is_held_out(at) == held).map(|at| all[at]);

        let mut trainers = Trainers {
            moves: Sparing::new(0.08, 2, words),
            labels: Trainer::sparing(0.1, 0.1),
            relations: &relations,
            words,
        };
        trainers.learn(training, 0.1..0.3, &chosen(false).collect::<Vec<_>>(), [1, 1])?;
        let mut record = Vec::new();
        for (line, words) in chosen(true) {
            training.report(0.3)?;
            for line in [line].into_iter().chain(&reader.read_bare(words)) {
                let weights = (trainers.moves.trainer.weights(), trainers.labels.weights());
                record.extend(parse(weights, &relations, line).into_iter().zip(words).filter_map(
                    |(it, word)| Some((it.evidence, word.attachment? == (it.head, it.relation))),
                ));
            }
        }
        let calibration = Calibration::train(training, 0.3, &record, words)?;
        trainers.learn(training, 0.3..1.0, &all, [3, 2])?;
        let moves = trainers.moves.trainer.finish_above(LEAST_WEIGHT);
        let labels = trainers.labels.finish_above(LEAST_WEIGHT);
        Ok(Dependencies { reader, relations, moves, labels, calibration })
    }

    fn predict(&self, document: &Document, within: Range, _: &Knowledge) -> Result<Annotation, Failure> {
        let mut annotation = Annotation::default();
        for sentence in sentences(document, &[within], Depth::Morphology) {
            let attachments =
                parse((&self.moves, &self.labels), &self.relations, &self.reader.read(&sentence.words));
            let earlier = annotation.spans.len();
            let id = |place: usize| format!("w{}", earlier + place + 1);
            for (place, (word, attachment)) in sentence.words.iter().zip(attachments).enumerate() {
                let confidence = Some(f64::from(self.calibration.chance(&attachment.evidence)).into());
                annotation.spans.push(Span { id: Some(id(place)), confidence, ..word.span(WORD) });
                let from = attachment.head.map_or_else(|| ROOT.into(), id);
                annotation.arcs.push(Arc { from, to: id(place), label: attachment.relation.into() });
            }
        }
        Ok(annotation)
    }
}

impl Trainers<'_> {
    /// `usual` are the passes for the moves and the relations.
    fn learn(
        &mut self,
        training: &mut Training,
        shares: std::ops::Range<f64>,
        examples: &[(&Line, &[Word])],
        usual: [usize; 2],
    ) -> Result<(), Failure> {
        let [moves, labels] = usual.map(|usual| passes(self.words, usual));
        let mut random = training.random();
        training.passes(shares.start..part(&shares, 8, 10).end, moves, examples, |(line, words), _| {
            let tree = Tree::of(words);
            if tree.is_whole() {
                beam::learn(&mut self.moves, line, &tree.lifted(), random.next_u64());
            }
        })?;
        training.passes(part(&shares, 9, 10), labels, examples, |(line, words), _| {
            self.relations.learn(&mut self.labels, line, words);
        })
    }
}

fn parse<'a>(
    (moves, labels): (&LaneWeights<3>, &Weights),
    relations: &'a Relations,
    line: &Line,
) -> Vec<Attachment<'a>> {
    let found = beam::parse(moves, line);
    let tree = Tree::new(found.iter().map(|choice| choice.head).collect());
    let attach = |(word, Choice { head, at_end, on_way }): (usize, Choice)| {
        let (relation, fit) = relations.choose(labels, line, &tree, word);
        let above = head.unwrap_or(NOWHERE);
        let [own_tag, head_tag] = [word, above].map(|place| 1.0 - line.at(place).doubt);
        let of_head = found.get(above).map_or(1.0, |choice| choice.at_end);
        let evidence = Evidence::new(
            (at_end + on_way) / 2.0 * fit,
            &[at_end, on_way, fit, own_tag, head_tag, of_head],
            vec![
                feature!(1, hash(relation)),
                feature!(2, offset(word, above)),
                feature!(3, line.at(word).is_analysed),
                feature!(4, line.at(word).tag, line.at(above).tag),
                feature!(5, offset(0, found.len())),
            ],
        );
        Attachment { head, relation, evidence }
    };
    found.iter().copied().enumerate().map(attach).collect()
}
