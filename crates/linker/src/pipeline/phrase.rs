//! The shape of a mention, which may be a whole noun phrase: "the singer Carly Simon, who wrote it".

use std::ops::Range;

use super::evidence::{Evidence, Signal};
use super::lexicon::{Lexicon, WordClass};
use super::words::{Word, stretch, words};

/// Names are looked for among this many of a phrase's first words.
const WORDS: usize = 14;
const INNER_NAMES: usize = 24;

pub struct Phrase<'a> {
    text: &'a str,
    words: Vec<(Word<'a>, WordClass)>,
    /// The words after any article and before any modifier that follows the head.
    head: Range<usize>,
    /// The name that the phrase is headed by, which may reach further: "University of Oslo".
    name: Option<Range<usize>>,
}

impl<'a> Phrase<'a> {
    pub fn new(text: &'a str, lexicon: &Lexicon) -> Phrase<'a> {
        let words: Vec<_> = words(text).map(|word| (word, word.class(lexicon))).collect();
        let start = usize::from(words.len() > 1 && words[0].1 == WordClass::Article);
        let mut phrase = Phrase { text, words, head: start..start, name: None };
        let count = phrase.words.len();
        let ends_head = |&at: &usize| {
            let (word, class) = &phrase.words[at];
            let is_function =
                matches!(class, WordClass::Connector | WordClass::Function | WordClass::Article);
            // As in "written by": the participle goes with what follows.
            let is_participle = phrase.is_name_word(at - 1)
                && (word.text.ends_with("ed") || word.text.ends_with("ing"))
                && !word.follows_possessive()
                && phrase.words.get(at + 1).is_some_and(|next| next.1 != WordClass::Content);
            word.follows_break() || !word.is_capitalised() && (is_function || is_participle)
        };
        phrase.head.end = (start + 1..count).find(ends_head).unwrap_or(count);
        phrase.name = phrase.head_name();
        phrase
    }

    fn head_name(&self) -> Option<Range<usize>> {
        let is_numeral = |at: usize| self.words[at].0.text.starts_with(|c: char| c.is_ascii_digit());
        let last = self.head.clone().rev().find(|&at| !is_numeral(at)).filter(|&at| self.is_name_word(at))?;
        let mut start = last;
        while start > self.head.start
            && !self.words[start].0.follows_possessive()
            && (self.is_name_word(start - 1) || self.words[start - 1].1 == WordClass::Particle)
        {
            start -= 1;
        }
        let mut end = self.head.end;
        for at in (end..self.words.len()).take_while(|&at| !self.words[at].0.follows_break()) {
            match self.words[at].1 {
                _ if self.is_name_word(at) => end = at + 1,
                WordClass::Connector | WordClass::Particle | WordClass::Article => {}
                _ => break,
            }
        }
        Some(start..end)
    }

    fn is_name_word(&self, at: usize) -> bool {
        let (word, class) = &self.words[at];
        word.is_capitalised()
            && (at > 0 || matches!(class, WordClass::Content | WordClass::Title | WordClass::Particle))
    }

    fn slice(&self, range: Range<usize>) -> &'a str {
        if range.is_empty() {
            ""
        } else {
            stretch(self.text, &[self.words[range.start].0, self.words[range.end - 1].0])
        }
    }

    /// Without its article, its possessive and the punctuation around it.
    pub fn core(&self) -> &'a str {
        self.slice(self.head.start..self.words.len())
    }

    pub fn head(&self) -> &'a str {
        self.slice(self.head.clone())
    }

    /// The name that heads it, without a person's titles.
    pub fn name(&self) -> Option<&'a str> {
        let name = self.name.clone()?;
        let last = self.head.end - 1;
        let first = (name.start..last).find(|&at| self.words[at].1 != WordClass::Title).unwrap_or(last);
        Some(self.slice(if name.end > self.head.end && first == last { name } else { first..name.end }))
    }

    pub fn has_article(&self) -> bool {
        self.head.start > 0
    }

    pub fn has_name(&self) -> bool {
        (0..self.words.len()).any(|at| self.is_name_word(at))
    }

    /// A pronoun, or the like.
    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|(_, class)| {
            matches!(class, WordClass::Article | WordClass::Connector | WordClass::Function)
        })
    }

    /// The words that an entity should account for: those of its head that are capitalised, and of its name.
    pub fn name_words(&self) -> impl Iterator<Item = &'a str> {
        let range = self.name.clone().unwrap_or(self.head.clone());
        range
            .filter(|&at| self.is_name_word(at) && self.words[at].1 == WordClass::Content)
            .map(|at| self.words[at].0.text)
    }

    /// How many of them come before its whereabouts: "[Ohio State University] in Columbus".
    pub fn unlocated(&self, lexicon: &Lexicon) -> usize {
        let range = self.name.clone().unwrap_or(self.head.clone());
        let before = range.take_while(|&at| !lexicon.is_locative(self.words[at].0.text));
        before.filter(|&at| self.is_name_word(at) && self.words[at].1 == WordClass::Content).count()
    }

    /// Those of them that follow any title and come before any "of": "US President [Obama] of Illinois".
    pub fn personal_words(&self) -> impl Iterator<Item = &'a str> {
        let start = self.name.as_ref().map_or(self.head.end, |name| name.start);
        let title =
            (start..self.head.end.saturating_sub(1)).rfind(|&at| self.words[at].1 == WordClass::Title);
        (title.unwrap_or(start)..self.head.end)
            .filter(|&at| self.is_name_word(at) && self.words[at].1 == WordClass::Content)
            .map(|at| self.words[at].0.text)
    }

    /// The stretches that may be a name, those at the head and the longest first, with how they lie.
    pub fn inner_names(&self) -> Vec<(&'a str, Evidence)> {
        let count = self.words.len().min(WORDS);
        let is_edge = |at: usize| match self.words[at].1 {
            WordClass::Content => self.head.contains(&at) || self.words[at].0.text.starts_with(char::is_numeric),
            _ => false,
        } || self.is_name_word(at);
        let mut found = Vec::new();
        for start in (self.head.start..count).filter(|&at| is_edge(at)) {
            for end in (start + 1..=count.min(start + 8)).filter(|&end| is_edge(end - 1)) {
                if (start..end).any(|at| self.is_name_word(at))
                    && end - start < self.words.len() - self.head.start
                {
                    found.push((end < self.head.end, start >= self.head.end, start..end));
                }
            }
        }
        found.sort_by_key(|(before, after, range)| (*before || *after, std::cmp::Reverse(range.len())));
        found.truncate(INNER_NAMES);
        let named = found.into_iter().map(|(before, after, range)| {
            let evidence = Evidence::NONE.with(Signal::Inner, true);
            (self.slice(range), evidence.with(Signal::BeforeHead, before).with(Signal::AfterHead, after))
        });
        named.collect()
    }
}
