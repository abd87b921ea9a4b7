//! Knowledge bases on other machines. An administrator enables them, and a manager switches them on.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::NoContent;
use goldlens_workbench::{
    LayerName, RemoteBase, RemoteBaseSettings, RemoteBaseUse, RemoteTrial, RemoteTrialQuery,
};

use super::Reply;
use super::extract::{Body, Path};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(list_remote_bases, add_remote_base))
        .routes(routes!(change_remote_base, remove_remote_base))
        .routes(routes!(try_remote_base))
        .routes(routes!(list_remote_base_uses))
        .routes(routes!(switch_remote_base_on, switch_remote_base_off))
}

/// The remote bases with their settings, but never their credentials. For an administrator.
#[utoipa::path(get, path = "/remote-bases", responses((status = 200, body = Vec<RemoteBase>)))]
async fn list_remote_bases(State(site): State<Site>, Caller(actor): Caller) -> Reply<Json<Vec<RemoteBase>>> {
    Ok(Json(site.workbench.remote_bases(&actor).await?))
}

/// Enables a remote base, without calling it. For an administrator.
#[utoipa::path(post, path = "/remote-bases", request_body = RemoteBaseSettings, responses((status = 201, body = RemoteBase)))]
async fn add_remote_base(
    State(site): State<Site>,
    Caller(actor): Caller,
    Body(settings): Body<RemoteBaseSettings>,
) -> Reply<(StatusCode, Json<RemoteBase>)> {
    Ok((StatusCode::CREATED, Json(site.workbench.add_remote_base(&actor, settings).await?)))
}

/// Replaces a remote base's settings, and forgets its cached answers. For an administrator.
#[utoipa::path(put, path = "/remote-bases/{name}", params(("name" = String, Path)), request_body = RemoteBaseSettings, responses((status = 200, body = RemoteBase)))]
async fn change_remote_base(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(name): Path<String>,
    Body(settings): Body<RemoteBaseSettings>,
) -> Reply<Json<RemoteBase>> {
    Ok(Json(site.workbench.change_remote_base(&actor, &name, settings).await?))
}

/// Removes a remote base from every project. Links that came from it stay. For an administrator.
#[utoipa::path(delete, path = "/remote-bases/{name}", params(("name" = String, Path)), responses((status = 204)))]
async fn remove_remote_base(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(name): Path<String>,
) -> Reply<NoContent> {
    site.workbench.remove_remote_base(&actor, &name).await?;
    Ok(NoContent)
}

/// Searches for one name, past the cache. A base's failure is a 200 with a `fault`. For an administrator.
#[utoipa::path(post, path = "/remote-bases/{name}/try", params(("name" = String, Path)), request_body = RemoteTrialQuery, responses((status = 200, body = RemoteTrial)))]
async fn try_remote_base(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(name): Path<String>,
    Body(query): Body<RemoteTrialQuery>,
) -> Reply<Json<RemoteTrial>> {
    Ok(Json(site.workbench.try_remote_base(&actor, &name, query).await?))
}

/// The remote bases that are enabled, and whether the project uses each. For a judge or a manager.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/remote-bases", params(LayerName), responses((status = 200, body = Vec<RemoteBaseUse>)))]
async fn list_remote_base_uses(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<Json<Vec<RemoteBaseUse>>> {
    Ok(Json(site.workbench.remote_bases_of(&actor, &layer).await?))
}

/// Lets the project's mentions, searches and ids be sent to a remote base. For a manager of all its layers.
#[utoipa::path(put, path = "/projects/{project}/remote-bases/{name}", params(("project" = String, Path), ("name" = String, Path)), responses((status = 204)))]
async fn switch_remote_base_on(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path((project, name)): Path<(String, String)>,
) -> Reply<NoContent> {
    site.workbench.use_remote_base(&actor, &project, &name, true).await?;
    Ok(NoContent)
}

/// Stops the project from asking a remote base. For a manager of all its layers.
#[utoipa::path(delete, path = "/projects/{project}/remote-bases/{name}", params(("project" = String, Path), ("name" = String, Path)), responses((status = 204)))]
async fn switch_remote_base_off(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path((project, name)): Path<(String, String)>,
) -> Reply<NoContent> {
    site.workbench.use_remote_base(&actor, &project, &name, false).await?;
    Ok(NoContent)
}
