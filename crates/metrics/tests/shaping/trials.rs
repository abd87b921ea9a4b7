//! Core sets against random samples, over many seeds.

use std::collections::BTreeMap;

use goldlens_metrics::{CoreCandidates, CoreProperty, CoreSet, DocumentPool};
use goldlens_model::{Document, IndexedText};

/// Each pair holds the core sets' mean and the random samples'.
#[derive(Debug, Default)]
pub struct Trials {
    pub distances: BTreeMap<CoreProperty, (f64, f64)>,
    /// How far a simple linker's accuracy on the set is from that on the whole.
    pub linker_error: (f64, f64),
}

pub fn choose<'a>(documents: impl IntoIterator<Item = &'a Document>, size: usize, seed: u32) -> CoreSet {
    let mut candidates = CoreCandidates::default();
    documents.into_iter().for_each(|document| candidates.add(document, "entities"));
    candidates.choose(size, seed)
}

pub fn run(documents: &[Document], size: usize, seeds: u32) -> Trials {
    let scores: BTreeMap<&str, (usize, usize)> =
        documents.iter().map(|d| (d.id.as_str(), score_linker(d))).collect();
    let accuracy = |ids: Vec<&str>| {
        let (right, all) = ids.iter().fold((0, 0), |sum, id| (sum.0 + scores[id].0, sum.1 + scores[id].1));
        right as f64 / all.max(1) as f64
    };
    let (whole, mut trials) = (accuracy(scores.keys().copied().collect()), Trials::default());
    let add = |sum: &mut (f64, f64), core: f64, random: f64| {
        *sum = (sum.0 + core / f64::from(seeds), sum.1 + random / f64::from(seeds));
    };
    for seed in 0..seeds {
        let core = choose(documents, size, seed);
        for closeness in &core.report.properties {
            add(
                trials.distances.entry(closeness.property).or_default(),
                closeness.distance,
                closeness.random_distance,
            );
        }
        let mut pool = DocumentPool::new(seed, "rival");
        scores.keys().for_each(|id| pool.add(*id, id, b"", Vec::new()));
        let [core, random] =
            [core.documents.iter().map(String::as_str).collect(), pool.sample(size)].map(accuracy);
        add(&mut trials.linker_error, (core - whole).abs(), (random - whole).abs());
    }
    trials
}

/// The mentions that a linker gets right by taking their words as the entity's title, and all mentions.
fn score_linker(document: &Document) -> (usize, usize) {
    let (text, spans) = (IndexedText::new(&document.text), &document.layers["entities"].annotation.spans);
    let right = spans.iter().filter(|span| {
        span.link.as_ref().map(|link| link.short_name()).as_deref() == text.slice(span.range())
    });
    (right.count(), spans.len())
}
