//! Writes documents one at a time, in any writable format.

use std::io::{self, Write};

use goldlens_model::{Document, Span};

use crate::losses::Losses;
use crate::{Format, coverage, iob, jsonl, nif, table};

pub struct Writer<W: Write> {
    format: Format,
    out: W,
    /// One document, so that `out` needs no buffer of its own and never holds half of one.
    buffer: Vec<u8>,
    losses: Losses,
}

impl<W: Write> Writer<W> {
    pub fn new(format: Format, mut out: W) -> io::Result<Self> {
        let mut buffer = Vec::new();
        match format {
            Format::Text => return Err(unwritable(format)),
            Format::Jsonl | Format::Iob2 => {}
            Format::Csv => table::write_header(&mut buffer, b','),
            Format::Tsv => table::write_header(&mut buffer, b'\t'),
            Format::Nif => nif::write_header(&mut buffer)?,
        }
        out.write_all(&buffer)?;
        Ok(Writer { format, out, buffer, losses: Losses::default() })
    }

    /// Unless the format holds many layers, only the first is written.
    pub fn write(&mut self, document: &Document) -> io::Result<()> {
        if self.format.holds_many_layers() {
            return self.write_whole(document);
        }
        let stretches = coverage::stretches(document);
        self.losses.count(self.format, document, &stretches);
        stretches.iter().try_for_each(|stretch| self.write_whole(stretch))
    }

    fn write_whole(&mut self, document: &Document) -> io::Result<()> {
        self.buffer.clear();
        match self.format {
            Format::Text => return Err(unwritable(self.format)),
            Format::Jsonl => jsonl::write(&mut self.buffer, document)?,
            Format::Csv => table::write(&mut self.buffer, b',', document)?,
            Format::Tsv => table::write(&mut self.buffer, b'\t', document)?,
            Format::Nif => nif::write(&mut self.buffer, document)?,
            Format::Iob2 => iob::write(&mut self.buffer, document, &mut self.losses)?,
        }
        self.out.write_all(&self.buffer)
    }

    /// The output, which holds everything written so far.
    pub fn get_mut(&mut self) -> &mut W {
        &mut self.out
    }

    /// What the format could not hold of the documents so far, as sentences.
    pub fn losses(&self) -> Vec<String> {
        self.losses.sentences(self.format)
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.out.flush()?;
        Ok(self.out)
    }
}

fn unwritable(format: Format) -> io::Error {
    let message = format!("{format} cannot be written; choose one of {}", Format::list(&Format::WRITABLE));
    io::Error::new(io::ErrorKind::InvalidInput, message)
}

/// The spans that a format of one layer writes. `None` when the document was not annotated.
pub(crate) fn mentions(document: &Document) -> Option<&[Span]> {
    document.layers.values().next().map(|layer| layer.annotation.spans.as_slice())
}
