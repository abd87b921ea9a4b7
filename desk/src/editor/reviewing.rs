//! Deciding disputes.

use goldlens_model::DisputeKind;

use super::{Editor, Outcome};
use crate::adjudication::{Review, marks, version_name};
use crate::selection::Direction;
use crate::undo::Work;

impl Editor {
    /// Takes one version's side, or neither, and goes on to the next open dispute.
    pub fn choose(&mut self, choice: Option<usize>) -> Outcome {
        let review = self.walk()?;
        if let Some(version) = choice.filter(|&version| version >= self.task.versions.len()) {
            return Err(format!("There is no version {}.", version_name(version)));
        }
        // Not validated here: an option with a retired label must be taken before it can be relabelled.
        let at = review.at;
        self.replace(review.choose(&self.schema, &self.work, choice));
        self.deselect();
        self.show_open_dispute();
        self.review.iter_mut().for_each(|review| review.just_decided = Some(at));
        let taken = choice.map_or_else(|| "neither".into(), version_name);
        Ok(format!("Took {taken}. {}", self.describe_dispute()))
    }

    /// Selects the disputed text for an answer of the judge's own. Says whether only the link is left to give.
    pub fn begin_own_answer(&mut self) -> Result<bool, String> {
        let dispute = self.walk()?.dispute().ok_or("")?;
        let label = marks(dispute).next().map(|span| span.label.clone());
        let (range, label) = (dispute.range, label.filter(|_| dispute.kind == DisputeKind::Link));
        self.select(range);
        if let Some(index) = self.spans().iter().position(|span| span.range() == range) {
            self.focus_on(index);
        } else if let Some(label) = &label {
            self.label(label)?;
        }
        Ok(label.is_some())
    }

    pub fn reopen_dispute(&mut self) -> Outcome {
        let review = self.walk()?;
        let mut next = review.choose(&self.schema, &self.work, None);
        next.decided[review.at] = false;
        let at = review.at;
        self.replace(next);
        self.show_dispute(at)
    }

    pub fn reset_decisions(&mut self) -> Outcome {
        let (annotation, notes) = (self.untouched.clone(), self.work.notes.clone());
        self.replace(Work { annotation, decided: vec![false; self.work.decided.len()], notes });
        self.show_dispute(0)
    }

    pub fn step_dispute(&mut self, direction: Direction) -> Outcome {
        let (at, count) = (self.walk()?.at, self.work.decided.len());
        self.show_dispute((at + if direction == Direction::Forward { 1 } else { count - 1 }) % count)
    }

    pub fn show_dispute(&mut self, index: usize) -> Outcome {
        self.review.iter_mut().for_each(|review| (review.at, review.just_decided) = (index, None));
        self.deselect();
        Ok(self.describe_dispute())
    }

    pub(super) fn show_open_dispute(&mut self) {
        if let Some(review) = &mut self.review
            && let Some(open) = review.next_open(&self.work)
        {
            review.at = open;
            self.deselect();
        }
    }

    fn walk(&self) -> Result<&Review, String> {
        // Outside a review these keys mean nothing, and are not worth a complaint.
        self.review.as_ref().filter(|review| review.dispute().is_some()).ok_or_else(String::new)
    }

    fn describe_dispute(&self) -> String {
        let Some(dispute) = self.review.as_ref().and_then(Review::dispute) else { return String::new() };
        let mut said = format!("{} open. Dispute on {}.", self.undecided(), self.passage.text(dispute.range));
        for (version, option) in dispute.options.iter().enumerate() {
            let spans: Vec<String> = option.spans.iter().map(|span| self.describe(span)).collect();
            let spans = if spans.is_empty() { "no mention".into() } else { spans.join("; ") };
            said += &format!(" {}, {spans}.", version_name(version));
        }
        said
    }
}
