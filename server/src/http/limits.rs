//! Turns away requests that come too fast, too slowly, or with more than the server has room for.

mod bodies;
mod rate;

use std::time::Duration;

use axum::Json;
use axum::body::{HttpBody, to_bytes};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{AUTHORIZATION, CONNECTION, COOKIE, RETRY_AFTER};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use goldlens_model::ErrorBody;

use self::bodies::{Room, SMALL_BYTES};
use self::rate::Rate;
use super::upload::MOST_BYTES;
use super::{ClientAddress, Site};

/// An address may be a whole campus.
const CALLERS_PER_ADDRESS: u32 = 4;

#[derive(clap::Args)]
pub struct LimitOptions {
    /// Requests a second for one token or session. One address may send four times as many
    #[arg(long, value_name = "N", env = "GOLDLENS_RATE_LIMIT", default_value_t = 10_000)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    rate_limit: u32,
    /// How long a client may keep the server waiting for a request, or for more of its body
    #[arg(long, value_name = "SECONDS", env = "GOLDLENS_IDLE_TIMEOUT", default_value_t = 75)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    idle_timeout: u64,
}

pub struct Limits {
    pub idle_timeout: Duration,
    callers: Rate,
    addresses: Rate,
    room: Room,
}

impl Limits {
    pub fn new(options: &LimitOptions) -> Limits {
        Limits {
            idle_timeout: Duration::from_secs(options.idle_timeout),
            callers: Rate::new(options.rate_limit),
            addresses: Rate::new(options.rate_limit * CALLERS_PER_ADDRESS),
            room: Room::new(),
        }
    }
}

#[derive(Clone, Copy)]
enum Excess {
    Rate,
    Size,
    Form,
    Delay,
    Crowd,
}

pub async fn enforce(
    State(site): State<Site>,
    ClientAddress(address): ClientAddress,
    request: Request,
    next: Next,
) -> Response {
    let limits = &site.limits;
    let as_json = request.uri().path().starts_with("/api/");
    let caller = request.headers().get(AUTHORIZATION).filter(|value| value.as_bytes().starts_with(b"Bearer"));
    let caller = caller.or_else(|| request.headers().get(COOKIE));
    // The caller comes first, so that what one script is refused costs its neighbours nothing.
    if !(caller.is_none_or(|caller| limits.callers.admits(caller)) && limits.addresses.admits(address)) {
        return closing(Excess::Rate.refusal(as_json));
    }
    if request.body().is_end_stream() {
        return next.run(request).await;
    }
    let length = request.body().size_hint();
    if length.lower() > MOST_BYTES {
        return closing(Excess::Size.refusal(as_json));
    }
    let (request, reception) = limits.room.receive(request, limits.idle_timeout);
    let response = if length.upper().is_some_and(|length| length <= SMALL_BYTES as u64) {
        // Read even if its handler has no use for it, or the connection could not carry another request.
        let (head, body) = request.into_parts();
        match to_bytes(body, SMALL_BYTES).await {
            Ok(body) => return next.run(Request::from_parts(head, body.into())).await,
            Err(_) => StatusCode::BAD_REQUEST.into_response(),
        }
    } else {
        next.run(request).await
    };
    // A handler only knows that its body broke off.
    let response = reception.excess().map_or(response, |excess| excess.refusal(as_json));
    if response.status().is_success() { response } else { closing(response) }
}

/// For a refusal that may leave some of the body unread, so that the client does not use the connection again.
fn closing(response: Response) -> Response {
    ([(CONNECTION, "close")], response).into_response()
}

impl Excess {
    fn refusal(self, as_json: bool) -> Response {
        let (status, kind, message) = match self {
            Excess::Rate => {
                (StatusCode::TOO_MANY_REQUESTS, "throttled", "Too many requests. Try again in a second.")
            }
            Excess::Size => (StatusCode::PAYLOAD_TOO_LARGE, "too_large", "An upload may have 4 GiB."),
            Excess::Form => (StatusCode::PAYLOAD_TOO_LARGE, "too_large", "The form is too large."),
            Excess::Delay => {
                (StatusCode::REQUEST_TIMEOUT, "timeout", "The request arrived too slowly. Send it again.")
            }
            Excess::Crowd => (
                StatusCode::SERVICE_UNAVAILABLE,
                "busy",
                "The server is receiving too many large requests. Try again in a moment.",
            ),
        };
        let retry = matches!(self, Excess::Rate | Excess::Crowd).then_some([(RETRY_AFTER, 1)]);
        if as_json {
            let body = ErrorBody { error: kind.into(), message: message.into(), problems: Vec::new() };
            (status, retry, Json(body)).into_response()
        } else {
            (status, retry, message).into_response()
        }
    }
}
