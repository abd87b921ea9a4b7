//! What surrounds every page: the document, the site's header, and a layer's tabs.

use goldlens_model::LayerKind;
use goldlens_workbench::{Actor, Layer, Roles};

use crate::view::*;
use crate::{Feedback, address};

/// The addresses of the browser bundle. They change with its content, and so can be cached for good.
pub struct Assets {
    pub styles: &'static str,
    pub pages_script: &'static str,
    pub mentions_desk: DeskAssets,
    pub words_desk: DeskAssets,
    pub anaphora_desk: DeskAssets,
    pub icon: &'static str,
}

pub struct DeskAssets {
    pub script: &'static str,
    pub wasm: &'static str,
}

pub struct Page {
    title: String,
    shape: Shape,
    /// The project and layer that the header names, with the address of their home.
    place: Option<(String, String, String)>,
    tabs: Option<Html>,
    body: Html,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Wide,
    Column,
    Narrow,
    /// The body is the `main` element itself.
    Desk(LayerKind),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tab {
    Overview,
    Review,
    Search,
    Lenses,
    Agreement,
    Guideline,
    Inventory,
    Links,
    Model,
    Units,
    History,
    People,
    Import,
    Corpus,
    Scores,
    Export,
    Settings,
}

impl Page {
    pub(crate) fn wide(title: &str, body: Html) -> Page {
        Page { title: title.into(), shape: Shape::Wide, place: None, tabs: None, body }
    }

    pub(crate) fn column(title: &str, body: Html) -> Page {
        Page { shape: Shape::Column, ..Page::wide(title, body) }
    }

    pub(crate) fn narrow(title: &str, body: Html) -> Page {
        Page { shape: Shape::Narrow, ..Page::wide(title, body) }
    }

    pub(crate) fn desk(layer: &Layer, main: Html) -> Page {
        Page { shape: Shape::Desk(layer.schema.kind), ..Page::wide("Work", main).at(layer) }
    }

    pub(crate) fn of_layer(layer: &Layer, tab: Tab, title: &str, body: Html) -> Page {
        Page { tabs: Some(tabs(layer, tab)), ..Page::wide(title, body).at(layer) }
    }

    fn at(self, layer: &Layer) -> Page {
        let place = Some((layer.project.clone(), layer.name.clone(), address::home(layer)));
        Page { title: format!("{} · {}", self.title, layer.project), place, ..self }
    }

    pub fn render(self, assets: &Assets, user: Option<&Actor>, feedback: &Feedback) -> String {
        let (scripts, main) = match self.shape {
            Shape::Desk(LayerKind::Entities) => (desk_scripts(&assets.mentions_desk), self.body),
            Shape::Desk(LayerKind::Coreference | LayerKind::ZeroAnaphora) => {
                (desk_scripts(&assets.anaphora_desk), self.body)
            }
            Shape::Desk(_) => (desk_scripts(&assets.words_desk), self.body),
            shape => {
                let class = match shape {
                    Shape::Narrow => "page narrow",
                    Shape::Column => "page column",
                    _ => "page",
                };
                let main = view! { <main id="content" class=class>{feedback.notices()}{self.body}</main> };
                (
                    view! { <script type="module" src=assets.pages_script></script> }.rendered(),
                    main.rendered(),
                )
            }
        };
        let is_desk = matches!(self.shape, Shape::Desk(_));
        let document = view! {
            <html lang="en">
                <head>
                    <meta charset="utf-8" />
                    <meta name="viewport" content="width=device-width, initial-scale=1" />
                    <title>{format!("{} · Goldlens", self.title)}</title>
                    <link rel="icon" href=assets.icon />
                    <link rel="stylesheet" href=assets.styles />
                    {scripts}
                </head>
                <body>
                    <header class=if is_desk { "site-header wide" } else { "site-header" }>
                        <a class="skip-link" href=if is_desk { "#desk" } else { "#content" }>
                            "Skip to content"
                        </a>
                        {site_links(assets, self.place, user)}
                        {self.tabs}
                    </header>
                    {main}
                </body>
            </html>
        };
        // Leptos leaves these marks for hydration, which no page uses. Text cannot hold one: it is escaped.
        format!("<!DOCTYPE html>{}", document.to_html().replace("<!>", ""))
    }
}

fn desk_scripts(assets: &DeskAssets) -> Html {
    view! {
        <link rel="preload" r#as="fetch" crossorigin="anonymous" href=assets.wasm />
        <script type="module" r#async src=assets.script></script>
    }
    .rendered()
}

fn site_links(assets: &Assets, place: Option<(String, String, String)>, user: Option<&Actor>) -> Html {
    let place = place.map(|(project, layer, home)| {
        view! { <a class="place" href=home><bdi>{project}</bdi>" "<bdi class="muted">{layer}</bdi></a> }
    });
    let own = user.map(|user| {
        view! {
            {user.is_admin().then(|| view! { <a class="button quiet accounts" href="/accounts">"Accounts"</a> })}
            {user.is_admin().then(|| view! { <a class="button quiet accounts" href="/services">"Services"</a> })}
            <a class="button quiet" href="/account" title="Your account">
                <bdi>{user.name().to_owned()}</bdi>
            </a>
            <form method="post" action="/sign-out"><button class="button quiet">"Sign out"</button></form>
        }
    });
    view! {
        <nav class="site-links" aria-label="Site">
            <a class="brand" href="/">
                <img src=assets.icon alt="" width="22" height="22" />
                <span>"Goldlens"</span>
            </a>
            {place}
            <div class="own">{own}</div>
        </nav>
    }
    .rendered()
}

fn tabs(layer: &Layer, current: Tab) -> Html {
    let roles @ Roles { manager, .. } = layer.roles;
    let below = |rest| address::within(layer, rest);
    let all = [
        (Tab::Overview, "Overview", address::home(layer), true),
        (Tab::Review, "Inbox", below("review"), roles.oversees()),
        (Tab::Search, "Search", below("search"), roles.oversees()),
        (
            Tab::Lenses,
            "Lenses",
            below("lenses"),
            roles.oversees() && layer.schema.kind == goldlens_model::LayerKind::Entities,
        ),
        (Tab::Agreement, "Agreement", below("agreement"), roles.oversees()),
        (Tab::Guideline, "Guideline", below("guideline"), true),
        (Tab::Inventory, "Inventory", below("inventory"), goldlens_workbench::has_inventory(&layer.schema)),
        (Tab::Links, "Links", below("links"), roles.oversees() && layer.schema.links),
        (Tab::Units, "Units", below("units"), true),
        (Tab::History, "History", below("history"), roles.works() || current == Tab::History),
        (Tab::People, "People", below("people"), manager),
        (Tab::Import, "Import", below("import"), manager),
        (Tab::Corpus, "Corpus", below("corpus"), manager),
        (Tab::Scores, "Scores", below("scores"), roles.oversees()),
        (Tab::Model, "Model", below("model"), roles.oversees()),
        (Tab::Export, "Export", below("export"), manager),
        (Tab::Settings, "Settings", below("settings"), manager),
    ];
    let links = all.into_iter().filter(|(.., is_offered)| *is_offered).map(|(tab, name, href, _)| {
        view! { <a href=href aria-current=(tab == current).then_some("page")>{name}</a> }
    });
    view! { <nav class="tabs" aria-label="Layer">{links.collect_view()}</nav> }.rendered()
}
