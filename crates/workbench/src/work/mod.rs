//! The work loop: claim a task, keep a draft, submit; and the ways in which a unit leaves that path.

mod claim;
mod history;
mod intervention;
mod lease;
mod notes;
mod review;
mod submit;
mod suggestions;

use std::time::Duration;

use goldlens_model::{Annotation, Draft, Exchange, Purpose, Range, Stage, Task};
use serde::{Deserialize, Serialize};

pub use claim::NextOptions;
pub(crate) use claim::open_buckets;
pub use history::*;
pub(crate) use lease::{end_leases, end_test_leases};
pub use notes::UnitNote;
pub(crate) use notes::notes_on;

use crate::access::{Seat, select_seat};
use crate::db::{Columns, FromRow, Json, Source, Tx, from_columns, query, stored_as_text};
use crate::routing::{AccountId, Author};
use crate::unit::{Unit, unit_columns, unit_joins};
use crate::{Actor, Error, Result, Timestamp, Workbench};

/// How long a task is held without a sign of life.
pub const LEASE: Duration = Duration::from_secs(30 * 60);
/// For a task that comes to someone who may be away: a reassignment, or an answered question.
pub(crate) const LONG_LEASE: Duration = Duration::from_secs(3 * 24 * 3600);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TaskState {
    Held,
    /// Waiting for an answer. It keeps its slot, and does not expire.
    Parked,
    /// The lease ended without a submission. The draft is kept, and a late submission may still count.
    Lapsed,
    /// The same, but ended by someone else's act, so a draft or a renewal does not take the slot again.
    Revoked,
    Skipped,
    Submitted,
}
stored_as_text!(TaskState);

#[derive(Clone, Debug)]
pub(crate) struct TaskRow {
    pub id: i64,
    pub account: AccountId,
    pub stage: Stage,
    pub purpose: Purpose,
    /// The unit's round or turn when the task was made.
    pub turn: u32,
    /// Seeds the order in which versions are shown.
    pub shuffle: u32,
    pub state: TaskState,
    pub expires_at: Option<Timestamp>,
    /// Of the latest submission; 0 before the first.
    pub revision: u32,
    pub draft: Option<String>,
    pub draft_revision: u32,
    /// On a hidden test unit. It looks like any other task, and takes no slot of its unit.
    pub test: bool,
    /// The batch or the model whose suggestions it shows; 0 where they are withheld.
    pub suggestions: Option<i64>,
}
from_columns!(TaskRow {
    id,
    account,
    stage,
    purpose,
    turn,
    shuffle,
    state,
    expires_at,
    revision,
    draft,
    draft_revision,
    test,
    suggestions
});

macro_rules! task_columns {
    () => {
        ", t.id, t.account, t.stage, t.purpose, t.turn, t.shuffle, t.state, t.expires_at, t.revision, t.draft, t.draft_revision,
           t.test, t.suggestions"
    };
}
pub(crate) use task_columns;

/// A task with everything that acting on it needs.
pub(crate) struct Work {
    pub seat: Seat,
    pub task: TaskRow,
    pub unit: Unit,
}
from_columns!(Work { seat, task, unit });

impl Work {
    /// The actor's own task.
    pub async fn find(source: &mut impl Source, actor: &Actor, id: i64) -> Result<Work> {
        Ok(Work::find_with_bases(source, actor, id).await?.0)
    }

    /// Also whether its project uses any knowledge base.
    async fn find_with_bases(source: &mut impl Source, actor: &Actor, id: i64) -> Result<(Work, bool)> {
        let work = query!(
            select_seat!(
                concat!(
                    task_columns!(),
                    ", ",
                    unit_columns!(),
                    ", EXISTS (SELECT 1 FROM knowledge_base k WHERE k.project = p.id AND k.state = 'ready')
                        OR EXISTS (SELECT 1 FROM remote_base_use r WHERE r.project = p.id)"
                ),
                concat!(
                    "JOIN task t ON t.layer = l.id JOIN unit u ON u.id = t.unit",
                    unit_joins!(),
                    "WHERE t.id = $2"
                )
            ),
            actor.id,
            id
        );
        match work.optional::<(Work, bool)>(source).await?.filter(|(work, _)| work.seat.is_inside()) {
            None => Err(Error::not_found(format!("There is no task {id} in a layer that you belong to."))),
            Some((work, _)) if work.task.account != actor.id => {
                Err(Error::forbidden("This task belongs to someone else."))
            }
            Some(found) => Ok(found),
        }
    }
}

impl TaskRow {
    pub fn has_slot(&self) -> bool {
        matches!(self.state, TaskState::Held | TaskState::Parked)
    }

    pub fn author(&self) -> Author {
        Author { account: self.account, task: self.id }
    }

    pub fn set_state(&mut self, tx: &mut Tx, state: TaskState, expires_at: Option<Timestamp>) {
        (self.state, self.expires_at) = (state, expires_at);
        tx.stage(query!(
            "UPDATE task SET state = $2, expires_at = $3 WHERE id = $1",
            self.id,
            state,
            expires_at
        ));
    }
}

impl Workbench {
    /// One's own task, in any state.
    pub async fn task(&self, actor: &Actor, id: i64) -> Result<Task> {
        let mut reader = self.db.read().await?;
        let work = Work::find(&mut reader, actor, id).await?;
        let task = self.present_task(&mut reader, &work, false).await?;
        drop(reader);
        self.with_model_suggestions(actor, work.seat.suggesting_model, task).await
    }

    /// `is_new` saves looking for what only an older task can have.
    async fn present_task(&self, source: &mut impl Source, work: &Work, is_new: bool) -> Result<Task> {
        let Work { seat, task, unit } = work;
        let schema = self.schema_of(source, seat).await?;
        let unit_text = unit.text_for(source, &schema).await?;
        let ((text, context), tokens) = (unit_text.split(), unit_text.tokens());
        let base = self.base_gold(source, seat, unit).await?;
        let senses = crate::inventories::offers(source, &schema, unit, (&text, &tokens), &base).await?;
        let numbered = |revision, stored| Draft { revision, annotation: unit.present(&schema, stored) };
        let draft = task
            .draft
            .as_deref()
            .map(serde_json::from_str::<Annotation>)
            .transpose()
            .map_err(Error::storage)?;
        let mut submitted = None;
        if task.revision > 0 {
            let body =
                query!("SELECT body FROM version WHERE task = $1 AND revision = $2", task.id, task.revision);
            submitted = Some(numbered(task.revision, body.one::<Json<_>>(source).await?.0));
        }
        let mut exchanges = Vec::new();
        if !is_new || task.purpose == Purpose::Correction {
            let asked = query!(
                "SELECT text, answer, start_at - $4, end_at - $4 FROM question
                 WHERE unit = $1 AND (task = $2 OR ($3 = 1 AND task IS NULL AND answer IS NULL)) ORDER BY id",
                unit.id,
                task.id,
                task.purpose == Purpose::Correction,
                unit.range.start
            );
            exchanges = asked.all(source).await?;
        }
        Ok(Task {
            id: task.id,
            stage: task.stage,
            purpose: task.purpose,
            unit: unit.id,
            document: unit.document_name.clone(),
            start: unit.range.start,
            text,
            context,
            language: unit.document_language.clone(),
            tokens,
            base,
            senses,
            schema_version: schema.version,
            guideline_version: seat.guideline_version,
            suggestions: suggestions::shown_with(source, &schema, work).await?,
            expires_at: task.expires_at.map(|time| time.to_string()),
            versions: review::versions_to_review(source, &schema, work).await?,
            draft: draft.map(|stored| numbered(task.draft_revision, stored)),
            submitted,
            exchanges,
        })
    }
}

impl FromRow for Exchange {
    fn from_row(columns: &mut Columns) -> Result<Exchange> {
        let (question, answer, start, end): (_, _, Option<_>, Option<_>) = columns.take()?;
        Ok(Exchange { question, answer, span: start.zip(end).map(|(start, end)| Range { start, end }) })
    }
}
