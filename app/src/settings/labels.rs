//! Renaming, ordering, retiring and merging labels.

use goldlens_workbench::{LabelChange, Layer};
use leptos::prelude::*;

use crate::blocks::{note, row, tucked_away, words};
use crate::form::{Form, Input, hidden, submit};
use crate::marked::label_badge;
use crate::{Feedback, Fields};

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

pub(super) fn label_editor(layer: &Layer, form: &Form) -> AnyView {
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
    let retired: Vec<&str> = layer
        .schema
        .labels
        .iter()
        .filter(|label| label.retired && label.merged_into.is_none())
        .map(|label| label.name.as_str())
        .collect();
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

pub(super) fn merges(layer: &Layer, feedback: &Feedback) -> AnyView {
    let schema = &layer.schema;
    let options = |with_retired: bool| {
        let labels = schema
            .labels
            .iter()
            .filter(|label| label.merged_into.is_none() && (with_retired || !label.retired));
        let named = labels.map(|label| (label.name.clone(), label.name.clone()));
        [(String::new(), "Choose a label".to_owned())].into_iter().chain(named).collect()
    };
    let form = feedback.form("merge");
    let controls = (
        form.select(Input::new("from", "Merge the label"), options(true)),
        form.select(Input::new("into", "Into the label"), options(false)),
        submit("", "merge", "Merge"),
    );
    let undoing = feedback.form("unmerge");
    let merged =
        schema.labels.iter().filter(|label| label.merged_into.is_some()).filter_map(|label| {
            let target = label_badge(schema, &schema.label(label.id)?.name);
            let name = format!("Undo the merge of {}", label.name);
            let undo = view! { <button class="button quiet" aria-label=name>"Undo"</button> };
            Some(undoing.post(
                "",
                row((hidden("label", &label.name), words(&label.name), " reads as ", target, undo)),
            ))
        });
    let merged: Vec<AnyView> = merged.collect();
    let is_open = form.typed().is_some() || !merged.is_empty();
    let meaning = note(
        "All work with the first label then reads as the second: versions, gold, statistics and exports. It can be undone for what was marked before it.",
    );
    let body = view! { <div class="stack">{meaning}{form.post("row merge", controls)}{merged}</div> };
    view! { <div class="card">{tucked_away("Merge two labels", is_open, body)}</div> }.into_any()
}
