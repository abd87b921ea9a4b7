//! Cuts the gold and a run's answer down to what is scored, and counts what that leaves out.

use std::borrow::Cow;
use std::cell::LazyCell;

use goldlens_model::{Annotation, Document, DocumentLayer, LayerKind, Offset, Range, Schema, Span};

use super::{Answer, ScoringRules, Unanswered};

static NOTHING: Annotation = Annotation { spans: Vec::new(), arcs: Vec::new(), chains: Vec::new() };

/// The gold's, and the run's.
pub(super) struct Sides<'a>([Cow<'a, Annotation>; 2]);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reach {
    pub is_scored: bool,
    pub is_missing: bool,
    pub is_partial: bool,
    /// Spans of the gold where the run says nothing.
    pub unanswered: u32,
    /// Spans of the run where the gold says nothing.
    pub outside: u32,
}

impl<'a> Sides<'a> {
    /// `None` where the document is left out.
    pub fn of(
        rules: &ScoringRules,
        document: &Document,
        gold: &'a DocumentLayer,
        answer: Answer<'a>,
    ) -> (Option<Sides<'a>>, Reach) {
        let (schema, leaves_out) = (&rules.schema, rules.unanswered == Unanswered::LeftOut);
        let (mut key, mut reach) = (Cow::Borrowed(&gold.annotation), Reach::default());
        let run = match answer {
            _ if gold.covered.as_deref() == Some(&[]) => return (None, reach),
            Answer::Failed(_) => return (None, reach),
            Answer::Missing => {
                let unanswered = key.spans.len() as u32;
                let reach = Reach { is_scored: !leaves_out, is_missing: true, unanswered, ..reach };
                return (reach.is_scored.then_some(Sides([key, Cow::Borrowed(&NOTHING)])), reach);
            }
            Answer::Given(run) => run,
        };
        let mut response = Cow::Borrowed(&run.annotation);
        let blanks = LazyCell::new(|| document.text.chars().map(char::is_whitespace).collect::<Vec<_>>());
        if let Some(covered) = &run.covered {
            let (covered, whole) = (Stretches::new(covered, &blanks), [Range::of(&document.text)]);
            let mut wanted = gold.covered.as_deref().unwrap_or(&whole).iter();
            reach.is_partial = wanted.any(|range| !range.is_empty() && !covered.holds(*range));
            let mut answered = Cow::Borrowed(&gold.annotation);
            reach.unanswered = retain(&mut answered, schema, |span| covered.holds(span.range()));
            if leaves_out {
                key = answered;
            }
        }
        if let Some(covered) = &gold.covered {
            let covered = Stretches::new(covered, &blanks);
            reach.outside = retain(&mut response, schema, |span| covered.holds(span.range()));
        }
        if rules.gold_fragments_only && matches!(schema.kind, LayerKind::Entities | LayerKind::Senses) {
            let mut fragments: Vec<Range> = key.spans.iter().map(Span::range).collect();
            fragments.sort_unstable();
            reach.outside +=
                retain(&mut response, schema, |span| fragments.binary_search(&span.range()).is_ok());
        }
        (Some(Sides([key, response])), Reach { is_scored: true, ..reach })
    }

    pub fn both(&self) -> [&Annotation; 2] {
        [&self.0[0], &self.0[1]]
    }
}

/// Returns how many spans went. An antecedent or an argument stays or goes with its arcs.
fn retain(annotation: &mut Cow<Annotation>, schema: &Schema, is_inside: impl Fn(&Span) -> bool) -> u32 {
    let stays = |span: &Span| is_inside(span) || schema.constraints.is_attached(span);
    let gone = annotation.spans.iter().filter(|span| !stays(span)).count();
    if gone > 0 {
        annotation.to_mut().retain_spans(stays);
    }
    gone as u32
}

/// Covered ranges with the white space around them, so that two sentences in a row are one stretch.
struct Stretches(Vec<Range>);

impl Stretches {
    fn new(covered: &[Range], blanks: &[bool]) -> Stretches {
        let is_blank = |at: Offset| at.index().and_then(|at| blanks.get(at)) == Some(&true);
        let mut stretches: Vec<Range> = Vec::new();
        for &(mut range) in covered {
            let reached = stretches.last().map_or(Offset::ZERO, |last| last.end);
            while range.start > reached && is_blank(range.start - Offset(1)) {
                range.start = range.start - Offset(1);
            }
            range.end = range.end.max(reached);
            while is_blank(range.end) {
                range.end = range.end + Offset(1);
            }
            match stretches.last_mut() {
                Some(last) if range.start <= last.end => last.end = range.end,
                _ => stretches.push(range),
            }
        }
        Stretches(stretches)
    }

    fn holds(&self, range: Range) -> bool {
        self.0.get(self.0.partition_point(|own| own.end < range.end)).is_some_and(|own| own.contains(range))
    }
}
