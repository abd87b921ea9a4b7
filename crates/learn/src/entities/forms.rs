//! What a word's spelling says, as hashes.

use std::sync::LazyLock;

use icu_normalizer::DecomposingNormalizerBorrowed;

use crate::linear::{Feature, feature, join};

pub const AFFIXES: usize = 5;
const STEM_LETTERS: usize = 6;
/// Below this lie the alphabets, whose letters are folded. Above it a letter is mostly a syllable or a word.
const ALPHABETS: u32 = 0x2000;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Case {
    /// Beyond the sentence.
    #[default]
    Edge,
    Lower,
    Upper,
    /// A letter of a script without capitals.
    Uncased,
    Digit,
    Sign,
}

#[derive(Clone, Copy, Default)]
pub struct Form {
    pub exact: Feature,
    /// Without case and accents, and with every digit alike. The affixes and the stem are cut from this.
    pub folded: Feature,
    pub stem: Feature,
    pub prefixes: [Feature; AFFIXES],
    pub suffixes: [Feature; AFFIXES],
    /// The folded word less its last letter and less its last two, which its inflections share; 0 if too short.
    pub roots: [Feature; 2],
    /// Each run of one script and case, such as `Xx-d`.
    pub shape: Feature,
    pub length: u8,
    /// Of the first letter, but `Upper` if any is a capital.
    pub case: Case,
    pub is_quote: bool,
}

#[derive(Clone, Copy)]
pub struct Letter {
    /// 0 for an accent.
    pub folded: u32,
    pub shape: u32,
    case: Case,
}

static LETTERS: LazyLock<Vec<Letter>> = LazyLock::new(|| {
    let decomposer = DecomposingNormalizerBorrowed::new_nfd();
    let fold = |letter: char| {
        let base = decomposer.normalize_iter([letter].into_iter()).next().unwrap_or(letter);
        match base.to_lowercase().next().unwrap_or(base) {
            '\u{300}'..='\u{36f}' => '\0',
            'ς' => 'σ',
            folded => folded,
        }
    };
    (0..ALPHABETS).filter_map(char::from_u32).map(|letter| Letter::folded_to(letter, fold(letter))).collect()
});

impl Letter {
    pub fn of(letter: char) -> Letter {
        LETTERS.get(letter as usize).copied().unwrap_or_else(|| Letter::folded_to(letter, letter))
    }

    fn folded_to(letter: char, folded: char) -> Letter {
        let script = match u32::from(folded) {
            0..0x370 => 0,
            0x370..0x400 => 1,
            0x3040..0x30a0 => 2,
            0x30a0..0x3100 => 3,
            0x3400..0xa000 => 4,
            0xac00..0xd7b0 => 5,
            other => 6 + (other >> 8),
        };
        let of_script = |case| (folded, case, (case as u32) << 24 | script);
        let (folded, case, shape) = match letter {
            _ if letter.is_numeric() => ('0', Case::Digit, u32::from('0')),
            _ if letter.is_uppercase() => of_script(Case::Upper),
            _ if letter.is_lowercase() => of_script(Case::Lower),
            _ if letter.is_alphabetic() => of_script(Case::Uncased),
            _ => (folded, Case::Sign, u32::from(letter)),
        };
        Letter { folded: folded.into(), shape, case }
    }
}

impl Form {
    pub fn of(word: &str) -> Form {
        let mut form = Form { case: Case::Sign, ..Form::default() };
        let (mut folded, mut shape, mut length, mut last) = (feature!(0), 0, 0, [0; AFFIXES]);
        let mut least_root = 3;
        for written in word.chars() {
            form.exact = join(form.exact, written.into());
            let letter = Letter::of(written);
            if letter.folded == 0 {
                continue;
            }
            form.roots = [folded, form.roots[0]];
            folded = join(folded, letter.folded.into());
            last = [letter.folded, last[0], last[1], last[2], last[3]];
            if letter.shape != shape {
                shape = letter.shape;
                form.shape = join(form.shape, shape.into());
            }
            if length == 0 || letter.case == Case::Upper {
                form.case = letter.case;
                least_root = if letter.folded < ALPHABETS { 3 } else { 2 };
            }
            if length < AFFIXES {
                form.prefixes[length] = folded;
            }
            if length < STEM_LETTERS {
                form.stem = folded;
            }
            length += 1;
        }
        let mut suffix = 0;
        for (at, letter) in last.into_iter().enumerate() {
            suffix = join(suffix, letter.into());
            form.suffixes[at] = suffix;
            if at >= length {
                form.prefixes[at] = folded;
            }
        }
        for (less, root) in form.roots.iter_mut().enumerate() {
            if length <= least_root + less {
                *root = 0;
            }
        }
        form.is_quote = length == 1
            && word.starts_with(['"', '«', '»', '“', '”', '„', '「', '」', '『', '』', '《', '》']);
        Form { folded, length: length.min(12) as u8, ..form }
    }
}
