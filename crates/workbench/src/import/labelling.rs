//! Reads a file's labels, arc labels and tags as a layer's: they are known, mapped, or added.

use std::sync::Arc;

use goldlens_formats::likely_label;
use goldlens_model::tag_sets::{self, SEJONG, TagSet, UNIVERSAL};
use goldlens_model::vocabulary::MORPHEMES;
use goldlens_model::{Label, Schema, limits};
use serde::Serialize;
use utoipa::ToSchema;

use super::fitting::Census;
use super::{ImportOptions, PreviewLabel};
use crate::LabelChange;
use crate::projects::relabelled;

/// A message lists this many of a layer's labels.
const NAMES_LISTED: usize = 20;
/// Ends a message that holds for a whole tag set, and so is given once.
pub(super) const OTHER_TAG_SET: &str = "morphology, which has both, or add the tags under Settings";

/// One of a schema's lists of names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ImportLabelSet {
    Spans,
    Arcs,
    /// Those of this feature.
    Tags(String),
}

impl ImportLabelSet {
    pub(super) fn all_of(schema: &Schema) -> impl Iterator<Item = ImportLabelSet> {
        let tags = schema.features.iter().map(|spec| ImportLabelSet::Tags(spec.name.clone()));
        [ImportLabelSet::Spans, ImportLabelSet::Arcs].into_iter().chain(tags)
    }

    /// The names that can be used.
    pub fn names<'a>(&self, schema: &'a Schema) -> impl Iterator<Item = &'a str> + use<'a> {
        let (labels, tags): (&[Label], &[String]) = match self {
            ImportLabelSet::Spans => (&schema.labels, &[]),
            ImportLabelSet::Arcs => (&schema.arc_labels, &[]),
            ImportLabelSet::Tags(feature) => (&[], schema.feature(feature).map_or(&[], |spec| &spec.tags)),
        };
        labels.iter().filter(|label| !label.retired).map(|label| &label.name).chain(tags).map(String::as_str)
    }

    pub(super) fn has(&self, schema: &Schema, name: &str) -> bool {
        self.names(schema).any(|known| known == name)
    }

    /// Tags and relations differ by one letter on purpose, and in two tag sets even by case.
    pub(super) fn likely<'a>(&self, schema: &'a Schema, name: &str) -> Option<&'a str> {
        match self {
            ImportLabelSet::Spans => likely_label(name, self.names(schema)),
            ImportLabelSet::Arcs => self.names(schema).find(|known| known.eq_ignore_ascii_case(name)),
            ImportLabelSet::Tags(_) => None,
        }
    }

    pub fn noun(&self) -> &'static str {
        match self {
            ImportLabelSet::Spans => "label",
            ImportLabelSet::Arcs => "arc label",
            ImportLabelSet::Tags(_) => "tag",
        }
    }

    fn with(&self, schema: &Schema, name: &str) -> Result<Schema, String> {
        let grow = |schema: &Schema| {
            let names = schema.label_names().into_iter().chain([name.to_owned()]);
            relabelled(schema, &names.map(LabelChange::named).collect::<Vec<_>>())
                .map_err(|error| error.to_string())
        };
        let feature = match self {
            ImportLabelSet::Spans => return grow(schema),
            ImportLabelSet::Arcs => return schema.with_arc_labels(grow),
            ImportLabelSet::Tags(feature) => feature,
        };
        if name.chars().count() > limits::LABEL_CHARS || name.contains(char::is_control) {
            return Err(format!("\"{name}\" cannot be a tag: use 1 to {} characters", limits::LABEL_CHARS));
        } else if self.names(schema).count() >= limits::LABELS {
            return Err(format!("{feature} has at most {} tags", limits::LABELS));
        }
        let mut grown = schema.clone();
        grown
            .features
            .iter_mut()
            .filter(|spec| spec.name == *feature)
            .for_each(|spec| spec.tags.push(name.into()));
        Ok(grown)
    }
}

/// How one layer reads names.
#[derive(Clone, Copy)]
pub(super) struct Labelling<'a> {
    pub options: &'a ImportOptions,
    pub layer: &'a str,
    /// The version that names are added to.
    pub base_version: u32,
    /// All the project's, as they were before the import.
    pub schemas: &'a [Arc<Schema>],
}

impl<'a> Labelling<'a> {
    /// What the options map a name to. `LAYER:NAME` holds for one layer only, and a mapping into one list of
    /// names leaves the name alone in another that has it.
    pub fn mapped(&self, schema: &Schema, set: &ImportLabelSet, name: &str) -> Option<&'a String> {
        let mappings = Some(&self.options.map_labels).filter(|mappings| !mappings.is_empty())?;
        let target = mappings.get(&format!("{}:{name}", self.layer)).or_else(|| mappings.get(name))?;
        let knows = |schema: &Arc<Schema>| ImportLabelSet::all_of(schema).any(|set| set.has(schema, target));
        let is_for_another =
            !set.has(schema, target) && set.has(schema, name) && self.schemas.iter().any(knows);
        (!is_for_another).then_some(target)
    }

    /// What each of the names that were counted is read as.
    pub fn read(&self, schema: &Schema, census: Census) -> Vec<PreviewLabel> {
        let label = |((of, name), mentions): ((ImportLabelSet, String), u64)| {
            let mapped = self.mapped(schema, &of, &name).unwrap_or(&name);
            let read_as = of.has(schema, mapped).then(|| mapped.clone());
            let likely = of.likely(schema, &name).filter(|_| read_as.is_none()).map(String::from);
            PreviewLabel { layer: self.layer.into(), of, name, mentions, read_as, likely }
        };
        census.into_iter().map(label).collect()
    }

    /// Maps a name to one of the layer's, or adds it, as the options say. Otherwise gives the problem.
    pub fn adopt(
        &self,
        schema: &mut Arc<Schema>,
        set: &ImportLabelSet,
        name: &mut String,
    ) -> Result<Option<String>, String> {
        if let Some(mapped) = self.mapped(schema, set, name) {
            name.clone_from(mapped);
        }
        // An arc may be mapped to a label with a subtype.
        if set.has(schema, if *set == ImportLabelSet::Arcs { schema.split_subtype(name).0 } else { name }) {
            return Ok(None);
        }
        let (likely, noun) = (set.likely(schema, name), set.noun());
        let in_other_case = likely.filter(|known| known.to_lowercase() == name.to_lowercase());
        if name.is_empty() {
            let owner = if *set == ImportLabelSet::Spans { "mention" } else { "annotation" };
            return Ok(Some(format!("the {owner} has no {noun}; map it to one (--map-label '=…')")));
        } else if let Some(known) = in_other_case.filter(|_| self.options.add_labels) {
            // A layer cannot have both.
            *name = known.into();
            return Ok(None);
        } else if let Some((tags, own, preset)) =
            other_tag_set(schema, set, name).filter(|_| !self.options.add_labels)
        {
            return Ok(Some(format!(
                "this word and others like it have {tags} tags, and the layer \"{}\" has {own} tags; use the preset {preset} or {OTHER_TAG_SET}",
                self.layer
            )));
        } else if !self.options.add_labels {
            let mut names: Vec<&str> = set.names(schema).collect();
            if names.len() > NAMES_LISTED {
                names.splice(NAMES_LISTED.., ["…"]);
            }
            let whose = if self.schemas.len() > 1 {
                format!("those of {}", self.layer)
            } else {
                "the layer's".into()
            };
            return Ok(Some(format!(
                "the {noun} \"{name}\" is not one of {whose} ({}); map it to one (--map-label '{name}={}') or add it (--add-labels)",
                names.join(", "),
                likely.unwrap_or("…")
            )));
        }
        *schema = Arc::new(Schema { version: self.base_version + 1, ..set.with(schema, name)? });
        Ok(None)
    }
}

/// Where a tag is of the supplied set that the layer is not made for: that set, the layer's, and the preset for it.
fn other_tag_set(
    schema: &Schema,
    set: &ImportLabelSet,
    tag: &str,
) -> Option<(&'static str, &'static str, &'static str)> {
    let holds = |tags: TagSet| tags.iter().any(|known| set.has(schema, known.0));
    let is_other = |tags: TagSet, own: TagSet| tag_sets::has(tags, tag) && !holds(tags) && holds(own);
    match set {
        ImportLabelSet::Tags(feature) if feature != MORPHEMES => None,
        ImportLabelSet::Tags(_) if is_other(SEJONG, UNIVERSAL) => Some(("Sejong", "UD", "morphology-sejong")),
        ImportLabelSet::Tags(_) if is_other(UNIVERSAL, SEJONG) => Some(("UD", "Sejong", "morphology-ud")),
        _ => None,
    }
}

/// The labels and tags that `after` has, and `before` lacks.
pub(super) fn added_names(before: &Schema, after: &Schema) -> Vec<String> {
    let of_set = |set: ImportLabelSet| set.names(after).filter(move |name| !set.has(before, name));
    ImportLabelSet::all_of(after).flat_map(of_set).map(String::from).collect()
}
