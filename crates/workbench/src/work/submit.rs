//! Submitting a version. Every submission is kept; whether it counts, and where the unit goes next, is
//! decided here.

use goldlens_model::{
    Annotation, BaseWords, Problem, Purpose, Range, Receipt, Stage, Submission, unfinished, validate,
};

use super::review::{agreed_version, authors_versions, stored_versions};
use super::{TaskState, Work, end_leases, notes};
use crate::access::Seat;
use crate::db::{Json, Tx, json, query};
use crate::linking::{LinkResolver, Resolution, has_clusters, has_links, unresolved};
use crate::routing::Phase;
use crate::unit::{Unit, normalised};
use crate::{Actor, DecisionKind, Error, Result, Workbench};

/// More would not help anyone to mend their request.
const PROBLEMS_SHOWN: usize = 50;

impl Workbench {
    /// Sending the same again is harmless, and gets the same answer.
    pub async fn submit(&self, actor: &Actor, task: i64, mut submission: Submission) -> Result<Receipt> {
        let revision = submission.replaces.unwrap_or(0).saturating_add(1);
        let (notes, named_by) = (std::mem::take(&mut submission.notes), submission.schema_version);
        let mut annotation = submission.into_annotation();
        // Decompositions come from judges' rulings, never from a version.
        annotation.spans.iter_mut().for_each(|span| span.parts = None);

        let mut resolution: Option<Resolution> = None;
        let (mut tx, mut work) = loop {
            let mut tx = self.db.write().await?;
            let (work, has_bases) = Work::find_with_bases(&mut tx, actor, task).await?;
            resolution.take_if(|resolution| !resolution.fits(&work.unit));
            if resolution.is_some() || !(has_bases && has_links(&annotation) || has_clusters(&annotation)) {
                break (tx, work);
            }
            drop(tx);
            resolution = Some(self.resolve_links(&work, annotation.clone()).await?);
        };
        if let Some(schema_version) =
            named_by.filter(|version| (1..work.seat.schema_version).contains(version))
        {
            let then = self.schema_of(&mut tx, &Seat { schema_version, ..work.seat.clone() }).await?;
            then.rename_for(&*self.schema_of(&mut tx, &work.seat).await?, &mut annotation);
        }
        let receipt = match revision.checked_sub(work.task.revision) {
            Some(1) => {
                let notes = notes::checked(&work, notes)?;
                let mut version = self.checked(&mut tx, &work, annotation, true).await?;
                if let Some(resolution) = resolution {
                    resolution.apply(&mut work.unit, &mut version);
                }
                let receipt = self.add_version(&mut tx, &mut work, &version).await?;
                self.keep_notes(&mut tx, &work, &version, receipt.counted, notes).await?;
                receipt
            }
            _ => self.repeat_receipt(&mut tx, &work, revision, annotation).await?,
        };
        tx.commit().await.map(|()| receipt)
    }

    /// The stored form of a valid annotation. Only a draft may be unfinished.
    pub(super) async fn checked(
        &self,
        tx: &mut Tx,
        work: &Work,
        annotation: Annotation,
        is_final: bool,
    ) -> Result<Annotation> {
        let schema = self.schema_of(tx, &work.seat).await?;
        let text = work.unit.text_for(tx, &schema).await?;
        let indexed = text.indexed();
        let mut problems = validate(&schema, &indexed, text.range(), &annotation);
        if is_final && problems.is_empty() {
            let tokens = if schema.constraints.every_word { text.tokens() } else { Vec::new() };
            let base = self.base_gold(tx, &work.seat, &work.unit).await?;
            problems = unfinished(&schema, &indexed, &tokens, &annotation);
            if !base.is_empty() {
                problems.extend(BaseWords::of(&indexed, &base).misfits(&schema, &indexed, &annotation));
            } else if schema.constraints.every_word && work.task.stage == Stage::Annotate {
                problems.extend(words_over_spaces(&tokens, &annotation));
            }
        }
        match problems.first() {
            None => Ok(work.unit.store(&schema, unresolved(annotation))),
            Some(first) => Err(Error::Invalid {
                message: format!("Nothing was saved: {first}."),
                problems: problems.into_iter().take(PROBLEMS_SHOWN).map(|problem| problem.message).collect(),
            }),
        }
    }

    async fn repeat_receipt(
        &self,
        tx: &mut Tx,
        work: &Work,
        revision: u32,
        annotation: Annotation,
    ) -> Result<Receipt> {
        let schema = self.schema_of(tx, &work.seat).await?;
        let stored = query!(
            "SELECT body, uncounted_because FROM version WHERE task = $1 AND revision = $2",
            work.task.id,
            revision
        );
        // A base may have changed since.
        if let Some((Json(body), reason)) = stored.optional::<(_, Option<String>)>(tx).await?
            && normalised(unresolved(body)) == work.unit.store(&schema, unresolved(annotation.clone()))
        {
            return Ok(Receipt { counted: reason.is_none(), revision, reason });
        }
        self.checked(tx, work, annotation, true).await?;
        Err(Error::conflict(match work.task.revision {
            0 => "This task has not been submitted, so there is nothing to replace.".into(),
            latest => format!(
                "This task was submitted as revision {latest}. To change it, send \"replaces\": {latest}."
            ),
        }))
    }

    async fn add_version(&self, tx: &mut Tx, work: &mut Work, version: &Annotation) -> Result<Receipt> {
        let mut refusal = None;
        if work.task.revision > 0 {
            self.revise(tx, work, version).await?;
        } else {
            if !work.task.has_slot() {
                refusal = self.retake(tx, work).await?.err();
            }
            match refusal {
                None => self.count(tx, work, version).await?,
                Some(_) => set_aside(tx, work).await?,
            }
        }
        let Work { seat, task, unit } = work;
        let reason = refusal.map(|reason| format!("Your work is kept but not counted: {reason}."));
        let (revision, now) = (task.revision + 1, self.clock.now());
        tx.stage(query!(
            "INSERT INTO version VALUES ($1, $2, $3, $4, $5, $6, $7)",
            task.id,
            revision,
            json(version),
            reason.clone(),
            seat.schema_version,
            seat.guideline_version,
            now
        ));
        crate::questions::withdraw_question(tx, task, unit);
        tx.stage(query!(
            "UPDATE task SET state = $2, revision = $3, submitted_at = COALESCE(submitted_at, $4), expires_at = NULL,
                draft = NULL, draft_revision = 0 WHERE id = $1",
            task.id, TaskState::Submitted, revision, now
        ));
        unit.save(tx);
        if task.test {
            tx.stage(query!("UPDATE unit SET agreement_stale = 1 WHERE id = $1", unit.id));
        }
        if seat.room == Some(1) && task.stage == Stage::Annotate {
            // They have reached their cap, and a pilot must not wait for them.
            self.resize_pilots(tx, seat).await?;
        }
        Ok(Receipt { counted: reason.is_none(), revision, reason })
    }

    async fn revise(
        &self,
        tx: &mut Tx,
        Work { seat, task, unit }: &mut Work,
        version: &Annotation,
    ) -> Result<()> {
        let counts = if task.test {
            let latest = "SELECT uncounted_because IS NULL FROM version WHERE task = $1 AND revision = $2";
            query!(latest, task.id, task.revision).one(tx).await?
        } else {
            unit.state.authors.contains(&task.author())
        };
        if task.test && counts && unit.is_test && unit.state.phase == Phase::Gold {
            return Ok(());
        } else if !unit.state.can_revise(task.author()) {
            return Err(Error::conflict(match task.stage {
                _ if unit.state.phase == Phase::Withdrawn => {
                    "This unit has been withdrawn, so it can no longer be revised."
                }
                Stage::Annotate if !counts => "This version does not count, so it cannot be revised.",
                Stage::Annotate if task.test => "This unit is gold, so it can no longer be revised.",
                Stage::Annotate if unit.state.seen.contains(&task.account) => {
                    "You have seen this unit's answers, so you can no longer revise it."
                }
                Stage::Annotate => "A reviewer has taken this unit, so it can no longer be revised.",
                _ => "A review is final. To change the gold, report an error in it.",
            }));
        }
        unit.state.note_new_version();
        if unit.state.is_fully_annotated() {
            self.route_with(tx, seat, unit, Some((task.id, version)), &LinkResolver::default()).await?;
        }
        Ok(())
    }

    async fn count(&self, tx: &mut Tx, work: &mut Work, version: &Annotation) -> Result<()> {
        let is_annotation = work.task.stage == Stage::Annotate;
        if work.task.test {
            work.unit.state.note_annotator(work.task.account);
        } else if is_annotation {
            work.unit.state.annotate(work.task.author());
            if work.unit.state.is_fully_annotated() {
                let arriving = Some((work.task.id, version));
                self.route_with(tx, &work.seat, &mut work.unit, arriving, &LinkResolver::default()).await?;
            }
        } else {
            self.conclude_review(tx, work, version).await?;
        }
        tx.stage(query!(
            "UPDATE member SET annotated = annotated + $3, reviewed = reviewed + $4 WHERE layer = $1 AND account = $2",
            work.seat.layer, work.seat.account, is_annotation, !is_annotation
        ));
        Ok(())
    }

    /// Sends a fully annotated unit to a cross-check or to adjudication.
    pub(crate) async fn route(&self, tx: &mut Tx, seat: &Seat, unit: &mut Unit) -> Result<()> {
        self.route_with(tx, seat, unit, None, &LinkResolver::default()).await
    }

    /// `arriving` is a task's version that has not been stored yet. `bases` are asked only about versions that differ,
    /// and a submission has asked them already.
    pub(crate) async fn route_with(
        &self,
        tx: &mut Tx,
        seat: &Seat,
        unit: &mut Unit,
        arriving: Option<(i64, &Annotation)>,
        bases: &LinkResolver,
    ) -> Result<()> {
        let schema = self.schema_of(tx, seat).await?;
        let others: Vec<_> = unit
            .state
            .authors
            .iter()
            .copied()
            .filter(|a| Some(a.task) != arriving.map(|(task, _)| task))
            .collect();
        let mut versions = authors_versions(tx, &schema, unit, &others).await?;
        versions.extend(arriving.map(|(_, version)| unit.present(&schema, version.clone())));
        let phase = match unit.state.same_links.reconcile(&schema, &mut versions, bases) {
            true => Phase::Agreed,
            false => seat.team(tx).await?.dispute_phase(&unit.state, &unit.language),
        };
        unit.state.enter(phase);
        Ok(())
    }

    async fn conclude_review(&self, tx: &mut Tx, work: &mut Work, version: &Annotation) -> Result<()> {
        let Work { seat, task, unit } = work;
        let schema = self.schema_of(tx, seat).await?;
        let mut gold = version.clone();
        if schema.labels.iter().any(|label| label.merged_into.is_some()) {
            let sources = match unit.gold(tx).await? {
                Some(old) => vec![old],
                None => stored_versions(tx, unit, &unit.state.authors).await?,
            };
            schema.keep_merged_labels(&mut gold, &sources);
        }
        let kind = match (task.purpose, task.stage) {
            (Purpose::Decision, _) => DecisionKind::Managed,
            (Purpose::Correction, _) => {
                let old = unit.gold(tx).await?.unwrap_or_default();
                crate::lenses::keep_overrides(&old, &mut gold);
                let is_same = unresolved(old) == unresolved(gold.clone());
                let outcome = if is_same { "Checked, and left as it was." } else { "Corrected." };
                self.close_reports(tx, seat, unit, outcome);
                DecisionKind::Corrected
            }
            (Purpose::Routed, Stage::CrossCheck) => {
                let agreed = agreed_version(tx, &schema, unit).await?;
                let mut versions = [agreed, unit.present(&schema, version.clone())];
                if unit.state.same_links.reconcile(&schema, &mut versions, &LinkResolver::default()) {
                    DecisionKind::Confirmed
                } else {
                    let team = seat.team(tx).await?;
                    unit.state.challenge = Some(task.author());
                    let mut disputed = unit.state.clone();
                    disputed.enter(team.dispute_phase(&unit.state, &unit.language));
                    if !seat.roles.judge && team.has_reviewer(disputed.queue(), &disputed, &unit.language) {
                        unit.state = disputed;
                        return Ok(());
                    }
                    DecisionKind::Amended
                }
            }
            (Purpose::Routed, _) => DecisionKind::Adjudicated,
        };
        self.decide(tx, seat, unit, kind, Some(task.id), json(&gold));
        Ok(())
    }
}

/// Only imported gold, which a review may keep, has words that run over several tokens and the space between.
fn words_over_spaces(tokens: &[Range], annotation: &Annotation) -> Option<Problem> {
    let index = annotation.spans.iter().position(|span| {
        let inside = &tokens[tokens.partition_point(|token| token.end <= span.start)..];
        let mut pairs = inside.windows(2).take_while(|pair| pair[1].start < span.end);
        span.label == goldlens_model::vocabulary::WORD && pairs.any(|pair| pair[0].end < pair[1].start)
    })?;
    let message = format!(
        "the word at {} covers several tokens; give each its own span",
        annotation.spans[index].range()
    );
    Some(Problem { span: Some(index), message })
}

/// Work that does not count still makes its author unfit to review the unit.
async fn set_aside(tx: &mut Tx, Work { task, unit, .. }: &mut Work) -> Result<()> {
    if task.stage == Stage::Annotate {
        unit.state.note_annotator(task.account);
        if unit.state.reviewer == Some(task.account) {
            end_leases(tx, unit).await?;
        }
    }
    Ok(())
}
