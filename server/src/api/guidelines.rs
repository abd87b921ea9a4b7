//! The guideline, its examples, and requests for labels.

use axum::Json;
use axum::extract::State;
use axum::response::NoContent;
use goldlens_model::{Guideline, GuidelineChange, NewLabelRequest, Offset, Range};
use goldlens_workbench::{
    GuidelineEdit, GuidelineSource, GuidelineVersion, HiddenExample, LabelAnswer, LabelRequest, LayerName,
    NewGuideExample,
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Reply;
use super::extract::{Body, InLayer, Path, Query};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Site};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(get_guideline, publish_guideline))
        .routes(routes!(mark_guideline_seen))
        .routes(routes!(get_guideline_source))
        .routes(routes!(list_guideline_versions))
        .routes(routes!(get_guideline_change))
        .routes(routes!(write_example))
        .routes(routes!(remove_example))
        .routes(routes!(list_hidden_examples))
        .routes(routes!(make_example))
        .routes(routes!(list_label_requests, request_label))
        .routes(routes!(answer_label_request))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct WhichVersion {
    /// By default the latest, which alone comes with `unseen`.
    version: Option<u32>,
}

/// The guideline, with help and examples for each label, and the changes that you have not seen.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/guideline", params(LayerName, WhichVersion), responses((status = 200, body = Guideline)))]
async fn get_guideline(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(which): Query<WhichVersion>,
) -> Reply<Json<Guideline>> {
    Ok(Json(match which.version {
        Some(version) => site.workbench.guideline_at(&actor, &layer, version).await?,
        None => site.workbench.guideline(&actor, &layer).await?,
    }))
}

#[derive(Serialize, Deserialize, ToSchema)]
struct GuidelineNumber {
    version: u32,
}

/// Publishes a new version. An edit that changes nothing gets the latest version's number.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/guideline", params(LayerName), request_body = GuidelineEdit, responses((status = 200, body = GuidelineNumber)))]
async fn publish_guideline(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Body(edit): Body<GuidelineEdit>,
) -> Reply<Json<GuidelineNumber>> {
    Ok(Json(GuidelineNumber { version: site.workbench.publish_guideline(&actor, &layer, &edit).await? }))
}

/// The changes up to this version are no longer `unseen` for you.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/guideline/seen", params(LayerName), request_body = GuidelineNumber, responses((status = 204)))]
async fn mark_guideline_seen(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Body(seen): Body<GuidelineNumber>,
) -> Reply<NoContent> {
    site.workbench.mark_guideline_seen(&actor, &layer, seen.version).await?;
    Ok(NoContent)
}

/// The latest version's Markdown.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/guideline/source", params(LayerName), responses((status = 200, body = GuidelineSource)))]
async fn get_guideline_source(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<Json<GuidelineSource>> {
    Ok(Json(site.workbench.guideline_source(&actor, &layer).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct VersionPage {
    /// The last version of the page before.
    before: Option<u32>,
}

/// Up to 50 versions, newest first.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/guideline/versions", params(LayerName, VersionPage), responses((status = 200, body = Vec<GuidelineVersion>)))]
async fn list_guideline_versions(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(page): Query<VersionPage>,
) -> Reply<Json<Vec<GuidelineVersion>>> {
    Ok(Json(site.workbench.guideline_versions(&actor, &layer, page.before).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Between {
    /// By default, the version before `to`.
    from: Option<u32>,
    /// By default, the latest.
    to: Option<u32>,
}

/// What changed between two versions.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/guideline/changes", params(LayerName, Between), responses((status = 200, body = GuidelineChange)))]
async fn get_guideline_change(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Query(between): Query<Between>,
) -> Reply<Json<GuidelineChange>> {
    Ok(Json(site.workbench.guideline_change(&actor, &layer, between.from, between.to).await?))
}

/// Adds an example that you have written.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/guideline/examples", params(LayerName), request_body = NewGuideExample, responses((status = 204)))]
async fn write_example(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Body(example): Body<NewGuideExample>,
) -> Reply<NoContent> {
    site.workbench.write_example(&actor, &layer, example).await?;
    Ok(NoContent)
}

/// Removes an example. Earlier versions keep it.
#[utoipa::path(delete, path = "/projects/{project}/layers/{layer}/guideline/examples/{example}", params(LayerName, ("example" = i64, Path)), responses((status = 204)))]
async fn remove_example(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<i64>,
) -> Reply<NoContent> {
    let (layer, example) = path.split();
    site.workbench.remove_example(&actor, &layer, example).await?;
    Ok(NoContent)
}

/// The examples that readers are not shown, and why.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/guideline/hidden-examples", params(LayerName), responses((status = 200, body = Vec<HiddenExample>)))]
async fn list_hidden_examples(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<Json<Vec<HiddenExample>>> {
    Ok(Json(site.workbench.hidden_examples(&actor, &layer).await?))
}

/// Offsets count from the unit's start.
#[derive(Deserialize, ToSchema)]
struct WordsToQuote {
    start: Offset,
    end: Offset,
    #[serde(default)]
    note: String,
}

/// Makes the gold's treatment of some words an example. A hidden test unit stops being one.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/units/{unit}/example", params(LayerName, ("unit" = i64, Path)), request_body = WordsToQuote, responses((status = 204)))]
async fn make_example(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<i64>,
    Body(WordsToQuote { start, end, note }): Body<WordsToQuote>,
) -> Reply<NoContent> {
    let (layer, unit) = path.split();
    site.workbench.make_example(&actor, &layer, unit, Range { start, end }, &note).await?;
    Ok(NoContent)
}

/// Up to a hundred requests for labels, open ones first. An annotator gets only their own.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/label-requests", params(LayerName), responses((status = 200, body = Vec<LabelRequest>)))]
async fn list_label_requests(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<Json<Vec<LabelRequest>>> {
    Ok(Json(site.workbench.label_requests(&actor, &layer, false).await?))
}

/// Asks the managers for a label that the layer lacks.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/label-requests", params(LayerName), request_body = NewLabelRequest, responses((status = 204)))]
async fn request_label(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Body(request): Body<NewLabelRequest>,
) -> Reply<NoContent> {
    site.workbench.request_label(&actor, &layer, &request).await?;
    Ok(NoContent)
}

/// Grants or declines a request for a label.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/label-requests/{request}/answer", params(LayerName, ("request" = i64, Path)), request_body = LabelAnswer, responses((status = 204)))]
async fn answer_label_request(
    State(site): State<Site>,
    Caller(actor): Caller,
    path: InLayer<i64>,
    Body(answer): Body<LabelAnswer>,
) -> Reply<NoContent> {
    let (layer, request) = path.split();
    site.workbench.answer_label_request(&actor, &layer, request, &answer).await?;
    Ok(NoContent)
}
