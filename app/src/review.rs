//! The inbox: everything that waits for a judge or a manager.

mod items;

use goldlens_workbench::{Inbox, InboxCount, InboxKind, Layer};

pub(crate) use self::items::question;
use crate::blocks::{button_link, empty, heading, link, note, switch};
use crate::frame::Tab;
use crate::view::*;
use crate::wording::number;
use crate::{Feedback, Page, address};

/// A kind's name in addresses, its title, and what it keeps waiting.
fn describe(kind: InboxKind) -> (&'static str, &'static str, &'static str) {
    match kind {
        InboxKind::Question => ("question", "Questions", "Your answer sends the task back to the asker."),
        InboxKind::LabelRequest => ("label_request", "Label requests", "A manager grants or declines each."),
        InboxKind::Dispute => ("dispute", "Disputes", "The versions differ."),
        InboxKind::CrossCheck => ("cross_check", "Cross-checks", "The versions agree."),
        InboxKind::Report => ("report", "Reported errors", "The gold may be wrong."),
        InboxKind::LensProposal => ("lens_proposal", "Lens proposals", "How gold mentions split into parts."),
    }
}

pub fn page(layer: &Layer, inbox: &Inbox, only: Option<InboxKind>, feedback: &Feedback) -> Page {
    let all: u64 = inbox.counts.iter().map(|count| count.waiting).sum();
    let has_lenses = layer.schema.kind == goldlens_model::LayerKind::Entities;
    let offered = inbox.counts.iter().filter(|count| has_lenses || count.kind != InboxKind::LensProposal);
    let views = offered.map(|&InboxCount { kind, waiting, .. }| {
        (narrowed(layer, kind), format!("{} {}", describe(kind).1, number(waiting)), only == Some(kind))
    });
    let everything = (address::within(layer, "review"), format!("All {}", number(all)), only.is_none());
    let listed =
        inbox.counts.iter().filter(|count| count.waiting > 0 && only.is_none_or(|only| only == count.kind));
    let groups: Vec<Html> =
        listed.map(|count| group(layer, inbox, *count, only.is_some(), feedback)).collect();
    let nothing = groups.is_empty().then(|| {
        let advice = "Questions, label requests, disputes, cross-checks, reported errors and lens proposals come here.";
        empty(if only.is_some() { "None of these are waiting" } else { "Nothing is waiting" }, advice, None)
    });
    let catching_up = inbox
        .is_catching_up
        .then(|| note("Lens proposals are still being made for new gold, so their count will grow."));
    let lead = match layer.roles.works() {
        true => "What keeps people waiting comes first.",
        false => "What keeps people waiting comes first. Reviews go to judges and annotators.",
    };
    let body = view! {
        {heading("Inbox", lead, None)}
        <div id="inbox-counts" class="list-controls" data-live>
            {switch("Which items", [everything].into_iter().chain(views).collect())}
        </div>
        <div id="inbox" data-live>{catching_up}{groups}{nothing}</div>
    };
    Page::of_layer(layer, Tab::Review, "Inbox", body.rendered())
}

fn narrowed(layer: &Layer, kind: InboxKind) -> String {
    address::within(layer, &format!("review?kind={}", describe(kind).0))
}

fn group(layer: &Layer, inbox: &Inbox, count: InboxCount, is_alone: bool, feedback: &Feedback) -> Html {
    let InboxCount { kind, waiting, yours } = count;
    let (key, title, meaning) = describe(kind);
    let items = inbox.items.iter().filter(|item| item.kind() == kind).enumerate();
    let items: Vec<Html> =
        items.map(|(position, item)| items::draw(layer, item, position == 0, feedback)).collect();
    let in_turn = match kind {
        InboxKind::Dispute => Some(("primary", "work?stage=adjudicate", "Adjudicate")),
        InboxKind::CrossCheck => Some(("primary", "work?stage=cross_check", "Cross-check")),
        InboxKind::LensProposal => Some(("", "lenses", "Verify by keyboard")),
        _ => None,
    };
    let in_turn = in_turn
        .filter(|_| yours > 0)
        .map(|(look, page, text)| button_link(look, address::within(layer, page), text));
    let others = (waiting > yours && kind != InboxKind::LabelRequest)
        .then(|| format!(" {} for other people.", number(waiting - yours)));
    let more = (waiting > items.len() as u64).then(|| match is_alone {
        true => note(&format!("{} of {} are listed.", items.len(), number(waiting))),
        false => {
            let all = link(narrowed(layer, kind), &format!("List all {}", number(waiting)));
            view! { <p class="note">{all}</p> }.rendered()
        }
    });
    view! {
        <section class="inbox-group" id=format!("{key}s")>
            <header>
                <div><h2>{title}</h2><p class="muted note">{meaning}{others}</p></div>
                {in_turn}
            </header>
            {(!items.is_empty()).then(|| view! { <ul class="item-list">{items}</ul> })}
            {more}
        </section>
    }
    .rendered()
}
