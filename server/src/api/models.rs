//! A layer's models, which learn from its gold.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use goldlens_workbench::{LayerName, ModelSettingsChange, ModelStanding, SuggestionUptake};

use super::Reply;
use super::extract::{Body, Path};
use super::transfer::attachment;
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(show_layer_model, change_model_settings))
        .routes(routes!(request_training))
        .routes(routes!(download_model))
        .routes(routes!(show_uptake))
}

/// Whether the layer's model suggests, its held-out score and its learning curve. For judges and managers.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/model", params(LayerName), responses((status = 200, body = ModelStanding)))]
async fn show_layer_model(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<Json<ModelStanding>> {
    Ok(Json(site.workbench.model_standing(&actor, &layer).await?))
}

/// Switches the layer's models on or off, or sets the score at which one suggests.
#[utoipa::path(patch, path = "/projects/{project}/layers/{layer}/model", params(LayerName), request_body = ModelSettingsChange, responses((status = 200, body = ModelStanding)))]
async fn change_model_settings(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Body(change): Body<ModelSettingsChange>,
) -> Reply<Json<ModelStanding>> {
    Ok(Json(site.workbench.change_model_settings(&actor, &layer, change).await?))
}

/// Has a model trained now. That is over when the model's `is_due` is false.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/model/train", params(LayerName), responses((status = 202, body = ModelStanding)))]
async fn request_training(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<(StatusCode, Json<ModelStanding>)> {
    Ok((StatusCode::ACCEPTED, Json(site.workbench.request_training(&actor, &layer).await?)))
}

/// The latest model, as `goldlens predict` reads it. Whoever takes it counts as having seen the gold.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/model/file", params(LayerName), responses((status = 200, content_type = "application/octet-stream")))]
async fn download_model(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<Response> {
    let bytes = site.workbench.model_file(&actor, &layer).await?;
    let name = format!("{}-{}.model", layer.project, layer.layer);
    Ok((attachment(&name, "application/octet-stream"), bytes).into_response())
}

/// What annotators did with the latest models' and imports' suggestions, in units that are gold.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/model/uptake", params(LayerName), responses((status = 200, body = Vec<SuggestionUptake>)))]
async fn show_uptake(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<Json<Vec<SuggestionUptake>>> {
    Ok(Json(site.workbench.suggestion_uptake(&actor, &layer).await?))
}
