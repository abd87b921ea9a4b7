//! Prodigy's JSONL: a line for each answer, so a document may have many, anywhere in the file.

mod answer;
mod read;
mod write;

pub use self::read::open;
pub(crate) use self::write::encoder;
use crate::json::{self, Object};

pub fn recognises(object: &Object) -> bool {
    let answer = object.get("answer").and_then(|answer| answer.as_str());
    ["_input_hash", "_task_hash", "_view_id"].iter().any(|key| object.contains_key(*key))
        || (matches!(answer, Some("accept" | "reject" | "ignore")) && object.contains_key("spans"))
        || json::first_of(object, "spans")
            .is_some_and(|span| span.get("start").or(span.get("token_start")).is_some())
        || json::first_of(object, "tokens")
            .is_some_and(|token| token.get("start").is_some() && token.get("id").is_some())
}
