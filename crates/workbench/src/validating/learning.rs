//! The silver set where none is given: a model learns each layer from the gold, when the delivery first needs it.

use std::collections::BTreeMap;
use std::io;

use goldlens_learn::{Failure, Knowledge, ModelFile, bases_of, words_covered};
use goldlens_metrics::validation::{Annotator, ConsistencyStage, DocumentStore, Verdict};
use goldlens_model::{Document, DocumentLayer, LayerKind, Schema};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use super::Watcher;
use super::shelf::Shelf;
use crate::counted;

const LEAST_WORDS: usize = 1000;
const LEAST_SPANS: usize = 50;
/// Of each layer. A better model would only raise the level, which does not matter.
const MOST_WORDS: usize = 200_000;
const SEED: u64 = 1;

pub(super) type NamedLayers = BTreeMap<String, DocumentLayer>;

pub(super) struct Learners {
    /// By their definitions, or else by their gold.
    kinds: BTreeMap<String, LayerKind>,
    gold: Shelf,
    shelved: usize,
    stocks: BTreeMap<String, Stock>,
    /// Or why there is none.
    models: BTreeMap<String, Result<ModelFile, String>>,
}

/// One layer's gold.
#[derive(Default)]
struct Stock {
    /// Each one's number on the shelf, and its words.
    documents: Vec<(usize, usize)>,
    words: usize,
    spans: usize,
}

/// The learners at work on one delivered document.
pub(super) struct Annotating<'a, 'b> {
    pub learners: &'a mut Learners,
    /// The document's layers that are read, and not validated.
    pub bases: NamedLayers,
    pub watcher: &'a mut Watcher<'b>,
    /// The bytes of the delivery that have been read, and their total.
    pub read: [u64; 2],
    /// What they made of it, where that is to be kept.
    pub silver: Option<Document>,
}

impl Stock {
    fn is_enough(&self) -> bool {
        self.words >= LEAST_WORDS && self.spans >= LEAST_SPANS
    }
}

impl Learners {
    pub fn new(definitions: &BTreeMap<String, Schema>) -> Learners {
        let kinds = definitions.iter().map(|(name, schema)| (name.clone(), schema.kind)).collect();
        Learners { kinds, gold: Shelf::small(), shelved: 0, stocks: BTreeMap::new(), models: BTreeMap::new() }
    }

    pub fn add_gold(&mut self, document: &Document, bases: NamedLayers) -> io::Result<()> {
        for (name, layer) in &document.layers {
            if let Some(kind) = LayerKind::in_file(name, &layer.annotation) {
                self.kinds.entry(name.clone()).or_insert(kind);
            }
            let (stock, words) =
                (self.stocks.entry(name.clone()).or_default(), words_covered(document, name));
            stock.documents.extend((words > 0).then_some((self.shelved, words)));
            stock.words += words;
            stock.spans += layer.annotation.spans.len();
        }
        self.shelved += 1;
        self.gold.put(with_layers(document, document.layers.clone().into_iter().chain(bases).collect()))
    }

    /// Learning counts for half of the work, where there is any. `share` is of the layer in hand.
    pub fn progress(&self, [done, total]: [u64; 2], share: f64) -> [u64; 2] {
        let learnable = self.stocks.values().filter(|stock| stock.is_enough()).count();
        let learnt = self.models.values().filter(|model| model.is_ok()).count();
        match learnable {
            0 => [done, total],
            _ => [(done + (total as f64 * (learnt as f64 + share) / learnable as f64) as u64) / 2, total],
        }
    }

    /// Says where the silver set came from, or why there is none.
    pub fn explain(&self, stage: &mut ConsistencyStage) {
        let note = |(name, model): (&String, &Result<ModelFile, String>)| match model {
            Ok(ModelFile { provenance, .. }) => {
                format!(
                    "The silver set of {name} is by a model that learnt from {} of gold.",
                    counted(provenance.words, "word")
                )
            }
            Err(reason) => format!("No silver set of {name} was made: {reason}."),
        };
        stage.notes = self.models.iter().map(note).collect();
        if stage.verdict == Verdict::NotRun {
            stage.summary = match stage.notes.len() {
                0 => "All the delivered text has gold, so no silver set is needed.".into(),
                1 => stage.notes.remove(0),
                _ => "No silver set could be made from this gold.".into(),
            };
        }
    }

    fn kind_of(&self, name: &str) -> LayerKind {
        self.kinds.get(name).copied().or(LayerKind::named(name)).unwrap_or_default()
    }

    /// The layers that a kind builds on, each under its own kind's name.
    fn bases_for<'a>(
        &self,
        kind: LayerKind,
        find: impl Fn(&str) -> Option<&'a DocumentLayer>,
    ) -> NamedLayers {
        let base = |base: &LayerKind| {
            let defined = self.kinds.iter().filter(|(_, kind)| *kind == base).map(|(name, _)| name.as_str());
            let layer = [base.name()]
                .into_iter()
                .chain(defined)
                .filter(|name| self.kind_of(name) == *base)
                .find_map(&find)?;
            Some((base.name().to_owned(), layer.clone()))
        };
        bases_of(kind).iter().filter_map(base).collect()
    }

    /// A random choice of the layer's gold, the same each time.
    fn lessons(&mut self, name: &str) -> io::Result<Vec<Document>> {
        let (kind, mut chosen) = (self.kind_of(name), self.stocks[name].documents.clone());
        chosen.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(SEED));
        let mut words = 0;
        chosen.retain(|(_, own)| {
            words += own;
            words - own < MOST_WORDS
        });
        chosen.sort();
        let lesson = |(number, _)| {
            let gold = self.gold.get(number)?;
            let mut layers = self.bases_for(kind, |base| gold.layers.get(base));
            layers.insert(kind.name().into(), gold.layers[name].clone());
            Ok(with_layers(&gold, layers))
        };
        chosen.into_iter().map(lesson).collect()
    }
}

impl Annotating<'_, '_> {
    /// The layer's model, with models of its bases if the document needs them.
    fn model(&mut self, name: &str, document: &Document) -> io::Result<Result<ModelFile, String>> {
        let known = self.learners.models.remove(name);
        let is_ready = |model: &ModelFile| !model.bases.is_empty() || model.lacking(document).is_empty();
        let known = match known {
            Some(Ok(model)) if !is_ready(&model) => Some(model),
            Some(settled) => return Ok(settled),
            None => None,
        };
        let none = Stock::default();
        let stock = self.learners.stocks.get(name).unwrap_or(&none);
        if !stock.is_enough() {
            return Ok(Err(format!(
                "its gold has {} in {}, and a model needs {LEAST_SPANS} in {LEAST_WORDS}",
                counted(stock.spans as u64, "annotation"),
                counted(stock.words as u64, "word")
            )));
        }
        let (kind, mut lessons) = (self.learners.kind_of(name), self.learners.lessons(name)?);
        let (mut halt, mut most) = (None, if known.is_some() { 1.0 } else { 0.0 });
        let mut progress = |_, share: f64| {
            most = share.max(most);
            let [done, total] = self.learners.progress(self.read, most);
            halt = (self.watcher)(done, total).err();
            halt.is_none()
        };
        let learn = || {
            let train =
                || ModelFile::train((name, kind), &mut lessons, &Knowledge::default(), SEED, &mut progress);
            let mut model = known.map_or_else(train, Ok)?;
            if !is_ready(&model) {
                model.add_bases(&mut lessons, &mut progress)?;
            }
            Ok(model)
        };
        let learnt = learn().map_err(|failure: Failure| failure.to_string());
        halt.map_or(Ok(learnt), |error| Err(io::Error::other(error)))
    }
}

impl Annotator for Annotating<'_, '_> {
    fn annotate(&mut self, document: &Document, name: &str) -> io::Result<Option<DocumentLayer>> {
        let find = |base: &str| document.layers.get(base).or(self.bases.get(base));
        let mut shown = with_layers(document, self.learners.bases_for(self.learners.kind_of(name), find));
        let model = self.model(name, &shown)?;
        let model = self.learners.models.entry(name.into()).or_insert(model);
        // A document that the model cannot do shows as text that the silver set does not cover.
        let made = model
            .as_ref()
            .ok()
            .and_then(|model| model.annotate(&mut shown, None, &Knowledge::default()).ok());
        let layer = made.map(|annotation| DocumentLayer { annotation, covered: None });
        if let Some((silver, layer)) = self.silver.as_mut().zip(layer.as_ref()) {
            silver.layers.insert(name.into(), layer.clone());
        }
        Ok(layer)
    }

    fn has_learnt_gold(&self) -> bool {
        true
    }
}

pub(super) fn with_layers(document: &Document, layers: NamedLayers) -> Document {
    Document {
        id: document.id.clone(),
        text: document.text.clone(),
        language: document.language.clone(),
        partition: document.partition.clone(),
        sentences: document.sentences.clone(),
        tokens: document.tokens.clone(),
        layers,
        ..Document::default()
    }
}
