//! Gives each word its tags, from left to right.
//!
//! It chooses among the sets of tags that were seen together. A set's score is the sum of its parts', so that a
//! rare one learns from those that share its case or its part of speech.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::lexicon::{Fold, Lexicon, band};
use super::spelling::Spelling;
use super::{Analysis, LEAST_WEIGHT, passes, thin};
use crate::linear::{Classes, Feature, Scorer, Trainer, Weights, best, feature, hash, join, softmax};
use crate::training::{Failure, Training};

const MOST_SETS: usize = 2000;
/// Scores are divided by this, since they are surer than new text bears out.
const TEMPERATURE: f32 = 1.2;

/// Empty where a word has none.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Tags {
    /// The tag of a whole word's one segment. Morphemes have theirs from the splitter.
    pub whole: String,
    pub upos: String,
    pub xpos: String,
    pub feats: String,
}

#[derive(Serialize, Deserialize)]
pub struct Tagger {
    /// Those of words made of morphemes, and those of whole words.
    sets: [Vec<Set>; 2],
    parts: usize,
    lexicon: Lexicon,
    weights: Weights,
}

#[derive(Serialize, Deserialize)]
struct Set {
    tags: Tags,
    parts: Vec<u32>,
    /// The hashes of its part of speech, and of everything.
    names: [Feature; 2],
}

#[derive(Clone, Copy, Default)]
struct Look {
    spelling: Spelling,
    /// The parts of speech that it was seen with, and the commonest of its sets.
    possible: Feature,
    usual: Feature,
    times: u32,
    /// Of its morphemes' tags, the first, the last and all; and its first and last morpheme.
    morphemes: [Feature; 5],
}

impl Tags {
    fn names(&self) -> [Feature; 2] {
        let coarse = feature!(0, hash(&self.whole), hash(&self.upos));
        [coarse, feature!(1, coarse, hash(&self.xpos), hash(&self.feats))]
    }
}

impl Tagger {
    pub fn train(
        training: &mut Training,
        shares: std::ops::Range<f64>,
        sentences: &[(Fold, Vec<Analysis>)],
    ) -> Result<Tagger, Failure> {
        let words = || sentences.iter().flat_map(|(_, words)| words);
        let mut parts = BTreeMap::new();
        let sets = [false, true].map(|is_whole| {
            let seen = words().filter(|word| word.is_whole() == is_whole).filter_map(|word| word.tags);
            let set = |&tags: &&Tags| {
                let named = [tags.names()[0], feature!(2, hash(&tags.xpos))].into_iter();
                let own = named.chain(tags.feats.split_terminator('|').take(16).map(hash)).map(|part| {
                    let next = parts.len() as u32;
                    *parts.entry(part).or_insert(next)
                });
                Set { parts: own.collect(), names: tags.names(), tags: tags.clone() }
            };
            Classes::of(seen, MOST_SETS).iter().map(set).collect()
        });
        let mut lexicon = Lexicon::default();
        for (fold, words) in sentences {
            training.report(shares.start)?;
            for (word, tags) in words.iter().filter_map(|word| Some((word, word.tags?))) {
                let ([coarse, fine], form) = (tags.names(), Spelling::of(&word.form).lower);
                lexicon.add(feature!(0, form), coarse, *fold);
                lexicon.add(feature!(1, form), fine, *fold);
            }
        }
        let mut tagger = Tagger { sets, parts: parts.len(), lexicon, weights: Weights::default() };
        let (mut trainer, mut salt) = (Trainer::sparing(0.1, 0.1), training.seed);
        training.passes(shares, passes(words().count()), sentences, |(fold, words), _| {
            let (looks, mut history) = (tagger.looks(words, *fold), [[0; 2]; 2]);
            for (at, word) in words.iter().enumerate() {
                let (sets, mut features) = (tagger.sets_for(word), features(&looks, at, history));
                thin(&mut features, &mut salt, 0.2);
                let chances = tagger.chances(&trainer, &features, sets, 1.0);
                let wanted = word.tags.map(Tags::names);
                if let Some(right) = sets.iter().position(|set| Some(set.names) == wanted) {
                    let mut gradients = vec![0.0; tagger.parts];
                    for (number, (set, chance)) in sets.iter().zip(&chances).enumerate() {
                        let gradient = f32::from(number == right) - chance;
                        set.parts.iter().for_each(|&part| gradients[part as usize] += gradient);
                    }
                    trainer.update(&features, gradients.into_iter().enumerate());
                }
                // Its own choices, so that it learns how far to trust them.
                history = [sets.get(best(&chances)).map_or([0; 2], |set| set.names), history[0]];
            }
            trainer.step();
        })?;
        tagger.weights = trainer.finish_above(LEAST_WEIGHT);
        Ok(tagger)
    }

    pub fn tag<'a>(&'a self, words: &mut [Analysis<'a>]) {
        let (looks, mut history) = (self.looks(words, Fold::NEW_TEXT), [[0; 2]; 2]);
        for (at, word) in words.iter_mut().enumerate() {
            let sets = self.sets_for(word);
            let chances = self.chances(&self.weights, &features(&looks, at, history), sets, TEMPERATURE);
            let chosen = best(&chances);
            let Some(set) = sets.get(chosen) else { continue };
            (word.tags, history) = (Some(&set.tags), [set.names, history[0]]);
            word.chance *= chances[chosen];
        }
    }

    fn sets_for(&self, word: &Analysis) -> &[Set] {
        &self.sets[usize::from(word.is_whole())]
    }

    fn chances(
        &self,
        scorer: &impl Scorer,
        features: &[Feature],
        sets: &[Set],
        temperature: f32,
    ) -> Vec<f32> {
        let mut scores = vec![0.0; self.parts];
        scorer.add_scores(features, &mut scores);
        let score =
            |set: &Set| set.parts.iter().map(|&part| scores[part as usize]).sum::<f32>() / temperature;
        let mut chances: Vec<f32> = sets.iter().map(score).collect();
        softmax(&mut chances);
        chances
    }

    fn looks(&self, words: &[Analysis], fold: Fold) -> Vec<Look> {
        let look = |word: &Analysis| {
            let spelling = Spelling::of(&word.form);
            let seen = || self.lexicon.values(feature!(0, spelling.lower), fold);
            let times = seen().map(|(_, times)| times).sum();
            let possible = seen().filter(|(_, own)| own * 20 >= times).map(|(tag, _)| tag).fold(1, join);
            let usual = self.lexicon.commonest(feature!(1, spelling.lower), fold).unwrap_or(1);
            let morphemes = word.morphemes.first().zip(word.morphemes.last()).map(|(first, last)| {
                let all = word.morphemes.iter().map(|(_, tag)| hash(tag)).fold(1, join);
                [hash(first.1), hash(last.1), all, hash(&first.0), hash(&last.0)]
            });
            Look { spelling, possible, usual, times, morphemes: morphemes.unwrap_or_default() }
        };
        words.iter().map(look).collect()
    }
}

/// `history` has the names of the last two choices, the latest first.
fn features(looks: &[Look], at: usize, history: [[Feature; 2]; 2]) -> Vec<Feature> {
    let [earlier, before, word, after, later] =
        [-2, -1, 0, 1, 2].map(|by| looks.get(at.wrapping_add_signed(by)).copied().unwrap_or_default());
    let ([[coarse, fine], [coarse_earlier, _]], own) = (history, word.spelling);
    let (name, exact) = if word.times > 0 { (own.lower, own.exact) } else { (0, own.shape) };
    let (left, right) = (before.spelling, after.spelling);
    if let [first, last, all @ (1..), stem, ending] = word.morphemes {
        return vec![
            feature!(40, first),
            feature!(41, last),
            feature!(42, all),
            feature!(43, first, stem),
            feature!(44, last, ending),
            feature!(45, first, last),
            feature!(46, all, after.morphemes[0]),
            feature!(47, all, coarse),
            feature!(48, name, all),
            feature!(49, word.usual, last),
        ];
    }
    let mut features = vec![
        feature!(1, name),
        feature!(2, exact, at == 0),
        feature!(3, own.shape, at == 0, word.times > 0),
        feature!(4, word.possible, band(word.times).min(3)),
        feature!(5, word.usual),
        feature!(6, fine),
        feature!(7, coarse, coarse_earlier),
        feature!(8, coarse, name),
        feature!(9, coarse, word.possible),
        feature!(10, left.lower),
        feature!(11, right.lower),
        feature!(12, earlier.spelling.lower),
        feature!(13, later.spelling.lower),
        feature!(14, left.lower, name),
        feature!(15, name, right.lower),
        feature!(16, after.possible),
        feature!(17, after.usual),
        feature!(18, after.possible, later.possible),
        feature!(19, name, after.usual),
        feature!(20, word.possible, after.possible),
        feature!(21, coarse, after.usual),
        feature!(22, left.shape, own.shape, right.shape),
        feature!(23, right.suffixes[1]),
        feature!(24, left.suffixes[1]),
        feature!(25, own.suffixes[1], coarse),
        feature!(26, own.shape, word.possible, at == 0),
        feature!(27, own.suffixes[1], own.shape, word.times > 0),
        feature!(28, name, after.possible, later.usual),
    ];
    features.extend(own.prefixes.map(|prefix| feature!(30, prefix)));
    features.extend(own.suffixes.map(|suffix| feature!(31, suffix)));
    features
}
