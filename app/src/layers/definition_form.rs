//! A whole definition as a form. Rows are numbered in their fields' names, such as `feature-0-name`.

use goldlens_model::{ArcRule, FeatureKind, Label, Schema, Style, UnitKind};
use goldlens_workbench::{
    ConstraintsDefinition, DescribedLabel, FeatureDefinition, LabelDefinition, Layer, LayerDefinition,
};

use super::{as_list, card, listed};
use crate::Fields;
use crate::blocks::{columns, note, tucked_away};
use crate::form::{Choice, Form, Input, group, hidden};
use crate::settings::unit_choice;
use crate::view::*;

/// More than a definition may have, so that the refusal comes from the workbench.
const MOST_ROWS: usize = 200;
const FEATURE_KINDS: [(FeatureKind, &str, &str); 3] = [
    (FeatureKind::Tag, "tag", "One of some tags"),
    (FeatureKind::Text, "text", "Free text"),
    (FeatureKind::Segments, "segments", "Tagged segments"),
];
const OF_SPANS: [Choice; 5] = [
    ("links", "Links", "A span can point into a knowledge base."),
    ("chains", "Chains", "Spans can be grouped as meaning the same."),
    ("empty_spans", "Empty spans", "For what is left unsaid."),
    ("fragments", "Fragments", "A span can have gaps."),
    ("min", "MIN style", "A span inside another is only a part of it. Not with arcs or chains."),
];
const SPAN_RULES: [Choice; 2] = [
    ("flat", "No overlaps", "Spans lie side by side."),
    ("every_word", "Every word", "Finished work leaves none out."),
];
const OF_ARCS: [Choice; 3] = [
    ("tree", "A tree", "Each span has one head, up to the first referent."),
    ("subtypes", "Subtypes", "A label can go on after a colon."),
    ("context_spans", "Reach back", "An arc can end before its unit."),
];

pub(super) fn controls(form: &Form, units: &[UnitKind], base: Html) -> Html {
    let ticks = |legend, choices: &[Choice]| {
        group(legend, choices.iter().map(|choice| form.checkbox("with", *choice, false)).collect())
    };
    let typed = |name| form.typed().map_or("", |typed| typed.get(name));
    let hint = "One on each line, in the order of their keys. To describe one: NAME = what it is for.";
    let labels = Input {
        hint,
        placeholder: Some("DRUG = A medicine\nSYMPTOM"),
        ..Input::new("labels", "Span labels")
    };
    let arc_labels =
        Input::optional("arc_labels", "Arc labels", "One on each line. With none, the layer has no arcs.");
    let list = |name, label, hint| form.input(Input::optional(name, label, hint));
    let arc_rules = (
        ticks("Arcs as a whole", &OF_ARCS),
        list(
            "referents",
            "Referents",
            "Ends that are not in the text, such as root or speaker. Separated by commas.",
        ),
        list("attached", "Attached spans", "The labels of spans that exist only as the end of an arc."),
        list("one_arc_from", "Spans with one arc", "The labels of spans from which exactly one arc leaves."),
        note(
            "An arc must fit one of the rules for its label, if there are any. An empty box allows anything.",
        ),
        rows(form, "rule", rule_row),
    );
    let has_rules = ["referents", "attached", "one_arc_from"].iter().any(|name| !typed(name).is_empty())
        || typed("do") == "more-rule"
        || form.typed().is_some_and(|fields| !filled_rows(fields, "rule").is_empty());
    let title = |title: &'static str| view! { <h2>{title}</h2> };
    (
        hidden("preset", typed("preset")),
        card((
            title("Spans"),
            form.textarea(labels, 5),
            columns((ticks("Spans can have", &OF_SPANS), ticks("Constraints", &SPAN_RULES))),
        )),
        card((
            title("Features"),
            note("What annotators say about a span, beside its label."),
            rows(form, "feature", feature_row),
        )),
        card((
            title("Arcs"),
            form.textarea(arc_labels, 3),
            tucked_away(
                "Referents and rules for arcs",
                has_rules,
                view! { <div class="stack">{arc_rules}</div> },
            ),
        )),
        card((title("Work"), columns((unit_choice(form, units[0], units), base)))),
    )
        .rendered()
}

/// Those that are filled in, and an empty one. Its button sends the form, which comes back with another.
fn rows(form: &Form, kind: &'static str, draw: fn(&Form, &str) -> Html) -> Html {
    let mut numbers = form.typed().map(|fields| filled_rows(fields, kind)).unwrap_or_default();
    numbers.push(numbers.last().map_or(0, |last| last + 1));
    let rows = numbers.into_iter().enumerate().map(|(position, number)| {
        let legend = format!("{} {}", if kind == "rule" { "Rule" } else { "Feature" }, position + 1);
        view! { <fieldset class="definition-row"><legend>{legend}</legend>{draw(form, &format!("{kind}-{number}"))}</fieldset> }
    });
    view! {
        {rows.collect_view()}
        <button id=format!("more-{kind}") class="button" name="do" value=format!("more-{kind}") formaction=format!("#more-{kind}") formnovalidate>
            {format!("Another {kind}")}
        </button>
    }
    .rendered()
}

fn feature_row(form: &Form, row: &str) -> Html {
    let [name, kind, tags, labels] = ["name", "kind", "tags", "labels"].map(|field| format!("{row}-{field}"));
    let kinds = FEATURE_KINDS.map(|(_, value, name)| (value.to_owned(), name.to_owned()));
    (
        form.input(Input::optional(&name, "Called", "")),
        form.select(Input::new(&kind, "Holds"), kinds.into()),
        form.input(Input { placeholder: Some("All"), ..Input::optional(&labels, "On the labels", "") }),
        form.textarea(Input { placeholder: Some("mild, severe"), ..Input::optional(&tags, "Tags", "") }, 1),
        form.checkbox("required", (row, "Required", ""), false),
    )
        .rendered()
}

fn rule_row(form: &Form, row: &str) -> Html {
    let boxes =
        [("labels", "Arcs labelled"), ("from", "Run from"), ("to", "Run to")].map(|(field, label)| {
            form.input(Input {
                placeholder: Some("Any"),
                ..Input::optional(&format!("{row}-{field}"), label, "")
            })
        });
    Vec::from(boxes).rendered()
}

fn filled_rows(fields: &Fields, kind: &str) -> Vec<usize> {
    let filled = fields.0.iter().filter(|(name, value)| !value.trim().is_empty() && !name.ends_with("-kind"));
    let numbers =
        filled.filter_map(|(name, _)| name.strip_prefix(kind)?.split('-').nth(1)?.parse::<u16>().ok());
    numbers.map(usize::from).collect::<std::collections::BTreeSet<_>>().into_iter().take(MOST_ROWS).collect()
}

pub(super) fn typed(fields: &Fields) -> LayerDefinition {
    let on = |name: &str| Some(fields.all("with").any(|ticked| ticked == name));
    let list = |name: &str| listed(fields.get(name));
    let features = filled_rows(fields, "feature").into_iter().map(|row| FeatureDefinition {
        name: fields.get(&format!("feature-{row}-name")).trim().into(),
        kind: fields.choice(&format!("feature-{row}-kind")),
        required: fields.all("required").any(|ticked| ticked == format!("feature-{row}")),
        labels: list(&format!("feature-{row}-labels")),
        tags: list(&format!("feature-{row}-tags")),
    });
    let rules = filled_rows(fields, "rule").into_iter().map(|row| {
        let [labels, from, to] = ["labels", "from", "to"].map(|field| list(&format!("rule-{row}-{field}")));
        ArcRule { labels, from, to }
    });
    LayerDefinition {
        preset: fields.has("preset").then(|| fields.get("preset").into()),
        style: Some(if on("min") == Some(true) { Style::Min } else { Style::Nested }),
        links: on("links"),
        chains: on("chains"),
        empty_spans: on("empty_spans"),
        fragments: on("fragments"),
        context_spans: on("context_spans"),
        labels: Some(typed_labels(fields.get("labels"))),
        features: Some(features.collect()),
        arc_labels: Some(typed_labels(fields.get("arc_labels"))),
        referents: Some(list("referents")),
        constraints: ConstraintsDefinition {
            flat: on("flat"),
            every_word: on("every_word"),
            tree: on("tree"),
            subtypes: on("subtypes"),
            attached: Some(list("attached")),
            one_arc_from: Some(list("one_arc_from")),
            arcs: Some(rules.collect()),
        },
        ..LayerDefinition::default()
    }
}

/// A single line without a description is a list with commas.
fn typed_labels(text: &str) -> Vec<LabelDefinition> {
    if !text.contains(['\n', '=']) {
        return listed(text).into_iter().map(LabelDefinition::Name).collect();
    }
    let labels = text.lines().filter(|line| !line.trim().is_empty()).map(|line| {
        let (name, description) = line.split_once(" = ").unwrap_or((line, ""));
        let (name, description) = (name.trim().into(), Some(description.trim().into()));
        LabelDefinition::Described(DescribedLabel { name, description, retired: false })
    });
    labels.collect()
}

/// The form as it stands for a layer.
pub(super) fn fields(layer: &Layer) -> Fields {
    let Schema { constraints: rules, .. } = &layer.schema;
    let schema = &layer.schema;
    let line = |label: &Label| match label.description.replace(['\r', '\n'], " ") {
        description if description.is_empty() => format!("{}\n", label.name),
        description => format!("{} = {description}\n", label.name),
    };
    let mut fields = Vec::new();
    let mut put = |name: &str, value: String| fields.push((name.to_owned(), value));
    put("preset", layer.definition().preset.unwrap_or_default());
    put("unit", layer.unit.name().into());
    put("requires", layer.requires.as_ref().map_or("none".into(), |name| format!("layer:{name}")));
    put("labels", schema.usable_labels().map(line).collect());
    put("arc_labels", schema.usable_arc_labels().map(line).collect());
    put("referents", as_list(&schema.referents));
    put("attached", as_list(&rules.attached));
    put("one_arc_from", as_list(&rules.one_arc_from));
    let of_spans =
        [schema.links, schema.chains, schema.empty_spans, schema.fragments, schema.style == Style::Min];
    let ticks = OF_SPANS.iter().zip(of_spans).chain(SPAN_RULES.iter().zip([rules.flat, rules.every_word]));
    let ticks = ticks.chain(OF_ARCS.iter().zip([rules.tree, rules.subtypes, schema.context_spans]));
    ticks.filter(|(_, is_on)| *is_on).for_each(|(choice, _)| put("with", choice.0.into()));
    for (row, spec) in schema.features.iter().enumerate() {
        let kind = FEATURE_KINDS.iter().find(|known| known.0 == spec.kind).map_or("", |known| known.1);
        put(&format!("feature-{row}-name"), spec.name.clone());
        put(&format!("feature-{row}-kind"), kind.into());
        put(&format!("feature-{row}-tags"), as_list(&spec.tags));
        put(&format!("feature-{row}-labels"), as_list(&spec.labels));
        if spec.required {
            put("required", format!("feature-{row}"));
        }
    }
    for (row, rule) in rules.arcs.iter().enumerate() {
        for (field, names) in [("labels", &rule.labels), ("from", &rule.from), ("to", &rule.to)] {
            put(&format!("rule-{row}-{field}"), as_list(names));
        }
    }
    Fields(fields)
}
