//! Gathers the lines of each document, and makes its text, its layers and what is kept.

use goldlens_model::{Document, LayerKind, Offset, Range};

use super::sheet::{Row, Sheet};
use super::{BLANKS, FRAMESET, KEPT, LEMMA, NAMES, NOT_ANNOTATED, TAG, WORD_SENSE};
use super::{brackets, chains, document_id, is_blank, mark};
use crate::fault::excerpt;
use crate::input::{Input, RECORD_BYTES};
use crate::reader::Parser;
use crate::token_grid::covered_without;
use crate::{Fault, FindingKind, Outcome, ReadOptions, Record};

/// Stands for a word that the file does not give.
const NO_WORD: &str = "_";

pub(super) struct Reader {
    options: ReadOptions,
    /// Those of the document at hand.
    lines: String,
    has_noted_words: bool,
    has_noted_columns: bool,
}

impl Parser for Reader {
    fn next(&mut self, input: &mut Input) -> Result<Option<Record>, Fault> {
        let Some(name) = opening(input)? else { return Ok(None) };
        let first_line = input.line();
        let is_closed = self.gather(input)?;
        let mut record =
            Record::new(Document { id: document_id(&name), ..Document::default() }, first_line - 1);
        let lines = std::mem::take(&mut self.lines);
        let outcome = self.fill(&mut record, Sheet::new(&lines, first_line), name);
        self.lines = lines;
        if !is_closed {
            let message =
                "the document has no #end document, and may be cut short; add that line after its last word";
            record.note(FindingKind::Unreadable, Outcome::Kept, record.line, "", message);
        }
        outcome.map(|()| Some(record))
    }
}

/// Moves past the next `#begin document`, and gives the name after it.
fn opening(input: &mut Input) -> Result<Option<String>, Fault> {
    let mut stray = None;
    loop {
        let number = input.line();
        let line = input.peek_line()?;
        let (name, length) = (mark(line, "begin").map(String::from), line.len());
        if name.is_some() || line.is_empty() {
            stray.map_or(Ok(()), Err)?;
            input.consume(length);
            return Ok(name);
        }
        let row = line.trim_start_matches('\u{feff}').trim();
        if stray.is_none() && !row.is_empty() && !row.starts_with('#') {
            let message = format!(
                "the row {} is in no document; put #begin document (NAME); part 000 above it",
                excerpt(row)
            );
            stray = Some(Fault::in_document(number, message));
        }
        input.consume(length);
    }
}

impl Reader {
    pub fn new(options: &ReadOptions) -> Reader {
        Reader {
            options: options.clone(),
            lines: String::new(),
            has_noted_words: false,
            has_noted_columns: false,
        }
    }

    /// Whether the document has its end.
    fn gather(&mut self, input: &mut Input) -> Result<bool, Fault> {
        self.lines.clear();
        loop {
            let line = input.peek_line()?;
            if line.is_empty() || mark(line, "begin").is_some() {
                return Ok(false);
            }
            let (is_end, length) = (mark(line, "end").is_some(), line.len());
            if !is_end {
                self.lines.extend([line.trim_end_matches(['\r', '\n']), "\n"]);
            }
            input.consume(length);
            if is_end {
                return Ok(true);
            } else if self.lines.len() > RECORD_BYTES {
                let message =
                    format!("the document is longer than {} MiB; split it into parts", RECORD_BYTES >> 20);
                return Err(Fault::fatal(input.line(), message));
            }
        }
    }

    fn fill(&mut self, record: &mut Record, mut sheet: Sheet, name: String) -> Result<(), Fault> {
        let least = sheet.least_width();
        if let Some(row) = sheet.rows.iter().find(|row| sheet.cells(row).len() < least) {
            let (cells, shown) = (sheet.cells(row).len(), excerpt(&sheet.cells(row).join(" ")));
            let message = format!(
                "the row {shown} has {cells} cells, and others {}; give it every column",
                sheet.width
            );
            return Err(Fault::in_document(row.line, message));
        }
        self.make_text(record, &mut sheet);
        if let Some((line, cell)) = sheet.unread().filter(|_| !self.has_noted_columns) {
            self.has_noted_columns = true;
            let message = format!(
                "there is no place for {}, or for the rest of its column; give all {} columns of OntoNotes, to keep them",
                excerpt(cell),
                super::FULL_WIDTH
            );
            record.note(FindingKind::NotRead, Outcome::Kept, line, cell, &message);
        }
        let wants = |kind| self.options.annotations && !self.options.kept_kinds.contains(&kind);
        let mut with_sense = Vec::new();
        let is_annotated = |row: &Row| sheet.coreference(row) != NOT_ANNOTATED;
        if wants(LayerKind::Coreference) && sheet.rows.iter().any(is_annotated) {
            chains::read(&sheet, record);
            cover(record, LayerKind::Coreference, &sheet, |row| sheet.coreference(row));
        }
        if wants(LayerKind::Entities) && sheet.is_full() {
            brackets::read_names(&sheet, record);
            cover(record, LayerKind::Entities, &sheet, |row| sheet.cell(row, NAMES));
        }
        if wants(LayerKind::Roles) && sheet.is_full() {
            with_sense = brackets::read_roles(&sheet, record);
            cover(record, LayerKind::Roles, &sheet, |row| sheet.cell(row, FRAMESET));
        }
        record.document.kept.insert(KEPT.into(), self.kept(&sheet, name, &with_sense));
        Ok(())
    }

    fn make_text(&mut self, record: &mut Record, sheet: &mut Sheet) {
        let mut end = Offset(-1);
        for at in 0..sheet.rows.len() {
            let word = sheet
                .word
                .map(|word| sheet.cell(&sheet.rows[at], word).trim())
                .filter(|word| !word.is_empty());
            if word.is_none() && !std::mem::replace(&mut self.has_noted_words, true) {
                let message = "the row has no word; \"_\" stands for it, and for any other that is missing";
                record.note(FindingKind::MissingText, Outcome::Kept, sheet.rows[at].line, "", message);
            }
            let (word, row, document) = (word.unwrap_or(NO_WORD), &mut sheet.rows[at], &mut record.document);
            row.range = Range::of(word).shifted(end + Offset(1));
            end = row.range.end;
            document.text.extend([if at == 0 { "" } else { " " }, word]);
            document.tokens.push(row.range);
            match document.sentences.last_mut().filter(|_| !row.opens_sentence) {
                Some(sentence) => sentence.end = end,
                None => document.sentences.push(row.range),
            }
        }
    }

    fn kept(&self, sheet: &Sheet, mut kept: String, with_sense: &[u64]) -> String {
        let keeps = |kind| self.options.annotations && self.options.kept_kinds.contains(&kind);
        let [names, roles, chains] =
            [LayerKind::Entities, LayerKind::Roles, LayerKind::Coreference].map(keeps);
        let (name_end, mut holds_any) = (kept.len(), false);
        for row in sheet.rows.iter().filter(|_| sheet.is_full() || chains) {
            let is_in_layer = |at: usize| match at {
                NAMES => !names,
                LEMMA => with_sense.binary_search(&row.line).is_ok() && is_blank(sheet.cell(row, WORD_SENSE)),
                FRAMESET => !roles,
                _ => false,
            };
            let own = (TAG..).zip(BLANKS).map(|(at, blank)| match sheet.cell(row, at) {
                cell if !sheet.is_full() || cell.is_empty() || is_in_layer(at) => blank,
                cell => cell,
            });
            let coreference = Some(sheet.coreference(row)).filter(|cell| !cell.is_empty()).unwrap_or("-");
            let arguments = sheet.arguments(row).iter().copied().filter(|_| roles && sheet.is_full());
            let cells = own.chain([if chains { coreference } else { NOT_ANNOTATED }]).chain(arguments);
            for (at, cell) in cells.enumerate() {
                holds_any |= chains || !is_blank(cell);
                kept.extend([if at == 0 { "\n" } else { "\t" }, cell]);
            }
        }
        kept.truncate(if holds_any { kept.len() } else { name_end });
        kept
    }
}

fn cover<'a>(record: &mut Record, kind: LayerKind, sheet: &Sheet, cell: impl Fn(&Row) -> &'a str) {
    let Some(layer) = record.document.layers.get_mut(kind.name()) else { return };
    let skipped: Vec<Range> =
        sheet.rows.iter().filter(|row| cell(row) == NOT_ANNOTATED).map(|row| row.range).collect();
    layer.covered = covered_without(Range::of(&record.document.text), &skipped, &layer.annotation.spans);
}
