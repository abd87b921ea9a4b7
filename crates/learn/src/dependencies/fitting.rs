//! What the learners of trees and roles share in training: how long to learn, and which features get weights.

use std::ops::Range;

use crate::linear::{Feature, LaneTrainer};

/// `usual` suits 50,000 words. Smaller corpora get up to three times as many, and larger ones fewer.
pub fn passes(words: usize, usual: usize) -> usize {
    let scale = (50_000.0 / words.max(1) as f64).powf(0.4).min(3.0);
    ((usual as f64 * scale).round() as usize).max(1)
}

/// One of `count` equal parts of a share of the training.
pub fn part(shares: &Range<f64>, number: usize, count: usize) -> Range<f64> {
    let at = |number: usize| shares.start + (shares.end - shares.start) * number as f64 / count as f64;
    at(number)..at(number + 1)
}

/// The probability that log odds stand for.
pub fn chance(score: f32) -> f32 {
    1.0 / (1.0 + (-score).exp())
}

/// Scales confidences. A small corpus has few topics, so a model does better on it than on other text.
pub fn trust(words: usize) -> f32 {
    1.0 - 0.25 / (1.0 + words as f32 / 1000.0)
}

/// Gives a feature weights only once it has had a part in a few mistakes. Most never do, so the model stays small.
pub struct Sparing<const LANES: usize> {
    pub trainer: LaneTrainer<LANES>,
    /// The gradient that each feature has met, by its hash, in parts of `WHOLE`.
    met: Vec<u8>,
    admitted: Vec<Feature>,
    enough: u8,
}

const WHOLE: u8 = 32;

impl<const LANES: usize> Sparing<LANES> {
    /// `mistakes` is the gradient that a feature must have met.
    pub fn new(rate: f32, mistakes: u8, words: usize) -> Self {
        let met = vec![0; (128 * words).next_power_of_two().min(1 << 27)];
        Sparing { trainer: LaneTrainer::new(rate), met, admitted: Vec::new(), enough: mistakes * WHOLE }
    }

    pub fn update(&mut self, features: &[Feature], gradients: [f32; LANES]) {
        let size =
            (gradients.iter().fold(0.0, |most, it| it.abs().max(most)) * f32::from(WHOLE)).round() as u8;
        if size == 0 {
            return;
        }
        let mask = self.met.len() - 1;
        self.admitted.clear();
        self.admitted.extend(features.iter().filter(|&&feature| {
            let met = &mut self.met[feature as usize & mask];
            *met = met.saturating_add(size);
            *met >= self.enough
        }));
        self.trainer.update_lanes(&self.admitted, [(0, gradients)]);
    }
}
