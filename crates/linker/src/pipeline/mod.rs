//! From mentions to ranked entities.
//!
//! `mentions` reads what the document says about each name, `candidates` asks the `catalogue` of sources for every
//! form of it, and `context` weighs them against the rest of the document. `ranking` holds these together.

mod acronyms;
mod candidates;
mod casing;
mod catalogue;
mod context;
mod embeddings;
mod evidence;
mod finding;
mod kinds;
mod lexicon;
mod linking;
mod mentions;
mod nearby;
mod nil;
mod phrase;
mod picking;
mod ranking;
mod settings;
mod words;

use std::sync::Arc;

use goldlens_model::{Document, IndexedText, Span};

use crate::topics::Topics;
use crate::{Entity, Source, Unavailable};
pub use embeddings::Embedder;
pub use evidence::{Evidence, Signal};
pub use kinds::coarse_type;
use lexicon::{Lexicon, language_of};
use mentions::Mentions;
pub use nil::NilClusters;
use ranking::{Ranking, Wanted};
pub use settings::{Part, Settings};

#[derive(Clone, Debug)]
pub struct Candidate {
    /// Merged from every source that knows it, under the id of the first.
    pub entity: Arc<Entity>,
    /// How likely it is to be the one, from 0 to 1.
    pub score: f64,
    /// The position of the first source that gave it.
    pub source: usize,
    /// What the score was made from.
    pub evidence: Evidence,
}

/// A result, and the sources (by position) that it had to do without.
#[derive(Clone, Debug, Default)]
pub struct Outcome<T> {
    pub value: T,
    pub unavailable: Vec<(usize, Unavailable)>,
    /// What the embedder said, if it failed and the result was reached without it.
    pub embedding_failure: Option<String>,
}

/// Cheap to make. Its calls block.
#[derive(Clone)]
pub struct Linker {
    sources: Vec<Arc<dyn Source>>,
    settings: Settings,
    weights: Evidence,
    embeddings: Option<Embedder>,
}

impl Linker {
    pub fn new(sources: Vec<Arc<dyn Source>>, settings: Settings) -> Linker {
        Linker { sources, settings, weights: Evidence::WEIGHTS, embeddings: None }
    }

    pub fn with_embedder(self, embedder: Option<Embedder>) -> Linker {
        Linker { embeddings: embedder, ..self }
    }

    /// For fitting them.
    pub fn with_weights(self, weights: Evidence) -> Linker {
        Linker { weights, ..self }
    }

    pub fn sources(&self) -> &[Arc<dyn Source>] {
        &self.sources
    }

    /// Each mention's candidates, the likeliest first. A label is a type, and may be empty. A mention that has a
    /// link is taken as settled for the others' sake. Only the document's text and language are needed; its
    /// morphology gives lemmas where it has any.
    pub fn rank(&self, document: &Document, mentions: &[Span], limit: usize) -> Outcome<Vec<Vec<Candidate>>> {
        let language = language_of(document.language.as_deref(), &document.text);
        let text = IndexedText::new(&document.text);
        let mentions =
            Mentions::new(document, &text, &document.text, mentions, Lexicon::of(language), &self.settings);
        let wanted = if limit > 1 { Wanted::Lists } else { Wanted::All };
        let ranking = Ranking::new(self, &document.text, language, &mentions.distinct, wanted, limit);
        let candidates = |at: &Option<usize>| at.map_or_else(Vec::new, |at| ranking.candidates(at, limit));
        let candidates = mentions.of_span.iter().map(candidates).collect();
        ranking.outcome(candidates)
    }

    /// The richest of the sources' spaces serves for all, since terms are the same in each.
    fn topics(&self) -> Option<&Topics> {
        self.sources.iter().filter_map(|source| source.topics()).max_by_key(|topics| topics.vocabulary())
    }
}
