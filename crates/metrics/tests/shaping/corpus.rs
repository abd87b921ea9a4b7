//! Core sets of published corpora. `GOLDLENS_CORPORA` names their folder, and `--nocapture` prints the figures.

use std::path::Path;

use goldlens_formats::{ReadOptions, Reading, Source};
use goldlens_metrics::CoreProperty;
use goldlens_model::{Document, IndexedText, Range};

use crate::trials;

const SEEDS: u32 = 100;
const IN_MEDIA_RES: [&str; 8] =
    ["climate", "eurofilms", "franchises", "general", "news", "politics", "regionaltv", "webmedia"];

/// The annotated documents of one partition. Its tokens are what stands between spaces.
fn load(folder: &Path, partition: &str, files: &[String]) -> Vec<Document> {
    let options = ReadOptions { layer: "entities".into(), annotations: true, ..ReadOptions::default() };
    let sources = files.iter().map(|name| Source::on_disk(name, folder.join(name))).collect();
    let documents = Reading::open(sources, &options).unwrap().map(|record| record.unwrap().document);
    let prepare = |document: Document| {
        let text = IndexedText::new(&document.text);
        let start = |word: &str| text.offset_of_byte(word.as_ptr().addr() - document.text.as_ptr().addr());
        let tokens =
            document.text.split_whitespace().map(|word| Range::of(word).shifted(start(word))).collect();
        Document {
            id: format!("{partition}/{}", document.id),
            partition: Some(partition.into()),
            tokens,
            ..document
        }
    };
    documents.filter(|document| document.layers.contains_key("entities")).map(prepare).collect()
}

fn check(documents: &[Document]) {
    let trials = trials::run(documents, documents.len() / 10, SEEDS);
    let whole = documents.iter().filter(|document| document.layers["entities"].covered.is_none()).count();
    println!("{whole} of {} documents: {trials:.4?}", documents.len());
    let mut aimed_at = trials.distances.iter().filter(|(property, _)| **property != CoreProperty::Rarity);
    assert!(aimed_at.all(|(_, (core, random))| core * 2.0 <= *random), "{trials:?}");
}

#[test]
fn core_sets_of_in_media_res_are_closer_than_random() {
    let Some(folder) = std::env::var_os("GOLDLENS_CORPORA") else { return };
    let partition = |name| {
        let files = [format!("corpora/{name}.csv"), format!("annotations/{name}.tsv")];
        load(&Path::new(&folder).join("in-media-res"), name, &files)
    };
    check(&IN_MEDIA_RES.map(partition).concat());
}

#[test]
fn core_sets_of_n3_are_closer_than_random() {
    let Some(folder) = std::env::var_os("GOLDLENS_CORPORA") else { return };
    let partition = |name| load(Path::new(&folder), name, &[format!("nif-n3/{name}.ttl")]);
    check(&["RSS-500", "News-100"].map(partition).concat());
}
