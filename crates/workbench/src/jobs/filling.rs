//! What the jobs that fill a run share. What the run holds is all their progress, so they can be taken up at any point.

use std::collections::VecDeque;

use super::CallReport;
use super::engine::Run;
use crate::db::query;
use crate::runs::{finish_run, run_by_id, run_outcomes, store_written};
use crate::{Error, Result, RunState, Workbench, counted};

const FAILURES_SHOWN: usize = 10;
const OUTCOMES_AT_ONCE: usize = 2048;

/// One attempt's way through the documents.
pub(super) struct RunFilling<'a> {
    pub job: &'a Run,
    pub run: i64,
    pub wanted: VecDeque<i64>,
    /// The first failures.
    pub problems: Vec<String>,
    done: u64,
    total: u64,
}

pub(super) struct Filled {
    pub row: i64,
    pub document: String,
    /// A layer as JSON, or why there is none.
    pub answer: Result<String, String>,
}

pub(super) fn run_deleted() -> Error {
    Error::conflict("The run has been deleted or replaced.")
}

impl Workbench {
    /// Wants those of the `chosen` documents that the run lacks, and with `retries` those that have failed.
    pub(super) async fn begin_filling<'a>(
        &self,
        job: &'a Run,
        run: i64,
        chosen: &[i64],
        retries: bool,
    ) -> Result<RunFilling<'a>> {
        let mut reader = self.db.read().await?;
        let is_ready = run_by_id(&mut reader, run).await?.ok_or_else(run_deleted)?.state == RunState::Ready;
        let (mut wanted, mut failed, mut done) = (VecDeque::new(), Vec::new(), 0);
        for ids in chosen.chunks(OUTCOMES_AT_ONCE) {
            let outcomes = run_outcomes(&mut reader, run, ids).await?;
            for id in ids {
                match outcomes.get(id) {
                    None => wanted.extend((!is_ready).then_some(*id)),
                    Some(false) if retries => failed.push(*id),
                    Some(_) => done += 1,
                }
            }
        }
        // The failed ones come last, so that they cannot keep the rest from being asked.
        wanted.extend(failed);
        let total = done + wanted.len() as u64;
        job.report(done, total);
        Ok(RunFilling { job, run, wanted, problems: Vec::new(), done, total })
    }

    pub(super) async fn fill_run(&self, filling: &mut RunFilling<'_>, answers: Vec<Filled>) -> Result<()> {
        let RunFilling { job, run, problems, done, total, .. } = filling;
        let failures =
            answers.iter().filter_map(|it| Some(format!("{}: {}", it.document, it.answer.as_ref().err()?)));
        problems.extend(failures.take(FAILURES_SHOWN - problems.len()));
        let mut answers = answers.into_iter();
        while answers.len() > 0 {
            let mut tx = self.db.write().await?;
            let pace = self.pace(&mut tx).await?;
            let step: Vec<_> = answers.by_ref().take(pace.portion()).map(|it| (it.row, it.answer)).collect();
            *done += step.len() as u64;
            if !store_written(&mut tx, *run, step).await? {
                return Err(run_deleted());
            }
            // However often it is interrupted, a job that gets on is not given up.
            if job.attempt > 2 {
                tx.stage(query!(
                    "UPDATE job SET attempts = 2 WHERE id = $1 AND run = $2",
                    job.job,
                    job.number
                ));
            }
            pace.commit(tx).await?;
            job.report(*done, *total);
        }
        Ok(())
    }

    /// A run without one answer does not take the place of an older one.
    pub(super) async fn finish_filling(&self, filling: &RunFilling<'_>) -> Result<CallReport> {
        let mut tx = self.db.write().await?;
        let stored = run_by_id(&mut tx, filling.run).await?.ok_or_else(run_deleted)?;
        if stored.documents == 0 {
            let message =
                format!("No document was answered, and {} failed.", counted(stored.failed, "document"));
            return Err(Error::Invalid { message, problems: filling.problems.clone() });
        }
        finish_run(&mut tx, filling.run).await?;
        tx.commit().await?;
        Ok(CallReport { run: stored.name, answered: stored.documents, failed: stored.failed })
    }
}
