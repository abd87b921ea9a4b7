//! Finds which field of a task's data is the text. The export names only the tag that showed it.

use goldlens_model::{IndexedText, Range};

use super::task::Item;
use crate::fault::excerpt;
use crate::json::Object;

/// Keys that say something about a text.
const DETAILS: [&str; 4] = ["document_id", "id", "language", "partition"];

/// Label Studio writes each line end in a region's words as a backslash and an n, and some versions leave it out.
pub fn are_same_words(written: &str, words: &str) -> bool {
    written == words
        || (words.contains(['\n', '\r'])
            && ["\\n", ""].iter().any(|instead| words.replace(['\n', '\r'], instead) == written))
}

pub fn range_of(item: &Item) -> Option<Range> {
    let offset = |value: &serde_json::Value| i32::try_from(value.as_i64()?).ok();
    Some(Range::new(offset(&item.value.start)?, offset(&item.value.end)?))
}

fn candidates(data: &Object) -> Vec<(&str, &str)> {
    let fields = data.iter().filter(|(key, _)| !DETAILS.contains(&key.as_str()));
    fields.filter_map(|(key, value)| Some((key.as_str(), value.as_str()?))).collect()
}

/// The field that most regions fit, if they single one out. Among equals, the one that they name.
pub fn key_by_regions<'a>(data: &'a Object, items: &[&Item]) -> Option<&'a str> {
    let fields = candidates(data);
    if let [(only, _)] = fields[..]
        && (only == "text" || items.iter().any(|item| range_of(item).is_some()))
    {
        return Some(only);
    }
    let regions: Vec<_> = items.iter().filter_map(|item| Some((range_of(item)?, *item))).collect();
    let name = &regions.first()?.1.to_name;
    let fits = |text: &str| {
        let indexed = IndexedText::new(text);
        let fit = |(range, item): &&(Range, &Item)| {
            let words = indexed.slice(*range);
            words.is_some_and(|words| {
                item.value.text.as_str().is_none_or(|written| are_same_words(written, words))
            })
        };
        regions.iter().filter(fit).count()
    };
    let scores: Vec<usize> = fields.iter().map(|(_, text)| fits(text)).collect();
    let most = *scores.iter().max()?;
    let best: Vec<&(&str, &str)> =
        fields.iter().zip(scores).filter(|(_, score)| *score == most).map(|(field, _)| field).collect();
    let named = best.iter().find(|(key, _)| key == name);
    named
        .or(best.first().filter(|first| most > 0 && best.iter().all(|other| other.1 == first.1)))
        .map(|(key, _)| *key)
}

/// For a task whose own regions do not tell. `usual` is what those of another task do.
pub fn key_by_custom(data: &Object, usual: Option<&str>) -> Result<String, String> {
    let fields = candidates(data);
    let known = usual.into_iter().chain(["text"]).find(|key| fields.iter().any(|(field, _)| field == key));
    if known.is_none()
        && let Some(key) = usual.or(data.contains_key("text").then_some("text"))
    {
        return Err(format!("the task has no text under {}; give it one, or delete it", excerpt(key)));
    }
    let only = fields.first().filter(|_| fields.len() == 1).map(|(key, _)| *key);
    known.or(only).map(String::from).ok_or_else(|| {
        let keys = excerpt(&data.keys().map(String::as_str).collect::<Vec<_>>().join(", "));
        format!("no region shows which of the task's fields, {keys}, is its text; name that field \"text\"")
    })
}

/// A task may hold only the address of a file that was uploaded or synced.
pub fn is_address(text: &str) -> bool {
    ["/data/upload/", "/data/local-files/", "s3://", "gs://", "azure-blob://"]
        .iter()
        .any(|start| text.starts_with(start))
        && !text.contains(char::is_whitespace)
}
