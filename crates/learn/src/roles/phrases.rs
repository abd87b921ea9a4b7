//! Widens an argument from its head, as far as the gold does: not at all, to its subtree, or to part of that.

use serde::{Deserialize, Serialize};

use super::Lesson;
use super::view::View;
use crate::dependencies::fitting::passes;
use crate::dependencies::traits::offset;
use crate::linear::{Feature, Scorer, Trainer, Weights, best, feature, hash, softmax};
use crate::training::{Failure, Training};

/// Any word this near to the head may be an edge. Further off, only the ends of its dependents' subtrees may.
const REACH: usize = 20;
const FURTHEST: usize = 200;

/// `None` where every argument is one word.
#[derive(Serialize, Deserialize)]
pub struct Phrases(Option<Weights>);

/// An argument's head, to be widened.
#[derive(Clone, Copy)]
pub struct Seed<'a> {
    pub predicate: usize,
    pub head: usize,
    pub role: &'a str,
}

impl Phrases {
    pub fn train(
        training: &mut Training,
        shares: std::ops::Range<f64>,
        lessons: &[Lesson],
    ) -> Result<Self, Failure> {
        let mut arguments =
            lessons.iter().flat_map(|lesson| &lesson.propositions).flat_map(|it| &it.arguments);
        if arguments.all(|argument| argument.edges[0] == argument.edges[1]) {
            return Ok(Phrases(None));
        }
        let (mut trainer, words) = (Trainer::new(0.15), lessons.iter().map(|it| it.view.words.len()).sum());
        training.passes(shares, passes(words, 2), lessons, |Lesson { view, propositions, .. }, _| {
            for proposition in propositions {
                for argument in &proposition.arguments {
                    let seed = Seed { predicate: proposition.word, head: argument.head, role: argument.role };
                    for side in [0, 1] {
                        let (edges, features) = edges(view, seed, side, |_| false);
                        trainer.learn_rank(&features, |choice| edges[choice] == argument.edges[side]);
                    }
                }
            }
            trainer.step();
        })?;
        Ok(Phrases(Some(trainer.finish())))
    }

    /// Its first and last word, and their probability. It takes in neither the predicate nor a word that `is_taken`.
    pub fn widen(&self, view: &View, seed: Seed, is_taken: impl Fn(usize) -> bool) -> ([usize; 2], f32) {
        let Some(weights) = &self.0 else { return ([seed.head; 2], 1.0) };
        let [first, last] = [0, 1].map(|side| {
            let (edges, features) = edges(view, seed, side, &is_taken);
            let mut scores: Vec<f32> = features.iter().map(|features| weights.score(features)).collect();
            softmax(&mut scores);
            (edges[best(&scores)], scores[best(&scores)])
        });
        ([first.0, last.0], first.1 * last.1)
    }
}

/// The words at which it may start (side 0) or end (side 1), from the head outwards, and their features.
fn edges(
    view: &View,
    seed: Seed,
    side: usize,
    is_taken: impl Fn(usize) -> bool,
) -> (Vec<usize>, Vec<Vec<Feature>>) {
    let outwards = |word: usize| if side == 0 { word.wrapping_sub(1) } else { word + 1 };
    let is_free = |&word: &usize| word < view.words.len() && word != seed.predicate && !is_taken(word);
    let reached = std::iter::successors(Some(seed.head), |&word| Some(outwards(word)).filter(is_free));
    let children = view.tree.children_near(seed.head, seed.head, REACH);
    // The relation of the head's dependent that a word lies under.
    let branch = |word: usize| {
        let under = |&&child: &&usize| word < view.words.len() && view.tree.is_under(word, child);
        children.iter().find(under).map(|&child| (child, view.relation(child)))
    };
    let (head, role) = (view.at(seed.head), hash(seed.role));
    let (mut marks, mut like_head, mut like_predicate) = (0, 0, 0);
    let candidate = |word: usize| {
        let (edge, beyond, width) = (view.at(word), view.at(outwards(word)), offset(seed.head, word));
        let [inner, outer] = [word, outwards(word)].map(branch);
        let (splits, is_whole) =
            (inner.is_some() && inner == outer, word == view.tree.edges[seed.head][side]);
        let [inner, outer] = [inner, outer].map(|branch| branch.map_or(0, |(_, relation)| relation));
        let (is_head, meets_predicate) = (word == seed.head, outwards(word) == seed.predicate);
        if !is_head {
            marks |= u8::from(edge.is_mark);
            like_head |= u8::from(edge.tag == head.tag);
            like_predicate |= u8::from(edge.tag == view.at(seed.predicate).tag);
        }
        if word.abs_diff(seed.head) > REACH && (splits || inner == 0) {
            return None;
        }
        let shape = feature!(side, is_head, is_whole, splits, inner == 0, outer == 0);
        let features = vec![
            feature!(1, is_head, is_whole, splits, inner == 0),
            feature!(2, shape),
            feature!(3, shape, role),
            feature!(4, shape, inner),
            feature!(5, shape, outer),
            feature!(6, shape, meets_predicate, seed.head < seed.predicate),
            feature!(7, shape, view.tree.is_under(seed.predicate, seed.head), outer),
            feature!(8, side, is_head, edge.ending),
            feature!(9, side, beyond.ending),
            feature!(10, side, edge.tag, beyond.tag),
            feature!(11, side, head.tag, width),
            feature!(12, side, role, is_head, edge.tag),
            feature!(13, side, marks, like_head, like_predicate),
            feature!(14, side, head.tag, is_head, beyond.tag),
        ];
        Some((word, view.own(features)))
    };
    reached.take(FURTHEST).filter_map(candidate).unzip()
}
