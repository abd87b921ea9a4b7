//! N-Triples as DBpedia publishes them. SKOS labels are read too.

use std::io::{self, BufRead, Read};

use oxrdf::{NamedOrBlankNode, Term, Triple};
use oxttl::NTriplesParser;

use goldlens_model::counted;

use super::packed::Packed;
use super::{File, Intake, unreadable};
use crate::kb::building::{About, Builder, Fact, Standing, Tie};
use crate::kb::{ids, invalid};

const LINE_BYTES: u64 = 16 << 20;
const ONTOLOGY: &str = "http://dbpedia.org/ontology/";

pub fn recognises(head: &str, file: &File) -> bool {
    let mut lines = head
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .peekable();
    let is_named = [".nt", ".ttl"].iter().any(|extension| file.plain_name().ends_with(extension));
    // Those are corpora.
    !head.contains("nif-core#")
        && (is_named && lines.peek().is_none()
            || lines.take(5).any(|line| line.starts_with('<') && parse(line).is_ok())
                && !head.contains("@prefix"))
}

/// Dumps hold addresses that a strict parser refuses.
fn parse(line: &str) -> Result<Vec<Triple>, String> {
    let triples = NTriplesParser::new().lenient().for_slice(line);
    triples.collect::<Result<_, _>>().map_err(|error| error.message().into())
}

pub fn read(file: &File, packed: Packed, intake: &mut Intake) -> io::Result<String> {
    let line_end = if packed.head.contains(&b'\r') && !packed.head.contains(&b'\n') { b'\r' } else { b'\n' };
    let (position, mut input) = (packed.position.clone(), packed.utf8());
    let (mut line, mut statements, mut used) = (Vec::new(), 0, 0);
    for number in 1u64.. {
        let place = || format!("{} line {number}", file.name);
        line.clear();
        let length = input.by_ref().take(LINE_BYTES).read_until(line_end, &mut line);
        match length.map_err(|error| unreadable(&place(), error))? as u64 {
            0 => break,
            LINE_BYTES => {
                return Err(invalid(format!("{}: it is over {} MiB long", place(), LINE_BYTES >> 20)));
            }
            _ => intake.reached(file, position.share())?,
        }
        match str::from_utf8(&line).map(parse) {
            Ok(Ok(triples)) => {
                for triple in triples {
                    statements += 1;
                    used += u64::from(add(&triple, intake.builder)?);
                }
            }
            Ok(Err(message)) => {
                intake.bad(format!("{}: {message}; write one whole triple on each line", place()))?
            }
            Err(_) => intake.bad(format!("{}: the bytes are not UTF-8; save the file as that", place()))?,
        }
    }
    Ok(format!("N-Triples, with a use for {used} of {}", counted(statements, "statement")))
}

/// `None` for a page that is no entity's.
fn entity(iri: &str) -> Option<String> {
    let id = match iri.strip_prefix("http://wikidata.dbpedia.org/resource/") {
        Some(item) => ids::resolve(item).ok()?,
        None => ids::resolve(iri).ok()?,
    };
    let is_other_page = ids::article(&id).is_some_and(|(_, title)| {
        ["Category:", "File:", "Template:", "Wikipedia:", "Portal:"]
            .iter()
            .any(|space| title.starts_with(space))
            || title.contains("__")
    });
    (!is_other_page).then_some(id)
}

enum Statement<'a> {
    Label(&'a str),
    Name(&'a str, u32),
    Description(&'a str),
    Class(&'a str),
    Category(&'a str),
    Same(String),
    RedirectsTo(String),
    Disambiguates(String),
    LinksTo(String),
}

fn statement<'a>(predicate: &str, object: &'a Term) -> Option<Statement<'a>> {
    use Statement::*;
    let name = predicate.rsplit(['/', '#']).next()?;
    // These are the raw fields of infoboxes.
    let name = Some(name).filter(|_| !predicate.contains("dbpedia.org/property/"))?;
    Some(match object {
        Term::Literal(literal) => match (name, literal.value()) {
            ("label" | "prefLabel", text) => Label(text),
            ("altLabel" | "name" | "alias" | "nick" | "abbreviation" | "alternateName", text) => {
                Name(text, 0)
            }
            ("wikiPageWikiLinkText", text) => Name(text, 1),
            ("comment" | "abstract" | "description" | "definition", text) => Description(text),
            _ => return None,
        },
        Term::NamedNode(node) => match (name, node.as_str()) {
            ("type", iri) => Class(iri.strip_prefix(ONTOLOGY).filter(|class| !class.contains([':', '/']))?),
            ("subject", iri) => Category(iri.split_once("/resource/")?.1.split_once(':')?.1),
            ("sameAs" | "exactMatch", iri) => Same(entity(iri)?),
            ("wikiPageRedirects", iri) => RedirectsTo(entity(iri)?),
            ("wikiPageDisambiguates", iri) => Disambiguates(entity(iri)?),
            (_, iri) if predicate.starts_with(ONTOLOGY) && iri.contains("dbpedia.org/resource/") => {
                LinksTo(entity(iri)?)
            }
            _ => return None,
        },
        _ => return None,
    })
}

/// Whether it says anything that a base holds.
fn add(triple: &Triple, builder: &mut Builder) -> io::Result<bool> {
    let NamedOrBlankNode::NamedNode(subject) = &triple.subject else { return Ok(false) };
    let Some(statement) = statement(triple.predicate.as_str(), &triple.object) else { return Ok(false) };
    let Some(id) = entity(subject.as_str()) else { return Ok(false) };
    let language = if let Term::Literal(literal) = &triple.object { literal.language() } else { None };
    // Only a list of labels shows which ids there are.
    let is_listed = matches!(statement, Statement::Label(_));
    builder.about(&id, if is_listed { Standing::Dbpedia } else { Standing::Map })?;
    match statement {
        Statement::Label(text) => builder.label(text, language)?,
        Statement::Name(text, uses) => builder.name(text, uses, language)?,
        Statement::Description(text) => builder.description(text, language)?,
        Statement::Class(class) => builder.fact(Fact::new(About::Class, class, 0))?,
        Statement::Category(name) => builder.category(name)?,
        Statement::LinksTo(other) => builder.fact(Fact::new(About::Related, &other, 0))?,
        Statement::Same(other) => match ids::article(&other) {
            Some((language, _)) if language != "en" && !builder.keeps(language) => return Ok(false),
            _ => builder.tie(Tie::SameInDump, &other)?,
        },
        Statement::RedirectsTo(target) => {
            builder.about(&target, Standing::Map)?;
            builder.tie(Tie::RedirectInDump, &id)?;
        }
        Statement::Disambiguates(meaning) => {
            builder.fact(Fact::new(About::Disambiguation, "", 0))?;
            let title = ids::name_in(&id).unwrap_or_default();
            builder.about(&meaning, Standing::Map)?;
            builder.name(
                ids::unqualified(&title, false).unwrap_or(&title),
                0,
                ids::article(&id).map(|it| it.0),
            )?;
        }
    }
    Ok(true)
}
