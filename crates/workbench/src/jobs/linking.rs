//! The linker as a job, which fills a run and may then offer it to annotators.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use goldlens_model::IndexedText;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::calling::STOP_POLL;
use super::engine::{Product, Run};
use super::filling::{Filled, RunFilling, run_deleted};
use super::{CallOrder, JobDetails, JobResult};
use crate::access::Seat;
use crate::db::{Tx, json, query};
use crate::linker_runs::{Answerer, LinkerInput, StoredLinkerRun, documents_to_link};
use crate::runs::{discard_run, read_run_documents};
use crate::{Error, LayerName, Result, RunSuggestions, Workbench};

/// What has been linked is stored about this often.
const STEP: Duration = Duration::from_millis(250);
/// After so many, a remote base is taken to be down.
const MOST_FAILURES_IN_A_ROW: usize = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LinkerReport {
    /// Null where the result was offered to annotators.
    pub run: Option<String>,
    /// Documents, those of earlier jobs on the run too.
    pub answered: u64,
    pub failed: u64,
    /// Null for a run.
    pub suggested_units: Option<u64>,
    /// What was changed or left out of the suggestions.
    pub notes: Vec<String>,
}

/// What goes to a blocking thread, and comes back.
struct Linking {
    answerer: Answerer,
    suggests: bool,
    inputs: VecDeque<LinkerInput>,
    failed_in_a_row: usize,
}

impl Linking {
    fn step(&mut self) -> Vec<Filled> {
        let (started, mut answers) = (Instant::now(), Vec::new());
        while started.elapsed() < STEP
            && self.failed_in_a_row < MOST_FAILURES_IN_A_ROW
            && let Some(input) = self.inputs.pop_front()
        {
            let (row, document, is_asked) = (input.row, input.document.id.clone(), input.given.is_ok());
            let answer = match self.suggests {
                true => self.answerer.answer_to_suggest(input),
                false => self.answerer.answer_to_score(input),
            };
            self.failed_in_a_row =
                if answer.is_ok() { 0 } else { self.failed_in_a_row + usize::from(is_asked) };
            answers.push(Filled { row, document, answer: answer.map(|layer| json(&layer)) });
        }
        answers
    }
}

impl Workbench {
    pub(super) async fn run_linker(&self, job: &Run, order: &CallOrder) -> Result<Product> {
        let (layer, mut reader) = (LayerName::new(&job.project, &order.layer), self.db.read().await?);
        let seat = Seat::find(&mut reader, &job.actor, &layer).await?.managing()?;
        let made = StoredLinkerRun::of_job(&mut reader, job.job).await?.ok_or_else(run_deleted)?;
        let chosen = documents_to_link(&mut reader, &seat, &made.order, made.mentions_run).await?;
        drop(reader);
        let mut filling = self.begin_filling(job, made.run, &chosen, order.retries).await?;
        let mut answerer = until_cancelled(job, self.answerer(&seat, &made.order)).await??;
        self.record_bases(&made, answerer.base_names()).await?;
        if !made.order.suggest && made.sources.is_some() {
            self.recall_clusters(job, &seat, made.run, &mut answerer).await?;
        }

        let mut linking =
            Linking { answerer, suggests: made.order.suggest, inputs: VecDeque::new(), failed_in_a_row: 0 };
        while !(filling.wanted.is_empty() && linking.inputs.is_empty()) {
            if linking.inputs.is_empty() {
                let seat = Seat::find(&mut self.db.read().await?, &job.actor, &layer).await?.managing()?;
                linking.inputs = self.next_linker_inputs(&seat, &made, &mut filling.wanted).await?;
            }
            let step = tokio::task::spawn_blocking(move || (linking.step(), linking));
            let answers;
            (answers, linking) = until_cancelled(job, step).await?.map_err(Error::storage)?;
            self.fill_run(&mut filling, answers).await?;
            if linking.failed_in_a_row == MOST_FAILURES_IN_A_ROW {
                let message =
                    format!("The linker stopped early: {MOST_FAILURES_IN_A_ROW} documents failed in a row.");
                return Err(Error::Invalid { message, problems: filling.problems });
            }
        }
        job.check_wanted()?;
        self.finish_linking(&layer, filling, made.order.suggest).await
    }

    async fn record_bases(&self, made: &StoredLinkerRun, bases: Vec<String>) -> Result<()> {
        if made.sources.as_ref().is_some_and(|before| *before != bases) {
            return Err(Error::conflict(
                "The knowledge bases have changed since the run began, so its answers would be mixed. Start it anew.",
            ));
        }
        self.db
            .execute(query!("UPDATE linker_run SET sources = $2 WHERE run = $1", made.run, json(&bases)))
            .await
    }

    /// So that a run that is taken up again goes on with the NIL clusters that it has.
    async fn recall_clusters(&self, job: &Run, seat: &Seat, run: i64, answerer: &mut Answerer) -> Result<()> {
        let having = query!(
            "SELECT document FROM run_document WHERE run = $1 AND body LIKE '%\"NIL:%' ORDER BY document",
            run
        );
        let mut having: VecDeque<i64> = having.all::<i64>(&mut self.db.read().await?).await?.into();
        while !having.is_empty() {
            job.check_wanted()?;
            let texts = self.next_texts(seat, None, None, &mut having).await?;
            let ids: Vec<i64> = texts.iter().map(|(id, _)| *id).collect();
            let answers = read_run_documents(&mut self.db.read().await?, run, &ids).await?;
            for (id, document) in texts {
                let text = IndexedText::new(&document.text);
                for span in answers.get(&id).into_iter().flatten().flat_map(|layer| &layer.annotation.spans) {
                    if let Some(link) = span.link.as_ref().filter(|link| link.nil_cluster().is_some()) {
                        answerer.clusters.know(
                            link,
                            text.slice(span.range()).unwrap_or_default(),
                            &span.label,
                        );
                    }
                }
            }
        }
        Ok(())
    }

    /// Suggestions keep no run: it had its documents' own gold as a source, and so is not to be scored.
    async fn finish_linking(
        &self,
        layer: &LayerName,
        filling: RunFilling<'_>,
        suggests: bool,
    ) -> Result<Product> {
        let filled = self.finish_filling(&filling).await?;
        let (run, answered, failed) = (Some(filled.run.clone()), filled.answered, filled.failed);
        let report = LinkerReport { run, answered, failed, suggested_units: None, notes: Vec::new() };
        let details = JobDetails { problems: filling.problems, ..JobDetails::default() };
        if !suggests {
            return Ok((JobResult::Linker(report), details));
        }
        let (job, run) = (filling.job, filling.run);
        let conclude = |tx: &mut Tx, offered: &RunSuggestions| {
            let report = LinkerReport {
                run: None,
                suggested_units: Some(offered.units),
                notes: offered.notes(),
                ..report
            };
            self.note_job_result(tx, &JobResult::Linker(report), &details);
            discard_run(tx, run);
        };
        match self.suggest_run_and(&job.actor, layer, &filled.run, Default::default(), conclude).await {
            Ok(_) => self.applied_product(job).await,
            // The next attempt needs the run.
            Err(error @ (Error::Storage(_) | Error::Unavailable(_))) => Err(error),
            Err(error) => {
                let mut tx = self.db.write().await?;
                discard_run(&mut tx, run);
                tx.commit().await?;
                Err(match error {
                    Error::Invalid { problems, .. } => {
                        Error::Invalid { message: NOTHING_FOUND.into(), problems }
                    }
                    other => other,
                })
            }
        }
    }
}

const NOTHING_FOUND: &str = "The linker found no name of a type that the layer has, so nothing was suggested. \
                             Add a knowledge base, or import mentions as suggestions for it to link.";

/// A remote base may keep the work waiting for long, and a cancellation does not wait with it.
async fn until_cancelled<T>(job: &Run, work: impl Future<Output = T>) -> Result<T> {
    let mut work = std::pin::pin!(work);
    loop {
        job.check_wanted()?;
        if let Ok(done) = tokio::time::timeout(STOP_POLL, &mut work).await {
            return Ok(done);
        }
    }
}
