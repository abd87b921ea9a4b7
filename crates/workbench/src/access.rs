//! Who is acting, and what they are in a layer. To an outsider, a layer does not exist.

use std::sync::Arc;

use goldlens_model::{Schema, UnitKind};

use crate::db::{Json, Source, from_columns, query};
use crate::routing::{AccountId, Languages, Queue, Team};
use crate::threads::locked;
use crate::{Adjudicators, Error, Result, Roles, Timestamp, Workbench};

/// An authenticated user. Only this crate makes one from an account.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Actor {
    pub(crate) id: AccountId,
    pub(crate) name: String,
    pub(crate) admin: bool,
}
from_columns!(Actor { id, name, admin });

impl Actor {
    /// Whoever runs a command on the database itself.
    pub fn command_line() -> Actor {
        Actor { id: 0, name: "command line".into(), admin: true }
    }

    pub fn id(&self) -> i64 {
        self.id
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_admin(&self) -> bool {
        self.admin
    }

    pub(crate) fn require_admin(&self) -> Result<()> {
        if self.admin { Ok(()) } else { Err(Error::forbidden("Only an administrator can do this.")) }
    }
}

/// A layer, by the names that people use.
#[derive(Clone, Debug, PartialEq, Eq, serde::Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Path)]
pub struct LayerName {
    pub project: String,
    pub layer: String,
}

impl LayerName {
    pub fn new(project: impl Into<String>, layer: impl Into<String>) -> LayerName {
        LayerName { project: project.into(), layer: layer.into() }
    }

    pub(crate) fn missing(&self) -> Error {
        let LayerName { project, layer } = self;
        Error::not_found(format!(
            "There is no layer \"{layer}\" in a project \"{project}\" that you belong to."
        ))
    }
}

/// A layer, and one person's place in it.
#[derive(Clone, Debug)]
pub(crate) struct Seat {
    pub layer: i64,
    pub layer_name: String,
    pub project: i64,
    pub project_name: String,
    pub seed: i64,
    pub unit: UnitKind,
    pub adjudicators: Adjudicators,
    pub schema_version: u32,
    pub guideline_version: u32,
    pub test_percent: u32,
    pub withheld_percent: u32,
    pub has_suggestions: bool,
    pub suggesting_model: Option<i64>,
    /// The layer that it builds on.
    pub requires: Option<i64>,
    pub account: AccountId,
    /// An administrator is a manager of every layer.
    pub roles: Roles,
    pub languages: Languages,
    pub active_at: Option<Timestamp>,
    /// How many more units the person's cap allows, if they have one. Tasks in hand are not taken off.
    pub room: Option<i64>,
}
from_columns!(Seat {
    layer,
    layer_name,
    project,
    project_name,
    seed,
    unit,
    adjudicators,
    schema_version,
    guideline_version,
    test_percent,
    withheld_percent,
    has_suggestions,
    suggesting_model,
    requires,
    account,
    roles,
    languages,
    active_at,
    room,
});

/// `SELECT` of a seat for the account `$1`, then `$more` columns, from the layer `l`, then `$rest`.
macro_rules! select_seat {
    ($more:expr, $rest:expr) => {
        concat!(
            "SELECT l.id, l.name, p.id, p.name, p.seed, l.unit, l.adjudicators, l.schema_version, l.guideline_version,
                l.test_percent, l.withheld_percent, l.has_suggestions, l.suggesting_model, l.requires,
                a.id, COALESCE(m.annotator, 0), COALESCE(m.judge, 0), COALESCE(m.manager, 0) + a.admin,
                COALESCE(m.languages, ''), m.active_at, m.cap - m.annotated",
            $more,
            " FROM layer l JOIN project p ON p.id = l.project JOIN account a ON a.id = $1
                LEFT JOIN member m ON m.layer = l.id AND m.account = a.id ",
            $rest
        )
    };
}
pub(crate) use select_seat;

impl Seat {
    pub async fn find(source: &mut impl Source, actor: &Actor, name: &LayerName) -> Result<Seat> {
        let seat = query!(
            select_seat!("", "WHERE p.name = $2 AND l.name = $3"),
            actor.id,
            &name.project,
            &name.layer
        );
        seat.optional::<Seat>(source).await?.filter(Seat::is_inside).ok_or_else(|| name.missing())
    }

    /// The layers of a project that the actor can reach, or the one that is named. Never empty.
    pub async fn in_project(
        source: &mut impl Source,
        actor: &Actor,
        project: &str,
        layer: Option<&str>,
    ) -> Result<Vec<Seat>> {
        if let Some(layer) = layer {
            return Ok(vec![Seat::find(source, actor, &LayerName::new(project, layer)).await?]);
        }
        let mut seats = query!(select_seat!("", "WHERE p.name = $2 ORDER BY l.id"), actor.id, project)
            .all(source)
            .await?;
        seats.retain(Seat::is_inside);
        match seats.is_empty() {
            true => Err(Error::not_found(format!("There is no project \"{project}\" that you belong to."))),
            false => Ok(seats),
        }
    }

    /// Every layer of a project, for what touches them all.
    pub async fn managing_project(
        source: &mut impl Source,
        actor: &Actor,
        project: &str,
    ) -> Result<Vec<Seat>> {
        let seats = Seat::in_project(source, actor, project, None).await?;
        let layers: i64 =
            query!("SELECT COUNT(*) FROM layer WHERE project = $1", seats[0].project).one(source).await?;
        match seats.iter().filter(|seat| seat.roles.manager).count() as i64 == layers {
            true => Ok(seats),
            false => Err(Error::forbidden("Only a manager of all the project's layers can do this.")),
        }
    }

    /// A seat whether or not the account has a role in it.
    pub async fn of(source: &mut impl Source, account: AccountId, layer: i64) -> Result<Seat> {
        query!(select_seat!("", "WHERE l.id = $2"), account, layer).one(source).await
    }

    pub fn is_inside(&self) -> bool {
        self.roles.any()
    }

    pub fn managing(self) -> Result<Seat> {
        if self.roles.manager {
            Ok(self)
        } else {
            Err(Error::forbidden("Only a manager of this layer can do this."))
        }
    }

    pub fn overseeing(self) -> Result<Seat> {
        match self.roles.oversees() {
            true => Ok(self),
            false => Err(Error::forbidden("Only a judge or a manager of this layer can do this.")),
        }
    }

    /// The queues that this person draws from, first to last.
    pub fn queues(&self, has_judges: bool) -> impl DoubleEndedIterator<Item = Queue> + Clone {
        let judges_only = self.adjudicators.judges_only(has_judges);
        Queue::all().filter(move |queue| self.roles.can_take(*queue, judges_only))
    }

    /// How many more units the person may be given to annotate, if they have a cap.
    pub async fn room_left(&self, source: &mut impl Source) -> Result<Option<u64>> {
        let Some(room) = self.room else { return Ok(None) };
        let in_hand = query!(
            "SELECT COUNT(*) FROM task
             WHERE layer = $1 AND account = $2 AND (state = 'held' OR state = 'parked') AND stage = 'annotate'",
            self.layer,
            self.account
        );
        Ok(Some((room - in_hand.one::<i64>(source).await?).max(0).unsigned_abs()))
    }

    pub async fn team(&self, source: &mut impl Source) -> Result<Team> {
        let people = query!(
            "SELECT account, annotator, judge, manager, languages, annotated >= COALESCE(cap, annotated + 1)
             FROM member WHERE layer = $1 AND annotator + judge > 0",
            self.layer
        );
        Ok(Team { people: people.all(source).await?, adjudicators: self.adjudicators })
    }
}

impl Workbench {
    pub(crate) async fn schema_of(&self, source: &mut impl Source, seat: &Seat) -> Result<Arc<Schema>> {
        let key = (seat.layer, seat.schema_version);
        if let Some(schema) = self.cached_schemas().get(&key) {
            return Ok(schema.clone());
        }
        let body = query!("SELECT body FROM layer_schema WHERE layer = $1 AND version = $2", key.0, key.1);
        let schema = Arc::new(body.one::<Json<Schema>>(source).await?.0);
        // A write transaction may be reading a version whose commit will fail, and that must not be kept.
        if source.sees_only_committed() || self.is_committed(key).await? {
            self.cached_schemas().insert(key, schema.clone());
        }
        Ok(schema)
    }

    async fn is_committed(&self, (layer, version): (i64, u32)) -> Result<bool> {
        let found =
            query!("SELECT COUNT(*) FROM layer_schema WHERE layer = $1 AND version = $2", layer, version);
        found.one(&mut self.db.read().await?).await
    }

    fn cached_schemas(&self) -> std::sync::MutexGuard<'_, crate::SchemaCache> {
        locked(&self.schemas)
    }
}
