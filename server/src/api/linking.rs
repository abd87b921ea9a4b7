//! Candidates for a mention.

use axum::Json;
use axum::extract::State;
use goldlens_model::{LinkOffers, LinkQuery};
use goldlens_workbench::{EntityQuery, LayerName};

use super::Reply;
use super::extract::{Body, Path, Query};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site};

pub fn routes() -> ApiRouter {
    ApiRouter::new().routes(routes!(list_candidates)).routes(routes!(find_entities))
}

/// The entities and NIL clusters that some words of one's own task may stand for, the likeliest first.
#[utoipa::path(post, path = "/tasks/{id}/candidates", params(("id" = i64, Path)), request_body = LinkQuery, responses((status = 200, body = LinkOffers)))]
async fn list_candidates(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(id): Path<i64>,
    Body(query): Body<LinkQuery>,
) -> Reply<Json<LinkOffers>> {
    Ok(Json(site.workbench.link_offers(&actor, id, query).await?))
}

/// Looks up a name or an id in the layer's gold and the project's knowledge bases.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/entities", params(LayerName, EntityQuery), responses((status = 200, body = LinkOffers)))]
async fn find_entities(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(query): Query<EntityQuery>,
) -> Reply<Json<LinkOffers>> {
    Ok(Json(site.workbench.find_entities(&actor, &layer, query).await?))
}
