//! Weights for a vector of numbers, such as an encoder gives.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::trainer::{History, matters, next_step};
use super::weights::sum;

/// For each class in turn, the weights of each of the vector's numbers.
#[derive(Serialize, Deserialize)]
#[serde(bound = "[f32; LANES]: Serialize + DeserializeOwned")]
pub struct DenseWeights<const LANES: usize>(Vec<[f32; LANES]>);

pub struct DenseTrainer<const LANES: usize> {
    weights: DenseWeights<LANES>,
    histories: Vec<History<LANES>>,
    rate: f32,
    steps: f32,
}

impl<const LANES: usize> DenseWeights<LANES> {
    pub fn add_lanes(&self, vector: &[f32], scores: &mut [[f32; LANES]]) {
        let times = |mut weights: [f32; LANES], value: f32| {
            weights.iter_mut().for_each(|weight| *weight *= value);
            weights
        };
        for (scores, row) in scores.iter_mut().zip(self.0.chunks(vector.len().max(1))) {
            *scores = row
                .iter()
                .zip(vector)
                .fold(*scores, |all, (&weights, &value)| sum(all, times(weights, value)));
        }
    }
}

impl<const LANES: usize> DenseTrainer<LANES> {
    pub fn new(classes: usize, width: usize, rate: f32) -> Self {
        let weights = DenseWeights(vec![[0.0; LANES]; classes * width]);
        DenseTrainer { weights, histories: vec![History::NEW; classes * width], rate, steps: 0.0 }
    }

    pub fn weights(&self) -> &DenseWeights<LANES> {
        &self.weights
    }

    pub fn step(&mut self) {
        self.steps = next_step(self.steps);
    }

    /// With each class's gradient in turn.
    pub fn update_lanes(&mut self, vector: &[f32], gradients: &[[f32; LANES]]) {
        let width = vector.len().max(1);
        let rows = self.weights.0.chunks_mut(width).zip(self.histories.chunks_mut(width));
        for (gradient, (row, histories)) in
            gradients.iter().zip(rows).filter(|(gradient, _)| matters(gradient))
        {
            for ((weights, history), value) in row.iter_mut().zip(histories).zip(vector) {
                let mut scaled = *gradient;
                scaled.iter_mut().for_each(|lane| *lane *= value);
                history.learn(weights, scaled, self.rate, self.steps);
            }
        }
    }

    pub fn finish(self) -> DenseWeights<LANES> {
        let cells = self.histories.iter().zip(self.weights.0);
        DenseWeights(cells.map(|(history, weights)| history.average(weights, self.steps)).collect())
    }
}
