//! All layers of a document together.

use axum::Json;
use axum::extract::State;
use goldlens_workbench::{DocumentReading, LayerName, ReadingQuery};

use super::Reply;
use super::extract::{Path, Query};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site};

pub fn routes() -> ApiRouter {
    ApiRouter::new().routes(routes!(read_document))
}

/// A document's gold in every layer that you belong to, 20 sentences a page. You cannot annotate a unit that is shown, should it be reopened.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/reading", params(LayerName, ReadingQuery), responses((status = 200, body = DocumentReading)))]
async fn read_document(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(query): Query<ReadingQuery>,
) -> Reply<Json<DocumentReading>> {
    Ok(Json(site.workbench.document_reading(&actor, &layer, &query).await?))
}
