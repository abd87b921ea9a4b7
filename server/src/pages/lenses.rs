//! The queue of lens proposals, and the editor for one.

use axum::Form;
use goldlens_app::lenses::editor::{self, Occurrence};
use goldlens_app::lenses::queue::{self, Queue};
use goldlens_app::{Done, Fields, address};
use goldlens_model::{Offset, Part};
use goldlens_workbench::{Error, Proposal, ProposalStatus, Result, Ruling};

use super::visit::{LayerVisit, Outcome, Reply, unknown_action};

pub async fn show_queue(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let status =
        visit.query.choice("status").filter(|status| *status != ProposalStatus::Whole).unwrap_or_default();
    let page = visit.query.number("page").unwrap_or(0);
    let found = workbench.lens_queue(actor, layer, status, page).await?;
    let just_ruled = visit.query.has("ruled").then(|| visit.query.get("ruled").into());
    visit.show(queue::page(&visit.layer, &Queue { status, page, found, just_ruled }, visit.feedback()))
}

pub async fn rule_in_queue(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let outcome = rule_as_shown(&visit, &fields).await;
    visit.settle(outcome, fields)?;
    show_queue(visit).await
}

/// Comes back to the same place in the list, where the next proposal now stands.
async fn rule_as_shown(visit: &LayerVisit, fields: &Fields) -> Result<Outcome> {
    let (workbench, actor, layer) = visit.parts();
    let (ruling, done) =
        ruling(fields, || serde_json::from_str(fields.get("parts")).map_err(|_| unknown_action()))?;
    workbench.rule(actor, layer, fields.get("proposal"), ruling).await?;
    let was_pending =
        visit.query.choice::<ProposalStatus>("status").unwrap_or_default() == ProposalStatus::Pending;
    let undo = (was_pending && done != Done::Withdrawn)
        .then(|| format!("&ruled={}", address::escaped(fields.get("proposal"))));
    let place = fields
        .number::<u32>("position")
        .ok()
        .filter(|position| *position > 0)
        .map(|position| format!("#proposal-{position}"));
    Ok(Outcome::GoTo(format!(
        "{}{}{}",
        visit.confirming(done),
        undo.unwrap_or_default(),
        place.unwrap_or_default()
    )))
}

pub async fn show_proposal(visit: LayerVisit) -> Reply {
    let (proposal, occurrence) = find(&visit).await?;
    visit.show(editor::page(&visit.layer, &proposal, occurrence.as_ref(), None, visit.feedback()))
}

pub async fn edit_proposal(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let (proposal, occurrence) = find(&visit).await?;
    if fields.get("do") != "preview" {
        let outcome = rule_as_edited(&visit, &proposal, occurrence.as_ref(), &fields).await;
        visit.settle(outcome, fields.clone())?;
    }
    visit.show(editor::page(&visit.layer, &proposal, occurrence.as_ref(), Some(&fields), visit.feedback()))
}

async fn rule_as_edited(
    visit: &LayerVisit,
    proposal: &Proposal,
    occurrence: Option<&Occurrence>,
    fields: &Fields,
) -> Result<Outcome> {
    let (workbench, actor, layer) = visit.parts();
    let in_force = editor::parts_in_force(proposal, occurrence.map(|found| &found.span));
    let (ruling, done) = ruling(fields, || editor::typed_parts(proposal, in_force, fields))?;
    let Some(Occurrence { unit, span, .. }) = occurrence else {
        workbench.rule(actor, layer, &proposal.id, ruling).await?;
        return Ok(Outcome::confirmed_at(&address::within(&visit.layer, "lenses"), done));
    };
    let own_ruling = match fields.get("scope") {
        "once" => Some(ruling),
        _ => {
            workbench.rule(actor, layer, &proposal.id, ruling).await?;
            // "Every occurrence" includes this one, so its own parts give way.
            span.parts.is_some().then_some(Ruling::Withdraw)
        }
    };
    if let Some(ruling) = own_ruling {
        workbench.rule_once(actor, layer, *unit, span.start, ruling).await?;
    }
    Ok(Outcome::confirmed_at(&address::unit(&visit.layer, *unit), done))
}

fn ruling(fields: &Fields, parts: impl FnOnce() -> Result<Vec<Part>>) -> Result<(Ruling, Done)> {
    match fields.get("do") {
        "accept" => match parts()? {
            parts if parts.is_empty() => {
                Err(Error::invalid("Choose at least one part, or keep the mention whole."))
            }
            parts => Ok((Ruling::Accept { parts }, Done::Accepted)),
        },
        "reject" => Ok((Ruling::Reject, Done::Rejected)),
        "withdraw" => Ok((Ruling::Withdraw, Done::Withdrawn)),
        _ => Err(unknown_action()),
    }
}

/// The proposal, and the occurrence that the address names, if it names one.
async fn find(visit: &LayerVisit) -> Result<(Proposal, Option<Occurrence>)> {
    let (workbench, actor, layer) = visit.parts();
    let proposal = workbench.proposal(actor, layer, &visit.id).await?;
    if !visit.query.has("unit") {
        return Ok((proposal, None));
    }
    let unit = workbench.unit_history(actor, layer, visit.query.number("unit")?, false).await?;
    match Occurrence::find(&proposal, &unit, Offset(visit.query.number("start")?)) {
        Some(occurrence) => Ok((proposal, Some(occurrence))),
        None => Err(Error::NotFound("This mention is no longer in that unit's gold.".into())),
    }
}
