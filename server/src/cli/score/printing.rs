//! `score`'s tables, for a terminal or alone.

use goldlens_lenses::Lens;
use goldlens_metrics::scoring::{Resampled, ScoreTable, SplitField, TableCell, TableFormat};
use goldlens_workbench::counted;

use super::study::{LayerStudy, Outcome, Study};

/// A table with what tells it from others of its kind: its layer, lens, system and field.
type Keyed = ([String; 4], ScoreTable);

const KEYS: [&str; 4] = ["Layer", "Lens", "System", "Field"];

pub fn text(study: &Study) -> String {
    let mut parts = Vec::new();
    for layer in &study.layers {
        let (lens, report) = (layer.lenses[0].0, &layer.lenses[0].1[0].report);
        let runs =
            if let [only] = &study.runs[..] { only.clone() } else { counted(study.runs.len() as u64, "run") };
        let style =
            lens.filter(|_| layer.lenses.len() == 1).map(|lens| format!(" under {}", name(Some(lens))));
        let documents = counted(report.coverage.documents, "document");
        parts.push(format!(
            "{}: {runs} against {}{}, {documents}\n",
            layer.name,
            study.gold,
            style.unwrap_or_default()
        ));
        let layers = std::slice::from_ref(layer);
        let tables = scores(study, layers).into_iter().chain(asked_for(study, layers));
        parts.extend(tables.map(|table| table.write(TableFormat::Text)));
    }
    let reports = || study.layers.iter().map(|layer| &layer.lenses[0].1[0].report);
    let units = [(Resampled::Documents, "documents"), (Resampled::Sentences, "sentences")].into_iter();
    let units =
        units.filter(|(unit, _)| reports().any(|report| report.resampled == *unit)).map(|(_, name)| name);
    parts.push(format!(
        "A score is F1, unless it is called an accuracy. Intervals resample {}. A dash is undefined.\n",
        Vec::from_iter(units).join(" or ")
    ));
    let notes: String =
        study.notes().iter().map(|note| format!("{}\n", note.replace(char::is_control, " "))).collect();
    parts.extend((!notes.is_empty()).then_some(notes));
    parts.join("\n")
}

/// What was asked for, or else the scores.
pub fn tables(study: &Study, format: TableFormat) -> String {
    let mut tables = asked_for(study, &study.layers);
    if tables.is_empty() {
        tables = scores(study, &study.layers);
    }
    let most = if format == TableFormat::Csv { 1 } else { tables.len() };
    Vec::from_iter(tables.iter().take(most).map(|table| table.write(format))).join("\n")
}

/// One run's measures, or else the systems and their tests.
fn scores(study: &Study, layers: &[LayerStudy]) -> Vec<ScoreTable> {
    let lenses = layers.iter().map(|layer| &layer.lenses).find(|lenses| lenses.len() > 1);
    let systems = if let Some(lenses) = lenses {
        let columns = Vec::from_iter(lenses.iter().map(|(lens, _)| name(*lens)));
        let of_layer = |layer: &LayerStudy| {
            let figures = |run: usize| {
                layer.lenses.iter().cycle().take(columns.len()).map(|(_, all)| all[run].figure).collect()
            };
            let systems =
                Vec::from_iter(study.runs.iter().enumerate().map(|(at, run)| (run.clone(), figures(at))));
            let caption = format!("{}, by lens", layer.measure[1]);
            (keys(layer, None, ""), ScoreTable::of_systems(&caption, &columns, &systems))
        };
        stacked(layers.iter().map(of_layer).collect())
    } else if study.runs.len() > 1 {
        let of_layer = |layer: &LayerStudy| {
            let rows = study.runs.iter().zip(&layer.lenses[0].1).map(|(run, outcome)| {
                [TableCell::Text(run.clone())].into_iter().chain(outcome.figure.cells()).collect()
            });
            (
                keys(layer, None, ""),
                ScoreTable::new(&layer.measure[1], &[&["System"], &ScoreTable::FIGURE_COLUMNS], rows),
            )
        };
        stacked(layers.iter().map(of_layer).collect())
    } else {
        stacked(
            outcomes(study, layers)
                .map(|(keys, _, own)| (keys, ScoreTable::of_report(&own.report)))
                .collect(),
        )
    };
    let tests = layers.iter().flat_map(|layer| {
        layer.tests.chunk_by(|a, b| a.0 == b.0).map(move |tests| {
            let rows = Vec::from_iter(tests.iter().map(|(_, runs, test)| (runs.clone(), *test)));
            (keys(layer, tests[0].0, ""), ScoreTable::of_tests("Paired test", &rows))
        })
    });
    systems.into_iter().chain(stacked(tests.collect())).collect()
}

/// Splits, languages and errors.
fn asked_for(study: &Study, layers: &[LayerStudy]) -> Vec<ScoreTable> {
    let splits = outcomes(study, layers).flat_map(|(keys, layer, outcome)| {
        outcome.splits.iter().map(move |split| {
            let mut table = ScoreTable::of_split(split);
            table.caption = format!("{}, by {}", layer.measure[1], split.field);
            if SplitField::named(&split.field) == SplitField::Set {
                let (name, documents) =
                    (TableCell::Text("(all)".into()), TableCell::Count(outcome.report.coverage.scored));
                table.rows.insert(0, [&[name][..], &outcome.figure.cells(), &[documents]].concat());
            }
            let [layer, lens, system, _] = keys.clone();
            ([layer, lens, system, split.field.clone()], table)
        })
    });
    let languages = layers.iter().flat_map(|layer| {
        layer.lenses.iter().filter_map(move |(lens, outcomes)| {
            let runs =
                study.runs.iter().zip(outcomes).map(|(run, own)| Some((run.clone(), own.languages.clone()?)));
            Some((keys(layer, *lens, ""), ScoreTable::of_languages(&runs.collect::<Option<Vec<_>>>()?)))
        })
    });
    let mistakes = outcomes(study, layers).filter_map(|(keys, layer, outcome)| {
        let mistakes = outcome.mistakes.as_ref()?;
        let kinds = mistakes
            .chunk_by(|a, b| a.kind == b.kind)
            .map(|alike| format!("{} {}", alike.len(), alike[0].kind.name()));
        let kinds = if mistakes.is_empty() { "none".into() } else { Vec::from_iter(kinds).join(", ") };
        let caption = format!("{}, errors: {kinds}", layer.measure[1]);
        Some((keys, ScoreTable { caption, ..ScoreTable::of_mistakes(mistakes) }))
    });
    [splits.collect(), languages.collect(), mistakes.collect()].into_iter().filter_map(stacked).collect()
}

fn outcomes<'a>(
    study: &'a Study,
    layers: &'a [LayerStudy],
) -> impl Iterator<Item = ([String; 4], &'a LayerStudy, &'a Outcome)> {
    layers.iter().flat_map(move |layer| {
        layer.lenses.iter().flat_map(move |(lens, outcomes)| {
            study
                .runs
                .iter()
                .zip(outcomes)
                .map(move |(run, outcome)| (keys(layer, *lens, run), layer, outcome))
        })
    })
}

fn keys(layer: &LayerStudy, lens: Option<Lens>, run: &str) -> [String; 4] {
    [layer.name.clone(), name(lens), run.into(), String::new()]
}

fn name(lens: Option<Lens>) -> String {
    lens.map(|lens| lens.name().to_uppercase()).unwrap_or_default()
}

/// One table, with a column for each key that they differ in.
fn stacked(tables: Vec<Keyed>) -> Option<ScoreTable> {
    let (first_keys, first) = tables.first()?;
    let differing = (0..KEYS.len()).filter(|at| tables.iter().any(|(keys, _)| keys[*at] != first_keys[*at]));
    let differing: Vec<usize> = differing.collect();
    let mut stack = ScoreTable {
        columns: differing.iter().map(|at| KEYS[*at].into()).collect(),
        ..ScoreTable::default()
    };
    stack.columns.extend(first.columns.iter().cloned());
    if tables.iter().any(|(_, table)| table.columns[0] != first.columns[0]) {
        stack.columns[differing.len()] = "Group".into();
    }
    let mut captions: Vec<&str> = Vec::new();
    for (_, table) in &tables {
        captions.extend((!captions.contains(&&*table.caption)).then_some(&*table.caption));
    }
    stack.caption = captions.join("; ");
    for (keys, table) in tables {
        let keys = || differing.iter().map(|at| TableCell::Text(keys[*at].clone()));
        stack.rows.extend(table.rows.into_iter().map(|row| keys().chain(row).collect()));
    }
    Some(stack)
}
