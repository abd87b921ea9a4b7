//! CSV and TSV: a row for each text, and a row for each mention.
//!
//! `cells` splits one row, `header` finds the columns, `rows` walks the file, and `read` gathers documents.

mod cells;
mod formula;
mod header;
mod read;
mod rows;
mod write;

use std::io;

use goldlens_model::Document;

use crate::losses::Holds;
use crate::output::Output;
use crate::reader::{Records, by_lines};
use crate::writer::Encoder;
use crate::{Fault, ReadOptions, Source};
pub use write::write_row;

pub fn open(source: &Source, options: &ReadOptions) -> Result<Records, Fault> {
    by_lines(source, options, |input| read::Reader::new(input, options))
}

pub(crate) fn encoder(format: crate::Format, _as_files: bool) -> Box<dyn Encoder> {
    Box::new(Encoding(if format == crate::Format::Csv { b',' } else { b'\t' }))
}

struct Encoding(u8);

impl Encoder for Encoding {
    fn holds(&self) -> Holds {
        Holds { links: true, details: true, ..Holds::MENTIONS }
    }

    fn start(&mut self, out: &mut Output) -> io::Result<()> {
        write::write_header(&mut out.main, self.0);
        Ok(())
    }

    fn write(&mut self, document: &Document, out: &mut Output) -> io::Result<()> {
        Ok(write::write(&mut out.main, self.0, document)?)
    }
}

pub fn columns(_: &Source, _: &ReadOptions) -> Vec<crate::ColumnOutline> {
    Vec::new()
}

/// Whether it is a table of mentions alone.
pub fn is_standoff(_: &Source, _: &ReadOptions) -> bool {
    false
}
