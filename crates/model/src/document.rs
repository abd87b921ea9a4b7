//! A document with its layers, as files hold it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Annotation, Range};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    #[serde(default)]
    pub id: String,
    pub text: String,
    /// A BCP 47 tag.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partition: Option<String>,
    #[serde(default)]
    pub meta: serde_json::Map<String, serde_json::Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sets: Vec<String>,
    /// Shared by all layers. Empty when the text has not been segmented.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sentences: Vec<Range>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tokens: Vec<Range>,
    /// A layer that is absent was not annotated, which differs from one with nothing in it.
    #[serde(default)]
    pub layers: BTreeMap<String, DocumentLayer>,
    /// Several people's own annotations, by person and then by layer.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub versions: BTreeMap<String, BTreeMap<String, DocumentLayer>>,
    /// By format, what its file held that no layer does, so that the file can be written again as it was.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub kept: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DocumentLayer {
    #[serde(flatten)]
    pub annotation: Annotation,
    /// The ranges that were annotated, in order. `None` is the whole text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub covered: Option<Vec<Range>>,
}
