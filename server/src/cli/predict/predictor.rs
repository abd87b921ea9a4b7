//! A model of either sort, ready to annotate documents.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use goldlens_learn::{Knowledge, ModelFile};
use goldlens_linker::Source;
use goldlens_model::{Document, DocumentLayer, LayerKind};
use goldlens_workbench::{Recogniser, RunGranularity};

use crate::cli::output::with_download;
use crate::cli::train::aids::Aids;

pub enum Predictor {
    Trained(ModelFile, Knowledge),
    Transformer(Box<Recogniser>),
}

impl Predictor {
    pub fn open(model: &str, mut aids: Aids, bases: &[Arc<dyn Source>]) -> Result<Predictor> {
        if Path::new(model).metadata().map_or(true, |found| found.is_dir()) {
            ensure!(aids.encoder.is_none(), "--encoder is for a model that `goldlens train` has made");
            aids.suit(LayerKind::Entities)?;
            return Ok(Predictor::Transformer(
                with_download(|progress| Recogniser::open(model, progress))?.into(),
            ));
        }
        let file = read_model(model).with_context(|| format!("cannot use {model}"))?;
        let trained = &file.provenance;
        aids.suit(file.model.kind())?;
        ensure!(
            !trained.used_names || !bases.is_empty(),
            "{model} was trained with a knowledge base; give it with --kb"
        );
        ensure!(
            !trained.used_senses || aids.inventory.is_some(),
            "{model} was trained with an inventory; give it with --inventory"
        );
        ensure!(
            trained.encoder.is_some() || aids.encoder.is_none(),
            "{model} was trained without an encoder"
        );
        aids.encoder = aids.encoder.or(trained.encoder.clone());
        let knowledge = aids.knowledge(if trained.used_names { bases.to_vec() } else { Vec::new() })?;
        Ok(Predictor::Trained(file, knowledge))
    }

    pub fn layer(&self) -> (&str, LayerKind) {
        match self {
            Predictor::Trained(file, _) => (&file.layer, file.model.kind()),
            Predictor::Transformer(_) => (LayerKind::Entities.name(), LayerKind::Entities),
        }
    }

    /// Puts `layer` in each document, on every core. With `completes`, only in those that have it.
    pub fn annotate_all(&self, documents: &mut [Document], layer: &str, completes: bool) -> Result<()> {
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(documents.len());
        let waiting = Mutex::new(documents.iter_mut());
        let next = || waiting.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = || {
            std::iter::from_fn(next).try_for_each(|document| {
                self.annotate(document, layer, completes)
                    .with_context(|| format!("cannot annotate \"{}\"", document.id))
            })
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
            workers
                .into_iter()
                .try_for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    fn annotate(&self, document: &mut Document, layer: &str, completes: bool) -> Result<()> {
        goldlens_segmenter::segment(document);
        let given = document.layers.remove(layer).filter(|_| completes);
        let annotation = match self {
            _ if completes && given.is_none() => return Ok(()),
            Predictor::Trained(file, knowledge) => {
                file.annotate(document, given.as_ref().map(|given| &given.annotation), knowledge)?
            }
            Predictor::Transformer(model) => model.recognise(document, RunGranularity::Sentence, &|| true)?,
        };
        document.layers.insert(
            layer.into(),
            DocumentLayer { annotation, covered: given.and_then(|given| given.covered) },
        );
        Ok(())
    }
}

/// A corpus that was given in the model's place is not read to its end.
fn read_model(path: &str) -> Result<ModelFile> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.by_ref().take(16).read_to_end(&mut bytes)?;
    ensure!(
        ModelFile::is_start(&bytes),
        "it is not a model made by `goldlens train`; the model comes before the files"
    );
    file.read_to_end(&mut bytes)?;
    Ok(ModelFile::from_bytes(&bytes)?)
}
