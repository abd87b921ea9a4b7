//! Two columns with a tab between them, under comments that let the text be put together again.

use std::io::{self, Write};

use goldlens_model::{Document, IndexedText, Offset, Range};

use super::flatten::{Row, rows};
use super::{DETAILS, Details, EXACT_TEXT, breaks_a_row, is_gap};
use crate::Format;
use crate::losses::Losses;
use crate::writer::mentions;

pub fn write(out: &mut Vec<u8>, scheme: Format, document: &Document, losses: &mut Losses) -> io::Result<()> {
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
        for (at, &Row { range, mention, .. }) in sentence.iter().enumerate() {
            out.extend(slice(range.start, range.end).as_bytes());
            match mention {
                Some((label, is_first)) => {
                    let cell = one_cell(label);
                    losses.add("changes the white space in a label", usize::from(is_first && cell != label));
                    out.extend([b'\t', prefix(scheme, sentence, at)]);
                    out.extend((!cell.is_empty()).then_some(b'-'));
                    out.extend(cell.bytes().chain([b'\n']));
                }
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

/// The letter that starts the tag of a token in a mention.
fn prefix(scheme: Format, sentence: &[Row], at: usize) -> u8 {
    let (label, is_first) = sentence[at].mention.unwrap_or_default();
    let is_last = sentence.get(at + 1).and_then(|next| next.mention).is_none_or(|(_, opens)| opens);
    let follows_alike = || {
        sentence[..at]
            .last()
            .and_then(|row| row.mention)
            .is_some_and(|(other, _)| one_cell(other) == one_cell(label))
    };
    match (scheme, is_first, is_last) {
        (Format::Iob1, true, _) if !follows_alike() => b'I',
        (Format::Bioes, true, true) => b'S',
        (Format::Bioes, false, true) => b'E',
        (_, true, _) => b'B',
        (_, false, _) => b'I',
    }
}

fn one_cell(value: &str) -> String {
    value.trim_matches(is_gap).replace(breaks_a_row, " ")
}
