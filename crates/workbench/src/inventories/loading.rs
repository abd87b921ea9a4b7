//! Loading an inventory. It is filled in short transactions, and takes the place of the one before in a last one.

use std::time::Duration;

use goldlens_formats::{Finding, Outcome, read_inventory};
use goldlens_model::Entry;
use serde::Serialize;
use tokio::sync::mpsc;
use utoipa::ToSchema;

use super::has_inventory;
use super::lemmas::lookup_key;
use crate::access::Seat;
use crate::db::{Source, Tx, json, query};
use crate::routing::routing_language;
use crate::{Actor, Error, ImportFile, LayerName, Result, Workbench};

pub const INVENTORY_BYTES: usize = 1 << 30;
const ENTRIES_PER_STEP: usize = 2048;
const FINDINGS_SHOWN: usize = 50;
/// Loading that shows no sign of life for this long has died.
const ABANDONED: Duration = Duration::from_secs(600);

pub struct NewInventory {
    /// A table, or WordNet-LMF.
    pub file: ImportFile,
    /// By default, it serves every language.
    pub language: Option<String>,
    pub encoding: Option<String>,
    /// Load it without the rows that are wrong.
    pub skip_bad: bool,
}

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct InventoryReport {
    pub entries: u64,
    pub senses: u64,
    /// The first 50.
    pub findings: Vec<Finding>,
}

impl Workbench {
    /// Replaces the layer's inventory for the same language. Senses that were given keep their ids.
    pub async fn load_inventory(
        &self,
        actor: &Actor,
        layer: &LayerName,
        new: NewInventory,
    ) -> Result<InventoryReport> {
        let language =
            new.language.as_deref().filter(|tag| !tag.trim().is_empty()).map(goldlens_formats::language_tag);
        let language = routing_language(language.transpose().map_err(Error::invalid)?.as_deref());
        let mut tx = self.db.write().await?;
        let seat = self.seat_to_load(&mut tx, actor, layer).await?;
        let id = crate::archives::next_id(&mut tx, "inventory").await?;
        let row = "INSERT INTO inventory VALUES ($1, $2, $3, $4, 'filling', 0, 0, $5, $6)";
        tx.stage(query!(row, id, seat.layer, &language, new.file.name(), actor.id, self.clock.now()));
        tx.commit().await?;

        let report = match self.fill_inventory(id, new).await {
            Ok(report) => report,
            Err(error) => {
                self.db.execute(query!("UPDATE inventory SET state = 'replaced' WHERE id = $1", id)).await?;
                return Err(error);
            }
        };
        let mut tx = self.continue_inventory(id, &report).await?;
        let older =
            "UPDATE inventory SET state = 'replaced' WHERE layer = $1 AND language = $2 AND state = 'ready'";
        tx.stage(query!(older, seat.layer, language));
        tx.stage(query!("UPDATE inventory SET state = 'ready' WHERE id = $1", id));
        tx.commit().await.map(|()| report)
    }

    /// So that an upload can be refused before it is received.
    pub async fn check_can_load_inventory(&self, actor: &Actor, layer: &LayerName) -> Result<()> {
        self.seat_to_load(&mut self.db.read().await?, actor, layer).await.map(drop)
    }

    async fn seat_to_load(&self, source: &mut impl Source, actor: &Actor, layer: &LayerName) -> Result<Seat> {
        let seat = Seat::find(source, actor, layer).await?.managing()?;
        match has_inventory(&*self.schema_of(source, &seat).await?) {
            true => Ok(seat),
            false => Err(Error::invalid(format!(
                "\"{}\" is not a layer of senses or of roles, so it has no inventory.",
                layer.layer
            ))),
        }
    }

    pub async fn remove_inventory(&self, actor: &Actor, layer: &LayerName, id: i64) -> Result<()> {
        let mut tx = self.db.write().await?;
        let seat = Seat::find(&mut tx, actor, layer).await?.managing()?;
        if !query!("SELECT COUNT(*) FROM inventory WHERE id = $1 AND layer = $2", id, seat.layer)
            .one(&mut tx)
            .await?
        {
            return Err(Error::not_found(format!("The layer has no inventory {id}.")));
        }
        tx.stage(query!("UPDATE inventory SET state = 'replaced' WHERE id = $1", id));
        tx.commit().await
    }

    async fn fill_inventory(&self, id: i64, new: NewInventory) -> Result<InventoryReport> {
        let (sender, mut entries) = mpsc::channel::<Entry>(2 * ENTRIES_PER_STEP);
        let NewInventory { file, encoding, skip_bad, .. } = new;
        let reading = tokio::task::spawn_blocking(move || {
            read_inventory(file.into(), encoding.as_deref(), &mut |entry| drop(sender.blocking_send(entry)))
        });
        let (mut report, mut step) = (InventoryReport::default(), Vec::new());
        while entries.recv_many(&mut step, ENTRIES_PER_STEP).await > 0 {
            let row = |entry: Entry| {
                (report.entries, report.senses) =
                    (report.entries + 1, report.senses + entry.senses.len() as u64);
                [
                    id.into(),
                    lookup_key(&entry.lemma).into(),
                    (report.entries as i64).into(),
                    json(&entry).into(),
                ]
            };
            let rows = step.drain(..).map(row).collect();
            let mut tx = self.continue_inventory(id, &report).await?;
            let pace = self.pace(&mut tx).await?;
            tx.insert("INSERT INTO inventory_entry", rows, "").await?;
            pace.commit(tx).await?;
        }
        let refused = |problems| Error::Invalid { message: "Nothing was loaded.".into(), problems };
        report.findings =
            reading.await.map_err(Error::storage)?.map_err(|fault| refused(vec![fault.to_string()]))?;
        report.findings.sort_by_key(|finding| finding.outcome != Outcome::SetAside);
        report.findings.truncate(FINDINGS_SHOWN);
        let lost = report.findings.iter().filter(|finding| finding.outcome == Outcome::SetAside);
        let lost: Vec<String> = lost.map(ToString::to_string).collect();
        match report.entries {
            0 if lost.is_empty() => Err(Error::invalid("Nothing was loaded: the file holds no senses.")),
            entries if entries == 0 || !(lost.is_empty() || skip_bad) => Err(refused(lost)),
            _ => Ok(report),
        }
    }

    async fn continue_inventory(&self, id: i64, report: &InventoryReport) -> Result<Tx> {
        let mut tx = self.db.write().await?;
        if !query!("SELECT COUNT(*) FROM inventory WHERE id = $1 AND state = 'filling'", id)
            .one(&mut tx)
            .await?
        {
            return Err(Error::conflict("Loading was cancelled, and the inventory is as it was."));
        }
        let counts = "UPDATE inventory SET entries = $2, senses = $3, touched_at = $4 WHERE id = $1";
        tx.stage(query!(counts, id, report.entries as i64, report.senses as i64, self.clock.now()));
        Ok(tx)
    }

    /// Clears some entries that nothing reads. The inventory's row stays, so that its id is not given out again.
    pub(crate) async fn tidy_inventories(&self) -> Result<()> {
        let unwanted = query!(
            "SELECT id FROM inventory i WHERE (state = 'filling' AND touched_at < $1)
                OR (state = 'replaced' AND EXISTS (SELECT 1 FROM inventory_entry e WHERE e.inventory = i.id)) LIMIT 1",
            self.clock.now() - ABANDONED
        );
        let Some(id) = unwanted.optional::<i64>(&mut self.db.read().await?).await? else { return Ok(()) };
        let mut tx = self.db.write().await?;
        tx.stage(query!("UPDATE inventory SET state = 'replaced' WHERE id = $1 AND state = 'filling'", id));
        tx.stage(query!(
            "DELETE FROM inventory_entry WHERE inventory = $1 AND (SELECT state FROM inventory WHERE id = $1) = 'replaced'
                AND lookup IN (SELECT lookup FROM inventory_entry WHERE inventory = $1 LIMIT $2)",
            id,
            ENTRIES_PER_STEP
        ));
        tx.commit().await
    }
}
