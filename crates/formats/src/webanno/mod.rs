//! WebAnno TSV 3, as INCEpTION writes it: one document a file, one token a row, and columns for each layer.

mod cells;
mod escapes;
mod header;
mod layers;
mod project;
mod read;
mod sentences;
mod tokens;
mod write;

pub(crate) use self::project::{Company, gather};
use crate::reader::Records;
use crate::writer::Encoder;
use crate::{Fault, ReadOptions, Source};

const FORMAT: &str = "#FORMAT=WebAnno TSV 3";
const TEXT: &str = "#Text=";
const SENTENCE_ID: &str = "#Sentence.id=";
/// The key in a document's meta of its sentences' ids.
const SENTENCE_IDS: &str = "sentence_ids";
const NAMED_ENTITY: &str = "de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity";

pub fn open(source: &Source, options: &ReadOptions) -> Result<Records, Fault> {
    Ok(Box::new(std::iter::once(project::document(source, options))))
}

pub fn recognises(head: &str) -> bool {
    head.trim_start().starts_with(FORMAT)
}

pub(crate) fn encoder() -> Box<dyn Encoder> {
    Box::new(write::Tsv)
}

/// What stands for the text before a sentence, where a file gives only its length.
fn filler(length: usize, is_first: bool) -> String {
    if is_first || length == 1 { " " } else { "\n" }.repeat(length)
}
