//! One unit with everything that happened to it. Outside a review this is the only way to see other people's
//! answers, and whoever does is recorded as having seen them.

use goldlens_model::{Annotation, Context, Purpose, Schema, Stage};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::access::Seat;
use crate::db::{Json, Source, query, stored_as_text};
use crate::questions::questions_about;
use crate::routing::{AccountId, Phase};
use crate::unit::Unit;
use crate::work::notes_on;
use crate::{
    Actor, Backdrop, Error, Event, LayerName, Question, Result, Timestamp, UnitNote, UnitSummary, Workbench,
};

/// Offsets count from the start of `text`.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct UnitHistory {
    #[serde(flatten)]
    pub summary: UnitSummary,
    pub text: String,
    pub context: Context,
    /// Absent in a layer of plain mentions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backdrop: Option<Backdrop>,
    /// From 1.
    pub round: u32,
    /// The answers are left out, since the caller could still annotate or revise the unit. `reveal` shows them.
    pub withheld: bool,
    pub gold: Option<Annotation>,
    /// An annotator sees only their own.
    pub versions: Vec<Version>,
    /// Oldest first. Only for judges and managers.
    pub decisions: Vec<Decision>,
    /// What reviewers wrote about their rulings, oldest first.
    pub notes: Vec<UnitNote>,
    pub questions: Vec<Question>,
    /// Only for judges and managers.
    pub events: Vec<Event>,
    /// Who holds a lease on it. Only for managers.
    pub holders: Vec<String>,
    /// What `take` would give the caller, if they can take the unit.
    pub can_take: Option<Purpose>,
    /// The units that it took the place of when a break was mended.
    pub replaces: Vec<i64>,
    /// The units that took its place.
    pub replaced_by: Vec<i64>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Version {
    pub stage: Stage,
    /// Null for other people's work until the unit is gold.
    pub by: Option<String>,
    pub revision: u32,
    /// False when it came too late, was revised, or belongs to an earlier round.
    pub counts: bool,
    /// Made as a hidden test. Only judges and managers are told.
    pub is_test: bool,
    /// Whether suggestions were shown or withheld; null where there were none.
    pub saw_suggestions: Option<bool>,
    pub annotation: Annotation,
    pub schema_version: u32,
    pub guideline_version: u32,
    /// Null whenever `by` is.
    pub at: Option<Timestamp>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Decision {
    pub kind: DecisionKind,
    pub by: String,
    pub round: u32,
    pub annotation: Annotation,
    pub schema_version: u32,
    pub guideline_version: u32,
    pub at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DecisionKind {
    /// A cross-check confirmed the agreed version.
    Confirmed,
    /// A cross-check changed it, and the change stood.
    Amended,
    Adjudicated,
    /// A manager decided a stuck unit.
    Managed,
    Corrected,
    Imported,
    /// One occurrence was given a decomposition of its own.
    Decomposed,
    /// Changed together with other units, from a search.
    BulkFixed,
    /// Such a change was undone.
    Restored,
    /// Carried over from a unit whose break was mended.
    Carried,
}
stored_as_text!(DecisionKind);

impl Workbench {
    /// Annotators can open gold units, and judges and managers any. With `reveal`, someone who could still
    /// annotate the unit gives that up in order to see its answers.
    pub async fn unit_history(
        &self,
        actor: &Actor,
        layer: &LayerName,
        unit: i64,
        reveal: bool,
    ) -> Result<UnitHistory> {
        // What is shown and the record of having seen it must be of one moment, so this is a write.
        let mut tx = self.db.write().await?;
        let (seat, mut unit) = Unit::find(&mut tx, actor, layer, unit).await?;
        let is_gold = unit.state.phase == Phase::Gold;
        if (!is_gold || unit.is_test) && !seat.roles.oversees() {
            return Err(Error::forbidden("A unit's answers stay hidden until it is gold."));
        }
        let schema = self.schema_of(&mut tx, &seat).await?;
        let team = seat.team(&mut tx).await?;
        let (text, context) = unit.text(&mut tx).await?.split();
        let mut history = UnitHistory {
            summary: unit.summary(&mut tx, &team).await?,
            text,
            context,
            backdrop: None,
            round: unit.state.round + 1,
            withheld: false,
            gold: unit.gold(&mut tx).await?.map(|gold| unit.present(&schema, gold)),
            versions: versions(&mut tx, &seat, &schema, &unit).await?,
            decisions: Vec::new(),
            notes: notes_on(&mut tx, &unit).await?,
            replaces: unit.state.replaces.clone(),
            replaced_by: unit.state.replaced_by.clone(),
            questions: questions_about(&mut tx, &unit).await?,
            events: Vec::new(),
            holders: Vec::new(),
            can_take: unit.purpose_of_taking(&seat, &team),
        };
        if seat.roles.oversees() {
            history.decisions = decisions(&mut tx, &schema, &unit).await?;
            let events = query!(
                "SELECT e.kind, a.name, e.detail, e.created_at FROM event e JOIN account a ON a.id = e.account
                 WHERE e.unit = $1 ORDER BY e.id",
                unit.id
            );
            history.events = events.all(&mut tx).await?;
        } else {
            history.questions.retain(|question| question.is_report || question.asked_by == actor.name);
        }
        if seat.roles.manager {
            let holders: Vec<AccountId> =
                unit.state.working.iter().copied().chain(unit.state.reviewer).collect();
            history.holders =
                query!("SELECT name FROM account WHERE id = ANY($1)", holders).all(&mut tx).await?;
        }

        let shows_answers = is_gold
            || !history.decisions.is_empty()
            || !history.notes.is_empty()
            || history.versions.iter().any(|version| version.by.as_ref() != Some(&actor.name))
            || history.questions.iter().any(|question| question.asked_by != actor.name);
        if shows_answers && !unit.state.seen.contains(&actor.id) {
            if !is_gold && seat.roles.annotator && !reveal {
                (history.versions, history.decisions, history.notes, history.questions) = Default::default();
                history.events.iter_mut().for_each(|event| event.detail.clear());
                history.withheld = true;
            } else if unit.state.working.contains(&actor.id) {
                return Err(Error::conflict(
                    "You hold this unit for annotating. Submit or skip that task first.",
                ));
            } else {
                unit.state.show_to(actor.id);
                self.resize_if_pilot(&mut tx, &seat, &mut unit).await?;
                unit.save(&mut tx);
            }
        }
        let versions = history.versions.iter().map(|version| &version.annotation);
        let decisions = history.decisions.iter().map(|decision| &decision.annotation);
        let shown: Vec<&Annotation> = versions.chain(decisions).chain(&history.gold).collect();
        history.backdrop = self.backdrop(&mut tx, (&seat, &schema), &unit, &shown).await?;
        tx.commit().await.map(|()| history)
    }
}

async fn versions(
    source: &mut impl Source,
    seat: &Seat,
    schema: &Schema,
    unit: &Unit,
) -> Result<Vec<Version>> {
    // The order of `shuffle` is random, so it does not tell who was first.
    let rows = query!(
        "SELECT t.account, a.name, t.stage, v.revision, v.created_at,
            v.uncounted_because IS NULL AND v.revision = t.revision AND (t.stage <> 'annotate' OR t.turn = $2),
            v.body, v.schema_version, v.guideline_version, t.test, t.suggestions > 0
         FROM task t JOIN version v ON v.task = t.id JOIN account a ON a.id = t.account
         WHERE t.unit = $1 ORDER BY t.stage <> 'annotate', t.turn, t.shuffle, v.revision",
        unit.id, unit.state.round
    );
    type Origin = (AccountId, String, Stage, u32, Timestamp, bool);
    let mut versions = Vec::new();
    for (
        (account, name, stage, revision, at, counts),
        Json(body),
        schema_version,
        guideline_version,
        is_test,
        saw_suggestions,
    ) in rows.all::<(Origin, Json<Annotation>, u32, u32, bool, Option<bool>)>(source).await?
    {
        let is_own = account == seat.account;
        if is_own || seat.roles.oversees() {
            let (by, at) = (is_own || unit.state.phase == Phase::Gold).then_some((name, at)).unzip();
            let annotation = unit.present(schema, body);
            versions.push(Version {
                stage,
                by,
                revision,
                counts,
                is_test: is_test && seat.roles.oversees(),
                saw_suggestions,
                annotation,
                schema_version,
                guideline_version,
                at,
            });
        }
    }
    Ok(versions)
}

async fn decisions(source: &mut impl Source, schema: &Schema, unit: &Unit) -> Result<Vec<Decision>> {
    let rows = query!(
        "SELECT d.kind, a.name, d.round + 1, d.created_at, d.schema_version, d.guideline_version, d.body
         FROM decision d JOIN account a ON a.id = d.account WHERE d.unit = $1 ORDER BY d.id",
        unit.id
    );
    let decision = |((kind, by, round, at, schema_version, guideline_version), Json(body))| Decision {
        kind,
        by,
        round,
        annotation: unit.present(schema, body),
        schema_version,
        guideline_version,
        at,
    };
    Ok(rows.all(source).await?.into_iter().map(decision).collect())
}
