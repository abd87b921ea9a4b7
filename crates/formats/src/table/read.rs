//! Gathers rows into documents.

use std::collections::HashSet;

use goldlens_model::Document;
use serde_json::{Map, Value};

use super::columns::Column;
use super::grid::{Row, Rows, Table};
use super::mention;
use crate::fault::excerpt;
use crate::{Fault, FindingKind, Outcome, ReadOptions, Record, soundness};

pub struct Reader<R> {
    table: Table<R>,
    /// `None` when annotations are not wanted.
    layer: Option<String>,
    other_columns: Vec<usize>,
    /// The columns with a cell that was not read, which is said once. All past the header count as one.
    unread: HashSet<usize>,
    /// A document that came in two pieces would pass for fully annotated twice.
    seen: HashSet<String>,
}

impl<R: Rows> Reader<R> {
    /// Unless it `has_versions`, a table with texts is one person's work, whatever name it gives them.
    pub fn new(mut table: Table<R>, has_versions: bool, options: &ReadOptions) -> Result<Reader<R>, Fault> {
        table.check()?;
        if table.names_annotators() && !has_versions {
            table.columns.ignore(Column::Annotator);
        }
        let layer = options.annotations.then(|| options.layer.clone());
        let other_columns = table.columns.others().collect();
        Ok(Reader { table, layer, other_columns, unread: HashSet::new(), seen: HashSet::new() })
    }

    fn cell<'a>(&self, row: &'a Row, column: Column) -> &'a str {
        let cell = self.table.columns.cell(row, column);
        let is_exact = column == Column::Text || column == Column::Document && self.table.columns.is_export;
        if is_exact { cell } else { cell.trim() }
    }

    /// Whether it holds a mention, or the name of someone who found none.
    fn annotates(&self, row: &Row) -> bool {
        let columns = &self.table.columns;
        mention::is_in(columns, row)
            || columns.has_mentions() && !self.cell(row, Column::Annotator).is_empty()
    }

    /// Whether `row` adds to the document that `first` opened: it leaves the id and the text out, or
    /// repeats them.
    fn continues(&self, first: &Row, row: &Row) -> bool {
        let fits = |column| [self.cell(first, column), ""].contains(&self.cell(row, column));
        self.annotates(row) && fits(Column::Document) && fits(Column::Text)
    }

    fn document(&self, row: &Row) -> Document {
        let columns = &self.table.columns;
        let optional =
            |column| Some(self.cell(row, column)).filter(|cell| !cell.is_empty()).map(String::from);
        let mut meta = Map::new();
        for &at in self.other_columns.iter().filter(|at| !row.cell(**at).trim().is_empty()) {
            let (cell, is_meta) = (row.cell(at).trim(), columns.position(Column::Meta) == Some(at));
            match is_meta.then(|| serde_json::from_str::<Map<String, Value>>(cell)) {
                Some(Ok(object)) => meta.extend(object),
                _ => meta.extend([(columns.title(at), cell.into())]),
            }
        }
        Document {
            id: self.cell(row, Column::Document).into(),
            text: self.cell(row, Column::Text).into(),
            language: optional(Column::Language),
            partition: optional(Column::Partition),
            meta,
            ..Document::default()
        }
    }

    /// What the row of a text says of whether it was annotated.
    fn is_annotated(&self, row: &Row) -> Result<Option<bool>, Fault> {
        let cell = self.cell(row, Column::Annotated);
        match cell.to_ascii_lowercase().as_str() {
            _ if !self.table.columns.has(Column::Annotated) => Ok(None),
            "yes" | "y" | "true" | "1" => Ok(Some(true)),
            "no" | "n" | "false" | "0" | "" => Ok(Some(false)),
            _ => {
                Err(Fault::in_document(row.line, format!("annotated is {}; write yes or no", excerpt(cell))))
            }
        }
    }

    /// Reports cells that have no place: those past the header, and those of a mention's row that would be meta,
    /// unless the row of its `text` has the same.
    fn note_unread(&mut self, record: &mut Record, row: &Row, text: Option<&Row>) {
        let columns = &self.table.columns;
        let width = columns.names.len();
        let is_own = |at: &usize| text.is_none_or(|text| text.cell(*at).trim() != row.cell(*at).trim());
        for at in self.other_columns.iter().copied().filter(is_own).chain(width..row.width()) {
            if !row.cell(at).trim().is_empty() && self.unread.insert(at.min(width)) {
                let title = columns.title(at);
                let message = match at < width {
                    true => format!(
                        "{} is not read for a mention; give it a role, if it has one",
                        excerpt(&title)
                    ),
                    false => format!("{title} has no name, and is not read; name it in the header"),
                };
                record.note(FindingKind::NotRead, Outcome::Kept, row.line, row.cell(at), &message);
            }
        }
    }

    fn next_with_text(&mut self) -> Result<Option<Record>, Fault> {
        let has_mentions = self.table.columns.has_mentions();
        // A row that cannot be read may be a mention of any document, so skipping it is not safe.
        let stop = |fault: Fault| Fault { fatal: has_mentions || fault.fatal, ..fault };
        let layer = self.layer.clone();
        while let Some(first) = self.table.next_row().map_err(stop)? {
            let mut record = Record::new(self.document(&first), first.line);
            self.note_unread(&mut record, &first, Some(&first));
            if let Some(layer) = layer.as_ref().filter(|_| has_mentions) {
                mention::add(&mut record, layer, &self.table.columns, &first);
            }
            while has_mentions && let Some(row) = self.table.next_row().map_err(stop)? {
                if !self.continues(&first, &row) {
                    self.table.put_back(Ok(row));
                    break;
                }
                if let Some(layer) = &layer {
                    mention::add(&mut record, layer, &self.table.columns, &row);
                    self.note_unread(&mut record, &row, Some(&first));
                }
            }
            let lacks_text = record.document.text.is_empty() && self.annotates(&first);
            match layer {
                None if lacks_text => continue,
                None => {}
                Some(layer) => self.settle_layer(&mut record, layer, &first, lacks_text)?,
            }
            return Ok(Some(record));
        }
        Ok(None)
    }

    /// Decides whether a text without mentions was annotated.
    fn settle_layer(
        &mut self,
        record: &mut Record,
        layer: String,
        first: &Row,
        lacks_text: bool,
    ) -> Result<(), Fault> {
        let Record { document, findings, .. } = record;
        let (columns, is_annotated) = (&self.table.columns, self.is_annotated(first));
        if !columns.has_mentions() {
            record.is_unannotated = is_annotated? == Some(false);
            return Ok(());
        }
        let key = if document.id.is_empty() { &document.text } else { &document.id };
        if !self.seen.insert(soundness::id_of_text(key)) || lacks_text {
            let message = format!(
                "the row of {} stands apart from its text, or gives it another; \
                 keep the rows of a document together, with the text in the first",
                excerpt(key)
            );
            return Err(Fault::fatal(first.line, message));
        }
        let has_lost_rows = findings.iter().any(|finding| finding.outcome == Outcome::SetAside);
        if (is_annotated?.unwrap_or(!columns.has(Column::Annotator)) || has_lost_rows)
            && document.versions.is_empty()
        {
            document.layers.entry(layer).or_default();
        }
        Ok(())
    }

    /// The mentions of one document, as far as they stand together.
    fn next_without_text(&mut self) -> Result<Option<Record>, Fault> {
        let Some(layer) = self.layer.clone() else { return Ok(None) };
        let mut gathered: Option<Record> = None;
        loop {
            let row = match self.table.next_row() {
                Ok(Some(row)) => row,
                Ok(None) => return Ok(gathered),
                Err(fault) => {
                    let Some(record) = gathered else { return Err(fault) };
                    self.table.put_back(Err(fault));
                    return Ok(Some(record));
                }
            };
            let id = self.cell(&row, Column::Document);
            let names_people = self.table.columns.has(Column::Annotator);
            if id.trim().is_empty() {
                let message = "the row names no document; give every row the id of its text";
                let Some(record) = &mut gathered else { return Err(Fault::in_document(row.line, message)) };
                let words = self.table.columns.cell(&row, Column::Mention);
                record.note(FindingKind::BadAnnotation, Outcome::SetAside, row.line, words, message);
                continue;
            } else if names_people && !self.annotates(&row) {
                continue;
            } else if gathered.as_ref().is_some_and(|record| record.document.id != id) {
                self.table.put_back(Ok(row));
                return Ok(gathered);
            }
            let record = gathered.get_or_insert_with(|| {
                Record::new(Document { id: id.into(), ..Document::default() }, row.line)
            });
            if self.cell(&row, Column::Annotator).is_empty() && record.document.layers.is_empty() {
                record.document.layers.insert(layer.clone(), Default::default());
            }
            mention::add(record, &layer, &self.table.columns, &row);
            self.note_unread(record, &row, None);
        }
    }
}

impl<R: Rows> Iterator for Reader<R> {
    type Item = Result<Record, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.table.columns.is_standoff() { self.next_without_text() } else { self.next_with_text() }
            .transpose()
    }
}
