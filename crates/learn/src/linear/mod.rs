//! The learning core: weights over hashed features, trained by averaged AdaGrad.
//!
//! A classifier gives each feature a weight per class. A ranker has one class, and scores each candidate's own
//! features. Either has one lane; with more, a class has several scores, which are summed and learnt at once. Model
//! files hold the hashes, so they must not change.

mod classes;
mod dense;
mod rows;
mod trainer;
mod weights;

pub use classes::Classes;
pub use dense::{DenseTrainer, DenseWeights};
pub use trainer::LaneTrainer;
pub use weights::LaneWeights;

pub type Trainer = LaneTrainer<1>;
pub type Weights = LaneWeights<1>;
pub type Feature = u64;

pub trait Scorer {
    /// Adds to each class's score.
    fn add_scores(&self, features: &[Feature], scores: &mut [f32]);

    /// For a ranker.
    fn score(&self, features: &[Feature]) -> f32 {
        let mut score = [0.0];
        self.add_scores(features, &mut score);
        score[0]
    }
}

pub fn hash(text: &str) -> Feature {
    let folded = text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    join(folded, text.len() as u64)
}

#[inline]
pub fn join(first: Feature, second: u64) -> Feature {
    let mixed = (first.rotate_left(23) ^ second).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed ^ (mixed >> 29)
}

/// `feature!(7, word, tag)`: a template's number, joined with hashes, numbers or flags.
macro_rules! conjunction {
    ($template:expr $(, $part:expr)* $(,)?) => {{
        let feature = $crate::linear::join(0x51_7cc1_b727_220a, $template as u64);
        $(let feature = $crate::linear::join(feature, $part as u64);)*
        feature
    }};
}
pub(crate) use conjunction as feature;

/// Turns scores into probabilities. A choice that is not allowed has the score `f32::NEG_INFINITY`.
pub fn softmax(scores: &mut [f32]) {
    let most = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - most).exp());
    let sum = scores.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    scores.iter_mut().for_each(|score| *score /= sum);
}

/// The first of the highest.
pub fn best(scores: &[f32]) -> usize {
    (1..scores.len()).fold(0, |best, next| if scores[next] > scores[best] { next } else { best })
}
