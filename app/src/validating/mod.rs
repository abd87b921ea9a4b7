//! Validating a delivered corpus: the form, and the report as a page and as one file for the supplier.

mod chart;
mod findings;
mod form;
mod stages;

use goldlens_metrics::validation::{Report, Verdict};
use goldlens_workbench::{Job, Layer, ValidatedDelivery};

pub use self::form::page as form_page;
use self::stages::Extent;
use crate::blocks::{badge, button_link, heading, note, row};
use crate::form::submit;
use crate::frame::Tab;
use crate::view::*;
use crate::wording::time;
use crate::{Feedback, Page, address};

const STYLES: [&str; 6] = [
    include_str!("../../../style/tokens.css"),
    include_str!("../../../style/base.css"),
    include_str!("../../../style/blocks.css"),
    include_str!("../../../style/frame.css"),
    include_str!("../../../style/table.css"),
    include_str!("../../../style/validating.css"),
];

pub fn address(layer: &Layer, job: i64) -> String {
    address::within(layer, &format!("validate/{job}"))
}

/// `from` is the first of the differences to show.
pub fn report_page(layer: &Layer, job: &Job, report: &Report, from: usize, feedback: &Feedback) -> Page {
    let download = |format: &str| format!("/api/v1/jobs/{}/report?format={format}", job.id);
    let downloads = row((
        button_link("primary", download("html"), "Download the report"),
        button_link("", download("json"), "Download JSON"),
        button_link("", address::within(layer, "validate"), "Validate another"),
    ));
    let upkeep = job.expires_at.map(|expiry| {
        let remove = submit("", "remove", "Remove it now");
        view! { <div class="row job-upkeep"><p class="muted note">"Kept until "{time(expiry)}"."</p>{remove}</div> }
    });
    let body = view! {
        {title(report, Some(downloads))}
        {stages::all(report, &Extent::Page { address: address(layer, job.id), from })}
        {feedback.form("job").post("", upkeep)}
    };
    Page::of_layer(layer, Tab::Scores, "Validation", body.rendered())
}

/// On the job's own page, which is all that is left once a purge has taken the report.
pub(crate) fn outcome(layer: &Layer, job: &Job, summary: &ValidatedDelivery) -> Html {
    let report = match job.is_kept {
        true => button_link("primary", address(layer, job.id), "Read the report"),
        false => note(job.message.as_deref().unwrap_or_default()),
    };
    row((verdict_badge(summary.verdict), report))
}

/// Complete in itself: it runs no script and fetches nothing.
pub fn report_file(report: &Report) -> String {
    let document = view! {
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
                <title>{format!("Validation of {}", report.title)}</title>
                <style inner_html=STYLES.concat()></style>
            </head>
            <body>
                <main class="page">
                    {title(report, None)}
                    {stages::all(report, &Extent::Whole)}
                    {note("Made by Goldlens. Offsets count Unicode code points from the start of the document, from 0.")}
                </main>
            </body>
        </html>
    };
    format!("<!DOCTYPE html>{}", document.to_html().replace("<!>", ""))
}

fn title(report: &Report, beside: Option<Html>) -> Html {
    heading(&format!("Validation of {}", report.title), &format!("Gold: {}", report.gold), beside)
}

pub(crate) fn verdict_badge(verdict: Verdict) -> Html {
    badge(tone(verdict), verdict.title())
}

fn tone(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::NotRun => "",
        Verdict::Pass => "success",
        Verdict::CannotTell => "warning",
        Verdict::Fail => "error",
    }
}

fn points(fraction: f64) -> String {
    format!("{:.2}", 100.0 * fraction)
}
