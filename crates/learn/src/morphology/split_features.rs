//! What speaks for one way of dividing a token: its letters, and the pieces that come out.

use super::edits::{Edit, Piece};
use super::lexicon::{Fold, Lexicon, band, share};
use super::spelling::{Spelling, extended, kind, lowered};
use crate::linear::{Feature, feature, join};

const NO_ROLE: u32 = u32::MAX;
/// Of the known pieces that are looked for around a letter.
const LONGEST_MATCH: usize = 8;

/// A piece as far as it has been written.
#[derive(Clone, Copy)]
pub struct Written {
    form: Feature,
    role: u32,
    length: u8,
    first: char,
    last: char,
}

/// A token's division as far as it has got.
#[derive(Clone, Copy)]
pub struct Division {
    open: Written,
    /// The piece before it, which for the first is the last of the token before.
    previous: Written,
    count: u8,
    /// The hash of the finished pieces.
    trail: Feature,
}

/// A token in its sentence.
pub struct Setting<'a> {
    pub letters: &'a [char],
    /// The token before, itself, and the two after.
    pub spellings: [Spelling; 4],
    pub lexicon: &'a Lexicon,
    pub fold: Fold,
}

impl Written {
    pub const NOTHING: Written = Written { form: 0, role: NO_ROLE, length: 0, first: ' ', last: ' ' };

    pub fn of(piece: &Piece) -> Written {
        piece.form.chars().fold(Written { role: piece.role, ..Written::NOTHING }, Written::with)
    }

    fn with(self, letter: char) -> Written {
        let first = if self.length == 0 { letter } else { self.first };
        let length = (self.length + 1).min(6);
        Written { form: extended(self.form, letter), role: self.role, length, first, last: letter }
    }
}

impl Division {
    pub fn after(previous: Written) -> Division {
        Division { open: Written::NOTHING, previous, count: 0, trail: 0 }
    }

    pub fn open_role(&self) -> Option<u32> {
        (self.count > 0).then_some(self.open.role)
    }

    /// `finish` is shown the division whenever its open piece ends.
    pub fn edited(mut self, edit: &Edit, source: char, mut finish: impl FnMut(&Division)) -> Division {
        for stroke in edit {
            if stroke.begins {
                if self.count > 0 {
                    finish(&self);
                    (self.previous, self.trail) = (self.open, self.whole());
                }
                self.open = Written { role: stroke.role, ..Written::NOTHING };
                self.count = (self.count + 1).min(5);
            }
            self.open = self.open.with(stroke.letter.unwrap_or(source));
        }
        self
    }

    fn whole(&self) -> Feature {
        join(join(self.trail, self.open.form), self.open.role.into())
    }
}

pub fn remember(lexicon: &mut Lexicon, token: &Spelling, pieces: &[Piece], fold: Fold) {
    let (mut trail, mut previous) = (0, 0);
    for piece in pieces.iter().map(Written::of) {
        lexicon.add(piece.form, piece.role.into(), fold);
        if previous != 0 {
            lexicon.add(feature!(1, previous, piece.form), 0, fold);
        }
        (trail, previous) = (join(join(trail, piece.form), piece.role.into()), piece.form);
    }
    lexicon.add(feature!(0, token.lower), trail, fold);
}

impl Setting<'_> {
    /// For the edit of one letter, whatever came of the others.
    pub fn of_letter(&self, at: usize) -> Vec<Feature> {
        let letters = self.letters;
        let letter = |by: isize| letters.get(at.wrapping_add_signed(by)).copied().unwrap_or(' ');
        let [a, b, c, d, e] = [-2, -1, 0, 1, 2].map(|by| lowered(letter(by)));
        let (done, left) = (at.min(4), (letters.len() - at).min(5));
        let [before, _, after, _] = &self.spellings;
        let hashed = |letters: &[char]| letters.iter().copied().fold(0, extended);
        let known = |from: usize, to: usize| {
            Some(feature!(to - from, self.lexicon.commonest(hashed(&letters[from..to]), self.fold)?))
        };
        let starting = (at + 2..=letters.len().min(at + LONGEST_MATCH)).rev().find_map(|to| known(at, to));
        let ending =
            (at.saturating_sub(LONGEST_MATCH)..at.saturating_sub(1)).find_map(|from| known(from, at));
        let crossing = (at.saturating_sub(3)..at)
            .find_map(|from| (at + 1..=letters.len().min(at + 3)).rev().find_map(|to| known(from, to)));
        let mut features = vec![
            feature!(10, c),
            feature!(11, b, c),
            feature!(12, c, d),
            feature!(13, a, b, c),
            feature!(14, b, c, d),
            feature!(15, c, d, e),
            feature!(16, b),
            feature!(17, d),
            feature!(18, a, b),
            feature!(19, d, e),
            feature!(20, kind(letter(-1)), kind(letter(0)), kind(letter(1))),
            feature!(21, done, left),
            feature!(22, c, done.min(2), left.min(3)),
            feature!(23, hashed(&letters[at..])),
            feature!(24, hashed(&letters[at + 1..]), done.min(2)),
            feature!(25, starting.unwrap_or(0), done.min(1)),
            feature!(26, ending.unwrap_or(0), crossing.is_some()),
            feature!(27, crossing.unwrap_or(0), starting.is_some()),
            feature!(28, c, after.prefixes[0]),
        ];
        if at == 0 {
            features.extend([
                feature!(30, before.lower),
                feature!(31, before.suffixes[0], c),
                feature!(32, before.suffixes[0]),
                feature!(33, after.lower),
                feature!(34, after.prefixes[0]),
                feature!(35, after.prefixes[1]),
            ]);
        }
        features
    }

    /// For the edit of one letter, after this much of a division.
    pub fn of_sequel(&self, division: &Division, at: usize) -> [Feature; 4] {
        let (is_first, letter) = (division.count == 0, lowered(self.letters[at]));
        let last = if is_first { division.previous } else { division.open };
        [
            feature!(40, is_first, last.role, last.length.min(3)),
            feature!(41, is_first, last.role, letter),
            feature!(42, is_first, last.role, last.form),
            feature!(43, is_first, last.role, division.previous.role, division.count.min(2)),
        ]
    }

    /// For the open piece, if it ends here.
    pub fn of_piece(&self, division: &Division) -> [Feature; 11] {
        let Division { open, previous, count, .. } = *division;
        let Written { form, role, length, first, last } = open;
        let (own, all) = self.lexicon.times(form, role.into(), self.fold);
        let is_first = count == 1;
        let pair =
            if is_first { 9 } else { band(self.lexicon.total(feature!(1, previous.form, form), self.fold)) };
        let was_known = !is_first && self.lexicon.total(previous.form, self.fold) > 0;
        let name = if own > 0 { form } else { 0 };
        [
            feature!(50, name, role),
            feature!(51, name, role, previous.role, is_first),
            feature!(52, name, role, previous.form),
            feature!(53, band(own), band(all), length),
            feature!(54, band(own), all > 0, role, length),
            feature!(55, share((own, all)), band(all)),
            feature!(56, role, last, length, all > 0),
            feature!(57, role, first, length, all > 0),
            feature!(58, pair, length.min(3), previous.length.min(3)),
            feature!(59, role, length, all > 0, previous.role, previous.length, was_known, is_first),
            feature!(60, role, kind(first), kind(last), all > 0),
        ]
    }

    /// For a finished division.
    pub fn of_token(&self, division: &Division) -> [Feature; 8] {
        let Written { form, role, .. } = division.open;
        let [_, token, after, later] = &self.spellings;
        let (own, all) = self.lexicon.times(feature!(0, token.lower), division.whole(), self.fold);
        [
            feature!(70, share((own, all)), band(all)),
            feature!(71, role, division.count, all > 0),
            feature!(72, role, after.shape),
            feature!(73, role, after.prefixes[0]),
            feature!(74, role, after.suffixes[0]),
            feature!(75, role, form, after.lower),
            feature!(76, role, form, after.shape, later.shape),
            feature!(77, role, after.lower),
        ]
    }
}
