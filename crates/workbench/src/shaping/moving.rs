//! Moving documents: to another partition, or to the front of the work. Both go in short steps, and can be repeated.

use serde::Deserialize;
use utoipa::ToSchema;

use super::kept::note_reshaped;
use super::sets::members;
use crate::access::Seat;
use crate::db::{Tx, query};
use crate::routing::Queue;
use crate::unit::add_to_partition;
use crate::{Actor, Error, LayerName, Result, UnitStatus, Workbench};

const PARTITION_CHARS: usize = 200;
/// More than any rank, so that a unit that goes first has a rank below zero and keeps its order.
const HEAD_START: i64 = 1 << 50;

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PartitionMove {
    /// Where they go. Empty takes them out of any partition.
    pub partition: String,
    /// Their ids.
    #[serde(default)]
    pub documents: Vec<String>,
    /// A set, all of whose documents go too.
    pub set: Option<String>,
}

impl Workbench {
    /// Gives how many documents are now there because of it. Nothing moves if an id is unknown.
    pub async fn move_to_partition(
        &self,
        actor: &Actor,
        project: &str,
        change: PartitionMove,
    ) -> Result<u64> {
        let project_id = Seat::managing_project(&mut self.db.read().await?, actor, project).await?[0].project;
        let partition = match change.partition.trim() {
            "" => None,
            name => Some(crate::short_text("A partition's name", name, PARTITION_CHARS)?),
        };
        let named = query!(
            "SELECT d.name, d.id FROM document d WHERE d.project = $1 AND d.name = ANY($2)
                AND (SELECT state FROM batch WHERE id = d.batch) = 'released'",
            project_id,
            change.documents.clone()
        );
        let named: Vec<(String, i64)> = named.all(&mut self.db.read().await?).await?;
        let named: std::collections::HashMap<String, i64> = named.into_iter().collect();
        if let Some(unknown) = change.documents.iter().find(|id| !named.contains_key(*id)) {
            return Err(Error::not_found(format!(
                "The project has no document \"{unknown}\", so nothing was moved."
            )));
        }
        let mut documents: Vec<i64> = named.into_values().collect();
        if let Some(set) = &change.set {
            self.set_named(actor, project, set).await?;
            documents.extend(members(&mut self.db.read().await?, project_id, set).await?);
        } else if documents.is_empty() {
            return Err(Error::invalid("Say which documents to move: give their ids, or a set."));
        }
        documents.sort_unstable();
        documents.dedup();

        let mut left = &documents[..];
        while !left.is_empty() {
            let mut tx = self.db.write().await?;
            let pace = self.pace(&mut tx).await?;
            let step = left.split_off(..left.len().min(pace.portion())).unwrap_or_default();
            move_step(&mut tx, step, partition).await?;
            note_reshaped(&mut tx, project_id);
            pace.commit(tx).await?;
        }
        Ok(documents.len() as u64)
    }

    /// Has the set's units go out before the others of their batch or, without `first`, in their usual turn.
    pub async fn send_set_first(
        &self,
        actor: &Actor,
        layer: &LayerName,
        set: &str,
        first: bool,
    ) -> Result<()> {
        let seat = Seat::find(&mut self.db.read().await?, actor, layer).await?.managing()?;
        self.set_named(actor, &layer.project, set).await?;
        let documents = members(&mut self.db.read().await?, seat.project, set).await?;
        for documents in documents.chunks(4096) {
            let units = query!(
                "SELECT id FROM unit WHERE document = ANY($1) AND layer + 0 = $2",
                documents.to_vec(),
                seat.layer
            );
            let units: Vec<i64> = units.all(&mut self.db.read().await?).await?;
            let mut left = &units[..];
            while !left.is_empty() {
                let mut tx = self.db.write().await?;
                let pace = self.pace(&mut tx).await?;
                let step = left.split_off(..left.len().min(pace.portion())).unwrap_or_default();
                let change = match first {
                    true => "UPDATE unit SET rank = rank - $2 WHERE id = ANY($1) AND rank >= 0",
                    false => "UPDATE unit SET rank = rank + $2 WHERE id = ANY($1) AND rank < 0",
                };
                tx.stage(query!(change, step.to_vec(), HEAD_START));
                pace.commit(tx).await?;
            }
        }
        Ok(())
    }
}

async fn move_step(tx: &mut Tx, documents: &[i64], partition: Option<&str>) -> Result<()> {
    let units = query!(
        "SELECT u.layer, d.partition, u.queue, COUNT(*) FROM document d JOIN unit u ON u.document = d.id
         WHERE d.id = ANY($1) AND (SELECT state FROM batch WHERE id = u.batch) = 'released'
         GROUP BY u.layer, d.partition, u.queue",
        documents.to_vec()
    );
    for (layer, before, queue, units) in units.all::<(i64, Option<String>, Queue, i64)>(tx).await? {
        for (partition, units) in [(before.as_deref(), -units), (partition, units)] {
            if let Some(partition) = partition {
                add_to_partition(tx, layer, partition, UnitStatus::from(queue), units);
            }
        }
    }
    tx.stage(query!("UPDATE document SET partition = $2 WHERE id = ANY($1)", documents.to_vec(), partition));
    Ok(())
}
