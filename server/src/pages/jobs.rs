//! A job's page: the preview of an upload, then progress, then the report.

use std::time::Duration;

use axum::routing::get;
use axum::{Form, Router};
use goldlens_app::{self as app, Done, Fields, address};
use goldlens_workbench::{Error, ImportOptions, Job, JobKind, JobState, LayerName, Result, UploadPreview};

use super::visit::{Answer, LayerVisit, Outcome, Reply, unknown_action};
use crate::http::{Site, Upload};

/// A job that ends within this time goes straight to its report.
const MOMENT: Duration = Duration::from_millis(1500);

pub fn routes() -> Router<Site> {
    Router::new().route("/jobs/{id}", get(show_job).post(change_job))
}

pub(super) async fn find_job(visit: &LayerVisit) -> Result<Job> {
    let missing = || Error::NotFound(format!("You have no job \"{}\" in this project.", visit.id));
    let job = visit.workbench.job(&visit.actor, visit.id.parse().map_err(|_| missing())?).await?;
    if job.project == visit.layer.project { Ok(job) } else { Err(missing()) }
}

pub async fn follow(visit: &LayerVisit, job: Job) -> Result<Outcome> {
    visit.workbench.await_job(&visit.actor, job.id, MOMENT).await?;
    Ok(Outcome::GoTo(app::jobs::address(&visit.layer, job.id)))
}

async fn show_job(mut visit: LayerVisit) -> Reply {
    let job = find_job(&visit).await?;
    let (workbench, actor, layer) = visit.parts();
    let Some(options) = job.import_options().filter(|_| job.state == JobState::Uploaded) else {
        return visit.show(app::jobs::page(&visit.layer, &job, visit.feedback()));
    };
    // The preview shows the members of the layer that takes the annotations.
    let layer = &LayerName::new(&job.project, options.layer.as_ref().unwrap_or(&layer.layer));
    let members = workbench.members(actor, layer).await?;
    let plain =
        ImportOptions { kind: options.kind, layer: options.layer.clone(), ..ImportOptions::default() };
    let (upload, options) = match workbench.preview_upload(actor, job.id, None).await {
        // Choices go stale, as when a member leaves, and the page must then still offer others.
        Err(error @ Error::Invalid { .. }) => {
            let upload = workbench.preview_upload(actor, job.id, Some(plain.clone())).await?;
            visit.answer = Answer::refusing(error, Fields::default());
            (upload, &plain)
        }
        upload => (upload?, options),
    };
    let layers = visit.workbench.project(&visit.actor, &job.project).await?.layers;
    visit.show(app::import::preview_page(
        (&visit.layer, &layers),
        &upload,
        options,
        &members,
        visit.feedback(),
    ))
}

async fn change_job(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let job = find_job(&visit).await?;
    let outcome = act(&visit, job, &fields).await;
    visit.settle(outcome, fields)?;
    show_job(visit).await
}

async fn act(visit: &LayerVisit, job: Job, fields: &Fields) -> Result<Outcome> {
    let (workbench, actor, _) = visit.parts();
    let action = if fields.has("instead") { "preview" } else { fields.get("do") };
    let job = match (action, job.import_options().cloned(), job.export_options().cloned()) {
        ("remove", ..) if job.kind == JobKind::Linker => {
            workbench.remove_job(actor, job.id).await?;
            return Ok(Outcome::GoTo(app::linker_runs::address(&visit.layer)));
        }
        ("remove", ..) if job.kind == JobKind::Call => {
            workbench.remove_job(actor, job.id).await?;
            return Ok(Outcome::GoTo(address::within(&visit.layer, "runs")));
        }
        ("remove", ..) => {
            workbench.remove_job(actor, job.id).await?;
            let list = match job.kind {
                JobKind::Import => "import",
                JobKind::KnowledgeBase => "links",
                JobKind::LinkCheck => "links/audit",
                _ => "export",
            };
            return Ok(Outcome::confirmed_at(&address::within(&visit.layer, list), Done::Deleted));
        }
        ("cancel", ..) => workbench.cancel_job(actor, job.id).await?,
        ("revise", Some(options), _) => revise(visit, job.id, options).await?,
        ("retry", Some(options), _) => {
            workbench.start_upload(actor, job.id, Some(ImportOptions { skip_bad: true, ..options })).await?
        }
        ("preview" | "import" | "skip", Some(previewed), _) => {
            let options = ImportOptions { skip_bad: action == "skip", ..chosen(fields)? };
            if action != "preview" && reads_alike(&previewed, &options) {
                workbench.start_upload(actor, job.id, Some(options)).await?
            } else {
                revise(visit, job.id, options).await?
            }
        }
        ("min" | "max", _, Some(options)) => {
            workbench.start_export(actor, &job.project, options.through(Some(action.into()))).await?
        }
        _ => return Err(unknown_action()),
    };
    follow(visit, job).await
}

fn chosen(fields: &Fields) -> Result<ImportOptions> {
    let mut options = ImportOptions::default();
    for (name, value) in
        fields.0.iter().filter(|(name, _)| !["form", "do", "instead"].contains(&name.as_str()))
    {
        Upload::set(&mut options, name, value)?;
    }
    Upload::set(&mut options, "as", fields.get("instead"))?;
    Ok(options)
}

/// Without a script, Import can be pressed under choices that have not been previewed.
fn reads_alike(a: &ImportOptions, b: &ImportOptions) -> bool {
    (a.kind, &a.layer, a.format, &a.encoding, &a.columns)
        == (b.kind, &b.layer, b.format, &b.encoding, &b.columns)
}

/// Keeps the options if they can be previewed. A label that the layer lacks, and for which nothing has been
/// chosen, is to be read as the likely one, or else added.
async fn revise(visit: &LayerVisit, id: i64, mut options: ImportOptions) -> Result<Job> {
    let (workbench, actor, _) = visit.parts();
    let UploadPreview { job, preview, .. } =
        workbench.preview_upload(actor, id, Some(options.clone())).await?;
    let (is_open, layers) = (!options.add_labels, workbench.project(actor, &job.project).await?.layers);
    for label in preview
        .labels
        .into_iter()
        .filter(|label| is_open && label.read_as.is_none() && !label.name.is_empty())
    {
        match label.likely.clone() {
            Some(likely) => options.map_labels.extend([(app::import::mapping_key(&layers, &label), likely)]),
            None => options.add_labels = true,
        }
    }
    workbench.revise_upload(actor, id, ImportOptions { skip_bad: false, ..options }).await?;
    Ok(job)
}
