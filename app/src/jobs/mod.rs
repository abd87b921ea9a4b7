//! A job while it runs and once it has ended, and a person's list of them.

mod report;

use goldlens_workbench::{Job, JobKind, JobResult, JobState, Layer};

use crate::blocks::{Column, badge, button_link, heading, link, note, row, section, table};
use crate::form::submit;
use crate::frame::Tab;
use crate::import::findings::without_flags;
use crate::view::*;
use crate::wording::{number, percent, time};
use crate::{Feedback, Page, address};

pub fn address(layer: &Layer, job: i64) -> String {
    address::within(layer, &format!("jobs/{job}"))
}

pub fn page(layer: &Layer, job: &Job, feedback: &Feedback) -> Page {
    let (tab, title, back) = match job.kind {
        JobKind::Import => {
            (Tab::Import, "Import", button_link("", address::within(layer, "import"), "Import other files"))
        }
        JobKind::Call => (Tab::Scores, "Calls", button_link("", address::within(layer, "runs"), "All runs")),
        JobKind::KnowledgeBase => (
            Tab::Links,
            "Knowledge base",
            button_link("", address::within(layer, "links"), "All knowledge bases"),
        ),
        JobKind::Linker => {
            (Tab::Links, "Linker", button_link("", crate::linker_runs::address(layer), "Back to the linker"))
        }
        JobKind::LinkCheck => (
            Tab::Links,
            "Link check",
            button_link("primary", crate::link_audit::address(layer), "Back to the audit"),
        ),
        JobKind::Validation => (
            Tab::Scores,
            "Validation",
            button_link("", address::within(layer, "validate"), "Validate another"),
        ),
        JobKind::Export => {
            (Tab::Export, "Export", button_link("", address::within(layer, "export"), "Make another export"))
        }
    };
    let body = match &job.result {
        _ if job.is_under_way() => progress(layer, job),
        Some(JobResult::Import(imported)) => report::of_import(layer, job, imported),
        Some(JobResult::Call(report)) => crate::services::call_report(layer, job, report),
        Some(JobResult::Linker(report)) => crate::linker_runs::report(layer, job, report),
        Some(JobResult::Validation(summary)) => crate::validating::outcome(layer, job, summary),
        Some(JobResult::KnowledgeBase(report)) => crate::knowledge::build_report(report),
        Some(JobResult::LinkCheck(report)) => crate::link_audit::check_report(report),
        Some(JobResult::Export(file)) => report::of_export(job, file),
        None if job.kind == JobKind::Linker => {
            (unfinished(job), crate::linker_runs::go_on(layer, job)).rendered()
        }
        None if job.kind == JobKind::Call => (unfinished(job), crate::services::go_on(layer, job)).rendered(),
        None => unfinished(job),
    };
    let upkeep = job.expires_at.map(|expiry| {
        let remove = if job.kind == JobKind::Export { "Remove it now" } else { "Remove the page now" };
        let remove = submit("", "remove", remove);
        let kept = match job.kind {
            JobKind::Call => "The run stays. This page is kept until ",
            JobKind::Linker => "What it made stays. This page is kept until ",
            JobKind::Import => "What was imported stays. This page is kept until ",
            JobKind::Export => "Kept until ",
            _ => "This page is kept until ",
        };
        view! { <div class="row job-upkeep"><p class="muted note">{kept}{time(expiry)}"."</p>{remove}</div> }
    });
    let heading = heading(&format!("{title}: {}", job.title), "", (!job.is_under_way()).then_some(back));
    Page::of_layer(layer, tab, title, (heading, feedback.form("job").post("job", (body, upkeep))).rendered())
}

fn progress(layer: &Layer, job: &Job) -> Html {
    let Job { done, total, .. } = *job;
    let is_measured = job.state == JobState::Running && 0 < done && done < total;
    let words = match job.kind {
        _ if job.is_stopping => "Stopping…".into(),
        _ if job.state == JobState::Queued => "Waiting for its turn…".into(),
        _ if !is_measured => "Working…".into(),
        JobKind::LinkCheck => {
            format!("{} asked: {} of {} links", percent(done, total), number(done), number(total))
        }
        JobKind::KnowledgeBase => format!("{} built", percent(done, total)),
        JobKind::Validation => format!("{} validated", percent(done, total)),
        JobKind::Import => {
            format!("{} read: {} of {}", percent(done, total), size(done), size(total))
        }
        JobKind::Linker => {
            format!("{} linked: {} of {} documents", percent(done, total), number(done), number(total))
        }
        JobKind::Call => {
            format!("{} sent: {} of {} documents", percent(done, total), number(done), number(total))
        }
        JobKind::Export => {
            format!("{} written: {} of {} units", percent(done, total), number(done), number(total))
        }
    };
    let again = (job.attempts > 1).then(|| note("It was interrupted, and has been taken up again."));
    view! {
        <div id="progress" class="card stack job-progress" data-live="until-done">
            <p><strong>{words}</strong></p>
            <progress aria-label="Progress" value=is_measured.then(|| done.to_string()) max=total.max(1).to_string()></progress>
            {again}
            {note("You can leave this page. The job goes on, also after a restart of the server.")}
            {row((submit("", "cancel", "Cancel"), button_link("without-script", address(layer, job.id), "Refresh")))}
        </div>
    }
    .rendered()
}

fn unfinished(job: &Job) -> Html {
    let (tone, role) =
        if job.state == JobState::Failed { ("notice error", "alert") } else { ("notice", "status") };
    let message = job.message.clone().unwrap_or_else(|| match job.kind {
        JobKind::Import => "Cancelled. Nothing was imported.".into(),
        JobKind::LinkCheck => "Cancelled. The answers that came are kept.".into(),
        JobKind::KnowledgeBase => "Cancelled. The knowledge bases are as they were.".into(),
        JobKind::Call | JobKind::Linker => "Cancelled.".into(),
        JobKind::Export | JobKind::Validation => "Cancelled.".into(),
    });
    let problems =
        job.details.problems.iter().map(|problem| view! { <li dir="auto">{without_flags(problem)}</li> });
    let has_problems = !job.details.problems.is_empty();
    let again = (job.can_start && job.kind == JobKind::Import).then(|| {
        row((
            submit("primary", "revise", "Back to the preview"),
            has_problems.then(|| submit("", "retry", "Import and set aside what is faulty")),
        ))
    });
    view! {
        <div class=tone role=role tabindex="-1" autofocus>
            <p>{message}</p>
            {has_problems.then(|| view! { <ul>{problems.collect_view()}</ul> })}
        </div>
        {again}
    }
    .rendered()
}

pub(crate) fn recent(layer: &Layer, title: &'static str, jobs: &[Job]) -> Option<Html> {
    let rows =
        jobs.iter().map(|job| [link(address(layer, job.id), &job.title), state(job), time(job.created_at)]);
    let list = table(title, [Column::Wide("Job"), Column::Text("State"), Column::Text("Made")], rows);
    let live = jobs.iter().any(Job::is_under_way).then_some("");
    (!jobs.is_empty()).then(|| section(title, view! { <div id="jobs" data-live=live>{list}</div> }))
}

pub(crate) fn state(job: &Job) -> Html {
    match job.state {
        JobState::Uploaded => badge("warning", "Not yet imported"),
        JobState::Queued => badge("", "Waiting"),
        JobState::Running => badge("hue-0", &format!("Running, {}", percent(job.done, job.total))),
        JobState::Done => badge("success", "Done"),
        JobState::Failed => badge("error", "Failed"),
        JobState::Cancelled => badge("", "Cancelled"),
    }
}

pub(crate) fn size(bytes: u64) -> String {
    let unit = [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")].into_iter().find(|(unit, _)| bytes as f64 >= *unit);
    unit.map_or(format!("{bytes} bytes"), |(unit, name)| format!("{:.1} {name}", bytes as f64 / unit))
}
