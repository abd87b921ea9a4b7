//! From mentions to ranked entities.

use std::collections::BTreeSet;
use std::sync::Arc;

use goldlens_model::{Annotation, Document, Link, Range, Span};
use serde::{Deserialize, Serialize};

use crate::{Entity, Source, Unavailable};

/// Gives each text a vector of length 1.
pub type Embedder = Arc<dyn Fn(&[&str]) -> Result<Vec<Vec<f32>>, String> + Send + Sync>;

/// What can be switched off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    LongestMention,
    Acronyms,
    Gazetteers,
    CaseRepair,
    Search,
    Lemmas,
    Stems,
    Prior,
    Type,
    Topics,
    Keyphrases,
    Cohesion,
    Embeddings,
    NilClusters,
}

impl Part {
    pub const ALL: &[Part] = &[];

    /// As in JSON and on the command line.
    pub fn name(self) -> &'static str {
        ""
    }

    /// A line for people.
    pub fn description(self) -> &'static str {
        ""
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub off: BTreeSet<Part>,
    /// A mention whose first candidate is less likely than this is NIL.
    pub nil_threshold: f64,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { off: BTreeSet::new(), nil_threshold: 0.5 }
    }
}

#[derive(Clone, Debug)]
pub struct Candidate {
    /// Merged from every source that knows it, under the id of the first.
    pub entity: Arc<Entity>,
    /// How likely it is to be the one, from 0 to 1.
    pub score: f64,
    /// The position of the first source that gave it.
    pub source: usize,
}

/// A result, and the sources (by position) that it had to do without.
#[derive(Clone, Debug, Default)]
pub struct Outcome<T> {
    pub value: T,
    pub unavailable: Vec<(usize, Unavailable)>,
}

/// Cheap to make. Its calls block.
#[derive(Clone)]
pub struct Linker {
    sources: Vec<Arc<dyn Source>>,
    settings: Settings,
    embedder: Option<Embedder>,
}

impl Linker {
    pub fn new(sources: Vec<Arc<dyn Source>>, settings: Settings) -> Linker {
        Linker { sources, settings, embedder: None }
    }

    pub fn with_embedder(self, embedder: Option<Embedder>) -> Linker {
        Linker { embedder, ..self }
    }

    pub fn sources(&self) -> &[Arc<dyn Source>] {
        &self.sources
    }

    /// Each mention's candidates, the likeliest first. A label is a type, and may be empty. A mention that has a
    /// link is taken as settled for the others' sake. Only the document's text and language are needed; its
    /// morphology gives lemmas where it has any.
    pub fn rank(
        &self,
        _document: &Document,
        mentions: &[Span],
        _limit: usize,
    ) -> Outcome<Vec<Vec<Candidate>>> {
        Outcome { value: vec![Vec::new(); mentions.len()], unavailable: Vec::new() }
    }

    /// For the picker: the candidates of one of the mentions, whatever link it has, or with `typed` those of that
    /// search in the mention's place. A typed id or address gives its entity.
    pub fn pick(
        &self,
        _document: &Document,
        _mentions: &[Span],
        _mention: usize,
        _typed: &str,
        _limit: usize,
    ) -> Outcome<Vec<Candidate>> {
        Outcome::default()
    }

    /// Gives each span that has no link its entity or NIL, and a confidence. `clusters` carries over between the
    /// documents of one job.
    pub fn link(
        &self,
        _document: &Document,
        _annotation: &mut Annotation,
        _clusters: &mut NilClusters,
    ) -> Outcome<()> {
        Outcome::default()
    }

    /// Finds the names that the local sources know, without overlap and unlinked. The label is the likeliest
    /// entity's coarse type (`PER`, `ORG`, `LOC`, `WORK`, `EVENT`), or `OTHER`.
    pub fn find_mentions(&self, _document: &Document, _within: Range) -> Vec<Span> {
        Vec::new()
    }
}

/// Gathers the mentions of each unknown entity under one `NIL:<cluster>`.
#[derive(Clone, Debug, Default)]
pub struct NilClusters {}

impl NilClusters {
    /// Tells it of a cluster that exists already, such as one in the gold.
    pub fn know(&mut self, _cluster: &Link, _name: &str, _label: &str) {}
}
