//! Lists of a layer's units.

use goldlens_model::Offset;
use goldlens_workbench::{Layer, UNITS_PER_PAGE, UnitFilter, UnitList, UnitSummary};

use crate::blocks::{Column, badge, empty, heading, link, note, pager, row, switch, table};
use crate::form::hidden;
use crate::frame::Tab;
use crate::view::*;
use crate::wording::status_badge;
use crate::{Page, address, reading};

const LISTS: [(UnitList, &str, &str); 5] = [
    (UnitList::Gold, "gold", "Gold"),
    (UnitList::All, "all", "All"),
    (UnitList::Review, "review", "Waiting for review"),
    (UnitList::Stuck, "stuck", "Stuck"),
    (UnitList::Tests, "tests", "Test units"),
];

pub fn page(layer: &Layer, filter: &UnitFilter, units: &[UnitSummary]) -> Page {
    let at = |show: &str| address::within(layer, &format!("units?show={show}"));
    let shown = LISTS.iter().find(|(list, ..)| *list == filter.show).map_or("gold", |(_, key, _)| key);
    let views = LISTS.map(|(list, key, name)| (at(key), name.to_owned(), list == filter.show));
    let document = filter.document.clone().unwrap_or_default();
    let has_pages = matches!(filter.show, UnitList::Gold | UnitList::All);
    let search = has_pages.then(|| {
        view! {
            <form class="find" role="search">
                {hidden("show", shown)}
                <input
                    type="search"
                    name="document"
                    aria-label="Document id"
                    placeholder="Document id"
                    value=document.clone()
                />
                <button class="button">"Find"</button>
            </form>
        }
    });
    let first = format!("{}&document={}", at(shown), address::escaped(&document));
    let last = units.last().filter(|_| units.len() == UNITS_PER_PAGE);
    let more = match has_pages || filter.show == UnitList::Tests {
        true => {
            pager(filter.after.map(|_| first.clone()), last.map(|unit| format!("{first}&after={}", unit.id)))
        }
        false => last.map(|_| note(&format!("These are the first {UNITS_PER_PAGE}."))).rendered(),
    };
    let lead = if layer.roles.oversees() {
        ""
    } else {
        "The gold so far. If you see an error in a unit, open it and report it."
    };
    let withdraw = layer
        .roles
        .manager
        .then(|| link(address::document(layer, &document), "Withdraw or restore a document"));
    let read = units
        .first()
        .map(|first| link(reading::address_of(layer, &first.document, Offset::ZERO), "Read in all layers"));
    let body = view! {
        {heading("Units", lead, Some(row((read, withdraw))))}
        <div class="list-controls">
            {layer.roles.oversees().then(|| switch("Which units", views.into()))}
            {search}
        </div>
        {if units.is_empty() { nothing(filter, &document) } else { list(layer, units) }}
        {more}
    };
    Page::of_layer(layer, Tab::Units, "Units", body.rendered())
}

fn nothing(filter: &UnitFilter, document: &str) -> Html {
    let (title, advice) = match filter.show {
        UnitList::Stuck => ("Nothing is stuck", "Someone can take every unit that is left."),
        UnitList::Review => {
            ("No unit waits for review", "A unit comes here once all its annotators have submitted.")
        }
        _ if filter.after.is_some() => ("That was all", "There are no more units in this list."),
        _ if !document.is_empty() => {
            ("Nothing found", "No unit in this list belongs to a document with exactly that id.")
        }
        UnitList::Gold => (
            "No gold yet",
            "A unit turns gold once two people have annotated it and a third has reviewed it.",
        ),
        UnitList::Tests => (
            "No test units",
            "A manager draws them from the gold under Settings, chooses one on its page, or imports them.",
        ),
        UnitList::All => ("No texts yet", "Units appear when a manager imports texts."),
    };
    empty(title, advice, None)
}

pub(crate) fn list(layer: &Layer, units: &[UnitSummary]) -> Html {
    let rows = units.iter().map(|unit| {
        let text = view! {
            <a class="unit-text" href=address::unit(layer, unit.id) dir="auto">{unit.excerpt.clone()}</a>
            {unit.stuck.as_deref().map(note)}
        };
        let status = row((
            status_badge(unit.status),
            unit.is_test.then(|| badge("", "test")),
            unit.stuck.as_ref().map(|_| badge("error", "stuck")),
        ));
        [
            text.rendered(),
            link(reading::address_of(layer, &unit.document, unit.start), &unit.document),
            status,
        ]
    });
    table("Units", [Column::Wide("Text"), Column::Text("Document"), Column::Text("Stage")], rows)
}
