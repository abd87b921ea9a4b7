//! Browser sessions. A session holds nothing but its account, and only the hash of its id is stored.

use std::time::Duration;

use super::secrets::digest;
use crate::db::query;
use crate::{Actor, Result, Timestamp, Workbench};

pub const SESSION_LIFETIME: Duration = Duration::from_secs(14 * 24 * 3600);

impl Workbench {
    pub async fn create_session(&self, id: &str, account: i64) -> Result<()> {
        let now = self.clock.now();
        let mut tx = self.db.write().await?;
        tx.stage(query!("DELETE FROM session WHERE expires_at <= $1", now));
        tx.stage(query!(
            "INSERT INTO session VALUES ($1, $2, $3)",
            digest(id),
            account,
            now + SESSION_LIFETIME
        ));
        tx.commit().await
    }

    /// Who is signed in, and until when.
    pub async fn session(&self, id: &str) -> Result<Option<(Actor, Timestamp)>> {
        query!(
            "SELECT a.id, a.name, a.admin, s.expires_at FROM session s JOIN account a ON a.id = s.account
             WHERE s.hash = $1 AND s.expires_at > $2 AND a.disabled = 0",
            digest(id),
            self.clock.now()
        )
        .optional(&mut self.db.read().await?)
        .await
    }

    pub async fn end_session(&self, id: &str) -> Result<()> {
        self.db.execute(query!("DELETE FROM session WHERE hash = $1", digest(id))).await
    }
}
