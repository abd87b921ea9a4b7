//! A layer's labels, and how its work is cut and routed.

mod checks;
mod labels;

use goldlens_model::{Style, UnitKind};
use goldlens_workbench::{Adjudicators, Layer};
use leptos::prelude::*;

pub use self::labels::wanted_labels;
use crate::blocks::{columns, heading, note, section};
use crate::form::{Form, submit};
use crate::frame::Tab;
use crate::{Feedback, Page};

pub fn page(layer: &Layer, test_units: u64, feedback: &Feedback) -> Page {
    let form = feedback.form("workflow");
    let choices = (
        unit_choice(&form, layer.unit),
        adjudicator_choice(&form, layer.adjudicators),
        style_choice(&form, layer.schema.style),
    );
    let limits = note("A new unit applies to later imports. The style can change only until work has begun.");
    let body = (
        heading("Settings", "", None),
        section(
            "Labels",
            view! { <div class="stack">{labels::label_editor(layer, &feedback.form("labels"))}{labels::merges(layer, feedback)}</div> },
        ),
        section("Checks on quality", checks::draw(layer, test_units, feedback)),
        section(
            "Workflow",
            form.post(
                "card stack",
                (columns(choices), limits, submit("primary", "workflow", "Save workflow")),
            ),
        ),
    );
    Page::of_layer(layer, Tab::Settings, "Settings", body.into_any())
}

pub(crate) fn unit_choice(form: &Form, unit: UnitKind) -> AnyView {
    let choices = [
        ("sentence", "Sentence", "Quick tasks, shown with the text around them."),
        ("paragraph", "Paragraph", "Fewer, longer tasks."),
        ("document", "Document", "For short texts, such as posts or abstracts."),
    ];
    form.radios("unit", "Unit of work", unit.name(), &choices)
}

pub(crate) fn style_choice(form: &Form, style: Style) -> AnyView {
    let choices = [
        ("min", "MIN", "Mark each whole name once. The MAX and OMAX lenses are derived from it."),
        ("nested", "Nested", "A name inside a name is a mention too, and annotators must agree on it."),
    ];
    form.radios("style", "Style", if style == Style::Min { "min" } else { "nested" }, &choices)
}

fn adjudicator_choice(form: &Form, adjudicators: Adjudicators) -> AnyView {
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
