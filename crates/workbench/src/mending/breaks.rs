//! Where a mended break falls, and what that does to ranges and annotations.

use goldlens_model::{IndexedText, Offset, Range};

/// The two sides of `range` when the second starts at `at`, without the white space between them.
pub(super) fn halves(text: &IndexedText, range: Range, at: Offset) -> Option<[Range; 2]> {
    let before = text.slice(Range { end: at, ..range })?.trim_end();
    let after = text.slice(Range { start: at, ..range })?.trim_start();
    let halves = [
        Range { end: range.start + Offset::end_of(before), ..range },
        Range { start: range.end - Offset::end_of(after), ..range },
    ];
    halves.iter().all(|half| !half.is_empty()).then_some(halves)
}

/// Cuts whichever of the tokens or sentences runs across `at`.
pub(super) fn split_at(text: &IndexedText, ranges: &mut Vec<Range>, at: Offset) {
    if let Some(position) = ranges.iter().position(|range| range.start < at && at < range.end) {
        // A sentence may run on past the text at hand.
        let whole = ranges[position];
        if let Some([first, second]) =
            halves(text, Range { end: whole.end.min(text.range().end), ..whole }, at)
        {
            ranges.splice(position..=position, [first, Range { end: whole.end, ..second }]);
        }
    }
}

/// Joins the sentence that ends at the gap with the one that starts there.
pub(super) fn join_across(sentences: &mut Vec<Range>, gap: Range) {
    if let Some(position) =
        sentences.windows(2).position(|pair| (pair[0].end, pair[1].start) == (gap.start, gap.end))
    {
        let second = sentences.remove(position + 1);
        sentences[position].end = second.end;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_split_drops_the_white_space_at_the_break_and_needs_words_on_both_sides() {
        let text = IndexedText::new("🎉 won.  Rome lost");
        for at in 6..=8 {
            assert_eq!(halves(&text, text.range(), Offset(at)), Some([Range::new(0, 6), Range::new(8, 17)]));
        }
        for at in [-1, 0, 17, 18] {
            assert_eq!(halves(&text, text.range(), Offset(at)), None);
        }
    }

    #[test]
    fn joining_undoes_splitting() {
        let text = IndexedText::new("A b. C d. E.");
        let mut sentences = vec![Range::new(0, 9), Range::new(10, 12)];
        split_at(&text, &mut sentences, Offset(5));
        assert_eq!(sentences, [Range::new(0, 4), Range::new(5, 9), Range::new(10, 12)]);
        join_across(&mut sentences, Range::new(4, 5));
        assert_eq!(sentences, [Range::new(0, 9), Range::new(10, 12)]);
    }
}
