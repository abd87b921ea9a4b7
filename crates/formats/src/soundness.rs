//! What holds for every document that is read, whatever its format.

use std::collections::HashSet;

use goldlens_model::{Annotation, Document, DocumentLayer, Feature, Range, limits};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::coverage::Coverage;
use crate::fault::excerpt;
use crate::{Fault, QuickSet, Record};

const ID_CHARS: usize = 512;

pub fn check(mut record: Record) -> Result<Record, Fault> {
    match complete(&mut record.document).and_then(|()| check_document(&record.document)) {
        Ok(()) => Ok(record),
        Err(message) => Err(Fault::in_document(record.line, message)),
    }
}

/// The same text gets the same id, so importing a file again changes nothing.
pub fn id_of_text(text: &str) -> String {
    Sha256::digest(text)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn complete(document: &mut Document) -> Result<(), String> {
    if document.id.trim().is_empty() {
        document.id = id_of_text(&document.text);
    }
    document.partition =
        document.partition.as_deref().map(str::trim).filter(|name| !name.is_empty()).map(String::from);
    let language = document.language.take().filter(|tag| !tag.trim().is_empty());
    document.language = language.as_deref().map(language_tag).transpose()?;
    Ok(())
}

/// The tag in the usual case of BCP 47: `zh-Hant-TW`.
pub fn language_tag(given: &str) -> Result<String, String> {
    let mut subtags: Vec<String> = given.trim().split(['-', '_']).map(str::to_ascii_lowercase).collect();
    let is_subtag = |s: &String| (1..=8).contains(&s.len()) && s.bytes().all(|b| b.is_ascii_alphanumeric());
    let is_language =
        matches!(subtags[0].len(), 2 | 3) && subtags[0].bytes().all(|b| b.is_ascii_alphabetic());
    let is_private = subtags[0] == "x" && subtags.len() > 1;
    if !(is_language || is_private) || subtags.len() > 12 || !subtags.iter().all(is_subtag) {
        return Err(format!("{} is not a language tag; write one such as en, de or pt-BR", excerpt(given)));
    }
    // A subtag of one letter starts an extension, which stays in lower case.
    for subtag in subtags.iter_mut().take_while(|subtag| subtag.len() > 1).skip(1) {
        match subtag.len() {
            2 => subtag.make_ascii_uppercase(),
            4 => subtag[..1].make_ascii_uppercase(),
            _ => {}
        }
    }
    Ok(subtags.join("-"))
}

fn check_document(document: &Document) -> Result<(), String> {
    if document.id.chars().count() > ID_CHARS || document.id.contains(char::is_control) {
        let id = excerpt(&document.id);
        return Err(format!(
            "{id} cannot be an id; use up to {ID_CHARS} characters, with no tab or line break"
        ));
    }
    let text = Range::of(&document.text);
    if text.len() > limits::DOCUMENT_CHARS {
        return Err(format!("the text is longer than {} characters; split it", limits::DOCUMENT_CHARS));
    }
    let strings = [&document.text].into_iter().chain(&document.partition).chain(&document.sets);
    let layers = || document.layers.iter().chain(document.versions.values().flatten());
    strings
        .chain(layers().map(|(name, _)| name))
        .chain(document.versions.keys())
        .chain(document.kept.iter().flat_map(|(format, kept)| [format, kept]))
        .try_for_each(|string| check_no_nul(string))?;
    check_meta(&document.meta)?;
    check_ranges("sentence", &document.sentences, text)?;
    check_ranges("token", &document.tokens, text)?;
    layers().try_for_each(|(name, layer)| {
        check_layer(text, layer)
            .map_err(|fault| format!("in {} of {}, {fault}", excerpt(name), excerpt(&document.id)))
    })
}

fn check_layer(text: Range, layer: &DocumentLayer) -> Result<(), String> {
    let annotation = &layer.annotation;
    string_with_nul(annotation).map_or(Ok(()), check_no_nul)?;
    let has_ids = !annotation.arcs.is_empty() || !annotation.chains.is_empty();
    let mut ids =
        QuickSet::with_capacity_and_hasher(usize::from(has_ids) * annotation.spans.len(), Default::default());
    if let Some(id) = annotation.spans.iter().flat_map(|span| &span.id).find(|id| !ids.insert(*id)) {
        return Err(format!("two spans have the id {}; give each its own", excerpt(id)));
    }
    let Some(covered) = &layer.covered else { return Ok(()) };
    check_ranges("covered range", covered, text)?;
    let coverage = Coverage::new(covered);
    // The end of an arc, such as an antecedent, may lie in a sentence that was not annotated itself.
    let ends: HashSet<&String> = annotation.arcs.iter().flat_map(|arc| [&arc.from, &arc.to]).collect();
    let mut bound =
        annotation.spans.iter().filter(|span| span.id.as_ref().is_none_or(|id| !ends.contains(id)));
    match bound.find(|span| coverage.position(span.range()).is_none()) {
        Some(span) => Err(format!("span {} lies outside \"covered\"; cover it, or remove it", span.range())),
        None => Ok(()),
    }
}

fn check_ranges(kind: &str, ranges: &[Range], text: Range) -> Result<(), String> {
    if let Some(range) = ranges.iter().find(|range| range.is_empty() || !text.contains(**range)) {
        let remedy = "offsets count Unicode code points";
        return Err(format!("the {kind} {range} is empty or leaves the text, which is {text}; {remedy}"));
    }
    match ranges.windows(2).find(|pair| pair[0].end > pair[1].start) {
        Some(pair) => {
            Err(format!("the {kind} {} starts before {} ends; put them in order", pair[1], pair[0]))
        }
        None => Ok(()),
    }
}

/// Most strings are labels and words, which a few overlapping reads cover without a loop.
#[inline(always)]
fn has_nul(string: &str) -> bool {
    let bytes = string.as_bytes();
    let is_in = |four: &[u8; 4]| {
        let four = u32::from_ne_bytes(*four);
        four.wrapping_sub(0x0101_0101) & !four & 0x8080_8080 != 0
    };
    match (bytes.first_chunk().zip(bytes.last_chunk()), bytes.len()) {
        (None, 0) => false,
        (None, length) => (bytes[0] == 0) | (bytes[length / 2] == 0) | (bytes[length - 1] == 0),
        (Some((first, last)), length @ ..=12) => {
            is_in(first) | bytes[length / 2 - 2..].first_chunk().is_some_and(is_in) | is_in(last)
        }
        _ => memchr::memchr(0, bytes).is_some(),
    }
}

/// PostgreSQL cannot store a NUL.
fn check_no_nul(string: &str) -> Result<(), String> {
    match has_nul(string) {
        true => Err(format!("{} holds a NUL character; remove it", excerpt(string))),
        false => Ok(()),
    }
}

fn check_meta(meta: &Map<String, Value>) -> Result<(), String> {
    fn check_value(value: &Value) -> Result<(), String> {
        match value {
            Value::String(string) => check_no_nul(string),
            Value::Array(values) => values.iter().try_for_each(check_value),
            Value::Object(map) => check_meta(map),
            _ => Ok(()),
        }
    }
    meta.iter().try_for_each(|(key, value)| check_no_nul(key).and_then(|()| check_value(value)))
}

/// In plain loops, since nested iterators take several times as long over a treebank.
fn string_with_nul(annotation: &Annotation) -> Option<&str> {
    macro_rules! visit {
        ($($string:expr),*) => {{
            $(if has_nul($string) {
                return Some($string);
            })*
        }};
    }
    for span in &annotation.spans {
        for part in span.parts.as_deref().unwrap_or_default() {
            visit!(&part.label);
        }
        visit!(
            &span.label,
            span.id.as_deref().unwrap_or_default(),
            span.entity.as_deref().unwrap_or_default()
        );
        for (name, feature) in &span.features {
            visit!(name);
            match feature {
                Feature::Text(text) => visit!(text),
                Feature::Segments(segments) => {
                    for segment in segments {
                        visit!(&segment.form, &segment.tag);
                    }
                }
            }
        }
    }
    for arc in &annotation.arcs {
        visit!(&arc.from, &arc.to, &arc.label);
    }
    annotation.chains.iter().flat_map(|chain| &chain.spans).map(String::as_str).find(|id| has_nul(id))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_nul_is_found_wherever_it_stands() {
        for filler in ["a", "\u{1}", "\u{80}", "가"] {
            for (before, after) in (0..16).flat_map(|before| (0..16).map(move |after| (before, after))) {
                let parts = [filler.repeat(before), filler.repeat(after)];
                assert!(super::has_nul(&parts.join("\0")) && !super::has_nul(&parts.concat()));
            }
        }
    }
}
