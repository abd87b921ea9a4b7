//! Cuts a new document into units that fit its imported annotations.

use goldlens_model::{Annotation, DocumentLayer, IndexedText, Offset, Range, Span};

use super::sharing::{Reach, members};

/// The stretches that must lie in one unit: spans, arcs and chains, but not what an arc finds in the context.
pub(super) fn extents(reach: &Reach, layer: &DocumentLayer) -> Vec<Range> {
    let Annotation { spans, .. } = &layer.annotation;
    let mut is_context = vec![false; spans.len()];
    let mut extents = Vec::with_capacity(spans.len());
    for tie in reach.ties(&layer.annotation).into_iter().flatten() {
        let (earlier, later) = (&spans[tie.earlier], spans[tie.later].range());
        if tie.reaches_back {
            is_context[tie.earlier] = reach.is_attached(earlier) || !touches(layer, earlier.range());
        } else {
            extents.push(earlier.range().union(later));
        }
    }
    let of_chain = |members: Vec<usize>| members.into_iter().map(|at| spans[at].range()).reduce(Range::union);
    extents.extend(members(&layer.annotation).into_iter().filter_map(of_chain));
    let own = spans.iter().zip(is_context).filter(|(_, is_context)| !is_context);
    extents.extend(own.map(|(span, _)| Span::range(span)));
    extents
}

/// Units that fit the layer: cut where its coverage starts or ends, and joined where something would be cut.
pub(super) fn fit_units(
    text: &IndexedText,
    units: Vec<Range>,
    reach: &Reach,
    layer: &DocumentLayer,
) -> Vec<Range> {
    let edges: Vec<Offset> =
        layer.covered.iter().flatten().flat_map(|range| [range.start, range.end]).collect();
    let (gaps, mut pieces): (Vec<Range>, Vec<Range>) =
        extents(reach, layer).into_iter().partition(|extent| extent.is_empty());
    for unit in units {
        let inside = &edges[edges.partition_point(|edge| *edge <= unit.start)..];
        let mut start = unit.start;
        for end in inside.iter().copied().take_while(|edge| *edge < unit.end).chain([unit.end]) {
            let piece = Range { start, end };
            pieces.extend(if piece == unit { Some(unit) } else { trimmed(text, piece) });
            start = end;
        }
    }
    let mut fitted = joined(pieces);
    // An empty span between two units makes no unit of its own.
    for gap in gaps {
        let next = fitted.partition_point(|unit| unit.start <= gap.start);
        let previous = next.checked_sub(1);
        if !previous.is_some_and(|previous| fitted[previous].contains(gap)) {
            let mut neighbours = [Some(next), previous].into_iter().flatten().filter(|at| *at < fitted.len());
            if let Some(at) = neighbours.find(|at| covers(text, layer, fitted[*at])) {
                fitted[at] = fitted[at].union(gap);
            }
        }
    }
    // What starts before a unit and runs into it is not in its context.
    let spans = &layer.annotation.spans;
    let astride =
        reach.ties(&layer.annotation).into_iter().flatten().filter(|tie| tie.reaches_back).filter_map(
            |tie| {
                let home =
                    fitted.partition_point(|unit| unit.start <= spans[tie.later].start).checked_sub(1)?;
                Some(spans[tie.earlier].range()).filter(|range| range.overlaps(fitted[home]))
            },
        );
    joined(astride.chain(fitted.iter().copied()).collect())
}

fn joined(mut pieces: Vec<Range>) -> Vec<Range> {
    pieces.sort_by_key(|range| range.reading_order());
    pieces.dedup_by(|piece, last| {
        let overlaps = last.overlaps(*piece);
        *last = if overlaps { last.union(*piece) } else { *last };
        overlaps
    });
    pieces
}

fn trimmed(text: &IndexedText, range: Range) -> Option<Range> {
    let words = text.slice(range)?;
    let start = range.end - Offset::end_of(words.trim_start());
    Some(Range { start, end: start + Offset::end_of(words.trim()) }).filter(|range| !range.is_empty())
}

/// Whether the layer covers all the unit's words.
pub(super) fn covers(text: &IndexedText, layer: &DocumentLayer, unit: Range) -> bool {
    let (Some(covered), Some(words)) = (&layer.covered, trimmed(text, unit)) else { return true };
    let mut rest = Some(words);
    for range in &covered[covered.partition_point(|range| range.end <= words.start)..] {
        match rest {
            Some(left) if range.start <= left.start => {
                rest = trimmed(text, Range { start: range.end.max(left.start), ..left })
            }
            _ => break,
        }
    }
    rest.is_none()
}

/// Whether the layer covers any of the range.
pub(super) fn touches(layer: &DocumentLayer, range: Range) -> bool {
    layer.covered.as_ref().is_none_or(|covered| {
        let next = covered.get(covered.partition_point(|stretch| stretch.end <= range.start));
        next.is_some_and(|stretch| stretch.overlaps(range))
    })
}

#[cfg(test)]
mod tests {
    use goldlens_model::Schema;

    use super::*;

    /// Each unit's words, with `*` for each of its gold spans, or `?` where it is not gold.
    fn check(
        text: &str,
        units: &[(i32, i32)],
        covered: Option<&[(i32, i32)]>,
        spans: &[(i32, i32)],
        expected: &[&str],
    ) {
        let ranges = |pairs: &[(i32, i32)]| {
            pairs.iter().map(|&(start, end)| Range::new(start, end)).collect::<Vec<_>>()
        };
        let spans = ranges(spans).into_iter().map(|range| Span::new(range, "LOC")).collect();
        let layer = DocumentLayer { annotation: Annotation::of_spans(spans), covered: covered.map(ranges) };
        let text = IndexedText::new(text);
        let reach = Reach::of(&Schema::default());
        let units = fit_units(&text, ranges(units), &reach, &layer);
        let is_gold = |unit: usize| covers(&text, &layer, units[unit]);
        let shares = reach.share_out(&units, is_gold, layer.annotation.clone());
        assert_eq!(shares.strays, []);
        let marks = shares.units.iter().enumerate().map(|(unit, share)| {
            if is_gold(unit) { "*".repeat(share.annotation.spans.len()) } else { "?".into() }
        });
        let shown: Vec<String> = units
            .iter()
            .zip(marks)
            .map(|(unit, marks)| format!("{}{marks}", text.slice(*unit).unwrap()))
            .collect();
        assert_eq!(shown, expected);
    }

    #[test]
    fn a_span_over_a_sentence_break_joins_the_sentences() {
        check(
            "In St. Olaf. Yes.",
            &[(0, 6), (7, 12), (13, 17)],
            None,
            &[(3, 11)],
            &["In St. Olaf.*", "Yes."],
        );
    }

    #[test]
    fn an_empty_span_at_an_edge_goes_with_what_follows_and_makes_no_unit() {
        check("走了。来了。", &[(0, 3), (3, 6)], None, &[(3, 3), (6, 6)], &["走了。", "来了。**"]);
        check("走了。来了。", &[(0, 3), (3, 6)], Some(&[(0, 3)]), &[(3, 3)], &["走了。*", "来了。?"]);
        check("Go.  Run. ", &[(0, 3), (5, 9)], None, &[(4, 4), (10, 10)], &["Go.", " Run. **"]);
    }

    #[test]
    fn only_what_is_covered_becomes_gold() {
        check(
            "Oslo won. Rome lost.",
            &[(0, 9), (10, 20)],
            Some(&[(0, 9)]),
            &[(0, 4)],
            &["Oslo won.*", "Rome lost.?"],
        );
        check(
            "Oslo won. Rome lost.",
            &[(0, 20)],
            Some(&[(10, 14)]),
            &[(10, 14)],
            &["Oslo won.?", "Rome*", "lost.?"],
        );
        check("Oslo won.", &[(0, 9)], Some(&[]), &[], &["Oslo won.?"]);
    }
}
