//! The detector, the ranker of antecedents and their extents, trained and run in turn.

use goldlens_model::vocabulary::{ANTECEDENT, REFERS_TO};
use goldlens_model::{Annotation, Arc, Document, Offset, Range, Span};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::REACH;
use super::antecedents::{Gap, Scene, Target};
use super::detector::{Detector, as_antecedent, as_predicate};
use super::extents::Extents;
use super::lessons::{Answer, Lesson, tokens_in, with_context};
use crate::coreference::edges::Edges;
use crate::coreference::passage::{Key, Passage, Phrase, common_forms, key};
use crate::coreference::ranking::{logistic, passes};
use crate::coreference::views::{Bases, Covered, part};
use crate::linear::{Classes, Trainer, Weights, best};
use crate::training::{Failure, Training};

/// The dropped words so far before the text that is asked for are restored too, since the next often follow them.
const RUN_UP: Offset = Offset(1000);
const LEAST_CHANCE: f32 = 0.35;
/// Antecedents over one word; well below what a layer allows.
const DEEPEST: u8 = 12;
const MOST_LABELS: usize = 8;
const MOST_REFERENTS: usize = 32;

#[derive(Serialize, Deserialize)]
pub struct Restorer {
    common: Vec<Key>,
    labels: Classes<String>,
    referents: Classes<String>,
    predicates: Detector,
    nominals: Detector,
    ranker: Weights,
    extents: Extents,
    edges: Edges,
}

/// A dropped word to resolve. One in the run-up has no span.
struct Question {
    predicate: usize,
    label: Key,
    span: Option<Span>,
    chance: f32,
}

fn promise(nominals: &Detector, passage: &Passage) -> Vec<f32> {
    (0..passage.terms.len()).map(|at| nominals.scores(&as_antecedent(passage, at))[0]).collect()
}

/// The earlier answers that it sees are its own latest, mistakes and all.
fn train_ranker(
    training: &mut Training,
    shares: std::ops::Range<f64>,
    lessons: &[Lesson],
    nominals: &Detector,
    referents: &[String],
) -> Result<Weights, Failure> {
    let (mut examples, mut states) = (Vec::new(), Vec::new());
    for (number, Lesson { passage, dropped, .. }) in lessons.iter().enumerate() {
        training.report(shares.start)?;
        let gaps =
            dropped.iter().map(|it| Gap { predicate: it.predicate, label: key(it.label), target: None });
        states.push((promise(nominals, passage), gaps.collect::<Vec<_>>()));
        examples.extend(dropped.iter().enumerate().filter_map(|(at, dropped)| {
            let right = match dropped.answer? {
                Answer::Referent(name) => Target::Referent(referents.iter().position(|it| it == name)?),
                Answer::Words(phrase, _) => Target::Word(passage.head_of(phrase)),
            };
            Some((number, at, right))
        }));
    }
    let mut trainer = Trainer::new(0.1);
    training.passes(shares, passes(examples.len(), 6000), &examples, |&(number, at, right), _| {
        let (promise, gaps) = &mut states[number];
        let scene = Scene { passage: &lessons[number].passage, promise, referents: referents.len() };
        let targets = scene.targets(gaps[at].predicate, &gaps[..at]);
        let ranking = scene.ranking(gaps[at], &gaps[..at], &targets);
        let chances = ranking.learn(&mut trainer, |choice| targets[choice] == right);
        gaps[at].target = targets.get(best(&chances)).copied();
    })?;
    Ok(trainer.finish())
}

impl Restorer {
    pub fn train(
        training: &mut Training,
        shares: std::ops::Range<f64>,
        covered: &[&Covered],
        bases: Bases,
    ) -> Result<Restorer, Failure> {
        let mut lessons = Vec::new();
        for covered in covered {
            training.report(shares.start)?;
            lessons.push(Lesson::of(covered, bases));
        }
        let common = common_forms(lessons.iter().map(|lesson| &lesson.passage));
        lessons.iter_mut().for_each(|lesson| lesson.passage.mark_common(&common));
        let dropped = || lessons.iter().flat_map(|lesson| &lesson.dropped);
        let labels = Classes::of(dropped().map(|dropped| dropped.label.to_owned()), MOST_LABELS);
        let names = dropped().filter_map(|dropped| match dropped.answer? {
            Answer::Referent(name) => Some(name.to_owned()),
            Answer::Words(..) => None,
        });
        let referents = Classes::of(names, MOST_REFERENTS);

        let (mut predicates, mut nominals) = (Vec::new(), Vec::new());
        for lesson @ Lesson { passage, covered, dropped } in &lessons {
            let mut heads: Vec<usize> =
                lesson.phrases().map(|(_, phrase, _)| passage.head_of(phrase)).collect();
            heads.sort_unstable();
            heads.dedup();
            for &at in covered {
                let here = dropped[dropped.partition_point(|it| it.predicate < at)..].iter();
                let here = here.take_while(|it| it.predicate == at);
                let yes = here.filter_map(|it| labels.iter().position(|label| label == it.label));
                predicates.push((passage, at, yes.collect()));
                nominals.extend(heads.binary_search(&at).is_err().then(|| (passage, at, Vec::new())));
            }
            nominals.extend(heads.into_iter().map(|at| (passage, at, vec![0])));
        }
        let predicates =
            Detector::train(training, part(&shares, 0.0, 0.4), as_predicate, labels.len(), &predicates)?;
        let nominals = Detector::train(training, part(&shares, 0.4, 0.5), as_antecedent, 1, &nominals)?;
        let ranker = train_ranker(training, part(&shares, 0.5, 0.9), &lessons, &nominals, &referents)?;
        let phrases = || lessons.iter().flat_map(Lesson::phrases);
        let examples: Vec<_> = phrases().map(|(passage, phrase, _)| (passage, phrase)).collect();
        let extents = Extents::train(training, part(&shares, 0.9, 0.98), &examples)?;
        let edges = Edges::train(training, part(&shares, 0.98, 1.0), phrases())?;
        Ok(Restorer { common, labels, referents, predicates, nominals, ranker, extents, edges })
    }

    /// In order: those that it finds, and in `within` the given ones instead, if there are any.
    fn questions(&self, passage: &Passage, within: Range, given: Option<&Annotation>) -> Vec<Question> {
        let end = if given.is_some() { within.start } else { within.end };
        let mut questions = Vec::new();
        for predicate in tokens_in(passage, &[Range { start: within.start - RUN_UP, end }]) {
            let start = passage.terms[predicate].range.start;
            let chances = self.predicates.scores(&as_predicate(passage, predicate)).into_iter().map(logistic);
            for (label, chance) in
                self.labels.iter().zip(chances).filter(|&(_, chance)| chance >= LEAST_CHANCE)
            {
                let span = (start >= within.start).then(|| Span::new(Range { start, end: start }, label));
                questions.push(Question { predicate, label: key(label), span, chance });
            }
        }
        let given = given.iter().flat_map(|given| &given.spans);
        let given = given.filter(|span| span.range().is_empty() && within.contains(span.range()));
        let mut given: Vec<_> = given.map(|span| (span.range(), span.morpheme, &span.label)).collect();
        given.sort();
        given.dedup();
        questions.extend(given.into_iter().filter_map(|(range, morpheme, label)| {
            let span = Some(Span { morpheme, ..Span::new(range, label) });
            Some(Question { predicate: passage.phrase_at(range)?.0, label: key(label), span, chance: 1.0 })
        }));
        questions
    }

    pub fn annotate(
        &self,
        document: &Document,
        within: Range,
        bases: Bases,
        given: Option<&Annotation>,
    ) -> Annotation {
        let mut passage = Passage::read(document, &with_context(&[within]), bases);
        passage.mark_common(&self.common);
        let (passage, promise) = (&passage, &promise(&self.nominals, &passage));
        let scene = Scene { passage, promise, referents: self.referents.len() };
        let (mut gaps, mut annotation) = (Vec::new(), Annotation::default());
        let (mut antecedents, mut depths) = (FxHashMap::default(), vec![0; passage.terms.len()]);
        for Question { predicate, label, span, chance } in self.questions(passage, within, given) {
            let (gap, targets) = (Gap { predicate, label, target: None }, scene.targets(predicate, &gaps));
            let chances = scene.ranking(gap, &gaps, &targets).probabilities(&self.ranker);
            let target = targets.get(best(&chances)).copied();
            gaps.push(Gap { target, ..gap });
            let Some((span, target)) = span.zip(target) else { continue };
            let chance = chance * chances[best(&chances)];
            let (to, chance) = match target {
                Target::Referent(number) => (self.referents[number].clone(), chance),
                Target::Word(head) => {
                    let (phrase, extent) = self.antecedent(passage, head, predicate, &depths);
                    let (range, cut) = self.edges.range_of(passage, phrase);
                    let at = *antecedents.entry(range).or_insert_with(|| {
                        depths[phrase.0..=phrase.1].iter_mut().for_each(|depth| *depth += 1);
                        add(&mut annotation, Span::new(range, ANTECEDENT))
                    });
                    let chance = chance * extent * cut;
                    let known = &mut annotation.spans[at].confidence;
                    *known = (*known).max(Some(f64::from(chance).into()));
                    (id(at), chance)
                }
            };
            let from = id(add(&mut annotation, Span { confidence: Some(f64::from(chance).into()), ..span }));
            annotation.arcs.push(Arc { from, to, label: REFERS_TO.into() });
        }
        annotation.sort();
        annotation
    }

    /// With the probability of its extent. A phrase out of reach, or under too many others, gives way to its head.
    fn antecedent(&self, passage: &Passage, head: usize, predicate: usize, depths: &[u8]) -> (Phrase, f32) {
        let (phrase, chance) = self.extents.around(passage, head);
        let from = passage.terms[passage.sentence_of(predicate).start].range.start - REACH;
        let has_room = depths[phrase.0..=phrase.1].iter().all(|&depth| depth < DEEPEST);
        match has_room && passage.range_of(phrase).start >= from {
            true => (phrase, chance),
            false => (passage.whole((head, head)), 1.0 - chance),
        }
    }
}

fn id(at: usize) -> String {
    format!("z{at}")
}

fn add(annotation: &mut Annotation, span: Span) -> usize {
    let at = annotation.spans.len();
    annotation.spans.push(Span { id: Some(id(at)), ..span });
    at
}
