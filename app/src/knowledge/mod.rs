//! A project's knowledge bases, and the frame of the Links tab.

mod bases;
mod model;
mod settings;
mod trial;

use goldlens_linker::Settings;
use goldlens_model::LinkOffers;
use goldlens_workbench::{Job, Layer, LocalKnowledgeBase, RemoteBaseUse};

pub(crate) use self::bases::build_report;
pub use self::model::page as model_page;
pub use self::settings::typed_settings;
use crate::blocks::{heading, section, switch};
use crate::frame::Tab;
use crate::view::*;
use crate::{Feedback, Fields, Page, address};

const PAGES: [(&str, &str); 4] = [
    ("links", "Knowledge bases"),
    ("links/linker", "Linker"),
    ("links/audit", "Audit"),
    ("links/nil", "NIL clusters"),
];

/// A page of the Links tab, at `path` below the layer's address. `body` brings its own heading.
pub(crate) fn links_page(layer: &Layer, path: &str, title: &str, body: Html) -> Page {
    let views = PAGES.map(|(rest, name)| (address::within(layer, rest), name.to_owned(), rest == path));
    let pages = view! { <div class="links-pages">{switch("Links", views.into())}</div> };
    Page::of_layer(layer, Tab::Links, title, (pages, body).rendered())
}

pub struct KnowledgeView<'a> {
    pub bases: &'a [LocalKnowledgeBase],
    pub remote: &'a [RemoteBaseUse],
    /// The visitor's own builds that are under way, or did not succeed.
    pub jobs: &'a [Job],
    /// Whether the visitor manages all of the project's layers.
    pub can_change: bool,
    pub is_admin: bool,
    pub has_model: bool,
    pub settings: &'a Settings,
    pub query: &'a Fields,
    /// What came of the query's name, or why nothing did.
    pub trial: Option<Result<LinkOffers, String>>,
}

pub fn page(layer: &Layer, shown: KnowledgeView, feedback: &Feedback) -> Page {
    let lead =
        "Where the link picker and the linker look for entities. The layer’s own gold is always a source.";
    let body = (
        heading("Knowledge bases", lead, None),
        bases::in_use(layer, &shown, feedback),
        crate::jobs::recent(layer, "Your builds", shown.jobs),
        shown.can_change.then(|| section("Add a knowledge base", bases::upload(feedback))),
        trial::part(layer, &shown),
        crate::remote_bases::project_section(layer, shown.remote),
        section("Linker settings", settings::part(layer, &shown, feedback)),
    );
    links_page(layer, "links", "Knowledge bases", body.rendered())
}
