//! Finds mentions. Each candidate phrase is judged by its edges, its head and its shape; they may nest.

use std::ops::Range as Places;

use serde::{Deserialize, Serialize};

use super::passage::{Passage, Phrase};
use super::phrases::{self, LONGEST_RUN};
use super::ranking::{logistic, passes};
use crate::linear::{Feature, Scorer, Trainer, Weights};
use crate::training::{Failure, Training};

/// Well below what a layer allows.
const DEEPEST: u8 = 12;

#[derive(Serialize, Deserialize)]
pub struct Finder(Weights);

/// A sentence's candidates. What many of them share is scored once for each word.
struct Sheet<'a> {
    passage: &'a Passage,
    words: Places<usize>,
    /// Each with its head, where there is a tree.
    candidates: Vec<(Phrase, Option<usize>)>,
}

#[derive(Clone, Copy)]
enum Role {
    First,
    Last,
    Member,
}

const ROLES: [Role; 3] = [Role::First, Role::Last, Role::Member];

impl<'a> Sheet<'a> {
    fn of(passage: &'a Passage, words: Places<usize>) -> Sheet<'a> {
        let has_tree = passage.terms[words.clone()].iter().all(|term| term.relation != 0);
        let mut all: Vec<Phrase> = Vec::new();
        for at in words.clone() {
            match has_tree {
                true => all.extend(phrases::under(passage, at)),
                false => {
                    all.extend((at..words.end.min(at + LONGEST_RUN)).map(|last| passage.whole((at, last))))
                }
            }
        }
        all.sort_unstable();
        all.dedup();
        let candidates = all.into_iter().map(|phrase| (phrase, has_tree.then(|| passage.head_of(phrase))));
        Sheet { passage, words, candidates: candidates.collect() }
    }

    fn describe_word(&self, at: usize, role: Role, out: &mut Vec<Feature>) {
        out.clear();
        match role {
            Role::First => phrases::describe_edge(self.passage, at, -1, out),
            Role::Last => phrases::describe_edge(self.passage, at, 1, out),
            Role::Member => phrases::describe_member(self.passage, at, out),
        }
    }

    fn describe(&self, (phrase, head): (Phrase, Option<usize>), out: &mut Vec<Feature>) {
        out.clear();
        phrases::describe(self.passage, phrase, head, out);
    }

    /// The words whose scores count for a candidate, from the sentence's start.
    fn parts(&self, ((first, last), head): (Phrase, Option<usize>)) -> impl Iterator<Item = (usize, Role)> {
        let members = head.map_or(first + 1..last, |head| head..head + 1).map(|at| (at, Role::Member));
        let all = [(first, Role::First), (last, Role::Last)].into_iter().chain(members);
        all.map(|(at, role)| (at - self.words.start, role))
    }

    fn scores(&self, scorer: &impl Scorer) -> Vec<f32> {
        let mut features = Vec::new();
        let mut of_word = |at, role| {
            self.describe_word(at, role, &mut features);
            scorer.score(&features)
        };
        let shared: Vec<_> = self.words.clone().map(|at| ROLES.map(|role| of_word(at, role))).collect();
        let score = |&candidate| {
            self.describe(candidate, &mut features);
            let parts = self.parts(candidate).map(|(at, role)| shared[at][role as usize]);
            scorer.score(&features) + parts.sum::<f32>()
        };
        self.candidates.iter().map(score).collect()
    }

    fn learn(&self, trainer: &mut Trainer, scores: &[f32], gold: &[Phrase]) {
        let (mut features, mut shared) = (Vec::new(), vec![[0.0; 3]; self.words.len()]);
        for (&candidate, &score) in self.candidates.iter().zip(scores) {
            let gradient = f32::from(gold.binary_search(&candidate.0).is_ok()) - logistic(score);
            if gradient.abs() >= 0.01 {
                self.describe(candidate, &mut features);
                trainer.update(&features, [(0, gradient)]);
                self.parts(candidate).for_each(|(at, role)| shared[at][role as usize] += gradient);
            }
        }
        for (at, gradients) in self.words.clone().zip(shared) {
            for role in ROLES {
                self.describe_word(at, role, &mut features);
                trainer.update(&features, [(0, gradients[role as usize])]);
            }
        }
        trainer.step();
    }

    /// The likeliest first, leaving out those that cross one already taken.
    fn choose(&self, scores: &[f32], least: f32) -> Vec<(Phrase, f32)> {
        let likely =
            self.candidates.iter().zip(scores).map(|(&(phrase, _), &score)| (phrase, logistic(score)));
        let mut likely: Vec<_> = likely.filter(|&(_, chance)| chance >= least).collect();
        likely.sort_by(|a, b| b.1.total_cmp(&a.1));
        // For each word: how far back those reach that end on it, how far on those that start on it, and its depth.
        let mut taken: Vec<(usize, usize, u8)> = self.words.clone().map(|at| (at, at, 0)).collect();
        likely.retain(|&((first, last), _)| {
            let words = &mut taken[first - self.words.start..=last - self.words.start];
            let fits = (first..).zip(&*words).all(|(at, &(back, on, depth))| {
                (at == last || back >= first) && (at == first || on <= last) && depth < DEEPEST
            });
            if fits {
                words.iter_mut().for_each(|word| word.2 += 1);
                words[0].1 = words[0].1.max(last);
                words[last - first].0 = words[last - first].0.min(first);
            }
            fits
        });
        likely
    }
}

impl Finder {
    /// Each passage's mentions are in order. Also gives, for each, the other phrases that reached `least` when the
    /// finder first met them.
    pub fn train(
        training: &mut Training,
        shares: Places<f64>,
        lessons: &[(&Passage, Vec<Phrase>)],
        least: f32,
    ) -> Result<(Finder, Vec<Vec<Phrase>>), Failure> {
        let examples: Vec<(usize, &Places<usize>)> = (lessons.iter().enumerate())
            .flat_map(|(lesson, (passage, _))| passage.sentences.iter().map(move |words| (lesson, words)))
            .collect();
        let (mut trainer, mut mistaken) = (Trainer::new(0.15), vec![Vec::new(); lessons.len()]);
        training.passes(shares, passes(examples.len(), 12_000), &examples, |&(lesson, words), pass| {
            let (passage, gold) = &lessons[lesson];
            let sheet = Sheet::of(passage, words.clone());
            let scores = sheet.scores(&trainer);
            if pass == 0 {
                let found = sheet.choose(&scores, least).into_iter().map(|(phrase, _)| phrase);
                mistaken[lesson].extend(found.filter(|phrase| gold.binary_search(phrase).is_err()));
            }
            sheet.learn(&mut trainer, &scores, gold);
        })?;
        Ok((Finder(trainer.finish()), mistaken))
    }

    /// Each with its probability, which is `least` or more.
    pub fn find(&self, passage: &Passage, least: f32) -> Vec<(Phrase, f32)> {
        let sheets = passage.sentences.iter().map(|words| Sheet::of(passage, words.clone()));
        sheets.flat_map(|sheet| sheet.choose(&sheet.scores(&self.0), least)).collect()
    }
}
