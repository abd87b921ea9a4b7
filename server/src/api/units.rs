//! Single units: their history, and what judges and managers can do to them.

use axum::Json;
use axum::extract::State;
use axum::response::NoContent;
use goldlens_model::Task;
use goldlens_workbench::{LayerName, Mend, Question, UnitFilter, UnitHistory, UnitSummary};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Reply;
use super::extract::{Body, InLayer, Path, Query};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(list_units))
        .routes(routes!(get_unit))
        .routes(routes!(reveal_unit))
        .routes(routes!(take_unit))
        .routes(routes!(reassign_unit))
        .routes(routes!(return_unit))
        .routes(routes!(reopen_unit))
        .routes(routes!(mend_unit))
        .routes(routes!(set_test_unit))
        .routes(routes!(draw_test_units))
        .routes(routes!(report_error))
        .routes(routes!(list_questions))
        .routes(routes!(answer_question))
}

#[derive(Deserialize, ToSchema)]
struct Note {
    #[serde(default)]
    text: String,
}

/// Up to 50 units, without their answers.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/units", params(LayerName, UnitFilter), responses((status = 200, body = Vec<UnitSummary>)))]
async fn list_units(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(filter): Query<UnitFilter>,
) -> Reply<Json<Vec<UnitSummary>>> {
    Ok(Json(site.workbench.units(&actor, &layer, &filter).await?))
}

/// A unit with its gold, versions and decisions. Whoever has seen them cannot annotate the unit.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/units/{unit}", params(LayerName, ("unit" = i64, Path)), responses((status = 200, body = UnitHistory)))]
async fn get_unit(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<i64>,
) -> Reply<Json<UnitHistory>> {
    let (layer, unit) = path.split();
    Ok(Json(site.workbench.unit_history(&actor, &layer, unit, false).await?))
}

/// Gives up annotating the unit, in order to see the answers that were withheld.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/units/{unit}/reveal", params(LayerName, ("unit" = i64, Path)), responses((status = 200, body = UnitHistory)))]
async fn reveal_unit(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<i64>,
) -> Reply<Json<UnitHistory>> {
    let (layer, unit) = path.split();
    Ok(Json(site.workbench.unit_history(&actor, &layer, unit, true).await?))
}

/// A task to review this unit, to correct its gold or, for a manager, to decide it when it is stuck.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/units/{unit}/take", params(LayerName, ("unit" = i64, Path)), responses((status = 200, body = Task)))]
async fn take_unit(State(site): State<Site>, Caller(actor): Caller, path: InLayer<i64>) -> Reply<Json<Task>> {
    let (layer, unit) = path.split();
    Ok(Json(site.workbench.take_unit(&actor, &layer, unit).await?))
}

#[derive(Deserialize, ToSchema)]
struct Reassignment {
    /// A member's name.
    to: String,
}

/// Gives a waiting unit to one person.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/units/{unit}/reassign", params(LayerName, ("unit" = i64, Path)), request_body = Reassignment, responses((status = 204)))]
async fn reassign_unit(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<i64>,
    Body(body): Body<Reassignment>,
) -> Reply<NoContent> {
    let (layer, unit) = path.split();
    site.workbench.reassign(&actor, &layer, unit, &body.to).await?;
    Ok(NoContent)
}

/// Ends the unit's leases, and puts it back among the others if it was set aside.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/units/{unit}/return", params(LayerName, ("unit" = i64, Path)), responses((status = 204)))]
async fn return_unit(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<i64>,
) -> Reply<NoContent> {
    let (layer, unit) = path.split();
    site.workbench.return_to_pool(&actor, &layer, unit).await?;
    Ok(NoContent)
}

/// Sends a gold unit round again.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/units/{unit}/reopen", params(LayerName, ("unit" = i64, Path)), request_body = Note, responses((status = 204)))]
async fn reopen_unit(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<i64>,
    Body(note): Body<Note>,
) -> Reply<NoContent> {
    let (layer, unit) = path.split();
    site.workbench.reopen(&actor, &layer, unit, &note.text).await?;
    Ok(NoContent)
}

/// Joins the unit with a neighbour, or splits it. The answer is the units that take its place.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/units/{unit}/mend", params(LayerName, ("unit" = i64, Path)), request_body = Mend, responses((status = 200, body = Vec<i64>)))]
async fn mend_unit(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<i64>,
    Body(mend): Body<Mend>,
) -> Reply<Json<Vec<i64>>> {
    let (layer, unit) = path.split();
    Ok(Json(site.workbench.mend_break(&actor, &layer, unit, mend).await?))
}

#[derive(Deserialize, ToSchema)]
struct TestChoice {
    is_test: bool,
}

/// Makes a gold unit a hidden test unit, or an ordinary one again.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/units/{unit}/test", params(LayerName, ("unit" = i64, Path)), request_body = TestChoice, responses((status = 204)))]
async fn set_test_unit(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<i64>,
    Body(choice): Body<TestChoice>,
) -> Reply<NoContent> {
    let (layer, unit) = path.split();
    site.workbench.set_test_unit(&actor, &layer, unit, choice.is_test).await?;
    Ok(NoContent)
}

#[derive(Deserialize, Serialize, ToSchema)]
struct TestUnitCount {
    count: u64,
}

/// Draws gold units at random until the layer has `count` hidden test units, or no more gold.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/test-units", params(LayerName), request_body = TestUnitCount, responses((status = 200, body = TestUnitCount)))]
async fn draw_test_units(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Body(wanted): Body<TestUnitCount>,
) -> Reply<Json<TestUnitCount>> {
    Ok(Json(TestUnitCount { count: site.workbench.draw_test_units(&actor, &layer, wanted.count).await? }))
}

/// Reports an error in the unit's gold.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/units/{unit}/report", params(LayerName, ("unit" = i64, Path)), request_body = Note, responses((status = 204)))]
async fn report_error(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<i64>,
    Body(note): Body<Note>,
) -> Reply<NoContent> {
    let (layer, unit) = path.split();
    site.workbench.report_error(&actor, &layer, unit, &note.text).await?;
    Ok(NoContent)
}

/// The oldest hundred questions and reported errors that wait for an answer.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/questions", params(LayerName), responses((status = 200, body = Vec<Question>)))]
async fn list_questions(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<Json<Vec<Question>>> {
    Ok(Json(site.workbench.open_questions(&actor, &layer).await?))
}

/// Answers a question, or closes a report and leaves the gold as it is.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/questions/{question}/answer", params(LayerName, ("question" = i64, Path)), request_body = Note, responses((status = 204)))]
async fn answer_question(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<i64>,
    Body(note): Body<Note>,
) -> Reply<NoContent> {
    let (layer, question) = path.split();
    site.workbench.answer(&actor, &layer, question, &note.text).await?;
    Ok(NoContent)
}
