//! Where people choose different tags, relations, roles, senses or other values.

use goldlens_workbench::figures::{CellKind, ChoiceAgreement};
use goldlens_workbench::{AgreementCell, Layer};

use super::cases::{cell_address, title};
use super::figures::{spread, value};
use super::grids::{LABELS_IN_MATRIX, grid, matrix_cell, most_differing};
use crate::blocks::{Column, link, note, section, table, words};
use crate::view::*;
use crate::wording::number;

const DIFFERENCES_LISTED: usize = 8;
/// Where there is no matrix to show the rest.
const DIFFERENCES_LISTED_ALONE: usize = 15;

pub fn part(layer: &Layer, choices: &ChoiceAgreement, batch: Option<i64>) -> Html {
    let cell = |kind, label: &str, other: Option<&str>| AgreementCell {
        choice: Some(choices.name.clone()),
        kind,
        label: label.into(),
        other: other.map(Into::into),
        batch,
        before: None,
    };
    let is_closed = choices.facet.is_closed();
    let differences = choices.confusion.iter().filter(|cell| cell.kind != CellKind::Same);
    let differences = differences.take(if is_closed { DIFFERENCES_LISTED } else { DIFFERENCES_LISTED_ALONE });
    let rows = differences.map(|difference| {
        let cell = cell(difference.kind, &difference.label, difference.other.as_deref());
        [link(cell_address(layer, &cell), &title(layer, &cell)), number(difference.count).rendered()]
    });
    let list = match most_differing(&choices.confusion) {
        None => note("Nobody has chosen differently."),
        Some(_) => {
            let columns = [Column::Wide("Commonest differences"), Column::Number("Times")];
            table("Commonest differences", columns, rows)
        }
    };
    let heading = format!("Where people differ: {}", choices.facet.noun(&layer.schema));
    section(&heading, (list, is_closed.then(|| matrix(layer, choices, cell))))
}

fn matrix(
    layer: &Layer,
    choices: &ChoiceAgreement,
    cell: impl Fn(CellKind, &str, Option<&str>) -> AgreementCell,
) -> Html {
    let values = &choices.values[..choices.values.len().min(LABELS_IN_MATRIX)];
    let mut caption =
        "One person chose the row’s value; the column is what the other did. Open a number to see its units."
            .to_owned();
    if values.len() < choices.values.len() {
        caption += &format!(" These are the {LABELS_IN_MATRIX} commonest values.");
    }
    let is_used = |kind| choices.confusion.iter().any(|cell| cell.kind == kind);
    let others: Vec<_> = choices.other_columns().filter(|(kind, _)| is_used(*kind)).collect();
    let most = most_differing(&choices.confusion).unwrap_or(1);
    let rows = values.iter().map(|row| {
        let draw = |kind, other: &str| {
            let cell = cell(kind, &row.value, Some(other).filter(|_| kind == CellKind::Label));
            matrix_cell(layer, &cell, choices.cell(kind, &row.value, other), most)
        };
        let kind = |other: &str| if other == row.value { CellKind::Same } else { CellKind::Label };
        let f1 = view! { <td title=spread(&row.f1)>{value(&row.f1)}</td> }.rendered();
        let cells = others.iter().map(|(kind, _)| draw(*kind, &row.value));
        let cells = cells.chain(values.iter().map(|other| draw(kind(&other.value), &other.value)));
        (words(&row.value), [f1].into_iter().chain(cells).collect())
    });
    let headings = ["F1"].into_iter().chain(others.iter().map(|(_, name)| *name)).map(Rendered::rendered);
    let headings = headings.chain(values.iter().map(|column| words(&column.value)));
    let name = format!("Confusion matrix: {}", choices.facet.noun(&layer.schema));
    grid(&name, &caption, headings.collect(), rows.collect())
}
