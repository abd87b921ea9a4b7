//! Having a service called on a layer, and what came of it.

use goldlens_workbench::{
    CallChoices, CallReport, Error, Job, Layer, OfferedService, Result, Run, ServiceCall, ServiceProtocol,
    can_be_called_on,
};

use crate::blocks::{button_link, columns, empty, heading, note, row, section};
use crate::form::{Input, hidden, submit};
use crate::frame::Tab;
use crate::view::*;
use crate::wording::amount;
use crate::{Feedback, Fields, Page, address, jobs};

pub fn chosen_call(fields: &Fields) -> Result<ServiceCall> {
    let by = fields.choice("by").ok_or_else(|| Error::invalid("Choose sentences or documents."))?;
    let given = |name| Some(fields.get(name).trim().to_owned()).filter(|value| !value.is_empty());
    Ok(ServiceCall {
        run: given("run"),
        set: fields.get("documents").strip_prefix("set:").map(String::from),
        all: fields.get("documents") == "all",
        gold_spans: fields.choice("gold_spans"),
        language: given("language"),
        ..ServiceCall::new(fields.get("service"), by)
    })
}

/// Where the form is shown again when it is refused.
pub fn call_page(layer: &Layer, services: &CallChoices, feedback: &Feedback) -> Page {
    let back = button_link("", address::within(layer, "runs"), "All runs");
    let body = (heading("A new run", "", Some(back)), call_form(layer, services, feedback));
    Page::of_layer(layer, Tab::Scores, "Call a service", body.rendered())
}

pub fn call_form(layer: &Layer, services: &CallChoices, feedback: &Feedback) -> Html {
    if !can_be_called_on(&layer.schema) {
        return ().rendered();
    } else if services.services.is_empty() {
        let advice = "Goldlens can call a NIF web service, DBpedia Spotlight or a Label Studio ML backend, \
                      once an administrator has registered it.";
        let register =
            services.can_register.then(|| button_link("", "/services".into(), "Register a service"));
        return section("Call a service", empty("No service is registered", advice, register));
    }
    let form = feedback.form("call");
    let options = |pairs: &[(&str, &str)]| -> Vec<(String, String)> {
        pairs.iter().map(|(value, name)| (value.to_string(), name.to_string())).collect()
    };
    let offered = services.services.iter().map(|OfferedService { name, protocol, languages }| {
        let languages: String = languages.iter().map(|language| format!(", {language}")).collect();
        (name.clone(), format!("{name} ({}{languages})", protocol.title()))
    });
    let mut documents = options(&[("gold", "Those with gold"), ("all", "All")]);
    documents.extend(services.sets.iter().map(|set| (format!("set:{set}"), format!("The set {set}"))));
    let what = columns((
        form.select(Input::new("service", "Service"), offered.collect()),
        form.select(Input::new("documents", "Documents"), documents),
        form.select(
            Input::new("by", "Send them"),
            options(&[("sentence", "Sentence by sentence"), ("document", "Document by document")]),
        ),
    ));
    let spans = services.services.iter().any(|service| service.protocol == ServiceProtocol::Nif).then(|| {
        let lenses = [
            ("", "Not sent"),
            ("min", "Sent, under MIN"),
            ("max", "Sent, under MAX"),
            ("omax", "Sent, under OMAX"),
        ];
        let hint = "For a NIF service, to score linking alone.";
        form.select(Input { hint, ..Input::new("gold_spans", "The gold's spans") }, options(&lenses))
    });
    let language = (services.services.iter().any(|service| service.languages.len() > 1))
        .then(|| form.input(Input::optional("language", "Language", "For documents that name none.")));
    let run = form.input(Input::optional(
        "run",
        "Run's name",
        "By default, after the service. It replaces a run of that name.",
    ));
    let body = view! {
        <form method="post" class="card stack" action=address::within(layer, "calls")>
            {form.notice()}
            {hidden("form", "call")}
            {what}
            {columns((run, spans, language))}
            {row((submit("primary", "call", "Call the service"), note("The documents' texts are sent to it.")))}
        </form>
    };
    section("Call a service", body)
}

/// For a run's row.
pub fn run_controls(layer: &Layer, services: &CallChoices, run: &Run) -> Html {
    let Some(call) = services.of(run) else { return ().rendered() };
    let controls = match call.is_under_way {
        true if call.is_own => button_link("quiet", jobs::address(layer, call.job), "Progress"),
        false if services.is_stopped(run) => {
            (resume_button(layer, "quiet", &run.name, "Go on"), call.message.as_deref().map(note)).rendered()
        }
        false if run.failed > 0 => resume_button(layer, "quiet", &run.name, "Try the failed again"),
        _ => return ().rendered(),
    };
    view! { <form method="post" class="row call-controls">{controls}</form> }.rendered()
}

/// Below a job that was cancelled, or failed.
pub(crate) fn go_on(layer: &Layer, job: &Job) -> Html {
    let run = job.call_order().map_or("", |order| &order.run);
    row((
        resume_button(layer, "primary", run, "Go on"),
        note("What was answered is kept, and is not asked again."),
    ))
}

/// It works within any form that posts.
fn resume_button(layer: &Layer, look: &str, run: &str, label: &'static str) -> Html {
    view! {
        <button class=format!("button {look}") formaction=address::within(layer, "calls") name="resume" value=run.to_owned()>
            {label}
        </button>
    }
    .rendered()
}

/// Without a `run` there is nothing to try again.
pub(crate) fn failed_documents(layer: &Layer, job: &Job, failed: u64, run: Option<&str>) -> Option<Html> {
    let first = job.details.problems.iter().map(|problem| view! { <li dir="auto">{problem.clone()}</li> });
    (failed > 0).then(|| {
        view! {
            <div class="notice warning stack">
                <p><strong>{amount(failed, "document")}" failed."</strong>{run.map(|_| " A failed document is not scored as empty.")}</p>
                {(!job.details.problems.is_empty()).then(|| view! { <ul>{first.collect_view()}</ul> })}
                {run.map(|run| resume_button(layer, "", run, "Try the failed again"))}
            </div>
        }
        .rendered()
    })
}

pub(crate) fn call_report(layer: &Layer, job: &Job, report: &CallReport) -> Html {
    view! {
        <div class="notice success" role="status" tabindex="-1" autofocus>
            <p><strong>"The service answered for "{amount(report.answered, "document")}"."</strong></p>
            {row(button_link("", address::within(layer, "scores"), "See the scores"))}
        </div>
        {failed_documents(layer, job, report.failed, Some(&report.run))}
    }
    .rendered()
}
