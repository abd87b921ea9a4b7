//! An `.ann` file gives a span's words on one line, so they can be judged only beside the text.

use std::collections::BTreeMap;

use goldlens_model::{IndexedText, Offset, Range, Span};

use super::is_line_break;
use crate::fault::{accent_hint, excerpt};
use crate::{Finding, FindingKind, Outcome, Record};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Words {
    pub layer: String,
    /// By the index of each discontinuous span, its fragments' words with a space between them.
    pub of_fragments: BTreeMap<usize, String>,
}

impl Words {
    /// Leaves each span of `marks` as the checker expects it, with the words of its whole range.
    pub fn fit(&self, text: &str, marks: &mut Record) {
        let Some(layer) = marks.document.layers.get_mut(&self.layer) else { return };
        let (text, spans) = (IndexedText::new(text), &mut layer.annotation.spans);
        let lines = marks.lines.get(&self.layer).map_or(&[][..], Vec::as_slice);
        let line = |index: usize| lines.get(index).copied().unwrap_or(marks.line);
        if let Some((index, cause)) = self.recount(&text, spans) {
            let message = format!("every offset counts {cause}; all moved");
            let finding = Finding::new(FindingKind::WrongOffset, Outcome::Mended, line(index), "", &message);
            marks.findings.push(finding);
        }
        let mut stays = vec![true; spans.len()];
        for (index, span) in spans.iter_mut().enumerate() {
            match (self.fits(&text, index, span), self.of_fragments.get(&index)) {
                (true, _) => {
                    span.text = text.slice(span.range()).map(String::from);
                    join_lines(&text, span);
                }
                (false, Some(words)) => {
                    let there = on_one_line(&text, span).unwrap_or_default();
                    let message = format!(
                        "the fragments hold {}, not {}{}; mend the words or the offsets, which count code points",
                        excerpt(&there),
                        excerpt(words),
                        accent_hint(&there, words)
                    );
                    let (kind, outcome) = (FindingKind::WrongOffset, Outcome::SetAside);
                    marks.findings.push(Finding::new(kind, outcome, line(index), words, &message));
                    stays[index] = false;
                }
                (false, None) => {}
            }
        }
        let (mut of_spans, mut of_lines) = (stays.iter(), stays.iter());
        layer.annotation.retain_spans(|_| of_spans.next() == Some(&true));
        if let Some(lines) = marks.lines.get_mut(&self.layer) {
            lines.retain(|_| of_lines.next() == Some(&true));
        }
    }

    fn fits(&self, text: &IndexedText, index: usize, span: &Span) -> bool {
        self.of_fragments.get(&index).or(span.text.as_ref()).is_none_or(|words| {
            text.slice(span.range()) == Some(words) || on_one_line(text, span).as_ref() == Some(words)
        })
    }

    /// Saving a text on Windows moves all of its offsets. Gives the first span that showed it, and the cause.
    fn recount(&self, text: &IndexedText, spans: &mut [Span]) -> Option<(usize, &'static str)> {
        let first = (0..spans.len()).find(|index| !self.fits(text, *index, &spans[*index]))?;
        let pairs = text.as_str().match_indices("\r\n").zip(0..);
        let breaks: Vec<Offset> =
            pairs.map(|((byte, _), before)| text.offset_of_byte(byte) - Offset(before)).collect();
        let causes: [(&str, &dyn Fn(Offset) -> Offset); 2] = [
            ("one character too many, such as a byte order mark", &|at| (at - Offset(1)).max(Offset::ZERO)),
            ("a line end as one character, where the text has two", &|at| {
                at + Offset::from_count(breaks.partition_point(|line_end| *line_end < at))
            }),
        ];
        causes.into_iter().find_map(|(cause, convert)| {
            let moved = spans.iter().enumerate().map(|(index, span)| {
                let range = |range: &Range| Range::from((convert(range.start), convert(range.end)));
                let (start, end) = range(&span.range()).into();
                let span = Span {
                    start,
                    end,
                    fragments: span.fragments.iter().map(range).collect(),
                    ..span.clone()
                };
                self.fits(text, index, &span).then_some(span)
            });
            let moved: Vec<Span> = moved.collect::<Option<_>>()?;
            spans.iter_mut().zip(moved).for_each(|(span, moved)| *span = moved);
            Some((first, cause))
        })
    }
}

/// A span's stretches of text, of which there is one unless it is discontinuous.
pub fn stretches(span: &Span) -> impl Iterator<Item = Range> {
    span.fragments.iter().copied().chain(span.fragments.is_empty().then(|| span.range()))
}

fn on_one_line(text: &IndexedText, span: &Span) -> Option<String> {
    let words: Vec<&str> = stretches(span).map(|range| text.slice(range)).collect::<Option<_>>()?;
    Some(words.join(" ").replace(is_line_break, " "))
}

/// brat cuts a span into fragments wherever it runs over a line break.
pub fn join_lines(text: &IndexedText, span: &mut Span) {
    span.fragments.dedup_by(|next, kept| {
        let gap = text.slice((kept.end, next.start).into());
        let runs_on = gap.is_some_and(|gap| !gap.is_empty() && gap.chars().all(is_line_break));
        kept.end = if runs_on { next.end } else { kept.end };
        runs_on
    });
    if span.fragments.len() == 1 {
        span.fragments.clear();
    }
}
