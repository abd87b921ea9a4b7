//! Files that are kept for an import, and what it would do with them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use serde::Serialize;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use utoipa::ToSchema;

use super::chunks::{CHUNK_BYTES, ChunkWriter, UPLOAD, removed};
use super::{JOBS_KEPT_FOR, Job, Request, UploadSpool};
use crate::db::{Json, Tx, json, query};
use crate::threads::{locked, off_thread};
use crate::{Actor, Error, ImportAs, ImportOptions, ImportPreview, Result, Workbench};

/// A server keeps its copy of an upload for this long after it was last used.
const COPY_KEPT_FOR: Duration = Duration::from_secs(15 * 60);

/// By job, with when each was last used. They only save reading the chunks again for each preview.
#[derive(Clone, Default)]
pub(super) struct LocalCopies(Arc<Mutex<Copies>>);
type Copies = HashMap<i64, (Arc<UploadSpool>, Instant)>;

impl LocalCopies {
    fn lock(&self) -> MutexGuard<'_, Copies> {
        locked(&self.0)
    }

    fn keep(&self, job: i64, spool: Arc<UploadSpool>) -> Arc<UploadSpool> {
        self.lock().insert(job, (spool.clone(), Instant::now()));
        spool
    }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct UploadPreview {
    pub job: Job,
    pub preview: ImportPreview,
    /// Mentions in the files, which an import as text leaves out.
    pub ignored_mentions: u64,
    /// The same for people whose own versions the files hold.
    pub ignored_annotators: Vec<String>,
}

impl Workbench {
    /// Keeps the files as a job that has yet to be started. Nothing enters the project.
    pub async fn upload(
        &self,
        actor: &Actor,
        project: &str,
        spool: UploadSpool,
        options: ImportOptions,
    ) -> Result<Job> {
        let title = options.batch_name(&spool.import_files())?;
        let mut tx = self.db.write().await?;
        let id = self.add_job(&mut tx, actor, project, &title, &Request::Import(options)).await?;
        tx.commit().await?;
        self.keep_upload(id, spool).await?;
        self.job(actor, id).await
    }

    /// Keeps the files, and queues a job that needs no preview.
    pub(super) async fn start_with_files(
        &self,
        actor: &Actor,
        project: &str,
        title: &str,
        request: Request,
        spool: UploadSpool,
    ) -> Result<Job> {
        let mut tx = self.db.write().await?;
        let id = self.add_job(&mut tx, actor, project, title, &request).await?;
        tx.commit().await?;
        self.keep_upload(id, spool).await?;
        let mut tx = self.db.write().await?;
        // A purge may have taken its files meanwhile.
        if Job::find(&mut tx, actor, id).await?.can_start {
            self.enqueue(tx, id).await?;
        } else {
            drop(tx);
        }
        self.job(actor, id).await
    }

    /// Stores the files of a job that has just been added.
    pub(super) async fn keep_upload(&self, id: i64, spool: UploadSpool) -> Result<()> {
        let (mut chunks, mut files) = (ChunkWriter::new(self, id, UPLOAD), Vec::new());
        let mut buffer = vec![0; CHUNK_BYTES];
        for (name, path) in &spool.files {
            let (mut file, mut size) = (tokio::fs::File::open(path).await.map_err(UploadSpool::fault)?, 0);
            while let read @ 1.. = file.read(&mut buffer).await.map_err(UploadSpool::fault)? {
                chunks.write(&buffer[..read]).await?;
                size += read as u64;
            }
            files.push((name, size));
        }
        let bytes = chunks.finish().await?;
        self.db.execute(query!(
            "UPDATE job SET state = 'uploaded', files = $2, total = $3, expires_at = $4 WHERE id = $1 AND kept = 1",
            id, json(&files), bytes as i64, self.clock.now() + JOBS_KEPT_FOR
        )).await?;
        self.jobs.copies.keep(id, Arc::new(spool));
        Ok(())
    }

    /// Replaces the options of an import that has not succeeded, which then waits to be started.
    pub async fn revise_upload(&self, actor: &Actor, id: i64, options: ImportOptions) -> Result<()> {
        let mut tx = self.db.write().await?;
        startable(&Job::find(&mut tx, actor, id).await?)?;
        stage_options(&mut tx, id, options);
        tx.commit().await
    }

    /// `options` are tried in place of the job's, and not kept.
    pub async fn preview_upload(
        &self,
        actor: &Actor,
        id: i64,
        options: Option<ImportOptions>,
    ) -> Result<UploadPreview> {
        let job = self.job(actor, id).await?;
        let options = options.unwrap_or(startable(&job)?.clone());
        let spool = self.local_copy(id).await?;
        let preview = |options| self.preview_import(actor, &job.project, spool.import_files(), options);
        let as_annotated = async {
            let annotated = ImportOptions { kind: ImportAs::Suggestions, ..options.clone() };
            if options.kind == ImportAs::Text {
                preview(annotated).await
            } else {
                Ok(ImportPreview::default())
            }
        };
        let (preview, ignored) = tokio::try_join!(preview(options.clone()), as_annotated)?;
        let ignored_annotators = ignored.annotators.into_keys().collect();
        Ok(UploadPreview { job, preview, ignored_mentions: ignored.mentions, ignored_annotators })
    }

    /// Queues an upload, with `options` in place of its own. To start it a second time changes nothing.
    pub async fn start_upload(&self, actor: &Actor, id: i64, options: Option<ImportOptions>) -> Result<Job> {
        let mut tx = self.db.write().await?;
        let job = Job::find(&mut tx, actor, id).await?;
        if job.import_options().is_some() && (job.is_under_way() || job.result.is_some()) {
            return Ok(job);
        }
        let options = options.unwrap_or(startable(&job)?.clone());
        stage_options(&mut tx, id, options);
        self.enqueue(tx, id).await?;
        self.job(actor, id).await
    }

    pub(super) async fn local_copy(&self, job: i64) -> Result<Arc<UploadSpool>> {
        let at_hand = self.jobs.copies.lock().get(&job).map(|(spool, _)| spool.clone());
        let spool = match at_hand {
            Some(spool) => spool,
            None => Arc::new(self.restore_upload(job).await?),
        };
        Ok(self.jobs.copies.keep(job, spool))
    }

    async fn restore_upload(&self, job: i64) -> Result<UploadSpool> {
        let files = query!("SELECT files FROM job WHERE id = $1 AND files IS NOT NULL", job);
        let Json::<Vec<(String, u64)>>(files) =
            files.optional(&mut self.db.read().await?).await?.ok_or_else(removed)?;
        let (mut spool, mut chunks) = (UploadSpool::new()?, self.open_part(job, UPLOAD, "", "").await?);
        let (mut chunk, mut used) = (Vec::new(), 0);
        for (name, mut left) in files {
            let mut file = spool.create(name).await?;
            while left > 0 {
                if used == chunk.len() {
                    (chunk, used) = (chunks.next_chunk().await?.ok_or_else(removed)?, 0);
                }
                let length = left.min((chunk.len() - used) as u64) as usize;
                file.write_all(&chunk[used..used + length]).await.map_err(UploadSpool::fault)?;
                (used, left) = (used + length, left - length as u64);
            }
            file.flush().await.map_err(UploadSpool::fault)?;
        }
        Ok(spool)
    }

    /// Also those whose upload another server has removed.
    pub(super) async fn drop_stale_copies(&self) -> Result<()> {
        let held: Vec<i64> = self.jobs.copies.lock().keys().copied().collect();
        if held.is_empty() {
            return Ok(());
        }
        let gone = query!("SELECT id FROM job WHERE id = ANY($1) AND files IS NULL", held);
        let gone: Vec<i64> = gone.all(&mut self.db.read().await?).await?;
        let is_stale =
            |job: &i64, (_, used): &mut (_, Instant)| gone.contains(job) || used.elapsed() > COPY_KEPT_FOR;
        let stale: Vec<_> = self.jobs.copies.lock().extract_if(is_stale).collect();
        off_thread(|| drop(stale)).await
    }
}

fn startable(job: &Job) -> Result<&ImportOptions> {
    match job.import_options() {
        Some(options) if job.can_start => Ok(options),
        Some(_) if job.is_under_way() || job.result.is_some() => {
            Err(Error::conflict("The import has been started."))
        }
        Some(_) => Err(removed()),
        None => Err(Error::invalid("The job is not an import.")),
    }
}

fn stage_options(tx: &mut Tx, id: i64, options: ImportOptions) {
    tx.stage(query!(
        "UPDATE job SET state = 'uploaded', request = $2, message = NULL, details = NULL WHERE id = $1",
        id,
        json(&Request::Import(options))
    ));
}
