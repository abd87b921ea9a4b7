//! DBpedia Spotlight's `annotate`: a form goes out, and JSON comes back in which every value is a string.

use goldlens_model::{Annotation, IndexedText, Link, Offset, Range, Span};
use serde_json::Value;
use url::Url;
use url::form_urlencoded::Serializer;

use super::{Call, Dialogue, Prompt, another_text, json};
use crate::services::fault::quoted;
use crate::services::labels::label_for;

pub fn call(dialogue: &Dialogue, url: &Url, prompt: &Prompt) -> Call {
    let form = Serializer::new(String::new())
        .append_pair("text", &prompt.text)
        .extend_pairs(&dialogue.parameters)
        .finish();
    Call::post(url.clone(), "application/x-www-form-urlencoded; charset=UTF-8", "application/json", form)
}

pub fn read(dialogue: &Dialogue, prompt: &Prompt, reply: &str) -> Result<Annotation, String> {
    let reply = json(reply)?;
    let given = reply["@text"].as_str().ok_or("The reply is not Spotlight's: it has no @text.")?;
    if given != prompt.text {
        return Err(another_text(&prompt.text, given));
    }
    let resources = match &reply["Resources"] {
        Value::Null => &[],
        Value::Array(resources) => resources.as_slice(),
        _ => return Err("The reply is not Spotlight's: its Resources are not a list.".into()),
    };
    let text = IndexedText::new(&prompt.text);
    // Where each character starts in UTF-16, so that no mention costs a walk through the text.
    let units = prompt.text.chars().scan(0, |at, c| Some(std::mem::replace(at, *at + c.len_utf16())));
    let units: Vec<usize> = units.collect();
    let span = |resource: &Value| {
        let field = |name: &str| match &resource[name] {
            Value::String(value) => Ok(value.clone()),
            Value::Number(value) => Ok(value.to_string()),
            _ => Err(format!("A resource in the reply has no {name}.")),
        };
        let (words, offset) = (field("@surfaceForm")?, field("@offset")?);
        let start = offset.parse().ok().and_then(|offset| units.binary_search(&offset).ok());
        let range = start.map(|start| Range::of(&words).shifted(Offset::from_count(start)));
        let range = range
            .filter(|range| !range.is_empty() && text.slice(*range) == Some(&words))
            .ok_or_else(|| {
                format!("A mention in the reply is faulty: {} is not at {}.", quoted(&words), quoted(&offset))
            })?;
        let uri = field("@URI")?;
        let link = Link::parse(&uri).map_err(|_| format!("The reply's {} is not a link.", quoted(&uri)))?;
        let label = label_for(&types(resource["@types"].as_str().unwrap_or_default()), &dialogue.labels);
        Ok(Span::new(range, label).linked(Some(link)))
    };
    resources.iter().map(span).collect::<Result<_, String>>().map(Annotation::of_spans)
}

/// Without their vocabularies, and DBpedia's own first. Wikidata's are only numbers.
fn types(joined: &str) -> Vec<&str> {
    let mut types: Vec<&str> = joined.split(',').map(str::trim).collect();
    types.retain(|name| !name.is_empty() && !name.starts_with("Wikidata:"));
    types.sort_by_key(|name| !name.starts_with("DBpedia:"));
    types.into_iter().filter_map(|name| name.rsplit([':', '/', '#']).next()).collect()
}
