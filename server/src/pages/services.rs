//! Outside systems: the administrator's pages, and a manager's calls.

use axum::extract::Path;
use axum::routing::get;
use axum::{Form, Router};
use goldlens_app::{self as app, Done, Fields};
use goldlens_workbench::{Result, TrialText};

use super::jobs::follow;
use super::visit::{LayerVisit, Outcome, Reply, Visit, unknown_action};
use crate::http::Site;

pub fn routes() -> Router<Site> {
    Router::new().route("/calls", get(show_call_form).post(call_service))
}

pub fn site_routes() -> Router<Site> {
    Router::new()
        .route("/services", get(show_services).post(add_service))
        .route("/services/{name}", get(show_service).post(change_service))
}

async fn show_services(visit: Visit) -> Reply {
    let services = visit.workbench.services(&visit.actor).await?;
    visit.show(app::services::list_page(&services, visit.feedback()))
}

async fn add_service(mut visit: Visit, Form(fields): Form<Fields>) -> Reply {
    let outcome = async {
        let added =
            visit.workbench.add_service(&visit.actor, app::services::typed_settings(&fields)?).await?;
        Ok(Outcome::confirmed_at(&app::services::address(&added.settings.name), Done::Added))
    };
    let outcome = outcome.await;
    visit.settle(outcome, fields)?;
    show_services(visit).await
}

async fn show_service(visit: Visit, Path(name): Path<String>) -> Reply {
    let service = visit.workbench.service(&visit.actor, &name).await?;
    visit.show(app::services::page(&service, None, visit.feedback()))
}

async fn change_service(mut visit: Visit, Path(name): Path<String>, Form(fields): Form<Fields>) -> Reply {
    let Visit { workbench, actor, .. } = &visit;
    let service = workbench.service(actor, &name).await?;
    let outcome = if fields.get("do") == "try" {
        let language = fields.has("language").then(|| fields.get("language").into());
        match workbench
            .try_service(actor, &name, TrialText { text: Some(fields.get("text").into()), language })
            .await
        {
            Ok(trial) => {
                return visit.show(app::services::page(&service, Some((&fields, &trial)), visit.feedback()));
            }
            Err(error) => Err(error),
        }
    } else {
        administer(&visit, &name, &fields).await
    };
    visit.settle(outcome, fields)?;
    visit.show(app::services::page(&service, None, visit.feedback()))
}

async fn administer(Visit { workbench, actor, .. }: &Visit, name: &str, fields: &Fields) -> Result<Outcome> {
    match fields.get("do") {
        "save" => {
            let saved = workbench.change_service(actor, name, app::services::typed_settings(fields)?).await?;
            Ok(Outcome::confirmed_at(&app::services::address(&saved.settings.name), Done::Saved))
        }
        "remove" => workbench
            .remove_service(actor, name)
            .await
            .map(|()| Outcome::confirmed_at("/services", Done::Deleted)),
        _ => Err(unknown_action()),
    }
}

async fn show_call_form(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let choices = workbench.call_choices(actor, layer).await?;
    visit.show(app::services::call_page(&visit.layer, &choices, visit.feedback()))
}

async fn call_service(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let outcome = start_calls(&visit, &fields).await;
    visit.settle(outcome, fields)?;
    show_call_form(visit).await
}

async fn start_calls(visit: &LayerVisit, fields: &Fields) -> Result<Outcome> {
    let (workbench, actor, layer) = visit.parts();
    let job = match fields.get("resume") {
        "" => workbench.call_service(actor, layer, app::services::chosen_call(fields)?).await?,
        run => workbench.resume_call(actor, layer, run).await?,
    };
    follow(visit, job).await
}
