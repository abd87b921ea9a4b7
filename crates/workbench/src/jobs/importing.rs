//! An import as a job.

use std::collections::BTreeMap;

use goldlens_formats::{Finding, FindingKind, Outcome, findings_csv};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::chunks::ChunkWriter;
use super::engine::{Product, Run};
use super::fence::Turn;
use super::{JobDetails, JobFile, JobResult};
use crate::db::query;
use crate::{Actor, Error, ImportOptions, ImportReport, Result, Workbench};

const FINDINGS_SHOWN: usize = 10;
const FILES_SHOWN: usize = 50;

/// Findings of one kind that met the same end.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct FindingGroup {
    pub outcome: Outcome,
    pub kind: FindingKind,
    pub count: u64,
    /// The first ten that differ in more than their place.
    pub first: Vec<Finding>,
}

impl FindingGroup {
    /// What was set aside comes first.
    pub fn of(findings: &[Finding]) -> Vec<FindingGroup> {
        let mut groups = BTreeMap::new();
        for finding @ &Finding { outcome, kind, .. } in findings {
            let group = groups.entry((outcome, kind)).or_insert(FindingGroup {
                outcome,
                kind,
                count: 0,
                first: Vec::new(),
            });
            group.count += 1;
            let is_alike = |shown: &Finding| shown.message == finding.message && shown.value == finding.value;
            if group.first.len() < FINDINGS_SHOWN && !group.first.iter().any(is_alike) {
                group.first.push(finding.clone());
            }
        }
        groups.into_values().collect()
    }
}

impl Workbench {
    /// What a finished import set aside, mended or noted, as CSV.
    pub async fn job_findings(&self, actor: &Actor, id: i64) -> Result<JobFile> {
        let job = self.job(actor, id).await?;
        match job.result {
            Some(JobResult::Import(_)) => {
                self.open_part(id, job.run, "findings.csv", "text/csv; charset=utf-8").await
            }
            _ => Err(Error::conflict("The job is not a finished import.")),
        }
    }

    pub(super) async fn run_import(&self, run: &Run, options: &ImportOptions) -> Result<Product> {
        let spool = self.local_copy(run.job).await?;
        let title = options.batch_name(&spool.import_files())?;
        self.db.execute(query!("UPDATE job SET title = $2 WHERE id = $1", run.job, title)).await?;

        let options = ImportOptions { stop: run.stop.clone(), ..options.clone() };
        let on_progress = |report: &ImportReport| run.report(report.bytes_read, report.bytes_total);
        self.import(&run.actor, &run.project, spool.import_files(), options, on_progress).await?;
        self.applied_product(run).await
    }

    /// What a job keeps of an import that is about to take effect. In a job, it also stores the list of findings.
    pub(crate) async fn summarise_import(&self, report: &ImportReport) -> Result<(ImportReport, JobDetails)> {
        let Some(Turn { job, number }) = self.jobs.turn else { return Ok(Default::default()) };
        let mut list = ChunkWriter::new(self, job, number);
        let keeping = async {
            list.write(&findings_csv(&report.findings)).await?;
            list.finish().await
        };
        match keeping.await {
            // After a purge the list is not wanted.
            Ok(_) | Err(Error::Conflict(_)) => {}
            Err(error) => return Err(error),
        }
        let passed_over = report.passed_over.iter().take(FILES_SHOWN).cloned().collect();
        let details =
            JobDetails { findings: FindingGroup::of(&report.findings), passed_over, problems: Vec::new() };
        let summary = ImportReport {
            findings: Vec::new(),
            passed_over: Vec::new(),
            problems: Vec::new(),
            ..report.clone()
        };
        Ok((summary, details))
    }
}
