//! Gives a mention its label, such as `person`.

use serde::{Deserialize, Serialize};

use super::mentions::Mention;
use super::passage::{Passage, bucket};
use super::ranking::passes;
use super::views::part;
use crate::linear::{Feature, Scorer, Trainer, Weights, best, feature, softmax};
use crate::training::{Failure, Training};

const FOLDS: usize = 3;

#[derive(Serialize, Deserialize)]
pub struct Labeller(Weights);

fn describe(passage: &Passage, mention: &Mention) -> Vec<Feature> {
    let ((first, last), own) = (mention.phrase, &passage.terms[mention.head]);
    let (governor, sort) = (passage.or_blank(own.head()), mention.sort);
    let mut features = vec![
        feature!(1, sort),
        feature!(2, own.form),
        feature!(3, own.lemma),
        feature!(4, own.stem),
        feature!(5, own.endings[1], sort),
        feature!(6, own.endings[2], sort),
        feature!(7, own.class(), own.shape),
        feature!(8, passage.terms[first].form),
        feature!(9, passage.terms[last].lemma),
        feature!(10, passage.beside(first, -1).form, sort),
        feature!(11, passage.beside(last, 1).form, sort),
        feature!(12, own.relation, governor.lemma),
        feature!(13, own.relation, sort),
        feature!(14, mention.style, bucket(last - first), passage.terms[first].shape, sort),
        feature!(15, passage.beside(first, -1).form, passage.beside(first, -2).lemma),
    ];
    features.extend(mention.stems.iter().take(4).map(|&stem| feature!(16, stem)));
    let dependents = passage.dependents(mention.head).map(|at| &passage.terms[at]);
    features.extend(dependents.map(|dependent| feature!(17, dependent.relation, dependent.outline(), sort)));
    features
}

impl Labeller {
    /// Also gives each mention the label that a labeller finds which has not seen its part of the text. The linker
    /// learns from those, so that it trusts labels no more than it can.
    pub fn train(
        training: &mut Training,
        shares: std::ops::Range<f64>,
        examples: &[(&Passage, &Mention)],
        labels: usize,
    ) -> Result<(Labeller, Vec<usize>), Failure> {
        if labels < 2 {
            return Ok((Labeller(Weights::default()), vec![0; examples.len()]));
        }
        let mut learn = |round: usize, examples: &[(&Passage, &Mention)]| {
            let [from, to] = [round, round + 1].map(|done| done as f64 / (FOLDS + 1) as f64);
            let (mut trainer, passes) = (Trainer::new(0.2), passes(examples.len(), 40_000));
            training.passes(part(&shares, from, to), passes, examples, |&(passage, mention), _| {
                let (features, mut scores) = (describe(passage, mention), vec![0.0; labels]);
                trainer.add_scores(&features, &mut scores);
                trainer.learn_class(&features, &mut scores, |label| label == mention.label);
                trainer.step();
            })?;
            Ok(Labeller(trainer.finish()))
        };
        let mut guesses = Vec::with_capacity(examples.len());
        for fold in 0..FOLDS {
            let [from, to] = [fold, fold + 1].map(|fold| fold * examples.len() / FOLDS);
            let labeller = learn(fold, &[&examples[..from], &examples[to..]].concat())?;
            let unseen = examples[from..to].iter();
            guesses
                .extend(unseen.map(|(passage, mention)| best(&labeller.chances(passage, mention, labels))));
        }
        Ok((learn(FOLDS, examples)?, guesses))
    }

    pub fn chances(&self, passage: &Passage, mention: &Mention, labels: usize) -> Vec<f32> {
        let mut scores = vec![0.0; labels];
        self.0.add_scores(&describe(passage, mention), &mut scores);
        softmax(&mut scores);
        scores
    }
}
