//! A plain text file is one document, named after the file.

use goldlens_model::{Document, limits};

use crate::input::Input;
use crate::reader::Parser;
use crate::{Fault, Record, Source};

pub struct Reader {
    /// Taken when the document has been read.
    id: Option<String>,
}

impl Reader {
    pub fn new(source: &Source) -> Reader {
        Reader { id: Some(source.id.clone()) }
    }
}

impl Parser for Reader {
    fn next(&mut self, input: &mut Input) -> Result<Option<Record>, Fault> {
        let Some(id) = self.id.take() else { return Ok(None) };
        // Whatever fills this many bytes is refused as too long, so the rest need not be read.
        let text = input.peek(limits::DOCUMENT_CHARS * char::MAX.len_utf8() + 1)?.into();
        Ok(Some(Record::new(Document { id, text, ..Document::default() }, 1)))
    }
}
