//! The states of an arc-standard parser, and their features. States share what lies lower in their stacks.

use super::traits::{Line, NOWHERE, offset};
use crate::linear::{Feature, feature};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Move {
    Shift,
    /// The top phrase takes the one before it as a dependent.
    Left,
    /// The top phrase becomes a dependent of the one before it.
    Right,
}

pub const MOVES: [Move; 3] = [Move::Shift, Move::Left, Move::Right];

#[derive(Clone, Copy)]
pub struct Phrase {
    pub head: usize,
    first: usize,
    /// Its last word other than punctuation, which in many languages bears the case of the whole.
    tail: usize,
    left: Side,
    right: Side,
}

/// A head's dependents on one side.
#[derive(Clone, Copy)]
struct Side {
    outermost: [usize; 2],
    count: u8,
    /// A set, as bits.
    tags: u64,
}

#[derive(Clone, Copy)]
pub struct State {
    pub top: Phrase,
    /// The state whose top is second in this one's stack. The first state has an empty stack.
    pub below: usize,
    /// The first word that is not yet on the stack.
    pub next: usize,
    /// The state that it came from, and how.
    pub origin: (usize, Move),
    pub score: f32,
}

impl Phrase {
    fn of(word: usize) -> Phrase {
        let side = Side { outermost: [NOWHERE; 2], count: 0, tags: 0 };
        Phrase { head: word, first: word, tail: word, left: side, right: side }
    }
}

impl Side {
    fn with(self, child: usize, line: &Line) -> Side {
        let tag = line.at(child).tag;
        let tags = self.tags | 1 << (tag & 63) | 1 << (tag >> 6 & 63);
        Side { outermost: [child, self.outermost[0]], count: (self.count + 1).min(4), tags }
    }
}

impl State {
    pub fn first() -> State {
        State { top: Phrase::of(NOWHERE), below: 0, next: 0, origin: (0, Move::Shift), score: 0.0 }
    }

    pub fn allows(&self, step: Move, line: &Line) -> bool {
        if step == Move::Shift { self.next < line.words.len() } else { self.below != 0 }
    }

    /// The dependent and the head that a move joins.
    pub fn arc(&self, step: Move, states: &[State]) -> Option<(usize, usize)> {
        let (top, second) = (self.top.head, states[self.below].top.head);
        match step {
            Move::Shift => None,
            Move::Left => Some((second, top)),
            Move::Right => Some((top, second)),
        }
    }

    pub fn after(origin: (usize, Move), score: f32, states: &[State], line: &Line) -> State {
        let State { top, below, next, .. } = states[origin.0];
        let second = states[below].top;
        let top = match origin.1 {
            Move::Shift => {
                return State { top: Phrase::of(next), below: origin.0, next: next + 1, origin, score };
            }
            Move::Left => Phrase { first: second.first, left: top.left.with(second.head, line), ..top },
            Move::Right => {
                let tail = if line.at(top.tail).is_mark { second.tail } else { top.tail };
                Phrase { tail, right: second.right.with(top.head, line), ..second }
            }
        };
        State { top, below: states[below].below, next, origin, score }
    }

    /// `a`, `b` and `c` head the top three phrases, and `x`, `y` and `z` are the words to come.
    pub fn features(&self, states: &[State], line: &Line) -> [Feature; 94] {
        let (top, second) = (&self.top, &states[self.below].top);
        let third = &states[states[self.below].below].top;
        let [a, b, c] = [top, second, third].map(|phrase| line.at(phrase.head));
        let [x, y, z] = [0, 1, 2].map(|ahead| line.at(self.next + ahead));
        let [a_tail, b_tail, c_tail] = [top, second, third].map(|phrase| line.at(phrase.tail));
        let [a_first, b_first] = [top, second].map(|phrase| line.at(phrase.first));
        let [[a_left, a_left2], [a_right, a_right2], [b_left, b_left2], [b_right, b_right2]] =
            [&top.left, &top.right, &second.left, &second.right]
                .map(|side| side.outermost.map(|it| line.at(it)));
        let (a_last, b_last) = (line.before(self.next), line.before(top.first));
        let distance = if self.below == 0 { 0 } else { offset(second.head, top.head) };
        let remaining = offset(self.next, line.words.len());
        // What ends a run of like words, such as a compound, shows its part in the sentence.
        let ahead = || (self.next..self.next + 8).map(|place| line.at(place));
        let [a_run, x_run] =
            [a_tail, x].map(|it| ahead().find(|next| next.fine != it.fine).map_or(0, |it| it.ending));
        // The next word that could take this one's place as a head.
        let rival = ahead().position(|it| it.tag == a.tag).unwrap_or(NOWHERE);
        let (a_rival, rival) = (line.at(self.next + rival), offset(0, rival));
        let (tags, classes) = (feature!(a.tag, b.tag), feature!(a.class, b.class));
        [
            feature!(1, a.form),
            feature!(2, a.lemma, a.tag),
            feature!(3, a.class),
            feature!(4, a.ending),
            feature!(5, a.feats, a.tag),
            feature!(6, b.form),
            feature!(7, b.lemma, b.tag),
            feature!(8, b.class),
            feature!(9, b_tail.ending),
            feature!(10, b.feats, b.tag),
            feature!(11, x.form),
            feature!(12, x.lemma, a.tag),
            feature!(13, x.class, y.class),
            feature!(14, y.ending, x.tag),
            feature!(15, classes),
            feature!(16, tags, distance),
            feature!(17, a.lemma, b.lemma),
            feature!(18, a.lemma, b.class),
            feature!(19, a.class, b.lemma),
            feature!(20, a.ending, b.ending),
            feature!(21, a_tail.ending, b_tail.ending),
            feature!(22, a.lemma, b_tail.ending),
            feature!(23, a.class, b_tail.ending),
            feature!(24, a_tail.ending, b.class),
            feature!(25, a.feats, b.feats),
            feature!(26, a.class, x.class),
            feature!(27, a_tail.ending, x.ending),
            feature!(28, a.lemma, x.lemma),
            feature!(29, a.lemma, x.class),
            feature!(30, a_tail.ending, x.lemma),
            feature!(31, tags, x.ending),
            feature!(32, classes, x.tag),
            feature!(33, tags, c.class),
            feature!(34, a.class, x.tag, y.tag),
            feature!(35, a.tag, x.tag, y.tag, z.tag),
            feature!(36, tags, x.tag, y.tag),
            feature!(37, tags, c.tag, x.tag),
            feature!(38, a_tail.fine, b_tail.fine, c_tail.fine),
            feature!(39, a_tail.fine, b_tail.fine, x.fine),
            feature!(40, a_tail.fine, x.fine, y.fine),
            feature!(41, a.tag, b_tail.ending, c_tail.ending),
            feature!(42, tags, a_left.ending),
            feature!(43, tags, a_right.ending),
            feature!(44, tags, b_left.ending),
            feature!(45, tags, b_right.ending),
            feature!(46, classes, a_left.tag),
            feature!(47, classes, b_right.tag),
            feature!(48, b.lemma, a_left.ending, a.tag),
            feature!(49, a.lemma, a_left.ending, b.tag),
            feature!(50, a.lemma, b_left.ending, b.tag),
            feature!(51, tags, a_left.tag, a_left2.tag),
            feature!(52, tags, b_right.tag, b_right2.tag),
            feature!(53, b.class, b_left.tag, b_left2.tag),
            feature!(54, a.class, a_right.tag, a_right2.tag),
            feature!(55, tags, a_first.ending, b_first.ending),
            feature!(56, tags, a_left2.ending, a_left.tag),
            feature!(57, tags, a_last.ending, b_last.ending),
            feature!(58, a_first.class, b_last.class),
            feature!(59, a_first.ending, a_last.ending, x.ending),
            feature!(60, b_first.ending, b_last.ending, a.tag),
            feature!(61, a.class, top.left.tags),
            feature!(62, tags, top.left.tags),
            feature!(63, tags, second.left.tags),
            feature!(64, tags, second.right.tags),
            feature!(65, a.tag, top.right.tags, x.tag),
            feature!(66, a.lemma, top.left.count, top.right.count),
            feature!(67, b.lemma, second.right.count, a.tag),
            feature!(68, b_tail.ending, a.tag, distance),
            feature!(69, a.class, distance),
            feature!(70, a_tail.ending, b.tag, remaining),
            feature!(71, b_tail.ending, a.tag, remaining),
            feature!(72, b.class, second.left.tags, c.tag, remaining == 0),
            feature!(73, b_tail.ending, a_left.ending, a.tag),
            feature!(74, b_tail.ending, a_tail.ending, x.tag),
            feature!(75, c.lemma, b.tag, a_left.ending),
            feature!(76, c.ending, tags),
            feature!(77, a.shape, b.shape, x.shape, tags),
            feature!(78, a.suffixes[0], b.suffixes[0]),
            feature!(79, a.suffixes[1], b.tag),
            feature!(80, b.suffixes[1], a.tag),
            feature!(81, a.lemma == b.lemma, a.class == b.class, a.feats == b.feats, a_left.tag),
            feature!(82, a_left.ending == b_left.ending, a_left2.ending == b_left.ending, tags, a_left.tag),
            feature!(83, a_tail.lemma, b_tail.fine, a_tail.fine),
            feature!(84, b_tail.lemma, b_tail.fine, a.tag),
            feature!(85, a_tail.class, b_tail.class, tags),
            feature!(86, a_tail.ending, x.class, y.tag),
            feature!(87, a_left.tag, a_right.tag, b_left.tag, tags),
            feature!(88, b_right.ending, a_left.ending, tags),
            feature!(89, a_run, a_tail.fine, b_tail.fine),
            feature!(90, x_run, x.tag, a_tail.ending),
            feature!(91, x_run, x.tag, tags),
            feature!(92, a_rival.ending, a.ending, b_tail.fine),
            feature!(93, rival, a.class, b_tail.fine),
            feature!(94, a_rival.lemma, b_tail.ending),
        ]
    }
}
