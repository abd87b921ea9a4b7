//! The entries of a sense inventory.

use serde::{Deserialize, Serialize};

/// A lemma's senses in one part of speech, in the inventory's order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Entry {
    pub lemma: String,
    /// A tag such as `NOUN`; empty where the inventory gives none.
    #[serde(default)]
    pub pos: String,
    pub senses: Vec<Sense>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Sense {
    /// What an annotation holds, such as a WordNet sense key.
    pub id: String,
    #[serde(default)]
    pub gloss: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<String>,
}

/// Words of a task that the inventory knows, with the entries that they may stand for, the likeliest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SenseOffer {
    /// A token, or several for a phrase.
    pub range: crate::Range,
    /// As in a span.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub morpheme: Option<u16>,
    pub entries: Vec<Entry>,
}
