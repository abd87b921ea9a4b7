//! What someone means who types an id or an address where a name could stand too.

use goldlens_model::Link;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypedLink {
    pub link: Link,
    /// Nothing but a knowledge base tells `mesh:D001` from `re:zero`, so the text should be searched for as well.
    pub may_be_name: bool,
}

/// The link that a typed text means. A Wikidata id may be in lower case, and an address may lack its scheme.
pub fn typed_link(typed: &str) -> Option<TypedLink> {
    let typed = typed.trim();
    let is_address = typed.split_once('/').is_some_and(|(host, path)| is_host(host) && !path.is_empty());
    let spelt = if is_address { format!("https://{typed}") } else { typed.to_owned() };
    let link = Link::parse(&with_capital_q(spelt)).ok()?;
    let is_sure = if is_address {
        // Only the addresses of known sites resolve to another scheme.
        link.resolved().starts_with("http://") || typed.starts_with("www.")
    } else {
        link.is_nil()
            || typed.contains("://")
            || typed.starts_with("urn:")
            || link.expanded() != link.as_str() && !typed.contains(": ")
    };
    (is_sure || !typed.contains(char::is_whitespace)).then_some(TypedLink { link, may_be_name: !is_sure })
}

fn is_host(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c))
        && text.rsplit_once('.').is_some_and(|(name, top)| {
            !name.is_empty() && top.len() > 1 && top.bytes().all(|byte| byte.is_ascii_alphabetic())
        })
}

fn with_capital_q(spelt: String) -> String {
    let is_wikidata = |start: &str| matches!(start, "" | "wd:") || start.contains("wikidata.org/");
    match spelt.rsplit_once('q') {
        Some((start, number)) if is_wikidata(start) && number.parse::<u64>().is_ok() => {
            format!("{start}Q{number}")
        }
        _ => spelt,
    }
}
