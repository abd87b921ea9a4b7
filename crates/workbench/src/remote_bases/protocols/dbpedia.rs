//! DBpedia Lookup, whose every field is an array of strings.

use goldlens_linker::names;
use serde_json::Value;

use super::{Endpoint, RESULTS, Reading, entries, parsed, required_list, text};
use crate::remote_bases::records::{Match, NAME_CHARS, Record, one_line};
use crate::services::transport::Call;

/// Types that say nothing.
const VAGUE: [&str; 2] = ["Agent", "Thing"];

/// Without `format` it may answer in XML, and `JSON` puts highlighting tags into the names.
pub fn search_call(endpoint: &Endpoint, words: &str) -> Call {
    let limit = RESULTS.to_string();
    Call::get(
        endpoint.url.clone(),
        &[("query", words), ("maxResults", limit.as_str()), ("format", "JSON_RAW")],
    )
}

pub fn search(reply: &str, name: &str) -> Reading<Vec<Match>> {
    let (reply, name) = (parsed::<Value>(reply)?, names::fold(name));
    let found = required_list(&reply["docs"])?.iter().filter_map(|doc| {
        let first = |field: &str| text(&doc[field][0]);
        let id = doc["resource"][0].as_str().unwrap_or(first("id"));
        let kind = entries(&doc["typeName"]).map(text).find(|kind| !VAGUE.contains(kind)).unwrap_or_default();
        let record = Record {
            popularity: first("refCount").parse().unwrap_or(0),
            ..Record::new(id, first("label"), first("comment"), kind)?
        };
        let by = entries(&doc["redirectlabel"]).map(text).find(|other| names::fold(other) == name);
        Some(Match { by: one_line(by.unwrap_or(&record.name), NAME_CHARS), record })
    });
    Ok(found.take(RESULTS).collect())
}
