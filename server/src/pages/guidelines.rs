//! The guideline: reading it, writing it, and its versions.

use axum::routing::get;
use axum::{Form, Router};
use goldlens_app::guideline::{self, Reading, editor, examples, versions};
use goldlens_app::{Done, Fields, address};
use goldlens_model::NewLabelRequest;
use goldlens_workbench::{GuidelineEdit, Result};

use super::visit::{LayerVisit, Outcome, Reply, unknown_action, when};
use crate::http::Site;

pub fn routes() -> Router<Site> {
    Router::new()
        .route("/guideline", get(show_guideline).post(act_on_guideline))
        .route("/guideline/edit", get(show_editor).post(edit_guideline))
        .route("/guideline/versions", get(show_versions))
        .route("/guideline/changes", get(show_changes))
}

async fn show_guideline(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let latest = workbench.guideline(actor, layer).await?;
    let (guideline, superseded_by) = match version_in(&visit.query, "version")? {
        Some(version) if version != latest.version => {
            (workbench.guideline_at(actor, layer, version).await?, Some(latest.version))
        }
        _ => {
            workbench.mark_guideline_seen(actor, layer, latest.version).await?;
            (latest, None)
        }
    };
    let reading = Reading {
        guideline,
        superseded_by,
        hidden: when(visit.layer.roles.oversees(), workbench.hidden_examples(actor, layer))
            .await?
            .unwrap_or_default(),
        requests: workbench.label_requests(actor, layer, true).await?,
        pilots: workbench.pilot_batches(actor, layer).await?,
    };
    visit.show(guideline::page(&visit.layer, &reading, visit.feedback()))
}

async fn act_on_guideline(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let done = act(&visit, &fields).await;
    // The address may name a version that this has just outdated.
    let latest = address::within(&visit.layer, "guideline");
    visit.settle(done.map(|done| Outcome::confirmed_at(&latest, done)), fields)?;
    show_guideline(visit).await
}

async fn act(visit: &LayerVisit, fields: &Fields) -> Result<Done> {
    let (workbench, actor, layer) = visit.parts();
    match fields.get("do") {
        "example" => {
            workbench.write_example(actor, layer, examples::typed(fields)?).await.map(|()| Done::ExampleAdded)
        }
        "remove" => workbench
            .remove_example(actor, layer, fields.number("example")?)
            .await
            .map(|()| Done::ExampleRemoved),
        "request" => {
            let request =
                NewLabelRequest { name: fields.get("name").into(), reason: fields.get("reason").into() };
            workbench.request_label(actor, layer, &request).await.map(|()| Done::LabelRequested)
        }
        _ => Err(unknown_action()),
    }
}

async fn show_editor(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let draft = workbench.preview_guideline(actor, layer, &GuidelineEdit::default()).await?;
    let fields = editor::fields(&visit.layer, &draft.source, "");
    visit.show(editor::page(&visit.layer, &fields, Ok(draft.preview), visit.feedback()))
}

/// The form comes back joined with whatever was published meanwhile, so that sending it again loses nothing.
async fn edit_guideline(mut visit: LayerVisit, Form(typed): Form<Fields>) -> Reply {
    let edit = editor::typed(&visit.layer, &typed)?;
    if typed.get("do") != "preview" {
        let (workbench, actor, layer) = visit.parts();
        let page = address::within(&visit.layer, "guideline");
        let published = workbench.publish_guideline(actor, layer, &edit).await;
        visit.settle(published.map(|_| Outcome::confirmed_at(&page, Done::Published)), typed.clone())?;
    }
    let (workbench, actor, layer) = visit.parts();
    let draft = match workbench.preview_guideline(actor, layer, &edit).await {
        Err(refusal @ goldlens_workbench::Error::Forbidden(_)) => return Err(refusal.into()),
        draft => draft,
    };
    let fields =
        draft.as_ref().map_or(typed, |draft| editor::fields(&visit.layer, &draft.source, &edit.summary));
    visit.show(editor::page(&visit.layer, &fields, draft.map(|draft| draft.preview), visit.feedback()))
}

async fn show_versions(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let before = version_in(&visit.query, "before")?;
    let found = workbench.guideline_versions(actor, layer, before).await?;
    visit.show(versions::list(&visit.layer, &found, before.is_none()))
}

async fn show_changes(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let from = version_in(&visit.query, "from")?;
    let change = workbench.guideline_change(actor, layer, from, version_in(&visit.query, "to")?).await?;
    visit.show(versions::changes(&visit.layer, from.unwrap_or(change.version.saturating_sub(1)), &change))
}

fn version_in(query: &Fields, name: &str) -> Result<Option<u32>> {
    query.has(name).then(|| query.number(name)).transpose()
}
