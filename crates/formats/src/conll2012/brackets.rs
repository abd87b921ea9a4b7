//! The columns of named entities and of arguments, in which `(LABEL*` opens a span and `*)` closes it.

use std::collections::HashMap;

use goldlens_model::vocabulary::{ARGUMENT, PREDICATE, SENSE};
use goldlens_model::{Arc, LayerKind, Range, Span};

use super::sheet::{Row, Sheet};
use super::{FRAMESET, LEMMA, NAMES, is_blank};
use crate::fault::excerpt;
use crate::{FindingKind, Outcome, Record};

/// The labels of the predicate in its own column, and of any further part of it.
pub(super) const VERB: &str = "V";
pub(super) const MORE_OF_VERB: &str = "C-V";

/// A label, and the rows under it.
type Bracket<'a, 'r> = (&'a str, &'r [Row]);

fn range_of(rows: &[Row]) -> Range {
    rows[0].range.union(rows[rows.len() - 1].range)
}

fn set_aside(record: &mut Record, row: &Row, value: &str, fault: &str) {
    let message = format!("{} {fault}", excerpt(value));
    record.note(FindingKind::BadAnnotation, Outcome::SetAside, row.line, value, &message);
}

/// One column of one sentence, in reading order.
fn brackets<'a, 'r>(
    rows: &'r [Row],
    cell: impl Fn(&Row) -> &'a str,
    record: &mut Record,
) -> Vec<Bracket<'a, 'r>> {
    let (mut open, mut found) = (Vec::new(), Vec::new());
    for (at, row) in rows.iter().enumerate().filter(|(_, row)| !is_blank(cell(row))) {
        let opening = cell(row).trim_end_matches(')');
        let closings = cell(row).len() - opening.len();
        let mut labels = opening.trim_end_matches('*').split('(');
        if labels.next() != Some("")
            || labels.clone().any(|label| label.is_empty() || label.contains([')', '*']))
        {
            set_aside(record, row, cell(row), "is no bracket; write it as (LABEL*, * or *)");
            continue;
        }
        for label in labels {
            open.push((found.len(), at));
            found.push((label, &rows[at..at]));
        }
        if closings > open.len() {
            set_aside(
                record,
                row,
                cell(row),
                "closes nothing in its sentence; open it, or remove the bracket",
            );
        }
        for (index, first) in open.drain(open.len().saturating_sub(closings)..) {
            found[index].1 = &rows[first..=at];
        }
    }
    for (_, at) in open {
        set_aside(
            record,
            &rows[at],
            cell(&rows[at]),
            "does not close in its sentence; put *) at its last word",
        );
    }
    found.retain(|(_, rows)| !rows.is_empty());
    found
}

pub(super) fn read_names(sheet: &Sheet, record: &mut Record) {
    for sentence in sheet.sentences() {
        for (label, rows) in brackets(sentence, |row| sheet.cell(row, NAMES), record) {
            record.add_span(LayerKind::Entities.name(), Span::new(range_of(rows), label), rows[0].line);
        }
    }
}

/// Gives the lines, in order, whose lemma and frameset have become a predicate's sense.
pub(super) fn read_roles(sheet: &Sheet, record: &mut Record) -> Vec<u64> {
    let (layer, mut arcs, mut predicates) = (LayerKind::Roles.name(), Vec::new(), 0);
    let (mut arguments, mut with_sense) = (HashMap::new(), Vec::new());
    let has_arguments = |row: &Row| !sheet.arguments(row).iter().all(|cell| is_blank(cell));
    for sentence in sheet.sentences().filter(|sentence| sentence.iter().any(has_arguments)) {
        let columns = sheet.arguments(&sentence[0]).len();
        if let Some(row) = sentence.iter().find(|row| sheet.arguments(row).len() != columns) {
            let fault = format!(
                "has {} columns of arguments, and the first row of its sentence {columns}; give each row one for each predicate",
                sheet.arguments(row).len()
            );
            set_aside(record, row, sheet.cell(row, super::WORD), &fault);
            continue;
        }
        for column in 0..columns {
            let mut found = brackets(sentence, |row| sheet.cell(row, NAMES + 1 + column), record);
            let Some((_, rows)) =
                found.iter().position(|(label, _)| *label == VERB).map(|at| found.remove(at))
            else {
                if let Some((label, rows)) = found.first() {
                    set_aside(
                        record,
                        &rows[0],
                        label,
                        "is in a column without a predicate; mark that as (V*)",
                    );
                }
                continue;
            };
            predicates += 1;
            let mut predicate =
                Span { id: Some(format!("p{predicates}")), ..Span::new(range_of(rows), PREDICATE) };
            let has = |row: &&Row, at: usize| !is_blank(sheet.cell(row, at));
            let named = rows.iter().find(|row| has(row, LEMMA) && has(row, FRAMESET));
            if let Some(row) = named.or_else(|| rows.iter().find(|row| has(row, LEMMA))) {
                let frameset = if has(&row, FRAMESET) { [".", sheet.cell(row, FRAMESET)] } else { [""; 2] };
                predicate.set_feature(SENSE, &[sheet.cell(row, LEMMA), frameset[0], frameset[1]].concat());
                with_sense.push(row.line);
            }
            record.add_span(layer, predicate, rows[0].line);
            for (label, rows) in found {
                let (range, next) = (range_of(rows), arguments.len() + 1);
                let number = *arguments.entry((range.start, range.end)).or_insert(next);
                if number == next {
                    let argument = Span { id: Some(format!("a{number}")), ..Span::new(range, ARGUMENT) };
                    record.add_span(layer, argument, rows[0].line);
                }
                let label = if label == VERB { MORE_OF_VERB } else { label }.into();
                arcs.push(Arc { from: format!("p{predicates}"), to: format!("a{number}"), label });
            }
        }
    }
    if let Some(layer) = record.document.layers.get_mut(layer) {
        layer.annotation.arcs = arcs;
    }
    with_sense.sort_unstable();
    with_sense
}
