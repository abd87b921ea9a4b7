//! A mention's candidates, by each name that it may have.

mod matches;
mod namesakes;

use super::catalogue::{Catalogue, Reach};
use super::evidence::{Evidence, Signal};
use super::kinds::Kind;
use super::lexicon::{Lexicon, combinations};
use super::mentions::Mention;
use super::phrase::Phrase;
use super::words::{is_acronym, words};
use super::{Linker, Part};
use crate::Matching;
use crate::names::fold;

/// How many of an unknown name's words are searched for alone.
const LOOSE_WORDS: usize = 3;
const ROOT_LETTERS: usize = 5;
/// However well a namesake suits the document, its odds against "none of these" stay below this.
const NAMESAKE_ODDS: f32 = 0.2;
/// A list with fewer candidates has room for unlikely ones.
pub const SHORT_LIST: usize = 5;

pub struct Proposal {
    /// In the catalogue.
    pub entry: usize,
    pub evidence: Evidence,
    pub score: f32,
}

#[derive(Default)]
pub struct Proposals {
    /// The likeliest first, once scored.
    pub list: Vec<Proposal>,
    /// A source that might know the mention did not answer.
    pub is_partial: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// For a mention that is only another's context.
    Quick,
    Usual,
    /// For a list of candidates, which should offer others beside a likely first.
    Wide,
    /// For the picker, whose list should not end at the first match.
    Thorough,
}

impl Proposals {
    pub fn score(&mut self, weights: &Evidence) {
        for proposal in &mut self.list {
            proposal.score = proposal.evidence.weighed(weights).clamp(-60.0, 60.0).exp();
            if proposal.evidence[Signal::Namesake] > 0.0 {
                proposal.score /= 1.0 + proposal.score / NAMESAKE_ODDS;
            }
        }
        let total = 1.0 + self.list.iter().map(|proposal| proposal.score).sum::<f32>();
        self.list.iter_mut().for_each(|proposal| proposal.score /= total);
        self.list.sort_by(|a, b| b.score.total_cmp(&a.score));
    }

    pub fn best_score(&self) -> f32 {
        self.list.first().map_or(0.0, |best| best.score)
    }
}

pub struct Gathering<'a, 'c> {
    linker: &'a Linker,
    catalogue: &'a mut Catalogue<'c>,
    lexicon: &'static Lexicon,
    mention: &'a Mention,
    /// The names of the longer mentions that hold it.
    longer: Vec<&'a str>,
    phrase: Phrase<'a>,
    /// Folded: the words of its name, those of them that would be a person's own, and its first words.
    name_words: Vec<String>,
    personal_words: Vec<String>,
    core: String,
    found: &'a mut Proposals,
}

impl<'a, 'c> Gathering<'a, 'c> {
    pub fn new(
        linker: &'a Linker,
        catalogue: &'a mut Catalogue<'c>,
        mentions: &'a [Mention],
        at: usize,
        found: &'a mut Proposals,
    ) -> Gathering<'a, 'c> {
        let (mention, lexicon) = (&mentions[at], Lexicon::of(catalogue.language));
        let phrase = Phrase::new(&mention.text, lexicon);
        let longer = mention.longer.iter().filter_map(|&other| mentions[other].name.as_deref()).collect();
        let (name_words, core) = (phrase.name_words().map(fold).collect(), fold(phrase.core()));
        let personal_words = phrase.personal_words().map(fold).collect();
        Gathering {
            linker,
            catalogue,
            lexicon,
            mention,
            longer,
            phrase,
            name_words,
            personal_words,
            core,
            found,
        }
    }

    fn uses(&self, part: Part) -> bool {
        self.linker.settings.uses(part)
    }

    fn exact(&mut self, name: &str, route: Evidence) -> bool {
        self.ask(name, Matching::Exact, Reach::Local, route)
    }

    /// Exact, then lemmatised, then stemmed, and at last searched for.
    pub fn ask_local(&mut self, effort: Effort) {
        if self.phrase.is_empty() && effort != Effort::Thorough {
            return;
        }
        let (mention, plain) = (self.mention, Evidence::NONE);
        let core = if self.uses(Part::Lemmas) { self.phrase.core() } else { &mention.text };
        let mut is_known = self.exact(&mention.text, plain);
        is_known |= core != mention.text && self.exact(core, plain);
        let name = self.phrase.name().filter(|&name| name != core && self.uses(Part::InnerNames));
        let inner = plain.with(Signal::Inner, true);
        is_known |= self.ask_other_names(name.unwrap_or(core));
        if effort == Effort::Quick {
            self.exact(name.unwrap_or_default(), inner);
            return;
        }
        if !is_known && self.uses(Part::InnerNames) {
            for (name, route) in self.phrase.inner_names() {
                self.exact(name, route);
            }
        }
        let head = Some(self.phrase.head())
            .filter(|&head| head != core && Some(head) != name && self.uses(Part::InnerNames));
        let forms = [(Some(core), plain), (name, inner), (head, inner)];
        let forms = forms.into_iter().filter_map(|(form, route)| Some((form?, route)));
        let mut is_found = is_known;
        // A search for "Brooklyn, New York" would find the city.
        let is_qualified = core.contains(',') && name.is_some_and(|name| self.exact(name, inner));
        for (form, route) in forms.filter(|(form, _)| words(form).nth(7).is_none()) {
            is_found |= self.exact(form, route) || !is_known && self.ask_inflected(form, route, form == core);
            let is_name = words(form).any(|word| word.is_capitalised())
                && self.phrase.has_name()
                && !(is_qualified && form == core);
            let is_wanted = match effort {
                Effort::Thorough => true,
                Effort::Wide => {
                    is_name || !self.phrase.has_name() && form == core && words(form).nth(2).is_none()
                }
                _ => is_name && !(is_found && self.is_settled_by(form)),
            };
            if is_wanted && self.uses(Part::Search) {
                self.ask(form, Matching::Search, Reach::Local, route);
            }
            if is_found {
                break;
            }
        }
        let is_likely = |found: &Proposal| found.evidence.weighed(&self.linker.weights) > -1.0;
        let is_short = effort == Effort::Wide && self.found.list.len() < SHORT_LIST;
        if self.uses(Part::Search) && (is_short || !is_known && !self.found.list.iter().any(is_likely)) {
            self.ask_loosely(effort);
        }
    }

    /// A known word may still be short for a longer name, and a person's name may be a slip for another's.
    fn is_settled_by(&self, form: &str) -> bool {
        let has = |signal| {
            self.found
                .list
                .iter()
                .any(|found| found.evidence[signal] > 0.0 && found.evidence[Signal::Inner] == 0.0)
        };
        match self.mention.kind {
            _ if is_acronym(form) => true,
            // Teams and languages go by the names of their places and peoples.
            Some(Kind::Organisation | Kind::Thing) => has(Signal::SameType) || has(Signal::GuessedType),
            Some(Kind::Person) if form.contains(' ') => has(Signal::Used),
            _ => form.contains(' ') || has(Signal::Title),
        }
    }

    /// Where the whole name has led to nothing likely: its words one by one, or an acronym's letters.
    fn ask_loosely(&mut self, effort: Effort) {
        let words: Vec<&str> = self.phrase.name_words().collect();
        // One word of several finds only namesakes, which fill a list but are never linked. A surname may do more.
        let tried = match effort {
            Effort::Usual if words.len() > 1 => usize::from(self.mention.kind == Some(Kind::Person)),
            _ => LOOSE_WORDS,
        };
        for &word in words.iter().rev().take(tried) {
            if is_acronym(word) && self.uses(Part::Acronyms) && words.len() == 1 {
                let letters: Vec<String> =
                    word.chars().filter(|c| c.is_uppercase()).map(String::from).collect();
                self.ask(
                    &letters.join(" "),
                    Matching::Search,
                    Reach::Local,
                    Evidence::NONE.with(Signal::Initials, true),
                );
            }
            // "Belgians" starts as "Belgium" does.
            if let Some((end, _)) = word.char_indices().nth(ROOT_LETTERS).filter(|_| effort == Effort::Wide) {
                let route = Evidence::NONE.with(Signal::OneWord, true).with(Signal::Lemma, true);
                self.ask(&word[..end], Matching::Search, Reach::Local, route);
            }
            if word.len() > 2 && word != self.phrase.core() {
                self.ask(word, Matching::Search, Reach::Local, Evidence::NONE.with(Signal::OneWord, true));
            }
        }
    }

    /// Gives whether the mention's own name, spelt out, is known.
    fn ask_other_names(&mut self, name: &str) -> bool {
        let mut is_known = false;
        if let Some((long, sure)) = &self.mention.long_form {
            let route = Evidence::NONE.with(Signal::SpeltOut, *sure);
            is_known = self.exact(long, route)
                || self.ask_inflected(long, route, false)
                || self.uses(Part::Search) && self.ask(long, Matching::Search, Reach::Local, route);
        }
        for longer in self.longer.clone() {
            self.exact(longer, Evidence::NONE.with(Signal::Borrowed, true));
        }
        for full in self.spelt_out(name) {
            is_known |= self.exact(&full, Evidence::NONE.with(Signal::Gazetteer, true));
        }
        is_known
    }

    /// By the gazetteers.
    fn spelt_out(&self, name: &str) -> Vec<String> {
        if !self.uses(Part::Gazetteers) {
            return Vec::new();
        }
        let mut names: Vec<String> = self.lexicon.full_names(name).iter().map(|&full| full.into()).collect();
        if name.contains(' ') && words(name).any(|word| !self.lexicon.full_words(word.text).is_empty()) {
            let choices = words(name).map(|word| match self.lexicon.full_words(word.text) {
                [] => vec![word.text.into()],
                full => full.iter().map(|&full| full.into()).collect(),
            });
            names.extend(combinations(choices, 4));
        }
        names
    }

    fn ask_inflected(&mut self, form: &str, route: Evidence, is_whole: bool) -> bool {
        let mut is_found = false;
        if self.uses(Part::Lemmas) {
            let given = self.mention.lemma.as_deref().filter(|_| is_whole);
            let given = given.map(|lemma| Phrase::new(lemma, self.lexicon).core().to_owned());
            for lemma in given.into_iter().chain(self.lexicon.lemmas(&fold(form))) {
                is_found |= self.exact(&lemma, route.with(Signal::Lemma, true));
            }
        }
        is_found || self.uses(Part::Stems) && self.ask(form, Matching::Stemmed, Reach::Local, route)
    }

    /// At most three questions to each source: its fullest other name, its own, and a search.
    pub fn ask_remote(&mut self, effort: Effort) {
        if effort != Effort::Thorough
            && (self.phrase.is_empty() || !self.phrase.has_name() && self.phrase.has_article())
        {
            return;
        }
        let (mention, plain) = (self.mention, Evidence::NONE);
        // A capitalised article may be part of the name.
        let keeps_article = !self.uses(Part::Lemmas)
            || self.phrase.has_article()
                && mention.text.starts_with(char::is_uppercase)
                && effort == Effort::Thorough;
        let core = if keeps_article { &mention.text } else { self.phrase.core() };
        let name = self.phrase.name().filter(|_| self.uses(Part::InnerNames) && words(core).nth(4).is_some());
        let (own, route) = name.map_or((core, plain), |name| (name, plain.with(Signal::Inner, name != core)));
        let fuller = (mention
            .long_form
            .clone()
            .map(|(long, sure)| (long, plain.with(Signal::SpeltOut, sure))))
        .or_else(|| Some(((*self.longer.first()?).into(), plain.with(Signal::Borrowed, true))))
        .or_else(|| Some((self.spelt_out(own).into_iter().next()?, plain.with(Signal::Gazetteer, true))));
        let mut is_found = self.ask(own, Matching::Exact, Reach::Remote, route);
        is_found |=
            fuller.is_some_and(|(name, route)| self.ask(&name, Matching::Exact, Reach::Remote, route));
        if (!is_found || effort == Effort::Thorough) && self.uses(Part::Search) {
            self.ask(own, Matching::Search, Reach::Remote, route);
        }
    }
}
