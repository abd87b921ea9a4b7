//! An import as a job.

use std::collections::BTreeMap;

use goldlens_formats::{Finding, FindingKind, Outcome, findings_csv};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::chunks::ChunkWriter;
use super::engine::{Product, Run};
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
        // The batch bears the job's title, by which a later run can find it.
        let title = options.batch_name(&spool.import_files())?;
        self.db.execute(query!("UPDATE job SET title = $2 WHERE id = $1", run.job, title)).await?;
        let earlier = if run.attempt > 1 { self.released_by(run).await? } else { None };

        let options = ImportOptions { stop: run.stop.clone(), ..options.clone() };
        let on_progress = |report: &ImportReport| run.report(report.bytes_read, report.bytes_total);
        let mut report =
            self.import(&run.actor, &run.project, spool.import_files(), options, on_progress).await?;
        // What an earlier run brought in was not "already there".
        if let Some(earlier) = earlier.filter(|_| report.documents == 0) {
            report.unchanged = report.unchanged.saturating_sub(earlier.documents);
            (report.documents, report.units) = (earlier.documents, earlier.units);
            report.gold_units += earlier.gold_units;
            report.test_units += earlier.test_units;
        }
        self.keep_report(run, report).await
    }

    /// An import whose batch was released has happened, whatever became of its job afterwards.
    pub(super) async fn salvage_import(&self, run: &Run) -> Result<Option<Product>> {
        Ok(self.released_by(run).await?.map(|report| (JobResult::Import(report), JobDetails::default())))
    }

    /// The counts of a batch that a run of this job released before its end could be recorded.
    async fn released_by(&self, run: &Run) -> Result<Option<ImportReport>> {
        let mut reader = self.db.read().await?;
        let batch = query!(
            "SELECT b.id, b.documents, b.units FROM job j JOIN batch b ON b.project = j.project AND b.account = j.account
             WHERE j.id = $1 AND b.name = j.title AND b.state = 'released' AND b.created_at >= $2 ORDER BY b.id LIMIT 1",
            run.job, run.started_at
        );
        let Some((batch, documents, units)) = batch.optional::<(i64, _, _)>(&mut reader).await? else {
            return Ok(None);
        };
        let gold = query!(
            "SELECT COUNT(*), COUNT(CASE WHEN u.test = 1 THEN 1 END) FROM document d JOIN unit u ON u.document = d.id
                JOIN decision g ON g.id = u.decision WHERE d.batch = $1 AND g.kind = 'imported'",
            batch
        );
        let (gold_units, test_units) = gold.one(&mut reader).await?;
        Ok(Some(ImportReport { documents, units, gold_units, test_units, ..ImportReport::default() }))
    }

    async fn keep_report(&self, run: &Run, mut report: ImportReport) -> Result<Product> {
        let findings = std::mem::take(&mut report.findings);
        let mut passed_over = std::mem::take(&mut report.passed_over);
        passed_over.truncate(FILES_SHOWN);
        report.problems.clear();
        let mut list = ChunkWriter::new(self, run.job, run.number);
        let keeping = async {
            list.write(&findings_csv(&findings)).await?;
            list.finish().await
        };
        match keeping.await {
            // After a purge the list is not wanted, and the import has happened all the same.
            Ok(_) | Err(Error::Conflict(_)) => {}
            Err(error) => return Err(error),
        }
        let details = JobDetails { findings: FindingGroup::of(&findings), passed_over, problems: Vec::new() };
        Ok((JobResult::Import(report), details))
    }
}
