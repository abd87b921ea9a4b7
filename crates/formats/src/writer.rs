//! Writes documents one at a time, in any writable format.

use std::io::{self, Write};

use goldlens_model::{Document, Span};

use crate::losses::Losses;
use crate::{Format, coverage, jsonl};

pub struct Writer<W: Write> {
    format: Format,
    out: W,
    /// One document, so that `out` needs no buffer of its own and never holds half of one.
    buffer: Vec<u8>,
    losses: Losses,
}

impl<W: Write> Writer<W> {
    pub fn new(format: Format, mut out: W) -> io::Result<Self> {
        match format {
            Format::Jsonl => out.flush()?,
            _ => return Err(unwritable(format)),
        }
        Ok(Writer { format, out, buffer: Vec::new(), losses: Losses::default() })
    }

    /// Unless the format holds many layers, only the first is written.
    pub fn write(&mut self, document: &Document) -> io::Result<()> {
        self.buffer.clear();
        if self.format == Format::Jsonl {
            jsonl::write(&mut self.buffer, document)?;
        } else {
            let stretches = coverage::stretches(document);
            self.losses.count(self.format, document, &stretches);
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
