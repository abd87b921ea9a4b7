//! One's own tasks.

use goldlens_workbench::{HistoryEntry, Layer, TaskState};
use leptos::prelude::*;

use crate::blocks::{Column, badge, button_link, empty, heading, note, pager, section, table, words};
use crate::frame::Tab;
use crate::wording::{stage_name, time};
use crate::{Page, address};

pub const PER_PAGE: u32 = 50;

pub fn page(layer: &Layer, parked: &[HistoryEntry], submitted: &[HistoryEntry], is_first_page: bool) -> Page {
    let here = address::within(layer, "history");
    let last = submitted.last().filter(|_| submitted.len() == PER_PAGE as usize);
    let desk = button_link("", address::within(layer, "work"), "Go to the desk");
    let late = submitted.iter().any(|entry| !entry.counted);
    let body = (
        heading("Your history", "You can revise a submission until a reviewer takes its unit.", Some(desk)),
        (!parked.is_empty()).then(|| section("Waiting for an answer", list(layer, "Parked tasks", parked))),
        match submitted.is_empty() {
            true => empty("Nothing submitted", "What you submit is listed here, newest first.", None),
            false => section("Submitted", list(layer, "Submitted tasks", submitted)),
        },
        late.then(|| note("Work that is not counted is kept, but came too late, or its unit was reopened.")),
        pager(
            (!is_first_page).then(|| here.clone()),
            last.map(|entry| format!("{here}?before={}", entry.task)),
        ),
    );
    Page::of_layer(layer, Tab::History, "Your history", body.into_any())
}

fn list(layer: &Layer, label: &'static str, entries: &[HistoryEntry]) -> AnyView {
    let rows = entries.iter().map(|entry| {
        let task = |text| Some(button_link("", address::task(layer, entry.task), text));
        let gold =
            || entry.is_gold.then(|| button_link("quiet", address::unit(layer, entry.unit), "See the gold"));
        let (state, action) = match entry {
            HistoryEntry { state: TaskState::Parked, .. } => (badge("", "parked"), task("Open")),
            HistoryEntry { counted: false, .. } => (badge("warning", "not counted"), gold()),
            HistoryEntry { revisable: true, .. } => (badge("success", "counted"), task("Revise")),
            HistoryEntry { is_gold: true, .. } => (badge("gold", "gold"), gold()),
            _ => (badge("", "in review"), None),
        };
        let text = view! { <span class="unit-text" dir="auto">{entry.excerpt.clone()}</span> };
        [
            text.into_any(),
            words(&entry.document),
            stage_name(entry.stage).into_any(),
            entry.submitted_at.map(time).into_any(),
            state,
            action.into_any(),
        ]
    });
    let [document, task, sent, state] = ["Document", "Task", "Sent", "State"].map(Column::Text);
    table(label, [Column::Wide("Text"), document, task, sent, state, Column::Actions], rows)
}
