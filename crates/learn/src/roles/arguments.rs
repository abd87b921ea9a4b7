//! Finds the heads of a predicate's arguments, and gives each a role.

use std::collections::BTreeMap;

use goldlens_model::limits::LABELS;
use goldlens_model::vocabulary::SENSE;
use serde::{Deserialize, Serialize};

use super::Lesson;
use super::candidates::candidates;
use super::view::View;
use crate::dependencies::fitting::{Sparing, chance, passes};
use crate::linear::{Classes, Scorer, Trainer, Weights, hash, softmax};
use crate::training::{Failure, Training};

/// An argument whose likely roles are all taken is left out.
const LEAST_WITH_ROLE: f32 = 0.03;

#[derive(Serialize, Deserialize)]
pub struct Arguments {
    heads: Weights,
    /// Each with whether a predicate may have it more than once.
    roles: Vec<(String, bool)>,
    labels: Weights,
}

pub struct Found<'a> {
    pub head: usize,
    pub role: &'a str,
    /// That it is an argument, and that it has this role.
    pub chances: [f32; 2],
}

impl Arguments {
    pub fn train(
        training: &mut Training,
        shares: std::ops::Range<f64>,
        lessons: &[Lesson],
    ) -> Result<Self, Failure> {
        let roles = roles(lessons);
        let words = lessons.iter().map(|lesson| lesson.view.words.len()).sum();
        let (mut heads, mut labels) = (Sparing::new(0.1, 1, words), Trainer::sparing(0.15, 0.1));
        training.passes(shares, passes(words, 4), lessons, |Lesson { view, propositions, .. }, _| {
            for proposition in propositions {
                let sense = hash(proposition.span.feature(SENSE).unwrap_or_default());
                for candidate in candidates(view, proposition.word, sense) {
                    let argument =
                        proposition.arguments.iter().find(|argument| argument.head == candidate.word);
                    let gradient =
                        f32::from(argument.is_some()) - chance(heads.trainer.score(&candidate.features));
                    heads.update(&candidate.features, [gradient]);
                    if let Some(argument) = argument {
                        let mut scores = vec![0.0; roles.len()];
                        labels.add_scores(&candidate.features, &mut scores);
                        labels.learn_class(&candidate.features, &mut scores, |class| {
                            roles[class].0 == argument.role
                        });
                    }
                }
            }
            heads.trainer.step();
            labels.step();
        })?;
        Ok(Arguments { heads: heads.trainer.finish(), roles, labels: labels.finish() })
    }

    /// The surest first.
    pub fn find(&self, view: &View, predicate: usize, sense: &str) -> Vec<Found<'_>> {
        // The threshold that gives the best F1 is about half of that F1.
        let least = if view.has_tree { 0.4 } else { 0.3 };
        let mut offers = Vec::new();
        for candidate in candidates(view, predicate, hash(sense)) {
            let is_argument = chance(self.heads.score(&candidate.features));
            if is_argument >= least {
                let mut scores = vec![0.0; self.roles.len()];
                self.labels.add_scores(&candidate.features, &mut scores);
                softmax(&mut scores);
                offers.extend(self.roles.iter().zip(scores).map(|((role, repeats), fit)| {
                    (Found { head: candidate.word, role, chances: [is_argument, fit] }, *repeats)
                }));
            }
        }
        let both = |it: &Found| it.chances[0] * it.chances[1];
        offers.sort_by(|a, b| both(&b.0).total_cmp(&both(&a.0)));
        let mut found: Vec<Found> = Vec::new();
        for (offer, repeats) in offers {
            let clashes = |other: &Found| other.head == offer.head || (other.role == offer.role && !repeats);
            if both(&offer) >= LEAST_WITH_ROLE && !found.iter().any(clashes) {
                found.push(offer);
            }
        }
        found
    }
}

fn roles(lessons: &[Lesson]) -> Vec<(String, bool)> {
    let propositions = || lessons.iter().flat_map(|lesson| &lesson.propositions);
    let mut counts = BTreeMap::<&str, [usize; 2]>::new();
    for proposition in propositions() {
        let mut roles: Vec<&str> = proposition.arguments.iter().map(|argument| argument.role).collect();
        roles.sort_unstable();
        for same in roles.chunk_by(|a, b| a == b) {
            let [used, repeated] = counts.entry(same[0]).or_default();
            (*used, *repeated) = (*used + 1, *repeated + usize::from(same.len() > 1));
        }
    }
    let seen = Classes::of(propositions().flat_map(|it| &it.arguments).map(|argument| argument.role), LABELS);
    seen.iter().map(|&role| (role.to_owned(), 30 * counts[role][1] > counts[role][0])).collect()
}
