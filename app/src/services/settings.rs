//! The form of a service's settings.

use std::collections::BTreeMap;

use goldlens_workbench::{Error, Result, Service, ServiceCredentials, ServiceProtocol, ServiceSettings};

use crate::blocks::{columns, row, tucked_away};
use crate::form::{Form, Input, submit};
use crate::view::*;
use crate::{Feedback, Fields};

pub fn typed_settings(fields: &Fields) -> Result<ServiceSettings> {
    let protocol = fields.choice("protocol").ok_or_else(|| Error::invalid("Choose a protocol."))?;
    Ok(ServiceSettings {
        languages: fields.list("languages"),
        language_urls: pairs("addresses by language", fields.get("language_urls"))?,
        parameters: pairs("parameters", fields.get("parameters"))?,
        timeout_seconds: fields.number("time-out")?,
        calls_at_once: fields.number("calls")?,
        credentials: typed_credentials(fields)?,
        remove_credentials: fields.get("credentials") == "none",
        ..ServiceSettings::new(fields.get("name"), protocol, fields.get("url"))
    })
}

pub(crate) fn typed_credentials(fields: &Fields) -> Result<Option<ServiceCredentials>> {
    let (holder, secret) = (fields.get("holder").trim().to_owned(), fields.get("secret").to_owned());
    Ok(match fields.get("credentials") {
        "basic" => Some(ServiceCredentials { user: Some(holder), header: None, secret }),
        "header" => Some(ServiceCredentials { user: None, header: Some(holder), secret }),
        "bearer" => Some(ServiceCredentials { user: None, header: None, secret }),
        _ if !secret.is_empty() => {
            return Err(Error::invalid("Choose how the password, token or key is sent."));
        }
        _ => None,
    })
}

fn pairs(what: &str, lines: &str) -> Result<BTreeMap<String, String>> {
    let mut pairs = BTreeMap::new();
    for (number, line) in (1..).zip(lines.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let refusal = |fault| Error::invalid(format!("Line {number} of the {what} {fault}."));
        let (name, value) = line.split_once('=').ok_or_else(|| refusal("has no = sign"))?;
        if pairs.insert(name.trim().to_owned(), value.trim().to_owned()).is_some() {
            return Err(refusal("repeats a name"));
        }
    }
    Ok(pairs)
}

fn lines(pairs: &BTreeMap<String, String>) -> String {
    pairs.iter().map(|(name, value)| format!("{name}={value}\n")).collect()
}

pub fn form(service: Option<&Service>, feedback: &Feedback) -> Html {
    let (form, blank) = (feedback.form("settings"), ServiceSettings::new("", ServiceProtocol::Nif, ""));
    let settings = service.map_or(&blank, |service| &service.settings);
    let protocols = ServiceProtocol::ALL.map(|protocol| (protocol.name().into(), protocol.title().into()));
    let what = columns((
        form.input(Input {
            value: &settings.name,
            hint: "Letters, digits and . _ -",
            ..Input::new("name", "Name")
        }),
        form.select(
            Input { value: settings.protocol.name(), ..Input::new("protocol", "Protocol") },
            protocols.into(),
        ),
    ));
    let hint = "Such as http://127.0.0.1:2222/rest/annotate. {language} in it stands for each of the languages below. For a transformer, its Hugging Face name, such as dslim/bert-base-NER, or its folder on the server.";
    let url = form.input(Input { value: &settings.url, hint, ..Input::new("url", "Address") });
    let hint =
        "One a line, such as confidence=0.5 for Spotlight, or MISC=WORK to rename a transformer's label.";
    let parameters =
        Input { value: &lines(&settings.parameters), ..Input::optional("parameters", "Parameters", hint) };
    let number = |name, label, hint, value: u32| {
        form.input(Input { value: &value.to_string(), hint, kind: Some("number"), ..Input::new(name, label) })
    };
    let limits = columns((
        number("time-out", "Time-out in seconds", "For one call, up to 600.", settings.timeout_seconds),
        number(
            "calls",
            "Calls at once",
            "Up to 16. Keep it low for someone else's server.",
            settings.calls_at_once,
        ),
    ));
    let buttons = match service {
        None => submit("primary", "add", "Register"),
        Some(_) => {
            let warning = format!("Remove {}? Its calls stop, and its runs stay.", settings.name);
            let remove = view! {
                <button class="button quiet danger" name="do" value="remove" formnovalidate data-confirm=warning>"Remove"</button>
            };
            row((submit("primary", "save", "Save"), remove))
        }
    };
    let has_credentials = service.is_some_and(|service| service.has_credentials);
    let folded = (languages(&form, settings), credential_fields(&form, has_credentials));
    form.post("card stack", (what, url, form.textarea(parameters, 2), limits, folded, buttons))
}

fn languages(form: &Form, settings: &ServiceSettings) -> Html {
    let (shared, own) = (settings.languages.join(", "), lines(&settings.language_urls));
    let is_open = form.typed().is_some() || !shared.is_empty() || !own.is_empty();
    let shared = Input {
        value: &shared,
        ..Input::optional("languages", "Languages", "Such as en, de. Empty means any.")
    };
    let hint = "One a line, such as de=http://127.0.0.1:2223/rest/annotate";
    let own = Input { value: &own, ..Input::optional("language_urls", "Addresses by language", hint) };
    tucked_away("Languages", is_open, columns((form.input(shared), form.textarea(own, 2))))
}

pub(crate) fn credential_fields(form: &Form, are_stored: bool) -> Html {
    let kinds = [
        ("keep", "Keep those that are stored"),
        ("none", "None"),
        ("basic", "User and password (HTTP Basic)"),
        ("bearer", "Bearer token"),
        ("header", "Key in a header"),
    ];
    let kinds =
        kinds.into_iter().skip(usize::from(!are_stored)).map(|(kind, name)| (kind.into(), name.into()));
    let secret = Input::password("secret", "Password, token or key", "new-password");
    let controls = columns((
        form.select(Input::new("credentials", "Kind"), kinds.collect()),
        form.input(Input::optional("holder", "User, or the header's name", "")),
        form.input(Input { optional: true, hint: "It is never shown again.", ..secret }),
    ));
    tucked_away(
        if are_stored { "Credentials (stored)" } else { "Credentials" },
        form.typed().is_some(),
        controls,
    )
}
