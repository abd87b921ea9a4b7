//! What each gold document adds to the mixes that a core set should keep.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use goldlens_model::{Document, IndexedText};

use super::CoreProperty;

const LENGTH_BANDS: usize = 5;
const AMBIGUITY: [&str; 4] = ["Plain", "Ambiguous", "NIL", "NIL and ambiguous"];
const RARITY: [&str; 3] = ["Once", "2 to 4 times", "5 times or more"];

/// The documents that a core set is chosen from. It keeps a few bytes for each mention, and no text.
#[derive(Default)]
pub struct CoreCandidates {
    documents: Vec<Candidate>,
    labels: Vec<String>,
    /// By the hash of a mention's words in lower case.
    usages: HashMap<u64, Usage>,
}

struct Candidate {
    id: String,
    partition: Option<String>,
    tokens: usize,
    mentions: Vec<Mention>,
}

struct Mention {
    words: u64,
    label: usize,
    is_nil: bool,
}

/// How the gold treats some words.
struct Usage {
    label: usize,
    entity: Option<u64>,
    is_ambiguous: bool,
    uses: u64,
}

/// A class of one property, such as a label.
pub(super) struct Class {
    pub property: CoreProperty,
    pub name: String,
}

/// Everything is in an order that does not depend on that of adding.
pub(super) struct Profiles {
    pub ids: Vec<String>,
    pub classes: Vec<Class>,
    /// For each document, its classes with how many it has of each.
    pub counts: Vec<Vec<(usize, u64)>>,
}

impl CoreCandidates {
    /// Passes over a document that the layer does not cover whole.
    pub fn add(&mut self, document: &Document, layer: &str) {
        let Some(layer) = document.layers.get(layer).filter(|layer| layer.covered.is_none()) else { return };
        let (text, mut mentions) = (IndexedText::new(&document.text), Vec::new());
        for span in &layer.annotation.spans {
            let label = self.labels.iter().position(|label| *label == span.label).unwrap_or_else(|| {
                self.labels.push(span.label.clone());
                self.labels.len() - 1
            });
            let words = hash(text.slice(span.range()).unwrap_or_default().to_lowercase());
            let entity = span.entity().map(hash);
            let usage =
                self.usages.entry(words).or_insert(Usage { label, entity, is_ambiguous: false, uses: 0 });
            usage.entity = usage.entity.or(entity);
            usage.is_ambiguous |= usage.label != label || (entity.is_some() && usage.entity != entity);
            usage.uses += 1;
            mentions.push(Mention {
                words,
                label,
                is_nil: span.link.as_ref().is_some_and(|link| link.is_nil()),
            });
        }
        let (id, partition) = (document.id.clone(), document.partition.clone());
        self.documents.push(Candidate { id, partition, tokens: document.tokens.len(), mentions });
    }

    pub fn documents(&self) -> usize {
        self.documents.len()
    }

    pub(super) fn into_profiles(mut self) -> Profiles {
        self.documents.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        let bands = self.length_bands();
        // A class's property, its place among that property's classes, and its name.
        let classes_of = |document: &Candidate| {
            let band = bands.partition_point(|(longest, _)| *longest < document.tokens);
            let partition = document.partition.as_deref();
            let mut keys = vec![
                (
                    CoreProperty::Partitions,
                    usize::from(partition.is_none()),
                    partition.unwrap_or("No partition"),
                ),
                (CoreProperty::Lengths, band, bands[band].1.as_str()),
            ];
            for mention in &document.mentions {
                let usage = &self.usages[&mention.words];
                let ambiguity = usize::from(usage.is_ambiguous) + 2 * usize::from(mention.is_nil);
                let rarity = usize::from(usage.uses >= 2) + usize::from(usage.uses >= 5);
                keys.push((CoreProperty::Types, 0, &self.labels[mention.label]));
                keys.push((CoreProperty::Ambiguity, ambiguity, AMBIGUITY[ambiguity]));
                keys.push((CoreProperty::Rarity, rarity, RARITY[rarity]));
            }
            keys.sort_unstable();
            let counted = keys.chunk_by(|a, b| a == b);
            counted
                .map(|alike| ((alike[0].0, alike[0].1, alike[0].2.to_owned()), alike.len() as u64))
                .collect::<Vec<_>>()
        };
        let mut numbers = BTreeMap::new();
        numbers.extend(self.documents.iter().flat_map(classes_of).map(|(class, _)| (class, 0)));
        numbers.values_mut().enumerate().for_each(|(position, number)| *number = position);
        let numbered = |document| {
            classes_of(document).into_iter().map(|(class, count)| (numbers[&class], count)).collect()
        };
        Profiles {
            counts: self.documents.iter().map(numbered).collect(),
            classes: numbers.into_keys().map(|(property, _, name)| Class { property, name }).collect(),
            ids: self.documents.into_iter().map(|document| document.id).collect(),
        }
    }

    /// Bands of about equally many documents, each with its greatest length and its name.
    fn length_bands(&self) -> Vec<(usize, String)> {
        let mut lengths: Vec<usize> = self.documents.iter().map(|document| document.tokens).collect();
        lengths.sort_unstable();
        let last_of =
            |band: usize| lengths.get((band * lengths.len()).div_ceil(LENGTH_BANDS).checked_sub(1)?);
        let mut ends: Vec<usize> = (1..=LENGTH_BANDS).filter_map(last_of).copied().collect();
        ends.dedup();
        ends.into_iter().map(|end| (end, format!("Up to {end} tokens"))).collect()
    }
}

fn hash(text: String) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish()
}
