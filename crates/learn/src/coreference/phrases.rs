//! Which runs of words may be a phrase, and the features of one.

use super::passage::{Passage, Phrase, Shape, bucket};
use crate::linear::{Feature, feature};

const LONGEST_SUBTREE: usize = 80;
pub const LONGEST_RUN: usize = 14;

/// A word with its nearest dependents on each side, with and without a mark at either edge.
pub fn under(passage: &Passage, head: usize) -> Vec<Phrase> {
    let (mut firsts, mut lasts) = (vec![head], vec![head]);
    let is_mark = |at: usize| passage.terms[at].shape == Shape::Mark;
    for dependent in passage.dependents(head) {
        let (first, last) = passage.terms[dependent].reach();
        if dependent < head {
            firsts.extend([first, first + usize::from(is_mark(first))]);
        } else {
            lasts.extend([last, last - usize::from(is_mark(last) && last > head)]);
        }
    }
    for edges in [&mut firsts, &mut lasts] {
        edges.sort_unstable();
        edges.dedup();
    }
    let all = firsts.iter().flat_map(|&first| lasts.iter().map(move |&last| (first, last)));
    all.filter(|(first, last)| last - first < LONGEST_SUBTREE).map(|phrase| passage.whole(phrase)).collect()
}

/// Of a word as a phrase's first (`outward` is -1) or last (1).
pub fn describe_edge(passage: &Passage, at: usize, outward: isize, out: &mut Vec<Feature>) {
    let [own, outer, far, inner] = [0, 1, 2, -1].map(|by| passage.beside(at, by * outward));
    out.extend([
        feature!(1, outward, own.form),
        feature!(2, outward, outer.form),
        feature!(3, outward, own.class(), outer.class()),
        feature!(4, outward, own.outline(), outer.outline()),
        feature!(5, outward, own.shape, outer.shape, inner.shape),
        feature!(6, outward, outer.outline(), far.outline()),
        feature!(7, outward, own.outline(), inner.outline()),
        feature!(8, outward, own.endings[1], own.shape),
        feature!(9, outward, own.endings[2]),
        feature!(10, outward, outer.endings[1], outer.shape),
        feature!(11, outward, own.class(), own.relation),
        feature!(12, outward, outer.class(), outer.relation),
        feature!(13, outward, own.class(), outer.class(), far.class()),
        feature!(14, outward, outer.endings[2]),
    ]);
}

/// Of a word as a phrase's head, or without a tree as any word of one.
pub fn describe_member(passage: &Passage, at: usize, out: &mut Vec<Feature>) {
    let own = &passage.terms[at];
    out.extend([feature!(20, own.lemma), feature!(21, own.class()), feature!(22, own.endings[2])]);
    if own.relation != 0 {
        let governor = passage.or_blank(own.head());
        out.extend([
            feature!(23, own.class(), own.relation),
            feature!(24, own.form, own.relation),
            feature!(25, own.tag, own.relation, governor.tag, governor.relation),
            feature!(26, own.relation, governor.lemma),
            feature!(27, own.lemma, governor.lemma),
            feature!(28, own.feats, own.tag),
        ]);
    }
}

/// Of the phrase as a whole.
pub fn describe(passage: &Passage, (first, last): Phrase, head: Option<usize>, out: &mut Vec<Feature>) {
    let [before, opening, closing, after] =
        [(first, -1), (first, 0), (last, 0), (last, 1)].map(|(at, by)| passage.beside(at, by));
    let length = bucket(last - first);
    out.extend([
        feature!(30, length),
        feature!(31, length, opening.outline()),
        feature!(32, length.min(2), opening.outline(), closing.class()),
        feature!(33, before.outline(), after.outline()),
        feature!(34, length.min(2), before.shape, opening.shape, closing.shape, after.shape),
        feature!(35, length.min(3), opening.outline(), after.outline()),
    ]);
    let Some(head) = head.filter(|&head| passage.terms[head].relation != 0) else {
        let words = &passage.terms[first..=last];
        let outline = words.iter().fold(0, |outline, word| match word.is_content() {
            true => outline | 1,
            false => feature!(outline, word.form) & !1,
        });
        let marks = words.iter().filter(|word| word.shape == Shape::Mark).count();
        return out
            .extend([feature!(36, outline), feature!(37, marks.min(3), closing.outline(), after.shape)]);
    };
    let (own, dependents) = (&passage.terms[head], passage.dependents(head));
    let left = passage.or_blank(dependents.clone().rfind(|&at| at < first));
    let right = passage.or_blank(dependents.clone().find(|&at| at > last));
    let rightmost = passage.or_blank(dependents.clone().rfind(|&at| at <= last && at > head));
    out.extend([
        feature!(40, own.tag, left.relation),
        feature!(41, own.tag, right.relation),
        feature!(42, own.tag, own.relation, left.relation, right.relation),
        feature!(43, own.tag, rightmost.relation, right.relation),
        feature!(44, rightmost.relation, right.relation, closing.outline(), after.outline()),
        feature!(45, left.relation, left.outline(), opening.relation),
    ]);
    for at in dependents {
        let (dependent, is_in) = (&passage.terms[at], (first..=last).contains(&at));
        out.push(feature!(46, own.tag, dependent.relation, at < head, is_in));
        out.push(feature!(47, dependent.relation, dependent.outline(), at < head, is_in));
    }
}
