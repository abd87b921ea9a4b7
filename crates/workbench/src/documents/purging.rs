//! Deletes a withdrawn document's text, and everything that could quote it. Emptied rows stay, so that no id is
//! given out twice: a browser may still hold work for one of its tasks.

use goldlens_model::Offset;

use crate::agreement::forget_agreement;
use crate::db::query;
use crate::guidelines::forget_examples;
use crate::passages::passage_id;
use crate::search::forget_search;
use crate::threads::off_thread;
use crate::{Result, Workbench};

const EMPTYING: [&str; 11] = [
    "DELETE FROM contradiction WHERE unit = ANY($1)",
    "DELETE FROM ruling_note WHERE unit = ANY($1)",
    "DELETE FROM question WHERE unit = ANY($1)",
    "DELETE FROM event WHERE unit = ANY($1)",
    "DELETE FROM suggestion WHERE unit = ANY($1)",
    "DELETE FROM arriving_gold WHERE unit = ANY($1)",
    "DELETE FROM arriving_version WHERE unit = ANY($1)",
    "UPDATE version SET body = '{}' WHERE task IN (SELECT id FROM task WHERE unit = ANY($1))",
    "UPDATE task SET draft = NULL WHERE unit = ANY($1)",
    "UPDATE decision SET body = '{}' WHERE unit = ANY($1)",
    "UPDATE unit SET search_stale = 0, agreement_stale = 0, test = 0 WHERE id = ANY($1)",
];

impl Workbench {
    /// `steps` are all the document's units, a few of one layer at a time.
    pub(super) async fn purge(&self, document: i64, steps: &[(i64, Vec<i64>)]) -> Result<()> {
        let mut layers: Vec<i64> = steps.iter().map(|(layer, _)| *layer).collect();
        layers.dedup();
        for layer in &layers {
            self.refresh_lenses(*layer).await?;
        }
        for (layer, units) in steps {
            let mut tx = self.db.write().await?;
            let pace = self.pace(&mut tx).await?;
            forget_agreement(&mut tx, *layer, units).await?;
            forget_search(&mut tx, *layer, units).await?;
            forget_examples(&mut tx, *layer, units).await?;
            crate::linking::forget_same_links(&mut tx, units).await?;
            EMPTYING.into_iter().for_each(|statement| tx.stage(query!(statement, units.clone())));
            pace.commit(tx).await?;
        }
        crate::jobs::forget_in_jobs(self, document).await?;
        crate::releases::forget_in_releases(self, document).await?;
        crate::shaping::forget_in_shaping(self, document).await?;
        crate::runs::forget_in_runs(self, document).await?;
        let (first, next) = (passage_id(document, Offset::ZERO), passage_id(document + 1, Offset::ZERO));
        let mentions = self.unused_mentions_in((first, next), layers).await?;

        let mut tx = self.db.write().await?;
        tx.stage(query!("DELETE FROM mention WHERE id = ANY($1) AND uses = 0", mentions));
        tx.stage(query!("DELETE FROM passage WHERE id >= $1 AND id < $2", first, next));
        tx.stage(query!("DELETE FROM document_kept WHERE document = $1", document));
        tx.stage(query!("DELETE FROM document_set WHERE document = $1", document));
        // The id is free for another text.
        let name = format!("purged {:032x}", rand::random::<u128>());
        tx.stage(query!(
            "UPDATE document SET name = $2, meta = NULL, digest = $3 WHERE id = $1",
            document,
            name,
            Vec::<u8>::new()
        ));
        tx.stage(query!("UPDATE document_change SET unfinished = 0 WHERE document = $1", document));
        tx.commit().await?;
        self.db.forget_old_pages().await
    }

    /// The lenses keep a mention that the gold has lost, for its ruling. These are the ones that stand in the text.
    async fn unused_mentions_in(&self, (first, next): (i64, i64), layers: Vec<i64>) -> Result<Vec<i64>> {
        let mut reader = self.db.read().await?;
        let text = query!("SELECT text FROM passage WHERE id >= $1 AND id < $2 ORDER BY id", first, next);
        let text = text.all::<String>(&mut reader).await?.concat();
        let unused = query!("SELECT id, surface FROM mention WHERE layer = ANY($1) AND uses = 0", layers);
        let unused: Vec<(i64, String)> = unused.all(&mut reader).await?;
        let finding =
            move || unused.into_iter().filter(|(_, words)| text.contains(words)).map(|(id, _)| id).collect();
        off_thread(finding).await
    }
}
