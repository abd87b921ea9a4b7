//! Finds a table's header, and with it the separator.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::cells::{Dialect, filled};
use super::columns::{Column, Columns};
use crate::fault::excerpt;
use crate::input::Input;
use crate::{Fault, ReadOptions};

/// The header must be within this many lines, and bytes, of the top.
pub const SEARCHED_LINES: usize = 50;
const SEARCHED_BYTES: usize = 256 << 10;
const SEPARATORS: [u8; 4] = *b",;\t|";

pub struct Header {
    pub dialect: Dialect,
    pub columns: Columns,
    pub ends_in_separator: bool,
    pub line: u64,
}

impl Header {
    /// Moves past the header, and any title above it. Where no row has the names that it takes, the header is
    /// the likeliest row, and `Table::check` refuses it.
    pub fn find(input: &mut Input, options: &ReadOptions) -> Result<Header, Fault> {
        let top = input.peek(SEARCHED_BYTES)?;
        let declared = match top.trim_start_matches('"').as_bytes() {
            [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, ..] if separator.is_ascii() => {
                Some(*separator)
            }
            _ => None,
        };
        let separators: Vec<Option<u8>> = declared
            .map_or([None].into_iter().chain(SEPARATORS.map(Some)).collect(), |only| vec![Some(only)]);
        let ends = top.match_indices(['\n', '\r']).filter(|(at, _)| !top[*at..].starts_with("\r\n"));
        let starts = [0].into_iter().chain(ends.map(|(at, _)| at + 1)).take(SEARCHED_LINES);
        let starts: Vec<usize> = starts.skip(usize::from(declared.is_some())).collect();
        let parse = |start: usize, separator| {
            Header::parse(&top[start..], separator, options).map(|(header, length)| (header, start, length))
        };
        let named = starts.iter().filter_map(|start| {
            let candidates = separators.iter().filter_map(|separator| parse(*start, *separator));
            candidates
                .filter(|(header, ..)| header.columns.could_be_header())
                .min_by_key(|(header, ..)| Reverse((header.columns.known(), header.columns.names.len())))
        });
        let named = fullest(named, |(header, ..)| &header.columns)
            .filter(|(header, start, _)| !header.is_doubtful_under(&top[..*start]));
        let likeliest = || {
            let by_separator = separators.iter().filter_map(|separator| {
                let rows: Vec<_> = starts.iter().filter_map(|start| parse(*start, *separator)).collect();
                let (width, count) = usual_width(rows.iter().map(|(header, ..)| header.columns.names.len()))?;
                let first = rows.into_iter().find(|(header, ..)| header.columns.names.len() >= width)?;
                Some(((width > 1, count, width), first)).filter(|(_, row)| !row.0.columns.could_be_header())
            });
            by_separator.min_by_key(|(fit, _)| Reverse(*fit)).map(|(_, row)| row)
        };
        let (header, start, length) = named.or_else(likeliest).ok_or_else(|| match top.trim() {
            "" => Fault::fatal(None, "the file is empty; a table needs a header with a column named text"),
            top => Fault::fatal(1, no_header(top.lines().next().unwrap_or_default())),
        })?;
        input.consume(start);
        let line = input.line();
        input.consume(length);
        Ok(Header { line, ..header })
    }

    fn parse(text: &str, separator: Option<u8>, options: &ReadOptions) -> Option<(Header, usize)> {
        let split = |is_padded| {
            let dialect = Dialect { separator, is_padded, has_quoting: true };
            dialect.split(text).ok().map(|cells| (dialect, cells))
        };
        let (_, plain) = split(false)?;
        let (first, others) = filled(&plain.values).split_first()?;
        let is_padded =
            first.trim() == first && !others.is_empty() && others.iter().all(|n| n.starts_with(' '));
        let (dialect, cells) = split(is_padded)?;
        let columns = Columns::of(filled(&cells.values), &options.columns);
        let ends_in_separator = columns.names.len() < cells.values.len();
        Some((Header { dialect, columns, ends_in_separator, line: 0 }, cells.length))
    }

    fn is_doubtful_under(&self, above: &str) -> bool {
        let rows = above.lines().filter_map(|line| self.dialect.split(line).ok());
        is_doubtful(&self.columns, rows.map(|row| filled(&row.values).len()))
    }
}

/// The first of the rows that could be the header. A title that happens to read "Text" gives way to a fuller
/// one below it.
pub fn fullest<T>(mut rows: impl Iterator<Item = T>, columns: impl Fn(&T) -> &Columns) -> Option<T> {
    let first = rows.next()?;
    let fuller = (columns(&first).known() == 1).then(|| rows.find(|row| columns(row).known() > 1));
    fuller.flatten().or(Some(first))
}

/// A row of data can hold the word "text" too. The rows above it are then as wide as it is.
pub fn is_doubtful(columns: &Columns, mut widths_above: impl Iterator<Item = usize>) -> bool {
    columns.known() == 1 && columns.names.len() > 1 && widths_above.any(|width| width >= columns.names.len())
}

/// The commonest of the widths, and how many rows have it.
pub fn usual_width(widths: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
    let mut counts = BTreeMap::new();
    widths.for_each(|width| *counts.entry(width).or_insert(0) += 1);
    counts.into_iter().max_by_key(|(_, count)| *count)
}

pub fn no_header(first_row: &str) -> String {
    format!(
        "no header names the column of texts (the table starts with {}); give that column the role text, or one \
         of the names {}. A table of mentions needs the columns document and mention",
        excerpt(first_row),
        Column::Text.names().join(", ")
    )
}
