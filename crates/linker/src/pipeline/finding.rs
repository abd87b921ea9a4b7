//! Finding mentions: the longest known name at each place, from left to right.

use goldlens_model::{Document, IndexedText, Range, Span};
use rustc_hash::FxHashMap;

use super::casing::Casing;
use super::catalogue::{Catalogue, Reach};
use super::kinds::Kind;
use super::lexicon::{Lexicon, WordClass, language_of};
use super::mentions::Mentions;
use super::ranking::{Ranking, Wanted};
use super::words::{Word, is_acronym, stretch, words};
use super::{Linker, Part};
use crate::Matching;
use crate::names::{fold, is_unspaced};

/// In words.
const LONGEST_NAME: usize = 10;
const LONGEST_INFLECTED: usize = 4;

struct Finder<'a> {
    linker: &'a Linker,
    catalogue: Catalogue<'a>,
    lexicon: &'static Lexicon,
    casing: Casing<'a>,
    text: &'a str,
    /// The surnames and the acronyms that the names found so far have brought in.
    short_names: FxHashMap<&'a str, Option<Kind>>,
}

impl Linker {
    /// Finds the names that the local sources know, without overlap and unlinked. The label is the likeliest
    /// entity's coarse type (`PER`, `ORG`, `LOC`, `WORK`, `EVENT`), or `OTHER`.
    pub fn find_mentions(&self, document: &Document, within: Range) -> Vec<Span> {
        let Some(text) = IndexedText::new(&document.text).slice(within) else { return Vec::new() };
        let language = language_of(document.language.as_deref(), &document.text);
        let lexicon = Lexicon::of(language);
        let mut finder = Finder {
            linker: self,
            catalogue: Catalogue::new(&self.sources, language, 4),
            lexicon,
            casing: Casing::of(text, lexicon),
            text,
            short_names: FxHashMap::default(),
        };
        let indexed = IndexedText::starting_at(text, within.start);
        let (mut words, mut ahead, mut spans) = (words(text), Vec::new(), Vec::new());
        let mut before = None;
        loop {
            ahead.extend(words.by_ref().take(LONGEST_NAME + 1 - ahead.len()));
            if ahead.is_empty() {
                self.retype(&indexed, language, &mut spans);
                return spans;
            }
            let found = finder.name_at(before, &ahead);
            if let Some((length, kind)) = found {
                let last = ahead[length - 1];
                let keeps_dot =
                    last.text.contains('.') && is_acronym(last.text) && text[last.end()..].starts_with('.');
                let ends = [ahead[0].start, last.end() + usize::from(keeps_dot)]
                    .map(|byte| indexed.offset_of_byte(byte));
                spans.push(Span::new(Range { start: ends[0], end: ends[1] }, Kind::label(kind)));
                finder.note_short_names(last, ahead.get(length), kind);
            }
            before = ahead.drain(..found.map_or(1, |(length, _)| length)).next_back();
        }
    }

    /// A name's commonest entity may not be the likeliest here, and its type would then mislead the linking.
    fn retype(&self, text: &IndexedText, language: Option<&str>, spans: &mut [Span]) {
        let local = self.sources.iter().filter(|source| !source.is_remote()).cloned().collect();
        let local = Linker::new(local, self.settings.clone());
        let untyped: Vec<_> = spans.iter().map(|span| Span::new(span.range(), "")).collect();
        let (no_layers, lexicon) = (Document::default(), Lexicon::of(language));
        let mentions = Mentions::new(&no_layers, text, text.as_str(), &untyped, lexicon, &self.settings);
        let ranking = Ranking::new(&local, text.as_str(), language, &mentions.distinct, Wanted::All, 1);
        for (span, at) in spans.iter_mut().zip(mentions.of_span) {
            if let Some(best) = at.and_then(|at| ranking.proposals[at].list.first()) {
                let entry = &ranking.catalogue.entries[best.entry];
                span.label = Kind::label(entry.kind.or(entry.guessed_kind)).into();
            }
        }
    }
}

impl<'a> Finder<'a> {
    fn uses(&self, part: Part) -> bool {
        self.linker.settings.uses(part)
    }

    /// How many of the words are a name, and its type.
    fn name_at(&mut self, before: Option<Word>, ahead: &[Word]) -> Option<(usize, Option<Kind>)> {
        let (first, next) = (ahead[0], ahead.get(1));
        let ignores_case = self.casing.is_lower && self.uses(Part::CaseRepair);
        if !first.is_capitalised() && !ignores_case {
            return None;
        }
        let goes_on = |pair: &[Word]| {
            let ends_sentence = pair[1].gap.contains(['.', '\n'])
                && pair[0].text.chars().count() > 4
                && !pair[0].text.contains('.');
            !ends_sentence && !pair[1].follows_break()
        };
        let ahead = &ahead[..LONGEST_NAME.min(1 + ahead.windows(2).take_while(|pair| goes_on(pair)).count())];
        let is_started = |length: &usize| {
            let folded = fold(stretch(self.text, &ahead[..*length]));
            let mut local = self.linker.sources.iter().filter(|source| !source.is_remote());
            first.text.starts_with(is_unspaced) || local.any(|source| source.has_name_starting(&folded))
        };
        let started = (1..=ahead.len()).take_while(is_started).count();
        let capitalised =
            ahead.iter().take(LONGEST_INFLECTED).take_while(|word| word.is_capitalised()).count();
        (1..=started.max(capitalised)).rev().find_map(|length| {
            let name = stretch(self.text, &ahead[..length]);
            if !self.may_be_name(&ahead[..length], ignores_case) {
                return None;
            }
            let is_bare = length == 1 && !ignores_case && self.has_idle_capital(before, first, next);
            if (is_bare || length == 1 && ignores_case) && self.is_everyday(first) {
                return None;
            }
            let kind = (self.short_names.get(name).copied())
                .or_else(|| self.kind_of(name, Matching::Exact))
                .or_else(|| self.kind_of_other_form(name, length <= capitalised && !is_bare));
            Some((length, kind?))
        })
    }

    /// Whether a word opens a sentence, and nothing else shows that it is a name.
    fn has_idle_capital(&self, before: Option<Word>, word: Word, next: Option<&Word>) -> bool {
        let follows_title = word.gap.trim_end_matches(' ') == "."
            && before.is_some_and(|title| {
                title.text.len() < 5
                    && title.is_capitalised()
                    && title.class(self.lexicon) == WordClass::Title
            });
        // "May I?" asks a question, whoever else the text has.
        let has_subject =
            next.is_some_and(|next| next.gap == " " && self.lexicon.is_subject_pronoun(next.text));
        word.may_start_sentence()
            && word.text.starts_with(char::is_uppercase)
            && !is_acronym(word.text)
            && !follows_title
            && (has_subject || !self.casing.is_name(word.text))
    }

    fn is_everyday(&self, word: Word) -> bool {
        self.lexicon.is_common(&fold(word.text)) || !self.casing.is_lower && self.casing.is_common(word.text)
    }

    fn may_be_name(&self, words: &[Word], ignores_case: bool) -> bool {
        let is_content = |word: &Word| {
            word.class(self.lexicon) == WordClass::Content && word.text.contains(char::is_alphabetic)
        };
        match words {
            [only] => is_content(only) && only.text.chars().count() > 1,
            // "The house" is not the film, and "The Hague" is the city.
            [first, rest @ ..] => is_content(first) || !ignores_case && rest.iter().any(Word::is_capitalised),
            [] => false,
        }
    }

    /// `None` for a name that is not known.
    fn kind_of(&mut self, name: &str, matching: Matching) -> Option<Option<Kind>> {
        let answer = self.catalogue.find(name, matching, Reach::Local);
        let entries = &self.catalogue.entries;
        let best = answer
            .matches
            .iter()
            .rev()
            .max_by_key(|found| (found.uses, entries[found.entry].entity.popularity))?;
        Some(entries[best.entry].kind.or(entries[best.entry].guessed_kind))
    }

    fn kind_of_other_form(&mut self, name: &str, may_be_inflected: bool) -> Option<Option<Kind>> {
        let mut forms: Vec<String> = Vec::new();
        if self.uses(Part::Gazetteers) && is_acronym(name) {
            forms.extend(self.lexicon.full_names(name).iter().map(|&full| full.into()));
        }
        if self.uses(Part::Lemmas) && may_be_inflected {
            forms.extend(self.lexicon.lemmas(&fold(name)));
        }
        forms.iter().find_map(|form| self.kind_of(form, Matching::Exact))
    }

    fn note_short_names(&mut self, last: Word<'a>, next: Option<&Word<'a>>, kind: Option<Kind>) {
        if kind == Some(Kind::Person) && self.uses(Part::LongestMention) {
            self.short_names.insert(last.text, kind);
        }
        let acronym = next.filter(|next| next.gap.ends_with('(') && is_acronym(next.text));
        if let Some(acronym) = acronym.filter(|_| self.uses(Part::Acronyms)) {
            self.short_names.insert(acronym.text, kind);
        }
    }
}
