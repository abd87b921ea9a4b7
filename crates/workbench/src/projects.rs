//! Projects, their layers, and the layers' schemas.

use std::collections::BTreeMap;

use goldlens_model::{LayerKind, Schema, Style, UnitKind};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::access::{Seat, select_seat};
use crate::db::{Source, Tx, json, query};
use crate::{Actor, Adjudicators, Error, LayerName, Result, Roles, Workbench};

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewProject {
    pub name: String,
    /// Each a preset, or `NAME=PRESET`. By default, `entities`.
    #[serde(default)]
    pub layers: Vec<String>,
    #[serde(default)]
    pub unit: UnitKind,
    /// In place of the preset's labels.
    #[serde(default)]
    pub labels: Vec<String>,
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
    /// The share of annotation tasks that are hidden tests. Only judges and managers are told.
    pub test_percent: Option<u32>,
    /// The share of units that go out without their suggestions.
    pub withheld_percent: u32,
    /// The caller's roles. An administrator manages every layer.
    pub roles: Roles,
}

/// What is absent stays as it is.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct LayerChange {
    /// The labels to offer, in order. Those left out are retired.
    pub labels: Option<Vec<LabelChange>>,
    /// From a label's name to its new one.
    #[serde(default)]
    pub rename: BTreeMap<String, String>,
    /// From a label to the one that all its work is to read as.
    #[serde(default)]
    pub merge: BTreeMap<String, String>,
    /// Labels that were merged, and are to stand for themselves again.
    #[serde(default)]
    pub unmerge: Vec<String>,
    /// From 0 to 50.
    pub test_percent: Option<u32>,
    /// From 0 to 100.
    pub withheld_percent: Option<u32>,
    /// Applies to later imports.
    pub unit: Option<UnitKind>,
    pub adjudicators: Option<Adjudicators>,
    /// Can change only until work has begun.
    pub style: Option<Style>,
}

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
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
        let ids = query!(
            "SELECT (SELECT COALESCE(MAX(id), 0) + 1 FROM project), COALESCE(MAX(id), 0) + 1 FROM layer"
        );
        let (project, first_layer): (i64, i64) = ids.one(&mut tx).await?;
        let seed = new.seed.unwrap_or_else(rand::random);
        tx.stage(query!(
            "INSERT INTO project VALUES ($1, $2, $3, $4)",
            project,
            name,
            seed,
            self.clock.now()
        ));
        for (id, (layer, schema)) in (first_layer..).zip(layers) {
            tx.stage(query!(
                "INSERT INTO layer (id, project, name, unit, adjudicators, schema_version) VALUES ($1, $2, $3, $4, $5, 1)",
                id, project, layer, new.unit, Adjudicators::Auto
            ));
            self.save_schema(&mut tx, actor, id, &schema);
        }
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

    pub async fn change_layer(&self, actor: &Actor, name: &LayerName, change: LayerChange) -> Result<Layer> {
        let mut tx = self.db.write().await?;
        let seat = Seat::find(&mut tx, actor, name).await?.managing()?;
        let current = self.schema_of(&mut tx, &seat).await?;
        let mut schema = match &change.labels {
            Some(labels) => relabelled(&current, labels)?,
            None => Schema::clone(&current),
        };
        for (old, new) in &change.rename {
            schema = schema.renamed(old, new).map_err(Error::invalid)?;
        }
        for name in &change.unmerge {
            schema = schema.unmerged(name).map_err(Error::invalid)?;
        }
        for (from, into) in &change.merge {
            schema = schema.merged(from, into).map_err(Error::invalid)?;
        }
        schema.style = change.style.unwrap_or(current.style);
        schema.version = current.version;
        let begun = query!(
            "SELECT (SELECT COUNT(*) FROM member WHERE layer = $1 AND active_at IS NOT NULL)
                + (SELECT COUNT(*) FROM tally WHERE layer = $1 AND units > 0 AND queue <> 5)",
            seat.layer
        );
        if schema.style != current.style && begun.one(&mut tx).await? {
            return Err(Error::conflict(
                "The style cannot change once work has begun: it decides what counts as agreement.",
            ));
        }
        if schema != *current {
            schema.version += 1;
            self.save_schema(&mut tx, actor, seat.layer, &schema);
        }
        tx.stage(query!(
            "UPDATE layer SET unit = $2, adjudicators = $3, test_percent = $4, withheld_percent = $5 WHERE id = $1",
            seat.layer,
            change.unit.unwrap_or(seat.unit),
            change.adjudicators.unwrap_or(seat.adjudicators),
            share("test units", change.test_percent.unwrap_or(seat.test_percent), 50)?,
            share("withheld suggestions", change.withheld_percent.unwrap_or(seat.withheld_percent), 100)?
        ));
        tx.commit().await?;
        self.layer(actor, name).await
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
        Ok(Layer {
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

fn planned_layers(new: &NewProject) -> Result<Vec<(String, Schema)>> {
    let default = ["entities".to_owned()];
    let mut layers: Vec<(String, Schema)> = Vec::new();
    for wanted in if new.layers.is_empty() { &default[..] } else { &new.layers } {
        let (name, preset) = wanted.split_once('=').unwrap_or((wanted, wanted));
        let name = checked_name("A layer's name", name)?;
        let mut schema = Schema::preset(preset.trim()).ok_or_else(|| {
            Error::invalid(format!(
                "There is no preset \"{preset}\"; choose from: {}.",
                Schema::PRESETS.join(", ")
            ))
        })?;
        if !new.labels.is_empty() {
            schema = relabelled(&schema, &new.labels.iter().map(LabelChange::named).collect::<Vec<_>>())?;
            schema.labels.retain(|label| !label.retired);
        }
        if layers.iter().any(|(other, _)| other == name) {
            return Err(Error::invalid(format!("The layer \"{name}\" is there twice.")));
        }
        layers.push((
            name.into(),
            Schema {
                version: 1,
                style: if schema.kind == LayerKind::Entities { new.style } else { schema.style },
                ..schema
            },
        ));
    }
    Ok(layers)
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

fn share(of: &str, percent: u32, most: u32) -> Result<u32> {
    match percent <= most {
        true => Ok(percent),
        false => {
            Err(Error::invalid(format!("The share of {of} is from 0 to {most} per cent, not {percent}.")))
        }
    }
}

/// Names stand in addresses and in file names.
fn checked_name<'a>(what: &str, name: &'a str) -> Result<&'a str> {
    let name = crate::short_text(what, name, 64)?;
    match name.starts_with('.') || name.contains(|c: char| c.is_control() || "/\\".contains(c)) {
        true => Err(Error::invalid(format!(
            "{what} cannot start with a dot, or hold a slash or a control character."
        ))),
        false => Ok(name),
    }
}
