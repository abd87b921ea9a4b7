//! The words that a gloss, an example or a sense's name shares with the text.

use crate::linear::{Feature, feature};
use crate::morphology::spelling::{extended, is_syllabic, lowered};

const STEM_LETTERS: usize = 5;
/// Of a gloss or an example.
const MOST_STEMS: usize = 100;

/// Each word's first letters, or its pairs of syllables in a script that has those.
pub fn stems(text: &str) -> impl Iterator<Item = Feature> + '_ {
    let of_word = |word: &str| -> Vec<Feature> {
        let pairs = word.chars().zip(word.chars().skip(1)).filter(|&(first, _)| is_syllabic(first));
        let pairs: Vec<_> = pairs.map(|(first, second)| feature!(lowered(first), lowered(second))).collect();
        if pairs.is_empty() { vec![word.chars().take(STEM_LETTERS).fold(0, extended)] } else { pairs }
    };
    text.split(|letter: char| !letter.is_alphabetic())
        .filter(|word| !word.is_empty())
        .flat_map(of_word)
        .take(MOST_STEMS)
}

/// `context` has each stem with its weight, in order. A stem that several texts share counts less for each.
pub fn overlaps(texts: &[Vec<Feature>], context: &[(Feature, f32)]) -> Vec<f32> {
    let found = |stems: &Vec<Feature>| {
        let mut found: Vec<usize> =
            stems.iter().filter_map(|stem| context.binary_search_by_key(stem, |it| it.0).ok()).collect();
        found.sort_unstable();
        found.dedup();
        found
    };
    let (found, mut sharers): (Vec<_>, _) = (texts.iter().map(found).collect(), vec![0.0_f32; context.len()]);
    found.iter().flatten().for_each(|&at| sharers[at] += 1.0);
    found.iter().map(|own| own.iter().map(|&at| context[at].1 / sharers[at].sqrt()).sum()).collect()
}
