//! Signing in and out, and one-time links.

use axum::Form;
use axum::extract::{Path, Query, State};
use goldlens_app::address::on_this_site;
use goldlens_app::{self as app, Fields};
use goldlens_workbench::{SignInErrand, SignInProvider};

use super::provider;
use super::visit::{Answer, Reply, go_to};
use crate::http::{BaseUrl, Browser, Site};

pub async fn show_sign_in(State(site): State<Site>, Query(query): Query<Fields>) -> Reply {
    sign_in_page(&site, query.get("next"), Answer::default()).await
}

pub async fn sign_in(
    State(site): State<Site>,
    base: BaseUrl,
    browser: Browser,
    Form(fields): Form<Fields>,
) -> Reply {
    let next = fields.get("next");
    let outcome = async {
        if fields.get("do") == "provider" {
            return provider::leave(&site, &base, &browser, provider::signing_in(next)).await;
        }
        let actor =
            site.workbench.sign_in(fields.get("name"), fields.get("password"), &browser.address).await?;
        browser.sign_in(&actor).await.map(|()| go_to(on_this_site(next)))
    };
    match outcome.await {
        Ok(response) => Ok(response),
        Err(error) => {
            // Not the name, since people type their password there.
            tracing::warn!(client = %browser.address, reason = %error, "sign-in refused");
            sign_in_page(&site, next, Answer::refusing(error, fields.clone())).await
        }
    }
}

pub async fn sign_out(browser: Browser) -> Reply {
    browser.sign_out().await?;
    Ok(go_to("/sign-in"))
}

pub async fn show_invitation(State(site): State<Site>, Path(secret): Path<String>) -> Reply {
    invitation_page(&site, &secret, Answer::default()).await
}

pub async fn accept_invitation(
    State(site): State<Site>,
    base: BaseUrl,
    browser: Browser,
    Path(secret): Path<String>,
    Form(fields): Form<Fields>,
) -> Reply {
    let outcome = async {
        if fields.get("do") == "provider" {
            return provider::leave(&site, &base, &browser, SignInErrand::Join { secret: secret.clone() })
                .await;
        }
        let actor =
            site.workbench.accept_invitation(&secret, fields.get("name"), fields.get("password")).await?;
        browser.sign_in(&actor).await.map(|()| go_to("/"))
    };
    match outcome.await {
        Ok(response) => Ok(response),
        Err(error) => invitation_page(&site, &secret, Answer::refusing(error, fields.clone())).await,
    }
}

fn provider_name(site: &Site) -> Option<&str> {
    site.provider.as_deref().map(SignInProvider::name)
}

async fn sign_in_page(site: &Site, next: &str, answer: Answer) -> Reply {
    let needs_setup = site.workbench.needs_setup().await?;
    let demo = site
        .demo
        .as_ref()
        .map(|demo| app::sign_in::Demo { password: &demo.password, accounts: &demo.accounts });
    Ok(answer.show(app::sign_in::page(next, needs_setup, demo, provider_name(site), &answer.feedback), None))
}

async fn invitation_page(site: &Site, secret: &str, answer: Answer) -> Reply {
    let invitation = site.workbench.invitation(secret).await?;
    Ok(answer.show(app::sign_in::join_page(&invitation, provider_name(site), &answer.feedback), None))
}
