//! Building a knowledge base from uploaded files, as a job.

use goldlens_linker::kb::Input;

use super::engine::{Product, Run};
use super::{Job, JobDetails, JobResult, Request, UploadSpool};
use crate::{Actor, ImportFile, NewKnowledgeBase, Result, Workbench};

const STEPS: u64 = 1000;

impl Workbench {
    pub async fn start_knowledge_base(
        &self,
        actor: &Actor,
        project: &str,
        spool: UploadSpool,
        new: NewKnowledgeBase,
    ) -> Result<Job> {
        let new = new.checked(spool.files.len())?;
        let title = new.name.clone();
        self.start_with_files(actor, project, &title, Request::KnowledgeBase(new), spool).await
    }

    pub(super) async fn run_knowledge_base(&self, run: &Run, new: &NewKnowledgeBase) -> Result<Product> {
        let spool = self.local_copy(run.job).await?;
        let inputs = spool.import_files().into_iter().filter_map(|file| match file {
            ImportFile::OnDisk { name, path } => Some(Input { name, path }),
            ImportFile::InMemory { .. } => None,
        });
        let inputs: Vec<Input> = inputs.collect();
        let mut watcher = |share: f64| {
            run.report((share * STEPS as f64) as u64, STEPS);
            run.check_wanted().is_ok()
        };
        let report =
            self.build_knowledge_base(&run.actor, &run.project, new.clone(), inputs, &mut watcher).await?;
        Ok((JobResult::KnowledgeBase(report.into()), JobDetails::default()))
    }
}
