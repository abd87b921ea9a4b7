//! The linker's runs, and its web service.

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{FromRequestParts, State};
use axum::http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use goldlens_workbench::{Actor, Job, LayerName, LinkerOrder, LinkerRun};
use serde::Deserialize;
use utoipa::IntoParams;

use super::Reply;
use super::extract::{Body, Path, Query};
use crate::api::routing::{ApiRouter, routes};
use crate::http::{Caller, Failure, Site};

const TURTLE: &str = "text/turtle";
const OLD_TURTLE: &str = "application/x-turtle";

pub fn routes() -> ApiRouter {
    ApiRouter::new().routes(routes!(list_linker_runs, start_linker)).routes(routes!(link_nif))
}

/// The runs that the linker made, each with its settings. For a judge or a manager.
#[utoipa::path(get, path = "/projects/{project}/layers/{layer}/linker/runs", params(LayerName), responses((status = 200, body = Vec<LinkerRun>)))]
async fn list_linker_runs(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
) -> Reply<Json<Vec<LinkerRun>>> {
    Ok(Json(site.workbench.linker_runs(&actor, &layer).await?))
}

/// Runs the linker as a job, for a run to be scored or for suggestions. The same request again gives the job that is
/// under way. A run that has stopped, or has failed documents, goes on with `POST …/calls/{run}/resume`.
#[utoipa::path(post, path = "/projects/{project}/layers/{layer}/linker/runs", params(LayerName), request_body = LinkerOrder, responses((status = 202, body = Job)))]
async fn start_linker(
    State(site): State<Site>,
    Caller(actor): Caller,
    Path(layer): Path<LayerName>,
    Body(order): Body<LinkerOrder>,
) -> Reply<(StatusCode, Json<Job>)> {
    Ok((StatusCode::ACCEPTED, Json(site.workbench.start_linker(&actor, &layer, order).await?)))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct NifQuery {
    /// For texts that name none.
    language: Option<String>,
}

/// A client that takes only an address can still send a token, as the password in it.
struct NifCaller(Actor);

impl FromRequestParts<Site> for NifCaller {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<NifCaller, Response> {
        let authorization =
            parts.headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let basic = authorization.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("basic"));
        let actor = match basic.map(|(_, credentials)| credentials.trim().to_owned()) {
            Some(credentials) => site.workbench.basic_token_holder(&credentials).await.map_err(Failure),
            None => Caller::from_request_parts(parts, site).await.map(|caller| caller.0),
        };
        // Many clients send their credentials only when they are asked for them.
        actor.map(NifCaller).map_err(|failure| {
            let asks = failure.status() == StatusCode::UNAUTHORIZED;
            (asks.then_some([(WWW_AUTHENTICATE, "Basic realm=\"Goldlens\"")]), failure).into_response()
        })
    }
}

/// A NIF web service, as GERBIL calls it. A text's mentions are linked, and found first if it has none. For a judge or
/// a manager, whose token may also be the password of HTTP Basic.
#[utoipa::path(
    post,
    path = "/projects/{project}/layers/{layer}/nif",
    params(LayerName, NifQuery),
    request_body(content((String = "text/turtle"), (String = "application/x-turtle"))),
    responses((status = 200, content((String = "text/turtle"), (String = "application/x-turtle"))))
)]
async fn link_nif(
    State(site): State<Site>,
    NifCaller(actor): NifCaller,
    Path(layer): Path<LayerName>,
    Query(query): Query<NifQuery>,
    headers: HeaderMap,
    body: Result<Bytes, BytesRejection>,
) -> Reply<Response> {
    let body = body.map_err(|refusal| Failure::unreadable(refusal.status(), refusal.body_text()))?;
    let turtle = site.workbench.link_nif(&actor, &layer, body.into(), query.language.as_deref()).await?;
    let accepts =
        |kind| headers.get_all(ACCEPT).iter().any(|it| it.to_str().is_ok_and(|it| it.contains(kind)));
    let kind = if accepts(OLD_TURTLE) && !accepts(TURTLE) { OLD_TURTLE } else { TURTLE };
    Ok(([(CONTENT_TYPE, format!("{kind};charset=UTF-8"))], turtle).into_response())
}
