//! The layer's linker settings.

use goldlens_linker::{Part, Settings};
use goldlens_workbench::{Error, Layer, Result};

use super::KnowledgeView;
use crate::blocks::{note, row};
use crate::form::{Input, submit};
use crate::view::*;
use crate::{Feedback, Fields};

pub fn typed_settings(fields: &Fields) -> Result<Settings> {
    let is_off = |part: &Part| fields.all("part").all(|ticked| ticked != part.name());
    let nil_threshold = fields.get("nil_threshold").trim().replace(',', ".").parse();
    Ok(Settings {
        off: Part::ALL.iter().copied().filter(is_off).collect(),
        nil_threshold: nil_threshold
            .map_err(|_| Error::invalid("The NIL threshold is a number from 0 to 1."))?,
    })
}

pub(super) fn part(layer: &Layer, shown: &KnowledgeView, feedback: &Feedback) -> Html {
    let Settings { off, nil_threshold } = shown.settings;
    let model = match (shown.has_model, shown.is_admin) {
        (true, _) => "A sentence-embedding model is loaded. ",
        (false, true) => "No sentence-embedding model is loaded, so ranking goes without embeddings. ",
        (false, false) => "No sentence-embedding model is loaded. An administrator can set one.",
    };
    let change = shown.is_admin.then(|| view! { <a href="/knowledge">"Choose the model"</a> });
    let model = view! { <p class="muted note">{model}{change}</p> };
    if !layer.roles.manager {
        let names: Vec<String> = off.iter().map(|part| title(*part)).collect();
        let parts = if off.is_empty() {
            "All parts are on".into()
        } else {
            format!("Switched off: {}", names.join(", "))
        };
        return (note(&format!("{parts}. The NIL threshold is {nil_threshold}.")), model).rendered();
    }
    let form = feedback.form("settings");
    let ticks = Part::ALL.iter().map(|part| {
        form.checkbox("part", (part.name(), &title(*part), part.description()), !off.contains(part))
    });
    let threshold = Input {
        hint: "From 0 to 1. The linker says NIL where its first candidate scores less. The picker lists them all.",
        value: &nil_threshold.to_string(),
        ..Input::new("nil_threshold", "NIL threshold")
    };
    let controls = view! {
        <fieldset><legend>"Parts in use"</legend><div class="columns">{ticks.collect_view()}</div></fieldset>
        {model}
        {form.input(threshold)}
        {row((submit("primary", "settings", "Save settings"), submit("quiet", "defaults", "Restore the defaults")))}
    };
    form.post("card stack linker-settings", controls)
}

fn title(part: Part) -> String {
    let mut words = part.name().replace('-', " ").replace("nil", "NIL");
    if let Some(first) = words.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    words
}
