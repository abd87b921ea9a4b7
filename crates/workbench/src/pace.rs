//! Long work goes in steps, and makes room for people when there are any.

use std::time::{Duration, Instant};

use crate::db::{Source, Tx, query};
use crate::{LEASE, Result, Workbench};

const JUST_NOW: Duration = Duration::from_secs(120);

/// How one step of long work should go.
pub(crate) struct Pace {
    pub people_are_working: bool,
    started: Instant,
}

impl Workbench {
    pub(crate) async fn pace(&self, tx: &mut Tx) -> Result<Pace> {
        Ok(Pace { people_are_working: self.people_are_working(tx).await?, started: Instant::now() })
    }

    pub(crate) async fn people_are_working(&self, source: &mut impl Source) -> Result<bool> {
        let now = self.clock.now();
        let working = query!(
            "SELECT EXISTS (SELECT 1 FROM member WHERE active_at > $1) OR EXISTS (
                SELECT 1 FROM task WHERE (state = 'held' OR state = 'parked') AND expires_at BETWEEN $2 AND $3)",
            now - JUST_NOW, now, now + LEASE
        );
        working.one(source).await
    }
}

impl Pace {
    /// How many items to take. Large steps are cheaper in all, and small ones keep nobody waiting.
    pub fn portion(&self) -> usize {
        if self.people_are_working { 64 } else { 2048 }
    }

    /// How many new units to write, which are much cheaper than other items.
    pub fn new_units(&self) -> usize {
        if self.people_are_working { 256 } else { usize::MAX }
    }

    /// Then leaves the write lock free for as long as it was held, since another process can only poll for it.
    pub async fn commit(self, tx: Tx) -> Result<()> {
        tx.commit().await?;
        if self.people_are_working {
            tokio::time::sleep(self.started.elapsed()).await;
        }
        Ok(())
    }
}
