//! A run beside the gold: its answer for each document, and the layers that the two share.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use goldlens_metrics::scoring::{Answer, PairedDocument, RunDocument, pair_documents};
use goldlens_model::{Document, DocumentLayer, LayerKind};
use goldlens_workbench::counted;

use super::Score;
use super::files::Corpus;

const MISMATCHES_SHOWN: usize = 20;

pub struct Run {
    pub name: String,
    layers: BTreeSet<String>,
    /// One for each document of the gold.
    documents: Vec<PairedDocument>,
}

impl Run {
    pub fn new(gold: &Corpus, corpus: &mut Corpus, golds: &BTreeSet<String>, skip_bad: bool) -> Result<Run> {
        let (name, layers) = (corpus.name.clone(), layers_of(corpus)?);
        let has_no_texts = !gold.lacks_text.contains(&false);
        let documents = std::mem::take(&mut corpus.documents).into_iter().zip(&corpus.lacks_text);
        let documents =
            documents.map(|(document, own)| RunDocument { document, lacks_text: *own || has_no_texts });
        let mut pairing = pair_documents(&gold.documents, documents.collect());
        corpus.notes.append(&mut pairing.notes);
        let mismatches =
            gold.documents.iter().zip(&pairing.documents).filter_map(|(own, paired)| match paired {
                PairedDocument::Mismatch(place) => Some(format!("\n  document {:?}: {place}", own.id)),
                _ => None,
            });
        let mismatches: Vec<String> = mismatches.collect();
        ensure!(
            skip_bad || mismatches.is_empty(),
            "{name} has another text than the gold in {}:{}\n--skip-bad leaves such documents out.",
            counted(mismatches.len() as u64, "document"),
            mismatches[..mismatches.len().min(MISMATCHES_SHOWN)].concat()
        );
        ensure!(
            pairing.documents.iter().any(|paired| matches!(paired, PairedDocument::Given(_))),
            "{name} shares no document with {}, by id or by text",
            gold.name
        );
        let mut run = Run { name, layers, documents: pairing.documents };
        // Many formats name no layer.
        let of_mentions = |layers: &BTreeSet<String>| {
            layers.first().filter(|only| layers.len() == 1 && is_of_mentions(only)).cloned()
        };
        if let Some((own, wanted)) =
            of_mentions(&run.layers).zip(of_mentions(golds)).filter(|(own, wanted)| own != wanted)
        {
            for paired in &mut run.documents {
                let PairedDocument::Given(layers) = paired else { continue };
                *layers = layers.remove(&own).map(|layer| (wanted.clone(), layer)).into_iter().collect();
            }
            run.layers = [wanted].into();
        }
        Ok(run)
    }

    /// The documents that have gold in the layer.
    pub fn answers<'a>(
        &'a self,
        gold: &'a [Document],
        layer: &'a str,
    ) -> impl Iterator<Item = (&'a Document, &'a DocumentLayer, Answer<'a>)> {
        gold.iter().zip(&self.documents).filter_map(move |(document, paired)| {
            let answer = match paired {
                PairedDocument::Given(layers) => layers.get(layer).map_or(Answer::Missing, Answer::Given),
                PairedDocument::Missing => Answer::Missing,
                PairedDocument::Mismatch(place) => Answer::Failed(place),
            };
            Some((document, document.layers.get(layer).filter(|own| is_annotated(own))?, answer))
        })
    }
}

pub fn is_of_mentions(layer: &str) -> bool {
    LayerKind::named(layer).unwrap_or_default() == LayerKind::Entities
}

fn is_annotated(layer: &DocumentLayer) -> bool {
    layer.covered.as_deref() != Some(&[])
}

pub fn layers_of(corpus: &Corpus) -> Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for (name, layer) in corpus.documents.iter().flat_map(|document| &document.layers) {
        if is_annotated(layer) && !names.contains(name) {
            names.insert(name.clone());
        }
    }
    let remedy = "if it was read in the wrong format, give --from, as in --from iob2";
    ensure!(!names.is_empty(), "{} holds no annotations; {remedy}", corpus.name);
    Ok(names)
}

/// The one that was asked for, or those of the gold that any run has: the presets' in their order, then the others.
pub fn shared_layers(
    score: &Score,
    gold: &str,
    golds: &BTreeSet<String>,
    runs: &[Run],
) -> Result<Vec<String>> {
    let list = |layers: &BTreeSet<String>| Vec::from_iter(layers.iter().map(String::as_str)).join(", ");
    let mut wanted = golds.clone();
    if let Some(layer) = &score.layer {
        ensure!(golds.contains(layer), "{gold} has no layer \"{layer}\", only {}", list(golds));
        wanted = [layer.clone()].into();
    }
    for Run { name, layers, .. } in runs {
        ensure!(
            !layers.is_disjoint(&wanted),
            "{name} has {}, and not the gold's {}",
            list(layers),
            list(&wanted)
        );
    }
    let mut shared =
        Vec::from_iter(wanted.into_iter().filter(|own| runs.iter().any(|run| run.layers.contains(own))));
    shared.sort_by_key(|layer| LayerKind::named(layer).ok_or(()));
    let has_mentions = shared.iter().any(|layer| is_of_mentions(layer));
    ensure!(
        score.lens.is_none() || has_mentions,
        "lenses are for mentions, and not for {}",
        shared.join(", ")
    );
    Ok(shared)
}
