//! Signing in and out, and one-time links.

use axum::Form;
use axum::extract::{Path, Query, State};
use goldlens_app::address::on_this_site;
use goldlens_app::{self as app, Fields};
use tower_sessions::Session;

use super::visit::{Answer, Reply, go_to};
use crate::http::{self, ClientAddress, Site};

pub async fn show_sign_in(State(site): State<Site>, Query(query): Query<Fields>) -> Reply {
    sign_in_page(&site, query.get("next"), Answer::default()).await
}

pub async fn sign_in(
    State(site): State<Site>,
    session: Session,
    ClientAddress(address): ClientAddress,
    Form(fields): Form<Fields>,
) -> Reply {
    match site.workbench.sign_in(fields.get("name"), fields.get("password"), &address).await {
        Ok(actor) => {
            http::start_session(&session, &actor).await?;
            Ok(go_to(on_this_site(fields.get("next"))))
        }
        Err(error) => sign_in_page(&site, fields.get("next"), Answer::refusing(error, fields.clone())).await,
    }
}

pub async fn sign_out(session: Session) -> Reply {
    http::end_session(&session).await?;
    Ok(go_to("/sign-in"))
}

pub async fn show_invitation(State(site): State<Site>, Path(secret): Path<String>) -> Reply {
    invitation_page(&site, &secret, Answer::default()).await
}

pub async fn accept_invitation(
    State(site): State<Site>,
    session: Session,
    Path(secret): Path<String>,
    Form(fields): Form<Fields>,
) -> Reply {
    match site.workbench.accept_invitation(&secret, fields.get("name"), fields.get("password")).await {
        Ok(actor) => {
            http::start_session(&session, &actor).await?;
            Ok(go_to("/"))
        }
        Err(error) => invitation_page(&site, &secret, Answer::refusing(error, fields)).await,
    }
}

async fn sign_in_page(site: &Site, next: &str, answer: Answer) -> Reply {
    let needs_setup = site.workbench.needs_setup().await?;
    let demo = site
        .demo
        .as_ref()
        .map(|demo| app::sign_in::Demo { password: &demo.password, accounts: &demo.accounts });
    Ok(answer.show(app::sign_in::page(next, needs_setup, demo, &answer.feedback), None))
}

async fn invitation_page(site: &Site, secret: &str, answer: Answer) -> Reply {
    let invitation = site.workbench.invitation(secret).await?;
    Ok(answer.show(app::sign_in::join_page(&invitation, &answer.feedback), None))
}
