//! The judge's inbox, one's own history, and the rulings of a pilot.

use axum::routing::get;
use axum::{Form, Router};
use goldlens_app::history::{History, pilot};
use goldlens_app::{self as app, Done, Fields, address};
use goldlens_model::Range;
use goldlens_workbench::{Error, LabelAnswer, OutcomeFilter, Result, Ruling};

use super::visit::{LayerVisit, Outcome, Reply, go_to, unknown_action};
use crate::http::Site;

pub fn routes() -> Router<Site> {
    Router::new()
        .route("/review", get(show_inbox).post(act_in_inbox))
        .route("/history", get(show_history).post(report_from_history))
        .route("/pilots", get(show_latest_pilot))
        .route("/pilots/{id}", get(show_pilot).post(act_on_pilot))
}

async fn show_inbox(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let only = visit.query.choice("kind");
    let inbox = workbench.inbox(actor, layer, only).await?;
    visit.show(app::review::page(&visit.layer, &inbox, only, visit.feedback()))
}

async fn act_in_inbox(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let outcome = settle_item(&visit, &fields).await;
    visit.settle(outcome, fields)?;
    show_inbox(visit).await
}

async fn settle_item(visit: &LayerVisit, fields: &Fields) -> Result<Outcome> {
    let (workbench, actor, layer) = visit.parts();
    let (label_answer, done) = match fields.get("do") {
        "answer" => return answer(visit, fields).await.map(Outcome::from),
        "take" => {
            let task = workbench.take_unit(actor, layer, fields.number("unit")?).await?;
            return Ok(Outcome::GoTo(address::task(&visit.layer, task.id)));
        }
        "accept" => {
            let parts = serde_json::from_str(fields.get("parts")).map_err(|_| unknown_action())?;
            workbench.rule(actor, layer, fields.get("proposal"), Ruling::Accept { parts }).await?;
            return Ok(Done::Accepted.into());
        }
        "grant" => {
            let (name, description) = (Some(fields.get("name").into()), fields.get("description").into());
            (LabelAnswer::Grant { name, description }, Done::LabelAdded)
        }
        "decline" => (LabelAnswer::Decline { reason: fields.get("reason").into() }, Done::LabelDeclined),
        _ => return Err(unknown_action()),
    };
    workbench.answer_label_request(actor, layer, fields.number("request")?, &label_answer).await?;
    Ok(done.into())
}

pub async fn answer(visit: &LayerVisit, fields: &Fields) -> Result<Done> {
    let (workbench, actor, layer) = visit.parts();
    workbench
        .answer(actor, layer, fields.number("question")?, fields.get("answer"))
        .await
        .map(|()| Done::Answered)
}

async fn show_history(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let filter = OutcomeFilter {
        before: visit.query.number("before").ok(),
        changed: visit.query.get("show") == "changed",
    };
    let mut history =
        History { filter, submitted: workbench.outcomes(actor, layer, filter).await?, ..History::default() };
    if filter.before.is_none() {
        history.parked = workbench.parked_tasks(actor, layer).await?;
        history.requests = workbench.label_requests(actor, layer, true).await?;
        history.pilots = workbench.pilot_batches(actor, layer).await?;
    }
    visit.show(app::history::page(&visit.layer, &history, visit.feedback()))
}

async fn report_from_history(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let outcome = report(&visit, &fields).await;
    visit.settle(outcome, fields)?;
    show_history(visit).await
}

async fn report(visit: &LayerVisit, fields: &Fields) -> Result<Outcome> {
    let (workbench, actor, layer) = visit.parts();
    workbench.report_error(actor, layer, fields.number("unit")?, fields.get("text")).await?;
    Ok(Done::Reported.into())
}

async fn show_latest_pilot(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    match workbench.pilot_batches(actor, layer).await?.first() {
        Some(batch) => Ok(go_to(&address::within(&visit.layer, &format!("pilots/{}", batch.id)))),
        None => visit.show(pilot::none(&visit.layer)),
    }
}

async fn show_pilot(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let missing = |_| Error::NotFound(format!("The layer has no pilot batch \"{}\".", visit.id));
    let after = visit.query.number("after").ok();
    let rulings = workbench.pilot_rulings(actor, layer, visit.id.parse().map_err(missing)?, after).await?;
    let batches = workbench.pilot_batches(actor, layer).await?;
    visit.show(pilot::page(&visit.layer, &rulings, &batches, after.is_none(), visit.feedback()))
}

async fn act_on_pilot(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let outcome = match fields.get("do") {
        "example" => make_example(&visit, &fields).await,
        "report" => report(&visit, &fields).await,
        _ => Err(unknown_action()),
    };
    visit.settle(outcome, fields)?;
    show_pilot(visit).await
}

/// Comes back to the same unit, however far down the page it is.
async fn make_example(visit: &LayerVisit, fields: &Fields) -> Result<Outcome> {
    let (workbench, actor, layer) = visit.parts();
    let (unit, words) = (fields.number("unit")?, Range::new(fields.number("start")?, fields.number("end")?));
    workbench.make_example(actor, layer, unit, words, fields.get("note")).await?;
    Ok(Outcome::GoTo(format!("{}#unit-{unit}", visit.confirming(Done::ExampleAdded))))
}
