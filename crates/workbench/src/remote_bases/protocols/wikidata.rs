//! Wikidata: `wbsearchentities` finds ids, and `wbgetentities` describes them.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::mediawiki::{self, answer_unless, article_id, article_of, is_title};
use super::{Batch, Endpoint, Place, RESULTS, Reading, entries, required_list, text};
use crate::remote_bases::records::{Known, NAME_CHARS, Record, one_line};
use crate::services::transport::Call;

const ENTITY: &str = "http://www.wikidata.org/entity/";
const PROPS: &str = "info|labels|descriptions|sitelinks|claims";
/// A disambiguation page, and one of people's names.
const DISAMBIGUATIONS: [&str; 2] = ["Q4167410", "Q22808320"];

#[derive(Deserialize)]
struct Items {
    entities: BTreeMap<String, Item>,
}

/// Typed, so that an item's many other claims are passed over rather than kept.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Item {
    id: String,
    missing: Option<Value>,
    redirects: Value,
    labels: Value,
    descriptions: Value,
    sitelinks: Value,
    claims: Claims,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Claims {
    #[serde(rename = "P31")]
    instance_of: Value,
}

pub fn place_of(id: &str) -> Place {
    match (id.strip_prefix(ENTITY), article_of(id)) {
        (Some(item), _) if is_item(item) => Place::In(Batch::Items, item.into()),
        (Some(item), _) if item.strip_prefix('Q').is_some_and(is_number) => Place::Plain(Known::Missing),
        (_, Some((edition, title))) if is_title(&title) => Place::In(Batch::Sitelinks(edition.into()), title),
        _ => Place::Plain(Known::Foreign),
    }
}

fn is_number(digits: &str) -> bool {
    digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Any other id would fail its whole batch.
fn is_item(id: &str) -> bool {
    id.strip_prefix('Q').is_some_and(|n| is_number(n) && !n.starts_with('0') && n.parse::<i32>().is_ok())
}

pub fn search_call(endpoint: &Endpoint, name: &str) -> Call {
    let (language, limit) = (endpoint.language.as_str(), RESULTS.to_string());
    let fields = [
        ("action", "wbsearchentities"),
        ("search", name),
        ("language", language),
        ("uselang", language),
        ("type", "item"),
        ("limit", limit.as_str()),
    ];
    mediawiki::call(endpoint, &fields)
}

/// Each id with the name that matched. `None` where Wikidata does not know the language.
pub fn search(reply: &str) -> Reading<Option<Vec<(String, String)>>> {
    let Some(reply) = answer_unless::<Value>(reply, &["badvalue"])? else { return Ok(None) };
    let hits = required_list(&reply["search"])?.iter().filter(|hit| is_item(text(&hit["id"]))).take(RESULTS);
    let named = |hit: &Value| {
        (format!("{ENTITY}{}", text(&hit["id"])), one_line(text(&hit["match"]["text"]), NAME_CHARS))
    };
    Ok(Some(hits.map(named).collect()))
}

pub fn items_call(endpoint: &Endpoint, ids: &[String]) -> Call {
    entities_call(endpoint, &[("ids", ids.join("|").as_str()), ("props", PROPS)])
}

pub fn labels_call(endpoint: &Endpoint, ids: &[String]) -> Call {
    entities_call(endpoint, &[("ids", ids.join("|").as_str()), ("props", "info|labels")])
}

pub fn sitelinks_call(endpoint: &Endpoint, edition: &str, titles: &[String]) -> Call {
    entities_call(
        endpoint,
        &[("sites", site(edition).as_str()), ("titles", titles.join("|").as_str()), ("props", PROPS)],
    )
}

fn entities_call(endpoint: &Endpoint, which: &[(&str, &str)]) -> Call {
    let languages = languages(&endpoint.language).join("|");
    let what = [("action", "wbgetentities"), ("languages", languages.as_str())];
    mediawiki::call(endpoint, &[what.as_slice(), which].concat())
}

/// `mul` holds the names that are the same in every language.
fn languages(language: &str) -> Vec<&str> {
    [language, "mul"].into_iter().chain((language != "en").then_some("en")).collect()
}

fn site(edition: &str) -> String {
    format!("{}wiki", edition.replace('-', "_"))
}

/// A record's `kind` is still the Q id of its type.
pub fn items(reply: &str, ids: &[String], language: &str) -> Reading<Option<Vec<Known>>> {
    let Some(Items { entities }) = answer_unless::<Items>(reply, &["no-such-entity"])? else {
        return Ok(None);
    };
    let known = |id: &String| {
        let by_any_id =
            || entities.values().find(|item| item.id == *id || text(&item.redirects["from"]) == id);
        let item = entities.get(id).or_else(by_any_id)?;
        Some(match item.missing {
            Some(_) => Known::Missing,
            None if item.id == *id => Known::Found(item.record(language, language)?),
            None => Known::Redirected(item.record(language, language)?),
        })
    };
    Ok(Some(ids.iter().map(|id| known(id).unwrap_or(Known::Foreign)).collect()))
}

/// A title without an item may well be a redirect or a new article, so it is never called missing.
pub fn sitelinks(reply: &str, edition: &str, titles: &[String], language: &str) -> Reading<Vec<Known>> {
    let unknown_site = ["badvalue", "param-missing"];
    let entities =
        answer_unless::<Items>(reply, &unknown_site)?.map(|items| items.entities).unwrap_or_default();
    let known = |title: &String| {
        let item = entities.values().find(|item| item.title_in(edition) == title)?;
        item.record(language, edition).map(Known::Found)
    };
    Ok(titles.iter().map(|title| known(title).unwrap_or(Known::Foreign)).collect())
}

impl Item {
    fn title_in(&self, edition: &str) -> &str {
        text(&self.sitelinks[site(edition).as_str()]["title"])
    }

    /// Of its hundreds of articles it keeps the English one, the one in `language`, and the one in `edition`.
    fn record(&self, language: &str, edition: &str) -> Option<Record> {
        let types = self.types();
        let kind = types.first().copied().unwrap_or_default();
        let (name, description) = (term(&self.labels, language), term(&self.descriptions, language));
        let editions = ["en", language, edition].into_iter();
        let mut same_as: Vec<String> =
            editions.filter_map(|one| article_id(one, self.title_in(one))).collect();
        same_as.sort();
        same_as.dedup();
        Some(Record {
            is_disambiguation: types.iter().any(|one| DISAMBIGUATIONS.contains(one)),
            popularity: self.sitelinks.as_object().map_or(0, |sitelinks| sitelinks.len() as u32),
            same_as,
            ..Record::new(&format!("{ENTITY}{}", self.id), name, description, kind)
                .filter(|_| is_item(&self.id))?
        })
    }

    /// The preferred ones first.
    fn types(&self) -> Vec<&str> {
        let mut claims: Vec<&Value> = entries(&self.claims.instance_of).collect();
        claims.retain(|claim| text(&claim["rank"]) != "deprecated");
        claims.sort_by_key(|claim| text(&claim["rank"]) != "preferred");
        let types = claims.into_iter().map(|claim| text(&claim["mainsnak"]["datavalue"]["value"]["id"]));
        types.filter(|id| is_item(id)).collect()
    }
}

fn term<'a>(terms: &'a Value, language: &str) -> &'a str {
    languages(language).into_iter().find_map(|one| terms[one]["value"].as_str()).unwrap_or_default()
}
