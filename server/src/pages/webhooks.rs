//! The administrator's pages for webhooks.

use axum::extract::Path;
use axum::routing::get;
use axum::{Form, Router};
use goldlens_app::{self as app, Done, Fields, Secret};
use goldlens_workbench::{Error, NewWebhook, Result, WebhookChange, WebhookMessageState};

use super::visit::{Outcome, Reply, Visit, unknown_action};
use crate::http::Site;

pub fn site_routes() -> Router<Site> {
    Router::new()
        .route("/webhooks", get(show_webhooks).post(add_webhook))
        .route("/webhooks/{id}", get(show_webhook).post(change_webhook))
}

async fn show_webhooks(visit: Visit) -> Reply {
    let webhooks = visit.workbench.webhooks(&visit.actor).await?;
    let projects = visit.workbench.projects(&visit.actor).await?;
    visit.show(app::webhooks::list_page(&webhooks, &projects, visit.feedback()))
}

async fn add_webhook(mut visit: Visit, Form(fields): Form<Fields>) -> Reply {
    let new = NewWebhook {
        project: fields.get("project").into(),
        url: fields.get("url").into(),
        events: Some(app::webhooks::ticked_events(&fields)),
    };
    let added = visit.workbench.add_webhook(&visit.actor, new).await;
    visit.settle(added.map(|added| Outcome::Secret(Secret::Webhook(added.secret))), fields)?;
    show_webhooks(visit).await
}

async fn show_webhook(visit: Visit, Path(id): Path<String>) -> Reply {
    let (Visit { workbench, actor, .. }, id) = (&visit, number(&id)?);
    let (webhook, messages) =
        (workbench.webhook(actor, id).await?, workbench.webhook_messages(actor, id).await?);
    visit.show(app::webhooks::page(&webhook, &messages, visit.feedback()))
}

async fn change_webhook(mut visit: Visit, Path(id): Path<String>, Form(fields): Form<Fields>) -> Reply {
    let outcome = administer(&visit, number(&id)?, &fields).await;
    visit.settle(outcome, fields)?;
    show_webhook(visit, Path(id)).await
}

async fn administer(Visit { workbench, actor, .. }: &Visit, id: i64, fields: &Fields) -> Result<Outcome> {
    let change = |change, done: Done| async move {
        workbench.change_webhook(actor, id, change).await.map(|_| Outcome::from(done))
    };
    match fields.get("do") {
        "save" => {
            let (url, events) = (Some(fields.get("url").into()), Some(app::webhooks::ticked_events(fields)));
            change(WebhookChange { url, events, paused: None }, Done::Saved).await
        }
        "pause" => change(WebhookChange { paused: Some(true), ..Default::default() }, Done::Saved).await,
        "resume" => change(WebhookChange { paused: Some(false), ..Default::default() }, Done::Sending).await,
        "skip" => workbench
            .skip_webhook_message(actor, id, fields.get("message"))
            .await
            .map(|()| Done::Skipped.into()),
        "test" => match workbench.test_webhook(actor, id).await? {
            test if test.state == WebhookMessageState::Delivered => Ok(Done::TestDelivered.into()),
            test => Err(Error::Conflict(format!("The test failed. {}", test.outcome.unwrap_or_default()))),
        },
        "secret" => {
            Ok(Outcome::Secret(Secret::Webhook(workbench.renew_webhook_secret(actor, id).await?.secret)))
        }
        "remove" => {
            workbench.remove_webhook(actor, id).await?;
            Ok(Outcome::confirmed_at(app::webhooks::HOME, Done::Deleted))
        }
        _ => Err(unknown_action()),
    }
}

fn number(id: &str) -> Result<i64> {
    id.parse().map_err(|_| Error::NotFound(format!("There is no webhook \"{id}\".")))
}
