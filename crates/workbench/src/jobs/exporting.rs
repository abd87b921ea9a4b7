//! An export as a job, whose file is kept to be fetched.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::chunks::ChunkWriter;
use super::engine::{Product, Run};
use super::{Job, JobDetails, JobFile, JobResult, Request};
use crate::access::Seat;
use crate::db::Source;
use crate::{Actor, Error, ExportOptions, LayerName, Result, Workbench};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ExportedFile {
    pub name: String,
    pub media_type: String,
    pub bytes: u64,
    pub layers: Vec<String>,
    /// Gold units, which are in the file.
    pub units: u64,
    pub not_gold: u64,
    /// Distinct proposals in the file that no judge has verified.
    pub unverified: u64,
    /// What the format could not hold.
    pub losses: Vec<String>,
    /// Which columns come from imported files, and not from gold.
    #[serde(default)]
    pub notes: Vec<String>,
    /// Whether MIN or MAX would avoid one of the losses.
    pub needs_flat_lens: bool,
}

pub(crate) async fn managed_layers(
    source: &mut impl Source,
    actor: &Actor,
    project: &str,
    options: &ExportOptions,
) -> Result<Vec<Seat>> {
    let mut seats = Seat::in_project(source, actor, project, options.layer.as_deref()).await?;
    seats.retain(|seat| seat.roles.manager);
    if seats.is_empty() { Err(Error::forbidden("Only a manager can export.")) } else { Ok(seats) }
}

impl Workbench {
    pub async fn start_export(&self, actor: &Actor, project: &str, options: ExportOptions) -> Result<Job> {
        let lens = options.custom_lens.clone().or(options.lens.map(|lens| lens.name().to_uppercase()));
        let parts = [Some(options.format.title().into()), lens, options.set.clone(), options.release.clone()];
        let title = parts.into_iter().flatten().collect::<Vec<String>>().join(", ");
        let title = crate::short_text("What an export names", &title, 500)?;
        let mut tx = self.db.write().await?;
        let id = self.add_job(&mut tx, actor, project, title, &Request::Export(options)).await?;
        self.enqueue(tx, id).await?;
        self.job(actor, id).await
    }

    /// A finished export's file, for someone who still manages every layer in it.
    pub async fn job_result(&self, actor: &Actor, id: i64) -> Result<JobFile> {
        let job = self.job(actor, id).await?;
        let Some(JobResult::Export(file)) = &job.result else {
            return Err(Error::conflict("The job is not a finished export."));
        };
        for layer in &file.layers {
            let layer = LayerName::new(&job.project, layer);
            let seat = Seat::find(&mut self.db.read().await?, actor, &layer).await?.managing()?;
            self.note_gold_seen(&seat).await?;
        }
        self.open_part(id, job.run, &file.name, &file.media_type).await
    }

    pub(super) async fn run_export(&self, run: &Run, options: &ExportOptions) -> Result<Product> {
        let seats = managed_layers(&mut self.db.read().await?, &run.actor, &run.project, options).await?;
        let mut export = self.export(&run.actor, &run.project, options.clone()).await?;
        let mut file = ChunkWriter::new(self, run.job, run.number);
        while let Some(chunk) = export.next_chunk().await? {
            run.check_wanted()?;
            file.write(&chunk).await?;
            run.report(export.written, export.summary.units);
        }
        let file = ExportedFile {
            bytes: file.finish().await?,
            name: export.file_name,
            media_type: export.media_type.into(),
            layers: seats.into_iter().map(|seat| seat.layer_name).collect(),
            units: export.summary.units,
            not_gold: export.summary.not_gold,
            unverified: export.summary.unverified,
            losses: export.losses,
            notes: export.notes,
            needs_flat_lens: export.needs_flat_lens,
        };
        Ok((JobResult::Export(file), JobDetails::default()))
    }
}
