//! A layer's runs: what systems have made of its documents.

mod imported;
mod one;

use goldlens_workbench::{CallChoices, Layer, Run, RunState};

pub(crate) use self::imported::{import_counts, import_notices, import_remarks, import_report, name_fields};
pub use self::one::{RunDetails, page as run_page};
use crate::blocks::{Column, badge, empty, heading, link, note, row, section, table, words};
use crate::charts::stacked_bar;
use crate::form::hidden;
use crate::frame::Tab;
use crate::releases::delete_form;
use crate::view::*;
use crate::wording::{number, percent, time};
use crate::{Feedback, Page, address};

/// Between the views of the tab: `scores`, `runs` and `validate`.
pub fn switch(layer: &Layer, current: &str) -> Html {
    let views = [("scores", "Scores"), ("runs", "Runs"), ("validate", "Validate")];
    let views = views.map(|(path, name)| (address::within(layer, path), name.to_owned(), path == current));
    crate::blocks::switch("Scores, runs and validation", views.into())
}

pub fn run_address(layer: &Layer, name: &str) -> String {
    address::within(layer, &format!("runs/{}", address::escaped(name)))
}

fn scores_address(layer: &Layer, name: &str) -> String {
    address::within(layer, &format!("scores?run={}", address::escaped(name)))
}

/// `documents` is how many the project has. Only a manager has `services`.
pub fn page(
    layer: &Layer,
    runs: &[Run],
    documents: u64,
    services: Option<&CallChoices>,
    feedback: &Feedback,
) -> Page {
    let listed = match (runs, layer.roles.manager) {
        ([], true) => {
            empty("No runs yet", "Upload a system's output below, to score it against the gold.", None)
        }
        ([], false) => {
            empty("No runs yet", "A manager uploads a system's output, or has a service called.", None)
        }
        _ => list(layer, runs, documents, services, feedback),
    };
    let live = runs.iter().any(|run| is_moving(run, services)).then_some("");
    let body = (
        heading(
            "Runs",
            "A run is one system's output for this layer, kept under a name.",
            Some(switch(layer, "runs")),
        ),
        view! { <div id="runs" data-live=live>{listed}</div> },
        (layer.roles.manager && layer.schema.links).then(|| section("Run the linker", linker(layer))),
        layer.roles.manager.then(|| section("Upload a run", upload(feedback))),
        services.map(|services| crate::services::call_form(layer, services, feedback)),
    );
    Page::of_layer(layer, Tab::Scores, "Runs", body.rendered())
}

pub(crate) fn is_moving(run: &Run, services: Option<&CallChoices>) -> bool {
    run.state == RunState::UnderWay && !services.is_some_and(|services| services.is_stopped(run))
}

fn list(
    layer: &Layer,
    runs: &[Run],
    documents: u64,
    services: Option<&CallChoices>,
    feedback: &Feedback,
) -> Html {
    let rows = runs.iter().enumerate().map(|(position, run)| {
        // Addresses go by name, and so lead to the run that this one is going to replace.
        let is_heir = position > 0 && runs[position - 1].name == run.name;
        let has_page = !is_heir && !run.is_importing;
        let name = if has_page { link(run_address(layer, &run.name), &run.name) } else { words(&run.name) };
        let failed = match run.failed {
            1.. if has_page => link(run_address(layer, &run.name) + "#failed", &number(run.failed)),
            failed => number(failed).rendered(),
        };
        let controls = services.map(|services| crate::services::run_controls(layer, services, run));
        let actions = has_page.then(|| actions(layer, run, feedback));
        [
            (name, " ", state(run, services), origin(run)).rendered(),
            coverage(run, documents),
            failed,
            time(run.created_at),
            row((controls, actions)),
        ]
    });
    let columns = [
        Column::Wide("Run"),
        Column::Text("Documents answered"),
        Column::Number("Failed"),
        Column::Text("Made"),
        Column::Actions,
    ];
    table("Runs", columns, rows)
}

pub(crate) fn state(run: &Run, services: Option<&CallChoices>) -> Option<Html> {
    (run.state == RunState::UnderWay).then(|| match run.expected {
        _ if run.is_importing => badge("hue-0", "Importing"),
        _ if !is_moving(run, services) => badge("warning", "Stopped"),
        Some(expected) => {
            badge("hue-0", &format!("Under way, {}", percent(run.documents + run.failed, expected)))
        }
        None => badge("hue-0", "Under way"),
    })
}

fn origin(run: &Run) -> Html {
    let way = run.granularity.map(|unit| format!(", {0} by {0}", unit.name()));
    view! { <p class="muted note">"From "{words(&run.source)}{way}</p> }.rendered()
}

/// A run under way is measured against what it set out to answer.
fn coverage(run: &Run, documents: u64) -> Html {
    let whole = run.expected.filter(|_| run.state == RunState::UnderWay).unwrap_or(documents);
    let rest = whole.saturating_sub(run.documents + run.failed);
    let bar = stacked_bar(&[("hue-0", run.documents), ("failed", run.failed), ("fresh", rest)]);
    view! { <div class="run-coverage">{bar}{format!("{} of {}", number(run.documents), number(whole))}</div> }
        .rendered()
}

fn actions(layer: &Layer, run: &Run, feedback: &Feedback) -> Html {
    let name = &run.name;
    let can_suggest = layer.roles.manager && run.state == RunState::Ready;
    let suggest = can_suggest.then(|| {
        let warning = format!("Offer {name} to annotators? {SUGGESTING}");
        view! {
            <form method="post" action=run_address(layer, name)>
                {hidden("form", "suggest")}
                <button class="button quiet" name="do" value="suggest" aria-label=format!("Suggest {name}") data-confirm=warning>
                    "Suggest"
                </button>
            </form>
        }
    });
    view! {
        <a class="button quiet" href=scores_address(layer, name) aria-label=format!("Scores of {name}")>"Scores"</a>
        <a class="button quiet" href=download_address(layer, name) aria-label=format!("Download {name}")>"Download"</a>
        {suggest}
        {layer.roles.manager.then(|| delete_form(feedback, name, DELETING))}
    }
    .rendered()
}

const SUGGESTING: &str = "The run takes the place of earlier suggestions, in the units that it answered.";
const DELETING: &str = "Its scores go with it. Suggestions that came from it stay.";

fn download_address(layer: &Layer, name: &str) -> String {
    format!("/api/v1{}/download", run_address(layer, name))
}

fn linker(layer: &Layer) -> Html {
    row((
        crate::blocks::button_link("", crate::linker_runs::address(layer), "Open the linker"),
        note("Goldlens links the gold's mentions, another run's, or those that it finds."),
    ))
}

fn upload(feedback: &Feedback) -> Html {
    let form = feedback.form("upload");
    let advice = "In any format that Goldlens reads. A run keeps its own labels, adds no documents, and leaves the gold as it is.";
    view! {
        <form class="card stack run-upload" method="post" enctype="multipart/form-data">
            {form.notice()}
            {note(advice)}
            <div class="field">
                <label for="run-files">"Files"</label>
                <input id="run-files" type="file" name="file" multiple required />
            </div>
            {name_fields(&form, "", None)}
            {row(view! { <button class="button primary">"Upload"</button> })}
        </form>
    }
    .rendered()
}
