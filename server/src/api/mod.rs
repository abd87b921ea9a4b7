//! The REST API. Routes and their OpenAPI description come from one registration.

mod accounts;
mod activity;
mod agreement;
mod archives;
mod credentials;
mod documents;
mod doubts;
mod extract;
mod guidelines;
mod inbox;
mod inventories;
mod jobs;
mod knowledge;
mod layers;
mod lenses;
mod link_audit;
mod linker_runs;
mod linking;
mod models;
mod nil_clusters;
mod projects;
mod reading;
mod releases;
mod remote_bases;
mod routing;
mod runs;
pub(crate) mod scores;
mod search;
mod services;
mod shaping;
mod transfer;
mod units;
mod validating;
mod webhooks;
mod work;

use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::body::Bytes;
use axum::http::header::CONTENT_TYPE;
use axum::routing::{any, get};
use goldlens_model::ErrorBody;
use goldlens_workbench::Error;
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, ResponseBuilder};

use self::routing::ApiRouter;
use crate::http::{Failure, Site};

type Reply<T> = Result<T, Failure>;

#[derive(OpenApi)]
#[openapi(
    info(title = "Goldlens", description = "Offsets are Unicode code points, half-open."),
    components(schemas(ErrorBody, goldlens_model::Stage, goldlens_workbench::ProposalStatus)),
    security(("token" = []))
)]
struct Description;

pub fn router() -> Router<Site> {
    let routes = [
        accounts::routes(),
        credentials::routes(),
        projects::routes(),
        transfer::routes(),
        archives::routes(),
        work::routes(),
        units::routes(),
        documents::routes(),
        lenses::routes(),
        releases::routes(),
        validating::routes(),
        scores::routes(),
        services::routes(),
        webhooks::routes(),
        runs::routes(),
        reading::routes(),
        inventories::routes(),
        knowledge::routes(),
        link_audit::routes(),
        linker_runs::routes(),
        nil_clusters::routes(),
        remote_bases::routes(),
        linking::routes(),
        models::routes(),
        doubts::routes(),
        layers::routes(),
        shaping::routes(),
        jobs::routes(),
        search::routes(),
        inbox::routes(),
        guidelines::routes(),
        agreement::routes(),
        activity::routes(),
    ];
    let (router, describe) = routes.into_iter().fold(ApiRouter::new(), ApiRouter::merge).split("/api/v1");
    let description = Arc::new(LazyLock::new(move || {
        let mut description = describe(Description::openapi());
        describe_what_all_share(&mut description);
        Bytes::from(description.to_json().expect("the description is plain data"))
    }));
    let show_description =
        move || std::future::ready(([(CONTENT_TYPE, "application/json")], Bytes::clone(&description)));
    router.route("/api/v1/openapi.json", get(show_description)).route(
        "/api/{*rest}",
        any(async || Failure(Error::NotFound("There is no such call; see /api/v1/openapi.json.".into()))),
    )
}

fn describe_what_all_share(description: &mut utoipa::openapi::OpenApi) {
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    description.components.get_or_insert_default().add_security_scheme("token", bearer);
    let body = Content::new(Some(Ref::from_schema_name("ErrorBody")));
    let refusal = ResponseBuilder::new()
        .description("Refused; nothing has changed")
        .content("application/json", body)
        .build();
    for path in description.paths.paths.values_mut() {
        for operation in [&mut path.get, &mut path.post, &mut path.put, &mut path.patch, &mut path.delete]
            .into_iter()
            .flatten()
        {
            for status in ["4XX", "503"] {
                operation.responses.responses.insert(status.into(), refusal.clone().into());
            }
        }
    }
}
