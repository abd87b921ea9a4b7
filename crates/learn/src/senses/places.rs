//! Where a sense may go: a word, a phrase or a morpheme, among its neighbours.

use goldlens_model::{Entry, IndexedText, Range, SenseOffer};

use crate::linear::{Feature, feature, hash};
use crate::morphology::spelling::{Spelling, composed};
use crate::sentences::{Sentence, Word};

pub const LONGEST_PHRASE: usize = 6;
/// Of one word. Later ones get no sense, unless they are asked about.
const MOST_MORPHEMES: u16 = 12;

/// A sentence, as senses read it.
pub struct Passage<'a> {
    pub words: &'a [Word<'a>],
    pub looks: Vec<Look>,
    text: &'a IndexedText<'a>,
    /// In order of place.
    offers: &'a [SenseOffer],
}

#[derive(Clone, Copy, Default)]
pub struct Look {
    pub spelling: Spelling,
    pub lemma: Feature,
    pub tag: Feature,
    pub fine_tag: Feature,
}

pub struct Place<'a> {
    pub range: Range,
    pub morpheme: Option<u16>,
    /// Its words' numbers. Never empty.
    pub words: std::ops::Range<usize>,
    /// Both as `key` gives them.
    pub form: String,
    pub lemma: String,
    pub tag: Feature,
    pub entries: &'a [Entry],
}

/// What a form or a lemma is looked up under.
pub fn key(text: &str) -> String {
    composed(text).to_lowercase().replace('_', " ")
}

impl<'a> Passage<'a> {
    pub fn new(sentence: &'a Sentence, text: &'a IndexedText, offers: &'a [SenseOffer]) -> Passage<'a> {
        let look = |word: &Word| Look {
            spelling: Spelling::of(&composed(word.form)),
            lemma: hash(&key(word.lemma())),
            tag: hash(word.tag()),
            fine_tag: hash(word.fine_tag()),
        };
        Passage { words: &sentence.words, looks: sentence.words.iter().map(look).collect(), text, offers }
    }

    /// The word so many before a place, or after it. 0 is its first.
    pub fn near(&self, place: &Place, by: isize) -> Look {
        let from = if by > 0 { place.words.end - 1 } else { place.words.start };
        self.looks.get(from.wrapping_add_signed(by)).copied().unwrap_or_default()
    }

    /// `None` where no word lies.
    pub fn place(&self, range: Range, morpheme: Option<u16>) -> Option<Place<'a>> {
        let start = self.words.partition_point(|word| word.range.end <= range.start);
        let mut words =
            start..start + self.words[start..].partition_point(|word| word.range.start < range.end);
        if let Some(at) = words.clone().find(|&at| morpheme.is_some() && self.words[at].part == morpheme) {
            words = at..at + 1;
        }
        let (first, own) = (self.words[words.clone()].first()?, &self.words[words.clone()]);
        let segment =
            morpheme.filter(|_| first.part.is_none()).and_then(|at| first.segments().get(usize::from(at)));
        let joined =
            |part: fn(&Word<'a>) -> &'a str| key(&own.iter().map(part).collect::<Vec<_>>().join(" "));
        let (form, lemma, tag) = match segment {
            Some(segment) => (key(&segment.form), key(&segment.form), hash(&segment.tag)),
            None if own.len() == 1 && first.range != range => {
                let form = key(self.text.slice(range).unwrap_or_default());
                (form.clone(), form, hash(first.tag()))
            }
            None => (joined(|word| word.form), joined(Word::lemma), hash(first.tag())),
        };
        let offer =
            self.offers.binary_search_by_key(&(range, morpheme), |offer| (offer.range, offer.morpheme));
        let entries = offer.map_or(&[][..], |at| &self.offers[at].entries);
        Some(Place { range, morpheme, words, form, lemma, tag, entries })
    }

    /// Every word and morpheme, and the phrases that are offered or known. A phrase comes before its words.
    pub fn places(&self, is_known: impl Fn(Feature) -> bool) -> Vec<Place<'a>> {
        let mut places = Vec::new();
        for (at, word) in self.words.iter().enumerate().filter(|(_, word)| !word.range.is_empty()) {
            for last in (at + 1..self.words.len().min(at + LONGEST_PHRASE)).rev() {
                let range = word.range.union(self.words[last].range);
                let is_whole = word.part.unwrap_or(0) == 0
                    && self.words.get(last + 1).is_none_or(|next| next.range != self.words[last].range);
                let is_offered =
                    || self.offers.binary_search_by_key(&(range, None), |it| (it.range, it.morpheme)).is_ok();
                if is_whole && (is_offered() || self.phrase_names(at..last + 1).into_iter().any(&is_known)) {
                    places.extend(self.place(range, None));
                }
            }
            places.extend(self.place(word.range, word.part));
            if word.part.is_none() && word.segments().len() > 1 {
                let morphemes = (0..MOST_MORPHEMES).take(word.segments().len());
                places.extend(morphemes.filter_map(|morpheme| self.place(word.range, Some(morpheme))));
            }
        }
        places
    }

    /// By their forms, and by their lemmas.
    pub fn phrase_names(&self, words: std::ops::Range<usize>) -> [Feature; 2] {
        let looks = &self.looks[words];
        let names = |[forms, lemmas]: [Feature; 2], look: &Look| {
            [feature!(forms, look.spelling.lower), feature!(lemmas, look.lemma)]
        };
        looks.iter().fold([0, 1], names)
    }

    /// A phrase, a morpheme, a word of several morphemes, or another word.
    pub fn kind(&self, place: &Place) -> u8 {
        let word = &self.words[place.words.start];
        match word.segments().len() {
            _ if place.words.len() > 1 => 0,
            _ if place.morpheme != word.part => 1,
            2.. => 2,
            _ => 3,
        }
    }
}
