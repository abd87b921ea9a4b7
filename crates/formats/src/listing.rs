//! Tables that list things other than texts, with an id and a name in each row. They are found as any table is.

use std::io::Read;

use crate::table::columns::key;
use crate::table::{Row, Rows, Table, table_in};
use crate::xlsx::{Book, damaged};
use crate::{Fault, ReadOptions, Source};

/// The names by which a header is known, in lower case and without spaces or dashes.
pub struct ListingHeader<'a> {
    pub ids: &'a [&'a str],
    pub names: &'a [&'a str],
}

pub struct Listing<'a> {
    /// For messages: the file, and the sheet of a workbook.
    pub place: String,
    /// Of the header. Where no row has the names that it takes, the header is the likeliest row.
    pub line: u64,
    pub titles: Vec<String>,
    /// The titles in lower case and without spaces or dashes.
    pub keys: Vec<String>,
    /// They go on after a fault that is not fatal.
    pub rows: &'a mut dyn Iterator<Item = Result<Row, Fault>>,
}

impl ListingHeader<'_> {
    /// Gives `take` the table of a CSV or TSV file.
    pub fn read_text<T>(
        &self,
        name: &str,
        bytes: Box<dyn Read + Send>,
        encoding: Option<&str>,
        take: impl FnOnce(Listing) -> T,
    ) -> Result<T, Fault> {
        let table = table_in(bytes, &self.options(encoding)).map_err(|fault| fault.in_file(name))?;
        Ok(give(name.into(), table, take))
    }

    /// Gives `take` each sheet that is in sight and holds anything, until it returns false.
    pub fn read_workbook(&self, file: &Source, take: &mut dyn FnMut(Listing) -> bool) -> Result<(), Fault> {
        let options = self.options(None);
        let read = || {
            let mut book = Book::open(file, &options)?;
            for sheet in book.sheets_in_sight() {
                let Some(table) = book.table(&sheet)? else { continue };
                if !give(format!("{} (sheet {sheet})", file.name), table, &mut *take) {
                    break;
                }
            }
            Ok(())
        };
        // The library panics on some damaged workbooks.
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(read));
        outcome
            .unwrap_or_else(|_| Err(damaged("a part of it makes no sense")))
            .map_err(|f| f.in_file(&file.name))
    }

    fn options(&self, encoding: Option<&str>) -> ReadOptions {
        let names = self.names.iter().map(|&name| (name.into(), "text".into()));
        let ids = self.ids.iter().map(|&name| (name.into(), "document".into()));
        ReadOptions {
            columns: names.chain(ids).collect(),
            encoding: encoding.map(String::from),
            ..Default::default()
        }
    }
}

fn give<T>(place: String, mut table: Table<impl Rows>, take: impl FnOnce(Listing) -> T) -> T {
    let (line, titles) = (table.line, table.columns.names.clone());
    let keys = titles.iter().map(|title| key(title)).collect();
    let file = place.clone();
    let mut rows = std::iter::from_fn(|| table.next_row().map_err(|fault| fault.in_file(&file)).transpose());
    take(Listing { place, line, titles, keys, rows: &mut rows })
}
