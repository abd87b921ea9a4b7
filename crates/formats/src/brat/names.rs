//! Spells labels and links in the few characters that brat allows, so that they come back as they were.

use std::borrow::Cow;

use goldlens_model::Link;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const EMPTY: &str = "_x0_";
/// The resource of a link that fits no other.
const ESCAPED: &str = "Escaped";
const DBPEDIA: &str = "http://dbpedia.org/resource/";
const WIKIPEDIA: &str = "https://en.wikipedia.org/wiki/";
const WIKIPEDIA_PAGE_ID: &str = "https://en.wikipedia.org/?curid=";
const WIKIDATA: &str = "http://www.wikidata.org/entity/";

/// Anything but ASCII letters, digits, `_` and `-` becomes its code point: `TV show` is `TV_x20_show`.
pub fn escaped(name: &str) -> String {
    let mut spelt = String::from(if name.is_empty() { EMPTY } else { "" });
    for (at, letter) in name.char_indices() {
        let is_plain = match letter {
            '_' => !matches!(name.as_bytes()[at + 1..], [b'x', b'0'..=b'9' | b'A'..=b'F', ..]),
            // In annotation.conf a line of hyphens is a separator.
            '-' => at > 0,
            _ => letter.is_ascii_alphanumeric(),
        };
        match is_plain {
            true => spelt.push(letter),
            false => spelt.push_str(&format!("_x{:X}_", letter as u32)),
        }
    }
    spelt
}

/// The reverse of `escaped`. Any other name stands for itself.
pub fn unescaped(spelt: &str) -> String {
    if !spelt.contains("_x") {
        return spelt.into();
    }
    let (mut name, mut rest) = (String::new(), spelt);
    while let Some((before, after)) = rest.split_once("_x") {
        name.push_str(before);
        let digits = after.bytes().take_while(|byte| matches!(byte, b'0'..=b'9' | b'A'..=b'F')).count();
        let letter = u32::from_str_radix(&after[..digits], 16).ok().and_then(char::from_u32);
        rest = match letter.zip(after[digits..].strip_prefix('_')) {
            Some((letter, after)) => {
                name.extend(Some(letter).filter(|letter| *letter != '\0'));
                after
            }
            None => {
                name.push_str("_x");
                after
            }
        };
    }
    name.push_str(rest);
    if escaped(&name) == spelt { name } else { spelt.into() }
}

/// The link that a normalisation's `RESOURCE:ENTRY` stands for.
pub fn link_of(reference: &str) -> Cow<'_, str> {
    let Some((resource, entry)) = reference.split_once(':').filter(|(_, entry)| !entry.is_empty()) else {
        return reference.into();
    };
    let is_number = |digits: &str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    match resource.to_ascii_lowercase().as_str() {
        _ if entry.eq_ignore_ascii_case("NIL") => "NIL".into(),
        _ if resource == ESCAPED => percent_decode_str(entry).decode_utf8_lossy(),
        _ if entry.starts_with("http://") || entry.starts_with("https://") => entry.into(),
        "wikidata" if entry.strip_prefix('Q').is_some_and(is_number) => entry.into(),
        "dbpedia" if resource != "dbpedia" => format!("{DBPEDIA}{entry}").into(),
        "wikipedia" if is_number(entry) => format!("{WIKIPEDIA_PAGE_ID}{entry}").into(),
        "wikipedia" => format!("{WIKIPEDIA}{entry}").into(),
        // A URI's scheme cannot hold the underscore of `NCBI_Taxon`.
        _ if resource.contains('_') => format!("{}:{entry}", resource.replace('_', "-")).into(),
        _ => reference.into(),
    }
}

/// The most legible `RESOURCE:ENTRY` that reads back as this link.
pub fn reference_to(link: &Link) -> String {
    let link = link.as_str();
    let prefixes = [("DBpedia", DBPEDIA), ("Wikipedia", WIKIPEDIA), ("Wikipedia", WIKIPEDIA_PAGE_ID)];
    let short =
        prefixes.iter().filter_map(|(name, prefix)| Some(format!("{name}:{}", link.strip_prefix(prefix)?)));
    short
        .chain([link.into(), format!("NIL:{link}"), format!("Wikidata:{link}")])
        .find(|reference| {
            reference.contains(':') && !reference.contains(char::is_whitespace) && link_of(reference) == link
        })
        .unwrap_or_else(|| format!("{ESCAPED}:{}", utf8_percent_encode(link, NON_ALPHANUMERIC)))
}

/// What an entry of this resource is appended to, to give its address.
pub fn address_of(resource: &str) -> Cow<'_, str> {
    match resource {
        "DBpedia" | "dbr" | "dbpedia" => DBPEDIA.into(),
        "Wikipedia" => WIKIPEDIA.into(),
        "Wikidata" | "wd" => WIKIDATA.into(),
        _ => format!("{resource}:").into(),
    }
}
