//! What makes a job take effect once. A run that has lost its job can write nothing more, and the transaction that
//! applies a result also notes it, so that a later run does not apply it again.

use super::engine::{Product, Run};
use super::{JobDetails, JobResult};
use crate::db::{Json, Source, Tx, json, query};
use crate::{Error, Result, Workbench};

/// A job, and the number of one run of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Turn {
    pub job: i64,
    pub number: i64,
}

impl Run {
    pub(super) fn turn(&self) -> Turn {
        Turn { job: self.job, number: self.number }
    }
}

impl Workbench {
    /// The same workbench, whose writes are refused once another run has taken the job up.
    pub(super) fn fenced(&self, turn: Turn) -> Workbench {
        let is_held =
            move || query!("SELECT COUNT(*) FROM job WHERE id = $1 AND run = $2", turn.job, turn.number);
        let mut fenced = Workbench { db: self.db.writing_only_if(is_held), ..self.clone() };
        fenced.jobs.turn = Some(turn);
        fenced
    }

    /// For the transaction in which work takes effect. Outside a job it does nothing.
    pub(crate) fn note_job_result(&self, tx: &mut Tx, result: &JobResult, details: &JobDetails) {
        if let Some(Turn { job, .. }) = self.jobs.turn {
            tx.stage(query!(
                "UPDATE job SET result = $2, details = CASE WHEN kept = 1 THEN $3 END WHERE id = $1",
                job,
                json(result),
                json(details)
            ));
        }
    }

    /// Of a run whose work has taken effect.
    pub(super) async fn applied_product(&self, run: &Run) -> Result<Product> {
        let noted = noted_product(&mut self.db.read().await?, run.job).await?;
        noted.ok_or_else(|| Error::storage("a job's result was not noted"))
    }
}

pub(super) async fn noted_product(source: &mut impl Source, job: i64) -> Result<Option<Product>> {
    let noted = query!("SELECT result, details FROM job WHERE id = $1 AND result IS NOT NULL", job);
    let noted: Option<(Json<JobResult>, Option<Json<JobDetails>>)> = noted.optional(source).await?;
    Ok(noted.map(|(result, details)| (result.0, details.map(|details| details.0).unwrap_or_default())))
}
