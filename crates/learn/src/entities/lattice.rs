//! The probability of each way of marking a sentence: a linear chain over BIOES tags.
//!
//! Class 0 stands for any mention, and is added to each label's. A word outside every mention scores 0.

use crate::linear::{Feature, LaneWeights};

/// A word's scores for lying in a mention, for starting it, for ending it, and for being all of it. A tag's score
/// is the sum of those that hold, so what is learnt of a word in one place carries over to the others.
pub type Lanes = [f32; 4];

/// Its first lane scores a mention straight after another, and its second after one with the same label.
pub const TOUCHING: Feature = 1;

/// Keeps sums from vanishing, and products out of the slow range of subnormal numbers.
const FLOOR: f32 = 1e-12;

/// In words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mention {
    pub start: usize,
    pub end: usize,
    /// From 1.
    pub label: usize,
}

/// The weight of all paths up to, or on from, a gap between words.
#[derive(Clone, Copy, Default)]
struct Gap {
    /// A mention with this label goes on across it.
    open: f32,
    /// One has just ended. For class 0, the word before lies outside.
    closed: f32,
    /// One starts.
    entry: f32,
}

/// Each list has `classes` items for each word or gap.
#[derive(Default)]
pub struct Lattice {
    classes: usize,
    sharpness: f32,
    /// The scores, and then the weights of the tags I, B, E and S. Class 0 has that of O.
    cells: Vec<Lanes>,
    /// The weights of starting after another label, and after the same.
    touching: Vec<[f32; 2]>,
    forward: Vec<Gap>,
    backward: Vec<Gap>,
    /// For each word, what turns the weight of paths through it into their probability.
    scales: Vec<f32>,
}

/// For -25 to 0, to within 0.01%. Unlike the library's it vectorises, and is the same on every system.
#[inline(always)]
fn exp(power: f32) -> f32 {
    const ROUNDER: f32 = 12_582_912.0;
    let twos = greater(power, -25.0) * std::f32::consts::LOG2_E;
    let whole = twos + ROUNDER;
    let rest = twos - (whole - ROUNDER);
    let fraction =
        1.0 + rest * (0.693_124_2 + rest * (0.240_226_5 + rest * (0.055_906_4 + rest * 0.009_666)));
    f32::from_bits(fraction.to_bits().wrapping_add(whole.to_bits() << 23))
}

/// One instruction, where `max` takes several.
#[inline(always)]
fn greater(first: f32, second: f32) -> f32 {
    if first > second { first } else { second }
}

pub fn touching(weights: &LaneWeights<4>, classes: usize) -> Vec<Lanes> {
    let mut scores = vec![[0.0; 4]; classes];
    weights.add_lanes(&[TOUCHING], &mut scores);
    scores
}

impl Mention {
    /// The same, counted from the word `origin`.
    pub fn within(self, origin: usize) -> Mention {
        Mention { start: self.start - origin, end: self.end - origin, ..self }
    }

    /// Which of I, B, E and S a word in it has.
    fn tag(&self, at: usize) -> usize {
        usize::from(at == self.start) + 2 * usize::from(at + 1 == self.end)
    }
}

impl Lattice {
    /// Gives each word's scores, all 0, to be filled in.
    pub fn begin(&mut self, words: usize) -> impl Iterator<Item = &mut [Lanes]> {
        let classes = self.classes;
        self.cells.clear();
        self.cells.resize(words * classes, [0.0; 4]);
        self.cells.chunks_mut(classes)
    }

    /// Takes each class's scores for `TOUCHING`. All scores are multiplied by `sharpness`.
    pub fn prepare(&mut self, touching: &[Lanes], sharpness: f32) {
        let weigh = |score: f32| (sharpness * score).clamp(-8.0, 8.0).exp();
        (self.classes, self.sharpness) = (touching.len(), sharpness);
        self.touching.clear();
        self.touching
            .extend(touching.iter().map(|own| [0, 1].map(|lane| weigh(own[lane] + touching[0][lane]))));
    }

    /// Turns the scores into probabilities. The tags of `gold` are handicapped by `margin`, so that training makes
    /// them win clearly.
    pub fn solve(&mut self, gold: &[Mention], margin: f32) {
        let sharpness = self.sharpness;
        let mut gold = gold.iter().peekable();
        for (at, cells) in self.cells.chunks_mut(self.classes).enumerate() {
            let any = cells[0];
            for cell in &mut cells[1..] {
                let [inside, starts, ends, whole] =
                    [cell[0] + any[0], cell[1] + any[1], cell[2] + any[2], cell[3] + any[3]];
                *cell = [inside, inside + starts, inside + ends, inside + starts + ends + whole];
            }
            cells[0] = [0.0; 4];
            gold.next_if(|mention| mention.end <= at);
            match gold.peek().filter(|mention| mention.start <= at) {
                Some(mention) => cells[mention.label][mention.tag(at)] -= margin,
                None => cells[0] = [-margin; 4],
            }
            let most = cells.iter().fold(cells[0], |most, cell| {
                [
                    greater(most[0], cell[0]),
                    greater(most[1], cell[1]),
                    greater(most[2], cell[2]),
                    greater(most[3], cell[3]),
                ]
            });
            let most = most.into_iter().fold(f32::MIN, greater);
            cells.as_flattened_mut().iter_mut().for_each(|score| *score = exp(sharpness * (*score - most)));
        }
        self.go_forward();
        self.go_backward();
    }

    fn go_forward(&mut self) {
        let classes = self.classes;
        self.forward.clear();
        self.forward.resize(self.cells.len() + classes, Gap::default());
        self.forward[..classes].fill(Gap { entry: 1.0, ..Gap::default() });
        self.forward[0].closed = 1.0;
        let mut free = 1.0;
        for (at, cells) in self.cells.chunks(classes).enumerate() {
            let (before, after) = self.forward[at * classes..][..2 * classes].split_at_mut(classes);
            let (outside, mut open, mut closed) = (free * cells[0][0], 0.0, 0.0);
            for ((gap, before), [i, b, e, s]) in after[1..].iter_mut().zip(&before[1..]).zip(&cells[1..]) {
                (gap.open, gap.closed) =
                    (before.open * i + before.entry * b, before.open * e + before.entry * s);
                (open, closed) = (open + gap.open, closed + gap.closed);
            }
            let scale = 1.0 / (outside + open + closed);
            let (outside, closed) = (outside * scale + FLOOR, closed * scale);
            for (gap, [other, same]) in after[1..].iter_mut().zip(&self.touching[1..]) {
                (gap.open, gap.closed) = (gap.open * scale + FLOOR, gap.closed * scale);
                gap.entry = outside + (closed - gap.closed) * other + gap.closed * same;
            }
            (after[0].closed, free) = (outside, outside + closed);
        }
    }

    fn go_backward(&mut self) {
        let (classes, size) = (self.classes, self.cells.len());
        self.backward.clear();
        self.backward.resize(size + classes, Gap { closed: 1.0, ..Gap::default() });
        self.scales.resize(size / classes, 0.0);
        for (at, cells) in self.cells.chunks(classes).enumerate().rev() {
            let (before, after) = self.backward[at * classes..][..2 * classes].split_at_mut(classes);
            let forward = &self.forward[at * classes..][..classes];
            let outside = after[0].closed * cells[0][0];
            let (mut total, mut entries, mut others) = (forward[0].closed * outside, 0.0, 0.0);
            let labels = before[1..].iter_mut().zip(&after[1..]).zip(&cells[1..]);
            for (((gap, after), [i, b, e, s]), (past, [other, _])) in
                labels.zip(forward[1..].iter().zip(&self.touching[1..]))
            {
                (gap.open, gap.entry) =
                    (after.open * i + after.closed * e, after.open * b + after.closed * s);
                total += past.open * gap.open + past.entry * gap.entry + past.closed * outside;
                (entries, others) = (entries + gap.entry, others + gap.entry * other);
            }
            // So scaled, a gap's forward and backward weights multiply to a probability.
            let scale = 1.0 / total;
            for (gap, [other, same]) in before[1..].iter_mut().zip(&self.touching[1..]) {
                gap.closed =
                    (outside + greater(others - gap.entry * other, 0.0) + gap.entry * same) * scale + FLOOR;
                (gap.open, gap.entry) = (gap.open * scale + FLOOR, gap.entry * scale);
            }
            before[0].closed = (outside + entries) * scale + FLOOR;
            self.scales[at] = scale;
        }
    }

    /// The probability of the tags I, B, E and S.
    #[inline]
    fn marginals(&self, at: usize, label: usize) -> Lanes {
        let cell = at * self.classes + label;
        let (before, after, scale) =
            (self.forward[cell], self.backward[cell + self.classes], self.scales[at]);
        let ([i, b, e, s], open, closed) = (self.cells[cell], after.open * scale, after.closed * scale);
        [before.open * i * open, before.entry * b * open, before.open * e * closed, before.entry * s * closed]
    }

    /// The probability that a word lies in a mention.
    fn in_mention(&self, at: usize) -> f32 {
        let next = (at + 1) * self.classes;
        let before = &self.forward[next - self.classes..next];
        let free: f32 = before.iter().map(|gap| gap.closed).sum();
        1.0 - free * self.cells[next - self.classes][0] * self.scales[at] * self.backward[next].closed
    }

    /// Tells `learn` of each word that is not yet right, with the gradient of the gold's log probability for each
    /// class. Gives that of `TOUCHING`.
    pub fn gradients(&self, gold: &[Mention], mut learn: impl FnMut(usize, &[Lanes])) -> Vec<Lanes> {
        let (mut gradients, mut touching) = (vec![[0.0; 4]; self.classes], vec![[0.0; 4]; self.classes]);
        for pair in gold.windows(2).filter(|pair| pair[0].end == pair[1].start) {
            touching[pair[1].label][usize::from(pair[0].label == pair[1].label)] += 1.0;
        }
        let mut gold = gold.iter().peekable();
        for at in 0..self.scales.len() {
            gold.next_if(|mention| mention.end <= at);
            let mention = gold.peek().filter(|mention| mention.start <= at);
            if mention.is_none() && self.in_mention(at) < 0.01 {
                continue;
            }
            let gaps = at * self.classes..(at + 1) * self.classes;
            let (forward, backward) = (&self.forward[gaps.clone()], &self.backward[gaps]);
            let closed: f32 = forward[1..].iter().map(|gap| gap.closed).sum();
            for label in 1..self.classes {
                let mut errors = self.marginals(at, label).map(|probability| -probability);
                if let Some(mention) = mention.filter(|mention| mention.label == label) {
                    errors[mention.tag(at)] += 1.0;
                }
                let [i, b, e, s] = errors;
                gradients[label] = [i + b + e + s, b + s, e + s, s];
                let ([other, same], own) = (self.touching[label], forward[label].closed);
                touching[label][0] -= (closed - own) * other * backward[label].entry;
                touching[label][1] -= own * same * backward[label].entry;
            }
            total_up(&mut gradients);
            learn(at, &gradients);
        }
        total_up(&mut touching);
        touching
    }

    /// Mentions that do not overlap and have at least this probability, in order. The likelier of two rivals wins.
    pub fn likely(&self, least: f32) -> Vec<(Mention, f32)> {
        let (words, mut found) = (self.scales.len(), Vec::new());
        for start in (0..words).filter(|&at| self.in_mention(at) >= least) {
            for label in 1..self.classes {
                let [_, mut going_on, _, mut ending] = self.marginals(start, label);
                for end in start + 1..=words {
                    if ending >= least {
                        found.push((Mention { start, end, label }, ending.min(1.0)));
                    }
                    if going_on < least || end == words {
                        break;
                    }
                    let [inside, _, last, _] = self.marginals(end, label);
                    (going_on, ending) =
                        (going_on * inside / (inside + last), going_on * last / (inside + last));
                }
            }
        }
        found.sort_by(|first, second| second.1.total_cmp(&first.1));
        let mut taken = vec![false; words];
        found.retain(|(mention, _)| {
            let words = &mut taken[mention.start..mention.end];
            let is_free = !words.contains(&true);
            if is_free {
                words.fill(true);
            }
            is_free
        });
        found.sort_by_key(|(mention, _)| mention.start);
        found
    }
}

/// Class 0 takes part in every label.
fn total_up(classes: &mut [Lanes]) {
    classes[0] = std::array::from_fn(|lane| classes[1..].iter().map(|lanes| lanes[lane]).sum());
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const CLASSES: usize = 3;

    fn markings(start: usize, words: usize) -> Vec<Vec<Mention>> {
        if start == words {
            return vec![Vec::new()];
        }
        let mut all = markings(start + 1, words);
        for (end, label) in (start + 1..=words).flat_map(|end| (1..CLASSES).map(move |label| (end, label))) {
            let first = [Mention { start, end, label }];
            all.extend(markings(end, words).into_iter().map(|rest| [&first[..], &rest].concat()));
        }
        all
    }

    /// How often a marking uses each score: those of `TOUCHING`, and then each word's.
    fn uses(marking: &[Mention], words: usize) -> Vec<f32> {
        let mut uses = vec![[0.0; 4]; (words + 1) * CLASSES];
        for (number, mention) in marking.iter().enumerate() {
            for class in [0, mention.label] {
                for at in mention.start..mention.end {
                    let (starts, ends) = (at == mention.start, at + 1 == mention.end);
                    uses[(at + 1) * CLASSES + class] = [true, starts, ends, starts && ends].map(f32::from);
                }
                if let Some(before) = marking[..number].last().filter(|before| before.end == mention.start) {
                    uses[class][usize::from(before.label == mention.label)] += 1.0;
                }
            }
        }
        uses.into_flattened()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 64, ..Default::default() })]

        #[test]
        fn it_agrees_with_listing_every_marking(
            scores in prop::collection::vec(prop::array::uniform4(-1.5_f32..1.5), 5 * CLASSES),
            gold: prop::sample::Index,
        ) {
            let (all, mut lattice) = (markings(0, 4), Lattice::default());
            let score = |marking: &Vec<_>| uses(marking, 4).iter().zip(scores.as_flattened()).map(|(a, b)| a * b).sum();
            let mut probabilities: Vec<f32> = all.iter().map(score).collect();
            crate::linear::softmax(&mut probabilities);
            lattice.prepare(&scores[..CLASSES], 1.0);
            lattice.begin(4).zip(scores[CLASSES..].chunks(CLASSES)).for_each(|(to, from)| to.copy_from_slice(from));
            lattice.solve(&[], 0.0);

            for (mention, probability) in lattice.likely(0.05) {
                let with_it = all.iter().zip(&probabilities).filter(|(marking, _)| marking.contains(&mention));
                prop_assert!((with_it.map(|(_, share)| share).sum::<f32>() - probability).abs() < 0.002);
            }
            let (gold, mut gradients) = (gold.get(&all), vec![[0.0; 4]; 5 * CLASSES]);
            let touching = lattice.gradients(gold, |at, own| gradients[(at + 1) * CLASSES..][..CLASSES].copy_from_slice(own));
            gradients[..CLASSES].copy_from_slice(&touching);
            let mut wanted = uses(gold, 4);
            for (marking, probability) in all.iter().zip(probabilities) {
                wanted.iter_mut().zip(uses(marking, 4)).for_each(|(wanted, used)| *wanted -= probability * used);
            }
            prop_assert!(wanted.iter().zip(gradients.as_flattened()).all(|(a, b)| (a - b).abs() < 0.03));
        }
    }
}
