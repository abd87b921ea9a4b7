//! Gathers sentences into documents.

use goldlens_model::{Document, IndexedText, limits};

use super::comments::{ENTITY_FIELDS, is_newdoc, read_heading, value_of};
use super::lines::{self, is_row};
use super::spacing::Text;
use super::taking::Wishes;
use super::{KEPT, Layout};
use crate::fault::excerpt;
use crate::input::{Input, RECORD_BYTES};
use crate::reader::Parser;
use crate::{Fault, ReadOptions, Record, Source};

/// In each document of a file that marks none.
const SENTENCES: usize = 100;
/// Chains must not be cut, so such a document goes on until it nears the limit of a unit.
const WORDS_WITH_CHAINS: usize = limits::UNIT_SPANS * 3 / 4;
const USUAL_COLUMNS: &str = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC";

pub struct Reader {
    layout: Layout,
    file_id: String,
    wishes: Wishes,
    documents: usize,
    /// The latest `global.Entity`.
    entity_fields: Option<String>,
}

/// How far a document reaches in what is pending.
#[derive(Default)]
struct Extent {
    bytes: usize,
    has_newdoc: bool,
    is_last: bool,
}

impl Parser for Reader {
    fn next(&mut self, input: &mut Input) -> Result<Option<Record>, Fault> {
        loop {
            let extent = self.extent(input)?;
            if extent.bytes == 0 {
                return Ok(None);
            }
            let record = self.record(&input.pending()[..extent.bytes], input.line(), &extent);
            input.consume(extent.bytes);
            if let Some(record) = record? {
                return Ok(Some(record));
            }
        }
    }
}

impl Reader {
    pub fn new(layout: Layout, source: &Source, options: &ReadOptions) -> Reader {
        Reader {
            layout,
            file_id: source.id.clone(),
            wishes: Wishes::new(layout, options),
            documents: 0,
            entity_fields: None,
        }
    }

    fn extent(&self, input: &mut Input) -> Result<Extent, Fault> {
        let (mut extent, mut seen, mut has_chains) = (Extent::default(), 0, self.entity_fields.is_some());
        let (mut sentences, mut words, mut is_in_rows) = (0, 0, false);
        loop {
            let first_line = input.line();
            let pending = &input.peek(seen + (16 << 10))?[seen..];
            if pending.is_empty() {
                return Ok(Extent { bytes: seen, is_last: true, ..extent });
            }
            for (line, length) in lines::lines(pending) {
                if is_row(line) {
                    let is_full =
                        if has_chains { words >= WORDS_WITH_CHAINS } else { sentences >= SENTENCES };
                    if !is_in_rows && !extent.has_newdoc && is_full {
                        return Ok(extent);
                    }
                    has_chains =
                        has_chains || (!extent.has_newdoc && line.ends_with(')') && line.contains("Entity="));
                    (sentences, words) = (sentences + usize::from(!is_in_rows), words + 1);
                    (is_in_rows, extent.bytes) = (true, seen + length);
                } else {
                    if is_newdoc(line) && sentences > 0 {
                        return Ok(extent);
                    }
                    if let Some(columns) = value_of(line, "global.columns").filter(|it| *it != USUAL_COLUMNS)
                    {
                        let message = format!(
                            "the columns {} are not CoNLL-U's ten; save the file with those",
                            excerpt(columns)
                        );
                        return Err(Fault::fatal(first_line, message));
                    }
                    is_in_rows = false;
                    extent.has_newdoc |= is_newdoc(line);
                    has_chains |= value_of(line, ENTITY_FIELDS).is_some();
                }
                seen += length;
            }
            if seen > RECORD_BYTES {
                let message =
                    format!("the document is longer than {} MiB; split it with # newdoc", RECORD_BYTES >> 20);
                return Err(Fault::fatal(first_line, message));
            }
        }
    }

    /// `None` where the lines are all blank.
    fn record(&mut self, source: &str, line: u64, extent: &Extent) -> Result<Option<Record>, Fault> {
        let blank_lines = lines::lines(source).take_while(|(line, _)| line.trim().is_empty()).count();
        let mut record = Record::new(Document::default(), line + blank_lines as u64);
        let mut text = Text::new(!extent.has_newdoc);
        let table = lines::parse(source, line, self.layout, &mut text, &mut record.findings);
        let Some(first) = table.sentences.first() else {
            return record.findings.first().map_or(Ok(None), |finding| Err(finding.into()));
        };
        self.documents += 1;
        record.document = Document {
            text: text.finish(),
            sentences: table.sentences.iter().map(|sentence| sentence.range).collect(),
            tokens: table.rows.iter().filter(|row| row.is_token()).map(|row| row.token).collect(),
            ..read_heading(&first.comments)
        };
        if record.document.id.is_empty() && !self.file_id.is_empty() {
            let is_whole_file = extent.is_last && self.documents == 1;
            let number = if is_whole_file { String::new() } else { format!("-{:04}", self.documents) };
            record.document.id = format!("{}{number}", self.file_id);
        }
        let mut comments = table.sentences.iter().flat_map(|sentence| &sentence.comments);
        let declared = comments.find_map(|comment| value_of(comment, ENTITY_FIELDS)).map(String::from);
        let declares = declared.is_some();
        self.entity_fields = declared.filter(|fields| !fields.is_empty()).or(self.entity_fields.take());

        let taken = self.wishes.take(table, &mut record, self.entity_fields.as_deref(), declares);
        let kept = taken.encode(&IndexedText::new(&record.document.text));
        record.document.kept.insert(KEPT.into(), kept);
        Ok(Some(record))
    }
}
