//! Takes a purged document out of every release.

use super::freezing::mentions_in;
use super::storage::{StoredRelease, chunk_from, pack};
use super::{ReleaseAlteration, date};
use crate::db::{json, query};
use crate::{Result, Workbench};

/// Called, outside any transaction, just before a document's text is deleted for good. It must be safe to repeat.
pub(crate) async fn forget_in_releases(workbench: &Workbench, document: i64) -> Result<()> {
    let mut tx = workbench.db.write().await?;
    let purge = query!(
        "SELECT d.project, COALESCE(c.reason, '') FROM document d LEFT JOIN document_change c ON c.document = d.id
         WHERE d.id = $1",
        document
    );
    let (project, reason): (i64, String) = purge.one(&mut tx).await?;
    let frozen = query!("SELECT id FROM corpus_release WHERE project = $1 AND state = 'frozen'", project);
    let frozen: Vec<i64> = frozen.all(&mut tx).await?;
    // One that is still filling reads from a snapshot which may hold the text.
    tx.stage(query!(
        "UPDATE corpus_release SET state = 'discarded' WHERE project = $1 AND state = 'filling'",
        project
    ));
    tx.commit().await?;
    for release in frozen {
        while !forget_in(workbench, release, document, &reason).await? {}
    }
    workbench.tidy_releases().await
}

/// False when another purge came between, and it must be tried again.
async fn forget_in(workbench: &Workbench, id: i64, document: i64, reason: &str) -> Result<bool> {
    let mut snapshot = workbench.db.snapshot().await?;
    let Some(StoredRelease { revision, mut outline, mut manifest, .. }) =
        StoredRelease::load(&mut snapshot, id).await?
    else {
        return Ok(true);
    };
    let (last_document, mut documents) = chunk_from(&mut snapshot, id, document).await?.unwrap_or_default();
    drop(snapshot);

    let gone = documents.extract_if(.., |gold| gold.number == document).next();
    let mut was_quoted = false;
    for layer in &mut manifest.layers {
        was_quoted |= layer.guideline.forget(document);
        let Some((gold, units)) = gone.as_ref().and_then(|gold| Some((gold, *gold.units.get(&layer.name)?)))
        else {
            continue;
        };
        let sets = layer.sets.iter_mut().filter(|(name, _)| gold.document.sets.contains(name));
        for summary in sets.map(|(_, summary)| summary).chain([&mut layer.summary]) {
            summary.units = summary.units.saturating_sub(units);
        }
        outline.units = outline.units.saturating_sub(units);
    }
    match &gone {
        Some(gold) => {
            (outline.documents, outline.mentions) =
                (outline.documents - 1, outline.mentions - mentions_in(gold))
        }
        None if was_quoted => {}
        None => return Ok(true),
    }
    outline.alterations.push(ReleaseAlteration { date: date(workbench.clock.now()), reason: reason.into() });
    let (body, manifest) = (pack(documents).await?, pack(manifest).await?);

    let mut tx = workbench.db.write().await?;
    let is_unchanged =
        query!("SELECT COUNT(*) FROM corpus_release WHERE id = $1 AND revision = $2", id, revision);
    if !is_unchanged.one(&mut tx).await? {
        return Ok(false);
    }
    let rewrite = "UPDATE release_chunk SET body = $3 WHERE release_id = $1 AND last_document = $2";
    tx.stage(query!(rewrite, id, last_document, body));
    let revise =
        "UPDATE corpus_release SET revision = revision + 1, outline = $2, manifest = $3 WHERE id = $1";
    tx.stage(query!(revise, id, json(&outline), manifest));
    tx.commit().await.map(|()| true)
}
