//! The Greek corpus elNER-18 (Bartziokas, Mavropoulos and Kotropoulos, 2020), for the test and the benchmark.

use goldlens_formats::{ReadOptions, read};
use goldlens_learn::{Knowledge, Model};
use goldlens_model::{Document, Range, Span};

pub const ARCHIVE: &str = "ner-elner/elNER18/IOB2.tar.gz";

/// The training set and the test set, with a document for each sentence.
pub fn load() -> Option<[Vec<Document>; 2]> {
    let path = crate::shared::corpus(ARCHIVE)?;
    let file = std::fs::File::open(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let options = ReadOptions { layer: "entities".into(), annotations: true, ..ReadOptions::default() };
    let mut sets = [Vec::new(), Vec::new()];
    for record in read(ARCHIVE, file, &options).unwrap().map(Result::unwrap) {
        if let Some(set) =
            ["train_elNER18", "test_elNER18"].iter().position(|name| record.file.contains(name))
        {
            sets[set].push(record.document);
        }
    }
    assert_eq!(sets.each_ref().map(Vec::len), [17_132, 2116]);
    Some(sets)
}

pub fn tag(model: &Model, documents: &[Document]) -> Vec<Vec<Span>> {
    let tag = |document: &Document| model.predict(document, Range::of(&document.text), &Knowledge::default());
    documents.iter().map(|document| tag(document).unwrap().spans).collect()
}

/// Each mention's confidence, and whether the gold has it with the same range and label.
pub fn outcomes(documents: &[Document], found: &[Vec<Span>]) -> Vec<(f64, bool)> {
    let of_documents = documents.iter().zip(found).flat_map(|(document, spans)| {
        spans.iter().map(|span| {
            let is_right = gold(document).iter().any(|key| key.is_at(span) && key.label == span.label);
            (span.confidence.unwrap().into(), is_right)
        })
    });
    of_documents.collect()
}

/// In per cent.
pub fn f1(documents: &[Document], outcomes: &[(f64, bool)]) -> f64 {
    let keys: usize = documents.iter().map(|document| gold(document).len()).sum();
    200.0 * outcomes.iter().filter(|(_, is_right)| *is_right).count() as f64 / (keys + outcomes.len()) as f64
}

fn gold(document: &Document) -> &[Span] {
    &document.layers["entities"].annotation.spans
}
