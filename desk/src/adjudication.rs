//! The walk through a unit's disputes. What was chosen is read off the annotation, so a choice and an edit
//! by hand can never contradict each other, and a draft does not depend on the order of the versions.

use goldlens_model::{Annotation, Diff, Dispute, DisputeKind, Link, Range, Schema, Span};

use crate::undo::Work;

pub struct Review {
    pub diff: Diff,
    /// The dispute that is on show.
    pub at: usize,
    /// The dispute that the walk has just left by deciding it.
    pub just_decided: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Open,
    /// The first version that says what stands.
    Version(usize),
    Neither,
    Own,
}

impl Review {
    pub fn dispute(&self) -> Option<&Dispute> {
        self.diff.disputes.get(self.at)
    }

    pub fn is_settled(&self, span: &Span) -> bool {
        let settled = &self.diff.settled.spans;
        let from_there = &settled[settled.partition_point(|other| other.start < span.start)..];
        from_there.iter().take_while(|other| other.start == span.start).any(|other| other == span)
    }

    /// The first undecided dispute from the one on show, wrapping round.
    pub fn next_open(&self, work: &Work) -> Option<usize> {
        (self.at..work.decided.len()).chain(0..self.at).find(|&index| !work.decided[index])
    }

    /// The work with one version's option for the dispute on show; `None` takes neither.
    pub fn choose(&self, schema: &Schema, work: &Work, choice: Option<usize>) -> Work {
        let dispute = &self.diff.disputes[self.at];
        let mut rest = work.annotation.clone();
        rest.spans.retain(|span| !self.answers(self.at, span, work.decided[self.at]));
        for option in &dispute.options {
            rest.arcs.retain(|arc| !option.arcs.contains(arc));
            rest.chains.retain(|chain| !option.chains.contains(chain));
        }
        let annotation = Diff { settled: rest, disputes: vec![dispute.clone()] }.merge(schema, &[choice]);
        let mut decided = work.decided.clone();
        decided[self.at] = true;
        Work { annotation, decided, notes: work.notes.clone() }
    }

    pub fn verdict(&self, work: &Work, index: usize) -> Verdict {
        if !work.decided[index] {
            return Verdict::Open;
        }
        let standing = self.standing(&work.annotation, index);
        match self.diff.disputes[index].options.iter().position(|option| says_the_same(option, &standing)) {
            Some(version) => Verdict::Version(version),
            None if standing.is_empty() => Verdict::Neither,
            None => Verdict::Own,
        }
    }

    /// What `annotation` says about a decided dispute.
    pub fn standing(&self, annotation: &Annotation, index: usize) -> Annotation {
        let spans = annotation.spans.iter().filter(|span| self.answers(index, span, true));
        let mut standing = Annotation::of_spans(spans.cloned().collect());
        for option in &self.diff.disputes[index].options {
            let is_there = option.arcs.iter().all(|arc| annotation.arcs.contains(arc))
                && option.chains.iter().all(|chain| annotation.chains.contains(chain));
            if is_there && standing.arcs.is_empty() && standing.chains.is_empty() {
                (standing.arcs, standing.chains) = (option.arcs.clone(), option.chains.clone());
            }
        }
        standing
    }

    /// Which disputes a stored draft has plainly decided. Silence counts as undecided.
    pub fn decided_in(&self, annotation: &Annotation) -> Vec<bool> {
        let is_answer = |index: usize, span: &Span| {
            let is_clear = || !self.diff.settled.spans.iter().any(|s| s.range().overlaps(span.range()));
            self.answers(index, span, false)
                || (self.dispute_under(span.range()) == Some(index) && is_clear())
        };
        let is_decided = |index| {
            let Annotation { spans, arcs, chains } = self.standing(annotation, index);
            spans.iter().any(|span| is_answer(index, span)) || !arcs.is_empty() || !chains.is_empty()
        };
        (0..self.diff.disputes.len()).map(is_decided).collect()
    }

    /// The dispute that a mention over `range` would answer: the one that fits it best.
    pub fn dispute_under(&self, range: Range) -> Option<usize> {
        let disputes = self.diff.disputes.iter().enumerate();
        let touched = disputes.filter(|(_, d)| d.kind < DisputeKind::Arc && d.range.overlaps(range));
        let misfit = |dispute: &Dispute| {
            let distance =
                (dispute.range.start - range.start).0.abs() + (dispute.range.end - range.end).0.abs();
            if marks(dispute).any(|span| span.range() == range) { -1 } else { distance }
        };
        touched.min_by_key(|(_, dispute)| misfit(dispute)).map(|(index, _)| index)
    }

    /// The link that every version gives to `range`, which a judge's own label should not lose.
    pub fn agreed_link(&self, index: usize, range: Range) -> Option<Link> {
        let mut spans = marks(&self.diff.disputes[index]).filter(|span| span.range() == range);
        let first = spans.next()?;
        first.link.clone().filter(|_| spans.all(|span| span.entity() == first.entity()))
    }

    /// Whether `span` is an answer to the dispute: one that a version gave, or, if `own`, the judge's.
    fn answers(&self, index: usize, span: &Span, own: bool) -> bool {
        let (dispute, range) = (&self.diff.disputes[index], span.range());
        if !dispute.range.overlaps(range) && dispute.range != range {
            return false;
        }
        let mut settled = self.diff.settled.spans.iter().filter(|settled| settled.range() == range);
        match marks(dispute).any(|mark| mark.range() == range) {
            true => !settled.any(|settled| settled.label == span.label),
            false => own && settled.next().is_none() && self.dispute_under(range) == Some(index),
        }
    }
}

/// Every version's spans in a dispute.
pub fn marks(dispute: &Dispute) -> impl Iterator<Item = &Span> {
    dispute.options.iter().flat_map(|option| &option.spans)
}

/// Puts the options that differ first, so that each has a key however many people agree on another.
pub fn bring_distinct_forward(dispute: &mut Dispute) {
    let (mut distinct, mut repeated) = (Vec::new(), Vec::new());
    for option in std::mem::take(&mut dispute.options) {
        let is_repeat = distinct.iter().any(|earlier| says_the_same(earlier, &option));
        if is_repeat { repeated.push(option) } else { distinct.push(option) }
    }
    distinct.append(&mut repeated);
    dispute.options = distinct;
}

/// Unlike agreement, this counts the parts of a mention: the judge sees them, and chooses them.
pub fn says_the_same(a: &Annotation, b: &Annotation) -> bool {
    let is_in_b = |span: &Span| {
        b.spans.iter().any(|other| {
            (span.range(), &span.label, &span.features, &span.other_links)
                == (other.range(), &other.label, &other.features, &other.other_links)
                && span.entity() == other.entity()
        })
    };
    a.spans.len() == b.spans.len()
        && a.spans.iter().all(is_in_b)
        && (&a.arcs, &a.chains) == (&b.arcs, &b.chains)
}

/// A, B, C; numbers once the letters run out.
pub fn version_name(version: usize) -> String {
    ('A'..='Z').nth(version).map_or_else(|| (version + 1).to_string(), String::from)
}
