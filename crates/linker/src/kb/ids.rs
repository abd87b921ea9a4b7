//! What can be told from an id, as `Link::resolved` spells it.

use goldlens_model::Link;

pub const WIKIDATA: &str = "http://www.wikidata.org/entity/";

/// The one spelling of a link to an entity. The error is for people.
pub fn resolve(given: &str) -> Result<String, String> {
    let link = Link::parse(given).map_err(|error| error.to_string().replace(", or NIL", ""))?;
    if link.is_nil() {
        Err(format!("\"{link}\" stands for no entity; give an id"))
    } else {
        Ok(link.resolved())
    }
}

/// The id of a Wikipedia article.
pub fn of_title(language: &str, title: &str) -> Result<String, String> {
    resolve(&format!("http://{language}.dbpedia.org/resource/{title}"))
}

/// The language and the title of a Wikipedia article.
pub fn article(id: &str) -> Option<(&str, &str)> {
    let (host, title) = id.strip_prefix("http://")?.split_once("dbpedia.org/resource/")?;
    Some((if host.is_empty() { "en" } else { host.strip_suffix('.')? }, title))
}

/// What the id calls its entity, where it is more than a code.
pub fn name_in(id: &str) -> Option<String> {
    if let Some((_, title)) = article(id) {
        return Some(title.replace('_', " "));
    }
    let name = code_in(id);
    (!name.contains(|letter: char| letter.is_ascii_digit())).then_some(name)
}

pub fn code_in(id: &str) -> String {
    let own = &id.trim_end_matches('/')[space(id).len()..];
    own.replace("%20", " ").replace('_', " ")
}

/// The start that it shares with the other ids of its kind.
pub fn space(id: &str) -> &str {
    let end = match article(id) {
        Some((_, title)) => id.len() - title.len(),
        None => id.trim_end_matches('/').rfind(['/', '#', ':', '=']).map_or(0, |at| at + 1),
    };
    &id[..end]
}

/// A name without the words that tell it from its namesakes: `Mercury (planet)` and, for the title of an article,
/// `Andover, Massachusetts`.
pub fn unqualified(name: &str, is_article: bool) -> Option<&str> {
    let bracketed = name.strip_suffix(')').and_then(|name| name.rsplit_once(" ("));
    let is_qualifier = |rest: &str| !rest.contains([',', '&']) && !rest.contains(" and ") && rest.len() < 40;
    let after_comma = || name.split_once(", ").filter(|(_, rest)| is_article && is_qualifier(rest));
    bracketed.or_else(after_comma).map(|(name, _)| name)
}
