//! The tables that pages and the command share.

use super::TableCell::{self, Count, Fraction, Text};
use super::{LanguageShare, Mistake, PairedTest, Said, ScoreFigure, ScoreReport, ScoreSplit, ScoreTable};

impl ScoreTable {
    pub const FIGURE_COLUMNS: [&str; 7] = ["Precision", "Recall", "Score", "95% from", "to", "Gold", "Run"];

    pub fn new(
        caption: impl Into<String>,
        columns: &[&[&str]],
        rows: impl Iterator<Item = Vec<TableCell>>,
    ) -> ScoreTable {
        let columns = columns.concat().into_iter().map(String::from).collect();
        ScoreTable { caption: caption.into(), columns, rows: rows.collect() }
    }

    pub fn of_report(report: &ScoreReport) -> ScoreTable {
        let rows = report.measures.iter().map(|measure| {
            let macros =
                [measure.macro_by_document.f1, measure.macro_by_type.and_then(|averages| averages.f1)];
            [&[Text(measure.title.clone())][..], &measure.figure.cells(), &macros.map(Fraction)].concat()
        });
        ScoreTable::new("", &[&["Measure"], &Self::FIGURE_COLUMNS, &["Document macro", "Type macro"]], rows)
    }

    pub fn of_split(split: &ScoreSplit) -> ScoreTable {
        let rows = split.rows.iter().map(|row| {
            let group = if row.group.is_empty() { "(none)" } else { &row.group };
            [&[Text(group.into())][..], &row.figure.cells(), &[Count(row.documents)]].concat()
        });
        let caption = format!("{} by {}", split.measure, split.field);
        ScoreTable::new(caption, &[&[&split.field], &Self::FIGURE_COLUMNS, &["Documents"]], rows)
    }

    /// Each system has a figure for each of the `columns`, such as lenses.
    pub fn of_systems(
        caption: &str,
        columns: &[String],
        systems: &[(String, Vec<ScoreFigure>)],
    ) -> ScoreTable {
        let rows = systems.iter().map(|(name, figures)| {
            [Text(name.clone())]
                .into_iter()
                .chain(figures.iter().map(|figure| Fraction(figure.value)))
                .collect()
        });
        ScoreTable::new(caption, &[&["System"], &Vec::from_iter(columns.iter().map(String::as_str))], rows)
    }

    /// Runs side by side, such as one system's when it is called by sentence and by document.
    pub fn of_languages(runs: &[(String, Vec<LanguageShare>)]) -> ScoreTable {
        let names = runs.iter().flat_map(|(name, _)| [name.clone(), format!("{name}, share")]);
        let names: Vec<String> = names.collect();
        let languages = runs.first().into_iter().flat_map(|(_, rows)| rows).map(|row| &row.language);
        let rows = languages.map(|language| {
            let cells = runs.iter().flat_map(|(_, rows)| {
                let own = rows.iter().find(|row| row.language == *language);
                [own.and_then(|row| row.figure.value), own.and_then(|row| row.share)].map(Fraction)
            });
            [Text(language.clone())].into_iter().chain(cells).collect()
        });
        let caption = "Each language, and its share of the reference language’s score";
        ScoreTable::new(caption, &[&["Language"], &Vec::from_iter(names.iter().map(String::as_str))], rows)
    }

    /// Each with the names of its two systems.
    pub fn of_tests(caption: &str, tests: &[([String; 2], PairedTest)]) -> ScoreTable {
        let rows = tests.iter().map(|(names, test)| {
            let [low, high] = ends(test.interval);
            let figures =
                [Fraction(Some(test.difference)), low, high, Fraction(test.p_value), Count(test.documents)];
            names.clone().map(Text).into_iter().chain(figures).collect()
        });
        ScoreTable::new(
            caption,
            &[&["System", "Against", "Difference", "95% from", "to", "p", "Documents"]],
            rows,
        )
    }

    pub fn of_mistakes(mistakes: &[Mistake]) -> ScoreTable {
        let said = |said: &Option<Said>| Text(said.as_ref().map(Said::to_string).unwrap_or_default());
        let rows = mistakes.iter().map(|Mistake { kind, document, range, gold, system }| {
            let [start, end] =
                [range.start, range.end].map(|at| Count(at.index().unwrap_or_default() as u64));
            vec![Text(kind.title().into()), Text(document.clone()), start, end, said(gold), said(system)]
        });
        ScoreTable::new("", &[&["Error", "Document", "Start", "End", "Gold", "Run"]], rows)
    }
}

impl ScoreFigure {
    /// Under [`ScoreTable::FIGURE_COLUMNS`].
    pub fn cells(&self) -> [TableCell; 7] {
        let [precision, recall] = [self.precision, self.recall].map(|ratio| Fraction(self.value.and(ratio)));
        let [low, high] = ends(self.interval);
        [precision, recall, Fraction(self.value), low, high, Count(self.gold), Count(self.system)]
    }
}

fn ends(interval: Option<[f64; 2]>) -> [TableCell; 2] {
    [0, 1].map(|end| Fraction(interval.map(|ends| ends[end])))
}
