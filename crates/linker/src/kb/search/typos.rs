//! Walks an index for the strings that start within a few edits of a typed one. An edit replaces, adds or drops a
//! letter, or swaps two.

use crate::kb::index::Place;

/// Longer strings are not corrected.
const LETTERS: usize = 47;
const MOST_EDITS: usize = 2;
const STEPS: usize = 20_000;
/// Within this many letters only one edit is allowed, which spares most of the walk.
const CAREFUL_LETTERS: usize = 3;

pub struct Variant<'a> {
    pub text: String,
    pub edits: u8,
    pub place: Place<'a>,
}

/// The edits from the path so far to each prefix of what was typed.
type Row = [u8; LETTERS + 1];

struct Walk<'a> {
    typed: Vec<char>,
    most: u8,
    path: Vec<char>,
    rows: Vec<Row>,
    steps: usize,
    found: Vec<Variant<'a>>,
}

/// Those that differ from what was typed, and do not just go on from it. They need not be whole strings.
pub fn variants<'a>(root: Place<'a>, typed: &str, most: u8) -> Vec<Variant<'a>> {
    let typed: Vec<char> = typed.chars().collect();
    if typed.len() > LETTERS || most == 0 {
        return Vec::new();
    }
    let rows = vec![std::array::from_fn(|at| at as u8)];
    let mut walk = Walk { typed, most, path: Vec::new(), rows, steps: STEPS, found: Vec::new() };
    walk.branch(root, 0);
    walk.found
}

impl<'a> Walk<'a> {
    fn allowed(&self) -> u8 {
        if self.path.len() < CAREFUL_LETTERS { 1 } else { self.most }
    }

    fn branch(&mut self, place: Place<'a>, spent: u8) {
        if spent < self.allowed() {
            return self.any_letter(place, [0; 4], 0);
        }
        // With no edit to spare, only a letter can follow that goes on as typed, or that ends a swap.
        let (depth, most, allowed) = (self.path.len(), usize::from(self.most), self.allowed());
        let first = depth.saturating_sub(most);
        let mut tried = ['\0'; 2 * MOST_EDITS + 1];
        for at in first..self.typed.len().min(depth + most + 1) {
            let letter = self.typed[at];
            let ends_swap = || {
                depth > 0 && self.typed.get(at + 1) == self.path.last() && self.rows[depth - 1][at] < allowed
            };
            if (self.rows[depth][at] <= allowed || ends_swap()) && !tried.contains(&letter) {
                tried[at - first] = letter;
                if let Some(next) = place.follow_letter(letter) {
                    self.enter(next, letter);
                }
            }
        }
    }

    /// `bytes` holds the first `known` bytes of a letter.
    fn any_letter(&mut self, place: Place<'a>, mut bytes: [u8; 4], known: usize) {
        // What was typed comes first, in case the steps run out.
        let typed = self.typed.get(self.path.len()).copied();
        if let Some(letter) = typed.filter(|_| known == 0)
            && let Some(next) = place.follow_letter(letter)
        {
            self.enter(next, letter);
        }
        for (byte, next) in place.branches() {
            let Some(steps) = self.steps.checked_sub(1) else { return };
            (self.steps, bytes[known]) = (steps, byte);
            match str::from_utf8(&bytes[..=known]).ok().and_then(|letter| letter.chars().next()) {
                Some(letter) if Some(letter) != typed => self.enter(next, letter),
                None if known < 3 => self.any_letter(next, bytes, known + 1),
                _ => {}
            }
        }
    }

    fn enter(&mut self, place: Place<'a>, letter: char) {
        let (depth, length, most) = (self.path.len() + 1, self.typed.len(), usize::from(self.most));
        let (above, mut row) = (&self.rows[depth - 1], [self.most + 1; LETTERS + 1]);
        row[0] = depth as u8;
        let mut spent = row[0];
        for at in depth.saturating_sub(most).max(1)..=length.min(depth + most) {
            let replaced = above[at - 1] + u8::from(self.typed[at - 1] != letter);
            row[at] = replaced.min(above[at] + 1).min(row[at - 1] + 1);
            if at > 1 && self.typed[at - 2] == letter && self.path.last() == Some(&self.typed[at - 1]) {
                row[at] = row[at].min(self.rows[depth - 2][at - 2] + 1);
            }
            spent = spent.min(row[at]);
        }
        if spent > self.allowed() {
            return;
        }
        self.path.push(letter);
        self.rows.push(row);
        let edits = row[length];
        let goes_on = self.path.starts_with(&self.typed);
        if edits > 0 && edits <= self.most && (!goes_on || place.handle().is_some()) {
            self.found.push(Variant { text: self.path.iter().collect(), edits, place });
        }
        self.branch(place, spent);
        self.path.pop();
        self.rows.pop();
    }
}
