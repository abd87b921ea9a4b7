//! The linker's page.

use axum::routing::get;
use axum::{Form, Router};
use goldlens_app::Fields;
use goldlens_app::linker_runs::{LinkerPage, chosen_order, page};
use goldlens_workbench::{JobKind, Result};

use super::jobs::follow;
use super::visit::{LayerVisit, Outcome, Reply, when};
use crate::http::{BaseUrl, Site};

const JOBS_SHOWN: usize = 5;

pub fn routes() -> Router<Site> {
    Router::new().route("/links/linker", get(show_linker).post(start_linker))
}

async fn show_linker(visit: LayerVisit, BaseUrl(base_url): BaseUrl) -> Reply {
    let ((workbench, actor, layer), is_manager) = (visit.parts(), visit.layer.roles.manager);
    let defaults = workbench.linker_defaults(actor, layer).await?;
    let sets = when(is_manager, workbench.sets(actor, &layer.project)).await?.unwrap_or_default();
    let mut jobs = when(is_manager, workbench.jobs(actor, &layer.project)).await?.unwrap_or_default();
    jobs.retain(|job| {
        job.kind == JobKind::Linker && job.call_order().is_some_and(|it| it.layer == layer.layer)
    });
    jobs.truncate(JOBS_SHOWN);
    let details = LinkerPage {
        defaults,
        runs: workbench.linker_runs(actor, layer).await?,
        all_runs: workbench.runs(actor, layer).await?,
        calls: when(is_manager, workbench.call_choices(actor, layer)).await?,
        sets: sets.into_iter().map(|set| set.name).collect(),
        jobs,
        base_url,
    };
    visit.show(page(&visit.layer, &details, visit.feedback()))
}

async fn start_linker(mut visit: LayerVisit, base_url: BaseUrl, Form(fields): Form<Fields>) -> Reply {
    let outcome = start(&visit, &fields).await;
    visit.settle(outcome, fields)?;
    show_linker(visit, base_url).await
}

async fn start(visit: &LayerVisit, fields: &Fields) -> Result<Outcome> {
    let (workbench, actor, layer) = visit.parts();
    follow(visit, workbench.start_linker(actor, layer, chosen_order(fields)?).await?).await
}
