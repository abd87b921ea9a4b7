//! Accounts, for administrators.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::NoContent;
use goldlens_workbench::Account;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Reply;
use super::extract::{Body, Path};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{BaseUrl, Caller, Site};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(list_accounts, add_account))
        .routes(routes!(change_account))
        .routes(routes!(create_password_link))
}

#[derive(Serialize, ToSchema)]
pub struct PasswordLink {
    /// Where the account's owner chooses a password. It works once, within seven days.
    link: Option<String>,
}

impl PasswordLink {
    pub fn new(base: &BaseUrl, secret: Option<String>) -> PasswordLink {
        PasswordLink { link: secret.map(|secret| base.join_link(&secret)) }
    }
}

/// Every account.
#[utoipa::path(get, path = "/accounts", responses((status = 200, body = Vec<Account>)))]
async fn list_accounts(State(site): State<Site>, Caller(actor): Caller) -> Reply<Json<Vec<Account>>> {
    Ok(Json(site.workbench.accounts(&actor).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewAccount {
    name: String,
    #[serde(default)]
    admin: bool,
}

/// Creates an account, and its invitation link.
#[utoipa::path(post, path = "/accounts", request_body = NewAccount, responses((status = 201, body = PasswordLink)))]
async fn add_account(
    State(site): State<Site>,
    Caller(actor): Caller,
    base: BaseUrl,
    Body(new): Body<NewAccount>,
) -> Reply<(StatusCode, Json<PasswordLink>)> {
    site.workbench.add_account(&actor, &new.name, new.admin, None).await?;
    let secret = site.workbench.password_link(&actor, &new.name).await?;
    Ok((StatusCode::CREATED, Json(PasswordLink::new(&base, Some(secret)))))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum AccountChange {
    Admin(bool),
    Disabled(bool),
}

/// Makes an account an administrator or not, or disables or enables it.
#[utoipa::path(patch, path = "/accounts/{name}", params(("name" = String, Path)), request_body = AccountChange, responses((status = 204)))]
async fn change_account(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(name): Path<String>,
    Body(change): Body<AccountChange>,
) -> Reply<NoContent> {
    match change {
        AccountChange::Admin(admin) => site.workbench.set_admin(&actor, &name, admin).await?,
        AccountChange::Disabled(disabled) => site.workbench.set_disabled(&actor, &name, disabled).await?,
    }
    Ok(NoContent)
}

/// A link that resets the account's password.
#[utoipa::path(post, path = "/accounts/{name}/password-link", params(("name" = String, Path)), responses((status = 200, body = PasswordLink)))]
async fn create_password_link(
    State(site): State<Site>,
    Caller(actor): Caller,
    base: BaseUrl,
    Path(name): Path<String>,
) -> Reply<Json<PasswordLink>> {
    Ok(Json(PasswordLink::new(&base, Some(site.workbench.password_link(&actor, &name).await?))))
}
