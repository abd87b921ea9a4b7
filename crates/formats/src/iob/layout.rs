//! Finds the columns from the top of a file, and tells such a file from prose.

use super::is_gap;
use super::line::{Tag, cells, is_document_mark, opens_document};
use super::nesting::is_layered;
use crate::input::Input;
use crate::{Fault, ReadOptions};

/// A document mark within this many bytes of the top also ends the document before it.
const SEARCHED_BYTES: usize = 1 << 20;
const SAMPLED_ROWS: usize = 2000;
const MOST_COLUMNS: usize = 32;
/// Without a single mention, it takes this many rows to recognise a file.
const ROWS_OF_O: usize = 20;
/// Labels that give away a column of syntactic chunks, as CoNLL-2003 has beside its entities.
const CHUNKS: [&str; 4] = ["NP", "VP", "NC", "VC"];
const TAG_HEADINGS: [&str; 9] = ["tag", "tags", "label", "labels", "ner", "ne", "ner_tag", "ner_tags", "iob"];

pub struct Layout {
    /// The first column numbers the tokens.
    pub has_index: bool,
    pub token: usize,
    /// `None` when no column holds tags.
    pub tag: Option<usize>,
    /// Further columns of tags, whose mentions nest with the first one's.
    pub layers: Vec<usize>,
    /// Further columns of entity tags that may be another opinion.
    pub rivals: Vec<usize>,
    /// The cells of the narrowest row.
    pub width: usize,
    pub has_heading: bool,
    pub has_document_marks: bool,
}

/// The first rows, without any that could be a comment.
struct Sample<'a> {
    rows: Vec<Vec<&'a str>>,
    has_heading: bool,
}

impl Layout {
    pub fn find(input: &mut Input, options: &ReadOptions) -> Result<Layout, Fault> {
        let top = input.peek(SEARCHED_BYTES)?;
        let sample = Sample::of(top, SAMPLED_ROWS);
        let numbered = options
            .columns
            .iter()
            .filter_map(|(number, role)| Some((number.parse::<usize>().ok()?.checked_sub(1)?, role)));
        let chosen = |wanted: &'static str| {
            numbered.clone().filter(move |(_, role)| *role == wanted).map(|(at, _)| at)
        };
        let mut columns = sample.tag_columns();
        let all_tags = columns.clone();
        let is_chunks = |column| sample.labels(column).any(|label| CHUNKS.contains(&label));
        if let Some(&last) = columns.last() {
            columns.retain(|&column| column == last || !is_chunks(column));
        }
        columns.retain(|column| chosen("ignore").all(|ignored| ignored != *column));
        columns.sort_by_key(|&column| sample.labels(column).next().is_none());
        let labels: Vec<usize> = chosen("label").collect();
        let are_layers = !labels.is_empty()
            || columns.len() > 1 && is_layered(&Sample::of(top, usize::MAX).rows, &columns);
        let columns = if labels.is_empty() { columns } else { labels };
        // With no row to go by, the columns are those that are written.
        let tag = columns.first().copied().or(sample.rows.is_empty().then_some(1));
        let has_index = tag != Some(1) && sample.is_numbered();
        let first_free =
            (usize::from(has_index)..).find(|at| !all_tags.contains(at) && !columns.contains(at));
        let tagged = sample.rows.iter().filter(|row| tag.is_none_or(|tag| tag_in(row, tag).is_some()));
        let (layers, rivals) = columns.iter().skip(1).partition(|_| are_layers);
        Ok(Layout {
            has_index,
            token: chosen("text").next().unwrap_or(first_free.unwrap_or_default()),
            tag,
            layers,
            rivals,
            width: tagged.map(Vec::len).min().unwrap_or(2),
            has_heading: sample.has_heading,
            has_document_marks: lines(top).any(opens_document),
        })
    }
}

/// Whether nearly every line has a tag in the same column, and not by chance.
pub fn is_recognised(input: &mut Input) -> Result<bool, Fault> {
    let sample = Sample::of(input.peek(64 << 10)?, SAMPLED_ROWS);
    Ok(sample.tag_columns().into_iter().any(|column| {
        let tags = || sample.rows.iter().filter_map(|row| tag_in(row, column));
        let outside = tags().filter(|tag| *tag == Tag::Outside).count();
        let has_mention = sample.labels(column).any(|label| label.starts_with(char::is_alphabetic));
        // "O" also opens lines of verse, which are of any length.
        let is_table = column > 0 || sample.mostly(|row| row.len() == 2);
        is_table && outside >= if has_mention { 1 } else { ROWS_OF_O }
    }))
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).map(|line| line.trim_start_matches('\u{feff}'))
}

fn tag_in<'a>(row: &[&'a str], column: usize) -> Option<Tag<'a>> {
    Tag::parse(row.get(column)?)
}

impl<'a> Sample<'a> {
    fn of(text: &'a str, most_rows: usize) -> Sample<'a> {
        let is_row =
            |line: &&str| !(line.chars().all(is_gap) || line.starts_with('#') || is_document_mark(line));
        let rows = lines(text).filter(is_row).take(most_rows);
        let mut rows: Vec<Vec<&str>> = rows.map(|line| cells(line).take(MOST_COLUMNS).collect()).collect();
        let has_heading = rows.first().is_some_and(|row| is_heading(row.iter().copied()));
        rows.drain(..usize::from(has_heading));
        Sample { rows, has_heading }
    }

    /// A few faulty rows must not hide what the file is.
    fn mostly(&self, holds: impl Fn(&[&str]) -> bool) -> bool {
        let (rows, held) = (self.rows.len(), self.rows.iter().filter(|row| holds(row)).count());
        held * 2 > rows && rows - held <= rows.div_ceil(10)
    }

    /// A token may look like a tag, so the first column counts only where another is left for the tokens.
    fn tag_columns(&self) -> Vec<usize> {
        let holds_tags = |column: &usize| self.mostly(|row| row.len() > 1 && tag_in(row, *column).is_some());
        let later: Vec<usize> = (1..MOST_COLUMNS).filter(holds_tags).collect();
        let has_spare = || {
            self.labels(0).any(|label| !label.is_empty()) && self.mostly(|row| row.len() > later.len() + 1)
        };
        let first = (0..1).filter(|first| holds_tags(first) && (later.is_empty() || has_spare()));
        first.chain(later.iter().copied()).collect()
    }

    fn labels(&self, column: usize) -> impl Iterator<Item = &'a str> {
        self.rows.iter().filter_map(move |row| match tag_in(row, column)? {
            Tag::Within { label, .. } => Some(label),
            Tag::Outside => None,
        })
    }

    fn is_numbered(&self) -> bool {
        self.mostly(|row| row.len() > 1 && row[0].split(['-', '.']).all(|part| part.parse::<f32>().is_ok()))
    }
}

pub fn is_heading<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let names_tags = |cell: &str| TAG_HEADINGS.iter().any(|name| cell.eq_ignore_ascii_case(name));
    let cells: Vec<&str> = cells.collect();
    cells.len() > 1
        && cells.iter().any(|cell| names_tags(cell))
        && !cells.iter().any(|c| Tag::parse(c).is_some())
}
