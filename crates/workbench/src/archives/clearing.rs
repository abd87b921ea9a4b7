//! Takes away what an opening that failed or died has added.

use super::plan::Plan;
use super::reserving::Hold;
use super::rules::{ACCOUNT, Arrival, PROJECT};
use crate::db::{Pager, Tx, query};
use crate::{Result, Workbench};

const ROWS_AT_ONCE: usize = 512;

impl Workbench {
    /// Only starts work, and returns.
    pub(crate) async fn tend_openings(&self) -> Result<()> {
        if !self.silent_openings().await?.is_empty() {
            let workbench = self.clone();
            self.start_chore("openings".into(), async move { workbench.clear_dead_openings().await }).await?;
        }
        Ok(())
    }

    /// A server does this by itself.
    pub async fn clear_dead_openings(&self) -> Result<()> {
        for token in self.silent_openings().await? {
            let giving_up = "UPDATE project_opening SET expires_at = 0 WHERE token = $1 AND expires_at < $2";
            self.db.execute(query!(giving_up, token, self.clock.now())).await?;
            self.clear_opening(token).await?;
        }
        Ok(())
    }

    async fn silent_openings(&self) -> Result<Vec<i64>> {
        let silent = query!("SELECT token FROM project_opening WHERE expires_at < $1", self.clock.now());
        silent.all(&mut self.db.read().await?).await
    }

    pub(super) async fn give_up_opening(&self, token: i64) -> Result<()> {
        self.db.execute(query!("UPDATE project_opening SET expires_at = 0 WHERE token = $1", token)).await?;
        self.clear_opening(token).await
    }

    async fn clear_opening(&self, token: i64) -> Result<()> {
        let mut reader = self.db.read().await?;
        let (plan, hold) = (Plan::read(&mut reader).await?, Hold::read(&mut reader, token).await?);
        drop(reader);
        if self.turn_to_clear(token).await?.is_none() {
            return Ok(());
        }
        for table in plan.0.iter().rev() {
            if matches!(table.rule.arrival, Arrival::First | Arrival::Last) {
                continue;
            }
            let (owner, id) = table.owner("t")?;
            let (first, last) = hold.range(owner)?.into_inner();
            let mut pager =
                Pager::new(&table.table, format!("{id} + 0 BETWEEN {first} AND {last}")).only(&[]);
            loop {
                let Some(page) = pager.next(&mut self.db.read().await?, ROWS_AT_ONCE).await? else { break };
                let Some(mut tx) = self.turn_to_clear(token).await? else { return Ok(()) };
                let pace = self.pace(&mut tx).await?;
                tx.stage(pager.deletion(&page));
                pace.commit(tx).await?;
            }
        }
        let Some(mut tx) = self.turn_to_clear(token).await? else { return Ok(()) };
        hold.release(&mut tx).await?;
        for numbered in [ACCOUNT, PROJECT] {
            let (first, last) = hold.range(numbered)?.into_inner();
            tx.stage(query!(
                format!("DELETE FROM {} WHERE id BETWEEN $1 AND $2", numbered.table),
                first,
                last
            ));
        }
        tx.commit().await
    }

    /// `None` once someone else has finished the clearing, after which the ids may be another project's.
    async fn turn_to_clear(&self, token: i64) -> Result<Option<Tx>> {
        let mut tx = self.db.write().await?;
        let is_given_up =
            query!("SELECT COUNT(*) FROM project_opening WHERE token = $1 AND expires_at = 0", token);
        Ok(is_given_up.one::<bool>(&mut tx).await?.then_some(tx))
    }
}
