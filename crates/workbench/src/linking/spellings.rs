//! Finds names by some of their words, unfinished or slightly misspelt.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Included, Unbounded};

use rustc_hash::FxHashMap;

/// These keep a search quick, however many names there are.
const WORDS_SCANNED: usize = 600;
const NAMES_SCANNED: usize = 1500;
const WORDS_SOUGHT: usize = 8;

#[derive(Default)]
pub(super) struct Spellings {
    /// Each word, with the names that hold it.
    forwards: BTreeMap<Box<str>, Vec<u32>>,
    backwards: BTreeSet<Box<str>>,
}

impl Spellings {
    pub fn add(&mut self, folded: &str, name: u32) {
        for word in folded.split(' ') {
            if let Some(names) = self.forwards.get_mut(word) {
                names.push(name);
            } else {
                self.forwards.insert(word.into(), vec![name]);
                self.backwards.insert(reversed(word).into());
            }
        }
    }

    /// The names that have something like each of the words, with how like them they are.
    pub fn search<'a>(&self, folded: &str, spelling: impl Fn(u32) -> &'a str) -> Vec<(u32, f32)> {
        let words = folded.split(' ').filter(|word| !word.is_empty()).take(WORDS_SOUGHT);
        let sought: Vec<_> = words.map(|word| (word.len() as f32, self.like(word))).collect();
        let holders =
            |like: &FxHashMap<&str, (f32, &[u32])>| like.values().map(|(_, it)| it.len()).sum::<usize>();
        let Some((_, rarest)) = sought.iter().min_by_key(|(_, like)| holders(like)) else {
            return Vec::new();
        };
        let mut best_first = Vec::from_iter(rarest.values());
        best_first.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.first().cmp(&b.1.first())));
        let names: BTreeSet<u32> =
            best_first.into_iter().flat_map(|(_, names)| *names).copied().take(NAMES_SCANNED).collect();
        let letters: f32 = sought.iter().map(|(length, _)| length).sum();
        let likeness = |name: &str| {
            let fit = |(length, like): &(f32, FxHashMap<&str, (f32, &[u32])>)| {
                Some(length * name.split(' ').filter_map(|word| Some(like.get(word)?.0)).reduce(f32::max)?)
            };
            let share = (folded.len() as f32 / name.len() as f32).min(1.0);
            let likeness = sought.iter().map(fit).sum::<Option<f32>>()? / letters * (0.6 + 0.35 * share);
            Some(if name == folded { 1.0 } else { likeness })
        };
        names.into_iter().filter_map(|name| Some((name, likeness(spelling(name))?))).collect()
    }

    /// The words that this one may stand for, each with its likeness and its names.
    fn like(&self, word: &str) -> FxHashMap<&str, (f32, &[u32])> {
        let mut like = FxHashMap::default();
        let length = word.chars().count();
        if length >= 4 {
            // One slip leaves one of the halves whole, if a letter lies between them.
            let half = (length - 1) / 2;
            let start: String = word.chars().take(half).collect();
            let end: String = word.chars().rev().take(length - 1 - half).collect();
            let slips = if length < 8 { 1 } else { 2 };
            let is_near = |other: &str| other.chars().count().abs_diff(length) <= slips;
            let ending = self.backwards.range::<str, _>((Included(end.as_str()), Unbounded));
            let ending = ending.take_while(|other| other.starts_with(&end)).take(WORDS_SCANNED);
            let ending = ending.filter(|other| is_near(other)).filter_map(|other| {
                self.forwards
                    .get_key_value(reversed(other).as_str())
                    .map(|(word, names)| (&**word, &names[..]))
            });
            for (other, names) in self.starting(&start).filter(|(other, _)| is_near(other)).chain(ending) {
                let distance = strsim::osa_distance(word, other);
                if distance <= slips {
                    like.insert(other, (0.9 - distance as f32 / length as f32, names));
                }
            }
        }
        for (other, names) in self.starting(word) {
            like.insert(other, (0.8 + 0.2 * word.len() as f32 / other.len() as f32, names));
        }
        like
    }

    fn starting<'a>(&'a self, start: &str) -> impl Iterator<Item = (&'a str, &'a [u32])> {
        let from_there = self.forwards.range::<str, _>((Included(start), Unbounded));
        let words = from_there.map(|(word, names)| (&**word, &names[..]));
        words.take_while(move |(word, _)| word.starts_with(start)).take(WORDS_SCANNED)
    }
}

fn reversed(word: &str) -> String {
    word.chars().rev().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(names: &[&str], typed: &str) -> Vec<String> {
        let mut spellings = Spellings::default();
        (0..).zip(names).for_each(|(number, name)| spellings.add(name, number));
        let mut found = spellings.search(typed, |name| names[name as usize]);
        found.sort_by(|a, b| b.1.total_cmp(&a.1));
        found.into_iter().map(|(name, _)| names[name as usize].into()).collect()
    }

    #[test]
    fn a_name_is_found_by_a_part_or_a_start() {
        let names = ["manchester united", "united states", "manchester", "man"];
        assert_eq!(found(&names, "man u"), ["manchester united"]);
        assert_eq!(found(&names, "manchester"), ["manchester", "manchester united"]);
        assert!(found(&names, "united kingdom").is_empty() && found(&names, "").is_empty());
    }

    proptest::proptest! {
        #[test]
        fn any_one_slip_is_forgiven(word in "[a-dα-δ]{5,12}", at in 0..12usize, slip in 0..4) {
            let mut letters: Vec<char> = word.chars().collect();
            let at = at % (letters.len() - 1);
            match slip {
                0 => letters.swap(at, at + 1),
                1 => letters[at] = 'x',
                2 => letters.insert(at, 'x'),
                _ => drop(letters.remove(at)),
            }
            proptest::prop_assert_eq!(found(&[&word], &String::from_iter(letters)), [word.clone()]);
        }
    }
}
