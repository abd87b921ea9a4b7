//! Finds a table's header, and with it the separator and the meaning of each column.

use super::cells::{Dialect, filled};
use crate::Fault;
use crate::fault::excerpt;
use crate::input::Input;

/// The header must be within this many lines, and bytes, of the top.
const SEARCHED_LINES: usize = 50;
const SEARCHED_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Column {
    Document,
    Language,
    Partition,
    Text,
    Meta,
    Annotated,
    Start,
    End,
    Mention,
    Label,
    Link,
}

/// In the order of `Column`. The first name is the one that is written; where a header has several, the
/// earliest here wins.
pub const NAMES: [&[&str]; 11] = [
    &["document", "documentid", "docid", "docno", "id", "doc"],
    &["language", "lang"],
    &["partition", "doctype", "genre"],
    &["text", "content", "body", "sentence"],
    &["meta"],
    &["annotated"],
    &["start", "begin", "startoffset"],
    &["end", "endoffset"],
    &["mention", "surface"],
    &["label", "type"],
    &["link", "uri", "url"],
];

pub struct Header {
    pub dialect: Dialect,
    /// Up to the last column that has a name.
    pub names: Vec<String>,
    pub ends_in_separator: bool,
    positions: [Option<usize>; NAMES.len()],
}

impl Header {
    /// Moves past the header, and any title above it.
    pub fn find(input: &mut Input) -> Result<Header, Fault> {
        let top = input.peek(SEARCHED_BYTES)?;
        let declared = match top.trim_start_matches('"').as_bytes() {
            [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, ..] if separator.is_ascii() => {
                Some(*separator)
            }
            _ => None,
        };
        let separators =
            declared.map_or(vec![None, Some(b','), Some(b';'), Some(b'\t'), Some(b'|')], |s| vec![Some(s)]);
        let ends = top.match_indices(['\n', '\r']).filter(|(at, _)| !top[*at..].starts_with("\r\n"));
        let starts = [0].into_iter().chain(ends.map(|(at, _)| at + 1)).take(SEARCHED_LINES);
        let mut headers = starts.filter_map(|start| {
            let candidates =
                separators.iter().filter_map(|&separator| Header::parse(&top[start..], separator));
            let best =
                candidates.min_by_key(|(header, _)| std::cmp::Reverse((header.known(), header.names.len())));
            best.map(|(header, length)| (header, start, length))
        });
        let first = headers.next().ok_or_else(|| no_header(top))?;
        // A title that happens to read "Text" gives way to a fuller header below it.
        let fuller = (first.0.known() == 1).then(|| headers.find(|(header, ..)| header.known() > 1));
        let (header, start, length) = fuller.flatten().unwrap_or(first);
        if header.is_doubtful_under(&top[..start]) {
            return Err(no_header(top));
        }
        input.consume(start);
        header.check_names().map_err(|message| Fault::fatal(input.line(), message))?;
        input.consume(length);
        Ok(header)
    }

    fn parse(text: &str, separator: Option<u8>) -> Option<(Header, usize)> {
        let split = |is_padded| {
            let dialect = Dialect { separator, is_padded, has_quoting: true };
            dialect.split(text).ok().map(|cells| (dialect, cells))
        };
        let (_, plain) = split(false)?;
        let (first, others) = filled(&plain.values).split_first()?;
        let is_padded =
            first.trim() == first && !others.is_empty() && others.iter().all(|n| n.starts_with(' '));
        let (dialect, cells) = split(is_padded)?;
        let names: Vec<String> = filled(&cells.values).iter().map(|name| name.trim().into()).collect();
        let keys: Vec<String> = names.iter().map(|name| key(name)).collect();
        let positions =
            NAMES.map(|known| known.iter().find_map(|name| keys.iter().position(|key| key == name)));
        let header =
            Header { dialect, ends_in_separator: names.len() < cells.values.len(), names, positions };
        header.has(Column::Text).then_some((header, cells.length))
    }

    /// A row of data can hold the word "text" too. The rows above it are then as wide as it is.
    fn is_doubtful_under(&self, above: &str) -> bool {
        let mut rows = above.lines().filter_map(|line| self.dialect.split(line).ok());
        self.known() == 1
            && self.names.len() > 1
            && rows.any(|row| filled(&row.values).len() >= self.names.len())
    }

    fn check_names(&self) -> Result<(), String> {
        let mut seen = std::collections::HashSet::new();
        match self.names.iter().find(|name| !name.is_empty() && !seen.insert(name.to_lowercase())) {
            Some(name) => Err(format!("two columns are named {}; rename one", excerpt(name))),
            None => Ok(()),
        }
    }

    fn known(&self) -> usize {
        self.positions.iter().flatten().count()
    }

    pub fn position(&self, column: Column) -> Option<usize> {
        self.positions[column as usize]
    }

    pub fn has(&self, column: Column) -> bool {
        self.position(column).is_some()
    }

    /// A start and an end alone may be times, as in subtitles.
    pub fn has_mentions(&self) -> bool {
        let describes = [Column::Mention, Column::Label, Column::Link].into_iter().any(|c| self.has(c));
        describes && self.has(Column::Start) && self.has(Column::End)
    }

    /// Whether Goldlens wrote the table, so that its cells are exact and its formulas guarded.
    pub fn is_export(&self) -> bool {
        self.has_mentions() && self.has(Column::Annotated) && self.has(Column::Document)
    }
}

/// "Doc ID", "doc_id" and "docid" are one name.
fn key(name: &str) -> String {
    name.chars()
        .filter(|c| !c.is_whitespace() && !"_-\u{feff}\u{200b}".contains(*c))
        .flat_map(char::to_lowercase)
        .collect()
}

fn no_header(top: &str) -> Fault {
    let Some(first) = top.lines().find(|line| !line.trim().is_empty()) else {
        return Fault::fatal(None, "the file is empty; a table needs a header with a column named text");
    };
    let names = NAMES[Column::Text as usize].join(", ");
    let message = format!(
        "no header names the column of texts (the file starts with {}); give that column one of the names {names}",
        excerpt(first)
    );
    Fault::fatal(1, message)
}
