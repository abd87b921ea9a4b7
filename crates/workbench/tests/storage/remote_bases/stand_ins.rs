//! How each kind of base answers, with a few entities.

use serde_json::{Value, json};

use super::*;

/// A field of the query or of the form.
pub fn field(heard: &Heard, name: &str) -> String {
    let target = heard.head.split(' ').nth(1).unwrap();
    let query = target.split_once('?').map_or("", |(_, query)| query);
    let mut fields =
        [query, &heard.body].into_iter().flat_map(|part| url::form_urlencoded::parse(part.as_bytes()));
    fields.find(|(key, _)| key == name).map(|(_, value)| value.into_owned()).unwrap_or_default()
}

pub fn api_error(code: &str) -> Option<Said> {
    says(200, json!({ "error": { "code": code, "info": "As the code says." } }))
}

pub fn after_seconds(seconds: u32, said: Option<Said>) -> Option<Said> {
    said.map(|said| Said { headers: format!("Retry-After: {seconds}\r\n"), ..said })
}

fn is_anonymous(heard: &Heard) -> bool {
    !heard.head.contains(&format!("Goldlens/{} ({CONTACT}) ureq/", env!("CARGO_PKG_VERSION")))
}

fn item(id: &str) -> Value {
    let term = |value: &str| json!({ "value": value });
    let kind = |id: &str, rank: &str| json!({ "rank": rank, "mainsnak": { "datavalue": { "value": { "id": id } } } });
    match id {
        "Q585" => json!({
            "id": id,
            "labels": { "en": term("Oslo"), "el": term("Όσλο") },
            "descriptions": { "en": term("capital of\nNorway") },
            "sitelinks": { "enwiki": { "title": "Oslo" }, "elwiki": { "title": "Όσλο" }, "nowiki": { "title": "Oslo by" } },
            "claims": { "P31": [kind("Q4167410", "deprecated"), kind("Q1000", "normal"), kind("Q515", "preferred")], "P17": [] },
        }),
        "Q586" => {
            json!({ "id": id, "labels": { "mul": term("Oslo") }, "claims": { "P31": [kind("Q4167410", "normal")] } })
        }
        "Q515" => json!({ "id": id, "labels": { "en": term("city"), "el": term("πόλη") } }),
        "Q7" => {
            let mut merged = item("Q585");
            merged["redirects"] = json!({ "from": id, "to": "Q585" });
            merged
        }
        "Q6" => json!({ "id": id, "missing": "" }),
        _ => json!({ "id": id, "labels": [], "descriptions": [], "sitelinks": [], "claims": [] }),
    }
}

/// Q999999 stands for an id that it cannot parse.
pub fn wikidata(heard: &Heard) -> Option<Said> {
    let (ids, titles) = (field(heard, "ids"), field(heard, "titles"));
    let hit = |id: &str, text: &str| json!({ "id": id, "match": { "type": "alias", "text": text } });
    let entities: serde_json::Map<String, Value> = match field(heard, "action").as_str() {
        _ if is_anonymous(heard) => return says(403, "Please set a user-agent"),
        _ if field(heard, "format") != "json" => return says(200, "<html></html>"),
        "wbsearchentities" if field(heard, "language") == "xx" => return api_error("badvalue"),
        "wbsearchentities" => {
            let hits = match field(heard, "search").as_str() {
                "Oslo" | "Osl" | "Όσλο" => {
                    vec![hit("Q585", "Oslo"), hit("Q586", "Oslo"), hit("Q8", "Oslo Accords")]
                }
                "Christiania" => vec![hit("Q585", "Christiania"), json!({ "id": "<script>" })],
                _ => Vec::new(),
            };
            return says(200, json!({ "search": hits, "success": 1 }));
        }
        _ if ids.split('|').count() > 50 => return api_error("toomanyvalues"),
        _ if ids.split('|').any(|id| id == "Q999999") => return api_error("no-such-entity"),
        _ if !ids.is_empty() => ids.split('|').map(|id| (id.into(), item(id))).collect(),
        _ if field(heard, "sites") == "xxwiki" => return api_error("param-missing"),
        _ => (1..)
            .zip(titles.split('|'))
            .map(|(number, title)| match title {
                "Oslo" | "Oslo by" => ("Q585".into(), item("Q585")),
                _ => (format!("-{number}"), json!({ "title": title, "missing": "" })),
            })
            .collect(),
    };
    says(200, json!({ "entities": entities, "success": 1 }))
}

pub fn wikipedia(heard: &Heard) -> Option<Said> {
    const UNITED: &str = "Manchester United F.C.";
    if is_anonymous(heard) {
        return says(403, "Please set a user-agent");
    } else if field(heard, "action") == "opensearch" {
        let titles = if field(heard, "search") == "Manchester Uni" { vec![UNITED] } else { Vec::new() };
        return says(200, json!([field(heard, "search"), titles, [], []]));
    } else if field(heard, "list") == "search" {
        let titles = match field(heard, "srsearch").as_str() {
            "bush" => vec!["George W. Bush", "Bush (band)", "Bush"],
            "man u" => vec!["Manchester", UNITED],
            _ => Vec::new(),
        };
        let hits: Vec<Value> = titles.iter().map(|title| json!({ "ns": 0, "title": title })).collect();
        return says(200, json!({ "query": { "search": hits } }));
    }
    let (mut normalized, mut redirects, mut pages) = (Vec::new(), Vec::new(), Vec::new());
    for asked in field(heard, "titles").split('|') {
        let mut title = asked.replace("  ", " ");
        if title != asked {
            normalized.push(json!({ "from": asked, "to": title }));
        }
        for (from, to, section) in [
            ("Man Utd", "Man U", None),
            ("Man U", UNITED, None),
            ("Robin Goodridge", "Bush (band)", Some("Members")),
        ] {
            if title == from {
                redirects.push(json!({ "from": from, "to": to, "tofragment": section }));
                title = to.into();
            }
        }
        pages.push(match title.as_str() {
            "Bush" => json!({ "title": title, "pageprops": { "disambiguation": "" } }),
            UNITED => json!({ "title": title, "length": 150_000, "description": "Football club", "pageprops": { "wikibase_item": "Q18656" } }),
            "George W. Bush" | "Bush (band)" | "Manchester" | "100% Love?" => json!({ "title": title }),
            _ => json!({ "title": title, "missing": true }),
        });
    }
    says(200, json!({ "query": { "normalized": normalized, "redirects": redirects, "pages": pages } }))
}

/// It knows Oslo, and nothing else.
pub fn dbpedia(heard: &Heard) -> Option<Said> {
    let label = match field(heard, "format").as_str() {
        "JSON_RAW" => "Oslo",
        "JSON" => "<B>Oslo</B>",
        _ => return says(200, "<?xml version=\"1.0\"?><ArrayOfResults/>"),
    };
    let docs = match field(heard, "query").as_str() {
        "oslo" | "christiania" => json!([
            { "resource": ["javascript:alert(1)"], "label": ["Script"] },
            { "resource": ["NIL"], "label": ["Nothing"] },
            {
                "resource": [format!("{DBR}Oslo")], "label": [label], "score": ["9.5"], "refCount": ["7000"],
                "comment": ["long ".repeat(1000)], "typeName": ["Thing", "City"], "redirectlabel": ["Christiania"],
            },
        ]),
        _ => json!([]),
    };
    says(200, json!({ "docs": docs }))
}

/// It takes one query at a time.
pub fn reconciliation(manifest: Value) -> impl Fn(&Heard) -> Option<Said> {
    move |heard| {
        if heard.head.starts_with("GET") {
            return says(200, &manifest);
        }
        let queries: serde_json::Map<String, Value> = serde_json::from_str(&field(heard, "queries")).unwrap();
        let (key, query) = queries.iter().next().unwrap();
        let result = match query["query"].as_str().unwrap() {
            name if queries.len() > 1 || name == "Huge" => return says(413, "Too large"),
            "Oslo" => json!([
                { "id": 2, "name": "Oslo County", "score": 40 },
                { "id": "1", "name": "Oslo", "score": 99.5, "description": "A capital", "type": [{ "id": "P", "name": "Place" }] },
            ]),
            _ => json!([]),
        };
        says(200, json!({ key: { "result": result } }))
    }
}
