//! The gold's NIL clusters.

use axum::Json;
use axum::extract::State;
use axum::response::NoContent;
use goldlens_workbench::{
    AuditRuling, BulkFix, LayerName, NilChange, NilClusterDetail, NilOverview, NilQuery,
};
use serde::Deserialize;
use utoipa::IntoParams;

use super::Reply;
use super::extract::{Body, InLayer, Path, Query};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(list_nil_clusters, change_nil_clusters))
        .routes(routes!(get_nil_cluster))
        .routes(routes!(rule_on_nil_row))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ClusterPage {
    /// `NIL` gives the mentions that are in no cluster.
    cluster: String,
    /// From 0.
    page: Option<u32>,
}

/// The gold's clusters, or the changes that are proposed to them, 20 a page.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/nil-clusters", params(LayerName, NilQuery), responses((status = 200, body = NilOverview)))]
async fn list_nil_clusters(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(query): Query<NilQuery>,
) -> Reply<Json<NilOverview>> {
    Ok(Json(site.workbench.nil_overview(&actor, &layer, &query).await?))
}

/// Merges, splits, renames or links clusters, or accepts what was proposed. It makes one fix for each 10,000 mentions.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/nil-clusters", params(LayerName), request_body = NilChange, responses((status = 200, body = [BulkFix])))]
async fn change_nil_clusters(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Body(change): Body<NilChange>,
) -> Reply<Json<Vec<BulkFix>>> {
    Ok(Json(site.workbench.change_nil_clusters(&actor, &layer, &change).await?))
}

/// One cluster, with 50 of its mentions a page.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/nil-clusters/mentions", params(LayerName, ClusterPage), responses((status = 200, body = NilClusterDetail)))]
async fn get_nil_cluster(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(ClusterPage { cluster, page }): Query<ClusterPage>,
) -> Reply<Json<NilClusterDetail>> {
    Ok(Json(site.workbench.nil_cluster(&actor, &layer, &cluster, page.unwrap_or(0)).await?))
}

/// Rejects a proposed change, since the gold is as intended, or brings it back.
#[utoipa::path(put, path = "/projects/{project}/layers/{layer}/nil-clusters/rows/{id}", params(LayerName, ("id" = String, Path)), request_body = AuditRuling, responses((status = 204)))]
async fn rule_on_nil_row(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<String>,
    Body(ruling): Body<AuditRuling>,
) -> Reply<NoContent> {
    let (layer, id) = path.split();
    site.workbench.rule_on_nil_row(&actor, &layer, &id, ruling).await?;
    Ok(NoContent)
}
