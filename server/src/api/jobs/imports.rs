//! Importing: at once, as a job, or after a preview.

use axum::Json;
use axum::extract::multipart::MultipartRejection;
use axum::extract::{Multipart, State};
use axum::http::header::{CONTENT_LENGTH, TRANSFER_ENCODING};
use axum::http::{HeaderMap, StatusCode};
use goldlens_workbench::{
    Actor, Error, ImportAs, ImportOptions, ImportReport, Job, RunGranularity, UploadPreview,
};
use utoipa::ToSchema;

use crate::api::Reply;
use crate::api::extract::Path;
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site, Upload, upload_limit};

type Form = Result<Multipart, MultipartRejection>;

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(import_files).layer(upload_limit()))
        .routes(routes!(start_import).layer(upload_limit()))
        .routes(routes!(upload_files).layer(upload_limit()))
        .routes(routes!(preview_upload))
        .routes(routes!(start_upload))
}

/// The options are those of `goldlens import`.
#[derive(ToSchema)]
#[expect(dead_code, reason = "describes the form, which `Upload` reads as a stream")]
struct ImportForm {
    #[schema(value_type = Vec<String>, format = Binary)]
    file: Vec<Vec<u8>>,
    r#as: Option<ImportAs>,
    /// The name of the run, for `as=run`. `as=run:NAME` says the same.
    run: Option<String>,
    granularity: Option<RunGranularity>,
    layer: Option<String>,
    from: Option<String>,
    encoding: Option<String>,
    language: Option<String>,
    partition: Option<String>,
    skip_bad: Option<bool>,
    prefix_ids: Option<bool>,
    /// `FROM=TO` entries, split by commas.
    map_labels: Option<String>,
    add_labels: Option<bool>,
    /// `COLUMN=ROLE` entries, such as `body=text`.
    columns: Option<String>,
    /// `NAME=MEMBER` entries, for `as=versions`.
    map_annotators: Option<String>,
    batch: Option<String>,
    priority: Option<i32>,
    annotators: Option<u32>,
    pilot: Option<bool>,
}

/// Imports files as one batch, whole or not at all.
#[utoipa::path(post, path = "/projects/{project}/import", params(("project" = String, Path)),
    request_body(content = ImportForm, content_type = "multipart/form-data"), responses((status = 200, body = ImportReport)))]
async fn import_files(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(project): Path<String>,
    form: Form,
) -> Reply<Json<ImportReport>> {
    Ok(Json(receive(&site, &actor, &project, form).await?.import(&site.workbench, &actor, &project).await?))
}

/// The same import, as a job.
#[utoipa::path(post, path = "/projects/{project}/jobs/import", params(("project" = String, Path)),
    request_body(content = ImportForm, content_type = "multipart/form-data"), responses((status = 202, body = Job)))]
async fn start_import(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(project): Path<String>,
    form: Form,
) -> Reply<(StatusCode, Json<Job>)> {
    let Upload { options, spool } = receive(&site, &actor, &project, form).await?;
    let job = site.workbench.upload(&actor, &project, spool, options).await?;
    Ok((StatusCode::ACCEPTED, Json(site.workbench.start_upload(&actor, job.id, None).await?)))
}

/// Keeps the files as a job that has yet to be started, and says what it would import.
#[utoipa::path(post, path = "/projects/{project}/jobs/preview", params(("project" = String, Path)),
    request_body(content = ImportForm, content_type = "multipart/form-data"), responses((status = 201, body = UploadPreview)))]
async fn upload_files(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(project): Path<String>,
    form: Form,
) -> Reply<(StatusCode, Json<UploadPreview>)> {
    let Upload { options, spool } = receive(&site, &actor, &project, form).await?;
    let job = site.workbench.upload(&actor, &project, spool, options).await?;
    Ok((StatusCode::CREATED, Json(site.workbench.preview_upload(&actor, job.id, None).await?)))
}

/// Previews an upload again. A form, without files, replaces all its options.
#[utoipa::path(post, path = "/jobs/{id}/preview", params(("id" = i64, Path)),
    request_body(content = Option<ImportForm>, content_type = "multipart/form-data"), responses((status = 200, body = UploadPreview)))]
async fn preview_upload(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(id): Path<i64>,
    headers: HeaderMap,
    form: Form,
) -> Reply<Json<UploadPreview>> {
    let options = new_options(&headers, form).await?;
    let preview = site.workbench.preview_upload(&actor, id, options.clone()).await?;
    let Some(options) = options else { return Ok(Json(preview)) };
    site.workbench.revise_upload(&actor, id, options).await?;
    Ok(Json(UploadPreview { job: site.workbench.job(&actor, id).await?, ..preview }))
}

/// Starts an upload, or one that failed or was cancelled. A form, without files, replaces all its options.
#[utoipa::path(post, path = "/jobs/{id}/start", params(("id" = i64, Path)),
    request_body(content = Option<ImportForm>, content_type = "multipart/form-data"), responses((status = 202, body = Job)))]
async fn start_upload(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(id): Path<i64>,
    headers: HeaderMap,
    form: Form,
) -> Reply<(StatusCode, Json<Job>)> {
    let options = new_options(&headers, form).await?;
    Ok((StatusCode::ACCEPTED, Json(site.workbench.start_upload(&actor, id, options).await?)))
}

async fn receive(site: &Site, actor: &Actor, project: &str, form: Form) -> Reply<Upload> {
    site.workbench.check_can_import(actor, project).await?;
    let form = form
        .map_err(|_| Error::invalid("Send the files as multipart/form-data, as curl -F file=@NAME does."))?;
    Upload::receive(form).await
}

/// A body of any other type is refused, since the options in it would be lost.
async fn new_options(headers: &HeaderMap, form: Form) -> Reply<Option<ImportOptions>> {
    let has_length = headers.get(CONTENT_LENGTH).is_some_and(|length| length != "0");
    if !has_length && !headers.contains_key(TRANSFER_ENCODING) {
        return Ok(None);
    }
    let form = form.map_err(|_| {
        Error::invalid("Send options as multipart/form-data, as curl -F as=gold does, or no body.")
    })?;
    let Upload { options, spool } = Upload::receive(form).await?;
    match spool.import_files().is_empty() {
        true => Ok(Some(options)),
        false => Err(Error::invalid("The job has its files. For others, make a new one.").into()),
    }
}
