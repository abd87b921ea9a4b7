//! The forms that begin an import and an export.

use axum::Form;
use axum::extract::Multipart;
use goldlens_app::{self as app, Fields};
use goldlens_workbench::{Error, ExportOptions, Job, JobKind, ProposalStatus, Result};

use super::jobs::follow;
use super::visit::{Answer, LayerVisit, Reply, go_to};
use crate::http::{Failure, Upload};

pub fn routes() -> axum::Router<crate::http::Site> {
    use axum::routing::get;
    axum::Router::new()
        .route("/import", get(show_import).post(upload_files).layer(crate::http::upload_limit()))
        .route("/export", get(show_export).post(start_export))
}

async fn own_jobs(visit: &LayerVisit, kind: JobKind) -> Result<Vec<Job>> {
    let jobs = visit.workbench.jobs(&visit.actor, &visit.name.project).await?;
    Ok(jobs.into_iter().filter(|job| job.kind == kind).collect())
}

async fn show_import(visit: LayerVisit) -> Reply {
    visit.workbench.check_can_import(&visit.actor, &visit.name.project).await?;
    let jobs = own_jobs(&visit, JobKind::Import).await?;
    visit.show(app::import::page(&visit.layer, &jobs, visit.feedback()))
}

async fn upload_files(mut visit: LayerVisit, form: Multipart) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    workbench.check_can_import(actor, &layer.project).await?;
    let uploading = async {
        let Upload { options, spool } = Upload::receive(form).await?;
        Ok::<_, Failure>(workbench.upload(actor, &layer.project, spool, options).await?)
    };
    match uploading.await {
        Ok(job) => return Ok(go_to(&app::jobs::address(&visit.layer, job.id))),
        Err(failure) => {
            visit.answer = Answer::refusing(failure, Fields(vec![("form".into(), "upload".into())]))
        }
    }
    show_import(visit).await
}

async fn show_export(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.managing()?.parts();
    let offer = app::export::Offer {
        stages: workbench.progress(actor, layer).await?.stages,
        lenses: workbench.lens_queue(actor, layer, ProposalStatus::Pending, 0).await?,
        custom_lenses: workbench
            .custom_lenses(actor, layer)
            .await?
            .into_iter()
            .map(|lens| lens.name)
            .collect(),
        sets: names(workbench.sets(actor, &layer.project).await, |set| set.name)?,
        releases: names(workbench.releases(actor, &layer.project).await, |release| release.name)?,
    };
    let jobs = own_jobs(&visit, JobKind::Export).await?;
    visit.show(app::export::page(&visit.layer, &offer, &jobs, visit.feedback()))
}

/// Someone who manages only this layer can export it, although they may not see what belongs to the project.
fn names<T>(things: Result<Vec<T>>, name: fn(T) -> String) -> Result<Vec<String>> {
    match things {
        Err(Error::Forbidden(_)) => Ok(Vec::new()),
        things => Ok(things?.into_iter().map(name).collect()),
    }
}

async fn start_export(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let given = |name| fields.has(name).then(|| fields.get(name).to_owned());
    let starting = async {
        let format = fields.get("format").parse().map_err(Error::invalid)?;
        let options = ExportOptions {
            layer: Some(visit.name.layer.clone()),
            set: given("set"),
            release: given("release"),
            verified_only: fields.has("verified_only"),
            zipped: fields.has("zipped"),
            ..ExportOptions::new(format, None).through(given("lens"))
        };
        follow(&visit, visit.workbench.start_export(&visit.actor, &visit.name.project, options).await?).await
    };
    let outcome = starting.await;
    visit.settle(outcome, fields)?;
    show_export(visit).await
}
