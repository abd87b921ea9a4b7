//! Finds a whole word's lemma, by ranking the rewritings that fit it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::lexicon::{Fold, Lexicon, band, share};
use super::spelling::{Spelling, extended};
use super::tagger::Tags;
use super::{Analysis, passes};
use crate::linear::{Classes, Feature, Scorer, Trainer, Weights, best, feature, hash, softmax};
use crate::training::{Failure, Training};

/// In code points. A longer word teaches nothing.
const LONGEST_WORD: usize = 60;
/// Of those that cut the same ending from words of one tag.
const MOST_SCRIPTS: usize = 16;

#[derive(Serialize, Deserialize)]
pub struct Lemmatiser {
    /// The commonest first.
    scripts: Vec<Script>,
    lexicon: Lexicon,
    weights: Weights,
}

/// Changes a word's case, and then its two ends, each from the first text to the second.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Script {
    case: Case,
    front: [String; 2],
    back: [String; 2],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Case {
    Lower,
    #[default]
    Kept,
    Capital,
}

const CASES: [Case; 3] = [Case::Lower, Case::Kept, Case::Capital];

impl Case {
    fn of(self, form: &str) -> String {
        let (first, rest) = form.split_at(form.ceil_char_boundary(1));
        match self {
            Case::Lower => form.to_lowercase(),
            Case::Kept => form.into(),
            Case::Capital => first.to_uppercase() + &rest.to_lowercase(),
        }
    }
}

impl Script {
    /// Keeps the longest stretch that the two have in common.
    fn between(form: &str, lemma: &str) -> Script {
        let to: Vec<char> = lemma.chars().collect();
        let (mut longest, mut script) = (0, Script::default());
        script.back = [form.into(), lemma.into()];
        for case in CASES {
            let from: Vec<char> = case.of(form).chars().collect();
            for (start, to_start) in
                (0..from.len()).flat_map(|start| (0..to.len()).map(move |to| (start, to)))
            {
                let length = from[start..].iter().zip(&to[to_start..]).take_while(|(a, b)| a == b).count();
                if length > longest {
                    let front = [&from[..start], &to[..to_start]].map(String::from_iter);
                    let back = [&from[start + length..], &to[to_start + length..]].map(String::from_iter);
                    (longest, script) = (length, Script { case, front, back });
                }
            }
            if longest == to.len() {
                break;
            }
        }
        script
    }

    /// `cased` is the word in each of the `CASES`.
    fn apply(&self, cased: &[String; 3]) -> Option<String> {
        let stem = cased[self.case as usize].strip_prefix(&self.front[0])?.strip_suffix(&self.back[0])?;
        Some([&self.front[1], stem, &self.back[1]].concat()).filter(|lemma| !lemma.is_empty())
    }
}

impl Lemmatiser {
    pub fn train(
        training: &mut Training,
        shares: std::ops::Range<f64>,
        sentences: &[(Fold, Vec<Analysis>)],
    ) -> Result<Lemmatiser, Failure> {
        let is_short = |text: &str| (1..=LONGEST_WORD).contains(&text.chars().count());
        let (mut examples, mut scripts) = (Vec::new(), BTreeMap::new());
        for (fold, words) in sentences {
            training.report(shares.start)?;
            for (at, word) in
                words.iter().enumerate().filter(|(_, it)| is_short(&it.form) && is_short(&it.lemma))
            {
                let Some(tags) = word.tags else { continue };
                scripts
                    .entry((&word.form, &word.lemma))
                    .or_insert_with(|| Script::between(&word.form, &word.lemma));
                examples.push((word, tags, at == 0, *fold));
            }
        }
        let ranked = Classes::of(scripts.values(), usize::MAX);
        let numbers: BTreeMap<&Script, u64> = ranked.iter().copied().zip(0..).collect();
        let mut lexicon = Lexicon::default();
        for &(word, tags, _, fold) in &examples {
            let (script, tag) = (&scripts[&(&word.form, &word.lemma)], hash(&tags.whole));
            let (form, lemma) = (Spelling::of(&word.form), hash(&word.lemma));
            lexicon.add(
                feature!(0, tag, script.back[0].chars().rev().fold(0, extended)),
                numbers[script],
                fold,
            );
            lexicon.add(feature!(1, form.lower), numbers[script], fold);
            lexicon.add(feature!(2, form.lower, tag), lemma, fold);
            lexicon.add(feature!(3, lemma), tag, fold);
        }
        let scripts = ranked.iter().copied().cloned().collect();
        let mut lemmatiser = Lemmatiser { scripts, lexicon, weights: Weights::default() };
        let mut trainer = Trainer::new(0.1);
        training.passes(
            shares,
            passes(examples.len()).div_ceil(2),
            &examples,
            |&(word, tags, is_first, fold), _| {
                let (lemmas, features) = lemmatiser.candidates(&word.form, tags, is_first, fold);
                if lemmas.len() > 1 {
                    trainer.learn_rank(&features, |at| lemmas[at] == word.lemma);
                }
                trainer.step();
            },
        )?;
        lemmatiser.weights = trainer.finish();
        Ok(lemmatiser)
    }

    pub fn lemmatise(&self, words: &mut [Analysis]) {
        for (at, word) in words.iter_mut().enumerate().filter(|(_, word)| word.is_whole()) {
            let Some(tags) = word.tags else { continue };
            let (mut lemmas, features) = self.candidates(&word.form, tags, at == 0, Fold::NEW_TEXT);
            let mut chances: Vec<f32> =
                features.iter().map(|features| self.weights.score(features)).collect();
            softmax(&mut chances);
            let chosen = best(&chances);
            word.lemma = lemmas.swap_remove(chosen);
            word.chance *= chances[chosen];
        }
    }

    /// Each lemma once. The form itself is always among them.
    fn candidates(
        &self,
        form: &str,
        tags: &Tags,
        is_first: bool,
        fold: Fold,
    ) -> (Vec<String>, Vec<[Feature; 12]>) {
        let (word, tag, cased) = (Spelling::of(form), hash(&tags.whole), CASES.map(|case| case.of(form)));
        let fine = feature!(tag, hash(&tags.xpos), hash(&tags.feats));
        let endings = form.chars().rev().take(8).scan(0, |ending, letter| {
            *ending = extended(*ending, letter);
            Some(*ending)
        });
        let keys = [0].into_iter().chain(endings).map(|ending| feature!(0, tag, ending));
        let numbers = [feature!(1, word.lower)].into_iter().chain(keys);
        let mut numbers: Vec<u64> = numbers
            .flat_map(|key| self.lexicon.values(key, fold).take(MOST_SCRIPTS).map(|it| it.0))
            .collect();
        numbers.sort_unstable();
        numbers.dedup();
        let (unchanged, mut lemmas, mut features) = (Script::default(), Vec::new(), Vec::new());
        for script in
            numbers.iter().filter_map(|&number| self.scripts.get(number as usize)).chain([&unchanged])
        {
            let Some(lemma) = script.apply(&cased).filter(|lemma| !lemmas.contains(lemma)) else { continue };
            let edit =
                script.front.iter().chain(&script.back).fold(0, |edit, text| feature!(edit, hash(text)));
            let (name, is_same) = (hash(&lemma), lemma == cased[script.case as usize]);
            let case = (script.case as u8, lemma.starts_with(char::is_uppercase));
            let paired = self.lexicon.times(feature!(2, word.lower, tag), name, fold);
            let (as_tag, as_any) = self.lexicon.times(feature!(3, name), tag, fold);
            let ending = lemma.chars().rev().take(3).fold(0, extended);
            features.push([
                feature!(10, edit),
                feature!(11, edit, fine),
                feature!(12, edit, tag, word.suffixes[0]),
                feature!(13, edit, tag, word.suffixes[1]),
                feature!(14, edit, fine, word.suffixes[2]),
                feature!(15, edit, word.suffixes[3]),
                feature!(16, ending, tag),
                feature!(17, case.1, lemma == form, word.shape, tag, is_first),
                feature!(18, share(paired), band(paired.1)),
                feature!(19, band(as_tag), as_any > 0, is_same, paired.1 > 0),
                feature!(20, edit, case.0, fine, if paired.1 > 0 { word.exact } else { word.shape }),
                feature!(21, is_same, fine, word.suffixes[0]),
            ]);
            lemmas.push(lemma);
        }
        (lemmas, features)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_carries_over_to_other_words() {
        for [form, lemma, other, wanted] in [
            ["Cities", "city", "PONIES", "pony"],
            ["gemacht", "machen", "gesagt", "sagen"],
            ["PARIS", "Paris", "ΑΘΗΝΑ", "Αθηνα"],
            ["is", "be", "is", "be"],
        ] {
            let lemma = Script::between(form, lemma).apply(&CASES.map(|case| case.of(other)));
            assert_eq!(lemma.as_deref(), Some(wanted));
        }
    }
}
