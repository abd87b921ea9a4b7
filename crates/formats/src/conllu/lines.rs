//! Parts a document's lines into sentences of rows.

use std::borrow::Cow;

use goldlens_model::{Range, limits};

use super::spacing::Text;
use super::table::{Kind, MISC, Row, Sentence, Table};
use super::{Layout, cuts};
use crate::fault::excerpt;
use crate::{Finding, FindingKind, Outcome};

/// Each line without its end, and with the bytes that it takes.
#[inline]
pub fn lines(mut rest: &str) -> impl Iterator<Item = (&str, usize)> {
    std::iter::from_fn(move || {
        let end = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
        let (line, after) = rest.split_at(end);
        let length = if after.starts_with("\r\n") { end + 2 } else { rest.len().min(end + 1) };
        // Files that were joined keep their byte order marks.
        let line = line.strip_prefix("\u{feff}").unwrap_or(line);
        rest = &rest[length..];
        (length > 0).then_some((line, length))
    })
}

#[inline]
pub fn is_row(line: &str) -> bool {
    line.as_bytes()
        .first()
        .is_some_and(|first| first.is_ascii_digit() || (*first != b'#' && !line.trim_start().is_empty()))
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
            if let Err(message) = add_row(&mut table.rows, (line, number), layout, &mut numbering) {
                fault.get_or_insert((line, number, message));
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

fn add_row<'a>(
    rows: &mut Vec<Row<'a>>,
    (line, number): (&'a str, u64),
    layout: Layout,
    numbering: &mut Numbering,
) -> Result<(), String> {
    let (mut cells, mut count, mut start) = (["_"; 10], 0, 0);
    let mut tabs = cuts::dense_places(line, b'\t');
    for cell in &mut cells[..layout.columns()] {
        let tab = tabs.next();
        let end = tab.unwrap_or(line.len());
        if start < end {
            *cell = &line[start..end];
        }
        (start, count) = (end + 1, count + 1);
        if tab.is_none() {
            break;
        }
    }
    if !cells[MISC].as_bytes().last().is_some_and(u8::is_ascii_graphic) {
        cells[MISC] = Some(cells[MISC].trim_end()).filter(|cell| !cell.is_empty()).unwrap_or("_");
    }
    let tail = &line[start - 1..];
    if count < layout.columns()
        || (layout == Layout::Plain && tail.contains(|letter: char| !letter.is_whitespace()))
    {
        let remedy = match count {
            1 => "part the columns with tabs",
            10 => "for columns of semantic roles, give --from up",
            _ => "write _ in an empty one",
        };
        let count = line.split('\t').count();
        return Err(format!("the row {} has {count} columns, not 10; {remedy}", excerpt(line)));
    }
    let kind = numbering.next(cells[0]).ok_or_else(|| match numbering.words as usize {
        limits::UNIT_SPANS.. => format!("the sentence has more than {} words; split it", limits::UNIT_SPANS),
        words => format!(
            "the ID {} cannot stand where word {} is due; number the words from 1, and end each sentence with an \
             empty line",
            excerpt(cells[0]),
            words + 1
        ),
    })?;
    let (cells, place) = (cells.map(Cow::Borrowed), Range::default());
    let tail = Cow::Borrowed(if layout == Layout::Plain { "" } else { tail });
    rows.push(Row {
        kind,
        id: (0, 0),
        sentence: 0,
        token: place,
        chars: place,
        cells,
        tail,
        line: number,
        origin: None,
    });
    Ok(())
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
