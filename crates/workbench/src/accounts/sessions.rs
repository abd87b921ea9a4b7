//! Browser sessions. Only the hash of a session's secret is stored, and the start of that hash is its id.

use std::time::Duration;

use serde::Serialize;
use utoipa::ToSchema;

use super::secrets::digest;
use super::{browsers, own_or_administered};
use crate::db::{from_columns, query};
use crate::{Actor, Error, Result, Timestamp, Workbench};

pub const SESSION_LIFETIME: Duration = Duration::from_secs(14 * 24 * 3600);

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct BrowserSession {
    pub id: String,
    /// Such as "Firefox on Linux", by the browser's own account.
    pub browser: Option<String>,
    /// Where the sign-in came from.
    pub address: Option<String>,
    pub created_at: Timestamp,
    /// To within an hour.
    pub used_at: Option<Timestamp>,
    pub expires_at: Timestamp,
    /// Whether it is the one that asks.
    pub current: bool,
}
from_columns!(BrowserSession { id, browser, address, created_at, used_at, expires_at, current });

impl Workbench {
    pub async fn create_session(
        &self,
        secret: &str,
        account: i64,
        user_agent: &str,
        address: &str,
    ) -> Result<()> {
        let now = self.clock.now();
        let mut tx = self.db.write().await?;
        tx.stage(query!("DELETE FROM session WHERE expires_at <= $1", now));
        tx.stage(query!(
            "INSERT INTO session (hash, account, expires_at, created_at, used_at, browser, address)
             VALUES ($1, $2, $3, $4, $4, $5, $6)",
            digest(secret),
            account,
            now + SESSION_LIFETIME,
            now,
            browsers::describe(user_agent),
            Some(address).filter(|address| !address.is_empty())
        ));
        tx.commit().await
    }

    /// Who is signed in, and until when.
    pub async fn session(&self, secret: &str) -> Result<Option<(Actor, Timestamp)>> {
        let found = query!(
            "SELECT a.id, a.name, a.admin, s.expires_at, s.used_at FROM session s JOIN account a ON a.id = s.account
             WHERE s.hash = $1 AND s.expires_at > $2 AND a.disabled = 0",
            digest(secret),
            self.clock.now()
        );
        let found: Option<(Actor, Timestamp, Option<Timestamp>)> =
            found.optional(&mut self.db.read().await?).await?;
        Ok(found.map(|(actor, expires_at, used_at)| {
            self.note_use(secret, used_at);
            (actor, expires_at)
        }))
    }

    pub async fn end_session(&self, secret: &str) -> Result<()> {
        self.db.execute(query!("DELETE FROM session WHERE hash = $1", digest(secret))).await
    }

    /// The newest first. `own` is the secret of the session that asks, if one does.
    pub async fn sessions(
        &self,
        actor: &Actor,
        name: &str,
        own: Option<&str>,
    ) -> Result<Vec<BrowserSession>> {
        let mut reader = self.db.read().await?;
        let account = own_or_administered(&mut reader, actor, name).await?;
        query!(
            "SELECT substr(hash, 1, 16), browser, address, created_at, used_at, expires_at, hash = $3 FROM session
             WHERE account = $1 AND expires_at > $2 ORDER BY created_at DESC, hash",
            account.id,
            self.clock.now(),
            own.map(digest).unwrap_or_default()
        )
        .all(&mut reader)
        .await
    }

    pub async fn revoke_session(&self, actor: &Actor, name: &str, id: &str) -> Result<()> {
        let mut tx = self.db.write().await?;
        let account = own_or_administered(&mut tx, actor, name).await?;
        let hash = query!(
            "SELECT hash FROM session WHERE account = $1 AND substr(hash, 1, 16) = $2",
            account.id,
            id
        );
        let hash: String = hash.optional(&mut tx).await?.ok_or_else(|| {
            Error::not_found(format!("{} has no such session. It may have ended already.", account.name))
        })?;
        tx.stage(query!("DELETE FROM session WHERE hash = $1", hash));
        tx.commit().await
    }

    /// Ends all but the one whose secret is `own`.
    pub async fn revoke_sessions(&self, actor: &Actor, name: &str, own: Option<&str>) -> Result<()> {
        let mut tx = self.db.write().await?;
        let account = own_or_administered(&mut tx, actor, name).await?;
        let spared = own.map(digest).unwrap_or_default();
        tx.stage(query!("DELETE FROM session WHERE account = $1 AND hash <> $2", account.id, spared));
        tx.commit().await
    }
}
