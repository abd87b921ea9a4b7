//! Undo and redo. A step holds only the spans that changed, so memory stays flat in a large unit.

use std::mem::replace;

use goldlens_model::{Annotation, Span};
use serde::{Deserialize, Serialize};

/// All that an edit can change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Work {
    /// Its spans are in reading order.
    pub annotation: Annotation,
    /// For each dispute of a review. The annotation alone cannot tell "neither" from "not yet".
    pub decided: Vec<bool>,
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
    other: Work,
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
        let mut other = replace(work, next);
        let (old, new) = (&mut other.annotation.spans, &work.annotation.spans);
        let is_same = |(a, b): &(&Span, &Span)| a == b;
        let same_before = old.iter().zip(new).take_while(is_same).count();
        let ends = old[same_before..].iter().rev().zip(new[same_before..].iter().rev());
        let same_after = ends.take_while(is_same).count();
        *old = old[same_before..old.len() - same_after].to_vec();
        Step { same_before, same_after, other }
    }

    fn take(mut self, work: &mut Work) -> Step {
        let (spans, changed) = (&work.annotation.spans, &mut self.other.annotation.spans);
        *changed = [&spans[..self.same_before], changed, &spans[spans.len() - self.same_after..]].concat();
        Step::exchange(work, self.other)
    }
}
