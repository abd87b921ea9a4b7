//! How a layer's work goes.

use axum::Json;
use axum::extract::State;
use goldlens_workbench::{Activity, ActivityStep, LayerName};
use serde::Deserialize;
use utoipa::IntoParams;

use super::Reply;
use super::extract::{Path, Query};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site};

pub fn routes() -> ApiRouter {
    ApiRouter::new().routes(routes!(get_activity))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Stepping {
    /// By default, the shortest that shows the whole history.
    #[param(inline)]
    step: Option<ActivityStep>,
}

/// Progress by layer, partition, person and time, the time per unit, and a finish estimate. For judges and managers.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/activity", params(LayerName, Stepping), responses((status = 200, body = Activity)))]
async fn get_activity(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(Stepping { step }): Query<Stepping>,
) -> Reply<Json<Activity>> {
    Ok(Json(site.workbench.activity(&actor, &layer, step).await?))
}
