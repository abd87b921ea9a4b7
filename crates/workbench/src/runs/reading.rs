//! Reading a run: for some documents, or all of it with its texts.

use std::collections::{BTreeMap, VecDeque};

use goldlens_formats::{Format, Writer};
use goldlens_model::{Document, LayerKind};
use serde::Serialize;
use tokio::sync::OwnedSemaphorePermit;
use utoipa::ToSchema;

use super::{Run, RunAnswer, run_named};
use crate::access::Seat;
use crate::db::{Connection, Json, Source, from_columns, query};
use crate::passages::{Excerpt, Passage, document_of};
use crate::threads::off_thread;
use crate::{Actor, Error, LayerName, Result, Workbench};

pub const RUN_FAILURES_PER_PAGE: usize = 100;
const DOCUMENTS_AT_ONCE: usize = 512;
/// Fewer documents are read at once when they are long.
const CHARS_AT_ONCE: u64 = 500_000;

/// Reads a run from one snapshot, in the order of the project's documents.
pub struct RunReader {
    pub run: Run,
    kind: LayerKind,
    snapshot: Connection,
    /// Rows that are yet to be read, with the lengths of their texts.
    found: VecDeque<(i64, u64)>,
    last_found: i64,
    _turn: OwnedSemaphorePermit,
}

pub struct RunDocument {
    /// The document's row.
    pub number: i64,
    /// The answer is under the name of the layer's kind. A document that failed has no layer.
    pub document: Document,
    pub failure: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct RunFailure {
    /// For paging.
    pub number: i64,
    pub document: String,
    pub reason: String,
}
from_columns!(RunFailure { number, document, reason });

/// Of these documents, those that the run has, and whether each was answered.
pub(crate) async fn run_outcomes(
    source: &mut impl Source,
    run: i64,
    documents: &[i64],
) -> Result<BTreeMap<i64, bool>> {
    let outcomes = query!(
        "SELECT document, failure IS NULL FROM run_document WHERE run = $1 AND document = ANY($2)",
        run,
        documents.to_vec()
    );
    Ok(outcomes.all(source).await?.into_iter().collect())
}

async fn failures(source: &mut impl Source, run: i64, after: i64, limit: usize) -> Result<Vec<RunFailure>> {
    query!(
        "SELECT x.document, d.name, x.failure FROM run_document x JOIN document d ON d.id = x.document
         WHERE x.run = $1 AND x.document > $2 AND x.failure IS NOT NULL AND d.standing = 'present'
         ORDER BY x.document LIMIT $3",
        run,
        after,
        limit
    )
    .all(source)
    .await
}

/// A document that is absent is not in the run, which differs both from an empty answer and from a failure.
pub(crate) async fn read_run_documents(
    source: &mut impl Source,
    run: i64,
    documents: &[i64],
) -> Result<BTreeMap<i64, RunAnswer>> {
    let rows = query!(
        "SELECT x.document, x.body, x.failure FROM run_document x WHERE x.run = $1 AND x.document = ANY($2)
            AND (SELECT standing FROM document WHERE id = x.document) = 'present'",
        run,
        documents.to_vec()
    );
    let answer = |(document, body, failure): (i64, Option<Json<_>>, Option<String>)| {
        (document, body.map(|body| body.0).ok_or_else(|| failure.unwrap_or_default()))
    };
    Ok(rows.all(source).await?.into_iter().map(answer).collect())
}

/// By row, with their texts, tokens and sentences, and without layers.
pub(crate) async fn bare_documents(source: &mut impl Source, ids: &[i64]) -> Result<BTreeMap<i64, Document>> {
    let rows =
        query!("SELECT id, name, language, partition, meta FROM document WHERE id = ANY($1)", ids.to_vec());
    let bare = |(row, id, language, partition, meta): (i64, _, _, _, Option<Json<_>>)| {
        let meta = meta.map(|meta| meta.0).unwrap_or_default();
        (row, Document { id, language, partition, meta, ..Document::default() })
    };
    let mut documents: BTreeMap<i64, Document> = rows.all(source).await?.into_iter().map(bare).collect();
    let passages = query!(
        "SELECT x.id, x.text, x.tokens, x.sentences FROM document d
            JOIN passage x ON x.id BETWEEN d.id * 4096 AND d.id * 4096 + 4095 WHERE d.id = ANY($1) ORDER BY x.id",
        ids.to_vec()
    );
    let passages: Vec<Passage> = passages.all(source).await?;
    for own in passages.chunk_by(|a, b| document_of(a.id) == document_of(b.id)) {
        let Excerpt { text, tokens, sentences, .. } = Excerpt::join(own);
        if let Some(document) = documents.get_mut(&document_of(own[0].id)) {
            (document.text, document.tokens, document.sentences) = (text, tokens, sentences);
        }
    }
    Ok(documents)
}

impl Workbench {
    pub async fn read_run(&self, actor: &Actor, layer: &LayerName, name: &str) -> Result<RunReader> {
        self.run(actor, layer, name).await?;
        let turn = self.exporters.clone().acquire_owned().await.map_err(Error::storage)?;
        let mut snapshot = self.db.snapshot().await?;
        let seat = Seat::find(&mut snapshot, actor, layer).await?.overseeing()?;
        let run = run_named(&mut snapshot, seat.layer, name).await?;
        let kind = self.schema_of(&mut snapshot, &seat).await?.kind;
        Ok(RunReader { run, kind, snapshot, found: VecDeque::new(), last_found: 0, _turn: turn })
    }

    /// A page of the documents that a run failed on, after the one numbered `after`.
    pub async fn run_failures(
        &self,
        actor: &Actor,
        layer: &LayerName,
        name: &str,
        after: Option<i64>,
    ) -> Result<Vec<RunFailure>> {
        let run = self.run(actor, layer, name).await?;
        failures(&mut self.db.read().await?, run.id, after.unwrap_or(0), RUN_FAILURES_PER_PAGE).await
    }
}

impl RunReader {
    /// The next few documents.
    pub async fn next(&mut self) -> Result<Option<Vec<RunDocument>>> {
        if self.found.is_empty() {
            let more = query!(
                "SELECT x.document, d.length FROM run_document x JOIN document d ON d.id = x.document
                 WHERE x.run = $1 AND x.document > $2 AND d.standing = 'present' ORDER BY x.document LIMIT $3",
                self.run.id,
                self.last_found,
                DOCUMENTS_AT_ONCE
            );
            self.found = more.all(&mut self.snapshot).await?.into();
            let Some((last, _)) = self.found.back() else { return Ok(None) };
            self.last_found = *last;
        }
        let (mut ids, mut chars) = (Vec::new(), 0);
        while chars < CHARS_AT_ONCE
            && let Some((id, length)) = self.found.pop_front()
        {
            ids.push(id);
            chars += length;
        }
        let mut answers = read_run_documents(&mut self.snapshot, self.run.id, &ids).await?;
        let answered = |(number, mut document): (i64, Document)| {
            let answer = answers.remove(&number)?;
            let failure = answer.map(|layer| document.layers.insert(self.kind.name().into(), layer)).err();
            Some(RunDocument { number, document, failure })
        };
        Ok(Some(bare_documents(&mut self.snapshot, &ids).await?.into_iter().filter_map(answered).collect()))
    }

    /// The next few documents that were answered, as lines of JSONL.
    pub async fn next_lines(&mut self) -> Result<Option<Vec<u8>>> {
        let Some(documents) = self.next().await? else { return Ok(None) };
        let writing = off_thread(move || {
            let mut writer = Writer::new(Format::Jsonl, Vec::new()).map_err(Error::storage)?;
            for answered in documents.iter().filter(|one| one.failure.is_none()) {
                writer.write(&answered.document).map_err(Error::storage)?;
            }
            writer.finish().map_err(Error::storage)
        });
        writing.await?.map(Some)
    }
}
