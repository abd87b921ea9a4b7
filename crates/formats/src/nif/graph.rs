//! The statements of a Turtle file that matter to NIF. They may come in any order, so all are held.

use std::collections::HashMap;

use oxrdf::{NamedOrBlankNode, Term, Triple};
use oxttl::TurtleParser;

use super::{DCTERMS, GOLDLENS, ITS, NIF};
use crate::Fault;
use crate::input::{Input, RECORD_BYTES};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Property {
    Type,
    Text,
    Begin,
    End,
    Anchor,
    Context,
    Entity,
    Class,
    Identifier,
    Language,
    Partition,
    Meta,
    Annotated,
    Spelling,
}

const PROPERTIES: [(&str, &str, Property); 15] = [
    ("http://www.w3.org/1999/02/22-rdf-syntax-ns#", "type", Property::Type),
    (NIF, "isString", Property::Text),
    (NIF, "beginIndex", Property::Begin),
    (NIF, "endIndex", Property::End),
    (NIF, "anchorOf", Property::Anchor),
    (NIF, "referenceContext", Property::Context),
    (NIF, "taMsClassRef", Property::Class),
    (ITS, "taIdentRef", Property::Entity),
    (ITS, "taClassRef", Property::Class),
    (DCTERMS, "identifier", Property::Identifier),
    (DCTERMS, "language", Property::Language),
    (GOLDLENS, "partition", Property::Partition),
    (GOLDLENS, "meta", Property::Meta),
    (GOLDLENS, "annotated", Property::Annotated),
    (GOLDLENS, "spelling", Property::Spelling),
];

pub struct Node {
    pub name: String,
    /// Where the first statement about it ends.
    pub line: u64,
    statements: Vec<(Property, String)>,
}

impl Node {
    /// In the order of the file, each once.
    pub fn values(&self, property: Property) -> impl Iterator<Item = &str> {
        let mut seen = std::collections::HashSet::new();
        let values = self.statements.iter().filter(move |(of, _)| *of == property);
        values.map(|(_, value)| value.as_str()).filter(move |value| seen.insert(*value))
    }

    pub fn first(&self, property: Property) -> Option<&str> {
        self.statements.iter().find(|(of, _)| *of == property).map(|(_, value)| value.as_str())
    }
}

#[derive(Default)]
struct Graph {
    nodes: Vec<Node>,
    positions: HashMap<NamedOrBlankNode, usize>,
}

/// The subjects, in the order of the file.
pub fn load(input: &mut Input) -> Result<Vec<Node>, Fault> {
    let mut parser = TurtleParser::new().low_level();
    let mut graph = Graph::default();
    // Bytes since the last triple. Feeding a line at a time places each triple; the parser scans an
    // unfinished literal anew each time, so a long one is fed in growing pieces.
    let mut unfinished = 0;
    while !parser.is_end() {
        let line = input.line();
        let piece = input.peek(if unfinished > 4096 { unfinished } else { 1 })?;
        let length = piece.len();
        if length == 0 {
            parser.end()
        } else {
            parser.extend_from_slice(piece.as_bytes())
        }
        input.consume(length);
        unfinished += length;
        while let Some(triple) = parser.parse_next() {
            let triple = triple.map_err(|error| {
                let message: String = error.message().chars().take(200).collect();
                Fault::fatal(error.location().start.line + 1, format!("this is not valid Turtle: {message}"))
            })?;
            graph.add(triple, line);
            unfinished = 0;
        }
        if unfinished > RECORD_BYTES / 2 {
            return Err(Fault::fatal(line, "a statement does not end; look for a quote that is not closed"));
        }
    }
    Ok(graph.nodes)
}

impl Graph {
    fn add(&mut self, Triple { subject, predicate, object }: Triple, line: u64) {
        let known =
            PROPERTIES.iter().find(|(space, name, _)| predicate.as_str().strip_suffix(name) == Some(space));
        let Some(&(.., property)) = known else { return };
        let position = *self.positions.entry(subject).or_insert_with_key(|subject| {
            let name = match subject {
                NamedOrBlankNode::NamedNode(node) => node.as_str().into(),
                NamedOrBlankNode::BlankNode(node) => node.to_string(),
            };
            self.nodes.push(Node { name, line, statements: Vec::new() });
            self.nodes.len() - 1
        });
        let statements = &mut self.nodes[position].statements;
        let value = match object {
            // A language given as an IRI is no tag.
            Term::NamedNode(_) if property == Property::Language => return,
            Term::NamedNode(node) => node.into_string(),
            Term::Literal(literal) => {
                let tag = literal.language().filter(|_| property == Property::Text);
                statements.extend(tag.map(|tag| (Property::Language, tag.into())));
                literal.value().into()
            }
            blank => blank.to_string(),
        };
        statements.push((property, value));
    }
}
