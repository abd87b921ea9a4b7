//! The pieces of one line: its cells, a tag, a comment.

use super::{DOCUMENT_MARK, is_gap};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tag<'a> {
    Outside,
    /// A tag that does not open still starts a mention where none with its label is open.
    Within {
        label: &'a str,
        opens: bool,
        closes: bool,
    },
}

impl Tag<'_> {
    pub fn parse(cell: &str) -> Option<Tag<'_>> {
        let label = match cell.as_bytes() {
            b"O" => return Some(Tag::Outside),
            b"B" | b"I" | b"E" | b"S" => "",
            [_, b'-' | b'_', _, ..] => &cell[2..],
            _ => return None,
        };
        let (opens, closes) = match cell.as_bytes()[0] {
            b'B' => (true, false),
            b'I' | b'M' => (false, false),
            b'E' | b'L' => (false, true),
            b'S' | b'U' => (true, true),
            _ => return None,
        };
        Some(Tag::Within { label, opens, closes })
    }
}

/// A line with a tab is split at tabs, so that a token may hold a space; any other at runs of spaces.
pub fn cells(line: &str) -> impl Iterator<Item = &str> {
    let line = line.trim_end_matches(is_gap);
    let separator = if line.bytes().any(|byte| byte == b'\t') { b'\t' } else { b' ' };
    let mut start = 0;
    std::iter::from_fn(move || {
        while start < line.len() {
            let (from, rest) = (start, &line.as_bytes()[start..]);
            let length = rest.iter().position(|byte| *byte == separator).unwrap_or(rest.len());
            start += length + 1;
            // Separators may be repeated to line the columns up, but a tab at the start follows a blank token.
            if length > 0 || (from == 0 && separator == b'\t') {
                return Some(line[from..from + length].trim_matches(is_gap));
            }
        }
        None
    })
}

/// The token, the tag and the length of a first line that holds just those two, and needs no closer look.
pub fn plain_row(text: &str) -> Option<(&str, Tag<'_>, usize)> {
    let bytes = text.as_bytes();
    let gap = bytes.iter().position(|byte| *byte <= b' ')?;
    let end = gap + 1 + bytes[gap + 1..].iter().position(|byte| !byte.is_ascii_graphic())?;
    let length = match bytes[end..] {
        [b'\n', ..] => end + 1,
        [b'\r', b'\n', ..] => end + 2,
        _ => return None,
    };
    let token = &text[..gap];
    let is_plain = matches!(bytes[gap], b'\t' | b' ')
        && token.starts_with(|first| !matches!(first, '#' | '"' | '-') && !is_gap(first))
        && !token.ends_with(is_gap);
    Some((token, Tag::parse(&text[gap + 1..end]).filter(|_| is_plain)?, length))
}

pub fn is_document_mark(line: &str) -> bool {
    line.strip_prefix(DOCUMENT_MARK).is_some_and(|rest| rest.chars().next().is_none_or(is_gap))
}

/// The key and the value of `# key = value`.
pub fn setting(line: &str) -> Option<(&str, &str)> {
    let comment = line.strip_prefix('#')?;
    let (key, value) = comment.split_once('=').unwrap_or((comment, ""));
    let key = Some(key).filter(|key| !key.trim_end().contains('\t'))?.trim();
    let is_known = matches!(key, "newdoc" | "newdoc id" | "newdoc_id" | "newpar");
    let is_spaced = comment.starts_with(' ') && comment.contains(" = ");
    (is_known || (is_spaced && !key.is_empty())).then(|| (key, value.trim_matches(is_gap)))
}

pub fn opens_document(line: &str) -> bool {
    is_document_mark(line) || setting(line).is_some_and(|(key, _)| key.starts_with("newdoc"))
}

/// Whether an index is like CoNLL-U's 1-2 or 1.1, whose rows are not tokens of the text. 1.0 is just 1.
pub fn is_beside_tokens(index: &str) -> bool {
    index.split_once(['-', '.']).is_some_and(|(first, second)| {
        let (first, second) = (first.parse::<u32>(), second.parse::<u32>());
        first.is_ok() && second.is_ok_and(|second| second > 0)
    })
}

/// A spreadsheet saves `"` as `""""`, and may save `,` as `","`.
pub fn unquoted(cell: &str) -> Option<String> {
    let inner = cell.strip_prefix('"')?.strip_suffix('"')?;
    let is_quoted = inner.contains(['"', ',', ';']) && !inner.replace("\"\"", "").contains('"');
    is_quoted.then(|| inner.replace("\"\"", "\""))
}
