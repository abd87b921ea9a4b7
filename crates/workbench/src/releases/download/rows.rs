//! The files that Hugging Face `datasets` loads. Every row has every column, each of one declared type; what is free
//! in form is JSON in a string.

use std::io::{self, Write};

use goldlens_model::{Arc, Chain, Document, DocumentLayer, IndexedText, Link, Offset, Range};
use serde::Serialize;

use crate::db::json;

/// Each set, and its split. The last is for documents in none of the others.
pub(super) const SPLITS: [(&str, &str); 4] =
    [("train", "train"), ("dev", "validation"), ("test", "test"), ("", "unassigned")];

/// The columns of `Row`, as a data card declares them.
pub(super) const FEATURES: &str = "  features:
  - {name: id, dtype: string}
  - {name: text, dtype: string}
  - {name: language, dtype: string}
  - {name: partition, dtype: string}
  - {name: meta, dtype: string}
  - {name: sets, list: string}
  - {name: covered, list: [{name: start, dtype: int32}, {name: end, dtype: int32}]}
  - {name: sentences, list: [{name: start, dtype: int32}, {name: end, dtype: int32}]}
  - {name: tokens, list: [{name: start, dtype: int32}, {name: end, dtype: int32}]}
  - name: mentions
    list:
    - {name: id, dtype: string}
    - {name: start, dtype: int32}
    - {name: end, dtype: int32}
    - {name: text, dtype: string}
    - {name: label, dtype: string}
    - {name: link, dtype: string}
    - {name: other_links, list: string}
    - {name: fragments, list: [{name: start, dtype: int32}, {name: end, dtype: int32}]}
    - {name: morpheme, dtype: int32}
    - {name: features, dtype: string}
  - {name: arcs, list: [{name: from, dtype: string}, {name: to, dtype: string}, {name: label, dtype: string}]}
  - {name: chains, list: [{name: spans, list: string}]}
";

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    text: &'a str,
    language: Option<&'a str>,
    partition: Option<&'a str>,
    meta: String,
    sets: &'a [String],
    covered: Vec<Stretch>,
    sentences: Vec<Stretch>,
    tokens: Vec<Stretch>,
    mentions: Vec<Mention<'a>>,
    arcs: &'a [Arc],
    chains: &'a [Chain],
}

#[derive(Serialize)]
struct Stretch {
    start: Offset,
    end: Offset,
}

#[derive(Serialize)]
struct Mention<'a> {
    id: Option<&'a str>,
    start: Offset,
    end: Offset,
    text: Option<&'a str>,
    label: &'a str,
    link: Option<&'a Link>,
    other_links: &'a [Link],
    fragments: Vec<Stretch>,
    morpheme: Option<u16>,
    features: String,
}

pub(super) fn path(view: &str, split: &str) -> String {
    format!("data/{view}/{split}.jsonl")
}

/// A place in `SPLITS`. Of several sets the last wins, so that nothing is both trained and tested on.
pub(super) fn split_of(document: &Document) -> usize {
    SPLITS
        .iter()
        .rposition(|(set, _)| document.sets.iter().any(|name| name == set))
        .unwrap_or(SPLITS.len() - 1)
}

pub(super) fn write(out: &mut impl Write, document: &Document, layer: &DocumentLayer) -> io::Result<()> {
    let text = IndexedText::new(&document.text);
    let stretches =
        |ranges: &[Range]| ranges.iter().map(|&Range { start, end }| Stretch { start, end }).collect();
    let mentions = layer.annotation.spans.iter().map(|span| Mention {
        id: span.id.as_deref(),
        start: span.start,
        end: span.end,
        text: text.slice(span.range()),
        label: &span.label,
        link: span.link.as_ref(),
        other_links: &span.other_links,
        fragments: stretches(&span.fragments),
        morpheme: span.morpheme,
        features: json(&span.features),
    });
    let row = Row {
        id: &document.id,
        text: &document.text,
        language: document.language.as_deref(),
        partition: document.partition.as_deref(),
        meta: json(&document.meta),
        sets: &document.sets,
        covered: stretches(layer.covered.as_deref().unwrap_or(&[text.range()])),
        sentences: stretches(&document.sentences),
        tokens: stretches(&document.tokens),
        mentions: mentions.collect(),
        arcs: &layer.annotation.arcs,
        chains: &layer.annotation.chains,
    };
    serde_json::to_writer(&mut *out, &row)?;
    out.write_all(b"\n")
}
