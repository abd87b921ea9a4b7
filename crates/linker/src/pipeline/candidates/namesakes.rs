//! Tells a fuller form of an entity's name from the name of another: "President Obama" from "Malia Obama".

use super::Gathering;
use crate::names::{self, fold, without_qualifier};
use crate::pipeline::catalogue::Entry;
use crate::pipeline::kinds::Kind;
use crate::pipeline::lexicon::Lexicon;

impl Gathering<'_, '_> {
    /// Whether the mention's name has a word that makes it another's. `matched` is the folded name by which the
    /// entity was found, unless a search for the whole name found it.
    pub(super) fn is_namesake(&self, entry: &Entry, matched: Option<&str>) -> bool {
        if self.name_words.len() < 2 || self.phrase.name().is_none() {
            return false;
        }
        let kind = entry.kind.or(entry.guessed_kind);
        let is_person = self.mention.kind.or(kind) == Some(Kind::Person);
        let words = if is_person {
            &self.personal_words[..]
        } else {
            &self.name_words[..self.phrase.unlocated(self.lexicon)]
        };
        let known: Vec<&str> = entry.folded_name.split(' ').collect();
        let is_explained = |at: usize| {
            words[at].split(' ').all(|word| {
                // The W of George W. Bush does not make him Walter Bush.
                let is_fit = |&(place, known): &(usize, &&str)| at > 0 || place == 0 || known.len() > 1;
                matched.is_some_and(|matched| matched.split(' ').any(|known| known == word))
                    || (known.iter().enumerate().filter(is_fit))
                        .any(|(_, known)| is_form_of(word, known, is_person, self.lexicon))
                    || is_initials(word, &known)
                    || self.says_what_it_is(word, entry, is_person)
            })
        };
        let strange: Vec<usize> = (0..words.len()).filter(|&at| !is_explained(at)).collect();
        let Some(&last) = strange.last() else { return false };
        // A search spares one word of three or more. With more lacking, it has found an alias.
        if matched.is_none() && (words.len() < 3 || strange.len() > 1) {
            return false;
        }
        // A person's whole name leaves room for a middle name, and for whatever stands before it.
        let own = fold(without_qualifier(&entry.entity.name));
        let is_said =
            |known: &str| self.core.split(' ').any(|word| is_form_of(word, known, true, self.lexicon));
        !(is_person && last + 1 < words.len() && own.contains(' ') && own.split(' ').all(is_said))
    }

    /// As in "Singer Bush" and "River Thames".
    fn says_what_it_is(&self, word: &str, entry: &Entry, is_person: bool) -> bool {
        let has = |text: &str| fold(text).split(' ').any(|known| known == word);
        match Kind::of_word(word) {
            Some(Kind::Person) => is_person,
            Some(_) => has(&entry.entity.kind) || has(&entry.entity.description),
            None => false,
        }
    }
}

/// The same word but for a slip or an ending, or a short form of it, or the other way round.
fn is_form_of(word: &str, known: &str, is_person: bool, lexicon: &Lexicon) -> bool {
    let (one, other) = ((word.chars().count(), word), (known.chars().count(), known));
    let ((few, short), (many, long)) = (one.min(other), one.max(other));
    let is_slip = || {
        // Mark is not Mary.
        let is_swap = || strsim::levenshtein(word, known) == 2;
        many - few < 2 && strsim::osa_distance(word, known) == 1 && (many > 4 || many == 4 && is_swap())
    };
    let is_greek = !word.is_ascii() && word.starts_with(|letter| ('α'..='ω').contains(&letter));
    word == known
        || long.starts_with(short) && (few == 1 || few > 2 && many > few + 1)
        || is_slip()
        || is_greek && names::stem(word, None) == names::stem(known, None)
        || is_person && lexicon.are_one_name(word, known)
        || lexicon.is_abbreviation(word, known)
}

/// As "JK" is of "Joanne Kathleen Rowling".
fn is_initials(word: &str, known: &[&str]) -> bool {
    let count = word.chars().count();
    (2..=known.len()).contains(&count)
        && known
            .windows(count)
            .any(|run| run.iter().zip(word.chars()).all(|(one, first)| one.starts_with(first)))
}
