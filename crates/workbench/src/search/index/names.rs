//! The distinct words of mentions, with how often each is marked in each way and how often it is not.
//!
//! The counts follow each unit that comes or goes. Only a name that is new has to be looked for in all the
//! gold, and one reading serves all the new names.

use std::sync::Arc;

use goldlens_model::LabelId;
use rustc_hash::FxHashMap;

use super::lexicon::{Lexicon, Word};
use super::{EntityId, Entry, Labels, Way};
use crate::HitStanding;

/// A mention of more terms is not looked for where it is unmarked.
const LONGEST_SOUGHT: usize = 32;

#[derive(Default)]
pub struct Name {
    /// As the first mention spelt it.
    pub surface: Box<str>,
    /// Of the words, and the same in every process.
    pub digest: i64,
    pub(super) words: Arc<[Word]>,
    /// Sorted.
    marked: Vec<((LabelId, EntityId), i32)>,
    marked_in_lowercase: i32,
    partly_marked: i32,
    unmarked: i32,
    lowercase: i32,
}

#[derive(Default)]
pub struct Names {
    all: Vec<Name>,
    ids: FxHashMap<Arc<[Word]>, u32>,
    /// The first `counted` names, whose unmarked occurrences are known.
    known: Trie,
    counted: usize,
}

impl Name {
    /// Its treatments, commonest first, where it has several. Lying within a longer mention is no treatment,
    /// and nor is lower case unless it is marked that way somewhere.
    pub fn differing_ways(&self, labels: &Labels) -> Option<Vec<(Way, u64)>> {
        let others = [
            (HitStanding::PartlyMarked, self.partly_marked),
            (HitStanding::Unmarked, self.unmarked),
            (HitStanding::Lowercase, if self.marked_in_lowercase > 0 { self.lowercase } else { 0 }),
        ];
        let others = others.into_iter().filter(|(_, count)| *count > 0);
        if self.words.is_empty() || self.marked.is_empty() || self.marked.len() + others.clone().count() < 2 {
            return None;
        }
        let marked = self.marked.iter().map(|&((label, entity), count)| {
            (Way { standing: HitStanding::Marked, label: Some(labels.today(label)), entity }, count)
        });
        let ways = marked.chain(others.map(|(standing, count)| (Way::bare(standing), count)));
        let mut ways: Vec<(Way, u64)> = ways.map(|(way, count)| (way, count.unsigned_abs().into())).collect();
        // Merged labels are one.
        ways.sort_unstable();
        ways.dedup_by(|(way, count), (kept, sum)| (way == kept).then(|| *sum += *count).is_some());
        ways.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        (ways.len() > 1).then_some(ways)
    }
}

impl Names {
    pub fn all(&self) -> &[Name] {
        &self.all
    }

    pub fn uncounted(&self) -> usize {
        self.all.len() - self.counted
    }

    pub fn intern(&mut self, words: &[Word], surface: &str, lexicon: &Lexicon) -> u32 {
        if let Some(id) = self.ids.get(words) {
            return *id;
        }
        let (id, words) = (self.all.len() as u32, Arc::<[Word]>::from(words));
        let digest = crate::search::digest(words.iter().map(|word| lexicon.spelling(*word)));
        self.ids.insert(words.clone(), id);
        self.all.push(Name { surface: surface.trim().into(), digest, words, ..Name::default() });
        id
    }

    /// Adds a unit to the counts, or with -1 takes it out.
    pub fn count(&mut self, entry: &Entry, by: i32) {
        for mark in &entry.marks {
            let (name, way) = (&mut self.all[mark.name as usize], (mark.label, mark.entity));
            name.marked_in_lowercase += if mark.is_lowercase { by } else { 0 };
            match name.marked.binary_search_by_key(&way, |(way, _)| *way) {
                Ok(place) if name.marked[place].1 + by == 0 => drop(name.marked.remove(place)),
                Ok(place) => name.marked[place].1 += by,
                Err(place) => name.marked.insert(place, (way, by)),
            }
        }
        self.known.count_unmarked(entry, by, &mut self.all);
    }

    pub fn count_new(&mut self, entries: &[Entry]) {
        let mut new = Trie::default();
        for (id, name) in (self.counted as u32..).zip(&self.all[self.counted..]) {
            if (1..=LONGEST_SOUGHT).contains(&name.words.len()) {
                new.insert(&name.words, id);
                self.known.insert(&name.words, id);
            }
        }
        entries.iter().for_each(|entry| new.count_unmarked(entry, 1, &mut self.all));
        self.counted = self.all.len();
    }
}

/// Names by their words. Most terms start no name, so the first step is a plain table.
#[derive(Default)]
struct Trie {
    first: Vec<Option<u32>>,
    next: FxHashMap<(u32, Word), u32>,
    /// For each node, the name that ends there and whether any goes on.
    nodes: Vec<(Option<u32>, bool)>,
}

impl Trie {
    fn insert(&mut self, words: &[Word], name: u32) {
        let add = |nodes: &mut Vec<_>| {
            nodes.push((None, false));
            nodes.len() as u32 - 1
        };
        self.first.resize(self.first.len().max(words[0] as usize + 1), None);
        let mut node = *self.first[words[0] as usize].get_or_insert_with(|| add(&mut self.nodes));
        for word in &words[1..] {
            self.nodes[node as usize].1 = true;
            node = *self.next.entry((node, *word)).or_insert_with(|| add(&mut self.nodes));
        }
        self.nodes[node as usize].0 = Some(name);
    }

    fn count_unmarked(&self, entry: &Entry, by: i32, names: &mut [Name]) {
        for (start, term) in entry.terms.iter().enumerate() {
            let (mut reached, mut end) = (self.first.get(term.word as usize).copied().flatten(), start + 1);
            while let Some(node) = reached {
                let (name, goes_on) = self.nodes[node as usize];
                if let Some(name) = name.map(|name| &mut names[name as usize]) {
                    entry.hits_at(&entry.terms[start..end], false, |hit| match hit.standing {
                        HitStanding::PartlyMarked => name.partly_marked += by,
                        HitStanding::Unmarked => name.unmarked += by,
                        HitStanding::Lowercase => name.lowercase += by,
                        HitStanding::Marked | HitStanding::WithinLonger => {}
                    });
                }
                let following = entry.terms.get(end).filter(|_| goes_on);
                reached = following.and_then(|term| self.next.get(&(node, term.word))).copied();
                end += 1;
            }
        }
    }
}
