//! Context and cohesion by sentence embeddings. They are dear, so only mentions in doubt get them.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::candidates::Proposals;
use super::catalogue::Entry;
use super::context::Anchors;
use super::evidence::Signal;
use super::mentions::Mention;
use super::words::around;
use crate::topics::{add, cosine};

/// A candidate is compared if it has at least this share of the first one's score.
const RIVAL: f32 = 0.2;
const RIVALS: usize = 4;
/// How many of the passage's surest entities stand for it.
const ANCHORS: usize = 6;
const CONTEXT_BYTES: usize = 120;
const DESCRIPTION_CHARS: usize = 200;
const CACHED: usize = 50_000;

type Model = dyn Fn(&[&str]) -> Result<Vec<Vec<f32>>, String> + Send + Sync;

/// A sentence-embedding model. Its clones remember entities' vectors together.
#[derive(Clone)]
pub struct Embedder {
    model: Arc<Model>,
    cache: Arc<Mutex<FxHashMap<String, Arc<[f32]>>>>,
}

impl Embedder {
    /// `model` gives each text a vector of length 1.
    pub fn new(model: impl Fn(&[&str]) -> Result<Vec<Vec<f32>>, String> + Send + Sync + 'static) -> Embedder {
        Embedder { model: Arc::new(model), cache: Arc::default() }
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, String> {
        let vectors = if texts.is_empty() { Vec::new() } else { (self.model)(texts)? };
        if vectors.len() == texts.len() { Ok(vectors) } else { Err("the model left texts out".into()) }
    }

    fn of_entries(
        &self,
        entries: &[Entry],
        wanted: FxHashSet<usize>,
    ) -> Result<FxHashMap<usize, Arc<[f32]>>, String> {
        let cache = || self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut vectors, mut missing) = (FxHashMap::default(), Vec::new());
        for at in wanted {
            let entity = &entries[at].entity;
            let about: String = entity.description.chars().take(DESCRIPTION_CHARS).collect();
            let text =
                if about.is_empty() { entity.name.clone() } else { format!("{}: {about}", entity.name) };
            match cache().get(&text) {
                Some(vector) => _ = vectors.insert(at, vector.clone()),
                None => missing.push((at, text)),
            }
        }
        let new = self.embed(&missing.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>())?;
        let mut cache = cache();
        if cache.len() > CACHED {
            cache.clear();
        }
        for ((at, text), vector) in missing.into_iter().zip(new) {
            vectors.insert(at, cache.entry(text).or_insert(vector.into()).clone());
        }
        Ok(vectors)
    }

    /// The slices are those of one passage.
    pub(super) fn weigh(
        &self,
        text: &str,
        entries: &[Entry],
        mentions: &[Mention],
        anchors: &[Anchors],
        proposals: &mut [Proposals],
    ) -> Result<(), String> {
        let rivals = |all: &Proposals| {
            let least = RIVAL * all.best_score().max(RIVAL);
            all.list.iter().take(RIVALS).take_while(|proposal| proposal.score >= least).count()
        };
        let doubts: Vec<usize> = (0..mentions.len()).filter(|&at| rivals(&proposals[at]) > 1).collect();
        if doubts.is_empty() {
            return Ok(());
        }
        let sure = (0..mentions.len()).filter(|at| doubts.binary_search(at).is_err());
        let mut sure: Anchors = sure.filter_map(|at| anchors[at].first().copied()).collect();
        sure.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut seen = FxHashSet::default();
        let sure: Vec<usize> =
            sure.iter().map(|anchor| anchor.0).filter(|&entry| seen.insert(entry)).take(ANCHORS).collect();

        let compared = doubts.iter().flat_map(|&at| &proposals[at].list[..rivals(&proposals[at])]);
        let vectors = self
            .of_entries(entries, compared.map(|rival| rival.entry).chain(sure.iter().copied()).collect())?;
        let contexts: Vec<&str> = doubts
            .iter()
            .map(|&at| around(text, mentions[at].place.start..mentions[at].place.start, CONTEXT_BYTES))
            .collect();
        for (&at, context) in doubts.iter().zip(self.embed(&contexts)?) {
            let mut others = vec![0.0; context.len()];
            sure.iter().for_each(|entry| add(&mut others, &vectors[entry], 1.0));
            let count = rivals(&proposals[at]);
            for (signal, target) in [(Signal::EmbeddedContext, &context), (Signal::EmbeddedCohesion, &others)]
            {
                let list = &mut proposals[at].list;
                let likeness: Vec<f32> =
                    list[..count].iter().map(|rival| cosine(target, &vectors[&rival.entry])).collect();
                // Only differences count, so that scores mean the same with any model, and without one.
                let mean = likeness.iter().sum::<f32>() / count as f32;
                list.iter_mut()
                    .zip(likeness)
                    .for_each(|(rival, likeness)| rival.evidence[signal] = likeness - mean);
            }
        }
        Ok(())
    }
}
