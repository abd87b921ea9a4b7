//! Gives each request an id, counts it, logs it if it matters, and answers for a handler that panics.
//!
//! A request is known by its route's template, since an address can hold a secret and there is no end to them.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::panic::AssertUnwindSafe;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::{MatchedPath, Request};
use axum::http::{HeaderName, HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use goldlens_model::ErrorBody;
use prometheus_client::encoding::{EncodeLabelSet, EncodeLabelValue, LabelValueEncoder};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::Histogram;

use crate::logging::{REQUEST_ID, RequestId};

const SLOW: Duration = Duration::from_secs(2);
/// It waits for as long as its caller asks.
const WAITING_ROUTE: &str = "/api/v1/jobs/{id}";
const SECONDS: [f64; 11] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0, 30.0];

pub(super) static REQUESTS: LazyLock<Family<Answered, Counter>> = LazyLock::new(Family::default);
pub(super) static DURATIONS: LazyLock<Family<Asked, Histogram>> =
    LazyLock::new(|| Family::new_with_constructor(|| Histogram::new(SECONDS)));

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
pub(super) struct Asked {
    method: &'static str,
    route: Route,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
pub(super) struct Answered {
    method: &'static str,
    route: Route,
    status: u16,
}

/// Shares the router's own copy of the template.
#[derive(Clone, Debug)]
struct Route(Option<MatchedPath>);

pub async fn observe(request: Request, next: Next) -> Response {
    let (started, id) = (Instant::now(), RequestId(rand::random()));
    let asked =
        Asked { method: known_method(request.method()), route: Route(request.extensions().get().cloned()) };
    let answering = async {
        let outcome = AssertUnwindSafe(next.run(request)).catch_unwind().await;
        let response = outcome.unwrap_or_else(|_| apology());
        record(asked, response.status().as_u16(), started.elapsed());
        response
    };
    let mut response = REQUEST_ID.scope(id, answering).await;
    if let Ok(id) = HeaderValue::try_from(id.to_string()) {
        response.headers_mut().insert(HeaderName::from_static("x-request-id"), id);
    }
    response
}

/// The panic has been logged already.
fn apology() -> Response {
    let message = "The server has a fault, and its log says where.".into();
    let body = ErrorBody { error: "internal".into(), message, problems: Vec::new() };
    (StatusCode::INTERNAL_SERVER_ERROR, Json(body)).into_response()
}

fn record(asked: Asked, status: u16, took: Duration) {
    let (method, route, ms) = (asked.method, asked.route.as_str(), took.as_micros() as f64 / 1000.0);
    // The probe says for itself why it fails.
    if status >= 500 && route != "/readyz" {
        tracing::error!(method, route, status, ms, "request failed");
    } else if took > SLOW && route != WAITING_ROUTE {
        tracing::info!(method, route, status, ms, "slow request");
    } else {
        tracing::debug!(method, route, status, ms, "request");
    }
    DURATIONS.get_or_create(&asked).observe(took.as_secs_f64());
    REQUESTS.get_or_create(&Answered { method, route: asked.route, status }).inc();
}

/// A client can make up any method.
fn known_method(method: &Method) -> &'static str {
    let known = ["POST", "GET", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
    known.into_iter().find(|name| *name == method.as_str()).unwrap_or("other")
}

impl Route {
    fn as_str(&self) -> &str {
        self.0.as_ref().map_or("unmatched", MatchedPath::as_str)
    }
}

impl PartialEq for Route {
    fn eq(&self, other: &Route) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Route {}

impl Hash for Route {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl EncodeLabelValue for Route {
    fn encode(&self, encoder: &mut LabelValueEncoder) -> fmt::Result {
        EncodeLabelValue::encode(&self.as_str(), encoder)
    }
}
