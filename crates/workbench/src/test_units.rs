//! Hidden test units: gold that goes out among the ordinary work, to measure each annotator. A task on one
//! leaves the unit as it is, so routing and agreement never hear of it.

use crate::access::Seat;
use crate::db::{Source, Tx, query};
use crate::routing::{Phase, draw};
use crate::unit::{Unit, select_unit};
use crate::{Actor, Error, LayerName, Result, Workbench};

pub const MOST_TEST_UNITS: u64 = 10_000;
/// Looked at in one claim, since the person may have seen the gold of some.
const CANDIDATES: i64 = 32;

impl Workbench {
    /// Makes a gold unit a hidden test unit, or an ordinary one again.
    pub async fn set_test_unit(
        &self,
        actor: &Actor,
        layer: &LayerName,
        unit: i64,
        is_test: bool,
    ) -> Result<()> {
        let (mut tx, seat, unit) = self.intervene(actor, layer, unit).await?;
        let seat = seat.managing()?;
        if is_test && unit.state.phase != Phase::Gold {
            return Err(Error::conflict("Only a gold unit can be a test unit."));
        }
        let is_quoted = query!("SELECT COUNT(*) FROM guideline_example WHERE unit = $1", unit.id);
        if is_test && is_quoted.one(&mut tx).await? {
            return Err(Error::conflict("The guideline has quoted this unit, so people know its gold."));
        }
        if unit.is_test != is_test {
            tx.stage(query!("UPDATE unit SET test = $2, search_stale = 1 WHERE id = $1", unit.id, is_test));
            self.record(
                &mut tx,
                actor.id,
                seat.layer,
                Some(unit.id),
                if is_test { "made_a_test_unit" } else { "no_longer_a_test_unit" },
                "",
            );
            check_test_limit(&mut tx, seat.layer, 0).await?;
        }
        tx.commit().await
    }

    /// Draws gold units at random until the layer has `wanted` test units, and says how many it has then.
    pub async fn draw_test_units(&self, actor: &Actor, layer: &LayerName, wanted: u64) -> Result<u64> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?.managing()?;
        if wanted > MOST_TEST_UNITS {
            return Err(too_many());
        }
        let gold = query!(
            "SELECT u.id FROM unit u WHERE u.layer = $1 AND u.decision IS NOT NULL AND u.test = 0
                AND NOT EXISTS (SELECT 1 FROM guideline_example e WHERE e.unit = u.id)
                AND (SELECT state = 'released' AND pilot = 0 FROM batch WHERE id = u.batch)",
            seat.layer
        );
        let mut drawn: Vec<i64> = gold.all(&mut reader).await?;
        drop(reader);
        drawn.sort_by_cached_key(|unit| draw(seat.seed, "test unit", *unit));

        let mut tx = self.db.write().await?;
        let present = count_test_units(&mut tx, seat.layer).await?;
        drawn.truncate(wanted.saturating_sub(present) as usize);
        tx.stage(query!(
            "UPDATE unit SET test = 1, search_stale = 1 WHERE id = ANY($1) AND decision + 0 IS NOT NULL",
            drawn
        ));
        let total = count_test_units(&mut tx, seat.layer).await?;
        self.record(&mut tx, actor.id, seat.layer, None, "drew_test_units", &(total - present).to_string());
        tx.commit().await.map(|()| total)
    }

    pub async fn test_unit_count(&self, actor: &Actor, layer: &LayerName) -> Result<u64> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, layer).await?.overseeing()?;
        count_test_units(&mut reader, seat.layer).await
    }
}

/// A test unit for this claim, if it is the turn of one and the person has one left. Judges and managers get
/// none, since they can look the answers up.
pub(crate) async fn due(tx: &mut Tx, seat: &Seat, claim: i64) -> Result<Option<Unit>> {
    if seat.test_percent == 0
        || seat.roles.oversees()
        || draw(seat.seed, "test turn", claim) % 100 >= seat.test_percent
    {
        return Ok(None);
    }
    let pivot = query!(
        "SELECT id FROM unit WHERE layer = $1 AND test = 1 ORDER BY id LIMIT 1
         OFFSET $2 % (SELECT COUNT(*) + 1 FROM unit WHERE layer = $1 AND test = 1)",
        seat.layer,
        draw(seat.seed, "test place", claim)
    );
    let pivot: i64 = pivot.optional(tx).await?.unwrap_or(0);
    for (from, to) in [(pivot, i64::MAX), (0, pivot - 1)] {
        let untried = query!(
            select_unit!(
                "",
                "WHERE u.layer = $1 AND u.test = 1 AND u.id BETWEEN $2 AND $3 AND u.queue + 0 = 10
                    AND ($4 = '' OR u.language = '' OR $4 LIKE '%,' || u.language || ',%')
                    AND (SELECT state FROM batch WHERE id = u.batch) = 'released'
                    AND NOT EXISTS (SELECT 1 FROM task t WHERE t.unit = u.id AND t.account + 0 = $5
                        AND (t.test = 0 OR t.state <> 'lapsed'))
                 ORDER BY u.id LIMIT $6"
            ),
            seat.layer,
            from,
            to,
            seat.languages.stored(),
            seat.account,
            CANDIDATES
        );
        let is_new = |unit: &Unit| {
            !unit.state.seen.iter().chain(&unit.state.annotators).any(|known| *known == seat.account)
        };
        if let Some(unit) = untried.all(tx).await?.into_iter().find(is_new) {
            return Ok(Some(unit));
        }
    }
    Ok(None)
}

/// The tests that may still come to this person. Their workload counts them, or its standing still would give one away.
pub(crate) async fn count_untried(source: &mut impl Source, seat: &Seat) -> Result<u64> {
    if seat.test_percent == 0 || seat.roles.oversees() {
        return Ok(0);
    }
    query!(
        "SELECT COUNT(*) FROM unit u WHERE u.layer = $1 AND u.test = 1 AND u.queue + 0 = 10
            AND NOT EXISTS (SELECT 1 FROM task t WHERE t.unit = u.id AND t.account + 0 = $2 AND (t.test = 0 OR t.state <> 'lapsed'))",
        seat.layer, seat.account
    )
    .one(source)
    .await
}

pub(crate) async fn check_test_limit(tx: &mut Tx, layer: i64, arriving: u64) -> Result<()> {
    match count_test_units(tx, layer).await? + arriving > MOST_TEST_UNITS {
        true => Err(too_many()),
        false => Ok(()),
    }
}

fn too_many() -> Error {
    Error::TooLarge(format!("A layer has at most {MOST_TEST_UNITS} test units."))
}

pub(crate) async fn count_test_units(source: &mut impl Source, layer: i64) -> Result<u64> {
    query!("SELECT COUNT(*) FROM unit WHERE layer = $1 AND test = 1 AND decision + 0 IS NOT NULL", layer)
        .one(source)
        .await
}
