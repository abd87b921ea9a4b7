//! The mention in one row.

use goldlens_model::{Link, Offset, Span};

use super::Row;
use super::columns::{Column, Columns, OF_MENTION};
use crate::fault::excerpt;
use crate::record::NO_OFFSET;
use crate::{FindingKind, Outcome, Record};

/// How data frames and databases write an empty cell.
const NOTHING: [&str; 7] = ["", "na", "n/a", "nan", "none", "null", "\\n"];

pub fn is_in(columns: &Columns, row: &Row) -> bool {
    columns.has_mentions() && OF_MENTION.iter().any(|column| !is_nothing(columns.cell(row, *column), *column))
}

/// "None" may well be a word of the text, or a label.
fn is_nothing(cell: &str, column: Column) -> bool {
    match column {
        Column::Mention | Column::Label => cell.trim().is_empty(),
        _ => NOTHING.iter().any(|nothing| cell.trim().eq_ignore_ascii_case(nothing)),
    }
}

/// Adds the row's mention, or a finding about it. A row with an annotator and no mention says that they found none.
pub fn add(record: &mut Record, layer: &str, columns: &Columns, row: &Row) {
    let span = is_in(columns, row).then(|| span(record, columns, row)).flatten();
    match (columns.cell(row, Column::Annotator).trim(), span) {
        ("", Some(span)) => record.add_span(layer, span, row.line),
        ("", None) => {}
        (person, span) => record.add_to_version(person, layer, span.map(|span| (span, row.line))),
    }
}

fn span(record: &mut Record, columns: &Columns, row: &Row) -> Option<Span> {
    let cell = |column| Some(columns.cell(row, column)).filter(|cell| !is_nothing(cell, column));
    if let Some(flaw) = &row.flaw {
        let value = flaw.split('"').nth(1).unwrap_or_default();
        record.note(FindingKind::BadAnnotation, Outcome::SetAside, row.line, value, flaw);
        return None;
    }
    let mut offset = |column: Column| {
        let Some(cell) = cell(column).map(str::trim) else { return Some(NO_OFFSET) };
        // A data frame writes a column with gaps as floating point.
        let whole = cell.split_once(['.', ',']).filter(|(_, fraction)| matches!(*fraction, "0" | "00"));
        let offset = whole.map_or(cell, |(whole, _)| whole).parse().ok().map(Offset);
        if offset.is_none() {
            let (name, shown) = (column.name(), excerpt(cell));
            let message = format!("the {name} {shown} is not an offset; give a whole number of characters");
            record.note(FindingKind::WrongOffset, Outcome::SetAside, row.line, cell, &message);
        }
        offset
    };
    let range = (offset(Column::Start)?, offset(Column::End)?).into();
    let mut span = Span::new(range, columns.cell(row, Column::Label));
    if let Some(cell) = cell(Column::Link) {
        let has_several =
            || cell.contains(parts_links) && pieces(cell, parts_links).all(|p| Link::parse(p).is_ok());
        let separates = if !columns.is_export && has_several() { parts_links } else { ends_line };
        for given in pieces(cell, separates) {
            let link = record.link(given, row.line).ok()?;
            match span.link {
                None => span.set_link(link),
                Some(_) => span.other_links.extend(link),
            }
        }
    }
    span.text = Some(columns.cell(row, Column::Mention)).filter(|words| !words.is_empty()).map(String::from);
    Some(span)
}

fn pieces(cell: &str, separates: fn(char) -> bool) -> impl Iterator<Item = &str> {
    cell.split(separates).filter(|piece| !piece.is_empty())
}

fn ends_line(letter: char) -> bool {
    matches!(letter, '\n' | '\r')
}

fn parts_links(letter: char) -> bool {
    ends_line(letter) || matches!(letter, '|' | ' ')
}
