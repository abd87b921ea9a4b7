//! Writes lines for doccano's import, with offsets in the UTF-16 units that its pages count.

use std::io;

use goldlens_model::{Document, Offset};
use serde::Serialize;

use super::counting::{Counting, Unit};
use crate::json::{Details, arcs_between};
use crate::losses::Holds;
use crate::output::Output;
use crate::writer::Encoder;

pub(crate) fn encoder() -> Box<dyn Encoder> {
    Box::new(Encoding::default())
}

/// A project of doccano takes triples or, if it has relations, objects. The first arc shows which this is for.
#[derive(Default)]
struct Encoding {
    has_relations: bool,
    documents_with_triples: usize,
}

#[derive(Serialize)]
struct Line<'a> {
    id: &'a str,
    text: &'a str,
    #[serde(flatten)]
    marks: Option<Marks<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    offsets: Option<&'static str>,
    #[serde(flatten)]
    details: Details<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Marks<'a> {
    Triples { label: Vec<(Offset, Offset, &'a str)> },
    Objects { entities: Vec<Entity<'a>>, relations: Vec<Relation<'a>> },
}

#[derive(Serialize)]
struct Entity<'a> {
    id: usize,
    start_offset: Offset,
    end_offset: Offset,
    label: &'a str,
}

#[derive(Serialize)]
struct Relation<'a> {
    from_id: usize,
    to_id: usize,
    r#type: &'a str,
}

impl Encoder for Encoding {
    fn holds(&self) -> Holds {
        Holds { arcs: true, details: true, ..Holds::MENTIONS }
    }

    fn write(&mut self, document: &Document, out: &mut Output) -> io::Result<()> {
        let counting = Counting::of(&document.text);
        let units = |offset| counting.as_ref().map_or(offset, |counting| counting.to_utf16(offset));
        let marks = document.layers.values().next().map(|layer| {
            let (spans, arcs) = (&layer.annotation.spans, arcs_between(&layer.annotation, &mut out.losses));
            let entities = spans.iter().enumerate().filter(|(_, span)| !span.range().is_empty());
            let entities: Vec<Entity> = entities
                .map(|(id, span)| Entity { id, start_offset: units(span.start), end_offset: units(span.end), label: &span.label })
                .collect();
            out.losses.add("cannot hold an empty span", spans.len() - entities.len());
            self.has_relations |= !arcs.is_empty();
            if !self.has_relations {
                self.documents_with_triples += usize::from(!entities.is_empty());
                return Marks::Triples { label: entities.iter().map(|it| (it.start_offset, it.end_offset, it.label)).collect() };
            }
            out.losses.add(
                "has the spans of a document before the first arc under \"label\", which a project with relations does not read",
                std::mem::take(&mut self.documents_with_triples),
            );
            let relations = arcs.into_iter().map(|(from_id, to_id, r#type)| Relation { from_id, to_id, r#type });
            Marks::Objects { entities, relations: relations.collect() }
        });
        let offsets = counting.is_some().then_some(Unit::Utf16.name());
        let line =
            Line { id: &document.id, text: &document.text, marks, offsets, details: Details::of(document) };
        serde_json::to_writer(&mut out.main, &line)?;
        out.main.push(b'\n');
        Ok(())
    }
}
