//! Writes neleval's rows, and what TAC-KBP shares with them: cells, source texts and coverage.

use std::borrow::Cow;
use std::io::{self, Write};

use goldlens_model::{Document, Span};

use super::entity;
use crate::coverage::{joined, stretches};
use crate::losses::{Holds, Losses};
use crate::output::{Output, id_of_stem};
use crate::writer::{Encoder, mentions};

pub const HOLDS: Holds = Holds { links: true, other_links: true, coverage: true, ..Holds::MENTIONS };

pub struct Encoding {
    pub as_files: bool,
}

impl Encoder for Encoding {
    fn holds(&self) -> Holds {
        // A text beside the rows passes for wholly annotated.
        Holds { coverage: !self.as_files, ..HOLDS }
    }

    fn write(&mut self, document: &Document, out: &mut Output) -> io::Result<()> {
        if mentions(document).is_none() {
            out.losses.add("leaves out a document that was not annotated", 1);
            return Ok(());
        }
        let is_chosen = covers_only_its_mentions(document);
        out.losses
            .add("cannot say that only chosen mentions of a document were annotated", usize::from(is_chosen));
        for part in parts(document, &mut out.losses).iter() {
            out.losses
                .add("holds no text of a document, unless written as a folder", usize::from(!self.as_files));
            let id =
                if self.as_files { write_source(part, out) } else { plain(&part.id, &mut out.losses).into() };
            for span in not_empty(part, &mut out.losses) {
                write!(out.main, "{id}\t{}\t{}", span.start, span.end.0 - 1)?;
                let label = plain(&span.label, &mut out.losses);
                // neleval drops empty cells at the end of a row, and then refuses its several candidates.
                let label = if label.is_empty() && !span.other_links.is_empty() { " " } else { &label };
                entities(span).try_for_each(|entity| write!(out.main, "\t{entity}\t1.0\t{label}"))?;
                out.main.push(b'\n');
            }
        }
        Ok(())
    }
}

/// Whether nothing of it was annotated but its mentions, as with TAC's queries.
pub fn covers_only_its_mentions(document: &Document) -> bool {
    document.layers.values().next().is_some_and(|layer| {
        let ranges = || joined(layer.annotation.spans.iter().map(Span::range).collect());
        layer.covered.as_ref().is_some_and(|covered| *covered == ranges())
    })
}

/// The document as it is, where its rows alone say what it covers; otherwise its annotated stretches.
pub fn parts<'d>(document: &'d Document, losses: &mut Losses) -> Cow<'d, [Document]> {
    if covers_only_its_mentions(document) {
        return std::slice::from_ref(document).into();
    }
    let parts = stretches(document);
    let is_cut = matches!(parts, Cow::Owned(_));
    losses.add("holds only the annotated stretches of a partly annotated document", usize::from(is_cut));
    parts
}

/// An end that is inclusive cannot lie before its start.
pub fn not_empty<'d>(
    document: &'d Document,
    losses: &mut Losses,
) -> impl Iterator<Item = &'d Span> + use<'d> {
    let spans = mentions(document).unwrap_or_default();
    losses.add("cannot hold an empty mention", spans.iter().filter(|span| span.range().is_empty()).count());
    spans.iter().filter(|span| !span.range().is_empty())
}

/// A cell for each link, or an empty one.
pub fn entities(span: &Span) -> impl Iterator<Item = Cow<'_, str>> {
    let first = span.link.as_ref().map(entity::cell).unwrap_or_default();
    std::iter::once(first).chain(span.other_links.iter().map(entity::cell))
}

/// Writes the text, and gives the id that its file will be known by.
pub fn write_source(document: &Document, out: &mut Output) -> String {
    let id = plain(&document.id, &mut out.losses);
    let stem = out.stem_for(&id);
    // A reader takes the first byte order mark for the file's own.
    let mark = if document.text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    out.file(format!("source/{stem}.txt"), [mark, &document.text].concat().into_bytes());
    id_of_stem(&stem)
}

/// Without what would end a cell, or what XML cannot hold.
pub fn plain<'a>(value: &'a str, losses: &mut Losses) -> Cow<'a, str> {
    let is_unfit = |c: char| c.is_control() || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    if !value.contains(is_unfit) {
        return value.into();
    }
    losses.add("writes a space for a tab or control character in an id or a label", 1);
    value.replace(is_unfit, " ").into()
}
