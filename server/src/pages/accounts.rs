//! One's own account, and the administrator's list of them all.

use axum::Form;
use goldlens_app::{self as app, Done, Fields, Secret};
use goldlens_workbench::Result;
use tower_sessions::Session;

use super::visit::{Outcome, Reply, Visit, unknown_action};
use crate::http::{self, BaseUrl, ClientAddress};

pub async fn show_account(visit: Visit) -> Reply {
    let tokens = visit.workbench.tokens(&visit.actor).await?;
    visit.show(app::account::page(&visit.actor, &tokens, visit.feedback()))
}

pub async fn change_account(
    mut visit: Visit,
    session: Session,
    ClientAddress(address): ClientAddress,
    Form(fields): Form<Fields>,
) -> Reply {
    let Visit { workbench, actor, .. } = &visit;
    let outcome = async {
        match fields.get("do") {
            "password" => {
                workbench.change_password(actor, fields.get("current"), fields.get("new"), &address).await?;
                http::start_session(&session, actor).await.map(|()| Done::PasswordChanged.into())
            }
            "token" => {
                Ok(Outcome::Secret(Secret::Token(workbench.create_token(actor, fields.get("name")).await?)))
            }
            "revoke" => {
                workbench.revoke_token(actor, fields.number("token")?).await.map(|()| Done::Revoked.into())
            }
            _ => Err(unknown_action()),
        }
    };
    let outcome = outcome.await;
    visit.settle(outcome, fields)?;
    show_account(visit).await
}

pub async fn show_accounts(visit: Visit) -> Reply {
    let accounts = visit.workbench.accounts(&visit.actor).await?;
    visit.show(app::account::list_page(&visit.actor, &accounts, visit.feedback()))
}

pub async fn change_accounts(mut visit: Visit, base: BaseUrl, Form(fields): Form<Fields>) -> Reply {
    let outcome = administer(&visit, &base, &fields).await;
    visit.settle(outcome, fields)?;
    show_accounts(visit).await
}

async fn administer(
    Visit { workbench, actor, .. }: &Visit,
    base: &BaseUrl,
    fields: &Fields,
) -> Result<Outcome> {
    let name = fields.get("name").trim();
    let link = async || Ok(password_link(base, name, &workbench.password_link(actor, name).await?));
    match fields.get("do") {
        "add" => {
            let password = fields.has("password").then(|| fields.get("password"));
            workbench.add_account(actor, name, fields.has("admin"), password).await?;
            return if password.is_some() { Ok(Done::Added.into()) } else { link().await };
        }
        "link" => return link().await,
        action @ ("promote" | "demote") => workbench.set_admin(actor, name, action == "promote").await?,
        action @ ("disable" | "enable") => workbench.set_disabled(actor, name, action == "disable").await?,
        _ => return Err(unknown_action()),
    }
    Ok(Done::Saved.into())
}

pub fn password_link(base: &BaseUrl, name: &str, secret: &str) -> Outcome {
    Outcome::Secret(Secret::PasswordLink { name: name.into(), link: base.join_link(secret) })
}
