//! A layer that requires another. Its units open where the base is gold, its tasks show that gold, and work that
//! was done on a base that has changed since is reported to its judges.
//!
//! A decision only notes the stretch in `base_check`. The units follow at the next claim, or in the background.

use goldlens_model::{Annotation, Offset, Range};

use crate::access::Seat;
use crate::db::{Json, Source, Tx, query};
use crate::export::JoinedUnits;
use crate::routing::{AccountId, BaseWait, Bucket, Phase, Queue, UnitState};
use crate::unit::{Unit, select_unit};
use crate::{Result, Workbench};

/// Of each kind of catching up, in one claim.
pub(crate) const STEPS_IN_A_CLAIM: usize = 16;
/// Goes around the name of the base.
const BASE_CHANGED: [&str; 2] = [
    "The gold of \"",
    "\" has changed here since work on this unit began. Correcting the unit shows it as it is now; check that this gold still holds.",
];

/// For a new unit that has no gold.
pub(crate) fn initial_state(has_base: bool, wanted: u32) -> UnitState {
    UnitState {
        base: if has_base { BaseWait::Unchecked } else { BaseWait::Over },
        ..UnitState::fresh(wanted)
    }
}

/// Tells the layers that build on the unit that its gold is about to go, or to become `decided` by someone.
pub(crate) fn note_base_change(tx: &mut Tx, unit: &Unit, decided: Option<(AccountId, &str)>) {
    let (by, body) = decided.unzip();
    tx.stage(query!(
        "INSERT INTO base_check
         SELECT id, $2, $3, $4, CASE WHEN (SELECT body FROM decision WHERE unit = $5 ORDER BY id DESC LIMIT 1) <> $6 THEN $7 END
         FROM layer WHERE requires = $1
         ON CONFLICT (layer, document, start_at, end_at) DO UPDATE SET changed_by = COALESCE(excluded.changed_by, base_check.changed_by)",
        unit.layer, unit.document, unit.range.start, unit.range.end, unit.id, body.unwrap_or_default(), by
    ));
}

/// `SELECT` from the gold units `u` of the layer `$1` that touch `$3` to `$4` in the document `$2`.
macro_rules! gold_over {
    () => {
        " WHERE u.layer = $1 AND u.document = $2 AND u.decision IS NOT NULL AND u.start_at < $4 AND u.end_at > $3
            AND u.start_at >= COALESCE((SELECT MAX(o.start_at) FROM unit o
                WHERE o.layer = $1 AND o.document = $2 AND o.decision IS NOT NULL AND o.start_at <= $3), 0) "
    };
}
pub(crate) use gold_over;

impl Workbench {
    /// The caller has made sure that this closes no circle.
    pub(crate) async fn set_requirement(&self, tx: &mut Tx, layer: i64, base: Option<i64>) -> Result<()> {
        tx.stage(query!(
            "UPDATE layer SET requires = $2, base_sweep = 0 WHERE id = $1 AND COALESCE(requires, 0) <> COALESCE($2, 0)",
            layer,
            base
        ));
        self.follow_base(tx, layer, base, STEPS_IN_A_CLAIM).await.map(drop)
    }

    /// The gold over the unit of the layers that this one builds on, the nearest first, as a task shows it.
    pub(crate) async fn base_gold(
        &self,
        source: &mut impl Source,
        seat: &Seat,
        unit: &Unit,
    ) -> Result<Vec<Annotation>> {
        let (mut shown, mut next) = (Vec::new(), seat.requires);
        while let Some(layer) = next {
            let base = Seat::of(source, seat.account, layer).await?;
            // Not the answer to a hidden test that they have in hand.
            let gold = query!(
                concat!(
                    "SELECT u.start_at, u.end_at, g.body FROM unit u JOIN decision g ON g.id = u.decision",
                    gold_over!(),
                    "AND (u.test = 0 OR NOT EXISTS (SELECT 1 FROM task t WHERE t.unit = u.id AND t.account + 0 = $5
                        AND t.test = 1 AND t.revision = 0 AND t.state <> 'skipped')) ORDER BY u.start_at"
                ),
                layer, unit.document, unit.range.start, unit.range.end, seat.account
            );
            let mut joined = JoinedUnits::default();
            for (range, Json(annotation)) in gold.all::<(Range, _)>(source).await? {
                joined.add(range, annotation);
            }
            joined.annotation.retain_spans(|span| unit.range.contains(span.range()));
            shown.push(unit.present(&*self.schema_of(source, &base).await?, joined.annotation));
            next = base.requires;
        }
        Ok(shown)
    }

    /// Whoever is given a task has seen the gold under it, and so is neither tested on that nor asked to redo it.
    pub(crate) async fn note_base_seen(&self, tx: &mut Tx, seat: &Seat, unit: &Unit) -> Result<()> {
        let mut next = seat.requires;
        while let Some(layer) = next {
            let under = query!(
                select_unit!("", gold_over!()),
                layer,
                unit.document,
                unit.range.start,
                unit.range.end
            );
            for mut base in under.all::<Unit>(tx).await? {
                base.state.show_to(seat.account);
                base.save(tx);
            }
            next = query!("SELECT requires FROM layer WHERE id = $1", layer).one(tx).await?;
        }
        Ok(())
    }

    /// Brings some of the layer's units into line with its base. Says whether there may be more.
    pub(crate) async fn follow_base(
        &self,
        tx: &mut Tx,
        layer: i64,
        base: Option<i64>,
        most: usize,
    ) -> Result<bool> {
        let swept = sweep(tx, layer, most).await?;
        let checks = query!(
            "SELECT document, start_at, end_at, changed_by FROM base_check WHERE layer = $1
             ORDER BY document, start_at, end_at LIMIT $2",
            layer,
            most
        );
        let checks: Vec<(i64, Range, Option<AccountId>)> = checks.all(tx).await?;
        let mut done = 0;
        for &(document, Range { start, end }, changed_by) in &checks {
            let over = query!(
                select_unit!(
                    "",
                    "WHERE u.document = $1 AND u.layer + 0 = $2 AND u.start_at < $4 AND u.end_at > $3
                        AND (SELECT state FROM batch WHERE id = u.batch) = 'released'"
                ),
                document,
                layer,
                start,
                end
            );
            for mut unit in over.all::<Unit>(tx).await? {
                self.follow_in_unit(tx, &mut unit, base, changed_by).await?;
                done += 1;
            }
            let gone =
                "DELETE FROM base_check WHERE layer = $1 AND document = $2 AND start_at = $3 AND end_at = $4";
            tx.stage(query!(gone, layer, document, start, end));
            if done >= most {
                return Ok(true);
            }
        }
        let unchecked = query!(
            "SELECT queue, priority, batch, language, people, units FROM tally
             WHERE layer = $1 AND units > 0 AND queue = $2 ORDER BY priority DESC, batch LIMIT 1",
            layer,
            Queue::Unchecked
        );
        let Some(bucket) = unchecked.optional::<Bucket>(tx).await? else {
            return Ok(swept || checks.len() == most);
        };
        for mut unit in Unit::first_in(tx, layer, &bucket, most as i64).await? {
            self.follow_in_unit(tx, &mut unit, base, None).await?;
        }
        Ok(true)
    }

    async fn follow_in_unit(
        &self,
        tx: &mut Tx,
        unit: &mut Unit,
        base: Option<i64>,
        changed_by: Option<AccountId>,
    ) -> Result<()> {
        let before = unit.state.clone();
        let is_ready = match base {
            Some(base) => is_gold_under(tx, base, unit).await?,
            None => true,
        };
        unit.state.base = if is_ready { BaseWait::Over } else { BaseWait::Waiting };
        if let Some(by) = changed_by.filter(|_| unit.state.is_begun()) {
            self.record(tx, by, unit.layer, Some(unit.id), "base_changed", "");
            unit.state.base_changed_by = Some(by);
            if unit.state.phase == Phase::Gold {
                self.report_base_change(tx, unit);
            }
        }
        if unit.state != before {
            unit.save(tx);
        }
        Ok(())
    }

    /// Puts a unit that is gold in the judges' inbox, if its base has changed. The caller saves the unit.
    pub(crate) fn report_base_change(&self, tx: &mut Tx, unit: &mut Unit) {
        if let Some(by) = unit.state.base_changed_by.take() {
            tx.stage(query!(
                "INSERT INTO question (id, layer, unit, account, text, created_at)
                 SELECT (SELECT COALESCE(MAX(id), 0) + 1 FROM question), $1, $2, $3, $4 || b.name || $5, $6
                 FROM layer l JOIN layer b ON b.id = l.requires WHERE l.id = $1
                    AND NOT EXISTS (SELECT 1 FROM question WHERE unit = $2 AND text = $4 || b.name || $5 AND answer IS NULL)",
                unit.layer, unit.id, by, BASE_CHANGED[0], BASE_CHANGED[1], self.clock.now()
            ));
        }
    }

    pub(crate) async fn tend_bases(&self) -> Result<()> {
        let behind = query!(
            "SELECT id FROM layer l WHERE base_sweep IS NOT NULL OR EXISTS (SELECT 1 FROM base_check c WHERE c.layer = l.id)
                OR EXISTS (SELECT 1 FROM tally t WHERE t.layer = l.id AND t.units > 0 AND t.queue = $1)",
            Queue::Unchecked
        );
        let behind: Vec<i64> = behind.all(&mut self.db.read().await?).await?;
        for layer in behind {
            self.catch_up_with_base(layer, 8).await?;
        }
        Ok(())
    }

    /// In at most this many transactions.
    pub(crate) async fn catch_up_with_base(&self, layer: i64, steps: usize) -> Result<()> {
        for _ in 0..steps {
            let mut tx = self.db.write().await?;
            let pace = self.pace(&mut tx).await?;
            let base = query!("SELECT requires FROM layer WHERE id = $1", layer).one(&mut tx).await?;
            let has_more = self.follow_base(&mut tx, layer, base, pace.portion().min(512)).await?;
            pace.commit(tx).await?;
            if !has_more {
                break;
            }
        }
        Ok(())
    }
}

/// After the requirement has changed, notes the next few documents as a whole. Says whether there were any.
async fn sweep(tx: &mut Tx, layer: i64, most: usize) -> Result<bool> {
    let from = query!("SELECT project, base_sweep FROM layer WHERE id = $1", layer);
    let (project, Some(after)): (i64, Option<i64>) = from.one(tx).await? else { return Ok(false) };
    let next = query!(
        "SELECT id, length FROM document WHERE id > $1 AND project + 0 = $2 ORDER BY id LIMIT $3",
        after,
        project,
        most
    );
    let documents: Vec<(i64, Offset)> = next.all(tx).await?;
    let rows =
        documents.iter().map(|&(id, length)| [layer.into(), id.into(), Offset::ZERO.into(), length.into()]);
    tx.insert(
        "INSERT INTO base_check (layer, document, start_at, end_at)",
        rows.collect(),
        "ON CONFLICT DO NOTHING",
    )
    .await?;
    let last = documents.last().map(|(id, _)| *id).filter(|_| documents.len() == most);
    tx.stage(query!("UPDATE layer SET base_sweep = $2 WHERE id = $1", layer, last));
    Ok(last.is_some())
}

/// Whether the base's gold leaves nothing of the unit out but white space.
async fn is_gold_under(source: &mut impl Source, base: i64, unit: &Unit) -> Result<bool> {
    let gold = query!(
        concat!("SELECT u.start_at, u.end_at FROM unit u", gold_over!(), "ORDER BY u.start_at"),
        base,
        unit.document,
        unit.range.start,
        unit.range.end
    );
    let gold: Vec<Range> = gold.all(source).await?;
    if gold.len() < 2 && gold.iter().all(|only| only.contains(unit.range)) {
        return Ok(!gold.is_empty());
    }
    let excerpt = unit.excerpt(source, unit.range).await?;
    let starts = std::iter::once(unit.range.start).chain(gold.iter().map(|range| range.end));
    let ends = gold.iter().map(|range| range.start).chain([unit.range.end]);
    let text = excerpt.indexed();
    Ok(starts
        .zip(ends)
        .all(|(start, end)| text.slice(Range { start, end }).is_none_or(|gap| gap.trim().is_empty())))
}
