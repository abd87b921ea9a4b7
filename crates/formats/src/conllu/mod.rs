//! CoNLL-U, with CorefUD's `Entity=` and the columns of Universal Propositions.
//!
//! Both ways go through a `table` of rows that know their place in the text. Reading fills it from `lines`, takes
//! the layers out, and leaves the rest in `kept`. Writing lets `arrangement` build it from the document's words and
//! from what was kept, and puts the layers in. A layer that still says what its kept marks do leaves them alone.

mod arrangement;
mod brackets;
mod comments;
mod coreference;
mod cuts;
mod enhanced;
mod escapes;
mod kept;
mod lines;
mod marks;
mod mentions;
mod merger;
mod merging;
mod misc;
mod morphology;
mod placement;
mod propositions;
mod read;
mod spacing;
mod table;
mod taking;
mod tree;
mod write;

use crate::reader::{Records, by_lines};
use crate::writer::Encoder;
use crate::{Fault, Format, ReadOptions, Source};

/// The key of `Document::kept`, for both formats.
const KEPT: &str = "conllu";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Layout {
    #[default]
    Plain,
    /// Ten columns, the sense, and a column for each predicate.
    RolesAfterTen,
    /// Eight columns, `Y` on a predicate, the sense, and a column for each predicate.
    RolesAfterEight,
}

impl Layout {
    /// How many of CoNLL-U's own columns it has.
    fn columns(self) -> usize {
        if self == Layout::RolesAfterEight { 8 } else { 10 }
    }
}

fn word_rows(head: &str) -> impl Iterator<Item = &str> {
    // The last line may be cut short.
    let whole = head.rfind(['\n', '\r']).map_or(head, |end| &head[..end]);
    let rows = lines::lines(whole).map(|(line, _)| line);
    rows.filter(|row| cuts::before(row, b'\t').0.parse::<u32>().is_ok())
}

/// Which of the two formats a file is in, if it starts like either.
pub fn recognise(head: &str) -> Option<Format> {
    let is_row = |row: &str| {
        let cells: Vec<&str> = row.split('\t').collect();
        cells.len() >= 10 && (cells[6] == "_" || cells[6].parse::<u32>().is_ok()) && {
            let last = cells[9].trim();
            last == "_" || last.contains('=') || cells[8] == "Y" || head.starts_with("# ")
        }
    };
    let first = head.lines().find(|line| !line.trim().is_empty() && !line.starts_with('#'))?;
    let opens = ["1\t", "1-", "0.1\t"].iter().any(|id| first.starts_with(id));
    let has_roles = |row: &str| {
        let Some(tab) = cuts::places(row, b'\t').nth(7) else { return false };
        let mut cells = cuts::split(&row[tab + 1..], b'\t');
        cells.next() == Some("Y") || cells.skip(1).any(|cell| !cell.trim().is_empty())
    };
    (opens && word_rows(head).next().is_some_and(is_row))
        .then(|| if word_rows(head).any(has_roles) { Format::Up } else { Format::Conllu })
}

pub fn open(format: Format, source: &Source, options: &ReadOptions) -> Result<Records, Fault> {
    let head = source.head(options.encoding.as_deref())?;
    let is_short = |row: &str| row.split('\t').count() == 10 || row.split('\t').nth(8) == Some("Y");
    let layout = match format {
        Format::Up if word_rows(&head).any(is_short) => Layout::RolesAfterEight,
        Format::Up => Layout::RolesAfterTen,
        _ => Layout::Plain,
    };
    by_lines(source, options, |_| Ok(read::Reader::new(layout, source, options)))
}

pub fn encoder(format: Format) -> Box<dyn Encoder> {
    Box::new(write::Corpus::new(format))
}
