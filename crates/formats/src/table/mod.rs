//! CSV and TSV: a row for each text, and a row for each mention.
//!
//! `cells` splits one row, `header` finds the header, and `rows` walks the file. The rest serves a workbook's
//! sheets too: `columns` gives the columns their roles, `grid` holds the rows, and `read` gathers documents.

mod cells;
pub(crate) mod columns;
mod grid;
pub(crate) mod header;
mod mention;
mod read;
mod rows;
pub(crate) mod write;

use std::collections::BTreeSet;
use std::io::Read;

pub(crate) use cells::{MAX_CELLS, filled};
pub(crate) use grid::{Row, Rows, Table};
pub(crate) use read::Reader;
pub use write::write_row;

use crate::input::Input;
use crate::reader::Records;
use crate::writer::Encoder;
use crate::{ColumnOutline, Fault, Format, ReadOptions, Source};

pub fn open(source: &Source, options: &ReadOptions) -> Result<Records, Fault> {
    columns::check_roles(&options.columns).map_err(|message| Fault::fatal(None, message))?;
    let table = table_in(Box::new(source.open()?), options)?;
    let mut annotators = BTreeSet::new();
    if table.names_annotators() {
        look_into(source, options)?.find_annotators(&mut annotators);
    }
    Ok(Box::new(Reader::new(table, annotators.len() > 1, options)?))
}

pub fn columns(source: &Source, options: &ReadOptions) -> Vec<ColumnOutline> {
    look_into(source, options).map(|table| table.outline()).unwrap_or_default()
}

/// Whether it is a table of mentions alone.
pub fn is_standoff(source: &Source, options: &ReadOptions) -> bool {
    look_into(source, options).is_ok_and(|table| table.columns.is_standoff())
}

pub(crate) fn encoder(format: Format, as_files: bool) -> Box<dyn Encoder> {
    let (separator, files) = match format {
        Format::Csv => (b',', ["texts.csv", "mentions.csv"]),
        _ => (b'\t', ["texts.tsv", "mentions.tsv"]),
    };
    Box::new(write::Tables { separator, files: as_files.then_some(files) })
}

/// What is read of it does not count as progress.
fn look_into(source: &Source, options: &ReadOptions) -> Result<Table<impl Rows + use<>>, Fault> {
    table_in(Box::new(source.seekable()?), options)
}

pub(crate) fn table_in(
    bytes: Box<dyn Read + Send>,
    options: &ReadOptions,
) -> Result<Table<impl Rows + use<>>, Fault> {
    let mut input = Input::new(bytes, options.encoding.as_deref())?;
    let mut header = header::Header::find(&mut input, options)?;
    rows::settle_quoting(&mut header, &mut input)?;
    let (columns, line) = (header.columns.clone(), header.line);
    Ok(Table::new(columns, line, std::iter::from_fn(move || rows::next(&header, &mut input).transpose())))
}
