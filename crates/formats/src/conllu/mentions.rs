//! Writes mentions as `Entity=`, keeping the ids and the fields of those that were there before.

use std::collections::{HashMap, HashSet};

use goldlens_model::vocabulary::MENTION;
use goldlens_model::{Annotation, Span};

use super::brackets::{self, Bracketed};
use super::coreference::{Fields, KEYS, RESERVED, bare, identity_of, label_of, mentions};
use super::escapes::escaped;
use super::placement::{Attributes, Words, head_among};
use super::table::{Found, Table};
use crate::losses::Losses;

/// Those that CorefUD allows.
const TYPES: &str =
    "person place organization animal plant object substance time number abstract event other";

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

struct Placed<'s> {
    id: String,
    parts: Vec<(usize, usize)>,
    span: &'s Span,
    /// The kept mention in the same place.
    old: Option<&'s (Bracketed<'s>, Span)>,
    entity: &'s [&'s Span],
    /// The type of the entity, as it was spelt.
    etype: Option<&'s str>,
}

/// Brackets with one id cannot cross, so the earlier takes in the later. Its own characters go to the field `other`.
fn uncross(mentions: &mut [Placed], fields: &Fields) {
    let mut whole: Vec<&mut Placed> =
        mentions.iter_mut().filter(|mention| mention.parts.len() == 1).collect();
    whole.sort_by(|one, other| {
        (&one.id, one.parts[0].0, other.parts[0].1).cmp(&(&other.id, other.parts[0].0, one.parts[0].1))
    });
    let mut open: Vec<&mut Placed> = Vec::new();
    for mention in whole {
        let (first, last) = mention.parts[0];
        // CorefUD does not even let them share one word.
        open.retain(|earlier| {
            earlier.id == mention.id && earlier.parts[0].1 + usize::from(fields.is_strict) > first
        });
        open.iter_mut().for_each(|earlier| earlier.parts[0].1 = last.max(earlier.parts[0].1));
        open.push(mention);
    }
}

impl Placed<'_> {
    /// The fields after the id.
    fn spelt(&self, table: &Table, fields: &Fields, losses: &mut Losses) -> String {
        let Placed { span, old, entity, ref parts, .. } = *self;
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

/// New ids start with `prefix`.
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
    let (words, mut taken, mut placed) = (Words::new(table), HashSet::new(), Vec::new());
    let entities = entities(layer);
    // Where a chain was split, the larger part is the entity that it was.
    let mut order: Vec<usize> = (0..entities.len()).collect();
    order.sort_by_key(|&at| std::cmp::Reverse(entities[at].len()));
    for entity in order.into_iter().map(|at| &entities[at]) {
        let olds: Vec<_> = entity.iter().map(|span| old_at.get(&place(span)).copied()).collect();
        let heir_of = olds.iter().flatten().find(|old| taken.insert(old.0.id));
        let id = heir_of.map_or_else(|| fresh.next().unwrap_or_default(), |old| old.0.id.into());
        let etype = heir_of.and_then(|old| fields.values(&old.0).nth(fields.etype?));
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
            let id = if fields.is_typed { escaped(&span.label, RESERVED) } else { id.clone() };
            placed.extend((!parts.is_empty()).then_some(Placed { id, parts, span, old, entity, etype }));
        }
    }
    uncross(&mut placed, fields);
    let spelt: Vec<_> = placed.iter().map(|it| (it.id.clone(), it.spelt(table, fields, losses))).collect();
    let parts: Vec<_> = placed.into_iter().map(|mention| mention.parts).collect();
    losses.add("cannot hold arcs", layer.arcs.len());
    losses
        .add("cannot hold chains outside coreference", if fields.is_typed { layer.chains.len() } else { 0 });
    let mentions: Vec<_> =
        spelt.iter().zip(parts).map(|((id, rest), parts)| Bracketed { id, rest, parts }).collect();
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
