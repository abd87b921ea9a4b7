//! Sense inventories.

use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Request};
use axum::routing::get;
use axum::{Form, Router};
use goldlens_app::{self as app, Done, Fields};
use goldlens_workbench::{INVENTORY_BYTES, Result};

use super::visit::{LayerVisit, Outcome, Reply, is_multipart, unknown_action, when};
use crate::http::{Site, Upload};

pub fn routes() -> Router<Site> {
    Router::new().route(
        "/inventory",
        get(show_inventory).post(change_inventory).layer(DefaultBodyLimit::max(INVENTORY_BYTES)),
    )
}

async fn show_inventory(visit: LayerVisit) -> Reply {
    let ((workbench, actor, layer), lemma) = (visit.parts(), visit.query.get("lemma").trim());
    let all = workbench.inventories(actor, layer).await?;
    let entries = when(!lemma.is_empty(), workbench.inventory_entries(actor, layer, lemma)).await?;
    visit.show(app::inventories::page(&visit.layer, &all, lemma, entries.as_deref(), visit.feedback()))
}

async fn change_inventory(mut visit: LayerVisit, request: Request) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    workbench.check_can_load_inventory(actor, layer).await?;
    let outcome = match is_multipart(&request) {
        true => {
            let upload =
                Upload::receive(Multipart::from_request(request, &()).await.map_err(|_| unknown_action())?)
                    .await?;
            upload.load_inventory(workbench, actor, layer).await.map(|_| Done::Added.into())
        }
        false => remove(&visit, request).await,
    };
    visit.settle(outcome, Fields::default())?;
    show_inventory(visit).await
}

async fn remove(visit: &LayerVisit, request: Request) -> Result<Outcome> {
    let (workbench, actor, layer) = visit.parts();
    let Form(fields) = Form::<Fields>::from_request(request, &()).await.map_err(|_| unknown_action())?;
    workbench.remove_inventory(actor, layer, fields.number("inventory")?).await.map(|()| Done::Removed.into())
}
