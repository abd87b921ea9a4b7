//! The order of the work: candidates from local sources, from remote ones where in doubt, and then the context.

use super::candidates::{Effort, Gathering, Proposals, SHORT_LIST};
use super::catalogue::{Catalogue, Reach};
use super::context::{Anchors, Passage, anchors, weigh_longer};
use super::mentions::Mention;
use super::nearby::{Nearby, thin_out};
use super::words::around;
use super::{Candidate, Linker, Outcome, Part};

/// Remote sources and the document's entities are tried for a mention whose first candidate is less likely than this.
const DOUBT: f32 = 0.7;
/// Only this many of a mention's candidates, or as many as are asked for, are weighed in context.
const WEIGHED: usize = 12;
/// A long document is taken in passages of this many distinct mentions, each with a subject of its own.
const PASSAGE: usize = 400;
/// The text around a mention that belongs to its passage.
const MARGIN_BYTES: usize = 2000;

pub struct Ranking<'a> {
    pub catalogue: Catalogue<'a>,
    /// Of each distinct mention.
    pub proposals: Vec<Proposals>,
    embedding_failure: Option<String>,
}

/// Whose candidates are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    /// Several of each mention's.
    Lists,
    /// The first of each.
    All,
    Unlinked,
    Only(usize),
}

impl Wanted {
    fn effort(self, at: usize, mention: &Mention) -> Option<Effort> {
        match self {
            Wanted::Only(one) if one == at => Some(Effort::Thorough),
            Wanted::Only(_) | Wanted::Unlinked if mention.link.is_some() => None,
            Wanted::Only(_) => Some(Effort::Quick),
            Wanted::All | Wanted::Unlinked => Some(Effort::Usual),
            Wanted::Lists => Some(Effort::Wide),
        }
    }
}

impl<'a> Ranking<'a> {
    pub fn new(
        linker: &'a Linker,
        text: &str,
        language: Option<&'a str>,
        mentions: &[Mention],
        wanted: Wanted,
        limit: usize,
    ) -> Ranking<'a> {
        let kept = limit.clamp(WEIGHED, 100);
        let mut ranking = Ranking {
            catalogue: Catalogue::new(&linker.sources, language, kept),
            proposals: Vec::with_capacity(mentions.len()),
            embedding_failure: None,
        };
        let mut anchors: Vec<Anchors> =
            (0..mentions.len()).map(|at| ranking.gather(linker, mentions, at, wanted)).collect();
        for (at, proposals) in ranking.proposals.iter_mut().enumerate() {
            weigh_longer(mentions, at, &anchors, &ranking.catalogue, proposals);
            proposals.score(&linker.weights);
            proposals.list.truncate(kept);
        }
        for (at, own) in anchors.iter_mut().enumerate().filter(|(at, _)| mentions[*at].link.is_none()) {
            *own = self::anchors(&ranking.proposals[at]);
        }

        if linker.settings.uses(Part::Cohesion) {
            let nearby = Nearby::new(mentions, &anchors);
            for (at, (mention, proposals)) in mentions.iter().zip(&mut ranking.proposals).enumerate() {
                let is_open = match wanted.effort(at, mention) {
                    // Enter takes the picker's first, so an unknown name must not be offered someone else.
                    Some(Effort::Thorough) => mention.name.is_none() && mention.count > 0,
                    Some(Effort::Usual | Effort::Wide) => mention.text.contains(char::is_uppercase),
                    _ => false,
                };
                let has_room =
                    wanted == Wanted::Lists && proposals.list.len() < SHORT_LIST && mention.kind.is_some();
                if is_open && (has_room || proposals.best_score() < DOUBT) {
                    nearby.propose(mention, &anchors, &ranking.catalogue.entries, proposals);
                }
            }
        }

        let size = mentions.len().div_ceil(mentions.len().div_ceil(PASSAGE).max(1)).max(1);
        let embeddings = linker
            .embeddings
            .as_ref()
            .filter(|_| linker.settings.uses(Part::Embeddings) && !matches!(wanted, Wanted::Only(_)));
        let passages =
            mentions.chunks(size).zip(anchors.chunks(size)).zip(ranking.proposals.chunks_mut(size));
        for ((mentions, anchors), proposals) in passages {
            let place = match wanted {
                Wanted::Only(one) => mentions[one].place.start..mentions[one].place.start,
                _ => mentions[0].place.start..mentions[mentions.len() - 1].place.start,
            };
            let mut passage =
                Passage::new(linker, &ranking.catalogue, around(text, place, MARGIN_BYTES), anchors);
            for (at, proposals) in proposals.iter_mut().enumerate() {
                if !matches!(wanted, Wanted::Only(one) if one != at) {
                    passage.weigh(&mentions[at], &anchors[at], proposals);
                    proposals.score(&linker.weights);
                    thin_out(proposals);
                }
            }
            if let Some(embeddings) = embeddings.filter(|_| ranking.embedding_failure.is_none()) {
                ranking.embedding_failure =
                    embeddings.weigh(text, &ranking.catalogue.entries, mentions, anchors, proposals).err();
                proposals.iter_mut().for_each(|proposals| proposals.score(&linker.weights));
            }
        }
        ranking
    }

    /// Adds a mention's candidates, and gives what it means as far as is known without context.
    fn gather(&mut self, linker: &Linker, mentions: &[Mention], at: usize, wanted: Wanted) -> Anchors {
        let mut found = Proposals::default();
        if let Some(effort) = wanted.effort(at, &mentions[at]) {
            Gathering::new(linker, &mut self.catalogue, mentions, at, &mut found).ask_local(effort);
            found.score(&linker.weights);
            let is_in_doubt =
                effort == Effort::Thorough || effort != Effort::Quick && found.best_score() < DOUBT;
            if is_in_doubt && self.catalogue.has_remote() {
                Gathering::new(linker, &mut self.catalogue, mentions, at, &mut found).ask_remote(effort);
                found.score(&linker.weights);
            }
        }
        let anchors = match &mentions[at].link {
            None => anchors(&found),
            Some(link) if link.is_nil() => Vec::new(),
            Some(link) => Vec::from_iter(
                self.catalogue.look_up(&link.resolved(), Reach::Local).map(|entry| (entry, 1.0)),
            ),
        };
        self.proposals.push(found);
        anchors
    }

    pub fn candidates(&self, mention: usize, limit: usize) -> Vec<Candidate> {
        let candidates = self.proposals[mention].list.iter().take(limit).map(|proposal| {
            let entry = &self.catalogue.entries[proposal.entry];
            Candidate {
                entity: entry.entity.clone(),
                score: proposal.score.into(),
                source: entry.source,
                evidence: proposal.evidence,
            }
        });
        candidates.collect()
    }

    pub fn outcome<T>(self, value: T) -> Outcome<T> {
        Outcome { value, unavailable: self.catalogue.unavailable, embedding_failure: self.embedding_failure }
    }
}
