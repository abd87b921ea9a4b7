//! Session cookies, by tower-sessions, kept in the workbench's database.

use std::fmt;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use goldlens_workbench::{Actor, Error, Result, SESSION_LIFETIME, Workbench};
use tower_sessions::cookie::SameSite;
use tower_sessions::cookie::time::OffsetDateTime;
use tower_sessions::session::{Id, Record};
use tower_sessions::{Expiry, Session, SessionManagerLayer, SessionStore, session_store};

use super::identity::{ClientAddress, header};
use super::{Failure, Site};

const ACCOUNT: &str = "account";
const USER_AGENT: &str = "user-agent";
const ADDRESS: &str = "address";

impl super::SiteParts {
    pub fn is_behind_tls(&self) -> bool {
        self.public_url.as_ref().is_some_and(|url| url.starts_with("https:"))
    }
}

pub fn layer(site: &Site) -> SessionManagerLayer<Store> {
    SessionManagerLayer::new(Store(site.workbench.clone()))
        .with_name("goldlens_session")
        .with_same_site(SameSite::Lax)
        .with_secure(site.is_behind_tls())
}

/// What sent a request, whether or not anyone is signed in there.
pub struct Browser {
    pub address: String,
    user_agent: String,
    session: Session,
}

impl FromRequestParts<Site> for Browser {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Browser, Failure> {
        let Ok(ClientAddress(address)) = ClientAddress::from_request_parts(parts, site).await;
        let session = Session::from_request_parts(parts, site).await;
        let session = session.map_err(|(_, reason)| Error::Storage(reason.into()))?;
        Ok(Browser {
            address,
            user_agent: header(&parts.headers, USER_AGENT).unwrap_or_default().into(),
            session,
        })
    }
}

impl Browser {
    /// Always under a new id, so that one planted beforehand is worth nothing.
    pub async fn sign_in(&self, actor: &Actor) -> Result<()> {
        self.session.cycle_id().await.map_err(failed)?;
        self.session.set_expiry(Some(Expiry::AtDateTime(OffsetDateTime::now_utc() + SESSION_LIFETIME)));
        self.session.insert(USER_AGENT, &self.user_agent).await.map_err(failed)?;
        self.session.insert(ADDRESS, &self.address).await.map_err(failed)?;
        self.session.insert(ACCOUNT, actor.id()).await.map_err(failed)
    }

    pub async fn sign_out(&self) -> Result<()> {
        self.session.flush().await.map_err(failed)
    }

    pub fn session_secret(&self) -> Option<String> {
        self.session.id().map(|id| id.to_string())
    }
}

/// Asks the workbench directly, which gives the account in the same query.
pub(super) async fn signed_in(parts: &Parts, workbench: &Workbench) -> Result<Option<Actor>> {
    let Some(id) = parts.extensions.get::<Session>().and_then(Session::id) else { return Ok(None) };
    Ok(workbench.session(&id.to_string()).await?.map(|(actor, _)| actor))
}

fn failed(error: tower_sessions::session::Error) -> Error {
    Error::Storage(error.to_string())
}

#[derive(Clone)]
pub struct Store(Workbench);

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Store")
    }
}

#[async_trait::async_trait]
impl SessionStore for Store {
    async fn create(&self, record: &mut Record) -> session_store::Result<()> {
        let Some(account) = record.data.get(ACCOUNT).and_then(serde_json::Value::as_i64) else {
            return Ok(());
        };
        let text = |key: &str| record.data.get(key).and_then(serde_json::Value::as_str).unwrap_or_default();
        self.0
            .create_session(&record.id.to_string(), account, text(USER_AGENT), text(ADDRESS))
            .await
            .map_err(backend)
    }

    async fn save(&self, _: &Record) -> session_store::Result<()> {
        Err(session_store::Error::Backend("a session never changes; a sign-in starts another".into()))
    }

    async fn load(&self, id: &Id) -> session_store::Result<Option<Record>> {
        let found = self.0.session(&id.to_string()).await.map_err(backend)?;
        Ok(found.map(|(actor, expires_at)| Record {
            id: *id,
            data: [(ACCOUNT.to_owned(), actor.id().into())].into(),
            expiry_date: OffsetDateTime::from_unix_timestamp(expires_at.0 / 1000)
                .unwrap_or(OffsetDateTime::UNIX_EPOCH),
        }))
    }

    async fn delete(&self, id: &Id) -> session_store::Result<()> {
        self.0.end_session(&id.to_string()).await.map_err(backend)
    }
}

fn backend(error: Error) -> session_store::Error {
    session_store::Error::Backend(error.to_string())
}
