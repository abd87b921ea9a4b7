//! Parses Turtle into the graph, putting up with prefixes that are not declared.

use oxttl::TurtleParser;

use super::graph::{Graph, GraphBuilder};
use super::{DCTERMS, ITS, NIF, RDF, XSD, iri};
use crate::fault::excerpt;
use crate::input::{Input, RECORD_BYTES};
use crate::{Fault, Finding, FindingKind, Outcome, ReadOptions, Source};

const USUAL_PREFIXES: [(&str, &str); 19] = [
    ("nif", NIF),
    ("itsrdf", ITS),
    ("its", ITS),
    ("xsd", XSD),
    ("rdf", RDF),
    ("rdfs", "http://www.w3.org/2000/01/rdf-schema#"),
    ("owl", "http://www.w3.org/2002/07/owl#"),
    ("dcterms", DCTERMS),
    ("dct", DCTERMS),
    ("dc", "http://purl.org/dc/elements/1.1/"),
    ("prov", "http://www.w3.org/ns/prov#"),
    ("foaf", "http://xmlns.com/foaf/0.1/"),
    ("schema", "http://schema.org/"),
    ("nerd", "http://nerd.eurecom.fr/ontology#"),
    ("dbo", "http://dbpedia.org/ontology/"),
    ("dbr", "http://dbpedia.org/resource/"),
    ("dbpedia", "http://dbpedia.org/resource/"),
    ("wd", "http://www.wikidata.org/entity/"),
    ("yago", "http://yago-knowledge.org/resource/"),
];
/// The parser takes no prefix once it has started, so each of these has the file read again up to its first use.
const MOST_UNDECLARED: usize = 16;

enum Stop {
    Undeclared { prefix: String, line: u64 },
    Fault(Fault),
}

/// The graph, and what there is to say about the file as a whole.
pub fn load(source: &Source, options: &ReadOptions) -> Result<(Graph, Vec<Finding>), Fault> {
    let (mut undeclared, mut findings) = (Vec::new(), Vec::new());
    loop {
        let mut input = Input::new(source.open()?, options.encoding.as_deref())?;
        let (prefix, line) = match parse(&mut input, &undeclared) {
            Ok(graph) => return Ok((graph, findings)),
            Err(Stop::Fault(fault)) => return Err(fault),
            Err(Stop::Undeclared { prefix, line }) => (prefix, line),
        };
        let value = format!("{prefix}:");
        let problem = format!("the prefix {} is not declared", excerpt(&value));
        if undeclared.len() == MOST_UNDECLARED {
            let message = format!("{problem}, nor are {MOST_UNDECLARED} others; declare them with @prefix");
            return Err(Fault::fatal(line, message));
        }
        let message = format!("{problem}, so its names stay as they are written; declare it with @prefix");
        findings.push(Finding::new(FindingKind::MalformedLink, Outcome::Kept, line, &value, &message));
        undeclared.push(prefix);
    }
}

fn parse(input: &mut Input, undeclared: &[String]) -> Result<Graph, Stop> {
    let usual = USUAL_PREFIXES.iter().map(|(prefix, namespace)| (*prefix, namespace.to_string()));
    let mut parser = usual
        .chain(undeclared.iter().map(|prefix| (prefix.as_str(), iri::of_undeclared(prefix))))
        .try_fold(TurtleParser::new().lenient(), |parser, (prefix, iri)| parser.with_prefix(prefix, iri))
        .map_err(|error| Stop::Fault(Fault::fatal(None, error.to_string())))?
        .low_level();
    let mut graph = GraphBuilder::default();
    // Bytes since the last triple. Feeding a line at a time places each triple; the parser scans an
    // unfinished literal anew each time, so a long one is fed in growing pieces.
    let mut unfinished = 0;
    let (mut is_between_statements, mut opened_at) = (true, None);
    while !parser.is_end() {
        let line = input.line();
        let piece = input.peek(if unfinished > 4096 { unfinished } else { 1 }).map_err(Stop::Fault)?;
        let (length, bare) = (piece.len(), piece.trim_ascii());
        if is_between_statements && !holds_no_statement(bare) {
            (is_between_statements, opened_at) = (false, Some(line));
        }
        let (ends_in_stop, is_stop) = (bare.ends_with('.'), bare == ".");
        if length == 0 {
            parser.end()
        } else {
            // Files that were joined keep their byte order marks.
            let piece =
                piece.strip_prefix('\u{feff}').filter(|_| bare.starts_with("\u{feff}@")).unwrap_or(piece);
            parser.extend_from_slice(piece.as_bytes())
        }
        input.consume(length);
        unfinished = if is_between_statements { 0 } else { unfinished + length };
        while let Some(triple) = parser.parse_next() {
            let triple = triple.map_err(|error| stop(error.message(), error.location().start.line + 1))?;
            graph.add(triple, opened_at.take().unwrap_or(line));
            unfinished = 0;
        }
        if is_stop || (ends_in_stop && unfinished == 0) {
            graph.end_statement();
            is_between_statements = true;
        }
        if unfinished > RECORD_BYTES / 2 {
            let message = "a statement does not end; look for a quote that is not closed";
            return Err(Stop::Fault(Fault::fatal(opened_at.unwrap_or(line), message)));
        }
    }
    Ok(graph.finish())
}

fn holds_no_statement(line: &str) -> bool {
    line.is_empty() || line.starts_with(['#', '@']) || line.starts_with("PREFIX ")
}

fn stop(message: &str, line: u64) -> Stop {
    match message.strip_prefix("The prefix ").and_then(|rest| rest.strip_suffix(": has not been declared")) {
        Some(prefix) => Stop::Undeclared { prefix: prefix.into(), line },
        None => {
            let message: String = message.chars().take(200).collect();
            Stop::Fault(Fault::fatal(line, format!("this is not valid Turtle: {message}")))
        }
    }
}
