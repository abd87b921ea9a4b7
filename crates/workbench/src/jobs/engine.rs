//! Takes jobs up, holds their leases, and records how they end. Any server may take any job.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use futures_util::FutureExt;
use tokio::sync::Semaphore;

use super::fence::{Turn, noted_product};
use super::spool::clear_abandoned;
use super::uploads::LocalCopies;
use super::{JOBS_KEPT_FOR, JobDetails, JobResult, JobState, Request};
use crate::db::{Json, Query, json, query};
use crate::threads::locked;
use crate::{Actor, Error, Result, Timestamp, Workbench};

/// A running job that is silent for this long is taken up again.
pub const JOB_LEASE: Duration = Duration::from_secs(10);
const HEARTBEAT: Duration = Duration::from_millis(500);
const MOST_ATTEMPTS: u32 = 3;
/// On each server.
const AT_ONCE: usize = 3;

#[derive(Clone)]
pub(crate) struct JobRunners {
    places: Arc<Semaphore>,
    sweeper: Arc<Semaphore>,
    pub(super) copies: LocalCopies,
    /// The run that this workbench acts for.
    pub(super) turn: Option<Turn>,
    short_of_room: Arc<Mutex<HashMap<Turn, Error>>>,
}

impl Default for JobRunners {
    fn default() -> JobRunners {
        let (places, sweeper) = (Arc::new(Semaphore::new(AT_ONCE)), Arc::new(Semaphore::new(1)));
        JobRunners {
            places,
            sweeper,
            copies: LocalCopies::default(),
            turn: None,
            short_of_room: Arc::default(),
        }
    }
}

impl JobRunners {
    /// Runs whose end a full disk kept from being recorded. They are taken up again once there is room.
    pub(super) fn short_of_room(&self) -> MutexGuard<'_, HashMap<Turn, Error>> {
        locked(&self.short_of_room)
    }
}

/// One attempt at a job.
pub(super) struct Run {
    pub job: i64,
    pub number: i64,
    pub attempt: u32,
    pub actor: Actor,
    pub project: String,
    /// When the first attempt began.
    pub started_at: Timestamp,
    /// Set when the job is cancelled, or has passed to another server.
    pub stop: Arc<AtomicBool>,
    request: Request,
    is_disabled: bool,
    /// An earlier attempt took effect, and only its end was not recorded.
    is_applied: bool,
    progress: [AtomicU64; 2],
}

pub(super) type Product = (JobResult, JobDetails);

impl Run {
    pub fn report(&self, done: u64, total: u64) {
        self.progress[0].store(done, Ordering::Relaxed);
        self.progress[1].store(total, Ordering::Relaxed);
    }

    pub fn check_wanted(&self) -> Result<()> {
        if self.stop.load(Ordering::Relaxed) {
            Err(Error::conflict("The job was cancelled."))
        } else {
            Ok(())
        }
    }

    fn progress(&self) -> [i64; 2] {
        self.progress.each_ref().map(|count| count.load(Ordering::Relaxed) as i64)
    }
}

/// The oldest job that wants a server. Imports into one project take turns, and do their waiting here.
/// So do the linker's jobs in one, and calls to one service; and since calls can take hours, two at most run,
/// which leaves room for other jobs.
/// Knowledge bases are built one at a time, for the memory that each takes.
fn next_job(now: Timestamp) -> Query {
    query!(
        "SELECT j.id FROM job j WHERE j.state IN ('queued', 'running') AND (j.state = 'queued' OR j.heartbeat_at < $1)
            AND NOT (j.kind = 'import' AND j.state = 'queued' AND EXISTS (
                SELECT 1 FROM job o WHERE o.state = 'running' AND o.project = j.project AND o.kind = 'import'))
            AND NOT (j.kind = 'knowledge_base' AND j.state = 'queued' AND EXISTS (
                SELECT 1 FROM job o WHERE o.state = 'running' AND o.kind = 'knowledge_base'))
            AND NOT (j.kind = 'linker' AND j.state = 'queued' AND EXISTS (
                SELECT 1 FROM job o WHERE o.state = 'running' AND o.project = j.project AND o.kind = 'linker'))
            AND NOT (j.kind = 'call' AND j.state = 'queued' AND (
                (SELECT COUNT(*) FROM job o WHERE o.state = 'running' AND o.kind = 'call') >= 2 OR EXISTS (
                    SELECT 1 FROM job o JOIN service_call b ON b.job = o.id JOIN service_call c ON c.service = b.service
                    WHERE o.state = 'running' AND c.job = j.id)))
         ORDER BY j.queued_at, j.id LIMIT 1",
        now - JOB_LEASE
    )
}

impl Workbench {
    /// Only starts work, and returns.
    pub(crate) async fn tend_jobs(&self) -> Result<()> {
        static ONCE: std::sync::Once = std::sync::Once::new();
        ONCE.call_once(|| drop(tokio::task::spawn_blocking(|| clear_abandoned(&std::env::temp_dir()))));
        let waiting = next_job(self.clock.now()).optional::<i64>(&mut self.db.read().await?).await?;
        if waiting.is_some() {
            self.start_runner();
        }
        self.drop_stale_copies().await?;
        if let Ok(turn) = self.jobs.sweeper.clone().try_acquire_owned()
            && !self.expired_jobs().await?.is_empty()
        {
            let workbench = self.clone();
            tokio::spawn(async move {
                workbench.remove_expired_jobs().await.unwrap_or_else(log);
                drop(turn);
            });
        }
        Ok(())
    }

    /// A runner takes one job after another until none is left.
    pub(super) fn start_runner(&self) {
        let Ok(place) = self.jobs.places.clone().try_acquire_owned() else { return };
        let (workbench, mut duty) = (self.clone(), self.duty());
        tokio::spawn(async move {
            while !workbench.is_stopping()
                && let Ok(Some(run)) = workbench.take_job().await.map_err(log)
            {
                tracing::info!(job = run.job, kind = ?run.request.kind(), attempt = run.attempt, "job started");
                tokio::select! {
                    outcome = workbench.run_job(&run) => outcome.unwrap_or_else(log),
                    () = duty.called_off() => workbench.hand_job_back(&run).await.unwrap_or_else(log),
                }
            }
            drop(place);
        });
    }

    async fn take_job(&self) -> Result<Option<Run>> {
        let mut tx = self.db.write().await?;
        let now = self.clock.now();
        let Some(job) = next_job(now).optional::<i64>(&mut tx).await? else { return Ok(None) };
        // A run that has taken effect keeps its number, and with it its file.
        tx.stage(query!(
            "UPDATE job SET state = 'running', run = CASE WHEN result IS NULL THEN run + 1 ELSE run END, attempts = attempts + 1,
                done = 0, heartbeat_at = $2, started_at = COALESCE(started_at, $2) WHERE id = $1",
            job, now
        ));
        let taken = query!(
            "SELECT j.run, j.attempts, j.stop, j.started_at, j.request, p.name, a.id, a.name, a.admin, a.disabled = 1 AND a.id > 0,
                j.result IS NOT NULL
             FROM job j JOIN project p ON p.id = j.project JOIN account a ON a.id = j.account WHERE j.id = $1",
            job
        );
        let ((number, attempt, stop, started_at, Json(request)), project, actor, is_disabled, is_applied) =
            taken.one(&mut tx).await?;
        tx.commit().await?;
        let (stop, progress) = (Arc::new(AtomicBool::new(stop)), Default::default());
        Ok(Some(Run {
            job,
            number,
            attempt,
            actor,
            project,
            started_at,
            stop,
            request,
            is_disabled,
            is_applied,
            progress,
        }))
    }

    async fn run_job(&self, run: &Run) -> Result<()> {
        self.jobs.short_of_room().retain(|turn, _| turn.job != run.job);
        let fenced = self.fenced(run.turn());
        let outcome = tokio::select! {
            outcome = AssertUnwindSafe(fenced.perform(run)).catch_unwind() => outcome,
            never = self.keep_lease(run) => match never {},
        };
        let ending = match outcome.unwrap_or_else(|_| Err(Error::storage("the job panicked"))) {
            // Its lease runs out, and it is tried again.
            Err(error @ (Error::Storage(_) | Error::Unavailable(_))) if run.attempt < MOST_ATTEMPTS => {
                Err(error)
            }
            outcome => self.end_run(run, outcome).await,
        };
        if let Err(error @ Error::DiskFull(_)) = &ending {
            self.jobs.short_of_room().insert(run.turn(), error.clone());
        }
        ending
    }

    async fn perform(&self, run: &Run) -> Result<Product> {
        if run.is_applied {
            self.finish_deliveries(&run.project).await?;
            return self.applied_product(run).await;
        }
        run.check_wanted()?;
        if run.attempt > MOST_ATTEMPTS {
            return Err(Error::conflict(format!(
                "The job was interrupted {MOST_ATTEMPTS} times, and was given up."
            )));
        } else if run.is_disabled {
            return Err(Error::forbidden("The account that started the job is disabled."));
        }
        self.delete_chunks(run.job, 1..=run.number - 1).await?;
        match &run.request {
            Request::Import(options) => self.run_import(run, options).await,
            Request::Call(order) => self.run_call(run, order).await,
            Request::Linker(order) => self.run_linker(run, order).await,
            Request::Export(options) => self.run_export(run, options).await,
            Request::Validation(options) => self.run_validation(run, options).await,
            Request::LinkCheck(layer) => self.run_link_check(run, layer).await,
            Request::KnowledgeBase(new) => self.run_knowledge_base(run, new).await,
        }
    }

    /// Ends the lease. Stops do not add up to a job's failure, though the first shows in its attempts.
    async fn hand_job_back(&self, run: &Run) -> Result<()> {
        run.stop.store(true, Ordering::Relaxed);
        let ending =
            "UPDATE job SET heartbeat_at = 0, attempts = $3 WHERE id = $1 AND run = $2 AND state = 'running'";
        self.db.execute(query!(ending, run.job, run.number, run.attempt.saturating_sub(1).max(1))).await?;
        tracing::info!(job = run.job, "job handed back");
        Ok(())
    }

    async fn keep_lease(&self, run: &Run) -> std::convert::Infallible {
        loop {
            tokio::time::sleep(HEARTBEAT).await;
            self.beat(run).await.unwrap_or_else(log);
        }
    }

    async fn beat(&self, run: &Run) -> Result<()> {
        let mut tx = self.db.write().await?;
        let wanted = query!("SELECT run = $2 AND stop = 0 FROM job WHERE id = $1", run.job, run.number);
        run.stop.fetch_or(!wanted.one::<bool>(&mut tx).await?, Ordering::Relaxed);
        let [done, total] = run.progress();
        tx.stage(query!(
            "UPDATE job SET heartbeat_at = $3, done = $4, total = $5 WHERE id = $1 AND run = $2",
            run.job,
            run.number,
            self.clock.now(),
            done,
            total
        ));
        tx.commit().await
    }

    /// Only the latest run is recorded. What has taken effect is done, whatever went wrong afterwards.
    async fn end_run(&self, run: &Run, outcome: Result<Product>) -> Result<()> {
        let mut tx = self.db.write().await?;
        let held = query!(
            "SELECT stop, kept FROM job WHERE id = $1 AND run = $2 AND state = 'running'",
            run.job,
            run.number
        );
        let Some((was_stopped, is_kept)) = held.optional::<(bool, bool)>(&mut tx).await? else {
            return Ok(());
        };
        let outcome = noted_product(&mut tx, run.job).await?.map_or(outcome, Ok);
        let (state, result, message, details) = match outcome {
            Ok((result, details)) => (JobState::Done, Some(json(&result)), None, details),
            Err(_) if was_stopped => (JobState::Cancelled, None, None, JobDetails::default()),
            Err(error) => {
                let (message, problems) = explained(error);
                (JobState::Failed, None, Some(message), JobDetails { problems, ..JobDetails::default() })
            }
        };
        let ([done, total], is_done) = (run.progress(), state == JobState::Done);
        tx.stage(query!(
            "UPDATE job SET state = $2, result = $3, message = COALESCE($4, message), details = $5, done = $6, total = $7,
                expires_at = $8, files = CASE WHEN $2 = 'done' THEN NULL ELSE files END WHERE id = $1",
            run.job, state, result, message, is_kept.then(|| json(&details)), if is_done { total } else { done }, total,
            self.clock.now() + JOBS_KEPT_FOR
        ));
        tx.commit().await?;
        tracing::info!(job = run.job, ?state, ms = self.clock.now().0 - run.started_at.0, "job ended");
        // A job that did not succeed keeps its upload, to be tried again.
        self.delete_chunks(run.job, if is_done { 0..=run.number - 1 } else { 1..=run.number }).await
    }
}

fn explained(error: Error) -> (String, Vec<String>) {
    match error {
        Error::Invalid { message, problems } => (message, problems),
        other => (other.reported(), Vec::new()),
    }
}

fn log(error: Error) {
    tracing::error!("job: {error}");
}
