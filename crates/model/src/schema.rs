//! A layer is data: its schema says what may be annotated. A schema version never changes; editing one
//! gives the next. Labels have stable ids, and storage holds those, so a rename touches no annotation.

use serde::{Deserialize, Serialize};

use crate::{Annotation, Constraints, LayerKind};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Schema {
    pub version: u32,
    pub kind: LayerKind,
    /// Span labels in the order of their keys, retired ones included.
    pub labels: Vec<Label>,
    /// Empty when the layer has no arcs.
    pub arc_labels: Vec<Label>,
    pub style: Style,
    pub links: bool,
    pub chains: bool,
    pub empty_spans: bool,
    pub fragments: bool,
    /// Whether a span may lie in the context before its unit, as the end of an arc.
    pub context_spans: bool,
    /// Arc ends that are not in the text, such as the root.
    pub referents: Vec<String>,
    pub features: Vec<FeatureSpec>,
    pub constraints: Constraints,
}

pub type LabelId = u32;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Label {
    #[cfg_attr(feature = "openapi", schema(value_type = u32))]
    pub id: LabelId,
    pub name: String,
    #[serde(default)]
    pub description: String,
    /// A retired label stays on earlier work, and cannot be used again.
    #[serde(default)]
    pub retired: bool,
    /// Earlier work with this label reads as that one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<u32>))]
    pub merged_into: Option<LabelId>,
}

/// What a span inside another one means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Style {
    /// It is a part of the outer mention, and does not count against agreement.
    #[default]
    Min,
    /// It is a mention in full. Spans may also stack and cross.
    Nested,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FeatureSpec {
    pub name: String,
    pub kind: FeatureKind,
    /// The values of a tag, or the tags of segments.
    #[serde(default)]
    pub tags: Vec<String>,
    /// Whether finished work has it on every span that may have it.
    #[serde(default)]
    pub required: bool,
    /// The labels of the spans that may have it. Empty means all.
    #[serde(default)]
    pub labels: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum FeatureKind {
    Tag,
    Text,
    Segments,
}

/// How much text one task holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum UnitKind {
    #[default]
    Sentence,
    Paragraph,
    Document,
}

impl Schema {
    /// The span labels that can be used, in the order of their keys.
    pub fn usable_labels(&self) -> impl Iterator<Item = &Label> {
        self.labels.iter().filter(|label| !label.retired)
    }

    pub fn usable_arc_labels(&self) -> impl Iterator<Item = &Label> {
        self.arc_labels.iter().filter(|label| !label.retired)
    }

    /// Whether arcs or chains can refer to its spans, which then need ids.
    pub fn has_references(&self) -> bool {
        self.chains || !self.arc_labels.is_empty()
    }

    pub fn feature(&self, name: &str) -> Option<&FeatureSpec> {
        self.features.iter().find(|spec| spec.name == name)
    }

    /// An arc's label without its subtype, where the layer allows those, and the rest from the colon on.
    pub fn split_subtype<'a>(&self, label: &'a str) -> (&'a str, &'a str) {
        let is_split = self.constraints.subtypes && self.arc_labels.iter().all(|known| known.name != label);
        label.split_at(label.find(':').filter(|_| is_split).unwrap_or(label.len()))
    }

    pub fn label_names(&self) -> Vec<String> {
        self.usable_labels().map(|label| label.name.clone()).collect()
    }

    /// The CSS class of a label's colour, which goes by its place in the schema. Any other label is grey.
    pub fn hue(&self, label: &str) -> String {
        format!(
            "hue-{}",
            self.labels.iter().position(|known| known.name == label).map_or(8, |place| place % 12)
        )
    }

    /// Replaces label names by ids, for storage. The annotation must be valid.
    pub fn encode_labels(&self, annotation: &mut Annotation) {
        let span_labels = annotation.labels_mut().count() - annotation.arcs.len();
        for (position, name) in annotation.labels_mut().enumerate() {
            let (labels, (base, subtype)) = match position < span_labels {
                true => (&self.labels, (name.as_str(), "")),
                false => (&self.arc_labels, self.split_subtype(name)),
            };
            if let Some(label) = labels.iter().find(|label| label.name == base && label.merged_into.is_none())
            {
                *name = format!("{}{subtype}", label.id);
            }
        }
    }

    /// Replaces stored ids by today's names.
    pub fn decode_labels(&self, annotation: &mut Annotation) {
        annotation.labels_mut().for_each(|stored| self.decode_label(stored));
        if self.style == Style::Nested && self.labels.iter().any(|label| label.merged_into.is_some()) {
            annotation.join_twins();
        }
    }

    pub fn decode_label(&self, stored: &mut String) {
        let id_end = stored.find(':').unwrap_or(stored.len());
        if let Some(label) = stored[..id_end].parse().ok().and_then(|id| self.label(id)) {
            stored.replace_range(..id_end, &label.name);
        }
    }

    /// The label that work stored under `id` carries today.
    pub fn label(&self, id: LabelId) -> Option<&Label> {
        let label = self.labels.iter().chain(&self.arc_labels).find(|label| label.id == id)?;
        label.merged_into.map_or(Some(label), |target| self.label(target))
    }
}

impl Label {
    pub fn new(id: LabelId, name: &str, description: &str) -> Label {
        Label { id, name: name.into(), description: description.into(), retired: false, merged_into: None }
    }
}

impl FeatureSpec {
    pub fn new(name: &str, kind: FeatureKind) -> FeatureSpec {
        FeatureSpec { name: name.into(), kind, tags: Vec::new(), required: false, labels: Vec::new() }
    }

    pub fn is_for(&self, label: &str) -> bool {
        self.labels.is_empty() || self.labels.iter().any(|known| known == label)
    }
}

impl UnitKind {
    pub const ALL: [UnitKind; 3] = [UnitKind::Sentence, UnitKind::Paragraph, UnitKind::Document];

    pub fn name(self) -> &'static str {
        match self {
            UnitKind::Sentence => "sentence",
            UnitKind::Paragraph => "paragraph",
            UnitKind::Document => "document",
        }
    }
}

impl std::str::FromStr for UnitKind {
    type Err = String;
    fn from_str(name: &str) -> Result<UnitKind, String> {
        let found = UnitKind::ALL.into_iter().find(|kind| kind.name() == name);
        found.ok_or_else(|| format!("\"{name}\" is not a unit; choose sentence, paragraph or document"))
    }
}
