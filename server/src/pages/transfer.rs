//! The forms that begin an import and an export.

use axum::Form;
use axum::extract::Multipart;
use goldlens_app::{self as app, Fields};
use goldlens_formats::Format;
use goldlens_workbench::{Error, ExportOptions, ExportSummary, Job, JobKind, ProposalStatus, Result};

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
    let layers = visit.workbench.project(&visit.actor, &visit.name.project).await?.layers;
    visit.show(app::import::page(&visit.layer, &layers, &jobs, visit.feedback()))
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
    draw_export(&visit, None).await
}

async fn draw_export(visit: &LayerVisit, typed: Option<&Fields>) -> Reply {
    let (workbench, actor, layer) = visit.managing()?.parts();
    let summary = async |options| match workbench.export_summary(actor, &layer.project, &options).await {
        // A release may be older than the layer.
        Err(Error::NotFound(_)) => Ok(ExportSummary::default()),
        summary => summary,
    };
    let mut layers = workbench.project(actor, &layer.project).await?.layers;
    layers.retain(|layer| layer.roles.manager);
    let all_layers = Fields(vec![("layers".into(), "all".into())]);
    let offer = app::export::Offer {
        has_gold: summary(ExportOptions::new(Format::Jsonl, None)).await?.units > 0,
        summary: summary(scope(visit, typed.unwrap_or(&all_layers))).await?,
        layers,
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
    let jobs = own_jobs(visit, JobKind::Export).await?;
    visit.show(app::export::page(&visit.layer, &offer, &jobs, typed, visit.feedback()))
}

/// Someone who manages only this layer can export it, although they may not see what belongs to the project.
fn names<T>(things: Result<Vec<T>>, name: fn(T) -> String) -> Result<Vec<String>> {
    match things {
        Err(Error::Forbidden(_)) => Ok(Vec::new()),
        things => Ok(things?.into_iter().map(name).collect()),
    }
}

/// The layers, the set and the release that the form names.
fn scope(visit: &LayerVisit, fields: &Fields) -> ExportOptions {
    let given = |name| fields.has(name).then(|| fields.get(name).to_owned());
    let holds_many = fields.get("format").parse().map_or(true, Format::holds_many_layers);
    ExportOptions {
        layer: (!fields.has("layers") || !holds_many).then(|| visit.name.layer.clone()),
        set: given("set"),
        release: given("release"),
        ..ExportOptions::new(Format::Jsonl, None)
    }
}

async fn start_export(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    if fields.get("do") != "preview" {
        let starting = async {
            let options = ExportOptions {
                format: fields.get("format").parse().map_err(Error::invalid)?,
                verified_only: fields.has("verified_only"),
                zipped: fields.has("zipped"),
                ..scope(&visit, &fields).through(fields.has("lens").then(|| fields.get("lens").to_owned()))
            };
            follow(&visit, visit.workbench.start_export(&visit.actor, &visit.name.project, options).await?)
                .await
        };
        let outcome = starting.await;
        visit.settle(outcome, fields.clone())?;
    }
    draw_export(&visit, Some(&fields)).await
}
