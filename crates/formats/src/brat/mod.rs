//! brat standoff: a text in `STEM.txt`, and its annotations in `STEM.ann`, one a line.

mod configuration;
mod files;
mod names;
mod read;
mod words;
mod write;

pub(crate) use self::files::{claim_texts, is_configuration, with_texts};
pub(crate) use self::words::Words;
use crate::reader::{Records, by_lines};
use crate::writer::Encoder;
use crate::{Fault, ReadOptions, Source};

/// The feature that holds a span's note, and brat's name for a note.
const NOTE: (&str, &str) = ("note", "AnnotatorNotes");
/// The value of an attribute that is only there or not.
const SET: &str = "true";
/// The type of the equivalence that a chain is written as.
const CHAIN: &str = "Coreference";

pub fn open(source: &Source, options: &ReadOptions) -> Result<Records, Fault> {
    by_lines(source, options, |_| Ok(read::Reader::new(source, options)))
}

pub(crate) fn encoder() -> Box<dyn Encoder> {
    Box::<write::Standoff>::default()
}

fn is_line_break(letter: char) -> bool {
    matches!(letter, '\n' | '\r')
}
