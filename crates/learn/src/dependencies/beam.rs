//! Finds a tree by beam search, and learns from the beam as a whole.

use super::fitting::Sparing;
use super::stack::{MOVES, Move, State};
use super::traits::Line;
use crate::linear::{Feature, LaneWeights, join, softmax};

/// How much of the search is kept at each step.
struct Breadth {
    states: usize,
    /// How far a state's score may lie below the best.
    depth: f32,
}

const LEARNING: Breadth = Breadth { states: 6, depth: 5.0 };
const PARSING: Breadth = Breadth { states: 16, depth: 10.0 };
/// In learning, the right move must win by this much.
const MARGIN: f32 = 2.0;
/// Softens the shares that confidences are made from, since the margin makes the scores too sharp.
const TEMPERATURE: f32 = 2.0;

struct Beam<'a> {
    line: &'a Line,
    /// In learning, this picks a quarter of the features to leave out, so that no few are relied on.
    thinning: Option<u64>,
    states: Vec<State>,
    /// Where the newest states begin. They are in order, the best first.
    front: usize,
    /// The ways on from the newest states, the best first.
    offers: Vec<(f32, (usize, Move))>,
}

impl<'a> Beam<'a> {
    fn new(line: &'a Line, thinning: Option<u64>) -> Beam<'a> {
        Beam { line, thinning, states: vec![State::first()], front: 0, offers: Vec::new() }
    }

    fn with_features(&self, state: &State, apply: impl FnOnce(&[Feature])) {
        let mut features = state.features(&self.states, self.line);
        let Some(thinning) = self.thinning else { return apply(&features) };
        let mut kept = 0;
        for at in 0..features.len() {
            features[kept] = features[at];
            kept += usize::from(join(features[at], thinning) >> 62 != 0);
        }
        apply(&features[..kept]);
    }

    fn advance(&mut self, weights: &LaneWeights<3>, breadth: Breadth, extra: impl Fn(usize, Move) -> f32) {
        self.offers.clear();
        for (at, state) in self.states.iter().enumerate().skip(self.front) {
            let mut scores = [[state.score; 3]];
            self.with_features(state, |features| weights.add_lanes(features, &mut scores));
            let allowed = MOVES.into_iter().filter(|&step| state.allows(step, self.line));
            self.offers.extend(allowed.map(|step| (scores[0][step as usize] + extra(at, step), (at, step))));
        }
        self.offers.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.front = self.states.len();
        // Scores count from the best one, so that they stay exact in a long sentence.
        let top = self.offers[0].0;
        for (rank, &(score, origin)) in self.offers.iter().enumerate().take(breadth.states) {
            if rank == 0 || top - score < breadth.depth {
                self.states.push(State::after(origin, score - top, &self.states, self.line));
            }
        }
    }

    /// Each state's share of the newest states' probability, as one of them or as their ancestor, from `since` on.
    fn shares(&self, since: usize, temperature: f32) -> Vec<f32> {
        let mut shares: Vec<f32> =
            self.states[since..].iter().map(|state| state.score / temperature).collect();
        shares[..self.front - since].fill(0.0);
        softmax(&mut shares[self.front - since..]);
        for at in (since + 1..self.states.len()).rev() {
            if let Some(parent) = self.states[at].origin.0.checked_sub(since) {
                shares[parent] += shares[at - since];
            }
        }
        shares
    }

    /// Makes the state `right` likelier than the newest others.
    fn correct(&self, weights: &mut Sparing<3>, since: usize, right: usize) {
        let mut gradients = vec![[0.0; 3]; self.front - since];
        for (state, share) in self.states[since..].iter().zip(self.shares(since, 1.0)) {
            if let Some(parent) = state.origin.0.checked_sub(since).filter(|_| state.next > 0) {
                gradients[parent][state.origin.1 as usize] -= share;
            }
        }
        let mut at = right;
        while at > since {
            let (parent, step) = self.states[at].origin;
            gradients[parent - since][step as usize] += 1.0;
            at = parent;
        }
        for (state, gradients) in self.states[since..].iter().zip(gradients) {
            if gradients.iter().any(|gradient| gradient.abs() > 0.01) {
                self.with_features(state, |features| weights.update(features, gradients));
            }
        }
    }
}

/// A word's head, and how strongly the search supports it.
#[derive(Clone, Copy, Default)]
pub struct Choice {
    pub head: Option<usize>,
    /// Its share of the trees that were finished.
    pub at_end: f32,
    /// Its share of the heads that the word was given on the way, which counts rivals that fell out of the beam.
    pub on_way: f32,
}

pub fn parse(weights: &LaneWeights<3>, line: &Line) -> Vec<Choice> {
    let (mut beam, count, mut passing) = (Beam::new(line, None), line.words.len(), vec![1.0]);
    for _ in 1..2 * count {
        beam.advance(weights, PARSING, |_, _| 0.0);
        passing.extend(beam.shares(beam.front, TEMPERATURE));
    }
    let (states, mut choices, mut at) = (&beam.states, vec![Choice::default(); count], beam.front);
    let arc_into = |state: &State| states[state.origin.0].arc(state.origin.1, states);
    while at > 0 {
        if let Some((word, head)) = arc_into(&states[at]) {
            choices[word].head = Some(head);
        }
        at = states[at].origin.0;
    }
    let mut totals = vec![f32::MIN_POSITIVE; count];
    for (at, (state, share)) in states.iter().zip(beam.shares(0, TEMPERATURE)).enumerate() {
        let arc = arc_into(state).map(|(word, head)| (word, Some(head)));
        for (word, head) in arc.into_iter().chain((at >= beam.front).then_some((state.top.head, None))) {
            totals[word] += passing[at];
            if choices[word].head == head {
                choices[word].at_end += share;
                choices[word].on_way += passing[at];
            }
        }
    }
    choices.iter_mut().zip(totals).for_each(|(choice, total)| choice.on_way /= total);
    choices
}

/// Learns a whole tree in which no arcs cross. Where the right state falls out of the beam, the weights are
/// corrected, and the search goes on from that state.
pub fn learn(weights: &mut Sparing<3>, line: &Line, heads: &[Option<usize>], thinning: u64) {
    let mut missing = vec![0; heads.len()];
    heads.iter().flatten().for_each(|&head| missing[head] += 1);
    let (mut beam, mut since, mut right) = (Beam::new(line, Some(thinning)), 0, 0);
    for remaining in (1..2 * heads.len()).rev() {
        let state = beam.states[right];
        let fitting = [Move::Left, Move::Right].into_iter().find_map(|step| {
            let (word, head) = state.arc(step, &beam.states).filter(|_| state.allows(step, line))?;
            (heads[word] == Some(head) && missing[word] == 0).then_some((step, head))
        });
        if let Some((_, head)) = fitting {
            missing[head] -= 1;
        }
        let origin = (right, fitting.map_or(Move::Shift, |(step, _)| step));
        beam.advance(weights.trainer.weights(), LEARNING, |at, step| {
            if at == right && step != origin.1 { MARGIN } else { 0.0 }
        });
        if let Some(kept) = beam.states[beam.front..].iter().position(|state| state.origin == origin) {
            right = beam.front + kept;
            if remaining == 1 {
                beam.correct(weights, since, right);
            }
        } else {
            let score = beam.offers.iter().find(|offer| offer.1 == origin).map_or(0.0, |offer| offer.0);
            right = beam.states.len();
            beam.states.push(State::after(origin, score - beam.offers[0].0, &beam.states, line));
            beam.correct(weights, since, right);
            (beam.front, since) = (right, right);
        }
    }
    weights.trainer.step();
}
