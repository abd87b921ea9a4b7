//! Gives a page of an archive's rows their new ids, wherever those stand, and checks what could mislead a server.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use goldlens_model::{Annotation, Schema};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::plan::{PASSAGES_PER_DOCUMENT, TablePlan};
use super::renumbering::{Numbering, unsound};
use super::rules::{ACCOUNT, BATCH, DECISION, DOCUMENT, LAYER, MODEL, Numbered, TASK, Treatment, UNIT};
use crate::db::{Cell, Page, Table, json};
use crate::export::GoldDocument;
use crate::lenses::Scope;
use crate::models::MODEL_BATCHES;
use crate::passages::LENGTH;
use crate::projects::checked_name;
use crate::releases::Manifest;
use crate::routing::UnitState;
use crate::{Error, Result};

const PLACES: std::ops::Range<i64> = 0..PASSAGES_PER_DOCUMENT * LENGTH as i64;
const MOST_UNPACKED: u64 = 1 << 30;

impl Numbering {
    pub fn rewrite(&self, plan: &TablePlan, page: &mut Page) -> Result<()> {
        for cells in &mut page.rows {
            for (at, treatment) in &plan.treatments {
                self.treat(*treatment, &mut cells[*at])?;
            }
            let mut row = Row { table: &plan.table, cells };
            match plan.rule.table {
                "unit" => self.rewrite_unit(&mut row)?,
                "event" => self.rewrite_event(&mut row)?,
                "mention" => {
                    let scope = Scope { layer: row.integer("layer")?, language: row.text("language")? };
                    let name = scope.name_id(row.text("surface")?);
                    row.set("name", Cell::Integer(name))?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn treat(&self, treatment: Treatment, cell: &mut Cell) -> Result<()> {
        match (treatment, cell) {
            (Treatment::Id(numbered), Cell::Integer(id)) => *id = self.id(numbered, *id)?,
            (Treatment::DocumentCursor, Cell::Integer(id)) => *id = self.document_from(*id),
            (Treatment::MentionId, Cell::Integer(id)) => *id = self.mention(*id)?,
            (Treatment::PassageId, Cell::Integer(id)) => {
                let first = self.id(DOCUMENT, *id / PASSAGES_PER_DOCUMENT)? * PASSAGES_PER_DOCUMENT;
                *id = first + *id % PASSAGES_PER_DOCUMENT;
            }
            (Treatment::Suggester, Cell::Integer(id)) if *id > MODEL_BATCHES => {
                *id = MODEL_BATCHES + self.id(MODEL, *id - MODEL_BATCHES)?;
            }
            (Treatment::Suggester, Cell::Integer(id)) => *id = self.id(BATCH, *id)?,
            (Treatment::IdList(numbered), Cell::Text(list)) => *list = self.in_text(numbered, list)?,
            (Treatment::LearntUnits, Cell::Text(list)) => {
                let mut units: Vec<(i64, Option<i64>)> = parsed(list.as_bytes())?;
                for (unit, decision) in &mut units {
                    *unit = self.id(UNIT, *unit)?;
                    self.renumber(DECISION, decision)?;
                }
                *list = json(&units);
            }
            (Treatment::Hits, Cell::Text(hits)) => *hits = self.in_hits(hits)?,
            (Treatment::ReleaseManifest, Cell::Bytes(packed)) => {
                repack(packed, |manifest: &mut Manifest| {
                    manifest.layers.iter_mut().try_for_each(|layer| {
                        checked_name("A layer's name", &layer.name)?;
                        layer.id = self.id(LAYER, layer.id)?;
                        self.renumber(DOCUMENT, layer.guideline.quoted_documents())
                    })
                })?
            }
            (Treatment::ReleaseDocuments, Cell::Bytes(packed)) => {
                repack(packed, |all: &mut Vec<GoldDocument>| {
                    self.renumber(DOCUMENT, all.iter_mut().map(|gold| &mut gold.number))
                })?
            }
            (Treatment::Place, Cell::Integer(place)) => check_place(*place)?,
            (Treatment::Name, Cell::Text(name)) => checked_name("A name in the archive", name).map(drop)?,
            (Treatment::Work, Cell::Text(body)) => parsed::<Annotation>(body.as_bytes()).map(drop)?,
            (Treatment::Gold, Cell::Text(body)) => {
                let spans = parsed::<Annotation>(body.as_bytes())?.spans;
                let mut places = spans.iter().flat_map(|span| [span.start, span.end]);
                places.try_for_each(|place| check_place(place.0.into()))?;
            }
            (Treatment::SchemaBody, Cell::Text(body)) => parsed::<Schema>(body.as_bytes()).map(drop)?,
            _ => {}
        }
        Ok(())
    }

    fn renumber<'a>(&self, numbered: Numbered, ids: impl IntoIterator<Item = &'a mut i64>) -> Result<()> {
        ids.into_iter().try_for_each(|id| self.id(numbered, *id).map(|new| *id = new))
    }

    fn in_text(&self, numbered: Numbered, mut text: &str) -> Result<String> {
        let mut rewritten = String::with_capacity(text.len());
        while let Some(start) = text.find(|c: char| c.is_ascii_digit()) {
            let (before, rest) = text.split_at(start);
            let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
            rewritten += before;
            rewritten += &self.id(numbered, digits.parse().map_err(unsound)?)?.to_string();
            text = after;
        }
        Ok(rewritten + text)
    }

    /// The first line lists hits, each as `UNIT_DECISION_PLACE`.
    fn in_hits(&self, stored: &str) -> Result<String> {
        let (hits, rest) = stored.split_at(stored.find('\n').unwrap_or(stored.len()));
        let hits = hits.split_whitespace().map(|hit| match hit.splitn(3, '_').collect::<Vec<_>>()[..] {
            [unit, decision, place] => {
                Ok(format!("{}_{}_{place}", self.in_text(UNIT, unit)?, self.in_text(DECISION, decision)?))
            }
            _ => Err(unsound("a fix cannot be read")),
        });
        Ok(hits.collect::<Result<Vec<_>>>()?.join(" ") + rest)
    }

    fn rewrite_unit(&self, row: &mut Row) -> Result<()> {
        let mut state: UnitState = parsed(row.text("state")?.as_bytes())?;
        // Every field is named, so that a new one is not overlooked.
        let UnitState {
            working,
            authors,
            challenge,
            reviewer,
            skippers,
            seen,
            annotators,
            replaces,
            replaced_by,
            base_changed_by,
            wanted: _,
            phase: _,
            round: _,
            turn: _,
            taken: _,
            lapsed: _,
            skips: _,
            resumes: _,
            base: _,
            same_links: _,
        } = &mut state;
        let people = [working, skippers, seen, annotators].into_iter().flatten();
        self.renumber(ACCOUNT, people.chain(reviewer).chain(base_changed_by))?;
        self.renumber(UNIT, replaces.iter_mut().chain(replaced_by))?;
        for author in authors.iter_mut().chain(challenge) {
            (author.account, author.task) = (self.id(ACCOUNT, author.account)?, self.id(TASK, author.task)?);
        }
        row.set("queue", Cell::Integer(state.queue() as i64))?;
        row.set("people", Cell::Text(state.people().to_string()))?;
        row.set("state", Cell::Text(json(&state)))
    }

    fn rewrite_event(&self, row: &mut Row) -> Result<()> {
        let detail = match row.text("kind")? {
            "mended" => self.in_text(UNIT, row.text("detail")?)?,
            "lens_ruling" => {
                let mut ruling: serde_json::Map<_, _> = parsed(row.text("detail")?.as_bytes())?;
                let old = ruling.get("mention").and_then(|id| i64::from_str_radix(id.as_str()?, 16).ok());
                // A purge may have removed the mention.
                let new = old.and_then(|old| self.mention(old).ok()).map(|new| format!("{new:016x}"));
                ruling.insert("mention".into(), new.into());
                json(&ruling)
            }
            _ => return Ok(()),
        };
        row.set("detail", Cell::Text(detail))
    }
}

pub(super) struct Row<'a> {
    pub table: &'a Table,
    pub cells: &'a mut [Cell],
}

impl Row<'_> {
    pub fn integer(&self, column: &str) -> Result<i64> {
        Ok(self.cells[self.table.place_of(column)?].integer().unwrap_or_default())
    }

    pub fn text(&self, column: &str) -> Result<&str> {
        Ok(self.cells[self.table.place_of(column)?].text().unwrap_or_default())
    }

    pub fn set(&mut self, column: &str, cell: Cell) -> Result<()> {
        self.cells[self.table.place_of(column)?] = cell;
        Ok(())
    }
}

fn check_place(place: i64) -> Result<()> {
    PLACES
        .contains(&place)
        .then_some(())
        .ok_or_else(|| unsound(format!("the offset {place} lies in no document")))
}

fn parsed<T: DeserializeOwned>(stored: &[u8]) -> Result<T> {
    serde_json::from_slice(stored)
        .map_err(|error| unsound(format!("some of its JSON cannot be read ({error})")))
}

fn repack<T: Serialize + DeserializeOwned>(
    packed: &mut Vec<u8>,
    change: impl FnOnce(&mut T) -> Result<()>,
) -> Result<()> {
    let mut stored = Vec::new();
    ZlibDecoder::new(&packed[..]).take(MOST_UNPACKED).read_to_end(&mut stored).map_err(unsound)?;
    let mut value = parsed(&stored)?;
    change(&mut value)?;
    let mut packing = ZlibEncoder::new(Vec::new(), Compression::new(3));
    *packed =
        packing.write_all(json(&value).as_bytes()).and_then(|()| packing.finish()).map_err(Error::storage)?;
    Ok(())
}
