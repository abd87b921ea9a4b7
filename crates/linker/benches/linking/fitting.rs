//! Fits the weights by logistic regression over each mention's candidates and "none of these".

use goldlens_linker::{Evidence, Signal};

/// How strongly a weight is drawn to its guess, against the likelihood of all the cases.
const PULL: f32 = 6.0;
/// A weight keeps its guess's sign and this share of its size. In a base of bare titles, whatever is known of an
/// entity speaks against it, and that must not be learnt for richer ones.
const FLOOR: f32 = 0.7;
const STEPS: usize = 600;

pub struct Case {
    pub candidates: Vec<Evidence>,
    pub right: Option<usize>,
    pub weight: f32,
}

pub fn fit(cases: &[Case]) -> Evidence {
    let (guesses, mut squares) = (Evidence::GUESSED_WEIGHTS, Evidence::NONE);
    let mut weights = guesses;
    for _ in 0..STEPS {
        let mut slope = Evidence::NONE;
        for case in cases {
            let odds: Vec<f32> =
                case.candidates.iter().map(|evidence| evidence.weighed(&weights).exp()).collect();
            let total = 1.0 + odds.iter().sum::<f32>();
            for (at, (evidence, odds)) in case.candidates.iter().zip(odds).enumerate() {
                let error = case.weight * (f32::from(case.right == Some(at)) - odds / total);
                Signal::ALL.iter().for_each(|&signal| slope[signal] += error * evidence[signal]);
            }
        }
        for &signal in Signal::ALL {
            let slope = slope[signal] - PULL * (weights[signal] - guesses[signal]);
            squares[signal] += slope * slope;
            let moved = weights[signal] + 0.5 * slope / (squares[signal].sqrt() + 1e-3);
            weights[signal] = guesses[signal] * (moved / guesses[signal]).max(FLOOR);
        }
    }
    weights
}
