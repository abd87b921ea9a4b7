//! `score --json`.

use std::collections::BTreeMap;

use goldlens_lenses::Lens;
use goldlens_metrics::scoring::{
    LanguageShare, MeasureScore, Mistake, PairedTest, Resampled, ScoreCoverage, ScoreSplit,
};
use serde::Serialize;

use super::study::Study;

#[derive(Serialize)]
pub struct Scored<'a> {
    /// The first run's, under the first lens.
    #[serde(flatten)]
    first: RunResult<'a>,
    /// Where there are several runs or lenses: all of them, the first too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    results: Vec<RunResult<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tests: Vec<Test<'a>>,
    notes: Vec<String>,
}

#[derive(Clone, Serialize)]
struct RunResult<'a> {
    run: &'a str,
    lens: Option<Lens>,
    layers: BTreeMap<&'a str, BTreeMap<&'a str, &'a MeasureScore>>,
    details: BTreeMap<&'a str, Details<'a>>,
}

#[derive(Clone, Serialize)]
struct Details<'a> {
    /// That of the splits, languages, errors and tests.
    measure: &'a str,
    coverage: &'a ScoreCoverage,
    resampled: Resampled,
    splits: &'a [ScoreSplit],
    #[serde(skip_serializing_if = "Option::is_none")]
    languages: Option<&'a [LanguageShare]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    errors: Option<&'a [Mistake]>,
}

#[derive(Serialize)]
struct Test<'a> {
    layer: &'a str,
    lens: Option<Lens>,
    measure: &'a str,
    runs: &'a [String; 2],
    #[serde(flatten)]
    test: PairedTest,
}

pub fn of(study: &Study) -> Scored<'_> {
    let by_lens = study.layers.iter().map(|layer| &layer.lenses).max_by_key(|lenses| lenses[0].0.is_some());
    let mut results = Vec::new();
    for (position, run) in study.runs.iter().enumerate() {
        for (view, (lens, _)) in by_lens.into_iter().flatten().enumerate() {
            let mut result =
                RunResult { run, lens: *lens, layers: BTreeMap::new(), details: BTreeMap::new() };
            for layer in &study.layers {
                // A layer that lenses leave as it is was scored once.
                let outcome = &layer.lenses.get(view).unwrap_or(&layer.lenses[0]).1[position];
                let measures = outcome.report.measures.iter().map(|measure| (measure.name.as_str(), measure));
                result.layers.insert(&layer.name, measures.collect());
                let details = Details {
                    measure: &layer.measure[0],
                    coverage: &outcome.report.coverage,
                    resampled: outcome.report.resampled,
                    splits: &outcome.splits,
                    languages: outcome.languages.as_deref(),
                    errors: outcome.mistakes.as_deref(),
                };
                result.details.insert(&layer.name, details);
            }
            results.push(result);
        }
    }
    let tests = study.layers.iter().flat_map(|layer| {
        let (name, measure) = (&layer.name, &layer.measure[0]);
        layer.tests.iter().map(move |(lens, runs, test)| Test {
            layer: name,
            lens: *lens,
            measure,
            runs,
            test: *test,
        })
    });
    let first = if results.len() > 1 { results[0].clone() } else { results.remove(0) };
    Scored { first, results, tests: tests.collect(), notes: study.notes() }
}
