//! One's own work, and what became of it.

mod backdrop;
mod comparison;
mod pilot;
mod telling;

use goldlens_model::{Annotation, Stage};
use serde::{Deserialize, Serialize};

pub use backdrop::{Backdrop, has_only_mentions};
pub use comparison::{GoldComparison, GoldDifference, ReviewerNote};
pub use pilot::{PilotBatch, PilotDispute, PilotOption, PilotRulings, PilotUnit};

use super::{TaskRow, TaskState, task_columns};
use crate::access::Seat;
use crate::db::{Json, Query, Source, from_columns, query};
use crate::routing::Phase;
use crate::unit::{Unit, select_unit};
use crate::{Actor, LayerName, Result, Timestamp, Workbench};

const ENTRIES_PER_PAGE: usize = 50;
/// How many tasks one request looks through for those that were decided otherwise.
const MOST_SEARCHED: usize = 1000;
/// A page ends early once it has compared this many code points, as where units are whole documents.
const MOST_COMPARED: usize = 500_000;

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
    /// The unit is no longer part of the corpus.
    pub is_withdrawn: bool,
    /// That is because its break was mended, and other units have its place.
    pub is_replaced: bool,
    /// How the unit was decided. Only among `outcomes`, and only where it is gold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<GoldComparison>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub struct OutcomeFilter {
    /// The `next` of the page before.
    pub before: Option<i64>,
    /// Only the units whose gold differs from your version.
    #[param(required = false)]
    pub changed: bool,
}

#[derive(Clone, Debug, Default, Serialize, utoipa::ToSchema)]
pub struct Outcomes {
    /// Up to 50. There can be fewer, or none, although more follow.
    pub entries: Vec<HistoryEntry>,
    /// Null at the end of the history.
    pub next: Option<i64>,
}

struct OwnTask {
    unit: Unit,
    task: TaskRow,
    submitted_at: Option<Timestamp>,
    counted: bool,
}
from_columns!(OwnTask { unit, task, submitted_at, counted });

macro_rules! own_tasks {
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
    /// The actor's submitted tasks, newest first, from the one before `before` on. It shows no gold.
    pub async fn history(
        &self,
        actor: &Actor,
        layer: &LayerName,
        before: Option<i64>,
        limit: u32,
    ) -> Result<Vec<HistoryEntry>> {
        self.entries(actor, layer, |seat| submitted(seat, before, limit.min(200) as usize)).await
    }

    /// The actor's tasks that wait for an answer.
    pub async fn parked_tasks(&self, actor: &Actor, layer: &LayerName) -> Result<Vec<HistoryEntry>> {
        let parked = own_tasks!("(t.state = 'held' OR t.state = 'parked') AND t.expires_at IS NULL");
        self.entries(actor, layer, |seat| query!(parked, seat.layer, seat.account)).await
    }

    /// The history with each gold unit's outcome. Should one of those be reopened, the actor cannot annotate it.
    pub async fn outcomes(
        &self,
        actor: &Actor,
        layer: &LayerName,
        filter: OutcomeFilter,
    ) -> Result<Outcomes> {
        let mut page = Outcomes { entries: Vec::new(), next: filter.before };
        let (mut searched, mut compared) = (0, 0);
        while searched < MOST_SEARCHED && compared < MOST_COMPARED && page.entries.len() < ENTRIES_PER_PAGE {
            let mut reader = self.db.snapshot().await?;
            let seat = Seat::find(&mut reader, actor, layer).await?;
            let schema = self.schema_of(&mut reader, &seat).await?;
            let rows: Vec<OwnTask> =
                submitted(&seat, page.next, ENTRIES_PER_PAGE + 1).all(&mut reader).await?;
            let (mut entries, mut shown) = (Vec::new(), Vec::new());
            let mut room = ENTRIES_PER_PAGE - page.entries.len();
            for row in rows.iter().take(ENTRIES_PER_PAGE) {
                if room == 0 || compared >= MOST_COMPARED {
                    break;
                }
                let mut entry = row.entry(&mut reader, &seat).await?;
                if entry.is_gold {
                    let own = row.version(&mut reader).await?;
                    entry.outcome =
                        Some(self.compare(&mut reader, (&seat, &schema), &row.unit, Some(own)).await?);
                    compared += row.unit.range.len();
                    // Leaving a unit out of the changed ones tells its gold too.
                    shown.push(&row.unit);
                }
                room -= usize::from(filter.admits(&entry));
                entries.push(entry);
            }
            drop(reader);
            let gone = self.note_units_seen(&seat, &shown).await?;
            entries.iter_mut().filter(|entry| gone.contains(&entry.unit)).for_each(|entry| {
                (entry.is_gold, entry.outcome) = (false, None);
            });
            searched += entries.len();
            page.next = entries.last().map(|entry| entry.task).filter(|_| entries.len() < rows.len());
            page.entries.extend(entries.into_iter().filter(|entry| filter.admits(entry)));
            if page.next.is_none() {
                break;
            }
        }
        Ok(page)
    }

    async fn entries(
        &self,
        actor: &Actor,
        layer: &LayerName,
        select: impl FnOnce(&Seat) -> Query,
    ) -> Result<Vec<HistoryEntry>> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?;
        let mut entries = Vec::new();
        for row in select(&seat).all::<OwnTask>(&mut reader).await? {
            entries.push(row.entry(&mut reader, &seat).await?);
        }
        Ok(entries)
    }
}

fn submitted(seat: &Seat, before: Option<i64>, most: usize) -> Query {
    query!(
        own_tasks!(
            "t.submitted_at IS NOT NULL
             AND (t.submitted_at, t.id) < (COALESCE((SELECT submitted_at FROM task WHERE id = $3), $5), $3)
             ORDER BY t.submitted_at DESC, t.id DESC LIMIT $4"
        ),
        seat.layer,
        seat.account,
        before.unwrap_or(i64::MAX),
        most,
        i64::MAX
    )
}

impl OutcomeFilter {
    fn admits(self, entry: &HistoryEntry) -> bool {
        !self.changed || entry.outcome.as_ref().is_some_and(|outcome| !outcome.differences.is_empty())
    }
}

impl OwnTask {
    async fn entry(&self, source: &mut impl Source, seat: &Seat) -> Result<HistoryEntry> {
        let OwnTask { unit, task, .. } = self;
        let is_withdrawn = unit.state.phase == Phase::Withdrawn;
        let is_gold = unit.shows_gold_to(seat) && (!task.test || seat.roles.oversees());
        let is_current = task.test || task.stage != Stage::Annotate || task.turn == unit.state.round;
        let revisable = match task.test {
            true => task.revision > 0 && unit.is_test && !is_gold,
            false => unit.state.can_revise(task.author()),
        };
        Ok(HistoryEntry {
            task: task.id,
            unit: unit.id,
            stage: task.stage,
            document: unit.document_name.clone(),
            excerpt: unit.opening_words(source).await?,
            state: task.state,
            submitted_at: self.submitted_at,
            counted: self.counted && is_current,
            revisable: revisable && !is_withdrawn,
            is_gold,
            is_withdrawn,
            is_replaced: !unit.state.replaced_by.is_empty(),
            outcome: None,
        })
    }

    async fn version(&self, source: &mut impl Source) -> Result<Annotation> {
        let body = query!(
            "SELECT body FROM version WHERE task = $1 AND revision = $2",
            self.task.id,
            self.task.revision
        );
        Ok(body.one::<Json<_>>(source).await?.0)
    }
}
