//! doccano's JSONL, for sequence labelling and for relations.

mod counting;
mod read;
mod write;

use serde_json::Value;

pub use self::read::open;
pub(crate) use self::write::encoder;
use crate::json::{self, Object};

/// Where its versions, and its own examples, keep the spans.
const LISTS: [&str; 5] = ["entities", "label", "labels", "column_label", "annotations"];

pub fn recognises(object: &Object) -> bool {
    let is_span = |item: &Value| match item {
        Value::Array(triple) => triple.len() == 3 && triple[0].is_number() && triple[1].is_number(),
        _ => item.get("start_offset").is_some() || (item["start"].is_number() && item["label"].is_string()),
    };
    LISTS.iter().any(|key| json::first_of(object, key).is_some_and(is_span))
}

/// As a document without spans has, though so has one without classes.
pub fn has_empty_list(object: &Object) -> bool {
    LISTS.iter().any(|key| object.get(*key).and_then(Value::as_array).is_some_and(Vec::is_empty))
}
