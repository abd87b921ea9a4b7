//! What a remote base has said, as it is cached, and how that becomes what the linker asks for.

use std::collections::BTreeMap;
use std::sync::Arc;

use goldlens_linker::{Entity, Hit, Lookup, Matching, NameQuery, names};
use goldlens_model::Link;
use serde::{Deserialize, Serialize};
use similar::TextDiff;

use crate::services::fault::on_one_line;

pub(super) const NAME_CHARS: usize = 255;
const DESCRIPTION_CHARS: usize = 300;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Record {
    pub id: String,
    pub name: String,
    pub description: String,
    pub kind: String,
    pub is_disambiguation: bool,
    pub popularity: u32,
    pub same_as: Vec<String>,
}

/// One result of a search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Match {
    pub record: Record,
    /// The name by which it was found, such as an alias or a redirect.
    pub by: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Known {
    Found(Record),
    Redirected(Record),
    Missing,
    /// The base cannot say.
    Foreign,
}

/// `None` where a base's words are not a link to an entity.
pub(super) fn entity_id(given: &str) -> Option<String> {
    let resolved = Link::parse(given).ok().filter(|link| !link.is_nil())?.resolved();
    Link::parse(&resolved).is_ok().then_some(resolved)
}

/// The start of someone else's words, on one line.
pub(super) fn one_line(words: &str, most: usize) -> String {
    on_one_line(words).take(most).collect()
}

impl Record {
    pub fn new(id: &str, name: &str, description: &str, kind: &str) -> Option<Record> {
        let (id, name) = (entity_id(id)?, one_line(name, NAME_CHARS));
        Some(Record {
            name: if name.is_empty() { Link::parse(&id).ok()?.short_name() } else { name },
            id,
            description: one_line(description, DESCRIPTION_CHARS),
            kind: one_line(kind, NAME_CHARS),
            ..Record::default()
        })
    }

    fn into_entity(self, language: Option<&str>) -> Arc<Entity> {
        let (words, mut terms) = (names::terms(&self.description, language), BTreeMap::new());
        for word in &words {
            *terms.entry(*word).or_insert(0.0) += 1.0 / (words.len() + 1) as f32;
        }
        let Record { id, name, description, kind, is_disambiguation, popularity, same_as } = self;
        let (terms, related) = (terms.into_iter().collect(), Vec::new());
        Arc::new(Entity {
            id,
            name,
            description,
            kind,
            is_disambiguation,
            popularity,
            same_as,
            terms,
            related,
        })
    }
}

impl Known {
    pub fn record(&self) -> Option<&Record> {
        match self {
            Known::Found(record) | Known::Redirected(record) => Some(record),
            Known::Missing | Known::Foreign => None,
        }
    }

    pub fn record_mut(&mut self) -> Option<&mut Record> {
        match self {
            Known::Found(record) | Known::Redirected(record) => Some(record),
            Known::Missing | Known::Foreign => None,
        }
    }

    pub fn into_lookup(self, language: Option<&str>) -> Lookup {
        match self {
            Known::Found(record) => Lookup::Found(record.into_entity(language)),
            Known::Redirected(record) => Lookup::Redirected(record.into_entity(language)),
            Known::Missing => Lookup::Missing,
            Known::Foreign => Lookup::Foreign,
        }
    }
}

/// One search serves every kind of matching: the stricter kinds take those of its results that fit them.
pub(super) fn hits(matches: Vec<Match>, query: &NameQuery) -> Vec<Hit> {
    let form = |name: &str| match query.matching {
        Matching::Stemmed => names::stemmed(name, query.language),
        Matching::Exact | Matching::Search => names::fold(name),
    };
    let wanted = form(query.name);
    let hits = matches.into_iter().enumerate().filter_map(|(rank, Match { record, by })| {
        let unqualified = record.name.split(" (").next().unwrap_or_default();
        let forms = [record.name.as_str(), unqualified, by.as_str()].map(form);
        let likeness = match query.matching {
            _ if forms.contains(&wanted) => 1.0,
            Matching::Exact | Matching::Stemmed => return None,
            // The base may have matched a name that it does not show, so its own order counts too.
            Matching::Search => {
                let ratios = forms.iter().map(|form| TextDiff::from_chars(form, &wanted).ratio());
                0.9 * ratios.fold(0.5, f32::max) - 0.02 * rank as f32
            }
        };
        Some(Hit {
            is_title: forms[0] == wanted,
            uses: 0,
            likeness,
            entity: record.into_entity(query.language),
        })
    });
    hits.take(query.limit).collect()
}
