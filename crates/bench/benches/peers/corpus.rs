//! The texts of In Media Res, repeated, and the spans that everyone marks in them. A unit is known by its
//! number, with which its text ends.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde_json::json;

pub const LABELS: [&str; 4] = ["PER", "ORG", "LOC", "WORK"];

pub struct Corpus {
    documents: Arc<[Document]>,
    pub units: usize,
}

struct Document {
    text: String,
    spans: Vec<Span>,
}

/// Its offsets count code points.
pub struct Span {
    pub start: usize,
    pub end: usize,
    pub words: String,
    pub label: &'static str,
}

impl Corpus {
    /// Leaves out the one text that has fewer than four words.
    pub fn read(corpora: &Path) -> Result<Corpus> {
        let folder = corpora.join("in-media-res/corpora");
        let entries = folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))?;
        let mut files: Vec<_> = entries.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
        files.sort();
        let mut documents = Vec::new();
        for file in files {
            let table = std::fs::read_to_string(file)?;
            let texts = table.lines().skip(1).filter_map(|row| row.split('|').nth(2));
            documents.extend(texts.map(|text| Document::new(text.trim().into())));
        }
        documents.retain(|document| document.spans.len() == LABELS.len());
        ensure!(!documents.is_empty(), "{} holds no texts", folder.display());
        Ok(Corpus { units: documents.len(), documents: documents.into() })
    }

    pub fn repeated(&self, units: usize) -> Corpus {
        Corpus { documents: self.documents.clone(), units }
    }

    pub fn each_after(&self, opening: &str) -> Corpus {
        let documents =
            self.documents.iter().map(|document| Document::new(format!("{opening}{}", document.text)));
        Corpus { documents: documents.collect(), units: self.units }
    }

    pub fn text(&self, number: usize) -> String {
        format!("{} #{number}", self.document(number).text)
    }

    /// The first four words, with one label each.
    pub fn spans(&self, number: usize) -> &[Span] {
        &self.document(number).spans
    }

    /// A JSON object for each unit, with its number under `id_key`, and `separator` between them.
    pub fn objects(&self, id_key: &str, separator: &str) -> String {
        let object = |number| format!(r#"{{"{id_key}":"{number}","text":{}}}"#, json!(self.text(number)));
        (0..self.units).map(object).collect::<Vec<_>>().join(separator)
    }

    fn document(&self, number: usize) -> &Document {
        &self.documents[number % self.documents.len()]
    }
}

impl Document {
    fn new(text: String) -> Document {
        let pieces = text.split(|character: char| !character.is_alphanumeric());
        let placed = pieces.scan(0, |next, word| {
            let (start, end) = (*next, *next + word.chars().count());
            *next = end + 1;
            Some((start, end, word))
        });
        let spans = placed
            .filter(|(.., word)| !word.is_empty())
            .zip(LABELS)
            .map(|((start, end, word), label)| Span { start, end, words: word.into(), label })
            .collect();
        Document { text, spans }
    }
}

pub fn number_of(text: &str) -> Result<usize> {
    let number = text.rsplit_once('#').and_then(|(_, number)| number.parse().ok());
    number.with_context(|| format!("not a text of the corpus: {text:?}"))
}
