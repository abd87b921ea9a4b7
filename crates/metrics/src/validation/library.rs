//! The gold or a silver set, from which each delivered document is given what coincides with it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::sync::Arc;

use goldlens_model::{Document, DocumentLayer, IndexedText};

use super::carrying::{carry, join};
use super::delivered::{digest, letters};
use crate::scoring::{Aligned, align_texts};

/// In bytes. A shorter sentence may recur by chance, so it is taken only from its own document or in its turn.
const TELLING: usize = 16;

/// Whatever has an opinion on delivered documents: stored annotations, or a model.
pub trait Annotator {
    /// In the document's offsets, covering what it has an opinion on. Documents come in the delivery's order.
    fn annotate(&mut self, document: &Document, layer: &str) -> io::Result<Option<DocumentLayer>>;

    /// If so it knows the gold by heart, and is never measured on text that has gold.
    fn has_learnt_gold(&self) -> bool {
        false
    }
}

/// Holds documents under their number from 0, in memory or elsewhere.
pub trait DocumentStore {
    fn put(&mut self, document: Document) -> io::Result<()>;
    fn get(&mut self, number: usize) -> io::Result<Arc<Document>>;
}

impl DocumentStore for Vec<Arc<Document>> {
    fn put(&mut self, document: Document) -> io::Result<()> {
        self.push(Arc::new(document));
        Ok(())
    }

    fn get(&mut self, number: usize) -> io::Result<Arc<Document>> {
        Ok(self[number].clone())
    }
}

pub struct Library<S> {
    store: S,
    /// The digest of each document's id.
    ids: Vec<u64>,
    layers: BTreeMap<String, Catalogue>,
}

/// A document's number, and a sentence's in it.
type Position = (usize, usize);

#[derive(Default)]
struct Catalogue {
    by_id: HashMap<u64, usize>,
    by_text: HashMap<u64, Vec<usize>>,
    by_sentence: HashMap<u64, Vec<Position>>,
    /// So that a sentence which the delivery repeats counts once.
    used: HashSet<Position>,
    latest: Option<Position>,
}

fn sentence_keys(document: &Document) -> Vec<(u64, usize)> {
    let text = IndexedText::new(&document.text);
    let all = document.sentences.iter().map(|range| letters(text.slice(*range).unwrap_or_default()));
    all.map(|letters| (digest(&letters), letters.len())).collect()
}

impl<S: DocumentStore> Library<S> {
    pub fn new(store: S) -> Library<S> {
        Library { store, ids: Vec::new(), layers: BTreeMap::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.layers.is_empty()
    }

    /// It must have its sentences.
    pub fn add(&mut self, mut document: Document) -> io::Result<()> {
        let (number, id, text) = (self.ids.len(), digest(&document.id), digest(letters(&document.text)));
        let sentences = sentence_keys(&document);
        for name in document.layers.keys() {
            let catalogue = self.layers.entry(name.clone()).or_default();
            catalogue.by_id.entry(id).or_insert(number);
            catalogue.by_text.entry(text).or_default().push(number);
            for (at, (key, _)) in sentences.iter().enumerate() {
                catalogue.by_sentence.entry(*key).or_default().push((number, at));
            }
        }
        (document.kept, document.versions, document.meta) = Default::default();
        self.ids.push(id);
        self.store.put(document)
    }
}

impl<S: DocumentStore> Annotator for Library<S> {
    fn annotate(&mut self, document: &Document, name: &str) -> io::Result<Option<DocumentLayer>> {
        let Some(catalogue) = self.layers.get_mut(name) else { return Ok(None) };
        let (id, text) = (digest(&document.id), digest(letters(&document.text)));
        let namesake = catalogue.by_id.get(&id).copied();
        let twins = catalogue.by_text.get(&text).map_or(&[][..], Vec::as_slice);
        let next = catalogue.latest.map_or(0, |(number, _)| number + 1);
        let twin = in_turn(twins, &next).find(|number| !catalogue.used.contains(&(**number, 0))).copied();
        let whole = namesake.filter(|number| twins.binary_search(number).is_ok()).or(twin).or(namesake);
        if let Some(number) = whole {
            let source = self.store.get(number)?;
            let mut layer = source.layers[name].clone();
            // Two short texts can pass for respellings of each other, where ids only count.
            let is_same =
                |how| !matches!(how, Aligned::Spelling(words) if 3 * words > document.tokens.len() as u64);
            if align_texts(document, &source, &mut layer).is_ok_and(is_same) {
                catalogue.used.extend((0..source.sentences.len()).map(|at| (number, at)));
                catalogue.latest = Some((number, source.sentences.len().saturating_sub(1)));
                return Ok(Some(layer));
            }
        }

        let mut matches: BTreeMap<usize, Vec<[usize; 2]>> = BTreeMap::new();
        for (own, (key, length)) in sentence_keys(document).into_iter().enumerate() {
            if let Some((number, at)) = catalogue.take(key, length, namesake) {
                matches.entry(number).or_default().push([at, own]);
            }
        }
        let (mut parts, text) = (Vec::new(), IndexedText::new(&document.text));
        for (number, sentences) in matches {
            let source = self.store.get(number)?;
            let pairs = sentences.iter().map(|[at, own]| [source.sentences[*at], document.sentences[*own]]);
            parts.push(carry(
                &source.layers[name],
                [&IndexedText::new(&source.text), &text],
                pairs.collect(),
            ));
        }
        Ok(join(parts, &text))
    }
}

impl Catalogue {
    fn take(&mut self, key: u64, length: usize, namesake: Option<usize>) -> Option<Position> {
        let places = self.by_sentence.get(&key)?;
        let successors = self.latest.into_iter().flat_map(|(number, at)| [(number, at + 1), (number + 1, 0)]);
        let successors = successors.filter(|place| places.binary_search(place).is_ok());
        let start = (namesake.unwrap_or_default(), 0);
        let own = in_turn(places, &start).filter(|(number, _)| Some(*number) == namesake);
        let any = in_turn(places, &self.latest.unwrap_or_default()).filter(|_| length >= TELLING);
        let mut candidates =
            successors.filter(|place| place.1 > 0 || length >= TELLING).chain(own.chain(any).copied());
        let found = candidates.find(|place| !self.used.contains(place))?;
        self.used.insert(found);
        self.latest = Some(found);
        Some(found)
    }
}

/// A few of the sorted items, from `start` on and then from the first. A text may recur a million times.
fn in_turn<'a, T: Ord>(items: &'a [T], start: &T) -> impl Iterator<Item = &'a T> + use<'a, T> {
    let (before, after) = items.split_at(items.partition_point(|item| item < start));
    after.iter().chain(before).take(64)
}
