//! IOB: a token a line, with a tag that says which mention it belongs to.
//!
//! `line` reads one line, `layout` and `nesting` find the columns, `sentence` turns rows into text, and
//! `read` gathers documents. `flatten` fits a document to tags, and `write` prints it.

mod flatten;
mod layout;
mod line;
mod nesting;
mod read;
mod sentence;
mod write;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use layout::is_recognised;
pub(crate) use line::{Tag, unquoted};

use std::io;

use goldlens_model::Document;

use crate::losses::Holds;
use crate::output::Output;
use crate::reader::{Records, by_lines};
use crate::writer::Encoder;
use crate::{Fault, Format, ReadOptions, Source};

const DOCUMENT_MARK: &str = "-DOCSTART-";
/// The comment that holds [`Details`].
pub(crate) const DETAILS: &str = "goldlens.document";
/// The comment that holds a sentence and the white space around it, as a JSON string.
const EXACT_TEXT: &str = "goldlens.text";

/// What the usual comments cannot say about a document.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Details {
    /// Only where `# newdoc id` would lose its outer spaces.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition: Option<String>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub meta: Map<String, Value>,
}

/// What may stand between tokens. Files that were joined keep their byte order marks.
fn is_gap(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

/// White space that would end a cell or, for some programs, a line.
fn breaks_a_row(c: char) -> bool {
    c.is_whitespace() && (c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'))
}

pub fn open(source: &Source, options: &ReadOptions) -> Result<Records, Fault> {
    by_lines(source, options, |input| read::Reader::new(input, options))
}

pub(crate) fn encoder(scheme: Format) -> Box<dyn Encoder> {
    Box::new(Encoding(scheme))
}

struct Encoding(Format);

impl Encoder for Encoding {
    fn holds(&self) -> Holds {
        Holds { details: true, ..Holds::MENTIONS }
    }

    fn write(&mut self, document: &Document, out: &mut Output) -> io::Result<()> {
        write::write(&mut out.main, self.0, document, &mut out.losses)
    }
}
