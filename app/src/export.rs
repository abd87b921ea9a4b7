//! Choosing what to export. The job's page says what the format loses, and has the file.

use goldlens_formats::Format;
use goldlens_lenses::Lens;
use goldlens_model::{Part, Range, Span, Style};
use goldlens_workbench::{Job, Layer, LensQueue, StageCounts};
use leptos::prelude::*;

use crate::blocks::{button_link, columns, empty, heading, link, row, tiles};
use crate::form::{Form, Input, group, submit};
use crate::frame::Tab;
use crate::lenses::preview::{meaning, mentions_under};
use crate::lenses::queue::catching_up;
use crate::{Feedback, Page, address};

/// What there is to export.
pub struct Offer {
    pub stages: StageCounts,
    pub lenses: LensQueue,
    pub custom_lenses: Vec<String>,
    pub sets: Vec<String>,
    pub releases: Vec<String>,
}

pub fn page(layer: &Layer, offer: &Offer, jobs: &[Job], feedback: &Feedback) -> Page {
    let content = if offer.stages.gold == 0 && offer.releases.is_empty() {
        let advice = "An export holds gold only: units that have been annotated and reviewed.";
        empty("No gold yet", advice, Some(button_link("", address::home(layer), "See the progress")))
    } else {
        let counts = counts(layer, &offer.stages, offer.lenses.pending);
        (catching_up(&offer.lenses), counts, choices(layer, offer, &feedback.form("export"))).into_any()
    };
    let beside = row((
        button_link("", address::within(layer, "corpus"), "Sets and splits"),
        button_link("", address::within(layer, "releases"), "Releases"),
    ));
    let body =
        (heading("Export", "", Some(beside)), content, crate::jobs::recent(layer, "Your exports", jobs));
    Page::of_layer(layer, Tab::Export, "Export", body.into_any())
}

fn counts(layer: &Layer, stages: &StageCounts, unverified: u64) -> AnyView {
    let verify = (unverified > 0).then(|| link(address::within(layer, "lenses"), "Verify them"));
    tiles(vec![
        (stages.gold, "gold units in the layer now", None),
        (stages.total - stages.gold, "not yet gold, left out", None),
        (unverified, "unverified proposals, in MAX and OMAX", verify),
    ])
}

fn choices(layer: &Layer, offer: &Offer, form: &Form) -> AnyView {
    let formats = Format::WRITABLE.map(|format| {
        form.radio("format", (format.name(), format.title(), purpose(format)), format == Format::Jsonl)
    });
    let narrowing = |name, label, whole: &str, names: &[String]| {
        let options = [(String::new(), whole.to_owned())]
            .into_iter()
            .chain(names.iter().map(|name| (name.clone(), name.clone())));
        (!names.is_empty()).then(|| form.select(Input::new(name, label), options.collect()))
    };
    let scope = [
        narrowing("release", "Release", "None: the gold as it is now", &offer.releases),
        narrowing("set", "Set", "All documents", &offer.sets),
    ];
    let scope: Vec<AnyView> = scope.into_iter().flatten().collect();
    let verified = (
        "true",
        "Leave out unverified proposals",
        "In MAX and OMAX, a mention then stays whole unless a judge has accepted its parts.",
    );
    let zipped = ("true", "As a zip archive", "CSV and TSV then come as two tables: texts, and mentions.");
    let controls = (
        (!scope.is_empty()).then(|| columns(scope)),
        group("Lens", vec![columns(lens_choices(layer, form, &offer.custom_lenses))]),
        group("Format", vec![columns(Vec::from(formats))]),
        columns((form.checkbox("verified_only", verified, false), form.checkbox("zipped", zipped, false))),
        submit("primary", "export", "Export"),
    );
    form.post("card stack", controls)
}

fn purpose(format: Format) -> &'static str {
    match format {
        Format::Jsonl => "Everything, one document a line.",
        Format::Csv => "One mention a row.",
        Format::Tsv => "The same, with tabs.",
        Format::Xlsx => "For spreadsheets.",
        Format::Nif => "Turtle, for linked-data tools.",
        Format::Brat => "Texts with standoff files.",
        Format::Iob2 | Format::Iob1 | Format::Bioes => "A token a line, for taggers.",
        Format::Webanno => "For INCEpTION.",
        Format::LabelStudio | Format::Doccano | Format::Prodigy => "To go on working in that tool.",
        Format::Tac | Format::Neleval => "For scoring entity linkers.",
        _ => "",
    }
}

fn lens_choices(layer: &Layer, form: &Form, custom: &[String]) -> Vec<AnyView> {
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
    let custom =
        custom.iter().map(|name| form.radio("lens", (name, name, "One of the layer's own lenses."), false));
    Lens::ALL.into_iter().map(choice).chain([as_decided]).chain(custom).collect()
}
