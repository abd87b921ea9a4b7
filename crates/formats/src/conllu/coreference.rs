//! What the fields of `Entity=` mean: mentions in chains as CorefUD has them, or else named entities by their types.

use std::collections::{HashMap, HashSet};

use goldlens_model::vocabulary::MENTION;
use goldlens_model::{Annotation, Chain, Link, Range, Span};

use super::brackets::{self, Bracketed, ENTITY};
use super::escapes::{escaped, unescaped};
use super::placement::{Attributes, Words, head_among};
use super::table::{Found, Table};
use crate::losses::Losses;

pub const USUAL_FIELDS: &str = "eid-etype-head-other";
/// The items of MISC that name entities by their ids.
pub const KEYS: [&str; 3] = [ENTITY, "Bridge", "SplitAnte"];
const WIKIPEDIA: &str = "https://en.wikipedia.org/wiki/";
const RESERVED: &str = "-()[],";
const TYPES: &str =
    "person place organization animal plant object substance time number abstract event other";

/// Where the fields stand.
pub struct Fields {
    count: usize,
    id: usize,
    etype: Option<usize>,
    head: Option<usize>,
    minspan: Option<usize>,
    other: Option<usize>,
    identity: Option<usize>,
    /// CorefUD's rules hold: one type from its list and one identity for a chain, and ids unique in the file.
    is_strict: bool,
    /// The id is a named entity's type.
    is_typed: bool,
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

    pub fn is_typed(&self) -> bool {
        self.is_typed
    }

    /// Mentions are written only with the id first.
    pub fn can_be_written(&self) -> bool {
        self.id == 0
    }

    fn values<'a>(&self, mention: &Bracketed<'a>) -> impl Iterator<Item = &'a str> {
        mention.rest.split('-')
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
fn label_of(etype: Option<&str>) -> std::borrow::Cow<'_, str> {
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

fn identity_of(link: &Link) -> String {
    let title = link.as_str().strip_prefix(WIKIPEDIA).filter(|title| link_of(title).as_ref() == Some(link));
    title.map_or_else(|| format!("<{link}>"), String::from)
}

/// Empty nodes take no room, so a mention of nothing else is an empty span.
fn bare(table: &Table, parts: &[(usize, usize)]) -> Span {
    let mut fragments: Vec<Range> = Vec::new();
    for &(first, last) in parts {
        let mut words = table.rows[first..=last].iter().filter(|row| !row.chars.is_empty() && row.is_node());
        let ends = words.next().map(|first| first.chars.union(words.next_back().unwrap_or(first).chars));
        let Some(range) = ends.or(Some(table.rows[first].chars).filter(|chars| !chars.is_empty())) else {
            continue;
        };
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
fn mentions<'a>(table: &'a Table, fields: &Fields, found: &mut Found) -> Vec<(Bracketed<'a>, Span)> {
    let mut twins: HashMap<(Range, Vec<Range>), u16> = HashMap::new();
    let with_span = |mention: Bracketed<'a>| {
        let mut span = fields.span(table, &mention);
        if !fields.is_typed && span.morpheme.is_none() {
            let count = twins.entry((span.range(), span.fragments.clone())).or_default();
            (span.morpheme, *count) = (Some(*count).filter(|count| *count > 0), count.saturating_add(1));
        }
        (mention, span)
    };
    brackets::parse(table, fields.id, found).into_iter().map(with_span).collect()
}

pub fn read(table: &Table, fields: &Fields) -> Found {
    let (mut found, mut chain_of, mut chains) = (Found::default(), HashMap::new(), Vec::new());
    for (mention, span) in mentions(table, fields, &mut found) {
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

/// The spans by entity, in the order of their first mentions.
fn entities(layer: &Annotation) -> Vec<Vec<&Span>> {
    let chains = layer.chains.iter().enumerate();
    let chain_of: HashMap<_, _> =
        chains.flat_map(|(at, chain)| chain.spans.iter().map(move |id| (id, at))).collect();
    let (mut entities, mut entity_of) = (Vec::new(), HashMap::new());
    for span in &layer.spans {
        let chain = span.id.as_ref().and_then(|id| chain_of.get(id));
        let entity = chain.map_or(entities.len(), |chain| *entity_of.entry(chain).or_insert(entities.len()));
        entities.resize(entities.len().max(entity + 1), Vec::new());
        entities[entity].push(span);
    }
    entities
}

fn parts_under(table: &Table, words: &Words, span: &Span) -> Vec<(usize, usize)> {
    if let Some(node) = span.range().is_empty().then(|| words.empty_node(table, span)).flatten() {
        return vec![(node, node)];
    }
    let whole = [span.range()];
    let fragments = if span.fragments.is_empty() { &whole[..] } else { &span.fragments };
    let mut parts: Vec<(usize, usize)> =
        fragments.iter().filter_map(|it| words.under(table, *it, None)).collect();
    let sentence = parts.first().map(|part| table.rows[part.0].sentence);
    parts.retain(|part| Some(table.rows[part.0].sentence) == sentence);
    parts.dedup_by(|next, part| {
        let overlaps = next.0 <= part.1;
        part.1 = if overlaps { part.1.max(next.1) } else { part.1 };
        overlaps
    });
    parts
}

/// One mention's fields after its id. `old` are those that it had, if it is still over as many nodes.
struct Spelling<'s> {
    table: &'s Table<'s>,
    fields: &'s Fields,
    entity: &'s [&'s Span],
    /// The type of the entity, as it was spelt.
    etype: Option<&'s str>,
}

impl Spelling<'_> {
    fn of(
        &self,
        span: &Span,
        parts: &[(usize, usize)],
        old: Option<&(Bracketed, Span)>,
        losses: &mut Losses,
    ) -> String {
        let Spelling { table, fields, entity, .. } = self;
        let mut values: Vec<String> =
            old.iter().flat_map(|old| fields.values(&old.0)).map(String::from).collect();
        let spelt_before = values.len();
        values.resize(fields.count.max(spelt_before), String::new());
        let (mut plain, mut other) =
            (Span { label: MENTION.into(), ..bare(table, parts) }, Attributes::default());
        if fields.is_typed {
            plain.label.clone_from(&span.label);
        }
        if let Some(at) = fields.etype {
            let label = if fields.is_strict {
                entity.iter().map(|it| &*it.label).find(|it| *it != MENTION)
            } else {
                Some(&*span.label)
            };
            values[at] = match label.unwrap_or(MENTION) {
                label if self.etype.is_some_and(|etype| label_of(Some(etype)) == label) => {
                    self.etype.unwrap_or_default().into()
                }
                MENTION => String::new(),
                label
                    if fields.is_strict
                        && fields.other.is_some()
                        && !TYPES.split(' ').any(|it| it == label) =>
                {
                    "other".into()
                }
                label => escaped(label, RESERVED),
            };
            plain.label = label_of(Some(&values[at])).into_owned();
        }
        let nodes =
            parts.iter().flat_map(|&(first, last)| first..=last).filter(|&at| table.rows[at].is_node());
        let nodes: Vec<usize> = nodes.collect();
        for at in fields.head.into_iter().chain(fields.minspan) {
            let fits = |number: &str| number.parse().is_ok_and(|number| (1..=nodes.len()).contains(&number));
            if !values[at].split(',').all(fits)
                && (old.is_none() || !values[at].is_empty() || fields.head == Some(at))
            {
                values[at] = (head_among(table, &nodes) + 1).to_string();
            }
        }
        let shared = fields.is_strict && fields.identity.is_some();
        plain.link = if shared { entity.iter().find_map(|it| it.link.clone()) } else { span.link.clone() };
        losses.add(
            "gives a mention the link of its chain",
            usize::from(span.link.is_none() && plain.link.is_some()),
        );
        match (fields.identity, plain.link.as_ref().map(identity_of)) {
            (Some(_), _) if old.is_some_and(|old| old.1.link == plain.link) && !shared => {}
            (Some(at), identity) => values[at] = escaped(&identity.unwrap_or_default(), RESERVED),
            (None, identity) => identity.into_iter().for_each(|identity| other.add("identity", identity)),
        }
        plain.morpheme = span.morpheme;
        if !fields.is_typed {
            losses.add("cannot hold a feature of a span", span.features.len());
            plain.features.clone_from(&span.features);
        }
        other.tell(span, &plain, losses);
        match fields.other {
            Some(at) => {
                let foreign = values[at]
                    .split(',')
                    .filter(|it| !it.is_empty() && !fields.is_typed && !Attributes::is_own(it));
                values[at] =
                    foreign.map(String::from).chain(other.spelt(RESERVED)).collect::<Vec<_>>().join(",");
            }
            None => losses.add(
                "fits a mention to whole words and to the fields of global.Entity",
                other.0.len().min(1),
            ),
        }
        let last = values.iter().rposition(|value| !value.is_empty()).unwrap_or(0);
        values[1..(last + 1).max(spelt_before)].iter().map(|value| format!("-{value}")).collect()
    }
}

/// Mentions that were there before keep their fields, and their entities keep their ids. New ids start with `prefix`.
pub fn write(
    table: &mut Table,
    kept: &Table,
    fields: &Fields,
    layer: &Annotation,
    prefix: &str,
    losses: &mut Losses,
) {
    let old =
        if fields.can_be_written() { mentions(kept, fields, &mut Found::default()) } else { Vec::new() };
    let place = |span: &Span| (span.range(), span.morpheme, span.fragments.clone());
    let old_at: HashMap<_, _> = old.iter().map(|mention| (place(&mention.1), mention)).collect();
    let heirs: HashMap<usize, usize> =
        table.rows.iter().enumerate().filter_map(|(at, it)| Some((it.origin?, at))).collect();
    let known: HashSet<&str> = old.iter().map(|(mention, _)| mention.id).collect();
    let prefix = if fields.is_strict { prefix } else { "" };
    let mut fresh = (1..).map(|number| format!("{prefix}{number}")).filter(|id| !known.contains(id.as_str()));
    let (words, mut taken, mut spelt) = (Words::new(table), HashSet::new(), Vec::new());
    let entities = entities(layer);
    // Where a chain was split, the larger part is the entity that it was.
    let mut order: Vec<usize> = (0..entities.len()).collect();
    order.sort_by_key(|&at| std::cmp::Reverse(entities[at].len()));
    for entity in order.into_iter().map(|at| &entities[at]) {
        let olds: Vec<_> = entity.iter().map(|span| old_at.get(&place(span)).copied()).collect();
        let heir_of = olds.iter().flatten().find(|old| taken.insert(old.0.id));
        let id = heir_of.map_or_else(|| fresh.next().unwrap_or_default(), |old| old.0.id.into());
        let etype = heir_of.and_then(|old| fields.values(&old.0).nth(fields.etype?));
        let spelling = Spelling { table, fields, entity, etype };
        for (span, old) in entity.iter().zip(olds) {
            let inherited = old.and_then(|old| {
                let parts =
                    old.0.parts.iter().map(|(first, last)| Some((*heirs.get(first)?, *heirs.get(last)?)));
                let parts: Vec<(usize, usize)> = parts.collect::<Option<_>>()?;
                let sentence = table.rows[parts[0].0].sentence;
                let is_sound =
                    parts.iter().all(|&(first, last)| first <= last && table.rows[last].sentence == sentence);
                (is_sound && bare(table, &parts) == bare(kept, &old.0.parts)).then_some(parts)
            });
            let parts = inherited.unwrap_or_else(|| parts_under(table, &words, span));
            if !parts.is_empty() {
                let id = if fields.is_typed { escaped(&span.label, RESERVED) } else { id.clone() };
                spelt.push((id, spelling.of(span, &parts, old, losses), parts));
            }
        }
    }
    losses.add("cannot hold arcs", layer.arcs.len());
    losses
        .add("cannot hold chains outside coreference", if fields.is_typed { layer.chains.len() } else { 0 });
    let mentions: Vec<_> =
        spelt.iter().map(|(id, rest, parts)| Bracketed { id, rest, parts: parts.clone() }).collect();
    brackets::write(table, &mentions);
    prune_relations(table, &mentions, losses);
}

/// A bridge or a split antecedent stays while its entities do, and its target still starts on its row.
fn prune_relations(table: &mut Table, mentions: &[Bracketed], losses: &mut Losses) {
    let ids: HashSet<&str> = mentions.iter().map(|mention| mention.id).collect();
    let starts: HashSet<(usize, &str)> =
        mentions.iter().map(|mention| (mention.parts[0].0, mention.id)).collect();
    for (at, row) in table.rows.iter_mut().enumerate() {
        for (key, least) in [(KEYS[1], 1), (KEYS[2], 2)] {
            let Some(all) = row.get(key).map(String::from) else { continue };
            let ends = all.split(',').filter_map(|it| Some((it, it.split(':').next()?.split_once('<')?)));
            let sound: Vec<_> =
                ends.filter(|(_, (from, to))| ids.contains(from) && starts.contains(&(at, to))).collect();
            let mut sources: HashMap<&str, usize> = HashMap::new();
            sound.iter().for_each(|(_, (_, to))| *sources.entry(to).or_default() += 1);
            let left: Vec<&str> =
                sound.iter().filter(|(_, (_, to))| sources[to] >= least).map(|it| it.0).collect();
            losses.add(
                "drops a bridge or a split antecedent whose mention changed",
                all.split(',').count() - left.len(),
            );
            if left.is_empty() { row.remove(&[key]) } else { row.set(key, &left.join(",")) }
        }
    }
}
