//! Withdrawing, restoring and purging documents. An id may be any text, so it travels in the body.

use axum::Json;
use axum::extract::State;
use axum::response::NoContent;
use goldlens_workbench::{RemovedDocument, Standing};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::Reply;
use super::extract::{Body, Path, Query};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site};

pub fn routes() -> ApiRouter {
    ApiRouter::new().routes(routes!(set_standing)).routes(routes!(list_removed_documents))
}

#[derive(Deserialize, ToSchema)]
struct StandingChange {
    /// The document's id.
    id: String,
    standing: Standing,
    /// A purge needs one.
    #[serde(default)]
    reason: String,
}

/// Withdraws a document, makes it present again or, for an administrator, purges it for good.
#[utoipa::path(post, path = "/projects/{project}/documents/standing", params(("project" = String, Path)), request_body = StandingChange, responses((status = 204)))]
async fn set_standing(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(project): Path<String>,
    Body(change): Body<StandingChange>,
) -> Reply<NoContent> {
    site.workbench.set_standing(&actor, &project, &change.id, change.standing, &change.reason).await?;
    Ok(NoContent)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct DocumentPage {
    /// The last `number` of the page before.
    after: Option<i64>,
}

/// Up to 100 documents that were withdrawn or purged.
#[utoipa::path(get, path = "/projects/{project}/documents/removed", params(("project" = String, Path), DocumentPage), responses((status = 200, body = Vec<RemovedDocument>)))]
async fn list_removed_documents(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(project): Path<String>,
    Query(page): Query<DocumentPage>,
) -> Reply<Json<Vec<RemovedDocument>>> {
    Ok(Json(site.workbench.removed_documents(&actor, &project, page.after).await?))
}
