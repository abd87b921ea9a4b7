//! A mention's candidates, by each name that it may have, with the evidence that needs no context.

use super::catalogue::{Catalogue, Entry, Match, Reach};
use super::evidence::{Evidence, Signal};
use super::kinds::Kind;
use super::lexicon::{Lexicon, combinations};
use super::mentions::Mention;
use super::phrase::Phrase;
use super::words::{is_acronym, words};
use super::{Linker, Part};
use crate::Matching;
use crate::names::fold;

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
    /// For the picker, whose list should not end at the first match.
    Thorough,
}

impl Proposals {
    pub fn score(&mut self, weights: &Evidence) {
        for proposal in &mut self.list {
            proposal.score = proposal.evidence.weighed(weights).clamp(-60.0, 60.0).exp();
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
    /// Folded: the words of its name, and its first words.
    name_words: Vec<String>,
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
        Gathering { linker, catalogue, lexicon, mention, longer, phrase, name_words, core, found }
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
        for (form, route) in forms.filter(|(form, _)| words(form).nth(7).is_none()) {
            let is_found =
                is_known || self.exact(form, route) || self.ask_inflected(form, route, form == core);
            let is_wanted =
                effort == Effort::Thorough || self.phrase.has_name() && !self.is_settled_by(form, is_found);
            if is_wanted && self.uses(Part::Search) {
                self.ask(form, Matching::Search, Reach::Local, route);
            }
            if is_found {
                break;
            }
        }
    }

    /// A known word may still be short for a longer name, and a person's name may be a slip for another's.
    fn is_settled_by(&self, form: &str, is_found: bool) -> bool {
        let has = |signal| {
            self.found
                .list
                .iter()
                .any(|found| found.evidence[signal] > 0.0 && found.evidence[Signal::Inner] == 0.0)
        };
        is_found
            && match form.contains(' ') {
                true => self.mention.kind != Some(Kind::Person) || has(Signal::Used),
                false => is_acronym(form) || has(Signal::Title),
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

    /// Keeps the best route to each entity, and gives whether there was any.
    fn ask(&mut self, name: &str, matching: Matching, reach: Reach, route: Evidence) -> bool {
        if name.is_empty() {
            return false;
        }
        let answer = self.catalogue.find(name, matching, reach);
        self.found.is_partial |= answer.is_partial;
        if answer.matches.is_empty() {
            return false;
        }
        let (entries, folded) = (&self.catalogue.entries, fold(name));
        let popularity = |found: &Match| entries[found.entry].entity.popularity as f32 + 1.0;
        let most_popular = answer.matches.iter().map(popularity).fold(1.0, f32::max);
        let most_used = answer.matches.iter().map(|found| found.uses).max().unwrap_or(0) as f32;
        let is_search = matching == Matching::Search;
        let is_other_name = route[Signal::SpeltOut] > 0.0
            || route[Signal::Gazetteer] > 0.0
            || self.mention.long_form.as_ref().is_some_and(|long| long.0 == name);
        let mut matches = answer.matches.clone();
        if !self.uses(Part::Prior) {
            // A source's order is a prior too.
            matches.sort_by_key(|found| &entries[found.entry].entity.id);
        }
        for found in &matches {
            let entry = &entries[found.entry];
            let mut evidence = self.by_entity(entry, route).with(Signal::Stem, matching == Matching::Stemmed);
            evidence[Signal::Title] = f32::from(found.is_title && !is_search);
            evidence[Signal::Searched] = f32::from(is_search);
            evidence[Signal::Unlike] = (1.0 - found.likeness).clamp(0.0, 1.0);
            if is_other_name {
                evidence[Signal::Covered] = 1.0;
            } else if route[Signal::Lemma] == 0.0 {
                let is_explained = |word: &str| has_word(&folded, word) || has_word(&entry.folded_name, word);
                let unexplained = self.name_words.iter().filter(|word| !word.split(' ').all(is_explained));
                evidence[Signal::Unexplained] = unexplained.count().min(3) as f32;
            }
            if self.uses(Part::Prior) {
                let uses = found.uses as f32;
                if !is_search {
                    evidence[Signal::Used] = uses / (uses + 1.0);
                    evidence[Signal::Commonness] = ((uses + 1.0) / (most_used + 1.0)).ln().max(-6.0);
                }
                evidence[Signal::Popularity] = (popularity(found) / most_popular).ln().max(-6.0);
            }
            let weights = &self.linker.weights;
            match self.found.list.iter_mut().find(|known| known.entry == found.entry) {
                Some(known) if known.evidence.weighed(weights) < evidence.weighed(weights) => {
                    known.evidence = evidence
                }
                Some(_) => {}
                None => self.found.list.push(Proposal { entry: found.entry, evidence, score: 0.0 }),
            }
        }
        true
    }

    /// Adds what does not depend on the name by which the entity was found.
    fn by_entity(&self, entry: &Entry, route: Evidence) -> Evidence {
        let mut evidence = route.with(Signal::Found, true).with(Signal::LowerCase, !self.phrase.has_name());
        let first_words = || self.core.split(' ').take(6);
        let covered = first_words().filter(|word| has_word(&entry.folded_name, word)).count();
        evidence[Signal::Covered] = covered as f32 / first_words().count() as f32;
        if !self.uses(Part::Type) {
            return evidence;
        }
        let clash = |kind: Option<Kind>| Some(self.mention.kind?.clash(kind?));
        let label = &self.mention.label;
        if !label.is_empty() && label.eq_ignore_ascii_case(&entry.entity.kind) {
            evidence[Signal::SameType] = 1.0;
        } else if let Some(clash) = clash(entry.kind) {
            evidence[Signal::SameType] = f32::from(clash == 0.0);
            evidence[Signal::OtherType] = clash;
        } else if let Some(clash) = clash(entry.guessed_kind) {
            evidence[Signal::GuessedType] = if clash == 0.0 { 1.0 } else { -clash };
        }
        evidence
    }
}

/// A long word may have one slip.
fn has_word(folded: &str, word: &str) -> bool {
    let is_slip = |known: &str| {
        word.len() > 5
            && known.len().abs_diff(word.len()) < 2
            && known.as_bytes()[0] == word.as_bytes()[0]
            && strsim::osa_distance(known, word) == 1
    };
    folded.split(' ').any(|known| known == word || is_slip(known))
}
