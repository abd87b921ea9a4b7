//! Agreement between annotators.

use axum::Json;
use axum::extract::State;
use goldlens_workbench::{AgreementCases, AgreementCell, AgreementFilter, AgreementReport, LayerName};

use super::Reply;
use super::extract::{Path, Query};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site};

pub fn routes() -> ApiRouter {
    ApiRouter::new().routes(routes!(get_agreement)).routes(routes!(list_agreement_cases))
}

/// How far the annotators agree, and how each compares with the gold. For judges and managers.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/agreement", params(LayerName, AgreementFilter), responses((status = 200, body = AgreementReport)))]
async fn get_agreement(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(filter): Query<AgreementFilter>,
) -> Reply<Json<AgreementReport>> {
    Ok(Json(site.workbench.agreement(&actor, &layer, filter).await?))
}

/// Up to 25 units of one cell of a confusion matrix. The caller can no longer annotate them.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/agreement/units", params(LayerName, AgreementCell), responses((status = 200, body = AgreementCases)))]
async fn list_agreement_cases(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(cell): Query<AgreementCell>,
) -> Reply<Json<AgreementCases>> {
    Ok(Json(site.workbench.agreement_cases(&actor, &layer, &cell).await?))
}
