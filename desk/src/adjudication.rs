//! The walk through a unit's disputes. What was chosen is read off the annotation, so a choice and an edit
//! by hand can never contradict each other, and a draft does not depend on the order of the versions.

use goldlens_model::{Annotation, Diff, Dispute, DisputeKind, Link, Range, Schema, Span, Subject};

use crate::undo::Work;

pub struct Review {
    pub diff: Diff,
    pub schema: Schema,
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
    pub fn choose(&self, work: &Work, choice: Option<usize>) -> Work {
        let dispute = &self.diff.disputes[self.at];
        let mut annotation = work.annotation.clone();
        let gone = annotation.spans.extract_if(.., |span| self.answers(self.at, span, work.decided[self.at]));
        let gone: Vec<String> = gone.filter_map(|span| span.id).collect();
        annotation.chains.iter_mut().for_each(|chain| chain.spans.retain(|id| !gone.contains(id)));
        annotation.arcs.retain(|arc| dispute.options.iter().all(|option| !option.arcs.contains(arc)));
        self.diff.withdraw_answer(&self.schema, self.at, &mut annotation);
        annotation.append(choice.map(|version| dispute.options[version].clone()).unwrap_or_default());
        annotation.knit(&self.schema);
        let mut decided = work.decided.clone();
        decided[self.at] = true;
        Work { annotation, decided, notes: work.notes.clone() }
    }

    pub fn verdict(&self, work: &Work, index: usize) -> Verdict {
        if !work.decided[index] {
            return Verdict::Open;
        }
        let (dispute, standing) = (&self.diff.disputes[index], self.standing(&work.annotation, index));
        let stands = |option: &Annotation| match dispute.subject {
            Subject::Spans => {
                let own = option.spans.iter().filter(|span| !self.is_carried(dispute, span));
                says_the_same(&Annotation::of_spans(own.cloned().collect()), &standing)
            }
            _ => (&option.arcs, &option.chains) == (&standing.arcs, &standing.chains),
        };
        match dispute.options.iter().position(stands) {
            Some(version) => Verdict::Version(version),
            None if standing.is_empty() => Verdict::Neither,
            None => Verdict::Own,
        }
    }

    /// What `annotation` says about a decided dispute, without what only comes along with that.
    pub fn standing(&self, annotation: &Annotation, index: usize) -> Annotation {
        let spans = annotation.spans.iter().filter(|span| self.answers(index, span, true));
        Annotation { spans: spans.cloned().collect(), ..self.diff.answer_in(&self.schema, index, annotation) }
    }

    /// The disputes, of those that are `decided` or not in `before`, to which `after` gives another answer.
    pub fn changed(&self, before: &Work, after: &Annotation, decided: bool) -> Vec<usize> {
        let has_changed = |index| self.standing(&before.annotation, index) != self.standing(after, index);
        (0..before.decided.len())
            .filter(|&index| before.decided[index] == decided && has_changed(index))
            .collect()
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
        let is_near = dispute.range.overlaps(range) || dispute.range == range;
        if dispute.subject != Subject::Spans || !is_near || self.is_carried(dispute, span) {
            return false;
        }
        let is_here = |other: &Span| (other.range(), other.morpheme) == (range, span.morpheme);
        let is_attached = |other: &Span| self.schema.constraints.is_attached(other);
        let is_alike = |other: &Span| is_here(other) && is_attached(other) == is_attached(span);
        let mut settled = self.diff.settled.spans.iter().filter(|settled| is_alike(settled));
        let is_offered = |dispute: &Dispute| marks(dispute).any(is_alike);
        match is_offered(dispute) {
            true => !settled.any(|settled| settled.label == span.label),
            false => {
                own && settled.next().is_none()
                    && self.dispute_under(range) == Some(index)
                    && !self.diff.disputes.iter().any(is_offered)
            }
        }
    }

    /// Whether the span is in the dispute's options only as the end of an arc.
    fn is_carried(&self, dispute: &Dispute, span: &Span) -> bool {
        let rules = &self.schema.constraints;
        rules.is_attached(span) && !marks(dispute).all(|mark| rules.is_attached(mark))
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
            span.is_at(other)
                && (&span.label, &span.features, &span.other_links)
                    == (&other.label, &other.features, &other.other_links)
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
