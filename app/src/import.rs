//! Uploading files, and what came of it.

use goldlens_formats::Format;
use goldlens_workbench::{ImportOptions, ImportReport, Layer};
use leptos::prelude::*;

use crate::blocks::{button_link, columns, heading, note, tucked_away};
use crate::form::{Form, Input, hidden};
use crate::frame::Tab;
use crate::wording::{amount, number};
use crate::{Feedback, Fields, Page, Refusal, address};

pub fn page(layer: &Layer, report: Option<&ImportReport>, feedback: &Feedback) -> Page {
    let form = feedback.form("import");
    let kinds = [
        ("text", "Texts to annotate", "Annotations in the files are ignored."),
        ("gold", "Gold", "What the files annotate is gold at once, and the rest goes out to annotate."),
        (
            "suggestions",
            "Suggestions",
            "Annotators accept or dismiss what the files annotate. New texts are added.",
        ),
        (
            "tests",
            "Hidden test units",
            "Gold that is mixed into the work, to measure each annotator. Set the rate under Settings.",
        ),
    ];
    let unknown = feedback.refusal.as_ref().map(unknown_labels).unwrap_or_default();
    let lead = format!(
        "Texts are cut into {}s. An import happens whole or not at all, and repeating it is harmless.",
        layer.unit.name()
    );
    let body = view! {
        {heading("Import", &lead, None)}
        {report.map(|report| outcome(layer, report))}
        <form
            class="card stack import"
            method="post"
            enctype="multipart/form-data"
            data-batches=format!("/api/v1{}", address::within(layer, "batches"))
        >
            {form.notice()}
            {(!unknown.is_empty()).then(|| label_choices(layer, &form, &unknown))}
            {hidden("layer", &layer.name)}
            <div class="field">
                <label for="files">"Files"</label>
                <input id="files" type="file" name="file" multiple required aria-describedby="files-hint" />
                <small id="files-hint" class="hint">
                    "Plain text, one document a file; JSONL, CSV or TSV with a " <code>"text"</code> " field; NIF; or IOB columns."
                </small>
            </div>
            {form.radios("as", "Import as", "text", &kinds)}
            {options(&form, unknown.is_empty())}
            <div class="row">
                <button class="button primary">"Import"</button>
                <progress aria-label="Import" hidden></progress>
                <span class="muted" role="status"></span>
            </div>
        </form>
    };
    Page::of_layer(layer, Tab::Import, "Import", body.into_any())
}

fn options(form: &Form, offers_adding: bool) -> AnyView {
    let formats = Format::ALL.map(|format| (format.name().to_owned(), format.name().to_uppercase()));
    let formats = [(String::new(), "Recognised from the file".to_owned())].into_iter().chain(formats);
    let count = |name, label, hint| Input { kind: Some("number"), ..Input::optional(name, label, hint) };
    let inputs = vec![
        form.select(Input::new("from", "Format"), formats.collect()),
        form.input(Input::optional(
            "encoding",
            "Encoding",
            "UTF-8, unless you name one such as windows-1252.",
        )),
        form.input(Input::optional("language", "Language", "Such as en, for documents that name none.")),
        form.input(Input::optional("partition", "Partition", "Such as news, for documents that name none.")),
        form.input(Input::optional("batch", "Batch name", "By default, the first file's.")),
        form.input(count("priority", "Priority", "Higher goes out first. By default, 0.")),
        form.input(count("annotators", "Annotators per unit", "By default, 2.")),
        form.input(Input::optional("map_labels", "Read labels as", "Such as PERSON=PER, GPE=LOC")),
    ];
    let flags = (
        form.checkbox("pilot", ("on", "Pilot", "Every annotator gets every unit."), false),
        form.checkbox(
            "skip_bad",
            ("on", "Skip faulty documents", "List them and go on, rather than stop."),
            false,
        ),
        form.checkbox(
            "prefix_ids",
            ("on", "Put the file's name before each id", "For files that number their documents alike."),
            false,
        ),
        offers_adding.then(|| adding_choice(form)),
    );
    let is_used = form
        .typed()
        .is_some_and(|typed| typed.0.iter().any(|(name, _)| !["form", "as"].contains(&name.as_str())));
    tucked_away("Options", is_used, view! { <div class="stack">{columns(inputs)}{columns(flags)}</div> })
}

fn adding_choice(form: &Form) -> AnyView {
    form.checkbox(
        "add_labels",
        ("on", "Add unknown labels to the layer", "All that are not read as another."),
        false,
    )
}

fn label_choices(layer: &Layer, form: &Form, unknown: &[&str]) -> AnyView {
    let choice = |(position, label): (usize, &&str)| {
        let id = format!("unknown-{position}");
        let called = if label.is_empty() { "unlabelled mentions" } else { label };
        let options = layer.schema.usable_labels().map(
            |known| view! { <option value=format!("{label}={}", known.name)>{known.name.clone()}</option> },
        );
        view! {
            <div class="field">
                <label for=id.clone()>{format!("Read {called} as")}</label>
                <select id=id name="map_labels">
                    <option value="">"Itself"</option>
                    {options.collect_view()}
                </select>
            </div>
        }
    };
    let choices = columns(unknown.iter().enumerate().map(choice).collect_view());
    let advice = note("Read each as one of the layer's labels, or add them. Then import again.");
    crate::form::group(
        "The files have labels that the layer lacks",
        vec![advice, choices, adding_choice(form)],
    )
}

/// The labels that an import's faults name as unknown.
fn unknown_labels(refusal: &Refusal) -> Vec<&str> {
    let named = refusal.problems.iter().filter_map(|problem| {
        problem.split_once("the label \"")?.1.rsplit_once("\" is not one of the layer's")
    });
    let labels: std::collections::BTreeSet<&str> = named.map(|(label, _)| label).collect();
    labels.into_iter().collect()
}

/// A fault without its advice for the command line, since the page offers the same as controls.
pub fn without_flags(problem: &str) -> String {
    problem.rsplit_once("; map it to one (--").map_or(problem, |(fault, _)| fault).into()
}

fn outcome(layer: &Layer, report: &ImportReport) -> AnyView {
    let headline = match report.documents {
        0 => "No new documents.".into(),
        documents => {
            format!("Imported {}, in {}.", amount(documents, "document"), amount(report.units, "unit"))
        }
    };
    let facts = [
        (report.gold_units > 0).then(|| format!("{} became gold.", amount(report.gold_units, "unit"))),
        (report.test_units > 0)
            .then(|| format!("{} hidden from annotators.", amount(report.test_units, "test unit"))),
        (report.suggested_units > 0)
            .then(|| format!("Suggestions for {}.", amount(report.suggested_units, "unit"))),
        (report.withheld_percent > 0).then(|| {
            format!("{}% of units go out without them, to measure their effect.", report.withheld_percent)
        }),
        (report.cut_suggestions > 0).then(|| {
            format!(
                "Left out for crossing the edge of a unit: {}.",
                amount(report.cut_suggestions, "suggestion")
            )
        }),
        (report.unchanged > 0)
            .then(|| format!("Already there, and left unchanged: {}.", amount(report.unchanged, "document"))),
        (!report.added_labels.is_empty()).then(|| format!("New labels: {}.", report.added_labels.join(", "))),
    ];
    let skipped = (report.skipped > 0).then(|| {
        let problems =
            report.problems.iter().map(|problem| view! { <li dir="auto">{without_flags(problem)}</li> });
        let listed = report.problems.len() as u64;
        let rest = (report.skipped > listed).then(|| format!(" The first {} are listed.", number(listed)));
        view! {
            <div class="notice warning">
                <p>{amount(report.skipped, "document")}" left out."{rest}</p>
                <ul>{problems.collect_view()}</ul>
            </div>
        }
    });
    view! {
        <div class="notice success" role="status" tabindex="-1" autofocus>
            <p><strong>{headline}</strong>" "{facts.into_iter().flatten().collect::<Vec<_>>().join(" ")}</p>
            <div class="row">
                {button_link("", address::home(layer), "See the overview")}
                {button_link("", address::within(layer, "units?show=all"), "See the units")}
            </div>
        </div>
        {skipped}
    }
    .into_any()
}

/// The form as it was filled in, from the options that it was read into.
pub fn typed(options: &ImportOptions) -> Fields {
    let flag = |is_set: bool| is_set.then(|| "on".to_owned());
    let mappings: Vec<String> = options.map_labels.iter().map(|(from, to)| format!("{from}={to}")).collect();
    let fields = [
        ("form", Some("import".into())),
        ("as", Some(options.kind.name().into())),
        ("from", options.format.map(|format| format.name().into())),
        ("encoding", options.encoding.clone()),
        ("language", options.language.clone()),
        ("partition", options.partition.clone()),
        ("batch", options.batch.clone()),
        ("priority", (options.priority != 0).then(|| options.priority.to_string())),
        ("annotators", options.annotators.map(|count| count.to_string())),
        ("map_labels", (!mappings.is_empty()).then(|| mappings.join(", "))),
        ("pilot", flag(options.pilot)),
        ("skip_bad", flag(options.skip_bad)),
        ("prefix_ids", flag(options.prefix_ids)),
        ("add_labels", flag(options.add_labels)),
    ];
    Fields(fields.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect())
}
