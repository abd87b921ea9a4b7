//! What a release holds, and how it is stored. Releases outlive upgrades, so these types must go on reading what
//! they once wrote.

use std::collections::BTreeMap;
use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use goldlens_model::{Schema, UnitKind};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::guideline::FrozenGuideline;
use super::provenance::Provenance;
use super::{ReleaseOutline, StoredLens, no_release};
use crate::db::{Connection, Json, Source, query};
use crate::export::GoldDocument;
use crate::threads::try_off_thread;
use crate::{Error, ExportSummary, Result, Timestamp};

pub(crate) struct StoredRelease {
    pub id: i64,
    pub name: String,
    pub at: Timestamp,
    pub revision: i64,
    pub outline: ReleaseOutline,
    pub manifest: Manifest,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub project: String,
    pub layers: Vec<FrozenLayer>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct FrozenLayer {
    pub id: i64,
    pub name: String,
    pub unit: UnitKind,
    pub schema: Schema,
    pub guideline: FrozenGuideline,
    pub lenses: Vec<StoredLens>,
    pub summary: ExportSummary,
    pub sets: BTreeMap<String, ExportSummary>,
    pub provenance: Provenance,
}

/// Gives a release's documents in order, from one snapshot.
pub(crate) struct ChunkReader {
    pub(crate) snapshot: Connection,
    release: i64,
    pub(crate) last_document: i64,
}

impl StoredRelease {
    pub async fn named(source: &mut impl Source, project: i64, name: &str) -> Result<StoredRelease> {
        let id = id_of(source, project, name).await?.ok_or_else(|| no_release(name))?;
        StoredRelease::load(source, id).await?.ok_or_else(|| no_release(name))
    }

    pub async fn load(source: &mut impl Source, id: i64) -> Result<Option<StoredRelease>> {
        let row = query!(
            "SELECT name, created_at, revision, outline, manifest FROM corpus_release WHERE id = $1 AND state = 'frozen'",
            id
        );
        let Some((name, at, revision, Json(outline), manifest)) = row.optional(source).await? else {
            return Ok(None);
        };
        Ok(Some(StoredRelease { id, name, at, revision, outline, manifest: unpack(manifest).await? }))
    }
}

pub(super) async fn id_of(source: &mut impl Source, project: i64, name: &str) -> Result<Option<i64>> {
    query!(
        "SELECT id FROM corpus_release WHERE project = $1 AND name = $2 AND state = 'frozen'",
        project,
        name
    )
    .optional(source)
    .await
}

/// The chunk that holds `document`, or else the next one: its last document, and all its documents.
pub(super) async fn chunk_from(
    source: &mut impl Source,
    release: i64,
    document: i64,
) -> Result<Option<(i64, Vec<GoldDocument>)>> {
    let chunk = query!(
        "SELECT last_document, body FROM release_chunk WHERE release_id = $1 AND last_document >= $2
         ORDER BY last_document LIMIT 1",
        release,
        document
    );
    let Some((last_document, body)) = chunk.optional(source).await? else { return Ok(None) };
    Ok(Some((last_document, unpack(body).await?)))
}

impl ChunkReader {
    pub fn new(snapshot: Connection, release: i64) -> ChunkReader {
        ChunkReader { snapshot, release, last_document: 0 }
    }

    /// After the end, it starts again.
    pub async fn next(&mut self) -> Result<Option<Vec<GoldDocument>>> {
        let chunk = chunk_from(&mut self.snapshot, self.release, self.last_document + 1).await?;
        self.last_document = chunk.as_ref().map_or(0, |(last_document, _)| *last_document);
        Ok(chunk.map(|(_, documents)| documents))
    }
}

/// The stream carries a checksum, so damage is noticed when it is read.
pub(super) async fn pack(value: impl Serialize + Send + 'static) -> Result<Vec<u8>> {
    try_off_thread(move || {
        let mut packed = ZlibEncoder::new(Vec::new(), Compression::new(3));
        packed.write_all(&serde_json::to_vec(&value).map_err(Error::storage)?).map_err(Error::storage)?;
        packed.finish().map_err(Error::storage)
    })
    .await
}

async fn unpack<T: DeserializeOwned + Send + 'static>(packed: Vec<u8>) -> Result<T> {
    try_off_thread(move || {
        let mut json = Vec::new();
        ZlibDecoder::new(&packed[..]).read_to_end(&mut json).map_err(Error::storage)?;
        serde_json::from_slice(&json).map_err(Error::storage)
    })
    .await
}
