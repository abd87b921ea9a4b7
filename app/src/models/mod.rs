//! A layer's model: whether it suggests, how good it is, and what annotators make of suggestions.

mod scores;
mod uptake;

use goldlens_workbench::{
    DoubtStanding, Error, Layer, ModelSettingsChange, ModelStanding, Result, SuggestionUptake,
};

use crate::blocks::{badge, button_link, heading, note, notices, row, section};
use crate::form::{Input, submit};
use crate::frame::Tab;
use crate::view::*;
use crate::{Feedback, Fields, Page, address, doubts};

pub struct ModelPage {
    pub standing: ModelStanding,
    pub uptake: Vec<SuggestionUptake>,
    pub doubts: DoubtStanding,
}

pub fn typed_model_settings(fields: &Fields) -> Result<ModelSettingsChange> {
    let threshold = fields.get("threshold").trim().replace(',', ".").parse();
    let threshold =
        threshold.map_err(|_| Error::invalid("The threshold is a number from 0 to 1, such as 0.7."))?;
    Ok(ModelSettingsChange { enabled: Some(fields.has("enabled")), threshold: Some(threshold) })
}

pub fn page(layer: &Layer, ModelPage { standing, uptake, doubts }: &ModelPage, feedback: &Feedback) -> Page {
    let lead = "It learns from this layer's gold, and suggests to annotators once it is good enough to save them time.";
    let live = (standing.is_due || standing.training.is_some()).then_some("");
    let body = view! {
        {heading("Model", lead, None)}
        <div id="model" data-live=live>{state(layer, standing, feedback)}{scores::parts(standing)}</div>
        {section("What annotators do with suggestions", uptake::part(layer, standing.item, uptake))}
        {doubts::model_section(layer, doubts)}
        {layer.roles.manager.then(|| section("Settings", settings(standing, feedback)))}
    };
    Page::of_layer(layer, Tab::Model, "Model", body.rendered())
}

fn state(layer: &Layer, standing: &ModelStanding, feedback: &Feedback) -> Html {
    let sign = match standing {
        ModelStanding { is_suggesting: true, .. } => badge("gold", "Suggesting"),
        _ if standing.settings.enabled => badge("fresh", "Not suggesting yet"),
        _ => badge("fresh", "Off"),
    };
    let is_busy = standing.is_due || standing.training.is_some();
    let progress = is_busy.then(|| {
        let done = standing.training.map(|done| format!("{:.0}", done * 100.0));
        let words = done.as_ref().map_or("A training is about to start.".into(), |done| format!("Training: {done}%"));
        view! { <p><strong>{words}</strong></p><progress aria-label="Training" value=done max="100"></progress> }
    });
    let actions = layer.roles.manager.then(|| {
        let can_train = standing.settings.enabled && standing.training.is_none();
        let file = format!("/api/v1{}", address::within(layer, "model/file"));
        let download = standing.model.as_ref().map(|_| button_link("quiet", file, "Download the model"));
        row((can_train.then(|| submit("", "train", "Train now")), download))
    });
    let controls = view! {
        <p>{sign}" "{standing.summary.clone()}</p>
        {notices(standing.failure.as_slice())}
        {progress}
        {actions}
    };
    feedback.form("train").post("card stack job-progress", controls)
}

fn settings(standing: &ModelStanding, feedback: &Feedback) -> Html {
    let form = feedback.form("settings");
    let enabled =
        ("on", "Learn from the gold, and suggest", "Suggestions from a file or a run go before the model's.");
    let threshold = Input {
        hint: &format!(
            "From 0 to 1. A model suggests if its held-out score ({}) is at least this.",
            standing.measure
        ),
        value: &standing.settings.threshold.to_string(),
        ..Input::new("threshold", "Threshold")
    };
    let controls = view! {
        {form.checkbox("enabled", enabled, standing.settings.enabled)}
        {form.input(threshold)}
        {row((submit("primary", "settings", "Save settings"), note("Tasks in hand keep their suggestions.")))}
    };
    form.post("card stack linker-settings", controls)
}
