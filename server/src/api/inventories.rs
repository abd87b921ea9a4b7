//! Sense inventories.

use axum::Json;
use axum::extract::{DefaultBodyLimit, Multipart, State};
use axum::response::NoContent;
use goldlens_model::Entry;
use goldlens_workbench::{Error, INVENTORY_BYTES, Inventory, InventoryReport, LayerName};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::Reply;
use super::extract::{InLayer, Path, Query};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site, Upload};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(list_inventories, load_inventory).layer(DefaultBodyLimit::max(INVENTORY_BYTES)))
        .routes(routes!(remove_inventory))
        .routes(routes!(find_entries))
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "describes the form, which `Upload` reads as a stream")]
struct InventoryForm {
    /// A table, or WordNet-LMF.
    #[schema(value_type = String, format = Binary)]
    file: Vec<u8>,
    language: Option<String>,
    encoding: Option<String>,
    skip_bad: Option<bool>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Lemma {
    lemma: String,
}

/// The layer's inventories, one for each language.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/inventory", params(LayerName), responses((status = 200, body = Vec<Inventory>)))]
async fn list_inventories(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<Json<Vec<Inventory>>> {
    Ok(Json(site.workbench.inventories(&actor, &layer).await?))
}

/// Loads an inventory, in place of the one for the same language.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/inventory", params(LayerName), request_body(content = InventoryForm, content_type = "multipart/form-data"), responses((status = 200, body = InventoryReport)))]
async fn load_inventory(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    form: Result<Multipart, axum::extract::multipart::MultipartRejection>,
) -> Reply<Json<InventoryReport>> {
    site.workbench.check_can_load_inventory(&actor, &layer).await?;
    let upload = Upload::receive(form.map_err(|refusal| Error::invalid(refusal.body_text()))?).await?;
    Ok(Json(upload.load_inventory(&site.workbench, &actor, &layer).await?))
}

/// Removes an inventory, or cancels its loading. The senses that were given stay.
#[utoipa::path(delete, path = "/projects/{project}/layers/{layer}/inventory/{id}", params(LayerName, ("id" = i64, Path)), responses((status = 204)))]
async fn remove_inventory(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<i64>,
) -> Reply<NoContent> {
    let (layer, id) = path.split();
    site.workbench.remove_inventory(&actor, &layer, id).await?;
    Ok(NoContent)
}

/// A lemma's senses, by part of speech.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/inventory/entries", params(LayerName, Lemma), responses((status = 200, body = Vec<Entry>)))]
async fn find_entries(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(Lemma { lemma }): Query<Lemma>,
) -> Reply<Json<Vec<Entry>>> {
    Ok(Json(site.workbench.inventory_entries(&actor, &layer, &lemma).await?))
}
