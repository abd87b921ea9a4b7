//! What each typed word may stand for, and how like a name they are together.

use super::Searched;
use super::typos::{Variant, variants};
use crate::kb::index::{self, Place, Posting};
use crate::names;

/// Of the words that a typed one starts, or that it may be a slip for, the best are looked up.
const COMPLETIONS: usize = 48;
const CORRECTIONS: usize = 24;
const UNFINISHED_CORRECTIONS: usize = 6;
/// A name's further words are not compared.
const NAME_WORDS: usize = 32;

pub struct Word<'a> {
    pub text: &'a str,
    pub letters: usize,
    is_last: bool,
    /// A name need not have it.
    pub is_optional: bool,
    /// Whole words, and the edits that they are away.
    corrections: Vec<(String, u8)>,
    /// The starts of words, one edit away.
    corrected_starts: Vec<String>,
    /// A name that has the word has all the bits of one of these.
    signatures: Vec<u64>,
    /// The names that have it: as it was typed first, if any do.
    pub lists: Vec<&'a [Posting]>,
    pub is_known: bool,
    /// It starts more words than were looked up.
    pub is_open: bool,
}

/// How many slips are forgiven in so much text. A Korean or Chinese character says more than a letter.
pub fn edits_for(text: &str) -> u8 {
    match text.chars().map(|letter| if letter >= '\u{3040}' { 3 } else { 2 }).sum::<usize>() {
        0..8 => 0,
        8..14 => 1,
        _ => 2,
    }
}

/// How like a word of so many letters is to one that is some edits away.
pub fn after_edits(edits: u8, letters: usize) -> f32 {
    1.0 - f32::from(edits) * (0.1 + 0.5 / letters as f32)
}

impl<'a> Word<'a> {
    pub fn new(text: &'a str, is_last: bool, corrects: bool, base: &Searched<'a>) -> Option<Word<'a>> {
        let (root, letters) = (Place::root(base.word_index), text.chars().count());
        let place = root.follow(text);
        let own = place.and_then(|place| place.handle());
        let completions = place.map(|place| place.completions(COMPLETIONS)).unwrap_or_default();
        // 1984 is no slip for 1985, and a word that exists is seldom two slips from what was meant.
        let is_number = text.bytes().all(|byte| byte.is_ascii_digit());
        let most =
            if is_number || !corrects { 0 } else { edits_for(text).min(if place.is_some() { 1 } else { 2 }) };
        let (mut whole, mut starts): (Vec<Variant>, Vec<Variant>) = (Vec::new(), Vec::new());
        for variant in variants(root, text, most) {
            if is_last && letters > 4 && variant.edits == 1 && !variant.text.starts_with(text) {
                starts.push(Variant { text: variant.text.clone(), ..variant });
            }
            whole.extend(variant.place.handle().map(|_| variant));
        }
        whole.sort_by_key(|variant| (variant.edits, variant.place.handle()));
        whole.truncate(CORRECTIONS);
        starts.sort_by_key(|variant| (variant.place.best, std::cmp::Reverse(variant.text.len())));
        starts.truncate(UNFINISHED_CORRECTIONS);

        let is_open = completions.len() == COMPLETIONS;
        let mut handles = Vec::new();
        let corrected = whole.iter().filter_map(|variant| variant.place.handle());
        let unfinished = starts.iter().flat_map(|variant| variant.place.completions(4));
        for handle in own.into_iter().chain(completions).chain(corrected).chain(unfinished) {
            if !handles.contains(&handle) {
                handles.push(handle);
            }
        }
        let spellings = whole.iter().chain(&starts).map(|variant| &*variant.text).chain([text]);
        let mut signatures: Vec<u64> = spellings.map(index::signature).collect();
        signatures.sort_unstable();
        signatures.dedup();
        Some(Word {
            text,
            letters,
            is_last,
            is_optional: false,
            corrections: whole.into_iter().map(|variant| (variant.text, variant.edits)).collect(),
            corrected_starts: starts.into_iter().map(|variant| variant.text).collect(),
            signatures,
            lists: handles
                .into_iter()
                .map(|word| index::postings(base.postings, word))
                .collect::<Option<_>>()?,
            is_known: own.is_some(),
            is_open,
        })
    }

    pub fn may_be_in(&self, signature: u64) -> bool {
        self.signatures.iter().any(|bits| signature & bits == *bits)
    }

    fn likeness(&self, word: &str) -> f32 {
        if word == self.text {
            return 1.0;
        }
        let share = (self.text.len() as f32 / word.len() as f32).min(1.0);
        let corrected = self.corrections.iter().find(|(text, _)| text == word);
        let corrected = corrected.map_or(0.0, |(_, edits)| after_edits(*edits, self.letters));
        if word.starts_with(self.text) {
            corrected.max(if self.is_last { 0.75 } else { 0.65 } + 0.2 * share)
        } else if self.corrected_starts.iter().any(|start| word.starts_with(start)) {
            corrected.max(0.45 + 0.2 * share)
        } else {
            corrected
        }
    }
}

/// Below 1. `None` where the name lacks more than `spare` of the words. `longest_first` holds their positions.
pub fn likeness(typed: &[Word], longest_first: &[usize], name: &str, mut spare: usize) -> Option<f32> {
    let (mut words, mut count) = ([""; NAME_WORDS], 0);
    for word in names::words(name).take(NAME_WORDS) {
        words[count] = word;
        count += 1;
    }
    let mut taken_by = [None; NAME_WORDS];
    let (mut matched, mut all) = (0.0, 0.0);
    for &position in longest_first {
        let word = &typed[position];
        let free = (0..count).filter(|at| taken_by[*at].is_none()).map(|at| (at, word.likeness(words[at])));
        let best = free
            .filter(|(_, like)| *like > 0.0)
            .reduce(|best, next| if next.1 > best.1 { next } else { best });
        all += word.letters as f32;
        match best {
            Some((at, likeness)) => {
                taken_by[at] = Some(position);
                matched += likeness * word.letters as f32;
            }
            None if word.is_optional => matched += 0.6 * word.letters as f32,
            None => spare = spare.checked_sub(1)?,
        }
    }
    let bytes = |is_taken| {
        (0..count).filter(|at| taken_by[*at].is_some() == is_taken).map(|at| words[at].len()).sum::<usize>()
    };
    let covered = bytes(true) as f32 / (bytes(true) + bytes(false)).max(1) as f32;
    let order = if taken_by.iter().flatten().is_sorted() { 1.0 } else { 0.9 };
    let start = if taken_by[0].is_some() { 1.0 } else { 0.95 };
    Some((matched / all * (0.7 + 0.3 * covered) * order * start).min(0.99))
}
