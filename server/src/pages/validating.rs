//! Uploading a delivery, following its validation, and reading the report.

use std::time::Duration;

use axum::extract::Multipart;
use axum::routing::get;
use axum::{Form, Router};
use goldlens_app::{self as app, Done, Fields, address};
use goldlens_workbench::{Error, Job, JobKind, Result};

use super::jobs::find_job;
use super::visit::{Answer, LayerVisit, Outcome, Reply, go_to, unknown_action};
use crate::http::{Failure, Site, receive_delivery, upload_limit};

/// A validation that ends within this time goes straight to its report.
const MOMENT: Duration = Duration::from_millis(1500);

pub fn routes() -> Router<Site> {
    Router::new()
        .route("/validate", get(show_form).post(upload_delivery).layer(upload_limit()))
        .route("/validate/{id}", get(show_validation).post(change_validation))
}

async fn show_form(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.managing()?.parts();
    let mut jobs = workbench.jobs(actor, &layer.project).await?;
    jobs.retain(|job| job.kind == JobKind::Validation);
    let mut layers = workbench.project(actor, &layer.project).await?.layers;
    layers.retain(|layer| layer.roles.manager);
    let runs = workbench.runs(actor, layer).await?;
    visit.show(app::validating::form_page(&visit.layer, (&layers, &runs), &jobs, visit.feedback()))
}

async fn upload_delivery(mut visit: LayerVisit, form: Multipart) -> Reply {
    let ((workbench, actor, layer), mut typed) = (visit.managing()?.parts(), Vec::new());
    let starting = async {
        let (spool, options) = receive_delivery(form, &mut typed).await?;
        let job = workbench.start_validation(actor, &layer.project, spool, options).await?;
        Ok::<_, Failure>(workbench.await_job(actor, job.id, MOMENT).await?)
    };
    match starting.await {
        Ok(job) => return Ok(go_to(&app::validating::address(&visit.layer, job.id))),
        Err(failure) => {
            typed.insert(0, ("form".into(), "upload".into()));
            visit.answer = Answer::refusing(failure, Fields(typed))
        }
    }
    show_form(visit).await
}

async fn find_validation(visit: &LayerVisit) -> Result<Job> {
    let job = Some(find_job(visit).await?).filter(|job| job.kind == JobKind::Validation);
    job.ok_or_else(|| Error::NotFound(format!("You have no validation \"{}\" in this project.", visit.id)))
}

async fn show_validation(visit: LayerVisit) -> Reply {
    let job = find_validation(&visit).await?;
    if job.result.is_none() || !job.is_kept {
        return visit.show(app::jobs::page(&visit.layer, &job, visit.feedback()));
    }
    let report = visit.workbench.validation_report(&visit.actor, job.id).await?;
    let from = visit.query.get("from").parse().unwrap_or_default();
    visit.show(app::validating::report_page(&visit.layer, &job, &report, from, visit.feedback()))
}

async fn change_validation(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let (id, (workbench, actor, _)) = (find_validation(&visit).await?.id, visit.parts());
    let outcome = match fields.get("do") {
        "remove" => {
            let removed = workbench.remove_job(actor, id).await;
            removed.map(|()| Outcome::confirmed_at(&address::within(&visit.layer, "validate"), Done::Deleted))
        }
        "cancel" => workbench
            .cancel_job(actor, id)
            .await
            .map(|_| Outcome::GoTo(app::validating::address(&visit.layer, id))),
        _ => Err(unknown_action()),
    };
    visit.settle(outcome, fields)?;
    show_validation(visit).await
}
