//! Two columns with a tab between them, under comments that let the text be put together again.

use std::io::{self, Write};

use goldlens_model::{Document, IndexedText, Offset, Range};

use super::flatten::{Row, rows};
use super::{DETAILS, Details, EXACT_TEXT, breaks_a_row, is_gap};
use crate::losses::Losses;
use crate::writer::mentions;

pub fn write(out: &mut Vec<u8>, document: &Document, losses: &mut Losses) -> io::Result<()> {
    // Its tokens would all be tagged O, as if someone had found nothing there.
    let Some(spans) = mentions(document) else {
        losses.add("leaves out a document that was not annotated", 1);
        return Ok(());
    };
    let text = IndexedText::new(&document.text);
    let rows = rows(document, &text, spans, losses);
    if rows.is_empty() {
        losses.add("leaves out a document without words", 1);
        return Ok(());
    }
    write_heading(out, document)?;
    let slice = |start, end| text.slice(Range { start, end }).unwrap_or_default();
    let mut written = Offset::ZERO;
    let mut sentences = rows.chunk_by(|_, next| !next.opens_sentence).peekable();
    while let Some(sentence) = sentences.next() {
        let (start, end) = (sentence[0].range.start, sentence[sentence.len() - 1].range.end);
        let words = slice(start, end).replace(breaks_a_row, " ");
        writeln!(out, "# text = {words}")?;
        let end = if sentences.peek().is_some() { end } else { text.range().end };
        let (exact, space) = (slice(written, end), if written == Offset::ZERO { "" } else { " " });
        if exact.strip_prefix(space) != Some(&words) {
            writeln!(out, "# {EXACT_TEXT} = {}", serde_json::to_string(exact)?)?;
        }
        written = end;
        for &Row { range, mention, .. } in sentence {
            out.extend(slice(range.start, range.end).as_bytes());
            match mention {
                Some((label, is_first)) => write_tag(out, label, is_first, losses),
                None => out.extend(b"\tO\n"),
            }
        }
        out.push(b'\n');
    }
    Ok(())
}

fn write_heading(out: &mut Vec<u8>, document: &Document) -> io::Result<()> {
    let id = one_cell(&document.id);
    writeln!(out, "# newdoc id = {id}")?;
    let details = Details {
        id: (id != document.id).then(|| document.id.clone()),
        language: document.language.clone(),
        partition: document.partition.clone(),
        meta: document.meta.clone(),
    };
    if details != Details::default() {
        writeln!(out, "# {DETAILS} = {}", serde_json::to_string(&details)?)?;
    }
    Ok(())
}

fn write_tag(out: &mut Vec<u8>, label: &str, is_first: bool, losses: &mut Losses) {
    let cell = one_cell(label);
    losses.add("changes the white space in a label", usize::from(is_first && cell != label));
    out.extend(if is_first { b"\tB" } else { b"\tI" });
    out.extend((!cell.is_empty()).then_some(b'-'));
    out.extend(cell.bytes().chain([b'\n']));
}

fn one_cell(value: &str) -> String {
    value.trim_matches(is_gap).replace(breaks_a_row, " ")
}
