//! What is counted in one unit.

use std::collections::BTreeMap;

use goldlens_model::{LabelId, Range};

use super::cells::links_agree;
use super::counts::{Counts, Kind, NO_LABEL, UnitCounts};
use super::marking::{Marking, token_labels};
use super::matching::Matching;
use super::unitizing;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Comparison {
    pub overall: Counts,
    /// By the positions of two versions, the lower first. Two people must come in the same order in every unit.
    pub pairs: Vec<([usize; 2], Counts)>,
}

/// Compares the versions of one unit. `unit` is any number that tells it from the others; `tokens` are in order.
pub fn compare(unit: u64, tokens: &[Range], versions: &[Marking]) -> Comparison {
    if versions.len() < 2 {
        return Comparison::default();
    }
    let start = || {
        let mut counts = UnitCounts::new(unit, versions.len());
        counts.add(Kind::Tokens, NO_LABEL, tokens.len());
        counts
    };
    let segments: Vec<_> = versions.iter().map(|version| version.segments(tokens)).collect();
    let labels: Vec<_> = segments.iter().map(|segments| token_labels(segments, tokens.len())).collect();
    let used: Vec<_> = labels.iter().map(|labels| frequencies(labels.iter())).collect();

    let (mut overall, mut pairs) = (start(), Vec::new());
    unitizing::count(&mut overall, &segments, tokens.len());
    for first in 0..versions.len() {
        versions[first].0.iter().for_each(|mention| overall.add(Kind::Mentions, mention.label, 1));
        used[first].iter().for_each(|(label, count)| overall.add(Kind::Labelled, *label, *count));
        for second in first + 1..versions.len() {
            let mut pair = start();
            pair.add(Kind::Mentions, NO_LABEL, versions[first].0.len() + versions[second].0.len());
            used[first].iter().for_each(|(label, count)| pair.add(Kind::LabelledByFirst, *label, *count));
            used[second].iter().for_each(|(label, count)| pair.add(Kind::LabelledBySecond, *label, *count));

            let matching = Matching::new([&versions[first], &versions[second]]);
            matching.cells().for_each(|(cell, _)| cell.count(&mut overall));
            let mut add = |kind, label, count| {
                overall.add(kind, label, count);
                pair.add(kind, NO_LABEL, count);
            };
            count_matches(&matching, &mut add);
            let agreeing = labels[first].iter().zip(&labels[second]).filter(|(a, b)| a == b);
            for (label, count) in frequencies(agreeing.map(|(label, _)| label)) {
                add(Kind::Agreeing, label, count);
            }
            pairs.push(([first, second], pair.finish()));
        }
    }
    Comparison { overall: overall.finish(), pairs }
}

/// Compares one version with the gold, or with anything else that it is measured by.
pub fn compare_with_reference(unit: u64, version: &Marking, reference: &Marking) -> Counts {
    let mut counts = UnitCounts::new(unit, 2);
    counts.add(Kind::Mentions, NO_LABEL, version.0.len());
    counts.add(Kind::ReferenceMentions, NO_LABEL, reference.0.len());
    counts.add(Kind::Exact, NO_LABEL, Matching::new([version, reference]).exact.len());
    counts.finish()
}

fn count_matches(matching: &Matching, add: &mut impl FnMut(Kind, LabelId, usize)) {
    for pair in &matching.exact {
        add(Kind::Exact, pair[0].label, 1);
        if let Some(is_same) = links_agree(pair) {
            add(Kind::Linked, pair[0].label, 1);
            add(Kind::SameLink, pair[0].label, is_same.into());
        }
    }
    matching
        .exact
        .iter()
        .chain(&matching.overlapping)
        .for_each(|pair| add(Kind::Overlapping, pair[0].label, 1));
}

fn frequencies<'a>(labels: impl Iterator<Item = &'a LabelId>) -> BTreeMap<LabelId, usize> {
    let mut frequencies = BTreeMap::new();
    labels.for_each(|label| *frequencies.entry(*label).or_default() += 1);
    frequencies
}
