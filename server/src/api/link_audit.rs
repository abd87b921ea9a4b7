//! Gold links that are dead, redirected or ambiguous.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use goldlens_workbench::{BulkFix, Job, LayerName, LinkAudit, LinkAuditQuery, LinkReplacement, RedirectMend};

use super::Reply;
use super::extract::{Body, Path, Query};
use super::scores::download;
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(audit_links))
        .routes(routes!(download_link_audit))
        .routes(routes!(check_links))
        .routes(routes!(mend_redirects))
        .routes(routes!(replace_link))
}

/// The gold's distinct links by what the knowledge bases say of them, 20 a page. No remote base is called.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/link-audit", params(LayerName, LinkAuditQuery), responses((status = 200, body = LinkAudit)))]
async fn audit_links(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(query): Query<LinkAuditQuery>,
) -> Reply<Json<LinkAudit>> {
    Ok(Json(site.workbench.link_audit(&actor, &layer, &query).await?))
}

/// Every link that is redirected, ambiguous or dead, as CSV.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/link-audit/table", params(LayerName), responses((status = 200, body = String, content_type = "text/csv")))]
async fn download_link_audit(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<Response> {
    Ok(download(site.workbench.whole_link_audit(&actor, &layer).await?.csv()))
}

/// Starts a job that asks the remote bases about every link. The audit then has their answers.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/link-audit/checks", params(LayerName), responses((status = 202, body = Job)))]
async fn check_links(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<(StatusCode, Json<Job>)> {
    Ok((StatusCode::ACCEPTED, Json(site.workbench.check_links(&actor, &layer).await?)))
}

/// Links the mentions of redirects to their targets. It makes one fix for each 10,000 mentions.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/link-audit/mend", params(LayerName), request_body = RedirectMend, responses((status = 200, body = [BulkFix])))]
async fn mend_redirects(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Body(mend): Body<RedirectMend>,
) -> Reply<Json<Vec<BulkFix>>> {
    Ok(Json(site.workbench.mend_redirects(&actor, &layer, &mend).await?))
}

/// Puts one link in another's place throughout the gold. It makes one fix for each 10,000 mentions.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/link-audit/replace", params(LayerName), request_body = LinkReplacement, responses((status = 200, body = [BulkFix])))]
async fn replace_link(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Body(replacement): Body<LinkReplacement>,
) -> Reply<Json<Vec<BulkFix>>> {
    Ok(Json(site.workbench.replace_link(&actor, &layer, &replacement).await?))
}
