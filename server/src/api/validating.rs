//! Validating a delivered corpus against a project's gold.

use axum::Json;
use axum::extract::{Multipart, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use goldlens_metrics::validation::Report;
use goldlens_workbench::{Error, Job, ValidationOptions};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::Reply;
use super::extract::{Path, Query};
use super::jobs::download;
use super::transfer::attachment;
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site, receive_delivery, upload_limit};

pub fn routes() -> ApiRouter {
    ApiRouter::new().routes(routes!(start_validation).layer(upload_limit())).routes(routes!(get_report))
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes the form")]
struct DeliveryForm {
    /// The delivered files.
    #[schema(value_type = Vec<String>, format = Binary)]
    file: (),
    /// A system's annotations of the same texts. Without any, a model learns from the gold and makes them.
    #[schema(value_type = Option<Vec<String>>, format = Binary)]
    silver: (),
    /// The raw texts that the supplier was given.
    #[schema(value_type = Option<Vec<String>>, format = Binary)]
    texts: (),
    #[serde(flatten)]
    options: ValidationOptions,
}

/// Validates a delivery as a job, against the gold of the layers that the caller manages.
#[utoipa::path(post, path = "/projects/{project}/jobs/validation", params(("project" = String, Path)),
    request_body(content = DeliveryForm, content_type = "multipart/form-data"), responses((status = 202, body = Job)))]
async fn start_validation(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(project): Path<String>,
    form: Multipart,
) -> Reply<(StatusCode, Json<Job>)> {
    site.workbench.check_can_validate(&actor, &project).await?;
    let (spool, options) = receive_delivery(form, &mut Vec::new()).await?;
    Ok((StatusCode::ACCEPTED, Json(site.workbench.start_validation(&actor, &project, spool, options).await?)))
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum ReportFormat {
    #[default]
    Json,
    Html,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct ReportQuery {
    /// `html` is the one file for the supplier.
    #[param(inline)]
    format: Option<ReportFormat>,
}

/// A finished validation's report. Whoever fetches it has seen the gold.
#[utoipa::path(get, path = "/jobs/{id}/report", params(("id" = i64, Path), ReportQuery), responses((status = 200, body = Report)))]
async fn get_report(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(id): Path<i64>,
    Query(ReportQuery { format }): Query<ReportQuery>,
) -> Reply<Response> {
    if let ReportFormat::Json = format.unwrap_or_default() {
        return Ok(download(site.workbench.validation_file(&actor, id).await?));
    }
    let report = site.workbench.validation_report(&actor, id).await?;
    let drawing = tokio::task::spawn_blocking(move || goldlens_app::validating::report_file(&report));
    let page = drawing.await.map_err(|error| Error::Storage(error.to_string()))?;
    Ok((attachment(&format!("validation-{id}.html"), "text/html; charset=utf-8"), page).into_response())
}
