//! Reads many units' text and gold at once, and each passage only once.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use goldlens_model::{Annotation, IndexedText, LayerKind, Offset, Quotation, Range};

use super::choices::{Choice, choices};
use crate::db::{Json, Source, query};
use crate::passages::{LENGTH, passage_id};
use crate::{Result, Timestamp};

/// Code points of context on each side of a hit.
const REACH: i32 = 70;

/// Offsets count from the unit's start, and labels are ids.
#[derive(Default)]
pub struct GoldUnit {
    pub decision: i64,
    pub decided_at: Option<Timestamp>,
    pub document: String,
    pub document_id: i64,
    pub is_test: bool,
    pub language: Option<String>,
    /// In the document.
    pub start: Offset,
    pub text: String,
    /// The context before `text`, as far as spans lie in it.
    pub earlier: String,
    pub gold: Annotation,
    /// Latest first.
    pub notes: Vec<(Range, Timestamp, String)>,
}

impl GoldUnit {
    /// Those of the units that are gold.
    pub async fn read(source: &mut impl Source, units: Vec<i64>) -> Result<BTreeMap<i64, GoldUnit>> {
        if units.is_empty() {
            return Ok(BTreeMap::new());
        }
        let rows = query!(
            "SELECT u.id, u.document, u.start_at, u.end_at, u.test, c.id, c.created_at, d.name, d.language, c.body
             FROM unit u JOIN decision c ON c.id = u.decision JOIN document d ON d.id = u.document WHERE u.id = ANY($1)",
            units.clone()
        );
        type Row =
            ((i64, i64, Range, bool), (i64, Option<Timestamp>, String, Option<String>, Json<Annotation>));
        let rows: Vec<Row> = rows.all(source).await?;
        let passages_of = |document, range: Range| {
            passage_id(document, range.start)..=passage_id(document, range.end - Offset(1))
        };
        let earliest = |range: Range, gold: &Annotation| {
            gold.spans.iter().map(|span| span.start).fold(range.start, Ord::min)
        };
        let wanted = rows.iter().flat_map(|((_, document, range, _), (.., Json(gold)))| {
            passages_of(*document, Range { start: earliest(*range, gold), ..*range })
        });
        let wanted: BTreeSet<i64> = wanted.collect();
        let passages = query!("SELECT id, text FROM passage WHERE id = ANY($1)", Vec::from_iter(wanted));
        let passages: Vec<(i64, String)> = passages.all(source).await?;
        let notes = query!(
            "SELECT n.unit, n.start_at - u.start_at, n.end_at - u.start_at, n.created_at, n.text
             FROM ruling_note n JOIN unit u ON u.id = n.unit WHERE n.unit = ANY($1) ORDER BY n.created_at DESC, n.task DESC",
            units
        );
        let notes: Vec<(i64, _)> = notes.all(source).await?;

        let passages: HashMap<i64, IndexedText> =
            passages.iter().map(|(id, text)| (*id, IndexedText::starting_at(text, start_of(*id)))).collect();
        let mut found = BTreeMap::new();
        for ((id, document_id, range, is_test), (decision, decided_at, document, language, Json(mut gold))) in
            rows
        {
            let slice = |range: Range| -> String {
                let pieces = passages_of(document_id, range).filter_map(|id| {
                    let passage = passages.get(&id)?;
                    let Range { start, end } = passage.range();
                    passage.slice(Range { start: start.max(range.start), end: end.min(range.end) })
                });
                pieces.collect()
            };
            let (text, earlier) =
                (slice(range), slice(Range { start: earliest(range, &gold), end: range.start }));
            gold.shift(-range.start);
            found.insert(
                id,
                GoldUnit {
                    decision,
                    decided_at,
                    document,
                    document_id,
                    is_test,
                    language,
                    start: range.start,
                    text,
                    earlier,
                    gold,
                    notes: Vec::new(),
                },
            );
        }
        for (unit, note) in notes {
            found.entry(unit).and_modify(|unit| unit.notes.push(note));
        }
        Ok(found)
    }

    pub fn choices(&self, kind: LayerKind) -> Vec<Choice<'_>> {
        let whole = [self.earlier.as_str(), &self.text].concat();
        choices(kind, &IndexedText::starting_at(&whole, -Offset::end_of(&self.earlier)), &self.gold)
    }

    pub fn note_on(&self, range: Range) -> Option<String> {
        self.notes.iter().find(|(noted, ..)| noted.overlaps(range)).map(|(.., text)| text.clone())
    }
}

pub fn quote(text: &IndexedText, range: Range) -> Quotation {
    Quotation::of(text, text.range(), range, REACH)
}

fn start_of(passage: i64) -> Offset {
    Offset((passage % i64::from(LENGTH)) as i32 * LENGTH)
}
