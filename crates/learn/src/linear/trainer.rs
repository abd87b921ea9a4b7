//! Weights while they learn.

use rustc_hash::FxHashMap;

use super::{Feature, Scorer, Weights, softmax};

/// A smaller gradient is not applied, so that a feature has weights only for the classes that it bears on.
const LEAST_GRADIENT: f32 = 0.01;
const LEAST_WEIGHT: f32 = 0.005;

pub struct Trainer {
    rows: FxHashMap<Feature, Vec<Cell>>,
    rate: f32,
    steps: f32,
}

struct Cell {
    class: u32,
    weight: f32,
    /// The sum of the squared gradients.
    squares: f32,
    /// The sum of each change times the step at which it came, from which the average follows.
    lateness: f32,
}

impl Trainer {
    /// About 0.1 suits most.
    pub fn new(rate: f32) -> Trainer {
        Trainer { rows: FxHashMap::default(), rate, steps: 0.0 }
    }

    /// Ends an example, such as a sentence. The finished weights are the average over these.
    pub fn step(&mut self) {
        self.steps = (self.steps + 1.0).max(self.steps.next_up());
    }

    /// Raises a class's score for these features where `gradient` is positive, and lowers it otherwise.
    pub fn update(&mut self, features: &[Feature], gradients: impl IntoIterator<Item = (usize, f32)>) {
        let gradients: Vec<_> =
            gradients.into_iter().filter(|(_, gradient)| gradient.abs() >= LEAST_GRADIENT).collect();
        if gradients.is_empty() {
            return;
        }
        for feature in features {
            let row = self.rows.entry(*feature).or_default();
            for &(class, gradient) in &gradients {
                let class = class as u32;
                let at = row.binary_search_by_key(&class, |cell| cell.class).unwrap_or_else(|at| {
                    row.reserve_exact(if row.len() < row.capacity() { 0 } else { row.len().max(1) });
                    row.insert(at, Cell { class, weight: 0.0, squares: 0.1, lateness: 0.0 });
                    at
                });
                let cell = &mut row[at];
                cell.squares += gradient * gradient;
                let change = self.rate * gradient / cell.squares.sqrt();
                cell.weight += change;
                cell.lateness += change * self.steps;
            }
        }
    }

    /// Learns one choice of a classifier from its scores, which become probabilities. Any right class will do.
    pub fn learn_class(
        &mut self,
        features: &[Feature],
        scores: &mut [f32],
        is_right: impl Fn(usize) -> bool,
    ) {
        self.update(features, gradients(scores, is_right).into_iter().enumerate());
    }

    /// The same for a ranker, with each candidate's features.
    pub fn learn_rank<F: AsRef<[Feature]>>(&mut self, candidates: &[F], is_right: impl Fn(usize) -> bool) {
        let mut scores: Vec<f32> = candidates.iter().map(|features| self.score(features.as_ref())).collect();
        for (features, gradient) in candidates.iter().zip(gradients(&mut scores, is_right)) {
            self.update(features.as_ref(), [(0, gradient)]);
        }
    }

    pub fn finish(self) -> Weights {
        let steps = self.steps.max(1.0);
        Weights::of(
            self.rows
                .into_iter()
                .map(|(feature, row)| {
                    let averaged =
                        row.into_iter().map(|cell| (cell.class, cell.weight - cell.lateness / steps));
                    (feature, averaged.filter(|(_, weight)| weight.abs() >= LEAST_WEIGHT).collect())
                })
                .collect(),
        )
    }
}

/// Of the log of the right choices' probability. Empty where none is right.
fn gradients(scores: &mut [f32], is_right: impl Fn(usize) -> bool) -> Vec<f32> {
    let only_right = |(choice, &score)| if is_right(choice) { score } else { f32::NEG_INFINITY };
    let mut wanted: Vec<f32> = scores.iter().enumerate().map(only_right).collect();
    softmax(scores);
    if wanted.iter().all(|score| *score == f32::NEG_INFINITY) {
        return Vec::new();
    }
    softmax(&mut wanted);
    wanted.iter_mut().zip(scores).for_each(|(wanted, given)| *wanted -= *given);
    wanted
}

impl Scorer for Trainer {
    fn add_scores(&self, features: &[Feature], scores: &mut [f32]) {
        for cell in features.iter().filter_map(|feature| self.rows.get(feature)).flatten() {
            scores[cell.class as usize] += cell.weight;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linear::feature;

    #[test]
    fn probabilities_follow_the_frequencies() {
        let (mut trainer, features) = (Trainer::new(0.2), [feature!(1)]);
        for round in 0..4000 {
            let mut scores = [0.0; 3];
            trainer.add_scores(&features, &mut scores);
            trainer.learn_class(&features, &mut scores, |class| class == usize::from(round % 4 == 0));
            trainer.step();
        }
        let mut scores = [0.0; 3];
        trainer.finish().add_scores(&features, &mut scores);
        softmax(&mut scores);
        assert!((scores[0] - 0.75).abs() < 0.03 && (scores[1] - 0.25).abs() < 0.03, "{scores:?}");
    }

    #[test]
    fn a_ranker_prefers_what_the_right_candidates_share() {
        let mut trainer = Trainer::new(0.2);
        for round in 0..50 {
            trainer.learn_rank(
                &[[feature!(1, false), feature!(2, round)], [feature!(1, true), feature!(3, round)]],
                |choice| choice == 1,
            );
            trainer.step();
        }
        let weights = trainer.finish();
        assert!(weights.score(&[feature!(1, true)]) > weights.score(&[feature!(1, false)]) + 1.0);
    }
}
