//! Fits a document to rows: tokens that hold all of its words, and spans that start and end in them.

use std::borrow::Cow;

use goldlens_model::{Document, IndexedText, Offset, Range};

pub struct Tokens {
    pub ranges: Vec<Range>,
    /// The index of each sentence's first token.
    pub sentence_starts: Vec<usize>,
}

impl Tokens {
    pub fn of(document: &Document, text: &IndexedText) -> Tokens {
        let mut segmented = Cow::Borrowed(document);
        if document.tokens.is_empty() || document.sentences.is_empty() {
            goldlens_segmenter::segment(segmented.to_mut());
        }
        let (mut ranges, mut reached) = (Vec::with_capacity(segmented.tokens.len()), Offset::ZERO);
        let end = text.range().end;
        for token in segmented.tokens.iter().copied().chain([Range::from((end, end))]) {
            // Words that the document's own tokens leave out.
            for words in
                text.slice((reached, token.start).into()).unwrap_or_default().split(char::is_whitespace)
            {
                let range = Range::of(words).shifted(reached);
                ranges.extend(Some(range).filter(|range| !range.is_empty()));
                reached = range.end + Offset(1);
            }
            let words = text.slice(token).unwrap_or_default().trim_start();
            let trimmed = Range::of(words.trim_end()).shifted(token.end - Offset::end_of(words));
            ranges.extend(Some(trimmed).filter(|range| !range.is_empty()));
            reached = token.end;
        }
        let firsts = segmented
            .sentences
            .iter()
            .map(|sentence| ranges.partition_point(|token| token.start < sentence.start));
        let mut sentence_starts: Vec<usize> =
            [0].into_iter().chain(firsts).filter(|first| *first < ranges.len()).collect();
        sentence_starts.dedup();
        Tokens { ranges, sentence_starts }
    }

    /// The tokens that a span lies on, and the span without the white space outside them. There is at least one.
    pub fn under(&self, span: Range) -> (std::ops::Range<usize>, Range) {
        let first = self.ranges.partition_point(|token| token.end <= span.start);
        let after = self.ranges.partition_point(|token| token.start < span.end);
        if first < after {
            let (start, end) = (self.ranges[first].start, self.ranges[after - 1].end);
            return (first..after, (span.start.max(start), span.end.min(end)).into());
        }
        // It has no words, so it goes to the token that it touches, or else the one before it.
        let touches_earlier = first > 0 && self.ranges[first - 1].end == span.start;
        let touches_next = self.ranges.get(first).is_some_and(|next| next.start == span.start);
        let token = if touches_next && !touches_earlier { first } else { first.saturating_sub(1) };
        let at = span.start.clamp(self.ranges[token].start, self.ranges[token].end);
        (token..token + 1, (at, at).into())
    }
}
