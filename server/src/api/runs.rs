//! Runs: what systems have made of the documents.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::multipart::MultipartRejection;
use axum::extract::{Multipart, State};
use axum::response::{IntoResponse, NoContent, Response};
use goldlens_formats::Format;
use goldlens_workbench::{
    Error, ImportAs, ImportReport, LayerName, Run, RunFailure, RunGranularity, RunReader, RunSuggestions,
    run_name,
};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::Reply;
use super::extract::{Body, InLayer, Path, Query};
use super::transfer::{Chunks, attachment, streamed};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site, Upload, upload_limit};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(list_runs))
        .routes(routes!(show_run, upload_run, delete_run).layer(upload_limit()))
        .routes(routes!(list_run_failures))
        .routes(routes!(download_run))
        .routes(routes!(suggest_run))
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "describes the form, which `Upload` reads as a stream")]
struct RunForm {
    #[schema(value_type = Vec<String>, format = Binary)]
    file: Vec<Vec<u8>>,
    granularity: Option<RunGranularity>,
    from: Option<String>,
    encoding: Option<String>,
    skip_bad: Option<bool>,
    prefix_ids: Option<bool>,
    /// `FROM=TO` entries, split by commas.
    map_labels: Option<String>,
    /// `COLUMN=ROLE` entries, such as `body=text`.
    columns: Option<String>,
}

#[derive(Deserialize, ToSchema)]
struct RunSuggesting {
    /// From the run's labels to the layer's. An empty one leaves a label out.
    #[serde(default)]
    map_labels: BTreeMap<String, String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct FailurePage {
    /// The `number` of the last on the page before.
    after: Option<i64>,
}

/// The layer's runs, by name. One that is under way follows the one that it is going to replace.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/runs", params(LayerName), responses((status = 200, body = Vec<Run>)))]
async fn list_runs(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<Json<Vec<Run>>> {
    Ok(Json(site.workbench.runs(&actor, &layer).await?))
}

/// One run.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/runs/{name}", params(LayerName, ("name" = String, Path)), responses((status = 200, body = Run)))]
async fn show_run(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<String>,
) -> Reply<Json<Run>> {
    let (layer, name) = path.split();
    Ok(Json(site.workbench.run(&actor, &layer, &name).await?))
}

/// Imports a system's output under this name, whole or not at all, in place of any earlier run of the name.
#[utoipa::path(put, path = "/projects/{project}/layers/{layer}/runs/{name}", params(LayerName, ("name" = String, Path)),
    request_body(content = RunForm, content_type = "multipart/form-data"), responses((status = 200, body = ImportReport)))]
async fn upload_run(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<String>,
    form: Result<Multipart, MultipartRejection>,
) -> Reply<Json<ImportReport>> {
    let (layer, name) = path.split();
    site.workbench.check_can_change_runs(&actor, &layer).await?;
    run_name(&name)?;
    let mut upload = Upload::receive(form.map_err(|refusal| Error::invalid(refusal.body_text()))?).await?;
    let options = &mut upload.options;
    (options.kind, options.run, options.layer) = (ImportAs::Run, Some(name), Some(layer.layer));
    Ok(Json(upload.import(&site.workbench, &actor, &layer.project).await?))
}

/// Deletes a run, also one that is under way. Suggestions that came from it stay.
#[utoipa::path(delete, path = "/projects/{project}/layers/{layer}/runs/{name}", params(LayerName, ("name" = String, Path)), responses((status = 204)))]
async fn delete_run(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<String>,
) -> Reply<NoContent> {
    let (layer, name) = path.split();
    site.workbench.delete_run(&actor, &layer, &name).await?;
    Ok(NoContent)
}

/// The documents that a run failed on, each with its reason, a hundred at a time.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/runs/{name}/failures", params(LayerName, ("name" = String, Path), FailurePage), responses((status = 200, body = Vec<RunFailure>)))]
async fn list_run_failures(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<String>,
    Query(FailurePage { after }): Query<FailurePage>,
) -> Reply<Json<Vec<RunFailure>>> {
    let (layer, name) = path.split();
    Ok(Json(site.workbench.run_failures(&actor, &layer, &name, after).await?))
}

/// The documents that a run answered, as JSONL with the project's texts.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/runs/{name}/download", params(LayerName, ("name" = String, Path)), responses((status = 200, content_type = "application/x-ndjson")))]
async fn download_run(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<String>,
) -> Reply<Response> {
    let (layer, name) = path.split();
    let reader = site.workbench.read_run(&actor, &layer, &name).await?;
    let file = format!("{}-{}-{name}.jsonl", layer.project, layer.layer);
    Ok((attachment(&file, Format::Jsonl.media_type()), streamed(reader)).into_response())
}

impl Chunks for RunReader {
    async fn next_chunk(&mut self) -> Result<Option<Vec<u8>>, Error> {
        self.next_lines().await
    }
}

/// Offers a run to annotators, in place of earlier suggestions in the units that it answered. Send `{}` to read
/// each label as itself, or as the one that it most likely means.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/runs/{name}/suggest", params(LayerName, ("name" = String, Path)), request_body = RunSuggesting, responses((status = 200, body = RunSuggestions)))]
async fn suggest_run(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<String>,
    Body(RunSuggesting { map_labels }): Body<RunSuggesting>,
) -> Reply<Json<RunSuggestions>> {
    let (layer, name) = path.split();
    Ok(Json(site.workbench.suggest_run(&actor, &layer, &name, map_labels).await?))
}
