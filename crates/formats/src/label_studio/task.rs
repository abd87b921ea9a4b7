//! A task as the full export has it, and as the rows of JSON-MIN add up to.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::Fault;
use crate::json::{self, Object, Piece};

/// What JSON-MIN says about an annotation, beside the task's data.
const BOOKKEEPING: [&str; 5] = ["annotation_id", "created_at", "updated_at", "lead_time", "agreement"];

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a task such as {\"data\":{\"text\":\"…\"}}")]
pub struct Task {
    pub id: Value,
    pub data: Value,
    pub meta: Value,
    #[serde(alias = "completions")]
    pub annotations: Option<Vec<Work<Vec<Item>>>>,
    /// Some exports list only their ids.
    pub predictions: Option<Vec<Value>>,
    pub drafts: Option<Vec<IgnoredAny>>,
}

/// An annotation or a prediction.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an annotation such as {\"result\":[…]}")]
pub struct Work<Items: Default> {
    pub result: Option<Items>,
    pub completed_by: Value,
    /// The name that Goldlens writes, since Label Studio refuses a `completed_by` that it does not know.
    pub annotator: Value,
    pub updated_at: Value,
    #[serde(alias = "skipped")]
    pub was_cancelled: Option<bool>,
    pub ground_truth: Option<bool>,
}

/// A region, a value that belongs to one, a relation, or an answer about the whole text.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "a result such as {\"type\":\"labels\",\"value\":{…}}")]
pub struct Item {
    pub id: Value,
    pub r#type: String,
    pub from_name: String,
    pub to_name: String,
    pub value: Content,
    pub meta: Value,
    pub from_id: Value,
    pub to_id: Value,
    pub direction: Value,
    pub labels: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a value such as {\"start\":0,\"end\":4,\"labels\":[\"LOC\"]}")]
pub struct Content {
    pub start: Value,
    pub end: Value,
    /// A region's words, or the lines of a text area.
    pub text: Value,
    pub labels: Value,
    pub choices: Value,
    pub taxonomy: Value,
    #[serde(alias = "rating")]
    pub number: Value,
}

impl<Items: Default> Work<Items> {
    pub fn counts(&self) -> bool {
        self.was_cancelled != Some(true)
    }

    pub fn person(&self) -> Option<String> {
        let by = &self.completed_by;
        [&self.annotator, &by["email"], &by["id"], by].into_iter().find_map(|name| json::name(name.clone()))
    }
}

pub fn is_list_of_regions(value: &Value) -> bool {
    value[0]["labels"].is_array() && value[0].get("start").is_some()
}

impl Task {
    /// Its `data` is an object.
    pub fn of(pieces: &[Piece]) -> Result<Task, Fault> {
        if let [only] = pieces {
            let task = only.parse::<Task>()?;
            if task.data.is_object() {
                return Ok(task);
            }
        }
        let mut task = Task::default();
        for piece in pieces {
            task.add_row(piece.parse()?)
                .map_err(|error| piece.lost(format!("{error}; export the project as JSON")))?;
        }
        Ok(task)
    }

    fn add_row(&mut self, mut row: Object) -> serde_json::Result<()> {
        self.id = row.remove("id").unwrap_or_default();
        let completed_by = row.remove("annotator").unwrap_or_default();
        let updated_at = row.get("updated_at").cloned().unwrap_or_default();
        row.retain(|key, _| !BOOKKEEPING.contains(&key.as_str()));
        let lists: Vec<String> =
            row.iter().filter(|(_, value)| is_list_of_regions(value)).map(|(key, _)| key.clone()).collect();
        let mut result = Vec::new();
        for list in lists.iter().filter_map(|key| row.remove(key)) {
            let regions = serde_json::from_value::<Vec<Content>>(list)?.into_iter();
            result.extend(regions.map(|value| Item { r#type: "labels".into(), value, ..Item::default() }));
        }
        if !result.is_empty() || json::name(completed_by.clone()).is_some_and(|name| !name.is_empty()) {
            let work = Work { result: Some(result), completed_by, updated_at, ..Work::default() };
            self.annotations.get_or_insert_default().push(work);
        }
        self.data = row.into();
        Ok(())
    }

    /// Those that have results.
    pub fn take_predictions(&mut self) -> serde_json::Result<Vec<(Value, Work<Vec<Item>>)>> {
        let whole = self.predictions.take().into_iter().flatten().filter(Value::is_object);
        whole.map(|given| Ok((given["model_version"].clone(), serde_json::from_value(given)?))).collect()
    }
}
