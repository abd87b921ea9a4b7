//! The choice among the seven kinds of layer.

use goldlens_model::{LayerKind, UnitKind};
use goldlens_workbench::{NewProject, units_of};

use crate::Fields;
use crate::form::{Choice, Form, group};
use crate::view::*;

pub(crate) fn describe(kind: LayerKind) -> Choice<'static> {
    let (title, line) = match kind {
        LayerKind::Entities => ("Entities", "Mark names, and link them to a knowledge base."),
        LayerKind::Morphology => ("Morphology", "Split each word into morphemes, and tag them."),
        LayerKind::Senses => ("Senses", "Choose each word's sense from an inventory. Builds on morphology."),
        LayerKind::ZeroAnaphora => {
            ("Zero anaphora", "Restore dropped subjects, and point to what they stand for.")
        }
        LayerKind::Coreference => {
            ("Coreference", "Chain the mentions of one thing, through a whole document.")
        }
        LayerKind::Dependencies => ("Dependencies", "Draw each sentence's tree. Builds on morphology."),
        LayerKind::Roles => ("Semantic roles", "Give each predicate its arguments. Builds on dependencies."),
    };
    (kind.name(), title, line)
}

pub(crate) fn several(form: &Form) -> Html {
    let ticks =
        LayerKind::ALL.map(|kind| form.checkbox("layer", describe(kind), kind == LayerKind::Entities));
    (kinds(group("Layers", ticks.into())), tag_sets(form)).rendered()
}

pub(super) fn one(form: &Form) -> Html {
    (kinds(form.radios("layer", "Preset", "entities", &LayerKind::ALL.map(describe))), tag_sets(form))
        .rendered()
}

fn kinds(choices: Html) -> Html {
    view! { <div class="kinds">{choices}</div> }.rendered()
}

fn tag_sets(form: &Form) -> Html {
    let choices = [
        ("morphology", "Both", "For texts in Korean and in other languages."),
        ("morphology-sejong", "Sejong", "For Korean: 하/VV+았/EP+다/EF."),
        ("morphology-ud", "Universal Dependencies", "A lemma and one of 17 parts of speech: be/AUX."),
    ];
    view! { <div class="for-morphology">{form.radios("tag_set", "Tag set", "morphology", &choices)}</div> }
        .rendered()
}

/// The preset for a kind that was ticked.
pub(super) fn chosen<'a>(fields: &'a Fields, kind: &'a str) -> &'a str {
    if kind == LayerKind::Morphology.name() && fields.has("tag_set") { fields.get("tag_set") } else { kind }
}

/// The form sends its hidden parts too, and those say nothing.
pub fn typed_project(fields: &Fields) -> NewProject {
    let kinds: Vec<LayerKind> = fields.all("layer").filter_map(LayerKind::named).collect();
    let has_entities = kinds.contains(&LayerKind::Entities);
    NewProject {
        name: fields.get("name").into(),
        layers: fields.all("layer").map(|kind| format!("{kind}={}", chosen(fields, kind))).collect(),
        labels: if has_entities { fields.list("labels") } else { Vec::new() },
        unit: fields.choice("unit").filter(|_| kinds.iter().any(|kind| units_of(*kind) == UnitKind::ALL)),
        style: fields.choice("style").filter(|_| has_entities).unwrap_or_default(),
        ..NewProject::default()
    }
}
