//! Choosing what to download. The form goes straight to the REST API.

use goldlens_lenses::Lens;
use goldlens_model::{Part, Range, Span, Style};
use goldlens_workbench::{Layer, LensQueue, StageCounts};
use leptos::prelude::*;

use crate::blocks::{button_link, columns, empty, heading, link, tiles};
use crate::form::{Form, group, hidden};
use crate::frame::Tab;
use crate::lenses::preview::{meaning, mentions_under};
use crate::lenses::queue::catching_up;
use crate::{Feedback, Page, address};

pub fn page(layer: &Layer, stages: &StageCounts, lenses: &LensQueue) -> Page {
    let content = match stages.gold {
        0 => {
            let advice = "An export holds gold only: units that have been annotated and reviewed.";
            empty("No gold yet", advice, Some(button_link("", address::home(layer), "See the progress")))
        }
        _ => (catching_up(lenses), counts(layer, stages, lenses.pending), download_form(layer)).into_any(),
    };
    Page::of_layer(layer, Tab::Export, "Export", (heading("Export", "", None), content).into_any())
}

fn counts(layer: &Layer, stages: &StageCounts, unverified: u64) -> AnyView {
    let verify = (unverified > 0).then(|| link(address::within(layer, "lenses"), "Verify them"));
    tiles(vec![
        (stages.gold, "gold units, in the export", None),
        (stages.total - stages.gold, "not yet gold, left out", None),
        (unverified, "unverified proposals, in MAX and OMAX", verify),
    ])
}

fn download_form(layer: &Layer) -> AnyView {
    let feedback = Feedback::default();
    let form = feedback.form("export");
    let formats = [
        ("jsonl", "JSONL", "Everything, one document a line."),
        ("csv", "CSV", "One mention a row, for spreadsheets."),
        ("tsv", "TSV", "The same, with tabs."),
        ("nif", "NIF", "NIF 2 in Turtle, for linked-data tools."),
        ("iob2", "IOB2", "A token a line, for taggers. No links or nesting: choose MIN or MAX."),
    ];
    let formats = formats.map(|choice| form.radio("format", choice, choice.0 == "jsonl"));
    let verified = (
        "true",
        "Leave out unverified proposals",
        "In MAX and OMAX, a mention then stays whole unless a judge has accepted its parts.",
    );
    view! {
        <form class="card stack" action=format!("/api/v1{}/export", address::project(&layer.project))>
            {hidden("layer", &layer.name)}
            {group("Lens", vec![columns(lens_choices(layer, &form))])}
            {group("Format", vec![columns(Vec::from(formats))])}
            {form.checkbox("verified_only", verified, false)}
            <button class="button primary">"Download"</button>
        </form>
    }
    .into_any()
}

fn lens_choices(layer: &Layer, form: &Form) -> Vec<AnyView> {
    let surface = "Lincoln, Nebraska";
    let part = |start, end, head| {
        let Range { start, end } = Range::new(start, end);
        Part { start, end, label: "LOC".into(), link: None, head }
    };
    let mention = Span {
        parts: Some(vec![part(0, 7, true), part(9, 17, false)]),
        ..Span::new(Range::of(surface), "LOC")
    };
    // MIN would drop a nested layer's inner mentions, which there are mentions in full.
    let is_nested = layer.schema.style == Style::Nested;
    let choice = |lens: Lens| {
        let radio = form.radio(
            "lens",
            (lens.name(), &lens.name().to_uppercase(), meaning(lens)),
            lens == Lens::Min && !is_nested,
        );
        view! {
            <div class="lens-choice">{radio}{mentions_under(lens, &layer.schema, surface, &mention)}</div>
        }
        .into_any()
    };
    let as_decided =
        form.radio("lens", ("", "None", "The gold as it was decided, with every inner mention."), is_nested);
    Lens::ALL.into_iter().map(choice).chain([as_decided]).collect()
}
