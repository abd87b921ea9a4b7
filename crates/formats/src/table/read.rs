//! Gathers rows into documents.

use std::collections::HashSet;

use goldlens_model::{Annotation, Document, DocumentLayer, Link, Offset, Span};
use serde_json::{Map, Value};

use super::header::{Column, Header};
use super::rows::{self, Row};
use crate::fault::excerpt;
use crate::input::Input;
use crate::reader::Parser;
use crate::{Fault, ReadOptions, Record, soundness};

const OF_DOCUMENT: [Column; 4] = [Column::Document, Column::Language, Column::Partition, Column::Text];
const OF_MENTION: [Column; 5] = [Column::Start, Column::End, Column::Mention, Column::Label, Column::Link];

pub struct Reader {
    header: Header,
    /// `None` when annotations are not wanted.
    layer: Option<String>,
    meta_columns: Vec<usize>,
    /// The row that showed the last document to be complete.
    ahead: Option<Row>,
    /// A document that came in two pieces would pass for fully annotated twice.
    seen: HashSet<String>,
}

impl Reader {
    pub fn new(input: &mut Input, options: &ReadOptions) -> Result<Reader, Fault> {
        let mut header = Header::find(input)?;
        if options.annotations && header.has(Column::Mention) && !header.has_mentions() {
            let message = "the mentions have no offsets; add the columns start and end, \
                           or import the texts alone with --as text";
            return Err(Fault::fatal(input.line() - 1, message));
        }
        rows::settle_quoting(&mut header, input)?;
        let mut known = OF_DOCUMENT.to_vec();
        if header.has_mentions() {
            known.extend(OF_MENTION.into_iter().chain([Column::Annotated]));
        }
        let is_meta = |at: &usize| known.iter().all(|&column| header.position(column) != Some(*at));
        let meta_columns = (0..header.names.len()).filter(is_meta).collect();
        let layer = options.annotations.then(|| options.layer.clone());
        Ok(Reader { header, layer, meta_columns, ahead: None, seen: HashSet::new() })
    }

    fn cell<'a>(&self, row: &'a Row, column: Column) -> &'a str {
        let cell = self.header.position(column).map_or("", |at| &row.cells[at]);
        let is_exact = matches!(column, Column::Text | Column::Mention)
            || column == Column::Document && self.header.is_export();
        if is_exact { cell } else { cell.trim() }
    }

    fn is_mention(&self, row: &Row) -> bool {
        self.header.has_mentions()
            && OF_MENTION.iter().any(|&column| !self.cell(row, column).trim().is_empty())
    }

    /// Whether `row` adds to the document that `first` opened: it leaves the id and the text out, or
    /// repeats them.
    fn continues(&self, first: &Row, row: &Row) -> bool {
        let fits = |column| [self.cell(first, column), ""].contains(&self.cell(row, column));
        self.is_mention(row) && fits(Column::Document) && fits(Column::Text)
    }

    fn next_row(&mut self, input: &mut Input) -> Result<Option<Row>, Fault> {
        // A row that cannot be read may be a mention of any document, so skipping it is not safe.
        let fatal = self.header.has_mentions();
        let read = || rows::next(&self.header, input).map_err(|f| Fault { fatal: fatal || f.fatal, ..f });
        self.ahead.take().map(Some).map_or_else(read, Ok)
    }

    fn document(&self, row: &Row) -> Document {
        let optional = |column| Some(self.cell(row, column).to_string());
        let mut meta = Map::new();
        for &at in self.meta_columns.iter().filter(|&&at| !row.cells[at].trim().is_empty()) {
            let (name, cell) = (&self.header.names[at], row.cells[at].trim());
            let is_meta = self.header.position(Column::Meta) == Some(at);
            match is_meta.then(|| serde_json::from_str::<Map<String, Value>>(cell)) {
                Some(Ok(object)) => meta.extend(object),
                _ if name.is_empty() => meta.extend([(format!("column {}", at + 1), cell.into())]),
                _ => meta.extend([(name.clone(), cell.into())]),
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

    fn span(&self, row: &Row) -> Result<Span, Fault> {
        let fault = |message| Fault::in_document(row.line, message);
        let offset = |column, name| {
            let cell = self.cell(row, column).trim();
            // A data frame writes a column with gaps as floating point.
            let whole = cell.split_once(['.', ',']).filter(|(_, fraction)| matches!(*fraction, "0" | "00"));
            whole.map_or(cell, |(whole, _)| whole).parse().map(Offset).map_err(|_| {
                fault(format!(
                    "the {name} {} is not an offset; give a whole number of characters",
                    excerpt(cell)
                ))
            })
        };
        let range = (offset(Column::Start, "start")?, offset(Column::End, "end")?).into();
        let link = Some(self.cell(row, Column::Link)).filter(|link| !link.trim().is_empty());
        let link = link.map(Link::parse).transpose().map_err(|error| fault(error.to_string()))?;
        let text = Some(self.cell(row, Column::Mention)).filter(|text| !text.is_empty()).map(String::from);
        Ok(Span { text, ..Span::new(range, self.cell(row, Column::Label)).linked(link) })
    }

    /// Whether the document's first row says that it was annotated, should no mention follow.
    fn is_annotated(&self, row: &Row) -> Result<bool, Fault> {
        let cell = self.cell(row, Column::Annotated).trim();
        match cell.to_ascii_lowercase().as_str() {
            "yes" | "true" | "1" => Ok(true),
            "no" | "false" | "0" => Ok(false),
            "" => Ok(!self.header.has(Column::Annotated)),
            _ => {
                Err(Fault::in_document(row.line, format!("annotated is {}; write yes or no", excerpt(cell))))
            }
        }
    }

    /// Reads the rest of the document that `first` opens, and returns each of its mentions with its line.
    fn mentions(&mut self, first: &Row, input: &mut Input) -> Result<Vec<(u64, Span)>, Fault> {
        let wanted = self.layer.is_some();
        let mut mentions = Vec::new();
        let mention = |reader: &Reader, row: &Row| reader.span(row).map(|span| (row.line, span));
        mentions.extend((wanted && self.is_mention(first)).then(|| mention(self, first)));
        while let Some(row) = self.next_row(input)? {
            if !self.continues(first, &row) {
                self.ahead = Some(row);
                break;
            }
            mentions.extend(wanted.then(|| mention(self, &row)));
        }
        mentions.into_iter().collect()
    }

    fn annotate(
        &mut self,
        document: &mut Document,
        first: &Row,
        mentions: Vec<(u64, Span)>,
    ) -> Result<(), Fault> {
        let Some(name) = self.layer.clone() else { return Ok(()) };
        let key = if document.id.is_empty() { &document.text } else { &document.id };
        let is_new = self.seen.insert(soundness::id_of_text(key));
        if !is_new || document.text.is_empty() && self.is_mention(first) {
            let message = format!(
                "the row of {} stands apart from its text, or gives it another; \
                 keep the rows of a document together, with the text in the first",
                excerpt(key)
            );
            return Err(Fault::fatal(first.line, message));
        }
        if self.is_annotated(first)? || !mentions.is_empty() {
            let (_, spans): (Vec<u64>, _) = mentions.into_iter().unzip();
            let layer = DocumentLayer { annotation: Annotation::of_spans(spans), covered: None };
            document.layers.insert(name, layer);
        }
        Ok(())
    }
}

impl Parser for Reader {
    fn next(&mut self, input: &mut Input) -> Result<Option<Record>, Fault> {
        while let Some(first) = self.next_row(input)? {
            let mut document = self.document(&first);
            let mut lines = std::collections::BTreeMap::new();
            if self.header.has_mentions() {
                let mentions = self.mentions(&first, input)?;
                lines.extend(
                    self.layer.clone().map(|layer| (layer, mentions.iter().map(|(line, _)| *line).collect())),
                );
                self.annotate(&mut document, &first, mentions)?;
            }
            if !(document.text.is_empty() && self.is_mention(&first)) {
                return Ok(Some(Record { lines, ..Record::new(document, first.line) }));
            }
        }
        Ok(None)
    }
}
