//! What an upload would bring in, under choices that can be changed.

use goldlens_formats::FileOutline;
use goldlens_model::LayerKind;
use goldlens_workbench::{
    FindingGroup, ImportAs, ImportOptions, ImportPreview, Layer, Member, PreviewLayer, UploadPreview,
};

use super::mapping::Unknown;
use super::samples::samples;
use super::{choices, findings, mapping};
use crate::blocks::{Column, heading, note, section, table, tiles, tucked_away, words};
use crate::form::submit;
use crate::frame::Tab;
use crate::view::*;
use crate::wording::{amount, number, percent};
use crate::{Feedback, Page, runs};

/// `upload` was previewed under `options`.
pub fn page(
    (layer, layers): (&Layer, &[Layer]),
    upload: &UploadPreview,
    options: &ImportOptions,
    members: &[Member],
    feedback: &Feedback,
) -> Page {
    let (form, preview) = (feedback.form("import"), &upload.preview);

    let people =
        (options.kind == ImportAs::Versions).then(|| mapping::annotators(&form, options, preview, members));
    let run = preview.report.run.as_ref();
    let unknown = if run.is_some() { Unknown::Kept } else { Unknown::Added };
    let outcome = view! {
        {run.map_or_else(|| counts(preview, options, layers), |run| runs::import_counts(&preview.report, run))}
        <div class="card stack">
            {choices::kind(&form, options)}
            {run.map(|run| runs::name_fields(&form, &run.name, options.granularity))}
            {choices::layer(&form, options, layers)}
            {choices::reading(&form, options, &preview.files)}
            {files(&preview.files, preview.report.passed_over.len())}
            {choices::others(&form, options)}
        </div>
        {by_layer(preview, options, layers)}
        {mapping::columns(&form, options, &preview.files)}
        {mapping::labels(&form, layers, &preview.labels, unknown).map(|labels| section("Labels", labels))}
        {people}
        {findings::by_kind(&FindingGroup::of(&preview.report.findings), upload.job.id)}
        {samples(layer, layers, &preview.samples)}
    };
    let controls = view! {
        // Enter in a field presses the first button, which must not import.
        <button name="do" value="preview" hidden></button>
        {heading(&upload.job.title, "A preview. Nothing has entered the project yet.", Some(actions(preview)))}
        {notices(upload, layers)}
        {run.map(runs::import_notices)}
        {outcome}
    };
    Page::of_layer(layer, Tab::Import, "Preview", form.post("import", controls))
}

fn actions(preview: &ImportPreview) -> Html {
    let report = &preview.report;
    let lost = [(report.set_aside, "row"), (report.skipped, "document")];
    let lost: Vec<String> =
        lost.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| amount(count, noun)).collect();
    let least = if preview.is_partial { "at least " } else { "" };
    let (action, label) = match lost.is_empty() {
        true => ("import", "Import".to_owned()),
        false => ("skip", format!("Import and set aside {least}{}", lost.join(" and "))),
    };
    view! {
        <div class="row">
            {submit("without-script", "preview", "Preview again")}
            {submit("", "remove", "Discard")}
            {can_import(preview).then(|| submit(if unlabelled(preview) > 0 { "" } else { "primary" }, action, &label))}
        </div>
    }
    .rendered()
}

/// The start of a run may match nothing until the rest has been read.
fn can_import(ImportPreview { is_blocked, is_partial, report, .. }: &ImportPreview) -> bool {
    !is_blocked && (report.documents > 0 || *is_partial && report.run.is_some())
}

/// Mentions that would be set aside only because no label has been chosen for them.
fn unlabelled(preview: &ImportPreview) -> u64 {
    let open = preview.labels.iter().find(|label| label.name.is_empty() && label.read_as.is_none());
    open.map_or(0, |label| label.mentions)
}

fn notices(
    UploadPreview { preview, ignored_mentions, ignored_annotators, .. }: &UploadPreview,
    layers: &[Layer],
) -> Html {
    let offer = |kind: ImportAs, label: &'static str| view! { <button class="button" name="instead" value=kind.name()>{label}</button> };
    let ignored = (*ignored_mentions > 0 || ignored_annotators.len() > 1).then(|| {
        let (held, offers) = match ignored_annotators.len() {
            0 | 1 => (
                format!(
                    "annotations ({})",
                    amount(*ignored_mentions, if only_mentions(layers) { "mention" } else { "span" })
                ),
                vec![
                    offer(ImportAs::Gold, "Take them as gold"),
                    offer(ImportAs::Suggestions, "Take them as suggestions"),
                    offer(ImportAs::Run, "Take them as a run"),
                ],
            ),
            people => (
                format!("the versions of {people} people"),
                vec![offer(ImportAs::Versions, "Take them as versions")],
            ),
        };
        view! {
            <div class="notice warning row">
                <p>{format!("The files hold {held}, which an import as texts leaves out.")}</p>
                {offers}
            </div>
        }
    });
    let blocked = (!can_import(preview)).then(|| {
        view! { <p class="notice error" role="alert">"The files cannot be imported like this. The findings below say why."</p> }
    });
    let partial = preview.is_partial.then(|| {
        let read = percent(preview.report.bytes_read, preview.report.bytes_total).replace("100%", "part");
        let read = if read == "0%" { "part".into() } else { read };
        view! { <p class="notice">{format!("These figures are for the first {read} of the files. The import checks the rest.")}</p> }
    });
    let unlabelled = (unlabelled(preview) > 0).then(|| {
        let count = amount(unlabelled(preview), "mention");
        view! { <p class="notice warning">"The files give no label for "{count}". Choose one under Labels, or they are set aside."</p> }
    });
    (blocked, ignored, unlabelled, partial).rendered()
}

fn only_mentions(layers: &[Layer]) -> bool {
    layers.iter().all(|layer| layer.schema.kind == LayerKind::Entities)
}

fn by_layer(preview: &ImportPreview, options: &ImportOptions, layers: &[Layer]) -> Option<Html> {
    let is_gold = matches!(options.kind, ImportAs::Gold | ImportAs::Tests);
    let rows = preview.layers.iter().map(|PreviewLayer { name, spans, arcs, chains, units, gold_units }| {
        let noun = match layers.iter().find(|layer| layer.name == *name).map(|layer| layer.schema.kind) {
            Some(LayerKind::Morphology | LayerKind::Dependencies) => "word",
            Some(LayerKind::Senses) => "word sense",
            Some(LayerKind::ZeroAnaphora | LayerKind::Roles) => "span",
            _ => "mention",
        };
        let further = [(*arcs, "arc"), (*chains, "chain")].into_iter().filter(|(count, _)| *count > 0);
        let held: Vec<String> =
            [(*spans, noun)].into_iter().chain(further).map(|(count, noun)| amount(count, noun)).collect();
        let units =
            if is_gold { format!("{} of {}", number(*gold_units), number(*units)) } else { number(*units) };
        [words(name), held.join(", ").rendered(), units.rendered()]
    });
    let headings = [
        Column::Text("Layer"),
        Column::Wide("In the files"),
        Column::Number(if is_gold { "Gold units" } else { "Units" }),
    ];
    (!preview.layers.is_empty() && (layers.len() > 1 || !only_mentions(layers)))
        .then(|| section("Layers", table("Layers", headings, rows)))
}

fn counts(preview: &ImportPreview, options: &ImportOptions, layers: &[Layer]) -> Html {
    let report = &preview.report;
    let named = |count, one, many| (count, if count == 1 { one } else { many }, None);
    let mut counts =
        vec![named(report.documents, "document", "documents"), named(report.units, "unit", "units")];
    if options.kind != ImportAs::Text && only_mentions(layers) {
        counts.push(named(preview.mentions, "mention", "mentions"));
        counts.push((report.placed + report.moved, "offsets put right", None));
    }
    counts.push((report.set_aside + report.skipped, "to set aside", None));
    tiles(counts)
}

fn files(files: &[FileOutline], passed_over: usize) -> Option<Html> {
    let rows = files.iter().map(|file| {
        [words(&file.name), file.format.map_or("Passed over", |format| format.title()).rendered()]
    });
    let summary = match passed_over {
        0 => "The format of each file".to_owned(),
        count => format!("The format of each file; {count} of no known format passed over"),
    };
    let list = table("Formats", [Column::Wide("File"), Column::Text("Format")], rows);
    let rest = (files.len() >= 50).then(|| note(&format!("The first {} are listed.", files.len())));
    (files.len() > 1).then(|| tucked_away(&summary, false, (list, rest)))
}
