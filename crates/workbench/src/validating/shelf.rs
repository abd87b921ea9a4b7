//! Keeps documents in memory while they are few, and the rest in a temporary file.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Arc;

use goldlens_metrics::validation::DocumentStore;
use goldlens_model::{Annotation, Document, DocumentLayer, Range};

/// In spans, with ten tokens for one. A word's span with its features takes about a kilobyte.
const HELD: usize = 400_000;
/// A delivered document may draw on several, once for each of its layers.
const RECENT: usize = 4;

/// Layers go beside the document, since serde reads their flattened form at half the speed.
type Packed = (Document, Vec<(String, Annotation, Option<Vec<Range>>)>);

#[derive(Default)]
pub(super) struct Shelf {
    held: Vec<Arc<Document>>,
    weight: usize,
    file: Option<File>,
    /// Where each document in the file ends.
    ends: Vec<u64>,
    recent: VecDeque<(usize, Arc<Document>)>,
}

impl Shelf {
    /// For a second copy, of which it holds only a tenth as much in memory.
    pub fn small() -> Shelf {
        Shelf { weight: HELD - HELD / 10, ..Shelf::default() }
    }

    fn file(&mut self) -> io::Result<&mut File> {
        let file = self.file.take().map_or_else(tempfile::tempfile, Ok)?;
        Ok(self.file.insert(file))
    }
}

impl DocumentStore for Shelf {
    fn put(&mut self, mut document: Document) -> io::Result<()> {
        self.weight += document.tokens.len() / 10
            + document.layers.values().map(|layer| layer.annotation.spans.len()).sum::<usize>();
        if self.weight <= HELD {
            return self.held.put(document);
        }
        let layers = std::mem::take(&mut document.layers)
            .into_iter()
            .map(|(name, it)| (name, it.annotation, it.covered));
        let packed: Packed = (document, layers.collect());
        let (bytes, start) = (serde_json::to_vec(&packed)?, self.ends.last().copied().unwrap_or_default());
        self.file()?.seek(SeekFrom::Start(start))?;
        self.file()?.write_all(&bytes)?;
        self.ends.push(start + bytes.len() as u64);
        Ok(())
    }

    fn get(&mut self, number: usize) -> io::Result<Arc<Document>> {
        let Some(at) = number.checked_sub(self.held.len()) else { return self.held.get(number) };
        if let Some((_, document)) = self.recent.iter().find(|(known, _)| *known == number) {
            return Ok(document.clone());
        }
        let start = at.checked_sub(1).map_or(0, |before| self.ends[before]);
        let mut bytes = vec![0; (self.ends[at] - start) as usize];
        self.file()?.seek(SeekFrom::Start(start))?;
        self.file()?.read_exact(&mut bytes)?;
        let (document, layers): Packed = serde_json::from_slice(&bytes)?;
        let layers = layers
            .into_iter()
            .map(|(name, annotation, covered)| (name, DocumentLayer { annotation, covered }));
        let document = Arc::new(Document { layers: layers.collect(), ..document });
        self.recent.truncate(RECENT - 1);
        self.recent.push_front((number, document.clone()));
        Ok(document)
    }
}

#[cfg(test)]
mod tests {
    use goldlens_model::Span;

    use super::*;

    #[test]
    fn a_document_comes_back_from_the_file_as_it_went_in() {
        let document = |number: i32| {
            let annotation = Annotation::of_spans(vec![Span::new(Range::new(0, number), "PER")]);
            let layer = DocumentLayer { annotation, covered: Some(vec![Range::new(0, 9)]) };
            Document {
                id: number.to_string(),
                text: "Ἀθῆναι 🎉.".into(),
                layers: [("entities".into(), layer)].into(),
                ..Document::default()
            }
        };
        let mut shelf = Shelf { weight: HELD - 2, ..Shelf::default() };
        (0..9).for_each(|number| shelf.put(document(number)).unwrap());
        assert_eq!((shelf.held.len(), shelf.ends.len()), (2, 7));
        for number in [8, 0, 2, 3, 4, 5, 8, 5, 1] {
            assert_eq!(*shelf.get(number).unwrap(), document(number as i32));
        }
    }
}
