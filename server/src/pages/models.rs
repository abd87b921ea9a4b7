//! The page of a layer's model.

use axum::routing::get;
use axum::{Form, Router};
use goldlens_app::models::{ModelPage, page, typed_model_settings};
use goldlens_app::{Done, Fields, address};
use goldlens_workbench::Result;

use super::visit::{LayerVisit, Outcome, Reply, unknown_action};
use crate::http::Site;

pub fn routes() -> Router<Site> {
    Router::new().route("/model", get(show_model).post(change_model))
}

async fn show_model(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let details = ModelPage {
        standing: workbench.model_standing(actor, layer).await?,
        uptake: workbench.suggestion_uptake(actor, layer).await?,
        doubts: workbench.doubt_standing(actor, layer).await?,
    };
    visit.show(page(&visit.layer, &details, visit.feedback()))
}

async fn change_model(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let outcome = change(&visit, &fields).await;
    visit.settle(outcome, fields)?;
    show_model(visit).await
}

async fn change(visit: &LayerVisit, fields: &Fields) -> Result<Outcome> {
    let (workbench, actor, layer) = visit.parts();
    match fields.get("form") {
        "train" => {
            workbench.request_training(actor, layer).await?;
            Ok(Outcome::GoTo(address::within(&visit.layer, "model")))
        }
        "settings" => {
            workbench.change_model_settings(actor, layer, typed_model_settings(fields)?).await?;
            Ok(Done::Saved.into())
        }
        _ => Err(unknown_action()),
    }
}
