//! What features are made of: each word's form and analysis, hashed.

use serde::{Deserialize, Serialize};

use crate::linear::{Feature, feature, hash};
use crate::sentences::Word;

/// The place of a word that is not there. Its neighbours are not there either.
pub const NOWHERE: usize = usize::MAX / 2;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Analysis {
    pub tag: Feature,
    pub fine: Feature,
    /// The universal tag with those of the first and the last morpheme.
    pub class: Feature,
    /// The last morpheme, which with universal tags is the lemma. Its tag stands in for a rare one.
    pub ending: Feature,
    /// The inflection, with every morpheme's tag.
    pub feats: Feature,
}

#[derive(Clone, Copy, Default)]
pub struct Traits {
    /// In lower case, as are the lemma and the affixes.
    pub form: Feature,
    pub lemma: Feature,
    pub prefixes: [Feature; 2],
    pub suffixes: [Feature; 3],
    pub shape: Feature,
    pub analysis: Analysis,
    /// Whether the analysis comes from the morphology.
    pub is_analysed: bool,
    /// The chance that the analysis is wrong.
    pub doubt: f32,
    pub is_mark: bool,
}

/// A sentence's traits, with blank ones at every place outside it.
#[derive(Default)]
pub struct Line {
    pub words: Vec<Traits>,
    blank: Traits,
}

impl Line {
    /// Of the forms alone.
    pub fn of(words: &[Word]) -> Line {
        Line { words: words.iter().map(|word| Traits::of(word.form)).collect(), ..Line::default() }
    }

    pub fn at(&self, place: usize) -> &Traits {
        self.words.get(place).unwrap_or(&self.blank)
    }

    pub fn before(&self, place: usize) -> &Traits {
        self.at(place.wrapping_sub(1))
    }

    pub fn after(&self, place: usize) -> &Traits {
        self.at(place + 1)
    }
}

impl Traits {
    fn of(written: &str) -> Traits {
        let lower = written.to_lowercase();
        let starts = || lower.char_indices().map(|(at, _)| at);
        let prefixes = [1, 2].map(|count| hash(&lower[..starts().nth(count).unwrap_or(lower.len())]));
        let suffixes = [0, 1, 2].map(|more| hash(&lower[starts().nth_back(more).unwrap_or(0)..]));
        let is_mark = !written.contains(char::is_alphanumeric);
        let shape = feature!(
            is_mark,
            written.starts_with(char::is_uppercase),
            written.ends_with(char::is_uppercase),
            written.contains(char::is_numeric),
            written.contains('-')
        );
        let form = hash(&lower);
        let (tag, fine) = (shape, suffixes[0]);
        let analysis = Analysis { tag, fine, class: feature!(tag, fine), ending: form, feats: suffixes[2] };
        Traits { form, lemma: form, prefixes, suffixes, shape, analysis, is_mark, ..Traits::default() }
    }

    pub fn analyse(&mut self, word: &Word) {
        let (Some(first), Some(last)) = (word.segments().first(), word.segments().last()) else { return };
        let (tag, fine) = (hash(word.tag()), hash(word.fine_tag()));
        let tags = word.segments().iter().map(|segment| hash(&segment.tag));
        self.analysis = Analysis {
            tag,
            fine,
            class: feature!(tag, hash(&first.tag), fine),
            ending: feature!(hash(&last.form.to_lowercase()), fine),
            feats: tags.fold(hash(word.feats()), |feats, tag| feature!(feats, tag)),
        };
        self.lemma = hash(&first.form.to_lowercase());
        self.is_analysed = true;
        self.doubt =
            word.analysis.and_then(|span| span.confidence).map_or(0.0, |it| 1.0 - f64::from(it) as f32);
    }
}

impl std::ops::Deref for Traits {
    type Target = Analysis;

    fn deref(&self) -> &Analysis {
        &self.analysis
    }
}

/// How far one word is from another, and on which side, in steps that widen.
pub fn offset(from: usize, to: usize) -> u64 {
    let steps = [1, 2, 3, 4, 6, 9, 14, 22].partition_point(|&step| step <= from.abs_diff(to));
    2 * steps as u64 + u64::from(from < to)
}
