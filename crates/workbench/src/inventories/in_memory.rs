//! An inventory that is held in memory, for a model to draw on.

use std::collections::BTreeMap;
use std::sync::Arc;

use goldlens_learn::SenseOffers;
use goldlens_model::{Document, Entry, IndexedText, LayerKind, Range, words};

use super::lemmas::{guesses, lookup_key};

/// Offers what an annotator would be offered. `entries` are in the inventory's order.
pub fn senses_of(entries: Vec<Entry>) -> SenseOffers {
    let mut by_key: BTreeMap<String, Vec<Entry>> = BTreeMap::new();
    entries.into_iter().for_each(|entry| by_key.entry(lookup_key(&entry.lemma)).or_default().push(entry));
    Arc::new(move |document: &Document, within: Range| {
        let Some(text) = IndexedText::new(&document.text).slice(within) else { return Vec::new() };
        let from = |offset| document.tokens.partition_point(|token| token.start < offset);
        let tokens = &document.tokens[from(within.start)..from(within.end)];
        let base = document.layers.get(LayerKind::Morphology.name()).map(|layer| &layer.annotation);
        let words = words(&IndexedText::starting_at(text, within.start), tokens, base.as_slice());
        guesses(&words).into_iter().filter_map(|guess| guess.offer(&by_key)).collect()
    })
}
