//! What holds for every document that is read, whatever its format.

use std::collections::HashSet;

use goldlens_model::{Annotation, Document, DocumentLayer, Feature, IndexedText, Range, limits};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::coverage::Coverage;
use crate::fault::excerpt;
use crate::{Fault, Record};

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
    let text = IndexedText::new(&document.text);
    if text.range().len() > limits::DOCUMENT_CHARS {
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
    check_ranges("sentence", &document.sentences, text.range())?;
    check_ranges("token", &document.tokens, text.range())?;
    layers().try_for_each(|(name, layer)| {
        check_layer(&text, layer)
            .map_err(|fault| format!("in {} of {}, {fault}", excerpt(name), excerpt(&document.id)))
    })
}

fn check_layer(text: &IndexedText, layer: &DocumentLayer) -> Result<(), String> {
    let annotation = &layer.annotation;
    strings_of(annotation).try_for_each(|string| check_no_nul(string))?;
    let mut ids = HashSet::with_capacity(annotation.arcs.len());
    if let Some(id) = annotation.spans.iter().flat_map(|span| &span.id).find(|id| !ids.insert(*id)) {
        return Err(format!("two spans have the id {}; give each its own", excerpt(id)));
    }
    let Some(covered) = &layer.covered else { return Ok(()) };
    check_ranges("covered range", covered, text.range())?;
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

/// PostgreSQL cannot store a NUL.
fn check_no_nul(string: &str) -> Result<(), String> {
    match string.contains('\0') {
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

fn strings_of(annotation: &Annotation) -> impl Iterator<Item = &String> {
    let of_spans = annotation.spans.iter().flat_map(|span| {
        let values = span.features.values().flat_map(|feature| {
            let (text, segments) = match feature {
                Feature::Text(text) => (Some(text), &[][..]),
                Feature::Segments(segments) => (None, &segments[..]),
            };
            text.into_iter().chain(segments.iter().flat_map(|s| [&s.form, &s.tag]))
        });
        let labels = span.parts.iter().flatten().map(|part| &part.label).chain([&span.label]);
        labels.chain(&span.id).chain(&span.entity).chain(span.features.keys()).chain(values)
    });
    let of_arcs = annotation.arcs.iter().flat_map(|arc| [&arc.from, &arc.to, &arc.label]);
    of_spans.chain(of_arcs).chain(annotation.chains.iter().flat_map(|chain| &chain.spans))
}
