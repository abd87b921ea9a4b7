//! The form of a remote base's settings.

use goldlens_workbench::RemoteBaseKind::{Dbpedia, Reconciliation, Wikidata, Wikipedia};
use goldlens_workbench::{Error, RemoteBase, RemoteBaseKind, RemoteBaseSettings, Result};

use crate::blocks::{columns, note, row};
use crate::form::{Input, hidden, submit};
use crate::services::{credential_fields, typed_credentials};
use crate::view::*;
use crate::{Feedback, Fields};

pub fn typed_settings(fields: &Fields) -> Result<RemoteBaseSettings> {
    let kind = fields.choice("kind").ok_or_else(|| Error::invalid("Choose a kind of base."))?;
    Ok(RemoteBaseSettings {
        contact: fields.get("contact").into(),
        languages: fields.list("languages"),
        entity_type: fields.get("type").into(),
        calls_per_minute: fields.number("rate")?,
        credentials: typed_credentials(fields)?,
        remove_credentials: fields.get("credentials") == "none",
        ..RemoteBaseSettings::new(fields.get("name"), kind, fields.get("url"))
    })
}

pub fn form(kind: RemoteBaseKind, base: Option<&RemoteBase>, feedback: &Feedback) -> Html {
    let form = feedback.form("settings");
    let blank = RemoteBaseSettings {
        languages: vec!["en".into()],
        ..RemoteBaseSettings::new(
            if kind == Reconciliation { "" } else { kind.title() },
            kind,
            kind.public_address(),
        )
    };
    let settings = base.map_or(&blank, |base| &base.settings);
    let name = Input {
        value: &settings.name,
        hint: "The link picker shows it beside each candidate.",
        ..Input::new("name", "Name")
    };
    let rate = Input {
        value: &settings.calls_per_minute.to_string(),
        hint: "Keep it low for someone else's server.",
        kind: Some("number"),
        ..Input::new("rate", "Calls a minute")
    };
    let hint = match kind {
        Wikidata | Dbpedia => "The public service, or your own copy of it.",
        Wikipedia => "{language} in it stands for each of the languages below.",
        Reconciliation => "The one that you would give OpenRefine. It answers with the service's manifest.",
    };
    let url = form.input(Input { value: &settings.url, hint, ..Input::new("url", "Address") });
    let contact = Input {
        value: &settings.contact,
        hint: "The e-mail or web address of whoever runs this installation. Wikimedia requires it with every call.",
        ..Input::new("contact", "Contact")
    };
    let languages = Input {
        value: &settings.languages.join(", "),
        hint: "The editions to ask, such as en, el, es. A document's language chooses among them.",
        ..Input::new("languages", "Languages")
    };
    let entity_type = Input {
        value: &settings.entity_type,
        ..Input::optional("type", "Type", "The id of one of the service's types. Empty means any.")
    };
    let particular = match kind {
        Wikidata => form.input(contact),
        Wikipedia => columns((form.input(contact), form.input(languages))),
        Dbpedia => hidden("contact", &settings.contact),
        Reconciliation => (form.input(entity_type), hidden("contact", &settings.contact)).rendered(),
    };
    let buttons = match base {
        None => row((
            submit("primary", "add", "Enable"),
            note("Nothing is sent until you try it, or a project uses it."),
        )),
        Some(_) => {
            let warning = format!("Remove {}? Projects stop asking it, and their links stay.", settings.name);
            let remove = view! {
                <button class="button quiet danger" name="do" value="remove" formnovalidate data-confirm=warning>"Remove"</button>
            };
            row((
                submit("primary", "save", "Save"),
                remove,
                note("Saving forgets the answers that are cached."),
            ))
        }
    };
    let credentials = credential_fields(&form, base.is_some_and(|base| base.has_credentials));
    let what = columns((form.input(name), form.input(rate)));
    form.post("card stack", (hidden("kind", kind.name()), what, url, particular, credentials, buttons))
}
