//! When sessions and tokens were last used. No request waits for it, and each is written once an hour at most.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use super::secrets::digest;
use crate::db::query;
use crate::threads::locked;
use crate::{Result, Timestamp, Workbench};

const PRECISION: Duration = Duration::from_secs(3600);

/// The hashes of those whose stored time is out of date. If they are lost, the next request notes them again.
#[derive(Clone, Default)]
pub(crate) struct CredentialUses(Arc<Mutex<HashSet<String>>>);

impl CredentialUses {
    fn hashes(&self) -> MutexGuard<'_, HashSet<String>> {
        locked(&self.0)
    }
}

impl Workbench {
    pub(super) fn note_use(&self, secret: &str, stored: Option<Timestamp>) {
        if stored.is_none_or(|stored| stored + PRECISION <= self.clock.now()) {
            self.credential_uses.hashes().insert(digest(secret));
        }
    }

    pub(crate) async fn store_credential_uses(&self) -> Result<()> {
        let hashes: Vec<String> = self.credential_uses.hashes().drain().collect();
        if hashes.is_empty() {
            return Ok(());
        }
        let now = self.clock.now();
        let mut tx = self.db.write().await?;
        for table in ["session", "api_token"] {
            tx.stage(query!(
                format!(
                    "UPDATE {table} SET used_at = $2 WHERE hash = ANY($1) AND COALESCE(used_at, 0) <= $3"
                ),
                hashes.clone(),
                now,
                now - PRECISION
            ));
        }
        tx.commit().await
    }
}
