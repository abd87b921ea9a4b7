//! Judges single words: whether one is a predicate with a dropped word, and whether it is like an antecedent.

use serde::{Deserialize, Serialize};

use crate::coreference::passage::{Passage, bucket};
use crate::coreference::ranking::{logistic, passes};
use crate::linear::{Feature, Scorer, Trainer, Weights, feature};
use crate::training::{Failure, Training};

pub type Describe = fn(&Passage, usize) -> Vec<Feature>;

/// Answers several questions about a word, each with yes or no.
#[derive(Serialize, Deserialize)]
pub struct Detector {
    weights: Weights,
    questions: usize,
}

impl Detector {
    /// An example is a word, with the questions to which the answer is yes.
    pub fn train(
        training: &mut Training,
        shares: std::ops::Range<f64>,
        describe: Describe,
        questions: usize,
        examples: &[(&Passage, usize, Vec<usize>)],
    ) -> Result<Detector, Failure> {
        let mut trainer = Trainer::new(0.17);
        training.passes(shares, passes(examples.len(), 250_000), examples, |(passage, at, yes), _| {
            let (features, mut scores) = (describe(passage, *at), vec![0.0; questions]);
            trainer.add_scores(&features, &mut scores);
            let gradient =
                |(question, score)| (question, f32::from(yes.contains(&question)) - logistic(score));
            trainer.update(&features, scores.into_iter().enumerate().map(gradient));
            trainer.step();
        })?;
        Ok(Detector { weights: trainer.finish(), questions })
    }

    /// The logarithm of each question's odds.
    pub fn scores(&self, features: &[Feature]) -> Vec<f32> {
        let mut scores = vec![0.0; self.questions];
        self.weights.add_scores(features, &mut scores);
        scores
    }
}

pub fn as_predicate(passage: &Passage, at: usize) -> Vec<Feature> {
    let [third, second, before, own, after] = [-3, -2, -1, 0, 1].map(|by| passage.beside(at, by));
    let place = at - passage.sentence_of(at).start;
    let mut features = vec![
        feature!(1),
        feature!(2, own.form),
        feature!(3, own.stem),
        feature!(4, own.class(), own.feats),
        feature!(5, own.endings[1]),
        feature!(6, own.endings[2]),
        feature!(7, before.form),
        feature!(8, after.form),
        feature!(9, before.outline(), own.class()),
        feature!(10, second.outline(), before.outline()),
        feature!(11, third.class(), second.class(), before.class()),
        feature!(12, own.class(), after.outline()),
        feature!(13, bucket(place), own.class()),
        feature!(14, before.endings[1]),
        feature!(15, second.shape, before.shape, own.shape),
        feature!(16, second.shape, before.outline()),
        feature!(17, third.shape, second.outline()),
        feature!(18, before.shape, own.endings[1]),
    ];
    if own.relation == 0 {
        // A subject that is there shows in the endings of the words before.
        let earlier = (1..=place.min(6)).map(|back| passage.beside(at, -(back as isize)));
        features.extend(earlier.map(|word| feature!(20, word.outline())));
        return features;
    }
    let (dependents, governor) =
        (passage.dependents(at).map(|at| &passage.terms[at]), passage.or_blank(own.head()));
    let leading =
        passage.dependents(at).filter(|&other| other < at).map(|other| passage.terms[other].relation);
    features.extend([
        feature!(21, own.relation),
        feature!(22, own.relation, own.feats),
        feature!(23, own.relation, own.class(), governor.class()),
        feature!(24, own.relation, leading.fold(0, |all, relation| feature!(all, relation))),
    ]);
    for dependent in dependents {
        features.extend([
            feature!(25, dependent.relation),
            feature!(26, dependent.relation, own.relation),
            feature!(27, dependent.relation, dependent.outline()),
            feature!(28, dependent.relation, dependent.feats),
        ]);
    }
    features
}

/// Without its own form, so that the training data's antecedents stand out no more than others will.
pub fn as_antecedent(passage: &Passage, at: usize) -> Vec<Feature> {
    let [before, own, after] = [-1, 0, 1].map(|by| passage.beside(at, by));
    vec![
        feature!(1),
        feature!(2, own.outline()),
        feature!(3, own.tag, own.relation),
        feature!(4, own.shape, before.shape, after.shape),
        feature!(5, before.class()),
        feature!(6, after.class()),
        feature!(7, own.tag, own.is_content()),
    ]
}
