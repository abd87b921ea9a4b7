//! Writes a document as the model has it, with an id and the words for every span.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;

use goldlens_model::{Arc, Chain, Document, DocumentLayer, IndexedText, Range, Span};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::json::span_ids;
use crate::losses::Holds;
use crate::output::Output;
use crate::writer::Encoder;

pub(crate) fn encoder() -> Box<dyn Encoder> {
    Box::new(Encoding)
}

struct Encoding;

impl Encoder for Encoding {
    fn holds(&self) -> Holds {
        Holds::EVERYTHING
    }

    fn write(&mut self, document: &Document, out: &mut Output) -> io::Result<()> {
        serde_json::to_writer(&mut out.main, &Line(document))?;
        out.main.push(b'\n');
        Ok(())
    }
}

/// Writes each of these variables under its own name, if its condition holds.
macro_rules! entries {
    ($serializer:expr; $($field:ident $(if $condition:expr)?),* $(,)?) => {{
        let mut map = $serializer.serialize_map(None)?;
        $(if true $(&& $condition)? {
            map.serialize_entry(stringify!($field), &$field)?;
        })*
        map.end()
    }};
}

struct Line<'a>(&'a Document);

impl Serialize for Line<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Document { id, text, language, partition, meta, sets, sentences, tokens, layers, versions, kept } =
            self.0;
        let indexed = IndexedText::new(text);
        let layers = worded(layers, &indexed);
        let versions: BTreeMap<_, _> =
            versions.iter().map(|(person, layers)| (person, worded(layers, &indexed))).collect();
        entries!(serializer;
            id, text, language if language.is_some(), partition if partition.is_some(), meta,
            sets if !sets.is_empty(), sentences if !sentences.is_empty(), tokens if !tokens.is_empty(),
            layers, versions if !versions.is_empty(), kept if !kept.is_empty(),
        )
    }
}

#[derive(Serialize)]
struct Layer<'a> {
    spans: Vec<WordedSpan<'a>>,
    arcs: &'a [Arc],
    chains: &'a [Chain],
    #[serde(skip_serializing_if = "Option::is_none")]
    covered: Option<&'a [Range]>,
}

fn worded<'a>(
    layers: &'a BTreeMap<String, DocumentLayer>,
    text: &IndexedText<'a>,
) -> BTreeMap<&'a str, Layer<'a>> {
    let layer = |DocumentLayer { annotation, covered }: &'a DocumentLayer| {
        let spans = annotation.spans.iter().zip(span_ids(annotation));
        let spans =
            spans.map(|(span, id)| WordedSpan { span, id, words: text.slice(span.range()) }).collect();
        Layer { spans, arcs: &annotation.arcs, chains: &annotation.chains, covered: covered.as_deref() }
    };
    layers.iter().map(|(name, given)| (name.as_str(), layer(given))).collect()
}

struct WordedSpan<'a> {
    span: &'a Span,
    id: Cow<'a, str>,
    words: Option<&'a str>,
}

impl Serialize for WordedSpan<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let WordedSpan { span, id, words: text } = self;
        let Span {
            id: _,
            start,
            end,
            label,
            text: _,
            link,
            other_links,
            entity,
            fragments,
            morpheme,
            features,
            parts,
            confidence,
        } = span;
        entries!(serializer;
            id, start, end, label, text if text.is_some(), link if link.is_some(),
            other_links if !other_links.is_empty(), entity if entity.is_some(), fragments if !fragments.is_empty(),
            morpheme if morpheme.is_some(), features if !features.is_empty(), parts if parts.is_some(),
            confidence if confidence.is_some(),
        )
    }
}
