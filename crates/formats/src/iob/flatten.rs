//! Fits a document to tags: mentions that do not overlap, and tokens that end where they do.

use std::borrow::Cow;

use goldlens_model::{Document, IndexedText, Offset, Range, Span};

use super::{DOCUMENT_MARK, breaks_a_row, is_gap};
use crate::losses::Losses;

pub struct Row<'a> {
    pub range: Range,
    /// The label of its mention, and whether it is that mention's first token.
    pub mention: Option<(&'a str, bool)>,
    pub opens_sentence: bool,
}

/// Every character but white space is in one of the rows.
pub fn rows<'a>(
    document: &Document,
    text: &IndexedText,
    spans: &'a [Span],
    losses: &mut Losses,
) -> Vec<Row<'a>> {
    let mentions = flat_mentions(text, spans, losses);
    let mut segmented = Cow::Borrowed(document);
    if document.tokens.is_empty() || document.sentences.is_empty() {
        goldlens_segmenter::segment(segmented.to_mut());
    }
    let Document { tokens, sentences, .. } = &*segmented;
    let splits_a_token = |edge: Offset| holder(tokens, edge).is_some_and(|token| token.start < edge);
    let off_edges =
        mentions.iter().filter(|(range, _)| splits_a_token(range.start) || splits_a_token(range.end));
    losses.add("splits a token in which a mention starts or ends", off_edges.count());

    let ranges = tokens.iter().chain(sentences).chain(mentions.iter().map(|(range, _)| range));
    let mut cuts: Vec<Offset> =
        ranges.chain([&text.range()]).flat_map(|range| [range.start, range.end]).collect();
    // A token that began like this would be read as the end of the document.
    let marks = text.as_str().match_indices(DOCUMENT_MARK);
    cuts.extend(marks.map(|(byte, _)| text.offset_of_byte(byte + 1)));
    cuts.sort();
    cuts.dedup();

    let (mut rows, mut mentions) = (Vec::<Row>::new(), mentions.into_iter().peekable());
    for piece in cuts.windows(2).map(|pair| Range::from((pair[0], pair[1]))) {
        let separates = if holder(tokens, piece.start).is_some() { breaks_a_row } else { is_gap };
        let mut start = piece.start;
        for word in text.slice(piece).unwrap_or_default().split(separates) {
            let whole = Range::of(word).shifted(start);
            start = whole.end + Offset(1);
            let Some(range) = trimmed(word, whole) else { continue };
            while mentions.next_if(|(mention, _)| mention.end <= range.start).is_some() {}
            let mention = mentions.peek().filter(|(mention, _)| mention.contains(range));
            let mention = mention.map(|(mention, label)| (*label, mention.start == range.start));
            let follows = |last: &Row| holder(sentences, last.range.start) == holder(sentences, range.start);
            let opens_sentence =
                !rows.last().is_some_and(follows) && mention.is_none_or(|(_, is_first)| is_first);
            rows.push(Row { range, mention, opens_sentence });
        }
    }
    rows
}

/// Of mentions that overlap, the one that starts first, or else the longer one.
fn flat_mentions<'a>(text: &IndexedText, spans: &'a [Span], losses: &mut Losses) -> Vec<(Range, &'a str)> {
    let mut mentions = Vec::new();
    for span in spans {
        let words = trimmed(text.slice(span.range()).unwrap_or_default(), span.range());
        losses.add("cannot hold a mention without words", usize::from(words.is_none()));
        let is_trimmed = words.is_some_and(|words| words != span.range());
        losses.add("leaves out the white space at the edge of a mention", usize::from(is_trimmed));
        mentions.extend(words.map(|words| (words, span.label.as_str())));
    }
    mentions.sort_by_key(|(range, _)| range.reading_order());
    let all = mentions.len();
    mentions.dedup_by(|later, kept| later.0.overlaps(kept.0));
    let loss = "leaves out a mention inside or across another, which the MIN and MAX lenses avoid";
    losses.add(loss, all - mentions.len());
    mentions
}

/// `range` without the white space at the edges of its `words`, if anything is left.
fn trimmed(words: &str, range: Range) -> Option<Range> {
    let rest = words.trim_start_matches(is_gap);
    let start = range.end - Offset::end_of(rest);
    Some(Range::of(rest.trim_end_matches(is_gap)).shifted(start)).filter(|range| !range.is_empty())
}

/// The one of these ordered ranges that holds the character at `offset`.
fn holder(ranges: &[Range], offset: Offset) -> Option<Range> {
    ranges
        .get(ranges.partition_point(|range| range.end <= offset))
        .copied()
        .filter(|range| range.start <= offset)
}
