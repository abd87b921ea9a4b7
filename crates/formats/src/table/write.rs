//! One table: each document's row holds its text, and a row for each of its mentions follows.

use goldlens_model::{Document, IndexedText, Link};

use super::formula;
use super::header::NAMES;
use crate::writer::mentions;

pub fn write_header(out: &mut Vec<u8>, separator: u8) {
    write_row(out, separator, &NAMES.map(|names| names[0]));
}

pub fn write(out: &mut Vec<u8>, separator: u8, document: &Document) -> serde_json::Result<()> {
    let Document { id, text, .. } = document;
    let (language, partition) = (document.language.as_deref(), document.partition.as_deref());
    let (language, partition) = (language.unwrap_or_default(), partition.unwrap_or_default());
    let meta = if document.meta.is_empty() { String::new() } else { serde_json::to_string(&document.meta)? };
    let annotated = if mentions(document).is_some() { "yes" } else { "no" };
    write_row(out, separator, &[id, language, partition, text, &meta, annotated, "", "", "", "", ""]);
    let text = IndexedText::new(text);
    for span in mentions(document).unwrap_or_default() {
        let (start, end) = (span.start.to_string(), span.end.to_string());
        let words = text.slice(span.range()).unwrap_or_default();
        let link = span.link.as_ref().map_or("", Link::as_str);
        write_row(out, separator, &[id, "", "", "", "", "", &start, &end, words, &span.label, link]);
    }
    Ok(())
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
