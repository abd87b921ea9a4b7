//! The heat map of pairs, and the confusion matrix. Both are tables, and a cell's shade only repeats its number.

use std::collections::{BTreeMap, BTreeSet};

use goldlens_workbench::figures::{Agreement, CellKind, Confusion, PairAgreement};
use goldlens_workbench::{AgreementCell, Layer};

use super::cases::{cell_address, title};
use super::figures::{in_table, measures_table, spread, value};
use crate::blocks::{Column, note, table, words};
use crate::marked::label_badge;
use crate::view::*;
use crate::wording::{amount, number};

const PAIRS_LISTED: usize = 10;
pub const LABELS_IN_MATRIX: usize = 40;

pub fn pairs(pairs: &[PairAgreement]) -> Html {
    let mut listed: Vec<&PairAgreement> = pairs.iter().collect();
    let rank = |pair: &PairAgreement| pair.headline.figure.value.unwrap_or(2.0);
    listed.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
    listed.truncate(PAIRS_LISTED);
    let is_of_mentions = pairs.iter().all(|pair| pair.headline.measure.is_none());
    let rows = listed.iter().map(|pair| (names(pair), pair.units, &pair.layer_measures[..]));
    let label = if is_of_mentions { "Arcs and chains by pair" } else { "Agreement by pair" };
    let list = (is_of_mentions.then(|| on_mentions(&listed)), measures_table(label, "Pair", rows.collect()));
    let cut =
        (pairs.len() > PAIRS_LISTED).then(|| note(&format!("The {PAIRS_LISTED} pairs that agree least:")));
    ((pairs.len() > 1).then(|| heat_map(pairs)), cut, list).rendered()
}

fn names(pair: &PairAgreement) -> Html {
    (words(&pair.people[0]), " and ", words(&pair.people[1])).rendered()
}

fn on_mentions(pairs: &[&PairAgreement]) -> Html {
    let rows = pairs.iter().map(|pair| {
        [
            names(pair),
            number(pair.units).rendered(),
            in_table(&pair.exact_f1),
            in_table(&pair.overlap_f1),
            in_table(&pair.link_agreement),
            in_table(&pair.cohen_kappa),
        ]
    });
    let columns = [
        Column::Wide("Pair"),
        Column::Number("Units"),
        Column::Number("Exact F1"),
        Column::Number("Overlapping F1"),
        Column::Number("Links"),
        Column::Number("Cohen’s κ"),
    ];
    table("Agreement by pair", columns, rows)
}

fn heat_map(pairs: &[PairAgreement]) -> Html {
    let by_names: BTreeMap<[&str; 2], &PairAgreement> =
        pairs.iter().map(|pair| (pair.people.each_ref().map(String::as_str), pair)).collect();
    let people: BTreeSet<&str> = by_names.keys().flatten().copied().collect();
    let rows = people.iter().map(|&person| {
        let cells = people.iter().map(|&other| match by_names.get(&[person.min(other), person.max(other)]) {
            None => view! { <td></td> }.rendered(),
            Some(PairAgreement { headline, units, .. }) => {
                let figure = &headline.figure;
                let shade = figure
                    .value
                    .map_or(0, |f1| [0.9, 0.8, 0.7, 0.5].iter().filter(|step| f1 < **step).count());
                view! {
                    <td class=format!("apart-{shade}") title=spread(figure)>
                        {value(figure)}" "<small>{number(*units)}</small>
                    </td>
                }
                .rendered()
            }
        });
        (words(person), cells.collect())
    });
    let caption = format!(
        "{} for each pair, above the number of units that they share. Green is 0.90 or more; the redder, the less they agree.",
        pairs[0].headline.title
    );
    grid("Pairs", &caption, people.iter().map(|person| words(person)).collect(), rows.collect())
}

pub fn confusion(layer: &Layer, agreement: &Agreement, batch: Option<i64>) -> Html {
    let mut labels: Vec<_> = agreement.labels.iter().collect();
    let mut caption =
        "One person gave the row’s label; the column is what the other did. Open a number to see its units."
            .to_owned();
    if labels.len() > LABELS_IN_MATRIX {
        labels.sort_by_key(|label| std::cmp::Reverse(label.exact_f1.count));
        labels.truncate(LABELS_IN_MATRIX);
        caption += &format!(" These are the {LABELS_IN_MATRIX} commonest labels.");
    }
    let others = [
        (CellKind::NotMarked, "Not marked"),
        (CellKind::Boundary, "Other boundaries"),
        (CellKind::Link, "Other link"),
    ];
    let others = &others[..if layer.schema.links { 3 } else { 2 }];
    let most = most_differing(&agreement.confusion).unwrap_or(1);

    let draw = |kind, label: &String, other: &String| {
        let count = agreement.cell(kind, label, other);
        let other = (kind == CellKind::Label).then(|| other.clone());
        let cell = AgreementCell { choice: None, kind, label: label.clone(), other, batch, before: None };
        matrix_cell(layer, &cell, count, most)
    };
    let labels: Vec<&String> = labels.into_iter().map(|label| &label.label).collect();
    let rows = labels.iter().map(|&label| {
        let kind = |other| if other == label { CellKind::Same } else { CellKind::Label };
        let cells = labels.iter().map(|&other| draw(kind(other), label, other));
        let cells = cells.chain(others.iter().map(|(kind, _)| draw(*kind, label, label)));
        (label_badge(&layer.schema, label), cells.collect())
    });
    let headings = labels.iter().map(|label| label_badge(&layer.schema, label));
    let headings = headings.chain(others.iter().map(|(_, name)| name.rendered()));
    grid("Confusion matrix", &caption, headings.collect(), rows.collect())
}

pub fn most_differing(cells: &[Confusion]) -> Option<u64> {
    cells.iter().filter(|cell| cell.kind != CellKind::Same).map(|cell| cell.count).max()
}

/// It is shaded by its share of the `most` that any difference has.
pub fn matrix_cell(layer: &Layer, cell: &AgreementCell, count: u64, most: u64) -> Html {
    if count == 0 {
        return view! { <td class="muted">"0"</td> }.rendered();
    }
    let class = match cell.kind {
        CellKind::Same => "same".into(),
        _ => format!("apart-{}", (4 * count).div_ceil(most)),
    };
    let noun = if cell.choice.is_some() { "time" } else { "mention" };
    let name = format!("{}: {}", amount(count, noun), title(layer, cell));
    view! { <td class=class><a href=cell_address(layer, cell) aria-label=name>{number(count)}</a></td> }
        .rendered()
}

pub fn grid(name: &str, caption: &str, headings: Vec<Html>, rows: Vec<(Html, Vec<Html>)>) -> Html {
    let headings = headings.into_iter().map(|heading| view! { <th scope="col">{heading}</th> });
    let rows =
        rows.into_iter().map(|(heading, cells)| view! { <tr><th scope="row">{heading}</th>{cells}</tr> });
    view! {
        {note(caption)}
        <div class="card matrix" tabindex="0" role="group" aria-label=name.to_owned()>
            <table aria-label=name.to_owned()>
                <thead><tr><td></td>{headings.collect_view()}</tr></thead>
                <tbody>{rows.collect_view()}</tbody>
            </table>
        </div>
    }
    .rendered()
}
