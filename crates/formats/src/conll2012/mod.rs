//! CoNLL-2012: a token a line, between `#begin document` and `#end document`, with coreference in the last column.
//!
//! `read` gathers documents, whose cells `sheet` holds. `chains` reads the last column, and `brackets` those of named
//! entities and arguments. `marks` makes those columns, and `write` prints them.

mod brackets;
mod chains;
mod marks;
mod read;
mod sheet;
mod write;

use crate::reader::{Records, by_lines};
use crate::writer::Encoder;
use crate::{Fault, ReadOptions, Source};

/// Under this key, `kept` has the document's name as the file spells it, and then a line for each token:
/// its cells from `TAG` to `NAMES`, coreference, and the arguments. What went to a layer is blank there.
const KEPT: &str = "conll2012";
/// In a layer's column, a token that was not annotated. The reference scorer reads it as no mention.
const NOT_ANNOTATED: &str = "?";

// The columns of the full form, which ends with one for each predicate and then coreference.
const WORD: usize = 3;
const TAG: usize = 4;
const LEMMA: usize = 6;
const FRAMESET: usize = 7;
const WORD_SENSE: usize = 8;
const NAMES: usize = 10;
const FULL_WIDTH: usize = 12;
/// What the columns from `TAG` to `NAMES` hold where nothing is known.
const BLANKS: [&str; 7] = ["-", "*", "-", "-", "-", "-", "*"];

pub fn open(source: &Source, options: &ReadOptions) -> Result<Records, Fault> {
    by_lines(source, options, |_| Ok(read::Reader::new(options)))
}

pub(crate) fn encoder() -> Box<dyn Encoder> {
    Box::new(write::Encoding)
}

/// Other formats have comments too, so the document must be the first thing, and have no IOB tags at its rows' ends.
pub fn recognises(head: &str) -> bool {
    let mut lines = head.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
    let is_opened =
        lines.by_ref().take_while(|line| line.starts_with('#')).any(|line| mark(line, "begin").is_some());
    let row = lines.find(|line| !line.starts_with('#')).and_then(|row| row.rsplit([' ', '\t']).next());
    is_opened && row.is_none_or(|last| last != "O" && !last.starts_with("B-") && !last.starts_with("I-"))
}

/// What follows `#begin document` or `#end document`.
fn mark<'a>(line: &'a str, which: &str) -> Option<&'a str> {
    let rest =
        line.trim_start_matches(['\u{feff}', ' ']).strip_prefix('#')?.trim_start().strip_prefix(which)?;
    let name = rest.strip_prefix(" document")?.trim_end_matches(['\r', '\n', '\t']);
    name.strip_prefix(' ').or(name.is_empty().then_some(""))
}

/// The id and the part in `(id); part 000`.
fn id_and_part(name: &str) -> (&str, u32) {
    let name = name.trim();
    let numbered = name.rsplit_once("; part").and_then(|(id, part)| Some((id, part.trim().parse().ok()?)));
    let (id, part) = numbered.unwrap_or((name.strip_suffix(';').unwrap_or(name), 0));
    (id.strip_prefix('(').and_then(|id| id.strip_suffix(')')).unwrap_or(id), part)
}

/// Each part is a document, since no chain leaves it.
fn document_id(name: &str) -> String {
    match id_and_part(name) {
        (id, 0) => id.into(),
        (id, part) => format!("{id}_part{part:03}"),
    }
}

fn is_blank(cell: &str) -> bool {
    matches!(cell, "" | "-" | "_" | "*" | NOT_ANNOTATED)
}
