//! Says cheaply whether a layer's gold may have changed. Work in other projects and layers leaves it as it is.

use serde::Serialize;

use crate::Result;
use crate::access::Seat;
use crate::db::{Source, query};
use crate::progress::stage_counts;

/// The same in every process, so it can be stored. Imports, sets and withdrawals are in `documents_basis`.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct GoldStamp {
    pub gold_units: u64,
    pub units: u64,
    /// Grows when a document is purged.
    pub purges: i64,
    /// The project's latest: a reopened unit, a fix, a ruling on a lens and a new table of links each add one.
    pub event: Option<i64>,
    /// Logged and flagged together, so logging them changes nothing.
    changes: i64,
    /// A unit that is flagged already adds no change when it is decided again.
    recent_decision: Option<i64>,
}

impl GoldStamp {
    pub async fn read(source: &mut impl Source, seat: &Seat) -> Result<GoldStamp> {
        // One statement, so that no unit moves from the flags to the log in between.
        let newest = query!(
            "SELECT COALESCE(g.epoch, 0), COALESCE(g.changes, 0) + f.units, f.decision,
                (SELECT MAX(u.decision) FROM search_change c JOIN unit u ON u.id = c.unit
                 WHERE c.layer = $1 AND c.number > g.changes - 64),
                (SELECT MAX((SELECT MAX(e.id) FROM event e WHERE e.layer = l.id AND e.kind <> 'skipped' AND e.kind <> 'passed'))
                 FROM layer l WHERE l.project = $2)
             FROM (SELECT COUNT(*) AS units, MAX(decision) AS decision FROM unit WHERE layer = $1 AND search_stale = 1
                    AND batch IN (SELECT id FROM batch WHERE project = $2 AND state = 'released')) f
                LEFT JOIN search_log g ON g.layer = $1",
            seat.layer,
            seat.project
        );
        let (purges, changes, flagged, logged, event): (_, _, Option<i64>, _, _) = newest.one(source).await?;
        let (stages, recent_decision) = (stage_counts(source, seat.layer).await?, flagged.max(logged));
        Ok(GoldStamp {
            gold_units: stages.gold,
            units: stages.total,
            purges,
            event,
            changes,
            recent_decision,
        })
    }
}
