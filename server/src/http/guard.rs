//! Refuses requests that another site makes a browser send, and tells browsers what a page may load.
//!
//! Browsers say where a request comes from, in headers that no page can set, so forms need no token.

use axum::extract::{Request, State};
use axum::http::header::{
    AUTHORIZATION, CACHE_CONTROL, CONTENT_SECURITY_POLICY, COOKIE, HOST, ORIGIN, REFERRER_POLICY,
    X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use goldlens_workbench::Error;

use super::identity::header;
use super::{Failure, Site};

const POLICY: &str = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; object-src 'none'; \
                      base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

pub async fn guard(State(site): State<Site>, request: Request, next: Next) -> Response {
    let verdict = if request.method().is_safe() {
        Ok(())
    } else {
        check_origin(request.headers(), site.public_url.as_deref())
    };
    let mut response = match verdict {
        Ok(()) => next.run(request).await,
        Err(reason) if request.uri().path().starts_with("/api/") => {
            Failure(Error::Forbidden(reason)).into_response()
        }
        Err(reason) => (StatusCode::FORBIDDEN, reason).into_response(),
    };
    let headers = response.headers_mut();
    headers.insert(CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    // An invitation's secret is in its address, which must not reach another site.
    headers.insert(REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    headers.entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

fn check_origin(headers: &HeaderMap, public_url: Option<&str>) -> Result<(), String> {
    // A token is never sent by itself, so whoever sends one means to.
    if header(headers, AUTHORIZATION).is_some_and(super::identity::is_bearer) {
        return Ok(());
    }
    let Some(origin) = header(headers, ORIGIN) else {
        return match header(headers, "sec-fetch-site") {
            Some("same-origin" | "none") => Ok(()),
            None if !headers.contains_key(COOKIE) => Ok(()),
            _ => {
                Err("This request does not say where it comes from. A script should use an API token.".into())
            }
        };
    };
    let host = header(headers, HOST).unwrap_or_default();
    match public_url {
        Some(public) if origin.eq_ignore_ascii_case(public) => Ok(()),
        Some(public) => Err(format!(
            "This request comes from {origin}, but the server's --public-url is {public}. Use that address, or correct the setting."
        )),
        None if origin.split_once("://").is_some_and(|(_, from)| from.eq_ignore_ascii_case(host)) => Ok(()),
        None => Err(format!(
            "This request comes from {origin}, but was sent to {host}. If the server is behind a proxy, start it with --public-url."
        )),
    }
}

/// The `--public-url` setting, spelt as browsers spell an origin.
pub fn public_origin(url: &str) -> Result<String, String> {
    let uri: Uri = url.parse().map_err(|error| format!("{error}"))?;
    match (uri.scheme_str(), uri.host(), uri.path()) {
        (Some(scheme @ ("http" | "https")), Some(host), "" | "/") => {
            let port = uri.port_u16().filter(|port| *port != if scheme == "https" { 443 } else { 80 });
            Ok(format!(
                "{scheme}://{}{}",
                host.to_ascii_lowercase(),
                port.map(|port| format!(":{port}")).unwrap_or_default()
            ))
        }
        _ => Err("give an address with no path, such as https://gold.example.org".into()),
    }
}
