//! Projects, layers, their people, and their progress.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::NoContent;
use goldlens_model::Schema;
use goldlens_workbench::{
    Batch, Layer, LayerChange, LayerName, Member, MemberChange, NewProject, Progress, Project,
};
use serde::Deserialize;
use utoipa::ToSchema;

use super::Reply;
use super::accounts::PasswordLink;
use super::extract::{Body, InLayer, Path};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{BaseUrl, Caller, Site};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(list_projects, create_project))
        .routes(routes!(get_project))
        .routes(routes!(get_layer, change_layer))
        .routes(routes!(get_schema))
        .routes(routes!(list_members))
        .routes(routes!(set_member))
        .routes(routes!(get_progress))
        .routes(routes!(list_batches))
        .routes(routes!(change_batch))
}

/// The projects and layers that you belong to.
#[utoipa::path(get, path = "/projects", responses((status = 200, body = Vec<Project>)))]
async fn list_projects(State(site): State<Site>, Caller(actor): Caller) -> Reply<Json<Vec<Project>>> {
    Ok(Json(site.workbench.projects(&actor).await?))
}

/// Creates a project. For administrators.
#[utoipa::path(post, path = "/projects", request_body = NewProject, responses((status = 201, body = Project)))]
async fn create_project(
    State(site): State<Site>,
    Caller(actor): Caller,
    Body(new): Body<NewProject>,
) -> Reply<(StatusCode, Json<Project>)> {
    Ok((StatusCode::CREATED, Json(site.workbench.create_project(&actor, new).await?)))
}

/// A project, with the layers that you belong to.
#[utoipa::path(get, path = "/projects/{project}", params(("project" = String, Path)), responses((status = 200, body = Project)))]
async fn get_project(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(project): Path<String>,
) -> Reply<Json<Project>> {
    Ok(Json(site.workbench.project(&actor, &project).await?))
}

/// A layer's settings and schema, and your roles in it.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}", params(LayerName), responses((status = 200, body = Layer)))]
async fn get_layer(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<Json<Layer>> {
    Ok(Json(site.workbench.layer(&actor, &layer).await?))
}

/// Changes a layer's labels, arc labels, tags or settings.
#[utoipa::path(patch, path = "/projects/{project}/layers/{layer}", params(LayerName), request_body = LayerChange, responses((status = 200, body = Layer)))]
async fn change_layer(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Body(change): Body<LayerChange>,
) -> Reply<Json<Layer>> {
    Ok(Json(site.workbench.change_layer(&actor, &layer, change).await?))
}

/// The layer's current schema.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/schema", params(LayerName), responses((status = 200, body = Schema)))]
async fn get_schema(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<Json<Schema>> {
    Ok(Json(site.workbench.layer(&actor, &layer).await?.schema))
}

/// The layer's people, with what each has done.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/members", params(LayerName), responses((status = 200, body = Vec<Member>)))]
async fn list_members(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<Json<Vec<Member>>> {
    Ok(Json(site.workbench.members(&actor, &layer).await?))
}

/// Adds, changes or removes a member. The link is null unless an account was created.
#[utoipa::path(put, path = "/projects/{project}/layers/{layer}/members/{name}", params(LayerName, ("name" = String, Path)), request_body = MemberChange, responses((status = 200, body = PasswordLink)))]
async fn set_member(
    State(site): State<Site>,
    Caller(actor): Caller,
    base: BaseUrl,
    path: InLayer<String>,
    Body(change): Body<MemberChange>,
) -> Reply<Json<PasswordLink>> {
    let (LayerName { project, layer }, name) = path.split();
    let secret = site.workbench.set_member(&actor, &project, Some(&layer), &name, change).await?;
    Ok(Json(PasswordLink::new(&base, secret)))
}

/// Units by stage, work by person, and what is stuck.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/progress", params(LayerName), responses((status = 200, body = Progress)))]
async fn get_progress(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<Json<Progress>> {
    Ok(Json(site.workbench.progress(&actor, &layer).await?))
}

/// The batches, newest first. One that is not released is an import under way.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/batches", params(LayerName), responses((status = 200, body = Vec<Batch>)))]
async fn list_batches(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<Json<Vec<Batch>>> {
    Ok(Json(site.workbench.batches(&actor, &layer).await?))
}

#[derive(Deserialize, ToSchema)]
struct BatchChange {
    /// Higher goes first.
    priority: i32,
}

/// Changes a batch's priority.
#[utoipa::path(patch, path = "/projects/{project}/batches/{batch}", params(("project" = String, Path), ("batch" = i64, Path)), request_body = BatchChange, responses((status = 204)))]
async fn change_batch(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path((project, batch)): Path<(String, i64)>,
    Body(change): Body<BatchChange>,
) -> Reply<NoContent> {
    site.workbench.set_priority(&actor, &project, batch, change.priority).await?;
    Ok(NoContent)
}
