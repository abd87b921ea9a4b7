//! Adding layers, and their definitions.

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::extract::rejection::BytesRejection;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use goldlens_workbench::{Layer, LayerChange, LayerDefinition, LayerName, NewLayer};

use super::Reply;
use super::extract::{Body, Path};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Failure, Site};

pub fn routes() -> ApiRouter {
    ApiRouter::new().routes(routes!(add_layer)).routes(routes!(get_definition, put_definition))
}

#[derive(serde::Serialize, utoipa::ToSchema)]
struct AddedLayer {
    #[serde(flatten)]
    layer: Layer,
    /// How to fill it from files that were imported before, and which layers could now build on it.
    notes: Vec<String>,
}

/// Adds a layer, for a manager of any of the project's. In a large project it comes back with `preparing`, which
/// turns null once every document has its units.
#[utoipa::path(post, path = "/projects/{project}/layers", params(("project" = String, Path)), request_body = NewLayer, responses((status = 201, body = AddedLayer)))]
async fn add_layer(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(project): Path<String>,
    Body(new): Body<NewLayer>,
) -> Reply<(StatusCode, Json<AddedLayer>)> {
    let name = LayerName::new(&project, site.workbench.add_layer(&actor, &project, new).await?.name);
    let layer = site.workbench.prepare_layer_in_background(&actor, &name).await?;
    let notes = site.workbench.advice_on_layer(&actor, &name).await?;
    Ok((StatusCode::CREATED, Json(AddedLayer { layer, notes })))
}

/// The layer's definition, as a file that can be edited and loaded again.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/definition", params(LayerName), responses((status = 200, body = LayerDefinition)))]
async fn get_definition(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<Response> {
    let file = site.workbench.layer(&actor, &layer).await?.definition().to_file();
    Ok(([(CONTENT_TYPE, "application/json")], file).into_response())
}

/// Replaces the definition. Labels that are left out are retired. Once work has begun, what could break it gets 409.
#[utoipa::path(put, path = "/projects/{project}/layers/{layer}/definition", params(LayerName), request_body = LayerDefinition, responses((status = 200, body = Layer)))]
async fn put_definition(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    file: Result<Bytes, BytesRejection>,
) -> Reply<Json<Layer>> {
    let file = file.map_err(|refusal| Failure::unreadable(refusal.status(), refusal.body_text()))?;
    let change = LayerChange { definition: Some(LayerDefinition::read(&file)?), ..LayerChange::default() };
    Ok(Json(site.workbench.change_layer(&actor, &layer, change).await?))
}
