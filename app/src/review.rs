//! The judge's dashboard: everything that waits for a decision.

use goldlens_workbench::{Layer, LensQueue, Progress, Question, UnitSummary, Workload};
use leptos::prelude::*;

use crate::blocks::{badge, button_link, empty, heading, link, note, section, tiles, words};
use crate::form::{Input, hidden, submit};
use crate::frame::Tab;
use crate::lenses::queue::catching_up;
use crate::wording::{number, time};
use crate::{Feedback, Page, address, units};

pub struct Review {
    pub workload: Workload,
    pub progress: Progress,
    pub proposals: LensQueue,
    pub questions: Vec<Question>,
    pub units: Vec<UnitSummary>,
}

pub fn page(layer: &Layer, review: &Review, feedback: &Feedback) -> Page {
    let Review { workload, progress, proposals, .. } = review;
    let go = |count: u64, look, page, text| {
        (count > 0).then(|| button_link(look, address::within(layer, page), text))
    };
    let queue = |all: u64, own: u64, page, text| {
        let others = (all > own).then(|| note(&format!("{} for other people", number(all - own))));
        Some((go(own, "primary", page, text), others).into_any())
    };
    let (disputes, checks) = (progress.stages.adjudication, progress.stages.cross_check);
    let counts = tiles(vec![
        (disputes, "in dispute", queue(disputes, workload.adjudicate, "work?stage=adjudicate", "Adjudicate")),
        (
            checks,
            "to cross-check",
            queue(checks, workload.cross_check, "work?stage=cross_check", "Cross-check"),
        ),
        (progress.questions, "to answer", go(progress.questions, "", "review#questions", "Read questions")),
        (proposals.pending, "to verify for the lenses", go(proposals.pending, "", "lenses", "Verify")),
    ]);
    let questions = (!review.questions.is_empty()).then(|| {
        let cards = review.questions.iter().map(|asked| question(layer, asked, true, feedback));
        section(
            "Questions and reported errors",
            view! { <ul id="questions" class="cards">{cards.collect_view()}</ul> },
        )
    });
    let waiting = match review.units.is_empty() {
        true => empty(
            "No unit waits for review",
            "A unit comes here once all its annotators have submitted.",
            None,
        ),
        false => units::list(layer, &review.units),
    };
    let lead = if layer.roles.works() {
        ""
    } else {
        "Reviews go to judges and annotators. You can answer questions and verify the lenses."
    };
    let body = (
        heading("Review", lead, None),
        counts,
        catching_up(proposals),
        questions,
        section("Next in line", waiting),
    );
    Page::of_layer(layer, Tab::Review, "Review", body.into_any())
}

/// With its answer or, for someone who may give one, a form for it.
pub(crate) fn question(
    layer: &Layer,
    question: &Question,
    quotes_unit: bool,
    feedback: &Feedback,
) -> AnyView {
    let kind = if question.is_report { badge("warning", "reported error") } else { badge("", "question") };
    let unit = quotes_unit.then(|| link(address::unit(layer, question.unit), "Open the unit"));
    let excerpt = quotes_unit.then(|| view! { <p class="quoted" dir="auto">{question.excerpt.clone()}</p> });
    let text = match &question.text {
        Some(text) => view! { <p class="said" dir="auto">{text.clone()}</p> }.into_any(),
        None => note(
            "The question may give an answer away, and you could still annotate this unit. Open the unit to read it.",
        ),
    };
    let form = feedback.form(format!("question-{}", question.id));
    let (label, action) = match question.is_report {
        true => ("If the gold is right, say why; otherwise correct the unit", "Close the report"),
        false => ("Your answer", "Answer"),
    };
    let answer = match &question.answer {
        Some(answer) => {
            Some(view! { <p class="said"><strong>"Answer: "</strong>{words(answer)}</p> }.into_any())
        }
        None if layer.roles.oversees() && question.text.is_some() => Some(form.post(
            "row",
            (
                hidden("question", question.id),
                form.input(Input::new("answer", label)),
                submit("", "answer", action),
            ),
        )),
        None => None,
    };
    view! {
        <li class="card">
            <p class="row byline">
                {kind}
                <strong>{words(&question.asked_by)}</strong>
                {time(question.asked_at)}
                {unit}
            </p>
            {excerpt}
            {text}
            {answer}
        </li>
    }
    .into_any()
}
