//! What a system proposes for a unit. Two people who accept the same proposal agree without having judged, so
//! a random share of the units goes out without it, to both their annotators.

use goldlens_model::{Annotation, Schema, Stage, Task};

use super::Work;
use crate::access::Seat;
use crate::db::{Json, Source, json, query};
use crate::models::MODEL_BATCHES;
use crate::routing::{Queue, draw};
use crate::unit::Unit;
use crate::{Actor, Result, Workbench};

const WITHHELD: i64 = 0;

/// What a new task to annotate the unit stores as its `suggestions`. A model's are made once the claim is over.
pub(super) async fn choose(source: &mut impl Source, seat: &Seat, unit: &Unit) -> Result<Option<i64>> {
    let mut imported = None;
    if seat.has_suggestions {
        let latest = query!(
            "SELECT s.batch FROM suggestion s WHERE s.unit = $1 AND (SELECT state FROM batch WHERE id = s.batch) = 'released'
             ORDER BY s.batch DESC LIMIT 1",
            unit.id
        );
        imported = latest.optional(source).await?;
    }
    let is_withheld = || draw(seat.seed, "withheld", unit.id) % 100 < seat.withheld_percent;
    let batch = imported.or(seat.suggesting_model.map(|model| MODEL_BATCHES + model));
    Ok(batch.map(|batch| if is_withheld() { WITHHELD } else { batch }))
}

pub(super) async fn shown_with(
    source: &mut impl Source,
    schema: &Schema,
    Work { task, unit, .. }: &Work,
) -> Result<Option<Annotation>> {
    let Some(batch) = task.suggestions.filter(|batch| *batch != WITHHELD && task.revision == 0) else {
        return Ok(None);
    };
    let stored = query!("SELECT body FROM suggestion WHERE unit = $1 AND batch = $2", unit.id, batch);
    let Some(Json(stored)) = stored.optional(source).await? else { return Ok(None) };
    let mut shown = unit.present(schema, stored);
    shown.retain_spans(|span| schema.usable_labels().any(|label| label.name == span.label));
    shown.arcs.retain(|arc| {
        schema.usable_arc_labels().any(|label| label.name == schema.split_subtype(&arc.label).0)
    });
    Ok(Some(shown).filter(|shown| !shown.is_empty()))
}

impl Workbench {
    /// Adds the model's suggestions, if the task is still to get them. They are stored, so that they never change, and
    /// the unit's other annotators get the same. The caller must hold no connection.
    pub(super) async fn with_model_suggestions(
        &self,
        actor: &Actor,
        model: Option<i64>,
        shown: Task,
    ) -> Result<Task> {
        if model.is_none() || shown.stage != Stage::Annotate || shown.suggestions.is_some() {
            return Ok(shown);
        }
        let mut reader = self.db.read().await?;
        let mut work = Work::find(&mut reader, actor, shown.id).await?;
        let Some(batch) =
            work.task.suggestions.filter(|batch| *batch > MODEL_BATCHES && work.task.revision == 0)
        else {
            return Ok(shown);
        };
        let (schema, unit) = (self.schema_of(&mut reader, &work.seat).await?, work.unit.id);
        let is_stored =
            || query!("SELECT COUNT(*) FROM suggestion WHERE unit = $1 AND batch = $2", unit, batch);
        if is_stored().one(&mut reader).await? {
            return Ok(Task { suggestions: shown_with(&mut reader, &schema, &work).await?, ..shown });
        }
        drop(reader);
        let made = self.model_suggestions(&work.unit).await;
        let made = made
            .inspect_err(|error| tracing::warn!("a task goes without suggestions: {error}"))
            .ok()
            .flatten();

        let mut tx = self.db.write().await?;
        let is_open = query!("SELECT queue <> $2 FROM unit WHERE id = $1", unit, Queue::Withdrawn);
        if !is_stored().one::<bool>(&mut tx).await? {
            let is_open: bool = is_open.one(&mut tx).await?;
            tx.stage(match made {
                Some(made) if is_open => {
                    query!("INSERT INTO suggestion VALUES ($1, $2, $3)", unit, batch, json(&made))
                }
                _ => query!("UPDATE task SET suggestions = NULL WHERE id = $1", shown.id),
            });
        }
        work.task.suggestions =
            query!("SELECT suggestions FROM task WHERE id = $1", shown.id).one(&mut tx).await?;
        let suggestions = shown_with(&mut tx, &schema, &work).await?;
        tx.commit().await.map(|()| Task { suggestions, ..shown })
    }
}
