//! Writes Turtle directly, a context and its phrases at a time.

use std::collections::HashMap;
use std::io::{self, Write};

use goldlens_model::{Document, IndexedText, Range, Span};
use oxrdf::{LiteralRef, NamedNodeRef};

use super::{DCTERMS, GOLDLENS, ITS, NIF, XSD, iri};
use crate::writer::mentions;

pub fn write_header(out: &mut impl Write) -> io::Result<()> {
    let prefixes =
        [("nif", NIF), ("itsrdf", ITS), ("dcterms", DCTERMS), ("xsd", XSD), ("goldlens", GOLDLENS)];
    prefixes.iter().try_for_each(|(prefix, namespace)| writeln!(out, "@prefix {prefix}: <{namespace}> ."))
}

pub fn write(out: &mut impl Write, document: &Document) -> io::Result<()> {
    write_under(out, document, &iri::of_document(&document.id))
}

/// A web service's answer: as a file, but under the IRIs that the caller gave its texts.
pub fn nif_reply(documents: &[Document]) -> io::Result<String> {
    let mut out = Vec::new();
    write_header(&mut out)?;
    for document in documents {
        match !document.id.contains('#') && NamedNodeRef::new(&document.id).is_ok() {
            true => write_under(&mut out, document, &document.id)?,
            false => write(&mut out, document)?,
        }
    }
    String::from_utf8(out).map_err(io::Error::other)
}

fn write_under(out: &mut impl Write, document: &Document, base: &str) -> io::Result<()> {
    let text = IndexedText::new(&document.text);
    let context = open_string(out, base, text.range(), "Context")?;
    write_literal(out, "nif:isString", &document.text)?;
    write_literal(out, "dcterms:identifier", &document.id)?;
    let meta = (!document.meta.is_empty()).then(|| serde_json::to_string(&document.meta)).transpose()?;
    let optional = [
        ("dcterms:language", &document.language),
        ("goldlens:partition", &document.partition),
        ("goldlens:meta", &meta),
    ];
    for (property, value) in optional {
        value.iter().try_for_each(|value| write_literal(out, property, value))?;
    }
    writeln!(out, " ;\n    goldlens:annotated {} .", mentions(document).is_some())?;

    // An IRI names a range, so all but the first string over a range are told apart by a number.
    let mut stacked = HashMap::from([(text.range(), 1)]);
    for span in mentions(document).unwrap_or_default() {
        let height = *stacked.entry(span.range()).and_modify(|height| *height += 1).or_insert(1);
        let base = if height == 1 { base } else { &format!("{base}/{height}") };
        open_string(out, base, span.range(), "Phrase")?;
        write_literal(out, "nif:anchorOf", text.slice(span.range()).unwrap_or_default())?;
        write_meaning(out, span)?;
        writeln!(out, " ;\n    nif:referenceContext {context} .")?;
    }
    Ok(())
}

/// Starts the statement about a stretch of text, and returns its subject.
fn open_string(out: &mut impl Write, base: &str, range: Range, class: &str) -> io::Result<String> {
    let subject = format!("<{base}#char={},{}>", range.start, range.end);
    write!(out, "\n{subject}\n    a nif:{class}, nif:String, nif:RFC5147String")?;
    for (property, offset) in [("beginIndex", range.start), ("endIndex", range.end)] {
        write!(out, " ;\n    nif:{property} \"{offset}\"^^xsd:nonNegativeInteger")?;
    }
    Ok(subject)
}

fn write_meaning(out: &mut impl Write, span: &Span) -> io::Result<()> {
    if !span.label.is_empty() {
        write!(out, " ;\n    itsrdf:taClassRef <{}>", iri::of_label(&span.label))?;
    }
    for link in span.link.iter().chain(&span.other_links) {
        let entity = iri::of_link(link);
        write!(out, " ;\n    itsrdf:taIdentRef <{entity}>")?;
        if iri::link(&entity).as_ref() != Ok(link) {
            write_literal(out, "goldlens:spelling", link.as_str())?;
        }
    }
    if let Some(confidence) = span.confidence {
        write!(out, " ;\n    itsrdf:taConfidence \"{}\"^^xsd:double", f64::from(confidence))?;
    }
    Ok(())
}

fn write_literal(out: &mut impl Write, property: &str, value: &str) -> io::Result<()> {
    write!(out, " ;\n    {property} {}", LiteralRef::new_simple_literal(value))
}
