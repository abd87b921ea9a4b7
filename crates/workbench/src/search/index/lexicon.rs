//! The distinct words of the gold, the units that hold each, and the phrases that are looked for.

use std::collections::HashMap;
use std::sync::Arc;

use goldlens_model::{Offset, Range};

use crate::search::terms::{self, Case};

pub type Word = u32;

#[derive(Default)]
pub struct Lexicon {
    ids: HashMap<Arc<str>, Word>,
    spellings: Vec<Arc<str>>,
    /// For each word, the entries that hold it or once did. One may be there twice.
    slots: Vec<Vec<u32>>,
}

/// Words as someone asked for them.
#[derive(Clone, Debug, Default)]
pub struct Phrase {
    parts: Vec<Part>,
    pub has_capital: bool,
    /// Words within a mark count as the whole mark, as a Korean noun does with its particles.
    pub widens: bool,
}

#[derive(Clone, Debug)]
struct Part {
    word: String,
    range: Range,
    open_before: bool,
    open_after: bool,
}

/// For each term of a phrase, the words that fit, in order.
pub struct Pattern(Vec<Vec<Word>>);

impl Phrase {
    pub fn exact(text: &str) -> Phrase {
        let mut phrase = Phrase::default();
        terms::cut(text, |word, range, case| {
            phrase.has_capital |= case == Case::Capital;
            phrase.parts.push(Part { word: word.into(), range, open_before: false, open_after: false });
        });
        phrase
    }

    /// A star at either end of a word stands for any letters, unless the whole is in double quotes.
    pub fn parse(typed: &str) -> Phrase {
        if let Some(quoted) = unquoted(typed) {
            return Phrase::exact(quoted);
        }
        let mut phrase = Phrase::default();
        for piece in typed.split_whitespace() {
            let core = piece.trim_matches('*');
            let core = if core.is_empty() { piece } else { core };
            let Phrase { mut parts, has_capital, .. } = Phrase::exact(core);
            for part in parts.iter_mut().filter(|_| core != piece) {
                part.open_before = piece.starts_with('*') && part.range.start == Offset::ZERO;
                part.open_after = piece.ends_with('*') && part.range.end == Offset::end_of(core);
            }
            phrase.has_capital |= has_capital;
            phrase.parts.extend(parts);
        }
        phrase
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }
}

pub fn unquoted(typed: &str) -> Option<&str> {
    typed.trim().strip_prefix('"')?.strip_suffix('"')
}

/// What to type in order to find exactly these words.
pub fn literally(words: &str) -> String {
    if words.contains('*') || unquoted(words).is_some() { format!("\"{words}\"") } else { words.into() }
}

impl Lexicon {
    pub fn intern(&mut self, word: &str) -> Word {
        if let Some(id) = self.ids.get(word) {
            return *id;
        }
        let (id, word) = (self.spellings.len() as Word, Arc::<str>::from(word));
        self.ids.insert(word.clone(), id);
        self.spellings.push(word);
        self.slots.push(Vec::new());
        id
    }

    pub fn spelling(&self, word: Word) -> &str {
        &self.spellings[word as usize]
    }

    pub fn list(&mut self, word: Word, slot: u32) {
        let slots = &mut self.slots[word as usize];
        if slots.last() != Some(&slot) {
            slots.push(slot);
        }
    }

    pub fn pattern(&self, phrase: &Phrase) -> Pattern {
        let fitting = |part: &Part| {
            let fits: fn(&str, &str) -> bool = match (part.open_before, part.open_after) {
                (false, false) => {
                    return self.ids.get(part.word.as_str()).copied().into_iter().collect();
                }
                (false, true) => |word, part| word.starts_with(part),
                (true, false) => |word, part| word.ends_with(part),
                (true, true) => |word, part| word.contains(part),
            };
            (0..).zip(&self.spellings).filter(|(_, word)| fits(word, &part.word)).map(|(id, _)| id).collect()
        };
        Pattern(phrase.parts.iter().map(fitting).collect())
    }

    /// The entries that hold the pattern's rarest term, each once.
    pub fn candidates(&self, pattern: &Pattern, entries: usize) -> Vec<u32> {
        let size =
            |words: &&Vec<Word>| words.iter().map(|word| self.slots[*word as usize].len()).sum::<usize>();
        let rarest = pattern.0.iter().min_by_key(size).into_iter().flatten();
        let mut is_taken = vec![false; entries];
        let slots = rarest.flat_map(|word| &self.slots[*word as usize]).copied();
        slots.filter(|slot| !std::mem::replace(&mut is_taken[*slot as usize], true)).collect()
    }
}

impl Pattern {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// `words` must be as many as the pattern's terms.
    pub fn fits(&self, words: impl Iterator<Item = Word>) -> bool {
        self.0.iter().zip(words).all(|(fitting, word)| match fitting.as_slice() {
            [only] => *only == word,
            several => several.binary_search(&word).is_ok(),
        })
    }
}
