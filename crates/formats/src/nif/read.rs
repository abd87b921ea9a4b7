//! Turns each context of the graph, with the strings that lie in it, into a document.

use std::collections::HashMap;

use goldlens_model::{Document, Feature, Link, Offset, Range, Span};

use super::graph::{Graph, Node, Property};
use super::layout::{Layout, joined_across};
use super::outline::{Context, offset, outline};
use super::{iri, turtle};
use crate::fault::excerpt;
use crate::reader::Records;
use crate::record::NO_OFFSET;
use crate::{Fault, Finding, FindingKind, Outcome, ReadOptions, Record, Source};

struct Reader {
    graph: Graph,
    /// About the file as a whole. The first document takes them.
    findings: Vec<Finding>,
    /// In a file with no mention at all, a context without one was not annotated.
    has_mentions: bool,
    /// `None` when annotations are not wanted.
    layer: Option<String>,
}

pub fn open(source: &Source, options: &ReadOptions) -> Result<Records, Fault> {
    let (graph, mut findings) = turtle::load(source, options)?;
    let (contexts, strays) = outline(&graph);
    if contexts.is_empty() && !graph.nodes.is_empty() {
        return Err(Fault::fatal(None, "there is no text; NIF gives each nif:Context a nif:isString"));
    }
    let (unread, line) = &graph.unread;
    if !unread.is_empty() && options.annotations {
        let names = unread.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
        let message = format!("there is no place for {names}; keep the file if you need them");
        findings.push(Finding::new(FindingKind::NotRead, Outcome::Kept, *line, &names, &message));
    }
    let stray = |at: usize| {
        let (node, remedy) = (&graph.nodes[at], "give it a nif:referenceContext that has a nif:isString");
        Err(Fault::in_document(node.line, format!("<{}> belongs to no text; {remedy}", graph.name(node))))
    };
    let strays: Vec<_> = strays.into_iter().filter(|_| options.annotations).map(stray).collect();
    let has_mentions = contexts.iter().any(|context| !context.mentions.is_empty());
    let layer = options.annotations.then(|| options.layer.clone());
    let mut reader = Reader { graph, findings, has_mentions, layer };
    Ok(Box::new(strays.into_iter().chain(contexts.into_iter().map(move |context| reader.record(context)))))
}

impl Reader {
    fn record(&mut self, context: Context) -> Result<Record, Fault> {
        let (graph, root) = (&self.graph, &self.graph.nodes[context.node]);
        if let Some(message) = clash(graph, root) {
            return Err(Fault::in_document(root.line, message));
        }
        let mut record = Record::new(details(graph, root)?, root.line);
        record.findings = std::mem::take(&mut self.findings);
        if context.rebuilt.is_some() {
            let message = "the context has no nif:isString; put together from its sentences";
            record.note(FindingKind::MissingText, Outcome::Mended, root.line, graph.name(root), message);
        }
        let text =
            context.rebuilt.unwrap_or_else(|| graph.first(root, Property::Text).unwrap_or_default().into());
        let counted = as_counted(graph, root, &text);
        let (drops_returns, text) = (counted.is_some(), counted.unwrap_or(text));
        let mut layout = Layout::new(graph, context.node, &text, drops_returns);
        let sentences = layout.sentences(&context.sentences, &mut record.findings);

        let mut spans = Vec::new();
        for at in context.mentions.iter().filter(|_| self.layer.is_some()) {
            let node = &graph.nodes[*at];
            let placed = match *at == context.node {
                true => Ok(Span::new(Range::of(&text), "")),
                false => place(graph, &layout, *at, &mut record),
            };
            spans.extend(
                placed.and_then(|span| explain(graph, node, span, &mut record)).map(|span| (span, node.line)),
            );
        }
        spans.sort_by_key(|(span, line)| (span.range().reading_order(), *line));
        let right = spans.iter().filter(|(span, _)| layout.holds(span.range(), span.text.as_deref()));
        record.document.sentences = joined_across(sentences, right.map(|(span, _)| span.range()));
        let stated = graph.first(root, Property::Annotated).map(|value| matches!(value, "true" | "1"));
        if let Some(layer) = &self.layer {
            if !context.mentions.is_empty() || stated.unwrap_or(self.has_mentions) {
                record.document.layers.entry(layer.clone()).or_default();
            }
            spans.into_iter().for_each(|(span, line)| record.add_span(layer, span, line));
        }
        record.document.text = text;
        Ok(record)
    }
}

/// The text with LF for CRLF, where that is what its length was counted with.
fn as_counted(graph: &Graph, context: &Node, text: &str) -> Option<String> {
    let plain = text.contains("\r\n").then(|| text.replace("\r\n", "\n"))?;
    let [start, end] = [Property::Begin, Property::End].map(|edge| offset(graph, context, edge).ok()?);
    (end? - start.unwrap_or_default() == Offset::end_of(&plain)).then_some(plain)
}

/// All of a document but its text and annotations.
fn details(graph: &Graph, context: &Node) -> Result<Document, Fault> {
    let owned = |property| graph.first(context, property).map(String::from);
    let meta = graph.first(context, Property::Meta).map(serde_json::from_str).transpose();
    let mut meta: serde_json::Map<_, _> = meta
        .map_err(|error| {
            Fault::in_document(context.line, format!("goldlens:meta is not a JSON object: {error}"))
        })?
        .unwrap_or_default();
    meta.extend(owned(Property::SourceUrl).map(|url| ("source_url".into(), url.into())));
    let name = iri::as_written(graph.name(context));
    let id = graph.first(context, Property::Identifier).unwrap_or(match name.split_once('#') {
        Some((document, range)) if range.starts_with("char=0,") || range.starts_with("offset_0_") => document,
        _ if name.starts_with("_:") => "",
        _ => name,
    });
    let (language, partition) = (owned(Property::Language), owned(Property::Partition));
    Ok(Document { id: id.into(), language, partition, meta, ..Document::default() })
}

/// A mention's offsets in its document, and its words. An `Err` has been noted.
fn place(graph: &Graph, layout: &Layout, at: usize, record: &mut Record) -> Result<Span, ()> {
    let node = &graph.nodes[at];
    let mut refuse = |value: &str, message: &str| {
        record.note(FindingKind::BadAnnotation, Outcome::SetAside, node.line, value, message)
    };
    clash(graph, node).map_or(Ok(()), Err).map_err(|message| refuse(graph.name(node), &message))?;
    let mut edge = |edge| {
        offset(graph, node, edge).map_err(|value| {
            refuse(value, &format!("{} is not an offset; give a whole number of characters", excerpt(value)))
        })
    };
    let (start, end, words) = (edge(Property::Begin)?, edge(Property::End)?, layout.words(node));
    let origin = layout.origin(at, start.unwrap_or_default(), words.as_deref());
    let [start, end] = [start, end].map(|edge| edge.map_or(NO_OFFSET, |edge| edge + origin));
    Ok(Span { text: words.map(String::from), ..Span::new(Range { start, end }, "") })
}

/// Gives a mention its label and links. An `Err` has been noted.
fn explain(graph: &Graph, node: &Node, mut span: Span, record: &mut Record) -> Result<Span, ()> {
    let spellings = graph.values(node, Property::Spelling).into_iter().flat_map(Link::parse);
    let spellings: HashMap<String, Link> = spellings.map(|link| (iri::of_link(&link), link)).collect();
    for entity in graph.values(node, Property::Entity) {
        let link = spellings.get(entity).cloned().map_or_else(|| iri::link(entity), Ok).map_err(|error| {
            record.note(FindingKind::MalformedLink, Outcome::SetAside, node.line, entity, &error.to_string())
        })?;
        match span.link {
            None => span.link = Some(link),
            Some(_) => span.other_links.push(link),
        }
    }
    let mut classes = graph.values(node, Property::Class).into_iter().map(iri::label);
    span.label = classes.next().unwrap_or_default();
    if classes.len() > 0 {
        span.features.insert("other_classes".into(), Feature::Text(classes.collect::<Vec<_>>().join(" ")));
    }
    Ok(span)
}

/// Two strings under one IRI that cannot be told apart.
fn clash(graph: &Graph, node: &Node) -> Option<String> {
    let (property, values) = graph.clash(node)?;
    let [one, other] = values.map(excerpt);
    Some(format!(
        "<{}> has both {one} and {other} as its nif:{property}; give each its own IRI",
        graph.name(node)
    ))
}
