//! Projects, their layers, and the layers' schemas.

use std::collections::BTreeMap;

use goldlens_model::{Schema, Style, UnitKind};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::access::{Seat, select_seat};
use crate::db::{Source, Tx, json, query};
pub use crate::layers::LayerChange;
use crate::layers::{LayerDefinition, LayerPreparation, planned_layers, preparation};
use crate::{Actor, Adjudicators, Error, LayerName, Result, Roles, Workbench};

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewProject {
    pub name: String,
    /// Each a preset, `NAME=PRESET`, or a name in `definitions`. By default, `entities`.
    #[serde(default)]
    pub layers: Vec<String>,
    /// Layers of one's own, by name. Those that `layers` does not name come last.
    #[serde(default)]
    pub definitions: BTreeMap<String, LayerDefinition>,
    /// For the layers whose kind or definition does not settle it. By default, the sentence.
    pub unit: Option<UnitKind>,
    /// In place of the labels of the preset `entities`, or of the arc labels or tags of the only layer.
    #[serde(default)]
    pub labels: Vec<String>,
    /// For layers of the preset `entities`.
    #[serde(default)]
    pub style: Style,
    /// Fixes the order in which units go out. By default, random.
    pub seed: Option<u32>,
}

/// A project as one person sees it: only the layers that they belong to.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Project {
    pub name: String,
    pub layers: Vec<Layer>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Layer {
    pub project: String,
    pub name: String,
    pub unit: UnitKind,
    pub adjudicators: Adjudicators,
    pub schema: Schema,
    /// The layer whose gold it builds on.
    pub requires: Option<String>,
    /// Null once it has units for all of the project's documents.
    pub preparing: Option<LayerPreparation>,
    /// The share of annotation tasks that are hidden tests. Only judges and managers are told.
    pub test_percent: Option<u32>,
    /// The share of units that go out without their suggestions.
    pub withheld_percent: u32,
    /// The caller's roles. An administrator manages every layer.
    pub roles: Roles,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct LabelChange {
    /// Given, it renames that label. Otherwise the label is matched by name, or is new.
    pub id: Option<u32>,
    pub name: String,
    /// Absent, it stays as it is.
    pub description: Option<String>,
}

impl LabelChange {
    pub fn named(name: impl Into<String>) -> LabelChange {
        LabelChange { name: name.into(), ..LabelChange::default() }
    }
}

impl Workbench {
    pub async fn create_project(&self, actor: &Actor, new: NewProject) -> Result<Project> {
        actor.require_admin()?;
        let name = checked_name("A project's name", &new.name)?;
        let layers = planned_layers(&new)?;
        let mut tx = self.db.write().await?;
        if query!("SELECT COUNT(*) FROM project WHERE name = $1", name).one(&mut tx).await? {
            return Err(Error::conflict(format!("There is already a project named \"{name}\".")));
        }
        let project: i64 = query!("SELECT COALESCE(MAX(id), 0) + 1 FROM project").one(&mut tx).await?;
        let seed = new.seed.unwrap_or_else(rand::random);
        tx.stage(query!(
            "INSERT INTO project VALUES ($1, $2, $3, $4)",
            project,
            name,
            seed,
            self.clock.now()
        ));
        self.insert_layers(&mut tx, actor, project, &layers).await?;
        tx.commit().await?;
        self.project(actor, name).await
    }

    pub async fn projects(&self, actor: &Actor) -> Result<Vec<Project>> {
        let mut reader = self.db.read().await?;
        let seats: Vec<Seat> =
            query!(select_seat!("", "ORDER BY p.name, l.id"), actor.id).all(&mut reader).await?;
        let mut projects: Vec<Project> = Vec::new();
        for seat in seats.iter().filter(|seat| seat.is_inside()) {
            let layer = self.describe_layer(&mut reader, seat).await?;
            match projects.last_mut().filter(|project| project.name == layer.project) {
                Some(project) => project.layers.push(layer),
                None => projects.push(Project { name: layer.project.clone(), layers: vec![layer] }),
            }
        }
        Ok(projects)
    }

    pub async fn project(&self, actor: &Actor, name: &str) -> Result<Project> {
        let mut reader = self.db.read().await?;
        let mut layers = Vec::new();
        for seat in Seat::in_project(&mut reader, actor, name, None).await? {
            layers.push(self.describe_layer(&mut reader, &seat).await?);
        }
        Ok(Project { name: name.into(), layers })
    }

    pub async fn layer(&self, actor: &Actor, name: &LayerName) -> Result<Layer> {
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, name).await?;
        self.describe_layer(&mut reader, &seat).await
    }

    pub(crate) fn save_schema(&self, tx: &mut Tx, actor: &Actor, layer: i64, schema: &Schema) {
        tx.stage(query!(
            "INSERT INTO layer_schema VALUES ($1, $2, $3, $4, $5)",
            layer,
            schema.version,
            json(schema),
            actor.id,
            self.clock.now()
        ));
        tx.stage(query!("UPDATE layer SET schema_version = $2 WHERE id = $1", layer, schema.version));
        // Proposals use only the layer's labels.
        tx.stage(query!("UPDATE mention SET stale = 1 WHERE layer = $1 AND ruled_at IS NULL", layer));
    }

    async fn describe_layer(&self, source: &mut impl Source, seat: &Seat) -> Result<Layer> {
        let requires = match seat.requires {
            Some(base) => Some(query!("SELECT name FROM layer WHERE id = $1", base).one(source).await?),
            None => None,
        };
        Ok(Layer {
            requires,
            preparing: preparation(source, seat).await?,
            project: seat.project_name.clone(),
            name: seat.layer_name.clone(),
            unit: seat.unit,
            adjudicators: seat.adjudicators,
            schema: Schema::clone(&*self.schema_of(source, seat).await?),
            test_percent: seat.roles.oversees().then_some(seat.test_percent),
            withheld_percent: seat.withheld_percent,
            roles: seat.roles,
        })
    }
}

pub(crate) fn relabelled(schema: &Schema, labels: &[LabelChange]) -> Result<Schema> {
    let wanted = labels.iter().map(|change| {
        let old = schema
            .labels
            .iter()
            .find(|old| change.id.map_or(old.name == change.name.trim(), |id| id == old.id));
        let description = change.description.as_ref().or(old.map(|old| &old.description));
        (change.id, change.name.clone(), description.cloned().unwrap_or_default())
    });
    schema.with_labels(&wanted.collect::<Vec<_>>()).map_err(Error::invalid)
}

/// Names stand in addresses and in file names.
pub(crate) fn checked_name<'a>(what: &str, name: &'a str) -> Result<&'a str> {
    let name = crate::short_text(what, name, 64)?;
    match name.starts_with('.') || name.contains(|c: char| c.is_control() || "/\\".contains(c)) {
        true => Err(Error::invalid(format!(
            "{what} cannot start with a dot, or hold a slash or a control character."
        ))),
        false => Ok(name),
    }
}
