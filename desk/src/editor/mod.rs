//! The state of one task on the desk: its mentions, the selection, and what can be undone. Every edit passes
//! the model's validation first, so the desk refuses at once what the server would refuse later.

mod marking;
mod moving;
mod reviewing;
#[cfg(test)]
mod tests;

use goldlens_model::{Annotation, Problem, Schema, Span, Task, diff};

use crate::adjudication::Review;
use crate::passage::Passage;
use crate::selection::Selection;
use crate::undo::{History, Work};

pub struct Editor {
    pub task: Task,
    pub schema: Schema,
    pub passage: Passage,
    pub selection: Option<Selection>,
    /// The mention that is selected as such, by its index.
    pub focus: Option<usize>,
    /// Present when there are several versions to decide between.
    pub review: Option<Review>,
    pub history: History,
    work: Work,
    /// The work before anyone touched it: nothing, the one version, or what the versions share.
    untouched: Annotation,
    edits: u32,
}

/// What was done, for a screen reader; or why it was refused, for everyone.
pub type Outcome = Result<String, String>;

impl Editor {
    /// Starts from the task's draft, or else its submission, or else its versions.
    pub fn new(mut task: Task, schema: Schema) -> Editor {
        task.versions.iter_mut().for_each(|version| tidy(&schema, version));
        let review = (task.versions.len() > 1).then(|| {
            let mut diff = diff(&schema, &task.versions);
            let options = diff.disputes.iter_mut().flat_map(|dispute| &mut dispute.options);
            options.chain([&mut diff.settled]).for_each(|part| tidy(&schema, part));
            Review { diff, at: 0 }
        });
        let untouched = match &review {
            Some(review) => review.diff.merge(&schema, &[]),
            None => task.versions.first().cloned().unwrap_or_default(),
        };
        let mut editor = Editor {
            passage: Passage::new(&task.text, &task.tokens),
            selection: None,
            focus: None,
            history: History::default(),
            work: Work::default(),
            edits: 0,
            task,
            schema,
            review,
            untouched,
        };
        editor.resume(editor.stored_work(&editor.task));
        editor
    }

    /// What the server has for this task, as of `task`.
    pub fn stored_work(&self, task: &Task) -> Work {
        let stored = task.draft.as_ref().or(task.submitted.as_ref());
        let mut annotation = stored.map_or(&self.untouched, |stored| &stored.annotation).clone();
        tidy(&self.schema, &mut annotation);
        let mut decided = self.review.as_ref().map(|r| r.decided_in(&annotation)).unwrap_or_default();
        if task.draft.is_none() && task.submitted.is_some() {
            decided.fill(true);
        }
        Work { annotation, decided }
    }

    /// Carries on from earlier work on this task.
    pub fn resume(&mut self, mut work: Work) {
        if let Some(review) = self.review.as_ref().filter(|r| r.diff.disputes.len() != work.decided.len()) {
            work.decided = review.decided_in(&work.annotation);
        }
        self.work = work;
        self.show_open_dispute();
    }

    pub fn work(&self) -> &Work {
        &self.work
    }

    pub fn spans(&self) -> &[Span] {
        &self.work.annotation.spans
    }

    /// Grows with every change to the work.
    pub fn edits(&self) -> u32 {
        self.edits
    }

    pub fn is_changed(&self) -> bool {
        self.work.annotation != self.untouched
    }

    /// The mention that keys act on: the one in focus, or else the innermost around the selection.
    pub fn current(&self) -> Option<usize> {
        let around =
            |selection: Selection| self.spans().iter().rposition(|s| s.range().contains(selection.range));
        self.focus.or_else(|| self.selection.and_then(around))
    }

    pub fn words(&self, span: &Span) -> String {
        self.passage.text(span.range())
    }

    pub fn describe(&self, span: &Span) -> String {
        let link = span.link.as_ref().map(|link| format!(", linked to {}", link.short_name()));
        format!("{}: {}{}", self.words(span), span.label, link.unwrap_or_default())
    }

    pub fn undo(&mut self) -> Outcome {
        self.travel(History::undo).then(|| "Undone".into()).ok_or_else(|| "Nothing to undo.".into())
    }

    pub fn redo(&mut self) -> Outcome {
        self.travel(History::redo).then(|| "Redone".into()).ok_or_else(|| "Nothing to redo.".into())
    }

    /// Puts other work in place, as a step that can be undone.
    pub fn replace(&mut self, work: Work) {
        self.history.apply(&mut self.work, work);
        self.focus = None;
        self.edits += 1;
    }

    /// The annotation to submit, with each span's words; or else shows what stands in the way.
    pub fn finish(&mut self) -> Result<Annotation, String> {
        match self.open_disputes() {
            0 => {}
            open => {
                self.show_open_dispute();
                return Err(format!("Decide every dispute first: {open} still open."));
            }
        }
        if let Some(problem) = self.problems(&self.work).into_iter().next() {
            problem.span.map(|index| self.focus_on(index));
            return Err(format!("Mend this first: {problem}."));
        }
        let mut annotation = self.work.annotation.clone();
        let in_text = annotation.spans.iter_mut().filter(|span| self.passage.range().contains(span.range()));
        in_text.for_each(|span| span.text = Some(self.words(span)));
        Ok(annotation)
    }

    fn travel(&mut self, step: fn(&mut History, &mut Work) -> bool) -> bool {
        let before = self.work.decided.clone();
        if !step(&mut self.history, &mut self.work) {
            return false;
        }
        self.focus = None;
        self.edits += 1;
        let changed = before.iter().zip(&self.work.decided).position(|(before, now)| before != now);
        if let (Some(review), Some(index)) = (&mut self.review, changed) {
            review.at = index;
        }
        true
    }

    /// Work that is already at fault, as after a label is retired, may be edited so long as it gets no worse.
    fn commit(&mut self, mut next: Work) -> Result<(), String> {
        next.annotation.sort();
        let problems = self.problems(&next);
        if !problems.is_empty() && problems.len() > self.problems(&self.work).len() {
            return Err(format!("Not possible: {}.", problems[0]));
        }
        if next != self.work {
            self.replace(next);
        }
        Ok(())
    }

    fn problems(&self, work: &Work) -> Vec<Problem> {
        self.task.validate(&self.schema, &work.annotation)
    }
}

/// Drops what an edit would make stale, and ids that nothing can refer to.
fn tidy(schema: &Schema, annotation: &mut Annotation) {
    let needs_ids = schema.chains || !schema.arc_labels.is_empty();
    for span in &mut annotation.spans {
        span.text = None;
        span.id.take_if(|_| !needs_ids);
    }
    annotation.sort();
}
