//! The statements of a file that matter to NIF. They may come in any order, so all are held, each value once.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::num::NonZeroU32;
use std::sync::Arc;

use oxrdf::{NamedOrBlankNode, Term, Triple};

use super::{DCTERMS, GOLDLENS, ITS, NIF, RDF, iri};

const MOST_UNREAD: usize = 12;

/// Those before `Entity` have one value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Property {
    Text,
    Begin,
    End,
    Anchor,
    Context,
    Broader,
    Entity,
    Class,
    Unit,
    Identifier,
    Language,
    Partition,
    Meta,
    SourceUrl,
    Annotated,
    Spelling,
}

const SINGLE: usize = Property::Entity as usize;
const SINGLE_NAMES: [&str; SINGLE] =
    ["isString", "beginIndex", "endIndex", "anchorOf", "referenceContext", "broaderContext"];

/// The position of a value or, for a context, of a node. It counts from 1.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Symbol(NonZeroU32);

impl Symbol {
    fn at(position: usize) -> Symbol {
        Symbol(NonZeroU32::MIN.saturating_add(position as u32))
    }

    fn position(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// What the file says of one subject.
pub struct Node {
    name: Symbol,
    /// Where the first statement about it starts; 0 while it is only referred to.
    pub line: u64,
    pub is_phrase: bool,
    pub is_sentence: bool,
    /// A paragraph, a section or a title.
    pub is_passage: bool,
    single: [Option<Symbol>; SINGLE],
    /// A second value for a property that has one.
    clash: Option<(u8, Symbol)>,
    several: Vec<(Property, Symbol)>,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    values: Vec<Arc<str>>,
    /// Some of the properties and classes that were passed over, and the line of the first.
    pub unread: (BTreeSet<String>, u64),
}

impl Node {
    fn new(name: Symbol, line: u64) -> Node {
        let (is_phrase, is_sentence, is_passage, single, clash, several) = Default::default();
        Node { name, line, is_phrase, is_sentence, is_passage, single, clash, several }
    }

    /// The position of the string that it lies in.
    pub fn parent(&self, own: usize) -> Option<usize> {
        let parents = [Property::Context, Property::Broader].map(|property| self.single[property as usize]);
        parents.into_iter().flatten().map(Symbol::position).find(|parent| *parent != own)
    }

    pub fn has(&self, property: Property) -> bool {
        self.symbols(property).next().is_some()
    }

    /// The positions of its `nif:annotationUnit`s, which say what it means on its behalf.
    pub fn units(&self) -> impl Iterator<Item = usize> {
        self.symbols(Property::Unit).map(Symbol::position)
    }

    fn symbols(&self, property: Property) -> impl Iterator<Item = Symbol> {
        let single = self.single.get(property as usize);
        let several = if single.is_some() { &[][..] } else { &self.several };
        let several = several.iter().filter(move |(of, _)| *of == property).map(|(_, value)| *value);
        single.copied().flatten().into_iter().chain(several)
    }

    fn set(&mut self, place: usize, value: Symbol) {
        if *self.single[place].get_or_insert(value) != value {
            self.clash.get_or_insert((place as u8, value));
        }
    }

    /// Whether it says all that a string needs, and is not the string that `earlier` is.
    fn stands_apart_from(&self, earlier: &Node) -> bool {
        let is_whole = self.has(Property::Text) || (self.has(Property::Begin) && self.has(Property::End));
        is_whole && self.single.iter().zip(&earlier.single).any(|(a, b)| a.is_some() && b.is_some() && a != b)
    }

    fn absorb(&mut self, other: Node) {
        for (place, value) in other.single.into_iter().enumerate() {
            value.into_iter().for_each(|value| self.set(place, value));
        }
        self.line = if self.line == 0 { other.line } else { self.line };
        self.is_phrase |= other.is_phrase;
        self.is_sentence |= other.is_sentence;
        self.is_passage |= other.is_passage;
        self.clash = self.clash.or(other.clash);
        self.several.extend(other.several);
    }
}

impl Graph {
    pub fn name(&self, node: &Node) -> &str {
        self.value(node.name)
    }

    pub fn first(&self, node: &Node, property: Property) -> Option<&str> {
        node.symbols(property).next().map(|symbol| self.value(symbol))
    }

    /// Those of the node and of its units, in the order of the file, each once.
    pub fn values(&self, node: &Node, property: Property) -> Vec<&str> {
        let of_units = node.units().flat_map(|unit| self.nodes[unit].symbols(property));
        let mut symbols: Vec<Symbol> = node.symbols(property).chain(of_units).collect();
        if symbols.len() > 1 {
            let mut seen = HashSet::new();
            symbols.retain(|symbol| seen.insert(*symbol));
        }
        symbols.into_iter().map(|symbol| self.value(symbol)).collect()
    }

    /// A property that should have one value, and two that it has.
    pub fn clash(&self, node: &Node) -> Option<(&'static str, [&str; 2])> {
        let (place, second) = node.clash.map(|(place, second)| (usize::from(place), second))?;
        let shown = |symbol: Symbol| match place >= Property::Context as usize {
            true => self.name(&self.nodes[symbol.position()]),
            false => self.value(symbol),
        };
        Some((SINGLE_NAMES[place], [node.single[place]?, second].map(shown)))
    }

    fn value(&self, symbol: Symbol) -> &str {
        &self.values[symbol.position()]
    }
}

#[derive(Default)]
pub struct GraphBuilder {
    graph: Graph,
    symbols: HashMap<Arc<str>, Symbol>,
    /// By the position of a name, the last node that has it.
    latest: Vec<Option<Symbol>>,
    /// The statement at hand. Systems reuse one IRI for several strings, which only whole statements tell apart.
    open: Option<(NamedOrBlankNode, Node)>,
}

impl GraphBuilder {
    pub fn add(&mut self, Triple { subject, predicate, object }: Triple, line: u64) {
        let predicate = predicate.as_str();
        let (property, is_type) = (property(predicate), predicate.strip_prefix(RDF) == Some("type"));
        if property.is_none() && !is_type {
            return self.pass_over(predicate, line);
        }
        let (subject, mut node) = self.open.take_if(|(open, _)| *open == subject).unwrap_or_else(|| {
            self.end_statement();
            let name = match &subject {
                NamedOrBlankNode::NamedNode(named) => self.intern(named.as_str()),
                blank => self.intern(&blank.to_string()),
            };
            (subject, Node::new(name, line))
        });
        match (property, &object) {
            (Some(property), _) => self.state(&mut node, property, &object),
            (None, Term::NamedNode(class)) => match class.as_str().strip_prefix(NIF) {
                Some("Phrase" | "EntityOccurrence") => node.is_phrase = true,
                Some("Sentence") => node.is_sentence = true,
                Some("Paragraph" | "Section" | "Title") => node.is_passage = true,
                Some("Word") => self.pass_over(class.as_str(), line),
                _ => {}
            },
            (None, _) => {}
        }
        self.open = Some((subject, node));
    }

    pub fn end_statement(&mut self) {
        let Some((_, mut node)) = self.open.take() else { return };
        let name = node.name.position();
        match self.latest[name].map(|earlier| &mut self.graph.nodes[earlier.position()]) {
            Some(earlier) if !node.stands_apart_from(earlier) => earlier.absorb(node),
            _ => {
                node.several.shrink_to_fit();
                self.latest[name] = Some(Symbol::at(self.graph.nodes.len()));
                self.graph.nodes.push(node);
            }
        }
    }

    pub fn finish(mut self) -> Graph {
        self.end_statement();
        self.graph
    }

    fn state(&mut self, node: &mut Node, property: Property, object: &Term) {
        let mut value = match object {
            // A language given as an IRI is no tag.
            Term::NamedNode(_) if property == Property::Language => return,
            Term::NamedNode(named) => self.intern(named.as_str()),
            Term::Literal(literal) => {
                if let Some(tag) = literal.language().filter(|_| property == Property::Text) {
                    node.several.push((Property::Language, self.intern(tag)));
                }
                self.intern(literal.value())
            }
            // An entity that has no name of its own is outside the knowledge base.
            _ if property == Property::Entity => self.intern("NIL"),
            _ if property == Property::Class => return,
            blank => self.intern(&blank.to_string()),
        };
        if matches!(property, Property::Context | Property::Broader | Property::Unit) {
            value = *self.latest[value.position()].get_or_insert_with(|| {
                self.graph.nodes.push(Node::new(value, 0));
                Symbol::at(self.graph.nodes.len() - 1)
            });
        }
        match property as usize {
            place if place < SINGLE => node.set(place, value),
            _ => node.several.push((property, value)),
        }
    }

    fn intern(&mut self, value: &str) -> Symbol {
        if let Some(symbol) = self.symbols.get(value) {
            return *symbol;
        }
        let (symbol, value) = (Symbol::at(self.graph.values.len()), Arc::<str>::from(value));
        self.graph.values.push(value.clone());
        self.latest.push(None);
        self.symbols.insert(value, symbol);
        symbol
    }

    fn pass_over(&mut self, name: &str, line: u64) {
        let (names, first_line) = &mut self.graph.unread;
        if !name.strip_prefix(NIF).is_some_and(repeats_the_offsets)
            && names.len() < MOST_UNREAD
            && !names.contains(iri::last_word(name))
        {
            *first_line = if names.is_empty() { line } else { *first_line };
            names.insert(iri::last_word(name).into());
        }
    }
}

fn property(iri: &str) -> Option<Property> {
    let (namespace, name) = [NIF, ITS, DCTERMS, GOLDLENS]
        .into_iter()
        .find_map(|namespace| Some((namespace, iri.strip_prefix(namespace)?)))?;
    Some(match (name, namespace) {
        ("isString", NIF) => Property::Text,
        ("beginIndex", NIF) => Property::Begin,
        ("endIndex", NIF) => Property::End,
        ("anchorOf", NIF) => Property::Anchor,
        ("referenceContext", NIF) => Property::Context,
        ("broaderContext", NIF) => Property::Broader,
        ("annotationUnit", NIF) => Property::Unit,
        ("sourceUrl", NIF) => Property::SourceUrl,
        ("taMsClassRef", NIF) | ("taClassRef", ITS) => Property::Class,
        ("taIdentRef", ITS) => Property::Entity,
        ("identifier", DCTERMS) => Property::Identifier,
        ("language", DCTERMS) => Property::Language,
        ("partition", GOLDLENS) => Property::Partition,
        ("meta", GOLDLENS) => Property::Meta,
        ("annotated", GOLDLENS) => Property::Annotated,
        ("spelling", GOLDLENS) => Property::Spelling,
        _ => return None,
    })
}

/// Properties that say only how strings lie in or after each other.
fn repeats_the_offsets(name: &str) -> bool {
    matches!(name, "context" | "hasContext" | "sentence" | "word" | "subString" | "superString")
        || ["next", "previous", "first", "last"].iter().any(|start| name.starts_with(start))
}
