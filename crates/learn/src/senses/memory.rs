//! What training said of each form and lemma, and the answers that follow for a place.

use std::collections::BTreeMap;

use goldlens_model::vocabulary::{LEMMA, NOT_IN_INVENTORY, POS, SENSE};
use goldlens_model::{Sense, Span};
use serde::{Deserialize, Serialize};

use super::places::{LONGEST_PHRASE, Passage, Place, key};
use super::{context, glosses};
use crate::linear::{Classes, Feature, feature, hash};
use crate::morphology::lexicon::{Fold, Lexicon};

/// From training, and from the inventory.
const MOST_CANDIDATES: usize = 100;
/// So many lemmas must show an ending or a pattern.
const LEAST_LEMMAS: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Answer {
    pub sense: String,
    pub lemma: String,
    pub pos: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Training,
    Inventory,
    Pattern,
    Nothing,
}

pub struct Candidate<'a> {
    pub answer: Answer,
    pub source: Source,
    /// In training, outside the fold: with this form, and with any.
    pub times: [u32; 2],
    /// Its entry's place in the offer, its own in the entry, and what the inventory says of it.
    pub offered: Option<(usize, usize, &'a Sense)>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Memory {
    answers: Vec<Answer>,
    pub lexicon: Lexicon,
    pub words: u64,
    /// What a form ends in, and what its lemma has instead.
    endings: Vec<[String; 2]>,
    /// What follows the lemma in the names of senses, such as `.01`, with its part of speech.
    patterns: Vec<[String; 2]>,
    has_lemmas: bool,
    has_none: bool,
    /// These two serve only until it has settled.
    #[serde(skip)]
    numbers: BTreeMap<Answer, u64>,
    #[serde(skip)]
    inflections: BTreeMap<(String, String), [String; 2]>,
}

/// The lexicon's keys.
pub mod keys {
    pub const ANSWERS_OF_FORM: u8 = 0;
    pub const ANSWERS_OF_LEMMA: u8 = 1;
    pub const TIMES_OF_ANSWER: u8 = 2;
    pub const PHRASE: u8 = 3;
    pub const STEM: u8 = 4;
    pub const SENSES_IN_CONTEXT: u8 = 5;
    pub const IS_MARKED: u8 = 6;
}

impl Answer {
    pub fn of(span: &Span) -> Answer {
        let [sense, lemma, pos] =
            [SENSE, LEMMA, POS].map(|name| span.feature(name).unwrap_or_default().into());
        Answer { sense, lemma, pos }
    }

    /// What is left of the sense's name after its lemma.
    pub fn pattern(&self) -> Option<&str> {
        self.sense.strip_prefix(&self.lemma.replace(' ', "_"))
    }
}

impl Memory {
    pub fn remember(&mut self, passage: &Passage, marked: &[(Place, &Span)], fold: Fold) {
        self.words += passage.words.len() as u64;
        for stem in passage.words.iter().flat_map(|word| glosses::stems(word.form)) {
            self.lexicon.add(feature!(keys::STEM, stem), 0, fold);
        }
        for (place, span) in marked {
            let mut answer = Answer::of(span);
            self.has_lemmas |= !answer.lemma.is_empty();
            self.has_none |= answer.sense == NOT_IN_INVENTORY;
            if answer.lemma.is_empty() {
                answer.lemma.clone_from(&place.lemma);
            }
            let (lemma, sense, next) = (key(&answer.lemma), hash(&answer.sense), self.numbers.len() as u64);
            let number = *self.numbers.entry(answer).or_insert(next);
            self.lexicon.add(feature!(keys::ANSWERS_OF_FORM, hash(&place.form)), number, fold);
            self.lexicon.add(feature!(keys::ANSWERS_OF_LEMMA, hash(&lemma)), number, fold);
            if place.lemma != lemma {
                self.lexicon.add(feature!(keys::ANSWERS_OF_LEMMA, hash(&place.lemma)), number, fold);
            }
            self.lexicon.add(feature!(keys::TIMES_OF_ANSWER, number), 0, fold);
            for collocation in context::collocations(passage, place) {
                self.lexicon.add(feature!(keys::SENSES_IN_CONTEXT, hash(&lemma), collocation), sense, fold);
            }
            if (2..=LONGEST_PHRASE).contains(&place.words.len()) {
                for name in passage.phrase_names(place.words.clone()) {
                    self.lexicon.add(feature!(keys::PHRASE, name), 0, fold);
                }
            }
            let shared = place.lemma.chars().zip(lemma.chars()).take_while(|(a, b)| a == b);
            let shared: usize = shared.map(|(letter, _)| letter.len_utf8()).sum();
            if shared > 0 && place.lemma != lemma {
                let ending = [&place.lemma, &lemma].map(|text| text[shared..].to_owned());
                self.inflections.insert((place.lemma.clone(), lemma), ending);
            }
        }
    }

    /// After the last `remember`.
    pub fn settle(&mut self) {
        let mut answers: Vec<_> = std::mem::take(&mut self.numbers).into_iter().collect();
        answers.sort_by_key(|&(_, number)| number);
        self.answers = answers.into_iter().map(|(answer, _)| answer).collect();
        self.endings = commonest(std::mem::take(&mut self.inflections).into_values().collect(), 32);
        let pattern = |answer: &Answer| Some([answer.pattern()?.to_owned(), answer.pos.clone()]);
        self.patterns = commonest(self.answers.iter().filter_map(pattern).collect(), 8);
    }

    pub fn has_lemmas(&self) -> bool {
        self.has_lemmas
    }

    pub fn is_phrase(&self, name: Feature, fold: Fold) -> bool {
        self.lexicon.total(feature!(keys::PHRASE, name), fold) > 0
    }

    /// The answers that were seen for its lemma, or for one that it may have.
    pub fn known(&self, place: &Place, fold: Fold) -> Vec<u64> {
        let inflected = self.endings.iter().filter_map(|[ending, instead]| {
            Some(place.lemma.strip_suffix(ending).filter(|stem| !stem.is_empty())?.to_owned() + instead)
        });
        let lemmas = inflected.chain(place.entries.iter().map(|entry| key(&entry.lemma)));
        let lemmas = [hash(&place.lemma)].into_iter().chain(lemmas.map(|lemma| hash(&lemma)));
        let keys = [feature!(keys::ANSWERS_OF_FORM, hash(&place.form))]
            .into_iter()
            .chain(lemmas.map(|lemma| feature!(keys::ANSWERS_OF_LEMMA, lemma)));
        let mut known: Vec<_> = keys.flat_map(|key| self.lexicon.values(key, fold)).collect();
        known.sort_by_key(|&(_, times)| std::cmp::Reverse(times));
        let mut known: Vec<u64> = known.into_iter().take(MOST_CANDIDATES).map(|(number, _)| number).collect();
        known.sort_unstable();
        known.dedup();
        known
    }

    /// Names are made by pattern only where there is no inventory to ask.
    pub fn candidates<'a>(&self, place: &Place<'a>, fold: Fold, has_inventory: bool) -> Vec<Candidate<'a>> {
        let of_form = feature!(keys::ANSWERS_OF_FORM, hash(&place.form));
        let seen = |number: u64| {
            let all = self.lexicon.total(feature!(keys::TIMES_OF_ANSWER, number), fold);
            let (answer, times) =
                (self.answers.get(number as usize)?.clone(), self.lexicon.times(of_form, number, fold));
            Some(Candidate { answer, source: Source::Training, times: [times.0, all], offered: None })
        };
        let mut candidates: Vec<Candidate> = self.known(place, fold).into_iter().filter_map(seen).collect();
        let mut add = |answer: Answer, source, offered: Option<_>| {
            let mut is_new = true;
            for known in candidates.iter_mut().filter(|known| known.answer.sense == answer.sense) {
                (is_new, known.offered) = (false, known.offered.or(offered));
            }
            candidates.extend(is_new.then_some(Candidate { answer, source, times: [0; 2], offered }));
        };
        let offered = place.entries.iter().enumerate().flat_map(|(at, entry)| {
            entry.senses.iter().enumerate().map(move |(order, sense)| (entry, (at, order, sense)))
        });
        for (entry, offered) in
            offered.filter(|(_, (_, _, sense))| !sense.id.is_empty()).take(MOST_CANDIDATES)
        {
            let answer =
                Answer { sense: offered.2.id.clone(), lemma: entry.lemma.clone(), pos: entry.pos.clone() };
            add(answer, Source::Inventory, Some(offered));
        }
        for [rest, pos] in self.patterns.iter().filter(|_| !has_inventory) {
            let sense = place.lemma.replace(' ', "_") + rest;
            add(Answer { sense, lemma: place.lemma.clone(), pos: pos.clone() }, Source::Pattern, None);
        }
        if self.has_none {
            let lemma = place.entries.first().map_or(&place.lemma, |entry| &entry.lemma).clone();
            add(Answer { sense: NOT_IN_INVENTORY.into(), lemma, pos: String::new() }, Source::Nothing, None);
        }
        candidates
    }
}

fn commonest(seen: Vec<[String; 2]>, most: usize) -> Vec<[String; 2]> {
    let is_shared =
        |it: &&&[String; 2]| seen.iter().filter(|other| other == *it).nth(LEAST_LEMMAS - 1).is_some();
    Classes::of(&seen, most).iter().filter(is_shared).map(|&it| it.clone()).collect()
}
