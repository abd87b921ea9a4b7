//! What the pipeline asks of a knowledge base, wherever that is.

use std::sync::Arc;

use crate::topics::Topics;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entity {
    /// As `Link::resolved` spells it.
    pub id: String,
    pub name: String,
    pub description: String,
    /// Its type in words, as the source gives it: `PER`, `human`, `Soccer club`. May be empty.
    pub kind: String,
    pub is_disambiguation: bool,
    /// How often it is linked to, or a stand-in such as its number of articles.
    pub popularity: u32,
    /// Its other ids, spelt like `id`.
    pub same_as: Vec<String>,
    /// The `names::terms` of its keyphrases and description, with weights that sum to at most 1, sorted by term.
    pub terms: Vec<(u32, f32)>,
    /// The `names::key` of each id that it links to or occurs with, sorted.
    pub related: Vec<u32>,
}

/// An entity that a name may stand for.
#[derive(Clone, Debug)]
pub struct Hit {
    pub entity: Arc<Entity>,
    /// How often the name links to it; 0 where that is not known.
    pub uses: u32,
    /// Whether the name is its main one.
    pub is_title: bool,
    /// How like the entity's name the words are: 1 for the same, less after a search.
    pub likeness: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Matching {
    /// The same by `names::fold`.
    Exact,
    /// The same by `names::stemmed`.
    Stemmed,
    /// A partial, unfinished or misspelt name.
    Search,
}

#[derive(Clone, Copy, Debug)]
pub struct NameQuery<'a> {
    /// As written.
    pub name: &'a str,
    pub matching: Matching,
    /// A BCP 47 tag. It chooses the stemmer, and the language in which entities are named and described.
    pub language: Option<&'a str>,
    pub limit: usize,
}

/// What a source knows of an id.
#[derive(Clone, Debug)]
pub enum Lookup {
    /// The id is the entity's own, or one of its `same_as`.
    Found(Arc<Entity>),
    /// The id is an old or secondary name of this entity.
    Redirected(Arc<Entity>),
    /// The id is of the kind that the source holds, and is not in it.
    Missing,
    /// The source holds no such ids.
    Foreign,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unavailable {
    /// A remote source had nothing cached, and was not to be waited for.
    NotAsked,
    Failed(String),
}

/// Calls may block.
pub trait Source: Send + Sync {
    fn name(&self) -> &str;

    /// The likeliest first.
    fn find(&self, query: &NameQuery) -> Result<Vec<Hit>, Unavailable>;

    /// `id` is as `Link::resolved` spells it.
    fn look_up(&self, id: &str, language: Option<&str>) -> Result<Lookup, Unavailable>;

    /// For a source that asks in batches.
    fn look_up_all(&self, ids: &[&str], language: Option<&str>) -> Result<Vec<Lookup>, Unavailable> {
        ids.iter().map(|id| self.look_up(id, language)).collect()
    }

    /// A remote source is asked only where the others leave doubt, and never to find mentions.
    fn is_remote(&self) -> bool {
        false
    }

    /// Whether some name starts with these folded words, as whole words. Finding mentions stops where none does.
    fn has_name_starting(&self, _folded: &str) -> bool {
        false
    }

    /// The space that was learnt from its entities' terms.
    fn topics(&self) -> Option<&Topics> {
        None
    }
}
