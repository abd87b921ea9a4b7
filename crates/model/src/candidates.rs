//! What the link picker asks, and is told.

use serde::{Deserialize, Serialize};

use crate::{Link, Offset, Span};

/// Offsets count from the task's `text`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LinkQuery {
    pub start: Offset,
    pub end: Offset,
    #[serde(default)]
    pub label: String,
    /// A name to search for instead of the mention's words, or an id or address to resolve.
    #[serde(default)]
    pub typed: String,
    /// The asker's other mentions, which help to rank.
    #[serde(default)]
    pub spans: Vec<Span>,
    /// Also ask the remote knowledge bases, which may take a few seconds.
    #[serde(default)]
    pub remote: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LinkOffers {
    /// The likeliest first.
    pub entities: Vec<LinkOffer>,
    /// The gold's NIL clusters that the words may belong to.
    pub nil_clusters: Vec<LinkOffer>,
    /// Whether asking again with `remote` may give more.
    pub more: bool,
    /// The names of the knowledge bases that did not answer.
    pub unavailable: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LinkOffer {
    pub link: Link,
    pub name: String,
    pub description: String,
    /// Its type, in words; may be empty.
    #[serde(rename = "type")]
    pub kind: String,
    /// The knowledge base that knows it.
    pub source: String,
    /// How often the gold links these words to it.
    pub uses: u32,
}
