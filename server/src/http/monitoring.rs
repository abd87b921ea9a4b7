//! The probes and the metrics, for load balancers and Prometheus.

use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use goldlens_workbench::{Actor, Error, Result};

use super::{Caller, Failure, Site, metrics};

/// A database that takes longer counts as down.
const PROMPTLY: Duration = Duration::from_secs(2);
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Among the site's own routes, where the metrics are an administrator's.
pub fn routes() -> Router<Site> {
    probes().route("/metrics", get(show_metrics_to_administrator))
}

/// For `--metrics-listen`, where whoever can reach the address may read them.
pub fn open_router(site: Site) -> Router {
    probes().route("/metrics", get(show_metrics)).with_state(site)
}

fn probes() -> Router<Site> {
    Router::new().route("/healthz", get(check_health)).route("/readyz", get(check_readiness))
}

async fn check_health(State(site): State<Site>) -> Result<&'static str, Failure> {
    site.workbench.ping().await?;
    Ok("ok\n")
}

async fn check_readiness(State(site): State<Site>) -> (StatusCode, String) {
    let Err(error) = promptly(site.workbench.check_ready()).await else {
        return (StatusCode::OK, "ready\n".into());
    };
    if !site.workbench.is_stopping() {
        tracing::warn!("not ready: {error}");
    }
    let reason = if let Error::Conflict(reason) = &error { reason } else { "the database does not answer" };
    (StatusCode::SERVICE_UNAVAILABLE, format!("not ready: {reason}\n"))
}

async fn show_metrics_to_administrator(
    State(site): State<Site>,
    Caller(actor): Caller,
) -> Result<Response, Failure> {
    Ok(exposition(metrics::describe(Some(&site.workbench.vitals(&actor).await?))))
}

/// The process's own figures are wanted most when the database is down.
async fn show_metrics(State(site): State<Site>) -> Response {
    let vitals = promptly(site.workbench.vitals(&Actor::command_line())).await;
    let vitals = vitals.inspect_err(|error| tracing::warn!("metrics go without the database: {error}"));
    exposition(metrics::describe(vitals.ok().as_ref()))
}

fn exposition(text: String) -> Response {
    ([(CONTENT_TYPE, OPEN_METRICS)], text).into_response()
}

async fn promptly<T>(reading: impl Future<Output = Result<T>>) -> Result<T> {
    let late = |_| Error::Storage(format!("no answer within {} s", PROMPTLY.as_secs()));
    tokio::time::timeout(PROMPTLY, reading).await.map_err(late)?
}
