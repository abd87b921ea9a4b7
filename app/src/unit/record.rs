//! Who did what to a unit.

use goldlens_model::{Annotation, IndexedText};
use goldlens_workbench::{Decision, DecisionKind, GoldDifference, Layer, UnitHistory, Version};

use crate::address;
use crate::blocks::{Column, badge, link, note, section, table, tucked_away, words};
use crate::marked::Marker;
use crate::marked::picture::{told, unit_picture};
use crate::view::*;
use crate::wording::{stage_name, time};

pub fn draw(layer: &Layer, history: &UnitHistory) -> Html {
    // `other` is what it is compared with, and the name of that.
    let marked = |annotation: &Annotation, other: Option<(&Annotation, &str)>| {
        if let Some(backdrop) = &history.backdrop {
            let (other, name) = other.unwrap_or((annotation, ""));
            let differences = GoldDifference::between(&layer.schema, Some(backdrop), annotation, other);
            let setting = (&layer.schema, backdrop, history.summary.language.as_deref());
            let drawn = unit_picture(setting, annotation, &[backdrop.range()], &differences);
            return (drawn, told(&layer.schema, &differences, ("Here", name))).rendered();
        }
        let text = Marker { schema: &layer.schema, shows_links: true }.draw(&history.text, &annotation.spans);
        view! { <p class="marked" dir="auto" lang=history.summary.language.clone()>{text}</p> }.rendered()
    };
    let decisions = history.decisions.iter().enumerate().rev().map(|(place, decision)| {
        let before = history.decisions[..place].last().map(|before| (&before.annotation, "Before"));
        decision_card(layer, decision, marked(&decision.annotation, before))
    });
    let versions = history.versions.iter().map(|version| {
        let rival =
            history.versions.iter().find(|other| other.counts && other.annotation != version.annotation);
        let other = history
            .gold
            .as_ref()
            .map(|gold| (gold, "Gold"))
            .or(rival.map(|rival| (&rival.annotation, "Another")));
        version_card(layer, version, marked(&version.annotation, other))
    });
    let events = history.events.iter().map(|event| {
        [time(event.at), words(&event.by), event.kind.replace('_', " ").rendered(), words(&event.detail)]
    });
    let columns = [Column::Text("When"), Column::Text("Who"), Column::Text("What"), Column::Wide("Detail")];
    let is_blind = history.versions.iter().any(|version| version.by.is_none());
    let names = is_blind.then(|| note("Names are shown once the unit is gold."));
    let title = if layer.roles.oversees() { "Versions" } else { "Your versions" };
    let text = IndexedText::new(&history.text);
    let notes = history.notes.iter().map(|note| {
        [words(text.slice(note.span).unwrap_or_default()), words(&note.text), words(&note.by), time(note.at)]
    });
    let note_columns =
        [Column::Text("Words"), Column::Wide("Note"), Column::Text("Who"), Column::Text("When")];
    (
        (!history.notes.is_empty())
            .then(|| section("Notes on rulings", table("Notes on rulings", note_columns, notes))),
        (!history.decisions.is_empty())
            .then(|| section("Decisions", view! { <ul class="cards">{decisions.collect_view()}</ul> })),
        (!history.versions.is_empty())
            .then(|| section(title, (names, view! { <ul class="cards">{versions.collect_view()}</ul> }))),
        (!history.events.is_empty()).then(|| section("Events", table("Events", columns, events))),
    )
        .rendered()
}

fn decision_card(layer: &Layer, decision: &Decision, text: Html) -> Html {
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
                    {guideline(layer, decision.guideline_version)}
                </span>
            </p>
            {tucked_away("What was decided", false, text)}
        </li>
    }
    .rendered()
}

fn version_card(layer: &Layer, version: &Version, text: Html) -> Html {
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
                    {guideline(layer, version.guideline_version)}
                </span>
                {(!version.counts).then(|| badge("warning", "not counted"))}
                {version.is_test.then(|| badge("", "test"))}
                {version.saw_suggestions.map(|saw| badge("", if saw { "with suggestions" } else { "suggestions withheld" }))}
            </p>
            {text}
        </li>
    }
    .rendered()
}

fn guideline(layer: &Layer, version: u32) -> Option<Html> {
    let address = address::within(layer, &format!("guideline?version={version}"));
    (version > 0).then(|| (" · ", link(address, &format!("guideline version {version}"))).rendered())
}
