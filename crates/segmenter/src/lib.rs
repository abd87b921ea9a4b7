//! Cuts a text into sentences, tokens and units.
//!
//! The Unicode rules (UAX #29, through ICU) propose the boundaries. This crate adds what they lack: line
//! breaks that only wrap prose, abbreviations, clitics, and annotations that must stay in one piece.

mod graphemes;
mod language;
mod lines;
mod sentences;
mod ties;
mod tokens;
mod units;

use goldlens_model::{Document, IndexedText, Range};

use graphemes::Graphemes;
use language::Language;
pub use units::units;

/// A range of bytes, which never leaves this crate.
type Bytes = std::ops::Range<usize>;

/// Fills in the sentences and the tokens, each where the document has none.
pub fn segment(document: &mut Document) {
    let text = IndexedText::new(&document.text);
    let graphemes = Graphemes::new(&document.text);
    let language = Language::of(document.language.as_deref(), &document.text);
    let range =
        |bytes: Bytes| Range::from((text.offset_of_byte(bytes.start), text.offset_of_byte(bytes.end)));
    if document.sentences.is_empty() {
        let sentences = sentences::find(&graphemes, language).into_iter().map(range).collect();
        document.sentences = ties::keep_whole(sentences, document);
    }
    if document.tokens.is_empty() {
        let mut found = Vec::with_capacity(document.text.len() / 5);
        for sentence in &document.sentences {
            if let Some((start, end)) = text.byte(sentence.start).zip(text.byte(sentence.end)) {
                tokens::find(&graphemes, start..end, language, &mut found);
            }
        }
        document.tokens = found.iter().cloned().map(range).collect();
    }
}

/// Whether a cut at this byte leaves every character whole, as a reader sees it.
pub fn is_grapheme_boundary(text: &str, byte: usize) -> bool {
    graphemes::Graphemes::new(text).is_boundary(byte)
}
