//! Calls to a service as a job. What the run holds is all its progress, so it can be taken up at any point.

use std::collections::VecDeque;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::stream::{FuturesUnordered, StreamExt};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::engine::{Product, Run};
use super::{JobDetails, JobResult};
use crate::access::Seat;
use crate::db::query;
use crate::runs::{check_run_offsets, finish_run, run_by_id, run_outcomes, store_run_documents};
use crate::services::{DocumentAnswer, StoredCall, System, chosen_documents};
use crate::{Error, LayerName, Result, RunAnswer, RunState, ServiceCall, Workbench, counted};

const FAILURES_SHOWN: usize = 10;
const OUTCOMES_AT_ONCE: usize = 2048;
const STOP_POLL: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallOrder {
    pub layer: String,
    pub run: String,
    /// Whether documents that have failed are asked again.
    pub(super) retries: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CallReport {
    pub run: String,
    /// Documents in the whole run, not only those of this job.
    pub answered: u64,
    pub failed: u64,
}

/// One attempt's way through the documents.
struct Calling<'a> {
    job: &'a Run,
    run: i64,
    request: &'a ServiceCall,
    system: System,
    done: u64,
    total: u64,
    problems: Vec<String>,
}

fn deleted() -> Error {
    Error::conflict("The run has been deleted or replaced.")
}

impl Workbench {
    pub(super) async fn run_call(&self, job: &Run, order: &CallOrder) -> Result<Product> {
        let (layer, mut reader) = (LayerName::new(&job.project, &order.layer), self.db.read().await?);
        let seat = Seat::find(&mut reader, &job.actor, &layer).await?.managing()?;
        let run =
            query!("SELECT run FROM service_call WHERE job = $1", job.job).optional(&mut reader).await?;
        let run: i64 = run.ok_or_else(deleted)?;
        let is_ready = run_by_id(&mut reader, run).await?.ok_or_else(deleted)?.state == RunState::Ready;
        let call = StoredCall::of_run(&mut reader, run).await?.ok_or_else(deleted)?;
        let labels = self.schema_of(&mut reader, &seat).await?.label_names();
        let system = System::new(call.service(&mut reader).await?, labels, run);

        let chosen = chosen_documents(&mut reader, &seat, &call.request).await?;
        let (mut unasked, mut failed, mut held) = (VecDeque::new(), VecDeque::new(), 0);
        for ids in chosen.chunks(OUTCOMES_AT_ONCE) {
            let outcomes = run_outcomes(&mut reader, run, ids).await?;
            for id in ids {
                match outcomes.get(id) {
                    None => unasked.extend((!is_ready).then_some(*id)),
                    Some(false) if order.retries => failed.push_back(*id),
                    Some(_) => held += 1,
                }
            }
        }
        drop(reader);
        // The failed ones come last, so that they cannot keep the rest from being asked.
        let mut wanted: VecDeque<i64> = unasked.into_iter().chain(failed).collect();
        let (done, total) = (held, held + wanted.len() as u64);
        let mut calling =
            Calling { job, run, request: &call.request, system, done, total, problems: Vec::new() };
        job.report(done, total);
        while !wanted.is_empty() {
            let seat = Seat::find(&mut self.db.read().await?, &job.actor, &layer).await?.managing()?;
            let documents = self.next_texts(&seat, calling.request, &mut wanted).await?;
            self.call_on(&mut calling, documents).await?;
        }
        self.finish_call(calling).await
    }

    async fn call_on(
        &self,
        calling: &mut Calling<'_>,
        documents: Vec<(i64, goldlens_model::Document)>,
    ) -> Result<()> {
        let Calling { job, run, request, system, done, total, problems } = calling;
        let (system, by) = (&*system, request.by);
        let (mut waiting, mut asked) = (documents.into_iter(), FuturesUnordered::new());
        loop {
            job.check_wanted()?;
            for (id, document) in waiting.by_ref().take(system.at_once() - asked.len()) {
                asked.push(async move { (id, system.annotate(&document, by).await, document) });
            }
            let Ok(first) = tokio::time::timeout(STOP_POLL, asked.next()).await else { continue };
            let Some(first) = first else { return Ok(()) };
            let mut ready = vec![first];
            while let Some(Some(next)) = asked.next().now_or_never() {
                ready.push(next);
            }

            let (mut answers, mut halts) = (Vec::new(), None);
            for (id, DocumentAnswer { answer, halt }, document) in ready {
                let length = document.text.chars().count() as u32;
                let answer = answer.and_then(|layer| check_run_offsets(&layer, length).map(|()| layer));
                if let (Err(reason), true) = (&answer, problems.len() < FAILURES_SHOWN) {
                    problems.push(format!("{}: {reason}", document.id));
                }
                answers.push((id, answer));
                halts = halts.or(halt);
            }
            *done += answers.len() as u64;
            self.store_answers(job, *run, answers).await?;
            job.report(*done, *total);
            if let Some(why) = halts {
                return Err(Error::conflict(format!("The calls were stopped early. {why}")));
            }
        }
    }

    async fn store_answers(&self, job: &Run, run: i64, answers: Vec<(i64, RunAnswer)>) -> Result<()> {
        let mut tx = self.db.write().await?;
        let pace = self.pace(&mut tx).await?;
        if !store_run_documents(&mut tx, run, answers).await? {
            return Err(deleted());
        }
        // However often it is interrupted, a job that gets on is not given up.
        if job.attempt > 2 {
            tx.stage(query!("UPDATE job SET attempts = 2 WHERE id = $1 AND run = $2", job.job, job.number));
        }
        pace.commit(tx).await
    }

    /// A run without one answer does not take the place of an older one.
    async fn finish_call(&self, Calling { run, problems, .. }: Calling<'_>) -> Result<Product> {
        let mut tx = self.db.write().await?;
        let stored = run_by_id(&mut tx, run).await?.ok_or_else(deleted)?;
        if stored.documents == 0 {
            let message =
                format!("No document was answered, and {} failed.", counted(stored.failed, "document"));
            return Err(Error::Invalid { message, problems });
        }
        finish_run(&mut tx, run).await?;
        tx.commit().await?;
        let report = CallReport { run: stored.name, answered: stored.documents, failed: stored.failed };
        Ok((JobResult::Call(report), JobDetails { problems, ..JobDetails::default() }))
    }
}
