//! A layer's home.

use axum::routing::get;
use axum::{Form, Router};
use goldlens_app::overview::Overview;
use goldlens_app::{self as app, Done, Fields};

use super::visit::{LayerVisit, Reply, when};
use crate::http::Site;

pub fn routes() -> Router<Site> {
    Router::new().route("/", get(show_overview).post(set_priority))
}

async fn show_overview(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let roles = visit.layer.roles;
    let progress = when(roles.oversees(), workbench.progress(actor, layer)).await?;
    let activity =
        when(roles.oversees(), workbench.activity(actor, layer, visit.query.choice("step"))).await?;
    let overview = Overview {
        workload: workbench.workload(actor, layer).await?,
        why_idle: workbench.why_no_task(actor, layer).await?.message,
        oversight: progress.zip(activity),
        batches: when(roles.manager, workbench.batches(actor, layer)).await?.unwrap_or_default(),
        pilots: workbench.pilot_batches(actor, layer).await?,
    };
    visit.show(app::overview::page(&visit.layer, &overview, visit.feedback()))
}

async fn set_priority(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    let set = async {
        workbench
            .set_priority(actor, &layer.project, fields.number("batch")?, fields.number("priority")?)
            .await
    };
    let outcome = set.await.map(|()| Done::Saved.into());
    visit.settle(outcome, fields)?;
    show_overview(visit).await
}
