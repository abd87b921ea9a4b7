//! Parts a document's lines into sentences of rows.

use std::borrow::Cow;

use goldlens_model::{Range, limits};

use super::Layout;
use super::spacing::Text;
use super::table::{Kind, MISC, Row, Sentence, Table};
use crate::fault::excerpt;
use crate::{Finding, FindingKind, Outcome};

/// Each line without its end, and with the bytes that it takes.
pub fn lines(mut rest: &str) -> impl Iterator<Item = (&str, usize)> {
    std::iter::from_fn(move || {
        let end = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
        let length = if rest[end..].starts_with("\r\n") { end + 2 } else { rest.len().min(end + 1) };
        // Files that were joined keep their byte order marks.
        let line = rest[..end].strip_prefix('\u{feff}').unwrap_or(&rest[..end]);
        rest = &rest[length..];
        (length > 0).then_some((line, length))
    })
}

pub fn is_row(line: &str) -> bool {
    !line.starts_with('#') && !line.trim_start().is_empty()
}

/// The rows and their text. A sentence with a faulty row is left out, with a finding.
pub fn parse<'a>(
    source: &'a str,
    first_line: u64,
    layout: Layout,
    text: &mut Text,
    findings: &mut Vec<Finding>,
) -> Table<'a> {
    let mut table = Table::default();
    table.rows.reserve(memchr::memchr_iter(b'\n', source.as_bytes()).count());
    let (mut comments, mut numbering, mut fault) = (Vec::new(), Numbering::default(), None);
    let (mut from, mut last_row) = (0, None);
    for (line, number) in lines(source).map(|(line, _)| line).chain([""]).zip(first_line..) {
        if is_row(line) {
            last_row = Some((line, number));
            match row(line, layout, &mut numbering) {
                Ok(row) => table.rows.push(Row { line: number, ..row }),
                Err(message) => _ = fault.get_or_insert((line, number, message)),
            }
            continue;
        }
        if let Some((line, number)) = last_row.take() {
            let unfinished = std::mem::take(&mut numbering).unfinished();
            match fault.take().or(unfinished.map(|message| (line, number, message.into()))) {
                Some((line, number, message)) => {
                    findings.push(Finding::new(
                        FindingKind::Unreadable,
                        Outcome::SetAside,
                        number,
                        line,
                        &message,
                    ));
                    table.rows.truncate(from);
                    comments.retain(|comment: &Cow<str>| super::comments::is_of_document(comment));
                }
                None => {
                    text.add(&mut table.rows[from..], &comments);
                    table.close(Sentence { comments: std::mem::take(&mut comments), ..Sentence::default() });
                }
            }
            from = table.rows.len();
        }
        comments.extend(line.starts_with('#').then_some(Cow::Borrowed(line)));
    }
    if let Some(comment) = comments.first().filter(|_| findings.is_empty()) {
        let message = format!("no sentence follows the comment {}; put it before one", excerpt(comment));
        let line = table.rows.last().map_or(first_line, |row| row.line + 2);
        findings.push(Finding::new(FindingKind::NotRead, Outcome::Kept, line, comment, &message));
    }
    table
}

fn row<'a>(line: &'a str, layout: Layout, numbering: &mut Numbering) -> Result<Row<'a>, String> {
    let (mut row, mut start, mut count) = (Row::new(Kind::Word, Range::default()), 0, 0);
    let tabs = line.bytes().enumerate().filter(|(_, byte)| *byte == b'\t').map(|(at, _)| at);
    for end in tabs.chain([line.len()]).take(layout.columns()) {
        let cell = if count == MISC { line[start..end].trim_end() } else { &line[start..end] };
        if !cell.is_empty() {
            row.cells[count] = cell.into();
        }
        (start, count) = (end + 1, count + 1);
    }
    let tail = &line[start - 1..];
    if count < layout.columns() || (layout == Layout::Plain && !tail.trim().is_empty()) {
        let remedy = match count {
            1 => "part the columns with tabs",
            10 => "for columns of semantic roles, give --from up",
            _ => "write _ in an empty one",
        };
        let count = line.split('\t').count();
        return Err(format!("the row {} has {count} columns, not 10; {remedy}", excerpt(line)));
    }
    if layout != Layout::Plain {
        row.tail = tail.into();
    }
    row.kind = numbering.next(&row.cells[0]).ok_or_else(|| match numbering.words as usize {
        limits::UNIT_SPANS.. => format!("the sentence has more than {} words; split it", limits::UNIT_SPANS),
        words => format!(
            "the ID {} cannot stand where word {} is due; number the words from 1, and end each sentence with an \
             empty line",
            excerpt(&row.cells[0]),
            words + 1
        ),
    })?;
    Ok(row)
}

#[derive(Default)]
struct Numbering {
    words: u32,
    empty_nodes: u32,
    /// The first and last word of the latest multiword token.
    token: (u32, u32),
}

impl Numbering {
    fn next(&mut self, id: &str) -> Option<Kind> {
        let is_due = |number: u32| number == self.words + 1 && number as usize <= limits::UNIT_SPANS;
        if let Ok(number) = id.parse() {
            (self.words, self.empty_nodes) = (is_due(number).then_some(number)?, 0);
            let is_part = number <= self.token.1;
            return Some(if is_part {
                Kind::Part(u16::try_from(number - self.token.0).ok()?)
            } else {
                Kind::Word
            });
        }
        let (first, second) = id.split_once(['-', '.'])?;
        let (first, second): (u32, u32) = (first.parse().ok()?, second.parse().ok()?);
        if id.contains('.') {
            self.empty_nodes += 1;
            return ((first, second) == (self.words, self.empty_nodes)).then_some(Kind::Empty);
        }
        self.token = (is_due(first) && first > self.token.1 && second > first).then_some((first, second))?;
        u16::try_from(second - first + 1).ok().map(Kind::Multiword)
    }

    fn unfinished(self) -> Option<&'static str> {
        match self.words {
            0 => Some("the sentence has no word; give it one, or remove it"),
            words => {
                (words < self.token.1).then_some("the sentence ends inside a multiword token; add its words")
            }
        }
    }
}
