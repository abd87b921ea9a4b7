//! Moves annotations between sentences that have the same letters, and narrows a layer to some ranges.

use std::collections::{HashMap, HashSet};

use goldlens_model::{Annotation, DocumentLayer, IndexedText, Offset, Range, Schema, Span};

/// What `layer` has in the first sentence of each pair, in the offsets of the second. A sentence is left out where
/// one of its arcs leads to a sentence that is not among them.
pub(super) fn carry(
    layer: &DocumentLayer,
    texts: [&IndexedText; 2],
    mut pairs: Vec<[Range; 2]>,
) -> DocumentLayer {
    pairs.sort();
    let home = |offset: Offset, is_end: bool| {
        let at = pairs.partition_point(|[from, _]| from.end < offset || !is_end && from.end == offset);
        pairs.get(at).filter(|[from, _]| from.start <= offset).map(|_| at)
    };
    let moved = |range: Range| {
        let start = move_offset(range.start, false, pairs[home(range.start, false)?], texts)?;
        let end = if range.is_empty() {
            start
        } else {
            move_offset(range.end, true, pairs[home(range.end, true)?], texts)?
        };
        (start <= end).then_some(Range { start, end })
    };
    let carried = |span: &Span| {
        let Range { start, end } = moved(span.range())?;
        let fragments = span.fragments.iter().map(|fragment| moved(*fragment)).collect::<Option<_>>()?;
        Some(Span { start, end, fragments, text: None, ..span.clone() })
    };
    let Annotation { spans, arcs, chains } = &layer.annotation;
    let mut annotation = Annotation::of_spans(spans.iter().filter_map(carried).collect());
    let kept: HashSet<&String> = annotation.spans.iter().flat_map(|span| &span.id).collect();
    let starts: HashMap<&String, Offset> =
        spans.iter().filter_map(|span| Some((span.id.as_ref()?, span.start))).collect();
    let is_gone = |id: &String| starts.contains_key(id) && !kept.contains(id);
    let (severed, whole): (Vec<_>, Vec<_>) =
        arcs.iter().partition(|arc| is_gone(&arc.from) || is_gone(&arc.to));
    let maimed: HashSet<usize> =
        severed.iter().filter_map(|arc| home(*starts.get(&arc.from)?, false)).collect();
    annotation.arcs = whole.into_iter().cloned().collect();
    annotation.chains = chains.clone();
    annotation.chains.retain_mut(|chain| {
        chain.spans.retain(|id| kept.contains(id));
        !chain.spans.is_empty()
    });
    let is_covered = |range: Range| layer.covered.as_ref().is_none_or(|covered| is_within(covered, range));
    let sound = pairs.iter().enumerate().filter(|(at, [from, _])| !maimed.contains(at) && is_covered(*from));
    DocumentLayer { annotation, covered: Some(sound.map(|(_, [_, to])| *to).collect()) }
}

/// An end goes after the letter before it, and a start before the next one.
fn move_offset(offset: Offset, is_end: bool, pair: [Range; 2], texts: [&IndexedText; 2]) -> Option<Offset> {
    let (from, to) = (texts[0].slice(pair[0])?, texts[1].slice(pair[1])?);
    if from == to {
        return Some(offset - pair[0].start + pair[1].start);
    }
    let before = from.chars().take((offset - pair[0].start).index()?).filter(|c| !c.is_whitespace()).count();
    let mut letters = to.chars().enumerate().filter(|(_, letter)| !letter.is_whitespace());
    let (at, _) = letters.nth(before.checked_sub(is_end.into())?)?;
    Some(pair[1].start + Offset::from_count(at + usize::from(is_end)))
}

/// One layer of parts that came from several documents; `None` where they cover nothing.
pub(super) fn join(parts: Vec<DocumentLayer>, text: &IndexedText) -> Option<DocumentLayer> {
    let (mut annotation, mut ranges) = (Annotation::default(), Vec::new());
    for (number, mut part) in parts.into_iter().enumerate() {
        if number > 0 {
            part.annotation.rename_spans(|position, _| format!("{number}\0{position}"));
        }
        annotation.append(part.annotation);
        ranges.extend(part.covered.into_iter().flatten());
    }
    ranges.sort();
    let adjoin =
        |a: &Range, b: &Range| text.slice((a.end, b.start).into()).is_some_and(|gap| gap.trim().is_empty());
    let covered: Vec<Range> = ranges.chunk_by(adjoin).map(|run| run[0].union(run[run.len() - 1])).collect();
    (!covered.is_empty()).then_some(DocumentLayer { annotation, covered: Some(covered) })
}

pub(super) fn ranges_of(layer: &DocumentLayer, text: Range) -> Vec<Range> {
    layer.covered.clone().unwrap_or_else(|| vec![text])
}

/// Here and below, ranges are in order and do not overlap.
fn is_within(ranges: &[Range], range: Range) -> bool {
    ranges
        .get(ranges.partition_point(|known| known.end < range.end))
        .is_some_and(|known| known.contains(range))
}

pub(super) fn common(a: &[Range], b: &[Range]) -> Vec<Range> {
    let cuts = |own: &Range| {
        let own = *own;
        let others = b[b.partition_point(|other| other.end <= own.start)..].iter();
        let overlapping = others.take_while(move |other| other.start < own.end);
        overlapping.map(move |other| Range { start: own.start.max(other.start), end: own.end.min(other.end) })
    };
    a.iter().flat_map(cuts).collect()
}

pub(super) fn outside(ranges: &[Range], text: Range) -> Vec<Range> {
    let starts = [text.start].into_iter().chain(ranges.iter().map(|range| range.end));
    let ends = ranges.iter().map(|range| range.start).chain([text.end]);
    starts.zip(ends).map(Range::from).filter(|gap| !gap.is_empty()).collect()
}

/// Attached spans stay, since they count only through their arcs.
pub(super) fn narrowed(schema: &Schema, annotation: &Annotation, ranges: &[Range]) -> Annotation {
    let mut annotation = annotation.clone();
    annotation.retain_spans(|span| schema.constraints.is_attached(span) || is_within(ranges, span.range()));
    annotation
}
