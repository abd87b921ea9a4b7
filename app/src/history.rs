//! One's own tasks, and how each unit was decided.

pub(crate) mod comparison;
pub mod pilot;

use goldlens_workbench::{HistoryEntry, LabelRequest, Layer, OutcomeFilter, Outcomes, PilotBatch, TaskState};

use crate::blocks::{
    badge, button_link, empty, heading, link, note, pager, section, switch, tucked_away, words,
};
use crate::form::{Input, hidden, submit};
use crate::frame::Tab;
use crate::guideline::label_requests;
use crate::view::*;
use crate::wording::{stage_name, time};
use crate::{Feedback, Page, address};

#[derive(Default)]
pub struct History {
    pub filter: OutcomeFilter,
    pub submitted: Outcomes,
    pub parked: Vec<HistoryEntry>,
    pub requests: Vec<LabelRequest>,
    pub pilots: Vec<PilotBatch>,
}

pub fn page(layer: &Layer, history: &History, feedback: &Feedback) -> Page {
    let History { filter, submitted: Outcomes { entries, next }, parked, .. } = history;
    let at =
        |changed| address::within(layer, if changed { "history?show=changed" } else { "history?show=all" });
    let views = [(false, "All"), (true, "Decided otherwise")];
    let views = views.map(|(changed, name)| (at(changed), name.to_owned(), changed == filter.changed));
    let list = |entries: &[HistoryEntry]| {
        let items = entries.iter().map(|entry| item(layer, entry, feedback));
        view! { <ul class="item-list">{items.collect_view()}</ul> }.rendered()
    };
    let submitted = match (entries.is_empty(), filter.changed, next) {
        (false, ..) => list(entries),
        (_, false, _) => empty("Nothing submitted", "What you submit is listed here, newest first.", None),
        (.., Some(_)) => empty("None among these tasks", "The next page looks further back.", None),
        (.., None) => empty(
            "Nothing was decided otherwise",
            "A unit comes here if its gold differs from your version.",
            None,
        ),
    };
    let late = entries.iter().any(|entry| !entry.counted);
    let desk = button_link("", address::within(layer, "work"), "Go to the desk");
    let asides = [pilot::links(layer, &history.pilots), label_requests::own(&history.requests)];
    let body = (
        heading("Your history", "You can revise a submission until a reviewer takes its unit.", Some(desk)),
        asides
            .iter()
            .any(Option::is_some)
            .then(|| view! { <div class="columns history-asides">{Vec::from(asides)}</div> }),
        (!parked.is_empty()).then(|| section("Waiting for an answer", list(parked))),
        section(
            "Submitted",
            (view! { <div class="list-controls">{switch("Which tasks", views.into())}</div> }, submitted),
        ),
        late.then(|| note("Work that is not counted is kept, but came too late, or its unit was reopened.")),
        pager(
            filter.before.map(|_| at(filter.changed)),
            next.map(|next| format!("{}&before={next}", at(filter.changed))),
        ),
    );
    Page::of_layer(layer, Tab::History, "Your history", body.rendered())
}

fn item(layer: &Layer, entry: &HistoryEntry, feedback: &Feedback) -> Html {
    let state = match entry {
        HistoryEntry { state: TaskState::Parked, .. } => Some(badge("", "parked")),
        HistoryEntry { is_replaced: true, .. } => {
            Some(badge("", "its break was mended, and your work carried over"))
        }
        HistoryEntry { is_withdrawn: true, .. } => Some(badge("", "withdrawn from the corpus")),
        HistoryEntry { outcome: Some(outcome), .. } => comparison::verdict(outcome),
        HistoryEntry { counted: false, .. } => None,
        HistoryEntry { revisable: true, .. } => Some(badge("", "counted")),
        _ => Some(badge("", "in review")),
    };
    let is_uncounted = !entry.counted && entry.submitted_at.is_some() && !entry.is_withdrawn;
    let action = match entry {
        HistoryEntry { state: TaskState::Parked, .. } => Some("Open"),
        _ => entry.revisable.then_some("Revise"),
    };
    let text = match &entry.outcome {
        Some(outcome) => comparison::draw(&layer.schema, outcome),
        None => view! { <p class="item-text" dir="auto">{entry.excerpt.clone()}</p> }.rendered(),
    };
    view! {
        <li class="with-action">
            <div>
                <p class="row byline">
                    {state}
                    {is_uncounted.then(|| badge("warning", "not counted"))}
                    <span>{stage_name(entry.stage)}</span>
                    {words(&entry.document)}
                    {entry.submitted_at.map(time)}
                    {entry.is_gold.then(|| link(address::unit(layer, entry.unit), "See the gold"))}
                </p>
                {text}
                {entry.is_gold.then(|| report(&format!("task-{}", entry.task), entry.unit, feedback))}
            </div>
            {action.map(|name| button_link("", address::task(layer, entry.task), name))}
        </li>
    }
    .rendered()
}

fn report(id: &str, unit: i64, feedback: &Feedback) -> Html {
    let form = feedback.form(id);
    let controls = (
        hidden("unit", unit),
        form.input(Input::new("text", "What is wrong with the gold")),
        submit("", "report", "Send the report"),
    );
    tucked_away("Report an error", form.typed().is_some(), form.post("row", controls))
}
