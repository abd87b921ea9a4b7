//! Turns each context of the graph, with the phrases that refer to it, into a document.

use std::collections::{HashMap, HashSet};

use goldlens_model::{Annotation, Document, DocumentLayer, Link, Offset, Range, Span};

use super::graph::{self, Node, Property};
use super::{NIF, iri};
use crate::fault::excerpt;
use crate::input::Input;
use crate::reader::Parser;
use crate::{Fault, ReadOptions, Record};

pub struct Reader {
    contexts: std::vec::IntoIter<Node>,
    /// By the name of their context.
    phrases: HashMap<String, Vec<Node>>,
    /// In a file with no mention at all, a context without one was not annotated.
    has_mentions: bool,
    /// `None` when annotations are not wanted.
    layer: Option<String>,
}

impl Reader {
    pub fn new(input: &mut Input, options: &ReadOptions) -> Result<Reader, Fault> {
        let nodes = graph::load(input)?;
        let has_statements = !nodes.is_empty();
        let (contexts, others): (Vec<Node>, _) =
            nodes.into_iter().partition(|n| n.first(Property::Text).is_some());
        if contexts.is_empty() && has_statements {
            return Err(Fault::fatal(None, "there is no text; NIF gives each nif:Context a nif:isString"));
        }
        let names: HashSet<&str> = contexts.iter().map(|context| context.name.as_str()).collect();
        let mut phrases: HashMap<String, Vec<Node>> = HashMap::new();
        for node in others.into_iter().filter(|node| options.annotations && is_mention(node)) {
            let Some(context) = node.first(Property::Context).filter(|name| names.contains(name)) else {
                let remedy = "give it a nif:referenceContext that has a nif:isString";
                return Err(Fault::fatal(node.line, format!("<{}> belongs to no text; {remedy}", node.name)));
            };
            phrases.entry(context.into()).or_default().push(node);
        }
        let layer = options.annotations.then(|| options.layer.clone());
        Ok(Reader { contexts: contexts.into_iter(), has_mentions: !phrases.is_empty(), phrases, layer })
    }
}

impl Parser for Reader {
    fn next(&mut self, _: &mut Input) -> Result<Option<Record>, Fault> {
        let Some(context) = self.contexts.next() else { return Ok(None) };
        let mut document = document(&context)?;
        let mut phrases = self.phrases.remove(&context.name).unwrap_or_default();
        let line = context.line;
        let stated = context.first(Property::Annotated).map(|value| matches!(value, "true" | "1"));
        // A mention of the whole text shares its IRI with the context.
        if context.first(Property::Entity).is_some() {
            phrases.push(context);
        }
        if let Some(name) = &self.layer
            && (!phrases.is_empty() || stated.unwrap_or(self.has_mentions))
        {
            let mut annotation = Annotation::of_spans(phrases.iter().map(span).collect::<Result<_, _>>()?);
            annotation.sort();
            document.layers.insert(name.clone(), DocumentLayer { annotation, covered: None });
        }
        Ok(Some(Record::new(document, line)))
    }
}

/// Sentences and words are strings too, and name no entity.
fn is_mention(node: &Node) -> bool {
    let is_phrase = |class: &str| matches!(class.strip_prefix(NIF), Some("Phrase" | "EntityOccurrence"));
    node.first(Property::Entity).or(node.first(Property::Class)).is_some()
        || node.values(Property::Type).any(is_phrase)
}

fn document(context: &Node) -> Result<Document, Fault> {
    let owned = |property| context.first(property).map(String::from);
    let meta = context.first(Property::Meta).map(serde_json::from_str).transpose();
    let meta = meta.map_err(|error| {
        Fault::in_document(context.line, format!("goldlens:meta is not a JSON object: {error}"))
    })?;
    let id = context.first(Property::Identifier).unwrap_or(match context.name.split_once('#') {
        Some((document, range)) if range.starts_with("char=0,") || range.starts_with("offset_0_") => document,
        _ if context.name.starts_with("_:") => "",
        _ => &context.name,
    });
    Ok(Document {
        id: id.into(),
        text: only(context, Property::Text, "nif:isString")?.unwrap_or_default().into(),
        language: owned(Property::Language),
        partition: owned(Property::Partition),
        meta: meta.unwrap_or_default(),
        ..Document::default()
    })
}

fn span(phrase: &Node) -> Result<Span, Fault> {
    let range = Range {
        start: offset(phrase, Property::Begin, "nif:beginIndex")?,
        end: offset(phrase, Property::End, "nif:endIndex")?,
    };
    let spellings = phrase.values(Property::Spelling).filter_map(|spelling| Link::parse(spelling).ok());
    let spellings: HashMap<String, Link> = spellings.map(|link| (iri::of_link(&link), link)).collect();
    let links = phrase
        .values(Property::Entity)
        .map(|to| spellings.get(to).cloned().map_or_else(|| iri::link(to), Ok));
    let links = links
        .collect::<Result<Vec<_>, _>>()
        .map_err(|error| Fault::in_document(phrase.line, error.to_string()))?;
    let mut links = links.into_iter();
    Ok(Span {
        text: only(phrase, Property::Anchor, "nif:anchorOf")?.map(String::from),
        link: links.next(),
        other_links: links.collect(),
        ..Span::new(range, phrase.first(Property::Class).map(iri::label).unwrap_or_default())
    })
}

fn offset(phrase: &Node, property: Property, name: &str) -> Result<Offset, Fault> {
    let value = only(phrase, property, name)?;
    value.and_then(|value| value.trim().parse().ok()).map(Offset).ok_or_else(|| {
        let value = value.map_or("missing".into(), excerpt);
        let message =
            format!("the {name} of <{}> is {value}; give a whole number of characters", phrase.name);
        Fault::in_document(phrase.line, message)
    })
}

/// Two strings under one IRI merge into one node, which then has two values.
fn only<'a>(node: &'a Node, property: Property, name: &str) -> Result<Option<&'a str>, Fault> {
    let mut values = node.values(property);
    match (values.next(), values.next()) {
        (Some(one), Some(other)) => Err(Fault::in_document(
            node.line,
            format!(
                "<{}> has both {} and {} as its {name}; give each its own IRI",
                node.name,
                excerpt(one),
                excerpt(other)
            ),
        )),
        (value, _) => Ok(value),
    }
}
