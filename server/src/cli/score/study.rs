//! Scores every run on every layer, under every lens.

use std::borrow::Cow;
use std::mem::ManuallyDrop;

use anyhow::{Result, anyhow, ensure};
use goldlens_lenses::{FileLenses, Lens};
use goldlens_metrics::measures::schema_for;
use goldlens_metrics::scoring::{
    Answer, LanguageShare, Metric, Mistake, PairedTest, ScoreFigure, ScoreReport, ScoreSplit, Scores,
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
pub const FEW_DOCUMENTS: usize = 20;

pub struct Study {
    pub gold: String,
    pub runs: Vec<String>,
    pub layers: Vec<LayerStudy>,
    /// On reading and pairing, each with the name of its file.
    file_notes: Vec<String>,
}

#[derive(Default)]
pub struct LayerStudy {
    pub name: String,
    /// The first lens chooses it for all.
    metric: Option<Metric>,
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
    pub fn new(score: &Score, mut gold: Corpus, runs: Vec<Corpus>, rules: &ScoringRules) -> Result<Study> {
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
        let layers = names.into_iter().map(|name| LayerStudy::new(score, &gold, &runs, name, rules));
        let layers = layers.collect::<Result<_>>()?;
        Ok(Study {
            gold: gold.name.clone(),
            runs: runs.iter().map(|run| run.name.clone()).collect(),
            layers,
            file_notes,
        })
    }

    pub fn of_one_run(score: &Score, scores: Scores) -> Result<Study> {
        let [gold, run] = [&score.gold, &score.runs[0]].map(|path| path.display().to_string());
        let (runs, mut layer) =
            (vec![run], LayerStudy { name: score.mentions_layer().into(), ..LayerStudy::default() });
        layer.add_lens(score, None, &runs, &[scores], |_| std::iter::empty())?;
        Ok(Study { gold, runs, layers: vec![layer], file_notes: Vec::new() })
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
    fn new(
        score: &Score,
        gold: &Corpus,
        runs: &[Run],
        name: String,
        rules: &ScoringRules,
    ) -> Result<LayerStudy> {
        let annotations = gold.documents.iter().filter_map(|own| Some(&own.layers.get(&name)?.annotation));
        let mut schema = schema_for(&name, Style::Nested, annotations);
        schema.features.retain(|feature| {
            runs.iter().flat_map(|run| run.answers(&gold.documents, &name)).any(|(.., answer)| {
                matches!(answer, Answer::Given(own) if own.annotation.spans.iter().any(|span| span.features.contains_key(&feature.name)))
            })
        });
        let gold_fragments_only = rules.gold_fragments_only || gold.is_task_13;
        let rules = ScoringRules { schema, gold_fragments_only, ..rules.clone() };
        let lenses = match score.lens.as_ref().filter(|_| is_of_mentions(&name)) {
            Some(lenses) => lenses.iter().copied().map(Some).collect(),
            None => vec![None],
        };
        let mut study = LayerStudy { name: name.clone(), ..LayerStudy::default() };
        let names = Vec::from_iter(runs.iter().map(|run| run.name.clone()));
        for lens in lenses {
            let documents = under_lens(&gold.documents, lens, score.verified_only);
            let all = runs.iter().map(|run| {
                let mut scoring = Scoring::new(rules.clone());
                run.answers(&documents, &study.name)
                    .for_each(|(own, gold, answer)| scoring.add(own, gold, answer));
                scoring.finish()
            });
            let all: Vec<Scores> = all.collect();
            study.add_lens(score, lens, &names, &all, |run| runs[run].answers(&documents, &name))?;
        }
        Ok(study)
    }

    /// `all` has each run's scores, and `answers` gives a run's documents by its position.
    fn add_lens<'a, I: Iterator<Item = (&'a Document, &'a DocumentLayer, Answer<'a>)>>(
        &mut self,
        score: &Score,
        lens: Option<Lens>,
        runs: &[String],
        all: &[Scores],
        answers: impl Fn(usize) -> I,
    ) -> Result<()> {
        let metric = self.metric.map_or_else(|| choose(score, &self.name, all), Ok)?;
        let about = metric.describe(&all[0].rules().schema);
        (self.metric, self.measure) = (Some(metric), [about.name, about.title]);
        let outcomes =
            all.iter().enumerate().map(|(run, scores)| Outcome::new(score, scores, metric, answers(run)));
        let outcomes = outcomes.collect::<Result<Vec<_>>>()?;
        let mut ranking: Vec<usize> = (0..runs.len()).collect();
        let value = |run: &usize| outcomes[*run].figure.value.unwrap_or(-1.0);
        ranking.sort_by(|a, b| value(b).total_cmp(&value(a)));
        for (rank, &better) in
            ranking.iter().enumerate().filter(|(rank, _)| *rank == 0 || runs.len() <= MOST_ALL_PAIRS)
        {
            for &worse in &ranking[rank + 1..] {
                let test = all[better].paired_test(&all[worse], metric, &score.subset());
                self.tests.extend(test.map(|test| (lens, [better, worse].map(|at| runs[at].clone()), test)));
            }
        }
        self.lenses.push((lens, outcomes));
        Ok(())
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
