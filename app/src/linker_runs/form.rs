//! The choices for a run of the linker.

use goldlens_workbench::{Error, LinkerOrder, Result, RunState};

use super::LinkerPage;
use crate::blocks::{columns, note, row, tucked_away};
use crate::form::{Input, group, submit};
use crate::view::*;
use crate::{Feedback, Fields};

pub fn chosen_order(fields: &Fields) -> Result<LinkerOrder> {
    if fields.get("do") == "suggest" {
        return Ok(LinkerOrder::suggesting());
    }
    let given = |name| Some(fields.get(name).trim().to_owned()).filter(|value| !value.is_empty());
    // A threshold that is no number is refused like any that is out of range.
    let nil_threshold =
        given("nil_threshold").map(|typed| typed.replace(',', ".").parse().unwrap_or(f64::NAN));
    let order = LinkerOrder {
        run: given("run"),
        mentions: fields.get("mentions").parse().map_err(Error::invalid)?,
        set: fields.get("documents").strip_prefix("set:").map(String::from),
        all: fields.get("documents") == "all",
        language: given("language"),
        nil_threshold,
        ..LinkerOrder::default()
    };
    Ok(order.with_only(&fields.all("part").collect::<Vec<_>>()))
}

pub(super) fn run_form(
    LinkerPage { defaults, all_runs, sets, .. }: &LinkerPage,
    feedback: &Feedback,
) -> Html {
    let form = feedback.form("link");
    let option = |value: &str, name: &str| (value.to_owned(), name.to_owned());
    let mut mentions = vec![
        option("gold:min", "The gold's, under MIN"),
        option("gold:max", "The gold's, under MAX"),
        option("gold:omax", "The gold's, under OMAX"),
        option("find", "Found by the linker"),
    ];
    mentions.extend(defaults.has_suggestions.then(|| option("suggestions", "The imported suggestions")));
    let ready = all_runs.iter().filter(|run| run.state == RunState::Ready);
    mentions.extend(ready.map(|run| (format!("run:{}", run.name), format!("Those of the run {}", run.name))));
    let mut documents = vec![option("gold", "Those with gold"), option("all", "All")];
    documents.extend(sets.iter().map(|set| (format!("set:{set}"), format!("The set {set}"))));
    let what = columns((
        form.select(Input::new("mentions", "Mentions"), mentions),
        form.select(Input::new("documents", "Documents"), documents),
        form.input(Input::optional(
            "run",
            "Run's name",
            "Left empty, it is named after your choices. It replaces a run of that name.",
        )),
    ));

    let parts = defaults
        .parts
        .iter()
        .map(|(name, meaning, is_on)| form.checkbox("part", (name, name, meaning), *is_on));
    let threshold = defaults.nil_threshold.to_string();
    let hint = "From 0 to 1. A mention whose best candidate is less likely is NIL.";
    let numbers = columns((
        form.input(Input { value: &threshold, ..Input::optional("nil_threshold", "NIL threshold", hint) }),
        form.input(Input::optional("language", "Language", "For documents that name none.")),
    ));
    let parts = group("Parts that are on", vec![columns(parts.collect::<Vec<_>>())]);
    let settings = view! { <div class="stack">{parts}{numbers}</div> };
    let controls = (
        what,
        tucked_away("Parts and settings for this run", form.typed().is_some(), settings),
        row((submit("", "link", "Run the linker"), note("No document is linked with its own gold."))),
    );
    form.post("card stack", controls)
}
