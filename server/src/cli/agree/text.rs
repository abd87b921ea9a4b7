//! Agreement as tables for a terminal.

use goldlens_metrics::agreement::{Agreement, CellKind, ChoiceAgreement, Figure, Undefined};
use goldlens_model::{LayerKind, Schema};
use goldlens_workbench::counted;

use super::Outcome;

/// A wider matrix would wrap, so its cells are listed instead.
const LABELS_IN_MATRIX: usize = 12;
const DIFFERENCES_LISTED: usize = 10;
const OTHER_CELLS: [(CellKind, &str); 3] = [
    (CellKind::NotMarked, "Not marked"),
    (CellKind::Boundary, "Other boundaries"),
    (CellKind::Link, "Other link"),
];

type Row = Vec<String>;

pub fn report(Outcome { layer, documents, agreement, schema, .. }: &Outcome) -> String {
    let (layer, units) = (harmless(layer), agreement.measures.units);
    if units == 0 {
        return format!("{}: no two files annotate the same text in {layer}.\n", Undefined::NoSharedUnits);
    }
    let (documents, units) = (counted(*documents, "shared document"), counted(units, "unit"));
    let is_of_mentions = schema.kind == LayerKind::Entities;
    let of_mentions = if is_of_mentions { overall(agreement) } else { Vec::new() };
    let mut parts = vec![
        format!("Layer {layer}: {documents}, in {units}. Ranges are 95% intervals.\n"),
        table([of_mentions, own_measures(schema, agreement)].concat()),
    ];
    let pairs = if is_of_mentions { pairs } else { pairs_by_headline };
    parts.extend((agreement.pairs.len() > 1).then(|| table(pairs(agreement))));
    if is_of_mentions && !agreement.labels.is_empty() {
        parts.extend([table(labels(agreement)), table(confusion(agreement))]);
    }
    let differences = agreement.choices.iter().map(|choices| differences(schema, choices));
    parts.extend(differences.filter(|rows| rows.len() > 1).map(table));
    parts.join("\n")
}

fn own_measures(schema: &Schema, agreement: &Agreement) -> Vec<Row> {
    let row = |name, figure: &Figure, noun| vec![name, shown(figure, 4), counted(figure.count, noun)];
    let own = agreement.measures.layer_measures.iter().filter(|own| !own.is_idle());
    let beyond_chance = agreement.choices.iter().filter_map(|choices| {
        let name = format!("Krippendorff's alpha, {}", choices.facet.noun(schema));
        Some(row(name, choices.nominal_alpha.as_ref()?, "choice"))
    });
    own.map(|own| row(own.title.clone(), &own.figure, own.noun)).chain(beyond_chance).collect()
}

fn pairs_by_headline(agreement: &Agreement) -> Vec<Row> {
    let rows = agreement.pairs.iter();
    let rows = rows.map(|pair| figure_row(pair.people.join(", "), pair.units, &[&pair.headline.figure]));
    headed(["Pair", "Units", &agreement.measures.headline.title], rows)
}

fn differences(schema: &Schema, choices: &ChoiceAgreement) -> Vec<Row> {
    let cells = choices.confusion.iter().filter(|cell| cell.kind != CellKind::Same);
    let rows = cells.take(DIFFERENCES_LISTED).map(|cell| {
        let other = choices.other_columns().find(|(kind, _)| *kind == cell.kind).map(|(_, name)| name);
        let other = cell.other.as_deref().or(other).unwrap_or_default();
        vec![cell.label.clone(), other.into(), cell.count.to_string()]
    });
    headed([&format!("Commonest differences: {}", choices.facet.noun(schema)), "Against", "Times"], rows)
}

fn overall(agreement: &Agreement) -> Vec<Row> {
    let of = &agreement.measures;
    let measures = [
        ("Span F1, exact", &of.exact_f1, "mention"),
        ("Span F1, overlapping", &of.overlap_f1, "mention"),
        ("Link agreement", &of.link_agreement, "shared mention"),
        ("Token agreement", &of.token_agreement, "token"),
        ("Cohen's kappa", &agreement.cohen_kappa, "token"),
        ("Fleiss's kappa", &of.fleiss_kappa, "token"),
        ("Krippendorff's alpha, nominal", &of.nominal_alpha, "token"),
        ("Krippendorff's alpha, unitizing", &of.unitizing_alpha, "mention"),
    ];
    measures
        .map(|(name, figure, noun)| vec![name.into(), shown(figure, 4), counted(figure.count, noun)])
        .into()
}

fn pairs(agreement: &Agreement) -> Vec<Row> {
    let rows = agreement.pairs.iter().map(|pair| {
        let figures = [&pair.exact_f1, &pair.overlap_f1, &pair.cohen_kappa];
        figure_row(pair.people.join(", "), pair.units, &figures)
    });
    headed(["Pair", "Units", "Exact F1", "Overlapping F1", "Cohen's kappa"], rows)
}

fn labels(agreement: &Agreement) -> Vec<Row> {
    let rows = agreement.labels.iter().map(|label| {
        let figures = [&label.exact_f1, &label.overlap_f1, &label.nominal_alpha, &label.unitizing_alpha];
        figure_row(label.label.clone(), label.exact_f1.count, &figures)
    });
    headed(["Label", "Mentions", "Exact F1", "Overlapping F1", "Nominal alpha", "Unitizing alpha"], rows)
}

fn confusion(agreement: &Agreement) -> Vec<Row> {
    let labels: Vec<&str> = agreement.labels.iter().map(|label| label.label.as_str()).collect();
    if labels.len() > LABELS_IN_MATRIX {
        let mut cells: Vec<_> =
            agreement.confusion.iter().filter(|cell| cell.kind != CellKind::Same).collect();
        cells.sort_by_key(|cell| std::cmp::Reverse(cell.count));
        let rows = cells.into_iter().map(|cell| {
            let other = OTHER_CELLS.iter().find(|(kind, _)| *kind == cell.kind).map(|(_, name)| *name);
            let other = cell.other.as_deref().or(other).unwrap_or_default();
            vec![cell.label.clone(), other.into(), cell.count.to_string()]
        });
        return headed(["Label", "Against", "Mentions"], rows);
    }
    let rows = labels.iter().map(|&label| {
        let kind = |other| if other == label { CellKind::Same } else { CellKind::Label };
        let cells = labels.iter().map(|&other| (kind(other), other)).chain(OTHER_CELLS);
        let counts = cells.map(|(kind, other)| agreement.cell(kind, label, other).to_string());
        [label.into()].into_iter().chain(counts).collect()
    });
    let headings =
        ["Confusion"].into_iter().chain(labels.iter().copied()).chain(OTHER_CELLS.map(|(_, name)| name));
    headed(headings, rows)
}

fn figure_row(name: String, count: u64, figures: &[&Figure]) -> Row {
    [name, count.to_string()].into_iter().chain(figures.iter().map(|figure| shown(figure, 2))).collect()
}

fn headed<'a>(headings: impl IntoIterator<Item = &'a str>, rows: impl Iterator<Item = Row>) -> Vec<Row> {
    [headings.into_iter().map(String::from).collect()].into_iter().chain(rows).collect()
}

fn shown(figure: &Figure, digits: usize) -> String {
    match (figure.value, figure.interval) {
        (Some(value), Some([low, high])) => format!("{value:.digits$} ({low:.digits$} to {high:.digits$})"),
        (Some(value), None) => format!("{value:.digits$}"),
        (None, _) => {
            let reason = figure.undefined.map(|reason| reason.to_string()).unwrap_or_default();
            format!("undefined: {}", reason.to_lowercase())
        }
    }
}

/// A label is a file's own text, so it must not steer the terminal.
fn harmless(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// Whole numbers stand to the right.
fn table(mut rows: Vec<Row>) -> String {
    rows.iter_mut().flatten().for_each(|cell| *cell = harmless(cell));
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let is_number =
        |column: usize| column > 0 && rows[1..].iter().all(|row| row[column].parse::<u64>().is_ok());
    let columns: Vec<_> = (0..rows[0].len()).map(|column| (width(column), is_number(column))).collect();
    let line = |row: &Row| {
        let cells = row.iter().zip(&columns).map(|(cell, &(width, is_number))| match is_number {
            true => format!("{cell:>width$}"),
            false => format!("{cell:width$}"),
        });
        format!("{}\n", cells.collect::<Vec<_>>().join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}
