//! Units by stage, for each layer and each partition.

use serde::Serialize;
use utoipa::ToSchema;

use crate::access::Seat;
use crate::db::{Source, query};
use crate::progress::stage_counts;
use crate::{Actor, Result, StageCounts, UnitStatus, Workbench};

/// Further partitions are counted together.
pub const MOST_PARTITIONS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct LayerProgress {
    pub name: String,
    pub stages: StageCounts,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct PartitionProgress {
    /// Null for the units that are in none of the partitions listed.
    pub name: Option<String>,
    pub stages: StageCounts,
}

impl Workbench {
    /// For the layers of the project that the actor oversees.
    pub async fn progress_by_layer(&self, actor: &Actor, project: &str) -> Result<Vec<LayerProgress>> {
        by_layer(&mut self.db.read().await?, actor, project).await
    }
}

pub(super) async fn by_layer(
    source: &mut impl Source,
    actor: &Actor,
    project: &str,
) -> Result<Vec<LayerProgress>> {
    let mut layers = Vec::new();
    for seat in Seat::in_project(source, actor, project, None).await? {
        if seat.roles.oversees() {
            layers.push(LayerProgress {
                stages: stage_counts(source, seat.layer).await?,
                name: seat.layer_name,
            });
        }
    }
    Ok(layers)
}

pub(super) async fn by_partition(
    source: &mut impl Source,
    layer: i64,
    all: &StageCounts,
) -> Result<Vec<PartitionProgress>> {
    let rows = query!(
        "SELECT partition, status, units FROM partition_tally
         WHERE layer = $1 AND units > 0 AND status <> 'withdrawn' ORDER BY partition LIMIT $2",
        layer,
        MOST_PARTITIONS * all.by_status().len()
    );
    let rows: Vec<(String, UnitStatus, u64)> = rows.all(source).await?;
    let (mut partitions, mut listed) = (Vec::new(), StageCounts::default());
    for rows in rows.chunk_by(|a, b| a.0 == b.0).take(MOST_PARTITIONS) {
        let mut stages = StageCounts::default();
        for &(_, status, units) in rows {
            stages.add(status, units);
            listed.add(status, units);
        }
        partitions.push(PartitionProgress { name: Some(rows[0].0.clone()), stages });
    }
    // The databases sort text differently.
    partitions.sort_by(|a, b| a.name.cmp(&b.name));

    let mut rest = StageCounts::default();
    for ((status, units), (_, listed)) in all.by_status().into_iter().zip(listed.by_status()) {
        rest.add(status, units.saturating_sub(listed));
    }
    if !partitions.is_empty() && rest.total > 0 {
        partitions.push(PartitionProgress { name: None, stages: rest });
    }
    Ok(partitions)
}

impl StageCounts {
    /// From gold back to the units not begun.
    pub fn by_status(&self) -> [(UnitStatus, u64); 7] {
        [
            (UnitStatus::Gold, self.gold),
            (UnitStatus::Adjudication, self.adjudication),
            (UnitStatus::CrossCheck, self.cross_check),
            (UnitStatus::Annotating, self.annotating),
            (UnitStatus::SetAside, self.set_aside),
            (UnitStatus::Fresh, self.fresh),
            (UnitStatus::Waiting, self.waiting),
        ]
    }
}
