//! The document's own entities as candidates, for a mention that describes rather than names ("a Baptist
//! minister"), or whose name no source knows.

use rustc_hash::FxHashMap;

use super::acronyms::has_initials;
use super::candidates::{Proposal, Proposals};
use super::catalogue::Entry;
use super::context::Anchors;
use super::evidence::{Evidence, Signal};
use super::mentions::Mention;
use super::words::is_acronym;

/// Of the entities that have a mention's label, so many of the most mentioned are proposed.
const SALIENT: usize = 5;
/// Only so many of those may come before a candidate that was found by name.
const UNNAMED: usize = 3;
/// An acronym is tried on this many.
const SPELT: usize = 64;

/// By label, the entities with their shares of its mentions, the greatest first.
pub struct Nearby<'a>(FxHashMap<&'a str, Anchors>);

impl<'a> Nearby<'a> {
    pub fn new(mentions: &'a [Mention], anchors: &[Anchors]) -> Nearby<'a> {
        let mut counts = FxHashMap::<&str, FxHashMap<usize, f32>>::default();
        for (mention, anchors) in mentions.iter().zip(anchors) {
            for &(entry, score) in anchors {
                *counts.entry(&mention.label).or_default().entry(entry).or_default() +=
                    score * mention.count as f32;
            }
        }
        let shares = |counts: FxHashMap<usize, f32>| {
            let total = 1.0 + counts.values().sum::<f32>();
            let mut shares: Anchors =
                counts.into_iter().map(|(entry, count)| (entry, count / total)).collect();
            shares.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            shares
        };
        Nearby(counts.into_iter().map(|(label, counts)| (label, shares(counts))).collect())
    }

    pub fn propose(
        &self,
        mention: &Mention,
        anchors: &[Anchors],
        entries: &[Entry],
        proposals: &mut Proposals,
    ) {
        let mut note = |entry: usize, signal: Signal, value: f32| {
            let at = proposals.list.iter().position(|known| known.entry == entry).unwrap_or_else(|| {
                let evidence =
                    Evidence::NONE.with(Signal::Nearby, true).with(Signal::Described, mention.name.is_none());
                proposals.list.push(Proposal { entry, evidence, score: 0.0 });
                proposals.list.len() - 1
            });
            proposals.list[at].evidence[signal] = value;
        };
        let salient = self.0.get(&*mention.label).map_or(&[][..], Vec::as_slice);
        // Without a type, any entity of the document would do.
        for &(entry, share) in salient.iter().take(SALIENT).filter(|_| mention.kind.is_some()) {
            note(entry, Signal::Salience, share);
        }
        for (signal, other) in [(Signal::Latest, mention.latest), (Signal::Apposed, mention.apposed)] {
            if let Some(&(entry, score)) = other.and_then(|other| anchors[other].first()) {
                note(entry, signal, score);
            }
        }
        if let Some(acronym) = mention.name.as_deref().filter(|name| is_acronym(name)) {
            let spelt = salient
                .iter()
                .take(SPELT)
                .filter(|found| has_initials(&entries[found.0].entity.name, acronym, true));
            spelt.for_each(|&(entry, _)| note(entry, Signal::Initials, 1.0));
        }
    }
}

/// The document's own entities all fit its subject, and would crowd out those that have some of the name.
pub fn thin_out(proposals: &mut Proposals) {
    let mut seen = 0;
    let (kept, mut rest): (Vec<_>, Vec<_>) =
        std::mem::take(&mut proposals.list).into_iter().partition(|found| {
            let is_nearby = found.evidence[Signal::Nearby] > 0.0;
            seen += usize::from(is_nearby);
            !is_nearby || seen <= UNNAMED
        });
    proposals.list = kept;
    let least = proposals.list.last().map_or(1.0, |last| last.score);
    rest.iter_mut().for_each(|found| found.score = found.score.min(least));
    proposals.list.append(&mut rest);
}
