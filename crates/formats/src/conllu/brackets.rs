//! The brackets of `Entity=`: which rows each mention has, and its fields as they are spelt.

use std::collections::BTreeMap;

use super::cuts;
use super::table::{Found, Table};
use crate::QuickMap;
use crate::fault::excerpt;

pub const ENTITY: &str = "Entity";

pub struct Bracketed<'a> {
    /// The first field, without the number of a part.
    pub id: &'a str,
    /// The other fields, each after its hyphen.
    pub rest: &'a str,
    /// The first and the last row of each part.
    pub parts: Vec<(usize, usize)>,
}

/// `e1[2/3]` is the second of three parts.
fn split_part(id: &str) -> (&str, usize, usize) {
    let numbered = id.strip_suffix(']').and_then(|id| id.split_once('[')).and_then(|(id, numbers)| {
        let (part, count) = numbers.split_once('/')?;
        Some((id, part.parse().ok()?, count.parse().ok()?))
    });
    numbered.unwrap_or((id, 1, 1))
}

/// In the order in which they open. `id_field` is the one that a closing bracket repeats.
pub fn parse<'a>(table: &'a Table, id_field: usize, found: &mut Found) -> Vec<Bracketed<'a>> {
    const OPEN: usize = usize::MAX;
    let mut mentions: Vec<Bracketed> = Vec::new();
    let mut open: QuickMap<&str, Vec<(usize, usize)>> = QuickMap::default();
    let mut waiting: QuickMap<(&str, usize, usize), Vec<usize>> = QuickMap::default();
    let fault = |row: usize, id: &str, fault: &str| {
        (row, id.into(), format!("the mention {} {fault}; mend the brackets of Entity=", excerpt(id)))
    };
    for (at, row) in table.rows.iter().enumerate() {
        let mut left = row.get(ENTITY).unwrap_or_default();
        while !left.is_empty() {
            let (opens, body) = left.strip_prefix('(').map_or((false, left), |body| (true, body));
            let (body, after) =
                body.split_at(body.bytes().position(|b| b == b'(' || b == b')').unwrap_or(body.len()));
            let closes = after.starts_with(')');
            left = &after[usize::from(closes)..];
            let name = cuts::split(body, b'-').nth(if opens { id_field } else { 0 }).unwrap_or(body);
            if opens {
                let (id, part, count) = split_part(name);
                let earlier = (part > 1).then(|| waiting.get_mut(&(id, part, count))?.pop()).flatten();
                let index = earlier.unwrap_or_else(|| {
                    let rest = if id_field == 0 { &body[name.len()..] } else { body };
                    mentions.push(Bracketed { id, rest, parts: Vec::new() });
                    mentions.len() - 1
                });
                if part < count {
                    waiting.entry((id, part + 1, count)).or_default().push(index);
                }
                mentions[index].parts.push((at, if closes { at } else { OPEN }));
                if !closes {
                    open.entry(name).or_default().push((index, mentions[index].parts.len() - 1));
                }
            } else {
                match open.get_mut(name).filter(|_| closes).and_then(Vec::pop) {
                    Some((index, part)) => mentions[index].parts[part].1 = at,
                    None => found.mended.push(fault(at, name, "ends and never began, so it is passed over")),
                }
            }
        }
    }
    for mention in &mut mentions {
        for part in mention.parts.iter_mut().filter(|part| part.1 == OPEN) {
            part.1 = part.0;
            found.mended.push(fault(part.0, mention.id, "never ends, so it is read as its first word"));
        }
    }
    mentions
}

/// Puts these mentions in the place of any that the rows have. Their ids are the first field.
pub fn write(table: &mut Table, mentions: &[Bracketed]) {
    let mut parts = Vec::new();
    for Bracketed { id, rest, parts: own } in mentions {
        let name = |index: usize| {
            if own.len() > 1 { format!("{id}[{}/{}]", index + 1, own.len()) } else { (*id).into() }
        };
        parts.extend(own.iter().enumerate().map(|(index, rows)| (*rows, name(index), rest)));
    }
    parts.sort_by_key(|((first, last), ..)| (*first, std::cmp::Reverse(*last)));
    let mut cells: BTreeMap<usize, [String; 3]> = BTreeMap::new();
    for ((first, last), name, rest) in parts {
        if first == last {
            cells.entry(first).or_default()[2].push_str(&format!("({name}{rest})"));
        } else {
            cells.entry(first).or_default()[1].push_str(&format!("({name}{rest}"));
            cells.entry(last).or_default()[0].insert_str(0, &format!("{name})"));
        }
    }
    for (at, row) in table.rows.iter_mut().enumerate() {
        match cells.remove(&at) {
            None => row.remove(&[ENTITY]),
            Some([closing, opening, whole]) if opening.is_empty() => row.set(ENTITY, &(whole + &closing)),
            Some(all) => row.set(ENTITY, &all.concat()),
        }
    }
}
