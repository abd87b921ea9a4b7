//! The last column, as the reference scorer reads it: `(1` opens a mention of entity 1, and `1)` closes its latest.

use std::collections::HashMap;

use goldlens_model::vocabulary::MENTION;
use goldlens_model::{Chain, LayerKind, Link, Range, Span};

use super::is_blank;
use super::sheet::Sheet;
use crate::fault::excerpt;
use crate::{FindingKind, Outcome, Record};

/// In the order in which the scorer takes those of one cell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Edge {
    Both,
    Opens,
    Closes,
}

struct Mention<'a> {
    tokens: (usize, usize),
    entity: usize,
    name: &'a str,
}

pub(super) fn fits(cell: &str) -> bool {
    is_blank(cell) || parse(cell, &mut Vec::new()).is_some()
}

fn parse<'a>(mut cell: &'a str, edges: &mut Vec<(Edge, &'a str)>) -> Option<()> {
    while !cell.is_empty() {
        let rest = cell.strip_prefix('(').unwrap_or(cell);
        let (name, after) = rest.split_at(rest.find(['(', ')', '|']).unwrap_or(rest.len()));
        let edge = match (cell.starts_with('('), after.starts_with(')')) {
            _ if name.is_empty() => return None,
            (true, true) => Edge::Both,
            (true, false) => Edge::Opens,
            (false, true) => Edge::Closes,
            (false, false) => return None,
        };
        edges.push((edge, name));
        cell = after.strip_prefix(')').unwrap_or(after).trim_start_matches(['|', ' ']);
    }
    Some(())
}

/// GUM writes `type-number-Wikipedia_title` where others write a number. Gives the label, the entity and the title.
fn parts_of(name: &str) -> (&str, &str, Option<&str>) {
    let mut parts = name.splitn(3, '-');
    match (parts.next(), parts.next()) {
        (Some(label), Some(number))
            if label.starts_with(char::is_alphabetic) && number.parse::<u32>().is_ok() =>
        {
            (label, number, parts.next().filter(|title| !title.is_empty()))
        }
        _ => (MENTION, name, None),
    }
}

pub(super) fn read(sheet: &Sheet, record: &mut Record) {
    let (mut mentions, entities) = mentions(sheet, record);
    // Of a mention that is there twice, the scorer keeps the one whose entity came first.
    mentions.sort_by_key(|it| (it.tokens.0, std::cmp::Reverse(it.tokens.1), it.entity));
    let (layer, mut chains) = (LayerKind::Coreference.name(), vec![Vec::new(); entities]);
    for (number, alike) in (1..).zip(mentions.chunk_by(|a, b| a.tokens == b.tokens)) {
        let Mention { tokens: (first, last), entity, name } = alike[0];
        let (line, range) =
            (sheet.rows[first].line, Range::union(sheet.rows[first].range, sheet.rows[last].range));
        if let [_, .., other] = alike {
            let (name, times) = (excerpt(name), alike.len());
            let message = match other.entity == entity {
                true => {
                    format!("the mention at {range} is there {times} times in the chain {name}; read once")
                }
                false => format!(
                    "the mention at {range} is in the chains {name} and {}; kept in the first, as the reference scorer does",
                    excerpt(other.name)
                ),
            };
            record.note(FindingKind::DuplicateMention, Outcome::Mended, line, other.name, &message);
        }
        let (label, _, title) = parts_of(name);
        let link =
            title.and_then(|title| Link::parse(&format!("https://en.wikipedia.org/wiki/{title}")).ok());
        chains[entity].push(format!("m{number}"));
        record.add_span(
            layer,
            Span { id: Some(format!("m{number}")), link, ..Span::new(range, label) },
            line,
        );
    }
    let chains = chains.into_iter().filter(|spans| spans.len() > 1).map(|spans| Chain { spans });
    record.document.layers.entry(layer.into()).or_default().annotation.chains = chains.collect();
}

/// With the number of entities.
fn mentions<'a>(sheet: &Sheet<'a>, record: &mut Record) -> (Vec<Mention<'a>>, usize) {
    let (mut entities, mut open) = (HashMap::new(), Vec::<Vec<(usize, &str)>>::new());
    let (mut mentions, mut edges) = (Vec::new(), Vec::new());
    let mut set_aside = |at: usize, value: &str, fault: &str| {
        let message = format!("{} {fault}", excerpt(value));
        record.note(FindingKind::BadAnnotation, Outcome::SetAside, sheet.rows[at].line, value, &message);
    };
    let cells = sheet.rows.iter().map(|row| sheet.coreference(row)).enumerate();
    for (at, cell) in cells.filter(|(_, cell)| !is_blank(cell)) {
        edges.clear();
        if parse(cell, &mut edges).is_none() {
            set_aside(
                at,
                cell,
                "is no cell of coreference; end the row in a dash, or in brackets as in (1|(2)",
            );
            continue;
        }
        edges.sort_by_key(|(edge, _)| *edge);
        for &(edge, name) in &edges {
            let entity = *entities.entry(parts_of(name).1).or_insert_with(|| {
                open.push(Vec::new());
                open.len() - 1
            });
            match edge {
                Edge::Both => mentions.push(Mention { tokens: (at, at), entity, name }),
                Edge::Opens => open[entity].push((at, name)),
                Edge::Closes => match open[entity].pop() {
                    Some((first, name)) => mentions.push(Mention { tokens: (first, at), entity, name }),
                    None => set_aside(at, &format!("{name})"), "closes no mention; open it, or remove this"),
                },
            }
        }
    }
    for &(at, name) in open.iter().flatten() {
        set_aside(at, &format!("({name}"), "opens a mention that never closes; close it at its last word");
    }
    (mentions, open.len())
}
