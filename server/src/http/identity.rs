//! Who sent a request, and from where.

use std::convert::Infallible;
use std::net::{IpAddr, SocketAddr};

use axum::extract::{ConnectInfo, FromRequestParts};
use axum::http::HeaderMap;
use axum::http::header::{AUTHORIZATION, AsHeaderName, HOST};
use axum::http::request::Parts;
use goldlens_workbench::{Actor, Error};
use percent_encoding::percent_decode_str;

use super::{Failure, Site, sessions};

/// Whoever the session cookie says is signed in.
pub struct Visitor(pub Option<Actor>);

/// The holder of the API token or, without one, whoever is signed in.
pub struct Caller(pub Actor);

/// Where a request came from, for throttling.
pub struct ClientAddress(pub String);

/// The start of links that are passed on to other people.
pub struct BaseUrl(pub String);

pub(super) fn header(headers: &HeaderMap, name: impl AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

pub(super) fn is_bearer(authorization: &str) -> bool {
    authorization.get(..7).is_some_and(|scheme| scheme.eq_ignore_ascii_case("bearer "))
}

impl FromRequestParts<Site> for Visitor {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Visitor, Failure> {
        Ok(Visitor(sessions::signed_in(parts, &site.workbench).await?))
    }
}

impl FromRequestParts<Site> for Caller {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Caller, Failure> {
        // Other schemes are a proxy's business.
        if let Some(authorization) = header(&parts.headers, AUTHORIZATION).filter(|value| is_bearer(value)) {
            return Ok(Caller(site.workbench.token_holder(authorization[7..].trim()).await?));
        }
        let refusal = |message: &str| Failure(Error::Unauthenticated(message.into()));
        let actor = sessions::signed_in(parts, &site.workbench).await?;
        let actor =
            actor.ok_or_else(|| refusal("Sign in, or send the header Authorization: Bearer TOKEN."))?;
        // An open desk says whose it is, so that its work is not sent under the next person's sign-in.
        match header(&parts.headers, "x-goldlens-user") {
            Some(name) if percent_decode_str(name).decode_utf8_lossy() != actor.name() => {
                Err(refusal("Someone else has signed in on this browser."))
            }
            _ => Ok(Caller(actor)),
        }
    }
}

impl FromRequestParts<Site> for ClientAddress {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<ClientAddress, Infallible> {
        let peer = parts.extensions.get::<ConnectInfo<SocketAddr>>().map(|info| info.ip());
        // Only a proxy that we were told of is believed, and only for the address that it added itself.
        let forwarded = site.public_url.as_ref().and_then(|_| last_forwarded(&parts.headers));
        Ok(ClientAddress(forwarded.or(peer).map(|address| address.to_string()).unwrap_or_default()))
    }
}

/// Some proxies add a line of their own, and some a port. What stands before is the client's, and may be any bytes.
fn last_forwarded(headers: &HeaderMap) -> Option<IpAddr> {
    let line = headers.get_all("x-forwarded-for").iter().next_back()?;
    let entry = str::from_utf8(line.as_bytes().rsplit(|&byte| byte == b',').next()?).ok()?.trim();
    entry.parse().ok().or_else(|| entry.parse::<SocketAddr>().ok().map(|address| address.ip()))
}

impl FromRequestParts<Site> for BaseUrl {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<BaseUrl, Infallible> {
        let direct = || format!("http://{}", header(&parts.headers, HOST).unwrap_or("127.0.0.1"));
        Ok(BaseUrl(site.public_url.clone().unwrap_or_else(direct)))
    }
}

impl BaseUrl {
    /// Where the holder of an invitation's secret chooses a password.
    pub fn join_link(&self, secret: &str) -> String {
        format!("{}/join/{secret}", self.0)
    }
}
