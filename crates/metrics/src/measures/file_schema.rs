//! A file names its layers, and does not describe them.

use std::collections::{BTreeMap, BTreeSet};

use goldlens_model::{Annotation, FeatureKind, FeatureSpec, Label, LayerKind, Schema, Style, limits};

/// A feature with more values than this is taken for free text.
const MOST_TAGS: usize = 50;

/// What to measure a file's layer by: the preset of its kind or, for mentions and any other layer, whatever arcs,
/// chains and features its annotations have. `style` is for those.
pub fn schema_for<'a>(
    layer: &str,
    style: Style,
    annotations: impl Iterator<Item = &'a Annotation>,
) -> Schema {
    if let Some(kind) = LayerKind::named(layer).filter(|kind| *kind != LayerKind::Entities) {
        return Schema::of_kind(kind);
    }
    let (mut arc_labels, mut chains) = (BTreeSet::new(), false);
    let mut features: BTreeMap<&str, BTreeSet<Option<&str>>> = BTreeMap::new();
    for annotation in annotations {
        if let Some(kind) = LayerKind::in_file(layer, annotation).filter(|kind| *kind != LayerKind::Entities)
        {
            return Schema::of_kind(kind);
        }
        chains |= !annotation.chains.is_empty();
        arc_labels.extend(annotation.arcs.iter().map(|arc| arc.label.as_str()));
        for span in &annotation.spans {
            for name in span.features.keys() {
                features.entry(name).or_default().insert(span.feature(name));
            }
        }
    }
    let feature = |(name, values): (&str, BTreeSet<Option<&str>>)| {
        let is_tag = values.len() <= MOST_TAGS && !values.contains(&None);
        FeatureSpec::new(name, if is_tag { FeatureKind::Tag } else { FeatureKind::Text })
    };
    let arc_labels = (1..).zip(arc_labels).take(limits::LABELS).map(|(id, name)| Label::new(id, name, ""));
    Schema {
        style,
        chains,
        arc_labels: arc_labels.collect(),
        features: features.into_iter().take(limits::LABELS).map(feature).collect(),
        ..Schema::default()
    }
}
