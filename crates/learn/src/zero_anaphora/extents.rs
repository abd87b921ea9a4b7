//! How far an antecedent reaches from its head: the word alone, or a phrase, as the training data has them.

use serde::{Deserialize, Serialize};

use crate::coreference::passage::{Passage, Phrase};
use crate::coreference::phrases;
use crate::coreference::ranking::{Ranking, passes};
use crate::linear::{Trainer, Weights, best, feature};
use crate::training::{Failure, Training};

/// Without a tree, so many words before and after the head may belong to it.
const AROUND: (usize, usize) = (5, 8);

#[derive(Serialize, Deserialize)]
pub struct Extents(Weights);

/// The word alone is the first.
fn candidates(passage: &Passage, head: usize) -> (Vec<Phrase>, Ranking) {
    let sentence = passage.sentence_of(head);
    let mut all = phrases::under(passage, head);
    if passage.terms[head].relation == 0 {
        for first in head.saturating_sub(AROUND.0).max(sentence.start)..=head {
            all.extend(
                (head..sentence.end.min(head + AROUND.1 + 1)).map(|last| passage.whole((first, last))),
            );
        }
    }
    all.sort_unstable_by_key(|&(first, last)| (last - first, first));
    all.dedup();
    let mut ranking = Ranking::default();
    for &(first, last) in &all {
        ranking.push(|out| {
            out.extend([feature!(60, head - first), feature!(61, (last - head).min(6))]);
            phrases::describe_edge(passage, first, -1, out);
            phrases::describe_edge(passage, last, 1, out);
            phrases::describe(passage, (first, last), Some(head), out);
        });
    }
    (all, ranking)
}

impl Extents {
    pub fn train(
        training: &mut Training,
        shares: std::ops::Range<f64>,
        examples: &[(&Passage, Phrase)],
    ) -> Result<Extents, Failure> {
        let mut trainer = Trainer::new(0.05);
        training.passes(shares, passes(examples.len(), 3000), examples, |&(passage, phrase), _| {
            let (all, ranking) = candidates(passage, passage.head_of(phrase));
            ranking.learn(&mut trainer, |choice| all[choice] == phrase);
        })?;
        Ok(Extents(trainer.finish()))
    }

    /// With its probability.
    pub fn around(&self, passage: &Passage, head: usize) -> (Phrase, f32) {
        let (all, ranking) = candidates(passage, head);
        let chances = ranking.probabilities(&self.0);
        (all[best(&chances)], chances[best(&chances)])
    }
}
