//! Wikipedia: a search finds titles, and a query follows their redirects and describes the pages.

use serde_json::Value;

use super::mediawiki::{self, answer, article_id, article_of, is_title};
use super::{Batch, Endpoint, Place, RESULTS, Reading, WRONG_SHAPE, entries, required_list, text};
use crate::remote_bases::records::{Known, Record, entity_id};
use crate::services::transport::Call;

/// Redirects can form a ring.
const MOST_HOPS: usize = 8;

pub fn place_of(id: &str, editions: &[String]) -> Place {
    match article_of(id).filter(|(edition, _)| editions.iter().any(|listed| listed == edition)) {
        Some((edition, title)) if is_title(&title) => Place::In(Batch::Pages(edition.into()), title),
        Some(_) => Place::Plain(Known::Missing),
        None => Place::Plain(Known::Foreign),
    }
}

pub fn search_call(endpoint: &Endpoint, words: &str) -> Call {
    let limit = RESULTS.to_string();
    let fields = [
        ("action", "query"),
        ("list", "search"),
        ("srsearch", words),
        ("srnamespace", "0"),
        ("srlimit", limit.as_str()),
        ("srprop", ""),
    ];
    mediawiki::call(endpoint, &fields)
}

pub fn search(reply: &str) -> Reading<Vec<String>> {
    let reply: Value = answer(reply)?;
    Ok(titles(required_list(&reply["query"]["search"])?.iter().map(|hit| &hit["title"])))
}

/// For an unfinished or misspelt name, which the search of whole words does not find.
pub fn completion_call(endpoint: &Endpoint, name: &str) -> Call {
    let limit = RESULTS.to_string();
    let fields = [("action", "opensearch"), ("search", name), ("namespace", "0"), ("limit", limit.as_str())];
    mediawiki::call(endpoint, &fields)
}

pub fn completions(reply: &str) -> Reading<Vec<String>> {
    let reply: Value = answer(reply)?;
    Ok(titles(required_list(&reply[1])?.iter()))
}

fn titles<'a>(given: impl Iterator<Item = &'a Value>) -> Vec<String> {
    given.map(text).filter(|title| is_title(title)).take(RESULTS).map(String::from).collect()
}

/// Each title's id, with the title.
pub fn with_ids(edition: &str, titles: impl Iterator<Item = String>) -> Vec<(String, String)> {
    titles.filter_map(|title| Some((article_id(edition, &title)?, title))).collect()
}

pub fn pages_call(endpoint: &Endpoint, titles: &[String]) -> Call {
    let titles = titles.join("|");
    let fields = [
        ("action", "query"),
        ("titles", titles.as_str()),
        ("redirects", "1"),
        ("prop", "info|pageprops|description"),
        ("ppprop", "wikibase_item|disambiguation"),
        ("formatversion", "2"),
    ];
    mediawiki::call(endpoint, &fields)
}

pub fn pages(reply: &str, edition: &str, titles: &[String]) -> Reading<Vec<Known>> {
    let reply: Value = answer(reply)?;
    let query = reply.get("query").ok_or(WRONG_SHAPE)?;
    Ok(titles.iter().map(|title| page(query, edition, title).unwrap_or(Known::Foreign)).collect())
}

fn page(query: &Value, edition: &str, asked: &str) -> Option<Known> {
    let step = |list: &str, from: &str| entries(&query[list]).find(|step| text(&step["from"]) == from);
    let mut title = step("normalized", asked).map_or(asked, |step| text(&step["to"]));
    let known = |record: Record| match article_id(edition, asked).as_ref() == Some(&record.id) {
        true => Known::Found(record),
        false => Known::Redirected(record),
    };
    for _ in 0..MOST_HOPS {
        let Some(redirect) = step("redirects", title) else { break };
        let target = text(&redirect["to"]);
        if redirect.get("tointerwiki").is_some() {
            return None;
        } else if let Some(section) = redirect["tofragment"].as_str() {
            // A band's drummer may redirect to a section of the band's article, and is not the band.
            let description = format!("{target} § {}", section.replace('_', " "));
            return Record::new(&article_id(edition, title)?, title, &description, "").map(known);
        }
        title = target;
    }
    let page = entries(&query["pages"]).find(|page| text(&page["title"]) == title)?;
    if page["missing"] == true || page["invalid"] == true {
        return Some(Known::Missing);
    }
    let item = page["pageprops"]["wikibase_item"].as_str().and_then(|item| entity_id(&format!("wd:{item}")));
    Some(known(Record {
        is_disambiguation: page["pageprops"].get("disambiguation").is_some(),
        // An article's length in kilobytes stands in for how often it is linked to.
        popularity: (page["length"].as_u64().unwrap_or(0) / 1000).try_into().unwrap_or(u32::MAX),
        same_as: item.into_iter().collect(),
        ..Record::new(&article_id(edition, title)?, title, text(&page["description"]), "")?
    }))
}
