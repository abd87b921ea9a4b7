//! Most words plainly lie outside every mention. A few features find them, and the chain is run only between them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::examples::Examples;
use super::forms::{Case, Form};
use super::lattice::Mention;
use super::lexicon::{Hints, Record};
use crate::linear::{Feature, Trainer, Weights, feature};
use crate::training::{Failure, Training};

/// The log odds of lying in a mention, below which a word is passed over: one in a hundred.
const LEAST_ODDS: f32 = -4.6;
/// The trainer drops small gradients, and here the small probabilities are the ones that count.
const MAGNIFICATION: f32 = 50.0;

/// Without weights it lets every word through.
#[derive(Default, Serialize, Deserialize)]
pub struct Sieve(Weights);

/// Rare words appear only through their hints, so it does as well on new text as on the gold.
fn features<'a>(forms: &'a [Form], hints: &'a [Hints]) -> impl Iterator<Item = [Feature; 7]> {
    let sketch = |at: usize| {
        forms.get(at).zip(hints.get(at)).map_or((0, 0), |(form, hints)| {
            let level = form.case as u64 | u64::from(hints.family.share) << 8;
            (level, if hints.word.seen == Record::COMMON { form.folded } else { form.case as u64 })
        })
    };
    forms.iter().zip(hints).enumerate().map(move |(at, (form, own))| {
        let [before, this, after] = [sketch(at.wrapping_sub(1)), sketch(at), sketch(at + 1)];
        let is_titled = own.quoted.0 > 0 && forms[at + 1 - usize::from(own.quoted.0)].case == Case::Upper;
        [
            feature!(1, this.0, own.family.seen, own.word.share, own.word.seen, own.name.0.share),
            feature!(2, before.0, form.case, after.0, is_titled),
            feature!(3, this.1, form.suffixes[1]),
            feature!(4, this.1, before.0),
            feature!(5, this.1, after.0),
            feature!(6, before.1, form.case),
            feature!(7, after.1, form.case),
        ]
    })
}

fn is_in(mentions: &[Mention], at: usize) -> bool {
    mentions
        .get(mentions.partition_point(|mention| mention.end <= at))
        .is_some_and(|mention| mention.start <= at)
}

impl Sieve {
    pub fn train(examples: &Examples, training: &mut Training, shares: Range<f64>) -> Result<Sieve, Failure> {
        let mut trainer = Trainer::new(0.3);
        let passes = (200_000 / examples.word_count().max(1)).clamp(1, 3);
        training.passes(shares, passes, &examples.sentences, |example, _| {
            for (at, features) in features(&examples.forms_of(example), &example.hints).enumerate() {
                let probability = 1.0 / (1.0 + (-trainer.weights().first_lanes(&features)[0]).exp());
                let error = f32::from(is_in(&example.mentions, at)) - probability;
                trainer.update(&features, [(0, MAGNIFICATION * error)]);
            }
            trainer.step();
        })?;
        Ok(Sieve(trainer.finish()))
    }

    /// The runs of words that may lie in a mention. They include the knowledge base's names and all of `gold`.
    pub fn stretches(&self, forms: &[Form], hints: &[Hints], gold: &[Mention]) -> Vec<Range<usize>> {
        let mut stretches: Vec<Range<usize>> = Vec::new();
        for (at, features) in features(forms, hints).enumerate() {
            if hints[at].entity.1 > 0 || is_in(gold, at) || self.0.first_lanes(&features)[0] >= LEAST_ODDS {
                match stretches.last_mut().filter(|last| last.end == at) {
                    Some(last) => last.end += 1,
                    None => stretches.push(at..at + 1),
                }
            }
        }
        stretches
    }
}
