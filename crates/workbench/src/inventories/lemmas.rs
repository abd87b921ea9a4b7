//! The lemmas that a word may stand for. With morphology they are known; without, they are guessed from its form.

use std::collections::BTreeMap;

use goldlens_model::{Entry, Range, Segment, SenseOffer, Word};
use icu_normalizer::ComposingNormalizerBorrowed;

const PHRASE_WORDS: usize = 4;
/// English endings, and what may have stood in their place.
const ENDINGS: [(&str, &str); 13] = [
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("men", "man"),
    ("ed", "e"),
    ("ed", ""),
    ("ied", "y"),
    ("ing", "e"),
    ("ing", ""),
    ("er", "e"),
    ("er", ""),
    ("est", "e"),
    ("est", ""),
];

/// Some words of a text, and what to look them up under, the likeliest first.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Guess {
    range: Range,
    morpheme: Option<u16>,
    pub keys: Vec<String>,
    /// The universal part of speech, where it is known.
    pos: &'static str,
}

pub(super) fn lookup_key(lemma: &str) -> String {
    ComposingNormalizerBorrowed::new_nfc().normalize(lemma.trim()).to_lowercase().replace('_', " ")
}

/// In reading order, a phrase before its first word.
pub(super) fn guesses(words: &[Word]) -> Vec<Guess> {
    let mut guesses = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let is_plain = |word: &&Word| word.part.is_none() && word.form.contains(char::is_alphanumeric);
        let run: Vec<&Word> = words[index..].iter().take(PHRASE_WORDS).take_while(is_plain).collect();
        guesses.extend((2..=run.len()).rev().map(|count| of_phrase(&run[..count])));
        let guess = |morpheme, keys, pos| Guess { range: word.range, morpheme, keys, pos };
        if word.segments.is_empty() && word.form.contains(char::is_alphabetic) {
            guesses.push(guess(word.part, of_surface(&lookup_key(&word.form)), ""));
        }
        for (position, segment) in (0..).zip(&word.segments) {
            let Some(pos) = content_class(&segment.tag) else { continue };
            let morpheme = word.part.or((word.segments.len() > 1).then_some(position));
            guesses.push(guess(
                morpheme,
                of_segment(segment, word.segments.get(usize::from(position) + 1)),
                pos,
            ));
        }
    }
    guesses.dedup_by_key(|guess| (guess.range, guess.morpheme));
    guesses
}

/// `None` for a function word. A tag of some other set may be anything.
fn content_class(tag: &str) -> Option<&'static str> {
    match tag {
        "NOUN" | "PROPN" | "NNG" | "NNP" | "NNB" | "XR" => Some("NOUN"),
        "VERB" | "VV" => Some("VERB"),
        "ADJ" | "VA" => Some("ADJ"),
        "ADV" | "MAG" => Some("ADV"),
        _ => goldlens_model::tag_sets::describe(tag).is_none().then_some(""),
    }
}

/// Korean dictionaries list a predicate with 다, and a root with the suffix that makes it one.
pub(crate) fn of_segment(segment: &Segment, next: Option<&Segment>) -> Vec<String> {
    let stem = lookup_key(&segment.form);
    let derived = next
        .filter(|next| matches!(next.tag.as_str(), "XSV" | "XSA"))
        .map(|next| format!("{stem}{}다", next.form));
    let cited =
        matches!(segment.tag.as_str(), "VV" | "VA" | "VX" | "VCP" | "VCN").then(|| format!("{stem}다"));
    derived.or(cited).into_iter().chain([stem]).collect()
}

/// Its first word or its last may be inflected, as in "gave up" and "ice creams".
fn of_phrase(words: &[&Word]) -> Guess {
    let forms: Vec<String> = words.iter().map(|word| lookup_key(&word.form)).collect();
    let mut keys = vec![forms.join(" ")];
    for index in [0, words.len() - 1] {
        let lemmas = match &words[index].segments[..] {
            [] => of_surface(&forms[index]),
            [first, ..] => vec![lookup_key(&first.form)],
        };
        for lemma in lemmas.into_iter().filter(|lemma| *lemma != forms[index]) {
            keys.push([&forms[..index], &[lemma], &forms[index + 1..]].concat().join(" "));
        }
    }
    Guess { range: words[0].range.union(words[words.len() - 1].range), morpheme: None, keys, pos: "" }
}

/// The form itself, then without an English ending, or the beginnings of a Korean word.
pub(super) fn of_surface(form: &str) -> Vec<String> {
    let mut keys = vec![form.to_owned()];
    if form.starts_with(|letter| ('가'..='힣').contains(&letter)) {
        let beginnings =
            form.char_indices().rev().map(|(byte, _)| &form[..byte]).filter(|start| !start.is_empty());
        keys.extend(beginnings.flat_map(|start| [start.to_owned(), format!("{start}다")]));
    } else if form.is_ascii() {
        for (ending, instead) in ENDINGS {
            let Some(stem) = form.strip_suffix(ending).filter(|stem| stem.len() > 1) else { continue };
            keys.push(format!("{stem}{instead}"));
            let (rest, last) = stem.split_at(stem.len() - 1);
            keys.extend((instead.is_empty() && rest.ends_with(last)).then(|| rest.to_owned()));
        }
    }
    keys
}

impl Guess {
    /// A few of the lemmas that the inventory knows, with the word's own part of speech first.
    pub fn offer(self, found: &BTreeMap<String, Vec<Entry>>) -> Option<SenseOffer> {
        let known = self.keys.iter().filter_map(|key| found.get(key)).take(3);
        let mut entries: Vec<Entry> = Vec::new();
        for entry in known.flatten() {
            entries.extend((!entries.contains(entry)).then(|| entry.clone()));
        }
        entries.sort_by_key(|entry| !self.pos.is_empty() && !entry.pos.is_empty() && entry.pos != self.pos);
        (!entries.is_empty()).then_some(SenseOffer { range: self.range, morpheme: self.morpheme, entries })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn word(start: i32, form: &str, analysis: &str) -> Word {
        let segments = analysis.split_terminator('+').filter_map(|segment| segment.split_once('/'));
        let segments = segments.map(|(form, tag)| Segment { form: form.into(), tag: tag.into() }).collect();
        Word {
            range: Range::of(form).shifted(goldlens_model::Offset(start)),
            part: None,
            form: form.into(),
            segments,
        }
    }

    fn keys(words: &[Word]) -> Vec<(Option<u16>, String)> {
        guesses(words).into_iter().map(|guess| (guess.morpheme, guess.keys.join("|"))).collect()
    }

    #[test]
    fn morphology_names_the_content_morphemes() {
        assert_eq!(keys(&[word(0, "먹었다", "먹/VV+었/EP+다/EF")]), [(Some(0), "먹다|먹".into())]);
        assert_eq!(
            keys(&[word(0, "공부했다", "공부/NNG+하/XSV+았/EP+다/EF")]),
            [(Some(0), "공부하다|공부".into())]
        );
        assert_eq!(
            keys(&[word(0, "Gave", "give/VERB"), word(5, "up", "up/ADP")]),
            [(None, "gave up|give up".into()), (None, "give".into())]
        );
    }

    #[test]
    fn without_morphology_lemmas_are_guessed() {
        for (form, lemma) in [
            ("banks", "bank"),
            ("cities", "city"),
            ("running", "run"),
            ("saved", "save"),
            ("배를", "배"),
            ("먹는다", "먹다"),
        ] {
            assert!(of_surface(form).contains(&lemma.to_owned()), "{form}");
        }
        assert_eq!(lookup_key("Ice_Cream"), "ice cream");
    }
}
