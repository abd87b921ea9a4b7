//! Scores every run on every layer, under every lens.

use std::borrow::Cow;
use std::mem::ManuallyDrop;

use anyhow::{Result, anyhow, ensure};
use goldlens_lenses::{FileLenses, Lens};
use goldlens_metrics::measures::schema_for;
use goldlens_metrics::scoring::{
    Answer, LanguageShare, Metric, Mistake, PairedTest, SameAs, ScoreFigure, ScoreReport, ScoreSplit, Scores,
    Scoring, ScoringRules, SplitField,
};
use goldlens_model::{Document, DocumentLayer, Style};

use super::Score;
use super::files::Corpus;
use super::runs::{Run, is_of_mentions, layers_of, shared_layers};
use crate::cli::convert::with_mentions_only;

/// With more runs than this, each is tested against the best alone.
const MOST_ALL_PAIRS: usize = 5;
/// So few documents are cut into sentences, for intervals.
const FEW_DOCUMENTS: usize = 20;

pub struct Study {
    pub gold: String,
    pub runs: Vec<String>,
    pub layers: Vec<LayerStudy>,
    /// On reading and pairing, each with the name of its file.
    file_notes: Vec<String>,
}

pub struct LayerStudy {
    pub name: String,
    /// The name and the title of the measure that was chosen.
    pub measure: [String; 2],
    /// For each lens, each run's.
    pub lenses: Vec<(Option<Lens>, Vec<Outcome>)>,
    pub tests: Vec<(Option<Lens>, [String; 2], PairedTest)>,
}

pub struct Outcome {
    pub report: ScoreReport,
    /// By the chosen measure, as is all that follows.
    pub figure: ScoreFigure,
    pub splits: Vec<ScoreSplit>,
    pub languages: Option<Vec<LanguageShare>>,
    pub mistakes: Option<Vec<Mistake>>,
}

impl Study {
    pub fn new(score: &Score, mut gold: Corpus, runs: Vec<Corpus>, same_as: &SameAs) -> Result<Study> {
        let named =
            |name: &str, notes: &[String]| Vec::from_iter(notes.iter().map(|note| format!("{name}: {note}")));
        let (mut file_notes, golds) = (named(&gold.name, &gold.notes), layers_of(&gold)?);
        let runs = runs.into_iter().map(|mut corpus| {
            let run = Run::new(&gold, &mut corpus, &golds, score.skip_bad)?;
            file_notes.extend(named(&corpus.name, &corpus.notes));
            Ok(run)
        });
        // The process is about to end, and freeing every span first would take a tenth of its time.
        let runs = ManuallyDrop::new(runs.collect::<Result<Vec<Run>>>()?);
        let names = shared_layers(score, &gold.name, &golds, &runs)?;
        if gold.documents.len() < FEW_DOCUMENTS && !gold.lacks_text.contains(&true) {
            gold.documents
                .iter_mut()
                .filter(|own| own.sentences.is_empty())
                .for_each(goldlens_segmenter::segment);
        }
        let gold = ManuallyDrop::new(gold);
        let layers = names.into_iter().map(|name| LayerStudy::new(score, &gold, &runs, name, same_as));
        let layers = layers.collect::<Result<_>>()?;
        Ok(Study {
            gold: gold.name.clone(),
            runs: runs.iter().map(|run| run.name.clone()).collect(),
            layers,
            file_notes,
        })
    }

    /// Each once.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.file_notes.clone();
        for layer in &self.layers {
            let place = if self.layers.len() > 1 { format!(", {}", layer.name) } else { String::new() };
            for (run, outcome) in layer.lenses.iter().flat_map(|(_, outcomes)| self.runs.iter().zip(outcomes))
            {
                for note in &outcome.report.notes {
                    let advice = match () {
                        _ if note.contains("same-as") => " --same-as gives such pairs.",
                        _ if note.ends_with("counts as missed.") => " --unanswered left-out leaves it out.",
                        _ => "",
                    };
                    let note = format!("{run}{place}: {note}{advice}");
                    notes.extend((!notes.contains(&note)).then_some(note));
                }
            }
        }
        notes
    }
}

impl LayerStudy {
    fn new(score: &Score, gold: &Corpus, runs: &[Run], name: String, same_as: &SameAs) -> Result<LayerStudy> {
        let annotations = gold.documents.iter().filter_map(|own| Some(&own.layers.get(&name)?.annotation));
        let mut schema = schema_for(&name, Style::Nested, annotations);
        schema.features.retain(|feature| {
            runs.iter().flat_map(|run| run.answers(&gold.documents, &name)).any(|(.., answer)| {
                matches!(answer, Answer::Given(own) if own.annotation.spans.iter().any(|span| span.features.contains_key(&feature.name)))
            })
        });
        let gold_fragments_only = score.gold_fragments_only || gold.is_task_13;
        let (unanswered, seed) = (score.unanswered, score.seed);
        let rules = ScoringRules { schema, same_as: same_as.clone(), gold_fragments_only, unanswered, seed };
        let lenses = match score.lens.as_ref().filter(|_| is_of_mentions(&name)) {
            Some(lenses) => lenses.iter().copied().map(Some).collect(),
            None => vec![None],
        };
        let mut study =
            LayerStudy { name, measure: Default::default(), lenses: Vec::new(), tests: Vec::new() };
        let mut chosen = None;
        for lens in lenses {
            let documents = under_lens(&gold.documents, lens, score.verified_only);
            let all = runs.iter().map(|run| {
                let mut scoring = Scoring::new(rules.clone());
                run.answers(&documents, &study.name)
                    .for_each(|(own, gold, answer)| scoring.add(own, gold, answer));
                scoring.finish()
            });
            let all: Vec<Scores> = all.collect();
            let metric = *chosen.insert(chosen.map_or_else(|| choose(score, &study.name, &all), Ok)?);
            let about = metric.describe(&rules.schema);
            study.measure = [about.name, about.title];
            let outcomes = runs.iter().zip(&all).map(|(run, scores)| {
                Outcome::new(score, scores, metric, run.answers(&documents, &study.name))
            });
            let outcomes = outcomes.collect::<Result<Vec<_>>>()?;
            let mut ranking: Vec<usize> = (0..runs.len()).collect();
            let value = |run: &usize| outcomes[*run].figure.value.unwrap_or(-1.0);
            ranking.sort_by(|a, b| value(b).total_cmp(&value(a)));
            for (rank, &better) in
                ranking.iter().enumerate().filter(|(rank, _)| *rank == 0 || runs.len() <= MOST_ALL_PAIRS)
            {
                for &worse in &ranking[rank + 1..] {
                    let test = all[better].paired_test(&all[worse], metric, &score.subset());
                    study.tests.extend(
                        test.map(|test| (lens, [better, worse].map(|at| runs[at].name.clone()), test)),
                    );
                }
            }
            study.lenses.push((lens, outcomes));
        }
        Ok(study)
    }
}

impl Outcome {
    fn new<'a>(
        score: &Score,
        scores: &Scores,
        metric: Metric,
        answers: impl Iterator<Item = (&'a Document, &'a DocumentLayer, Answer<'a>)>,
    ) -> Result<Outcome> {
        let subset = score.subset();
        let (by, language) = (score.by.iter().map(|name| SplitField::named(name)), score.reference.as_ref());
        let asked =
            subset.0.iter().map(|(field, _)| field.clone()).chain(language.map(|_| SplitField::Language));
        for field in by.clone().chain(asked).filter(|field| *field != SplitField::Document) {
            let known = scores.fields();
            let names = Vec::from_iter(known.iter().map(|field| format!("{field}, "))).concat();
            ensure!(known.contains(&field), "the gold gives no {field}; it can be split by {names}document");
        }
        let report = scores.report(&subset);
        ensure!(
            report.coverage.documents > 0,
            "no document of the gold meets --where; --by lists a field's values"
        );
        let languages = language.map(|reference| scores.languages(metric, &subset, reference));
        if let Some((reference, rows)) = language.zip(languages.as_ref()) {
            let tags = Vec::from_iter(rows.iter().map(|row| row.language.as_str()));
            let is_known = tags.iter().any(|tag| tag.eq_ignore_ascii_case(reference));
            ensure!(is_known, "no document is in {reference}; the languages are {}", tags.join(", "));
        }
        let mistakes = score.errors.then(|| {
            let wanted = answers.zip(scores.documents()).filter(|(_, scored)| subset.holds(scored));
            let found = wanted
                .flat_map(|((own, gold, answer), _)| scores.mistakes(metric, &subset, own, gold, answer));
            let mut mistakes: Vec<Mistake> = found.collect();
            mistakes.sort_by_key(|mistake| mistake.kind);
            mistakes
        });
        let splits = by.map(|field| scores.split(metric, &field, &subset).map_err(anyhow::Error::msg));
        let name = metric.describe(&scores.rules().schema).name;
        let reported = report.measures.iter().find(|measure| measure.name == name);
        let figure = reported.map_or_else(|| scores.figure(metric, &subset), |measure| measure.figure);
        Ok(Outcome { figure, splits: splits.collect::<Result<_>>()?, report, languages, mistakes })
    }
}

fn choose(score: &Score, layer: &str, runs: &[Scores]) -> Result<Metric> {
    let Some(name) = &score.measure else { return Ok(Scores::headline(&Vec::from_iter(runs))) };
    let schema = &runs[0].rules().schema;
    Metric::named(schema, name).ok_or_else(|| {
        let names = Vec::from_iter(Metric::of(schema).into_iter().map(|metric| metric.describe(schema).name));
        anyhow!(
            "{layer} has no measure \"{name}\"; choose another layer with --layer, or one of {}",
            names.join(", ")
        )
    })
}

fn under_lens(gold: &[Document], lens: Option<Lens>, verified_only: bool) -> Cow<'_, [Document]> {
    let Some(lens) = lens else { return gold.into() };
    let (mut documents, mut lenses) = (gold.to_vec(), FileLenses::default());
    lenses.verified_only = verified_only;
    for document in documents.iter_mut().filter(|_| lens != Lens::Min) {
        with_mentions_only(document, |mentions| lenses.learn(mentions));
    }
    for document in &mut documents {
        with_mentions_only(document, |mentions| lenses.apply(lens, mentions));
    }
    documents.into()
}
