//! From a definition to a schema.

use goldlens_model::{Constraints, FeatureKind, FeatureSpec, Label, LayerKind, Schema, Style, UnitKind};

use super::definition::{FeatureDefinition, LabelDefinition, LayerDefinition};
use super::soundness::{check_schema, unsound};
use crate::{Error, Result};

impl LayerDefinition {
    /// The labels that `current` has by the same name keep their ids, and its others are retired.
    pub(crate) fn schema(&self, current: Option<&Schema>) -> Result<Schema> {
        let start = self.start()?;
        if let Some(kind) = current.map(|current| current.kind).filter(|kind| *kind != start.kind) {
            let kind = kind.name();
            return Err(unsound(vec![format!(
                "preset: a layer keeps its kind, so write \"preset\": \"{kind}\", or add another layer"
            )]));
        }
        let mut labelled = Schema::default();
        if let Some(current) = current {
            (labelled.labels, labelled.arc_labels) = (current.labels.clone(), current.arc_labels.clone());
        }
        let wanted = |given: &Option<Vec<LabelDefinition>>, preset: &[Label]| {
            given.clone().unwrap_or_else(|| preset.iter().map(Into::into).collect())
        };
        let refusal = |key: &str, fault: String| unsound(vec![format!("{key}: {fault}")]);
        labelled = with_exactly(&labelled, &wanted(&self.labels, &start.labels), &start.labels)
            .map_err(|fault| refusal("labels", fault))?;
        match &wanted(&self.arc_labels, &start.arc_labels)[..] {
            [] => labelled.arc_labels.clear(),
            arcs => {
                labelled = labelled
                    .with_arc_labels(|schema| with_exactly(schema, arcs, &start.arc_labels))
                    .map_err(|fault| refusal("arc_labels", fault))?
            }
        }

        let (given, rules) = (self.constraints.clone(), start.constraints);
        let mut schema = Schema {
            version: current.map_or(1, |current| current.version),
            kind: start.kind,
            labels: labelled.labels,
            arc_labels: labelled.arc_labels,
            style: start.style,
            links: self.links.unwrap_or(start.links),
            chains: self.chains.unwrap_or(start.chains),
            empty_spans: self.empty_spans.unwrap_or(start.empty_spans),
            fragments: self.fragments.unwrap_or(start.fragments),
            context_spans: self.context_spans.unwrap_or(start.context_spans),
            referents: self.referents.clone().unwrap_or(start.referents),
            features: self.features.as_ref().map_or(start.features, |all| all.iter().map(spec).collect()),
            constraints: Constraints {
                flat: given.flat.unwrap_or(rules.flat),
                every_word: given.every_word.unwrap_or(rules.every_word),
                tree: given.tree.unwrap_or(rules.tree),
                subtypes: given.subtypes.unwrap_or(rules.subtypes),
                attached: given.attached.unwrap_or(rules.attached),
                one_arc_from: given.one_arc_from.unwrap_or(rules.one_arc_from),
                arcs: given.arcs.unwrap_or(rules.arcs),
            },
        };
        schema.style =
            self.style.unwrap_or(if schema.has_references() { Style::Nested } else { start.style });
        check_schema(&schema)?;
        let is_same =
            |current: &&Schema| LayerDefinition::of_schema(current) == LayerDefinition::of_schema(&schema);
        Ok(current.filter(is_same).cloned().unwrap_or(schema))
    }

    pub(super) fn start(&self) -> Result<Schema> {
        let Some(name) = &self.preset else {
            return Ok(Schema { style: Style::Nested, ..Schema::default() });
        };
        Schema::preset(name).ok_or_else(|| {
            let known = Schema::PRESETS.join(", ");
            Error::invalid(format!("There is no preset \"{name}\"; choose from: {known}."))
        })
    }
}

/// A label that is given by its name alone keeps the description that the layer or the preset has for it.
fn with_exactly(schema: &Schema, wanted: &[LabelDefinition], preset: &[Label]) -> Result<Schema, String> {
    let entries = |with_retired: bool| -> Vec<_> {
        let labels =
            wanted.iter().map(LabelDefinition::described).filter(|label| with_retired || !label.retired);
        let entry = |name: String, description: Option<String>| {
            let is_it = |known: &&Label| known.name == name.trim();
            let known = schema.labels.iter().chain(preset).find(is_it);
            let description =
                description.or(known.map(|known| known.description.clone())).unwrap_or_default();
            (None, name, description)
        };
        labels.map(|label| entry(label.name, label.description)).collect()
    };
    schema.with_labels(&entries(true))?.with_labels(&entries(false))
}

fn spec(feature: &FeatureDefinition) -> FeatureSpec {
    let FeatureDefinition { name, kind, required, labels, tags } = feature.clone();
    let kind = kind.unwrap_or(if tags.is_empty() { FeatureKind::Text } else { FeatureKind::Tag });
    FeatureSpec { name, kind, tags, required, labels }
}

/// The units that a kind of layer can have, its usual one first.
pub fn units_of(kind: LayerKind) -> &'static [UnitKind] {
    match kind {
        LayerKind::Dependencies => &[UnitKind::Sentence],
        LayerKind::Coreference => &[UnitKind::Document, UnitKind::Paragraph],
        _ => &UnitKind::ALL,
    }
}

pub(super) fn checked_unit(kind: LayerKind, wanted: Option<UnitKind>) -> Result<UnitKind> {
    match wanted.unwrap_or(units_of(kind)[0]) {
        unit if units_of(kind).contains(&unit) => Ok(unit),
        unit => Err(Error::invalid(format!(
            "The unit of {} cannot be the {}: {}.",
            kind.name(),
            unit.name(),
            match kind {
                LayerKind::Dependencies => "each unit is one tree, so it is always the sentence",
                _ => "a chain stays within its unit, so choose the document or the paragraph",
            }
        ))),
    }
}
