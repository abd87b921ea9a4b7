//! Weights while they learn.

use std::array;

use super::weights::Cell;
use super::{Feature, LaneWeights, Scorer, Trainer, softmax};

/// A smaller gradient is not applied, so that a feature has weights only for the classes that it bears on.
const LEAST_GRADIENT: f32 = 0.01;
const LEAST_WEIGHT: f32 = 0.005;

pub struct LaneTrainer<const LANES: usize> {
    /// A row has room up to the next power of two.
    weights: LaneWeights<LANES>,
    /// One for each cell, kept apart so that scoring reads less.
    histories: Vec<History<LANES>>,
    rate: f32,
    steps: f32,
    /// The least gradient that gives a feature a weight for another class.
    entry: f32,
    /// The cells of the update in hand, with whether each may enter a row.
    gradients: Vec<(Cell<LANES>, bool)>,
}

#[derive(Clone, Copy)]
pub(super) struct History<const LANES: usize> {
    /// The sum of the squared gradients.
    squares: [f32; LANES],
    /// The sum of each change times the step at which it came, from which the average follows.
    lateness: [f32; LANES],
}

impl<const LANES: usize> History<LANES> {
    pub const NEW: Self = History { squares: [0.1; LANES], lateness: [0.0; LANES] };

    #[inline]
    pub fn learn(&mut self, weights: &mut [f32; LANES], gradient: [f32; LANES], rate: f32, step: f32) {
        let History { mut squares, mut lateness } = *self;
        let mut changed = *weights;
        for lane in 0..LANES {
            squares[lane] += gradient[lane] * gradient[lane];
            let change = rate * gradient[lane] / squares[lane].sqrt();
            changed[lane] += change;
            lateness[lane] += change * step;
        }
        (*self, *weights) = (History { squares, lateness }, changed);
    }

    pub fn average(&self, weights: [f32; LANES], steps: f32) -> [f32; LANES] {
        array::from_fn(|lane| weights[lane] - self.lateness[lane] / steps.max(1.0))
    }
}

#[inline]
fn reaches<const LANES: usize>(lanes: &[f32; LANES], least: f32) -> bool {
    lanes.iter().fold(false, |any, lane| any | (lane.abs() >= least))
}

#[inline]
pub(super) fn matters<const LANES: usize>(gradient: &[f32; LANES]) -> bool {
    reaches(gradient, LEAST_GRADIENT)
}

pub(super) fn next_step(step: f32) -> f32 {
    (step + 1.0).max(step.next_up())
}

impl<const LANES: usize> LaneTrainer<LANES> {
    /// About 0.1 suits most.
    pub fn new(rate: f32) -> Self {
        Self::sparing(rate, LEAST_GRADIENT)
    }

    /// Gives a feature a weight for a class only at a gradient of `entry`, for a smaller and quicker model.
    pub fn sparing(rate: f32, entry: f32) -> Self {
        let (weights, histories, gradients) = Default::default();
        LaneTrainer { weights, histories, rate, steps: 0.0, entry, gradients }
    }

    /// As they are now, not averaged.
    pub fn weights(&self) -> &LaneWeights<LANES> {
        &self.weights
    }

    /// Ends an example, such as a sentence. The finished weights are the average over these.
    pub fn step(&mut self) {
        self.steps = next_step(self.steps);
    }

    /// Raises a class's scores for these features where its gradient is positive, and lowers them otherwise.
    pub fn update_lanes(
        &mut self,
        features: &[Feature],
        gradients: impl IntoIterator<Item = (usize, [f32; LANES])>,
    ) {
        let felt = gradients.into_iter().filter(|(_, gradient)| matters(gradient));
        self.gradients.clear();
        self.gradients
            .extend(felt.map(|(class, lanes)| ((class as u32, lanes), reaches(&lanes, self.entry))));
        if self.gradients.is_empty() {
            return;
        }
        let LaneWeights { rows, cells } = &mut self.weights;
        // Reading each row's history now makes the cache misses overlap.
        let histories =
            features.iter().filter_map(|&feature| self.histories.get(rows.get(feature).0 as usize));
        std::hint::black_box(histories.map(|history| history.squares[0]).sum::<f32>());
        for &feature in features {
            let known = rows.get(feature);
            let mut row = known.0 as usize..known.1 as usize;
            for &((class, gradient), enters) in &self.gradients {
                let own = &cells[row.clone()];
                let place = match own.get(class as usize) {
                    // The commonest features have every class.
                    Some(cell) if cell.0 == class => class as usize,
                    _ => own.partition_point(|cell| cell.0 < class),
                };
                if own.get(place).is_none_or(|cell| cell.0 != class) {
                    if !enters {
                        continue;
                    }
                    insert(&mut self.histories, row.clone(), place, History::NEW);
                    let start = insert(cells, row.clone(), place, (class, [0.0; LANES]));
                    row = start..start + row.len() + 1;
                }
                let at = row.start + place;
                self.histories[at].learn(&mut cells[at].1, gradient, self.rate, self.steps);
            }
            if row.end != known.1 as usize {
                rows.set(feature, (row.start as u32, row.end as u32));
            }
        }
    }

    pub fn finish(self) -> LaneWeights<LANES> {
        self.finish_above(LEAST_WEIGHT)
    }

    /// Leaves out the weights that are smaller than `least`.
    pub fn finish_above(self, least: f32) -> LaneWeights<LANES> {
        let LaneWeights { rows, cells } = &self.weights;
        let averaged = |at: u32| {
            let (class, weights) = cells[at as usize];
            Some((class, self.histories[at as usize].average(weights, self.steps)))
                .filter(|(_, weights)| reaches(weights, least))
        };
        // The oldest rows, which are mostly the commonest, stay together.
        let mut rows: Vec<_> = rows.iter().map(|(feature, row)| (row, feature)).collect();
        rows.sort_unstable();
        LaneWeights::of(
            rows.into_iter().map(|((start, end), feature)| (feature, (start..end).filter_map(averaged))),
        )
    }
}

/// Puts an item at a place in a row, and gives the row's start. A full row first moves to the end.
fn insert<T: Copy>(all: &mut Vec<T>, row: std::ops::Range<usize>, place: usize, item: T) -> usize {
    let (mut start, length) = (row.start, row.len());
    if length == 0 || length.is_power_of_two() {
        start = all.len();
        all.extend_from_within(row);
        all.resize(start + (2 * length).max(1), item);
    }
    all.copy_within(start + place..start + length, start + place + 1);
    all[start + place] = item;
    start
}

impl Trainer {
    /// Raises a class's score for these features where `gradient` is positive, and lowers it otherwise.
    pub fn update(&mut self, features: &[Feature], gradients: impl IntoIterator<Item = (usize, f32)>) {
        self.update_lanes(features, gradients.into_iter().map(|(class, gradient)| (class, [gradient])));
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
        self.weights.add_scores(features, scores);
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
