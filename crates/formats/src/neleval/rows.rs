//! Files of tab-separated rows with a mention each. Rows that follow each other in one document make a record.

use goldlens_model::{Feature, Offset, Range, Span};

use super::candidates::{Candidates, Chooser};
use super::standoff;
use crate::fault::excerpt;
use crate::input::Input;
use crate::reader::Parser;
use crate::{Fault, Finding, FindingKind, Outcome, ReadOptions, Record};

const SAMPLED_ROWS: usize = 50;

pub struct Row<'a> {
    pub document: &'a str,
    /// The first and the last character.
    pub edges: [&'a str; 2],
    pub words: Option<&'a str>,
    /// Whether it is a name or a common noun.
    pub kind: Option<&'a str>,
    pub candidates: Candidates<'a>,
}

/// Makes a row of cells, or says what a row should hold.
type Layout = for<'a> fn(&[&'a str]) -> Result<Row<'a>, &'static str>;

pub struct RowReader {
    layer: String,
    layout: Layout,
    chooser: Chooser,
}

impl RowReader {
    pub fn new(options: &ReadOptions, layout: Layout) -> RowReader {
        RowReader { layer: options.layer.clone(), layout, chooser: Chooser::default() }
    }

    fn span(&mut self, row: &Row, line: u64, findings: &mut Vec<Finding>) -> Option<Span> {
        let range = inclusive(row.edges).map_err(|value| findings.push(no_offset(value, line))).ok()?;
        let mut span = Span { text: row.words.map(String::from), ..Span::new(range, "") };
        span.features.extend(row.kind.map(|kind| ("mention_type".into(), Feature::Text(kind.into()))));
        self.chooser.choose(span, &row.candidates, line, findings)
    }
}

impl Parser for RowReader {
    fn next(&mut self, input: &mut Input) -> Result<Option<Record>, Fault> {
        let (mut record, mut findings) = (None::<Record>, Vec::new());
        loop {
            let line = input.line();
            let text = input.peek_line()?;
            if text.is_empty() {
                break;
            }
            match content(text).map(|text| (self.layout)(&text.split('\t').collect::<Vec<_>>())) {
                None => {}
                Some(Ok(row)) if record.as_ref().is_some_and(|record| record.document.id != row.document) => {
                    break;
                }
                Some(Ok(row)) => {
                    let record = record.get_or_insert_with(|| standoff(row.document, &self.layer, line));
                    if let Some(span) = self.span(&row, line, &mut findings) {
                        record.add_span(&self.layer, span, line);
                    }
                }
                Some(Err(remedy)) => findings.push(no_row(text, line, remedy)),
            }
            let length = text.len();
            input.consume(length);
        }
        match record {
            Some(record) => Ok(Some(Record { findings, ..record })),
            None => findings.first().map_or(Ok(None), |finding| Err(finding.into())),
        }
    }
}

/// A line without its end and its empty last cells; `None` if it is blank.
pub fn content(line: &str) -> Option<&str> {
    Some(line.trim_start_matches('\u{feff}').trim_end()).filter(|line| !line.is_empty())
}

/// Whether the first row fits, and most of those after it: a table would start with its header.
pub fn sample(head: &str, fits: impl Fn(&[&str]) -> bool) -> bool {
    let lines = head.split(['\n', '\r']).filter(|line| content(line).is_some()).take(SAMPLED_ROWS);
    let fitting: Vec<bool> = lines.map(|line| fits(&line.split('\t').collect::<Vec<_>>())).collect();
    fitting.first() == Some(&true) && fitting.iter().filter(|fits| **fits).count() * 2 >= fitting.len()
}

/// The range from a first to a last character. An `Err` holds the value that is no offset.
pub fn inclusive(edges: [&str; 2]) -> Result<Range, &str> {
    let [start, last] = edges.map(offset);
    Ok(Range { start: start?, end: last? + Offset(1) })
}

pub fn offset(cell: &str) -> Result<Offset, &str> {
    cell.trim().parse().ok().filter(|at| *at >= 0).map(Offset).ok_or(cell)
}

pub fn no_offset(value: &str, line: u64) -> Finding {
    let message = format!("{} is not an offset; give a whole number of characters, from 0", excerpt(value));
    Finding::new(FindingKind::BadAnnotation, Outcome::SetAside, line, value, &message)
}

pub fn no_row(text: &str, line: u64, remedy: &str) -> Finding {
    let message = format!("the row {} is incomplete; {remedy}", excerpt(text.trim_end()));
    Finding::new(FindingKind::BadAnnotation, Outcome::SetAside, line, text.trim_end(), &message)
}
