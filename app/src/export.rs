//! Choosing what to export. The job's page says what the format loses, and has the file.

use goldlens_formats::Format;
use goldlens_lenses::Lens;
use goldlens_model::{LayerKind, Part, Range, Span, Style};
use goldlens_workbench::{ExportSummary, Job, Layer, LensQueue, format_suits};

use crate::blocks::{button_link, columns, empty, heading, link, note, row, tiles, tucked_away};
use crate::form::{Form, Input, group, submit};
use crate::frame::Tab;
use crate::lenses::preview::{meaning, mentions_under};
use crate::lenses::queue::catching_up;
use crate::view::*;
use crate::{Feedback, Fields, Page, address};

/// What there is to export.
pub struct Offer {
    /// Whether any layer that the person manages has gold.
    pub has_gold: bool,
    /// Of the layers, the set and the release that are chosen.
    pub summary: ExportSummary,
    /// All that the person manages.
    pub layers: Vec<Layer>,
    pub lenses: LensQueue,
    pub custom_lenses: Vec<String>,
    pub sets: Vec<String>,
    pub releases: Vec<String>,
}

pub fn page(layer: &Layer, offer: &Offer, jobs: &[Job], typed: Option<&Fields>, feedback: &Feedback) -> Page {
    let content = if !offer.has_gold && offer.releases.is_empty() {
        let advice = "An export holds gold only: units that have been annotated and reviewed.";
        empty("No gold yet", advice, Some(button_link("", address::home(layer), "See the progress")))
    } else {
        let is_catching_up = (layer.schema.kind == LayerKind::Entities).then(|| catching_up(&offer.lenses));
        (is_catching_up, choices(layer, offer, &feedback.form("export").filled_with(typed))).rendered()
    };
    let beside = row((
        button_link("", address::within(layer, "corpus"), "Sets and splits"),
        button_link("", address::within(layer, "releases"), "Releases"),
    ));
    let body =
        (heading("Export", "", Some(beside)), content, crate::jobs::recent(layer, "Your exports", jobs));
    Page::of_layer(layer, Tab::Export, "Export", body.rendered())
}

fn counts(layer: &Layer, summary: &ExportSummary, has_lenses: bool) -> Html {
    let can_verify = summary.unverified > 0 && layer.schema.kind == LayerKind::Entities;
    let verify = can_verify.then(|| link(address::within(layer, "lenses"), "Verify them"));
    let mut counts = vec![
        (summary.units, "gold units to export", None),
        (summary.not_gold, "not yet gold, left out", None),
    ];
    counts.extend(has_lenses.then_some((
        summary.unverified,
        "unverified proposals, in MAX and OMAX",
        verify,
    )));
    view! { <div data-preview aria-live="polite">{tiles(counts)}</div> }.rendered()
}

/// Those that suit the layer come first, and one that was made for its kind before JSONL.
fn formats(layer: &Layer, form: &Form, has_others: bool) -> Vec<Html> {
    let kind = layer.schema.kind;
    let (mut suited, rest): (Vec<Format>, Vec<Format>) =
        Format::WRITABLE.into_iter().partition(|format| format_suits(*format, kind));
    suited.sort_by_key(|format| *format == Format::Jsonl && kind != LayerKind::Entities);
    let radios = |formats: &[Format]| {
        let radio = |format: &Format| {
            form.radio("format", (format.name(), format.title(), purpose(*format)), *format == suited[0])
        };
        columns(formats.iter().map(radio).collect::<Vec<_>>())
    };
    let is_open =
        form.typed().is_some_and(|typed| rest.iter().any(|format| format.name() == typed.get("format")));
    let by_kind = Format::WRITABLE.into_iter().filter(|it| it.holds_many_layers() && *it != Format::Jsonl);
    let merging = has_others.then(|| {
        note(&format!(
            "JSONL holds every layer. These hold one layer of each kind that they know, and a layer of your own counts \
             as entities: {}. Any other format holds only {}.",
            by_kind.map(Format::title).collect::<Vec<_>>().join(", "),
            layer.name
        ))
    });
    let others = (!rest.is_empty())
        .then(|| tucked_away("Formats that are made for other layers", is_open, radios(&rest)));
    [Some(radios(&suited)), others, merging].into_iter().flatten().collect()
}

fn choices(layer: &Layer, offer: &Offer, form: &Form) -> Html {
    let (has_others, has_lenses) = (offer.layers.len() > 1, layer.schema.kind == LayerKind::Entities);
    let layers = [
        ("all".into(), "All that the format holds, as one corpus".to_owned()),
        (String::new(), format!("Only {}", layer.name)),
    ];
    let narrowing = |name, label, whole: &str, names: &[String]| {
        let options = [(String::new(), whole.to_owned())]
            .into_iter()
            .chain(names.iter().map(|name| (name.clone(), name.clone())));
        (!names.is_empty()).then(|| form.select(Input::new(name, label), options.collect()))
    };
    let scope = [
        has_others
            .then(|| form.select(Input { value: "all", ..Input::new("layers", "Layers") }, layers.into())),
        narrowing("release", "Release", "None: the gold as it is now", &offer.releases),
        narrowing("set", "Set", "All documents", &offer.sets),
    ];
    let scope: Vec<Html> = scope.into_iter().flatten().collect();
    let verified = (
        "true",
        "Leave out unverified proposals",
        "In MAX and OMAX, a mention then stays whole unless a judge has accepted its parts.",
    );
    let zipped = ("true", "As a zip archive", "CSV and TSV then come as two tables: texts, and mentions.");
    let controls = (
        counts(layer, &offer.summary, has_lenses),
        (!scope.is_empty()).then(|| columns(scope)),
        has_lenses.then(|| group("Lens", vec![columns(lens_choices(layer, form, &offer.custom_lenses))])),
        group("Format", formats(layer, form, has_others)),
        columns((
            has_lenses.then(|| form.checkbox("verified_only", verified, false)),
            form.checkbox("zipped", zipped, false),
        )),
        row((submit("primary", "export", "Export"), submit("without-script", "preview", "Count again"))),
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
        Format::Conll2012 => "OntoNotes columns, with names and chains.",
        _ => "",
    }
}

fn lens_choices(layer: &Layer, form: &Form, custom: &[String]) -> Vec<Html> {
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
        .rendered()
    };
    let as_decided =
        form.radio("lens", ("", "None", "The gold as it was decided, with every inner mention."), is_nested);
    let custom =
        custom.iter().map(|name| form.radio("lens", (name, name, "One of the layer's own lenses."), false));
    Lens::ALL.into_iter().map(choice).chain([as_decided]).chain(custom).collect()
}
