//! Splits one row into cells.
//!
//! CSV libraries read past a misplaced quote, and so swallow rows or drop the quotes of a title. This
//! stops at it, and reports what the quotes it saw say about the program that wrote them.

use std::borrow::Cow;

#[derive(Clone, Copy)]
pub struct Dialect {
    /// `None` in a table of one column.
    pub separator: Option<u8>,
    /// Whether a space follows each separator, as in "id, text".
    pub is_padded: bool,
    /// Whether quotes enclose cells, as in RFC 4180. Otherwise they are part of the text.
    pub has_quoting: bool,
}

pub struct Cells<'a> {
    pub values: Vec<Cow<'a, str>>,
    /// Bytes, with the line end.
    pub length: usize,
    /// A quoted cell holds a separator, a quote or a line break.
    pub needs_quoting: bool,
    /// An unquoted cell holds a quote, which no program that quotes would write.
    pub has_bare_quote: bool,
}

pub enum BadRow {
    /// The text ends inside the cell that opens at this byte.
    Unclosed(usize),
    /// The cell that opens at this byte goes on after its closing quote.
    Stray(usize),
    TooWide,
}

impl Dialect {
    /// The first row of `text`.
    pub fn split(self, text: &str) -> Result<Cells<'_>, BadRow> {
        let mut row = Cells { values: Vec::new(), length: 0, needs_quoting: false, has_bare_quote: false };
        let mut start = 0;
        while row.values.len() < MAX_CELLS {
            let end = if self.has_quoting && text[start..].starts_with('"') {
                let close = closing_quote(text, start + 1).ok_or(BadRow::Unclosed(start))?;
                let end = self.cell_end(text, close + 1);
                if !text[close + 1..end].trim().is_empty() {
                    return Err(BadRow::Stray(start));
                }
                let inner = &text[start + 1..close];
                let has_quote = inner.contains('"');
                row.needs_quoting |= has_quote || self.cell_end(inner, 0) < inner.len();
                row.values.push(if has_quote { inner.replace("\"\"", "\"").into() } else { inner.into() });
                end
            } else {
                let end = self.cell_end(text, start);
                row.has_bare_quote |= text[start..end].contains('"');
                row.values.push(text[start..end].into());
                end
            };
            row.length = match text.as_bytes()[end..] {
                [] => end,
                [b'\r', b'\n', ..] => end + 2,
                [b'\r' | b'\n', ..] => end + 1,
                _ => {
                    start = end + 1 + usize::from(self.is_padded && text[end + 1..].starts_with(' '));
                    continue;
                }
            };
            return Ok(row);
        }
        Err(BadRow::TooWide)
    }

    fn cell_end(self, text: &str, start: usize) -> usize {
        let found = memchr::memchr3(self.separator.unwrap_or(b'\n'), b'\n', b'\r', &text.as_bytes()[start..]);
        found.map_or(text.len(), |at| start + at)
    }
}

/// As many columns as a spreadsheet has.
pub const MAX_CELLS: usize = 16_384;

fn closing_quote(text: &str, mut from: usize) -> Option<usize> {
    loop {
        let at = from + text[from..].find('"')?;
        if !text[at + 1..].starts_with('"') {
            return Some(at);
        }
        from = at + 2;
    }
}

/// The cells up to the last that holds anything.
pub fn filled<S: AsRef<str>>(cells: &[S]) -> &[S] {
    &cells[..cells.iter().rposition(|cell| !cell.as_ref().trim().is_empty()).map_or(0, |last| last + 1)]
}
