//! The state of one task on the desk: its mentions, the selection, and what can be undone. Every edit passes
//! the model's validation first, so the desk refuses at once what the server would refuse later.

mod marking;
mod moving;
mod noting;
mod proposal;
pub mod relating;
mod reviewing;
#[cfg(test)]
mod structure_tests;
mod suggesting;
#[cfg(test)]
mod tests;

use goldlens_model::{Annotation, LayerKind, Problem, Range, Schema, Span, Task, diff};

use self::suggesting::Suggestions;
use crate::adjudication::{Review, bring_distinct_forward};
use crate::keys::VERSION_KEYS;
use crate::linking::names::EntityNames;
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
    /// Where the layer has a tool, arcs or chains, the suggestions as one whole, which the work starts as. It is one decision.
    pub proposal: Option<Annotation>,
    pub history: History,
    pub names: EntityNames,
    /// Mentions to open the link picker for, by index. The page takes them at once.
    pub to_link: Vec<usize>,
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
        let (mut versions, mut suggestions) = (std::mem::take(&mut task.versions), task.suggestions.take());
        for given in versions.iter_mut().chain(&mut suggestions) {
            task.keep_to_base(&schema, given);
            tidy(&schema, given);
        }
        (task.versions, task.suggestions) = (versions, suggestions);
        let review = (task.versions.len() > 1).then(|| {
            let mut diff = diff(&schema, &task.versions);
            let options = diff.disputes.iter_mut().flat_map(|dispute| &mut dispute.options);
            options.chain([&mut diff.settled]).for_each(|part| tidy(&schema, part));
            if task.versions.len() > VERSION_KEYS {
                diff.disputes.iter_mut().for_each(bring_distinct_forward);
            }
            Review { diff, schema: schema.clone(), at: 0, just_decided: None }
        });
        let untouched = match &review {
            Some(review) => review.diff.merge(&schema, &[]),
            None => knitted(&schema, task.versions.first().cloned().unwrap_or_default()),
        };
        let proposal = task.suggestions.take_if(|_| {
            (schema.kind != LayerKind::Entities || schema.has_references()) && task.versions.is_empty()
        });
        let mut editor = Editor {
            passage: Passage::new(&task.text, &task.tokens),
            selection: None,
            focus: None,
            suggestions: Suggestions::take_from(&mut task),
            proposal: proposal.map(|proposal| knitted(&schema, proposal)),
            history: History::default(),
            names: EntityNames::default(),
            to_link: Vec::new(),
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
        let start = stored.map(|stored| &stored.annotation).or(self.proposal.as_ref());
        let mut annotation = start.unwrap_or(&self.untouched).clone();
        task.keep_to_base(&self.schema, &mut annotation);
        let annotation = self.put_in_order(annotation);
        let mut decided = self.decided_in(&annotation);
        if task.draft.is_none() && task.submitted.is_some() || stored.is_some() && self.proposal.is_some() {
            decided.fill(true);
        }
        Work { annotation, decided, notes: self.work.notes.clone() }
    }

    /// Carries on from earlier work on this task, whose `decided` was about the words in `asked`. Those differ
    /// from today's after new suggestions, or when a merge of labels has ended a dispute.
    pub fn resume(&mut self, mut work: Work, asked: &[Range]) {
        self.task.keep_to_base(&self.schema, &mut work.annotation);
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
        self.proposal.iter_mut().for_each(|proposal| relabelling.apply(proposal));
        if let Some(Review { diff, schema: reviewed, .. }) = &mut self.review {
            reviewed.clone_from(&schema);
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
        let proposed = self.proposal.as_ref().map(|_| self.passage.range());
        disputed.chain(self.suggestions.spans.iter().map(Span::range)).chain(proposed).collect()
    }

    /// How many disputes, or suggestions, are open.
    pub fn undecided(&self) -> usize {
        self.work.decided.iter().filter(|&&decided| !decided).count()
    }

    pub fn work(&self) -> &Work {
        &self.work
    }

    pub fn annotation(&self) -> &Annotation {
        &self.work.annotation
    }

    pub fn has_tool(&self) -> bool {
        self.schema.kind != LayerKind::Entities
    }

    /// Changes the work in any way, as one step. What is left without its other end goes, and spans may get other
    /// ids. It decides the disputes that it answers, and takes up an open proposal.
    pub fn edit(&mut self, change: &dyn Fn(&mut Annotation)) -> Result<(), String> {
        let mut next = self.work.clone();
        change(&mut next.annotation);
        next.annotation = self.put_in_order(next.annotation);
        for at in self.review.iter().flat_map(|review| review.changed(&self.work, &next.annotation, false)) {
            next.decided[at] = true;
        }
        self.commit(next)
    }

    /// What keeps the work from being submitted, other than open decisions.
    pub fn unfinished(&self) -> Vec<Problem> {
        self.task.unfinished(&self.schema, &self.work.annotation)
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
        let link = span.link.as_ref().map(|link| format!(", linked to {}", self.names.of(link)));
        let features: String =
            goldlens_drawing::relations::features(span).iter().map(|one| format!(", {one}")).collect();
        format!("{}: {}{}{features}", self.words(span), span.label, link.unwrap_or_default())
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
            _ if self.proposal.is_some() => {
                return Err(
                    "This is only a suggestion so far. A accepts it, X clears it, and an edit takes it up."
                        .into(),
                );
            }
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
        if let Some(problem) = self.problems(&self.work).into_iter().chain(self.unfinished()).next() {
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
            None if self.proposal.is_some() => vec![self.proposal.as_ref() != Some(annotation)],
            None => self.suggestions.decided_in(annotation),
        }
    }

    /// In a review, spans are named as the disputes name them.
    fn put_in_order(&self, annotation: Annotation) -> Annotation {
        match self.review.as_ref().filter(|_| self.schema.has_references()) {
            Some(review) => knitted(&self.schema, review.diff.anchor(&self.schema, &annotation)),
            None => knitted(&self.schema, annotation),
        }
    }

    fn commit(&mut self, mut next: Work) -> Result<(), String> {
        next.annotation.sort();
        self.suggestions.close_covered(&mut next);
        if self.proposal.is_some() {
            next.decided.fill(true);
        }
        self.refuse_if_worse(&next)?;
        if next != self.work {
            self.replace(next);
        }
        Ok(())
    }

    /// Work that is already at fault, as after a label is retired, may be edited so long as it gets no worse.
    fn refuse_if_worse(&self, next: &Work) -> Result<(), String> {
        let problems = self.problems(next);
        if !problems.is_empty() && problems.len() > self.problems(&self.work).len() {
            return Err(format!("Not possible: {}.", problems[0]));
        }
        Ok(())
    }

    fn problems(&self, work: &Work) -> Vec<Problem> {
        self.task.validate(&self.schema, &work.annotation)
    }
}

/// Drops what an edit would make stale, and ids that nothing can refer to.
fn tidy(schema: &Schema, annotation: &mut Annotation) {
    for span in &mut annotation.spans {
        span.text = None;
        span.id.take_if(|_| !schema.has_references());
    }
    annotation.sort();
}

fn knitted(schema: &Schema, mut annotation: Annotation) -> Annotation {
    tidy(schema, &mut annotation);
    // A mention is marked before its arc is drawn, so it stays meanwhile.
    let marked = (schema.kind == LayerKind::Entities).then(|| annotation.spans.clone());
    annotation.knit(schema);
    Annotation { spans: marked.unwrap_or(annotation.spans), ..annotation }
}
