//! Runs scored against the gold.

use axum::extract::multipart::MultipartError;
use axum::extract::{DefaultBodyLimit, Multipart};
use axum::routing::get;
use axum::{Form, Router};
use goldlens_app::scores::{self, query_of};
use goldlens_app::{Done, Fields, Page};
use goldlens_workbench::{CustomLensRule, Error, LINK_TABLE_BYTES, Result, SAME_AS_LENS, Scored};

use super::visit::{LayerVisit, Outcome, Reply, unknown_action};
use crate::api::scores::download;
use crate::http::Site;

pub fn routes() -> Router<Site> {
    let with_its_form = DefaultBodyLimit::max(LINK_TABLE_BYTES + (1 << 16));
    Router::new()
        .route("/scores", get(show_systems).post(upload_same_as).layer(with_its_form))
        .route("/scores/run", get(show_run))
        .route("/scores/comparison", get(show_comparison))
        .route("/scores/errors", get(show_errors).post(report_gold))
        .route("/scores/table", get(download_table))
}

fn show<T>(visit: &LayerVisit, scored: Scored<T>, page: impl FnOnce(&T) -> Page) -> Reply {
    visit.show(
        scored.map_or_else(|progress| scores::under_way(&visit.layer, progress), |scores| page(&scores)),
    )
}

async fn show_systems(visit: LayerVisit) -> Reply {
    let ((workbench, actor, layer), query) = (visit.parts(), &query_of(&visit.query));
    let scored = workbench.system_scores(actor, layer, query).await?;
    show(&visit, scored, |scores| scores::systems::page(&visit.layer, query, scores, visit.feedback()))
}

async fn show_run(visit: LayerVisit) -> Reply {
    let ((workbench, actor, layer), query) = (visit.parts(), &query_of(&visit.query));
    let scored = workbench.run_scores(actor, layer, query).await?;
    show(&visit, scored, |scores| scores::run::page(&visit.layer, query, scores))
}

async fn show_comparison(visit: LayerVisit) -> Reply {
    let ((workbench, actor, layer), query) = (visit.parts(), &query_of(&visit.query));
    let scored = workbench.compare_runs(actor, layer, query).await?;
    show(&visit, scored, |comparison| scores::comparison::page(&visit.layer, query, comparison))
}

async fn show_errors(visit: LayerVisit) -> Reply {
    let ((workbench, actor, layer), query) = (visit.parts(), &query_of(&visit.query));
    let scored = workbench.run_errors(actor, layer, query).await?;
    show(&visit, scored, |errors| scores::errors::page(&visit.layer, query, errors))
}

async fn download_table(visit: LayerVisit) -> Reply {
    let (workbench, actor, layer) = visit.parts();
    Ok(download(workbench.score_file(actor, layer, &query_of(&visit.query)).await?))
}

async fn report_gold(mut visit: LayerVisit, Form(fields): Form<Fields>) -> Reply {
    let ((workbench, actor, layer), place) = (visit.parts(), fields.number::<u32>("place")?);
    let reported = workbench.report_error(actor, layer, fields.number("unit")?, fields.get("text")).await;
    let back = Outcome::GoTo(format!("{}#error-{place}", visit.confirming(Done::Reported)));
    visit.settle(reported.map(|()| back), fields)?;
    show_errors(visit).await
}

async fn upload_same_as(mut visit: LayerVisit, form: Multipart) -> Reply {
    let outcome = save_same_as(&visit, form).await;
    visit.settle(outcome, Fields::default())?;
    show_systems(visit).await
}

async fn save_same_as(visit: &LayerVisit, form: Multipart) -> Result<Outcome> {
    let (workbench, actor, layer) = visit.managing()?.parts();
    let table = table_in(form).await.map_err(|error| {
        let most = LINK_TABLE_BYTES >> 20;
        Error::invalid(format!(
            "The table did not arrive ({}). It can have up to {most} MiB.",
            error.body_text()
        ))
    })?;
    let (rule, table) = (CustomLensRule::default(), table.ok_or_else(unknown_action)?);
    workbench
        .save_custom_lens(actor, layer, SAME_AS_LENS, &rule, Some(table))
        .await
        .map(|_| Done::Saved.into())
}

async fn table_in(mut form: Multipart) -> Result<Option<Vec<u8>>, MultipartError> {
    let Some(file) = form.next_field().await? else { return Ok(None) };
    Ok(Some(file.bytes().await?.to_vec()))
}
