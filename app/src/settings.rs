//! A layer's labels, and how its work is cut and routed.

use goldlens_model::{Style, UnitKind};
use goldlens_workbench::{Adjudicators, LabelChange, Layer};
use leptos::prelude::*;

use crate::blocks::{columns, heading, note, section};
use crate::form::{Form, hidden, submit};
use crate::frame::Tab;
use crate::{Feedback, Fields, Page};

pub fn page(layer: &Layer, feedback: &Feedback) -> Page {
    let form = feedback.form("workflow");
    let choices = (
        unit_choice(&form, layer.unit),
        adjudicator_choice(&form, layer.adjudicators),
        style_choice(&form, layer.schema.style),
    );
    let limits = note("A new unit applies to later imports. The style can change only until work has begun.");
    let body = (
        heading("Settings", "", None),
        section("Labels", label_editor(layer, &feedback.form("labels"))),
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

/// The labels that the form asks for, in order. Without a script, an arrow sends the form and moves its row.
pub fn wanted_labels(fields: &Fields) -> Vec<LabelChange> {
    let mut labels = typed_rows(fields);
    let step =
        fields.get("do").split_once('-').and_then(|(way, row)| Some((way, row.parse::<usize>().ok()?)));
    match step {
        Some(("up", row)) if (1..labels.len()).contains(&row) => labels.swap(row - 1, row),
        Some(("down", row)) if row < labels.len().saturating_sub(1) => labels.swap(row, row + 1),
        _ => {}
    }
    labels.retain(|label| !is_removed(fields, label));
    labels
}

fn typed_rows(fields: &Fields) -> Vec<LabelChange> {
    let rows = fields.all("id").zip(fields.all("name")).zip(fields.all("description"));
    let rows = rows.filter(|((id, name), description)| {
        [id, name, description].iter().any(|cell| !cell.trim().is_empty())
    });
    rows.map(|((id, name), description)| LabelChange {
        id: id.parse().ok(),
        name: name.into(),
        description: Some(description.into()),
    })
    .collect()
}

fn is_removed(fields: &Fields, label: &LabelChange) -> bool {
    label.id.is_some_and(|id| fields.all("remove").any(|removed| removed == id.to_string()))
}

fn label_editor(layer: &Layer, form: &Form) -> AnyView {
    let stored = layer.schema.usable_labels().map(|label| LabelChange {
        id: Some(label.id),
        name: label.name.clone(),
        description: Some(label.description.clone()),
    });
    let mut labels = form.typed().map_or_else(|| stored.collect(), typed_rows);
    labels.push(LabelChange::default());
    let rows = labels.into_iter().enumerate().map(|(row, label)| {
        let removed = form.typed().is_some_and(|typed| is_removed(typed, &label));
        label_row(row, layer.schema.hue(&label.name), label, removed)
    });
    let retired: Vec<&str> =
        layer.schema.labels.iter().filter(|label| label.retired).map(|label| label.name.as_str()).collect();
    let retired = (!retired.is_empty())
        .then(|| note(&format!("Removed: {}. Add one by its name to bring it back.", retired.join(", "))));
    let controls = view! {
        // Enter presses a form's first button, which must not be an arrow.
        <button class="visually-hidden" tabindex="-1" aria-hidden="true" name="do" value="labels">
            "Save"
        </button>
        {hidden("version", layer.schema.version)}
        {note("The order gives the keys at the desk. \
               A new name shows on earlier work too; a removed label stays on it.")}
        <ol class="label-rows">{rows.collect_view()}</ol>
        {retired}
        {submit("primary", "labels", "Save labels")}
    };
    form.post("card stack", controls)
}

fn label_row(
    row: usize,
    hue: String,
    LabelChange { id, name, description }: LabelChange,
    is_removed: bool,
) -> AnyView {
    let called = if name.is_empty() { "a new label".into() } else { name.clone() };
    let arrow = |way: &'static str, sign: &'static str| {
        view! {
            <button
                class="button quiet"
                name="do"
                value=format!("{way}-{row}")
                data-move=way
                aria-label=format!("Move {called} {way}")
            >
                {sign}
            </button>
        }
    };
    let controls = id.map(|id| {
        view! {
            {arrow("up", "↑")}
            {arrow("down", "↓")}
            <label class="tick">
                <input
                    type="checkbox"
                    name="remove"
                    value=id.to_string()
                    checked=is_removed
                    aria-label=format!("Remove {called}")
                />
                "Remove"
            </label>
        }
    });
    view! {
        <li class=hue>
            {hidden("id", id.map(|id| id.to_string()).unwrap_or_default())}
            <input
                name="name"
                dir="auto"
                autocomplete="off"
                value=name
                placeholder="New label"
                aria-label=format!("Name of {called}")
            />
            <input
                name="description"
                dir="auto"
                autocomplete="off"
                value=description
                placeholder="What it is for"
                aria-label=format!("Description of {called}")
            />
            <div>{controls}</div>
        </li>
    }
    .into_any()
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
