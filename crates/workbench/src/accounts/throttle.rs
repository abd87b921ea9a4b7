//! Limits guessing. Attempts are counted before the password is checked, so parallel guesses gain nothing,
//! and in the database, so that every server shares the count.

use std::time::Duration;

use super::secrets::digest;
use crate::db::query;
use crate::{Error, Result, Timestamp, Workbench};

const WINDOW: Duration = Duration::from_secs(15 * 60);

/// What is counted, with its limit. One address cannot lock an account for others, and a room full of
/// people behind one address can mistype freely.
fn subjects(name: &str, address: &str) -> [(String, i64); 3] {
    [
        (digest(&format!("{name} at {address}")), 10),
        (digest(&format!("{name} anywhere")), 100),
        (digest(address), 300),
    ]
}

impl Workbench {
    pub(super) async fn count_attempt(&self, name: &str, address: &str) -> Result<()> {
        let now = self.clock.now();
        let mut tx = self.db.write().await?;
        tx.stage(query!("DELETE FROM sign_in_attempt WHERE expires_at <= $1", now));
        for (subject, limit) in subjects(name, address) {
            let spent = query!(
                "SELECT expires_at FROM sign_in_attempt WHERE subject = $1 AND attempts >= $2",
                &subject,
                limit
            );
            if let Some(until) = spent.optional::<Timestamp>(&mut tx).await? {
                return Err(Error::Throttled { seconds: (until.0 - now.0).unsigned_abs().div_ceil(1000) });
            }
            tx.stage(query!(
                "INSERT INTO sign_in_attempt VALUES ($1, 1, $2)
                 ON CONFLICT (subject) DO UPDATE SET attempts = sign_in_attempt.attempts + 1",
                subject,
                now + WINDOW
            ));
        }
        tx.commit().await
    }

    pub(super) async fn forgive_attempts(&self, name: &str, address: &str) -> Result<()> {
        let [(here, _), (anywhere, _), (address, _)] = subjects(name, address);
        let mut tx = self.db.write().await?;
        tx.stage(query!("DELETE FROM sign_in_attempt WHERE subject = $1", here));
        tx.stage(query!(
            "UPDATE sign_in_attempt SET attempts = attempts - 1 WHERE subject = ANY($1)",
            vec![anywhere, address]
        ));
        tx.commit().await
    }
}
