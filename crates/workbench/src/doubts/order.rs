//! The order in which a layer's fresh units go out.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::pool::{next_buckets, pooled};
use super::{ContradictionCounts, count_contradictions};
use crate::access::Seat;
use crate::db::{Source, Tx, query, stored_as_text};
use crate::routing::{Bucket, Queue};
use crate::unit::{Unit, select_unit};
use crate::{Actor, Event, LayerName, Result, Workbench};

const EVENT: &str = "work_order";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WorkOrder {
    /// Seeded, so the gold is a fair sample of its documents.
    #[default]
    Random,
    /// Those that the layer's latest model is least sure of go first.
    LeastCertain,
}
stored_as_text!(WorkOrder);

#[derive(Clone, Copy, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WorkOrderChange {
    pub order: WorkOrder,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct DoubtStanding {
    pub order: WorkOrder,
    /// The latest change of the order.
    pub changed: Option<Event>,
    /// Without a model, the order is random whatever was chosen.
    pub has_model: bool,
    /// Fresh units that have a score, and so go out before the others of their batch.
    pub scored: u64,
    /// Units of the gold that a model contradicts.
    pub contradicted: ContradictionCounts,
}

impl WorkOrder {
    pub fn name(self) -> &'static str {
        match self {
            WorkOrder::Random => "random",
            WorkOrder::LeastCertain => "least_certain",
        }
    }

    pub(crate) async fn of(source: &mut impl Source, layer: i64) -> Result<WorkOrder> {
        query!("SELECT work_order FROM layer WHERE id = $1", layer).one(source).await
    }
}

impl Workbench {
    pub async fn set_work_order(&self, actor: &Actor, layer: &LayerName, order: WorkOrder) -> Result<()> {
        let mut tx = self.db.write().await?;
        let seat = Seat::find(&mut tx, actor, layer).await?.managing()?;
        if WorkOrder::of(&mut tx, seat.layer).await? != order {
            tx.stage(query!("UPDATE layer SET work_order = $2 WHERE id = $1", seat.layer, order));
            self.record(&mut tx, actor.id, seat.layer, None, EVENT, order.name());
        }
        tx.commit().await
    }

    /// For judges and managers.
    pub async fn doubt_standing(&self, actor: &Actor, layer: &LayerName) -> Result<DoubtStanding> {
        let seat = Seat::find(&mut self.db.read().await?, actor, layer).await?.overseeing()?;
        let has_model = self.latest_model(seat.layer).await?.is_some();
        let mut reader = self.db.read().await?;
        let changed = query!(
            "SELECT e.kind, a.name, e.detail, e.created_at FROM event e JOIN account a ON a.id = e.account
             WHERE e.unit IS NULL AND e.layer = $1 AND e.kind = $2 ORDER BY e.id + 0 DESC LIMIT 1",
            seat.layer,
            EVENT
        );
        let mut scored = 0;
        for bucket in next_buckets(&mut reader, seat.layer).await?.1 {
            let pool =
                query!(concat!("SELECT COUNT(*)", pooled!()), bucket.batch, seat.layer, bucket.language);
            scored += pool.one::<u64>(&mut reader).await?;
        }
        Ok(DoubtStanding {
            order: WorkOrder::of(&mut reader, seat.layer).await?,
            changed: changed.optional(&mut reader).await?,
            has_model,
            scored,
            contradicted: count_contradictions(&mut reader, seat.layer).await?,
        })
    }
}

/// The least certain unit of a bucket, for a claim that will grant it. `None` where the usual order holds: for work
/// that has been begun or skipped, for a set that was sent first, and while nothing is scored.
pub(crate) async fn least_certain(tx: &mut Tx, layer: i64, bucket: &Bucket) -> Result<Option<Unit>> {
    if bucket.queue != Queue::Fresh || !bucket.people.0.is_empty() {
        return Ok(None);
    }
    let first = query!(
        select_unit!(
            "",
            concat!(
                "WHERE u.id = (SELECT id",
                pooled!(),
                "ORDER BY doubt DESC, rank LIMIT 1)
                 AND NOT EXISTS (SELECT 1 FROM unit s WHERE s.batch = $1 AND s.layer = $2 AND s.queue = 5
                    AND s.language = $3 AND s.people = '' AND s.queue < 7 AND s.rank < 0)"
            )
        ),
        bucket.batch,
        layer,
        &bucket.language
    );
    let first = first.optional::<Unit>(tx).await?;
    if let Some(unit) = &first {
        tx.stage(query!("UPDATE unit SET chosen_by_model = 1 WHERE id = $1", unit.id));
    }
    Ok(first)
}
