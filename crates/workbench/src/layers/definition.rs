//! A layer as people write it down: JSON without ids, which may start from a preset.

use goldlens_model::{ArcRule, FeatureKind, FeatureSpec, Label, LayerKind, Schema, Style, UnitKind};
use serde::de::value::MapAccessDeserializer;
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use crate::{Error, Layer, Result};

pub const DEFINITION_BYTES: usize = 1 << 20;

/// What is absent is as in the preset or, without one, off.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields, expecting = "a layer's definition, between { and }")]
pub struct LayerDefinition {
    /// It also chooses the editor. Without one, the layer has the editor of `entities`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preset: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<UnitKind>,
    /// The layer that must be gold first; null for none. Absent, a new layer takes its kind's usual base.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "nullable")]
    pub requires: Option<Option<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub style: Option<Style>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub links: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chains: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub empty_spans: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fragments: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_spans: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub labels: Option<Vec<LabelDefinition>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub features: Option<Vec<FeatureDefinition>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arc_labels: Option<Vec<LabelDefinition>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub referents: Option<Vec<String>>,
    #[serde(skip_serializing_if = "is_default")]
    pub constraints: ConstraintsDefinition,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[serde(untagged)]
pub enum LabelDefinition {
    Name(String),
    Described(DescribedLabel),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DescribedLabel {
    pub name: String,
    /// Absent, it is the one that the layer or the preset has for this name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// It cannot be used, and a feature or a constraint can still name it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retired: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(
    deny_unknown_fields,
    expecting = r#"a feature, such as {"name": "polarity", "tags": ["good", "bad"]}"#
)]
pub struct FeatureDefinition {
    pub name: String,
    /// By default `tag` where there are tags, and otherwise `text`.
    pub kind: Option<FeatureKind>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub required: bool,
    /// The labels that take it; by default, all.
    #[serde(default, skip_serializing_if = "is_default")]
    pub labels: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
}

/// Each as in a schema's constraints. What is absent is as in the preset.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields, expecting = r#"constraints, such as {"flat": true}"#)]
pub struct ConstraintsDefinition {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flat: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub every_word: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tree: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subtypes: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attached: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub one_arc_from: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arcs: Option<Vec<ArcRule>>,
}

impl LayerDefinition {
    pub fn of_preset(preset: &str) -> LayerDefinition {
        LayerDefinition { preset: Some(preset.trim().into()), ..LayerDefinition::default() }
    }

    pub fn text_of(file: &[u8]) -> Result<String> {
        if file.len() > DEFINITION_BYTES {
            return Err(Error::TooLarge("A layer's definition can have at most 1 MiB.".into()));
        }
        match encoding_rs::UTF_8.decode(file) {
            (text, _, false) => Ok(text.into_owned()),
            _ => Err(Error::invalid("The definition is not UTF-8 text; save it as JSON in UTF-8.")),
        }
    }

    pub fn read(file: &[u8]) -> Result<LayerDefinition> {
        serde_json::from_str(&LayerDefinition::text_of(file)?).map_err(|fault| {
            let (line, column, words) = (fault.line(), fault.column(), fault.to_string());
            let words = words.trim_end_matches(&format!(" at line {line} column {column}"));
            let words: String = words.replace("unknown field", "unknown key").chars().take(400).collect();
            let remedy = match fault.is_data() {
                true => "",
                false => " It must be one JSON object, with straight double quotes, no comments, and no comma before ] or }.",
            };
            Error::invalid(format!("The definition, line {line}, column {column}: {words}.{remedy}"))
        })
    }

    /// With one label, feature or constraint on a line.
    pub fn to_file(&self) -> String {
        let mut file = String::new();
        for line in serde_json::to_string_pretty(self).expect("a definition is plain data").lines() {
            let content = line.trim_start();
            let (depth, closes) = ((line.len() - content.len()) / 2, content.starts_with(['}', ']']));
            if depth > 2 || (depth == 2 && closes) {
                file.extend(file.ends_with(',').then_some(' '));
                file.push_str(content);
            } else {
                file.extend((!file.is_empty()).then_some('\n'));
                file.push_str(line);
            }
        }
        file + "\n"
    }

    pub(super) fn of_schema(schema: &Schema) -> LayerDefinition {
        let is_linguistic = schema.kind != LayerKind::Entities;
        let start = if is_linguistic { Schema::of_kind(schema.kind) } else { Schema::default() };
        let (rules, first_rules) = (&schema.constraints, &start.constraints);
        let of_arcs = rules.arcs.iter().flat_map(|rule| [&rule.labels, &rule.from, &rule.to]);
        let of_features = schema.features.iter().map(|spec| &spec.labels);
        let lists = of_arcs.chain(of_features).chain([&rules.attached, &rules.one_arc_from]);
        let named: Vec<&String> = lists.flatten().collect();
        let labels = |labels: &[Label]| -> Vec<LabelDefinition> {
            let is_named = |label: &Label| label.merged_into.is_none() && named.contains(&&label.name);
            let written = |label: &Label| {
                let is_in_preset =
                    start.labels.iter().chain(&start.arc_labels).any(|known| known.name == label.name);
                match label.description.is_empty() && !label.retired && !is_in_preset {
                    true => LabelDefinition::Name(label.name.clone()),
                    false => label.into(),
                }
            };
            labels.iter().filter(|label| !label.retired || is_named(label)).map(written).collect()
        };
        let features = schema.features.iter().map(Into::into).collect();
        LayerDefinition {
            preset: is_linguistic.then(|| schema.kind.name().into()),
            unit: None,
            requires: None,
            style: (!is_linguistic).then_some(schema.style),
            links: stated(&schema.links, &start.links),
            chains: stated(&schema.chains, &start.chains),
            empty_spans: stated(&schema.empty_spans, &start.empty_spans),
            fragments: stated(&schema.fragments, &start.fragments),
            context_spans: stated(&schema.context_spans, &start.context_spans),
            labels: Some(labels(&schema.labels)),
            features: stated(&schema.features, &start.features).map(|_| features),
            arc_labels: stated(&schema.arc_labels, &start.arc_labels).map(|all| labels(&all)),
            referents: stated(&schema.referents, &start.referents),
            constraints: ConstraintsDefinition {
                flat: stated(&rules.flat, &first_rules.flat),
                every_word: stated(&rules.every_word, &first_rules.every_word),
                tree: stated(&rules.tree, &first_rules.tree),
                subtypes: stated(&rules.subtypes, &first_rules.subtypes),
                attached: stated(&rules.attached, &first_rules.attached),
                one_arc_from: stated(&rules.one_arc_from, &first_rules.one_arc_from),
                arcs: stated(&rules.arcs, &first_rules.arcs),
            },
        }
    }
}

impl Layer {
    pub fn definition(&self) -> LayerDefinition {
        let (unit, requires) = (Some(self.unit), Some(self.requires.clone()));
        LayerDefinition { unit, requires, ..LayerDefinition::of_schema(&self.schema) }
    }
}

impl LabelDefinition {
    pub fn described(&self) -> DescribedLabel {
        match self {
            LabelDefinition::Name(name) => DescribedLabel { name: name.clone(), ..DescribedLabel::default() },
            LabelDefinition::Described(label) => label.clone(),
        }
    }
}

impl From<&Label> for LabelDefinition {
    fn from(label: &Label) -> LabelDefinition {
        let Label { name, description, retired, .. } = label.clone();
        LabelDefinition::Described(DescribedLabel { name, description: Some(description), retired })
    }
}

impl From<&FeatureSpec> for FeatureDefinition {
    fn from(spec: &FeatureSpec) -> FeatureDefinition {
        let FeatureSpec { name, kind, tags, required, labels } = spec.clone();
        FeatureDefinition { name, kind: Some(kind), tags, required, labels }
    }
}

/// Derived as `untagged`, it would not say what is wrong with a label.
impl<'de> Deserialize<'de> for LabelDefinition {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<LabelDefinition, D::Error> {
        struct Either;
        impl<'de> serde::de::Visitor<'de> for Either {
            type Value = LabelDefinition;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str(r#"a label: "NAME", or {"name": "NAME", "description": "…"}"#)
            }

            fn visit_str<E: serde::de::Error>(self, name: &str) -> Result<LabelDefinition, E> {
                Ok(LabelDefinition::Name(name.into()))
            }

            fn visit_map<A: serde::de::MapAccess<'de>>(self, map: A) -> Result<LabelDefinition, A::Error> {
                DescribedLabel::deserialize(MapAccessDeserializer::new(map)).map(LabelDefinition::Described)
            }
        }
        deserializer.deserialize_any(Either)
    }
}

/// Tells null from absent.
pub(super) fn nullable<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(from).map(Some)
}

/// A value is left out only where it is off both here and in the preset.
fn stated<T: Clone + Default + PartialEq>(value: &T, in_preset: &T) -> Option<T> {
    (!is_default(value) || !is_default(in_preset)).then(|| value.clone())
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
