//! Webhooks. All of these calls are an administrator's.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::NoContent;
use goldlens_workbench::{NewWebhook, Webhook, WebhookChange, WebhookMessage, WebhookWithSecret};

use super::Reply;
use super::extract::{Body, Path};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(list_webhooks, add_webhook))
        .routes(routes!(show_webhook, change_webhook, remove_webhook))
        .routes(routes!(renew_webhook_secret))
        .routes(routes!(test_webhook))
        .routes(routes!(list_webhook_messages))
        .routes(routes!(skip_webhook_message))
}

/// Every project's webhooks, without their secrets.
#[utoipa::path(get, path = "/webhooks", responses((status = 200, body = Vec<Webhook>)))]
async fn list_webhooks(State(site): State<Site>, Caller(actor): Caller) -> Reply<Json<Vec<Webhook>>> {
    Ok(Json(site.workbench.webhooks(&actor).await?))
}

/// Adds a webhook, which hears of what happens from now on.
#[utoipa::path(post, path = "/webhooks", request_body = NewWebhook, responses((status = 201, body = WebhookWithSecret)))]
async fn add_webhook(
    State(site): State<Site>,
    Caller(actor): Caller,
    Body(new): Body<NewWebhook>,
) -> Reply<(StatusCode, Json<WebhookWithSecret>)> {
    Ok((StatusCode::CREATED, Json(site.workbench.add_webhook(&actor, new).await?)))
}

#[utoipa::path(get, path = "/webhooks/{id}", params(("id" = i64, Path)), responses((status = 200, body = Webhook)))]
async fn show_webhook(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(id): Path<i64>,
) -> Reply<Json<Webhook>> {
    Ok(Json(site.workbench.webhook(&actor, id).await?))
}

/// Changes, pauses or resumes a webhook. After any change, even an empty one, what waits is tried at once.
#[utoipa::path(patch, path = "/webhooks/{id}", params(("id" = i64, Path)), request_body = WebhookChange, responses((status = 200, body = Webhook)))]
async fn change_webhook(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(id): Path<i64>,
    Body(change): Body<WebhookChange>,
) -> Reply<Json<Webhook>> {
    Ok(Json(site.workbench.change_webhook(&actor, id, change).await?))
}

/// Removes a webhook, with the messages that wait.
#[utoipa::path(delete, path = "/webhooks/{id}", params(("id" = i64, Path)), responses((status = 204)))]
async fn remove_webhook(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(id): Path<i64>,
) -> Reply<NoContent> {
    site.workbench.remove_webhook(&actor, id).await?;
    Ok(NoContent)
}

/// Replaces the secret.
#[utoipa::path(post, path = "/webhooks/{id}/secret", params(("id" = i64, Path)), responses((status = 200, body = WebhookWithSecret)))]
async fn renew_webhook_secret(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(id): Path<i64>,
) -> Reply<Json<WebhookWithSecret>> {
    Ok(Json(site.workbench.renew_webhook_secret(&actor, id).await?))
}

/// Sends a test message, once. A receiver's failure is a 200 with the `state` `failed`.
#[utoipa::path(post, path = "/webhooks/{id}/test", params(("id" = i64, Path)), responses((status = 200, body = WebhookMessage)))]
async fn test_webhook(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(id): Path<i64>,
) -> Reply<Json<WebhookMessage>> {
    Ok(Json(site.workbench.test_webhook(&actor, id).await?))
}

/// The first five messages that wait, in their order, and then the latest fifty others, newest first.
#[utoipa::path(get, path = "/webhooks/{id}/messages", params(("id" = i64, Path)), responses((status = 200, body = Vec<WebhookMessage>)))]
async fn list_webhook_messages(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(id): Path<i64>,
) -> Reply<Json<Vec<WebhookMessage>>> {
    Ok(Json(site.workbench.webhook_messages(&actor, id).await?))
}

/// Gives up the first message that waits, so that those behind it can go.
#[utoipa::path(post, path = "/webhooks/{id}/messages/{message}/skip", params(("id" = i64, Path), ("message" = String, Path)), responses((status = 204)))]
async fn skip_webhook_message(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path((id, message)): Path<(i64, String)>,
) -> Reply<NoContent> {
    site.workbench.skip_webhook_message(&actor, id, &message).await?;
    Ok(NoContent)
}
