//! Annotations for documents that are stored already.

use std::collections::{HashMap, HashSet};

use goldlens_formats::{Finding, FindingKind, Outcome};
use goldlens_model::{Annotation, IndexedText, Range, Span};

use super::ImportAs;
use super::checking::is_indivisible;
use super::document::Prepared;
use super::filling::Filling;
use super::stored::StoredBreaks;
use crate::db::{Json, Tx, query};
use crate::documents::KeptContent;
use crate::linking::SameLinks;
use crate::{Error, Result};

/// Each document has the stored text, and is given with its id.
pub(super) async fn store(tx: &mut Tx, filling: &mut Filling, documents: Vec<(i64, Prepared)>) -> Result<()> {
    let breaks = StoredBreaks::of(tx, &documents).await?;
    let mut kept = Vec::new();
    for (id, mut prepared) in documents {
        match stage_gold(tx, filling, &breaks, id, &prepared).await? {
            Ok((0, 0)) => filling.report.unchanged += 1,
            Ok((gold, tests)) => {
                filling.report.gold_units += gold;
                filling.report.test_units += tests;
            }
            Err(message) => {
                filling.lose(prepared.fault(message));
                continue;
            }
        }
        let Some(content) = prepared.kept.take().filter(|_| filling.kind != ImportAs::Text) else { continue };
        if breaks.are_the_files(id, &prepared) {
            kept.push((id, content));
        } else {
            let message = "the stored document has other sentences or tokens; the file's comments and further columns are not kept";
            let Prepared { file, line, document, .. } = prepared;
            let finding = Finding::new(FindingKind::NotRead, Outcome::Kept, line, &document.id, message);
            filling.note(Finding { file, document: document.id, ..finding });
        }
    }
    if kept.is_empty() {
        return Ok(());
    }
    let latest: HashMap<_, _> =
        KeptContent::stored(tx, kept.iter().map(|(id, _)| *id).collect()).await?.into_iter().collect();
    kept.retain(|(id, content)| latest.get(id) != Some(content));
    let rows = kept.into_iter().map(|(id, content)| content.row(id, filling.batch)).collect();
    tx.insert(KeptContent::INSERT, rows, KeptContent::ONCE).await
}

/// Sets gold aside for the units of a stored document that have none. Gives the number of units that gain gold
/// and of those that become tests, or the fault.
async fn stage_gold(
    tx: &mut Tx,
    filling: &mut Filling,
    breaks: &StoredBreaks,
    document: i64,
    prepared: &Prepared,
) -> Result<Result<(u64, u64), String>> {
    let text = IndexedText::new(&prepared.document.text);
    let (mut arriving, mut findings, mut new_gold) = (Vec::new(), Vec::new(), 0);
    let as_tests = filling.kind == ImportAs::Tests;
    for (seat, layer) in filling.seats.iter().zip(&prepared.layers) {
        let Some(imported) = layer.imported.first() else { continue };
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
        let gold = match imported.finished(&breaks.target((document, prepared), &text, &ranges)) {
            Ok(checked) => {
                findings.extend(checked.findings);
                checked.bodies
            }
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
                    let agrees = SameLinks::default().reconcile(&layer.schema, &mut versions, &filling.links);
                    if !agrees && !is_indivisible(&layer.schema) && completes(tx, unit, &versions).await? {
                        new_gold += 1;
                        arriving.push([filling.batch.into(), unit.into(), body.into(), as_tests.into()]);
                    } else if !agrees {
                        return Ok(Err(format!(
                            "in {}, the unit at {range} already has other gold; a judge can correct or reopen it",
                            seat.layer_name
                        )));
                    } else if as_tests && !is_test {
                        arriving.push([filling.batch.into(), unit.into(), body.into(), true.into()]);
                    }
                }
                (_, None) => {}
            }
        }
    }
    findings.into_iter().for_each(|finding| filling.note(finding));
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
