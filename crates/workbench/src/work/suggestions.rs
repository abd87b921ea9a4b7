//! What a system proposes for a unit. Two people who accept the same proposal agree without having judged, so
//! a random share of the units goes out without it, to both their annotators.

use goldlens_model::{Annotation, Schema};

use super::Work;
use crate::Result;
use crate::access::Seat;
use crate::db::{Json, Source, query};
use crate::routing::draw;
use crate::unit::Unit;

const WITHHELD: i64 = 0;

/// What a new task to annotate the unit stores as its `suggestions`.
pub(super) async fn choose(source: &mut impl Source, seat: &Seat, unit: &Unit) -> Result<Option<i64>> {
    if !seat.has_suggestions {
        return Ok(None);
    }
    let latest = query!(
        "SELECT s.batch FROM suggestion s WHERE s.unit = $1 AND (SELECT state FROM batch WHERE id = s.batch) = 'released'
         ORDER BY s.batch DESC LIMIT 1",
        unit.id
    );
    let is_withheld = draw(seat.seed, "withheld", unit.id) % 100 < seat.withheld_percent;
    Ok(latest.optional(source).await?.map(|batch| if is_withheld { WITHHELD } else { batch }))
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
