//! The judge's inbox, and one's own history.

use axum::routing::get;
use axum::{Form, Router};
use goldlens_app::review::Review;
use goldlens_app::{self as app, Done, Fields};
use goldlens_workbench::{ProposalStatus, Result, UnitFilter, UnitList};

use super::visit::{LayerVisit, Outcome, Reply, when};
use crate::http::Site;

pub fn routes() -> Router<Site> {
    Router::new()
        .route("/history", get(show_history))
        .route("/review", get(show_review).post(answer_question))
}

async fn show_history(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let before = visit.query.number("before").ok();
    let parked = when(before.is_none(), workbench.parked_tasks(actor, layer)).await?.unwrap_or_default();
    let submitted = workbench.history(actor, layer, before, app::history::PER_PAGE).await?;
    visit.show(app::history::page(&visit.layer, &parked, &submitted, before.is_none()))
}

async fn show_review(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let review = Review {
        progress: workbench.progress(actor, layer).await?,
        workload: workbench.workload(actor, layer).await?,
        proposals: workbench.lens_queue(actor, layer, ProposalStatus::Pending, 0).await?,
        questions: workbench.open_questions(actor, layer).await?,
        units: workbench
            .units(actor, layer, &UnitFilter { show: UnitList::Review, ..UnitFilter::default() })
            .await?,
    };
    visit.show(app::review::page(&visit.layer, &review, visit.feedback()))
}

async fn answer_question(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let outcome = answer(&visit, &fields).await;
    visit.settle(outcome.map(Outcome::from), fields)?;
    show_review(visit).await
}

pub async fn answer(visit: &LayerVisit, fields: &Fields) -> Result<Done> {
    let (workbench, actor, layer) = visit.parts();
    workbench
        .answer(actor, layer, fields.number("question")?, fields.get("answer"))
        .await
        .map(|()| Done::Answered)
}
