//! What is sent to each kind of base, and what its replies mean. No I/O.

pub mod dbpedia;
mod mediawiki;
pub mod reconciliation;
pub mod wikidata;
pub mod wikipedia;

use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::RemoteBaseKind::{Dbpedia, Reconciliation, Wikidata, Wikipedia};
use super::RemoteBaseSettings;
use super::records::Known;
use crate::services::transport::Call;

/// How many results a search asks for, and keeps.
pub const RESULTS: usize = 10;
/// The most ids that MediaWiki takes from an ordinary client.
pub const BATCH: usize = 50;

/// Why a reply of status 2xx is no answer.
#[derive(Clone, Debug, PartialEq)]
pub enum Complaint {
    /// The service's replicas are behind, and it wants no background work for now.
    Lag,
    TooManyCalls,
    Refused {
        code: String,
        info: String,
    },
    Unreadable(&'static str),
}

pub type Reading<T> = Result<T, Complaint>;

/// Where a call goes.
#[derive(Clone)]
pub struct Endpoint {
    pub url: Url,
    pub language: String,
    /// Whether nobody is waiting for the answer.
    pub is_background: bool,
}

/// Ids that can be asked about in one call.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Batch {
    /// Wikidata's, by Q id.
    Items,
    /// The same, with only their names.
    Labels,
    /// Wikidata's, by their titles in the Wikipedia of this language.
    Sitelinks(String),
    /// Wikipedia's, by title.
    Pages(String),
}

pub enum Place {
    /// With the word by which the base knows the id.
    In(Batch, String),
    /// There is no need to ask.
    Plain(Known),
    /// The base has no call for ids, so it knows only those that its searches have given.
    OnlySearched,
}

pub fn place_of(settings: &RemoteBaseSettings, id: &str) -> Place {
    match settings.kind {
        Wikidata => wikidata::place_of(id),
        Wikipedia => wikipedia::place_of(id, &settings.languages),
        Dbpedia | Reconciliation => Place::OnlySearched,
    }
}

impl Batch {
    pub fn call(&self, endpoint: &Endpoint, words: &[String]) -> Call {
        match self {
            Batch::Items => wikidata::items_call(endpoint, words),
            Batch::Labels => wikidata::labels_call(endpoint, words),
            Batch::Sitelinks(edition) => wikidata::sitelinks_call(endpoint, edition, words),
            Batch::Pages(_) => wikipedia::pages_call(endpoint, words),
        }
    }

    /// An answer for each word, or `None` if the base takes one of them for no id at all.
    pub fn read(&self, reply: &str, words: &[String], language: &str) -> Reading<Option<Vec<Known>>> {
        match self {
            Batch::Items | Batch::Labels => wikidata::items(reply, words, language),
            Batch::Sitelinks(edition) => wikidata::sitelinks(reply, edition, words, language).map(Some),
            Batch::Pages(edition) => wikipedia::pages(reply, edition, words).map(Some),
        }
    }
}

/// A name, without what a search engine would take for operators.
pub fn plain_words(name: &str) -> String {
    let words = name.split(|c: char| c == ' ' || c.is_ascii_punctuation() && !"'.-".contains(c));
    let words: Vec<&str> = words.map(|word| word.trim_matches('-')).filter(|word| !word.is_empty()).collect();
    words.join(" ").to_lowercase()
}

fn parsed<T: DeserializeOwned>(reply: &str) -> Reading<T> {
    serde_json::from_str(reply).map_err(|error| match error.is_data() {
        true => WRONG_SHAPE,
        false => Complaint::Unreadable("The reply is not JSON: the address may be wrong."),
    })
}

const WRONG_SHAPE: Complaint =
    Complaint::Unreadable("The reply is not that of this kind of base: the address may be wrong.");

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// None where the value is absent.
fn entries(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn required_list(value: &Value) -> Reading<&[Value]> {
    value.as_array().map(Vec::as_slice).ok_or(WRONG_SHAPE)
}
