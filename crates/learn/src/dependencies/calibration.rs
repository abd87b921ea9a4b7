//! Turns what the parts of a model believe into the chance that it is right, by their record on held-out text.

use serde::{Deserialize, Serialize};

use super::fitting::{chance, trust};
use crate::linear::{Feature, Scorer, Trainer, Weights, feature};
use crate::training::{Failure, Training};

const HELD_OUT_WORDS: usize = 4000;

/// Which sentences the first passes leave out, by their places. They come in runs, since a sentence's neighbours
/// give much of it away.
pub fn held_out(sentences: usize, words: usize) -> impl Fn(usize) -> bool + Copy {
    let every = (words / HELD_OUT_WORDS).max(6);
    let run = (sentences / every / 6).max(1);
    move |place| place / run % every == every / 2
}

/// A first estimate, and the features that may correct it.
pub struct Evidence {
    log_odds: f32,
    features: Vec<Feature>,
}

impl Evidence {
    /// A belief is a probability. It gives a feature for each step that it reaches, so that near ones count alike.
    pub fn new(estimate: f32, beliefs: &[f32], mut features: Vec<Feature>) -> Evidence {
        for (number, &belief) in beliefs.iter().enumerate() {
            let steps = [0.1, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99].partition_point(|&step| step <= belief);
            features.extend((0..=steps).map(|step| feature!(0, number, step)));
        }
        let estimate = estimate.clamp(0.01, 0.99);
        Evidence { log_odds: 0.6 * (estimate / (1.0 - estimate)).ln() - 0.5, features }
    }

    fn chance(&self, weights: &impl Scorer) -> f32 {
        chance(self.log_odds + weights.score(&self.features))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Calibration {
    weights: Weights,
    trust: f32,
}

impl Calibration {
    /// `record` says of each answer whether it was right, and `words` is the size of the corpus.
    pub fn train(
        training: &mut Training,
        share: f64,
        record: &[(Evidence, bool)],
        words: usize,
    ) -> Result<Self, Failure> {
        let mut trainer = Trainer::new(0.05);
        training.passes(share..share, 3, record, |(evidence, is_right), _| {
            let gradient = f32::from(*is_right) - evidence.chance(&trainer);
            trainer.update(&evidence.features, [(0, gradient)]);
            trainer.step();
        })?;
        Ok(Calibration { weights: trainer.finish(), trust: trust(words) })
    }

    pub fn chance(&self, evidence: &Evidence) -> f32 {
        self.trust * evidence.chance(&self.weights)
    }
}
