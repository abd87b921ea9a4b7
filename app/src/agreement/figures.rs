//! How one figure reads.

use goldlens_workbench::LayerMeasure;
use goldlens_workbench::figures::{Figure, LayerFigure};

use crate::blocks::{Column, draw_table};
use crate::view::*;
use crate::wording::number;

const MEASURES_IN_TABLE: usize = 4;

/// The start of a row, its number of units, and its figures.
pub type MeasuredRow<'a> = (Html, u64, &'a [LayerFigure]);

/// With a column for each of a layer's first few measures, and nothing where it has none.
pub fn measures_table(label: &'static str, first: &'static str, rows: Vec<MeasuredRow>) -> Html {
    let listed = |figures: &[LayerFigure]| -> Vec<(LayerMeasure, Figure)> {
        let all = figures.iter().filter_map(|figure| Some((figure.measure?, figure.figure)));
        let all =
            all.filter(|(measure, _)| !matches!(measure, LayerMeasure::Words | LayerMeasure::Feature(_)));
        all.take(MEASURES_IN_TABLE).collect()
    };
    let mut columns = vec![Column::Wide(first), Column::Number("Units")];
    let measures = rows.first().map(|(.., figures)| listed(figures)).unwrap_or_default();
    if measures.is_empty() {
        return ().rendered();
    }
    columns.extend(measures.iter().map(|(measure, _)| Column::Number(measure.heading())));
    let rows = rows.into_iter().map(|(start, units, figures)| {
        let cells = listed(figures).into_iter().map(|(_, figure)| in_table(&figure));
        [start, number(units).rendered()].into_iter().chain(cells).collect()
    });
    draw_table(label, &columns, rows.collect())
}

/// Only full agreement reads as 1.00.
pub fn decimal(value: f64) -> String {
    let hundredths = (value * 100.0).round().min(if value < 1.0 - 1e-9 { 99.0 } else { 100.0 });
    format!("{}{:.2}", if hundredths < 0.0 { "−" } else { "" }, hundredths.abs() / 100.0)
}

pub fn value(figure: &Figure) -> String {
    figure.value.map_or("–".into(), decimal)
}

/// The interval, or why there is none.
pub fn spread(figure: &Figure) -> String {
    match (figure.undefined, figure.interval) {
        (Some(reason), _) => reason.to_string(),
        (None, Some([low, high])) => format!("{} to {}", decimal(low), decimal(high)),
        (None, None) => "Too few for an interval".into(),
    }
}

pub fn in_table(figure: &Figure) -> Html {
    view! { <span class="estimate"><strong>{value(figure)}</strong>" "<small>{spread(figure)}</small></span> }
        .rendered()
}

/// The value and its interval on a line from 0 to 1.
pub fn gauge(figure: &Figure) -> Html {
    let at = |share: f64| format!("{:.1}%", 100.0 * share.clamp(0.0, 1.0));
    let line = |class, [from, to]: [f64; 2]| view! { <line class=class x1=at(from) x2=at(to) y1="50%" y2="50%"></line> };
    let dot = figure.value.map(|value| view! { <circle cx=at(value) cy="50%" r="4"></circle> });
    view! {
        <svg class="gauge" aria-hidden="true">
            {line("track", [0.0, 1.0])}
            {figure.interval.map(|interval| line("interval", interval))}
            {dot}
        </svg>
    }
    .rendered()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nearly_full_agreement_is_not_full() {
        assert_eq!(
            [1.0, 0.999, 0.666, -0.001, -0.25].map(decimal),
            ["1.00", "0.99", "0.67", "0.00", "−0.25"]
        );
    }
}
