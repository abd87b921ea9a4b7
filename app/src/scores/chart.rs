//! Scores and their intervals on one axis, a group of lines for each system. Its numbers are in the table beside it.

use goldlens_workbench::ScoreGrid;

use super::figures::points;
use crate::blocks::words;
use crate::view::*;

const MOST_SYSTEMS: usize = 10;
const HUES: usize = 12;

/// The percentages that get a line, from the axis's start to its end.
fn ticks(values: impl Iterator<Item = f64>) -> Option<Vec<u32>> {
    let (low, high) =
        values.map(|value| (value * 100.0, value * 100.0)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
    let step = [1, 2, 5, 10].into_iter().find(|step| high - low <= f64::from(step * 4)).unwrap_or(20);
    let start = (low as u32 / step * step).min(100 - step);
    let end = (high.ceil() as u32).next_multiple_of(step).clamp(start + step, 100);
    Some((start..=end).step_by(step as usize).collect())
}

/// Draws the first `columns` of the grid.
pub(super) fn intervals(title: &str, grid: &ScoreGrid, columns: usize) -> Html {
    let rows = &grid.rows[..grid.rows.len().min(MOST_SYSTEMS)];
    let figures = rows.iter().flat_map(|row| row.figures.iter().take(columns));
    let values =
        figures.flat_map(|figure| figure.value.into_iter().chain(figure.interval.into_iter().flatten()));
    let Some(ticks) = ticks(values) else { return ().rendered() };
    let (start, end) = (f64::from(ticks[0]), f64::from(ticks[ticks.len() - 1]));
    let at = |percent: f64| format!("{:.2}%", 100.0 * (percent - start) / (end - start));
    let systems = rows.iter().map(|row| {
        let lines = grid.columns.iter().zip(&row.figures).take(columns).enumerate().map(
            |(position, (column, figure))| {
                let grid = ticks.iter().map(|tick| at(f64::from(*tick)));
                let grid = grid.map(|x| view! { <line class="grid" x1=x.clone() x2=x y2="100%"></line> });
                let band = figure.interval.map(|ends| ends.map(|end| at(end * 100.0)));
                let band = band
                    .map(|[low, high]| view! { <line class="band" x1=low x2=high y1="50%" y2="50%"></line> });
                let dot =
                    figure.value.map(|value| view! { <circle cx=at(value * 100.0) cy="50%" r="4"></circle> });
                view! {
                    <span class="muted">{words(&column.title)}</span>
                    <svg class=format!("hue-{}", position % HUES)>{grid.collect_view()}{band}{dot}</svg>
                    <span>{figure.value.map_or("–".into(), points)}</span>
                }
            },
        );
        view! { <div><strong>{words(&row.run)}</strong>{lines.collect_view()}</div> }
    });
    let labels =
        ticks.iter().map(|tick| view! { <text x=at(f64::from(*tick)) y="1em">{tick.to_string()}</text> });
    let only =
        if rows.len() < grid.rows.len() { format!(", the best {MOST_SYSTEMS}") } else { String::new() };
    view! {
        <figure class="card chart">
            <figcaption>{format!("{title}{only}")}</figcaption>
            <div class="score-chart" aria-hidden="true">
                {systems.collect_view()}
                <svg class="axis">{labels.collect_view()}</svg>
            </div>
        </figure>
    }
    .rendered()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_axis_holds_every_value_and_stays_within_100() {
        let of = |values: &[f64]| ticks(values.iter().copied());
        assert_eq!(of(&[0.371, 0.435]), Some(vec![36, 38, 40, 42, 44]));
        assert_eq!(of(&[0.0, 1.0]), Some(vec![0, 20, 40, 60, 80, 100]));
        assert_eq!([of(&[1.0]), of(&[0.0]), of(&[])], [Some(vec![99, 100]), Some(vec![0, 1]), None]);
    }
}
