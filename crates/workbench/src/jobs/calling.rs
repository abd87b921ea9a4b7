//! Calls to a service as a job.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::stream::{FuturesUnordered, StreamExt};
use goldlens_model::Document;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::engine::{Product, Run};
use super::filling::{Filled, RunFilling, run_deleted};
use super::{JobDetails, JobResult};
use crate::access::Seat;
use crate::db::{json, query};
use crate::runs::check_run_offsets;
use crate::services::{DocumentAnswer, StoredCall, System};
use crate::{Error, LayerName, Result, RunGranularity, Workbench};

pub(super) const STOP_POLL: Duration = Duration::from_millis(100);

/// Which run a job fills, from a service or from the linker.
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

impl Workbench {
    pub(super) async fn run_call(&self, job: &Run, order: &CallOrder) -> Result<Product> {
        let (layer, mut reader) = (LayerName::new(&job.project, &order.layer), self.db.read().await?);
        let seat = Seat::find(&mut reader, &job.actor, &layer).await?.managing()?;
        let run =
            query!("SELECT run FROM service_call WHERE job = $1", job.job).optional(&mut reader).await?;
        let run: i64 = run.ok_or_else(run_deleted)?;
        let call = StoredCall::of_run(&mut reader, run).await?.ok_or_else(run_deleted)?;
        let labels = self.schema_of(&mut reader, &seat).await?.label_names();
        let system = System::new(call.service(&mut reader).await?, labels, run);
        let chosen = call.request.documents(&mut reader, &seat).await?;
        drop(reader);

        let (request, mut filling) =
            (call.request, self.begin_filling(job, run, &chosen, order.retries).await?);
        while !filling.wanted.is_empty() {
            let seat = Seat::find(&mut self.db.read().await?, &job.actor, &layer).await?.managing()?;
            let language = request.language.as_deref();
            let documents = self.next_texts(&seat, request.gold_spans, language, &mut filling.wanted).await?;
            self.call_on(&mut filling, &system, request.by, documents).await?;
        }
        let report = self.finish_filling(&filling).await?;
        Ok((JobResult::Call(report), JobDetails { problems: filling.problems, ..JobDetails::default() }))
    }

    async fn call_on(
        &self,
        filling: &mut RunFilling<'_>,
        system: &System,
        by: RunGranularity,
        documents: Vec<(i64, Document)>,
    ) -> Result<()> {
        let (mut waiting, mut asked) = (documents.into_iter(), FuturesUnordered::new());
        loop {
            filling.job.check_wanted()?;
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
            for (row, DocumentAnswer { answer, halt }, document) in ready {
                let length = document.text.chars().count() as u32;
                let answer =
                    answer.and_then(|layer| check_run_offsets(&layer, length).map(|()| json(&layer)));
                answers.push(Filled { row, document: document.id, answer });
                halts = halts.or(halt);
            }
            self.fill_run(filling, answers).await?;
            if let Some(why) = halts {
                return Err(Error::conflict(format!("The calls were stopped early. {why}")));
            }
        }
    }
}
