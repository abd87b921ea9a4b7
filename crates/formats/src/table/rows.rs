//! Walks the rows under a header, and refuses those whose cells cannot be told apart for certain.

use std::borrow::Cow;

use goldlens_model::formula;

use super::Row;
use super::cells::{BadRow, Cells, Dialect, MAX_CELLS, filled};
use super::columns::Column;
use super::header::Header;
use crate::Fault;
use crate::fault::excerpt;
use crate::input::{Input, RECORD_BYTES};

/// How far ahead to look for signs of how quotes are used.
const SAMPLE_BYTES: usize = 1 << 20;

/// Tabs and pipes are often written with no quoting at all, so that a text can open with a quote. That is
/// taken to be so where quotes stand bare, and no cell needs them.
pub fn settle_quoting(header: &mut Header, input: &mut Input) -> Result<(), Fault> {
    if matches!(header.dialect.separator, Some(b',' | b';')) {
        return Ok(());
    }
    let mut sample = input.peek(SAMPLE_BYTES)?;
    let mut has_bare_quote = false;
    while !sample.is_empty() {
        let length = match header.dialect.split(sample) {
            Ok(row) if row.needs_quoting => return Ok(()),
            Ok(row) => {
                has_bare_quote |= row.has_bare_quote;
                row.length
            }
            Err(BadRow::Unclosed(_) | BadRow::TooWide) => break,
            Err(BadRow::Stray(_)) => {
                has_bare_quote = true;
                sample.find(['\n', '\r']).map_or(sample.len(), |at| at + 1)
            }
        };
        sample = &sample[length..];
    }
    header.dialect.has_quoting = !has_bare_quote;
    Ok(())
}

/// The next row that holds anything.
pub fn next(header: &Header, input: &mut Input) -> Result<Option<Row>, Fault> {
    let mut wanted = 1;
    loop {
        let line = input.line();
        let text = input.peek(wanted)?;
        if text.is_empty() {
            return Ok(None);
        }
        let message = match header.dialect.split(text) {
            Ok(row) if swallows_row(header, text, &row) => format!(
                "a quote in {} is closed only in what looks like another row; close it on this line, \
                 or use JSONL if these lines are one text",
                first_line(text)
            ),
            Ok(row) => {
                let (length, cells) = (row.length, fit(header, row, line));
                input.consume(length);
                match cells.map_err(|message| Fault::in_document(line, message))? {
                    Some(row) => return Ok(Some(row)),
                    None => wanted = 1,
                }
                continue;
            }
            // Doubling keeps a cell of many lines linear.
            Err(BadRow::Unclosed(_)) if text.len() >= wanted && text.len() < RECORD_BYTES / 2 => {
                wanted = text.len() * 2;
                continue;
            }
            Err(BadRow::Unclosed(at) | BadRow::Stray(at)) => format!(
                "the quotes of {} do not pair up; put the whole cell in quotes, and double each quote inside it",
                first_line(&text[at..])
            ),
            Err(BadRow::TooWide) => {
                format!("the row has more than {MAX_CELLS} cells; put a long text in quotes")
            }
        };
        let length = input.peek_line()?.len();
        input.consume(length);
        return Err(Fault::in_document(line, message));
    }
}

fn first_line(text: &str) -> String {
    excerpt(text.lines().next().unwrap_or_default())
}

/// Two stray quotes on different rows look like one cell of several lines. They are found out by a line
/// inside it that has every column, and an id like this row's.
fn swallows_row(header: &Header, text: &str, row: &Cells) -> bool {
    let columns = &header.columns;
    let Some(text_at) = columns.position(Column::Text).or(columns.position(Column::Mention)) else {
        return false;
    };
    // A program that quotes an id quotes everything, and leaves no quote astray.
    if !row.needs_quoting || columns.is_export || text_at > 0 && text.starts_with('"') {
        return false;
    }
    let id_at = columns.position(Column::Document).unwrap_or(usize::from(text_at == 0));
    let Some(id) = row.values.get(id_at).filter(|id| !id.is_empty()) else { return false };
    let letters = |id: &str| id.replace(char::is_numeric, "");
    let is_row = |cells: &[Cow<str>]| {
        let (other, words) = (&cells[id_at], &cells[text_at]);
        // In prose a space follows a comma.
        let are_names =
            !letters(id).is_empty() && !other.contains(' ') && words.starts_with(char::is_alphanumeric);
        // The last line shares the cells after the text with the row itself.
        !other.is_empty()
            && (id_at < text_at || other != id)
            && (letters(other) == letters(id) || id_at < text_at && are_names)
    };
    let plain = Dialect { has_quoting: false, ..header.dialect };
    let mut inner = text[..row.length].split(['\n', '\r']).skip(1).filter_map(|line| plain.split(line).ok());
    inner.any(|line| line.values.len() >= columns.names.len().max(id_at + 1) && is_row(&line.values))
}

/// `None` for an empty row, or the header again.
fn fit(header: &Header, row: Cells, line: u64) -> Result<Option<Row>, String> {
    let columns = &header.columns;
    let (width, given) = (columns.names.len(), filled(&row.values));
    if given.is_empty() || width > 1 && given.iter().map(|cell| cell.trim()).eq(&columns.names) {
        return Ok(None);
    }
    let text = columns.position(Column::Text);
    if text.is_some_and(|text| row.values.len() <= text) {
        return Err(format!(
            "the row {} ends before the column of texts; put a text that has line breaks in quotes",
            excerpt(&given[0])
        ));
    }
    let cells = given.iter().map(|cell| if columns.is_export { formula::unguarded(cell) } else { cell });
    if given.len() <= width {
        // A text may be nothing but white space.
        let blank = row.values[given.len()..].iter().map(|cell| &**cell);
        return Ok(Some(Row::new(line, cells.chain(blank).take(width))));
    }
    // Where a pipe closes every row, and the text comes last, the text runs up to that pipe.
    let is_closed = header.ends_in_separator && given.len() < row.values.len();
    if header.dialect.separator == Some(b'|') && is_closed && text == Some(width - 1) && !row.needs_quoting {
        let joined = given[width - 1..].join("|");
        return Ok(Some(Row::new(line, cells.take(width - 1).chain([joined.as_str()]))));
    }
    let flaw = format!(
        "the row has {} cells and the header {width}, which leaves {} over; \
         put a cell that holds the separator in quotes",
        given.len(),
        excerpt(&given[given.len() - 1])
    );
    // An id in the first cell is still the id, so only this mention is lost.
    if !columns.is_standoff()
        || columns.position(Column::Document) != Some(0)
        || columns.has(Column::Annotator)
    {
        return Err(flaw);
    }
    let mut flawed = Row::new(line, cells.take(width));
    flawed.flaw = Some(flaw);
    Ok(Some(flawed))
}
