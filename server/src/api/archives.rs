//! Projects as files, for administrators.

use axum::Json;
use axum::extract::multipart::MultipartRejection;
use axum::extract::{Multipart, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use goldlens_workbench::{BackupStream, Error, OpenedProject};
use utoipa::ToSchema;

use super::Reply;
use super::extract::Path;
use super::transfer::{Chunks, attachment, streamed};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site, open_archive, upload_limit};

pub fn routes() -> ApiRouter {
    ApiRouter::new().routes(routes!(archive_project)).routes(routes!(open_project).layer(upload_limit()))
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "describes the form, which is read as a stream")]
struct ArchiveForm {
    #[schema(value_type = String, format = Binary)]
    file: Vec<u8>,
    /// By default, the name that the project had.
    name: Option<String>,
    /// Takes each person to be the account of the same name here, which gets their work and their roles.
    match_names: Option<bool>,
}

/// Streams a project with all its work. Not for an administrator who annotates in it.
#[utoipa::path(get, path = "/projects/{project}/archive", params(("project" = String, Path)),
    responses((status = 200, description = "The archive", content_type = "application/octet-stream")))]
async fn archive_project(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(project): Path<String>,
) -> Reply<Response> {
    let archive = site.workbench.archive_project(&actor, &project).await?;
    let file = attachment(&format!("{project}.goldlens"), "application/octet-stream");
    Ok((file, streamed(archive)).into_response())
}

/// Adds the project in an archive, whole or not at all.
#[utoipa::path(post, path = "/archives", request_body(content = ArchiveForm, content_type = "multipart/form-data"),
    responses((status = 201, body = OpenedProject)))]
async fn open_project(
    State(site): State<Site>,
    Caller(actor): Caller,
    form: Result<Multipart, MultipartRejection>,
) -> Reply<(StatusCode, Json<OpenedProject>)> {
    site.workbench.check_can_open_project(&actor)?;
    let form = form.map_err(|refusal| Error::invalid(refusal.body_text()))?;
    Ok((StatusCode::CREATED, Json(open_archive((&site.workbench, &actor), form, &mut Vec::new()).await?)))
}

impl Chunks for BackupStream {
    async fn next_chunk(&mut self) -> Result<Option<Vec<u8>>, Error> {
        BackupStream::next_chunk(self).await
    }
}
