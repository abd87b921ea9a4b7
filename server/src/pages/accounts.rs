//! One's own account, and the administrator's list of them all.

use axum::Form;
use axum::extract::{Path, State};
use goldlens_app::account::WaysIn;
use goldlens_app::{self as app, Done, Fields, Secret};
use goldlens_workbench::{Actor, Error, Result, SignInErrand};

use super::provider;
use super::visit::{Outcome, Reply, Visit, unknown_action};
use crate::http::{BaseUrl, Browser, Site};

pub async fn show_account(visit: Visit, State(site): State<Site>, browser: Browser) -> Reply {
    let ways_in = ways_in(&site, &visit.actor, visit.actor.name(), &browser).await?;
    visit.show(app::account::page(&ways_in, visit.feedback()))
}

pub async fn change_account(
    mut visit: Visit,
    State(site): State<Site>,
    base: BaseUrl,
    browser: Browser,
    Form(fields): Form<Fields>,
) -> Reply {
    let outcome = match fields.get("do") {
        "connect" => match provider::leave(&site, &base, &browser, SignInErrand::Connect).await {
            Ok(leaving) => return Ok(leaving),
            Err(error) => Err(error),
        },
        _ => change_own(&visit, &browser, &fields).await,
    };
    visit.settle(outcome, fields)?;
    show_account(visit, State(site), browser).await
}

async fn change_own(visit: &Visit, browser: &Browser, fields: &Fields) -> Result<Outcome> {
    let Visit { workbench, actor, .. } = visit;
    match fields.get("do") {
        "password" => {
            workbench
                .change_password(actor, fields.get("current"), fields.get("new"), &browser.address)
                .await?;
            browser.sign_in(actor).await.map(|()| Done::PasswordChanged.into())
        }
        "token" => {
            Ok(Outcome::Secret(Secret::Token(workbench.create_token(actor, fields.get("name")).await?)))
        }
        _ => close_way_in(visit, actor.name(), browser, fields).await,
    }
}

pub async fn show_administered(
    visit: Visit,
    State(site): State<Site>,
    browser: Browser,
    Path(name): Path<String>,
) -> Reply {
    let ways_in = ways_in(&site, administrator(&visit)?, &name, &browser).await?;
    visit.show(app::account::administered_page(&ways_in, visit.feedback()))
}

pub async fn change_administered(
    mut visit: Visit,
    site: State<Site>,
    browser: Browser,
    Path(name): Path<String>,
    Form(fields): Form<Fields>,
) -> Reply {
    administrator(&visit)?;
    let outcome = close_way_in(&visit, &name, &browser, &fields).await;
    visit.settle(outcome, fields)?;
    show_administered(visit, site, browser, Path(name)).await
}

/// The workbench would let people see their own account here, but they have a page for that.
fn administrator(visit: &Visit) -> Result<&Actor> {
    let refusal = || Error::Forbidden("This page is for administrators.".into());
    visit.actor.is_admin().then_some(&visit.actor).ok_or_else(refusal)
}

async fn ways_in<'a>(site: &'a Site, actor: &Actor, name: &str, browser: &Browser) -> Result<WaysIn<'a>> {
    let (workbench, own) = (&site.workbench, browser.session_secret());
    Ok(WaysIn {
        account: workbench.account(actor, name).await?,
        provider: site.provider.as_deref(),
        identities: workbench.identities(actor, name).await?,
        sessions: workbench.sessions(actor, name, own.as_deref()).await?,
        tokens: workbench.tokens(actor, name).await?,
    })
}

async fn close_way_in(
    Visit { workbench, actor, .. }: &Visit,
    name: &str,
    browser: &Browser,
    fields: &Fields,
) -> Result<Outcome> {
    let own = browser.session_secret();
    let (outcome, done) = match fields.get("do") {
        "revoke" => (workbench.revoke_token(actor, name, fields.number("token")?).await, Done::Revoked),
        "end-session" => {
            (workbench.revoke_session(actor, name, fields.get("session")).await, Done::SessionEnded)
        }
        "end-sessions" => (workbench.revoke_sessions(actor, name, own.as_deref()).await, Done::SessionEnded),
        "disconnect" => (workbench.disconnect_provider(actor, name).await, Done::Disconnected),
        _ => return Err(unknown_action()),
    };
    outcome.map(|()| done.into())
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
