//! Searching the gold, auditing it, and fixing many hits at once.

use axum::Json;
use axum::extract::State;
use axum::response::NoContent;
use goldlens_model::{Precedents, Range};
use goldlens_workbench::{
    AuditList, AuditRuling, BulkFix, Concordance, FixPreview, FixPreviewRequest, FixRequest, GoldAudit,
    LayerName, SearchQuery,
};
use serde::Deserialize;
use utoipa::IntoParams;

use super::Reply;
use super::extract::{Body, InLayer, Path, Query};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(search_gold))
        .routes(routes!(audit_gold))
        .routes(routes!(rule_on_audit))
        .routes(routes!(preview_fix))
        .routes(routes!(list_fixes, make_fix))
        .routes(routes!(get_fix))
        .routes(routes!(undo_fix))
        .routes(routes!(get_precedents))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct AuditPage {
    /// `open` by default.
    #[param(inline)]
    list: Option<AuditList>,
    /// From 0.
    page: Option<u32>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct FixesPage {
    /// The last id of the page before.
    before: Option<i64>,
}

/// Offsets from the start of the task's text.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Words {
    start: i32,
    end: i32,
}

/// A concordance of the gold, 50 lines a page.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/search", params(LayerName, SearchQuery), responses((status = 200, body = Concordance)))]
async fn search_gold(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(query): Query<SearchQuery>,
) -> Reply<Json<Concordance>> {
    Ok(Json(site.workbench.concordance(&actor, &layer, &query).await?))
}

/// The words that the gold treats in more than one way, 30 a page.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/audit", params(LayerName, AuditPage), responses((status = 200, body = GoldAudit)))]
async fn audit_gold(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(AuditPage { list, page }): Query<AuditPage>,
) -> Reply<Json<GoldAudit>> {
    Ok(Json(site.workbench.audit(&actor, &layer, list.unwrap_or_default(), page.unwrap_or(0)).await?))
}

/// Sets a row of the audit aside as intended, or brings it back.
#[utoipa::path(put, path = "/projects/{project}/layers/{layer}/audit/{id}", params(LayerName, ("id" = String, Path)), request_body = AuditRuling, responses((status = 204)))]
async fn rule_on_audit(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<String>,
    Body(ruling): Body<AuditRuling>,
) -> Reply<NoContent> {
    let (layer, id) = path.split();
    site.workbench.rule_on_audit(&actor, &layer, &id, ruling).await?;
    Ok(NoContent)
}

/// What a fix would change, and what it would leave out.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/fixes/preview", params(LayerName), request_body = FixPreviewRequest, responses((status = 200, body = FixPreview)))]
async fn preview_fix(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Body(request): Body<FixPreviewRequest>,
) -> Reply<Json<FixPreview>> {
    Ok(Json(site.workbench.preview_fix(&actor, &layer, &request).await?))
}

/// Changes many hits as one recorded step. The same request again gives the same fix.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/fixes", params(LayerName), request_body = FixRequest, responses((status = 200, body = BulkFix)))]
async fn make_fix(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Body(request): Body<FixRequest>,
) -> Reply<Json<BulkFix>> {
    Ok(Json(site.workbench.fix(&actor, &layer, &request).await?))
}

/// Fixes, the latest first, 20 a page.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/fixes", params(LayerName, FixesPage), responses((status = 200, body = Vec<BulkFix>)))]
async fn list_fixes(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(page): Query<FixesPage>,
) -> Reply<Json<Vec<BulkFix>>> {
    Ok(Json(site.workbench.fixes(&actor, &layer, page.before).await?))
}

/// One fix, with what came of it in each unit.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/fixes/{id}", params(LayerName, ("id" = i64, Path)), responses((status = 200, body = BulkFix)))]
async fn get_fix(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<i64>,
) -> Reply<Json<BulkFix>> {
    let (layer, id) = path.split();
    Ok(Json(site.workbench.fix_record(&actor, &layer, id).await?))
}

/// Undoes a fix. Units that have changed since are left alone, and named.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/fixes/{id}/undo", params(LayerName, ("id" = i64, Path)), responses((status = 200, body = BulkFix)))]
async fn undo_fix(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<i64>,
) -> Reply<Json<BulkFix>> {
    let (layer, id) = path.split();
    Ok(Json(site.workbench.undo_fix(&actor, &layer, id).await?))
}

/// How some words of one's own review task stand elsewhere in the gold.
#[utoipa::path(get, path = "/tasks/{id}/precedents", params(("id" = i64, Path), Words), responses((status = 200, body = Precedents)))]
async fn get_precedents(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(id): Path<i64>,
    Query(Words { start, end }): Query<Words>,
) -> Reply<Json<Precedents>> {
    Ok(Json(site.workbench.precedents(&actor, id, Range::new(start, end)).await?))
}
