//! Writes queries.xml, answers.tab, and each text under source/.

use std::io::{self, Write};

use goldlens_model::{Document, IndexedText};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::COMPLETE;
use crate::losses::Holds;
use crate::neleval::write::{
    HOLDS, covers_only_its_mentions, entities, not_empty, parts, plain, write_source,
};
use crate::output::Output;
use crate::writer::{Encoder, mentions};

const QUERIES: &str = "queries.xml";
const ANSWERS: &str = "answers.tab";
const NOT_IN_MARKS: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'?').add(b'>');

#[derive(Default)]
pub struct Encoding {
    queries: u64,
}

impl Encoder for Encoding {
    fn holds(&self) -> Holds {
        HOLDS
    }

    fn start(&mut self, out: &mut Output) -> io::Result<()> {
        writeln!(out.part(QUERIES), "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<kbpentlink>")
    }

    fn write(&mut self, document: &Document, out: &mut Output) -> io::Result<()> {
        for part in parts(document, &mut out.losses).iter() {
            let (id, text) = (write_source(part, out), IndexedText::new(&part.text));
            if mentions(part).is_some() && !covers_only_its_mentions(part) {
                writeln!(out.part(QUERIES), "  <?{COMPLETE} {}?>", utf8_percent_encode(&id, NOT_IN_MARKS))?;
            }
            let id = escaped(&id);
            for span in not_empty(part, &mut out.losses) {
                self.queries += 1;
                let (query, name) = (self.queries, escaped(text.slice(span.range()).unwrap_or_default()));
                let (start, last) = (span.start, span.end.0 - 1);
                writeln!(
                    out.part(QUERIES),
                    "  <query id=\"EDL_{query:07}\">\n    <name>{name}</name>\n    <docid>{id}</docid>\n    \
                     <beg>{start}</beg>\n    <end>{last}</end>\n  </query>"
                )?;
                let label = plain(&span.label, &mut out.losses);
                for entity in entities(span) {
                    writeln!(out.part(ANSWERS), "EDL_{query:07}\t{entity}\t{label}\t1.0")?;
                }
            }
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Output) -> io::Result<()> {
        writeln!(out.part(QUERIES), "</kbpentlink>")
    }
}

/// As XML. A name that XML cannot hold is left empty, and its offsets still give it.
fn escaped(value: &str) -> String {
    let mut escaped = String::new();
    for (at, letter) in value.char_indices() {
        match letter {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            ' ' if at > 0 && at + 1 < value.len() => escaped.push(' '),
            ' ' | '\t' | '\n' | '\r' => escaped.push_str(&format!("&#{};", u32::from(letter))),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => return String::new(),
            _ => escaped.push(letter),
        }
    }
    escaped
}
