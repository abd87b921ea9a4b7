//! The inbox of judges and managers, and how units were decided.

use axum::Json;
use axum::extract::State;
use goldlens_workbench::{Inbox, InboxKind, LayerName, OutcomeFilter, Outcomes, PilotBatch, PilotRulings};
use serde::Deserialize;
use utoipa::IntoParams;

use super::Reply;
use super::extract::{InLayer, Path, Query};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(get_inbox))
        .routes(routes!(list_outcomes))
        .routes(routes!(list_pilots))
        .routes(routes!(get_pilot_rulings))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Narrowing {
    /// Only items of this kind.
    #[param(inline)]
    kind: Option<InboxKind>,
}

/// What waits for a judge or a manager.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/inbox", params(LayerName, Narrowing), responses((status = 200, body = Inbox)))]
async fn get_inbox(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(only): Query<Narrowing>,
) -> Reply<Json<Inbox>> {
    Ok(Json(site.workbench.inbox(&actor, &layer, only.kind).await?))
}

/// Your history, with each gold unit beside your version. You cannot annotate those units if they are reopened.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/history/outcomes", params(LayerName, OutcomeFilter), responses((status = 200, body = Outcomes)))]
async fn list_outcomes(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(filter): Query<OutcomeFilter>,
) -> Reply<Json<Outcomes>> {
    Ok(Json(site.workbench.outcomes(&actor, &layer, filter).await?))
}

/// The pilot batches, newest first.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/pilots", params(LayerName), responses((status = 200, body = Vec<PilotBatch>)))]
async fn list_pilots(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<Json<Vec<PilotBatch>>> {
    Ok(Json(site.workbench.pilot_batches(&actor, &layer).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct RulingPage {
    /// The `next` of the page before.
    after: Option<i64>,
}

/// A pilot batch's gold units, with how the team marked them. You cannot annotate them if they are reopened.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/pilots/{batch}", params(LayerName, ("batch" = i64, Path), RulingPage), responses((status = 200, body = PilotRulings)))]
async fn get_pilot_rulings(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<i64>,
    Query(page): Query<RulingPage>,
) -> Reply<Json<PilotRulings>> {
    let (layer, batch) = path.split();
    Ok(Json(site.workbench.pilot_rulings(&actor, &layer, batch, page.after).await?))
}
