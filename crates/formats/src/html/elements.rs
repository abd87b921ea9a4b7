//! What an element is to a reader of the page, by its name and attributes.

use html5ever::tokenizer::Tag;
use html5ever::tokenizer::states::RawKind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Not shown, or no text: scripts, drawings, controls.
    Hidden,
    /// It says that it is furniture.
    Furniture,
    /// It looks like furniture, but some sites wrap the whole page in such a thing.
    Suspect,
    Main,
    Article,
}

const FURNITURE_ROLES: &str =
    "navigation banner contentinfo complementary search dialog alertdialog menu menubar toolbar";
const FURNITURE_CLASSES: &str = "nav navbar navigation menu sidebar footer site-header site-footer masthead \
    breadcrumb breadcrumbs pagination ad ads advert advertisement share sharing social newsletter skip-link \
    sr-only visually-hidden screen-reader-text noprint navbox mw-editsection headerlink";
/// With one of these, "cookie" names a banner rather than a recipe.
const BANNER_WORDS: &str = "banner bar consent notice law popup modal dialog message warning overlay bot";

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

#[rustfmt::skip]
pub fn is_block(name: &str) -> bool {
    matches!(name,
        "address" | "article" | "aside" | "blockquote" | "caption" | "center" | "dd" | "details" | "dialog" | "div"
        | "dl" | "dt" | "fieldset" | "figcaption" | "figure" | "footer" | "form" | "h1" | "h2" | "h3" | "h4" | "h5"
        | "h6" | "header" | "hgroup" | "hr" | "legend" | "li" | "listing" | "main" | "menu" | "nav" | "ol" | "p"
        | "pre" | "search" | "section" | "summary" | "table" | "tbody" | "tfoot" | "thead" | "tr" | "ul" | "xmp")
}

#[rustfmt::skip]
pub fn is_void(name: &str) -> bool {
    matches!(name,
        "area" | "base" | "br" | "col" | "embed" | "frame" | "hr" | "img" | "input" | "link" | "meta" | "param"
        | "source" | "track" | "wbr")
}

pub fn is_heading(name: &str) -> bool {
    matches!(name.as_bytes(), [b'h', b'1'..=b'6'])
}

/// How the tokenizer is to read content that holds no tags.
pub fn raw_kind(name: &str) -> Option<RawKind> {
    match name {
        "script" => Some(RawKind::ScriptData),
        "title" | "textarea" => Some(RawKind::Rcdata),
        "style" | "noscript" | "iframe" | "noembed" | "noframes" | "xmp" => Some(RawKind::Rawtext),
        _ => None,
    }
}

/// Whether `next` ends an element whose end tag may be left out.
pub fn ends(next: &str, open: &str) -> bool {
    let is_of_table = matches!(next, "tr" | "tbody" | "tfoot");
    match open {
        "p" => is_block(next) || matches!(next, "td" | "th"),
        "li" => next == "li",
        "dd" | "dt" => matches!(next, "dd" | "dt"),
        "td" | "th" => is_of_table || matches!(next, "td" | "th"),
        "tr" => is_of_table,
        "thead" | "tbody" => matches!(next, "tbody" | "tfoot"),
        _ => false,
    }
}

pub fn attribute<'t>(tag: &'t Tag, name: &str) -> Option<&'t str> {
    tag.attrs.iter().find(|attribute| &*attribute.name.local == name).map(|attribute| &*attribute.value)
}

/// `is_in_content` is whether it lies in `main` or `article`, where a header holds the headline.
pub fn role(tag: &Tag, is_in_content: bool) -> Option<Role> {
    let (name, stated) = (&*tag.name, attribute(tag, "role").unwrap_or_default());
    // An id on a section or a heading is usually made from its words.
    let id = attribute(tag, "id").filter(|_| matches!(name, "div" | "ul" | "table" | "td"));
    let marks = || attribute(tag, "class").unwrap_or_default().split_ascii_whitespace().chain(id);
    Some(match name {
        "template" | "svg" | "canvas" | "object" | "audio" | "video" | "select" | "datalist" | "button"
        | "rt" | "rp" | "annotation" | "annotation-xml" => Role::Hidden,
        _ if (raw_kind(name).is_some() && name != "xmp") || is_hidden(tag) => Role::Hidden,
        _ if name == "main" || stated == "main" => Role::Main,
        "article" => Role::Article,
        "nav" | "footer" | "aside" | "dialog" | "search" => Role::Furniture,
        "header" if !is_in_content => Role::Furniture,
        _ if is_among(FURNITURE_ROLES, stated) || marks().any(names_a_cookie_banner) => Role::Furniture,
        _ if name == "form"
            || attribute(tag, "aria-hidden") == Some("true")
            || (id == Some("header") && !is_in_content)
            || marks().any(|mark| is_among(FURNITURE_CLASSES, mark)) =>
        {
            Role::Suspect
        }
        _ => return None,
    })
}

fn is_hidden(tag: &Tag) -> bool {
    let hides = |rule: &str| {
        let (property, value) = rule.split_once(':').unwrap_or_default();
        let value = value.split('!').next().unwrap_or_default();
        [("display", "none"), ("visibility", "hidden")].iter().any(|(known, hiding)| {
            property.trim().eq_ignore_ascii_case(known) && value.trim().eq_ignore_ascii_case(hiding)
        })
    };
    attribute(tag, "hidden").is_some_and(|how| how != "until-found")
        || attribute(tag, "style").is_some_and(|style| style.split(';').any(hides))
}

fn names_a_cookie_banner(mark: &str) -> bool {
    let mark = mark.to_ascii_lowercase();
    let is_banner = || BANNER_WORDS.split(' ').any(|word| mark.contains(word));
    mark.starts_with("onetrust-")
        || mark.starts_with("consent-banner")
        || ((mark.contains("cookie") || mark.contains("gdpr")) && is_banner())
}
