//! A job's files, kept in the database a chunk at a time, so that any server can read them after any restart.

use std::ops::RangeInclusive;

use super::upkeep::RECEIVING_FOR;
use crate::db::query;
use crate::{Error, Result, Workbench};

/// One transaction's worth.
pub(super) const CHUNK_BYTES: usize = 1 << 20;
/// The part that holds the uploaded files. It is written before the first run.
pub(super) const UPLOAD: i64 = 0;
const DELETED_AT_ONCE: usize = 4;

pub(super) struct ChunkWriter<'a> {
    workbench: &'a Workbench,
    job: i64,
    part: i64,
    stored: i64,
    pending: Vec<u8>,
    bytes: u64,
}

impl ChunkWriter<'_> {
    pub fn new(workbench: &Workbench, job: i64, part: i64) -> ChunkWriter<'_> {
        ChunkWriter { workbench, job, part, stored: 0, pending: Vec::new(), bytes: 0 }
    }

    pub async fn write(&mut self, mut bytes: &[u8]) -> Result<()> {
        self.bytes += bytes.len() as u64;
        while let Some((fitting, rest)) = bytes.split_at_checked(CHUNK_BYTES - self.pending.len()) {
            self.pending.extend_from_slice(fitting);
            self.store().await?;
            bytes = rest;
        }
        self.pending.extend_from_slice(bytes);
        Ok(())
    }

    /// Gives the number of bytes.
    pub async fn finish(mut self) -> Result<u64> {
        if !self.pending.is_empty() {
            self.store().await?;
        }
        Ok(self.bytes)
    }

    async fn store(&mut self) -> Result<()> {
        let ChunkWriter { workbench, job, part, .. } = *self;
        let mut tx = workbench.db.write().await?;
        let pace = workbench.pace(&mut tx).await?;
        if !query!("SELECT kept = 1 AND run = $2 FROM job WHERE id = $1", job, part).one(&mut tx).await? {
            return Err(removed());
        }
        let bytes = std::mem::take(&mut self.pending);
        tx.stage(query!("INSERT INTO job_chunk VALUES ($1, $2, $3, $4)", job, part, self.stored, bytes));
        let expiry = workbench.clock.now() + RECEIVING_FOR;
        tx.stage(query!("UPDATE job SET expires_at = $2 WHERE id = $1 AND state = 'receiving'", job, expiry));
        self.stored += 1;
        pace.commit(tx).await
    }
}

/// A file that a job holds. Call `next_chunk` until it gives `None`.
pub struct JobFile {
    pub name: String,
    pub media_type: String,
    /// Bytes yet to come.
    pub left: u64,
    workbench: Workbench,
    job: i64,
    part: i64,
    read: i64,
}

impl JobFile {
    /// Fails if the file is removed meanwhile, so that a short one is never taken for whole.
    pub async fn next_chunk(&mut self) -> Result<Option<Vec<u8>>> {
        if self.left == 0 {
            return Ok(None);
        }
        let chunk = query!(
            "SELECT bytes FROM job_chunk WHERE job = $1 AND part = $2 AND place = $3",
            self.job,
            self.part,
            self.read
        );
        let chunk: Vec<u8> =
            chunk.optional(&mut self.workbench.db.read().await?).await?.ok_or_else(removed)?;
        (self.read, self.left) = (self.read + 1, self.left.saturating_sub(chunk.len() as u64));
        Ok(Some(chunk))
    }
}

impl Workbench {
    pub(super) async fn open_part(
        &self,
        job: i64,
        part: i64,
        name: &str,
        media_type: &str,
    ) -> Result<JobFile> {
        let size = query!(
            "SELECT (SELECT CAST(COALESCE(SUM(LENGTH(bytes)), 0) AS BIGINT) FROM job_chunk WHERE job = $1 AND part = $2)
             FROM job WHERE id = $1 AND kept = 1",
            job, part
        );
        let left = size.optional(&mut self.db.read().await?).await?.ok_or_else(removed)?;
        let (name, media_type) = (name.into(), media_type.into());
        Ok(JobFile { name, media_type, left, workbench: self.clone(), job, part, read: 0 })
    }

    pub(super) async fn delete_chunks(&self, job: i64, parts: RangeInclusive<i64>) -> Result<()> {
        loop {
            let some = query!(
                "SELECT part, place FROM job_chunk WHERE job = $1 AND part BETWEEN $2 AND $3 LIMIT $4",
                job,
                *parts.start(),
                *parts.end(),
                DELETED_AT_ONCE
            );
            let some: Vec<(i64, i64)> = some.all(&mut self.db.read().await?).await?;
            if some.is_empty() {
                return Ok(());
            }
            let mut tx = self.db.write().await?;
            let pace = self.pace(&mut tx).await?;
            for (part, place) in some {
                tx.stage(query!(
                    "DELETE FROM job_chunk WHERE job = $1 AND part = $2 AND place = $3",
                    job,
                    part,
                    place
                ));
            }
            pace.commit(tx).await?;
        }
    }
}

pub(super) fn removed() -> Error {
    Error::conflict("The job's files have been removed. Upload or export again.")
}
