//! A row for each text, and a row for each of its mentions: in one table, or in two.

use std::borrow::Cow;
use std::io;

use goldlens_model::{Document, IndexedText, Span, formula};

use super::columns::{Column, OF_MENTION, OF_MENTIONS_ALONE, OF_TEXT};
use crate::losses::Holds;
use crate::output::Output;
use crate::writer::{Encoder, mentions};

pub const HOLDS: Holds = Holds { links: true, other_links: true, details: true, ..Holds::MENTIONS };

pub struct Tables {
    pub separator: u8,
    /// The files of the texts and of the mentions, unless they share one table.
    pub files: Option<[&'static str; 2]>,
}

impl Encoder for Tables {
    fn holds(&self) -> Holds {
        HOLDS
    }

    fn start(&mut self, out: &mut Output) -> io::Result<()> {
        match self.files {
            Some([texts, mentions]) => {
                write_row(out.part(texts), self.separator, &OF_TEXT.map(Column::name));
                write_row(out.part(mentions), self.separator, &OF_MENTIONS_ALONE.map(Column::name));
            }
            None => {
                let names: Vec<&str> = OF_TEXT.into_iter().chain(OF_MENTION).map(Column::name).collect();
                write_row(&mut out.main, self.separator, &names);
            }
        }
        Ok(())
    }

    fn write(&mut self, document: &Document, out: &mut Output) -> io::Result<()> {
        let meta = meta_cell(document)?;
        let cells = text_cells(document, &meta);
        match self.files {
            Some([texts, _]) => write_row(out.part(texts), self.separator, &cells),
            None => write_row(&mut out.main, self.separator, &[&cells[..], &[""; 5]].concat()),
        }
        let (id, text) = (document.id.as_str(), IndexedText::new(&document.text));
        let out = match self.files {
            Some([_, mentions]) => out.part(mentions),
            None => &mut out.main,
        };
        for span in mentions(document).unwrap_or_default() {
            let (start, end, links) = (span.start.to_string(), span.end.to_string(), links_cell(span));
            let (words, label) = (text.slice(span.range()).unwrap_or_default(), &span.label);
            match self.files {
                Some(_) => write_row(out, self.separator, &[id, &start, &end, words, label, &links]),
                None => write_row(
                    out,
                    self.separator,
                    &[id, "", "", "", "", "", &start, &end, words, label, &links],
                ),
            }
        }
        Ok(())
    }
}

pub fn meta_cell(document: &Document) -> serde_json::Result<String> {
    if document.meta.is_empty() { Ok(String::new()) } else { serde_json::to_string(&document.meta) }
}

/// In the order of `OF_TEXT`.
pub fn text_cells<'a>(document: &'a Document, meta: &'a str) -> [&'a str; OF_TEXT.len()] {
    let (language, partition) = (document.language.as_deref(), document.partition.as_deref());
    let annotated = if mentions(document).is_some() { "yes" } else { "no" };
    [
        &document.id,
        language.unwrap_or_default(),
        partition.unwrap_or_default(),
        &document.text,
        meta,
        annotated,
    ]
}

/// A link a line: no link holds a line break.
pub fn links_cell(span: &Span) -> Cow<'_, str> {
    let mut links = span.link.iter().chain(&span.other_links).map(|link| link.as_str());
    let first = links.next().unwrap_or_default();
    links.fold(first.into(), |cell, link| format!("{cell}\n{link}").into())
}

pub fn write_row(out: &mut Vec<u8>, separator: u8, cells: &[&str]) {
    for cell in cells {
        // A spreadsheet may split at another separator than ours, and so find a formula inside a cell.
        let is_quoted = cell.bytes().any(|byte| matches!(byte, b',' | b';' | b'\t' | b'"' | b'\n' | b'\r'));
        out.extend(is_quoted.then_some(b'"'));
        out.extend(formula::needs_guard(cell).then_some(b'\''));
        for piece in cell.split_inclusive('"') {
            out.extend(piece.as_bytes());
            out.extend(piece.ends_with('"').then_some(b'"'));
        }
        out.extend(is_quoted.then_some(b'"'));
        out.push(separator);
    }
    out.pop();
    out.push(b'\n');
}
