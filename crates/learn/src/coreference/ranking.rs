//! A choice among candidates, for a learner that goes on from what it chose.

use crate::linear::{Feature, Scorer, Trainer, softmax};

/// Each candidate's features, one after another.
#[derive(Default)]
pub struct Ranking {
    features: Vec<Feature>,
    ends: Vec<usize>,
}

impl Ranking {
    pub fn push(&mut self, describe: impl FnOnce(&mut Vec<Feature>)) {
        describe(&mut self.features);
        self.ends.push(self.features.len());
    }

    fn candidates(&self) -> impl Iterator<Item = &[Feature]> {
        [0].iter().chain(&self.ends).zip(&self.ends).map(|(&start, &end)| &self.features[start..end])
    }

    pub fn probabilities(&self, scorer: &impl Scorer) -> Vec<f32> {
        let mut scores: Vec<f32> = self.candidates().map(|features| scorer.score(features)).collect();
        softmax(&mut scores);
        scores
    }

    /// Any right candidate will do. Gives the probabilities from before.
    pub fn learn(&self, trainer: &mut Trainer, is_right: impl Fn(usize) -> bool) -> Vec<f32> {
        let given = self.probabilities(trainer);
        let right = |at: usize| if is_right(at) { given[at].max(1e-20) } else { 0.0 };
        let sum: f32 = (0..given.len()).map(right).sum();
        if sum > 0.0 {
            for (at, features) in self.candidates().enumerate() {
                trainer.update(features, [(0, right(at) / sum - given[at])]);
            }
            trainer.step();
        }
        given
    }
}

pub fn logistic(score: f32) -> f32 {
    1.0 / (1.0 + (-score).exp())
}

/// As many as visit about `visits` examples, within bounds.
pub fn passes(examples: usize, visits: usize) -> usize {
    (visits / examples.max(1)).clamp(2, 10)
}
