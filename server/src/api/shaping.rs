//! A corpus's statistics, its sets and its partitions.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::NoContent;
use goldlens_workbench::{CorpusReport, DocumentSet, LayerName, PartitionMove, SetDetails, SetRecipe};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Reply;
use super::extract::{Body, InLayer, Path, Query};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(get_corpus))
        .routes(routes!(list_sets, draw_sets))
        .routes(routes!(get_set, delete_set))
        .routes(routes!(order_set))
        .routes(routes!(move_to_partition))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Freshness {
    /// Answer at once with the last count, even if it is stale.
    #[serde(default)]
    allow_stale: bool,
}

/// Statistics of the whole, each partition and each set, under each lens. For managers.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/corpus", params(LayerName, Freshness), responses((status = 200, body = CorpusReport)))]
async fn get_corpus(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(Freshness { allow_stale }): Query<Freshness>,
) -> Reply<Json<CorpusReport>> {
    Ok(Json(match allow_stale {
        true => site.workbench.corpus(&actor, &layer).await?,
        false => site.workbench.fresh_corpus(&actor, &layer).await?,
    }))
}

/// The project's sets, with how each was made. For managers.
#[utoipa::path(get, path = "/projects/{project}/sets", params(("project" = String, Path)), responses((status = 200, body = Vec<DocumentSet>)))]
async fn list_sets(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(project): Path<String>,
) -> Reply<Json<Vec<DocumentSet>>> {
    Ok(Json(site.workbench.sets(&actor, &project).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Replacing {
    /// Without it, a name that is in use is refused with 409.
    #[serde(default)]
    replace: bool,
}

/// Draws a sample, a split or a core set.
#[utoipa::path(post, path = "/projects/{project}/sets", params(("project" = String, Path), Replacing), request_body = SetRecipe, responses((status = 201, body = Vec<DocumentSet>)))]
async fn draw_sets(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(project): Path<String>,
    Query(Replacing { replace }): Query<Replacing>,
    Body(recipe): Body<SetRecipe>,
) -> Reply<(StatusCode, Json<Vec<DocumentSet>>)> {
    Ok((StatusCode::CREATED, Json(site.workbench.draw_sets(&actor, &project, recipe, replace).await?)))
}

/// A set, with its first documents and, for a core set, how close it is to the whole.
#[utoipa::path(get, path = "/projects/{project}/sets/{set}", params(("project" = String, Path), ("set" = String, Path)), responses((status = 200, body = SetDetails)))]
async fn get_set(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path((project, set)): Path<(String, String)>,
) -> Reply<Json<SetDetails>> {
    Ok(Json(site.workbench.set_details(&actor, &project, &set).await?))
}

/// Deletes a set. Its documents stay.
#[utoipa::path(delete, path = "/projects/{project}/sets/{set}", params(("project" = String, Path), ("set" = String, Path)), responses((status = 204)))]
async fn delete_set(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path((project, set)): Path<(String, String)>,
) -> Reply<NoContent> {
    site.workbench.delete_set(&actor, &project, &set).await?;
    Ok(NoContent)
}

#[derive(Deserialize, ToSchema)]
struct SetOrder {
    /// False returns its units to their usual turn.
    first: bool,
}

/// Has a set's units go out before the others of their batch.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/sets/{set}/order", params(LayerName, ("set" = String, Path)), request_body = SetOrder, responses((status = 204)))]
async fn order_set(
    State(site): State<Site>,
    Caller(actor): Caller,
    place: InLayer<String>,
    Body(SetOrder { first }): Body<SetOrder>,
) -> Reply<NoContent> {
    let (layer, set) = place.split();
    site.workbench.send_set_first(&actor, &layer, &set, first).await?;
    Ok(NoContent)
}

#[derive(Serialize, ToSchema)]
struct MovedDocuments {
    documents: u64,
}

/// Moves documents to a partition, in all layers.
#[utoipa::path(post, path = "/projects/{project}/documents/partition", params(("project" = String, Path)), request_body = PartitionMove, responses((status = 200, body = MovedDocuments)))]
async fn move_to_partition(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(project): Path<String>,
    Body(change): Body<PartitionMove>,
) -> Reply<Json<MovedDocuments>> {
    Ok(Json(MovedDocuments { documents: site.workbench.move_to_partition(&actor, &project, change).await? }))
}
