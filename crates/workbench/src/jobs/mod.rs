//! Long work that outlives its request and its server. A job is its maker's alone, and acts as them.
//!
//! `engine` runs jobs of any kind, `chunks` keeps their files, and `upkeep` removes them. A new kind is a variant
//! of `JobKind`, `Request` and `JobResult`, and a function from a `Run` to its `Product`. A kind that changes a
//! project calls `note_job_result` as it does so; see `fence`.

mod call_orders;
mod calling;
mod chunks;
mod engine;
mod exporting;
mod fence;
mod filling;
mod importing;
mod knowledge_bases;
mod link_checks;
mod linker_orders;
mod linking;
mod spool;
mod upkeep;
mod uploads;
mod validating;

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::calling::{CallOrder, CallReport};
pub use self::chunks::JobFile;
pub(crate) use self::chunks::{CHUNK_BYTES, ChunkWriter};
pub use self::engine::JOB_LEASE;
pub(crate) use self::engine::JobRunners;
pub use self::exporting::ExportedFile;
pub(crate) use self::exporting::managed_layers;
pub use self::importing::FindingGroup;
pub use self::link_checks::LinkCheckReport;
pub use self::linking::LinkerReport;
pub use self::spool::UploadSpool;
pub(crate) use self::spool::clear_abandoned;
pub(crate) use self::upkeep::forget_in_jobs;
pub use self::upkeep::{JOBS_KEPT, JOBS_KEPT_FOR};
pub use self::uploads::UploadPreview;
use crate::access::Seat;
use crate::db::{Columns, FromRow, Json, Source, Tx, json, query, stored_as_text};
use crate::{Actor, Error, ExportOptions, ImportOptions, ImportReport, Result, Timestamp, Workbench};

const MOST_PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobKind {
    Import,
    /// Calls to a service, which fill a run.
    Call,
    /// The linker, which fills a run or makes suggestions.
    Linker,
    Export,
    Validation,
    KnowledgeBase,
    /// Asks the remote bases about the gold's links.
    LinkCheck,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobState {
    /// Its files are kept, and it waits to be started.
    Uploaded,
    Queued,
    Running,
    Done,
    Failed,
    Cancelled,
}
stored_as_text!(JobKind, JobState);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Request {
    Import(ImportOptions),
    Call(CallOrder),
    Linker(CallOrder),
    Export(ExportOptions),
    Validation(crate::ValidationOptions),
    KnowledgeBase(crate::NewKnowledgeBase),
    /// With the name of a layer.
    LinkCheck(String),
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobResult {
    /// Without its lists, which are in the job's `details`.
    Import(ImportReport),
    Call(CallReport),
    Linker(LinkerReport),
    Export(ExportedFile),
    Validation(crate::ValidatedDelivery),
    KnowledgeBase(crate::KnowledgeBaseReport),
    LinkCheck(LinkCheckReport),
}

/// What may quote a text, and so goes when a document is purged.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct JobDetails {
    /// Why it failed, place by place.
    pub problems: Vec<String>,
    pub findings: Vec<FindingGroup>,
    /// The first files that were of no known format.
    pub passed_over: Vec<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Job {
    pub id: i64,
    pub project: String,
    pub kind: JobKind,
    pub title: String,
    pub state: JobState,
    /// Of `total`: bytes for an import or a validation, units for an export, documents for calls and the linker, thousandths for a
    /// knowledge base.
    pub done: u64,
    /// 0 until it is known.
    pub total: u64,
    /// More than 1 if it was interrupted and taken up again.
    pub attempts: u32,
    /// It has been asked to stop, and is still running.
    pub is_stopping: bool,
    /// Whether it has its upload, and so can be previewed and started.
    pub can_start: bool,
    /// False once a purge has removed its files and details.
    pub is_kept: bool,
    /// Why it failed or was cancelled.
    pub message: Option<String>,
    pub result: Option<JobResult>,
    pub details: JobDetails,
    pub created_at: Timestamp,
    /// When it will be removed, with its files.
    pub expires_at: Option<Timestamp>,
    #[serde(skip)]
    request: Request,
    #[serde(skip)]
    run: i64,
}

/// `$details` is that column, or `NULL` to leave it out. An upload that is still arriving is not yet a job.
macro_rules! select_job {
    ($details:literal, $rest:literal) => {
        concat!(
            "SELECT j.id, p.name, j.kind, j.title, j.state, j.done, j.total, j.attempts, j.stop = 1 AND j.state = 'running',
                j.files IS NOT NULL AND j.state IN ('uploaded', 'failed', 'cancelled'), j.kept, j.message,
                CASE WHEN j.state = 'done' THEN j.result END, ",
            $details,
            ", j.created_at, j.expires_at, j.request, j.run FROM job j JOIN project p ON p.id = j.project
             WHERE j.state NOT IN ('receiving', 'removed') AND j.account = $1 AND ",
            $rest
        )
    };
}

impl FromRow for Job {
    fn from_row(columns: &mut Columns) -> Result<Job> {
        Ok(Job {
            id: columns.take()?,
            project: columns.take()?,
            kind: columns.take()?,
            title: columns.take()?,
            state: columns.take()?,
            done: columns.take()?,
            total: columns.take()?,
            attempts: columns.take()?,
            is_stopping: columns.take()?,
            can_start: columns.take()?,
            is_kept: columns.take()?,
            message: columns.take()?,
            result: columns.take::<Option<Json<_>>>()?.map(|result| result.0),
            details: columns.take::<Option<Json<_>>>()?.map(|details| details.0).unwrap_or_default(),
            created_at: columns.take()?,
            expires_at: columns.take()?,
            request: columns.take::<Json<_>>()?.0,
            run: columns.take()?,
        })
    }
}

impl Job {
    pub fn is_under_way(&self) -> bool {
        matches!(self.state, JobState::Queued | JobState::Running)
    }

    pub fn import_options(&self) -> Option<&ImportOptions> {
        if let Request::Import(options) = &self.request { Some(options) } else { None }
    }

    pub fn call_order(&self) -> Option<&CallOrder> {
        if let Request::Call(order) | Request::Linker(order) = &self.request { Some(order) } else { None }
    }

    pub fn export_options(&self) -> Option<&ExportOptions> {
        if let Request::Export(options) = &self.request { Some(options) } else { None }
    }

    /// The actor's own job, if they could still ask for it.
    async fn find(source: &mut impl Source, actor: &Actor, id: i64) -> Result<Job> {
        let job = query!(select_job!("j.details", "j.id = $2"), actor.id, id).optional::<Job>(source).await?;
        let job =
            job.ok_or_else(|| Error::not_found(format!("You have no job {id}. It may have been removed.")))?;
        job.request.permitted(source, actor, &job.project).await?;
        Ok(job)
    }
}

impl Request {
    fn kind(&self) -> JobKind {
        match self {
            Request::Import(_) => JobKind::Import,
            Request::Call(_) => JobKind::Call,
            Request::Linker(_) => JobKind::Linker,
            Request::Export(_) => JobKind::Export,
            Request::Validation(_) => JobKind::Validation,
            Request::LinkCheck(_) => JobKind::LinkCheck,
            Request::KnowledgeBase(_) => JobKind::KnowledgeBase,
        }
    }

    /// The layers that it touches. Never empty.
    async fn permitted(&self, source: &mut impl Source, actor: &Actor, project: &str) -> Result<Vec<Seat>> {
        match self {
            Request::Validation(options) => options.seats(source, actor, project).await,
            Request::LinkCheck(layer) => Ok(vec![
                Seat::find(source, actor, &crate::LayerName::new(project, layer)).await?.overseeing()?,
            ]),
            Request::Import(_) | Request::KnowledgeBase(_) => {
                Seat::managing_project(source, actor, project).await
            }
            Request::Call(order) | Request::Linker(order) => {
                let seats = Seat::in_project(source, actor, project, Some(&order.layer)).await?;
                seats.into_iter().map(Seat::managing).collect()
            }
            Request::Export(options) => exporting::managed_layers(source, actor, project, options).await,
        }
    }
}

impl Workbench {
    /// The actor's own jobs, newest first and without their details.
    pub async fn jobs(&self, actor: &Actor, project: &str) -> Result<Vec<Job>> {
        let mut reader = self.db.read().await?;
        let project = Seat::in_project(&mut reader, actor, project, None).await?[0].project;
        query!(select_job!("NULL", "j.project = $2 ORDER BY j.id DESC"), actor.id, project)
            .all(&mut reader)
            .await
    }

    pub async fn job(&self, actor: &Actor, id: i64) -> Result<Job> {
        let job = Job::find(&mut self.db.read().await?, actor, id).await?;
        match self.jobs.short_of_room().get(&fence::Turn { job: id, number: job.run }) {
            Some(error) if job.state == JobState::Running => Err(error.clone()),
            _ => Ok(job),
        }
    }

    /// The job once it has ended, or as it is when `patience` (a minute at most) runs out.
    pub async fn await_job(&self, actor: &Actor, id: i64, patience: Duration) -> Result<Job> {
        let start = Instant::now();
        loop {
            let job = self.job(actor, id).await?;
            let most = if self.is_stopping() { Duration::from_secs(1) } else { MOST_PATIENCE };
            if !job.is_under_way() || start.elapsed() >= patience.min(most) {
                return Ok(job);
            }
            tokio::time::sleep(
                (start.elapsed() / 4).clamp(Duration::from_millis(5), Duration::from_millis(250)),
            )
            .await;
        }
    }

    /// A running job stops within moments, unless it has finished by then. One that has ended stays as it is.
    pub async fn cancel_job(&self, actor: &Actor, id: i64) -> Result<Job> {
        let mut tx = self.db.write().await?;
        Job::find(&mut tx, actor, id).await?;
        tx.stage(query!("UPDATE job SET stop = 1 WHERE id = $1 AND state = 'running'", id));
        tx.stage(query!(
            "UPDATE job SET state = 'cancelled', expires_at = $2 WHERE id = $1 AND state IN ('uploaded', 'queued')",
            id,
            self.clock.now() + JOBS_KEPT_FOR
        ));
        tx.commit().await?;
        self.job(actor, id).await
    }

    /// A new job, as yet unseen. It expires unless it is moved on.
    async fn add_job(
        &self,
        tx: &mut Tx,
        actor: &Actor,
        project: &str,
        title: &str,
        request: &Request,
    ) -> Result<i64> {
        let project = request.permitted(tx, actor, project).await?[0].project;
        upkeep::make_room(tx, project, actor).await?;
        let id: i64 = query!("SELECT COALESCE(MAX(id), 0) + 1 FROM job").one(tx).await?;
        let now = self.clock.now();
        tx.stage(query!(
            "INSERT INTO job (id, project, account, kind, title, state, request, created_at, queued_at, heartbeat_at, expires_at)
             VALUES ($1, $2, $3, $4, $5, 'receiving', $6, $7, $7, $7, $8)",
            id, project, actor.id, request.kind(), title, json(request), now, now + upkeep::RECEIVING_FOR
        ));
        Ok(id)
    }

    /// Commits the transaction with the job queued, and starts it if there is room.
    async fn enqueue(&self, mut tx: Tx, id: i64) -> Result<()> {
        tx.stage(query!(
            "UPDATE job SET state = 'queued', attempts = 0, stop = 0, done = 0, total = 0, message = NULL, details = NULL,
                queued_at = $2, started_at = NULL, expires_at = NULL WHERE id = $1",
            id, self.clock.now()
        ));
        tx.commit().await?;
        self.start_runner();
        Ok(())
    }
}
