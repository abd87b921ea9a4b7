//! Changing a layer's definition and its settings.

use std::collections::BTreeMap;

use goldlens_model::{Label, Schema, Style, UnitKind};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::building::checked_unit;
use super::definition::{LayerDefinition, nullable};
use super::soundness::check_schema;
use super::tightening::tightening;
use crate::access::Seat;
use crate::db::{Tx, query};
use crate::projects::relabelled;
use crate::routing::Queue;
use crate::{Actor, Adjudicators, Error, LabelChange, Layer, LayerName, Result, Workbench};

/// What is absent stays as it is. What could break stored work is refused once work has begun.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LayerChange {
    /// Replaces the whole definition, before the other changes. Labels are matched by name.
    pub definition: Option<LayerDefinition>,
    /// The labels to offer, in order. Those left out are retired.
    pub labels: Option<Vec<LabelChange>>,
    /// From a label's name to its new one.
    pub rename: BTreeMap<String, String>,
    /// From a label to the one that all its work is to read as.
    pub merge: BTreeMap<String, String>,
    /// Labels that were merged, and are to stand for themselves again.
    pub unmerge: Vec<String>,
    pub arcs: ArcLabelChanges,
    /// By feature, all its tags.
    pub tags: BTreeMap<String, Vec<String>>,
    /// By feature, tags to have beside its own.
    pub add_tags: BTreeMap<String, Vec<String>>,
    /// The layer that must be gold first; null for none.
    #[serde(deserialize_with = "nullable")]
    pub requires: Option<Option<String>>,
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

/// Each does to arc labels what its namesake does to span labels.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ArcLabelChanges {
    pub labels: Option<Vec<LabelChange>>,
    pub rename: BTreeMap<String, String>,
    pub merge: BTreeMap<String, String>,
    pub unmerge: Vec<String>,
}

impl Workbench {
    pub async fn change_layer(&self, actor: &Actor, name: &LayerName, change: LayerChange) -> Result<Layer> {
        let mut tx = self.db.write().await?;
        let seat = Seat::find(&mut tx, actor, name).await?.managing()?;
        let current = self.schema_of(&mut tx, &seat).await?;
        let mut schema = change.applied_to(&current)?;
        if schema != *current {
            check_schema(&schema)?;
            protect_work(&mut tx, &seat, &current, &schema).await?;
            schema.version += 1;
            self.save_schema(&mut tx, actor, seat.layer, &schema);
        }
        let definition = change.definition.unwrap_or_default();
        let unit = change.unit.or(definition.unit).filter(|unit| *unit != seat.unit);
        tx.stage(query!(
            "UPDATE layer SET unit = $2, adjudicators = $3, test_percent = $4, withheld_percent = $5 WHERE id = $1",
            seat.layer,
            unit.map_or(Ok(seat.unit), |unit| checked_unit(schema.kind, Some(unit)))?,
            change.adjudicators.unwrap_or(seat.adjudicators),
            share("test units", change.test_percent.unwrap_or(seat.test_percent), 50)?,
            share("withheld suggestions", change.withheld_percent.unwrap_or(seat.withheld_percent), 100)?
        ));
        if let Some(base) = change.requires.or(definition.requires) {
            let mut siblings = self.siblings(&mut tx, actor, seat.project).await?;
            self.require(&mut tx, &mut siblings, seat.layer, base.as_deref()).await?;
        }
        tx.commit().await?;
        self.layer(actor, name).await
    }
}

impl LayerChange {
    fn applied_to(&self, current: &Schema) -> Result<Schema> {
        let mut schema = match &self.definition {
            Some(definition) => definition.schema(Some(current))?,
            None => current.clone(),
        };
        schema = edited(&schema, &self.labels, &self.rename, &self.unmerge, &self.merge)
            .map_err(Error::invalid)?;
        let ArcLabelChanges { labels, rename, merge, unmerge } = &self.arcs;
        let changed = schema.with_arc_labels(|arcs| edited(arcs, labels, rename, unmerge, merge));
        schema = changed.map_err(|fault| Error::invalid(fault.replace(" label", " arc label")))?;
        inherit_on_unmerge(current, &mut schema);
        for (feature, tags) in &self.tags {
            tags_of(&mut schema, feature)?.clone_from(tags);
        }
        for (feature, more) in &self.add_tags {
            let tags = tags_of(&mut schema, feature)?;
            let mut known: std::collections::HashSet<String> = tags.iter().cloned().collect();
            tags.extend(more.iter().filter(|tag| known.insert((*tag).clone())).cloned());
        }
        Ok(Schema { version: current.version, style: self.style.unwrap_or(schema.style), ..schema })
    }
}

fn edited(
    schema: &Schema,
    labels: &Option<Vec<LabelChange>>,
    rename: &BTreeMap<String, String>,
    unmerge: &[String],
    merge: &BTreeMap<String, String>,
) -> Result<Schema, String> {
    let mut schema = match labels {
        Some(labels) => relabelled(schema, labels).map_err(|fault| fault.to_string())?,
        None => schema.clone(),
    };
    for (old, new) in rename {
        schema = schema.renamed(old, new)?;
    }
    for name in unmerge {
        schema = schema.unmerged(name)?;
    }
    for (from, into) in merge {
        schema = schema.merged(from, into)?;
    }
    Ok(schema)
}

/// A label that stands for itself again keeps the features and rules that its work has had meanwhile.
fn inherit_on_unmerge(old: &Schema, new: &mut Schema) {
    let today = new.clone();
    let inherit = |names: &mut Vec<String>, labels: &[Label]| {
        for label in labels.iter().filter(|label| label.merged_into.is_some()) {
            let target = old.label(label.id).and_then(|target| today.label(target.id));
            if let (Some(own), Some(target)) = (today.label(label.id), target)
                && names.contains(&target.name)
                && !names.contains(&own.name)
            {
                names.push(own.name.clone());
            }
        }
    };
    let rules = &mut new.constraints;
    for rule in &mut rules.arcs {
        inherit(&mut rule.labels, &old.arc_labels);
        inherit(&mut rule.from, &old.labels);
        inherit(&mut rule.to, &old.labels);
    }
    inherit(&mut rules.attached, &old.labels);
    inherit(&mut rules.one_arc_from, &old.labels);
    for spec in &mut new.features {
        inherit(&mut spec.labels, &old.labels);
    }
}

fn tags_of<'a>(schema: &'a mut Schema, feature: &str) -> Result<&'a mut Vec<String>> {
    let tagged = schema.features.iter().filter(|spec| !spec.tags.is_empty()).map(|spec| spec.name.as_str());
    let known = Some(tagged.collect::<Vec<_>>().join(", ")).filter(|known| !known.is_empty());
    let found = schema.features.iter_mut().find(|spec| spec.name == feature);
    found.map(|spec| &mut spec.tags).ok_or_else(|| {
        let known = known.unwrap_or("none".into());
        Error::invalid(format!("The layer has no feature \"{feature}\"; those with tags are: {known}."))
    })
}

async fn protect_work(tx: &mut Tx, seat: &Seat, old: &Schema, new: &Schema) -> Result<()> {
    if old.style != new.style && has_begun(tx, seat).await? {
        return Err(Error::conflict(
            "The style cannot change once work has begun: it decides what counts as agreement.",
        ));
    }
    let Some(change) = tightening(old, new) else { return Ok(()) };
    let importing = query!(
        "SELECT COUNT(*) FROM batch b WHERE b.project = $1 AND (b.state = 'filling'
            OR EXISTS (SELECT 1 FROM arriving_gold WHERE batch = b.id)
            OR EXISTS (SELECT 1 FROM arriving_version WHERE batch = b.id))",
        seat.project
    );
    if seat.has_suggestions || has_begun(tx, seat).await? {
        Err(Error::conflict(format!(
            "Nothing was changed: this would {change}, and work has begun that may depend on it. \
             You can still add and loosen, or define a new layer."
        )))
    } else if importing.one(tx).await? {
        Err(Error::conflict(format!(
            "Nothing was changed: this would {change} while an import is running. Try again after it."
        )))
    } else {
        Ok(())
    }
}

/// Work in a withdrawn document counts, since it can come back.
async fn has_begun(tx: &mut Tx, seat: &Seat) -> Result<bool> {
    query!(
        "SELECT EXISTS (SELECT 1 FROM member WHERE layer = $1 AND active_at IS NOT NULL)
            OR EXISTS (SELECT 1 FROM tally WHERE layer = $1 AND units > 0 AND queue > $3 AND queue NOT IN ($4, $5))
            OR EXISTS (SELECT 1 FROM document d JOIN unit u ON u.document = d.id AND u.layer = $1
                WHERE d.project = $2 AND d.standing <> 'present'
                    AND (EXISTS (SELECT 1 FROM decision WHERE unit = u.id) OR EXISTS (SELECT 1 FROM task WHERE unit = u.id)))",
        seat.layer,
        seat.project,
        Queue::Waiting,
        Queue::Fresh,
        Queue::Withdrawn
    )
    .one(tx)
    .await
}

fn share(of: &str, percent: u32, most: u32) -> Result<u32> {
    match percent <= most {
        true => Ok(percent),
        false => {
            Err(Error::invalid(format!("The share of {of} is from 0 to {most} per cent, not {percent}.")))
        }
    }
}
