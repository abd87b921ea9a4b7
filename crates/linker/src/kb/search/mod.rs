//! Finds names from partial, unfinished or misspelt words.
//!
//! Candidates come from the best names that start as typed, and from the names that have the rarest typed word.
//! Both are met in order of popularity, so each can stop after a fixed amount of work, whatever the base's size.

mod typos;
mod words;

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use self::words::{Word, after_edits, edits_for};
use super::index::{self, Handle, Index, Meaning, Name, Place};
use crate::names;

/// Further words are left out.
const TYPED_WORDS: usize = 12;
const MOST_RESULTS: usize = 1000;
/// For each word that leads a search: the postings that are looked at, and the names that are read.
const POSTINGS: usize = 200_000;
const NAMES: usize = 1500;
/// What it is worth in likeness to be e times as popular.
const FAME: f32 = 0.03;

#[derive(Clone, Copy)]
pub struct Searched<'a> {
    pub name_index: &'a Index<'a>,
    pub names: &'a [u8],
    pub word_index: &'a Index<'a>,
    pub postings: &'a [u8],
}

struct Search<'a> {
    base: Searched<'a>,
    words: Vec<Word<'a>>,
    longest_first: Vec<usize>,
    limit: usize,
    /// Each name, with its likeness.
    found: FxHashMap<Handle, f32>,
}

impl<'a> Searched<'a> {
    /// Entities under the very name come first, and then the others by likeness and popularity.
    pub fn find(self, folded: &'a str, limit: usize) -> Option<Vec<(Meaning, f32)>> {
        let typed: Vec<&str> = names::words(folded).take(TYPED_WORDS).collect();
        let mut words: Vec<Word> = Vec::new();
        let (mut unknown, spare) = (0, usize::from(typed.len() > 2));
        for (at, text) in typed.iter().enumerate() {
            // Once more words are unknown than a name may lack, correcting the rest cannot find one.
            let word = Word::new(text, at + 1 == typed.len(), unknown <= spare, &self)?;
            unknown += usize::from(word.lists.is_empty() && !names::is_stop_word(text));
            words.push(word);
        }
        if typed.iter().any(|word| !names::is_stop_word(word)) {
            // The last may be the start of a longer word.
            let is_slight =
                |at: usize| names::is_stop_word(typed[at]) && (at + 1 < typed.len() || typed[at] == "s");
            words.iter_mut().enumerate().for_each(|(at, word)| word.is_optional = is_slight(at));
        }
        let mut longest_first: Vec<usize> = (0..words.len()).collect();
        longest_first.sort_by_key(|at| Reverse(words[*at].letters));
        let (limit, found) = (limit.min(MOST_RESULTS), FxHashMap::default());
        let mut search = Search { base: self, words, longest_first, limit, found };
        search.by_start(folded)?;
        search.by_words(0)?;
        let needed = search.words.iter().filter(|word| !word.is_optional).count();
        if search.found.is_empty() && needed > 2 {
            search.by_words(1)?;
        }
        search.ranked()
    }
}

impl Search<'_> {
    fn likeness(&self, handle: Handle, spare: usize) -> Option<Option<f32>> {
        let name = Name::at(self.base.names, handle)?;
        Some(words::likeness(&self.words, &self.longest_first, name.text, spare))
    }

    fn note(&mut self, handle: Handle, likeness: f32) {
        let best = self.found.entry(handle).or_default();
        *best = best.max(likeness);
    }

    /// Takes the name as one string, which also forgives a space too many or too few.
    fn by_start(&mut self, folded: &str) -> Option<()> {
        let root = Place::root(self.base.name_index);
        if let Some(place) = root.follow(folded) {
            place.handle().into_iter().for_each(|handle| self.note(handle, 1.0));
            for handle in place.completions(self.limit * 2 + 16) {
                self.note(handle, self.likeness(handle, 0)?.unwrap_or(0.5));
            }
        }
        let digits = |text: &str| text.bytes().filter(u8::is_ascii_digit).collect::<Vec<_>>();
        let letters = folded.chars().count();
        for variant in typos::variants(root, folded, edits_for(folded).min(1)) {
            if let Some(handle) = variant.place.handle().filter(|_| digits(&variant.text) == digits(folded)) {
                let is_spacing = variant.text.replace(' ', "") == folded.replace(' ', "");
                self.note(handle, if is_spacing { 0.97 } else { after_edits(1, letters) });
            }
        }
        Some(())
    }

    /// `spare` of the words may be missing from a name.
    fn by_words(&mut self, spare: usize) -> Option<()> {
        let cost = |word: &Word| {
            let postings: usize = word.lists.iter().map(|list| list.len()).sum();
            (word.is_open && word.letters < 3, postings * if word.is_open { 8 } else { 1 })
        };
        let can_lead = |word: &Word| !word.is_optional && (spare == 0 || !word.lists.is_empty());
        let mut leaders: Vec<usize> = (0..self.words.len()).filter(|at| can_lead(&self.words[*at])).collect();
        leaders.sort_by_cached_key(|at| cost(&self.words[*at]));
        for leader in leaders.into_iter().take(2) {
            let (found, is_exhaustive) = self.led_by(leader, spare)?;
            let is_enough = found.len() >= self.limit;
            found.into_iter().for_each(|(handle, likeness)| self.note(handle, likeness));
            if spare == 0 && (is_exhaustive || is_enough) {
                break;
            }
        }
        Some(())
    }

    /// The names that have this word and the others, and whether those are all.
    fn led_by(&self, leader: usize, spare: usize) -> Option<(Vec<(Handle, f32)>, bool)> {
        let word = &self.words[leader];
        let others = self.words.iter().enumerate().filter(|(at, other)| *at != leader && !other.is_optional);
        let others: Vec<&Word> = others.map(|(_, other)| other).collect();
        let (mut found, mut postings, mut names, mut is_exhaustive) =
            (Vec::new(), POSTINGS, NAMES, !word.is_open);
        for (at, list) in word.lists.iter().enumerate() {
            // No list may use up what the others need.
            let is_own = at == 0 && word.is_known;
            let part = if is_own || at + 1 == word.lists.len() { 2 } else { 4 };
            let (mut wanted, mut readable) = (self.limit * if is_own { 8 } else { 1 } + 4, names / part + 1);
            let mut looked_at = 0;
            for posting in list.iter().take(postings / part + 1) {
                looked_at += 1;
                let signature = index::signature_in(posting);
                if others.iter().filter(|other| !other.may_be_in(signature)).nth(spare).is_some() {
                    continue;
                }
                let handle = index::handle_in(posting);
                if let Some(likeness) = self.likeness(handle, spare)? {
                    found.push((handle, likeness));
                    wanted -= 1;
                }
                (names, readable) = (names.saturating_sub(1), readable - 1);
                if wanted == 0 || readable == 0 {
                    break;
                }
            }
            postings = postings.saturating_sub(looked_at);
            is_exhaustive &= looked_at == list.len();
        }
        Some((found, is_exhaustive))
    }

    fn ranked(self) -> Option<Vec<(Meaning, f32)>> {
        let mut scored = Vec::with_capacity(self.found.len());
        for (handle, likeness) in self.found {
            for (position, meaning) in
                Name::at(self.base.names, handle)?.meanings().take(self.limit).enumerate()
            {
                let score = match likeness == 1.0 {
                    true => 2.0 + (self.limit - position) as f32,
                    false if meaning.is_disambiguation => likeness - 0.2,
                    false => {
                        likeness + FAME * (meaning.weight as f32).ln_1p() + 0.01 * f32::from(meaning.is_title)
                    }
                };
                scored.push((score, handle, meaning, likeness));
            }
        }
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2.entity).cmp(&(b.1, b.2.entity))));
        let mut seen = FxHashSet::default();
        let firsts = scored.into_iter().filter(|(_, _, meaning, _)| seen.insert(meaning.entity));
        Some(firsts.take(self.limit).map(|(_, _, meaning, likeness)| (meaning, likeness)).collect())
    }
}
