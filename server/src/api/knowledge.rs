//! A project's knowledge bases, a layer's linker settings, and the installation's embedding model.

use axum::Json;
use axum::extract::multipart::MultipartRejection;
use axum::extract::{Multipart, State};
use axum::http::StatusCode;
use axum::response::{NoContent, Response};
use goldlens_linker::Settings;
use goldlens_workbench::{EmbeddingModel, Error, Job, LayerName, LocalKnowledgeBase};
use serde::Deserialize;
use utoipa::ToSchema;

use super::Reply;
use super::extract::{Body, Path};
use super::jobs::download;
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site, receive_knowledge_base, upload_limit};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(list_knowledge_bases, add_knowledge_base).layer(upload_limit()))
        .routes(routes!(move_knowledge_base, remove_knowledge_base))
        .routes(routes!(download_knowledge_base))
        .routes(routes!(get_linker_settings, set_linker_settings))
        .routes(routes!(get_embedding_model, set_embedding_model, remove_embedding_model))
}

/// The project's local knowledge bases, in the order in which they are asked.
#[utoipa::path(get, path = "/projects/{project}/knowledge-bases", params(("project" = String, Path)), responses((status = 200, body = Vec<LocalKnowledgeBase>)))]
async fn list_knowledge_bases(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(project): Path<String>,
) -> Reply<Json<Vec<LocalKnowledgeBase>>> {
    Ok(Json(site.workbench.knowledge_bases(&actor, &project).await?))
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes the form")]
struct KnowledgeBaseForm {
    name: String,
    /// Dumps, tables or linked corpora, or one ready base.
    #[schema(value_type = Vec<String>, format = Binary)]
    file: (),
    /// Keep only these, such as `en,el`.
    languages: Option<String>,
    /// Of the names that state none.
    language: Option<String>,
    /// Put before a table's ids that are not links.
    id_prefix: Option<String>,
    encoding: Option<String>,
    /// Leave out records that cannot be read.
    skip_bad: Option<bool>,
}

/// Builds a knowledge base as a job. One of the same name is replaced once the new one is whole.
#[utoipa::path(post, path = "/projects/{project}/knowledge-bases", params(("project" = String, Path)),
    request_body(content = KnowledgeBaseForm, content_type = "multipart/form-data"), responses((status = 202, body = Job)))]
async fn add_knowledge_base(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(project): Path<String>,
    form: Result<Multipart, MultipartRejection>,
) -> Reply<(StatusCode, Json<Job>)> {
    site.workbench.check_can_change_knowledge(&actor, &project).await?;
    let form = form.map_err(|refusal| Error::invalid(refusal.body_text()))?;
    let (spool, new) = receive_knowledge_base(form, &mut Vec::new()).await?;
    Ok((StatusCode::ACCEPTED, Json(site.workbench.start_knowledge_base(&actor, &project, spool, new).await?)))
}

#[derive(Deserialize, ToSchema)]
struct KnowledgeBaseMove {
    /// From 1.
    position: usize,
}

/// Moves a knowledge base in the order. Where several know an entity, the first one's id is offered.
#[utoipa::path(patch, path = "/projects/{project}/knowledge-bases/{name}", params(("project" = String, Path), ("name" = String, Path)),
    request_body = KnowledgeBaseMove, responses((status = 204)))]
async fn move_knowledge_base(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path((project, name)): Path<(String, String)>,
    Body(KnowledgeBaseMove { position }): Body<KnowledgeBaseMove>,
) -> Reply<NoContent> {
    site.workbench.move_knowledge_base(&actor, &project, &name, position).await?;
    Ok(NoContent)
}

/// Removes a knowledge base. The links that were made with it stay.
#[utoipa::path(delete, path = "/projects/{project}/knowledge-bases/{name}", params(("project" = String, Path), ("name" = String, Path)), responses((status = 204)))]
async fn remove_knowledge_base(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path((project, name)): Path<(String, String)>,
) -> Reply<NoContent> {
    site.workbench.remove_knowledge_base(&actor, &project, &name).await?;
    Ok(NoContent)
}

/// A knowledge base's file, as `kb build` writes it.
#[utoipa::path(get, path = "/projects/{project}/knowledge-bases/{name}/file", params(("project" = String, Path), ("name" = String, Path)),
    responses((status = 200, description = "The file")))]
async fn download_knowledge_base(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path((project, name)): Path<(String, String)>,
) -> Reply<Response> {
    Ok(download(site.workbench.knowledge_base_file(&actor, &project, &name).await?))
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes the linker's own type")]
struct LayerLinkerSettings {
    /// The parts that are switched off, such as `acronyms` or `embeddings`.
    #[schema(required = false)]
    off: Vec<String>,
    /// From 0 to 1. A mention whose first candidate scores less is NIL.
    #[schema(required = false)]
    nil_threshold: f64,
}

/// What the layer's picker and linker go without, and its NIL threshold.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/linker-settings", params(LayerName), responses((status = 200, body = LayerLinkerSettings)))]
async fn get_linker_settings(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<Json<Settings>> {
    Ok(Json(site.workbench.linker_settings(&actor, &layer).await?))
}

/// Replaces the layer's linker settings. What is left out has its default.
#[utoipa::path(put, path = "/projects/{project}/layers/{layer}/linker-settings", params(LayerName),
    request_body = LayerLinkerSettings, responses((status = 200, body = LayerLinkerSettings)))]
async fn set_linker_settings(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Body(settings): Body<Settings>,
) -> Reply<Json<Settings>> {
    site.workbench.set_linker_settings(&actor, &layer, settings.clone()).await?;
    Ok(Json(settings))
}

/// The sentence-embedding model and how far this server is with it, or null. For administrators.
#[utoipa::path(get, path = "/embedding-model", responses((status = 200, body = Option<EmbeddingModel>)))]
async fn get_embedding_model(
    State(site): State<Site>,
    Caller(actor): Caller,
) -> Reply<Json<Option<EmbeddingModel>>> {
    Ok(Json(site.workbench.embedding_model(&actor).await?))
}

#[derive(Deserialize, ToSchema)]
struct EmbeddingModelChoice {
    /// A Hugging Face name, or a folder on the server.
    name: String,
}

/// Sets the model for all projects. Each server loads it in the background.
#[utoipa::path(put, path = "/embedding-model", request_body = EmbeddingModelChoice, responses((status = 202, body = Option<EmbeddingModel>)))]
async fn set_embedding_model(
    State(site): State<Site>,
    Caller(actor): Caller,
    Body(EmbeddingModelChoice { name }): Body<EmbeddingModelChoice>,
) -> Reply<(StatusCode, Json<Option<EmbeddingModel>>)> {
    site.workbench.set_embedding_model(&actor, Some(&name)).await?;
    Ok((StatusCode::ACCEPTED, Json(site.workbench.embedding_model(&actor).await?)))
}

/// Goes without a model.
#[utoipa::path(delete, path = "/embedding-model", responses((status = 204)))]
async fn remove_embedding_model(State(site): State<Site>, Caller(actor): Caller) -> Reply<NoContent> {
    site.workbench.set_embedding_model(&actor, None).await?;
    Ok(NoContent)
}
