//! Making and undoing a fix. One transaction records what is to be done, and short ones do it. Any process
//! finishes a fix that was cut short.

use std::time::Instant;

use super::edit::{BEING_CORRECTED, Edit, NOT_GOLD, Subject};
use super::records::{BulkFix, FixState};
use super::swapping::first_target;
use super::{Chosen, FixAction, FixRequest, Swaps, chosen};
use crate::access::Seat;
use crate::db::{Source, Tx, json, query};
use crate::search::digest;
use crate::unit::Unit;
use crate::{Actor, DecisionKind, Error, LayerName, Result, Workbench};

const STEP_UNITS: usize = 128;
const STEP_CHARS: i64 = 100_000;
const NOTE_CHARS: usize = 1000;

impl Workbench {
    /// The same request again gives the same fix.
    pub async fn fix(&self, actor: &Actor, layer: &LayerName, request: &FixRequest) -> Result<BulkFix> {
        let (seat, schema) = self.searcher(actor, layer).await?;
        let note = request.note.trim();
        let note = if note.is_empty() { "" } else { crate::short_text("A note", note, NOTE_CHARS)? };
        let (edit, hits) = (Edit::new(&schema, &request.change)?, chosen(&request.hits)?);
        let id = self.make_fix(&seat, &edit, hits, note).await?;
        self.fix_record(actor, layer, id).await
    }

    /// Records a fix and carries it out.
    pub(super) async fn make_fix(&self, seat: &Seat, edit: &Edit, hits: Chosen, note: &str) -> Result<i64> {
        let (label, link) = (edit.label.as_ref().map(|label| i64::from(label.id)), edit.stored_link());
        let what = json(&(seat.layer, seat.account, edit.action, label, &link));
        let digest =
            digest([what.as_str(), &edit.swaps.stored(&Vec::from_iter(hits.values().flatten().copied()))]);
        let plan = self.try_out(seat, edit, hits, Default::default()).await?.plan;

        let mut tx = self.db.write().await?;
        let id = match (same_fix(&mut tx, digest).await?, plan.iter().all(|(_, hits, _)| hits.is_empty())) {
            (Some(id), _) => id,
            (None, true) => {
                let reason = plan.into_iter().find_map(|(.., reason)| reason).unwrap_or_default();
                return Err(Error::conflict(format!("Nothing was changed. {reason}")));
            }
            (None, false) => {
                let id: i64 = query!("SELECT COALESCE(MAX(id), 0) + 1 FROM fix").one(&mut tx).await?;
                tx.stage(query!(
                    "INSERT INTO fix VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, NULL, NULL)",
                    id,
                    seat.layer,
                    seat.account,
                    digest,
                    edit.action,
                    label,
                    link,
                    note,
                    self.clock.now()
                ));
                let rows = plan.into_iter().map(|(unit, hits, reason)| {
                    let state = if hits.is_empty() { FixState::LeftOut } else { FixState::Waiting };
                    [id.into(), unit.into(), edit.swaps.stored(&hits).into(), state.into(), reason.into()]
                });
                tx.insert("INSERT INTO fix_unit (fix, unit, hits, state, reason)", rows.collect(), "")
                    .await?;
                id
            }
        };
        tx.commit().await?;
        while self.advance_fix(id).await? {}
        Ok(id)
    }

    /// Gives the units their earlier gold back, except those that have changed since. Asking again retries those.
    pub async fn undo_fix(&self, actor: &Actor, layer: &LayerName, id: i64) -> Result<BulkFix> {
        let (seat, _) = self.searcher(actor, layer).await?;
        if self.fix_record(actor, layer, id).await?.change.action == FixAction::Reopen {
            return Err(Error::conflict("A reopening cannot be undone: its units are in a new round."));
        }
        while self.advance_fix(id).await? {}
        let mut tx = self.db.write().await?;
        tx.stage(query!(
            "UPDATE fix SET undone_by = $2, undone_at = $3 WHERE id = $1 AND undone_at IS NULL",
            id,
            seat.account,
            self.clock.now()
        ));
        tx.stage(query!(
            "UPDATE fix_unit SET state = 'undoing' WHERE fix = $1 AND state IN ('changed', 'kept')",
            id
        ));
        tx.commit().await?;
        while self.advance_fix(id).await? {}
        self.fix_record(actor, layer, id).await
    }

    pub(in crate::search) async fn resume_fixes(&self, deadline: Instant) -> Result<()> {
        let open = query!("SELECT fix FROM fix_unit WHERE state = 'waiting' OR state = 'undoing' LIMIT 1");
        let open = open.optional(&mut self.db.read().await?).await?;
        while let Some(id) = open
            && Instant::now() < deadline
            && self.advance_fix(id).await?
        {}
        Ok(())
    }

    /// Does the next few units, and says whether there may be more.
    async fn advance_fix(&self, id: i64) -> Result<bool> {
        let mut tx = self.db.write().await?;
        let pace = self.pace(&mut tx).await?;
        let (open, has_more) = next_units(&mut tx, id, pace.portion().min(STEP_UNITS)).await?;
        let fix = query!(
            "SELECT layer, COALESCE(undone_by, account), undone_at IS NOT NULL, note, action, label, link FROM fix WHERE id = $1",
            id
        );
        let ((layer, account, is_undone, note), (action, label, link)): (
            (_, _, bool, String),
            (_, _, Option<String>),
        ) = fix.one(&mut tx).await?;
        let seat = Seat::of(&mut tx, account, layer).await?;
        let schema = self.schema_of(&mut tx, &seat).await?;
        self.expire_leases(&mut tx, layer).await?;
        let subjects =
            Subject::read(&mut tx, layer, &schema, open.iter().map(|(unit, _)| *unit).collect()).await?;
        let mut subjects = subjects.into_iter().peekable();
        let step = Step { fix: id, seat: &seat, note: &note };
        let edit =
            Edit::of(&schema, action, label, link.as_deref().map(|link| first_target(&schema, link).0));
        for (unit, hits) in &open {
            let untouched = if is_undone { FixState::Kept } else { FixState::LeftOut };
            match (subjects.next_if(|subject| subject.unit.id == *unit), &edit) {
                (None, _) => step.settle(&mut tx, *unit, untouched, Some(NOT_GOLD)),
                (Some(subject), _) if is_undone => self.unfix_unit(&mut tx, &step, subject.unit).await?,
                (Some(subject), Ok(edit)) => self.fix_unit(&mut tx, &step, edit, subject, hits).await?,
                // The label has been retired meanwhile.
                (Some(_), Err(refusal)) => step.settle(&mut tx, *unit, untouched, Some(&refusal.to_string())),
            }
        }
        pace.commit(tx).await.map(|()| has_more)
    }

    async fn fix_unit(
        &self,
        tx: &mut Tx,
        step: &Step<'_>,
        edit: &Edit,
        subject: Subject,
        hits: &str,
    ) -> Result<()> {
        let (hits, swaps) = Swaps::read(hits)?;
        let edited = edit.clone().swapping(swaps).apply(&subject, &hits);
        let Subject { mut unit, text, .. } = subject;
        let reason = edited.refusals.iter().find_map(Option::clone);
        let changed = edited.refusals.iter().filter(|refusal| refusal.is_none()).count();
        let Some(first) = edited.refusals.iter().position(Option::is_none) else {
            step.settle(tx, unit.id, FixState::LeftOut, reason.as_deref());
            return Ok(());
        };
        let old_decision = unit.decision;
        if edit.action == FixAction::Reopen {
            self.reopen_unit(tx, step.seat, &mut unit, step.note).await?;
        } else {
            let body = edited.body(&unit);
            self.redecide(tx, step.seat, &mut unit, DecisionKind::BulkFixed, body);
            if !step.note.is_empty() {
                self.record(tx, step.seat.account, unit.layer, Some(unit.id), "fixed", step.note);
            }
        }
        tx.stage(query!(
            "UPDATE fix_unit SET state = 'changed', reason = COALESCE($3, reason), words = $4, changed = $5, old_decision = $6,
                new_decision = (SELECT decision FROM unit WHERE id = $2) WHERE fix = $1 AND unit = $2",
            step.fix,
            unit.id,
            reason,
            format!("{:.200}", text.indexed().slice(hits[first].range).unwrap_or_default()),
changed,
            old_decision
        ));
        Ok(())
    }

    async fn unfix_unit(&self, tx: &mut Tx, step: &Step<'_>, mut unit: Unit) -> Result<()> {
        // A later fix that has been undone leaves the unit as this one made it.
        let earlier = query!(
            "SELECT earlier.body FROM fix_unit x JOIN decision earlier ON earlier.id = x.old_decision
                JOIN decision made ON made.id = x.new_decision JOIN decision latest ON latest.id = $3
             WHERE x.fix = $1 AND x.unit = $2 AND latest.round = made.round
                AND (latest.id = made.id OR (latest.kind = 'restored' AND latest.body = made.body))",
            step.fix,
            unit.id,
            unit.decision
        );
        let refusal = match earlier.optional::<String>(tx).await? {
            None if unit.decision.is_none() => Some(NOT_GOLD),
            None => Some("The unit's gold has changed since the fix."),
            Some(_) if unit.state.reviewer.is_some() => Some(BEING_CORRECTED),
            Some(body) => {
                self.redecide(tx, step.seat, &mut unit, DecisionKind::Restored, body);
                None
            }
        };
        step.settle(
            tx,
            unit.id,
            if refusal.is_some() { FixState::Kept } else { FixState::Restored },
            refusal,
        );
        Ok(())
    }

    fn redecide(&self, tx: &mut Tx, seat: &Seat, unit: &mut Unit, kind: DecisionKind, body: String) {
        self.decide(tx, seat, unit, kind, None, body);
        unit.state.show_to(seat.account);
        unit.save(tx);
    }
}

/// What all the units of one step share.
struct Step<'a> {
    fix: i64,
    seat: &'a Seat,
    note: &'a str,
}

impl Step<'_> {
    fn settle(&self, tx: &mut Tx, unit: i64, state: FixState, reason: Option<&str>) {
        tx.stage(query!(
            "UPDATE fix_unit SET state = $3, reason = $4 WHERE fix = $1 AND unit = $2",
            self.fix,
            unit,
            state,
            reason
        ));
    }
}

/// One step's units with their hits, and whether there may be more.
async fn next_units(tx: &mut Tx, fix: i64, most: usize) -> Result<(Vec<(i64, String)>, bool)> {
    let open = query!(
        "SELECT unit, hits, (SELECT end_at - start_at FROM unit WHERE id = x.unit) FROM fix_unit x
         WHERE fix = $1 AND (state = 'waiting' OR state = 'undoing') ORDER BY unit LIMIT $2",
        fix,
        most
    );
    let (mut units, mut room) = (Vec::new(), STEP_CHARS);
    for (unit, length) in open.all::<(_, Option<i64>)>(tx).await? {
        units.push(unit);
        room -= length.unwrap_or(0);
        if room <= 0 {
            break;
        }
    }
    let has_more = room <= 0 || units.len() == most;
    Ok((units, has_more))
}

/// A fix that changed nothing may be tried again.
async fn same_fix(source: &mut impl Source, digest: i64) -> Result<Option<i64>> {
    let same = query!(
        "SELECT f.id FROM fix f WHERE f.digest = $1
            AND EXISTS (SELECT 1 FROM fix_unit x WHERE x.fix = f.id AND x.state <> 'left_out')",
        digest
    );
    same.optional(source).await
}
