//! Writing and deleting sets. One transaction records what a set is to hold, which hides it; short ones then
//! make its rows so, and a last one shows it. Each step can be repeated, so any process can finish after a crash.

use std::time::Duration;

use super::kept::note_reshaped;
use crate::db::{Json, Tx, json, query};
use crate::{Error, Result, Workbench};

/// A membership is much less work than the unit that a portion is sized for.
const MEMBERS_PER_ITEM: usize = 4;
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

/// A name, and its documents in order. With none, the set is deleted.
pub(super) type SetContents = (String, Vec<i64>);

impl Workbench {
    /// The sets appear together. `record` stages their new records.
    pub(super) async fn change_sets(
        &self,
        mut tx: Tx,
        project: i64,
        sets: Vec<SetContents>,
        record: impl FnOnce(&mut Tx),
    ) -> Result<()> {
        let token: i64 = rand::random();
        for (name, documents) in &sets {
            tx.stage(query!("DELETE FROM set_record WHERE project = $1 AND name = $2", project, name));
            tx.stage(query!("DELETE FROM set_change WHERE project = $1 AND name = $2", project, name));
            tx.stage(query!(
                "INSERT INTO set_change VALUES ($1, $2, $3, $4, $5)",
                project,
                name,
                token,
                self.clock.now(),
                json(documents)
            ));
        }
        record(&mut tx);
        note_reshaped(&mut tx, project);
        let workbench = self.clone();
        // It goes on if the request is dropped.
        let writing = tokio::spawn(async move {
            tx.commit().await?;
            workbench.write_sets(project, token, sets).await
        });
        writing.await.map_err(Error::storage)?
    }

    /// Finishes, in the background, the changes that seem to have lost their process.
    pub(crate) async fn resume_set_changes(&self) -> Result<()> {
        let abandoned = query!(
            "SELECT DISTINCT project, token FROM set_change WHERE created_at < $1",
            self.clock.now() - ABANDONED_AFTER
        );
        let abandoned: Vec<(i64, i64)> = abandoned.all(&mut self.db.read().await?).await?;
        for (project, token) in abandoned {
            let workbench = self.clone();
            let finishing = async move {
                let sets = query!(
                    "SELECT name, documents FROM set_change WHERE project = $1 AND token = $2",
                    project,
                    token
                );
                let sets: Vec<(String, Json<Vec<i64>>)> = sets.all(&mut workbench.db.read().await?).await?;
                let sets = sets.into_iter().map(|(name, documents)| (name, documents.0)).collect();
                workbench.write_sets(project, token, sets).await
            };
            self.start_chore(format!("sets of project {project}"), finishing).await?;
        }
        Ok(())
    }

    async fn write_sets(&self, project: i64, token: i64, sets: Vec<SetContents>) -> Result<()> {
        for (name, documents) in &sets {
            let mut after = 0;
            while after < i64::MAX {
                after = self.write_step((project, token), name, documents, after).await?;
            }
        }
        let mut tx = self.db.write().await?;
        tx.stage(query!("DELETE FROM set_change WHERE project = $1 AND token = $2", project, token));
        note_reshaped(&mut tx, project);
        tx.commit().await
    }

    /// Makes the set right for a stretch of ids after `after`, and gives the last of them.
    async fn write_step(
        &self,
        (project, token): (i64, i64),
        name: &str,
        documents: &[i64],
        after: i64,
    ) -> Result<i64> {
        let mut tx = self.db.write().await?;
        let pace = self.pace(&mut tx).await?;
        let portion = pace.portion() * MEMBERS_PER_ITEM;
        let outlook = query!(
            "SELECT EXISTS (SELECT 1 FROM set_change WHERE project = $1 AND name = $2 AND token = $3),
                (SELECT document FROM document_set WHERE name = $2 AND document > $4 ORDER BY document LIMIT 1 OFFSET $5)",
            project, name, token, after, portion
        );
        let (is_wanted, last_old): (bool, Option<i64>) = outlook.one(&mut tx).await?;
        if !is_wanted {
            return Ok(i64::MAX);
        }
        let new = &documents[documents.partition_point(|document| *document <= after)..];
        let last = last_old.into_iter().chain(new.get(portion).copied()).min().unwrap_or(i64::MAX);
        tx.stage(query!(
            "DELETE FROM document_set WHERE name = $2 AND document > $3 AND document <= $4
                AND (SELECT project FROM document d WHERE d.id = document_set.document) = $1",
            project,
            name,
            after,
            last
        ));
        tx.stage(query!(
            "INSERT INTO document_set SELECT id, $2 FROM document WHERE id = ANY($1) AND standing <> 'purged'",
            new[..new.partition_point(|document| *document <= last)].to_vec(),
            name
        ));
        pace.commit(tx).await.map(|()| last)
    }
}
