//! Verifying the decompositions that the lenses are made from.

use axum::Json;
use axum::extract::State;
use axum::response::NoContent;
use goldlens_model::Offset;
use goldlens_workbench::{LayerName, LensQueue, Proposal, ProposalStatus, Ruling};
use serde::Deserialize;
use utoipa::IntoParams;

use super::Reply;
use super::extract::{Body, InLayer, Path, Query};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(list_proposals))
        .routes(routes!(get_proposal, rule_on_proposal))
        .routes(routes!(list_unit_proposals))
        .routes(routes!(rule_on_occurrence))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct QueuePage {
    /// `pending` by default.
    status: Option<ProposalStatus>,
    /// From 0.
    page: Option<u32>,
}

/// The queue of proposed decompositions.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/proposals", params(LayerName, QueuePage), responses((status = 200, body = LensQueue)))]
async fn list_proposals(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(query): Query<QueuePage>,
) -> Reply<Json<LensQueue>> {
    Ok(Json(
        site.workbench
            .lens_queue(&actor, &layer, query.status.unwrap_or_default(), query.page.unwrap_or(0))
            .await?,
    ))
}

/// One distinct mention, with its decomposition and where it occurs.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/proposals/{id}", params(LayerName, ("id" = String, Path)), responses((status = 200, body = Proposal)))]
async fn get_proposal(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<String>,
) -> Reply<Json<Proposal>> {
    let (layer, id) = path.split();
    Ok(Json(site.workbench.proposal(&actor, &layer, &id).await?))
}

/// Rules on a distinct mention, wherever it occurs.
#[utoipa::path(put, path = "/projects/{project}/layers/{layer}/proposals/{id}", params(LayerName, ("id" = String, Path)), request_body = Ruling, responses((status = 204)))]
async fn rule_on_proposal(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<String>,
    Body(ruling): Body<Ruling>,
) -> Reply<NoContent> {
    let (layer, id) = path.split();
    site.workbench.rule(&actor, &layer, &id, ruling).await?;
    Ok(NoContent)
}

/// The distinct mentions of a gold unit, including those for which nothing was proposed.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/units/{unit}/mentions", params(LayerName, ("unit" = i64, Path)), responses((status = 200, body = Vec<Proposal>)))]
async fn list_unit_proposals(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<i64>,
) -> Reply<Json<Vec<Proposal>>> {
    let (layer, unit) = path.split();
    Ok(Json(site.workbench.unit_proposals(&actor, &layer, unit).await?))
}

/// Rules on one occurrence alone: the mention at `start`, counted from the start of the unit.
#[utoipa::path(put, path = "/projects/{project}/layers/{layer}/units/{unit}/mentions/{start}",
    params(LayerName, ("unit" = i64, Path), ("start" = i32, Path)), request_body = Ruling, responses((status = 204)))]
async fn rule_on_occurrence(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path((project, layer, unit, start)): Path<(String, String, i64, i32)>,
    Body(ruling): Body<Ruling>,
) -> Reply<NoContent> {
    site.workbench.rule_once(&actor, &LayerName { project, layer }, unit, Offset(start), ruling).await?;
    Ok(NoContent)
}
