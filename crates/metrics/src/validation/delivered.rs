//! A document as it came, with what its file tells beyond the model.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use goldlens_model::{Document, Offset, Range};

use super::Place;

/// Its `document` has sentences and tokens, whether from the file or not.
#[derive(Clone, Debug, Default)]
pub struct Delivered {
    pub document: Document,
    pub file: String,
    pub line: Option<u64>,
    /// By layer, the line of each span. Empty where the format has none.
    pub span_lines: BTreeMap<String, Vec<u64>>,
    /// One for each sentence, or none.
    pub sentence_lines: Vec<u64>,
    /// One for each sentence, or none.
    pub sentence_ids: Vec<Option<String>>,
    pub marks: Marks,
}

/// What the file itself says. Nobody is blamed for what a reader has filled in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    pub documents: bool,
    pub ids: bool,
    pub sentences: bool,
    pub tokens: bool,
    /// The text has its white space exactly.
    pub spacing: bool,
}

impl Delivered {
    pub fn place(&self) -> Place {
        Place {
            partition: self.document.partition.clone(),
            file: self.file.clone(),
            line: self.line,
            document: Some(self.document.id.clone()),
            ..Place::default()
        }
    }

    pub(super) fn place_at(&self, offset: Offset, line: Option<u64>) -> Place {
        let sentences = &self.document.sentences;
        let sentence = sentences.partition_point(|sentence| sentence.start <= offset).saturating_sub(1);
        Place {
            line: line.or(self.sentence_lines.get(sentence).copied()).or(self.line),
            sentence: (!sentences.is_empty()).then_some(sentence + 1),
            sentence_id: self.sentence_ids.get(sentence).cloned().flatten(),
            offset: Some(offset),
            ..self.place()
        }
    }
}

/// A text without its white space, which formats keep in different ways.
pub(super) fn letters(text: &str) -> String {
    let mut letters = String::with_capacity(text.len());
    letters.extend(text.split_whitespace());
    letters
}

pub(super) fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The tokens that start in the range.
pub(super) fn tokens_in(tokens: &[Range], range: Range) -> &[Range] {
    let from = |offset| tokens.partition_point(|token| token.start < offset);
    &tokens[from(range.start)..from(range.end.max(range.start))]
}
