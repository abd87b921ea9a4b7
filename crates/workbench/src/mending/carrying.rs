//! Carries work from superseded units to those that take their place. A version counts again where it covers
//! the new unit, is not cut and is still finished; otherwise it becomes its author's draft. Gold goes the same way,
//! and otherwise becomes a suggestion.

use std::collections::BTreeMap;

use goldlens_model::{Annotation, IndexedText, LayerKind, Offset, Range, Stage};

use super::recutting::Recutting;
use crate::access::Seat;
use crate::db::{Json, Tx, from_columns, json, query};
use crate::routing::{AccountId, Author, BaseWait, People, Queue, UnitState};
use crate::unit::{Unit, add_to_partition, add_to_tally};
use crate::work::LONG_LEASE;
use crate::{DecisionKind, Error, Result, UnitStatus, Workbench};

/// An old unit with its work, in document offsets and with label ids, so that a merge can still be undone.
struct Former {
    unit: Unit,
    gold: Option<Annotation>,
    suggestions: Option<Annotation>,
    work: BTreeMap<AccountId, OwnWork>,
}

struct OwnWork {
    task: i64,
    is_submitted: bool,
    body: Json<Annotation>,
}
from_columns!(OwnWork { task, is_submitted, body });

impl Workbench {
    pub(super) async fn supersede(
        &self,
        tx: &mut Tx,
        seat: &Seat,
        old: Vec<Unit>,
        new: &[Range],
        text: &IndexedText<'_>,
    ) -> Result<Vec<i64>> {
        if let Some(test) = old.iter().find(|unit| unit.is_test) {
            let message = format!(
                "Unit {} is a hidden test, and mending it would lose its scores. Stop testing with it first.",
                test.id
            );
            return Err(Error::conflict(message));
        }
        let mut formers = Vec::new();
        for unit in old {
            formers.push(Former::read(tx, unit).await?);
        }
        let first: i64 = query!("SELECT MAX(id) + 1 FROM unit").one(tx).await?;
        let ids: Vec<i64> = (first..).take(new.len()).collect();
        let (schema, mut has_gold) = (self.schema_of(tx, seat).await?, None);
        for (&id, &range) in ids.iter().zip(new) {
            let mut unit = create(tx, &formers, id, range).await?;
            let recutting = Recutting::new(tx, &schema, new, &unit).await?;
            let gold = recutting
                .carry(formers.iter().filter_map(|former| Some((former.unit.range, former.gold.as_ref()?))));
            // Mentions and chains can be corrected so that they fit. A tree cannot, and goes back to annotation.
            if gold.is_cut && (schema.kind == LayerKind::Entities || schema.chains) {
                return Err(cut_gold(&formers, range, text));
            }
            let is_gold = gold.is_finished && formers.iter().all(|former| former.gold.is_some());
            self.carry_versions(tx, seat, (&formers, &recutting), &mut unit, is_gold).await?;
            if is_gold {
                self.carry_gold(tx, seat, &mut unit, gold.body());
                if schema.kind == LayerKind::Entities || schema.chains {
                    self.report_joined_mentions(tx, seat, &formers, &mut unit);
                }
                has_gold.get_or_insert(id);
            } else {
                carry_suggestions(tx, &formers, &recutting, &unit);
                self.resize_if_pilot(tx, seat, &mut unit).await?;
                if unit.state.is_fully_annotated() {
                    self.route(tx, seat, &mut unit).await?;
                }
            }
            unit.save(tx);
        }
        let (now, listed) =
            (self.clock.now(), ids.iter().map(i64::to_string).collect::<Vec<_>>().join(" and "));
        for Former { mut unit, .. } in formers {
            if let Some(heir) = has_gold {
                tx.stage(query!(
                    "UPDATE question SET unit = $2 WHERE unit = $1 AND task IS NULL AND answer IS NULL",
                    unit.id,
                    heir
                ));
            }
            tx.stage(query!(
                "UPDATE question SET answer = 'The break was mended.', answered_by = $2, answered_at = $3 WHERE unit = $1 AND answer IS NULL",
                unit.id, seat.account, now
            ));
            // The question and that answer come back with the asker's task.
            tx.stage(query!(
                "INSERT INTO question (id, layer, unit, task, account, text, created_at, answer, answered_by, answered_at)
                 SELECT (SELECT MAX(id) FROM question) + ROW_NUMBER() OVER (ORDER BY t.id, q.id), q.layer, t.unit, t.id, q.account,
                    q.text, q.created_at, q.answer, q.answered_by, q.answered_at
                 FROM question q JOIN task t ON t.account + 0 = q.account
                 WHERE q.unit = $1 AND q.task IS NOT NULL AND t.unit = ANY($2) AND t.state = 'held'",
                unit.id, ids.clone()
            ));
            unit.state.replaced_by.clone_from(&ids);
            self.withdraw_unit(tx, seat, &mut unit).await?;
            self.record(tx, seat.account, seat.layer, Some(unit.id), "mended", &format!("now unit {listed}"));
        }
        Ok(ids)
    }

    async fn carry_versions(
        &self,
        tx: &mut Tx,
        seat: &Seat,
        (formers, recutting): (&[Former], &Recutting<'_>),
        unit: &mut Unit,
        is_gold: bool,
    ) -> Result<()> {
        let mut people: BTreeMap<AccountId, Vec<(Range, &OwnWork)>> = BTreeMap::new();
        for Former { unit, work, .. } in formers {
            work.iter()
                .for_each(|(account, own)| people.entry(*account).or_default().push((unit.range, own)));
        }
        let mut carried: Vec<_> = people
            .into_iter()
            .map(|(account, works)| {
                let work = recutting.carry(works.iter().map(|(range, own)| (*range, &own.body.0)));
                let counts = work.is_finished
                    && works.len() == formers.len()
                    && works.iter().all(|(_, own)| own.is_submitted);
                (counts, account, works[0].1.task, work.body())
            })
            .collect();
        // Finished versions take their slots first.
        carried.sort_by_key(|(counts, ..)| !counts);
        let (team, now) = (seat.team(tx).await?, self.clock.now());
        let first: i64 = query!("SELECT COALESCE(MAX(id), 0) + 1 FROM task").one(tx).await?;
        for (task, (counts, account, from, body)) in
            (first..).zip(carried.into_iter().filter(|(counts, ..)| *counts || !is_gold))
        {
            tx.stage(query!(
                "INSERT INTO task (id, layer, unit, account, stage, purpose, turn, shuffle, state, claimed_at, suggestions, carried_from)
                 SELECT $1, layer, $2, account, stage, purpose, $3, shuffle, 'lapsed', claimed_at,
                    CASE WHEN suggestions > 0 THEN $4 ELSE suggestions END, id FROM task WHERE id = $5",
                task, unit.id, unit.state.round, unit.batch, from
            ));
            if counts {
                tx.stage(query!(
                    "UPDATE task SET state = 'submitted', revision = 1, submitted_at = (SELECT submitted_at FROM task WHERE id = $2) WHERE id = $1",
                    task, from
                ));
                tx.stage(query!(
                    "INSERT INTO version SELECT $1, 1, $2, NULL, schema_version, guideline_version, created_at
                     FROM version WHERE task = $3 ORDER BY revision DESC LIMIT 1",
                    task, body, from
                ));
                unit.state.annotate(Author { account, task });
                continue;
            }
            tx.stage(query!("UPDATE task SET draft = $2, draft_revision = 1 WHERE id = $1", task, body));
            if unit.state.refusal(account, Stage::Annotate).is_none()
                && team.has_role_for(account, Queue::Fresh)
            {
                tx.stage(query!(
                    "UPDATE task SET state = 'held', expires_at = $2 WHERE id = $1",
                    task,
                    now + LONG_LEASE
                ));
                unit.state.claim(account, Stage::Annotate);
            } else {
                unit.state.lapsed = true;
            }
        }
        Ok(())
    }

    fn carry_gold(&self, tx: &mut Tx, seat: &Seat, unit: &mut Unit, gold: String) {
        self.decide(tx, seat, unit, DecisionKind::Carried, None, gold);
        tx.stage(query!(
            "UPDATE guideline_example SET unit = $1 WHERE unit = ANY($2) AND start_at >= $3 AND end_at <= $4",
            unit.id,
            unit.state.replaces.clone(),
            unit.range.start,
            unit.range.end
        ));
        tx.stage(query!(
            "INSERT INTO ruling_note SELECT $1, task, start_at, end_at, account, text, created_at FROM ruling_note
             WHERE unit = ANY($2) AND start_at >= $3 AND end_at <= $4",
            unit.id, unit.state.replaces.clone(), unit.range.start, unit.range.end
        ));
    }

    fn report_joined_mentions(&self, tx: &mut Tx, seat: &Seat, formers: &[Former], unit: &mut Unit) {
        if let [first, second] = formers {
            // "St." and "Olaf" were marked apart, or one not at all. The full stop may have been left out.
            let gap =
                Range { start: first.unit.range.end - Offset(2), end: second.unit.range.start + Offset(1) };
            if formers
                .iter()
                .flat_map(|former| &former.gold)
                .flat_map(|gold| &gold.spans)
                .any(|span| span.range().overlaps(gap))
            {
                let report = "Two units were joined here. Check whether the break had cut a mention.";
                self.ask(tx, seat, unit, None, report, None);
            }
        }
    }
}

impl Former {
    async fn read(tx: &mut Tx, unit: Unit) -> Result<Former> {
        let work = query!(
            "SELECT t.account, t.id, t.revision > 0,
                COALESCE((SELECT body FROM version WHERE task = t.id AND revision = t.revision), t.draft, '{}')
             FROM task t WHERE t.unit = $1 AND t.test = 0 AND t.stage = 'annotate'
                AND (t.id + 0 = ANY($2) OR t.state IN ('held', 'parked'))",
            unit.id,
            unit.state.authors.iter().map(|author| author.task).collect::<Vec<_>>()
        );
        let work = work.all::<(AccountId, OwnWork)>(tx).await?.into_iter().collect();
        let suggestions = query!(
            "SELECT s.body FROM suggestion s WHERE s.unit = $1 AND (SELECT state FROM batch WHERE id = s.batch) = 'released'
             ORDER BY s.batch DESC LIMIT 1",
            unit.id
        );
        let suggestions = suggestions.optional(tx).await?.map(|Json(stored)| stored);
        Ok(Former { gold: unit.gold(tx).await?, suggestions, work, unit })
    }
}

/// A stored unit that nobody has begun. Whoever was barred from the old ones is barred from it.
async fn create(tx: &mut Tx, formers: &[Former], id: i64, range: Range) -> Result<Unit> {
    let like = &formers[0].unit;
    let states = || formers.iter().map(|former| &former.unit.state);
    let fresh = UnitState::fresh(states().map(|state| state.wanted).max().unwrap_or(2));
    tx.stage(query!(
        "INSERT INTO unit (id, layer, batch, document, start_at, end_at, language, rank, queue, state, lens_stale, search_stale, chosen_by_model)
         SELECT $1, layer, batch, document, $2, $3, language, rank, $4, $5, 0, 0, chosen_by_model FROM unit WHERE id = $6",
        id, range.start, range.end, Queue::Fresh, json(&fresh), like.id
    ));
    add_to_tally(tx, (like.batch, like.layer), Queue::Fresh, &like.language, &People::default(), 1);
    if let Some(partition) = &like.partition {
        add_to_partition(tx, like.layer, partition, UnitStatus::Fresh, 1);
    }
    let mut unit = Unit::by_id(tx, id).await?;
    if states().any(|state| state.base != BaseWait::Over) {
        unit.state.base = BaseWait::Unchecked;
    }
    unit.state.replaces = formers.iter().map(|former| former.unit.id).collect();
    for old in states() {
        unit.state.taken |= old.taken && formers.len() == 1;
        unit.state.same_links.extend(&old.same_links);
        old.seen.iter().for_each(|account| unit.state.show_to(*account));
        old.annotators.iter().for_each(|account| unit.state.note_annotator(*account));
    }
    Ok(unit)
}

fn carry_suggestions(tx: &mut Tx, formers: &[Former], recutting: &Recutting, unit: &Unit) {
    let known = || {
        formers.iter().filter_map(|former| {
            Some((former.unit.range, former.gold.as_ref().or(former.suggestions.as_ref())?))
        })
    };
    if known().next().is_some() {
        let mut suggestions = recutting.carry(known());
        suggestions.annotation.spans.iter_mut().for_each(|span| span.parts = None);
        tx.stage(query!(
            "INSERT INTO suggestion VALUES ($1, $2, $3)",
            unit.id,
            unit.batch,
            suggestions.body()
        ));
        tx.stage(query!("UPDATE layer SET has_suggestions = 1 WHERE id = $1", unit.layer));
    }
}

fn cut_gold(formers: &[Former], range: Range, text: &IndexedText) -> Error {
    let mut spans = formers.iter().flat_map(|former| &former.gold).flat_map(|gold| &gold.spans);
    let cut = spans.find(|span| span.range().overlaps(range) && !range.contains(span.range()));
    let what = cut
        .and_then(|span| text.slice(span.range()))
        .map_or("An arc or a chain of the gold".into(), |words| format!("The gold mention \"{words}\""));
    Error::conflict(format!("{what} runs across that break. Correct the gold first."))
}
