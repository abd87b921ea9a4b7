//! Finds the names that have the stems of some words.
//!
//! Stems are not stored, since few names say what language they are in. A word starts with nearly all of its
//! stem, so the index is followed that far, and the endings that it then offers are stemmed in the text's language.

use std::borrow::Cow;
use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::index::{Index, Meaning, Name, Place};
use crate::{NameQuery, names};

/// Places that are looked at for the endings of one word, the shortest first.
const STEPS: usize = 500;
/// Forms of the words so far that are followed further.
const FORMS: usize = 32;
const LIKENESS: f32 = 0.9;

struct Word<'a> {
    text: &'a str,
    stem: Cow<'a, str>,
    /// What all of its forms start with.
    start: &'a str,
}

pub fn find(index: &Index, names: &[u8], folded: &str, query: &NameQuery) -> Option<Vec<(Meaning, f32)>> {
    let (root, language) = (Place::root(index), query.language);
    let mut words = names::bare(folded, language).split(' ').map(|text| Word::new(text, language)).peekable();
    let after_articles = names::articles(language).filter_map(|article| root.follow(article)?.follow(" "));
    let mut places: Vec<Place> = [root].into_iter().chain(after_articles).collect();
    while !places.is_empty()
        && let Some(word) = words.next()
    {
        let next = words.peek();
        let forms = places.iter().flat_map(|place| word.forms(*place, next, language)).take(FORMS);
        places =
            forms.filter_map(|place| if next.is_some() { place.follow(" ") } else { Some(place) }).collect();
    }
    let mut found: FxHashMap<u64, (Meaning, f32)> = FxHashMap::default();
    let ends = places.iter().flat_map(|place| [Some(*place), place.follow(" s")]).flatten();
    for handle in ends.filter_map(|place| place.handle()) {
        let name = Name::at(names, handle)?;
        let likeness = if name.text == folded { 1.0 } else { LIKENESS };
        for meaning in name.meanings().take(query.limit) {
            let (sum, best) =
                found.entry(meaning.entity).or_insert((Meaning { uses: 0, ..meaning }, likeness));
            sum.uses = sum.uses.saturating_add(meaning.uses);
            sum.weight = sum.weight.max(meaning.weight);
            sum.is_title |= meaning.is_title;
            *best = best.max(likeness);
        }
    }
    let mut found: Vec<_> = found.into_values().collect();
    found.sort_by_key(|(meaning, likeness)| (*likeness < 1.0, meaning.order()));
    found.truncate(query.limit);
    Some(found)
}

impl<'a> Word<'a> {
    fn new(text: &'a str, language: Option<&str>) -> Word<'a> {
        let stem = names::stem(text, language);
        let shared =
            text.chars().zip(stem.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
        // The English stem of "city" is "citi".
        let start =
            text[..shared].strip_suffix('i').filter(|start| start.len() > 2).unwrap_or(&text[..shared]);
        Word { text, stem, start }
    }

    /// Where its forms end that start at `from`, and that `next` or the end of a name may follow.
    fn forms<'i>(&self, from: Place<'i>, next: Option<&Word>, language: Option<&str>) -> Vec<Place<'i>> {
        let may_end = |place: Place| match next {
            Some(next) => place.follow(" ").and_then(|place| place.follow(next.start)).is_some(),
            None => place.handle().is_some() || place.follow(" s").is_some_and(|end| end.handle().is_some()),
        };
        let mut forms: Vec<Place> =
            from.follow(self.text).filter(|place| may_end(*place)).into_iter().collect();
        // Each place, with the position of the one before it and the byte between them.
        let mut trail: Vec<(usize, u8)> = vec![(0, 0)];
        let mut open: VecDeque<(Place, usize)> =
            from.follow(self.start).map(|place| (place, 0)).into_iter().collect();
        while let Some((place, at)) = open.pop_front() {
            if may_end(place) {
                let steps = std::iter::successors(Some(at), |at| Some(trail[*at].0)).take_while(|at| *at > 0);
                let mut form: Vec<u8> = steps.map(|at| trail[at].1).chain(self.start.bytes().rev()).collect();
                form.reverse();
                let is_form = |form: &str| form != self.text && names::stem(form, language) == self.stem;
                forms.extend(str::from_utf8(&form).is_ok_and(is_form).then_some(place));
            }
            let room = STEPS.saturating_sub(trail.len());
            for (byte, place) in place.branches().filter(|(byte, _)| *byte != b' ').take(room) {
                open.push_back((place, trail.len()));
                trail.push((at, byte));
            }
        }
        forms
    }
}
