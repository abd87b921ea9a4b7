//! How much of its first and last token a mention leaves out, as 서울 does of 서울에서.

use goldlens_segmenter::is_grapheme_boundary;
use serde::{Deserialize, Serialize};

use super::forms::{Form, Letter};
use crate::linear::{Feature, Scorer, Trainer, Weights, best, feature, softmax};
use crate::training::{Failure, Training};

/// In code points.
const LONGEST_TRIM: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Start,
    End,
}

/// A gold mention's outermost token on one side.
pub struct Edge<'a> {
    pub token: &'a str,
    pub label: usize,
    /// How many of its code points lie outside.
    pub trim: usize,
}

/// Ranks the places at which to cut. It has no weights if the gold never cuts a token on its side.
#[derive(Serialize, Deserialize)]
pub struct Trimmer(Option<Weights>);

/// Each trim that leaves something and keeps characters whole, with its features. The first is 0.
fn cuts(token: &str, label: usize, side: Side) -> (Vec<usize>, Vec<[Feature; 11]>) {
    let inner = token.char_indices().map(|(byte, _)| byte).filter(|&byte| byte > 0);
    let bytes: Vec<usize> = match side {
        Side::Start => [0].into_iter().chain(inner.take(LONGEST_TRIM)).collect(),
        Side::End => [token.len()].into_iter().chain(inner.rev().take(LONGEST_TRIM)).collect(),
    };
    let cut = |(trim, byte): (usize, usize)| {
        let (left, right) = token.split_at(byte);
        let [left, right] =
            [(left, left.chars().next_back()), (right, right.chars().next())].map(|(part, near)| {
                (Form::of(part), near.map(Letter::of).map_or((0, 0), |letter| (letter.folded, letter.shape)))
            });
        let ((kept, inner), (dropped, outer)) = if side == Side::End { (left, right) } else { (right, left) };
        let [near_kept, near_dropped] = match side {
            Side::End => [kept.suffixes[1], dropped.prefixes[1]],
            Side::Start => [kept.prefixes[1], dropped.suffixes[1]],
        };
        let features = [
            feature!(1, dropped.folded),
            feature!(2, dropped.folded, label),
            feature!(3, kept.folded),
            feature!(4, dropped.shape, dropped.length),
            feature!(5, kept.shape, kept.length, label),
            feature!(6, inner.1, outer.1),
            feature!(7, inner.0, outer.0),
            feature!(8, inner.0),
            feature!(9, outer.0),
            feature!(10, near_kept),
            feature!(11, near_dropped),
        ];
        (trim, features)
    };
    let whole = |&(trim, byte): &(usize, usize)| trim == 0 || is_grapheme_boundary(token, byte);
    bytes.into_iter().enumerate().filter(whole).map(cut).unzip()
}

impl Trimmer {
    pub fn train(
        side: Side,
        edges: &[Edge],
        training: &mut Training,
        shares: std::ops::Range<f64>,
    ) -> Result<Trimmer, Failure> {
        if edges.iter().all(|edge| edge.trim == 0) {
            return Ok(Trimmer(None));
        }
        let mut trainer = Trainer::new(0.3);
        training.passes(shares, (50_000 / edges.len()).clamp(1, 10), edges, |edge, _| {
            let (trims, features) = cuts(edge.token, edge.label, side);
            trainer.learn_rank(&features, |choice| trims[choice] == edge.trim);
            trainer.step();
        })?;
        Ok(Trimmer(Some(trainer.finish())))
    }

    /// How many code points to leave out, which is fewer than `below`, and its probability.
    pub fn trim(&self, side: Side, token: &str, label: usize, below: usize) -> (usize, f32) {
        let Some(weights) = &self.0 else { return (0, 1.0) };
        let (trims, features) = cuts(token, label, side);
        let allowed = &features[..trims.partition_point(|&trim| trim < below).max(1)];
        let mut scores: Vec<f32> = allowed.iter().map(|features| weights.score(features)).collect();
        softmax(&mut scores);
        let choice = best(&scores);
        (trims[choice], scores[choice])
    }
}
