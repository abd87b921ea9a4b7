//! One's own work.

use goldlens_model::Stage;
use serde::Serialize;

use super::{TaskRow, TaskState, task_columns};
use crate::access::Seat;
use crate::db::query;
use crate::routing::Phase;
use crate::unit::{Unit, select_unit};
use crate::{Actor, LayerName, Result, Timestamp, Workbench};

#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct HistoryEntry {
    pub task: i64,
    pub unit: i64,
    pub stage: Stage,
    pub document: String,
    pub excerpt: String,
    pub state: TaskState,
    pub submitted_at: Option<Timestamp>,
    /// False when it came too late, or the unit has been reopened since.
    pub counted: bool,
    pub revisable: bool,
    pub is_gold: bool,
}

macro_rules! entries {
    ($rest:expr) => {
        select_unit!(
            concat!(task_columns!(), ", t.submitted_at, v.task IS NOT NULL AND v.uncounted_because IS NULL"),
            concat!(
                "JOIN task t ON t.unit = u.id LEFT JOIN version v ON v.task = t.id AND v.revision = t.revision
                 WHERE t.layer = $1 AND t.account = $2 AND ",
                $rest
            )
        )
    };
}

impl Workbench {
    /// The actor's submitted tasks, newest first, from the one before `before` on.
    pub async fn history(
        &self,
        actor: &Actor,
        layer: &LayerName,
        before: Option<i64>,
        limit: u32,
    ) -> Result<Vec<HistoryEntry>> {
        self.entries(actor, layer, |seat| {
            query!(
                entries!(
                    "t.submitted_at IS NOT NULL
                     AND (t.submitted_at, t.id) < (COALESCE((SELECT submitted_at FROM task WHERE id = $3), $5), $3)
                     ORDER BY t.submitted_at DESC, t.id DESC LIMIT $4"
                ),
                seat.layer, seat.account, before.unwrap_or(i64::MAX), limit.min(200), i64::MAX
            )
        })
        .await
    }

    /// The actor's tasks that wait for an answer.
    pub async fn parked_tasks(&self, actor: &Actor, layer: &LayerName) -> Result<Vec<HistoryEntry>> {
        let parked = entries!("(t.state = 'held' OR t.state = 'parked') AND t.expires_at IS NULL");
        self.entries(actor, layer, |seat| query!(parked, seat.layer, seat.account)).await
    }

    async fn entries(
        &self,
        actor: &Actor,
        layer: &LayerName,
        select: impl FnOnce(&Seat) -> crate::db::Query,
    ) -> Result<Vec<HistoryEntry>> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?;
        let rows: Vec<(Unit, TaskRow, Option<Timestamp>, bool)> = select(&seat).all(&mut reader).await?;
        let mut entries = Vec::new();
        for (unit, task, submitted_at, counted) in rows {
            entries.push(HistoryEntry {
                task: task.id,
                unit: unit.id,
                stage: task.stage,
                excerpt: unit.opening_words(&mut reader).await?,
                state: task.state,
                submitted_at,
                counted: counted && (task.stage != Stage::Annotate || task.turn == unit.state.round),
                revisable: unit.state.can_revise(task.author()),
                is_gold: unit.state.phase == Phase::Gold,
                document: unit.document_name,
            });
        }
        Ok(entries)
    }
}
