//! Writing the guideline, with a preview.

use std::collections::BTreeMap;

use goldlens_model::{Guideline, LabelId};
use goldlens_workbench::{GuidelineEdit, GuidelineSource, Layer, Result};

use super::{label_help, prose};
use crate::blocks::{button_link, heading, note, row, tucked_away};
use crate::form::{Input, hidden, submit};
use crate::frame::Tab;
use crate::view::*;
use crate::{Feedback, Fields, Page, address};

const FORM: &str = "guideline";
const MARKDOWN: &str =
    "Markdown: # heading, **bold**, - list, | table |, [text](address). HTML shows as typed.";

/// The form's fields, filled with this text. Help goes by label id, so that a rename meanwhile loses nothing.
pub fn fields(layer: &Layer, source: &GuidelineSource, summary: &str) -> Fields {
    let choices = layer.choices();
    let help = choices
        .usable_labels()
        .filter_map(|label| Some((format!("help-{}", label.id), source.help.get(&label.name)?.clone())));
    let version = source.version.to_string();
    let own = [("form", FORM), ("base", &version), ("summary", summary), ("text", &source.text)];
    Fields(own.map(|(name, value)| (name.to_owned(), value.to_owned())).into_iter().chain(help).collect())
}

pub fn typed(layer: &Layer, fields: &Fields) -> Result<GuidelineEdit> {
    let choices = layer.choices();
    let boxes = fields.0.iter().filter_map(|(name, text)| {
        let id: LabelId = name.strip_prefix("help-")?.parse().ok()?;
        Some((choices.label(id)?, id, text.trim_end()))
    });
    // A label that was merged meanwhile adds its help to that of the one which took its place.
    let mut boxes: Vec<_> = boxes.collect();
    boxes.sort_by_key(|(label, id, _)| (label.id != *id, *id));
    let mut help: BTreeMap<String, String> = BTreeMap::new();
    for (label, _, text) in boxes {
        help.entry(label.name.clone())
            .and_modify(|own| *own = format!("{own}\n\n{text}"))
            .or_insert(text.into());
    }
    Ok(GuidelineEdit {
        base: Some(fields.number("base")?),
        summary: fields.get("summary").into(),
        text: Some(fields.get("text").into()),
        help,
    })
}

/// `preview` is why there is none, where there is none.
pub fn page(layer: &Layer, fields: &Fields, preview: Result<Guideline>, feedback: &Feedback) -> Page {
    let form = feedback.form(FORM).filled_with(Some(fields));
    let choices = layer.choices();
    let help = choices.usable_labels().map(|label| {
        let (name, title) = (format!("help-{}", label.id), format!("Help for {}", label.name));
        let input = Input { hide_label: true, ..Input::optional(&name, &title, "") };
        tucked_away(&title, fields.has(&name), form.textarea(input, 4))
    });
    let rivals = fields.0.iter().any(|(_, text)| text.contains("<<<<<<< ")).then(|| {
        let advice = "Both wordings are kept below, between lines that start with <<<<<<<, ======= and >>>>>>>. \
                      Keep what should stand, and delete those three lines.";
        view! { <p class="notice warning">{advice}</p> }
    });
    let hint = "One line for the team, who are each shown the change once.";
    let controls = view! {
        {rivals}
        {hidden("base", fields.get("base"))}
        <div class="stack">
            {form.textarea(Input::optional("text", "Rules", MARKDOWN), 18)}
            <div>{help.collect_view()}</div>
            {form.input(Input::optional("summary", "What changed", hint))}
            {row((
                submit("primary", "publish", "Publish"),
                submit("without-script", "preview", "Preview"),
                button_link("quiet", address::within(layer, "guideline"), "Cancel"),
            ))}
        </div>
        <section>
            <h2>"Preview"</h2>
            <div class="card" data-preview>{draw_preview(layer, preview)}</div>
        </section>
    };
    let body = (heading("Edit the guideline", "", None), form.post("guideline-editor", controls));
    Page::of_layer(layer, Tab::Guideline, "Edit the guideline", body.rendered())
}

fn draw_preview(layer: &Layer, preview: Result<Guideline>) -> Html {
    let guideline = match preview {
        Ok(guideline) => guideline,
        Err(refusal) => return note(&refusal.to_string()),
    };
    let labels = guideline.labels.iter().filter(|label| !label.html.is_empty());
    let labels: Vec<_> = labels.map(|label| view! { <li>{label_help(layer, label)}</li> }).collect();
    if guideline.html.is_empty() && labels.is_empty() {
        return note("What you write appears here.");
    }
    (prose(&guideline.html), (!labels.is_empty()).then(|| view! { <ul class="label-guides">{labels}</ul> }))
        .rendered()
}
