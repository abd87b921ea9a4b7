//! A system's annotations, shared out among units. Unlike gold they never move a unit's edges, and may overlap.

use goldlens_model::{Annotation, DocumentLayer, IndexedText, Range, limits};

use super::cutting::share_out;
use super::filling::Filling;
use super::preparing::Prepared;
use super::repeats::StoredUnits;
use crate::Result;
use crate::db::{Tx, json};
use crate::unit::stored_form;

/// Stores the suggestions of documents that are stored by now, each given with its id. They show once the batch
/// is released.
pub(super) async fn store(tx: &mut Tx, filling: &mut Filling, documents: Vec<(i64, Prepared)>) -> Result<()> {
    let units = StoredUnits::of(tx, &documents).await?;
    let mut rows = Vec::new();
    for (document, mut prepared) in documents {
        for position in 0..prepared.layers.len() {
            let Some(layer) = prepared.layers[position].imported.take() else { continue };
            let seat = &filling.seats[position];
            let (ids, ranges) = units.take(document, seat.layer);
            match by_unit(&IndexedText::new(&prepared.document.text), &ranges, layer) {
                Ok((shares, cut)) => {
                    for (unit, share) in ids.into_iter().zip(shares) {
                        let Some(share) = share else { continue };
                        let body = json(&stored_form(&prepared.layers[position].schema, share));
                        rows.push([unit.into(), filling.batch.into(), body.into()]);
                    }
                    filling.report.cut_suggestions += cut;
                    filling.report.withheld_percent = seat.withheld_percent;
                    filling.suggested_layers.insert(seat.layer);
                }
                Err(message) => filling.lose(prepared.fault(message)),
            }
        }
    }
    filling.report.suggested_units += rows.len() as u64;
    tx.insert("INSERT INTO suggestion", rows, "ON CONFLICT DO NOTHING").await
}

/// Each unit's suggestions, or `None` where the system did not look; and how many spans fit no unit.
fn by_unit(
    text: &IndexedText,
    units: &[Range],
    mut layer: DocumentLayer,
) -> Result<(Vec<Option<Annotation>>, u64), String> {
    let all = layer.annotation.spans.len();
    layer.annotation.retain_spans(|span| {
        let home = units.partition_point(|unit| unit.start <= span.start).checked_sub(1);
        home.is_some_and(|home| units[home].contains(span.range()))
    });
    let cut = (all - layer.annotation.spans.len()) as u64;
    let covered = layer.covered.take();
    let was_read = |unit: &Range| {
        covered.as_ref().is_none_or(|covered| {
            covered
                .get(covered.partition_point(|range| range.end <= unit.start))
                .is_some_and(|range| range.overlaps(*unit))
        })
    };
    let mut shares = share_out(text, units, layer)?;
    for (share, unit) in shares.iter_mut().zip(units) {
        share.take_if(|share| share.is_empty() && !was_read(unit));
        if share.as_ref().is_some_and(|share| share.spans.len() > limits::UNIT_SPANS) {
            return Err(format!("the unit at {unit} has more than {} suggestions", limits::UNIT_SPANS));
        }
    }
    Ok((shares, cut))
}
