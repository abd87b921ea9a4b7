//! A layer is data: its schema says what may be annotated. A schema version never changes; editing one
//! gives the next. Labels have stable ids, and storage holds those, so a rename touches no annotation.

use serde::{Deserialize, Serialize};

use crate::Annotation;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Schema {
    pub version: u32,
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

const ENTITY_LABELS: [(&str, &str); 9] = [
    ("PER", "A person or a character"),
    ("ORG", "An organisation"),
    ("LOC", "A place"),
    ("WORK", "A book, film, game or other creative work"),
    ("TV", "A series or a show"),
    ("MUSIC", "A song, an album or a band"),
    ("EVENT", "A named event"),
    ("ROLE", "A title, an office or an honour"),
    ("OTHER", "Any other name"),
];

impl Schema {
    pub const PRESETS: [&str; 1] = ["entities"];

    pub fn preset(name: &str) -> Option<Schema> {
        let labels = match name {
            "entities" => ENTITY_LABELS,
            _ => return None,
        };
        let labels = (1..).zip(labels).map(|(id, (name, description))| Label::new(id, name, description));
        Some(Schema { version: 1, labels: labels.collect(), links: true, ..Schema::default() })
    }

    /// The span labels that can be used, in the order of their keys.
    pub fn usable_labels(&self) -> impl Iterator<Item = &Label> {
        self.labels.iter().filter(|label| !label.retired)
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
            let labels = if position < span_labels { &self.labels } else { &self.arc_labels };
            if let Some(label) =
                labels.iter().find(|label| label.name == *name && label.merged_into.is_none())
            {
                *name = label.id.to_string();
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
        if let Some(label) = stored.parse().ok().and_then(|id| self.label(id)) {
            stored.clone_from(&label.name);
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
