//! Offsets count Unicode code points. Bytes and UTF-16 units are converted here, at the edge.

use std::fmt;
use std::ops::{Add, Neg, Sub};

use serde::{Deserialize, Serialize};

/// A position in code points. Negative in a task means the context before its text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(transparent)]
pub struct Offset(pub i32);

impl Offset {
    pub const ZERO: Offset = Offset(0);

    /// The offset of the end of `text`.
    pub fn end_of(text: &str) -> Offset {
        Offset::from_count(text.chars().count())
    }

    pub fn from_count(code_points: usize) -> Offset {
        Offset(i32::try_from(code_points).unwrap_or(i32::MAX))
    }

    /// The offset as an index; `None` when it is negative.
    pub fn index(self) -> Option<usize> {
        usize::try_from(self.0).ok()
    }
}

// Saturating, so that an absurd offset from outside fails validation rather than wraps into range.
impl Add for Offset {
    type Output = Offset;
    fn add(self, other: Offset) -> Offset {
        Offset(self.0.saturating_add(other.0))
    }
}

impl Sub for Offset {
    type Output = Offset;
    fn sub(self, other: Offset) -> Offset {
        Offset(self.0.saturating_sub(other.0))
    }
}

impl Neg for Offset {
    type Output = Offset;
    fn neg(self) -> Offset {
        Offset::ZERO - self
    }
}

impl fmt::Display for Offset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A half-open range of code points, written `[start, end]` in JSON.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "(Offset, Offset)", into = "(Offset, Offset)")]
pub struct Range {
    pub start: Offset,
    pub end: Offset,
}

impl Range {
    pub const fn new(start: i32, end: i32) -> Range {
        Range { start: Offset(start), end: Offset(end) }
    }

    pub fn of(text: &str) -> Range {
        Range { start: Offset::ZERO, end: Offset::end_of(text) }
    }

    pub fn len(self) -> usize {
        (self.end - self.start).index().unwrap_or(0)
    }

    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    pub fn contains(self, other: Range) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn overlaps(self, other: Range) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// The smallest range that holds both.
    pub fn union(self, other: Range) -> Range {
        Range { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn shifted(self, by: Offset) -> Range {
        Range { start: self.start + by, end: self.end + by }
    }

    /// Sorts left to right, a range before those inside it.
    pub fn reading_order(self) -> (Offset, Offset) {
        (self.start, -self.end)
    }
}

impl From<(Offset, Offset)> for Range {
    fn from((start, end): (Offset, Offset)) -> Range {
        Range { start, end }
    }
}

impl From<Range> for (Offset, Offset) {
    fn from(range: Range) -> (Offset, Offset) {
        (range.start, range.end)
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.start, self.end)
    }
}

#[cfg(feature = "openapi")]
impl utoipa::PartialSchema for Range {
    fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
        utoipa::openapi::ArrayBuilder::new()
            .items(i32::schema())
            .min_items(Some(2))
            .max_items(Some(2))
            .description(Some("[start, end] in code points, half-open"))
            .into()
    }
}

#[cfg(feature = "openapi")]
impl utoipa::ToSchema for Range {}

/// A text that can be sliced by offsets in constant time.
#[derive(Clone, Debug)]
pub struct IndexedText<'a> {
    text: &'a str,
    range: Range,
    /// The byte position of every `STRIDE`th code point; empty for ASCII, where the two coincide.
    checkpoints: Vec<usize>,
    /// The lowest byte of each code point's position, which tells how far it lies after its checkpoint.
    low_bytes: Vec<u8>,
}

const STRIDE: usize = 32;

/// The first position from `from` on that has this lowest byte.
fn next_with(from: usize, low: u8) -> usize {
    from + usize::from(low.wrapping_sub(from as u8))
}

impl<'a> IndexedText<'a> {
    pub fn new(text: &'a str) -> IndexedText<'a> {
        IndexedText::starting_at(text, Offset::ZERO)
    }

    /// An excerpt whose first character has the offset `start`.
    pub fn starting_at(text: &'a str, start: Offset) -> IndexedText<'a> {
        let (mut count, mut checkpoints, mut low_bytes) = (text.len(), Vec::new(), Vec::new());
        if !text.is_ascii() {
            (count, low_bytes) = (0, vec![0; text.chars().count() + 1]);
            for (at, byte) in text.bytes().enumerate() {
                low_bytes[count] = at as u8;
                count += usize::from(byte & 0xc0 != 0x80);
            }
            let mut at = 0;
            for &low in low_bytes[..count].iter().step_by(STRIDE) {
                at = next_with(at, low);
                checkpoints.push(at);
            }
        }
        let range = Range { start, end: start + Offset::from_count(count) };
        IndexedText { text, range, checkpoints, low_bytes }
    }

    pub fn as_str(&self) -> &'a str {
        self.text
    }

    pub fn range(&self) -> Range {
        self.range
    }

    /// `None` when the range is reversed or leaves the text.
    #[inline]
    pub fn slice(&self, range: Range) -> Option<&'a str> {
        self.text.get(self.byte(range.start)?..self.byte(range.end)?)
    }

    #[inline]
    pub fn byte(&self, offset: Offset) -> Option<usize> {
        if offset == self.range.end {
            return Some(self.text.len());
        }
        let index = (offset - self.range.start).index().filter(|_| offset < self.range.end)?;
        if self.checkpoints.is_empty() {
            return Some(index);
        }
        Some(next_with(self.checkpoints[index / STRIDE], self.low_bytes[index]))
    }

    /// The offset of a byte position, which must be a character boundary of the text.
    pub fn offset_of_byte(&self, byte: usize) -> Offset {
        let count = match self.checkpoints.partition_point(|&at| at <= byte).checked_sub(1) {
            None => byte,
            Some(block) => block * STRIDE + self.text[self.checkpoints[block]..byte].chars().count(),
        };
        self.range.start + Offset::from_count(count)
    }

    /// The offset of a position in UTF-16 units, as browsers count. Inside a pair it rounds up.
    pub fn offset_of_utf16(&self, units: usize) -> Offset {
        let mut seen = 0;
        let before = self.text.chars().take_while(|c| {
            let starts_before = seen < units;
            seen += c.len_utf16();
            starts_before
        });
        self.range.start + Offset::from_count(before.count())
    }

    pub fn utf16(&self, offset: Offset) -> Option<usize> {
        Some(self.text[..self.byte(offset)?].encode_utf16().count())
    }
}
