//! Who did what to a unit.

use goldlens_model::Annotation;
use goldlens_workbench::{Decision, DecisionKind, Layer, UnitHistory, Version};
use leptos::prelude::*;

use crate::blocks::{Column, badge, note, section, table, tucked_away, words};
use crate::marked::Marker;
use crate::wording::{stage_name, time};

pub fn draw(layer: &Layer, history: &UnitHistory) -> AnyView {
    let marked = |annotation: &Annotation| {
        let text = Marker { schema: &layer.schema, shows_links: true }.draw(&history.text, &annotation.spans);
        view! { <p class="marked" dir="auto" lang=history.summary.language.clone()>{text}</p> }.into_any()
    };
    let decisions =
        history.decisions.iter().rev().map(|decision| decision_card(decision, marked(&decision.annotation)));
    let versions = history.versions.iter().map(|version| version_card(version, marked(&version.annotation)));
    let events = history.events.iter().map(|event| {
        [time(event.at), words(&event.by), event.kind.replace('_', " ").into_any(), words(&event.detail)]
    });
    let columns = [Column::Text("When"), Column::Text("Who"), Column::Text("What"), Column::Wide("Detail")];
    let is_blind = history.versions.iter().any(|version| version.by.is_none());
    let names = is_blind.then(|| note("Names are shown once the unit is gold."));
    let title = if layer.roles.oversees() { "Versions" } else { "Your versions" };
    (
        (!history.decisions.is_empty())
            .then(|| section("Decisions", view! { <ul class="cards">{decisions.collect_view()}</ul> })),
        (!history.versions.is_empty())
            .then(|| section(title, (names, view! { <ul class="cards">{versions.collect_view()}</ul> }))),
        (!history.events.is_empty()).then(|| section("Events", table("Events", columns, events))),
    )
        .into_any()
}

fn decision_card(decision: &Decision, text: AnyView) -> AnyView {
    let verb = match decision.kind {
        DecisionKind::Confirmed => "Confirmed",
        DecisionKind::Amended => "Amended",
        DecisionKind::Adjudicated => "Adjudicated",
        DecisionKind::Managed => "Decided as a manager",
        DecisionKind::Corrected => "Corrected",
        DecisionKind::Imported => "Imported",
        DecisionKind::Decomposed => "A mention's parts set",
        DecisionKind::BulkFixed => "Changed with others, from a search",
        DecisionKind::Restored => "That change undone",
        DecisionKind::Carried => "Carried over",
    };
    view! {
        <li class="card">
            <p class="row byline">
                <strong>{verb}" by "{words(&decision.by)}</strong>
                {time(decision.at)}
                <span>
                    {format!("round {} · schema version {}", decision.round, decision.schema_version)}
                </span>
            </p>
            {tucked_away("What was decided", false, text)}
        </li>
    }
    .into_any()
}

fn version_card(version: &Version, text: AnyView) -> AnyView {
    view! {
        <li class="card">
            <p class="row byline">
                <strong>
                    {stage_name(version.stage)}
                    {version.by.as_deref().map(|name| (" by ", words(name)))}
                </strong>
                {version.at.map(time)}
                <span>
                    {format!("revision {} · schema version {}", version.revision, version.schema_version)}
                </span>
                {(!version.counts).then(|| badge("warning", "not counted"))}
            </p>
            {text}
        </li>
    }
    .into_any()
}
