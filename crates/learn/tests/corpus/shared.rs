//! Loading, training and scoring, for the corpus tests and the benchmark.

use std::path::{Path, PathBuf};

use goldlens_formats::{ReadOptions, read};
use goldlens_learn::{Knowledge, Model, Training};
use goldlens_metrics::measures::{Tallies, score};
use goldlens_model::{Document, LayerKind, Range, Schema};

pub fn corpus(name: &str) -> Option<PathBuf> {
    Some(Path::new(&std::env::var_os("GOLDLENS_CORPORA")?).join(name))
}

/// A file, an archive or a folder's files. `None` when there are no corpora to read.
pub fn load(name: &str) -> Option<Vec<Document>> {
    let path = corpus(name)?;
    let mut paths: Vec<_> =
        path.read_dir().map_or(vec![path], |entries| entries.map(|entry| entry.unwrap().path()).collect());
    paths.sort();
    let records = paths.iter().flat_map(|path| {
        let file = std::fs::File::open(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let options = ReadOptions { annotations: true, ..ReadOptions::default() };
        read(&path.to_string_lossy(), file, &options).unwrap()
    });
    let mut documents: Vec<Document> = records.map(|record| record.unwrap().document).collect();
    documents.iter_mut().for_each(goldlens_segmenter::segment);
    Some(documents)
}

pub fn train(kind: LayerKind, documents: &[Document]) -> Model {
    let knowledge = &Knowledge::default();
    Model::train(kind, &mut Training { documents, knowledge, seed: 1, progress: &mut |_| true }).unwrap()
}

/// The model is shown every layer but its own.
pub fn evaluate(model: &Model, documents: &[Document]) -> Tallies {
    let (schema, mut tallies) = (Schema::of_kind(model.kind()), Tallies::default());
    for document in documents {
        let mut shown = document.clone();
        let Some(key) = shown.layers.remove(model.kind().name()) else { continue };
        let response = model.predict(&shown, Range::of(&shown.text), &Knowledge::default()).unwrap();
        tallies += &score(&schema, &key.annotation, &response);
    }
    tallies
}
