//! The files of jobs and knowledge bases, kept in the database a chunk at a time, so that any server can read them
//! after any restart.

use std::ops::RangeInclusive;

use super::upkeep::RECEIVING_FOR;
use crate::db::query;
use crate::{Error, Result, Workbench};

/// One transaction's worth.
pub(crate) const CHUNK_BYTES: usize = 1 << 20;
/// The part that holds the uploaded files. It is written before the first run.
pub(super) const UPLOAD: i64 = 0;
const DELETED_AT_ONCE: usize = 4;

#[derive(Clone, Copy)]
enum Holder {
    Job { job: i64, part: i64 },
    KnowledgeBase(i64),
}

impl Holder {
    fn gone(self) -> Error {
        match self {
            Holder::Job { .. } => removed(),
            Holder::KnowledgeBase(_) => Error::conflict("The knowledge base has been replaced or removed."),
        }
    }
}

pub(crate) struct ChunkWriter<'a> {
    workbench: &'a Workbench,
    holder: Holder,
    stored: i64,
    pending: Vec<u8>,
    bytes: u64,
}

impl ChunkWriter<'_> {
    pub fn new(workbench: &Workbench, job: i64, part: i64) -> ChunkWriter<'_> {
        ChunkWriter::of(workbench, Holder::Job { job, part })
    }

    pub fn for_knowledge_base(workbench: &Workbench, base: i64) -> ChunkWriter<'_> {
        ChunkWriter::of(workbench, Holder::KnowledgeBase(base))
    }

    fn of(workbench: &Workbench, holder: Holder) -> ChunkWriter<'_> {
        ChunkWriter { workbench, holder, stored: 0, pending: Vec::new(), bytes: 0 }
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
        let ChunkWriter { workbench, holder, stored, .. } = *self;
        let mut tx = workbench.db.write().await?;
        let pace = workbench.pace(&mut tx).await?;
        let (bytes, now) = (std::mem::take(&mut self.pending), workbench.clock.now());
        let [is_wanted, chunk, sign_of_life] = match holder {
            Holder::Job { job, part } => [
                query!("SELECT kept = 1 AND run = $2 FROM job WHERE id = $1", job, part),
                query!("INSERT INTO job_chunk VALUES ($1, $2, $3, $4)", job, part, stored, bytes),
                query!(
                    "UPDATE job SET expires_at = $2 WHERE id = $1 AND state = 'receiving'",
                    job,
                    now + RECEIVING_FOR
                ),
            ],
            Holder::KnowledgeBase(base) => [
                query!("SELECT COUNT(*) FROM knowledge_base WHERE id = $1 AND state = 'filling'", base),
                query!("INSERT INTO knowledge_chunk VALUES ($1, $2, $3)", base, stored, bytes),
                query!("UPDATE knowledge_base SET touched_at = $2 WHERE id = $1", base, now),
            ],
        };
        if !is_wanted.one(&mut tx).await? {
            return Err(holder.gone());
        }
        tx.stage(chunk);
        tx.stage(sign_of_life);
        self.stored += 1;
        pace.commit(tx).await
    }
}

/// A file of a job or a knowledge base. Call `next_chunk` until it gives `None`.
pub struct JobFile {
    pub name: String,
    pub media_type: String,
    /// Bytes yet to come.
    pub left: u64,
    workbench: Workbench,
    holder: Holder,
    read: i64,
}

impl JobFile {
    /// Fails if the file is removed meanwhile, so that a short one is never taken for whole.
    pub async fn next_chunk(&mut self) -> Result<Option<Vec<u8>>> {
        if self.left == 0 {
            return Ok(None);
        }
        let chunk = match self.holder {
            Holder::Job { job, part } => query!(
                "SELECT bytes FROM job_chunk WHERE job = $1 AND part = $2 AND place = $3",
                job,
                part,
                self.read
            ),
            Holder::KnowledgeBase(base) => {
                query!("SELECT bytes FROM knowledge_chunk WHERE base = $1 AND place = $2", base, self.read)
            }
        };
        let chunk: Option<Vec<u8>> = chunk.optional(&mut self.workbench.db.read().await?).await?;
        let chunk = chunk.ok_or_else(|| self.holder.gone())?;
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
        Ok(JobFile {
            name,
            media_type,
            left,
            workbench: self.clone(),
            holder: Holder::Job { job, part },
            read: 0,
        })
    }

    pub(crate) fn open_knowledge_file(&self, base: i64, name: &str, bytes: u64) -> JobFile {
        let (name, media_type) = (format!("{name}.kb"), "application/octet-stream".into());
        JobFile {
            name,
            media_type,
            left: bytes,
            workbench: self.clone(),
            holder: Holder::KnowledgeBase(base),
            read: 0,
        }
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
