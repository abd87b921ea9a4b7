//! Reads the sheets of mentions, and then gives each text of the other sheets its own.

use std::collections::BTreeSet;
use std::io::BufReader;

use calamine::{Reader as _, SheetType, SheetVisible, Xlsx};

use super::progress::Progress;
use super::sheet::{self, Workbook};
use crate::fault::excerpt;
use crate::pairing::Marks;
use crate::table::{Reader, Rows, Table};
use crate::unpacking::{ALWAYS_FINE, RATIO, UNPACKED_BYTES};
use crate::{ColumnOutline, Fault, Finding, FindingKind, Outcome, ReadOptions, Record, Source};

const MOST_SHEETS: usize = 1000;

pub struct Book<'a> {
    workbook: Workbook,
    source: &'a Source,
    options: &'a ReadOptions,
}

/// What the top of a sheet shows.
pub struct Sheet {
    name: String,
    pub outline: Vec<ColumnOutline>,
    /// It is in sight, and has the header of a table of texts or of mentions.
    pub is_table: bool,
    is_hidden: bool,
    is_standoff: bool,
    names_annotators: bool,
}

pub fn has_only_mentions(sheets: &[Sheet]) -> bool {
    let mut tables = sheets.iter().filter(|sheet| sheet.is_table).peekable();
    tables.peek().is_some() && tables.all(|sheet| sheet.is_standoff)
}

pub fn damaged(error: impl std::fmt::Display) -> Fault {
    let remedy = "save it again as .xlsx without a password, or as CSV";
    Fault::fatal(None, format!("it cannot be read as an Excel workbook ({error}); {remedy}"))
}

impl<'a> Book<'a> {
    pub fn open(source: &'a Source, options: &'a ReadOptions) -> Result<Book<'a>, Fault> {
        let archive = zip::ZipArchive::new(BufReader::new(source.seekable()?)).map_err(damaged)?;
        let most = source.size().saturating_mul(RATIO).clamp(ALWAYS_FINE, UNPACKED_BYTES);
        if archive.decompressed_size().is_some_and(|size| size > most.into()) {
            let message =
                format!("the workbook unpacks to more than {} MiB; save its sheets as CSV", most >> 20);
            return Err(Fault::fatal(None, message));
        }
        let workbook: Workbook = Xlsx::new(BufReader::new(Progress::of(source)?)).map_err(damaged)?;
        if workbook.sheets_metadata().len() > MOST_SHEETS {
            return Err(Fault::fatal(
                None,
                format!("the workbook has more than {MOST_SHEETS} sheets; split it"),
            ));
        }
        Ok(Book { workbook, source, options })
    }

    pub fn sheets_in_sight(&self) -> Vec<String> {
        let sheets = self.workbook.sheets_metadata().iter();
        let shown = sheets.filter(|it| it.typ == SheetType::WorkSheet && it.visible == SheetVisible::Visible);
        shown.map(|sheet| sheet.name.clone()).collect()
    }

    /// `None` for an empty sheet.
    pub fn table<'b>(&'b mut self, sheet: &str) -> Result<Option<Table<impl Rows + use<'b>>>, Fault> {
        sheet::table(&mut self.workbook, sheet, self.options)
    }

    /// The sheets that hold anything.
    pub fn survey(&mut self) -> Result<Vec<Sheet>, Fault> {
        let mut sheets = Vec::new();
        for about in
            self.workbook.sheets_metadata().to_vec().into_iter().filter(|s| s.typ == SheetType::WorkSheet)
        {
            let Some(table) = sheet::table(&mut self.workbook, &about.name, self.options)? else { continue };
            let is_hidden = about.visible != SheetVisible::Visible;
            sheets.push(Sheet {
                name: about.name,
                outline: table.outline(),
                is_table: !is_hidden && table.columns.could_be_header(),
                is_hidden,
                is_standoff: table.columns.is_standoff(),
                names_annotators: table.names_annotators(),
            });
        }
        Ok(sheets)
    }

    /// `give` says whether to go on.
    pub fn read(&mut self, give: &mut dyn FnMut(Result<Record, Fault>) -> bool) -> Result<(), Fault> {
        let (sheets, options) = (self.survey()?, self.options);
        let (tables, others): (Vec<&Sheet>, Vec<&Sheet>) = sheets.iter().partition(|sheet| sheet.is_table);
        if let (None, Some(sheet)) = (tables.first(), others.iter().find(|sheet| !sheet.is_hidden)) {
            // Its reader says what the header lacks.
            return self.read_sheet(sheet, false, give).map(drop);
        }
        let mut unread: Vec<Finding> = others.into_iter().map(|sheet| self.not_read(sheet)).collect();
        let mut give = |mut record: Result<Record, Fault>| {
            record.iter_mut().for_each(|record| record.findings.append(&mut unread));
            give(record)
        };
        let mut annotators = BTreeSet::new();
        for sheet in tables.iter().filter(|sheet| sheet.names_annotators) {
            let table = sheet::table(&mut self.workbook, &sheet.name, options)?;
            table.into_iter().for_each(|table| table.find_annotators(&mut annotators));
        }
        let has_texts = !has_only_mentions(&sheets);
        let (waiting, passing): (Vec<&Sheet>, Vec<&Sheet>) =
            tables.into_iter().partition(|sheet| sheet.is_standoff && has_texts);
        let mut marks = Marks::default();
        for sheet in waiting.into_iter().filter(|_| options.annotations) {
            marks.cover_all = true;
            let mut keep = |record: Result<Record, Fault>| match record {
                Ok(record) => {
                    marks.add(record);
                    true
                }
                // Whatever was lost, some text would pass for fully annotated without it.
                Err(fault) => {
                    give(Err(Fault { fatal: true, ..fault }));
                    false
                }
            };
            if !self.read_sheet(sheet, true, &mut keep)? {
                return Ok(());
            }
        }
        for sheet in passing {
            let mut complete = |record: Result<Record, Fault>| {
                give(record.and_then(|mut record| {
                    marks.attach(&mut record, options).map_err(|fault| fault.in_file(&record.file))?;
                    Ok(record)
                }))
            };
            if !self.read_sheet(sheet, annotators.len() > 1, &mut complete)? {
                return Ok(());
            }
        }
        marks.without_texts(options).all(|record| give(Ok(record)));
        Ok(())
    }

    /// Whether it was read to its end.
    fn read_sheet(
        &mut self,
        sheet: &Sheet,
        has_versions: bool,
        give: &mut dyn FnMut(Result<Record, Fault>) -> bool,
    ) -> Result<bool, Fault> {
        let file = self.place_of(sheet);
        let Some(table) = sheet::table(&mut self.workbook, &sheet.name, self.options)? else {
            return Ok(true);
        };
        let mut records =
            Reader::new(table, has_versions, self.options).map_err(|fault| fault.in_file(&file))?;
        Ok(records.all(|record| {
            let is_last = matches!(record, Err(Fault { fatal: true, .. }));
            let located = record.map(|record| Record { file: file.clone(), ..record });
            give(located.map_err(|fault| fault.in_file(&file))) && !is_last
        }))
    }

    fn place_of(&self, sheet: &Sheet) -> String {
        format!("{} (sheet {})", self.source.name, sheet.name)
    }

    fn not_read(&self, sheet: &Sheet) -> Finding {
        let reason = match sheet.is_hidden {
            true => "is hidden, and is not read; unhide it",
            false => "has no column of texts or of mentions, and is not read; give its columns their roles",
        };
        let message = format!("the sheet {} {reason}, if it is part of the corpus", excerpt(&sheet.name));
        let finding = Finding::new(FindingKind::NotRead, Outcome::Kept, 1, &sheet.name, &message);
        Finding { file: self.place_of(sheet), ..finding }
    }
}
