//! Deciding disputes.

use goldlens_model::{Dispute, DisputeKind, Span, Subject};

use super::{Editor, Outcome};
use crate::adjudication::{Review, marks, version_name};
use crate::selection::Direction;
use crate::undo::Work;

impl Editor {
    /// The dispute on show.
    pub fn dispute(&self) -> Option<&Dispute> {
        self.review.as_ref()?.dispute()
    }

    /// Takes one version's side, or neither, and goes on to the next open dispute.
    pub fn choose(&mut self, choice: Option<usize>) -> Outcome {
        let review = self.walk()?;
        if let Some(version) = choice.filter(|&version| version >= self.task.versions.len()) {
            return Err(format!("There is no version {}.", version_name(version)));
        }
        let (at, next) = (review.at, review.choose(&self.work, choice));
        let dispute = &review.diff.disputes[at];
        let wanted =
            choice.filter(|_| dispute.kind == DisputeKind::Arc).map(|version| &dispute.options[version].arcs);
        if wanted.is_some_and(|arcs| arcs.iter().any(|arc| !next.annotation.arcs.contains(arc))) {
            return Err("That needs words that are still in dispute, or that you have not kept.".into());
        }
        // An option with a retired label must be taken before it can be relabelled, so only arcs are checked.
        let has_usable_labels = |arcs: &Vec<goldlens_model::Arc>| {
            let is_usable = |name: &str| self.schema.usable_arc_labels().any(|label| label.name == name);
            arcs.iter().all(|arc| is_usable(self.schema.split_subtype(&arc.label).0))
        };
        if wanted.is_some_and(has_usable_labels) {
            self.refuse_if_worse(&next)?;
        }
        self.replace(next);
        self.deselect();
        self.show_open_dispute();
        self.review.iter_mut().for_each(|review| review.just_decided = Some(at));
        let taken = choice.map_or_else(|| "neither".into(), version_name);
        Ok(format!("Took {taken}. {}", self.describe_dispute()))
    }

    /// Selects the disputed text for an answer of the judge's own. Says what is left to give.
    pub fn begin_own_answer(&mut self) -> Result<DisputeKind, String> {
        let dispute = self.walk()?.dispute().ok_or("")?;
        let kind = dispute.kind;
        let label = marks(dispute).next().map(|span| span.label.clone());
        let label = label.filter(|_| matches!(kind, DisputeKind::Link | DisputeKind::Feature));
        let range = match &dispute.subject {
            Subject::ArcsBetween(id, _) | Subject::ArcsOver(id, _) => {
                self.annotation().span(id).map_or(dispute.range, Span::range)
            }
            _ => dispute.range,
        };
        self.select(range);
        if let Some(index) = self.spans().iter().position(|span| span.range() == range) {
            self.focus_on(index);
        } else if let Some(label) = &label {
            self.label(label)?;
        }
        Ok(kind)
    }

    pub fn reopen_dispute(&mut self) -> Outcome {
        let review = self.walk()?;
        let mut next = review.choose(&self.work, None);
        // What hung on this answer has gone with it.
        for index in review.changed(&self.work, &next.annotation, true).into_iter().chain([review.at]) {
            next.decided[index] = false;
        }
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

    /// A tool adds its own words for the options.
    fn describe_dispute(&self) -> String {
        let Some(dispute) = self.dispute() else { return String::new() };
        let mut said = format!("{} open. Dispute on {}.", self.undecided(), self.passage.text(dispute.range));
        for (version, option) in dispute.options.iter().enumerate().filter(|_| !self.has_tool()) {
            let mut spans: Vec<String> = option.spans.iter().map(|span| self.describe(span)).collect();
            spans.extend(self.describe_relations(option));
            let nothing = if dispute.subject == Subject::Spans { "no mention" } else { "not related" };
            let spans = if spans.is_empty() { nothing.into() } else { spans.join("; ") };
            said += &format!(" {}, {spans}.", version_name(version));
        }
        said
    }
}
