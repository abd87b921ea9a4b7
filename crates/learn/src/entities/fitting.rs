//! Learns the chain's weights.

use rand::{Rng, RngExt};

use super::examples::Examples;
use super::features::Features;
use super::lattice::{Lattice, TOUCHING};
use crate::linear::{DenseTrainer, DenseWeights, Feature, LaneTrainer, LaneWeights, join};
use crate::training::{Failure, Training};

/// Keeps each feature but for the chance `DROPOUT`, so that none is relied on alone.
fn thin(features: &mut [Feature], salt: u64, dropout: f32) -> usize {
    let (mut kept, least) = (0, (f64::from(dropout) * u64::MAX as f64) as u64);
    for at in 0..features.len() {
        features[kept] = features[at];
        kept += usize::from(join(features[at], salt) >= least);
    }
    kept
}

/// `width` is that of the words' vectors, and 0 if there are none.
pub fn fit(
    examples: &Examples,
    width: usize,
    training: &mut Training,
    shares: std::ops::Range<f64>,
) -> Result<(LaneWeights<4>, DenseWeights<4>), Failure> {
    let classes = examples.labels.len() + 1;
    let words: usize = examples.words.iter().map(Vec::len).sum();
    let passes = ((6000.0 / (words as f64).sqrt()) as usize).clamp(3, 20);
    let mut sparse = LaneTrainer::sparing(0.1, 0.1);
    let mut dense = DenseTrainer::new(classes, width, 0.3 / (width as f32).sqrt());
    let (mut features, mut lattice, mut random) =
        (Features::default(), Lattice::default(), training.random());
    let (uses_names, dropout) = (training.knowledge.names.is_some(), 0.3);
    training.passes(shares, passes, &examples.sentences, |example, _| {
        // Names are withheld at times, so that the model can do without them.
        let has_names = uses_names && random.random_bool(0.7);
        let forms = examples.forms_of(example);
        features.fill(&forms, &example.hints, has_names, |own| thin(own, random.next_u64(), dropout));
        let of_words: Vec<_> = features.of_words().collect();
        let mut vectors = example.vectors.clone();
        if !vectors.is_empty() {
            let (mut salt, p) = (random.next_u64(), 0.3);
            for number in &mut vectors {
                salt = join(salt, 1);
                *number *=
                    f32::from((salt >> 40) as f32 >= p * (1 << 24) as f32) * (1.0 - dropout) / (1.0 - p);
            }
        }
        let vector =
            |at: usize| vectors.get(at * width..(at + 1) * width).filter(|vector| !vector.is_empty());
        for (at, scores) in lattice.begin(forms.len(), classes).enumerate() {
            sparse.weights().add_lanes(of_words[at], scores);
            vector(at).inspect(|vector| dense.weights().add_lanes(vector, scores));
        }
        let mut touching = vec![[0.0; 4]; classes];
        sparse.weights().add_lanes(&[TOUCHING], &mut touching);
        lattice.solve(&touching, 1.0, &example.mentions, [1.0, 1.0]);
        let touching = lattice.gradients(&example.mentions, |at, gradients| {
            sparse.update_lanes(of_words[at], gradients.iter().copied().enumerate());
            vector(at).inspect(|vector| dense.update_lanes(vector, gradients));
        });
        sparse.update_lanes(&[TOUCHING], touching.into_iter().enumerate());
        sparse.step();
        dense.step();
    })?;
    Ok((sparse.finish_above(0.02), dense.finish()))
}
