//! What Wikidata and Wikipedia share: the Action API's requests and errors, and the ids of articles.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Complaint, Endpoint, Reading, parsed, text};
use crate::remote_bases::records::entity_id;
use crate::services::transport::Call;

/// Servers refuse longer addresses, and the API takes the same fields as a form.
const ADDRESS_BYTES: usize = 4000;
const TITLE_BYTES: usize = 255;

pub fn call(endpoint: &Endpoint, fields: &[(&str, &str)]) -> Call {
    let lag = endpoint.is_background.then_some(("maxlag", "5"));
    let fields: Vec<_> = fields.iter().copied().chain([("format", "json")]).chain(lag).collect();
    let call = Call::get(endpoint.url.clone(), &fields);
    if call.url.as_str().len() <= ADDRESS_BYTES { call } else { Call::form(endpoint.url.clone(), &fields) }
}

/// Errors come with status 200.
pub fn answer<T: DeserializeOwned>(reply: &str) -> Reading<T> {
    #[derive(Deserialize)]
    struct Envelope {
        error: Option<Value>,
    }
    let error = if reply.starts_with('[') { None } else { parsed::<Envelope>(reply)?.error };
    let Some(error) = error else { return parsed(reply) };
    Err(match text(&error["code"]) {
        "maxlag" => Complaint::Lag,
        "ratelimited" => Complaint::TooManyCalls,
        code => Complaint::Refused { code: code.into(), info: text(&error["info"]).into() },
    })
}

/// `None` where the service gives one of these errors.
pub fn answer_unless<T: DeserializeOwned>(reply: &str, codes: &[&str]) -> Reading<Option<T>> {
    match answer(reply) {
        Err(Complaint::Refused { code, .. }) if codes.contains(&code.as_str()) => Ok(None),
        answer => answer.map(Some),
    }
}

pub fn article_id(edition: &str, title: &str) -> Option<String> {
    let id = || entity_id(&format!("http://{edition}.dbpedia.org/resource/{}", title.replace('%', "%25")));
    is_title(title).then(id).flatten()
}

/// The edition and the title, if the id is an article's. A link to a section is not.
pub fn article_of(id: &str) -> Option<(&str, String)> {
    let (host, title) = id.strip_prefix("http://")?.split_once("/resource/")?;
    let edition = if host == "dbpedia.org" { "en" } else { host.strip_suffix(".dbpedia.org")? };
    let is_edition =
        (2..=12).contains(&edition.len()) && edition.bytes().all(|b| b.is_ascii_lowercase() || b == b'-');
    (is_edition && !title.contains('#')).then(|| (edition, title.replace('_', " ")))
}

/// A bar would also split one title of a batch in two.
pub fn is_title(title: &str) -> bool {
    let is_forbidden = |c: char| c.is_control() || "#<>[]|{}".contains(c);
    !title.trim().is_empty() && title.len() <= TITLE_BYTES && !title.contains(is_forbidden)
}
