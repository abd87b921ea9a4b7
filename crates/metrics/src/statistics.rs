//! What a corpus holds, counted one document at a time.

use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use goldlens_model::{Document, DocumentLayer, Range, nests};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CorpusStatistics {
    pub documents: u64,
    pub sentences: u64,
    pub tokens: u64,
    /// Tokens in the ranges that the layer covers.
    pub covered_tokens: u64,
    pub mentions: u64,
    /// Mentions, by label.
    pub labels: BTreeMap<String, u64>,
    /// Mentions linked to an entity. NIL is not among them.
    pub linked: u64,
    pub nil: u64,
    /// Distinct entities among the linked mentions, however their links are spelt.
    pub entities: u64,
    /// Mentions that lie inside another.
    pub nested: u64,
    /// Hashes of the entities. They are not stored, so statistics that were read back cannot be added to.
    #[serde(skip)]
    seen: HashSet<u64>,
}

impl CorpusStatistics {
    pub fn add(&mut self, document: &Document, layer: &str) {
        self.documents += 1;
        self.sentences += document.sentences.len() as u64;
        self.tokens += document.tokens.len() as u64;
        let Some(layer) = document.layers.get(layer) else { return };
        self.covered_tokens += covered_tokens(&document.tokens, layer);
        let spans = &layer.annotation.spans;
        self.mentions += spans.len() as u64;
        self.nested += nests(spans).iter().map(|nest| nest.inner.len() as u64).sum::<u64>();
        for span in spans {
            self.count_label(&span.label, 1);
            match &span.link {
                Some(link) if link.is_nil() => self.nil += 1,
                Some(_) => {
                    let mut hasher = DefaultHasher::new();
                    span.entity().hash(&mut hasher);
                    self.seen.insert(hasher.finish());
                    self.linked += 1;
                }
                None => {}
            }
        }
        self.entities = self.seen.len() as u64;
    }

    /// Adds the statistics of other documents.
    pub fn merge(&mut self, other: &CorpusStatistics) {
        self.documents += other.documents;
        self.sentences += other.sentences;
        self.tokens += other.tokens;
        self.covered_tokens += other.covered_tokens;
        self.mentions += other.mentions;
        self.linked += other.linked;
        self.nil += other.nil;
        self.nested += other.nested;
        other.labels.iter().for_each(|(label, count)| self.count_label(label, *count));
        self.seen.extend(&other.seen);
        self.entities = self.seen.len() as u64;
    }

    fn count_label(&mut self, label: &str, mentions: u64) {
        match self.labels.get_mut(label) {
            Some(count) => *count += mentions,
            None => drop(self.labels.insert(label.to_owned(), mentions)),
        }
    }
}

pub(crate) fn covered_tokens(tokens: &[Range], layer: &DocumentLayer) -> u64 {
    let before = |offset| tokens.partition_point(|token| token.start < offset);
    let within = |range: &Range| before(range.end).saturating_sub(before(range.start));
    layer.covered.as_ref().map_or(tokens.len(), |ranges| ranges.iter().map(within).sum()) as u64
}
