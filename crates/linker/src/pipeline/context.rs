//! The evidence that the rest of the document gives: longer mentions, its subject, and its other entities.

use rustc_hash::FxHashMap;

use super::candidates::{Proposal, Proposals};
use super::catalogue::{Catalogue, Entry};
use super::evidence::Signal;
use super::kinds::Kind;
use super::mentions::Mention;
use super::{Linker, Part};
use crate::names::terms;
use crate::topics::{ORIGIN, Vector, add, cosine};

/// A lighter keyphrase does not enrich the document.
const LIGHTEST_KEYPHRASE: f32 = 0.002;
/// A less likely candidate says nothing about the document.
const LEAST_ANCHOR: f32 = 0.2;

/// The entries that a mention probably means, and how probably.
pub type Anchors = Vec<(usize, f32)>;

pub fn anchors(proposals: &Proposals) -> Anchors {
    let likely = proposals.list.iter().take_while(|proposal| proposal.score >= LEAST_ANCHOR);
    likely.map(|proposal| (proposal.entry, proposal.score)).collect()
}

/// A short name probably means what a longer one that holds it does.
pub fn weigh_longer(
    mentions: &[Mention],
    at: usize,
    anchors: &[Anchors],
    catalogue: &Catalogue,
    proposals: &mut Proposals,
) {
    let longer = &mentions[at].longer;
    if longer.is_empty() {
        return;
    }
    let meant = || longer.iter().flat_map(|&other| &anchors[other]);
    let is_person = longer.iter().any(|&other| mentions[other].kind == Some(Kind::Person))
        || meant().any(|anchor| catalogue.entries[anchor.0].kind == Some(Kind::Person));
    // "Paris" is not "Paris Hilton", unless it is typed as a person or she is the better known.
    let fame = meant().map(|anchor| catalogue.entries[anchor.0].entity.popularity).max().unwrap_or(0);
    let is_famous = |found: &Proposal| {
        let (entry, has) = (&catalogue.entries[found.entry], |signal| found.evidence[signal] > 0.0);
        (has(Signal::Title) || has(Signal::Used))
            && !has(Signal::Borrowed)
            && !has(Signal::Namesake)
            && entry.kind != Some(Kind::Person)
            && entry.entity.popularity >= fame
    };
    let stands_alone = mentions[at].is_leading
        && mentions[at].kind != Some(Kind::Person)
        && proposals.list.iter().any(is_famous);
    let is_person = is_person && !stands_alone;
    // A known place keeps its name beside a longer one: "York" is not "York Minster".
    let is_own =
        |found: &Proposal| found.evidence[Signal::Title] > 0.0 && found.evidence[Signal::Borrowed] == 0.0;
    let trust = if is_person {
        1.0
    } else if stands_alone || proposals.list.iter().any(is_own) {
        0.0
    } else {
        0.5
    };
    // After an unknown "Jeb Bush", "Bush" is no more the president than he is.
    let is_unknown_surname = is_person
        && meant().next().is_none()
        && !mentions[at].is_leading
        && mentions[at].name.as_ref().is_some_and(|name| !name.contains(' '));
    for proposal in &mut proposals.list {
        if is_unknown_surname && catalogue.entries[proposal.entry].kind == Some(Kind::Person) {
            proposal.evidence[Signal::Namesake] = 1.0;
        }
        let share =
            meant().filter(|anchor| anchor.0 == proposal.entry).map(|anchor| anchor.1).fold(0.0, f32::max);
        proposal.evidence[Signal::Longer] = trust * share;
        proposal.evidence[Signal::NotLonger] = f32::from(is_person && share == 0.0);
    }
}

/// What a stretch of the document is about. Sums over all its mentions are made once, and each mention's own part
/// is taken out again, which keeps the work linear.
pub struct Passage<'a> {
    linker: &'a Linker,
    entries: &'a [Entry],
    language: Option<&'a str>,
    /// How often the text has each term.
    words: FxHashMap<u32, f32>,
    text_vector: Vector,
    vectors: FxHashMap<usize, Vector>,
    /// Each is a sum of the scores of the anchors that have the term, are the entity, or are related to it.
    keyphrases: FxHashMap<u32, f32>,
    present: FxHashMap<u32, f32>,
    neighbours: FxHashMap<u32, f32>,
    anchor_vector: Vector,
    anchor_total: f32,
}

impl<'a> Passage<'a> {
    pub fn new(linker: &'a Linker, catalogue: &'a Catalogue, text: &str, anchors: &[Anchors]) -> Passage<'a> {
        let (words, vectors, keyphrases, present, neighbours) = Default::default();
        let mut passage = Passage {
            linker,
            entries: &catalogue.entries,
            language: catalogue.language,
            words,
            text_vector: ORIGIN,
            vectors,
            keyphrases,
            present,
            neighbours,
            anchor_vector: ORIGIN,
            anchor_total: 0.0,
        };
        if linker.settings.uses(Part::Topics) {
            terms(text, passage.language)
                .into_iter()
                .for_each(|term| *passage.words.entry(term).or_default() += 1.0);
            let counts: Vec<_> = passage.words.iter().map(|(&term, &count)| (term, count)).collect();
            passage.text_vector = linker.topics().map_or(ORIGIN, |topics| topics.place(&counts));
        }
        for &(at, score) in anchors.iter().flatten() {
            let entry = &catalogue.entries[at];
            if passage.is_enriched() {
                let heavy = entry.entity.terms.iter().filter(|term| term.1 >= LIGHTEST_KEYPHRASE);
                heavy.for_each(|&(term, _)| *passage.keyphrases.entry(term).or_default() += score);
                let vector = passage.vector(at);
                add(&mut passage.anchor_vector, &vector, score);
                passage.anchor_total += score;
            }
            entry.keys.iter().for_each(|&key| *passage.present.entry(key).or_default() += score);
            entry.entity.related.iter().for_each(|&key| *passage.neighbours.entry(key).or_default() += score);
        }
        passage
    }

    fn is_enriched(&self) -> bool {
        self.linker.settings.uses(Part::Topics) && self.linker.settings.uses(Part::Keyphrases)
    }

    fn vector(&mut self, entry: usize) -> Vector {
        let place =
            || self.linker.topics().map_or(ORIGIN, |topics| topics.place(&self.entries[entry].entity.terms));
        *self.vectors.entry(entry).or_insert_with(place)
    }

    /// `own` are the anchors that the mention itself gave.
    pub fn weigh(&mut self, mention: &Mention, own: &Anchors, proposals: &mut Proposals) {
        if self.linker.settings.uses(Part::Topics) && !proposals.list.is_empty() {
            self.weigh_subject(mention, own, proposals);
        }
        if !self.linker.settings.uses(Part::Cohesion) {
            return;
        }
        let present = |key: u32| self.of_others(&self.present, key, own, |entry| entry.keys.contains(&key));
        let near = |key: u32| {
            self.of_others(&self.neighbours, key, own, |entry| {
                entry.entity.related.binary_search(&key).is_ok()
            })
        };
        for proposal in &mut proposals.list {
            let entry = &self.entries[proposal.entry];
            let related = &entry.entity.related;
            let repeated = entry.keys.iter().map(|&key| present(key)).fold(0.0, f32::max);
            let linked_from = entry.keys.iter().map(|&key| near(key)).fold(0.0, f32::max);
            let links_to: f32 = related.iter().map(|&key| present(key).min(1.0)).sum();
            // Its own repeats would share all its neighbours.
            let shared: f32 = related.iter().map(|&key| (near(key) - repeated).clamp(0.0, 1.0)).sum();
            let ties = linked_from.max(links_to) + shared / (related.len() as f32 + 1.0);
            proposal.evidence[Signal::Repeated] = repeated.min(1.0);
            proposal.evidence[Signal::Related] = ties / (1.0 + ties);
        }
    }

    fn of_others(
        &self,
        sums: &FxHashMap<u32, f32>,
        key: u32,
        own: &Anchors,
        has: impl Fn(&Entry) -> bool,
    ) -> f32 {
        let own =
            || own.iter().filter(|anchor| has(&self.entries[anchor.0])).map(|anchor| anchor.1).sum::<f32>();
        sums.get(&key).map_or(0.0, |sum| sum - own()).max(0.0)
    }

    fn weigh_subject(&mut self, mention: &Mention, own: &Anchors, proposals: &mut Proposals) {
        let own_terms = terms(mention.name.as_ref().unwrap_or(&mention.text), self.language);
        let mut subject = self.text_vector;
        if self.is_enriched() {
            let (mut others, mut total) = (self.anchor_vector, self.anchor_total);
            for &(entry, score) in own {
                add(&mut others, &self.vector(entry), -score);
                total -= score;
            }
            add(&mut subject, &others, 1.0 / total.max(1.0));
        }
        for proposal in &mut proposals.list {
            proposal.evidence[Signal::Topic] = cosine(&subject, &self.vector(proposal.entry)).max(0.0);
            let entity = &self.entries[proposal.entry].entity;
            let presence = |term: u32| {
                let has = |entry: &Entry| {
                    let terms = &entry.entity.terms;
                    terms
                        .binary_search_by_key(&term, |term| term.0)
                        .is_ok_and(|at| terms[at].1 >= LIGHTEST_KEYPHRASE)
                };
                match self.words.contains_key(&term) {
                    true => 1.0,
                    false => self.of_others(&self.keyphrases, term, own, has).min(1.0) / 2.0,
                }
            };
            let others = entity.terms.iter().filter(|term| !own_terms.contains(&term.0));
            proposal.evidence[Signal::Words] =
                others.map(|&(term, weight)| weight * presence(term)).sum::<f32>().clamp(0.0, 1.0).sqrt();
            let mut rest = terms(&entity.name, self.language);
            rest.retain(|term| !own_terms.contains(term));
            let in_text = rest.iter().filter(|term| self.words.contains_key(term)).count();
            // A name with nothing left over lacks nothing.
            proposal.evidence[Signal::NameInText] =
                if rest.is_empty() { 1.0 } else { in_text as f32 / rest.len() as f32 };
        }
    }
}
