//! The state of one task on the desk: its mentions, the selection, and what can be undone. Every edit passes
//! the model's validation first, so the desk refuses at once what the server would refuse later.

mod marking;
mod moving;
mod noting;
mod reviewing;
mod suggesting;
#[cfg(test)]
mod tests;

use goldlens_model::{Annotation, Problem, Range, Schema, Span, Task, diff};

use self::suggesting::Suggestions;
use crate::adjudication::{Review, bring_distinct_forward};
use crate::keys::VERSION_KEYS;
use crate::passage::Passage;
use crate::relabelling::Relabelling;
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
    pub suggestions: Suggestions,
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
            if task.versions.len() > VERSION_KEYS {
                diff.disputes.iter_mut().for_each(bring_distinct_forward);
            }
            Review { diff, at: 0, just_decided: None }
        });
        let untouched = match &review {
            Some(review) => review.diff.merge(&schema, &[]),
            None => task.versions.first().cloned().unwrap_or_default(),
        };
        let mut editor = Editor {
            passage: Passage::new(&task.text, &task.tokens),
            selection: None,
            focus: None,
            suggestions: Suggestions::take_from(&mut task),
            history: History::default(),
            work: Work::default(),
            edits: 0,
            task,
            schema,
            review,
            untouched,
        };
        editor.start_from(editor.stored_work(&editor.task));
        editor
    }

    /// What the server has for this task, as of `task`.
    pub fn stored_work(&self, task: &Task) -> Work {
        let stored = task.draft.as_ref().or(task.submitted.as_ref());
        let mut annotation = stored.map_or(&self.untouched, |stored| &stored.annotation).clone();
        tidy(&self.schema, &mut annotation);
        let mut decided = self.decided_in(&annotation);
        if task.draft.is_none() && task.submitted.is_some() {
            decided.fill(true);
        }
        Work { annotation, decided, notes: self.work.notes.clone() }
    }

    /// Carries on from earlier work on this task, whose `decided` was about the words in `asked`. Those differ
    /// from today's after new suggestions, or when a merge of labels has ended a dispute.
    pub fn resume(&mut self, mut work: Work, asked: &[Range]) {
        let questions = self.questions();
        if asked != questions || work.decided.len() != questions.len() {
            let were = |state| asked.iter().zip(&work.decided).filter(move |(_, decided)| **decided == state);
            let mut decided = self.decided_in(&work.annotation);
            for (range, decided) in questions.iter().zip(&mut decided) {
                *decided |= were(true).any(|(asked, _)| asked == range);
            }
            let spans = &mut work.annotation.spans;
            for (ended, _) in were(false).filter(|(range, _)| !questions.contains(range)) {
                for agreed in self.untouched.spans.iter().filter(|span| ended.contains(span.range())) {
                    spans.extend((!spans.contains(agreed)).then(|| agreed.clone()));
                }
            }
            work.annotation.sort();
            work.decided = decided;
        }
        self.start_from(work);
    }

    /// Brings all labels up to a newer schema. That is no edit: the server's copy follows by itself.
    pub fn follow(&mut self, schema: Schema) {
        let (relabelling, count) = (Relabelling::between(&self.schema, &schema), self.spans().len());
        relabelling.apply(&mut self.work.annotation);
        relabelling.apply(&mut self.untouched);
        relabelling.apply_to_task(&mut self.task);
        if let Some(Review { diff, .. }) = &mut self.review {
            let options = diff.disputes.iter_mut().flat_map(|dispute| &mut dispute.options);
            options.chain([&mut diff.settled]).for_each(|part| relabelling.apply(part));
        }
        let mut offered = Annotation::of_spans(std::mem::take(&mut self.suggestions.spans));
        self.history.stored_mut().chain([&mut offered]).for_each(|part| relabelling.rename(part));
        self.suggestions.spans = offered.spans;
        // Steps and the focus go by position.
        if self.spans().len() != count {
            (self.history, self.focus) = (History::default(), None);
        }
        self.schema = schema;
    }

    /// The words of each dispute, or of each suggestion.
    pub fn questions(&self) -> Vec<Range> {
        let disputed =
            self.review.iter().flat_map(|review| &review.diff.disputes).map(|dispute| dispute.range);
        disputed.chain(self.suggestions.spans.iter().map(Span::range)).collect()
    }

    /// How many disputes, or suggestions, are open.
    pub fn undecided(&self) -> usize {
        self.work.decided.iter().filter(|&&decided| !decided).count()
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
        self.find_open_suggestion();
    }

    /// The annotation to submit, with each span's words; or else shows what stands in the way.
    pub fn finish(&mut self) -> Result<Annotation, String> {
        match self.undecided() {
            0 => {}
            open if self.review.is_none() => {
                self.deselect();
                return Err(format!(
                    "Decide every suggestion first: {open} still open. A accepts and X dismisses; with Shift, all."
                ));
            }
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
        match (&mut self.review, changed) {
            (Some(review), Some(index)) => (review.at, review.just_decided) = (index, None),
            (None, Some(index)) => drop(self.show_suggestion(index)),
            (_, None) => {}
        }
        true
    }

    fn start_from(&mut self, work: Work) {
        self.work = work;
        self.show_open_dispute();
        self.turn_to_suggestion(0);
        if let Some(asked) = self.task.exchanges.last().and_then(|exchange| exchange.span) {
            self.point_at(asked);
        }
    }

    fn decided_in(&self, annotation: &Annotation) -> Vec<bool> {
        match &self.review {
            Some(review) => review.decided_in(annotation),
            None => self.suggestions.decided_in(annotation),
        }
    }

    /// Work that is already at fault, as after a label is retired, may be edited so long as it gets no worse.
    fn commit(&mut self, mut next: Work) -> Result<(), String> {
        next.annotation.sort();
        self.suggestions.close_covered(&mut next);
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
