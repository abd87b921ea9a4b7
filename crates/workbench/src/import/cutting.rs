//! Shares a document's imported annotations out among its units.

use std::collections::HashMap;

use goldlens_model::{Annotation, DocumentLayer, IndexedText, Offset, Range};

/// Units that fit the layer: cut where its coverage starts or ends, and joined where a span would be cut.
pub(super) fn fit_units(text: &IndexedText, units: Vec<Range>, layer: &DocumentLayer) -> Vec<Range> {
    let edges: Vec<Offset> =
        layer.covered.iter().flatten().flat_map(|range| [range.start, range.end]).collect();
    let mut pieces: Vec<Range> = layer.annotation.spans.iter().map(|span| span.range()).collect();
    for unit in units {
        let inside = &edges[edges.partition_point(|edge| *edge <= unit.start)..];
        let mut start = unit.start;
        for end in inside.iter().copied().take_while(|edge| *edge < unit.end).chain([unit.end]) {
            let piece = Range { start, end };
            pieces.extend(if piece == unit { Some(unit) } else { trimmed(text, piece) });
            start = end;
        }
    }
    pieces.sort_by_key(|range| range.reading_order());
    let mut fitted: Vec<Range> = Vec::new();
    for piece in pieces {
        match fitted.last_mut() {
            Some(last) if last.overlaps(piece) || last.contains(piece) => *last = last.union(piece),
            _ => fitted.push(piece),
        }
    }
    fitted
}

fn trimmed(text: &IndexedText, range: Range) -> Option<Range> {
    let words = text.slice(range)?;
    let start = range.end - Offset::end_of(words.trim_start());
    Some(Range { start, end: start + Offset::end_of(words.trim()) }).filter(|range| !range.is_empty())
}

/// Each unit's gold, or `None` for a unit that the layer does not cover.
pub(super) fn share_out(
    text: &IndexedText,
    units: &[Range],
    layer: DocumentLayer,
) -> Result<Vec<Option<Annotation>>, String> {
    let is_covered = |unit: Range| {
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
    };
    let mut gold: Vec<Option<Annotation>> =
        units.iter().map(|unit| is_covered(*unit).then(Annotation::default)).collect();

    let mut homes: HashMap<String, usize> = HashMap::new();
    for span in layer.annotation.spans {
        let home = units.partition_point(|unit| unit.start <= span.start).checked_sub(1);
        let home = home.filter(|home| units[*home].contains(span.range()));
        let Some((home, Some(annotation))) = home.map(|home| (home, &mut gold[home])) else {
            return Err(format!(
                "span {} crosses the edge of a stored unit, or lies in one that is only partly covered; as a new document, it would be cut to fit",
                span.range()
            ));
        };
        homes.extend(span.id.clone().map(|id| (id, home)));
        annotation.spans.push(span);
    }
    // An arc or a chain goes with its first span; validation then finds any that leaves the unit.
    let home_of = |ids: &[&String]| {
        ids.iter().find_map(|id| homes.get(*id).copied()).ok_or("an arc or a chain names no span")
    };
    for arc in layer.annotation.arcs {
        gold[home_of(&[&arc.to, &arc.from])?].get_or_insert_default().arcs.push(arc);
    }
    for chain in layer.annotation.chains {
        gold[home_of(&chain.spans.iter().collect::<Vec<_>>())?].get_or_insert_default().chains.push(chain);
    }
    Ok(gold)
}

#[cfg(test)]
mod tests {
    use goldlens_model::Span;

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
        let units = fit_units(&text, ranges(units), &layer);
        let gold = share_out(&text, &units, layer).unwrap();
        let marks =
            gold.iter().map(|gold| gold.as_ref().map_or("?".into(), |gold| "*".repeat(gold.spans.len())));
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
