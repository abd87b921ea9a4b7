//! What came of a job.

use goldlens_workbench::{ExportedFile, ImportReport, Job, Layer};

use crate::blocks::{button_link, note, row, tiles, tucked_away};
use crate::form::submit;
use crate::import::findings;
use crate::view::*;
use crate::wording::amount;
use crate::{address, runs};

pub fn of_import(layer: &Layer, job: &Job, report: &ImportReport) -> Html {
    let headline = match report.documents {
        0 => "No new documents.".into(),
        documents => {
            format!("Imported {}, in {}.", amount(documents, "document"), amount(report.units, "unit"))
        }
    };
    let facts = [
        (report.gold_units, "", "unit", " became gold."),
        (report.test_units, "", "test unit", " hidden from annotators."),
        (report.versions, "", "version", " went to routing."),
        (report.placed, "Placed, for lack of an offset: ", "mention", "."),
        (report.moved, "Moved from a wrong offset: ", "mention", "."),
        (report.unchanged, "Already there, and left unchanged: ", "document", "."),
        (report.cut_suggestions, "Left out for crossing the edge of a unit: ", "suggestion", "."),
        (report.suggested_units, "Suggestions for ", "unit", "."),
    ];
    let withheld = (report.withheld_percent > 0).then(|| {
        format!("{}% of units go out without them, to measure their effect.", report.withheld_percent)
    });
    let added =
        (!report.added_labels.is_empty()).then(|| format!("New labels: {}.", report.added_labels.join(", ")));
    let facts: Vec<String> = sentences(&facts).chain(withheld).chain(added).collect();
    let lost = [(report.set_aside, "", "row", " set aside."), (report.skipped, "", "document", " left out.")];
    let lost: Vec<String> = sentences(&lost).chain(job.message.clone()).collect();
    let passed_over = &job.details.passed_over;
    let names = passed_over.iter().map(|name| view! { <li dir="auto">{name.clone()}</li> });
    let names = view! { <ul>{names.collect_view()}</ul> };
    let outcome = match &report.run {
        Some(run) => (runs::import_report(layer, run), runs::import_remarks(run)).rendered(),
        None => view! {
            <div class="notice success" role="status" tabindex="-1" autofocus>
                <p><strong>{headline}</strong>" "{facts.join(" ")}</p>
                <div class="row">
                    {button_link("", address::home(layer), "See the overview")}
                    {button_link("", address::within(layer, "units?show=all"), "See the units")}
                </div>
            </div>
        }
        .rendered(),
    };
    view! {
        {outcome}
        {(!lost.is_empty()).then(|| view! { <p class="notice warning">{lost.join(" ")}</p> })}
        {(!passed_over.is_empty()).then(|| tucked_away("Files of no known format were passed over", false, names))}
        {findings::by_kind(&job.details.findings, job.id)}
    }
    .rendered()
}

/// Each a count, and the words before it, for it and after it. Nothing is said of a zero.
fn sentences(facts: &[(u64, &str, &str, &str)]) -> impl Iterator<Item = String> {
    let facts = facts.iter().filter(|(count, ..)| *count > 0);
    facts.map(|(count, before, noun, after)| format!("{before}{}{after}", amount(*count, noun)))
}

pub fn of_export(job: &Job, file: &ExportedFile) -> Html {
    if !job.is_kept {
        return view! { <p class="notice warning">{job.message.clone()}</p> }.rendered();
    }
    let losses = file.losses.iter().map(|loss| view! { <li>{loss.clone()}</li> });
    // To put MIN in the place of a lens of the layer's own would undo its filters and mappings.
    let own_lens = job.export_options().and_then(|options| options.custom_lens.as_ref());
    let offer = file.needs_flat_lens.then(|| match own_lens {
        Some(lens) => {
            note(&format!("To keep every mention of the lens {lens}, have it start from MIN or MAX."))
        }
        None => row((submit("primary", "min", "Export under MIN"), submit("", "max", "Export under MAX"))),
    });
    let fit = match file.losses.is_empty() {
        true => view! { <p class="notice success" role="status">"The file is ready, and its format loses nothing."</p> }.rendered(),
        false => view! {
            <div class="notice warning stack" role="status">
                <p><strong>"The file is ready, but its format loses something."</strong></p>
                <ul>{losses.collect_view()}</ul>
                {offer}
            </div>
        }
        .rendered(),
    };
    let mut counts =
        vec![(file.units, "gold units, in the file", None), (file.not_gold, "not yet gold, left out", None)];
    counts.extend((file.unverified > 0).then_some((file.unverified, "unverified proposals", None)));
    let look = if file.needs_flat_lens { "button" } else { "button primary" };
    view! {
        {fit}
        {crate::blocks::notices(&file.notes)}
        {tiles(counts)}
        <div class="card row">
            <a class=look href=format!("/api/v1/jobs/{}/result", job.id) autofocus=file.losses.is_empty()>"Download"</a>
            <p><bdi>{file.name.clone()}</bdi>" "<span class="muted">{super::size(file.bytes)}</span></p>
        </div>
    }
    .rendered()
}
