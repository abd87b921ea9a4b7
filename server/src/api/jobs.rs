//! Jobs. Each is seen only by the person who made it.

mod imports;

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_LENGTH;
use axum::response::{IntoResponse, Response};
use goldlens_formats::{Format, findings_csv};
use goldlens_workbench::{Error, ExportOptions, Job, JobFile, JobState};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::Reply;
use super::extract::{Body, Path, Query};
use super::transfer::attachment;
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site};

pub fn routes() -> ApiRouter {
    imports::routes()
        .routes(routes!(list_jobs))
        .routes(routes!(start_export))
        .routes(routes!(get_job, remove_job))
        .routes(routes!(cancel_job))
        .routes(routes!(get_job_result))
        .routes(routes!(get_job_findings))
}

/// The caller's jobs, newest first, with empty `details`.
#[utoipa::path(get, path = "/projects/{project}/jobs", params(("project" = String, Path)), responses((status = 200, body = Vec<Job>)))]
async fn list_jobs(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(project): Path<String>,
) -> Reply<Json<Vec<Job>>> {
    Ok(Json(site.workbench.jobs(&actor, &project).await?))
}

#[derive(Deserialize, ToSchema)]
struct ExportRequest {
    /// By default, `jsonl`.
    #[serde(alias = "to")]
    #[schema(value_type = Option<String>)]
    format: Option<Format>,
    /// `min`, `max`, `omax`, or one of the layer's own. Without one, the gold as it was decided.
    lens: Option<String>,
    layer: Option<String>,
    set: Option<String>,
    release: Option<String>,
    /// Leave out the decompositions that no judge has accepted.
    #[serde(default)]
    verified_only: bool,
    /// In a zip archive. CSV and TSV then come as two tables.
    #[serde(default)]
    zipped: bool,
}

/// Exports as a job. Its result says what the format has lost.
#[utoipa::path(post, path = "/projects/{project}/jobs/export", params(("project" = String, Path)),
    request_body = ExportRequest, responses((status = 202, body = Job)))]
async fn start_export(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(project): Path<String>,
    Body(request): Body<ExportRequest>,
) -> Reply<(StatusCode, Json<Job>)> {
    let ExportRequest { format, lens, layer, set, release, verified_only, zipped } = request;
    let plain = ExportOptions::new(format.unwrap_or(Format::Jsonl), None).through(lens);
    let options = ExportOptions { layer, set, release, verified_only, zipped, ..plain };
    Ok((StatusCode::ACCEPTED, Json(site.workbench.start_export(&actor, &project, options).await?)))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Patience {
    /// Wait this many seconds, up to 60, for the job to end.
    wait: Option<u64>,
}

/// A job's state, progress and result.
#[utoipa::path(get, path = "/jobs/{id}", params(("id" = i64, Path), Patience), responses((status = 200, body = Job)))]
async fn get_job(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(id): Path<i64>,
    Query(Patience { wait }): Query<Patience>,
) -> Reply<Json<Job>> {
    Ok(Json(site.workbench.await_job(&actor, id, Duration::from_secs(wait.unwrap_or(0))).await?))
}

/// Removes a job that is not under way, and its files. What it imported stays.
#[utoipa::path(delete, path = "/jobs/{id}", params(("id" = i64, Path)), responses((status = 204, description = "Removed")))]
async fn remove_job(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(id): Path<i64>,
) -> Reply<StatusCode> {
    site.workbench.remove_job(&actor, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Asks a job to stop. One that finishes first ends as `done`.
#[utoipa::path(post, path = "/jobs/{id}/cancel", params(("id" = i64, Path)), responses((status = 200, body = Job)))]
async fn cancel_job(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(id): Path<i64>,
) -> Reply<Json<Job>> {
    Ok(Json(site.workbench.cancel_job(&actor, id).await?))
}

/// A finished export's file.
#[utoipa::path(get, path = "/jobs/{id}/result", params(("id" = i64, Path)), responses((status = 200, description = "The file")))]
async fn get_job_result(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(id): Path<i64>,
) -> Reply<Response> {
    Ok(download(site.workbench.job_result(&actor, id).await?))
}

/// What an import set aside, mended or noted; before it is started, what its preview finds.
#[utoipa::path(get, path = "/jobs/{id}/findings", params(("id" = i64, Path)), responses((status = 200, description = "CSV")))]
async fn get_job_findings(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(id): Path<i64>,
) -> Reply<Response> {
    if site.workbench.job(&actor, id).await?.state != JobState::Uploaded {
        return Ok(download(site.workbench.job_findings(&actor, id).await?));
    }
    let findings = site.workbench.preview_upload(&actor, id, None).await?.preview.report.findings;
    Ok((attachment("findings.csv", Format::Csv.media_type()), findings_csv(&findings)).into_response())
}

pub(super) fn download(file: JobFile) -> Response {
    let headers = (attachment(&file.name, &file.media_type), [(CONTENT_LENGTH, file.left)]);
    let chunks = futures_util::stream::try_unfold(file, async |mut file| {
        Ok::<_, Error>(file.next_chunk().await?.map(|chunk| (chunk, file)))
    });
    (headers, axum::body::Body::from_stream(chunks)).into_response()
}
