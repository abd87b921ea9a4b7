//! What a layer's annotators choose from, and how its work is cut and routed.

mod checks;
mod labels;
mod tags;

use goldlens_model::{LayerKind, Style, UnitKind};
use goldlens_workbench::{Adjudicators, Layer, units_of};

pub use self::labels::wanted_labels;
pub use self::tags::wanted_tags;
use crate::blocks::{button_link, columns, heading, link, note, row, section};
use crate::form::{Form, submit};
use crate::frame::Tab;
use crate::layers::base_choice;
use crate::view::*;
use crate::{Feedback, Page, address};

/// `layers` are the project's, as far as the person is in them.
pub fn page(layer: &Layer, layers: &[Layer], test_units: u64, feedback: &Feedback) -> Page {
    let actions = row((
        button_link("", address::within(layer, "definition"), "Definition"),
        button_link("", address::within(layer, "add-layer"), "Add a layer"),
    ));
    let body = (
        heading("Settings", "", Some(actions)),
        beyond_labels(layer),
        labels::sections(layer, feedback),
        tags::draw(layer, feedback),
        section("Checks on quality", checks::draw(layer, test_units, feedback)),
        section("Workflow", workflow(layer, layers, &feedback.form("workflow"))),
    );
    Page::of_layer(layer, Tab::Settings, "Settings", body.rendered())
}

/// What annotators choose from, where another page holds it.
fn beyond_labels(layer: &Layer) -> Option<Html> {
    let referents = format!(
        "A dropped subject points to words in the text, or to: {}.",
        layer.schema.referents.join(", ")
    );
    let (title, about, page, action) = match layer.schema.kind {
        LayerKind::Senses => (
            "Inventory",
            "The senses that annotators choose among, by lemma.",
            "inventory",
            "Open the inventory",
        ),
        LayerKind::Roles => {
            ("Inventory", "The senses that predicates can have.", "inventory", "Open the inventory")
        }
        LayerKind::ZeroAnaphora => {
            ("Referents", referents.as_str(), "definition", "Change them in the definition")
        }
        _ => return None,
    };
    let way = link(address::within(layer, page), action);
    Some(section(title, view! { <p class="card">{about.to_owned()}" "{way}</p> }))
}

fn workflow(layer: &Layer, layers: &[Layer], form: &Form) -> Html {
    let units = units_of(layer.schema.kind);
    let has_style = layer.schema.kind == LayerKind::Entities && !layer.schema.has_references();
    let choices = (
        (units.len() > 1).then(|| unit_choice(form, layer.unit, units)),
        adjudicator_choice(form, layer.adjudicators),
        has_style.then(|| style_choice(form, layer.schema.style)),
        base_choice(form, layers, Some(layer), false),
    );
    let limits = match (units.len(), has_style) {
        (1, _) => "Each task holds one sentence.",
        (_, true) => "A new unit applies to later imports. The style can change only until work has begun.",
        (_, false) => "A new unit applies to later imports.",
    };
    form.post("card stack", (columns(choices), note(limits), submit("primary", "workflow", "Save workflow")))
}

pub(crate) fn unit_choice(form: &Form, unit: UnitKind, offered: &[UnitKind]) -> Html {
    let document = match offered.contains(&UnitKind::Sentence) {
        true => "For short texts, such as posts or abstracts.",
        false => "Chains run through the whole text.",
    };
    let mut choices = vec![
        ("sentence", "Sentence", "Quick tasks, shown with the text around them."),
        ("paragraph", "Paragraph", "Several sentences in one task."),
        ("document", "Document", document),
    ];
    choices.retain(|choice| offered.iter().any(|unit| unit.name() == choice.0));
    form.radios("unit", "Unit of work", unit.name(), &choices)
}

pub(crate) fn style_choice(form: &Form, style: Style) -> Html {
    let choices = [
        ("min", "MIN", "Mark each whole name once. The MAX and OMAX lenses are derived from it."),
        ("nested", "Nested", "A name inside a name is a mention too, and annotators must agree on it."),
    ];
    form.radios("style", "Style", if style == Style::Min { "min" } else { "nested" }, &choices)
}

fn adjudicator_choice(form: &Form, adjudicators: Adjudicators) -> Html {
    let chosen = match adjudicators {
        Adjudicators::Auto => "auto",
        Adjudicators::Judges => "judges",
        Adjudicators::Members => "members",
    };
    let choices = [
        ("auto", "Judges, where there are any", "Otherwise a third member."),
        ("judges", "Only judges", "Disputes wait until one can take them."),
        ("members", "Any third member", "They can pass a hard case to a judge."),
    ];
    form.radios("adjudicators", "Who settles disputes", chosen, &choices)
}
