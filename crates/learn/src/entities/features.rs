//! The features of each word of a sentence.

use super::forms::{Case, Form};
use super::lexicon::{Hints, Record};
use crate::linear::{Feature, feature};

const LONGEST_RUN: isize = 8;
const NEARBY: isize = 5;

pub struct Context<'a> {
    forms: &'a [Form],
    hints: &'a [Hints],
    has_names: bool,
    edge: (Form, Hints),
}

impl<'a> Context<'a> {
    pub fn new(forms: &'a [Form], hints: &'a [Hints], has_names: bool) -> Context<'a> {
        Context { forms, hints, has_names, edge: Default::default() }
    }

    /// Adds a word's features. The first is the bias.
    pub fn add_features(&self, at: usize, out: &mut Vec<Feature>) {
        let ((opening, closing), at) = (self.hints[at].quoted, at as isize);
        out.push(feature!(0, self.form(at).case, self.has_names));
        self.word(at, out);
        if opening > 0 {
            self.quotation(at, at + 1 - isize::from(opening), at + isize::from(closing), out);
        }
        if self.has_names {
            self.entity(at, out);
        }
    }

    #[inline]
    fn form(&self, at: isize) -> &Form {
        self.forms.get(at as usize).unwrap_or(&self.edge.0)
    }

    #[inline]
    fn hints(&self, at: isize) -> &Hints {
        self.hints.get(at as usize).unwrap_or(&self.edge.1)
    }

    fn word(&self, at: isize, out: &mut Vec<Feature>) {
        let [before, this, after] = [self.form(at - 1), self.form(at), self.form(at + 1)];
        let (hints, case) = (self.hints(at), this.case);
        let (name, place) = hints.name;
        let [left, own, right] =
            [self.hints(at - 1), hints, self.hints(at + 1)].map(|hints| hints.family.coarse());
        let [earlier, later] = [self.form(at - 2), self.form(at + 2)];
        out.extend([
            feature!(1, this.folded),
            feature!(2, this.exact),
            feature!(7, this.shape, this.length),
            feature!(8, before.folded),
            feature!(9, after.folded),
            feature!(10, case, before.stem),
            feature!(11, case, after.stem),
            feature!(12, case, earlier.stem),
            feature!(13, case, later.stem),
            feature!(14, before.shape, this.shape, after.shape),
            feature!(15, earlier.case, before.case, case, after.case, later.case),
            feature!(16, before.folded, this.folded),
            feature!(17, this.folded, after.folded),
            feature!(18, before.folded, this.shape, after.case),
            feature!(19, before.case, this.shape, after.folded),
            feature!(20, case, earlier.folded, before.folded),
            feature!(21, case, after.folded, later.folded),
            feature!(22, before.case, this.stem, after.case),
            feature!(23, case, hints.word.fine()),
            feature!(24, name.fine(), place),
            feature!(25, name.label, place),
            feature!(26, case, left, own),
            feature!(27, case, own, right),
            feature!(28, left, this.folded, right),
        ]);
        if hints.word.seen < Record::COMMON || case == Case::Digit {
            out.extend([
                feature!(30, own),
                feature!(31, case, hints.family.fine(), hints.word.seen > 0),
                feature!(32, this.stem),
                feature!(33, case, this.prefixes[1]),
                feature!(34, case, this.prefixes[2]),
                feature!(35, this.prefixes[3]),
                feature!(36, this.prefixes[4]),
                feature!(37, this.shape, this.suffixes[0]),
                feature!(38, case, this.suffixes[1]),
                feature!(39, case, this.suffixes[2]),
                feature!(40, case, this.suffixes[3]),
                feature!(41, case, this.suffixes[4]),
                feature!(42, case, before.suffixes[1], this.suffixes[1]),
                feature!(43, case, after.case, after.suffixes[2]),
                feature!(44, case, before.case, before.suffixes[2]),
            ]);
        }
        match case {
            Case::Upper => self.capitals(at, out),
            Case::Uncased => out.extend([
                feature!(45, this.prefixes[0]),
                feature!(46, this.roots[0]),
                feature!(46, this.roots[1]),
            ]),
            _ => {}
        }
    }

    /// A run of words with capitals is often one name, so each word is told of the whole run and what lies round it.
    fn capitals(&self, at: isize, out: &mut Vec<Feature>) {
        let reach = |step: isize| {
            let is_capital = |far: &isize| self.form(at + step * far).case == Case::Upper;
            at + step * (1..LONGEST_RUN).take_while(is_capital).count() as isize
        };
        let (first, last, hints) = (reach(-1), reach(1), self.hints(at));
        let [before, after] = [self.form(first - 1), self.form(last + 1)];
        let (this, place) = (self.form(at), (at - first).min(2) * 3 + (last - at).min(2));
        out.extend([
            feature!(50, hints.recased.seen, hints.recased.coarse(), hints.word.seen.min(2), at == 0),
            feature!(51, before.folded, place),
            feature!(52, after.folded, place),
            feature!(53, self.form(first - 2).stem),
            feature!(54, before.folded, hints.family.coarse()),
            feature!(55, before.folded, this.shape, self.form(last).suffixes[0]),
            feature!(56, before.folded, self.hints(first - 2).family.coarse()),
            feature!(57, after.folded, self.hints(last + 2).family.coarse()),
        ]);
        if first < last {
            out.extend([
                feature!(58, self.form(first).stem, at == first),
                feature!(59, self.form(last).stem, at == last),
                feature!(60, self.hints(first).family.coarse(), self.hints(last).family.coarse(), place),
            ]);
        }
        for near in (first - NEARBY..first).chain(last + 1..=last + NEARBY) {
            let (form, (name, place)) = (self.form(near), self.hints(near).name);
            if form.length > 3 {
                out.push(feature!(61, form.stem));
            }
            // A name counts once, at its first word.
            if place > 0 && place % 2 == 0 {
                out.push(feature!(62, name.label, hints.family.coarse()));
            }
        }
    }

    fn quotation(&self, at: isize, start: isize, end: isize, out: &mut Vec<Feature>) {
        let (case, place) = (self.form(start).case, 2 * u8::from(at == start) + u8::from(at + 1 == end));
        out.extend([
            feature!(70, case, place, (end - start).min(6)),
            feature!(71, case, self.form(start - 2).stem),
            feature!(72, case, self.form(start - 3).stem),
            feature!(73, case, self.form(end + 1).folded),
            feature!(74, case, place, self.form(start - 2).case, self.hints(start).family.coarse()),
        ]);
    }

    fn entity(&self, at: isize, out: &mut Vec<Feature>) {
        let (hints, case) = (self.hints(at), self.form(at).case);
        let (types, place) = hints.entity;
        // That the knowledge base lacks a word also says something.
        out.extend([
            feature!(80, types, case),
            feature!(82, place, case, hints.word.seen, hints.recased.seen),
        ]);
        if place > 0 {
            out.extend([feature!(81, types, place), feature!(83, types, place, hints.word.coarse())]);
        }
    }
}
