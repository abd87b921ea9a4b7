//! The tags of a layer's features.

use goldlens_model::tag_sets::{SEJONG, TagSet, UNIVERSAL, has};
use goldlens_model::vocabulary::MORPHEMES;
use goldlens_model::{FeatureSpec, LayerKind};
use goldlens_workbench::{Layer, LayerChange};

use crate::blocks::{row, section};
use crate::form::{Input, hidden, submit};
use crate::layers::{as_list, listed};
use crate::view::*;
use crate::{Feedback, Fields};

/// Each with its name, and the actions that add it and that keep it alone.
const SUPPLIED: [(TagSet, &str, &str, &str); 2] =
    [(SEJONG, "Sejong", "add-sejong", "only-sejong"), (UNIVERSAL, "UD", "add-ud", "only-ud")];

pub(super) fn draw(layer: &Layer, feedback: &Feedback) -> Option<Html> {
    let is_morphology = layer.schema.kind == LayerKind::Morphology;
    let features = layer.schema.features.iter().enumerate();
    let tagged =
        features.filter(|(_, spec)| !spec.tags.is_empty() && (!is_morphology || spec.name == MORPHEMES));
    let forms = tagged.map(|(position, spec)| {
        let (form, value) = (feedback.form(format!("tags-{position}")), as_list(&spec.tags));
        let label = format!("Tags of {}", spec.name);
        let hint =
            "Separated by commas, or one on each line. A tag can be removed only until work has begun.";
        let controls = (
            hidden("version", layer.schema.version),
            hidden("feature", &spec.name),
            form.textarea(Input { value: &value, hint, ..Input::new("tags", &label) }, 4),
            row((submit("primary", "tags", "Save tags"), is_morphology.then(|| supplied_sets(spec)))),
        );
        form.post("card stack", controls)
    });
    let forms: Vec<Html> = forms.collect();
    let title = if is_morphology { "Tag set" } else { "Tags" };
    (!forms.is_empty()).then(|| section(title, view! { <div class="stack">{forms}</div> }))
}

fn supplied_sets(spec: &FeatureSpec) -> Vec<Html> {
    let buttons = SUPPLIED.into_iter().flat_map(|(set, name, add, only)| {
        let is_lacking = set.iter().any(|tag| spec.tags.iter().all(|own| own != tag.0));
        let has_others = spec.tags.iter().any(|own| !has(set, own));
        [
            is_lacking.then(|| submit("", add, &format!("Add the {name} tags"))),
            has_others.then(|| submit("", only, &format!("Use only the {name} tags"))),
        ]
    });
    buttons.flatten().collect()
}

pub fn wanted_tags(fields: &Fields) -> LayerChange {
    let of_feature = |tags: Vec<String>| [(fields.get("feature").to_owned(), tags)].into();
    let names = |set: TagSet| of_feature(set.iter().map(|tag| tag.0.to_owned()).collect());
    let mut change = LayerChange { tags: of_feature(listed(fields.get("tags"))), ..LayerChange::default() };
    for (set, _, add, only) in SUPPLIED {
        if fields.get("do") == add {
            change.add_tags = names(set);
        } else if fields.get("do") == only {
            change.tags = names(set);
        }
    }
    change
}
