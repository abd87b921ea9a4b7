//! JSON Lines, one document a line: the format that loses nothing.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use goldlens_model::{Annotation, Arc, Chain, Document, DocumentLayer, IndexedText, Range, Span};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Map, Value};

use crate::fault::excerpt;
use crate::input::Input;
use crate::losses::Holds;
use crate::output::Output;
use crate::reader::{Parser, Records, by_lines};
use crate::writer::Encoder;
use crate::{Fault, ReadOptions, Record, Source};

/// Where other tools keep their annotations.
const FOREIGN_KEYS: [&str; 6] = ["spans", "entities", "ents", "label", "labels", "annotations"];

pub struct Reader {
    annotations: bool,
    is_first: bool,
}

/// A document as people write it: `null` stands for absent, and an id may be a number.
#[derive(Deserialize)]
#[serde(expecting = "a JSON object such as {\"text\":\"…\"}")]
struct Line<Layers> {
    #[serde(default)]
    id: Value,
    text: Option<String>,
    language: Option<String>,
    partition: Option<String>,
    meta: Option<Map<String, Value>>,
    sets: Option<Vec<String>>,
    sentences: Option<Vec<Range>>,
    tokens: Option<Vec<Range>>,
    layers: Option<Layers>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

/// Strict, because a misspelt key would read as "annotated, with nothing found".
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a layer such as {\"spans\":[…]}")]
struct Layer {
    spans: Vec<Span>,
    arcs: Vec<Arc>,
    chains: Vec<Chain>,
    covered: Option<Vec<Range>>,
}

impl Reader {
    pub fn new(options: &ReadOptions) -> Reader {
        Reader { annotations: options.annotations, is_first: true }
    }

    fn document(&self, json: &str) -> Result<Document, String> {
        if !self.annotations {
            return parse::<IgnoredAny>(json)?.into_document();
        }
        let mut line = parse::<BTreeMap<String, Layer>>(json)?;
        let layers = line.layers.take();
        if let Some(key) =
            FOREIGN_KEYS.iter().find(|key| layers.is_none() && line.unknown.contains_key(**key))
        {
            return Err(format!(
                "annotations under \"{key}\" are not read; put them in \"layers\":{{\"entities\":{{\"spans\":[…]}}}}, \
                 or import the texts alone with --as text"
            ));
        }
        let layers = layers.into_iter().flatten().map(|(name, Layer { spans, arcs, chains, covered })| {
            (name, DocumentLayer { annotation: Annotation { spans, arcs, chains }, covered })
        });
        Ok(Document { layers: layers.collect(), ..line.into_document()? })
    }
}

impl Parser for Reader {
    fn next(&mut self, input: &mut Input) -> Result<Option<Record>, Fault> {
        loop {
            let line = input.line();
            let raw = input.peek_line()?;
            if raw.is_empty() {
                return Ok(None);
            }
            // Files that were joined keep their byte order marks.
            let (json, length) = (raw.trim_start_matches('\u{feff}').trim(), raw.len());
            if self.is_first && (json.starts_with('[') || json == "{") {
                let (found, filter) =
                    if json == "{" { ("JSON over several lines", ".") } else { ("a JSON array", ".[]") };
                let remedy = format!("write one document a line, as jq -c '{filter}' does");
                return Err(Fault::fatal(line, format!("this is {found}, not JSON Lines; {remedy}")));
            }
            let document = (!json.is_empty()).then(|| self.document(json));
            input.consume(length);
            if let Some(document) = document {
                self.is_first = false;
                let document = document.map_err(|message| Fault::in_document(line, message))?;
                return Ok(Some(Record::new(document, line)));
            }
        }
    }
}

fn parse<Layers: DeserializeOwned>(json: &str) -> Result<Line<Layers>, String> {
    serde_json::from_str(json).map_err(|error| {
        let message = error.to_string().replace("expected i32", "expected an offset such as 12");
        let message = message.rsplit_once(" at line ").map_or(message.as_str(), |(message, _)| message);
        let near = &json[json.floor_char_boundary(error.column().saturating_sub(40))..];
        let remedy = if error.is_data() { "" } else { "; each line must be one whole JSON object" };
        let message = &message[..message.floor_char_boundary(300)];
        format!("{message}, near {}{remedy}", excerpt(near))
    })
}

impl<Layers> Line<Layers> {
    fn into_document(self) -> Result<Document, String> {
        let Some(text) = self.text else {
            let keys: Vec<&str> = self.unknown.keys().map(String::as_str).collect();
            let others =
                if keys.is_empty() { String::new() } else { format!(", only {}", excerpt(&keys.join(", "))) };
            return Err(format!("there is no \"text\"{others}; put the document's text under that key"));
        };
        let id = match self.id {
            Value::Null => String::new(),
            Value::String(id) => id,
            // Any other number has been rounded by now.
            Value::Number(id) if !id.is_f64() => id.to_string(),
            other => {
                return Err(format!("{} cannot be an id; write it as a string", excerpt(&other.to_string())));
            }
        };
        let mut meta = self.meta.unwrap_or_default();
        for (key, value) in self.unknown {
            if meta.get(&key).is_some_and(|known| *known != value) {
                return Err(format!(
                    "{} has one value in \"meta\" and another beside it; keep one",
                    excerpt(&key)
                ));
            }
            meta.insert(key, value);
        }
        Ok(Document {
            id,
            text,
            language: self.language,
            partition: self.partition,
            meta,
            sets: self.sets.unwrap_or_default(),
            sentences: self.sentences.unwrap_or_default(),
            tokens: self.tokens.unwrap_or_default(),
            ..Document::default()
        })
    }
}

pub fn write(out: &mut impl Write, document: &Document) -> io::Result<()> {
    let text = IndexedText::new(&document.text);
    let mut document = document.clone();
    for layer in document.layers.values_mut() {
        let Annotation { spans, arcs, .. } = &mut layer.annotation;
        // An arc's end may be a referent, whose name a span must not take.
        let ends = arcs.iter().flat_map(|arc| [&arc.from, &arc.to]);
        let taken: HashSet<String> = spans.iter().flat_map(|span| &span.id).chain(ends).cloned().collect();
        let mut free = (1..).map(|number| format!("s{number}")).filter(|id| !taken.contains(id));
        for span in spans {
            span.id = span.id.take().or_else(|| free.next());
            span.text = text.slice(span.range()).map(String::from);
        }
    }
    serde_json::to_writer(&mut *out, &document)?;
    out.write_all(b"\n")
}

pub fn open(source: &Source, options: &ReadOptions) -> Result<Records, Fault> {
    by_lines(source, options, |_| Ok(Reader::new(options)))
}

pub(crate) fn encoder() -> Box<dyn Encoder> {
    Box::new(Encoding)
}

struct Encoding;

impl Encoder for Encoding {
    fn holds(&self) -> Holds {
        Holds::EVERYTHING
    }

    fn write(&mut self, document: &Document, out: &mut Output) -> io::Result<()> {
        write(&mut out.main, document)
    }
}
