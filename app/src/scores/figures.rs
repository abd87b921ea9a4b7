//! How a score reads, and the tables that several pages share.

use goldlens_workbench::{LanguageScores, RunGranularity, ScoreFigure, ScoreGrid, ScoreSetting};

use super::choices::{chooser, named_as_they_are};
use super::trail::Trail;
use crate::blocks::{link, note, section};
use crate::view::*;

pub(super) const INTERVALS: &str =
    "Scores are in percent, with their 95% intervals. Each opens the errors behind it.";

/// Only a perfect score reads as 100.0.
pub(super) fn points(fraction: f64) -> String {
    let tenths = (fraction.abs() * 1000.0).round();
    let tenths = if fraction.abs() < 1.0 - 1e-9 { tenths.min(999.0) } else { tenths };
    format!("{}{:.1}", if fraction < 0.0 && tenths > 0.0 { "−" } else { "" }, tenths / 10.0)
}

pub(super) fn interval([low, high]: [f64; 2]) -> String {
    format!("{} to {}", points(low), points(high))
}

/// A number that leads to its errors.
pub(super) fn opening(trail: &Trail, fraction: Option<f64>) -> Html {
    match fraction {
        Some(fraction) => view! { <a class="score" href=trail.errors()>{points(fraction)}</a> }.rendered(),
        None => "–".rendered(),
    }
}

pub(super) fn estimate(trail: &Trail, figure: &ScoreFigure) -> Html {
    let below = figure.undefined.map(String::from).or(figure.interval.map(interval));
    let below = below.map(|below| view! { <small>{below}</small> });
    view! { <span class="estimate"><strong>{opening(trail, figure.value)}</strong>" "{below}</span> }
        .rendered()
}

/// The first cell names its row, and the others are numbers.
pub(super) fn table(label: &str, headings: Vec<String>, rows: Vec<Vec<Html>>) -> Html {
    let class = |position: usize| if position == 0 { "wide" } else { "number" };
    let rows = rows.into_iter().map(|cells| {
        let cells = headings.iter().zip(cells).enumerate();
        let cells = cells
            .map(|(at, (name, cell))| view! { <td class=class(at) data-heading=name.clone()>{cell}</td> });
        view! { <tr>{cells.collect_view()}</tr> }
    });
    let rows = rows.collect_view();
    let headings = headings.into_iter().enumerate();
    let headings =
        headings.map(|(at, name)| view! { <th scope="col" class=class(at)><bdi>{name}</bdi></th> });
    view! {
        <div class="table">
            <table aria-label=label.to_owned()>
                <thead><tr>{headings.collect_view()}</tr></thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
    }
    .rendered()
}

/// What stands below a table: a line about it, and its files.
pub(super) fn footing(trail: &Trail, table: &str, remark: &str) -> Html {
    let files = [("csv", "CSV"), ("markdown", "Markdown"), ("latex", "LaTeX")];
    let files =
        files.map(|(format, name)| view! { <a href=trail.download(table, format) download="">{name}</a> });
    view! {
        <div class="score-footing muted note">
            <p>{remark.to_owned()}</p>
            <p class="score-files">"Download"{files}</p>
        </div>
    }
    .rendered()
}

/// How far a row's figures lie apart.
pub(super) fn spread<'a>(figures: impl Iterator<Item = &'a ScoreFigure>) -> Option<f64> {
    let values: Vec<f64> = figures.filter_map(|figure| figure.value).collect();
    let highest = values.iter().copied().reduce(f64::max).filter(|_| values.len() > 1)?;
    Some(highest - values.into_iter().fold(highest, f64::min))
}

/// With `spread_of`, a last column says how far that many of the first lie apart.
pub(super) fn grid(trail: &Trail, label: &str, grid: &ScoreGrid, spread_of: Option<usize>) -> Html {
    let titles = grid.columns.iter().map(|column| column.title.clone());
    let headings = ["System".to_owned()].into_iter().chain(titles).chain(spread_of.map(|_| "Spread".into()));
    let rows = grid.rows.iter().map(|row| {
        let of_run = trail.with("run", &row.run);
        let cells = grid.columns.iter().zip(&row.figures).map(|(column, figure)| {
            estimate(
                &of_run.with("lens", &column.lens).with("measure", &column.measure).with("set", &column.set),
                figure,
            )
        });
        let apart = spread_of
            .map(|count| spread(row.figures.iter().take(count)).map_or("–".into(), points).rendered());
        [link(trail.run(&row.run), &row.run)].into_iter().chain(cells).chain(apart).collect()
    });
    table(label, headings.collect(), rows.collect())
}

pub(super) fn sets(trail: &Trail, setting: &ScoreSetting, sets: &ScoreGrid) -> Html {
    let remark =
        format!("{}. A good core set comes within a few points of the whole.", setting.measure.title);
    let table = grid(trail, "Sets", sets, Some(sets.columns.len()));
    section("Sets beside the whole", (table, footing(trail, "sets", &remark)))
}

pub(super) fn languages(trail: &Trail, setting: &ScoreSetting, scores: &LanguageScores) -> Html {
    let LanguageScores { reference, languages, runs } = scores;
    let rows = runs.iter().map(|run| {
        let level = run.granularity.map(|level| match level {
            RunGranularity::Sentence => note("Sentence by sentence"),
            RunGranularity::Document => note("Whole documents"),
        });
        let cells = languages.iter().map(|language| {
            let Some(found) = run.shares.iter().find(|share| share.language == *language) else {
                return "–".rendered();
            };
            let score =
                opening(&trail.with("run", &run.run).in_group("language", language), found.figure.value);
            let share = found.share.filter(|_| language != reference);
            let share =
                share.map(|share| view! { <small>{format!("{}% of {reference}", points(share))}</small> });
            view! { <span class="estimate"><strong>{score}</strong>" "{share}</span> }.rendered()
        });
        [(link(trail.run(&run.run), &run.run), level).rendered()].into_iter().chain(cells).collect()
    });
    let headings = ["System".to_owned()].into_iter().chain(languages.iter().cloned()).collect();
    let choice = ("reference", "Reference language", named_as_they_are(languages));
    let remark = format!(
        "{}. A share compares like with like only where the texts are parallel.",
        setting.measure.title
    );
    let body = (
        chooser(&trail.with("reference", reference), ("languages", "Show shares"), vec![choice]),
        table("Languages", headings, rows.collect()),
        footing(trail, "languages", &remark),
    );
    section("Languages", body)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nearly_perfect_is_not_perfect() {
        assert_eq!(
            [1.0, 0.9999, 0.3998, -0.0001, -0.25, 1.2].map(points),
            ["100.0", "99.9", "40.0", "0.0", "−25.0", "120.0"]
        );
    }
}
