//! A system's annotations, shared out among units.

use goldlens_model::IndexedText;

use super::checking::Checked;
use super::document::Prepared;
use super::filling::Filling;
use super::stored::{StoredBreaks, StoredUnits};
use crate::Result;
use crate::db::Tx;

/// Stores the suggestions of documents that are stored by now, each given with its id. They show once the batch
/// is released.
pub(super) async fn store(tx: &mut Tx, filling: &mut Filling, documents: Vec<(i64, Prepared)>) -> Result<()> {
    let (units, breaks) = (StoredUnits::of(tx, &documents).await?, StoredBreaks::of(tx, &documents).await?);
    let mut rows = Vec::new();
    for (document, prepared) in documents {
        let text = IndexedText::new(&prepared.document.text);
        for (position, layer) in prepared.layers.iter().enumerate() {
            let Some(imported) = layer.imported.first() else { continue };
            let seat = &filling.seats[position];
            let (ids, ranges) = units.take(document, seat.layer);
            match imported.suggested(&breaks.target((document, &prepared), &text, &ranges)) {
                Ok(Checked { bodies, findings, cut }) => {
                    let row = |(unit, body): (i64, Option<String>)| {
                        Some([unit.into(), filling.batch.into(), body?.into()])
                    };
                    rows.extend(ids.into_iter().zip(bodies).filter_map(row));
                    filling.report.cut_suggestions += cut;
                    filling.report.withheld_percent = seat.withheld_percent;
                    filling.suggested_layers.insert(seat.layer);
                    findings.into_iter().for_each(|finding| filling.note(finding));
                }
                Err(message) => filling.lose(prepared.fault(message)),
            }
        }
    }
    filling.report.suggested_units += rows.len() as u64;
    tx.insert("INSERT INTO suggestion", rows, "ON CONFLICT DO NOTHING").await
}
