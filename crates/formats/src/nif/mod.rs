//! NIF 2 in Turtle: a `nif:Context` for each document, and a `nif:Phrase` for each mention.
//!
//! `turtle` parses a file into a `graph`, `outline` finds its documents, `layout` places their strings, and `read`
//! makes records of them.

mod graph;
mod iri;
mod layout;
mod outline;
mod read;
mod turtle;
mod write;

use std::io;

use goldlens_model::Document;

pub use self::read::open;
pub use self::write::nif_reply;
use crate::losses::Holds;
use crate::output::Output;
use crate::writer::Encoder;

const NIF: &str = "http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#";
const ITS: &str = "http://www.w3.org/2005/11/its/rdf#";
const DCTERMS: &str = "http://purl.org/dc/terms/";
const RDF: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
const XSD: &str = "http://www.w3.org/2001/XMLSchema#";
/// For what NIF has no property of its own.
const GOLDLENS: &str = "urn:goldlens:property:";

pub(crate) fn encoder() -> Box<dyn Encoder> {
    Box::new(Encoding)
}

struct Encoding;

impl Encoder for Encoding {
    fn holds(&self) -> Holds {
        Holds { links: true, other_links: true, details: true, ..Holds::MENTIONS }
    }

    fn start(&mut self, out: &mut Output) -> io::Result<()> {
        write::write_header(&mut out.main)
    }

    fn write(&mut self, document: &Document, out: &mut Output) -> io::Result<()> {
        write::write(&mut out.main, document)
    }
}
