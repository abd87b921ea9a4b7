//! An account's tokens, sessions and provider, for its owner and for administrators.

use axum::Json;
use axum::extract::State;
use axum::response::NoContent;
use goldlens_workbench::{ApiToken, BrowserSession, ProviderIdentity};

use super::Reply;
use super::extract::Path;
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Browser, Caller, Site};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(list_tokens, revoke_tokens))
        .routes(routes!(revoke_token))
        .routes(routes!(list_sessions, revoke_sessions))
        .routes(routes!(revoke_session))
        .routes(routes!(list_identities, disconnect_provider))
}

/// The account's API tokens, without their secrets.
#[utoipa::path(get, path = "/accounts/{name}/tokens", params(("name" = String, Path)), responses((status = 200, body = Vec<ApiToken>)))]
async fn list_tokens(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(name): Path<String>,
) -> Reply<Json<Vec<ApiToken>>> {
    Ok(Json(site.workbench.tokens(&actor, &name).await?))
}

/// Revokes all of the account's tokens, also the one that asks.
#[utoipa::path(delete, path = "/accounts/{name}/tokens", params(("name" = String, Path)), responses((status = 204)))]
async fn revoke_tokens(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(name): Path<String>,
) -> Reply<NoContent> {
    site.workbench.revoke_tokens(&actor, &name).await?;
    Ok(NoContent)
}

/// Revokes one token.
#[utoipa::path(delete, path = "/accounts/{name}/tokens/{id}", params(("name" = String, Path), ("id" = i64, Path)), responses((status = 204)))]
async fn revoke_token(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path((name, id)): Path<(String, i64)>,
) -> Reply<NoContent> {
    site.workbench.revoke_token(&actor, &name, id).await?;
    Ok(NoContent)
}

/// The browsers that are signed in to the account, the newest first.
#[utoipa::path(get, path = "/accounts/{name}/sessions", params(("name" = String, Path)), responses((status = 200, body = Vec<BrowserSession>)))]
async fn list_sessions(
    State(site): State<Site>,
    Caller(actor): Caller,
    browser: Browser,
    Path(name): Path<String>,
) -> Reply<Json<Vec<BrowserSession>>> {
    Ok(Json(site.workbench.sessions(&actor, &name, browser.session_secret().as_deref()).await?))
}

/// Ends all of the account's sessions, but for the one that asks.
#[utoipa::path(delete, path = "/accounts/{name}/sessions", params(("name" = String, Path)), responses((status = 204)))]
async fn revoke_sessions(
    State(site): State<Site>,
    Caller(actor): Caller,
    browser: Browser,
    Path(name): Path<String>,
) -> Reply<NoContent> {
    site.workbench.revoke_sessions(&actor, &name, browser.session_secret().as_deref()).await?;
    Ok(NoContent)
}

/// Ends one session.
#[utoipa::path(delete, path = "/accounts/{name}/sessions/{id}", params(("name" = String, Path), ("id" = String, Path)), responses((status = 204)))]
async fn revoke_session(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path((name, id)): Path<(String, String)>,
) -> Reply<NoContent> {
    site.workbench.revoke_session(&actor, &name, &id).await?;
    Ok(NoContent)
}

/// Who, at an OpenID Connect provider, can sign in to the account.
#[utoipa::path(get, path = "/accounts/{name}/identities", params(("name" = String, Path)), responses((status = 200, body = Vec<ProviderIdentity>)))]
async fn list_identities(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(name): Path<String>,
) -> Reply<Json<Vec<ProviderIdentity>>> {
    Ok(Json(site.workbench.identities(&actor, &name).await?))
}

/// Disconnects the account from its provider.
#[utoipa::path(delete, path = "/accounts/{name}/identities", params(("name" = String, Path)), responses((status = 204)))]
async fn disconnect_provider(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(name): Path<String>,
) -> Reply<NoContent> {
    site.workbench.disconnect_provider(&actor, &name).await?;
    Ok(NoContent)
}
