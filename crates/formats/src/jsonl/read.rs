//! Reads documents as people write them: `null` stands for absent, and an id may be a number.

use std::collections::{BTreeMap, HashSet};

use goldlens_model::{Annotation, Arc, Chain, Document, DocumentLayer, Range, Span};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use crate::fault::excerpt;
use crate::json::{self, Object, Open, Piece, Unread, Values};
use crate::reader::Records;
use crate::{Fault, ReadOptions, Record, Source};

/// Where other tools keep their annotations.
const FOREIGN_KEYS: [&str; 6] = ["spans", "entities", "ents", "label", "labels", "annotations"];

#[derive(Deserialize)]
struct Line<Layers, Versions> {
    #[serde(default)]
    id: Value,
    text: Option<String>,
    language: Option<String>,
    partition: Option<String>,
    meta: Option<Object>,
    sets: Option<Vec<String>>,
    sentences: Option<Vec<Range>>,
    tokens: Option<Vec<Range>>,
    layers: Option<Layers>,
    versions: Option<Versions>,
    #[serde(default)]
    kept: Value,
}

type Layers = BTreeMap<String, Layer>;

/// Strict, because a misspelt key would read as "annotated, with nothing found".
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a layer such as {\"spans\":[…]}")]
struct Layer {
    spans: Option<Vec<Open<GivenSpan>>>,
    arcs: Option<Vec<Arc>>,
    chains: Option<Vec<Chain>>,
    covered: Option<Vec<Range>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct GivenSpan {
    id: Value,
    start: Value,
    end: Value,
    label: Value,
    text: Option<String>,
    link: Value,
}

pub fn open(source: &Source, options: &ReadOptions) -> Result<Records, Fault> {
    let (mut unread, annotations) = (Unread::default(), options.annotations);
    Ok(Values::open(source, options)?.records(move |piece| match annotations {
        true => annotated(piece, &mut unread),
        false => record_of(piece.parse::<Open<Line<IgnoredAny, IgnoredAny>>>()?, piece),
    }))
}

fn annotated(piece: Piece, unread: &mut Unread) -> Result<Record, Fault> {
    let Open(mut line, others) = piece.parse::<Open<Line<Layers, BTreeMap<String, Layers>>>>()?;
    let (layers, versions) = (line.layers.take(), line.versions.take());
    let is_bare = layers.is_none() && versions.is_none();
    if let Some(key) = FOREIGN_KEYS.iter().find(|key| is_bare && others.contains_key(**key)) {
        return Err(piece.lost(format!(
            "annotations under \"{key}\" are not read; put them in \"layers\":{{\"entities\":{{\"spans\":[…]}}}}, \
             name the tool that wrote them with --from, or import the texts alone with --as text"
        )));
    }
    let mut record = record_of(Open(line, others), piece)?;
    let mut read = |layers: Layers| {
        layers.into_iter().map(|(name, layer)| (name, layer_of(layer, &mut record, unread))).collect()
    };
    let layers = read(layers.unwrap_or_default());
    let versions = versions.into_iter().flatten().map(|(person, layers)| (person, read(layers))).collect();
    (record.document.layers, record.document.versions) = (layers, versions);
    Ok(record)
}

fn record_of<L, V>(Open(line, mut others): Open<Line<L, V>>, piece: Piece) -> Result<Record, Fault> {
    let Some(text) = line.text else {
        let keys: Vec<&str> = others.keys().map(String::as_str).collect();
        let only =
            if keys.is_empty() { String::new() } else { format!(", only {}", excerpt(&keys.join(", "))) };
        return Err(piece.lost(format!("there is no \"text\"{only}; put the document's text under that key")));
    };
    // Other programs' files may have a "kept" of their own, which goes to meta as any other key does.
    let kept = Option::deserialize(&line.kept)
        .unwrap_or_else(|_| others.insert("kept".into(), line.kept.clone()).and(None));
    let mut meta = line.meta.unwrap_or_default();
    for (key, value) in others {
        if meta.get(&key).is_some_and(|known| *known != value) {
            let key = excerpt(&key);
            return Err(
                piece.lost(format!("{key} has one value in \"meta\" and another beside it; keep one"))
            );
        }
        meta.insert(key, value);
    }
    let document = Document {
        id: json::id(line.id).map_err(|message| piece.lost(message))?,
        text,
        language: line.language,
        partition: line.partition,
        meta,
        sets: line.sets.unwrap_or_default(),
        sentences: line.sentences.unwrap_or_default(),
        tokens: line.tokens.unwrap_or_default(),
        kept: kept.unwrap_or_default(),
        ..Document::default()
    };
    Ok(Record::new(document, piece.line))
}

fn layer_of(layer: Layer, record: &mut Record, unread: &mut Unread) -> DocumentLayer {
    let given = layer.spans.unwrap_or_default();
    let (mut spans, mut gone) = (Vec::with_capacity(given.len()), HashSet::new());
    for Open(mut given, others) in given {
        let id = json::name(given.id.take());
        match span_of(given, others, record, unread) {
            Some(span) => spans.push(Span { id, ..span }),
            // It stays for now, to take its arcs with it.
            None => {
                gone.insert(spans.len());
                spans.push(Span { id, ..Span::default() });
            }
        }
    }
    let (arcs, chains) = (layer.arcs.unwrap_or_default(), layer.chains.unwrap_or_default());
    let mut annotation = Annotation { spans, arcs, chains };
    if !gone.is_empty() {
        let mut positions = 0..;
        annotation.retain_spans(|_| positions.next().is_some_and(|position| !gone.contains(&position)));
    }
    DocumentLayer { annotation, covered: layer.covered }
}

/// `None` has been noted.
fn span_of(given: GivenSpan, others: Object, record: &mut Record, unread: &mut Unread) -> Option<Span> {
    let mut span = Span { text: given.text, ..json::span(record, &given.start, &given.end, given.label)? };
    span.link = match given.link {
        Value::Null => None,
        Value::String(link) => record.link(&link, record.line).ok()?,
        other => record.link(&other.to_string(), record.line).ok()?,
    };
    for (key, value) in others.into_iter().filter(|(_, value)| !value.is_null()) {
        let named = |span: &Span| span.text.as_deref().map_or_else(|| span.range().to_string(), excerpt);
        let outcome = match key.as_str() {
            "other_links" => fill(&mut span.other_links, value),
            "entity" => fill(&mut span.entity, value),
            "fragments" => fill(&mut span.fragments, value),
            "confidence" if value.as_f64().is_some_and(|fraction| (0.0..=1.0).contains(&fraction)) => {
                fill(&mut span.confidence, value)
            }
            "morpheme" => fill(&mut span.morpheme, value),
            "features" => fill(&mut span.features, value),
            "parts" => fill(&mut span.parts, value),
            _ => {
                unread.note(record, &key, || {
                    let (span, key) = (named(&span), excerpt(&key));
                    format!("the span {span} has the unknown key {key}, which is left out of every span; mend its spelling, or move it into \"features\"")
                });
                Ok(())
            }
        };
        if let Err(error) = outcome {
            let error = error.to_string();
            let error = &error[..error.floor_char_boundary(300)];
            let remedy = if error.contains("; ") { "" } else { "; write it as the JSON Schema says" };
            json::set_aside(
                record,
                &key,
                &format!("in \"{key}\" of the span {}: {error}{remedy}", named(&span)),
            );
            return None;
        }
    }
    Some(span)
}

fn fill<T: DeserializeOwned>(field: &mut T, value: Value) -> serde_json::Result<()> {
    serde_json::from_value(value).map(|value| *field = value)
}
