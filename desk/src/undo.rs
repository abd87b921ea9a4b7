//! Undo and redo. A step holds only the spans that changed, so memory stays flat in a large unit.

use std::mem::{replace, swap};

use goldlens_model::{Annotation, RulingNote, Span};
use serde::{Deserialize, Serialize};

/// All that an edit can change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Work {
    /// Its spans are in reading order.
    pub annotation: Annotation,
    /// For each dispute, or each suggestion. The annotation alone cannot tell "no" from "not yet".
    pub decided: Vec<bool>,
    #[serde(default)]
    pub notes: Vec<RulingNote>,
}

#[derive(Default)]
pub struct History {
    past: Vec<Step>,
    future: Vec<Step>,
}

/// Another state of the work, without the spans that the two have in common at either end.
struct Step {
    same_before: usize,
    same_after: usize,
    other: Annotation,
    /// The entries of `decided` that differ.
    flipped: Vec<usize>,
    /// Where they differ.
    notes: Option<Vec<RulingNote>>,
}

const DEPTH: usize = 500;

impl History {
    pub fn apply(&mut self, work: &mut Work, next: Work) {
        if self.past.len() == DEPTH {
            self.past.remove(0);
        }
        self.past.push(Step::exchange(work, next));
        self.future.clear();
    }

    /// Whether there was anything to undo.
    pub fn undo(&mut self, work: &mut Work) -> bool {
        self.past.pop().map(|step| self.future.push(step.take(work))).is_some()
    }

    pub fn redo(&mut self, work: &mut Work) -> bool {
        self.future.pop().map(|step| self.past.push(step.take(work))).is_some()
    }

    /// The spans that undoing or redoing would bring back.
    pub fn stored_mut(&mut self) -> impl Iterator<Item = &mut Annotation> {
        self.past.iter_mut().chain(&mut self.future).map(|step| &mut step.other)
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }
}

impl Step {
    /// Puts `next` in place, and gives the step back.
    fn exchange(work: &mut Work, next: Work) -> Step {
        let Work { annotation: mut other, decided, notes } = replace(work, next);
        let (old, new) = (&mut other.spans, &work.annotation.spans);
        let is_same = |(a, b): &(&Span, &Span)| a == b;
        let same_before = old.iter().zip(new).take_while(is_same).count();
        let ends = old[same_before..].iter().rev().zip(new[same_before..].iter().rev());
        let same_after = ends.take_while(is_same).count();
        *old = old.drain(same_before..old.len() - same_after).collect();
        let flipped = (0..decided.len()).filter(|&index| decided[index] != work.decided[index]).collect();
        Step { same_before, same_after, other, flipped, notes: (notes != work.notes).then_some(notes) }
    }

    fn take(mut self, work: &mut Work) -> Step {
        let Annotation { spans, arcs, chains } = &mut work.annotation;
        let changed = self.same_before..spans.len() - self.same_after;
        self.other.spans = spans.splice(changed, self.other.spans).collect();
        swap(arcs, &mut self.other.arcs);
        swap(chains, &mut self.other.chains);
        self.flipped.iter().for_each(|&index| work.decided[index] ^= true);
        self.notes.iter_mut().for_each(|notes| swap(notes, &mut work.notes));
        self
    }
}
