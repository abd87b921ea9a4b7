//! All layers of a document together.

use axum::Router;
use axum::routing::get;
use goldlens_workbench::ReadingQuery;

use super::visit::{LayerVisit, Reply};
use crate::http::Site;

pub fn routes() -> Router<Site> {
    Router::new().route("/reading", get(show_document))
}

async fn show_document(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let query = ReadingQuery {
        document: Some(visit.query.get("document").into()),
        from: visit.query.number("from").unwrap_or(0),
        hide: visit.query.get("hide").into(),
    };
    let reading = workbench.document_reading(actor, layer, &query).await?;
    let layers = workbench.project(actor, &layer.project).await?.layers;
    visit.show(goldlens_app::reading::page(&visit.layer, &layers, &reading))
}
