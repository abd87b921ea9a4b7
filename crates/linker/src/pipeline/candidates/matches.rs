//! Turns the sources' matches for one name into proposals, with the evidence that needs no context.

use super::{Gathering, Proposal};
use crate::names::{differ_in_signs, fold, without_qualifier};
use crate::pipeline::acronyms::has_initials;
use crate::pipeline::catalogue::{Entry, Match, Reach};
use crate::pipeline::kinds::Kind;
use crate::pipeline::words::words;
use crate::{Evidence, Matching, Part, Signal};

impl Gathering<'_, '_> {
    /// Keeps the best route to each entity, and gives whether there was any.
    pub(super) fn ask(&mut self, name: &str, matching: Matching, reach: Reach, route: Evidence) -> bool {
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
        if route[Signal::Initials] > 0.0 {
            matches.retain(|found| has_initials(&entries[found.entry].entity.name, name, true));
        }
        let is_so_spelt = |found: &Match| is_spelt(&entries[found.entry].entity.name, name);
        let has_very_name = matching == Matching::Exact && matches.iter().any(is_so_spelt);
        let is_whole_search = is_search && route[Signal::OneWord] == 0.0;
        let is_inflected = route[Signal::Lemma] > 0.0 && !is_search;
        for found in &matches {
            let entry = &entries[found.entry];
            let mut evidence = self.by_entity(entry, route).with(Signal::Stem, matching == Matching::Stemmed);
            evidence[Signal::Title] = f32::from(found.is_title && !is_search);
            evidence[Signal::Searched] = f32::from(is_search);
            evidence[Signal::Unlike] = (1.0 - found.likeness).clamp(0.0, 1.0);
            let is_aligned = is_search && found.likeness < 1.0 && is_aligned(&folded, &entry.folded_name);
            evidence[Signal::Aligned] = f32::from(is_aligned && route[Signal::Initials] == 0.0);
            if is_other_name || is_aligned && folded == self.core {
                evidence[Signal::Covered] = 1.0;
            } else if route[Signal::Lemma] == 0.0 {
                let is_explained = |word: &str| has_word(&folded, word) || has_word(&entry.folded_name, word);
                let unexplained = self.name_words.iter().filter(|word| !word.split(' ').all(is_explained));
                evidence[Signal::Unexplained] = unexplained.count().min(3) as f32;
            }
            let is_namesake = !is_other_name
                && !is_inflected
                && self.is_namesake(entry, Some(&*folded).filter(|_| !is_whole_search));
            let is_signed = |name| differ_in_signs(name, &entry.entity.name);
            evidence[Signal::Namesake] =
                f32::from(is_namesake || is_signed(name) || is_signed(self.phrase.core()));
            evidence[Signal::OtherSpelling] = f32::from(
                has_very_name && !is_so_spelt(found) && fold(without_qualifier(&entry.entity.name)) == folded,
            );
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
                Some(known) => {
                    // These two hold for the entity, by whichever route it is best reached.
                    let marks = (known.evidence[Signal::Namesake], evidence[Signal::Namesake]);
                    let spelling = known.evidence[Signal::OtherSpelling].max(evidence[Signal::OtherSpelling]);
                    if known.evidence.weighed(weights) < evidence.weighed(weights) {
                        known.evidence = evidence;
                    }
                    known.evidence[Signal::Namesake] = marks.0.min(marks.1);
                    known.evidence[Signal::OtherSpelling] = spelling;
                }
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
        if self.mention.kind == Some(Kind::Person) && self.mention.name.is_some() {
            let qualifier =
                entry.entity.name.find([',', '(']).map_or(0, |at| words(&entry.entity.name[at..]).count());
            let last = entry.folded_name.rsplit(' ').nth(qualifier);
            evidence[Signal::Surname] =
                f32::from(last.zip(self.name_words.last()).is_some_and(|(last, word)| has_word(last, word)));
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

/// But for the first letter, whose case may be only that of a sentence or of a title.
fn is_spelt(known: &str, name: &str) -> bool {
    let (mut known, mut name) = (without_qualifier(known).chars(), name.chars());
    known.next().zip(name.next()).is_some_and(|(a, b)| a.to_lowercase().eq(b.to_lowercase()))
        && known.eq(name)
}

/// As "Man U" is with "Manchester United", by being a shorter form of it and not just its first words.
fn is_aligned(folded: &str, name: &str) -> bool {
    let mut known = name.split(' ');
    folded.contains(' ')
        && !name.strip_prefix(folded).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
        && folded
            .split(' ')
            .all(|word| known.next().is_some_and(|known| known.starts_with(word) || has_word(known, word)))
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
