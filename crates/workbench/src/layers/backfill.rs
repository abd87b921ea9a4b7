//! Gives a layer that was added later its units in the documents that were there before.
//!
//! What is left to do is derived: any released batch that has nothing in the layer. So it includes an import that
//! began before the layer was there and ended after. Texts are cut outside the write lock, and each step moves a
//! stored cursor only from where it found it, so any number of processes can take the work up.

use std::collections::BTreeMap;
use std::time::Duration;

use goldlens_model::{Document, Offset, Range, UnitKind, limits};
use serde::Serialize;
use utoipa::ToSchema;

use super::initial_state;
use crate::access::Seat;
use crate::db::{Source, Tx, Value, from_columns, json, query};
use crate::passages::{Excerpt, Passage, document_of};
use crate::routing::{People, rank, routing_language};
use crate::threads::off_thread;
use crate::unit::{add_to_partition, add_to_tally};
use crate::{Actor, Layer, LayerName, Result, Standing, UnitStatus, Workbench};

const DOCUMENTS_AT_ONCE: usize = 1000;
const CHARS_AT_ONCE: i64 = 1 << 20;
/// After this long without a step, the work is taken to have lost its process.
const SILENT: Duration = Duration::from_secs(5);
/// How long a request waits, so that a small project's new layer is whole when it is first seen.
const PATIENCE: Duration = Duration::from_secs(2);

/// How far a new layer has come in getting units for the documents that were there before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct LayerPreparation {
    pub done: u64,
    pub documents: u64,
}

/// All of a batch before this offset of this document has its units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Cursor {
    document: i64,
    offset: Offset,
    /// How many of the batch's documents come before it.
    position: i64,
}
from_columns!(Cursor { document, offset, position });

struct Stored {
    id: i64,
    name: String,
    language: Option<String>,
    length: i64,
}
from_columns!(Stored { id, name, language, length });

struct NewUnit {
    /// Where the work stands just before it.
    from: Cursor,
    range: Range,
    language: String,
    rank: i64,
}

/// `SELECT $columns` for each batch `b` that the added layer `a` lacks, with its cursor `f` if it has one.
macro_rules! select_lacking {
    ($columns:literal, $rest:literal) => {
        concat!(
            "SELECT ", $columns, " FROM added_layer a JOIN layer l ON l.id = a.layer JOIN batch b ON b.project = l.project
                LEFT JOIN layer_backfill f ON f.layer = a.layer AND f.batch = b.id
             WHERE b.state = 'released' AND b.documents > 0 AND (f.finished = 0
                OR (f.layer IS NULL AND NOT EXISTS (SELECT 1 FROM tally t WHERE t.batch = b.id AND t.layer = a.layer))) AND ",
            $rest
        )
    };
}

pub(crate) async fn preparation(source: &mut impl Source, seat: &Seat) -> Result<Option<LayerPreparation>> {
    let left = query!(select_lacking!("b.documents - COALESCE(f.documents, 0)", "a.layer = $1"), seat.layer);
    let left: Vec<u64> = left.all(source).await?;
    if left.is_empty() {
        return Ok(None);
    }
    let all = "SELECT CAST(SUM(documents) AS BIGINT) FROM batch WHERE project = $1 AND state = 'released'";
    let documents: u64 = query!(all, seat.project).one(source).await?;
    Ok(Some(LayerPreparation { done: documents.saturating_sub(left.iter().sum()), documents }))
}

impl Workbench {
    /// Returns once the layer has units for all of the project's documents.
    pub async fn prepare_layer(
        &self,
        actor: &Actor,
        layer: &LayerName,
        on_progress: impl Fn(LayerPreparation),
    ) -> Result<()> {
        let seat = Seat::find(&mut self.db.read().await?, actor, layer).await?.managing()?;
        while self.backfill_some(seat.layer).await? {
            preparation(&mut self.db.read().await?, &seat).await?.map(&on_progress);
        }
        Ok(())
    }

    /// Waits only a moment, and returns the layer as it then is.
    pub async fn prepare_layer_in_background(&self, actor: &Actor, layer: &LayerName) -> Result<Layer> {
        let seat = Seat::find(&mut self.db.read().await?, actor, layer).await?.managing()?;
        tokio::time::timeout(PATIENCE, self.spawn_backfill(seat.layer)).await.ok();
        self.layer(actor, layer).await
    }

    /// Takes up what a crash, or an import that did not know of a layer, has left to do.
    pub async fn resume_added_layers(&self) -> Result<()> {
        let silent =
            query!(select_lacking!("DISTINCT a.layer", "a.touched_at < $1"), self.clock.now() - SILENT);
        let silent: Vec<i64> = silent.all(&mut self.db.read().await?).await?;
        for layer in silent {
            self.db.execute(query!(TOUCH, layer, self.clock.now())).await?;
            self.spawn_backfill(layer);
        }
        Ok(())
    }

    /// For work that needs every layer to have its units, such as an import of gold.
    pub(crate) async fn finish_added_layers(&self, project: &str) -> Result<()> {
        let lacking = query!(
            select_lacking!("DISTINCT a.layer", "l.project = (SELECT id FROM project WHERE name = $1)"),
            project
        );
        let lacking: Vec<i64> = lacking.all(&mut self.db.read().await?).await?;
        for layer in lacking {
            while self.backfill_some(layer).await? {}
        }
        Ok(())
    }

    fn spawn_backfill(&self, layer: i64) -> tokio::task::JoinHandle<()> {
        let workbench = self.clone();
        tokio::spawn(async move {
            let report = |error| tracing::error!("preparing a layer: {error}");
            while workbench.backfill_some(layer).await.map_err(report) == Ok(true) {}
        })
    }

    /// Whether there may be more.
    async fn backfill_some(&self, layer: i64) -> Result<bool> {
        let mut reader = self.db.snapshot().await?;
        let next =
            query!(select_lacking!("b.id", "a.layer = $1 ORDER BY b.priority DESC, b.id LIMIT 1"), layer);
        let Some(batch) = next.optional::<i64>(&mut reader).await? else { return Ok(false) };
        let seat = Seat::of(&mut reader, Actor::command_line().id, layer).await?;
        let mut at = cursor(&mut reader, layer, batch).await?.unwrap_or_default();
        let (documents, passages, is_last) = read_documents(&mut reader, batch, at).await?;
        drop(reader);
        let position = at.position + documents.len() as i64;
        let end = Cursor {
            document: documents.last().map_or(at.document, |last| last.id + 1),
            offset: Offset::ZERO,
            position,
        };
        let (kind, seed) = (seat.unit, seat.seed);
        let cutting = move || cut_documents(&documents, &passages, at, kind, seed);
        let units = off_thread(cutting).await?;

        let mut left = &units[..];
        loop {
            let mut tx = self.db.write().await?;
            let pace = self.pace(&mut tx).await?;
            if cursor(&mut tx, layer, batch).await?.unwrap_or_default() != at {
                return Ok(true);
            }
            let step = left.split_off(..left.len().min(4 * pace.portion()).min(2048)).unwrap_or_default();
            store_units(&mut tx, layer, batch, step).await?;
            at = left.first().map_or(end, |unit| unit.from);
            tx.stage(query!(
                "INSERT INTO layer_backfill VALUES ($1, $2, $3, $4, $5, $6)
                 ON CONFLICT (layer, batch) DO UPDATE SET document = $3, start_at = $4, documents = $5, finished = $6",
                layer, batch, at.document, at.offset, at.position, left.is_empty() && is_last
            ));
            tx.stage(query!(TOUCH, layer, self.clock.now()));
            pace.commit(tx).await?;
            if left.is_empty() {
                return Ok(true);
            }
        }
    }
}

const TOUCH: &str = "UPDATE added_layer SET touched_at = $2 WHERE layer = $1";

async fn cursor(source: &mut impl Source, layer: i64, batch: i64) -> Result<Option<Cursor>> {
    query!(
        "SELECT document, start_at, documents FROM layer_backfill WHERE layer = $1 AND batch = $2",
        layer,
        batch
    )
    .optional(source)
    .await
}

/// The next few with their passages, and whether they are the batch's last.
async fn read_documents(
    source: &mut impl Source,
    batch: i64,
    at: Cursor,
) -> Result<(Vec<Stored>, Vec<Passage>, bool)> {
    let next = query!(
        "SELECT id, name, language, length FROM document WHERE batch = $1 AND id >= $2 ORDER BY batch, id LIMIT $3",
        batch,
        at.document,
        DOCUMENTS_AT_ONCE
    );
    let mut documents: Vec<Stored> = next.all(source).await?;
    let (found, mut chars) = (documents.len(), 0);
    documents.retain(|document| {
        chars += document.length;
        chars - document.length < CHARS_AT_ONCE
    });
    let passages = query!(
        "SELECT x.id, x.text, x.tokens, x.sentences FROM document d
         JOIN passage x ON x.id BETWEEN d.id * 4096 AND d.id * 4096 + 4095 WHERE d.id = ANY($1) ORDER BY x.id",
        documents.iter().map(|document| document.id).collect::<Vec<_>>()
    );
    let is_last = found < DOCUMENTS_AT_ONCE && documents.len() == found;
    Ok((documents, passages.all(source).await?, is_last))
}

fn cut_documents(
    documents: &[Stored],
    passages: &[Passage],
    at: Cursor,
    kind: UnitKind,
    seed: i64,
) -> Vec<NewUnit> {
    let mut units = Vec::new();
    for (position, stored) in (at.position..).zip(documents) {
        let first_of = |id: i64| passages.partition_point(|passage| document_of(passage.id) < id);
        let Excerpt { text, sentences, .. } =
            Excerpt::join(&passages[first_of(stored.id)..first_of(stored.id + 1)]);
        let language = routing_language(stored.language.as_deref());
        let mut offset = if stored.id == at.document { at.offset } else { Offset::ZERO };
        for (place, range) in
            cut(&Document { text, sentences, ..Document::default() }, kind).into_iter().enumerate()
        {
            if range.end > offset {
                // A break may have been mended since the step that stopped here.
                let range = Range { start: range.start.max(offset), ..range };
                let from = Cursor { document: stored.id, offset, position };
                let rank = rank(seed, position, &stored.name, place);
                units.push(NewUnit { from, range, language: language.clone(), rank });
                offset = range.end;
            }
        }
    }
    units
}

/// The document cannot be refused any more, so one whose units would be too long gets smaller ones.
fn cut(document: &Document, kind: UnitKind) -> Vec<Range> {
    let units = goldlens_segmenter::units(document, kind);
    match kind {
        _ if units.iter().all(|unit| unit.len() <= limits::UNIT_CHARS) => units,
        UnitKind::Document => cut(document, UnitKind::Paragraph),
        UnitKind::Paragraph => cut(document, UnitKind::Sentence),
        UnitKind::Sentence => units,
    }
}

/// A withdrawn document's units are withdrawn from the start, so that restoring it finds them.
async fn store_units(tx: &mut Tx, layer: i64, batch: i64, units: &[NewUnit]) -> Result<()> {
    let seat = Seat::of(tx, Actor::command_line().id, layer).await?;
    let (annotators, is_pilot): (u32, bool) =
        query!("SELECT annotators, pilot FROM batch WHERE id = $1", batch).one(tx).await?;
    let team = seat.team(tx).await?;
    let mut ids: Vec<i64> = units.iter().map(|unit| unit.from.document).collect();
    ids.dedup();
    let documents = query!("SELECT id, standing, partition FROM document WHERE id = ANY($1)", ids);
    let documents: BTreeMap<i64, (Standing, Option<String>)> = documents.all(tx).await?.into_iter().collect();
    let first: i64 = query!("SELECT COALESCE(MAX(id), 0) + 1 FROM unit").one(tx).await?;

    let (mut rows, mut tallies, mut partitions) =
        (Vec::<[Value; 12]>::new(), BTreeMap::new(), BTreeMap::new());
    for NewUnit { from, range, language, rank } in units {
        let mut state = initial_state(
            seat.requires.is_some(),
            if is_pilot { team.everyone(language) } else { annotators },
        );
        let partition = match documents.get(&from.document) {
            None | Some((Standing::Purged, _)) => continue,
            Some((Standing::Present, partition)) => partition,
            Some((Standing::Withdrawn, partition)) => {
                state.withdraw();
                partition
            }
        };
        *tallies.entry((state.queue(), language)).or_default() += 1;
        if let Some(partition) = partition {
            *partitions.entry((partition, UnitStatus::from(state.queue()))).or_default() += 1;
        }
        rows.push([
            (first + rows.len() as i64).into(),
            layer.into(),
            batch.into(),
            from.document.into(),
            range.start.into(),
            range.end.into(),
            language.into(),
            (*rank).into(),
            state.queue().into(),
            json(&state).into(),
            false.into(),
            false.into(),
        ]);
    }
    let into = "INSERT INTO unit (id, layer, batch, document, start_at, end_at, language, rank, queue, state, lens_stale, search_stale)";
    tx.insert(into, rows, "").await?;
    for ((queue, language), units) in tallies {
        add_to_tally(tx, (batch, layer), queue, language, &People::default(), units);
    }
    for ((partition, status), units) in partitions {
        add_to_partition(tx, layer, partition, status, units);
    }
    Ok(())
}
