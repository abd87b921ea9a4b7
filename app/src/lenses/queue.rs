//! The queue of proposed decompositions.

use goldlens_workbench::{Layer, LensQueue, PROPOSALS_PER_PAGE, Proposal, ProposalStatus};

use super::editor::parts_in_force;
use super::preview::{all_lenses, in_context};
use crate::blocks::{empty, heading, pager, switch, words};
use crate::form::hidden;
use crate::form::keyed;
use crate::frame::Tab;
use crate::view::*;
use crate::wording::{amount, number};
use crate::{Feedback, Page, address};

pub struct Queue {
    pub status: ProposalStatus,
    /// From 0.
    pub page: u32,
    pub found: LensQueue,
    /// The pending proposal that was just ruled on, to offer taking that back.
    pub just_ruled: Option<String>,
}

pub fn page(layer: &Layer, queue: &Queue, feedback: &Feedback) -> Page {
    let lists = [
        (ProposalStatus::Pending, "pending", "To verify", queue.found.pending),
        (ProposalStatus::Accepted, "accepted", "Accepted", queue.found.accepted),
        (ProposalStatus::Rejected, "rejected", "Rejected", queue.found.rejected),
    ];
    let at = |key: &str| address::within(layer, &format!("lenses?status={key}"));
    let views = lists.map(|(status, key, name, count)| {
        (at(key), format!("{name} {}", number(count)), status == queue.status)
    });
    let (_, key, _, total) =
        lists.into_iter().find(|(status, ..)| *status == queue.status).unwrap_or(lists[0]);
    let has_more = total > (u64::from(queue.page) + 1) * u64::from(PROPOSALS_PER_PAGE);
    let undo = queue.just_ruled.as_ref().map(|id| {
        feedback.form("undo").post("", (hidden("proposal", id), keyed("quiet", "withdraw", "Undo", "U")))
    });
    let cards = queue
        .found
        .proposals
        .iter()
        .enumerate()
        .map(|(position, proposal)| card(layer, position, proposal, feedback));
    let list = match (queue.found.proposals.is_empty(), queue.status) {
        (false, _) => view! { <ul class="cards proposals">{cards.collect_view()}</ul> }.rendered(),
        (true, ProposalStatus::Pending) if queue.found.is_catching_up => ().rendered(),
        (true, ProposalStatus::Pending) if total == 0 => {
            let advice =
                "Proposals appear as units turn gold. To split a mention that has none, open its unit.";
            empty("Nothing to verify", advice, None)
        }
        (true, _) => {
            empty("Nothing here", "Rulings are listed latest first, and you can change any of them.", None)
        }
    };
    let lead = "How gold mentions split into parts. A ruling holds wherever the same mention occurs.";
    let body = view! {
        {heading("Lenses", lead, None)}
        {catching_up(&queue.found)}
        <div data-queue tabindex="-1">
            <div class="list-controls">
                {switch("Which proposals", views.into())}
                <div class="row">
                    {undo}
                    <small class="muted key-hint"><kbd>"J"</kbd>" "<kbd>"K"</kbd>" next, previous"</small>
                </div>
            </div>
            {list}
        </div>
        {pager((queue.page > 0).then(|| at(key)), has_more.then(|| format!("{}&page={}", at(key), queue.page + 1)))}
    };
    Page::of_layer(layer, Tab::Lenses, "Lenses", body.rendered())
}

/// Says so while the counts are short of the truth.
pub(crate) fn catching_up(queue: &LensQueue) -> Html {
    let text =
        "Lens proposals are still being made for new gold, so their count will grow. Reload in a moment.";
    queue.is_catching_up.then(|| view! { <p class="notice" role="status">{text}</p> }).rendered()
}

fn card(layer: &Layer, position: usize, proposal: &Proposal, feedback: &Feedback) -> Html {
    let status = proposal.status;
    let can_accept = status != ProposalStatus::Accepted && !proposal.parts.is_empty();
    let buttons = view! {
        {hidden("proposal", &proposal.id)}
        {hidden("position", position)}
        {hidden("parts", serde_json::to_string(&proposal.parts).unwrap_or_default())}
        {can_accept.then(|| keyed("accept", "accept", "Accept", "A"))}
        {(status != ProposalStatus::Rejected).then(|| keyed("", "reject", "Reject", "R"))}
        {(status != ProposalStatus::Pending).then(|| keyed("", "withdraw", "Withdraw", "W"))}
        <a class="button" href=address::proposal(layer, &proposal.id) aria-keyshortcuts="E">
            "Edit"
            <kbd aria-hidden="true">"E"</kbd>
        </a>
    };
    view! {
        <li class="card" id=format!("proposal-{position}") tabindex="-1">
            <div>
                <h2>{words(&proposal.surface)}</h2>
                <p class="muted note">{facts(proposal)}</p>
            </div>
            {feedback.form(format!("proposal-{}", proposal.id)).post("row", buttons)}
            {proposal.examples.first().map(|example| in_context(proposal, example))}
            {all_lenses(&layer.schema, proposal, parts_in_force(proposal, None))}
        </li>
    }
    .rendered()
}

pub(super) fn facts(proposal: &Proposal) -> String {
    let verb = if proposal.status == ProposalStatus::Rejected { "rejected" } else { "accepted" };
    let facts = [
        Some(amount(proposal.occurrences, "occurrence")),
        proposal.language.clone(),
        proposal.source.clone(),
        proposal.ruled_by.as_ref().map(|name| format!("{verb} by {name}")),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
