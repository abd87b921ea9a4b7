//! Annotations for documents that are stored already.

use std::collections::{HashMap, HashSet};

use goldlens_model::{Annotation, IndexedText, Range, Span, agree};

use super::ImportAs;
use super::filling::Filling;
use super::preparing::{Prepared, checked_gold};
use crate::db::{Json, Tx, query};
use crate::{Error, Result};

/// Sets gold aside for the units of a stored document that have none. Gives the number of units that gain gold
/// and of those that become tests, or the fault.
pub(super) async fn stage_gold(
    tx: &mut Tx,
    filling: &Filling,
    document: i64,
    prepared: &Prepared,
) -> Result<Result<(u64, u64), String>> {
    let text = IndexedText::new(&prepared.document.text);
    let (mut arriving, mut new_gold) = (Vec::new(), 0);
    let as_tests = filling.kind == ImportAs::Tests;
    for (seat, layer) in filling.seats.iter().zip(&prepared.layers) {
        let Some(imported) = layer.imported.clone() else { continue };
        let units = query!(
            "SELECT u.start_at, u.end_at, u.id,
                u.test = 1 OR EXISTS (SELECT 1 FROM arriving_gold WHERE batch = $3 AND unit = u.id), COALESCE(
                (SELECT body FROM decision WHERE id = u.decision),
                (SELECT body FROM arriving_gold WHERE batch = $3 AND unit = u.id))
             FROM unit u WHERE u.document = $1 AND u.layer = $2 AND u.queue + 0 < 11 ORDER BY u.start_at",
            document,
            seat.layer,
            filling.batch
        );
        let units = units.all::<(Range, (i64, bool, Option<Json<Annotation>>))>(tx).await?;
        let (ranges, units): (Vec<_>, Vec<_>) = units.into_iter().unzip();
        let gold = match checked_gold(&layer.schema, &text, &ranges, imported) {
            Ok(gold) => gold,
            Err(message) => return Ok(Err(message)),
        };
        for ((range, (unit, is_test, present)), body) in ranges.iter().zip(units).zip(gold) {
            match (present, body) {
                (None, Some(body)) => {
                    new_gold += 1;
                    arriving.push([filling.batch.into(), unit.into(), body.into(), as_tests.into()]);
                }
                (Some(Json(present)), Some(body)) => {
                    let mut versions = [present, serde_json::from_str(&body).map_err(Error::storage)?];
                    versions.iter_mut().for_each(|version| layer.schema.decode_labels(version));
                    let agrees = agree(&layer.schema, &versions);
                    if !agrees && completes(tx, unit, &versions).await? {
                        new_gold += 1;
                        arriving.push([filling.batch.into(), unit.into(), body.into(), as_tests.into()]);
                    } else if !agrees {
                        return Ok(Err(format!(
                            "the unit at {range} already has other gold; a judge can correct or reopen it"
                        )));
                    } else if as_tests && !is_test {
                        arriving.push([filling.batch.into(), unit.into(), body.into(), true.into()]);
                    }
                }
                (_, None) => {}
            }
        }
    }
    let tests = if as_tests { arriving.len() as u64 } else { 0 };
    tx.insert("INSERT INTO arriving_gold", arriving, "ON CONFLICT DO NOTHING").await?;
    Ok(Ok((new_gold, tests)))
}

/// Whether the new gold only adds to what an import that set mentions aside left, which nobody has changed since.
async fn completes(tx: &mut Tx, unit: i64, [present, new]: &[Annotation; 2]) -> Result<bool> {
    let identity = |span: &Span| (span.range(), span.label.clone(), span.entity());
    let new: HashSet<_> = new.spans.iter().map(identity).collect();
    let was_incomplete = query!(
        "SELECT COUNT(*) FROM unit u JOIN decision g ON g.id = u.decision JOIN document d ON d.id = u.document
         WHERE u.id = $1 AND g.kind = 'imported' AND d.meta LIKE '%\"mentions_set_aside\"%'",
        unit
    );
    Ok(present.spans.iter().all(|span| new.contains(&identity(span))) && was_incomplete.one(tx).await?)
}

/// The units of some documents, by document and layer.
pub(super) struct StoredUnits(HashMap<(i64, i64), Vec<(i64, Range)>>);

impl StoredUnits {
    pub async fn of(tx: &mut Tx, documents: &[(i64, Prepared)]) -> Result<StoredUnits> {
        let stored = query!(
            "SELECT document, layer, id, start_at, end_at FROM unit WHERE document = ANY($1) AND queue + 0 < 11",
            documents.iter().map(|(id, _)| *id).collect::<Vec<_>>()
        );
        let mut units: HashMap<_, Vec<(i64, Range)>> = HashMap::new();
        for (place, unit) in stored.all(tx).await? {
            units.entry(place).or_default().push(unit);
        }
        units.values_mut().for_each(|units| units.sort_by_key(|(_, range)| range.start));
        Ok(StoredUnits(units))
    }

    /// Their ids and ranges, in reading order.
    pub fn take(&self, document: i64, layer: i64) -> (Vec<i64>, Vec<Range>) {
        self.0.get(&(document, layer)).into_iter().flatten().copied().unzip()
    }
}
