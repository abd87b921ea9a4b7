//! Outside systems. An administrator registers them, and a manager has them called.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::NoContent;
use goldlens_workbench::{
    Job, LayerName, OfferedService, Service, ServiceCall, ServiceSettings, ServiceTrial, TrialText,
};

use super::Reply;
use super::extract::{Body, InLayer, Path};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(list_services, add_service))
        .routes(routes!(change_service, remove_service))
        .routes(routes!(try_service))
        .routes(routes!(list_offered_services))
        .routes(routes!(call_service))
        .routes(routes!(resume_call))
}

/// The services with their settings, but never their credentials. For an administrator.
#[utoipa::path(get, path = "/services", responses((status = 200, body = Vec<Service>)))]
async fn list_services(State(site): State<Site>, Caller(actor): Caller) -> Reply<Json<Vec<Service>>> {
    Ok(Json(site.workbench.services(&actor).await?))
}

/// Registers a service, without calling it. For an administrator.
#[utoipa::path(post, path = "/services", request_body = ServiceSettings, responses((status = 201, body = Service)))]
async fn add_service(
    State(site): State<Site>,
    Caller(actor): Caller,
    Body(settings): Body<ServiceSettings>,
) -> Reply<(StatusCode, Json<Service>)> {
    Ok((StatusCode::CREATED, Json(site.workbench.add_service(&actor, settings).await?)))
}

/// Replaces a service's settings, and stops its running calls. For an administrator.
#[utoipa::path(put, path = "/services/{name}", params(("name" = String, Path)), request_body = ServiceSettings, responses((status = 200, body = Service)))]
async fn change_service(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(name): Path<String>,
    Body(settings): Body<ServiceSettings>,
) -> Reply<Json<Service>> {
    Ok(Json(site.workbench.change_service(&actor, &name, settings).await?))
}

/// Removes a service. Its calls stop, and its runs stay. For an administrator.
#[utoipa::path(delete, path = "/services/{name}", params(("name" = String, Path)), responses((status = 204)))]
async fn remove_service(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(name): Path<String>,
) -> Reply<NoContent> {
    site.workbench.remove_service(&actor, &name).await?;
    Ok(NoContent)
}

/// Sends one sentence, once. A service's failure is a 200 with a `fault`. For an administrator.
#[utoipa::path(post, path = "/services/{name}/try", params(("name" = String, Path)), request_body = TrialText, responses((status = 200, body = ServiceTrial)))]
async fn try_service(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(name): Path<String>,
    Body(sample): Body<TrialText>,
) -> Reply<Json<ServiceTrial>> {
    Ok(Json(site.workbench.try_service(&actor, &name, sample).await?))
}

/// The services that a manager can choose among.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/services", params(LayerName), responses((status = 200, body = Vec<OfferedService>)))]
async fn list_offered_services(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<Json<Vec<OfferedService>>> {
    Ok(Json(site.workbench.offered_services(&actor, &layer).await?))
}

/// Has a service called on the layer's documents, as a job that fills a run. Until that run is whole, the same
/// request again gives the job that is under way, or goes on where one stopped.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/calls", params(LayerName), request_body = ServiceCall, responses((status = 202, body = Job)))]
async fn call_service(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Body(call): Body<ServiceCall>,
) -> Reply<(StatusCode, Json<Job>)> {
    Ok((StatusCode::ACCEPTED, Json(site.workbench.call_service(&actor, &layer, call).await?)))
}

/// Calls again for a run's failed documents, and for those that a stopped call did not reach.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/calls/{run}/resume", params(LayerName, ("run" = String, Path)), responses((status = 202, body = Job)))]
async fn resume_call(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<String>,
) -> Reply<(StatusCode, Json<Job>)> {
    let (layer, run) = path.split();
    Ok((StatusCode::ACCEPTED, Json(site.workbench.resume_call(&actor, &layer, &run).await?)))
}
