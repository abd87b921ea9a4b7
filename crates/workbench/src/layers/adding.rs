//! Making layers: with their project, or later.

use goldlens_model::{LayerKind, UnitKind, limits};
use serde::Deserialize;
use utoipa::ToSchema;

use super::definition::LayerDefinition;
use super::planning::{MOST_LAYERS, PlannedLayer, too_many_layers};
use crate::access::Seat;
use crate::db::{Source, Tx, query};
use crate::{Actor, Adjudicators, Error, Layer, LayerName, Result, Workbench};

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewLayer {
    pub name: String,
    /// By default, the preset of that name.
    pub definition: Option<LayerDefinition>,
}

/// One of a project's layers, as a base for another.
pub(super) struct Sibling {
    id: i64,
    name: String,
    kind: LayerKind,
    requires: Option<i64>,
    /// A layer shows the gold of its base, so only someone who may see that gold can build on it.
    is_overseen: bool,
}

impl Workbench {
    /// For a manager of any of the project's layers. The documents that are there get their units from
    /// `prepare_layer`, or else from the server.
    pub async fn add_layer(&self, actor: &Actor, project: &str, new: NewLayer) -> Result<Layer> {
        let mut reader = self.db.read().await?;
        let project_id = managed_project(&mut reader, actor, project).await?;
        let definition = new.definition.unwrap_or_else(|| LayerDefinition::of_preset(&new.name));
        let planned = PlannedLayer::new(&new.name, &definition)?;
        if planned.unit == UnitKind::Document {
            refuse_long_documents(&mut reader, project_id).await?;
        }
        drop(reader);

        let mut tx = self.db.write().await?;
        managed_project(&mut tx, actor, project).await?;
        let names: Vec<String> =
            query!("SELECT name FROM layer WHERE project = $1", project_id).all(&mut tx).await?;
        let name = LayerName::new(project, &planned.name);
        if names.contains(&name.layer) {
            return Err(Error::conflict(format!(
                "The project already has a layer named \"{}\"; choose another name.",
                name.layer
            )));
        } else if names.len() >= MOST_LAYERS {
            return Err(too_many_layers());
        }
        // Importing takes a manager of every layer, and nobody is to lose that by another's new layer.
        let managers = query!(
            "SELECT m.account FROM layer l JOIN member m ON m.layer = l.id WHERE l.project = $1 AND m.manager = 1
             GROUP BY m.account HAVING COUNT(*) = $2 OR m.account = $3",
            project_id, names.len(), actor.id
        );
        let managers: Vec<i64> = managers.all(&mut tx).await?;
        let layer = self.insert_layers(&mut tx, actor, project_id, &[planned]).await?;
        for account in managers {
            tx.stage(query!(
                "INSERT INTO member (layer, account, manager) VALUES ($1, $2, 1)",
                layer,
                account
            ));
        }
        tx.stage(query!("INSERT INTO added_layer VALUES ($1, $2)", layer, self.clock.now()));
        tx.commit().await?;
        self.layer(actor, &name).await
    }

    /// Returns the id of the first.
    pub(crate) async fn insert_layers(
        &self,
        tx: &mut Tx,
        actor: &Actor,
        project: i64,
        layers: &[PlannedLayer],
    ) -> Result<i64> {
        let mut siblings = self.siblings(tx, actor, project).await?;
        let first = crate::archives::next_id(tx, "layer").await?;
        for (id, PlannedLayer { name, schema, unit, .. }) in (first..).zip(layers) {
            tx.stage(query!(
                "INSERT INTO layer (id, project, name, unit, adjudicators, schema_version) VALUES ($1, $2, $3, $4, $5, 1)",
                id, project, name, *unit, Adjudicators::Auto
            ));
            self.save_schema(tx, actor, id, schema);
            siblings.push(Sibling {
                id,
                name: name.clone(),
                kind: schema.kind,
                requires: None,
                is_overseen: true,
            });
        }
        for (id, layer) in (first..).zip(layers) {
            let base = layer.requires.clone().unwrap_or_else(|| usual_base(&siblings, layer.schema.kind));
            self.require(tx, &mut siblings, id, base.as_deref()).await?;
        }
        Ok(first)
    }

    pub(super) async fn siblings(&self, tx: &mut Tx, actor: &Actor, project: i64) -> Result<Vec<Sibling>> {
        let mut siblings = Vec::new();
        for id in query!("SELECT id FROM layer WHERE project = $1 ORDER BY id", project).all(tx).await? {
            let seat = Seat::of(tx, actor.id, id).await?;
            let (kind, is_overseen) = (self.schema_of(tx, &seat).await?.kind, seat.roles.oversees());
            siblings.push(Sibling { id, name: seat.layer_name, kind, requires: seat.requires, is_overseen });
        }
        Ok(siblings)
    }

    pub(super) async fn require(
        &self,
        tx: &mut Tx,
        siblings: &mut [Sibling],
        layer: i64,
        base: Option<&str>,
    ) -> Result<()> {
        let base = base.map(|name| checked_base(siblings, layer, name.trim())).transpose()?;
        match siblings.iter_mut().find(|own| own.id == layer && own.requires != base) {
            Some(own) => own.requires = base,
            None => return Ok(()),
        }
        self.set_requirement(tx, layer, base).await
    }
}

fn usual_base(siblings: &[Sibling], kind: LayerKind) -> Option<String> {
    let mut kinds = std::iter::successors(kind.base(), |kind| kind.base());
    let found = kinds.find_map(|kind| siblings.iter().find(|layer| layer.kind == kind && layer.is_overseen));
    found.map(|layer| layer.name.clone())
}

fn checked_base(siblings: &[Sibling], layer: i64, name: &str) -> Result<i64> {
    let by_id = |id: i64| siblings.iter().find(|other| other.id == id);
    let current = by_id(layer).and_then(|own| own.requires);
    let open = || siblings.iter().filter(|other| other.is_overseen || Some(other.id) == current);
    let Some(base) = open().find(|other| other.name == name) else {
        let others: Vec<&str> = open().filter(|other| other.id != layer).map(|other| &*other.name).collect();
        let choice = others.iter().map(|name| format!("\"{name}\", ")).collect::<String>();
        return Err(Error::invalid(format!(
            "requires: the project has no layer \"{name}\" that you judge or manage; choose {choice}{}null for none.",
            if others.is_empty() { "" } else { "or " }
        )));
    };
    let below = std::iter::successors(Some(base), |other| by_id(other.requires?)).take(siblings.len());
    let below: Vec<&Sibling> = below.collect();
    match below.iter().position(|other| other.id == layer) {
        None => Ok(base.id),
        Some(last) => {
            let circle = [below[last]].into_iter().chain(below[..=last].iter().copied());
            Err(Error::invalid(format!(
                "requires: layers cannot wait for each other in a circle ({}); choose another, or none.",
                circle.map(|other| &*other.name).collect::<Vec<_>>().join(" → ")
            )))
        }
    }
}

async fn managed_project(source: &mut impl Source, actor: &Actor, project: &str) -> Result<i64> {
    let seats = Seat::in_project(source, actor, project, None).await?;
    let managed = seats.iter().find(|seat| seat.roles.manager).map(|seat| seat.project);
    managed.ok_or_else(|| Error::forbidden("Only a manager of one of the project's layers can add another."))
}

async fn refuse_long_documents(source: &mut impl Source, project: i64) -> Result<()> {
    let long = query!(
        "SELECT name FROM document WHERE project = $1 AND length > $2 AND standing = 'present' LIMIT 1",
        project,
        limits::UNIT_CHARS
    );
    match long.optional::<String>(source).await? {
        None => Ok(()),
        Some(name) => Err(Error::invalid(format!(
            "The document \"{name}\" is longer than a unit can be, which is {} characters. \
             Choose the paragraph as the unit, or withdraw that document.",
            limits::UNIT_CHARS
        ))),
    }
}
