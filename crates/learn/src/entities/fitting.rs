//! Learns the chain's weights.

use rand::{Rng, RngExt};

use super::examples::Examples;
use super::features::Context;
use super::lattice::{Lattice, TOUCHING, touching};
use super::sieve::Sieve;
use crate::linear::{DenseTrainer, DenseWeights, Feature, LaneTrainer, LaneWeights, join};
use crate::training::{Failure, Training};

const RATE: f32 = 0.1;
/// For a vector of length 1.
const DENSE_RATE: f32 = 0.3;
const MARGIN: f32 = 1.0;
/// The least gradient that adds a weight, and the least weight that is kept.
const ENTRY: f32 = 0.1;
const LEAST_WEIGHT: f32 = 0.02;
/// How often a feature, a vector's number and a sentence's names are withheld, so that none is relied on alone.
const DROPOUT: f64 = 0.3;
const DENSE_DROPOUT: f64 = 0.5;
const NAME_DROPOUT: f64 = 0.3;
/// In each pass. The sieve lets more through in new text than in the gold, so the chain must know those words too.
const UNSIFTED_WORDS: f64 = 25_000.0;

/// Cheaper than a draw from the generator.
#[inline]
fn is_kept(item: u64, salt: u64, dropout: f64) -> bool {
    join(item, salt) >= (dropout * u64::MAX as f64) as u64
}

/// Moves the features that are kept to the front, and counts them.
fn thin(features: &mut [Feature], salt: u64) -> usize {
    let mut kept = 0;
    for at in 0..features.len() {
        features[kept] = features[at];
        kept += usize::from(is_kept(features[at], salt, DROPOUT));
    }
    kept
}

/// What is left is scaled, so that vectors lose as much of their weight as features do.
fn thinned(vectors: &[f32], mut salt: u64) -> Vec<f32> {
    let factor = ((1.0 - DROPOUT) / (1.0 - DENSE_DROPOUT)) as f32;
    let thin = |number: &f32| {
        salt = join(salt, 1);
        number * factor * f32::from(is_kept(0, salt, DENSE_DROPOUT))
    };
    vectors.iter().map(thin).collect()
}

/// `width` is that of the words' vectors, and 0 if there are none.
pub fn fit(
    examples: &Examples,
    sieve: &Sieve,
    width: usize,
    training: &mut Training,
    shares: std::ops::Range<f64>,
) -> Result<(LaneWeights<4>, DenseWeights<4>), Failure> {
    let classes = examples.labels.len() + 1;
    let passes = ((3000.0 / (examples.word_count() as f64).sqrt()) as usize).clamp(3, 15);
    let mut sparse = LaneTrainer::sparing(RATE, ENTRY);
    let mut dense = DenseTrainer::new(classes, width, DENSE_RATE / (width.max(1) as f32).sqrt());
    let (mut features, mut bounds, mut lattice) = (Vec::new(), Vec::new(), Lattice::default());
    let (uses_names, mut random) = (training.knowledge.names.is_some(), training.random());
    let (open, unsifted) = (Sieve::default(), (UNSIFTED_WORDS / examples.word_count() as f64).min(1.0));
    training.passes(shares, passes, &examples.sentences, |example, _| {
        let forms = examples.forms_of(example);
        let context = Context::new(&forms, &example.hints, uses_names && !random.random_bool(NAME_DROPOUT));
        let vectors = thinned(&example.vectors, random.next_u64());
        let vectors: Vec<_> = vectors.chunks(width.max(1)).collect();
        let mut mentions = example.mentions.iter().peekable();
        lattice.prepare(&touching(sparse.weights(), classes), 1.0);
        let sieve = if random.random_bool(unsifted) { &open } else { sieve };
        for stretch in sieve.stretches(&forms, &example.hints, &example.mentions) {
            features.clear();
            bounds.clear();
            for (scores, at) in lattice.begin(stretch.len()).zip(stretch.clone()) {
                let bias = features.len();
                context.add_features(at, &mut features);
                let kept = thin(&mut features[bias + 1..], random.next_u64());
                features.truncate(bias + 1 + kept);
                bounds.push(bias..features.len());
                sparse.weights().add_lanes(&features[bias..], scores);
                if let Some(vector) = vectors.get(at) {
                    dense.weights().add_lanes(vector, scores);
                }
            }
            let gold = std::iter::from_fn(|| mentions.next_if(|mention| mention.end <= stretch.end));
            let gold: Vec<_> = gold.map(|mention| mention.within(stretch.start)).collect();
            lattice.solve(&gold, MARGIN);
            let touching = lattice.gradients(&gold, |at, gradients| {
                sparse.update_lanes(&features[bounds[at].clone()], gradients.iter().copied().enumerate());
                if let Some(vector) = vectors.get(stretch.start + at) {
                    dense.update_lanes(vector, gradients);
                }
            });
            sparse.update_lanes(&[TOUCHING], touching.into_iter().enumerate());
        }
        sparse.step();
        dense.step();
    })?;
    Ok((sparse.finish_above(LEAST_WEIGHT), dense.finish()))
}
