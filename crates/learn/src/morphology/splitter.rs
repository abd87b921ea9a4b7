//! Divides a token into pieces: a beam search over its letters' edits, with whole divisions competing.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::edits::{Edit, Piece, align, apply};
use super::lexicon::{Fold, Lexicon};
use super::repertoire::Repertoire;
use super::spelling::Spelling;
use super::split_features::{Division, Setting, Written, remember};
use super::{LEAST_WEIGHT, Role, Token, passes, thin};
use crate::linear::{Feature, Scorer, Trainer, Weights, softmax};
use crate::training::{Failure, Training};

/// A longer token, such as an address, stays in one piece.
const LONGEST_SPLIT: usize = 60;
/// So many divisions are followed, and none that is further behind the best than the margin.
const BEAM: usize = 4;
const MARGIN: f32 = 5.5;
/// Scores are divided by this, since they are surer than new text bears out.
const TEMPERATURE: f32 = 1.3;

#[derive(Serialize, Deserialize)]
pub struct Splitter {
    repertoire: Repertoire,
    lexicon: Lexicon,
    weights: Weights,
}

#[derive(Clone, Copy)]
struct Node {
    division: Division,
    score: f32,
    parent: usize,
    edit: u32,
    is_right: bool,
}

/// One token's search. `nodes[beam..]` are the divisions that are still in the running.
struct Search<'a> {
    setting: Setting<'a>,
    repertoire: &'a Repertoire,
    /// For each letter, its features. It has none where there was nothing to choose.
    features: Vec<Vec<Feature>>,
    nodes: Vec<Node>,
    beam: usize,
}

impl Splitter {
    pub fn train(
        training: &mut Training,
        shares: std::ops::Range<f64>,
        sentences: &[(Fold, Vec<Token>)],
        roles: &[Role],
    ) -> Result<Splitter, Failure> {
        let (mut lexicon, mut counts, mut firsts) =
            (Lexicon::default(), BTreeMap::new(), vec![0; roles.len()]);
        for (fold, tokens) in sentences {
            training.report(shares.start)?;
            for token in tokens.iter().filter(|token| !token.pieces.is_empty()) {
                remember(&mut lexicon, &Spelling::of(&token.form), &token.pieces, *fold);
                firsts[token.pieces[0].role as usize] += 1;
                for (edit, letter) in edits_of(token).into_iter().flatten().zip(token.form.chars()) {
                    *counts.entry((edit, letter)).or_insert(0) += 1;
                }
            }
        }
        let first = (0..roles.len()).max_by_key(|&role| firsts[role]).unwrap_or(0);
        let repertoire = Repertoire::of(&counts, roles, first as u32);
        let numbers: FxHashMap<&Edit, u32> = repertoire.edits.iter().map(|(edit, _)| edit).zip(0..).collect();
        let numbered = |token| edits_of(token)?.iter().map(|edit| numbers.get(edit).copied()).collect();
        let mut examples = Vec::new();
        for (fold, tokens) in sentences {
            training.report(shares.start)?;
            examples.push((*fold, tokens, tokens.iter().map(numbered).collect::<Vec<Option<Vec<u32>>>>()));
        }

        let (mut trainer, mut salt) = (Trainer::sparing(0.17, 0.3), training.seed);
        let passes = passes(sentences.iter().map(|(_, tokens)| tokens.len()).sum());
        training.passes(shares, passes, &examples, |(fold, tokens, answers), _| {
            let spellings: Vec<Spelling> = tokens.iter().map(|token| Spelling::of(&token.form)).collect();
            for (at, answer) in answers.iter().enumerate() {
                let Some(answer) = answer else { continue };
                let letters: Vec<char> = tokens[at].form.chars().collect();
                let setting = Setting {
                    letters: &letters,
                    spellings: around(&spellings, at),
                    lexicon: &lexicon,
                    fold: *fold,
                };
                Search::new(setting, &repertoire, &tokens[..at]).learn(&mut trainer, answer, &mut salt);
            }
            trainer.step();
        })?;
        Ok(Splitter { repertoire, lexicon, weights: trainer.finish_above(LEAST_WEIGHT) })
    }

    pub fn role(&self, piece: &Piece) -> &Role {
        &self.repertoire.roles[piece.role as usize]
    }

    /// Gives each token its pieces, and returns how likely they are.
    pub fn split(&self, tokens: &mut [Token]) -> Vec<f32> {
        let spellings: Vec<Spelling> = tokens.iter().map(|token| Spelling::of(&token.form)).collect();
        let split = |at: usize| {
            let letters: Vec<char> = tokens[at].form.chars().collect();
            let (spellings, lexicon) = (around(&spellings, at), &self.lexicon);
            let setting = Setting { letters: &letters, spellings, lexicon, fold: Fold::NEW_TEXT };
            let (pieces, chance) = Search::new(setting, &self.repertoire, &tokens[..at]).best(&self.weights);
            tokens[at].pieces = pieces;
            chance
        };
        (0..spellings.len()).map(split).collect()
    }
}

fn edits_of(token: &Token) -> Option<Vec<Edit>> {
    let letters: Vec<char> = token.form.chars().collect();
    let written: usize = token.pieces.iter().map(|piece| piece.form.chars().count()).sum();
    ((1..=LONGEST_SPLIT).contains(&letters.len()) && (1..=2 * LONGEST_SPLIT).contains(&written))
        .then(|| align(&letters, &token.pieces))
}

fn around(spellings: &[Spelling], at: usize) -> [Spelling; 4] {
    [-1, 0, 1, 2].map(|by| spellings.get(at.wrapping_add_signed(by)).copied().unwrap_or_default())
}

impl<'a> Search<'a> {
    fn new(setting: Setting<'a>, repertoire: &'a Repertoire, before: &[Token]) -> Search<'a> {
        let previous =
            before.last().and_then(|token| token.pieces.last()).map_or(Written::NOTHING, Written::of);
        let start =
            Node { division: Division::after(previous), score: 0.0, parent: 0, edit: 0, is_right: true };
        Search { setting, repertoire, features: Vec::new(), nodes: vec![start], beam: 0 }
    }

    fn best(mut self, weights: &Weights) -> (Vec<Piece>, f32) {
        let letters = self.setting.letters;
        (0..letters.len()).for_each(|_| _ = self.advance(weights, None));
        let mut chances: Vec<f32> =
            self.nodes[self.beam..].iter().map(|node| node.score / TEMPERATURE).collect();
        softmax(&mut chances);
        let mut edits: Vec<&Edit> =
            self.path(self.beam).map(|(_, node)| &self.repertoire.edits[node.edit as usize].0).collect();
        edits.reverse();
        let doubt = if letters.len() > LONGEST_SPLIT { 0.5 } else { 1.0 };
        (apply(letters, edits), chances[0] * doubt)
    }

    /// Learns at the token's end, and wherever the right division drops out.
    fn learn(mut self, trainer: &mut Trainer, answer: &[u32], salt: &mut u64) {
        for (at, &edit) in answer.iter().enumerate() {
            let has_dropped = self.advance(trainer, Some((edit, salt)));
            if has_dropped || at + 1 == answer.len() {
                self.update(trainer);
                self.beam = self.nodes.len() - 1;
            }
        }
    }

    /// Reads one more letter. A right division that would drop out is kept, as the last, and true is returned.
    fn advance(&mut self, scorer: &impl Scorer, answer: Option<(u32, &mut u64)>) -> bool {
        let (at, setting) = (self.features.len(), &self.setting);
        let (letter, is_last) = (setting.letters[at], at + 1 == setting.letters.len());
        let right = answer.as_ref().map(|(edit, _)| *edit);
        let most = if setting.letters.len() > LONGEST_SPLIT { 1 } else { usize::MAX };
        let choices = |node: &Node| self.repertoire.choices(letter, node.division.open_role()).take(most);
        let beam = &self.nodes[self.beam..];
        let is_forced = beam.len() == 1 && choices(&beam[0]).nth(1).is_none();
        let mut features = if is_forced { Vec::new() } else { setting.of_letter(at) };
        answer.into_iter().for_each(|(_, salt)| thin(&mut features, salt, 0.2));
        let mut shared = vec![0.0; self.repertoire.classes];
        scorer.add_scores(&features, &mut shared);

        let (mut next, mut scores) = (Vec::with_capacity(if is_forced { 1 } else { 64 }), shared.clone());
        for (node, parent) in beam.iter().zip(self.beam..) {
            if !is_forced {
                scores.copy_from_slice(&shared);
                scorer.add_scores(&setting.of_sequel(&node.division, at), &mut scores);
            }
            let mut ending = None;
            for edit in choices(node) {
                let (strokes, class) = &self.repertoire.edits[edit as usize];
                let mut score = node.score + scores[*class as usize];
                let mut is_unchanged =
                    node.division.open_role().is_some() && strokes.iter().take(1).all(|it| it.begins);
                let division = node.division.edited(strokes, letter, |division| {
                    let weigh = || scorer.score(&setting.of_piece(division));
                    score += if std::mem::take(&mut is_unchanged) {
                        *ending.get_or_insert_with(weigh)
                    } else {
                        weigh()
                    };
                });
                next.push(Node {
                    division,
                    score,
                    parent,
                    edit,
                    is_right: node.is_right && right == Some(edit),
                });
            }
        }
        if is_last && next.len() > 1 {
            prune(&mut next, 2 * BEAM, 1.3 * MARGIN);
            for node in &mut next {
                node.score += scorer.score(&setting.of_piece(&node.division))
                    + scorer.score(&setting.of_token(&node.division));
            }
        }
        let has_dropped = prune(&mut next, if is_last { 2 * BEAM } else { BEAM }, MARGIN);
        self.features.push(features);
        self.beam = self.nodes.len();
        self.nodes.extend(next);
        has_dropped
    }

    /// From a division in the beam back to its first letter, each with that letter's place.
    fn path(&self, node: usize) -> impl Iterator<Item = (usize, &Node)> {
        let nodes = std::iter::successors(Some(&self.nodes[node]), |node| Some(&self.nodes[node.parent]));
        (0..self.features.len()).rev().zip(nodes)
    }

    /// Raises the right division's probability within the beam.
    fn update(&self, trainer: &mut Trainer) {
        let (setting, beam) = (&self.setting, &self.nodes[self.beam..]);
        let mut chances: Vec<f32> = beam.iter().map(|node| node.score).collect();
        softmax(&mut chances);
        // Summed first, so that what the divisions have in common cancels out.
        let (mut of_letters, mut of_others) = (Vec::new(), Vec::new());
        for ((end, chance), number) in beam.iter().zip(chances).zip(self.beam..) {
            let gradient = f32::from(end.is_right) - chance;
            if gradient.abs() < 0.005 {
                continue;
            }
            let mut add = |features: &[Feature], class: u32| {
                of_others.extend(features.iter().map(|&feature| ((feature, class), gradient)));
            };
            if self.features.len() == setting.letters.len() {
                add(&setting.of_piece(&end.division), 0);
                add(&setting.of_token(&end.division), 0);
            }
            for (at, node) in self.path(number) {
                let (before, (strokes, class)) =
                    (self.nodes[node.parent].division, &self.repertoire.edits[node.edit as usize]);
                of_letters.push(((at as u64, *class), gradient));
                add(&setting.of_sequel(&before, at), *class);
                before.edited(strokes, setting.letters[at], |division| add(&setting.of_piece(division), 0));
            }
        }
        for_sums(of_letters, |at, gradients| {
            trainer.update(&self.features[at as usize], gradients.iter().copied())
        });
        for_sums(of_others, |feature, gradients| trainer.update(&[feature], gradients.iter().copied()));
    }
}

/// Keeps the best, in order, and the right one after them if it is not among them. Returns whether it was not.
fn prune(nodes: &mut Vec<Node>, width: usize, margin: f32) -> bool {
    let right = nodes.iter().find(|node| node.is_right).copied();
    let least = nodes.iter().fold(f32::MIN, |most, node| most.max(node.score)) - margin;
    nodes.retain(|node| node.score >= least);
    nodes.sort_by(|a, b| b.score.total_cmp(&a.score));
    nodes.truncate(width);
    let dropped = right.filter(|_| !nodes.iter().any(|node| node.is_right));
    nodes.extend(dropped);
    dropped.is_some()
}

/// Visits each key with its classes' summed gradients.
fn for_sums(mut gradients: Vec<((u64, u32), f32)>, mut visit: impl FnMut(u64, &[(usize, f32)])) {
    gradients.sort_by_key(|&(cell, _)| cell);
    let mut sums = Vec::new();
    for row in gradients.chunk_by(|a, b| a.0.0 == b.0.0) {
        sums.clear();
        let cells = row.chunk_by(|a, b| a.0 == b.0);
        sums.extend(cells.map(|cell| (cell[0].0.1 as usize, cell.iter().map(|it| it.1).sum::<f32>())));
        visit(row[0].0.0, &sums);
    }
}
