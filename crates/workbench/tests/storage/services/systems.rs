//! What each kind of system replies, for a text in which it knows two names.

use serde_json::{Value, json};

use super::stand_in::{Heard, Said, says};

const KNOWN: [(&str, &str); 2] = [("Oslo", "Place"), ("Kim", "Person")];

/// Each the text before a name, the name, and its class.
fn names(text: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    KNOWN.into_iter().flat_map(move |(name, class)| {
        text.match_indices(name).map(move |(at, _)| (&text[..at], name, class))
    })
}

pub fn form_field(heard: &Heard, wanted: &str) -> String {
    let mut fields = url::form_urlencoded::parse(heard.body.as_bytes());
    fields.find(|(name, _)| name == wanted).unwrap().1.into()
}

pub fn spotlight(heard: &Heard) -> Option<Said> {
    let text = form_field(heard, "text");
    let resource = |(before, name, class): (&str, &str, &str)| {
        json!({
            "@URI": format!("urn:kb:{name}"), "@support": "12", "@surfaceForm": name,
            "@types": format!("Wikidata:Q1,Schema:{class},DBpedia:Agent,DBpedia:{class}"),
            "@offset": before.encode_utf16().count().to_string(), "@similarityScore": "0.99",
        })
    };
    let (mut reply, resources) = (json!({ "@text": text }), names(&text).map(resource).collect::<Vec<_>>());
    if !resources.is_empty() {
        reply["Resources"] = resources.into();
    }
    says(200, reply)
}

/// It repeats the request, and adds its mentions. `length` measures the text before one.
pub fn nif_counting(heard: &Heard, length: fn(&str) -> usize) -> Option<Said> {
    let context = heard.body.lines().find(|line| line.starts_with('<')).unwrap();
    let literal = heard.body.lines().find_map(|line| line.trim().strip_prefix("nif:isString ")).unwrap();
    let text: String = serde_json::from_str(literal.trim_end_matches(" ;")).unwrap();
    let mention = |(before, name, class): (&str, &str, &str)| {
        let (start, end) = (length(before), length(before) + name.len());
        format!(
            "{}#char={start},{end}> nif:referenceContext {context} ; nif:beginIndex {start} ; nif:endIndex {end} ;
                nif:anchorOf \"{name}\" ; itsrdf:taIdentRef <urn:kb:{name}> ;
                itsrdf:taClassRef <urn:class:Agent>, <urn:class:{class}> .\n",
            context.split('#').next().unwrap()
        )
    };
    says(200, heard.body.clone() + &names(&text).map(mention).collect::<String>())
}

pub fn nif(heard: &Heard) -> Option<Said> {
    nif_counting(heard, |before| before.chars().count())
}

pub fn label_studio(heard: &Heard) -> Option<Said> {
    let request: Value = serde_json::from_str(&heard.body).unwrap();
    if !request["project"].is_string() {
        return says(500, "{}");
    } else if heard.head.contains("/setup ") {
        return says(200, json!({ "model_version": "1" }));
    }
    let region = |(before, name, class): (&str, &str, &str)| {
        let (start, label) = (before.chars().count(), if class == "Place" { "GPE" } else { "PERSON" });
        let value = json!({ "start": start, "end": start + name.len(), "text": name, "labels": [label] });
        json!({ "from_name": "label", "to_name": "text", "type": "labels", "value": value })
    };
    let result: Vec<Value> =
        names(request["tasks"][0]["data"]["text"].as_str().unwrap()).map(region).collect();
    let several =
        json!([{ "result": [], "score": 0.1 }, { "result": result, "score": 0.9, "model_version": "1" }]);
    says(200, json!({ "results": if result.is_empty() { json!([]) } else { json!([several]) } }))
}
