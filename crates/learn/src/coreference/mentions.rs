//! What is known of a mention before it is linked, and which earlier ones it is compared with.

use std::collections::{BTreeMap, BTreeSet};

use goldlens_model::Range;
use rustc_hash::FxHashMap;

use super::passage::{Key, Passage, Phrase, Shape, key};
use crate::linear::feature;

/// So many of a mention's content words are compared.
const STEMS: usize = 8;
/// So many earlier mentions are candidates for each thing that they share with it.
const ALIKE: usize = 4;
/// So many of the latest mentions are candidates whatever they say.
const BEFORE_A_PRONOUN: u32 = 30;
const BEFORE_A_NOUN: u32 = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Pronoun,
    Name,
    Other,
}

pub struct Mention {
    pub range: Range,
    pub phrase: Phrase,
    pub head: usize,
    pub sort: Sort,
    /// The number of its label.
    pub label: usize,
    /// A pronoun itself; otherwise the sort, with the first word if that is a function word.
    pub style: Key,
    pub text: Key,
    /// Its text without function words and endings.
    pub content: Key,
    pub stems: Vec<Key>,
    /// Of a name of several words.
    pub initials: Key,
}

impl Mention {
    pub fn new(passage: &Passage, range: Range, phrase: Phrase, pronouns: &[Key]) -> Mention {
        let (head, words) = (passage.head_of(phrase), &passage.terms[phrase.0..=phrase.1]);
        let (own, first) = (&passage.terms[head], &words[0]);
        let is_token = first.range == words[words.len() - 1].range;
        let is_pronoun = own.is_pronoun || !own.is_content() || pronouns.binary_search(&own.core).is_ok();
        let (sort, style) = match own.shape {
            _ if range.is_empty() => (Sort::Pronoun, 0),
            _ if is_token && is_pronoun => (Sort::Pronoun, own.core),
            Shape::Capital => (Sort::Name, 1),
            _ => (Sort::Other, if first.is_content() { 2 } else { first.form }),
        };
        let content = || words.iter().filter(|word| word.is_content());
        let capitals = words.iter().filter(|word| matches!(word.shape, Shape::Capital | Shape::Opening));
        let initials: String = capitals.filter(|word| !word.is_common).map(|word| word.initial).collect();
        Mention {
            range,
            phrase,
            head,
            sort,
            label: 0,
            style,
            text: match sort {
                Sort::Pronoun => style,
                _ => words.iter().fold(0, |text, word| feature!(text, word.form)) as Key,
            },
            content: content().fold(0, |text, word| feature!(text, word.stem)) as Key,
            stems: content().map(|word| word.stem).take(STEMS).collect(),
            initials: if initials.chars().count() > 1 { key(&initials) } else { 0 },
        }
    }
}

/// In order: the words that alone are a mention in several chains, most of which began with other words.
pub fn pronouns<'a>(mentions: impl Iterator<Item = (&'a Passage, Phrase, (usize, usize))>) -> Vec<Key> {
    let (mut firsts, mut seen) = (FxHashMap::default(), BTreeSet::new());
    let mut counts: BTreeMap<Key, [usize; 2]> = BTreeMap::new();
    for (passage, (first, last), chain) in mentions {
        let opening = *firsts.entry(chain).or_insert(&passage.terms[first..=last]);
        let word = &passage.terms[first];
        if word.range == passage.terms[last].range && seen.insert((chain, word.core)) {
            counts.entry(word.core).or_default()
                [usize::from(opening.iter().any(|it| it.stem == word.stem))] += 1;
        }
    }
    counts
        .into_iter()
        .filter(|&(_, [later, first])| later >= 2 && later > first)
        .map(|(core, _)| core)
        .collect()
}

/// For each mention, nearest first: its neighbours, and the latest mentions that share words with it.
pub fn candidates(passage: &Passage, mentions: &[Mention]) -> Vec<Vec<u32>> {
    let mut holders: FxHashMap<u64, Vec<u32>> = FxHashMap::default();
    let mut all = Vec::with_capacity(mentions.len());
    for (at, mention) in (0_u32..).zip(mentions) {
        let own = &passage.terms[mention.head];
        let [text, headed, holding, spelt, shortened, labelled] =
            [1, 2, 3, 4, 5, 6].map(|index| move |key: Key| feature!(index, key));
        let (mut sought, mut offered) = (vec![text(mention.text)], vec![text(mention.text)]);
        let neighbours = if mention.sort == Sort::Pronoun {
            sought.push(holding(0));
            offered.push(holding(0));
            BEFORE_A_PRONOUN
        } else {
            let both = [text(mention.content), headed(own.stem), labelled(mention.label as Key)];
            sought.extend(both.into_iter().chain([holding(own.stem), shortened(own.core)]));
            sought.extend(mention.stems.iter().take(3).map(|&stem| headed(stem)));
            offered.extend(both.into_iter().chain([spelt(own.core)]));
            offered.extend(mention.stems.iter().map(|&stem| holding(stem)));
            if mention.initials != 0 {
                sought.push(spelt(mention.initials));
                offered.push(shortened(mention.initials));
            }
            BEFORE_A_NOUN
        };
        let alike =
            sought.iter().filter_map(|key| holders.get(key)).flat_map(|it| it.iter().rev().take(ALIKE));
        let mut found: Vec<u32> = (at.saturating_sub(neighbours)..at).chain(alike.copied()).collect();
        found.sort_unstable_by(|a, b| b.cmp(a));
        found.dedup();
        all.push(found);
        offered.into_iter().for_each(|key| holders.entry(key).or_default().push(at));
    }
    all
}
