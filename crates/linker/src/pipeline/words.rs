//! Words as names are made of them: "U.S", "C++", "Wai-ching" and "L'Enfant" are one each, and a possessive is no part.

use std::ops::Range;

use super::lexicon::{Lexicon, WordClass};
use crate::names::{SIGNS, fold, is_unspaced};

#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    /// In bytes.
    pub start: usize,
    /// What lies between it and the word before.
    pub gap: &'a str,
}

pub fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    let is_letter = |c: char| c.is_alphanumeric() || ('\u{300}'..='\u{36f}').contains(&c);
    let is_possessive = move |rest: &str| {
        let after = rest.strip_prefix(['\'', '’']).and_then(|rest| rest.strip_prefix(['s', 'S']));
        after.is_some_and(|after| !after.starts_with(is_letter))
    };
    let mut end = 0;
    std::iter::from_fn(move || {
        let mut letters = text[end..].char_indices().map(|(at, c)| (end + at, c));
        let (start, first) = loop {
            match letters.next()? {
                (at, _) if is_possessive(&text[at..]) => letters.next()?,
                (at, c) if is_letter(c) => break (at, c),
                other => other,
            };
        };
        let goes_on = |at: usize, c: char| {
            let joins = || "-'’.&/".contains(c) && text[at + c.len_utf8()..].starts_with(is_letter);
            !is_unspaced(first) && !is_unspaced(c) && (is_letter(c) || joins() && !is_possessive(&text[at..]))
        };
        let stop = letters.find(|&(at, c)| !goes_on(at, c)).map_or(text.len(), |(at, _)| at);
        let unsigned = text[stop..].trim_start_matches(SIGNS);
        let stop = if unsigned.starts_with(is_letter) { stop } else { text.len() - unsigned.len() };
        let word = Word { text: &text[start..stop], start, gap: &text[end..start] };
        end = stop;
        Some(word)
    })
}

/// The text from the first of some words to the last.
pub fn stretch<'a>(text: &'a str, words: &[Word]) -> &'a str {
    words.first().zip(words.last()).map_or("", |(first, last)| &text[first.start..last.end()])
}

/// The bytes around a place, cut at characters.
pub fn around(text: &str, place: Range<usize>, margin: usize) -> &str {
    let start = (0..=place.start.saturating_sub(margin)).rev().find(|&at| text.is_char_boundary(at));
    let end = (place.end.saturating_add(margin)..text.len()).find(|&at| text.is_char_boundary(at));
    &text[start.unwrap_or(0)..end.unwrap_or(text.len())]
}

pub fn is_acronym(name: &str) -> bool {
    if name.len() > 32 || !name.chars().take(2).any(char::is_uppercase) {
        return false;
    }
    let capitals = name.chars().filter(|c| c.is_uppercase()).count();
    let others = name.chars().filter(|&c| !c.is_uppercase() && c != '.').count();
    (2..=8).contains(&capitals) && others <= 1 && !name.contains(' ')
}

impl Word<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// It has a capital, or is of a script that has none.
    pub fn is_capitalised(&self) -> bool {
        !self.is_plain() && self.text.contains(|c: char| c.is_alphabetic() && !c.is_lowercase())
    }

    /// It is folded already, as most words are.
    fn is_plain(&self) -> bool {
        self.text.bytes().all(|byte| byte.is_ascii_lowercase())
    }

    pub fn class(&self, lexicon: &Lexicon) -> WordClass {
        if self.is_plain() {
            return lexicon.class(self.text);
        }
        // "US", "WHO" and "A+" are no function words.
        if is_acronym(self.text) || self.text.ends_with(SIGNS) {
            WordClass::Content
        } else {
            lexicon.class(&fold(self.text))
        }
    }

    /// Whether punctuation before it ends a phrase.
    pub fn follows_break(&self) -> bool {
        self.gap.contains([',', ';', ':', '(', ')', '[', ']', '!', '?', '—', '–', '\t', '。', '，', '、'])
            || self.gap.contains(" - ")
            || self.gap.matches('\n').count() > 1
    }

    pub fn follows_possessive(&self) -> bool {
        let gap = self.gap.trim_start();
        gap.starts_with(['\'', '’']) && gap.ends_with(' ')
    }

    /// Whether its capital may be only that of a sentence.
    pub fn may_start_sentence(&self) -> bool {
        self.gap.len() == self.start || self.gap.contains(['.', '!', '?', ':', '\n', '"', '“', '«', '¿', '¡'])
    }
}
