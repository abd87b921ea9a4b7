//! Ids, labels and links as valid IRIs, whatever they hold, and back.

use std::fmt::Display;

use goldlens_model::{Link, LinkError};
use oxrdf::NamedNodeRef;
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const DOCUMENTS: &str = "urn:goldlens:document:";
const LABELS: &str = "urn:goldlens:label:";
const UNDECLARED: &str = "urn:goldlens:undeclared:";
/// The namespace that GERBIL and the N3 corpora use for entities outside the knowledge base.
const NIL: &str = "http://aksw.org/notInWiki/";

const NOT_IN_NAMES: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const NOT_IN_IRIS: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

fn escaped(name: &str) -> impl Display {
    utf8_percent_encode(name, NOT_IN_NAMES)
}

fn unescaped(name: &str) -> String {
    percent_decode_str(name).decode_utf8().map_or_else(|_| name.into(), String::from)
}

pub fn of_document(id: &str) -> String {
    format!("{DOCUMENTS}{}", escaped(id))
}

pub fn of_label(label: &str) -> String {
    format!("{LABELS}{}", escaped(label))
}

/// A class from elsewhere is known by its last word: `dbo:Person` is "Person".
pub fn label(class: &str) -> String {
    unescaped(last_word(class))
}

pub fn last_word(iri: &str) -> &str {
    iri.rsplit(['/', '#', ':']).next().unwrap_or(iri)
}

/// A namespace to stand in for one that the file does not declare.
pub fn of_undeclared(prefix: &str) -> String {
    format!("{UNDECLARED}{}:", escaped(prefix))
}

/// Gives a name with an undeclared prefix that prefix back.
pub fn as_written(iri: &str) -> &str {
    iri.strip_prefix(UNDECLARED).unwrap_or(iri)
}

pub fn of_link(link: &Link) -> String {
    if link.is_nil() {
        return format!("{NIL}{}", escaped(link.nil_cluster().unwrap_or_default()));
    }
    let given = link.expanded();
    let is_valid = |iri: &str| NamedNodeRef::new(iri).is_ok();
    if is_valid(&given) {
        return given.into();
    }
    // Escape no more than it takes, so that the address still leads where it did.
    let (scheme, rest) = given.split_once(':').unwrap_or_default();
    let lightly = format!("{scheme}:{}", utf8_percent_encode(rest, NOT_IN_IRIS));
    const NOT_IN_PATHS: &AsciiSet = &NOT_IN_IRIS.add(b'%').add(b'#').add(b'[').add(b']');
    let firmly = format!("{scheme}:{}", utf8_percent_encode(rest, NOT_IN_PATHS));
    [lightly, firmly]
        .into_iter()
        .find(|iri| is_valid(iri))
        .unwrap_or_else(|| format!("{scheme}:{}", escaped(rest)))
}

pub fn link(iri: &str) -> Result<Link, LinkError> {
    match iri.split_once("/notInWiki/").map(|(_, cluster)| unescaped(cluster)) {
        Some(cluster) if cluster.is_empty() => Ok(Link::nil()),
        Some(cluster) => Link::parse(&format!("NIL:{cluster}")),
        None => Link::parse(as_written(iri)),
    }
}
