//! The choice among a place's candidates. One more option stands for a sense that none of them is.

use super::context::{clues, collocations, frame, stems_around};
use super::glosses::{overlaps, stems};
use super::memory::{Candidate, Memory, Source, keys};
use super::places::{Passage, Place, key};
use crate::linear::{Feature, Scorer, Trainer, feature, hash, join, softmax};
use crate::morphology::lexicon::{Fold, band, share};
use crate::morphology::thin;

pub struct Choice {
    clues: Vec<Feature>,
    /// One for each candidate, and then the one for none of them.
    options: Vec<Alternative>,
}

struct Alternative {
    /// What the clues are joined with, for a sense that is known well enough to have weights.
    sense: Option<Feature>,
    features: Vec<Feature>,
    /// Where learning starts from, so that an inventory helps even a model that was trained without one.
    prior: f32,
}

impl Choice {
    pub fn new(
        passage: &Passage,
        place: &Place,
        candidates: &[Candidate],
        memory: &Memory,
        fold: Fold,
    ) -> Choice {
        let (collocations, frame) = (collocations(passage, place), frame(passage, place));
        let context = match place.entries {
            [] => Vec::new(),
            _ => stems_around(passage, place, memory, fold),
        };
        let senses = || candidates.iter().map(|candidate| candidate.offered.map(|(_, _, sense)| sense));
        let glosses = senses().map(|sense| sense.iter().flat_map(|it| stems(&it.gloss)).collect());
        let examples = senses().map(|sense| {
            sense.iter().flat_map(|it| it.examples.iter().take(8)).flat_map(|it| stems(it)).collect()
        });
        let [glosses, examples] =
            [glosses.collect::<Vec<_>>(), examples.collect()].map(|texts| overlaps(&texts, &context));
        let next = passage.words[place.words.end..].iter().take(3);
        let next: Vec<Feature> = next.flat_map(|word| stems(word.form)).collect();
        let in_form: u32 = candidates.iter().map(|candidate| candidate.times[0]).sum();
        let in_all: u32 = candidates.iter().map(|candidate| candidate.times[1]).sum();
        let is_offered = !place.entries.is_empty();

        let alternative = |(at, candidate): (usize, &Candidate)| {
            let Candidate { answer, source, times: [with_form, times], offered } = candidate;
            let (sense, lemma, pos, source) =
                (hash(&answer.sense), key(&answer.lemma), hash(&answer.pos), *source as u8);
            let rivals =
                candidates.iter().filter(|it| it.answer.lemma == answer.lemma && it.answer.pos == answer.pos);
            let in_entry: u32 = rivals.map(|rival| rival.times[1]).sum();
            // A name such as take_off.01 holds a word that should follow.
            let mut further = stems(&answer.sense).skip(stems(&lemma).count()).peekable();
            let particle = further
                .peek()
                .is_some()
                .then(|| further.find_map(|it| next.iter().position(|word| *word == it)));
            let particle = particle.map_or(0, |found| found.map_or(1, |distance| 2 + distance.min(1)));
            let pattern = answer.pattern().map_or(u64::from(source), hash);
            let mut features = vec![
                feature!(100, source, band(in_entry), is_offered, offered.is_some()),
                feature!(101, share((*times, in_entry)), band(in_entry)),
                feature!(102, share((*with_form, in_form)), band(in_form)),
                feature!(103, source, band(*times), lemma == place.lemma),
                feature!(104, particle),
                feature!(105, pattern, source, band(in_all)),
            ];
            features.extend(frame.iter().map(|&clue| feature!(106, pos, clue)));
            features.extend(frame.iter().filter(|_| !is_offered).map(|&clue| feature!(107, pattern, clue)));
            for (kind, collocation) in collocations.into_iter().enumerate() {
                let seen = memory.lexicon.times(
                    feature!(keys::SENSES_IN_CONTEXT, hash(&lemma), collocation),
                    sense,
                    fold,
                );
                features.extend(
                    (seen.1 > 0).then(|| feature!(108, kind, share(seen).div_ceil(2), band(seen.1).min(2))),
                );
            }
            let mut prior = 0.5 * (1.0 + *times as f32).ln();
            if let Some((entry, order, _)) = *offered {
                let steps = |overlap: f32| (3.0 * overlap).min(5.0) as u8;
                features.extend([
                    feature!(110, band(order as u32), band(in_entry).min(2)),
                    feature!(111, entry.min(3), place.tag == hash("")),
                    feature!(112, steps(glosses[at])),
                    feature!(113, steps(examples[at])),
                ]);
                let overlap = (glosses[at] + examples[at]).min(3.0);
                prior += 2.0 - (1.0 + order as f32).ln() - 0.2 * entry as f32 + 0.6 * overlap;
            }
            let has_weights = matches!(candidate.source, Source::Training | Source::Inventory);
            Alternative { sense: has_weights.then_some(sense), features, prior }
        };
        let mut options: Vec<Alternative> = candidates.iter().enumerate().map(alternative).collect();
        let features = vec![
            feature!(120, band(in_all), is_offered),
            feature!(121, band(in_form), is_offered),
            feature!(122, place.tag, in_all > 0, is_offered),
        ];
        options.push(Alternative { sense: None, features, prior: 0.0 });
        Choice { clues: clues(passage, place), options }
    }

    pub fn size(&self) -> usize {
        self.clues.len() + self.options.iter().map(|option| option.features.len() + 6).sum::<usize>()
    }

    pub fn scores(&self, scorer: &impl Scorer) -> Vec<f32> {
        self.options.iter().map(|option| option.prior + scorer.score(&option.with(&self.clues))).collect()
    }

    /// `is_right` has a value for each option, and one at least is true.
    pub fn learn(&self, trainer: &mut Trainer, is_right: &[bool], salt: &mut u64) {
        let mut clues = self.clues.clone();
        thin(&mut clues, salt, 0.3);
        let features: Vec<Vec<Feature>> = self.options.iter().map(|option| option.with(&clues)).collect();
        let scores =
            self.options.iter().zip(&features).map(|(option, own)| option.prior + trainer.score(own));
        let mut given: Vec<f32> = scores.collect();
        let only_right = |(&score, &is_right)| if is_right { score } else { f32::NEG_INFINITY };
        let mut wanted: Vec<f32> = given.iter().zip(is_right).map(only_right).collect();
        softmax(&mut given);
        softmax(&mut wanted);
        for ((features, wanted), given) in features.iter().zip(wanted).zip(given) {
            trainer.update(features, [(0, wanted - given)]);
        }
        trainer.step();
    }
}

impl Alternative {
    fn with(&self, clues: &[Feature]) -> Vec<Feature> {
        let own = self.sense.iter().flat_map(|&sense| clues.iter().map(move |&clue| join(sense, clue)));
        self.features.iter().copied().chain(own).collect()
    }
}
