//! What the fields of `Entity=` mean: mentions in chains as CorefUD has them, or else named entities by their types.

use goldlens_model::vocabulary::MENTION;
use goldlens_model::{Chain, Link, Range, Span};

use super::brackets::{self, Bracketed, ENTITY};
use super::cuts;
use super::escapes::unescaped;
use super::placement::Attributes;
use super::table::{Found, Table};
use crate::QuickMap;

pub const USUAL_FIELDS: &str = "eid-etype-head-other";
/// The items of MISC that name entities by their ids.
pub const KEYS: [&str; 3] = [ENTITY, "Bridge", "SplitAnte"];
const WIKIPEDIA: &str = "https://en.wikipedia.org/wiki/";
pub const RESERVED: &str = "-()[],";

/// Where the fields stand.
pub struct Fields {
    pub count: usize,
    pub id: usize,
    pub etype: Option<usize>,
    pub head: Option<usize>,
    pub minspan: Option<usize>,
    pub other: Option<usize>,
    pub identity: Option<usize>,
    /// CorefUD's rules hold: one type from its list and one identity for a chain, and ids unique in the file.
    pub is_strict: bool,
    /// The id is a named entity's type.
    pub is_typed: bool,
}

impl Fields {
    /// Without a `global.Entity`, ids are told from types by their digits.
    pub fn of(declared: Option<&str>, table: &Table) -> Fields {
        let first = || table.rows.iter().find_map(|row| row.get(ENTITY)?.split('-').next());
        let is_typed =
            declared.is_none() && first().is_some_and(|id| !id.contains(|c: char| c.is_ascii_digit()));
        Fields {
            is_typed,
            ..Fields::named(if is_typed { "type-other" } else { declared.unwrap_or(USUAL_FIELDS) })
        }
    }

    pub fn named(names: &str) -> Fields {
        let at = |wanted: &[&str]| names.split('-').position(|name| wanted.contains(&name));
        Fields {
            count: names.split('-').count(),
            id: at(&["eid", "GRP"]).unwrap_or(0),
            etype: at(&["etype", "entity"]),
            head: at(&["head"]),
            minspan: at(&["minspan", "MIN"]),
            other: at(&["other"]),
            identity: at(&["identity"]),
            is_strict: at(&["eid"]).is_some(),
            is_typed: false,
        }
    }

    /// Mentions are written only with the id first.
    pub fn can_be_written(&self) -> bool {
        self.id == 0
    }

    pub fn values<'a>(&self, mention: &Bracketed<'a>) -> impl Iterator<Item = &'a str> {
        cuts::split(mention.rest, b'-')
    }

    fn span(&self, table: &Table, mention: &Bracketed) -> Span {
        let value = |field: Option<usize>| self.values(mention).nth(field?).filter(|value| !value.is_empty());
        let other = Attributes::parse(value(self.other).into_iter().flat_map(|other| other.split(',')));
        let label = if self.is_typed { unescaped(mention.id) } else { label_of(value(self.etype)) };
        let mut span = Span { label: label.into_owned(), ..bare(table, &mention.parts) };
        span.link =
            value(self.identity).map(unescaped).as_deref().or(other.get("identity")).and_then(link_of);
        other.apply(&mut span, self.is_typed);
        span
    }
}

/// A single letter only fills the field.
pub fn label_of(etype: Option<&str>) -> std::borrow::Cow<'_, str> {
    etype.filter(|etype| etype.len() > 1).map_or(MENTION.into(), unescaped)
}

/// A title in the English Wikipedia, or any link in angle brackets.
fn link_of(identity: &str) -> Option<Link> {
    match identity.strip_prefix('<').and_then(|link| link.strip_suffix('>')) {
        Some(link) => Link::parse(link).ok(),
        None if identity == "_" => None,
        None => Link::parse(&format!("{WIKIPEDIA}{}", identity.replace('?', "%3F").replace(' ', "_"))).ok(),
    }
}

pub fn identity_of(link: &Link) -> String {
    let title = link.as_str().strip_prefix(WIKIPEDIA).filter(|title| link_of(title).as_ref() == Some(link));
    title.map_or_else(|| format!("<{link}>"), String::from)
}

/// Empty nodes take no room, so a mention of nothing else is an empty span.
pub fn bare(table: &Table, parts: &[(usize, usize)]) -> Span {
    let mut fragments: Vec<Range> = Vec::new();
    for &(first, last) in parts {
        let mut words = table.rows[first..=last].iter().filter(|row| !row.chars.is_empty() && row.is_node());
        let ends = words.next().map(|first| first.chars.union(words.next_back().unwrap_or(first).chars));
        let Some(range) = ends.or(Some(table.rows[first].chars).filter(|chars| !chars.is_empty())) else {
            continue;
        };
        if parts.len() == 1 {
            return Span::new(range, "");
        }
        match fragments.last_mut().filter(|before| before.end > range.start) {
            Some(before) => *before = before.union(range),
            None => fragments.push(range),
        }
    }
    let range = fragments.iter().copied().reduce(Range::union).unwrap_or(table.rows[parts[0].0].chars);
    fragments.truncate(if fragments.len() > 1 { usize::MAX } else { 0 });
    Span { fragments, ..Span::new(range, "") }
}

/// Each mention with its span. Those that only their rows tell apart are numbered by `morpheme`.
pub fn mentions<'a>(table: &'a Table, fields: &Fields, found: &mut Found) -> Vec<(Bracketed<'a>, Span)> {
    let mut twins: QuickMap<(Range, Vec<Range>), u16> = QuickMap::default();
    let bracketed = brackets::parse(table, fields.id, found);
    twins.reserve(bracketed.len());
    let with_span = |mention: Bracketed<'a>| {
        let mut span = fields.span(table, &mention);
        if !fields.is_typed && span.morpheme.is_none() {
            let count = twins.entry((span.range(), span.fragments.clone())).or_default();
            (span.morpheme, *count) = (Some(*count).filter(|count| *count > 0), count.saturating_add(1));
        }
        (mention, span)
    };
    bracketed.into_iter().map(with_span).collect()
}

pub fn read(table: &Table, fields: &Fields) -> Found {
    let (mut found, mut chain_of, mut chains) = (Found::default(), QuickMap::default(), Vec::new());
    let mentions = mentions(table, fields, &mut found);
    found.annotation.spans.reserve(mentions.len());
    for (mention, span) in mentions {
        if fields.is_typed {
            found.push(span, mention.parts[0].0);
            continue;
        }
        let chain = *chain_of.entry(mention.id).or_insert(chains.len());
        chains.resize(chains.len().max(chain + 1), Chain { spans: Vec::new() });
        chains[chain].spans.push(found.add(span, mention.parts[0].0));
    }
    found.annotation.chains = chains.into_iter().filter(|chain| chain.spans.len() > 1).collect();
    found
}
