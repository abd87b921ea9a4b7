//! What a layer's model is unsure of, and where it contradicts the gold.
//!
//! `measure` and `contradicting` are the rules, as pure functions. In the background, `pool` scores fresh units for the
//! `order` of work, and `checking` compares the gold with the model, for the `findings` in the audit.

mod checking;
mod contradicting;
mod findings;
mod measure;
mod order;
mod pool;

use std::time::{Duration, Instant};

pub(crate) use findings::count_contradictions;
pub use findings::{
    CONTRADICTIONS_PER_PAGE, ContradictedUnit, ContradictionCounts, ContradictionQuery, ContradictionRuling,
    Contradictions,
};
pub(crate) use order::least_certain;
pub use order::{DoubtStanding, WorkOrder, WorkOrderChange};

use crate::access::Seat;
use crate::db::query;
use crate::unit::Unit;
use crate::{Actor, LayerName, Result, Workbench};

/// Of each second or so, the part in which new steps are begun.
const TICK: Duration = Duration::from_millis(250);
/// One step predicts at most this many units, and stops at the one that passes this many code points.
const STEP_UNITS: usize = 128;
const STEP_LENGTH: usize = 20_000;

impl Workbench {
    pub(crate) async fn tend_doubts(&self) -> Result<()> {
        let deadline = Instant::now() + TICK;
        // Asked here, so that no model is kept in memory for a layer that has nothing to do.
        let layers = query!(
            "SELECT l.id FROM layer l LEFT JOIN gold_check c ON c.layer = l.id
             WHERE l.work_order = $1
                OR (l.suggesting_model IS NOT NULL AND (l.suggesting_model <> COALESCE(c.model, 0) OR c.unswept > 0))
                OR EXISTS (SELECT 1 FROM search_change s WHERE s.layer = l.id AND s.number > c.followed)",
            WorkOrder::LeastCertain
        );
        let mut busy: Vec<i64> = layers.all(&mut self.db.read().await?).await?;
        // Layers take turns, and one that fails does not hold up the others.
        while !busy.is_empty() {
            for layer in std::mem::take(&mut busy) {
                match self.doubt_step(layer).await {
                    Ok(has_more) => busy.extend((has_more && Instant::now() < deadline).then_some(layer)),
                    Err(error) => tracing::warn!("a model's doubts will be sought again: {error}"),
                }
            }
        }
        Ok(())
    }

    /// Does now all that a server would do in the background with the layer's latest model.
    pub async fn catch_up_doubts(&self, actor: &Actor, layer: &LayerName) -> Result<()> {
        let seat = Seat::find(&mut self.db.read().await?, actor, layer).await?.overseeing()?;
        self.log_gold_changes(seat.layer).await?;
        while self.doubt_step(seat.layer).await? {}
        Ok(())
    }

    /// Whether there may be more to do.
    async fn doubt_step(&self, layer: i64) -> Result<bool> {
        let model = self.latest_model(layer).await?;
        let has_checked = self.check_some_gold(layer, model.as_ref()).await?;
        let Some(model) = model else { return Ok(has_checked) };
        Ok(self.score_some_units(layer, &model).await? || has_checked)
    }
}

/// How many of these units one step takes: at least one, if there is any.
fn one_step<'a>(units: impl IntoIterator<Item = &'a Unit>) -> usize {
    let mut length = 0;
    let has_room = |unit: &&Unit| {
        let before = length;
        length += unit.range.len();
        before < STEP_LENGTH
    };
    units.into_iter().take(STEP_UNITS).take_while(has_room).count()
}
