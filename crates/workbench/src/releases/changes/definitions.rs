//! Changes to what surrounds the gold: the schema, the manager's lenses and the guideline.

use std::time::Duration;

use goldlens_model::{Label, Schema};
use similar::{ChangeTag, TextDiff};

use crate::releases::storage::FrozenLayer;

/// After this, a comparison settles for a coarser result.
const COMPARING: Duration = Duration::from_secs(1);

pub(super) fn of_layer(sides: [Option<&FrozenLayer>; 2]) -> Vec<String> {
    let [Some(old), Some(new)] = sides else {
        return vec![if sides[0].is_none() { "The layer is new." } else { "The layer is gone." }.into()];
    };
    let mut sentences = of_schema(&old.schema, &new.schema);
    for lens in &new.lenses {
        match old.lenses.iter().find(|earlier| earlier.name == lens.name) {
            None => sentences.push(format!("The lens {} is new.", lens.name)),
            Some(earlier) if !earlier.is_defined_as(lens) => {
                sentences.push(format!("The lens {} is changed.", lens.name))
            }
            Some(_) => {}
        }
    }
    let gone = old.lenses.iter().filter(|lens| new.lenses.iter().all(|later| later.name != lens.name));
    sentences.extend(gone.map(|lens| format!("The lens {} is gone.", lens.name)));
    sentences
}

fn of_schema(old: &Schema, new: &Schema) -> Vec<String> {
    let labels = |schema: &Schema| [&schema.labels[..], &schema.arc_labels[..]].concat();
    let (old_labels, new_labels) = (labels(old), labels(new));
    let mut sentences = Vec::new();
    for label in &new_labels {
        let Some(was) = old_labels.iter().find(|was| was.id == label.id) else {
            sentences.push(format!("The label {} is new.", label.name));
            continue;
        };
        let heir = new.label(label.id).map_or("", |heir: &Label| &heir.name);
        let changes = [
            (was.merged_into.is_none() && label.merged_into.is_some(), format!("is merged into {heir}")),
            (was.name != label.name, format!("is now named {}", label.name)),
            (!was.retired && label.retired && label.merged_into.is_none(), "is retired".into()),
            (was.retired && !label.retired, "is in use again".into()),
            (was.description != label.description, "has another description".into()),
        ];
        let changes = changes.into_iter().filter(|(holds, _)| *holds);
        sentences.extend(changes.map(|(_, change)| format!("The label {} {change}.", was.name)));
    }
    let gone = old_labels.iter().filter(|was| new_labels.iter().all(|label| label.id != was.id));
    sentences.extend(gone.map(|was| format!("The label {} is gone.", was.name)));
    let settings =
        |schema: &Schema| Schema { version: 0, labels: Vec::new(), arc_labels: Vec::new(), ..schema.clone() };
    if settings(old) != settings(new) {
        sentences.push("The schema's style, features or other settings are changed.".into());
    }
    sentences
}

pub(super) fn of_guideline(sides: [Option<&FrozenLayer>; 2]) -> Vec<String> {
    let [old, new] = sides.map(|side| side.map(|layer| layer.guideline.markdown()).unwrap_or_default());
    let diff = TextDiff::configure().timeout(COMPARING).diff_lines(&old, &new);
    let changed = diff
        .iter_all_changes()
        .filter(|line| line.tag() != ChangeTag::Equal && !line.value().trim().is_empty());
    changed.map(|line| format!("{}{}", line.tag(), line.value().trim_end())).collect()
}
