//! What every chart has around its drawing: a caption, a legend, and its numbers as a table.

use crate::blocks::{tucked_away, words};
use crate::view::*;

/// How many patterns of dashes and of hatching there are.
const PATTERNS: usize = 6;

/// The classes of the series at this position.
pub(super) fn look(position: usize, tone: &str) -> String {
    format!("{tone} pattern-{}", position % PATTERNS)
}

/// A sample of how the part at this position is filled.
pub fn swatch(position: usize, tone: &str) -> Html {
    view! {
        <svg class="chart-key" aria-hidden="true">
            <rect class=format!("chart-fill {}", look(position, tone)) width="100%" height="100%"></rect>
        </svg>
    }
    .rendered()
}

pub(super) fn line_swatch(position: usize, tone: &str) -> Html {
    view! {
        <svg class="chart-key wide" aria-hidden="true">
            <path class=format!("chart-line {}", look(position, tone)) d="M0 7H28"></path>
        </svg>
    }
    .rendered()
}

/// The first row of `table` holds the headings, and the first cell of a row names it.
pub(super) fn figure(title: &str, legend: Vec<(Html, &str)>, drawing: Html, table: Vec<Vec<String>>) -> Html {
    let keys: Vec<_> = legend.into_iter().map(|(key, name)| view! { <li>{key}{words(name)}</li> }).collect();
    let mut rows = table.into_iter();
    let headings =
        rows.next().unwrap_or_default().into_iter().map(|name| view! { <th scope="col">{name}</th> });
    let rows = rows.map(|row| {
        let mut cells = row.into_iter();
        let name = words(&cells.next().unwrap_or_default());
        view! { <tr><th scope="row">{name}</th>{cells.map(|cell| view! { <td>{cell}</td> }).collect_view()}</tr> }
    });
    let numbers = view! {
        <div class="chart-table" tabindex="0" role="group" aria-label=title.to_owned()>
            <table><thead><tr>{headings.collect_view()}</tr></thead><tbody>{rows.collect_view()}</tbody></table>
        </div>
    };
    view! {
        <figure class="card chart">
            <figcaption>{title.to_owned()}</figcaption>
            <ul class="chart-legend" aria-hidden="true">{keys}</ul>
            {drawing}
            {tucked_away("As a table", false, numbers)}
        </figure>
    }
    .rendered()
}
