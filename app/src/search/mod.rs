//! Searching the gold: the concordance, the audit, and fixes with their previews.

pub mod audit;
mod choices;
pub mod concordance;
pub mod fixes;
pub mod preview;
pub(crate) mod treatments;

use goldlens_model::{LayerKind, Schema};
use goldlens_workbench::{HitStanding, Layer, SearchQuery};

use crate::blocks::{heading, switch};
use crate::frame::Tab;
use crate::view::*;
use crate::wording::amount;
use crate::{Page, address};

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Concordance,
    Audit,
    Fixes,
}

fn frame(layer: &Layer, part: Part, title: &str, lead: &str, body: impl Rendered) -> Page {
    let parts = [
        (Part::Concordance, "search", "Concordance"),
        (Part::Audit, "search/audit", "Audit"),
        (Part::Fixes, "search/fixes", "Fixes"),
    ];
    let views = parts.map(|(own, path, name)| (address::within(layer, path), name.to_owned(), own == part));
    let body = (heading(title, lead, Some(switch("Search", views.into()))), body.rendered());
    Page::of_layer(layer, Tab::Search, title, body.rendered())
}

pub(crate) fn search_address(layer: &Layer, query: &SearchQuery) -> String {
    let standing = query.standing.map(standing_key).unwrap_or_default();
    let page = if query.page > 0 { query.page.to_string() } else { String::new() };
    let narrowing = [
        ("label", &query.label),
        ("lemma", &query.lemma),
        ("link", &query.link),
        ("standing", &standing),
        ("page", &page),
    ];
    let narrowing = narrowing.into_iter().filter(|(_, value)| !value.is_empty());
    let narrowing: String =
        narrowing.map(|(name, value)| format!("&{name}={}", address::escaped(value))).collect();
    address::within(layer, &format!("search?words={}{narrowing}", address::escaped(&query.words)))
}

fn is_linguistic(schema: &Schema) -> bool {
    schema.kind != LayerKind::Entities
}

fn has_links(schema: &Schema) -> bool {
    schema.links && !is_linguistic(schema)
}

/// The same words or lemma, however they are treated.
fn widened(query: &SearchQuery) -> SearchQuery {
    SearchQuery { words: query.words.clone(), lemma: query.lemma.clone(), ..SearchQuery::default() }
}

fn standing_key(standing: HitStanding) -> String {
    serde_json::to_string(&standing).unwrap_or_default().replace('"', "")
}

pub(crate) fn catching_up(units: u64) -> Html {
    let text = format!(
        "{} cannot be searched yet, so these results are not complete. Reload in a moment.",
        amount(units, "unit")
    );
    (units > 0).then(|| view! { <p class="notice warning" role="status">{text}</p> }).rendered()
}
