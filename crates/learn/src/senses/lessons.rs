//! Goes through the gold: twice to remember it, and once more to learn from it.

use goldlens_model::vocabulary::{OTHER_SENSES, SENSE};
use goldlens_model::{IndexedText, LayerKind, Span};
use rand::seq::SliceRandom;
use rustc_hash::FxHashSet;

use super::choice::Choice;
use super::context::mark_keys;
use super::memory::Memory;
use super::places::{Passage, Place};
use super::{Senses, offers, targets};
use crate::linear::{Feature, Trainer};
use crate::morphology::lexicon::Fold;
use crate::sentences::{Depth, covered};
use crate::training::{Failure, Training};

/// Features that are held at once. More gold than that is learnt in batches.
const BATCH: usize = 16_000_000;

struct Lessons {
    targets: Vec<(Vec<Feature>, bool)>,
    choices: Vec<(Choice, Vec<bool>)>,
    size: usize,
    /// For whether a place gets a sense, and for which.
    trainers: [Trainer; 2],
    share_done: f64,
}

pub fn learn(training: &mut Training) -> Result<Senses, Failure> {
    let mut memory = Memory::default();
    read(training, false, |training, passage, marked, fold, share| {
        memory.remember(passage, marked, fold);
        training.report(0.05 * share)
    })?;
    memory.settle();
    read(training, false, |training, passage, marked, fold, share| {
        let is_marked = marks(marked);
        for place in passage.places(|name| memory.is_phrase(name, Fold::NEW_TEXT)) {
            for key in mark_keys(passage, &place) {
                memory.lexicon.add(key, is_marked(&place).into(), fold);
            }
        }
        training.report(0.05 + 0.05 * share)
    })?;
    let trainers = [0.1, 0.04].map(Trainer::new);
    let mut lessons =
        Lessons { targets: Vec::new(), choices: Vec::new(), size: 0, trainers, share_done: 0.1 };
    let has_inventory = training.knowledge.senses.is_some();
    read(training, true, |training, passage, marked, fold, share| {
        let is_marked = marks(marked);
        for (place, features) in targets(passage, &memory, fold) {
            lessons.size += features.len();
            lessons.targets.push((features, is_marked(&place)));
        }
        for (place, span) in marked {
            let candidates = memory.candidates(place, fold, has_inventory);
            let others = span.feature(OTHER_SENSES).unwrap_or_default().split_whitespace();
            let accepted: Vec<&str> = span.feature(SENSE).into_iter().chain(others).collect();
            let mut is_right: Vec<bool> =
                candidates.iter().map(|it| accepted.contains(&&*it.answer.sense)).collect();
            is_right.push(!is_right.contains(&true));
            let choice = Choice::new(passage, place, &candidates, &memory, fold);
            lessons.size += choice.size();
            lessons.choices.push((choice, is_right));
        }
        match lessons.size < BATCH {
            true => training.report(lessons.share_done),
            false => lessons.take(training, 0.1 + 0.9 * share),
        }
    })?;
    lessons.take(training, 1.0)?;
    let [targets, senses] = lessons.trainers.map(Trainer::finish);
    Ok(Senses { memory, targets, senses })
}

impl Lessons {
    fn take(&mut self, training: &mut Training, share: f64) -> Result<(), Failure> {
        let ([of_targets, of_senses], mut salt) = (&mut self.trainers, training.seed);
        let middle = self.share_done.midpoint(share);
        let passes = |examples: usize| (400_000 / examples.max(1)).clamp(2, 4);
        training.passes(
            self.share_done..middle,
            passes(self.targets.len()),
            &self.targets,
            |(features, is_marked), _| {
                of_targets.learn_rank(&[&features[..], &[]], |option| (option == 0) == *is_marked);
                of_targets.step();
            },
        )?;
        training.passes(
            middle..share,
            passes(self.choices.len()),
            &self.choices,
            |(choice, is_right), _| {
                choice.learn(of_senses, is_right, &mut salt);
            },
        )?;
        (self.targets, self.choices, self.size, self.share_done) = (Vec::new(), Vec::new(), 0, share);
        Ok(())
    }
}

fn marks(marked: &[(Place, &Span)]) -> impl Fn(&Place) -> bool + use<> {
    let marks: FxHashSet<_> =
        marked.iter().map(|(_, span)| (span.start.0, span.end.0, span.morpheme)).collect();
    move |place| marks.contains(&(place.range.start.0, place.range.end.0, place.morpheme))
}

/// Visits each covered sentence with its senses, its fold and the share that has been read.
fn read(
    training: &mut Training,
    asks_inventory: bool,
    mut visit: impl FnMut(&mut Training, &Passage, &[(Place, &Span)], Fold, f64) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let mut documents: Vec<_> = training.documents.iter().collect();
    documents.shuffle(&mut training.random());
    let count = |document| covered(document, LayerKind::Senses, Depth::Tokens).len();
    let (all, mut done): (usize, _) = (documents.iter().copied().map(count).sum(), 0);
    for document in documents {
        let sentences = covered(document, LayerKind::Senses, Depth::Morphology);
        let Some(layer) = document.layers.get(LayerKind::Senses.name()) else { continue };
        let offers =
            if asks_inventory { offers(document, &sentences, training.knowledge) } else { Vec::new() };
        let mut spans: Vec<&Span> = layer.annotation.spans.iter().collect();
        spans.retain(|span| span.feature(SENSE).is_some_and(|sense| !sense.is_empty()));
        spans.sort_by_key(|span| span.start);
        let text = IndexedText::new(&document.text);
        for sentence in &sentences {
            let passage = Passage::new(sentence, &text, &offers);
            let from = spans.partition_point(|span| span.start < sentence.range.start);
            let own = spans[from..].iter().take_while(|span| span.start < sentence.range.end);
            let marked: Vec<_> = own
                .filter(|span| span.end <= sentence.range.end)
                .filter_map(|&span| Some((passage.place(span.range(), span.morpheme)?, span)))
                .collect();
            let all = all.max(done + 1);
            visit(training, &passage, &marked, Fold::of(done, all), done as f64 / all as f64)?;
            done += 1;
        }
    }
    Ok(())
}
