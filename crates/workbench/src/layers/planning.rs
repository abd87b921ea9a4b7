//! The layers that a new project is to have.

use goldlens_model::vocabulary::MORPHEMES;
use goldlens_model::{LayerKind, Schema, Style, UnitKind};

use super::building::{checked_unit, units_of};
use super::definition::{FeatureDefinition, LabelDefinition, LayerDefinition};
use super::soundness::needed_labels;
use crate::projects::checked_name;
use crate::{Error, NewProject, Result};

/// Each layer has units of its own for every document.
pub(super) const MOST_LAYERS: usize = 50;

pub(crate) struct PlannedLayer {
    pub name: String,
    pub schema: Schema,
    pub unit: UnitKind,
    pub requires: Option<Option<String>>,
}

impl PlannedLayer {
    pub fn new(name: &str, definition: &LayerDefinition) -> Result<PlannedLayer> {
        let (name, schema) = (checked_name("A layer's name", name)?.into(), definition.schema(None)?);
        let unit = checked_unit(schema.kind, definition.unit)?;
        Ok(PlannedLayer { name, schema, unit, requires: definition.requires.clone() })
    }
}

pub(crate) fn planned_layers(new: &NewProject) -> Result<Vec<PlannedLayer>> {
    let mut layers = listed(new)?;
    let is_only = layers.len() == 1;
    let (mut took_unit, mut took_labels, mut took_style) = (false, false, false);
    for (_, definition) in &mut layers {
        let start = definition.start()?;
        let is_entities = definition.preset.is_some() && start.kind == LayerKind::Entities;
        if definition.unit.is_none() && (is_only || units_of(start.kind) == UnitKind::ALL) {
            (definition.unit, took_unit) = (new.unit, true);
        }
        if !new.labels.is_empty() && definition.labels.is_none() && (is_entities || is_only) {
            definition.offer(&start, &new.labels)?;
            took_labels = true;
        }
        if is_entities && definition.style.is_none() && new.style == Style::Nested {
            definition.style = Some(new.style);
        }
        took_style |= definition.style.unwrap_or(start.style) == new.style;
    }
    let plan = |(name, definition): &(String, LayerDefinition)| {
        PlannedLayer::new(name, definition).map_err(|error| match error {
            Error::Invalid { problems, .. } if !problems.is_empty() => Error::Invalid {
                message: format!("The layer \"{name}\" cannot be defined in this way."),
                problems,
            },
            other => other,
        })
    };
    let planned: Vec<PlannedLayer> = layers.iter().map(plan).collect::<Result<_>>()?;
    let has_unit = |unit| took_unit || planned.iter().any(|layer| layer.unit == unit);
    if let Some(unit) = new.unit.filter(|unit| !has_unit(*unit)) {
        return Err(Error::invalid(format!(
            "Each of these layers has a unit of its own, and none is the {}. Leave the unit out.",
            unit.name()
        )));
    } else if !new.labels.is_empty() && !took_labels {
        return Err(Error::invalid(
            "The labels are for a layer of the preset entities, or for a project's only layer. \
             Leave them out, and give them in a layer's definition.",
        ));
    } else if new.style == Style::Nested && !took_style {
        return Err(Error::invalid("The layers' definitions give another style. Leave the style out."));
    }
    Ok(planned)
}

fn listed(new: &NewProject) -> Result<Vec<(String, LayerDefinition)>> {
    if new.layers.len().max(new.definitions.len()) > MOST_LAYERS {
        return Err(too_many_layers());
    }
    let mut layers: Vec<(String, LayerDefinition)> = Vec::new();
    let unlisted = new.definitions.keys().filter(|name| !new.layers.contains(name));
    for wanted in new.layers.iter().chain(unlisted) {
        let (name, preset) = wanted.split_once('=').unwrap_or((wanted, wanted));
        let (name, definition) = match new.definitions.get(wanted) {
            Some(definition) => (wanted.trim(), definition.clone()),
            None => (name.trim(), LayerDefinition::of_preset(preset)),
        };
        if layers.iter().any(|(other, _)| other == name) {
            return Err(Error::invalid(format!("The layer \"{name}\" is there twice.")));
        }
        layers.push((name.into(), definition));
    }
    match layers.len() {
        0 => Ok(vec![("entities".into(), LayerDefinition::of_preset("entities"))]),
        1..=MOST_LAYERS => Ok(layers),
        _ => Err(too_many_layers()),
    }
}

pub(super) fn too_many_layers() -> Error {
    Error::invalid(format!("A project can have at most {MOST_LAYERS} layers."))
}

impl LayerDefinition {
    /// Makes `names` what the annotators choose from, beside whatever the editor needs.
    fn offer(&mut self, schema: &Schema, names: &[String]) -> Result<()> {
        let names: Vec<String> = names.iter().map(|name| name.trim().into()).collect();
        let with = |needed: Vec<String>| {
            let missing = needed.into_iter().filter(|name| !names.contains(name));
            Some(missing.chain(names.iter().cloned()).map(LabelDefinition::Name).collect())
        };
        let (labels, arc_labels) = needed_labels(schema.kind);
        match schema.kind {
            LayerKind::Entities | LayerKind::Coreference => self.labels = with(labels),
            LayerKind::Dependencies | LayerKind::Roles => self.arc_labels = with(arc_labels),
            LayerKind::Morphology => {
                let own = || schema.features.iter().map(FeatureDefinition::from).collect();
                let features = self.features.get_or_insert_with(own).iter_mut();
                features.filter(|spec| spec.name == MORPHEMES).for_each(|spec| spec.tags.clone_from(&names));
            }
            LayerKind::Senses | LayerKind::ZeroAnaphora => {
                return Err(Error::invalid(format!(
                    "A layer of {} has no list of labels to replace. Leave the labels out.",
                    schema.kind.name()
                )));
            }
        }
        Ok(())
    }
}
