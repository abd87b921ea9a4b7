//! The manager's own lenses, and their editor with its live preview.

use goldlens_lenses::{Lens, LinkForm};
use goldlens_model::Label;
use goldlens_workbench::{CustomLens, CustomLensPreview, CustomLensRule, Layer, Result};

use super::{delete_form, side_by_side};
use crate::blocks::{Column, badge, button_link, heading, link, note, row, section, table, words};
use crate::form::{Form, Input, group, hidden, submit};
use crate::frame::Tab;
use crate::marked::Marker;
use crate::view::*;
use crate::wording::{amount, number};
use crate::{Feedback, Fields, Page, address};

pub struct LensPage<'a> {
    pub all: Vec<CustomLens>,
    /// Without one, the form makes a new lens.
    pub edited: Option<CustomLens>,
    pub preview: Result<CustomLensPreview>,
    pub typed: Option<&'a Fields>,
}

pub fn address_of(layer: &Layer, name: &str) -> String {
    address::within(layer, &format!("custom-lenses/{}", address::escaped(name)))
}

/// Retired labels are among them, since gold still carries those.
fn labels(layer: &Layer) -> impl Iterator<Item = &Label> {
    layer.schema.labels.iter().filter(|label| label.merged_into.is_none())
}

/// What the editor's form says.
pub fn rule_of(layer: &Layer, fields: &Fields) -> CustomLensRule {
    let kept: Vec<String> = fields.all("keep").map(String::from).collect();
    let renamed = labels(layer)
        .map(|label| (label.name.clone(), fields.get(&format!("as-{}", label.id)).trim().to_owned()));
    let links = fields.choice("links").unwrap_or_default();
    let has_language = matches!(links, LinkForm::Wikipedia | LinkForm::Dbpedia);
    CustomLensRule {
        base: fields.choice("base"),
        keep: labels(layer).any(|label| !kept.contains(&label.name)).then_some(kept),
        map: renamed.filter(|(_, to)| !to.is_empty()).collect(),
        drop_unlinked: fields.has("drop_unlinked"),
        drop_nil: fields.has("drop_nil"),
        links,
        link_language: has_language.then(|| fields.get("link_language").into()),
    }
}

pub fn page(layer: &Layer, shown: &LensPage, feedback: &Feedback) -> Page {
    let lead = "Filter or map the gold for an export. Every release holds these lenses too.";
    let new =
        shown.edited.as_ref().map(|_| button_link("", address::within(layer, "custom-lenses"), "New lens"));
    let mut parts = vec![heading("Your own lenses", lead, new)];
    if !shown.all.is_empty() {
        let rows = shown.all.iter().map(|lens| {
            let delete = delete_form(feedback, &lens.name, "Releases keep their own copies.");
            [link(address_of(layer, &lens.name), &lens.name), words(&lens.summary), delete]
        });
        parts.push(table(
            "Lenses",
            [Column::Text("Lens"), Column::Wide("What it does"), Column::Actions],
            rows,
        ));
    }
    let title = shown.edited.as_ref().map_or("New lens".into(), |lens| format!("Edit {}", lens.name));
    parts.push(section(&title, editor(layer, shown, feedback)));
    parts.extend(shown.edited.as_ref().map(|lens| section("Table of links", upload(layer, lens))));
    Page::of_layer(layer, Tab::Corpus, "Your own lenses", parts.rendered())
}

fn editor(layer: &Layer, shown: &LensPage, feedback: &Feedback) -> Html {
    let form = feedback.form("lens").filled_with(shown.typed);
    let rule = shown.edited.as_ref().map(|lens| lens.rule.clone()).unwrap_or_default();
    let name = match &shown.edited {
        Some(lens) => hidden("name", &lens.name),
        None => form.input(Input { placeholder: Some("coarse"), ..Input::new("name", "Name") }),
    };
    let bases = Lens::ALL.map(|lens| (lens.name().to_owned(), lens.name().to_uppercase()));
    let bases = [(String::new(), "The gold as it was decided".to_owned())].into_iter().chain(bases).collect();
    let mut links = vec![
        ("as_given", "As they were given", ""),
        ("wikipedia", "As Wikipedia addresses", ""),
        ("dbpedia", "As DBpedia URIs", ""),
        ("wikidata", "As Wikidata URIs", ""),
    ];
    if shown.edited.as_ref().is_some_and(|lens| lens.pairs > 0) {
        links.push(("table", "Through the table", ""));
    }
    let chosen = match rule.links {
        LinkForm::AsGiven => "as_given",
        LinkForm::Wikipedia => "wikipedia",
        LinkForm::Dbpedia => "dbpedia",
        LinkForm::Wikidata => "wikidata",
        LinkForm::Table => "table",
    };
    let drops = vec![
        form.checkbox("drop_unlinked", ("yes", "Mentions without a link", ""), rule.drop_unlinked),
        form.checkbox("drop_nil", ("yes", "NIL mentions", ""), rule.drop_nil),
    ];
    let mut controls = vec![
        name,
        form.select(
            Input { value: rule.base.map_or("", Lens::name), ..Input::new("base", "Start from") },
            bases,
        ),
        group(
            "Labels to keep, and their new names",
            labels(layer).map(|label| label_row(&form, label, &rule)).collect(),
        ),
        group("Leave out", drops),
        form.radios("links", "Links", chosen, &links),
        form.input(Input {
            value: rule.link_language.as_deref().unwrap_or_default(),
            placeholder: Some("de"),
            ..Input::optional(
                "link_language",
                "Language of Wikipedia or DBpedia",
                "The project’s knowledge bases give each link’s counterpart.",
            )
        }),
    ];
    controls
        .extend(shown.edited.is_none().then(|| note("Once it is saved, you can give it a table of links.")));
    controls.push(row((
        submit("primary", "save", "Save the lens"),
        submit("without-script", "preview", "Preview"),
    )));
    let preview = match &shown.preview {
        Ok(preview) => draw_preview(layer, preview),
        Err(error) => note(&error.to_string()),
    };
    let panes = view! {
        <div class="card stack">{controls}</div>
        <div class="card stack" data-preview>{preview}</div>
    };
    form.post("lens-editor", panes)
}

fn label_row(form: &Form, label: &Label, rule: &CustomLensRule) -> Html {
    let is_kept = rule.keep.as_ref().is_none_or(|names| names.contains(&label.name));
    let (field, title) = (format!("as-{}", label.id), format!("New name for {}", label.name));
    let value = rule.map.get(&label.name).map_or("", String::as_str);
    let input = form.input(Input {
        value,
        hide_label: true,
        placeholder: Some("Unchanged"),
        ..Input::optional(&field, &title, "")
    });
    let keep = form.checkbox("keep", (&label.name, &label.name, ""), is_kept);
    view! { <div class="lens-label">{keep}{input}</div> }.rendered()
}

fn draw_preview(layer: &Layer, preview: &CustomLensPreview) -> Html {
    if preview.documents == 0 {
        return note("A preview appears here once there is gold.");
    }
    let (kept, documents) =
        (number(preview.labels.values().sum()), amount(preview.documents, "gold document"));
    let lead = format!("Keeps {kept} of {} in the first {documents}.", amount(preview.mentions, "mention"));
    let counts = preview
        .labels
        .iter()
        .map(|(label, count)| badge(&layer.schema.hue(label), &format!("{label} {}", number(*count))));
    let mut parts =
        vec![view! { <p><strong>{lead}</strong></p> }.rendered(), row(counts.collect::<Vec<_>>())];
    if preview.unmapped_links > 0 {
        parts.push(note(&format!(
            "No counterpart for {}, left as given.",
            amount(preview.unmapped_links, "link")
        )));
    }
    let marker = Marker { schema: &layer.schema, shows_links: true };
    parts.extend(preview.examples.iter().map(|example| {
        let sides = [("Before", &example.before), ("After", &example.after)];
        side_by_side(sides.map(|(name, spans)| (name.to_owned(), marker.draw(&example.text, spans))))
    }));
    parts.rendered()
}

fn upload(layer: &Layer, lens: &CustomLens) -> Html {
    let advice = "In each row a link, in any spelling, and the link that takes its place. Links that the table lacks stay as they are.";
    let held = (lens.pairs > 0)
        .then(|| note(&format!("It holds {}. A new file replaces them.", amount(lens.pairs, "pair"))));
    let action = format!("{}/table", address_of(layer, &lens.name));
    view! {
        <form class="card stack" method="post" enctype="multipart/form-data" action=action>
            {note(advice)}
            {held}
            <div class="field">
                <label for="link-table">"CSV or TSV file"</label>
                <input id="link-table" type="file" name="file" required />
            </div>
            {row(view! { <button class="button">"Upload the table"</button> })}
        </form>
    }
    .rendered()
}
