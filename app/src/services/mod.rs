//! Outside systems: the administrator's pages, and a manager's calls.

mod calls;
mod settings;
mod trial;

use goldlens_workbench::{Service, ServiceTrial};

pub use self::calls::{call_form, call_page, chosen_call, run_controls};
pub(crate) use self::calls::{call_report, failed_documents, go_on};
pub use self::settings::typed_settings;
pub(crate) use self::settings::{credential_fields, typed_credentials};
pub(crate) use self::trial::trial_outcome;
use crate::blocks::{Column, badge, button_link, empty, heading, link, row, section, table};
use crate::view::*;
use crate::{Feedback, Fields, Page, address};

pub fn address(name: &str) -> String {
    format!("/services/{}", address::escaped(name))
}

pub fn list_page(services: &[Service], feedback: &Feedback) -> Page {
    let rows = services.iter().map(|Service { settings, has_credentials, .. }| {
        let languages = Some(settings.all_languages().join(", ")).filter(|listed| !listed.is_empty());
        [
            link(address(&settings.name), &settings.name),
            settings.protocol.title().rendered(),
            row((
                view! { <code>{settings.url.clone()}</code> },
                has_credentials.then(|| badge("", "credentials")),
            )),
            languages.unwrap_or("any".into()).rendered(),
        ]
    });
    let columns =
        [Column::Text("Name"), Column::Text("Protocol"), Column::Wide("Address"), Column::Text("Languages")];
    let list = match services {
        [] => empty("No service is registered", "Until one is, no document leaves this machine.", None),
        _ => table("Services", columns, rows),
    };
    let others = (
        button_link("", crate::remote_bases::HOME.into(), "Remote bases"),
        button_link("", "/knowledge".into(), "Embedding model"),
        button_link("", crate::webhooks::HOME.into(), "Webhooks"),
    );
    let lead = "Systems that Goldlens can call, and transformers that it runs itself, for scores and suggestions. Any manager can have their layer's texts sent to any of these.";
    let body = (
        heading("Services", lead, Some(row(others))),
        list,
        section("Register a service", settings::form(None, feedback)),
    );
    Page::wide("Services", body.rendered())
}

/// `tried` is what was typed, and what came of it.
pub fn page(service: &Service, tried: Option<(&Fields, &ServiceTrial)>, feedback: &Feedback) -> Page {
    let name = &service.settings.name;
    let back = button_link("", "/services".into(), "All services");
    let body = (
        heading(name, service.settings.protocol.title(), Some(back)),
        section("Try it", trial::form(service, tried, feedback)),
        section("Settings", settings::form(Some(service), feedback)),
    );
    Page::wide(&format!("{name} · Services"), body.rendered())
}
