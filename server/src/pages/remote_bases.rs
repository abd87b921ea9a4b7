//! Knowledge bases on other machines: the administrator's pages, and a project's switches.

use axum::extract::Path;
use axum::routing::{get, post};
use axum::{Form, Router};
use goldlens_app::{Done, Fields, address, remote_bases as app};
use goldlens_workbench::{RemoteBaseKind, RemoteTrialQuery, Result};

use super::visit::{LayerVisit, Outcome, Reply, Visit, go_to, unknown_action};
use crate::http::Site;

pub fn routes() -> Router<Site> {
    Router::new().route("/links/remote", post(switch_base))
}

pub fn site_routes() -> Router<Site> {
    Router::new()
        .route("/remote-bases", get(show_bases).post(add_base))
        .route("/remote-bases/{name}", get(show_base).post(change_base))
}

async fn show_bases(visit: Visit) -> Reply {
    let bases = visit.workbench.remote_bases(&visit.actor).await?;
    let kind = visit.query.choice("kind").unwrap_or(RemoteBaseKind::Wikidata);
    visit.show(app::list_page(&bases, kind, visit.feedback()))
}

async fn add_base(mut visit: Visit, Form(fields): Form<Fields>) -> Reply {
    let outcome = async {
        let added = visit.workbench.add_remote_base(&visit.actor, app::typed_settings(&fields)?).await?;
        Ok(Outcome::confirmed_at(&app::address(&added.settings.name), Done::Added))
    };
    let outcome = outcome.await;
    visit.settle(outcome, fields)?;
    show_bases(visit).await
}

async fn show_base(visit: Visit, Path(name): Path<String>) -> Reply {
    let base = visit.workbench.remote_base(&visit.actor, &name).await?;
    visit.show(app::page(&base, None, visit.feedback()))
}

async fn change_base(mut visit: Visit, Path(name): Path<String>, Form(fields): Form<Fields>) -> Reply {
    let Visit { workbench, actor, .. } = &visit;
    let base = workbench.remote_base(actor, &name).await?;
    let outcome = if fields.get("do") == "try" {
        let language = fields.has("language").then(|| fields.get("language").into());
        let query = RemoteTrialQuery { words: Some(fields.get("words").into()), language };
        match workbench.try_remote_base(actor, &name, query).await {
            Ok(trial) => return visit.show(app::page(&base, Some((&fields, &trial)), visit.feedback())),
            Err(error) => Err(error),
        }
    } else {
        administer(&visit, &name, &fields).await
    };
    visit.settle(outcome, fields)?;
    visit.show(app::page(&base, None, visit.feedback()))
}

async fn administer(Visit { workbench, actor, .. }: &Visit, name: &str, fields: &Fields) -> Result<Outcome> {
    match fields.get("do") {
        "save" => {
            let saved = workbench.change_remote_base(actor, name, app::typed_settings(fields)?).await?;
            Ok(Outcome::confirmed_at(&app::address(&saved.settings.name), Done::Saved))
        }
        "remove" => {
            workbench.remove_remote_base(actor, name).await?;
            Ok(Outcome::confirmed_at(app::HOME, Done::Deleted))
        }
        _ => Err(unknown_action()),
    }
}

async fn switch_base(visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    workbench.use_remote_base(actor, &layer.project, fields.get("name"), fields.get("do") == "on").await?;
    Ok(go_to(&address::within(&visit.layer, &format!("links?done={:?}", Done::Saved))))
}
