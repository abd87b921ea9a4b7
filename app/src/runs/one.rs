//! One run: what it failed on, and how it would serve as suggestions.

use goldlens_workbench::{
    CallChoices, Layer, PreviewLabel, RUN_FAILURES_PER_PAGE, Run, RunFailure, RunSuggestions,
};

use super::{DELETING, SUGGESTING, download_address, is_moving, run_address, scores_address, state, switch};
use crate::blocks::{Column, button_link, heading, link, note, pager, row, section, table, tiles, words};
use crate::form::submit;
use crate::frame::Tab;
use crate::import::mapping::{Unknown, labels};
use crate::releases::delete_form;
use crate::view::*;
use crate::wording::{amount, time};
use crate::{Feedback, Page, address};

pub struct RunDetails {
    pub run: Run,
    /// How many the project has.
    pub documents: u64,
    pub failures: Vec<RunFailure>,
    pub is_first_page: bool,
    /// For a manager, once the run is ready.
    pub labels: Option<Vec<PreviewLabel>>,
    /// Just after it was offered to annotators.
    pub suggested: Option<RunSuggestions>,
    pub services: Option<CallChoices>,
}

pub fn page(layer: &Layer, details: &RunDetails, feedback: &Feedback) -> Page {
    let (RunDetails { run, documents, .. }, services) = (details, details.services.as_ref());
    let way = run.granularity.map(|unit| format!(", {0} by {0}", unit.name()));
    let counts = tiles(vec![
        (run.documents, "answered", None),
        (run.failed, "failed", None),
        (documents.saturating_sub(run.documents + run.failed), "not in the run", None),
    ]);
    let actions = row((
        button_link("primary", scores_address(layer, &run.name), "See its scores"),
        button_link("", download_address(layer, &run.name), "Download as JSONL"),
        services.map(|services| crate::services::run_controls(layer, services, run)),
        layer.roles.manager.then(|| delete_form(feedback, &run.name, DELETING)),
    ));
    let body = view! {
        {heading(&run.name, "", Some(switch(layer, "runs")))}
        {details.suggested.as_ref().map(suggested)}
        <div id="run" class="stack" data-live=is_moving(run, services).then_some("")>
            <p class="muted">
                "From "{words(&run.source)}{way}". Made by "{run.by.as_deref().map(words)}", "{time(run.created_at)}". "
                {state(run, services)}
            </p>
            {counts}
            {actions}
            {failures(layer, details)}
        </div>
        {details.labels.as_ref().map(|labels| suggesting(layer, labels, feedback))}
    };
    Page::of_layer(layer, Tab::Scores, &run.name, body.rendered())
}

fn failures(layer: &Layer, RunDetails { run, failures, is_first_page, .. }: &RunDetails) -> Option<Html> {
    let rows = failures.iter().map(|RunFailure { document, reason, .. }| {
        [link(address::document(layer, document), document), words(reason)]
    });
    let own = run_address(layer, &run.name);
    let last = failures.last().filter(|_| failures.len() == RUN_FAILURES_PER_PAGE);
    let next = last.map(|last| format!("{own}?after={}#failed", last.number));
    let body = (
        note("A failed document is never scored as an empty answer."),
        table("Failed documents", [Column::Text("Document"), Column::Wide("Reason")], rows),
        pager((!is_first_page).then_some(own), next),
    );
    (run.failed > 0).then(|| view! { <div id="failed">{section("Failed documents", body)}</div> }.rendered())
}

fn suggesting(layer: &Layer, found: &[PreviewLabel], feedback: &Feedback) -> Html {
    let form = feedback.form("suggest");
    let advice = format!(
        "Annotators accept or dismiss each answer. {SUGGESTING} The counts are of the run's first documents."
    );
    let controls = (
        note(&advice),
        labels(&form, std::slice::from_ref(layer), found, Unknown::LeftOut),
        row(submit("", "suggest", "Use as suggestions")),
    );
    section("Suggestions", form.post("run-labels", controls))
}

fn suggested(report: &RunSuggestions) -> Html {
    let problems =
        report.problems.iter().take(10).map(|problem| view! { <li dir="auto">{problem.clone()}</li> });
    view! {
        <div class="notice success" role="status" tabindex="-1" autofocus>
            <p><strong>{format!("Suggestions for {}.", amount(report.units, "unit"))}</strong>" "{words(&report.notes().join(" "))}</p>
            {(!report.problems.is_empty()).then(|| view! { <ul>{problems.collect_view()}</ul> })}
        </div>
    }
    .rendered()
}
