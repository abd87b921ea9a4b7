//! To the OpenID Connect provider, and back.

use std::sync::Arc;

use axum::extract::{Query, State};
use axum::http::HeaderMap;
use axum::http::header::{COOKIE, REFRESH, SET_COOKIE};
use axum::response::{IntoResponse, Response};
use goldlens_app::address::{escaped, on_this_site};
use goldlens_app::{self as app, Done, Fields};
use goldlens_workbench::{
    Error, PENDING_SIGN_IN_LIFETIME, PendingSignIn, ProviderAnswer, Result, SignInErrand, SignInProvider,
    SignInVisit,
};
use tower_sessions::cookie::time::Duration;
use tower_sessions::cookie::{Cookie, SameSite};

use super::visit::{Answer, Reply, go_to};
use crate::http::{BaseUrl, Browser, Site};

const RETURN_PATH: &str = "/sign-in/provider";
/// The page that was wanted travels in a cookie, and a browser drops one of over 4 KiB.
const NEXT_BYTES: usize = 2000;

pub fn signing_in(next: &str) -> SignInErrand {
    SignInErrand::SignIn { next: if next.len() > NEXT_BYTES { "/" } else { on_this_site(next) }.into() }
}

/// Answers a form with a page that moves on at once: `form-action 'self'` forbids a redirect to another site.
pub async fn leave(site: &Site, base: &BaseUrl, browser: &Browser, errand: SignInErrand) -> Result<Response> {
    let provider = provider_of(site)?;
    let (return_address, session) = (return_address(base), browser.session_secret());
    let visit = SignInVisit { return_address: &return_address, session: session.as_deref() };
    let (pending, address) = site.workbench.leave_for_provider(provider, errand, visit).await?;
    let page = Answer::default().show(app::sign_in::leaving_page(provider.name(), &address), None);
    Ok(([(SET_COOKIE, cookie(site, Some(&pending))), (REFRESH, format!("0; url={address}"))], page)
        .into_response())
}

pub async fn come_back(
    State(site): State<Site>,
    base: BaseUrl,
    browser: Browser,
    headers: HeaderMap,
    Query(answer): Query<ProviderAnswer>,
) -> Reply {
    let provider = provider_of(&site)?;
    let pending = kept(&site, &headers);
    let (return_address, session) = (return_address(&base), browser.session_secret());
    let visit = SignInVisit { return_address: &return_address, session: session.as_deref() };
    let outcome = site.workbench.return_from_provider(provider, pending.as_ref(), answer, visit).await;
    let errand = pending.as_ref().map(PendingSignIn::errand);
    let (onward, back) = match errand {
        Some(SignInErrand::SignIn { next }) => {
            (on_this_site(next).to_owned(), format!("/sign-in?next={}", escaped(next)))
        }
        Some(SignInErrand::Join { secret }) => ("/".into(), format!("/join/{}", escaped(secret))),
        Some(SignInErrand::Connect) => (format!("/account?done={:?}", Done::Connected), "/account".into()),
        None => ("/".into(), "/".into()),
    };
    match outcome {
        Ok(actor) => {
            browser.sign_in(&actor).await?;
            Ok(([(SET_COOKIE, cookie(&site, None))], go_to(&onward)).into_response())
        }
        // The cookie stays, since it may belong to a sign-in in another tab.
        Err(error) => {
            tracing::warn!(client = %browser.address, "sign-in refused");
            let answer = Answer::refusing(error, Fields::default());
            Ok(answer.show(app::sign_in::refused_page(provider.name(), back, &answer.feedback), None))
        }
    }
}

fn provider_of(site: &Site) -> Result<&Arc<SignInProvider>> {
    site.provider.as_ref().ok_or_else(|| Error::NotFound("This site has no sign-in provider.".into()))
}

fn return_address(base: &BaseUrl) -> String {
    format!("{}{RETURN_PATH}", base.0)
}

/// With the prefix, a browser lets no neighbouring host set it.
fn cookie_name(site: &Site) -> &'static str {
    if site.is_behind_tls() { "__Host-goldlens_sign_in" } else { "goldlens_sign_in" }
}

/// Without a sign-in, it clears the cookie. `Lax` lets it come along when the provider sends the browser back.
fn cookie(site: &Site, pending: Option<&PendingSignIn>) -> String {
    let lifetime = pending.map_or(Duration::ZERO, |_| Duration::ZERO + PENDING_SIGN_IN_LIFETIME);
    Cookie::build((cookie_name(site), pending.map(PendingSignIn::to_cookie).unwrap_or_default()))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(site.is_behind_tls())
        .max_age(lifetime)
        .to_string()
}

fn kept(site: &Site, headers: &HeaderMap) -> Option<PendingSignIn> {
    let lines = headers.get_all(COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    let cookie =
        lines.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == cookie_name(site))?;
    PendingSignIn::from_cookie(cookie.value())
}
