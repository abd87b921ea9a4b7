//! Chains mentions. Each chooses among earlier ones and being new, and in training any earlier mention of its chain
//! is right.

use serde::{Deserialize, Serialize};

use super::mentions::{Mention, candidates};
use super::pairs::{Pairs, Trail};
use super::passage::Passage;
use super::ranking::passes;
use crate::linear::{Trainer, Weights, best};
use crate::training::{Failure, Training};

#[derive(Serialize, Deserialize)]
pub struct Linker(Weights);

/// A passage's mentions in reading order, and the number of each one's chain.
pub struct Lesson {
    pub passage: Passage,
    pub mentions: Vec<Mention>,
    pub chains: Vec<usize>,
}

/// The earlier mention to follow, if any, and the probability of that. A chain has the sum of its mentions', and
/// wins if that is above the probability of being new times `caution`.
fn choose(chances: &[f32], candidates: &[u32], trails: &[Trail], caution: f32) -> (Option<usize>, f32) {
    let chains: Vec<usize> = candidates.iter().map(|&at| trails[at as usize].first).collect();
    let of_chain =
        |chain| chains.iter().zip(&chances[1..]).map(move |(&it, &p)| if it == chain { p } else { 0.0 });
    let sums: Vec<f32> = chains.iter().map(|&chain| of_chain(chain).sum()).collect();
    let likeliest = best(&sums);
    match sums.get(likeliest) {
        Some(&sum) if sum > chances[0] * caution => {
            let member = best(&of_chain(chains[likeliest]).collect::<Vec<_>>());
            (Some(candidates[member] as usize), sum)
        }
        _ => (None, chances[0]),
    }
}

fn unlinked(mentions: &[Mention]) -> Vec<Trail> {
    mentions.iter().enumerate().map(|(at, mention)| Trail::to(at, mention, None)).collect()
}

impl Linker {
    /// The chains that it sees are those of its own latest choices, mistakes and all.
    pub fn train(
        training: &mut Training,
        shares: std::ops::Range<f64>,
        lessons: &[Lesson],
    ) -> Result<Linker, Failure> {
        let (mut examples, mut trails) = (Vec::new(), Vec::new());
        for (number, lesson) in lessons.iter().enumerate() {
            training.report(shares.start)?;
            let all = candidates(&lesson.passage, &lesson.mentions).into_iter().enumerate();
            examples.extend(all.map(|(at, candidates)| (number, at, candidates)));
            trails.push(unlinked(&lesson.mentions));
        }
        let mut trainer = Trainer::new(0.1);
        training.passes(
            shares,
            passes(examples.len(), 65_000),
            &examples,
            |(number, at, candidates), _| {
                let (Lesson { passage, mentions, chains }, trails) =
                    (&lessons[*number], &mut trails[*number]);
                let corefers = |other: &u32| chains[*other as usize] == chains[*at];
                let is_new = !candidates.iter().any(corefers);
                let is_right =
                    |choice: usize| choice.checked_sub(1).map_or(is_new, |it| corefers(&candidates[it]));
                let chances = Pairs { passage, mentions, trails }
                    .ranking(*at, candidates)
                    .learn(&mut trainer, is_right);
                let (chosen, _) = choose(&chances, candidates, trails, 1.0);
                trails[*at] = Trail::to(*at, &mentions[*at], chosen.map(|other| trails[other]));
            },
        )?;
        Ok(Linker(trainer.finish()))
    }

    /// For each mention, the first of its chain, and the probability of its own choice.
    pub fn link(&self, passage: &Passage, mentions: &[Mention], caution: f32) -> Vec<(usize, f32)> {
        let mut trails = unlinked(mentions);
        let link = |(at, candidates): (usize, Vec<u32>)| {
            let ranking = Pairs { passage, mentions, trails: &trails }.ranking(at, &candidates);
            let (chosen, chance) = choose(&ranking.probabilities(&self.0), &candidates, &trails, caution);
            trails[at] = Trail::to(at, &mentions[at], chosen.map(|other| trails[other]));
            (trails[at].first, chance)
        };
        candidates(passage, mentions).into_iter().enumerate().map(link).collect()
    }
}
