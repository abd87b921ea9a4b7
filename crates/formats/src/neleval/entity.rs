//! Links as TAC-KBP and neleval spell them, and back.

use std::borrow::Cow;

use goldlens_model::{Link, LinkError};

const KNOWLEDGE_BASE: &str = "kb:";
const WIKIPEDIA: &str = "dbr:";

/// An empty cell is no link.
pub fn link(cell: &str) -> Result<Option<Link>, LinkError> {
    let cell = cell.trim();
    let link = match cell.strip_prefix("NIL") {
        _ if cell.is_empty() => return Ok(None),
        _ if cell == "--NME--" => Ok(Link::nil()),
        Some(cluster) if !cluster.is_empty() && !cluster.starts_with(':') => {
            Link::parse(&format!("NIL:{cluster}"))
        }
        Some(_) => Link::parse(cell),
        None if is_kb_id(cell) => Link::parse(&format!("{KNOWLEDGE_BASE}{cell}")),
        None => match cell.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')) {
            Some(uri) => Link::parse(uri),
            None if cell.contains("://") => Link::parse(cell),
            // A title such as "CSI:_Miami" holds a colon too, but starts with a capital.
            None => (cell.starts_with(|c: char| c.is_ascii_lowercase()) || !cell.contains(':'))
                .then(|| Link::parse(cell).ok())
                .flatten()
                .map_or_else(|| Link::parse(&format!("{WIKIPEDIA}{cell}")), Ok),
        },
    };
    link.map(Some)
}

/// The shortest spelling that reads back as the same link.
pub fn cell(given: &Link) -> Cow<'_, str> {
    let whole = given.as_str();
    let short = match given.nil_cluster() {
        Some(cluster) => format!("NIL{cluster}").into(),
        None => whole.strip_prefix(KNOWLEDGE_BASE).or(whole.strip_prefix(WIKIPEDIA)).unwrap_or(whole).into(),
    };
    let reads_back = |cell: &Cow<str>| link(cell).is_ok_and(|read| read.as_ref() == Some(given));
    [short, whole.into()].into_iter().find(reads_back).unwrap_or_else(|| format!("<{whole}>").into())
}

/// An id in TAC's own knowledge base, such as E0001234, or in Freebase, such as m.02mjmr.
pub fn is_kb_id(cell: &str) -> bool {
    let is_number = |digits: &str| digits.len() >= 4 && digits.bytes().all(|byte| byte.is_ascii_digit());
    cell.strip_prefix('E').is_some_and(is_number) || cell.starts_with("m.0") || cell.starts_with("/m/0")
}
