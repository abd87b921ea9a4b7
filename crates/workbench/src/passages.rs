//! A document's text, tokens and sentences are stored in passages of a fixed length, so that reading a unit
//! costs the same in a tweet as in a novel.

use goldlens_model::{Document, IndexedText, Offset, Range};

use crate::Result;
use crate::db::{Source, Tx, from_columns, query};

/// Code points in a passage, and also the most passages in a document. The queries rely on it.
pub(crate) const LENGTH: i32 = 4096;

#[derive(Clone, Debug)]
pub(crate) struct Passage {
    pub id: i64,
    pub text: String,
    pub tokens: Vec<u8>,
    pub sentences: Vec<u8>,
}
from_columns!(Passage { id, text, tokens, sentences });

/// Consecutive passages, joined.
#[derive(Clone, Debug, Default)]
pub(crate) struct Excerpt {
    pub start: Offset,
    pub text: String,
    pub tokens: Vec<Range>,
    pub sentences: Vec<Range>,
}

pub(crate) fn passage_id(document: i64, offset: Offset) -> i64 {
    document * i64::from(LENGTH) + i64::from(offset.0 / LENGTH)
}

pub(crate) fn document_of(passage: i64) -> i64 {
    passage / i64::from(LENGTH)
}

/// The ids count from 0; add `passage_id(document, 0)`. A range goes with the passage that it starts in.
pub(crate) fn split(document: &Document, text: &IndexedText) -> Vec<Passage> {
    cut(text, &document.tokens, &document.sentences)
}

/// `text` starts where a passage does.
fn cut(text: &IndexedText, tokens: &[Range], sentences: &[Range]) -> Vec<Passage> {
    let (first, length) = (text.range().start.0, text.range().end.0);
    let passage = |start: i32| {
        let range = Range::new(start, length.min(start + LENGTH));
        let packed = |ranges: &[Range]| {
            let from = |offset: Offset| ranges.partition_point(|range| range.start < offset);
            pack(&ranges[from(range.start)..from(range.end)], range.start)
        };
        Passage {
            id: passage_id(0, range.start),
            text: text.slice(range).unwrap_or_default().into(),
            tokens: packed(tokens),
            sentences: packed(sentences),
        }
    };
    (first..length.max(1)).step_by(LENGTH as usize).map(passage).collect()
}

impl Excerpt {
    /// The passages that hold `range`. `at_hand` saves the query where it is the only one.
    pub async fn read(
        source: &mut impl Source,
        document: i64,
        range: Range,
        at_hand: &Passage,
    ) -> Result<Excerpt> {
        let (first, last) = (passage_id(document, range.start), passage_id(document, range.end - Offset(1)));
        if (first, last) == (at_hand.id, at_hand.id) {
            return Ok(Excerpt::join([at_hand]));
        }
        let passages = query!(
            "SELECT id, text, tokens, sentences FROM passage WHERE id BETWEEN $1 AND $2 ORDER BY id",
            first,
            last
        );
        Ok(Excerpt::join(&passages.all::<Passage>(source).await?))
    }

    pub fn join<'a>(passages: impl IntoIterator<Item = &'a Passage>) -> Excerpt {
        let mut excerpt = Excerpt::default();
        for (position, passage) in passages.into_iter().enumerate() {
            let start = Offset((passage.id % i64::from(LENGTH)) as i32 * LENGTH);
            if position == 0 {
                excerpt.start = start;
            }
            excerpt.text.push_str(&passage.text);
            unpack(&passage.tokens, start, &mut excerpt.tokens);
            unpack(&passage.sentences, start, &mut excerpt.sentences);
        }
        excerpt
    }

    /// Stores its tokens and sentences. The text never changes.
    pub fn save_breaks(&self, tx: &mut Tx, document: i64) {
        for passage in cut(&self.indexed(), &self.tokens, &self.sentences) {
            let id = passage_id(document, Offset::ZERO) + passage.id;
            tx.stage(query!(
                "UPDATE passage SET tokens = $2, sentences = $3 WHERE id = $1",
                id,
                passage.tokens,
                passage.sentences
            ));
        }
    }

    pub fn indexed(&self) -> IndexedText<'_> {
        IndexedText::starting_at(&self.text, self.start)
    }
}

/// Each boundary as its distance from the one before, in LEB128: about two bytes a token.
fn pack(ranges: &[Range], from: Offset) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(ranges.len() * 2);
    let mut previous = from;
    for boundary in ranges.iter().flat_map(|range| [range.start, range.end]) {
        let mut distance = (boundary - previous).0.unsigned_abs();
        while distance >= 0x80 {
            bytes.push(distance as u8 | 0x80);
            distance >>= 7;
        }
        bytes.push(distance as u8);
        previous = boundary;
    }
    bytes
}

fn unpack(bytes: &[u8], from: Offset, ranges: &mut Vec<Range>) {
    let mut position = from;
    let mut boundaries = bytes.split_inclusive(|byte| *byte < 0x80).map(|number| {
        position =
            position + Offset(number.iter().rev().fold(0, |sum, byte| sum << 7 | i32::from(byte & 0x7f)));
        position
    });
    while let (Some(start), Some(end)) = (boundaries.next(), boundaries.next()) {
        ranges.push(Range { start, end });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_document_comes_back_whole() {
        let text = "🎉 Oslo\r\n".repeat(1500);
        let tokens: Vec<Range> = (0..1500).map(|n| Range::new(n * 8 + 2, n * 8 + 6)).collect();
        let sentences = vec![Range::new(0, 9000), Range::new(9500, 12000)];
        let document = Document { text, tokens, sentences, ..Document::default() };

        let passages = split(&document, &IndexedText::new(&document.text));
        let whole = Excerpt::join(&passages);

        assert_eq!(passages.len(), 3);
        assert_eq!(
            (whole.text, whole.tokens, whole.sentences),
            (document.text, document.tokens, document.sentences)
        );
        assert_eq!(Excerpt::join(&passages[1..]).indexed().slice(Range::new(4098, 4102)), Some("Oslo"));
    }
}
