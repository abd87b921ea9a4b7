//! The lines that declare a file's layers and their columns.

use super::NAMED_ENTITY;

/// Where a layer's label is looked for, before its first feature.
const LABELS: [&str; 7] = ["value", "label", "PosValue", "DependencyType", "referenceType", "entity", "type"];
/// Layers whose `value` is free text, and so no label.
const UNLABELLED: [&str; 4] = ["Lemma", "Stem", "MorphologicalFeatures", "SurfaceForm"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Span,
    Relation,
    Chain,
}

#[derive(Debug, PartialEq)]
pub enum Column {
    Label,
    Feature(String),
    /// The roles of the slot feature of this name. The next column is their `Fillers`.
    Roles(String),
    /// With the type of the fillers.
    Fillers(String),
    /// Where a relation starts, with the type of its ends.
    Source(String),
    /// A mention's chain, and its place there.
    Place,
    /// The one column of a layer without features.
    Presence,
}

pub struct Declaration {
    pub kind: Kind,
    /// Such as `webanno.custom.Span`.
    pub type_name: String,
    pub columns: Vec<Column>,
}

impl Declaration {
    pub fn parse(line: &str) -> Option<Declaration> {
        let (kind, rest) = match line.split_once('=')? {
            ("#T_SP", rest) => (Kind::Span, rest),
            ("#T_RL", rest) => (Kind::Relation, rest),
            ("#T_CH", rest) => (Kind::Chain, rest),
            _ => return None,
        };
        let mut fields = rest.split('|').map(str::trim).filter(|field| !field.is_empty());
        let mut layer = Declaration { kind, type_name: fields.next()?.into(), columns: Vec::new() };
        for field in fields {
            let column = match (layer.columns.last(), field.split_once('_')) {
                (Some(Column::Roles(_)), _) => Column::Fillers(field.into()),
                (_, Some(("ROLE", slot))) if kind == Kind::Span => Column::Roles(
                    slot.rsplit(':').next().and_then(|slot| slot.split('_').next()).unwrap_or(slot).into(),
                ),
                (_, Some(("BT", base))) if kind == Kind::Relation => Column::Source(base.into()),
                _ if kind == Kind::Chain && field == "referenceRelation" => Column::Place,
                _ => Column::Feature(field.into()),
            };
            layer.columns.push(column);
        }
        if layer.columns.is_empty() {
            layer.columns.push(Column::Presence);
        }
        if let Some(label) = layer.label_column().filter(|_| !UNLABELLED.contains(&layer.title())) {
            layer.columns[label] = Column::Label;
        }
        Some(layer)
    }

    fn label_column(&self) -> Option<usize> {
        let find = |is_it: &dyn Fn(&str) -> bool| {
            self.columns.iter().position(|column| matches!(column, Column::Feature(name) if is_it(name)))
        };
        let named = LABELS.iter().find_map(|label| find(&|name| name == *label));
        named.or_else(|| find(&|name| name != "identifier"))
    }

    pub fn has_slots(&self) -> bool {
        self.columns.iter().any(|column| matches!(column, Column::Roles(_)))
    }

    /// The type without its package.
    pub fn title(&self) -> &str {
        self.type_name.rsplit('.').next().unwrap_or_default()
    }

    /// What Goldlens calls the layer, unless it is the main one.
    pub fn short_name(&self) -> String {
        let name = match self.title() {
            _ if self.type_name == NAMED_ENTITY => "entities",
            "MorphologicalFeatures" => "morphology",
            "Dependency" => "dependencies",
            title if self.kind == Kind::Chain => {
                title.strip_suffix("Link").filter(|rest| !rest.is_empty()).unwrap_or(title)
            }
            title => title,
        };
        name.to_lowercase()
    }

    /// The label of each annotation, in a layer without a column for it.
    pub fn default_label(&self) -> &str {
        if self.columns.contains(&Column::Label) { "" } else { self.title() }
    }
}

/// The type of the layer that goes to the one called `wanted`, among those of all the files that are read.
pub fn main_type<'a>(layers: &'a [Declaration], wanted: &str) -> Option<&'a str> {
    let only = |kind: Kind| {
        let mut alike = layers.iter().filter(|layer| layer.kind == kind);
        alike.next().filter(|_| alike.next().is_none())
    };
    let has_spans = layers.iter().any(|layer| layer.kind == Kind::Span);
    let named = || layers.iter().filter(|layer| layer.short_name() == wanted);
    let main = named()
        .find(|layer| layer.type_name == NAMED_ENTITY)
        .or_else(|| named().min_by_key(|layer| layer.kind))
        .or_else(|| layers.iter().find(|layer| layer.type_name == NAMED_ENTITY))
        .or_else(|| only(if has_spans { Kind::Span } else { Kind::Chain }));
    main.map(|layer| layer.type_name.as_str())
}
