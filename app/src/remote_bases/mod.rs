//! Knowledge bases on other machines: the administrator's pages, and a project's switches.

mod project;
mod settings;
mod trial;

use goldlens_workbench::{RemoteBase, RemoteBaseKind, RemoteTrial};

pub(crate) use self::project::project_section;
pub use self::settings::typed_settings;
use crate::blocks::{Column, badge, button_link, empty, heading, link, row, section, switch, table, words};
use crate::view::*;
use crate::{Feedback, Fields, Page, address};

pub const HOME: &str = "/remote-bases";

pub fn address(name: &str) -> String {
    format!("{HOME}/{}", address::escaped(name))
}

/// `kind` is that of the form for another base.
pub fn list_page(bases: &[RemoteBase], kind: RemoteBaseKind, feedback: &Feedback) -> Page {
    let rows = bases.iter().map(|RemoteBase { settings, has_credentials, projects, .. }| {
        [
            link(address(&settings.name), &settings.name),
            settings.kind.title().rendered(),
            row((
                view! { <code>{settings.url.clone()}</code> },
                has_credentials.then(|| badge("", "credentials")),
            )),
            if projects.is_empty() { "no project".rendered() } else { words(&projects.join(", ")) },
        ]
    });
    let columns =
        [Column::Text("Name"), Column::Text("Kind"), Column::Wide("Address"), Column::Text("Used by")];
    let list = match bases {
        [] => empty("No remote base is enabled", "Until one is, no name or link leaves this machine.", None),
        _ => table("Remote bases", columns, rows),
    };
    let kinds = RemoteBaseKind::ALL
        .map(|one| (format!("{HOME}?kind={}", one.name()), one.title().into(), one == kind));
    let another = (switch("Kind of base", kinds.into()), settings::form(kind, None, feedback));
    let lead = "Knowledge bases that the link picker and the linker can ask. Any manager can switch any of these on for their project.";
    let body = (
        heading("Remote bases", lead, Some(button_link("", "/services".into(), "Services"))),
        list,
        section("Enable a base", view! { <div class="stack">{another}</div> }),
    );
    Page::wide("Remote bases", body.rendered())
}

/// `tried` is what was typed, and what came of it.
pub fn page(base: &RemoteBase, tried: Option<(&Fields, &RemoteTrial)>, feedback: &Feedback) -> Page {
    let (name, kind) = (&base.settings.name, base.settings.kind);
    let uses: String = match &base.projects[..] {
        [] => "No project uses it yet. A manager switches it on under Links, Knowledge bases.".into(),
        projects => format!("It is switched on for {}.", projects.join(", ")),
    };
    let body = (
        heading(name, &uses, Some(button_link("", HOME.into(), "All remote bases"))),
        section("Try it", trial::form(&base.settings, tried, feedback)),
        section("Settings", settings::form(kind, Some(base), feedback)),
    );
    Page::wide(&format!("{name} · Remote bases"), body.rendered())
}
