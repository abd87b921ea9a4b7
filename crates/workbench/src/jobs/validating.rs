//! A validation as a job, whose report is kept as JSON.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use goldlens_metrics::validation::Report;
use tokio::sync::watch;

use super::chunks::ChunkWriter;
use super::engine::{Product, Run};
use super::{Job, JobDetails, JobFile, JobResult, Request, UploadSpool};
use crate::access::Seat;
use crate::db::query;
use crate::threads::off_thread;
use crate::{Actor, Error, LayerName, Result, ValidationOptions, Workbench};

/// While people are working, the job rests after so long, and for as long.
const STINT: Duration = Duration::from_millis(20);
const LOOK_ROUND_EVERY: Duration = Duration::from_secs(2);

impl Workbench {
    /// The spool's names come from [`crate::DeliveryPart::spooled`].
    pub async fn start_validation(
        &self,
        actor: &Actor,
        project: &str,
        spool: UploadSpool,
        options: ValidationOptions,
    ) -> Result<Job> {
        let names: Vec<&str> = spool.files.iter().map(|(name, _)| name.as_str()).collect();
        let title = self.vet_delivery(actor, project, &names, &options).await?;
        self.start_with_files(actor, project, &title, Request::Validation(options), spool).await
    }

    /// A finished validation's report as JSON, for someone who still manages every layer in it.
    pub async fn validation_file(&self, actor: &Actor, id: i64) -> Result<JobFile> {
        let job = self.job(actor, id).await?;
        let Some(JobResult::Validation(summary)) = &job.result else {
            return Err(Error::conflict("The job is not a finished validation."));
        };
        for layer in &summary.layers {
            let seat =
                Seat::find(&mut self.db.read().await?, actor, &LayerName::new(&job.project, layer)).await?;
            self.note_gold_seen(&seat.managing()?).await?;
        }
        self.open_part(id, job.run, &format!("validation-{id}.json"), "application/json").await
    }

    pub async fn validation_report(&self, actor: &Actor, id: i64) -> Result<Report> {
        let (mut file, mut bytes) = (self.validation_file(actor, id).await?, Vec::new());
        while let Some(chunk) = file.next_chunk().await? {
            bytes.extend(chunk);
        }
        let parsing = off_thread(move || serde_json::from_slice(&bytes));
        parsing.await?.map_err(Error::storage)
    }

    pub(super) async fn run_validation(&self, run: &Run, options: &ValidationOptions) -> Result<Product> {
        let spool = self.local_copy(run.job).await?;
        let title =
            query!("SELECT title FROM job WHERE id = $1", run.job).one(&mut self.db.read().await?).await?;
        let (sender, mut progress) = watch::channel((0, 0));
        let (workbench, actor, project, options) =
            (self.clone(), run.actor.clone(), run.project.clone(), options.clone());
        let people_are_working = Arc::new(AtomicBool::new(false));
        let (must_rest, mut rested, mut look_round) =
            (people_are_working.clone(), Instant::now(), Instant::now());
        let work = tokio::task::spawn_blocking(move || {
            let mut watcher = |done, total| {
                if rested.elapsed() >= STINT {
                    if must_rest.load(Ordering::Relaxed) {
                        std::thread::sleep(rested.elapsed().min(LOOK_ROUND_EVERY));
                    }
                    rested = Instant::now();
                }
                sender.send((done, total)).map_err(|_| Error::conflict("The job was cancelled."))
            };
            let (report, summary) =
                workbench.validate_delivery((&actor, &project), (title, &spool), &options, &mut watcher)?;
            Ok::<_, Error>((serde_json::to_vec(&report).map_err(Error::storage)?, summary))
        });
        // To leave is to stop listening, which ends the work.
        while progress.changed().await.is_ok() {
            run.check_wanted()?;
            let (done, total) = *progress.borrow();
            run.report(done, total);
            if look_round <= Instant::now() {
                let are_working = self.people_are_working(&mut self.db.read().await?).await?;
                people_are_working.store(are_working, Ordering::Relaxed);
                look_round = Instant::now() + LOOK_ROUND_EVERY;
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        let (json, summary) = work.await.map_err(Error::storage)??;
        let mut file = ChunkWriter::new(self, run.job, run.number);
        file.write(&json).await?;
        file.finish().await?;
        Ok((JobResult::Validation(summary), JobDetails::default()))
    }
}
