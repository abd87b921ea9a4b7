//! A link names the entity that a mention stands for. It keeps the spelling that it was given, and
//! resolves to one form, so that different spellings of one entity compare as equal.

use std::borrow::Cow;
use std::fmt;

use icu_normalizer::ComposingNormalizerBorrowed;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use crate::limits;

const DBPEDIA: &str = "http://dbpedia.org/resource/";
const WIKIDATA: &str = "http://www.wikidata.org/entity/";
const YAGO: &str = "http://yago-knowledge.org/resource/";

/// A URI, `NIL`, or `NIL:<cluster>`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(try_from = "String")]
pub struct Link(String);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkError(String);

impl Link {
    pub fn parse(given: &str) -> Result<Link, LinkError> {
        let given = given.trim();
        if given.len() > limits::LINK_BYTES {
            return Err(LinkError(format!("a link has at most {} bytes", limits::LINK_BYTES)));
        }
        let (scheme, rest) = given.split_once(':').unwrap_or((given, ""));
        if given.eq_ignore_ascii_case("NIL") {
            return Ok(Link::nil());
        }
        let is_scheme = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
        let runs_code = ["javascript", "vbscript", "data"].iter().any(|bad| scheme.eq_ignore_ascii_case(bad));
        let is_uri = is_scheme && !runs_code && !rest.trim_matches('/').is_empty();
        if !(is_uri || is_wikidata_id(given)) || given.contains(char::is_control) {
            return Err(LinkError(format!(
                "\"{given}\" is not a link; give a URI such as https://en.wikipedia.org/wiki/Oslo, or NIL"
            )));
        }
        Ok(Link(if scheme.eq_ignore_ascii_case("NIL") {
            format!("NIL:{}", rest.trim())
        } else {
            given.into()
        }))
    }

    pub fn nil() -> Link {
        Link("NIL".into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_nil(&self) -> bool {
        self.0 == "NIL" || self.nil_cluster().is_some()
    }

    pub fn nil_cluster(&self) -> Option<&str> {
        self.0.strip_prefix("NIL:")
    }

    /// The link as an absolute URI, with `dbr:`, `wd:`, `yago:` and bare Wikidata ids spelt out.
    pub fn expanded(&self) -> Cow<'_, str> {
        match self.0.split_once(':') {
            Some(("dbr" | "dbpedia", name)) => format!("{DBPEDIA}{name}").into(),
            Some(("wd", id)) => format!("{WIKIDATA}{id}").into(),
            Some(("yago", name)) => format!("{YAGO}{name}").into(),
            None if is_wikidata_id(&self.0) => format!("{WIKIDATA}{}", self.0).into(),
            _ => Cow::Borrowed(&self.0),
        }
    }

    /// The one spelling that all spellings of this entity share. Wikipedia, DBpedia and YAGO are one space.
    pub fn resolved(&self) -> String {
        if self.is_nil() {
            return self.0.clone();
        }
        let uri = self.expanded();
        let resolved = known_entity(&uri).unwrap_or_else(|| unescape(&uri).replace(' ', "%20"));
        ComposingNormalizerBorrowed::new_nfc().normalize(&resolved).into_owned()
    }

    /// A few words for showing the link beside a mention.
    pub fn short_name(&self) -> String {
        if self.is_nil() {
            return self.0.clone();
        }
        let resolved = self.resolved();
        let name = match resolved.split_once("/resource/") {
            Some((_, title)) => title,
            None => resolved.trim_end_matches('/').rsplit(['/', '#']).next().unwrap_or(&resolved),
        };
        unescape(name).replace('_', " ")
    }
}

fn known_entity(uri: &str) -> Option<String> {
    let (scheme, rest) = uri.split_once("://")?;
    let (host, path) = rest.split_once('/')?;
    if !matches!(scheme.to_ascii_lowercase().as_str(), "http" | "https") {
        return None;
    }
    let host = host.to_ascii_lowercase();
    let (kind, name) = path.split_once('/')?;
    let labels: Vec<&str> = host.split('.').filter(|label| !matches!(*label, "www" | "m")).collect();
    match (labels.as_slice(), kind) {
        (["wikidata", "org"], "entity" | "wiki") => Some(format!("{WIKIDATA}{name}")),
        // In a Wikipedia address a title's own question mark is escaped, so this one starts a query.
        ([language, "wikipedia", "org"], "wiki") => Some(article(language, name.split('?').next()?)),
        ([language, "dbpedia", "org"], "resource" | "page") => Some(article(language, name)),
        (["dbpedia" | "yago-knowledge", "org"], "resource" | "page") => Some(article("en", name)),
        _ => None,
    }
}

fn article(language: &str, title: &str) -> String {
    let title = unescape(title).replace(' ', "_");
    // Wikipedia ignores the case of a title's first letter.
    let mut letters = title.chars();
    let title: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    match language {
        "en" => format!("{DBPEDIA}{title}"),
        _ => format!("http://{language}.dbpedia.org/resource/{title}"),
    }
}

fn unescape(text: &str) -> Cow<'_, str> {
    let decoded = percent_decode_str(text).decode_utf8().ok();
    decoded.filter(|decoded| !decoded.contains(char::is_control)).unwrap_or(Cow::Borrowed(text))
}

fn is_wikidata_id(text: &str) -> bool {
    text.strip_prefix('Q')
        .is_some_and(|digits| !digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit()))
}

impl TryFrom<String> for Link {
    type Error = LinkError;
    fn try_from(given: String) -> Result<Link, LinkError> {
        Link::parse(&given)
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for LinkError {}
