//! Cuts text into the terms that a search compares, with case, accents and Unicode form taken out.
//!
//! A term is a word where a script has spaces, and otherwise one character. Korean goes by syllable, and a
//! syllable that continues a word differs from one that starts it, so a name is found before its particles
//! but not in the middle of another word.

use goldlens_model::{Offset, Range};
use icu_normalizer::DecomposingNormalizerBorrowed;
use icu_properties::props::{DefaultIgnorableCodePoint, GeneralCategory, GeneralCategoryGroup, Script};
use icu_properties::{CodePointMapData, CodePointSetData};

/// A longer run of letters is several terms.
pub const LONGEST_TERM: usize = 1000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Case {
    #[default]
    None,
    Lower,
    /// Has a capital somewhere.
    Capital,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Letter,
    /// The first letter of a Korean syllable.
    Syllable,
    /// Part of the character before it.
    Attached,
    /// Attached too, but people write the word with or without it.
    Accent,
    Single,
}

/// Calls `found` with each term, its place in `text`, and its case.
pub fn cut(text: &str, found: impl FnMut(&str, Range, Case)) {
    let mut cutter =
        Cutter { found, word: String::new(), range: Range::default(), case: Case::None, open: None };
    for (at, c) in (0..).map(Offset).zip(text.chars()) {
        if c.is_whitespace() || c == '\u{200b}' {
            cutter.close();
        } else if c.is_ascii() {
            cutter.take(c, if c.is_ascii_alphanumeric() { Kind::Letter } else { Kind::Single }, at);
        } else if !CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c) {
            // A sign stays a term of its own even where it is spelt out in letters, as ™ is.
            let is_sign = !is_in_words(c);
            let parts = DecomposingNormalizerBorrowed::new_nfkd().normalize_iter(std::iter::once(c));
            for (position, part) in parts.filter(|part| *part != ' ').enumerate() {
                let kind = match (is_sign, position) {
                    (true, 0) => Kind::Single,
                    (true, _) => Kind::Attached,
                    (false, _) => kind_of(part),
                };
                cutter.take(part, kind, at);
            }
        }
    }
    cutter.close();
}

struct Cutter<F> {
    found: F,
    word: String,
    range: Range,
    case: Case,
    open: Option<Kind>,
}

impl<F: FnMut(&str, Range, Case)> Cutter<F> {
    fn take(&mut self, c: char, kind: Kind, at: Offset) {
        let before = self.open;
        let continues = match kind {
            Kind::Letter => before == Some(Kind::Letter),
            Kind::Attached | Kind::Accent => before.is_some(),
            Kind::Syllable | Kind::Single => false,
        };
        if !continues || (Range { end: at, ..self.range }).len() >= LONGEST_TERM {
            self.close();
            if kind == Kind::Accent {
                return;
            }
            (self.open, self.range.start) = (Some(kind), at);
            if (before, kind) == (Some(Kind::Syllable), Kind::Syllable) {
                self.word.push('-');
            }
        }
        self.range.end = at + Offset(1);
        if kind == Kind::Accent {
            return;
        }
        if c.is_uppercase() {
            self.case = Case::Capital;
        } else if c.is_lowercase() {
            self.case = self.case.max(Case::Lower);
        }
        if c.is_ascii() {
            self.word.push(c.to_ascii_lowercase());
        } else {
            // By way of the capital, ς meets σ and ß meets ss.
            let folded = c.to_lowercase().flat_map(char::to_uppercase).flat_map(char::to_lowercase);
            self.word.extend(folded.map(plain));
        }
    }

    fn close(&mut self) {
        if self.open.take().is_some() {
            (self.found)(&self.word, self.range, std::mem::take(&mut self.case));
            self.word.clear();
        }
    }
}

fn category(c: char) -> GeneralCategory {
    CodePointMapData::<GeneralCategory>::new().get(c)
}

fn is_in_words(c: char) -> bool {
    let groups =
        [GeneralCategoryGroup::Letter, GeneralCategoryGroup::Mark, GeneralCategoryGroup::DecimalNumber];
    groups.iter().any(|group| group.contains(category(c)))
}

fn kind_of(c: char) -> Kind {
    const UNSPACED: [Script; 7] = [
        Script::Han,
        Script::Hiragana,
        Script::Katakana,
        Script::Thai,
        Script::Lao,
        Script::Khmer,
        Script::Myanmar,
    ];
    match c {
        // The stroke that only stretches an Arabic word.
        '\u{640}' => Kind::Accent,
        '\u{1100}'..='\u{115f}' => Kind::Syllable,
        '\u{1160}'..='\u{11ff}' => Kind::Attached,
        // Accents, Hebrew points and Arabic vowels. The marks of Indic scripts, Thai and kana are spelling.
        _ if GeneralCategoryGroup::Mark.contains(category(c)) => match c {
            ..='\u{6ff}' | '\u{1ab0}'..='\u{1aff}' | '\u{1dc0}'..='\u{1dff}' => Kind::Accent,
            _ => Kind::Attached,
        },
        _ if !is_in_words(c) || UNSPACED.contains(&CodePointMapData::<Script>::new().get(c)) => Kind::Single,
        _ => Kind::Letter,
    }
}

/// What people type for a character that Unicode does not decompose.
fn plain(c: char) -> char {
    match c {
        '‘' | '’' | '\u{5f3}' => '\'',
        '“' | '”' | '„' | '\u{5f4}' => '"',
        '\u{2010}'..='\u{2015}' | '\u{5be}' => '-',
        'ø' => 'o',
        'ł' => 'l',
        'đ' => 'd',
        '\u{6cc}' | '\u{649}' => '\u{64a}',
        '\u{6a9}' => '\u{643}',
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use icu_normalizer::ComposingNormalizerBorrowed;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn terms(text: &str) -> Vec<(String, Range)> {
        let mut terms = Vec::new();
        cut(text, |word, range, _| terms.push((word.to_owned(), range)));
        terms
    }

    fn words(text: &str) -> Vec<String> {
        terms(text).into_iter().map(|(word, _)| word).collect()
    }

    #[test]
    fn spellings_of_one_word_meet() {
        for (one, other) in [
            ("Café", "CAFE\u{301}"),
            ("Οδυσσέας", "ΟΔΥΣΣΕΑΣ"),
            ("Straße", "STRASSE"),
            ("İzmir Łódź", "izmir lodz"),
            ("O’Neil", "o'neil"),
            ("ＮＨＫ ﬁlm", "nhk film"),
            ("יְרוּשָׁלַיִם", "\u{200f}ירושלים"),
            ("أَحْمَـد", "احمد"),
            ("Ber\u{ad}lin\r\nWall", "berlin wall"),
        ] {
            assert_eq!(words(one), words(other));
        }
    }

    #[test]
    fn marks_that_are_spelling_stay() {
        for (one, other) in [("が", "か"), ("काम", "कम"), ("서울", "서우"), ("서울", "서 울")]
        {
            assert_ne!(words(one), words(other));
        }
    }

    #[test]
    fn a_term_covers_its_accents_and_no_sign() {
        let expected = [("🎉", 0, 1), ("cafe", 1, 6), ("tm", 6, 7), ("北", 8, 9), ("京", 9, 10)];
        let expected = expected.map(|(word, start, end)| (word.to_owned(), Range::new(start, end)));
        assert_eq!(terms("🎉Cafe\u{301}™ 北京"), expected);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn unicode_form_never_matters(text in "[a-cÀ-ÖΆ-ώ가-갛が-ご北 .]{0,24}") {
            let decomposed = DecomposingNormalizerBorrowed::new_nfd().normalize(&text);
            let composed = ComposingNormalizerBorrowed::new_nfc().normalize(&text);
            prop_assert_eq!(words(&decomposed), words(&composed));
        }

        #[test]
        fn terms_lie_in_the_text_in_order(text in "\\PC{0,40}") {
            let terms = terms(&text);
            prop_assert!(terms.iter().all(|(_, range)| !range.is_empty() && Range::of(&text).contains(*range)));
            prop_assert!(terms.is_sorted_by_key(|(_, range)| range.start));
        }
    }
}
