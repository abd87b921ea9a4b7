//! A word's letters, as features see them.

use std::borrow::Cow;

use icu_normalizer::ComposingNormalizerBorrowed;

use crate::linear::{Feature, hash, join};

/// Of a longer token only so many code points are read, which keeps its analysis within a feature's size.
const LONGEST_FORM: usize = 2000;

#[derive(Clone, Copy, Default)]
pub struct Spelling {
    pub exact: Feature,
    pub lower: Feature,
    pub shape: Feature,
    /// Of one to three letters, in lower case.
    pub prefixes: [Feature; 3],
    pub suffixes: [Feature; 5],
}

impl Spelling {
    pub fn of(form: &str) -> Spelling {
        let mut kinds: Vec<Feature> = form.chars().map(kind).collect();
        kinds.dedup();
        Spelling {
            exact: hash(form),
            lower: form.chars().fold(0, extended),
            shape: kinds.into_iter().take(5).fold(1, join),
            prefixes: affixes(form.chars()),
            suffixes: affixes(form.chars().rev()),
        }
    }
}

fn affixes<const N: usize>(mut letters: impl Iterator<Item = char>) -> [Feature; N] {
    let mut affix = 0;
    [(); N].map(|()| {
        affix = extended(affix, letters.next().unwrap_or(' '));
        affix
    })
}

/// The hash of some letters in lower case, with one more. That of none is 0.
pub fn extended(letters: Feature, letter: char) -> Feature {
    join(letters, lowered(letter))
}

pub fn lowered(letter: char) -> Feature {
    match letter {
        '’' => '\'' as u64,
        _ if letter.is_ascii() || is_syllabic(letter) => letter.to_ascii_lowercase() as u64,
        _ => letter.to_lowercase().next().unwrap_or(letter) as u64,
    }
}

/// Han, kana and Hangul.
pub fn is_syllabic(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{9fff}' | '가'..='힣')
}

pub fn kind(letter: char) -> Feature {
    u64::from(match letter {
        '가'..='힣' => '가',
        _ if is_syllabic(letter) => '一',
        _ if letter.is_lowercase() => 'a',
        _ if letter.is_uppercase() => 'A',
        _ if letter.is_numeric() => '0',
        _ if letter.is_alphabetic() => 'א',
        _ => letter,
    })
}

/// With accents and Hangul composed, however the text was saved.
pub fn composed(form: &str) -> Cow<'_, str> {
    let end = form.char_indices().nth(LONGEST_FORM).map_or(form.len(), |(byte, _)| byte);
    ComposingNormalizerBorrowed::new_nfc().normalize(&form[..end])
}
