//! The Reconciliation API, versions 0.1 and 0.2.

use serde_json::{Value, json};

use super::{Complaint, Endpoint, RESULTS, Reading, WRONG_SHAPE, parsed, required_list, text};
use crate::remote_bases::records::{Match, Record, entity_id};
use crate::services::transport::Call;

const ID: &str = "{{id}}";

pub fn manifest_call(endpoint: &Endpoint) -> Call {
    Call::get(endpoint.url.clone(), &[])
}

/// The pattern that makes a link of an id. It is empty where the manifest gives none.
pub fn link_pattern(manifest: &str) -> Reading<String> {
    let manifest: Value = parsed(manifest)?;
    manifest["name"].as_str().ok_or(WRONG_SHAPE)?;
    // Many services name a space that is no prefix of their ids.
    let space =
        Some(text(&manifest["identifierSpace"])).filter(|space| space.ends_with(['/', '#', ':', '=']));
    let patterns =
        [space.map(|space| format!("{space}{ID}")), manifest["view"]["url"].as_str().map(String::from)];
    let is_usable =
        |pattern: &String| pattern.matches(ID).count() == 1 && entity_id(&pattern.replace(ID, "1")).is_some();
    Ok(patterns.into_iter().flatten().find(is_usable).unwrap_or_default())
}

/// One query, which is within any `batchSize`.
pub fn search_call(endpoint: &Endpoint, name: &str, entity_type: &str) -> Call {
    let mut query = json!({ "query": name, "limit": RESULTS });
    if !entity_type.is_empty() {
        query["type"] = entity_type.into();
    }
    Call::form(endpoint.url.clone(), &[("queries", json!({ "q0": query }).to_string().as_str())])
}

pub fn search(reply: &str, link_pattern: &str) -> Reading<Vec<Match>> {
    let reply: Value = parsed(reply)?;
    let mut candidates: Vec<&Value> = required_list(&reply["q0"]["result"])?.iter().collect();
    let score = |candidate: &Value| candidate["score"].as_f64().unwrap_or(0.0);
    candidates.sort_by(|one, other| score(other).total_cmp(&score(one)));
    let found = candidates.iter().filter_map(|candidate| {
        let id = match &candidate["id"] {
            Value::Number(number) => number.to_string(),
            id => Some(text(id).trim()).filter(|id| !id.is_empty())?.to_owned(),
        };
        let is_whole = id.contains("://") || link_pattern.is_empty() && id.contains(':');
        let link = if is_whole { id } else { link_pattern.replace(ID, &id) };
        let kind = &candidate["type"][0];
        let kind = kind["name"].as_str().unwrap_or(text(kind));
        let record = Record::new(&link, text(&candidate["name"]), text(&candidate["description"]), kind)?;
        Some(Match { by: record.name.clone(), record })
    });
    let found: Vec<Match> = found.take(RESULTS).collect();
    match found.is_empty() && !candidates.is_empty() && link_pattern.is_empty() {
        true => Err(Complaint::Unreadable(
            "The service's ids are not links, and its manifest has no identifierSpace or view.url that makes them so.",
        )),
        false => Ok(found),
    }
}
