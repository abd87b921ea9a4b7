//! The places where a mention can be cut, so that nobody types an offset.

use std::collections::BTreeSet;

use goldlens_model::{Document, IndexedText, Offset, Part, Range};

/// Words and signs, cut further wherever a part begins or ends. A single word is offered letter by letter.
pub fn pieces<'a>(surface: &'a str, parts: &[Part]) -> Vec<(Range, &'a str)> {
    let mut document = Document { text: surface.into(), ..Document::default() };
    goldlens_segmenter::segment(&mut document);
    let is_one_word = document.tokens.len() < 2;
    let joints = (0..).zip(surface.chars()).filter(|(_, sign)| is_one_word || "'’-‐/".contains(*sign));
    let ranges = document
        .tokens
        .iter()
        .copied()
        .chain(parts.iter().map(Part::range))
        .chain(joints.map(|(at, _)| Range::new(at, at + 1)));
    let cuts: BTreeSet<Offset> = ranges.flat_map(|range| [range.start, range.end]).collect();
    let text = IndexedText::new(surface);
    let between = cuts.iter().zip(cuts.iter().skip(1)).map(|(&start, &end)| Range { start, end });
    let is_edge = |range: Range| parts.iter().any(|part| part.start == range.start || part.end == range.end);
    between
        .filter_map(|range| Some((range, text.slice(range)?)))
        .filter(|(range, words)| !words.trim().is_empty() || is_edge(*range))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(surface: &str, parts: &[Part], expected: &str) {
        assert_eq!(
            pieces(surface, parts).iter().map(|(_, words)| *words).collect::<Vec<_>>().join("|"),
            expected
        );
    }

    #[test]
    fn a_mention_is_cut_at_words_and_joints() {
        check("Mary Shelley's Frankenstein", &[], "Mary|Shelley|'|s|Frankenstein");
        check("서울역", &[], "서|울|역");
    }

    #[test]
    fn an_existing_part_can_be_chosen_again() {
        check(
            "Neu Oslofjord",
            &[Part { start: Offset(4), end: Offset(8), ..Part::default() }],
            "Neu|Oslo|fjord",
        );
    }
}
