//! What a document's files held that no layer does. Only exports and releases read it.

use std::collections::BTreeMap;
use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;

use crate::db::{Source, Value, from_columns, json, query};
use crate::{Error, Result};

/// Below this, starting a compressor costs more than it saves.
const COMPRESSED_FROM: usize = 2048;

type ByFormat = BTreeMap<String, String>;

/// `Document::kept`, as it is stored.
#[derive(PartialEq)]
pub(crate) struct KeptContent {
    is_compressed: bool,
    body: Vec<u8>,
}
from_columns!(KeptContent { is_compressed, body });

impl KeptContent {
    pub const INSERT: &str = "INSERT INTO document_kept (document, batch, compressed, body)";
    /// Of a document that one import brings twice, the first stands.
    pub const ONCE: &str = "ON CONFLICT DO NOTHING";

    pub fn of(kept: &ByFormat) -> Option<KeptContent> {
        let body = (!kept.is_empty()).then(|| json(kept).into_bytes())?;
        let compress = || {
            let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(2));
            encoder.write_all(&body).and_then(|()| encoder.finish()).ok()
        };
        let compressed = (body.len() >= COMPRESSED_FROM).then(compress).flatten();
        Some(KeptContent { is_compressed: compressed.is_some(), body: compressed.unwrap_or(body) })
    }

    pub fn row(self, document: i64, batch: i64) -> [Value; 4] {
        [document.into(), batch.into(), self.is_compressed.into(), self.body.into()]
    }

    /// What released imports brought for these documents, the earliest first.
    pub async fn stored(source: &mut impl Source, documents: Vec<i64>) -> Result<Vec<(i64, KeptContent)>> {
        let rows = query!(
            "SELECT k.document, k.compressed, k.body FROM document_kept k
             WHERE k.document = ANY($1) AND (SELECT state FROM batch WHERE id = k.batch) = 'released'
             ORDER BY k.document, k.batch",
            documents
        );
        rows.all(source).await
    }

    pub fn unpacked(self) -> Result<ByFormat> {
        let mut plain = Vec::new();
        match self.is_compressed {
            true => drop(ZlibDecoder::new(&self.body[..]).read_to_end(&mut plain).map_err(Error::storage)?),
            false => plain = self.body,
        }
        serde_json::from_slice(&plain).map_err(Error::storage)
    }
}
