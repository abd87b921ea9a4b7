//! Edits to mentions.

use goldlens_model::{Link, Range, Span, Style};

use super::{Editor, Outcome};
use crate::undo::Work;

impl Editor {
    /// Labels the mention in focus, or marks the selection, or else the dispute or the suggestion on show.
    pub fn label(&mut self, label: &str) -> Outcome {
        let range = self.target().ok_or("Select some words first: click or drag, or press → or Space.")?;
        if self.selection.is_none() && self.shown_suggestion().is_some() {
            return self.accept(Some(label));
        }
        if let Some(index) = self.suggestion_over(range).filter(|_| self.focus.is_none()) {
            return self.take_suggestion(index, Some(label));
        }
        let can_stack = self.schema.style == Style::Nested;
        let same = self.spans().iter().position(|s| s.range() == range && (!can_stack || s.label == label));
        if let Some(index) = self.focus.or(same) {
            let specs = self.schema.features.clone();
            return self.change(index, &|span| {
                span.label = label.into();
                span.features
                    .retain(|name, _| specs.iter().any(|spec| spec.name == *name && spec.is_for(label)));
            });
        }
        let mut span = Span::new(range, label);
        let mut next = self.work.clone();
        if let Some(review) = &self.review
            && let Some(dispute) = review.dispute_under(range)
        {
            span.set_link(review.agreed_link(dispute, range));
            next.decided[dispute] = true;
        }
        next.annotation.spans.push(span.clone());
        let said = self.commit_and_focus(next, &span)?;
        if let Some(review) = &mut self.review {
            review.just_decided = review.dispute_under(range).or(review.just_decided);
        }
        Ok(said)
    }

    /// The text that a label would go on.
    pub fn target(&self) -> Option<Range> {
        let disputed = || Some(self.review.as_ref()?.dispute()?.range);
        let suggested = || Some(self.shown_suggestion()?.1.range());
        self.selection.map(|selection| selection.range).or_else(disputed).or_else(suggested)
    }

    pub fn resize(&mut self, index: usize, range: Range) -> Outcome {
        let outcome = self.change(index, &|span| {
            (span.start, span.end) = range.into();
            span.fragments.clear();
        });
        if outcome.is_err() {
            self.focus_on(index);
        }
        outcome
    }

    pub fn link(&mut self, link: Option<Link>) -> Outcome {
        self.change(self.mention()?, &|span| {
            span.set_link(link.clone());
            span.other_links.retain(|_| link.is_some());
        })
    }

    /// The mention that the link picker would open for, were it asked for now. A tool chooses its own.
    pub fn next_to_link(&self) -> Option<&Span> {
        let suggested = || Some(self.shown_suggestion()?.1);
        let disputed = || self.dispute()?.options.iter().find_map(|option| option.spans.first());
        let at_hand = self.current().map(|index| &self.spans()[index]).or_else(suggested).or_else(disputed);
        at_hand.filter(|_| !self.has_tool())
    }

    pub fn remove(&mut self) -> Outcome {
        let gone = self.spans()[self.mention()?].clone();
        let mut next = self.work.clone();
        next.annotation.retain_spans(|span| *span != gone);
        self.commit(next)?;
        Ok(format!("Removed {}", self.describe(&gone)))
    }

    /// Gives the current mention's label and link to the same words wherever they are still unmarked, and
    /// its link to those that have the label and no link.
    pub fn mark_occurrences(&mut self) -> Outcome {
        let model = self.spans()[self.mention()?].clone();
        let mut next = self.work.clone();
        let mut count = 0;
        for place in self.passage.occurrences(model.range()) {
            let spans = &mut next.annotation.spans;
            let is_disputed = self.review.as_ref().is_some_and(|r| r.dispute_under(place).is_some());
            let is_bare = |s: &&mut Span| s.range() == place && s.label == model.label && s.link.is_none();
            if let Some(bare) = spans.iter_mut().find(is_bare).filter(|_| model.link.is_some()) {
                bare.set_link(model.link.clone());
            } else if !is_disputed && !spans.iter().any(|span| span.range().overlaps(place)) {
                let like = Span { features: model.features.clone(), ..Span::new(place, model.label.clone()) };
                spans.push(like.linked(model.link.clone()));
            } else {
                continue;
            }
            count += 1;
        }
        if count == 0 {
            return Err(format!("“{}” has no other unmarked occurrence here.", self.words(&model)));
        }
        self.commit_and_focus(next, &model)?;
        Ok(format!("Marked {count} more"))
    }

    /// The current mention, for a command that needs one.
    pub fn mention(&self) -> Result<usize, String> {
        self.current().ok_or_else(|| "Choose a mention first: click it, or press M.".into())
    }

    fn change(&mut self, index: usize, edit: &dyn Fn(&mut Span)) -> Outcome {
        let mut next = self.work.clone();
        let span = &mut next.annotation.spans[index];
        edit(span);
        if *span != self.spans()[index] {
            span.parts = None;
        }
        let span = span.clone();
        // A note on a mention goes where it goes; one on a dispute stays with that.
        let old = self.spans()[index].range();
        if self.note_on(span.range()).is_none() && !self.questions().contains(&old) {
            let noted = next.notes.iter_mut().filter(|note| note.range() == old);
            noted.for_each(|note| (note.start, note.end) = span.range().into());
        }
        self.commit_and_focus(next, &span)
    }

    pub(super) fn commit_and_focus(&mut self, mut next: Work, span: &Span) -> Outcome {
        if self.schema.has_references() {
            next.annotation = self.put_in_order(next.annotation);
        }
        self.commit(next)?;
        Ok(self.focus_on_like(span))
    }

    pub(super) fn focus_on_like(&mut self, span: &Span) -> String {
        let index = self.spans().iter().position(|other| other.is_at(span) && other.label == span.label);
        index.map(|index| self.focus_on(index)).unwrap_or_default()
    }
}
