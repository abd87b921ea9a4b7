//! The record of fixes, each with its way back.

use goldlens_model::Link;
use goldlens_workbench::{
    BulkFix, FIXES_PER_PAGE, FixAction, FixChange, FixState, FixedUnit, HitStanding, Layer,
};

use super::treatments::{choice_badge, treatment};
use super::{Part, frame};
use crate::blocks::{badge, empty, link, pager, words};
use crate::form::{hidden, submit};
use crate::marked::entity;
use crate::view::*;
use crate::wording::{amount, time};
use crate::{Feedback, Page, address};

const LEAD: &str = "Changes to many units at once, the latest first.";

pub fn page(layer: &Layer, fixes: &[BulkFix], is_first_page: bool, feedback: &Feedback) -> Page {
    let here = address::within(layer, "search/fixes");
    let list = match fixes {
        [] if is_first_page => {
            let advice = "Tick hits in the concordance to change them together.";
            empty("No fixes yet", advice, None)
        }
        [] => empty("That was all", "There are no earlier fixes.", None),
        _ => {
            let cards = fixes.iter().map(|fix| card(layer, fix, true, feedback));
            view! { <ul class="cards fixes">{cards.collect_view()}</ul> }.rendered()
        }
    };
    let next = fixes
        .last()
        .filter(|_| fixes.len() == FIXES_PER_PAGE)
        .map(|last| format!("{here}?before={}", last.id));
    frame(layer, Part::Fixes, "Fixes", LEAD, (list, pager((!is_first_page).then_some(here), next)))
}

/// One fix with all its units.
pub fn detail(layer: &Layer, fix: &BulkFix, feedback: &Feedback) -> Page {
    let body = view! { <ul class="cards fixes">{card(layer, fix, false, feedback)}</ul> };
    frame(layer, Part::Fixes, "One fix", "What came of it in each unit.", body)
}

/// The end of a sentence that starts with the action.
pub(super) fn destination(layer: &Layer, change: &FixChange) -> Html {
    let (schema, label) = (&layer.schema, change.label.as_deref());
    let link = change.link.as_deref().and_then(|link| Link::parse(link).ok());
    match change.action {
        FixAction::Relabel => (" as ", label.map(|label| choice_badge(schema, label))).rendered(),
        FixAction::Relink => (if link.is_some() { " to " } else { " as " }, entity(link.as_ref())).rendered(),
        FixAction::Mark => (" as ", treatment(schema, HitStanding::Marked, label, link.as_ref())).rendered(),
        FixAction::Unmark | FixAction::Reopen => ().rendered(),
    }
}

fn card(layer: &Layer, fix: &BulkFix, is_listed: bool, feedback: &Feedback) -> Html {
    let (hits, units) = (amount(fix.changed_hits, "hit"), amount(fix.changed_units, "unit"));
    let deed = match fix.change.action {
        FixAction::Relabel => format!("Relabelled {hits}"),
        FixAction::Relink => format!("Relinked {hits}"),
        FixAction::Mark => format!("Marked {hits}"),
        FixAction::Unmark => format!("Unmarked {hits}"),
        FixAction::Reopen => format!("Reopened {units}"),
    };
    let has_kept = fix.units.iter().any(|unit| unit.state == FixState::Kept);
    let undo = match fix.undone_at {
        _ if fix.change.action == FixAction::Reopen || fix.changed_units == 0 => None,
        None => Some("Undo"),
        Some(_) => has_kept.then_some("Try the rest again"),
    };
    let undo = undo.map(|name| {
        feedback
            .form(format!("fix-{}", fix.id))
            .post("row", (hidden("fix", fix.id), submit("", "undo", name)))
    });
    let quoted = fix
        .words
        .iter()
        .enumerate()
        .map(|(place, text)| ((place > 0).then_some(", "), "“", words(text), "”"));
    let undone = fix.undone_by.as_deref().zip(fix.undone_at).map(|(by, at)| {
        view! { <p class="byline">{badge("warning", "undone")}" by "<strong>{words(by)}</strong>" · "{time(at)}</p> }
    });
    let waiting = (fix.waiting_units > 0).then(|| {
        let text = format!("{} still to go. Reload in a moment.", amount(fix.waiting_units, "unit"));
        view! { <p class="byline" role="status">{text}</p> }
    });
    let left_alone = (fix.units_left_alone > 0)
        .then(|| view! { <h3>{format!("{} left alone", amount(fix.units_left_alone, "unit"))}</h3> });
    let named = (!fix.units.is_empty())
        .then(|| view! { <ul class="fixed-units">{fix.units.iter().map(|unit| outcome(layer, unit)).collect_view()}</ul> });
    let reach = match is_listed {
        true => link(address::within(layer, &format!("search/fixes?fix={}", fix.id)), &units),
        false => units.rendered(),
    };
    let more_links = (fix.more_links > 0).then(|| format!(" and {}", amount(fix.more_links, "other link")));
    view! {
        <li class="card">
            <div>
                <h2>{deed}{destination(layer, &fix.change)}{more_links}</h2>
                <p>{quoted.collect_view()}</p>
                {(!fix.note.is_empty()).then(|| view! { <p class="quoted" dir="auto">{fix.note.clone()}</p> })}
                <p class="byline"><strong>{words(&fix.by)}</strong>" · "{time(fix.at)}" · "{reach}</p>
                {undone}
                {waiting}
                {left_alone}
                {named}
            </div>
            {undo}
        </li>
    }
    .rendered()
}

fn outcome(layer: &Layer, unit: &FixedUnit) -> Html {
    let state = match unit.state {
        FixState::Waiting | FixState::Undoing => "Waiting.",
        FixState::Changed if unit.reason.is_some() => "Changed in part.",
        FixState::Changed => "Changed.",
        FixState::LeftOut => "Left out.",
        FixState::Restored => "Restored.",
        FixState::Kept => "Not restored.",
    };
    view! {
        <li>
            {link(address::unit(layer, unit.unit), &format!("{}, unit {}", unit.document, unit.unit))}
            <span class="muted">" "{state}" "{unit.reason.clone()}</span>
        </li>
    }
    .rendered()
}
