//! What a model is unsure of, and where it contradicts the gold.

use axum::Json;
use axum::extract::State;
use axum::response::NoContent;
use goldlens_workbench::{
    ContradictionQuery, ContradictionRuling, Contradictions, DoubtStanding, LayerName, WorkOrderChange,
};

use super::Reply;
use super::extract::{Body, InLayer, Path, Query};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(show_work_order, set_work_order))
        .routes(routes!(list_contradictions))
        .routes(routes!(rule_on_contradiction))
}

/// The order in which fresh units go out, and how many of them the model has scored.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/model/order", params(LayerName), responses((status = 200, body = DoubtStanding)))]
async fn show_work_order(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<Json<DoubtStanding>> {
    Ok(Json(site.workbench.doubt_standing(&actor, &layer).await?))
}

/// Puts the least certain units first, or goes back to the random order.
#[utoipa::path(put, path = "/projects/{project}/layers/{layer}/model/order", params(LayerName), request_body = WorkOrderChange, responses((status = 200, body = DoubtStanding)))]
async fn set_work_order(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Body(change): Body<WorkOrderChange>,
) -> Reply<Json<DoubtStanding>> {
    site.workbench.set_work_order(&actor, &layer, change.order).await?;
    Ok(Json(site.workbench.doubt_standing(&actor, &layer).await?))
}

/// Gold that a model confidently contradicts, 20 units a page.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/contradictions", params(LayerName, ContradictionQuery), responses((status = 200, body = Contradictions)))]
async fn list_contradictions(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(query): Query<ContradictionQuery>,
) -> Reply<Json<Contradictions>> {
    Ok(Json(site.workbench.contradictions(&actor, &layer, query).await?))
}

/// Says that the gold is right, or brings the finding back.
#[utoipa::path(put, path = "/projects/{project}/layers/{layer}/contradictions/{id}", params(LayerName, ("id" = String, Path)), request_body = ContradictionRuling, responses((status = 204)))]
async fn rule_on_contradiction(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<String>,
    Body(ruling): Body<ContradictionRuling>,
) -> Reply<NoContent> {
    let (layer, id) = path.split();
    site.workbench.rule_on_contradiction(&actor, &layer, &id, ruling).await?;
    Ok(NoContent)
}
