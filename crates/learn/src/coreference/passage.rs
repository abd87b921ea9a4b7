//! Running text as both kinds of anaphora read it: words numbered across sentences, with their traits hashed.

use std::ops::Range as Places;
use std::sync::LazyLock;

use goldlens_model::{Document, IndexedText, Range};
use rustc_hash::FxHashMap;

use super::views::Bases;
use crate::linear::hash;
use crate::sentences::{Word, sentences};

/// Of a word's dependents, so many on each side are looked at.
const DEPENDENTS: usize = 8;
/// Six Latin letters, three Greek ones or two Hangul syllables.
const STEM_BYTES: usize = 6;
const QUOTES: [char; 10] = ['"', '“', '”', '„', '«', '»', '「', '」', '『', '』'];
const AGREEING: [&str; 5] = ["Number", "Gender", "Person", "Animacy", "Polite"];

/// A hash of a text, and 0 for none.
pub type Key = u32;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Shape {
    /// Beyond the sentence.
    #[default]
    Nothing,
    Mark,
    Number,
    Plain,
    /// A capital that says nothing, since it opens the sentence.
    Opening,
    Capital,
}

#[derive(Clone, Default)]
pub struct Term {
    pub range: Range,
    pub token: Box<str>,
    /// In lower case, as all that follow are.
    pub form: Key,
    /// Without what an apostrophe joins to it.
    pub core: Key,
    pub lemma: Key,
    pub stem: Key,
    pub initial: char,
    /// Its last one, two and three characters.
    pub endings: [Key; 3],
    pub shape: Shape,
    pub tag: Key,
    pub fine_tag: Key,
    pub feats: Key,
    pub agreement: Key,
    pub is_pronoun: bool,
    pub is_noun: bool,
    /// Frequent throughout the training data, as function words are.
    pub is_common: bool,
    pub relation: Key,
    head: Option<u32>,
    /// The first and the last word of its subtree.
    reach: (u32, u32),
    pub sentence: u32,
    pub paragraph: u32,
    /// Which quotation it lies in, from 1.
    pub quotation: u32,
}

/// The first and the last word of a phrase.
pub type Phrase = (usize, usize);

pub struct Passage {
    pub terms: Vec<Term>,
    pub sentences: Vec<Places<usize>>,
    /// Heads and their dependents, in order.
    arcs: Vec<(u32, u32)>,
}

pub fn key(text: &str) -> Key {
    if text.is_empty() { 0 } else { hash(text) as Key }
}

/// Exact up to 4, and then by powers of two.
pub fn bucket(count: usize) -> u8 {
    if count <= 4 { count as u8 } else { 3 + (count - 1).ilog2().min(7) as u8 }
}

impl Term {
    fn of(word: &Word, opens: bool) -> Term {
        let form = word.form.to_lowercase();
        let core = match form.split_once(['\'', '’']) {
            Some((_, after)) if after.chars().count() > 2 => after,
            Some((before, _)) if !before.is_empty() => before,
            _ => &form,
        };
        let lemma = if word.segments().is_empty() { core.into() } else { word.lemma().to_lowercase() };
        let before = |text: &str, bytes| text.char_indices().map(|(at, _)| at).find(|&at| at >= bytes);
        let initial = word.form.chars().next().unwrap_or_default();
        let agreeing = word.feats().split('|').filter(|feat| AGREEING.iter().any(|it| feat.starts_with(it)));
        Term {
            range: word.range,
            form: key(&form),
            core: key(core),
            lemma: key(&lemma),
            stem: key(&lemma[..before(&lemma, STEM_BYTES).unwrap_or(lemma.len())]),
            initial: form.chars().next().unwrap_or_default(),
            endings: [0, 1, 2].map(|n| key(&form[form.char_indices().nth_back(n).map_or(0, |(at, _)| at)..])),
            shape: match initial {
                _ if !form.contains(char::is_alphanumeric) => Shape::Mark,
                _ if initial.is_numeric() => Shape::Number,
                _ if initial.is_uppercase() && opens && word.tag() != "PROPN" => Shape::Opening,
                _ if initial.is_uppercase() => Shape::Capital,
                _ => Shape::Plain,
            },
            tag: key(word.tag()),
            fine_tag: key(word.fine_tag()),
            feats: key(word.feats()),
            agreement: agreeing.fold(0, |sum, feat| sum ^ key(feat)),
            is_pronoun: matches!(word.tag(), "PRON" | "NP"),
            is_noun: matches!(word.tag(), "NOUN" | "PROPN" | "NNG" | "NNP"),
            relation: key(word.attachment.map_or("", |(_, relation)| relation)),
            ..Term::default()
        }
    }

    pub fn head(&self) -> Option<usize> {
        self.head.map(|head| head as usize)
    }

    pub fn reach(&self) -> Phrase {
        (self.reach.0 as usize, self.reach.1 as usize)
    }

    pub fn is_content(&self) -> bool {
        self.is_noun || !(self.is_common || self.shape == Shape::Mark)
    }

    /// Its tag, or what stands in for one.
    pub fn class(&self) -> Key {
        match self.shape {
            _ if self.tag != 0 => self.tag ^ self.fine_tag.rotate_left(1),
            _ if self.is_common => self.form,
            Shape::Plain | Shape::Mark => self.endings[0],
            shape => shape as Key,
        }
    }

    /// A function word itself, and another's class.
    pub fn outline(&self) -> Key {
        if self.is_content() { self.class() } else { self.form }
    }
}

impl Passage {
    /// `ranges` are in order.
    pub fn read(document: &Document, ranges: &[Range], bases: Bases) -> Passage {
        let text = IndexedText::new(&document.text);
        let breaks = if document.text.contains("\n\n") || document.text.contains("\n\r\n") { 2 } else { 1 };
        let mut passage = Passage { terms: Vec::new(), sentences: Vec::new(), arcs: Vec::new() };
        let (mut paragraph, mut quotes) = (0, 0);
        for mut sentence in sentences(document, ranges, bases.depth()) {
            let start = passage.terms.len();
            let gap = |last: &Term| text.slice(Range { start: last.range.end, end: sentence.range.start });
            if passage.terms.last().and_then(gap).is_some_and(|gap| gap.matches('\n').count() >= breaks) {
                (paragraph, quotes) = (paragraph + 1, quotes + quotes % 2);
            }
            for (place, word) in sentence.words.iter_mut().enumerate() {
                word.analysis = word.analysis.filter(|_| bases.morphology);
                quotes += word.form.matches(QUOTES).count() as u32;
                let at = (start + place) as u32;
                let head = word.attachment.and_then(|(head, _)| head).map(|head| (start + head) as u32);
                passage.arcs.extend(head.map(|head| (head, at)));
                passage.terms.push(Term {
                    token: text.slice(word.range).unwrap_or_default().into(),
                    head,
                    reach: (at, at),
                    sentence: passage.sentences.len() as u32,
                    paragraph,
                    quotation: if quotes % 2 == 1 { quotes } else { 0 },
                    ..Term::of(word, place == 0)
                });
            }
            passage.sentences.push(start..passage.terms.len());
        }
        passage.arcs.sort_unstable();
        passage.measure_subtrees();
        passage
    }

    /// From the leaves up, so that a cycle does no harm.
    fn measure_subtrees(&mut self) {
        let mut waiting = vec![0_u32; self.terms.len()];
        self.arcs.iter().for_each(|&(head, _)| waiting[head as usize] += 1);
        let mut ready: Vec<usize> = (0..waiting.len()).filter(|&at| waiting[at] == 0).collect();
        while let Some(at) = ready.pop() {
            let Some(head) = self.terms[at].head() else { continue };
            let (own, known) = (self.terms[at].reach, self.terms[head].reach);
            self.terms[head].reach = (own.0.min(known.0), own.1.max(known.1));
            waiting[head] -= 1;
            ready.extend((waiting[head] == 0).then_some(head));
        }
    }

    pub fn mark_common(&mut self, common: &[Key]) {
        self.terms.iter_mut().for_each(|term| term.is_common = common.binary_search(&term.form).is_ok());
    }

    pub fn sentence_of(&self, at: usize) -> Places<usize> {
        self.sentences[self.terms[at].sentence as usize].clone()
    }

    /// A neighbour in the same sentence, or else a blank.
    pub fn beside(&self, at: usize, by: isize) -> &Term {
        self.or_blank(at.checked_add_signed(by).filter(|other| self.sentence_of(at).contains(other)))
    }

    pub fn or_blank(&self, at: Option<usize>) -> &Term {
        static BLANK: LazyLock<Term> = LazyLock::new(Term::default);
        at.map_or_else(|| &*BLANK, |at| &self.terms[at])
    }

    /// The nearest, in order.
    pub fn dependents(&self, head: usize) -> impl DoubleEndedIterator<Item = usize> + Clone {
        let middle = self.arcs.partition_point(|&arc| arc < (head as u32, head as u32));
        let near = &self.arcs[middle.saturating_sub(DEPENDENTS)..self.arcs.len().min(middle + DEPENDENTS)];
        near.iter().filter(move |arc| arc.0 as usize == head).map(|arc| arc.1 as usize)
    }

    /// The words that a range touches. An empty range has the word after it, or else the last.
    pub fn phrase_at(&self, range: Range) -> Option<Phrase> {
        let first = self.terms.partition_point(|term| term.range.end <= range.start);
        if range.is_empty() {
            let at = first.min(self.terms.len().checked_sub(1)?);
            return Some((at, at));
        }
        let last = self.terms.partition_point(|term| term.range.start < range.end).checked_sub(1)?;
        (first <= last).then_some((first, last))
    }

    pub fn range_of(&self, (first, last): Phrase) -> Range {
        self.terms[first].range.union(self.terms[last].range)
    }

    /// Widened to whole tokens.
    pub fn whole(&self, (first, last): Phrase) -> Phrase {
        let same = |at: usize| move |term: &&Term| term.range == self.terms[at].range;
        let before = self.terms[..first].iter().rev().take_while(same(first)).count();
        (first - before, last + self.terms[last + 1..].iter().take_while(same(last)).count())
    }

    /// By the tree. Without one, it is the last noun or word in the first run of content words.
    pub fn head_of(&self, (first, last): Phrase) -> usize {
        let (terms, places) = (&self.terms, first..=last);
        if terms[first].range == terms[last].range {
            return places.into_iter().find(|&at| terms[at].is_pronoun || terms[at].is_noun).unwrap_or(first);
        }
        if terms[first].relation != 0 {
            let tops =
                places.clone().filter(|&at| terms[at].head().is_none_or(|head| !places.contains(&head)));
            let size = |at: usize| terms[at].reach().1.min(last) - terms[at].reach().0.max(first);
            return tops.rev().max_by_key(|&at| (terms[at].shape != Shape::Mark, size(at))).unwrap_or(first);
        }
        let run = places.skip_while(|&at| !terms[at].is_content()).take_while(|&at| terms[at].is_content());
        run.max_by_key(|&at| terms[at].is_noun).unwrap_or(last)
    }
}

/// In order: the forms that are frequent, and not only in a few stretches of the text.
pub fn common_forms<'a>(passages: impl Iterator<Item = &'a Passage>) -> Vec<Key> {
    const STRETCH: usize = 1000;
    let (mut counts, mut words) = (FxHashMap::<Key, (usize, usize, usize)>::default(), 0);
    for term in passages.flat_map(|passage| &passage.terms) {
        let (count, stretches, latest) = counts.entry(term.form).or_insert((0, 0, usize::MAX));
        *stretches += usize::from(*latest != words / STRETCH);
        (*count, *latest, words) = (*count + 1, words / STRETCH, words + 1);
    }
    counts.retain(|_, &mut (count, stretches, _)| {
        count >= (words / 1500).max(4) && stretches * 3 >= words / STRETCH
    });
    let mut common: Vec<Key> = counts.into_keys().collect();
    common.sort_unstable();
    common
}
