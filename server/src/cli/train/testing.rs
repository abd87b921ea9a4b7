//! A new model against gold that it has not seen.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use goldlens_learn::{Knowledge, ModelFile};
use goldlens_metrics::measures::schema_for;
use goldlens_metrics::scoring::{Answer, Scoring, ScoringRules};
use goldlens_metrics::validation::measured;
use goldlens_model::vocabulary::{OTHER_SENSES, SENSE};
use goldlens_model::{Annotation, Document, DocumentLayer, Style};
use goldlens_workbench::counted;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use crate::cli::output::progress;

/// Takes a share of the documents that have the layer, at random.
pub fn hold_out(documents: &mut Vec<Document>, layer: &str, share: f64, seed: u64) -> Result<Vec<Document>> {
    let mut places: Vec<usize> =
        (0..documents.len()).filter(|at| documents[*at].layers.contains_key(layer)).collect();
    ensure!(
        places.len() > 1,
        "--hold-out takes whole documents, and there is only one; give a second file with --test"
    );
    places.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
    places.truncate(((share * places.len() as f64).round() as usize).clamp(1, places.len() - 1));
    places.sort();
    let mut numbers = 0..;
    Ok(documents
        .extract_if(.., |_| numbers.next().is_some_and(|at| places.binary_search(&at).is_ok()))
        .collect())
}

pub fn print_scores(
    model: &ModelFile,
    documents: Vec<Document>,
    is_given: bool,
    knowledge: &Knowledge,
) -> Result<()> {
    let name = model.model.kind().name();
    let schema = schema_for(name, Style::Nested, std::iter::empty());
    let (mut scoring, mut count) = (Scoring::new(ScoringRules { schema, ..ScoringRules::default() }), 0);
    for mut document in
        progress("documents tested", Some(documents.len() as u64)).wrap_iter(documents.into_iter())
    {
        let Some(gold) = document.layers.remove(name) else { continue };
        let given = is_given.then(|| without_answers(&gold.annotation));
        let annotated = model.annotate(&mut document, given.as_ref(), knowledge);
        let annotation = annotated.with_context(|| format!("cannot test on \"{}\"", document.id))?;
        scoring.add(&document, &gold, Answer::Given(&DocumentLayer { annotation, covered: None }));
        count += 1;
    }
    eprintln!("Tested on {}:", counted(count, "document"));
    let (measures, mut out) = (measured(&scoring.finish()), std::io::stdout().lock());
    let width = measures.iter().map(|measure| measure.title.chars().count()).max().unwrap_or_default();
    writeln!(out, "{:width$}   Score  Precision  Recall", "")?;
    for measure in measures {
        let [score, precision, recall] =
            [measure.value, measure.precision, measure.recall].map(|share| 100.0 * share);
        writeln!(out, "{:width$}  {score:6.2}  {precision:9.2}  {recall:6.2}", measure.title)?;
    }
    Ok(())
}

/// A model keeps a sense that it is given, and would be credited with it.
fn without_answers(gold: &Annotation) -> Annotation {
    let mut spans = gold.spans.clone();
    for span in &mut spans {
        span.features.retain(|name, _| name != SENSE && name != OTHER_SENSES);
    }
    Annotation::of_spans(spans)
}
