//! What the writers of JSON share.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use goldlens_model::{Annotation, Document, Range};
use serde::Serialize;

use super::Object;
use crate::losses::Losses;

/// What `details` reads back.
#[derive(Serialize)]
pub struct Details<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    language: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    partition: Option<&'a str>,
    #[serde(skip_serializing_if = "Object::is_empty")]
    meta: &'a Object,
}

impl Details<'_> {
    pub fn of(document: &Document) -> Details<'_> {
        let Document { language, partition, meta, .. } = document;
        Details { language: language.as_deref(), partition: partition.as_deref(), meta }
    }
}

/// Each span's own id, or a free one.
pub fn span_ids(annotation: &Annotation) -> Vec<Cow<'_, str>> {
    // An arc's end may be a referent, whose name a span must not take.
    let ends = annotation.arcs.iter().flat_map(|arc| [&arc.from, &arc.to]);
    let taken: HashSet<&String> = annotation.spans.iter().flat_map(|span| &span.id).chain(ends).collect();
    let mut free = (1..).map(|number| format!("s{number}")).filter(|id| !taken.contains(id));
    let ids = annotation.spans.iter().map(|span| span.id.as_deref());
    ids.map(|id| id.map_or_else(|| free.next().unwrap_or_default().into(), Cow::from)).collect()
}

/// The arcs between spans that are not empty, with the positions of those spans.
pub fn arcs_between<'a>(annotation: &'a Annotation, losses: &mut Losses) -> Vec<(usize, usize, &'a str)> {
    if annotation.arcs.is_empty() {
        return Vec::new();
    }
    let spans = annotation.spans.iter().enumerate().filter(|(_, span)| !span.range().is_empty());
    let positions: HashMap<&String, usize> =
        spans.filter_map(|(position, span)| Some((span.id.as_ref()?, position))).collect();
    let arcs = annotation.arcs.iter();
    let arcs: Vec<_> = arcs
        .filter_map(|arc| Some((*positions.get(&arc.from)?, *positions.get(&arc.to)?, &*arc.label)))
        .collect();
    losses.add(
        "cannot hold an arc that does not join two stretches of text",
        annotation.arcs.len() - arcs.len(),
    );
    arcs
}

/// Each person's work on the layer that is written. One who did only part of the text is left out.
pub fn versions<'a>(document: &'a Document, losses: &mut Losses) -> Vec<(&'a str, &'a Annotation)> {
    let of_people = document.versions.values().flat_map(|layers| layers.keys());
    let name = document.layers.keys().next().or_else(|| crate::one_layer::chosen(of_people));
    let is_whole = |covered: &[Range]| {
        let text = goldlens_model::IndexedText::new(&document.text);
        !crate::coverage::Coverage::new(covered).leaves_out_words(&text)
    };
    let whole = document.versions.iter().filter_map(|(person, layers)| {
        let layer = layers.get(name?).filter(|layer| layer.covered.as_deref().is_none_or(is_whole))?;
        Some((person.as_str(), &layer.annotation))
    });
    let whole: Vec<_> = whole.collect();
    let all: usize = document.versions.values().map(|layers| layers.len()).sum();
    losses.add("cannot hold a person's version of part of a text, or of a second layer", all - whole.len());
    whole
}
