//! The units behind one cell of the confusion matrix.

use goldlens_model::Schema;
use goldlens_workbench::figures::CellKind;
use goldlens_workbench::{AgreementCases, AgreementCell, ChoiceFacet, Layer};

use crate::blocks::{button_link, empty, heading, link, pager, words};
use crate::frame::Tab;
use crate::marked::Marker;
use crate::view::*;
use crate::wording::status_badge;
use crate::{Page, address};

pub fn page(layer: &Layer, cell: &AgreementCell, cases: &AgreementCases) -> Page {
    // The spans of a choice are plain marks, whose labels say what was chosen.
    let schema = if cell.choice.is_some() { &Schema::default() } else { &layer.schema };
    let marker = Marker { schema, shows_links: cell.kind == CellKind::Link };
    let cards = cases.units.iter().map(|case| {
        let versions = case
            .versions
            .iter()
            .map(|spans| view! { <p class="marked" dir="auto">{marker.draw(&case.text, spans)}</p> });
        view! {
            <li class="card agreement-case">
                <p class="row byline">
                    {status_badge(case.status)}
                    {words(&case.document)}
                    {link(address::unit(layer, case.id), "Open the unit")}
                </p>
                {versions.collect_view()}
            </li>
        }
    });
    let list = match cases.units.is_empty() {
        true => empty("No units here", "No unit falls into this cell now, or none that you may see.", None),
        false => view! { <ul class="cards">{cards.collect_view()}</ul> }.rendered(),
    };
    let first = cell_address(layer, cell);
    let more =
        pager(cell.before.map(|_| first.clone()), cases.next.map(|unit| format!("{first}&before={unit}")));
    let batch = cell.batch.map(|batch| format!("?batch={batch}")).unwrap_or_default();
    let back = button_link("", address::within(layer, &format!("agreement{batch}")), "Back to agreement");
    let lead = "Each line is one way in which the words in question were annotated. The rest is not drawn.";
    let body = (heading(&title(layer, cell), lead, Some(back)), list, more);
    Page::of_layer(layer, Tab::Agreement, &title(layer, cell), body.rendered())
}

pub(super) fn title(
    layer: &Layer,
    AgreementCell { choice, kind, label, other, .. }: &AgreementCell,
) -> String {
    let facet = choice.as_ref().and_then(|choice| ChoiceFacet::named(&layer.schema, choice));
    let what_else = facet.and_then(|facet| match kind {
        CellKind::NotMarked => Some(facet.if_alone()),
        CellKind::Link => facet.if_partners_differ(),
        _ => None,
    });
    if let Some(what_else) = what_else {
        return format!("{label}, {}", what_else.to_lowercase());
    }
    match kind {
        CellKind::Same => format!("{label}, marked alike"),
        CellKind::Label => format!("{label} against {}", other.as_deref().unwrap_or_default()),
        CellKind::Boundary => format!("{label} with other boundaries"),
        CellKind::NotMarked => format!("{label} against not marked"),
        CellKind::Link => format!("{label} with another link"),
    }
}

/// Its first page.
pub(super) fn cell_address(layer: &Layer, cell: &AgreementCell) -> String {
    let kind = match cell.kind {
        CellKind::Same => "same",
        CellKind::Label => "label",
        CellKind::Boundary => "boundary",
        CellKind::NotMarked => "not_marked",
        CellKind::Link => "link",
    };
    let mut rest = format!("agreement/units?kind={kind}&label={}", address::escaped(&cell.label));
    rest.extend(cell.other.as_deref().map(|other| format!("&other={}", address::escaped(other))));
    rest.extend(cell.choice.as_deref().map(|choice| format!("&choice={}", address::escaped(choice))));
    rest.extend(cell.batch.map(|batch| format!("&batch={batch}")));
    address::within(layer, &rest)
}
