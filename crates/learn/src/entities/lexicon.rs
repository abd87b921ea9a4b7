//! What the gold and a knowledge base say of words and names.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::forms::{Case, Form};
use super::lattice::Mention;
use crate::linear::{Feature, feature, hash, join};
use crate::training::Names;

const LONGEST_NAME: usize = 10;
const LONGEST_QUOTATION: usize = 12;

/// How a word or a name was labelled.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// The commonest; 0 if it never was.
    pub label: u16,
    /// How often it had that label, from 0 (next to never) to 4 (nearly always).
    pub share: u8,
    /// How often it was seen, from 0 (never) to `COMMON`.
    pub seen: u8,
}

/// What is known of a word in its sentence.
#[derive(Clone, Copy, Default)]
pub struct Hints {
    pub word: Record,
    /// For a word with a capital, the same word without.
    pub recased: Record,
    /// The words that differ only in their endings.
    pub family: Record,
    /// The longest gold name that it lies in, with its place there.
    pub name: (Record, u8),
    /// The same in the knowledge base: a hash of the types, and the place, which is 0 outside a name.
    pub entity: (u32, u8),
    /// In a short quotation, how far it is from the opening mark and from the closing one; otherwise 0.
    pub quoted: (u8, u8),
}

#[derive(Serialize, Deserialize)]
#[serde(from = "Vec<(Feature, Record)>")]
pub struct Lexicon(#[serde(serialize_with = "in_order")] FxHashMap<Feature, Record>);

/// How often each word and name had each label.
#[derive(Default)]
pub struct Counts(FxHashMap<Feature, Tally>);

#[derive(Default)]
struct Tally {
    seen: i32,
    labels: Vec<(u16, i32)>,
}

impl Record {
    pub const COMMON: u8 = 4;

    /// The label, if it is the usual one.
    pub fn coarse(self) -> u64 {
        if self.share >= 3 { 2 + u64::from(self.label) } else { self.seen.min(1).into() }
    }

    pub fn fine(self) -> u64 {
        u64::from(self.label) << 16 | u64::from(self.share) << 8 | u64::from(self.seen.min(3))
    }
}

fn word_key(form: &Form, is_capital: bool) -> Feature {
    feature!(1, is_capital, form.folded)
}

fn family_keys(form: &Form) -> impl Iterator<Item = Feature> {
    let roots = [form.folded, form.roots[0], form.roots[1]].into_iter().filter(|&root| root != 0);
    roots.map(|root| feature!(2, form.case == Case::Upper, root))
}

/// Of the first word, the first two, and so on. Stems let a name match when it is inflected.
fn name_keys(forms: &[Form]) -> impl Iterator<Item = Feature> {
    forms.iter().take(LONGEST_NAME).scan(feature!(3), |key, form| {
        *key = join(*key, form.stem ^ form.case as u64);
        Some(*key)
    })
}

/// From 1 to 4: inside, first, last, or both.
fn place(at: usize, start: usize, end: usize) -> u8 {
    1 + u8::from(at == start) + 2 * u8::from(at + 1 == end)
}

fn hints(forms: &[Form], find: impl Fn(Feature) -> Option<Record>) -> Vec<Hints> {
    let of_word = |form: &Form| {
        let is_capital = form.case == Case::Upper;
        let word = find(word_key(form, is_capital)).unwrap_or_default();
        let family = match word.seen {
            Record::COMMON => Some(word),
            _ => family_keys(form).filter_map(&find).find(|record| record.seen > 0),
        };
        let recased = is_capital.then(|| find(word_key(form, false))).flatten().unwrap_or_default();
        Hints { word, recased, family: family.unwrap_or_default(), ..Hints::default() }
    };
    let (mut hints, mut start): (Vec<_>, _) = (forms.iter().map(of_word).collect(), 0);
    mark_quotations(forms, &mut hints);
    while start < forms.len() {
        let names = (start + 1..).zip(name_keys(&forms[start..]).map_while(&find));
        let Some((end, record)) = names.filter(|(_, record)| record.share >= 2).last() else {
            start += 1;
            continue;
        };
        (start..end).for_each(|at| hints[at].name = (record, place(at, start, end)));
        start = end;
    }
    hints
}

fn mark_quotations(forms: &[Form], hints: &mut [Hints]) {
    let mut marks = (0..forms.len()).filter(|&at| forms[at].is_quote).peekable();
    while let Some(opening) = marks.next() {
        if let Some(closing) = marks.next_if(|closing| closing - opening <= LONGEST_QUOTATION + 1) {
            (opening + 1..closing)
                .for_each(|at| hints[at].quoted = ((at - opening) as u8, (closing - at) as u8));
        }
    }
}

/// Marks each word with the longest of a knowledge base's names that it lies in.
pub fn mark_entities(names: &Names, words: &[&str], hints: &mut [Hints]) {
    let mut found = names(words);
    found.retain(|(start, end, _)| start < end && *end <= hints.len());
    found.sort_by(|a, b| (a.1 - a.0, a).cmp(&(b.1 - b.0, b)));
    found.dedup();
    for namesakes in found.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let types = namesakes.iter().fold(0, |types, (.., kind)| join(types, hash(kind)));
        let (start, end, _) = namesakes[0];
        (start..end).for_each(|at| hints[at].entity = (types as u32, place(at, start, end)));
    }
}

impl Lexicon {
    pub fn hints(&self, forms: &[Form]) -> Vec<Hints> {
        hints(forms, |key| self.0.get(&key).copied())
    }
}

impl From<Vec<(Feature, Record)>> for Lexicon {
    fn from(records: Vec<(Feature, Record)>) -> Lexicon {
        Lexicon(records.into_iter().collect())
    }
}

fn in_order<S: serde::Serializer>(map: &FxHashMap<Feature, Record>, out: S) -> Result<S::Ok, S::Error> {
    let mut records: Vec<_> = map.iter().collect();
    records.sort_unstable_by_key(|&(&key, _)| key);
    records.serialize(out)
}

impl Counts {
    /// Every name must be entered before any sentence is counted, since it also counts where it is no mention.
    pub fn enter_name(&mut self, forms: &[Form]) {
        name_keys(forms).for_each(|key| _ = self.0.entry(key).or_default());
    }

    /// Adds a sentence `times` times, which takes it out again if that is -1.
    pub fn count(&mut self, forms: &[Form], mentions: &[Mention], times: i32) {
        let mut mentions = mentions.iter().peekable();
        for (at, form) in forms.iter().enumerate() {
            mentions.next_if(|mention| mention.end <= at);
            let mention = mentions.peek().filter(|mention| mention.start <= at);
            for key in family_keys(form).chain([word_key(form, form.case == Case::Upper)]) {
                self.0.entry(key).or_default().add(mention.copied(), times);
            }
            for (end, key) in (at + 1..).zip(name_keys(&forms[at..])) {
                let Some(tally) = self.0.get_mut(&key) else { break };
                tally
                    .add(mention.copied().filter(|mention| (mention.start, mention.end) == (at, end)), times);
            }
        }
    }

    pub fn hints(&self, forms: &[Form]) -> Vec<Hints> {
        hints(forms, |key| self.0.get(&key).map(Tally::record))
    }

    pub fn finish(self) -> Lexicon {
        Lexicon(self.0.into_iter().map(|(key, tally)| (key, tally.record())).collect())
    }
}

impl Tally {
    fn add(&mut self, mention: Option<&Mention>, times: i32) {
        self.seen += times;
        let Some(label) = mention.map(|mention| mention.label as u16) else { return };
        match self.labels.iter_mut().find(|(known, _)| *known == label) {
            Some((_, count)) => *count += times,
            None => self.labels.push((label, times)),
        }
    }

    fn record(&self) -> Record {
        let commonest = self.labels.iter().max_by_key(|&&(label, count)| (count, std::cmp::Reverse(label)));
        let (label, count) = commonest.copied().unwrap_or_default();
        let share = count as f32 / self.seen.max(1) as f32;
        let share = [0.01, 0.15, 0.5, 0.9].iter().filter(|&&least| share >= least).count() as u8;
        let seen = [1, 2, 5, 40].iter().filter(|&&least| self.seen >= least).count() as u8;
        Record { label: if share > 0 { label } else { 0 }, share, seen }
    }
}
