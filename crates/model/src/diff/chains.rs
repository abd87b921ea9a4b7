//! Disputes over chains, one link at a time.
//!
//! Mentions that every version has together form a block, which is settled. A version's chain is then its largest
//! block with the others linked to it. So a mention in the wrong chain is one dispute, and so is a chain cut in two.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::{Diff, Dispute, DisputeKind, Side, Subject};
use crate::{Annotation, Chain, Span};

pub(super) fn compare(sides: &[Side], diff: &mut Diff) {
    let chain_of: Vec<BTreeMap<&String, usize>> =
        sides.iter().map(|side| numbered(&side.annotation.chains)).collect();
    let mut blocks: BTreeMap<Vec<Result<usize, usize>>, Vec<&Span>> = BTreeMap::new();
    diff.settled.sort();
    for (position, span) in diff.settled.spans.iter().enumerate() {
        let Some(id) = &span.id else { continue };
        blocks
            .entry(chain_of.iter().map(|of| of.get(id).copied().ok_or(position)).collect())
            .or_default()
            .push(span);
    }
    let mut blocks: Vec<_> = blocks.into_iter().collect();
    blocks.sort_by_key(|(_, spans)| (Reverse(spans.len()), spans[0].range().reading_order()));

    // By version and chain, the first mention of its largest block.
    let mut leaders: Vec<BTreeMap<usize, String>> = vec![BTreeMap::new(); sides.len()];
    let (mut settled, mut disputes) = (Vec::new(), Vec::new());
    for (chains, spans) in blocks {
        let ids: Vec<String> = spans.iter().filter_map(|span| span.id.clone()).collect();
        let option = |(chain, leaders): (Result<usize, usize>, &mut BTreeMap<usize, String>)| {
            let leader =
                chain.ok().map(|chain| leaders.entry(chain).or_insert_with(|| ids[0].clone()).clone());
            let link = leader
                .filter(|leader| *leader != ids[0])
                .map(|leader| Chain { spans: vec![ids[0].clone(), leader] });
            Annotation { chains: link.into_iter().collect(), ..Annotation::default() }
        };
        let options: Vec<Annotation> = chains.into_iter().zip(&mut leaders).map(option).collect();
        if options.iter().any(|option| !option.is_empty()) {
            let subject = Subject::Mentions(ids.clone());
            disputes.push(Dispute { kind: DisputeKind::Chain, range: spans[0].range(), subject, options });
        }
        settled.extend((ids.len() > 1).then_some(Chain { spans: ids }));
    }
    diff.settled.chains = settled;

    // A disputed mention brings its link. In a chain of nothing but such mentions, it is linked to them all.
    for (version, side) in sides.iter().enumerate() {
        for (id, &index) in &side.disputed {
            let Some(&chain) = chain_of[version].get(id) else { continue };
            let others = match leaders[version].get(&chain) {
                Some(leader) => vec![leader.clone()],
                None => {
                    side.annotation.chains[chain].spans.iter().filter(|other| *other != id).cloned().collect()
                }
            };
            diff.disputes[index].options[version]
                .chains
                .push(Chain { spans: [vec![id.clone()], others].concat() });
        }
    }
    disputes.sort_by_key(|dispute| dispute.range.reading_order());
    diff.disputes.append(&mut disputes);
}

fn numbered(chains: &[Chain]) -> BTreeMap<&String, usize> {
    chains
        .iter()
        .enumerate()
        .flat_map(|(number, chain)| chain.spans.iter().map(move |id| (id, number)))
        .collect()
}

/// The chains of two or more of the annotation's spans, in the order of the spans. Those that share one are joined.
pub(super) fn joined(annotation: &Annotation) -> Vec<Chain> {
    if annotation.chains.is_empty() {
        return Vec::new();
    }
    let ids: Vec<&String> = annotation.spans.iter().flat_map(|span| &span.id).collect();
    let position: BTreeMap<&String, usize> = ids.iter().copied().zip(0..).collect();
    let mut earlier: Vec<usize> = (0..ids.len()).collect();
    let first_of = |earlier: &mut [usize], mut at: usize| {
        while earlier[at] != at {
            earlier[at] = earlier[earlier[at]];
            at = earlier[at];
        }
        at
    };
    for chain in &annotation.chains {
        let members: Vec<usize> = chain.spans.iter().filter_map(|id| position.get(id).copied()).collect();
        for pair in members.windows(2) {
            let (a, b) = (first_of(&mut earlier, pair[0]), first_of(&mut earlier, pair[1]));
            earlier[a.max(b)] = a.min(b);
        }
    }
    let mut chains = vec![Chain { spans: Vec::new() }; ids.len()];
    (0..ids.len()).for_each(|at| chains[first_of(&mut earlier, at)].spans.push(ids[at].clone()));
    chains.retain(|chain| chain.spans.len() > 1);
    chains
}

/// The link that `work` gives the block of a dispute: one that a version gave, or else one of its own, or none.
pub(super) fn link_in(diff: &Diff, index: usize, work: &Annotation) -> Vec<Chain> {
    let (dispute, Some((first, chain))) = (&diff.disputes[index], chain_in(diff, index, work)) else {
        return Vec::new();
    };
    let mut offered = dispute.options.iter().flat_map(|option| &option.chains);
    let own = || {
        let (moving, chain) = (followers(diff, index, &chain.spans), &chain.spans);
        let other = chain.iter().find(|id| !moving.contains(id) && diff.settled.span(id).is_some())?;
        Some(Chain { spans: vec![first.clone(), other.clone()] })
    };
    offered.find(|link| chain.spans.contains(&link.spans[1])).cloned().or_else(own).into_iter().collect()
}

/// Makes a chain of its own of the dispute's block, with what is linked to it.
pub(super) fn detach(diff: &Diff, index: usize, work: &mut Annotation) {
    let Some((_, chain)) = chain_in(diff, index, work) else { return };
    let (chain, moving) = (chain.clone(), followers(diff, index, &chain.spans));
    let (moved, left) = chain.spans.iter().cloned().partition(|id| moving.contains(id));
    work.chains.retain(|other| *other != chain);
    work.chains.extend([moved, left].map(|spans| Chain { spans }));
}

fn chain_in<'a>(diff: &'a Diff, index: usize, work: &'a Annotation) -> Option<(&'a String, &'a Chain)> {
    let Subject::Mentions(block) = &diff.disputes[index].subject else { return None };
    Some((&block[0], work.chains.iter().find(|chain| chain.spans.contains(&block[0]))?))
}

/// The dispute's block, and the mentions of other disputes that are in `chain` only by a link to these.
fn followers<'a>(diff: &'a Diff, index: usize, chain: &[String]) -> BTreeSet<&'a String> {
    let chain: BTreeSet<&String> = chain.iter().collect();
    let mut moving: BTreeSet<&String> = BTreeSet::new();
    loop {
        let before = moving.len();
        for (at, dispute) in diff.disputes.iter().enumerate() {
            let links = dispute.options.iter().flat_map(|option| &option.chains);
            let held: Vec<&Chain> =
                links.filter(|link| link.spans[..2].iter().all(|id| chain.contains(id))).collect();
            if at == index || !held.is_empty() && held.iter().all(|link| moving.contains(&link.spans[1])) {
                match &dispute.subject {
                    Subject::Mentions(block) => moving.extend(block),
                    _ => moving.extend(held.iter().map(|link| &link.spans[0])),
                }
            }
        }
        if moving.len() == before {
            return moving;
        }
    }
}
