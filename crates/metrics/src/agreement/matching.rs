//! Pairs the mentions of two versions one to one, the closest likeness first.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use goldlens_model::{LabelId, Offset};

use super::counts::NO_LABEL;
use super::marking::{Marking, Mention};

type Pairs<'a> = Vec<[&'a Mention; 2]>;
type Sides<'a> = [Vec<&'a Mention>; 2];

pub(super) struct Matching<'a> {
    /// The same place and label.
    pub exact: Pairs<'a>,
    /// The same label, and some text in common.
    pub overlapping: Pairs<'a>,
    /// Some text in common, under different labels.
    pub relabelled: Pairs<'a>,
    pub alone: Vec<&'a Mention>,
}

impl<'a> Matching<'a> {
    pub fn new(versions: [&'a Marking; 2]) -> Matching<'a> {
        let mut left: Sides = versions.map(|version| version.0.iter().collect());
        let mut exact = take_equal(&mut left, Mention::cmp);
        exact.extend(take_equal(&mut left, |a, b| (&a.place, a.label).cmp(&(&b.place, b.label))));
        let overlapping = take_overlapping(&mut left, |mention| mention.label);
        let mut relabelled = take_equal(&mut left, |a, b| a.place.cmp(&b.place));
        relabelled.extend(take_overlapping(&mut left, |_| NO_LABEL));
        Matching { exact, overlapping, relabelled, alone: left.concat() }
    }
}

/// Both sides must be sorted by `order`.
fn take_equal<'a>(sides: &mut Sides<'a>, order: impl Fn(&Mention, &Mention) -> Ordering) -> Pairs<'a> {
    let [mut first, mut second] = std::mem::take(sides).map(|side| side.into_iter().peekable());
    let mut pairs = Vec::new();
    while let (Some(a), Some(b)) = (first.peek(), second.peek()) {
        match order(a, b) {
            Ordering::Less => sides[0].extend(first.next()),
            Ordering::Greater => sides[1].extend(second.next()),
            Ordering::Equal => pairs.extend(first.next().zip(second.next()).map(<[_; 2]>::from)),
        }
    }
    sides[0].extend(first);
    sides[1].extend(second);
    pairs
}

/// As many pairs as there can be within each class: the mention that ends first takes the one that ends first
/// among those that it overlaps.
fn take_overlapping<'a>(sides: &mut Sides<'a>, class: impl Fn(&Mention) -> LabelId) -> Pairs<'a> {
    if sides.iter().any(Vec::is_empty) {
        return Vec::new();
    }
    let mut all: Vec<(&Mention, usize)> = Vec::new();
    for (side, mentions) in std::mem::take(sides).into_iter().enumerate() {
        all.extend(mentions.into_iter().map(|mention| (mention, side)));
    }
    all.sort_by_key(|&(mention, _)| (class(mention), mention.place.range.end, mention));
    let start = |position: usize| -> (LabelId, Offset) {
        (class(all[position].0), all[position].0.place.range.start)
    };
    let mut unopened: Vec<usize> = (0..all.len()).filter(|at| !all[*at].0.place.range.is_empty()).collect();
    unopened.sort_by_key(|position| Reverse(start(*position)));

    let (mut open, mut is_done) = ([BinaryHeap::new(), BinaryHeap::new()], vec![false; all.len()]);
    let mut pairs = Vec::new();
    for (position, &(mention, side)) in all.iter().enumerate() {
        if std::mem::replace(&mut is_done[position], true) {
            continue;
        }
        let range = mention.place.range;
        while let Some(next) = unopened.pop_if(|next| start(*next) < (class(mention), range.end)) {
            open[all[next].1].push(Reverse(next));
        }
        let mut candidates = std::iter::from_fn(|| open[1 - side].pop().map(|Reverse(other)| other));
        match if range.is_empty() { None } else { candidates.find(|other| !is_done[*other]) } {
            Some(other) => {
                is_done[other] = true;
                pairs.push([mention, all[other].0]);
            }
            None => sides[side].push(mention),
        }
    }
    sides.iter_mut().for_each(|side| side.sort());
    pairs
}
