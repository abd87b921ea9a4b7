//! The linker's page: suggestions, runs to be scored, and the web service.

mod form;
mod outcome;

use goldlens_workbench::{CallChoices, Job, Layer, LinkerDefaults, LinkerRun, Run, RunState};

pub use self::form::chosen_order;
pub(crate) use self::outcome::{go_on, report};
use crate::blocks::{Column, button_link, empty, heading, link, note, row, section, table, words};
use crate::form::submit;
use crate::knowledge::links_page;
use crate::runs::{is_moving, run_address, state};
use crate::view::*;
use crate::wording::{number, time};
use crate::{Feedback, Page, address, jobs};

const PATH: &str = "links/linker";

pub struct LinkerPage {
    pub defaults: LinkerDefaults,
    pub runs: Vec<LinkerRun>,
    /// All the layer's, whose mentions can be linked.
    pub all_runs: Vec<Run>,
    /// Only a manager has these two.
    pub calls: Option<CallChoices>,
    pub sets: Vec<String>,
    pub jobs: Vec<Job>,
    /// Where the server is reached.
    pub base_url: String,
}

pub fn address(layer: &Layer) -> String {
    address::within(layer, PATH)
}

pub fn page(layer: &Layer, details: &LinkerPage, feedback: &Feedback) -> Page {
    let lead =
        "It links mentions to the entities of the knowledge bases, and to those that the gold already has.";
    let is_manager = layer.roles.manager;
    let body = (
        heading("Linker", lead, None),
        is_manager.then(|| section("Suggestions", suggesting(layer, feedback))),
        is_manager.then(|| section("A run to be scored", form::run_form(details, feedback))),
        section("The linker's runs", runs(layer, details)),
        jobs::recent(layer, "Your jobs", &details.jobs),
        section("As a web service", web_service(layer, &details.base_url)),
    );
    links_page(layer, PATH, "Linker", body.rendered())
}

fn suggesting(layer: &Layer, feedback: &Feedback) -> Html {
    let withheld = (layer.withheld_percent > 0).then(|| {
        note(&format!(
            "{}% of units go out without suggestions, to measure their effect.",
            layer.withheld_percent
        ))
    });
    let controls = view! {
        <p>
            "Every unfinished unit gets mentions and links to accept or dismiss. Imported suggestions keep their \
             mentions, and gain links. Do it again as the gold grows."
        </p>
        {row((submit("primary", "suggest", "Suggest to annotators"), withheld))}
    };
    feedback.form("suggest").post("card stack", controls)
}

fn runs(layer: &Layer, LinkerPage { runs, calls, .. }: &LinkerPage) -> Html {
    if runs.is_empty() {
        let advice = match layer.roles.manager {
            true => "Make one with every part and one without some, and compare them under Scores.",
            false => "A manager runs the linker, to score it against the gold.",
        };
        return empty("No runs yet", advice, None);
    }
    let rows = runs.iter().map(|made| {
        let (run, is_ready) = (&made.run, made.run.state == RunState::Ready);
        let name = if is_ready { link(run_address(layer, &run.name), &run.name) } else { words(&run.name) };
        let scores = is_ready.then(|| {
            let href = address::within(layer, &format!("scores/run?run={}", address::escaped(&run.name)));
            view! { <a class="button quiet" href=href aria-label=format!("Scores of {}", run.name)>"Scores"</a> }
        });
        let controls = calls.as_ref().map(|calls| crate::services::run_controls(layer, calls, run));
        [
            (name, " ", state(run, calls.as_ref()), making(made)).rendered(),
            number(run.documents).rendered(),
            number(run.failed).rendered(),
            time(run.created_at),
            row((controls, scores)),
        ]
    });
    let columns = [
        Column::Wide("Run"),
        Column::Number("Documents"),
        Column::Number("Failed"),
        Column::Text("Made"),
        Column::Actions,
    ];
    let live = runs.iter().any(|made| is_moving(&made.run, calls.as_ref())).then_some("");
    let compare =
        (runs.len() > 1).then(|| row(button_link("", address::within(layer, "scores"), "Compare them")));
    view! { <div id="runs" class="stack" data-live=live>{table("The linker's runs", columns, rows)}{compare}</div> }
        .rendered()
}

fn making(LinkerRun { order, sources, .. }: &LinkerRun) -> Html {
    let sources: Vec<&str> = sources.iter().map(String::as_str).chain(["the gold"]).collect();
    let threshold = order.nil_threshold.map(|threshold| format!(" NIL below {threshold}."));
    view! {
        <p class="muted note">"From "{words(&order.description())}". Sources: "{words(&sources.join(", "))}"."{threshold}</p>
    }
    .rendered()
}

fn web_service(layer: &Layer, base_url: &str) -> Html {
    let url = format!("{base_url}/api/v1{}", address::within(layer, "nif"));
    let example = format!(
        "curl {url} \\\n  -H \"Authorization: Bearer $TOKEN\" -H 'Content-Type: text/turtle' --data-binary '\n\
         @prefix nif: <http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#> .\n\
         <http://example.org/d#char=0,15> a nif:Context ; nif:isString \"Oslo beat Rome.\" .'"
    );
    view! {
        <div class="card stack">
            <p>"GERBIL and other NIF clients post to "<code>{url}</code></p>
            <pre class="service-reply"><code>{example}</code></pre>
            <p class="muted note">
                "It takes a judge's or a manager's "<a href="/account">"API token"</a>
                ", also as the password of HTTP Basic. It knows this layer's gold, so score it on other texts."
            </p>
        </div>
    }
    .rendered()
}
