//! What a place's surroundings say: whether it gets a sense, and which.

use super::glosses::stems;
use super::memory::{Memory, keys};
use super::places::{Passage, Place};
use crate::linear::{Feature, feature, hash};
use crate::morphology::lexicon::{Fold, band, share};
use crate::morphology::spelling::Spelling;

/// Words on either side.
const WINDOW: usize = 20;

/// The words next to it, alone and in pairs.
pub fn collocations(passage: &Passage, place: &Place) -> [Feature; 8] {
    let [a, b, own, c, d] = [-2, -1, 0, 1, 2].map(|by| passage.near(place, by));
    [
        feature!(0, b.lemma),
        feature!(1, c.lemma),
        feature!(2, c.lemma, d.lemma),
        feature!(3, a.lemma, b.lemma),
        feature!(4, d.lemma),
        feature!(5, own.spelling.lower, place.tag),
        feature!(6, c.fine_tag, d.tag),
        feature!(7, place.tag, own.fine_tag),
    ]
}

/// What says something of a sense whatever its lemma.
pub fn frame(passage: &Passage, place: &Place) -> [Feature; 6] {
    let [before, own, after] = [-1, 0, 1].map(|by| passage.near(place, by));
    [
        feature!(10),
        feature!(11, place.tag),
        feature!(12, own.spelling.suffixes[1]),
        feature!(13, before.lemma),
        feature!(14, after.lemma),
        feature!(15, place.tag, after.tag),
    ]
}

/// What is learnt for each sense on its own.
pub fn clues(passage: &Passage, place: &Place) -> Vec<Feature> {
    let [a, b, c, d, e] = [-2, -1, 1, 2, 3].map(|by| passage.near(place, by));
    let mut clues = collocations(passage, place).to_vec();
    clues.extend([
        feature!(20),
        feature!(21, place.tag),
        feature!(22, b.fine_tag),
        feature!(23, c.fine_tag),
        feature!(24, c.tag),
        feature!(25, a.lemma),
        feature!(26, a.tag, b.tag),
        feature!(27, c.tag, d.tag, e.tag),
        feature!(28, c.spelling.suffixes[1]),
    ]);
    for by in 1..=4 {
        let [before, after] = [-by, by].map(|by| passage.near(place, by));
        clues.extend([feature!(30, after.lemma), feature!(31, after.fine_tag), feature!(32, before.lemma)]);
    }
    clues.extend(window(passage, place, WINDOW / 2).map(|at| feature!(33, passage.looks[at].lemma)));
    let own = passage.words[place.words.start].segments().iter().take(8);
    clues.extend(own.map(|segment| feature!(34, hash(&segment.form))));
    clues.sort_unstable();
    clues.dedup();
    clues
}

fn window(passage: &Passage, place: &Place, reach: usize) -> impl Iterator<Item = usize> {
    let (start, end) = (place.words.start, place.words.end);
    (start.saturating_sub(reach)..start).chain(end..passage.words.len().min(end + reach))
}

/// In order, each weighing more the rarer it was in training.
pub fn stems_around(passage: &Passage, place: &Place, memory: &Memory, fold: Fold) -> Vec<(Feature, f32)> {
    let words = window(passage, place, WINDOW).map(|at| &passage.words[at]);
    let mut found: Vec<Feature> =
        words.flat_map(|word| stems(word.form).chain(stems(word.lemma()))).collect();
    found.sort_unstable();
    found.dedup();
    found.retain(|&stem| stems(&place.lemma).all(|own| own != stem));
    let weight = |stem| {
        let times = memory.lexicon.total(feature!(keys::STEM, stem), fold);
        1.0 / (1.0 + 500.0 * times as f32 / memory.words.max(1) as f32)
    };
    found.into_iter().map(|stem| (stem, weight(stem))).collect()
}

/// Under which it is remembered whether such places were marked.
pub fn mark_keys(passage: &Passage, place: &Place) -> [Feature; 2] {
    let kind = passage.kind(place);
    [
        feature!(keys::IS_MARKED, kind, hash(&place.form)),
        feature!(keys::IS_MARKED, kind, hash(&place.lemma), place.tag),
    ]
}

/// For whether it gets a sense. `phrase` tells of the phrase that it lies in.
pub fn of_target(
    passage: &Passage,
    place: &Place,
    memory: &Memory,
    fold: Fold,
    phrase: Feature,
) -> Vec<Feature> {
    let [a, before, own, after, b] = [-2, -1, 0, 1, 2].map(|by| passage.near(place, by));
    let [by_form, by_lemma] = mark_keys(passage, place).map(|key| memory.lexicon.times(key, 1, fold));
    let (kind, tag, spelling) = (passage.kind(place), place.tag, Spelling::of(&place.form));
    let lemma = if by_lemma.1 > 0 { hash(&place.lemma) } else { 0 };
    let (is_offered, is_known) = (!place.entries.is_empty(), !memory.known(place, fold).is_empty());
    let entry = place.entries.first();
    let (pos, senses) = entry.map_or((0, 0), |entry| (hash(&entry.pos), entry.senses.len().min(3)));
    vec![
        feature!(0, kind, is_offered, is_known),
        feature!(1, kind, tag, is_offered),
        feature!(2, kind, tag, own.fine_tag, place.morpheme.unwrap_or(0).min(2)),
        feature!(3, kind, lemma),
        feature!(4, kind, lemma, tag),
        feature!(5, share(by_form), band(by_form.1), kind),
        feature!(6, share(by_lemma), band(by_lemma.1), kind),
        feature!(7, kind, pos, senses),
        feature!(8, kind, own.spelling.shape, place.words.start == 0),
        feature!(9, kind, tag, spelling.suffixes[1]),
        feature!(10, kind, tag, spelling.suffixes[2]),
        feature!(11, kind, spelling.suffixes[3]),
        feature!(12, kind, tag, before.tag),
        feature!(13, kind, tag, after.fine_tag),
        feature!(14, kind, tag, before.lemma),
        feature!(15, kind, tag, after.lemma),
        feature!(16, lemma, after.lemma),
        feature!(17, lemma, before.lemma),
        feature!(18, lemma, after.fine_tag),
        feature!(19, lemma, after.tag, b.fine_tag),
        feature!(20, kind, tag, a.tag, before.tag),
        feature!(21, kind, phrase),
        feature!(22, kind, tag, by_lemma.1 > 0, is_known),
    ]
}
