//! A sheet of texts and a sheet of mentions. Rows wait in temporary files, and no cell is a formula.

use std::io;

use goldlens_model::{Document, IndexedText};
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use super::CONTINUED;
use crate::fault::excerpt;
use crate::losses::{Holds, Losses};
use crate::output::Output;
use crate::table::columns::{Column, OF_MENTIONS_ALONE, OF_TEXT};
use crate::table::write::{HOLDS, links_cell, meta_cell, text_cells};
use crate::writer::{Encoder, mentions};

pub const SHEET_ROWS: u32 = 1_048_576;
/// In UTF-16 units.
const CELL_UNITS: usize = 32_767;

pub struct Sheets {
    workbook: Workbook,
    texts: Series,
    mentions: Series,
    /// Past 4 GiB a sheet needs a kind of archive that not every program opens.
    bytes: usize,
}

/// The sheets of one table: `texts`, `texts 2` and so on.
struct Series {
    name: &'static str,
    header: Vec<&'static str>,
    most_rows: u32,
    sheets: usize,
    /// The place of the last sheet in the workbook, and its next row.
    next: (usize, u32),
}

impl Sheets {
    pub fn new(most_rows: u32) -> Sheets {
        let series = |name, header| Series { name, header, most_rows, sheets: 0, next: (0, most_rows) };
        Sheets {
            workbook: Workbook::new(),
            texts: series("texts", OF_TEXT.map(Column::name).into_iter().chain([CONTINUED]).collect()),
            mentions: series("mentions", OF_MENTIONS_ALONE.map(Column::name).into()),
            bytes: 0,
        }
    }

    fn add(&mut self, document: &Document, meta: &str, losses: &mut Losses) -> Result<(), XlsxError> {
        let (sheet, row) = self.texts.next_row(&mut self.workbook)?;
        let (first, mut rest) = fitting(&document.text);
        let mut cells = text_cells(document, meta);
        cells[Column::Text as usize] = first;
        for (column, cell) in (0..).zip(cells) {
            sheet.write_string(row, column, whole_or_lost(cell, losses))?;
        }
        for column in cells.len() as u16.. {
            let (piece, after) = fitting(rest);
            if piece.is_empty() {
                break;
            }
            sheet.write_string(row, column, piece)?;
            rest = after;
        }
        self.bytes += document.text.len() + meta.len();
        let text = IndexedText::new(&document.text);
        for span in mentions(document).unwrap_or_default() {
            let (sheet, row) = self.mentions.next_row(&mut self.workbook)?;
            // The offsets say it all, so words that do not fit are no loss.
            let words =
                text.slice(span.range()).filter(|words| fitting(words).1.is_empty()).unwrap_or_default();
            sheet.write_string(row, 0, whole_or_lost(&document.id, losses))?;
            sheet.write_number(row, 1, span.start.0)?.write_number(row, 2, span.end.0)?;
            for (column, cell) in (3..).zip([words, &span.label, &links_cell(span)]) {
                sheet.write_string(row, column, whole_or_lost(cell, losses))?;
                self.bytes += cell.len();
            }
        }
        Ok(())
    }
}

impl Series {
    fn add_sheet(&mut self, workbook: &mut Workbook) -> Result<(), XlsxError> {
        self.sheets += 1;
        self.next = (workbook.worksheets().len(), 1);
        let sheet = workbook.add_worksheet_with_constant_memory()?;
        sheet.set_name(if self.sheets == 1 {
            self.name.into()
        } else {
            format!("{} {}", self.name, self.sheets)
        })?;
        sheet.set_freeze_panes(1, 0)?;
        for (column, name) in (0..).zip(&self.header) {
            let width = match *name {
                "text" => 80,
                "mention" | "link" => 40,
                _ => 14,
            };
            sheet.set_column_width(column, width)?;
            sheet.write_string_with_format(0, column, *name, &Format::new().set_bold())?;
        }
        Ok(())
    }

    fn next_row<'a>(&mut self, workbook: &'a mut Workbook) -> Result<(&'a mut Worksheet, u32), XlsxError> {
        if self.next.1 == self.most_rows {
            self.add_sheet(workbook)?;
        }
        self.next.1 += 1;
        Ok((workbook.worksheet_from_index(self.next.0)?, self.next.1 - 1))
    }
}

impl Encoder for Sheets {
    fn holds(&self) -> Holds {
        HOLDS
    }

    fn start(&mut self, _: &mut Output) -> io::Result<()> {
        // The date is fixed, so that the same documents give the same bytes.
        let date = ExcelDateTime::from_ymd(2000, 1, 1).map_err(io::Error::other)?;
        self.workbook.set_properties(&DocProperties::new().set_creation_datetime(&date));
        self.texts.add_sheet(&mut self.workbook).map_err(io::Error::other)?;
        self.mentions.add_sheet(&mut self.workbook).map_err(io::Error::other)
    }

    fn write(&mut self, document: &Document, out: &mut Output) -> io::Result<()> {
        self.add(document, &meta_cell(document)?, &mut out.losses).map_err(|error| {
            io::Error::other(format!(
                "{} does not fit in a workbook ({error}); use CSV",
                excerpt(&document.id)
            ))
        })
    }

    fn finish(&mut self, out: &mut Output) -> io::Result<()> {
        self.workbook.use_zip_large_file(self.bytes > 1 << 29);
        self.workbook.save_to_writer(&mut out.main).map_err(io::Error::other)
    }
}

fn whole_or_lost<'a>(cell: &'a str, losses: &mut Losses) -> &'a str {
    let fits = fitting(cell).1.is_empty();
    losses.add("leaves out a meta, or another value, that does not fit in a cell", usize::from(!fits));
    if fits { cell } else { "" }
}

/// As much as one cell holds, and the rest. A cell also ends between `_x0041` and a control character: that is
/// stored as `_x000D_` or the like, whose first underscore would complete an escape.
fn fitting(text: &str) -> (&str, &str) {
    if text.len() <= CELL_UNITS && !text.contains("_x") {
        return (text, "");
    }
    let is_escaped = |c| matches!(c, '\0'..='\u{8}' | '\u{b}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}');
    let opens_escape = |before: &[u8]| matches!(before.last_chunk::<6>(), Some([b'_', b'x', digits @ ..]) if digits.iter().all(u8::is_ascii_hexdigit));
    let mut units = 0;
    let end = text.char_indices().find(|(at, letter)| {
        units += letter.len_utf16();
        units > CELL_UNITS || is_escaped(*letter) && opens_escape(&text.as_bytes()[..*at])
    });
    text.split_at(end.map_or(text.len(), |(at, _)| at))
}

#[cfg(test)]
mod tests {
    use goldlens_model::{Annotation, DocumentLayer, Range, Span};

    use super::*;
    use crate::{ReadOptions, read};

    #[test]
    fn rows_go_on_in_further_sheets() {
        let (mut sheets, mut out) = (Sheets::new(3), Output::default());
        sheets.start(&mut out).unwrap();
        for id in 0..5 {
            let spans = (0..3).map(|at| Span::new(Range::new(at, at + 1), "X")).collect();
            let layer = DocumentLayer { annotation: Annotation::of_spans(spans), covered: None };
            let layers = [("e".into(), layer)].into();
            let document = Document { id: id.to_string(), text: "abc".into(), layers, ..Document::default() };
            sheets.write(&document, &mut out).unwrap();
        }
        sheets.finish(&mut out).unwrap();
        let options = ReadOptions { layer: "e".into(), annotations: true, ..ReadOptions::default() };
        let records: Vec<_> = read("a.xlsx", &out.main[..], &options).unwrap().map(Result::unwrap).collect();
        let counts = records.iter().map(|record| record.document.layers["e"].annotation.spans.len());
        assert_eq!(counts.collect::<Vec<_>>(), [3; 5]);
        assert_eq!((records[4].file.as_str(), records[4].line), ("a.xlsx (sheet texts 3)", 2));
    }
}
