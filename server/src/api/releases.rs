//! Releases, and the lenses that managers define.

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, State};
use axum::response::{IntoResponse, NoContent, Response};
use goldlens_formats::Format;
use goldlens_workbench::{
    CustomLens, CustomLensPreview, CustomLensRule, Error, LINK_TABLE_BYTES, LayerName, NewRelease, Release,
    ReleaseChanges,
};
use serde::Deserialize;
use utoipa::IntoParams;

use super::Reply;
use super::extract::{Body, InLayer, Path, Query};
use super::transfer::{attachment, streamed};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Failure, Site};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(list_releases, create_release))
        .routes(routes!(get_release, delete_release))
        .routes(routes!(download_release))
        .routes(routes!(get_release_changes))
        .routes(routes!(list_custom_lenses))
        .routes(routes!(save_custom_lens, delete_custom_lens))
        .routes(routes!(preview_custom_lens))
        .routes(routes!(upload_link_table).layer(DefaultBodyLimit::max(LINK_TABLE_BYTES)))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct WhichRelease {
    project: String,
    release: String,
}

/// The project's releases, newest first.
#[utoipa::path(get, path = "/projects/{project}/releases", params(("project" = String, Path)), responses((status = 200, body = Vec<Release>)))]
async fn list_releases(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(project): Path<String>,
) -> Reply<Json<Vec<Release>>> {
    Ok(Json(site.workbench.releases(&actor, &project).await?))
}

/// Freezes the gold under a name. It runs to its end even if the caller goes away.
#[utoipa::path(post, path = "/projects/{project}/releases", params(("project" = String, Path)), request_body = NewRelease, responses((status = 200, body = Release)))]
async fn create_release(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(project): Path<String>,
    Body(new): Body<NewRelease>,
) -> Reply<Json<Release>> {
    let freezing =
        tokio::spawn(async move { site.workbench.create_release(&actor, &project, new, |_, _| {}).await });
    Ok(Json(freezing.await.map_err(|error| Error::Storage(error.to_string()))??))
}

/// One release, with any purge that has altered it.
#[utoipa::path(get, path = "/projects/{project}/releases/{release}", params(WhichRelease), responses((status = 200, body = Release)))]
async fn get_release(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(which): Path<WhichRelease>,
) -> Reply<Json<Release>> {
    Ok(Json(site.workbench.release_named(&actor, &which.project, &which.release).await?))
}

/// Deletes a release for good. The gold stays.
#[utoipa::path(delete, path = "/projects/{project}/releases/{release}", params(WhichRelease), responses((status = 204)))]
async fn delete_release(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(which): Path<WhichRelease>,
) -> Reply<NoContent> {
    site.workbench.delete_release(&actor, &which.project, &which.release).await?;
    Ok(NoContent)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct WhichFormats {
    /// With commas between. By default, those that were chosen for the release.
    formats: Option<String>,
}

/// Streams a zip archive of every lens, with checksums, the guideline and a data card.
#[utoipa::path(get, path = "/projects/{project}/releases/{release}/download", params(WhichRelease, WhichFormats), responses((status = 200, description = "The archive")))]
async fn download_release(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(which): Path<WhichRelease>,
    Query(query): Query<WhichFormats>,
) -> Reply<Response> {
    let names = query.formats.unwrap_or_default();
    let formats: Result<Vec<Format>, String> =
        names.split(',').filter(|name| !name.is_empty()).map(str::parse).collect();
    let formats = formats.map_err(Error::invalid)?;
    let download = site.workbench.download_release(&actor, &which.project, &which.release, &formats).await?;
    Ok((attachment(&download.file_name, "application/zip"), streamed(download)).into_response())
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct UpTo {
    /// Another release. By default, the gold as it is now.
    to: Option<String>,
}

/// What has changed since this release.
#[utoipa::path(get, path = "/projects/{project}/releases/{release}/changes", params(WhichRelease, UpTo), responses((status = 200, body = ReleaseChanges)))]
async fn get_release_changes(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(which): Path<WhichRelease>,
    Query(query): Query<UpTo>,
) -> Reply<Json<ReleaseChanges>> {
    let to = query.to.filter(|to| !to.is_empty());
    Ok(Json(site.workbench.release_changes(&actor, &which.project, &which.release, to.as_deref()).await?))
}

/// The lenses that the layer's managers have defined.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/custom-lenses", params(LayerName), responses((status = 200, body = Vec<CustomLens>)))]
async fn list_custom_lenses(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<Json<Vec<CustomLens>>> {
    Ok(Json(site.workbench.custom_lenses(&actor, &layer).await?))
}

/// Makes a lens, or replaces its rule.
#[utoipa::path(put, path = "/projects/{project}/layers/{layer}/custom-lenses/{name}", params(LayerName, ("name" = String, Path)), request_body = CustomLensRule, responses((status = 200, body = CustomLens)))]
async fn save_custom_lens(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<String>,
    Body(rule): Body<CustomLensRule>,
) -> Reply<Json<CustomLens>> {
    let (layer, name) = path.split();
    Ok(Json(site.workbench.save_custom_lens(&actor, &layer, &name, &rule, None).await?))
}

/// Deletes a lens. Releases keep their own copies.
#[utoipa::path(delete, path = "/projects/{project}/layers/{layer}/custom-lenses/{name}", params(LayerName, ("name" = String, Path)), responses((status = 204)))]
async fn delete_custom_lens(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<String>,
) -> Reply<NoContent> {
    let (layer, name) = path.split();
    site.workbench.delete_custom_lens(&actor, &layer, &name).await?;
    Ok(NoContent)
}

/// Tries a rule on the first gold documents, and saves nothing.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/custom-lenses/{name}/preview", params(LayerName, ("name" = String, Path)), request_body = CustomLensRule, responses((status = 200, body = CustomLensPreview)))]
async fn preview_custom_lens(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<String>,
    Body(rule): Body<CustomLensRule>,
) -> Reply<Json<CustomLensPreview>> {
    let (layer, name) = path.split();
    Ok(Json(site.workbench.preview_custom_lens(&actor, &layer, &name, &rule).await?))
}

/// Gives a lens a table to map links through: in each row a link, and the one that takes its place.
#[utoipa::path(put, path = "/projects/{project}/layers/{layer}/custom-lenses/{name}/table", params(LayerName, ("name" = String, Path)), request_body(content = String, content_type = "text/csv"), responses((status = 200, body = CustomLens)))]
async fn upload_link_table(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<String>,
    table: Result<Bytes, BytesRejection>,
) -> Reply<Json<CustomLens>> {
    let (layer, name) = path.split();
    let table = table.map_err(|refusal| Failure::unreadable(refusal.status(), refusal.body_text()))?;
    let lens = site.workbench.custom_lens(&actor, &layer, &name).await?;
    Ok(Json(site.workbench.save_custom_lens(&actor, &layer, &name, &lens.rule, Some(table.to_vec())).await?))
}
