//! How well and how fast the linker links. It needs `GOLDLENS_CORPORA`, and takes any of these steps:
//!
//! - `fit` prints the weights, from cross-validation over GUM's training documents;
//! - `whole` gives the figures there;
//! - `parts`, `nil` and `errors` show what each part adds there, how scores and thresholds hold, and what goes wrong;
//! - `others` tries the same weights on other corpora;
//! - `test` gives the baseline and each part's share on GUM's test file;
//! - `speed`, the default, times linking and picking.

#[path = "../../tests/corpus/gum/case.rs"]
mod case;
mod fitting;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use case::{Example, Gum, Tally, base};
use goldlens_linker::{Evidence, Linker, NilClusters, Part, Settings, Signal, Source};
use goldlens_model::{Annotation, IndexedText, Link, Offset, Span};

const FOLDS: usize = 8;

/// Each example, with a base that has not seen it.
struct Trial<'a> {
    pairs: Vec<(&'a Example, Arc<dyn Source>)>,
    weights: Evidence,
}

impl<'a> Trial<'a> {
    fn folded(titles: &[Link], examples: &'a [Example]) -> Trial<'a> {
        let others =
            |fold| examples.iter().enumerate().filter(move |(at, _)| at % FOLDS != fold).map(|found| found.1);
        let bases: Vec<_> = (0..FOLDS).map(|fold| base(titles, others(fold))).collect();
        Trial { pairs: examples.iter().zip(bases.into_iter().cycle()).collect(), weights: Evidence::WEIGHTS }
    }

    fn linkers(&self, off: &[Part]) -> impl Iterator<Item = (&'a Example, Linker)> {
        let settings = Settings { off: off.iter().copied().collect(), ..Settings::default() };
        let linker = move |base: &Arc<dyn Source>| Linker::new(vec![base.clone()], settings.clone());
        self.pairs.iter().map(move |(example, base)| (*example, linker(base).with_weights(self.weights)))
    }

    fn show(&self, name: &str, off: &[Part]) {
        let mut tally = Tally::default();
        self.linkers(off).for_each(|(example, linker)| tally.add(&linker, example));
        let share = |count| 100.0 * count as f64 / tally.mentions as f64;
        println!(
            "{name:28} first {:.1}%  in five {:.1}%  of {}",
            share(tally.first),
            share(tally.in_five),
            tally.mentions
        );
    }

    fn show_parts(&self) {
        self.show("everything", &[]);
        for &part in Part::ALL.iter().filter(|part| ![Part::Embeddings, Part::NilClusters].contains(part)) {
            self.show(&format!("without {}", part.name()), &[part]);
        }
        self.show("nothing", Part::ALL);
    }

    /// The route by which a candidate is found depends on the weights, so they are fitted a few times over.
    fn fit(&mut self) {
        self.weights = Evidence::GUESSED_WEIGHTS;
        for _ in 0..3 {
            let mut cases = Vec::new();
            for (example, linker) in self.linkers(&[]) {
                let (text, mut repeats) = (IndexedText::new(&example.text.text), BTreeMap::new());
                for (span, entity, candidates) in example.ranked(&linker, 12) {
                    let right = candidates.iter().position(|candidate| Some(&*candidate.entity.id) == entity);
                    let candidates = candidates.iter().map(|candidate| candidate.evidence).collect();
                    let case = fitting::Case { candidates, right, weight: 0.0 };
                    repeats.entry((text.slice(span.range()), &span.label, entity)).or_insert(case).weight +=
                        1.0;
                }
                // A name that a document repeats is little more evidence than one.
                cases.extend(
                    repeats.into_values().map(|case| fitting::Case { weight: case.weight.sqrt(), ..case }),
                );
            }
            self.weights = fitting::fit(&cases);
        }
        Signal::ALL.iter().for_each(|&signal| println!("{signal:?}: {:.2}", self.weights[signal]));
    }

    /// A mention without a link counts as NIL.
    fn show_nil(&self) {
        let mut firsts = Vec::new();
        for (example, linker) in self.linkers(&[]) {
            firsts.extend(example.ranked(&linker, 1).into_iter().map(|(_, entity, first)| {
                let is_right = first.first().is_some_and(|first| Some(&*first.entity.id) == entity);
                (first.first().map_or(0.0, |first| first.score), is_right, entity.is_none())
            }));
        }
        for from in [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9] {
            let right = firsts
                .iter()
                .filter(|&&(score, is_right, is_nil)| if score < from { is_nil } else { is_right });
            let band: Vec<_> =
                firsts.iter().filter(|first| first.0 > from && first.0 <= from + 0.1001).collect();
            println!(
                "threshold {from}: {:.1}% of {} right; of the {} scored up to 0.1 above it, {:.0}% are right",
                100.0 * right.count() as f64 / firsts.len() as f64,
                firsts.len(),
                band.len(),
                100.0 * band.iter().filter(|first| first.1).count() as f64 / band.len() as f64
            );
        }
    }

    fn show_errors(&self) {
        let mut errors = BTreeMap::<String, usize>::new();
        for (example, linker) in self.linkers(&[]) {
            let text = IndexedText::new(&example.text.text);
            for (span, entity, candidates) in example.ranked(&linker, 12) {
                let place = candidates.iter().position(|candidate| Some(&*candidate.entity.id) == entity);
                if let Some(entity) = entity.filter(|_| place != Some(0)) {
                    let first =
                        candidates.first().map(|first| format!("{} {:.2}", first.entity.name, first.score));
                    let (words, entity) =
                        (text.slice(span.range()).unwrap(), entity.rsplit('/').next().unwrap());
                    let error = format!(
                        "{words:.70} | {} | {entity} at {place:?} | {}",
                        span.label,
                        first.unwrap_or_default()
                    );
                    *errors.entry(error).or_default() += 1;
                }
            }
        }
        errors.iter().for_each(|(error, count)| println!("{count} × {error}"));
    }
}

/// The title that the words are, else their commonest link.
fn show_baseline(titles: &[Link], training: &[Example], test: &[Example]) {
    let linked = |examples: &[Example]| -> Vec<(String, String)> {
        let of_one = |example: &Example| -> Vec<_> {
            let text = IndexedText::new(&example.text.text);
            let words = |at: usize| text.slice(example.mentions[at].range()).unwrap().to_lowercase();
            example.answers.iter().filter_map(|(at, entity)| Some((words(*at), entity.clone()?))).collect()
        };
        examples.iter().flat_map(of_one).collect()
    };
    let mut uses = BTreeMap::<String, BTreeMap<String, usize>>::new();
    linked(training)
        .into_iter()
        .for_each(|(words, entity)| *uses.entry(words).or_default().entry(entity).or_default() += 1);
    let titles: BTreeMap<_, _> =
        titles.iter().map(|title| (title.short_name().to_lowercase(), title.resolved())).collect();
    let guess = |words: &String| {
        titles.get(words).or_else(|| Some(uses.get(words)?.iter().max_by_key(|used| used.1)?.0))
    };
    let test = linked(test);
    println!(
        "baseline: {} of {}",
        test.iter().filter(|(words, entity)| guess(words) == Some(entity)).count(),
        test.len()
    );
}

/// Every entity of the corpus is in the base by its title; the other folds give the rest.
fn show_other(gum: &Gum, file: &str) {
    let documents = case::read(&gum.0.with_file_name("nif-n3").join(file));
    let examples: Vec<_> =
        documents.into_iter().map(|gold| Example::new(gold, "entities", |_| true)).collect();
    let entities =
        examples.iter().flat_map(|example| &example.answers).filter_map(|answer| answer.1.as_ref());
    let titles: Vec<_> = entities.map(|id| Link::parse(id).unwrap()).chain(gum.titles()).collect();
    let trial = Trial::folded(&titles, &examples);
    trial.show(file, &[]);
    trial.show("nothing", Part::ALL);
    trial.show_nil();
}

/// Of this thread, where the system tells.
fn processor_seconds() -> f64 {
    let text = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default();
    text.split(' ').next().and_then(|nanoseconds| nanoseconds.parse().ok()).unwrap_or(f64::NAN) / 1e9
}

fn show_speed(trial: &Trial) {
    let time = |name: &str, jobs: Vec<(&goldlens_model::Document, Vec<Span>, Linker)>| {
        let (start, mut clusters, mut count) = (Instant::now(), NilClusters::default(), 0);
        let used = processor_seconds();
        for (document, mentions, linker) in jobs {
            count += mentions.len();
            linker.link(document, &mut Annotation::of_spans(mentions), &mut clusters);
        }
        println!(
            "{name}: {count} mentions, {:.0} a second, {:.0} µs of processor time each",
            count as f64 / start.elapsed().as_secs_f64(),
            (processor_seconds() - used) * 1e6 / count as f64
        );
    };
    let names = |example: &Example| {
        example.answers.iter().map(|&(at, _)| example.mentions[at].clone()).collect::<Vec<_>>()
    };
    time(
        "all mentions",
        trial
            .linkers(&[])
            .map(|(example, linker)| (&example.text, example.mentions.clone(), linker))
            .collect(),
    );
    time(
        "those with a proper noun",
        trial.linkers(&[]).map(|(example, linker)| (&example.text, names(example), linker)).collect(),
    );

    let (mut book, mut mentions) = (goldlens_model::Document::default(), Vec::new());
    for (example, _) in trial.pairs.iter().cycle().take(3 * trial.pairs.len()) {
        let start = Offset::end_of(&book.text);
        mentions
            .extend(example.mentions.iter().map(|span| Span::new(span.range().shifted(start), &span.label)));
        book.text.extend([&example.text.text, "\n\n"]);
    }
    time("as one book", vec![(&book, mentions, trial.linkers(&[]).next().unwrap().1)]);

    let mut times = Vec::new();
    for (example, linker) in trial.linkers(&[]) {
        for &(at, _) in example.answers.iter().step_by(5) {
            let start = Instant::now();
            linker.pick(&example.text, &example.mentions, at, "", 10);
            times.push(start.elapsed());
        }
    }
    times.sort();
    println!("picking: median {:.1?}, p99 {:.1?}", times[times.len() / 2], times[times.len() * 99 / 100]);
}

fn main() {
    let Some(gum) = Gum::find() else { return eprintln!("GOLDLENS_CORPORA is not set") };
    let (titles, training) = (gum.titles(), gum.examples("train"));
    let mut trial = Trial::folded(&titles, &training);
    let steps: Vec<String> = std::env::args().skip(1).filter(|step| !step.starts_with('-')).collect();
    for step in if steps.is_empty() { vec!["speed".into()] } else { steps } {
        match step.as_str() {
            "fit" => trial.fit(),
            "parts" => trial.show_parts(),
            "whole" => trial.show("everything", &[]),
            "nil" => trial.show_nil(),
            "errors" => trial.show_errors(),
            "others" => ["RSS-500.ttl", "News-100.ttl"].iter().for_each(|file| show_other(&gum, file)),
            "speed" => show_speed(&trial),
            "test" => {
                let (test, base) = (gum.examples("en_gum-ud-test.conllu"), base(&titles, training.iter()));
                show_baseline(&titles, &training, &test);
                Trial { pairs: test.iter().map(|example| (example, base.clone())).collect(), ..trial }
                    .show_parts();
            }
            _ => panic!("there is no step {step}"),
        }
    }
}
