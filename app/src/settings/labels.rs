//! Renaming, ordering, retiring and merging labels.

use goldlens_model::{LayerKind, Schema};
use goldlens_workbench::{LabelChange, Layer};

use crate::blocks::{note, row, section, tucked_away, words};
use crate::form::{Form, Input, hidden, submit};
use crate::layers::default_button;
use crate::marked::label_badge;
use crate::view::*;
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

/// The span labels and the arc labels, as far as annotators choose among them.
pub(super) fn sections(layer: &Layer, feedback: &Feedback) -> Vec<Html> {
    let own = &layer.schema;
    let arcs = Schema { labels: own.arc_labels.clone(), ..own.clone() };
    let lists = match own.kind {
        LayerKind::Entities => vec![("Labels", "label", "", own), ("Arc labels", "arc label", "arc-", &arcs)],
        LayerKind::Coreference => vec![("Types of mention", "type", "", own)],
        LayerKind::Dependencies => vec![("Relations", "relation", "arc-", &arcs)],
        LayerKind::Roles => vec![("Roles", "role", "arc-", &arcs)],
        LayerKind::Morphology | LayerKind::Senses | LayerKind::ZeroAnaphora => Vec::new(),
    };
    let sections =
        lists.into_iter().filter(|list| !list.3.labels.is_empty()).map(|(title, noun, prefix, schema)| {
            let editor = label_editor(schema, noun, &feedback.form(format!("{prefix}labels")));
            section(
                title,
                view! { <div class="stack">{editor}{merges(schema, noun, prefix, feedback)}</div> },
            )
        });
    sections.collect()
}

fn label_editor(schema: &Schema, noun: &str, form: &Form) -> Html {
    let stored = schema.usable_labels().map(|label| LabelChange {
        id: Some(label.id),
        name: label.name.clone(),
        description: Some(label.description.clone()),
    });
    let mut labels = form.typed().map_or_else(|| stored.collect(), typed_rows);
    labels.push(LabelChange::default());
    let rows = labels.into_iter().enumerate().map(|(row, label)| {
        let removed = form.typed().is_some_and(|typed| is_removed(typed, &label));
        label_row(row, noun, schema.hue(&label.name), label, removed)
    });
    let retired: Vec<&str> = schema
        .labels
        .iter()
        .filter(|label| label.retired && label.merged_into.is_none())
        .map(|label| label.name.as_str())
        .collect();
    let retired = (!retired.is_empty())
        .then(|| note(&format!("Removed: {}. Add one by its name to bring it back.", retired.join(", "))));
    let controls = view! {
        {default_button("labels")}
        {hidden("version", schema.version)}
        {note(&format!("The desk offers them in this order. \
               A new name shows on earlier work too; a removed {noun} stays on it."))}
        <ol class="label-rows">{rows.collect_view()}</ol>
        {retired}
        {submit("primary", "labels", &format!("Save {noun}s"))}
    };
    form.post("card stack", controls)
}

fn label_row(
    row: usize,
    noun: &str,
    hue: String,
    LabelChange { id, name, description }: LabelChange,
    is_removed: bool,
) -> Html {
    let called = if name.is_empty() { format!("a new {noun}") } else { name.clone() };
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
                placeholder=format!("New {noun}")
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
    .rendered()
}

fn merges(schema: &Schema, noun: &str, prefix: &str, feedback: &Feedback) -> Html {
    let options = |with_retired: bool| {
        let labels = schema
            .labels
            .iter()
            .filter(|label| label.merged_into.is_none() && (with_retired || !label.retired));
        let named = labels.map(|label| (label.name.clone(), label.name.clone()));
        [(String::new(), "Choose one".to_owned())].into_iter().chain(named).collect()
    };
    let form = feedback.form(format!("{prefix}merge"));
    let controls = (
        form.select(Input::new("from", &format!("Merge the {noun}")), options(true)),
        form.select(Input::new("into", &format!("Into the {noun}")), options(false)),
        submit("", "merge", "Merge"),
    );
    let undoing = feedback.form(format!("{prefix}unmerge"));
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
    let merged: Vec<Html> = merged.collect();
    let is_open = form.typed().is_some() || !merged.is_empty();
    let meaning = note(
        "All work with the first then reads as the second: versions, gold, statistics and exports. It can be undone for what was marked before it.",
    );
    let body = view! { <div class="stack">{meaning}{form.post("row merge", controls)}{merged}</div> };
    view! { <div class="card">{tucked_away(&format!("Merge two {noun}s"), is_open, body)}</div> }.rendered()
}
