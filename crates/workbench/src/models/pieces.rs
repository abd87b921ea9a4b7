//! Units as learners take them: neighbours together as one small document, with their context and their base layers.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use goldlens_learn::bases_of;
use goldlens_model::{Annotation, Document, DocumentLayer, LayerKind, Offset, Range, Schema};

use crate::access::Seat;
use crate::db::query;
use crate::export::JoinedUnits;
use crate::layers::gold_over;
use crate::passages::{Excerpt, Passage, document_of, passage_id};
use crate::threads::off_thread;
use crate::unit::{CONTEXT, REACH, Unit};
use crate::{Actor, Error, Result, Workbench};

/// Of a stretch's units together, unless it has only one. A prediction takes time by the size of its document.
const LONGEST: Offset = Offset(4000);
pub(super) const READ_AT_ONCE: usize = 32;

/// A layer, and those that it builds on.
#[derive(Clone)]
pub(super) struct Reading {
    pub seat: Seat,
    pub schema: Arc<Schema>,
    /// Those that its learner reads: the nearest first, and one of each kind.
    pub bases: Vec<(i64, Arc<Schema>)>,
}

#[derive(Clone, Debug)]
pub(super) struct Place {
    pub unit: i64,
    pub document: i64,
    pub range: Range,
    /// The gold to read with it, if any.
    pub decision: Option<i64>,
}

#[derive(Clone, Debug)]
pub(super) struct Stretch {
    /// It may reach past the document's end.
    window: Range,
    /// Of one document, in order, and never none.
    pub units: Vec<Place>,
}

pub(super) struct Piece {
    /// Its id is its first unit's.
    pub document: Document,
    /// Where it starts in the stored document. All else in it counts from there.
    pub start: Offset,
    pub units: Vec<PieceUnit>,
}

pub(super) struct PieceUnit {
    pub id: i64,
    pub range: Range,
    /// With labels by name. Empty where it was not asked for.
    pub gold: Annotation,
}

/// What the database holds for some stretches, not yet parsed.
struct Rows {
    passages: BTreeMap<i64, Passage>,
    languages: HashMap<i64, Option<String>>,
    decisions: HashMap<i64, String>,
    /// By a stretch's first unit and the base layer.
    base_units: HashMap<(i64, i64), Vec<(Range, String)>>,
}

impl Place {
    pub fn without_gold(unit: &Unit) -> Place {
        Place { unit: unit.id, document: unit.document, range: unit.range, decision: None }
    }
}

/// `places` are in reading order.
pub(super) fn stretches(schema: &Schema, places: Vec<Place>) -> Vec<Stretch> {
    let around = match schema.kind {
        LayerKind::Morphology | LayerKind::Dependencies | LayerKind::Roles => Offset::ZERO,
        _ => CONTEXT,
    };
    let before = if schema.context_spans { REACH } else { around };
    let mut stretches: Vec<Stretch> = Vec::new();
    for place in places {
        let window =
            Range { start: Offset::ZERO.max(place.range.start - before), end: place.range.end + around };
        match stretches.last_mut() {
            Some(last)
                if last.document() == place.document
                    && place.range.start <= last.extent().end + CONTEXT
                    && place.range.end <= last.extent().start + LONGEST =>
            {
                last.window = last.window.union(window);
                last.units.push(place);
            }
            _ => stretches.push(Stretch { window, units: vec![place] }),
        }
    }
    stretches
}

impl Stretch {
    fn document(&self) -> i64 {
        self.units[0].document
    }

    fn extent(&self) -> Range {
        self.units[0].range.union(self.units[self.units.len() - 1].range)
    }

    pub fn text_size(&self) -> usize {
        Range { start: self.window.start, end: self.extent().end }.len()
    }

    fn passages(&self) -> impl Iterator<Item = i64> {
        let (document, Range { start, end }) = (self.document(), self.window);
        (passage_id(document, start)..=passage_id(document, end - Offset(1)))
            .filter(move |id| document_of(*id) == document)
    }
}

impl Workbench {
    pub(super) async fn reading(&self, layer: i64) -> Result<Reading> {
        let (mut reader, account) = (self.db.read().await?, Actor::command_line().id);
        let seat = Seat::of(&mut reader, account, layer).await?;
        let schema = self.schema_of(&mut reader, &seat).await?;
        let (mut bases, mut next) = (Vec::<(i64, Arc<Schema>)>::new(), seat.requires);
        while let Some(layer) = next {
            let base = Seat::of(&mut reader, account, layer).await?;
            let its = self.schema_of(&mut reader, &base).await?;
            if bases_of(schema.kind).contains(&its.kind)
                && bases.iter().all(|(_, known)| known.kind != its.kind)
            {
                bases.push((layer, its));
            }
            next = base.requires;
        }
        Ok(Reading { seat, schema, bases })
    }

    /// For a few stretches at a time.
    pub(super) async fn read_pieces(&self, reading: &Reading, stretches: &[Stretch]) -> Result<Vec<Piece>> {
        let mut reader = self.db.read().await?;
        let ids: Vec<i64> = stretches.iter().flat_map(Stretch::passages).collect();
        let passages = query!("SELECT id, text, tokens, sentences FROM passage WHERE id = ANY($1)", ids);
        let passages =
            passages.all::<Passage>(&mut reader).await?.into_iter().map(|it| (it.id, it)).collect();
        let ids: Vec<i64> = stretches.iter().map(Stretch::document).collect();
        let languages = query!("SELECT id, language FROM document WHERE id = ANY($1)", ids);
        let languages = languages.all(&mut reader).await?.into_iter().collect();
        let mut rows = Rows { passages, languages, decisions: HashMap::new(), base_units: HashMap::new() };
        let ids: Vec<i64> = stretches.iter().flat_map(|it| &it.units).filter_map(|it| it.decision).collect();
        if !ids.is_empty() {
            let bodies = query!("SELECT id, body FROM decision WHERE id = ANY($1)", ids);
            rows.decisions.extend(bodies.all::<(i64, String)>(&mut reader).await?);
        }
        for stretch in stretches {
            for (base, _) in &reading.bases {
                let gold = query!(
                    concat!(
                        "SELECT u.start_at, u.end_at, g.body FROM unit u JOIN decision g ON g.id = u.decision",
                        gold_over!(),
                        "ORDER BY u.start_at"
                    ),
                    *base,
                    stretch.document(),
                    stretch.window.start,
                    stretch.window.end
                );
                rows.base_units.insert((stretch.units[0].unit, *base), gold.all(&mut reader).await?);
            }
        }
        drop(reader);
        let (reading, stretches) = (reading.clone(), stretches.to_vec());
        let assembling = move || stretches.iter().map(|stretch| rows.piece(&reading, stretch)).collect();
        off_thread(assembling).await?
    }
}

impl Rows {
    fn piece(&self, reading: &Reading, stretch: &Stretch) -> Result<Piece> {
        let (extent, first) = (stretch.extent(), stretch.units[0].unit);
        let excerpt = Excerpt::join(stretch.passages().filter_map(|id| self.passages.get(&id)));
        // The context is cut between sentences.
        let sentences = || excerpt.sentences.iter().copied();
        let window = sentences().filter(|it| stretch.window.contains(*it)).fold(extent, Range::union);
        let text = excerpt.indexed().slice(window).map(str::to_owned);
        let text = text.ok_or_else(|| Error::conflict("A document was purged while it was being read."))?;
        let within = |range: Range| {
            let clipped = Range { start: range.start.max(window.start), end: range.end.min(window.end) };
            range.overlaps(window).then(|| clipped.shifted(-window.start))
        };
        let tokens = excerpt.tokens.iter().filter(|token| window.contains(**token));
        let mut document = Document {
            id: first.to_string(),
            text,
            language: self.languages.get(&stretch.document()).cloned().flatten(),
            sentences: sentences().filter_map(within).collect(),
            tokens: tokens.map(|token| token.shifted(-window.start)).collect(),
            ..Document::default()
        };
        let parsed = |schema: &Schema, body: &str| {
            let mut annotation: Annotation = serde_json::from_str(body).map_err(Error::storage)?;
            annotation.retain_spans(|span| window.contains(span.range()));
            annotation.shift(-window.start);
            schema.decode_labels(&mut annotation);
            Ok::<_, Error>(annotation)
        };
        for (base, schema) in &reading.bases {
            let mut joined = JoinedUnits::default();
            for (range, body) in self.base_units.get(&(first, *base)).into_iter().flatten() {
                if let Some(range) = within(*range) {
                    joined.add(range, parsed(schema, body)?);
                }
            }
            add_layer(&mut document, schema.kind, joined);
        }
        let unit = |place: &Place| {
            let body = place.decision.and_then(|decision| self.decisions.get(&decision));
            let gold = body.map(|body| parsed(&reading.schema, body)).transpose()?.unwrap_or_default();
            Ok(PieceUnit { id: place.unit, range: place.range.shifted(-window.start), gold })
        };
        Ok(Piece {
            document,
            start: window.start,
            units: stretch.units.iter().map(unit).collect::<Result<_>>()?,
        })
    }
}

pub(super) fn add_layer(document: &mut Document, kind: LayerKind, units: JoinedUnits) {
    let (covered, annotation) = units.finish();
    if !covered.is_empty() {
        document.layers.insert(kind.name().into(), DocumentLayer { annotation, covered: Some(covered) });
    }
}
