//! What came of the linker's job.

use goldlens_workbench::{Job, JobState, Layer, LinkerReport};

use crate::address;
use crate::blocks::{button_link, row, words};
use crate::services::failed_documents;
use crate::view::*;
use crate::wording::amount;

pub(crate) fn report(layer: &Layer, job: &Job, report: &LinkerReport) -> Html {
    let (headline, next) = match report.suggested_units {
        Some(units) => (
            format!("Suggestions for {}.", amount(units, "unit")),
            button_link("", address::home(layer), "See the overview"),
        ),
        None => (
            format!("The linker answered for {}.", amount(report.answered, "document")),
            button_link("", address::within(layer, "scores"), "See the scores"),
        ),
    };
    view! {
        <div class="notice success" role="status" tabindex="-1" autofocus>
            <p><strong>{headline}</strong>" "{words(&report.notes.join(" "))}</p>
            {row(next)}
        </div>
        {failed_documents(layer, job, report.failed, report.run.as_deref())}
    }
    .rendered()
}

/// Below a job that was cancelled, or failed on its way.
pub(crate) fn go_on(layer: &Layer, job: &Job) -> Option<Html> {
    let has_more_to_do = job.state == JobState::Cancelled || job.done < job.total;
    has_more_to_do.then(|| crate::services::go_on(layer, job))
}
