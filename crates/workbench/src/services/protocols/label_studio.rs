//! A Label Studio ML backend: it is set up with a labelling configuration, and then predicts one task at a time.

use goldlens_formats::Format;
use goldlens_model::Annotation;
use serde_json::{Value, json};
use url::Url;

use super::{Call, Dialogue, Prompt, annotation_of, records};
use crate::services::labels::label_for;

/// A backend keeps each project's settings, and may serve a real Label Studio too, whose projects count from 1.
const FIRST_PROJECT: i64 = 1_000_000;

pub fn setup(dialogue: &Dialogue, url: &Url) -> Call {
    let value = |given: &String| serde_json::from_str(given).unwrap_or_else(|_| Value::from(given.as_str()));
    let extra: Value = dialogue.parameters.iter().map(|(name, given)| (name.clone(), value(given))).collect();
    let mut body = json!({ "project": project(dialogue), "schema": configuration(dialogue) });
    if !dialogue.parameters.is_empty() {
        body["extra_params"] = extra.to_string().into();
    }
    post(url, "setup", &body)
}

pub fn call(dialogue: &Dialogue, url: &Url, prompt: &Prompt) -> Call {
    let body = json!({
        "tasks": [{ "id": rand::random::<u32>() >> 1, "data": { "text": prompt.text } }],
        "project": project(dialogue),
        "label_config": configuration(dialogue),
        "params": { "context": null, "login": null, "password": null },
    });
    post(url, "predict", &body)
}

/// The address is the backend's own, as Label Studio takes it, or that of its `predict`.
fn post(url: &Url, action: &str, body: &Value) -> Call {
    let (mut below, path) = (url.clone(), url.path().trim_end_matches('/'));
    below.set_path(&format!("{}/{action}", path.strip_suffix("/predict").unwrap_or(path)));
    Call::post(below, "application/json", "application/json", body.to_string())
}

fn project(dialogue: &Dialogue) -> String {
    format!("{}.0", FIRST_PROJECT + dialogue.number)
}

fn configuration(dialogue: &Dialogue) -> String {
    let escaped = |name: &str| name.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
    let labels: String =
        dialogue.labels.iter().map(|name| format!("<Label value=\"{}\"/>", escaped(name))).collect();
    format!(
        "<View><Labels name=\"label\" toName=\"text\">{labels}</Labels><Text name=\"text\" value=\"$text\"/></View>"
    )
}

pub fn read(dialogue: &Dialogue, prompt: &Prompt, reply: &str) -> Result<Annotation, String> {
    let reply = super::json(reply)?;
    let wrong = |what: &str| format!("The reply is not a Label Studio backend's: {what}.");
    let predictions = match reply["results"].as_array().map(Vec::as_slice) {
        None => return Err(wrong("it has no list of results")),
        Some([Value::Array(several)]) => several.as_slice(),
        Some(one @ ([] | [_])) => one,
        Some(more) => return Err(wrong(&format!("it has {} results for one task", more.len()))),
    };
    // The first of those that score highest.
    let score = |prediction: &Value| prediction["score"].as_f64().unwrap_or(f64::MIN);
    let Some(best) = predictions.iter().rev().max_by(|a, b| score(a).total_cmp(&score(b))) else {
        return Ok(Annotation::default());
    };
    let result = best["result"].as_array().ok_or_else(|| wrong("a prediction has no result"))?;
    if result.is_empty() {
        return Ok(Annotation::default());
    }
    let task = json!([{ "id": 1, "data": { "text": prompt.text }, "annotations": [{ "result": result }] }]);
    let record = records(Format::LabelStudio, &task.to_string()).map_err(|fault| wrong(&fault))?.pop();
    let mut annotation = record.map(annotation_of).transpose()?.unwrap_or_default();
    if annotation.spans.is_empty() {
        return Err("The reply marks no part of the text; the backend must predict Labels for a Text.".into());
    }
    for span in &mut annotation.spans {
        span.label = label_for(&[&span.label], &dialogue.labels);
    }
    Ok(annotation)
}
