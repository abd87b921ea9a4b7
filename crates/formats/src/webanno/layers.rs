//! Turns a file's layers into Goldlens's, where an arc or a chain lies in one layer with its spans.

use std::collections::{BTreeMap, HashMap};

use goldlens_model::{Annotation, Arc, Chain, Range, Span};

use super::NAMED_ENTITY;
use super::cells::{Address, Reference, Row, RowId, Tier};
use super::header::{Column, Kind};
use crate::{FindingKind, Outcome, Record};

/// A tier and one of its mentions.
type Found = (usize, usize);

/// One layer in the making. Its first spans are its tier's mentions, in their order.
#[derive(Default)]
struct Made {
    annotation: Annotation,
    lines: Vec<u64>,
    /// Spans that are here only as the ends of arcs: tokens, and fillers from other layers.
    tokens: HashMap<RowId, usize>,
    fillers: HashMap<Found, usize>,
}

impl Made {
    fn add(&mut self, span: Span, line: u64) -> usize {
        self.annotation.spans.push(span);
        self.lines.push(line);
        self.lines.len() - 1
    }

    fn id_of(&mut self, span: usize) -> String {
        self.annotation.spans[span].id.get_or_insert_with(|| format!("s{}", span + 1)).clone()
    }

    fn add_arc(&mut self, from: usize, to: usize, label: String) {
        let (from, to) = (self.id_of(from), self.id_of(to));
        self.annotation.arcs.push(Arc { from, to, label });
    }
}

struct Assembly<'a> {
    tiers: &'a [Tier],
    /// By tier; `None` for one that lies within another's layer.
    made: Vec<Option<Made>>,
    /// By tier, the mention that starts in each row: one with no number, if there is any. Filled when needed.
    starts: Vec<Option<HashMap<RowId, usize>>>,
    rows: HashMap<RowId, Range>,
}

/// `main` is the type whose layer is called `main_name`. `rows` are needed only where there are relations.
pub fn assemble(
    mut tiers: Vec<Tier>,
    rows: &[Row],
    main: Option<&str>,
    main_name: &str,
    record: &mut Record,
) {
    let own = |tier: &mut Tier| {
        let spans = tier.mentions.iter_mut().map(|mention| (std::mem::take(&mut mention.span), mention.line));
        let (spans, lines) = spans.unzip();
        Some(Made { annotation: Annotation::of_spans(spans), lines, ..Made::default() })
    };
    let made = tiers.iter_mut().map(own).collect();
    let references: Vec<_> = tiers.iter_mut().map(|tier| std::mem::take(&mut tier.references)).collect();
    let rows = rows.iter().map(|row| (row.id, row.range)).collect();
    let mut assembly = Assembly { tiers: &tiers, made, starts: vec![None; tiers.len()], rows };
    let main = tiers.iter().position(|tier| Some(tier.layer.type_name.as_str()) == main);
    let mut main_layer = main;
    for (tier, references) in references.into_iter().enumerate() {
        let base = assembly.base_of(tier);
        if base.is_some() {
            assembly.made[tier] = None;
            main_layer = if main == Some(tier) { base } else { main_layer };
        }
        for reference in references {
            let line = reference.line;
            if assembly.connect(tier, base, reference).is_none() {
                let title = tiers[tier].layer.title();
                let message = format!(
                    "in the layer {title}, an end of a relation or slot is no span; mend its row and number"
                );
                record.note(FindingKind::BadAnnotation, Outcome::SetAside, line, title, &message);
            }
        }
    }
    (0..tiers.len())
        .filter(|tier| tiers[*tier].layer.kind == Kind::Chain)
        .for_each(|tier| assembly.chain(tier, main_layer));
    for (index, (tier, made)) in tiers.iter().zip(assembly.made).enumerate() {
        let Some(Made { mut annotation, mut lines, .. }) = made else { continue };
        let stays =
            || tier.mentions.iter().map(|mention| !mention.is_set_aside).chain(std::iter::repeat(true));
        let (mut of_spans, mut of_lines) = (stays(), stays());
        annotation.retain_spans(|_| of_spans.next() == Some(true));
        lines.retain(|_| of_lines.next() == Some(true));
        let name =
            if main_layer == Some(index) { main_name.into() } else { free_name(tier, main_name, record) };
        record.document.layers.entry(name.clone()).or_default().annotation = annotation;
        record.lines.insert(name, lines);
    }
}

fn free_name(tier: &Tier, main_name: &str, record: &Record) -> String {
    let short = tier.layer.short_name();
    let mut names = std::iter::once(short.clone()).chain((2..).map(|number| format!("{short}-{number}")));
    names.find(|name| name != main_name && !record.document.layers.contains_key(name)).unwrap_or_default()
}

impl Assembly<'_> {
    fn tier_of(&self, type_name: &str) -> Option<usize> {
        self.tiers.iter().position(|tier| tier.layer.kind == Kind::Span && tier.layer.type_name == type_name)
    }

    /// The span layer of a relation layer. One between tokens has none, and a dependency only claims to join tags.
    fn base_of(&self, tier: usize) -> Option<usize> {
        let layer = &self.tiers[tier].layer;
        layer.columns.iter().find_map(|column| match column {
            Column::Source(base) if layer.title() != "Dependency" => self.tier_of(base),
            _ => None,
        })
    }

    fn find(&mut self, tier: usize, address: Address) -> Option<usize> {
        let Tier { mentions, numbered, .. } = &self.tiers[tier];
        if address.number > 0 {
            return numbered.get(&(address.number, 0)).copied();
        }
        let starts = self.starts[tier].get_or_insert_with(|| {
            let mut starts: Vec<_> =
                mentions.iter().map(|mention| mention.address).zip(0..mentions.len()).rev().collect();
            starts.sort_by_key(|(address, _)| address.number == 0);
            starts.into_iter().map(|(address, index)| (address.row, index)).collect()
        });
        starts.get(&address.row).copied()
    }

    fn connect(&mut self, tier: usize, base: Option<usize>, reference: Reference) -> Option<()> {
        let Reference { from, to, label, line, slot } = reference;
        let (home, from, to) = match (slot, base) {
            (Some((host, column)), _) => (tier, host, self.filler(tier, column, to)?),
            (None, Some(base)) => (base, self.find(base, from)?, self.find(base, to)?),
            (None, None) => (tier, self.token(tier, from.row, line)?, self.token(tier, to.row, line)?),
        };
        self.made[home].as_mut().map(|made| made.add_arc(from, to, label))
    }

    fn token(&mut self, tier: usize, row: RowId, line: u64) -> Option<usize> {
        let made = self.made[tier].as_mut()?;
        if !made.tokens.contains_key(&row) {
            let span = made.add(Span::new(*self.rows.get(&row)?, "Token"), line);
            made.tokens.insert(row, span);
        }
        made.tokens.get(&row).copied()
    }

    /// The filler's span in the layer of its slot, where it is a copy if it is of another.
    fn filler(&mut self, host: usize, column: usize, address: Address) -> Option<usize> {
        let tiers = self.tiers;
        let Column::Fillers(type_name) = tiers[host].layer.columns.get(column)? else { return None };
        let found = match self.tier_of(type_name) {
            Some(tier) => (tier, self.find(tier, address)?),
            None if type_name.ends_with(".Token") => {
                return self.token(host, address.row, *self.made[host].as_ref()?.lines.last()?);
            }
            // A slot that takes any layer.
            None => {
                (0..tiers.len()).filter(|tier| tiers[*tier].layer.kind == Kind::Span).find_map(|tier| {
                    Some((
                        tier,
                        self.find(tier, address)
                            .filter(|index| tiers[tier].mentions[*index].address.row == address.row)?,
                    ))
                })?
            }
        };
        if found.0 == host {
            return Some(found.1);
        }
        let span = Span { id: None, ..self.made[found.0].as_ref()?.annotation.spans[found.1].clone() };
        let made = self.made[host].as_mut()?;
        if !made.fillers.contains_key(&found) {
            let copy = made.add(span, tiers[found.0].mentions[found.1].line);
            made.fillers.insert(found, copy);
        }
        made.fillers.get(&found).copied()
    }

    /// Chains whose links only repeat the named entities are chains of those entities.
    fn chain(&mut self, tier: usize, main: Option<usize>) {
        let entities = main.filter(|main| self.tiers[*main].layer.type_name == NAMED_ENTITY);
        let twins = entities
            .and_then(|main| Some((main, twins(self.made[tier].as_ref()?, self.made[main].as_ref()?)?)));
        let links = &self.tiers[tier].mentions;
        let (home, spans) = twins.unwrap_or_else(|| (tier, (0..links.len()).collect()));
        if home != tier {
            self.made[tier] = None;
        }
        let Some(made) = &mut self.made[home] else { return };
        let places: BTreeMap<_, _> =
            links.iter().zip(spans).filter_map(|(link, span)| Some((link.place?, span))).collect();
        let places: Vec<_> = places.into_iter().collect();
        for chain in places.chunk_by(|a, b| a.0.0 == b.0.0) {
            let spans = chain.iter().map(|(_, span)| made.id_of(*span)).collect();
            made.annotation.chains.push(Chain { spans });
        }
    }
}

/// For each link, an entity of its own with the same place and label.
fn twins(links: &Made, entities: &Made) -> Option<Vec<usize>> {
    let mut free: HashMap<(Range, &str), Vec<usize>> = HashMap::new();
    for (index, span) in entities.annotation.spans.iter().enumerate().rev() {
        free.entry((span.range(), &span.label)).or_default().push(index);
    }
    let twins = links.annotation.spans.iter().map(|link| {
        free.get_mut(&(link.range(), link.label.as_str()))?.pop().filter(|_| link.features.is_empty())
    });
    twins.collect::<Option<_>>().filter(|_| entities.annotation.chains.is_empty())
}
