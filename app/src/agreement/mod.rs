//! How far the annotators agree, where they part, and how each compares with the gold.

pub mod cases;
mod choices;
mod figures;
mod grids;
mod people;
mod summary;

use goldlens_model::LayerKind;
use goldlens_workbench::{AgreementReport, Batch, Layer};

use crate::Page;
use crate::blocks::{empty, heading, section};
use crate::frame::Tab;
use crate::view::*;
use crate::wording::amount;

pub struct AgreementPage {
    pub report: AgreementReport,
    pub batches: Vec<Batch>,
    /// The batch that the figures are of, if not of all.
    pub batch: Option<i64>,
}

pub fn page(layer: &Layer, AgreementPage { report, batches, batch }: &AgreementPage) -> Page {
    let agreement = &report.agreement;
    let mut parts = vec![scope(report)];
    if agreement.measures.units == 0 {
        let advice = match report.gold_only {
            true => "Figures appear once a unit that two people annotated is gold.",
            false => "Figures appear once a unit has all its annotations: two or, in a pilot, everyone's.",
        };
        parts.push(empty("No shared units", advice, None));
    } else {
        parts.push(summary::headline(&layer.schema, agreement));
        parts.extend(summary::over_time(report));
        parts.push(section("By pair", grids::pairs(&agreement.pairs)));
        // In the other kinds a span's label is given by the layer, and nobody chooses it.
        let has_labels = match layer.schema.kind {
            LayerKind::Entities => !agreement.labels.is_empty(),
            LayerKind::Coreference => agreement.labels.len() > 1,
            _ => false,
        };
        if has_labels {
            parts.push(section("By label", summary::labels(&layer.schema, &agreement.labels)));
            parts.push(section("Where people differ", grids::confusion(layer, agreement, *batch)));
        }
        parts.extend(agreement.choices.iter().map(|choices| choices::part(layer, choices, *batch)));
        parts.push(section("Cross-checks", summary::cross_checks(&report.cross_checks)));
    }
    parts.extend(people::against_gold(&agreement.measures.headline, &report.against_gold));
    parts.extend(people::on_tests(&agreement.measures.headline, &report.on_tests));
    parts.extend(
        report.suggestions.as_ref().map(|effect| section("Suggestions", people::suggestions(effect))),
    );
    let body = view! {
        {heading("Agreement", "", None)}
        {batch_choice(batches, *batch)}
        <div id="agreement" data-live="">{parts}</div>
    };
    Page::of_layer(layer, Tab::Agreement, "Agreement", body.rendered())
}

fn scope(report: &AgreementReport) -> Html {
    let units = report.agreement.measures.units;
    let counted = (units > 0).then(|| {
        format!(
            "From {} that two or more people annotated on their own. Ranges are 95% intervals.",
            amount(units, if report.gold_only { "gold unit" } else { "unit" })
        )
    });
    let blind =
        report.gold_only.then_some(" You annotate in this layer, so units that are still open are left out.");
    let behind = (report.uncounted > 0).then(|| {
        let text = format!("Catching up: {} not counted yet.", amount(report.uncounted, "changed unit"));
        view! { <p class="notice">{text}</p> }
    });
    view! { <div><p class="muted">{counted}{blind}</p>{behind}</div> }.rendered()
}

fn batch_choice(batches: &[Batch], chosen: Option<i64>) -> Option<Html> {
    let options = batches.iter().filter(|batch| batch.released).map(|batch| {
        let name = format!("{}{}", batch.name, if batch.pilot { " (pilot)" } else { "" });
        view! { <option value=batch.id.to_string() selected=chosen == Some(batch.id)>{name}</option> }
    });
    (batches.len() > 1 || chosen.is_some()).then(|| {
        view! {
            <form class="row batch-choice">
                <label for="batch">"Batch"</label>
                <select id="batch" name="batch"><option value="">"All batches"</option>{options.collect_view()}</select>
                <button class="button">"Show"</button>
            </form>
        }
        .rendered()
    })
}
