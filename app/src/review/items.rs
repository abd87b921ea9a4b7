//! The inbox's items, each with its one main action.

use goldlens_workbench::{InboxItem, InboxReport, InboxUnit, LabelRequest, Layer, Proposal, Question};

use crate::blocks::{badge, button_link, link, note, tucked_away, words};
use crate::form::{Input, hidden, submit};
use crate::lenses::preview::all_lenses;
use crate::marked::quoted;
use crate::view::*;
use crate::wording::{amount, time};
use crate::{Done, Feedback, address};

pub(super) fn draw(layer: &Layer, item: &InboxItem, is_first: bool, feedback: &Feedback) -> Html {
    let content = match item {
        InboxItem::Question(question) => {
            // One answer leads straight to the next.
            let focus = is_first && feedback.done == Some(Done::Answered);
            (exchange(layer, question, true), answer_form(layer, question, focus, feedback)).rendered()
        }
        InboxItem::Report(report) => reported_error(layer, report, feedback),
        InboxItem::LabelRequest(request) => label_request(layer, request, feedback),
        InboxItem::Dispute(unit) | InboxItem::CrossCheck(unit) => waiting_unit(layer, unit, feedback),
        InboxItem::LensProposal(proposal) => lens_proposal(layer, proposal, feedback),
    };
    // A live update tells items apart by their ids.
    let id = match item {
        InboxItem::Question(asked) | InboxItem::Report(InboxReport { report: asked, .. }) => {
            format!("asked-{}", asked.id)
        }
        InboxItem::LabelRequest(request) => format!("request-{}", request.id),
        InboxItem::Dispute(unit) | InboxItem::CrossCheck(unit) => format!("unit-{}", unit.summary.id),
        InboxItem::LensProposal(proposal) => format!("mention-{}", proposal.id),
    };
    view! { <li id=id>{content}</li> }.rendered()
}

/// With its answer or, for someone who may give one, a form for it.
pub(crate) fn question(layer: &Layer, question: &Question, quotes_unit: bool, feedback: &Feedback) -> Html {
    view! {
        <li class="card">{exchange(layer, question, quotes_unit)}{answer_form(layer, question, false, feedback)}</li>
    }
    .rendered()
}

fn exchange(layer: &Layer, question: &Question, quotes_unit: bool) -> Html {
    let kind = if question.is_report { badge("warning", "reported error") } else { badge("", "question") };
    let passage = match &question.quotation {
        Some(quotation) => {
            Some(view! { <div class="quoted">{quoted(quotation, "asked-about")}</div> }.rendered())
        }
        None => quotes_unit
            .then(|| view! { <p class="quoted" dir="auto">{question.excerpt.clone()}</p> }.rendered()),
    };
    let text = match &question.text {
        Some(text) => view! { <p class="said" dir="auto">{text.clone()}</p> }.rendered(),
        None => note(
            "The question may give an answer away, and you could still annotate this unit. Open the unit to read it.",
        ),
    };
    let answer = question.answer.as_deref().map(|answer| {
        view! { <p class="said"><strong>"Answer: "</strong>{words(answer)}</p> }
    });
    view! {
        <p class="row byline">
            {(!quotes_unit).then_some(kind)}
            <strong>{words(&question.asked_by)}</strong>
            {time(question.asked_at)}
            {question.is_test.then(|| badge("gold", "hidden test"))}
            {quotes_unit.then(|| link(address::unit(layer, question.unit), "Open the unit"))}
        </p>
        {passage}
        {text}
        {question.is_test.then(|| note("The asker does not know that this unit is a test. Do not tell them."))}
        {answer}
    }
    .rendered()
}

fn answer_form(layer: &Layer, question: &Question, focus: bool, feedback: &Feedback) -> Option<Html> {
    let form = feedback.form(format!("question-{}", question.id));
    let (label, look, action) = match question.is_report {
        true => ("If the gold is right, say why", "", "Close the report"),
        false => ("Your answer", "primary", "Answer"),
    };
    (question.answer.is_none() && layer.roles.oversees() && question.text.is_some()).then(|| {
        let input = form.input(Input { focus, ..Input::new("answer", label) });
        form.post("row", (hidden("question", question.id), input, submit(look, "answer", action)))
    })
}

fn reported_error(
    layer: &Layer,
    InboxReport { report, can_take }: &InboxReport,
    feedback: &Feedback,
) -> Html {
    let correct = can_take.then(|| {
        let controls = (hidden("unit", report.unit), submit("primary", "take", "Correct the gold"));
        feedback.form(format!("correct-{}", report.id)).post("", controls)
    });
    (beside(exchange(layer, report, true), correct), answer_form(layer, report, false, feedback)).rendered()
}

fn label_request(layer: &Layer, request: &LabelRequest, feedback: &Feedback) -> Html {
    let [grant, decline] = ["grant", "decline"].map(|verb| feedback.form(format!("{verb}-{}", request.id)));
    let answers = layer.roles.manager.then(|| {
        let granting = (
            hidden("request", request.id),
            grant.input(Input { value: &request.name, ..Input::new("name", "Name") }),
            grant.input(Input::optional("description", "Short description, if any", "")),
            submit("primary", "grant", "Add the label"),
        );
        let declining = (
            hidden("request", request.id),
            decline.input(Input::new("reason", "Why not")),
            submit("", "decline", "Decline"),
        );
        let is_refused = decline.typed().is_some();
        (grant.post("row", granting), tucked_away("Decline it", is_refused, decline.post("row", declining)))
    });
    let reason = (!request.reason.is_empty()).then(|| (": ", words(&request.reason)));
    view! {
        <p class="row byline"><strong>{words(&request.asked_by)}</strong>{time(request.asked_at)}</p>
        <p class="said"><strong>{words(&request.name)}</strong>{reason}</p>
        {answers}
    }
    .rendered()
}

fn waiting_unit(layer: &Layer, unit: &InboxUnit, feedback: &Feedback) -> Html {
    let InboxUnit { summary, passed_on, can_take } = unit;
    let text = view! {
        <p class="item-text" dir="auto" lang=summary.language.clone()>{summary.excerpt.clone()}</p>
        <p class="row byline">
            {link(address::unit(layer, summary.id), &format!("Unit {}", summary.id))}
            {words(&summary.document)}
            {passed_on.then(|| badge("warning", "passed to a judge"))}
            {summary.stuck.clone().map(|reason| (badge("warning", "stuck"), view! { <span>{reason}</span> }))}
        </p>
    };
    let take = can_take.then(|| {
        let controls = (hidden("unit", summary.id), submit("", "take", "Review it"));
        feedback.form(format!("take-{}", summary.id)).post("", controls)
    });
    beside(text.rendered(), take)
}

fn lens_proposal(layer: &Layer, proposal: &Proposal, feedback: &Feedback) -> Html {
    let name = view! {
        <p class="row">
            <strong>{words(&proposal.surface)}</strong>
            <small class="muted">{amount(proposal.occurrences, "occurrence")}</small>
        </p>
    };
    let controls = (
        hidden("proposal", &proposal.id),
        hidden("parts", serde_json::to_string(&proposal.parts).unwrap_or_default()),
        submit("", "accept", "Accept"),
        button_link("quiet", address::proposal(layer, &proposal.id), "Edit or reject"),
    );
    let form = feedback.form(format!("proposal-{}", proposal.id)).post("row", controls);
    (beside(name.rendered(), Some(form)), all_lenses(&layer.schema, proposal, &proposal.parts)).rendered()
}

fn beside(content: Html, action: Option<Html>) -> Html {
    view! { <div class="with-action"><div>{content}</div>{action}</div> }.rendered()
}
