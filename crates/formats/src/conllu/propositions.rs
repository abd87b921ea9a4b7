//! The columns of Universal Propositions: a predicate's sense, then for each predicate the roles of its arguments.

use std::collections::HashMap;

use goldlens_model::vocabulary::{ARGUMENT, PREDICATE, SENSE};
use goldlens_model::{Annotation, Arc, Span};

use super::Layout;
use super::escapes::cell;
use super::marks::{Ends, NO_SENSE, with_sense};
use super::placement::{Words, head_among};
use super::table::{Found, Row, Table};
use crate::losses::Losses;

const VERB: &str = "V";

fn cells<'r>(row: &'r Row) -> impl Iterator<Item = &'r str> {
    row.tail.split('\t').skip(1).map(str::trim)
}

fn is_given(cell: &str) -> bool {
    !matches!(cell, "" | "_")
}

/// How many columns come before those of the predicates.
fn lead(layout: Layout) -> usize {
    if layout == Layout::RolesAfterEight { 2 } else { 1 }
}

/// Puts `to` for `from` at the start of a role, or after its `C-` or `R-`.
fn renamed(role: &str, from: &str, to: &str) -> String {
    let (prefix, rest) = role.split_at(if role.starts_with("C-") || role.starts_with("R-") { 2 } else { 0 });
    let is_role = |rest: &&str| {
        rest.starts_with("M-") || *rest == "A" || rest.starts_with(|c: char| c.is_ascii_digit())
    };
    rest.strip_prefix(from).filter(is_role).map_or_else(|| role.into(), |rest| format!("{prefix}{to}{rest}"))
}

/// Only the longer layout has a way to say that nobody looked at a sentence: empty cells.
pub fn is_annotated(rows: &[Row], layout: Layout) -> bool {
    layout == Layout::RolesAfterEight
        || rows.iter().any(|row| cells(row).next().is_some_and(|cell| !cell.is_empty()))
}

pub fn has_predicate(rows: &[Row], layout: Layout) -> bool {
    rows.iter().any(|row| cells(row).take(lead(layout)).any(is_given))
}

pub fn read(table: &Table, layout: Layout) -> Found {
    let mut found = Found::default();
    for sentence in 0..table.sentences.len() {
        let (words, mut predicates, mut ends) = (table.words_of(sentence), Vec::new(), Ends::default());
        for &at in words.iter().filter(|&&at| cells(&table.rows[at]).take(lead(layout)).any(is_given)) {
            let sense = cells(&table.rows[at]).nth(lead(layout) - 1).unwrap_or_default();
            predicates.push((at, found.add(with_sense(table.rows[at].span(PREDICATE), sense), at)));
        }
        for at in words {
            let roles = cells(&table.rows[at]).skip(lead(layout)).enumerate();
            for (column, role) in roles.filter(|(_, role)| is_given(role)) {
                match predicates.get(column) {
                    Some((own, _)) if role == VERB && *own == at => {}
                    Some((_, from)) => {
                        let label = if role == VERB { "C-V".into() } else { renamed(role, "A", "ARG") };
                        let to = ends.id(table.rows[at].span(ARGUMENT), at, &mut found);
                        found.annotation.arcs.push(Arc { from: from.clone(), to, label });
                    }
                    None => {
                        let role_of = format!(
                            "the role {} is for predicate {}",
                            crate::fault::excerpt(role),
                            column + 1
                        );
                        let message =
                            format!("{role_of} of {}; give that predicate a sense", predicates.len());
                        found.faults.push((at, role.into(), message));
                    }
                }
            }
        }
    }
    found
}

/// A predicate's sense, and the role of each row.
type Column = (String, HashMap<usize, String>);

/// By sentence, the row and the column of each predicate.
fn columns(table: &Table, layer: &Annotation, losses: &mut Losses) -> Vec<Vec<(usize, Column)>> {
    let words = Words::new(table);
    let mut head = |span: &Span| {
        let (first, last) = words.under(table, span.range(), span.morpheme)?;
        let rows: Vec<usize> = (first..=last).filter(|&at| table.rows[at].is_word()).collect();
        let row = rows[head_among(table, &rows)];
        losses
            .add("holds only the head word of a phrase", usize::from(!span.is_at(&table.rows[row].span(""))));
        Some(row)
    };
    let placed: Vec<(&Span, usize)> =
        layer.spans.iter().filter_map(|span| Some((span, head(span)?))).collect();
    let rows: HashMap<&String, usize> =
        placed.iter().filter_map(|(it, row)| Some((it.id.as_ref()?, *row))).collect();
    let mut columns = std::collections::BTreeMap::new();
    for (span, row) in placed.iter().filter(|(span, _)| span.label != ARGUMENT) {
        let sense = cell(span.feature(SENSE).unwrap_or_default(), "_").into_owned();
        let twin = columns.insert(*row, (sense, HashMap::new()));
        losses.add("holds only one predicate on a word", usize::from(twin.is_some()));
    }
    for arc in &layer.arcs {
        let ends = rows.get(&arc.from).zip(rows.get(&arc.to));
        let ends = ends.filter(|(from, to)| table.rows[**from].sentence == table.rows[**to].sentence);
        let role = cell(&arc.label, "_").into_owned();
        let rival = ends.and_then(|(from, to)| Some(columns.get_mut(from)?.1.insert(*to, role)));
        losses.add("leaves out a role that has no cell of its own", usize::from(rival != Some(None)));
    }
    let mut by_sentence = vec![Vec::new(); table.sentences.len()];
    columns.into_iter().for_each(|column| by_sentence[table.rows[column.0].sentence].push(column));
    by_sentence
}

/// A sentence whose kept columns say the same stays as it is spelt.
pub fn write(table: &mut Table, layout: Layout, layer: &Annotation, annotated: &[bool], losses: &mut Losses) {
    let old = columns(table, &read(table, layout).annotation, &mut Losses::default());
    for (sentence, columns) in columns(table, layer, losses).into_iter().enumerate() {
        let rows = table.sentences[sentence].rows.clone();
        let is_whole = table.sentences[sentence].origin.is_some() && !table.rows[rows.start].tail.is_empty();
        let says_so = layout == Layout::RolesAfterEight
            || is_annotated(table.rows_of(sentence), layout) == annotated[sentence];
        if is_whole && says_so && old[sentence] == columns {
            continue;
        }
        for at in rows {
            let sense =
                columns.binary_search_by_key(&at, |column| column.0).ok().map(|own| &*columns[own].1.0);
            let mut cells: Vec<String> = match (layout, sense) {
                (Layout::RolesAfterEight, Some(sense)) => vec![NO_SENSE.into(), sense.into()],
                (Layout::RolesAfterEight, None) => vec!["_".into(); 2],
                (_, Some("_")) => vec![NO_SENSE.into()],
                _ if !annotated[sentence] => vec![String::new()],
                (_, sense) => vec![sense.unwrap_or("_").into()],
            };
            cells.extend(columns.iter().map(|(own, (_, roles))| match (roles.get(&at), layout) {
                (Some(role), Layout::RolesAfterEight) => renamed(role, "ARG", "A"),
                (Some(role), _) => role.clone(),
                (None, Layout::RolesAfterTen) if *own == at => VERB.into(),
                (None, _) => "_".into(),
            }));
            cells.resize(cells.len().max(2), String::new());
            table.rows[at].tail = format!("\t{}", cells.join("\t")).into();
        }
    }
}
