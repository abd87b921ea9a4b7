//! Opens the bases that are in use before anyone asks, and clears away those that are not.

use std::time::Duration;

use super::copies::StoredBase;
use crate::db::query;
use crate::threads::try_off_thread;
use crate::{Result, Workbench};

/// Filling that shows no sign of life for this long has died.
const ABANDONED: Duration = Duration::from_secs(600);
const DELETED_AT_ONCE: usize = 4;

impl Workbench {
    /// Only starts work, and returns.
    pub(crate) async fn tend_knowledge(&self) -> Result<()> {
        self.follow_model().await?;
        let ready = query!("SELECT id, name, bytes FROM knowledge_base WHERE state = 'ready'");
        let ready: Vec<StoredBase> = ready.all(&mut self.db.read().await?).await?;
        for base in &ready {
            self.copy_of(base);
        }
        if let Ok(turn) = self.base_copies.sweeper.clone().try_acquire_owned() {
            let workbench = self.clone();
            tokio::spawn(async move {
                if let Err(error) = workbench.clear_old_knowledge().await {
                    tracing::warn!("old knowledge bases will be cleared later: {error}");
                }
                drop(turn);
            });
        }
        Ok(())
    }

    /// Frees the space of bases that were replaced, removed or never finished. A server does this by itself.
    pub async fn clear_old_knowledge(&self) -> Result<()> {
        // A copy is made only after its row, so one that was there before the rows are read and has none is stale.
        let copies = self.base_copies.clone();
        let mut held = try_off_thread(move || Ok(copies.take_stock())).await?;
        held.extend(self.base_copies.open().keys().copied());
        let long_ago = self.clock.now() - ABANDONED;
        let rows = query!(
            "SELECT id, state = 'ready' OR (state = 'filling' AND touched_at >= $1) FROM knowledge_base",
            long_ago
        );
        let rows: Vec<(i64, bool)> = rows.all(&mut self.db.read().await?).await?;
        for id in held.into_iter().filter(|id| !rows.contains(&(*id, true))) {
            self.base_copies.open().remove(&id);
            self.base_copies.remove_kept(id).await;
        }
        for (id, _) in rows.into_iter().filter(|(_, is_wanted)| !is_wanted) {
            let giving_up = "UPDATE knowledge_base SET state = 'dropped' WHERE id = $1 AND state = 'filling' AND touched_at < $2";
            self.db.execute(query!(giving_up, id, long_ago)).await?;
            self.delete_dropped(id).await?;
        }
        Ok(())
    }

    async fn delete_dropped(&self, id: i64) -> Result<()> {
        loop {
            let mut tx = self.db.write().await?;
            let pace = self.pace(&mut tx).await?;
            let dropped =
                query!("SELECT COUNT(*) FROM knowledge_base WHERE id = $1 AND state = 'dropped'", id);
            if !dropped.one(&mut tx).await? {
                return Ok(());
            }
            let some =
                query!("SELECT place FROM knowledge_chunk WHERE base = $1 LIMIT $2", id, DELETED_AT_ONCE);
            let some: Vec<i64> = some.all(&mut tx).await?;
            tx.stage(match some.is_empty() {
                true => query!("DELETE FROM knowledge_base WHERE id = $1", id),
                false => query!("DELETE FROM knowledge_chunk WHERE base = $1 AND place = ANY($2)", id, some),
            });
            pace.commit(tx).await?;
        }
    }
}
