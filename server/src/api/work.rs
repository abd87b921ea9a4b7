//! The work loop.

use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, NoContent, Response};
use goldlens_model::{Asking, Draft, Lease, Receipt, Submission, Task, Waiting};
use goldlens_workbench::{HistoryEntry, LayerName, NextOptions, Workload};
use serde::Deserialize;
use utoipa::IntoParams;

use super::Reply;
use super::extract::{Body, Path, Query};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(next_task))
        .routes(routes!(get_waiting))
        .routes(routes!(get_workload))
        .routes(routes!(list_history))
        .routes(routes!(get_task))
        .routes(routes!(submit_task))
        .routes(routes!(save_draft))
        .routes(routes!(renew_task))
        .routes(routes!(release_task))
        .routes(routes!(skip_task))
        .routes(routes!(pass_task))
        .routes(routes!(park_task))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct TaskId {
    id: i64,
}

/// The task that you already hold, or else a new one.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/next", params(LayerName, NextOptions),
    responses((status = 200, body = Task), (status = 204, description = "Nothing for you now; `waiting` says why")))]
async fn next_task(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(options): Query<NextOptions>,
) -> Reply<Response> {
    let task = site.workbench.next_task(&actor, &layer, options).await?;
    Ok(task.map_or_else(|| NoContent.into_response(), |task| Json(task).into_response()))
}

/// Why there is no task for you.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/waiting", params(LayerName), responses((status = 200, body = Waiting)))]
async fn get_waiting(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<Json<Waiting>> {
    Ok(Json(site.workbench.why_no_task(&actor, &layer).await?))
}

/// What you could take now, and what you have done.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/workload", params(LayerName), responses((status = 200, body = Workload)))]
async fn get_workload(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<Json<Workload>> {
    Ok(Json(site.workbench.workload(&actor, &layer).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct HistoryPage {
    /// The last task of the page before.
    before: Option<i64>,
    /// 50 by default, and at most 200.
    limit: Option<u32>,
}

/// Your submitted tasks, newest first. `history/outcomes` adds how each unit was decided.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/history", params(LayerName, HistoryPage), responses((status = 200, body = Vec<HistoryEntry>)))]
async fn list_history(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(page): Query<HistoryPage>,
) -> Reply<Json<Vec<HistoryEntry>>> {
    Ok(Json(site.workbench.history(&actor, &layer, page.before, page.limit.unwrap_or(50)).await?))
}

/// One of your own tasks, with its draft and its latest submission.
#[utoipa::path(get, path = "/tasks/{id}", params(TaskId), responses((status = 200, body = Task)))]
async fn get_task(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(task): Path<TaskId>,
) -> Reply<Json<Task>> {
    Ok(Json(site.workbench.task(&actor, task.id).await?))
}

/// Submits an annotation or, in a review, the version that should stand.
///
/// The same body again gets the same answer. Another body needs `replaces`, or gets 409.
#[utoipa::path(post, path = "/tasks/{id}/submit", params(TaskId), request_body = Submission, responses((status = 200, body = Receipt)))]
async fn submit_task(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(task): Path<TaskId>,
    Body(submission): Body<Submission>,
) -> Reply<Json<Receipt>> {
    Ok(Json(site.workbench.submit(&actor, task.id, submission).await?))
}

/// Stores unsent work and renews the lease. It gets 409 unless `revision` is the stored draft's.
#[utoipa::path(post, path = "/tasks/{id}/draft", params(TaskId), request_body = Draft, responses((status = 200, body = Lease)))]
async fn save_draft(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(task): Path<TaskId>,
    Body(draft): Body<Draft>,
) -> Reply<Json<Lease>> {
    Ok(Json(site.workbench.save_draft(&actor, task.id, draft).await?))
}

/// Extends the lease, or takes the slot again if it is still free.
#[utoipa::path(post, path = "/tasks/{id}/renew", params(TaskId), responses((status = 200, body = Lease)))]
async fn renew_task(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(task): Path<TaskId>,
) -> Reply<Json<Lease>> {
    Ok(Json(site.workbench.renew(&actor, task.id).await?))
}

/// Hands the task back. It may come to you again.
#[utoipa::path(post, path = "/tasks/{id}/release", params(TaskId), responses((status = 204)))]
async fn release_task(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(task): Path<TaskId>,
) -> Reply<NoContent> {
    site.workbench.release(&actor, task.id).await?;
    Ok(NoContent)
}

/// Hands the task back for good.
#[utoipa::path(post, path = "/tasks/{id}/skip", params(TaskId), responses((status = 204)))]
async fn skip_task(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(task): Path<TaskId>,
) -> Reply<NoContent> {
    site.workbench.skip(&actor, task.id).await?;
    Ok(NoContent)
}

/// Passes a dispute to a judge.
#[utoipa::path(post, path = "/tasks/{id}/pass", params(TaskId), responses((status = 204)))]
async fn pass_task(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(task): Path<TaskId>,
) -> Reply<NoContent> {
    site.workbench.pass_to_judge(&actor, task.id).await?;
    Ok(NoContent)
}

/// Asks the judge about the unit, or about some of its words. The answer brings the task back through `next`.
#[utoipa::path(post, path = "/tasks/{id}/park", params(TaskId), request_body = Asking, responses((status = 204)))]
async fn park_task(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(task): Path<TaskId>,
    Body(asking): Body<Asking>,
) -> Reply<NoContent> {
    site.workbench.park_on(&actor, task.id, &asking).await?;
    Ok(NoContent)
}
