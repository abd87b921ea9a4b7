//! Collects what the cells of each layer say, row by row. References are resolved later, in `layers`.

use std::collections::HashMap;

use goldlens_model::{Feature, Link, Range, Span};

use super::NAMED_ENTITY;
use super::escapes::{Escapes, split, unescaped};
use super::header::{Column, Declaration, Kind};
use crate::fault::excerpt;
use crate::{FindingKind, Outcome, Record};

/// A row's sentence, token and sub-token, the last being 0 for a whole token.
pub type RowId = [u32; 3];

pub fn row_id(spelt: &str) -> Option<RowId> {
    let (sentence, rest) = spelt.split_once('-')?;
    let (token, part) = rest.split_once('.').unwrap_or((rest, "0"));
    Some([sentence.parse().ok()?, token.parse().ok()?, part.parse().ok()?])
}

#[derive(Clone, Copy)]
pub struct Row {
    pub id: RowId,
    pub range: Range,
    pub line: u64,
    /// How many tokens come before its own.
    pub token: usize,
}

/// An annotation as others refer to it: by its first row, and by its number unless that is 0.
#[derive(Clone, Copy)]
pub struct Address {
    pub row: RowId,
    pub number: u32,
}

pub struct Mention {
    pub span: Span,
    pub address: Address,
    pub line: u64,
    /// In a chain layer, its chain and its place there.
    pub place: Option<(u32, u32)>,
    pub is_set_aside: bool,
    last_token: usize,
}

/// A relation, or a slot that is filled.
pub struct Reference {
    pub from: Address,
    pub to: Address,
    pub label: String,
    pub line: u64,
    /// For a slot, its mention and the column that names the filler's type.
    pub slot: Option<(usize, usize)>,
}

pub struct Tier {
    pub layer: Declaration,
    pub mentions: Vec<Mention>,
    pub references: Vec<Reference>,
    /// By their number, or in a chain layer by their place.
    pub numbered: HashMap<(u32, u32), usize>,
    /// The mentions of the row at hand: those with no number by their position, the others by that number.
    in_row: HashMap<(u32, u32), usize>,
    has_unread_features: bool,
}

impl Tier {
    pub fn new(layer: Declaration) -> Tier {
        let (mentions, references, numbered, in_row) = Default::default();
        Tier { layer, mentions, references, numbered, in_row, has_unread_features: false }
    }

    /// `cells` are those of this layer's columns.
    pub fn read(&mut self, row: Row, cells: &[&str], record: &mut Record) {
        if cells.iter().all(|cell| is_blank(cell)) {
            return;
        }
        let read = match self.layer.kind {
            Kind::Span => self.read_spans(row, cells, record),
            Kind::Chain => self.read_links(row, cells),
            Kind::Relation => self.read_relations(row, cells, record),
        };
        if let Err((cell, fault)) = read {
            let message = format!("in the layer {}, {} {fault}", self.layer.title(), excerpt(cell));
            record.note(FindingKind::BadAnnotation, Outcome::SetAside, row.line, cell, &message);
        }
    }

    fn read_spans<'c>(
        &mut self,
        row: Row,
        cells: &[&'c str],
        record: &mut Record,
    ) -> Result<(), Refusal<'c>> {
        let first_new = self.mentions.len();
        self.in_row.clear();
        for (column, cell) in cells.iter().enumerate().filter(|(_, cell)| !is_blank(cell)) {
            // Fillers are read with their roles. Without any, a `*` here is all that shows the span.
            if matches!(self.layer.columns[column], Column::Fillers(_)) && !is_blank(cells[column - 1]) {
                continue;
            }
            let mut fillers = cells.get(column + 1).into_iter().flat_map(|cell| split(cell, '|'));
            for (entry, position) in split(cell, '|').zip(0..) {
                let (value, number) = numbered(entry);
                let index = match number {
                    0 => self.in_row.get(&(0, position)).copied().unwrap_or_else(|| self.add(row, 0)),
                    _ => self.mention(row, (number, 0), entry)?,
                };
                if number == 0 && cells.len() > 1 {
                    self.in_row.insert((0, position), index);
                }
                let fillers = if matches!(self.layer.columns[column], Column::Roles(_)) {
                    fillers.next()
                } else {
                    None
                };
                // Each further row of a span only repeats its first.
                if index >= first_new {
                    self.set(index, column, value, fillers.unwrap_or("*"), record)?;
                }
            }
        }
        Ok(())
    }

    fn set<'c>(
        &mut self,
        index: usize,
        column: usize,
        value: &'c str,
        fillers: &'c str,
        record: &mut Record,
    ) -> Result<(), Refusal<'c>> {
        let mention = &mut self.mentions[index];
        match (&self.layer.columns[column], given(value)) {
            (Column::Label, Some(label)) => mention.span.label = label,
            (Column::Feature(name), Some(link))
                if name == "identifier" && self.layer.type_name == NAMED_ENTITY =>
            {
                let link = record.link(&link, mention.line);
                (mention.is_set_aside, mention.span.link) = (link.is_err(), link.unwrap_or_default());
            }
            (Column::Feature(name), Some(value)) => match (name == "identifier").then(|| Link::parse(&value))
            {
                Some(Ok(link)) => mention.span.link = Some(link),
                _ => drop(mention.span.features.insert(name.clone(), Feature::Text(value))),
            },
            (Column::Roles(slot), _) => {
                let mut roles = split(value, ';');
                for filler in split(fillers, ';') {
                    let label = roles.next().and_then(given).unwrap_or_else(|| slot.clone());
                    if filler != "*" && !is_blank(filler) {
                        let (to, _) = address(filler).ok_or((filler, NO_ADDRESS))?;
                        let slot = Some((index, column + 1));
                        self.references.push(Reference {
                            from: mention.address,
                            to,
                            label,
                            line: mention.line,
                            slot,
                        });
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn read_links<'c>(&mut self, row: Row, cells: &[&'c str]) -> Result<(), Refusal<'c>> {
        let mut labels = split(self.cell(cells, |column| *column == Column::Label), '|');
        for entry in split(self.cell(cells, |column| *column == Column::Place), '|') {
            let place =
                entry.rsplit_once("->").and_then(|(relation, place)| Some((relation, row_id(place)?)));
            let (relation, [chain, place, _]) =
                place.ok_or((entry, "is no place in a chain; write it like *->1-2"))?;
            let (label, first_new) =
                (labels.next().and_then(|entry| given(numbered(entry).0)), self.mentions.len());
            let index = self.mention(row, (chain, place), entry)?;
            if let Some(mention) = self.mentions.get_mut(index).filter(|_| index >= first_new) {
                (mention.place, mention.span.label) = (Some((chain, place)), label.unwrap_or_default());
                mention
                    .span
                    .features
                    .extend(given(relation).map(|value| ("referenceRelation".into(), Feature::Text(value))));
            }
        }
        Ok(())
    }

    fn read_relations<'c>(
        &mut self,
        row: Row,
        cells: &[&'c str],
        record: &mut Record,
    ) -> Result<(), Refusal<'c>> {
        let mut labels = split(self.cell(cells, |column| *column == Column::Label), '|');
        for entry in split(self.cell(cells, |column| matches!(column, Column::Source(_))), '|') {
            let (from, number) = address(entry).ok_or((entry, NO_ADDRESS))?;
            let label = labels.next().and_then(|entry| given(numbered(entry).0));
            let label = label.unwrap_or_else(|| self.layer.default_label().into());
            self.references.push(Reference {
                from,
                to: Address { row: row.id, number },
                label,
                line: row.line,
                slot: None,
            });
        }
        let says_something =
            |cell: &str| split(cell, '|').any(|value| !matches!(value, "*" | "_" | "" | "basic"));
        let unread = self.layer.columns.iter().zip(cells).find_map(|(column, cell)| match column {
            Column::Feature(name) if !self.has_unread_features && says_something(cell) => Some(name),
            _ => None,
        });
        if let Some(name) = unread {
            let message = format!(
                "an arc has only a label, so {} is not read; put it in the label to keep it",
                excerpt(name)
            );
            record.note(FindingKind::NotRead, Outcome::Kept, row.line, name, &message);
            self.has_unread_features = true;
        }
        Ok(())
    }

    fn cell<'c>(&self, cells: &[&'c str], is_it: impl Fn(&Column) -> bool) -> &'c str {
        self.layer.columns.iter().position(is_it).map_or("_", |column| cells[column])
    }

    /// The mention of this number, which is new or now reaches to the end of the row.
    fn mention<'c>(&mut self, row: Row, key: (u32, u32), entry: &'c str) -> Result<usize, Refusal<'c>> {
        let Some(&index) = self.numbered.get(&key) else {
            self.numbered.insert(key, self.mentions.len());
            return Ok(self.add(row, key.0));
        };
        let mention = &mut self.mentions[index];
        if mention.last_token + 1 < row.token {
            return Err((entry, "has the number of a span that ended earlier; give each span its own"));
        }
        (mention.last_token, mention.span.end) = (row.token, row.range.end.max(mention.span.end));
        Ok(index)
    }

    fn add(&mut self, row: Row, number: u32) -> usize {
        self.mentions.push(Mention {
            span: Span::new(row.range, self.layer.default_label()),
            address: Address { row: row.id, number },
            line: row.line,
            place: None,
            is_set_aside: false,
            last_token: row.token,
        });
        self.mentions.len() - 1
    }
}

/// The value at fault, and what is wrong with it.
type Refusal<'c> = (&'c str, &'static str);

const NO_ADDRESS: &str = "names no row; write it like 1-2";

fn is_blank(cell: &str) -> bool {
    matches!(cell, "_" | "")
}

/// `*` is a feature with no value.
fn given(value: &str) -> Option<String> {
    (value != "*" && !is_blank(value)).then(|| unescaped(value, Escapes::Value).into())
}

/// Parts `PER[3]`. The number is 0 where there is none.
fn numbered(entry: &str) -> (&str, u32) {
    let parted = entry.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    parted.and_then(|(value, number)| Some((value, number.parse().ok()?))).unwrap_or((entry, 0))
}

/// Of `1-2[3_4]`, the address `1-2[3]` and the other end's number.
fn address(entry: &str) -> Option<(Address, u32)> {
    let (row, numbers) =
        entry.strip_suffix(']').and_then(|rest| rest.split_once('[')).unwrap_or((entry, "0"));
    let (number, other) = numbers.split_once('_').unwrap_or((numbers, "0"));
    // Early versions add the number of a filler's layer to its row.
    let row = row_id(row).or_else(|| row_id(row.rsplit_once('-')?.0))?;
    Some((Address { row, number: number.parse().ok()? }, other.parse().ok()?))
}
