//! A table's columns and rows, whether they come from a text file or a sheet.

use std::collections::{BTreeSet, VecDeque};

use super::columns::{Column, Columns};
use super::header::no_header;
use crate::{ColumnOutline, Fault};

const SAMPLED_ROWS: usize = 30;

#[derive(Default)]
pub struct Row {
    pub line: u64,
    /// Why its cells cannot be trusted, but for the document's id.
    pub flaw: Option<String>,
    /// The cells, one after another.
    cells: String,
    ends: Vec<usize>,
}

impl Row {
    pub fn new<'a>(line: u64, cells: impl Iterator<Item = &'a str> + Clone) -> Row {
        let mut joined = String::with_capacity(cells.clone().map(str::len).sum());
        let ends = cells.map(|cell| {
            joined.push_str(cell);
            joined.len()
        });
        let ends = ends.collect();
        Row { line, flaw: None, cells: joined, ends }
    }

    /// Empty past the row's end.
    pub fn cell(&self, at: usize) -> &str {
        let start = at.checked_sub(1).and_then(|before| self.ends.get(before)).copied().unwrap_or(0);
        self.ends.get(at).map_or("", |end| &self.cells[start..*end])
    }

    pub fn width(&self) -> usize {
        self.ends.len()
    }
}

pub trait Rows: Iterator<Item = Result<Row, Fault>> {}
impl<T: Iterator<Item = Result<Row, Fault>>> Rows for T {}

pub struct Table<R> {
    pub columns: Columns,
    /// Of the header.
    pub line: u64,
    /// Rows that were looked at before their turn.
    ahead: VecDeque<Result<Row, Fault>>,
    rest: R,
}

impl<R: Rows> Table<R> {
    pub fn new(mut columns: Columns, line: u64, mut rest: R) -> Table<R> {
        let mut ahead = VecDeque::new();
        while ahead.len() < SAMPLED_ROWS && !matches!(ahead.back(), Some(Err(Fault { fatal: true, .. }))) {
            let Some(row) = rest.next() else { break };
            ahead.push_back(row);
        }
        columns.settle(ahead.iter().flatten());
        Table { columns, line, ahead, rest }
    }

    /// Refuses a header that leaves the table without a meaning.
    pub fn check(&self) -> Result<(), Fault> {
        let verdict = match self.columns.could_be_header() {
            true => self.columns.check(),
            false => Err(no_header(&self.columns.names.join(", "))),
        };
        verdict.map_err(|message| Fault::fatal(self.line, message))
    }

    pub fn outline(&self) -> Vec<ColumnOutline> {
        self.columns.outline(self.ahead.iter().flatten())
    }

    pub fn next_row(&mut self) -> Result<Option<Row>, Fault> {
        self.ahead.pop_front().or_else(|| self.rest.next()).transpose()
    }

    pub fn put_back(&mut self, row: Result<Row, Fault>) {
        self.ahead.push_front(row);
    }

    /// Whether it has texts, and says who marked each mention in them.
    pub fn names_annotators(&self) -> bool {
        self.columns.has(Column::Text) && self.columns.has_mentions() && self.columns.has(Column::Annotator)
    }

    /// Adds its annotators until there are two. A mention without one counts as someone's too.
    pub fn find_annotators(mut self, found: &mut BTreeSet<String>) {
        while found.len() < 2
            && let Ok(Some(row)) = self.next_row()
        {
            let name = self.columns.cell(&row, Column::Annotator).trim();
            if !found.contains(name) && (!name.is_empty() || super::mention::is_in(&self.columns, &row)) {
                found.insert(name.into());
            }
        }
    }
}
