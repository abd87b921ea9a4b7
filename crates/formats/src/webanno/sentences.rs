//! Puts a document's text together from its sentences, and turns UTF-16 offsets into code points.

use goldlens_model::{Document, Offset, Range, limits};

use super::escapes::{Escapes, unescaped};
use super::filler;

/// A row's offsets, in UTF-16 units.
pub type Units = std::ops::Range<usize>;

#[derive(Default)]
pub struct Sentences {
    text: String,
    sentences: Vec<Range>,
    tokens: Vec<Range>,
    /// The sentence at hand. It joins `text` when the next one starts.
    words: String,
    start: Offset,
    /// By unit, the byte and the code point in `words`; empty for ASCII.
    positions: Vec<(u32, u32)>,
    /// The last token's start as the file counts it, and where it was found in `words`, in units.
    given: usize,
    found: Units,
}

/// Where a token is, and whether the file said so.
pub struct Placed {
    pub range: Range,
    pub was_moved: bool,
}

impl Sentences {
    /// Starts a sentence whose first token the file puts at `begin`. Gives whether it could stand there.
    pub fn open(&mut self, words: String, begin: usize) -> Result<bool, String> {
        let untokenised = self.rest().encode_utf16().count();
        let gap = begin.checked_sub(self.given + self.found.len()).filter(|gap| *gap >= untokenised);
        if self.end().index().unwrap_or(0).saturating_add(gap.unwrap_or(0)) > limits::DOCUMENT_CHARS {
            return Err(format!(
                "the offset {begin} lies past {} characters; split the document",
                limits::DOCUMENT_CHARS
            ));
        }
        self.close(gap.unwrap_or(untokenised + 1 + usize::from(untokenised > 0)));
        self.positions.clear();
        if !words.is_ascii() {
            let letters = words.char_indices().chain([(words.len(), ' ')]).zip(0..);
            let units = letters.flat_map(|((byte, letter), index)| {
                std::iter::repeat_n((byte as u32, index), letter.len_utf16())
            });
            self.positions.extend(units);
        }
        (self.words, self.given, self.found) = (words, begin, 0..0);
        self.sentences.push((self.start, self.start).into());
        Ok(gap.is_some())
    }

    /// Moves the sentence at hand to the text, with the `gap` between its last token and the next sentence.
    fn close(&mut self, gap: usize) {
        let (sentence, rest) = self.words.split_at(self.position(self.found.end).map_or(0, |(byte, _)| byte));
        let units = |text: &str| text.encode_utf16().count();
        // Spaces at the end of a line are an editor's, unless they are what the offsets ask for.
        let rest = if gap == units(rest) { rest } else { rest.trim_end_matches(' ') };
        let filler = filler(gap.saturating_sub(units(rest)), self.sentences.is_empty());
        if let Some(last) = self.sentences.last_mut() {
            last.end = last.end + Offset::end_of(rest.trim_end());
        }
        for piece in [sentence, rest, &filler] {
            self.text.push_str(piece);
            self.start = self.start + Offset::end_of(piece);
        }
    }

    fn end(&self) -> Offset {
        self.sentences.last().map_or(Offset::ZERO, |last| last.end)
    }

    fn position(&self, unit: usize) -> Option<(usize, Offset)> {
        let (byte, index) = match self.positions.is_empty() {
            true => (unit <= self.words.len()).then_some((unit, unit))?,
            false => self.positions.get(unit).map(|(byte, index)| (*byte as usize, *index as usize))?,
        };
        Some((byte, self.start + Offset::from_count(index)))
    }

    fn slice(&self, units: &Units) -> Option<(&str, Range)> {
        let ((from, start), (to, end)) = (self.position(units.start)?, self.position(units.end)?);
        Some((self.words.get(from..to)?, Range { start, end }))
    }

    /// Where its offsets say or, failing that, at the sentence's next word. `None` if it is at neither.
    pub fn add_token(&mut self, given: Units, cell: &str) -> Option<Placed> {
        let spellings = || {
            [Escapes::Text, Escapes::Value, Escapes::Java].into_iter().map(|escapes| unescaped(cell, escapes))
        };
        let start = given.start.checked_sub(self.given).map(|step| self.found.start + step);
        let claimed = start.filter(|start| *start >= self.found.end).map(|start| start..start + given.len());
        let claimed = claimed.filter(|units| {
            self.slice(units).is_some_and(|(words, _)| {
                words == cell || words.trim() == cell.trim() || spellings().any(|spelling| spelling == words)
            })
        });
        let was_moved = claimed.is_none();
        self.found = claimed.or_else(|| {
            let rest = &self.words[self.position(self.found.end)?.0..];
            let next = rest.trim_start();
            let start = self.found.end + rest[..rest.len() - next.len()].encode_utf16().count();
            let words = spellings()
                .chain([cell.into()])
                .find(|words| !words.is_empty() && next.starts_with(&**words))?;
            Some(start..start + words.encode_utf16().count())
        })?;
        self.given = given.start;
        let (_, range) = self.slice(&self.found)?;
        self.tokens.extend(Some(range).filter(|range| !range.is_empty()));
        self.sentences.last_mut()?.end = range.end;
        Some(Placed { range, was_moved })
    }

    /// A part of the last token.
    pub fn sub_token(&self, given: Units) -> Option<Range> {
        let start = self.found.start + given.start.checked_sub(self.given)?;
        Some(self.slice(&(start..start + given.len()))?.1)
    }

    /// The words of the sentence at hand that no token has reached.
    pub fn rest(&self) -> &str {
        self.words[self.position(self.found.end).map_or(0, |(byte, _)| byte)..].trim()
    }

    /// Spaces after the last token are text, unless the file's lines are `padded` with them.
    pub fn finish(mut self, padded: bool, document: &mut Document) {
        let rest = self.words.encode_utf16().count().saturating_sub(self.found.end);
        self.close(if padded { 0 } else { rest });
        self.sentences.retain(|range| !range.is_empty());
        (document.text, document.sentences, document.tokens) = (self.text, self.sentences, self.tokens);
    }
}
