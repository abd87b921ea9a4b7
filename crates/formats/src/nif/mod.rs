//! NIF 2 in Turtle: a `nif:Context` for each document, and a `nif:Phrase` for each mention.

mod graph;
mod iri;
mod read;
mod write;

pub use read::Reader;
pub use write::{write, write_header};

const NIF: &str = "http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#";
const ITS: &str = "http://www.w3.org/2005/11/its/rdf#";
const DCTERMS: &str = "http://purl.org/dc/terms/";
const XSD: &str = "http://www.w3.org/2001/XMLSchema#";
/// For what NIF has no property of its own.
const GOLDLENS: &str = "urn:goldlens:property:";
