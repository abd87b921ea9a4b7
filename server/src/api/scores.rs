//! Runs scored against the gold. For judges and managers, who are recorded as having seen the gold.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use goldlens_workbench::{
    LayerName, RunComparison, RunErrors, RunScores, ScoreFile, ScoreProgress, ScoreQuery, Scored,
    SystemScores,
};

use super::Reply;
use super::extract::{Path, Query};
use super::transfer::attachment;
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(get_system_scores))
        .routes(routes!(get_run_scores))
        .routes(routes!(compare_runs))
        .routes(routes!(list_run_errors))
        .routes(routes!(download_scores))
}

fn reply(scored: Scored<impl serde::Serialize>) -> Response {
    match scored {
        Ok(scores) => Json(scores).into_response(),
        Err(progress) => (StatusCode::ACCEPTED, Json(progress)).into_response(),
    }
}

pub fn download(file: ScoreFile) -> Response {
    (attachment(&file.name, file.media_type), file.content).into_response()
}

/// All runs by lens, measure, set and language. For judges and managers, who count as having seen the gold.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/scores", params(LayerName, ScoreQuery), responses((status = 200, body = SystemScores), (status = 202, body = ScoreProgress)))]
async fn get_system_scores(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(query): Query<ScoreQuery>,
) -> Reply<Response> {
    Ok(reply(site.workbench.system_scores(&actor, &layer, &query).await?))
}

/// Every measure of one `run`, what was not scored, and one measure split `by` a field.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/scores/run", params(LayerName, ScoreQuery), responses((status = 200, body = RunScores), (status = 202, body = ScoreProgress)))]
async fn get_run_scores(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(query): Query<ScoreQuery>,
) -> Reply<Response> {
    Ok(reply(site.workbench.run_scores(&actor, &layer, &query).await?))
}

/// The paired test of one `run` `against` another.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/scores/comparison", params(LayerName, ScoreQuery), responses((status = 200, body = RunComparison), (status = 202, body = ScoreProgress)))]
async fn compare_runs(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(query): Query<ScoreQuery>,
) -> Reply<Response> {
    Ok(reply(site.workbench.compare_runs(&actor, &layer, &query).await?))
}

/// A page of the errors behind a figure of one `run`. Where the gold is wrong, send an error's `report` to its `unit`.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/scores/errors", params(LayerName, ScoreQuery), responses((status = 200, body = RunErrors), (status = 202, body = ScoreProgress)))]
async fn list_run_errors(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(query): Query<ScoreQuery>,
) -> Reply<Response> {
    Ok(reply(site.workbench.run_errors(&actor, &layer, &query).await?))
}

/// One `table` of the scores, as CSV, Markdown or LaTeX.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/scores/table", params(LayerName, ScoreQuery), responses((status = 200, body = String, content_type = "text/csv")))]
async fn download_scores(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(query): Query<ScoreQuery>,
) -> Reply<Response> {
    Ok(download(site.workbench.score_file(&actor, &layer, &query).await?))
}
