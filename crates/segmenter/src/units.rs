//! Groups sentences into the units that people are given.

use goldlens_model::{Document, IndexedText, Range, UnitKind};

/// The units of a segmented document, in order. A blank text has none.
pub fn units(document: &Document, kind: UnitKind) -> Vec<Range> {
    if document.text.trim().is_empty() {
        return Vec::new();
    }
    match kind {
        UnitKind::Sentence => document.sentences.clone(),
        UnitKind::Paragraph => paragraphs(document),
        UnitKind::Document => vec![Range::of(&document.text)],
    }
}

fn paragraphs(document: &Document) -> Vec<Range> {
    let text = IndexedText::new(&document.text);
    let has_blank_line = document.text.trim().split(is_not_space).any(|gap| line_breaks(gap) > 1);
    let parting_breaks = if has_blank_line { 2 } else { 1 };
    let is_one_paragraph = |a: &Range, b: &Range| {
        // Sentences that came with the text may include the white space around them.
        let slice = |range: Range| text.slice(range).unwrap_or_default();
        let trailing = slice(*a).rsplit(is_not_space).next().unwrap_or_default();
        let leading = slice(*b).split(is_not_space).next().unwrap_or_default();
        line_breaks(&[trailing, slice((a.end, b.start).into()), leading].concat()) < parting_breaks
    };
    let paragraphs = document.sentences.chunk_by(is_one_paragraph);
    paragraphs.filter_map(|sentences| sentences.iter().copied().reduce(Range::union)).collect()
}

fn is_not_space(c: char) -> bool {
    !c.is_whitespace()
}

/// A paragraph separator counts as a blank line.
fn line_breaks(gap: &str) -> usize {
    let breaks = gap.matches(['\n', '\r', '\u{85}', '\u{2028}']).count() - gap.matches("\r\n").count();
    breaks + 2 * gap.matches('\u{2029}').count()
}
