//! Label Studio's JSON: an array of tasks, each with its data and everyone's annotations.

mod read;
mod results;
mod task;
mod text;
mod write;

use serde_json::Value;

pub use self::read::open;
pub(crate) use self::write::encoder;
use crate::json::Object;

pub fn recognises(object: &Object) -> bool {
    let is_task = object.get("data").is_some_and(Value::is_object) && !object.contains_key("text");
    let is_row = ["annotation_id", "annotator", "lead_time"].iter().all(|key| object.contains_key(*key));
    is_task || is_row || object.values().any(task::is_list_of_regions)
}
