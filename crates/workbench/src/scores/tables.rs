//! Any table of the scores, as a file.

use goldlens_metrics::scoring::{ScoreTable, TableCell, TableFormat};

use super::view::position_of;
use super::{LanguageScores, RunComparison, ScoreGrid, ScoreQuery, Scored, scored_lens_title};
use crate::threads::try_off_thread;
use crate::{Actor, Error, LayerName, Result, Workbench};

const TABLES: [&str; 8] =
    ["lenses", "measures", "sets", "languages", "report", "split", "comparison", "errors"];
const FORMATS: [(&str, TableFormat, &str); 3] = [
    ("csv", TableFormat::Csv, "text/csv; charset=utf-8"),
    ("markdown", TableFormat::Markdown, "text/markdown; charset=utf-8"),
    ("latex", TableFormat::Latex, "application/x-tex; charset=utf-8"),
];

#[derive(Clone, Debug)]
pub struct ScoreFile {
    pub name: String,
    pub media_type: &'static str,
    pub content: String,
}

impl Workbench {
    /// It always waits for figures that are up to date.
    pub async fn score_file(
        &self,
        actor: &Actor,
        layer: &LayerName,
        query: &ScoreQuery,
    ) -> Result<ScoreFile> {
        let query = &ScoreQuery { wait: None, ..query.clone() };
        let format = position_of("format", &query.format, &FORMATS.map(|(name, ..)| name))?;
        let (_, format, media_type) = FORMATS[format.unwrap_or(0)];
        let unnamed = || Error::invalid(format!("Say which table is meant: {}.", TABLES.join(", ")));
        let name = TABLES[position_of("table", &query.table, &TABLES)?.ok_or_else(unnamed)?];
        let table = self.score_table((actor, layer, query), name).await?;
        let table =
            table.ok_or_else(|| Error::not_found(format!("These scores have no table of {name}.")))?;
        let parts =
            [&layer.project, &layer.layer, &query.release, &query.set, &query.run, &query.against, name];
        let stem = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-");
        let content = try_off_thread(move || Ok(table.write(format))).await?;
        Ok(ScoreFile { name: format!("{stem}.{}", format.extension()), media_type, content })
    }

    async fn score_table(
        &self,
        (actor, layer, query): (&Actor, &LayerName, &ScoreQuery),
        name: &str,
    ) -> Result<Option<ScoreTable>> {
        let (setting, table) = match name {
            "errors" => {
                let view = waited(self.score_view(actor, layer, query).await)?;
                (view.setting.clone(), Some(ScoreTable::of_mistakes(&self.all_errors(view).await?)))
            }
            "comparison" => {
                let comparison = waited(self.compare_runs(actor, layer, query).await)?;
                (comparison.setting.clone(), Some(of_comparison(&comparison)))
            }
            "report" | "split" | "sets" | "languages"
                if !query.run.is_empty() || matches!(name, "report" | "split") =>
            {
                let scores = waited(self.run_scores(actor, layer, query).await)?;
                let table = match name {
                    "report" => Some(ScoreTable::of_report(&scores.report)),
                    "split" => scores.split.as_ref().map(ScoreTable::of_split),
                    "sets" => scores.by_set.map(|grid| of_grid(&scores.setting.measure.title, grid)),
                    _ => scores.by_language.map(of_languages),
                };
                (scores.setting, table)
            }
            _ => {
                let scores = waited(self.system_scores(actor, layer, query).await)?;
                let title = &scores.setting.measure.title;
                let table = match name {
                    "lenses" => scores.by_lens.map(|grid| of_grid(title, grid)),
                    "measures" => Some(of_grid("Scores", scores.by_measure)),
                    "sets" => scores.by_set.map(|grid| of_grid(title, grid)),
                    _ => scores.by_language.map(of_languages),
                };
                (scores.setting, table)
            }
        };
        // A table that leaves the page must still say what it is of.
        let lens = if name == "lenses" || setting.lenses.len() == 1 {
            ""
        } else {
            &scored_lens_title(&setting.lens)
        };
        let set = if name == "sets" { "" } else { &query.set };
        let facts = [("run", query.run.as_str()), ("lens", lens), ("release", &query.release), ("set", set)];
        let facts =
            facts.into_iter().chain([("rule", query.rule.as_str()), ("unanswered", &query.unanswered)]);
        let facts: String = facts
            .filter(|(_, value)| !value.is_empty())
            .map(|(what, value)| format!("; {what}: {value}"))
            .collect();
        Ok(table.map(|table| ScoreTable { caption: table.caption.clone() + &facts, ..table }))
    }
}

fn waited<T>(scored: Result<Scored<T>>) -> Result<T> {
    scored?.map_err(|_| Error::storage("scoring did not end"))
}

fn of_grid(title: &str, ScoreGrid { columns, rows }: ScoreGrid) -> ScoreTable {
    let columns: Vec<String> = columns.into_iter().map(|column| column.title).collect();
    let rows: Vec<_> = rows.into_iter().map(|row| (row.run, row.figures)).collect();
    ScoreTable::of_systems(title, &columns, &rows)
}

fn of_languages(scores: LanguageScores) -> ScoreTable {
    ScoreTable::of_languages(&scores.runs.into_iter().map(|run| (run.run, run.shares)).collect::<Vec<_>>())
}

fn of_comparison(RunComparison { runs: [first, second], measures, .. }: &RunComparison) -> ScoreTable {
    let rows = measures.iter().map(|row| {
        let test = row.test.as_ref();
        let [low, high] = [0, 1].map(|end| test.and_then(|test| Some(test.interval?[end])));
        let (difference, p) = (test.map(|test| test.difference), test.and_then(|test| test.p_value));
        let figures = [row.first.value, row.second.value, difference, low, high, p].map(TableCell::Fraction);
        [TableCell::Text(row.measure.title.clone())].into_iter().chain(figures).collect()
    });
    ScoreTable {
        caption: format!("{first} against {second}"),
        columns: ["Measure", first, second, "Difference", "95% low", "95% high", "p"]
            .map(String::from)
            .into(),
        rows: rows.collect(),
    }
}
