//! Releases, and the lenses that managers define.

use std::time::Duration;

use axum::extract::multipart::MultipartError;
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Request};
use axum::routing::get;
use axum::{Form, Router};
use goldlens_app::releases::{changes, lenses, list};
use goldlens_app::{Done, Fields, address};
use goldlens_formats::Format;
use goldlens_workbench::{CustomLens, Error, LINK_TABLE_BYTES, NewRelease, Result};

use super::visit::{LayerVisit, Outcome, Reply, is_multipart, unknown_action};
use crate::http::Site;

/// A release that takes longer goes on, and the page shows its progress.
const PATIENCE: Duration = Duration::from_secs(3);

pub fn routes() -> Router<Site> {
    let table = get(show_lenses).post(upload_table).layer(DefaultBodyLimit::max(LINK_TABLE_BYTES));
    Router::new()
        .route("/releases", get(show_releases).post(change_releases))
        .route("/releases/changes", get(show_changes))
        .route("/custom-lenses", get(show_lenses).post(change_lenses))
        .route("/custom-lenses/{id}", get(show_lenses).post(change_lenses))
        .route("/custom-lenses/{id}/table", table)
}

async fn show_releases(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.managing()?.parts();
    let under_way = workbench.releases_under_way(actor, &layer.project).await?;
    let releases = workbench.releases(actor, &layer.project).await?;
    visit.show(list::page(&visit.layer, &releases, &under_way, visit.feedback()))
}

async fn change_releases(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let outcome = match fields.get("do") {
        "freeze" => freeze(&visit, &fields).await,
        "delete" => workbench
            .delete_release(actor, &layer.project, fields.get("name"))
            .await
            .map(|()| Done::Deleted.into()),
        _ => Err(unknown_action()),
    };
    visit.settle(outcome, fields)?;
    show_releases(visit).await
}

async fn freeze(visit: &LayerVisit, fields: &Fields) -> Result<Outcome> {
    let formats: Result<Vec<Format>, String> = fields.all("format").map(str::parse).collect();
    let new = NewRelease {
        name: fields.get("name").into(),
        description: fields.get("description").into(),
        licence: fields.get("licence").into(),
        formats: formats.map_err(Error::invalid)?,
        versions: fields.has("versions"),
    };
    let (workbench, actor, project) =
        (visit.workbench.clone(), visit.actor.clone(), visit.name.project.clone());
    let freezing = tokio::spawn(async move {
        let made = workbench.create_release(&actor, &project, new, |_, _| {}).await;
        if let Err(Error::Storage(cause) | Error::Unavailable(cause) | Error::DiskFull(cause)) = &made {
            tracing::error!("release: {cause}");
        }
        made
    });
    match tokio::time::timeout(PATIENCE, freezing).await {
        Ok(ended) => ended.map_err(|error| Error::Storage(error.to_string()))?.map(|_| Done::Released.into()),
        Err(_) => Ok(Outcome::GoTo(address::within(&visit.layer, "releases"))),
    }
}

async fn show_changes(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.managing()?.parts();
    let releases = workbench.releases(actor, &layer.project).await?;
    let from = match visit.query.get("from") {
        "" => releases.first().map_or("", |latest| latest.name.as_str()),
        from => from,
    };
    let to = visit.query.has("to").then_some(visit.query.get("to"));
    let found = workbench.recent_release_changes(actor, &layer.project, from, to).await?;
    visit.show(match found {
        Ok(found) => changes::page(&visit.layer, &releases, &found),
        Err(progress) => changes::under_way(&visit.layer, progress),
    })
}

async fn show_lenses(visit: LayerVisit) -> Reply {
    draw_lenses(&visit, None).await
}

async fn draw_lenses(visit: &LayerVisit, typed: Option<&Fields>) -> Reply {
    let (workbench, actor, layer) = visit.managing()?.parts();
    let all = workbench.custom_lenses(actor, layer).await?;
    let edited: Option<CustomLens> = match visit.id.is_empty() {
        true => None,
        false => Some(workbench.custom_lens(actor, layer, &visit.id).await?),
    };
    let rule = match typed {
        Some(fields) => lenses::rule_of(&visit.layer, fields),
        None => edited.as_ref().map(|lens| lens.rule.clone()).unwrap_or_default(),
    };
    let preview = workbench.preview_custom_lens(actor, layer, &visit.id, &rule).await;
    let shown = lenses::LensPage { all, edited, preview, typed };
    visit.show(lenses::page(&visit.layer, &shown, visit.feedback()))
}

async fn change_lenses(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    if fields.get("do") != "preview" {
        let outcome = change_lens(&visit, &fields).await;
        visit.settle(outcome, fields.clone())?;
    }
    draw_lenses(&visit, (fields.get("form") == "lens").then_some(&fields)).await
}

async fn change_lens(visit: &LayerVisit, fields: &Fields) -> Result<Outcome> {
    let ((workbench, actor, layer), name) = (visit.parts(), fields.get("name").trim());
    match fields.get("do") {
        "save" => {
            if visit.id.is_empty() && workbench.custom_lens(actor, layer, name).await.is_ok() {
                return Err(Error::Conflict(format!(
                    "There is already a lens \"{name}\". Edit it, or choose another name."
                )));
            }
            let rule = lenses::rule_of(&visit.layer, fields);
            let lens = workbench.save_custom_lens(actor, layer, name, &rule, None).await?;
            Ok(Outcome::confirmed_at(&lenses::address_of(&visit.layer, &lens.name), Done::Saved))
        }
        "delete" => {
            workbench.delete_custom_lens(actor, layer, name).await?;
            Ok(Outcome::confirmed_at(&address::within(&visit.layer, "custom-lenses"), Done::Deleted))
        }
        _ => Err(unknown_action()),
    }
}

/// A refusal leaves the page at this address, so its other forms can post here too.
async fn upload_table(mut visit: LayerVisit, request: Request) -> Reply {
    if !is_multipart(&request) {
        let fields = Form::<Fields>::from_request(request, &()).await.map_err(|_| unknown_action())?;
        return change_lenses(visit, fields).await;
    }
    let form = Multipart::from_request(request, &()).await.map_err(|_| unknown_action())?;
    let outcome = save_table(&visit, form).await;
    visit.settle(outcome, Fields::default())?;
    draw_lenses(&visit, None).await
}

async fn save_table(visit: &LayerVisit, mut form: Multipart) -> Result<Outcome> {
    let (workbench, actor, layer) = visit.managing()?.parts();
    let lens = workbench.custom_lens(actor, layer, &visit.id).await?;
    let unreadable = |error: MultipartError| {
        Error::invalid(format!(
            "The table did not arrive ({}). It can have up to {} MiB.",
            error.body_text(),
            LINK_TABLE_BYTES >> 20
        ))
    };
    let file = form.next_field().await.map_err(unreadable)?.ok_or_else(unknown_action)?;
    let table = file.bytes().await.map_err(unreadable)?.to_vec();
    workbench.save_custom_lens(actor, layer, &lens.name, &lens.rule, Some(table)).await?;
    Ok(Outcome::confirmed_at(&lenses::address_of(&visit.layer, &lens.name), Done::Saved))
}
