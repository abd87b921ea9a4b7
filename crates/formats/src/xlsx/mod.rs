//! Excel workbooks. Each sheet is a table, read by the rules of `table`.
//!
//! `sheet` turns cells into rows, `read` joins the sheets, and `write` makes a workbook.

mod progress;
mod read;
mod sheet;
mod write;

use std::collections::HashSet;
use std::sync::mpsc::sync_channel;

pub(crate) use self::read::{Book, damaged};
use crate::reader::Records;
use crate::source::unreadable;
use crate::table::columns::check_roles;
use crate::writer::Encoder;
use crate::{ColumnOutline, Fault, ReadOptions, Source};

/// This column, and those without a name after it, hold what does not fit in the cell of the text.
const CONTINUED: &str = "text_continued";
const RECORDS_AHEAD: usize = 16;

pub fn open(source: &Source, options: &ReadOptions) -> Result<Records, Fault> {
    check_roles(&options.columns).map_err(|message| Fault::fatal(None, message))?;
    let (source, options) = (source.clone(), options.clone());
    let (sender, records) = sync_channel(RECORDS_AHEAD);
    // The cells borrow from their workbook, so both stay on a thread, which ends when nobody listens.
    let reading = std::thread::Builder::new().spawn(move || {
        let mut book = read::Book::open(&source, &options)?;
        book.read(&mut |record| sender.send(record).is_ok())
    });
    let reading = reading.map_err(unreadable)?;
    let ending = std::iter::once_with(|| {
        reading.join().unwrap_or_else(|_| Err(read::damaged("a part of it makes no sense")))
    });
    Ok(Box::new(records.into_iter().chain(ending.filter_map(Result::err).map(Err))))
}

pub(crate) fn encoder() -> Box<dyn Encoder> {
    Box::new(write::Sheets::new(write::SHEET_ROWS))
}

/// Those of all sheets that are read, or else of all that hold anything.
pub fn columns(source: &Source, options: &ReadOptions) -> Vec<ColumnOutline> {
    let sheets = survey(source, options);
    let has_table = sheets.iter().any(|sheet| sheet.is_table);
    let mut seen = HashSet::new();
    let shown = sheets.into_iter().filter(|sheet| sheet.is_table || !has_table);
    shown.flat_map(|sheet| sheet.outline).filter(|column| seen.insert(column.name.clone())).collect()
}

/// Whether it has mentions, and no texts.
pub fn is_standoff(source: &Source, options: &ReadOptions) -> bool {
    read::has_only_mentions(&survey(source, options))
}

/// Nothing where the workbook is damaged, which `open` then reports.
fn survey(source: &Source, options: &ReadOptions) -> Vec<read::Sheet> {
    let survey = std::panic::AssertUnwindSafe(|| read::Book::open(source, options)?.survey());
    std::panic::catch_unwind(survey).ok().and_then(Result::ok).unwrap_or_default()
}
