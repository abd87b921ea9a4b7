//! Calls to the REST API.

use std::cell::Cell;

use goldlens_model::ErrorBody;
use leptos::prelude::window;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortSignal, Headers, RequestInit, Response};

use super::dom::{now, url_escaped};
use super::state::peek;
use crate::json::from_json;
use crate::outbox::is_passing;

#[derive(Clone, Debug)]
pub struct Failure {
    /// 0 when there was no answer, or none that could be read.
    pub status: u16,
    pub message: String,
}

const TIMEOUT_MS: u32 = 30_000;

thread_local! {
    static ROUND_TRIP: Cell<u64> = const { Cell::new(0) };
}

/// Milliseconds that the last answer took.
pub fn round_trip() -> u64 {
    ROUND_TRIP.get()
}

pub fn task_url(task: i64, action: &str) -> String {
    format!("/api/v1/tasks/{task}{action}")
}

pub fn layer_url(action: &str) -> String {
    peek(|state| format!("{}{action}", state.layer_api))
}

pub async fn get<T: DeserializeOwned>(url: String) -> Result<T, Failure> {
    parse(&call("GET", url, None, None).await?)
}

/// The answer's body, which is empty for 204.
pub async fn post(url: String, body: Option<String>) -> Result<String, Failure> {
    call("POST", url, body, None).await
}

/// Posts a question that is given up after some milliseconds. How long it takes says nothing of the connection.
pub async fn consult(url: String, body: String, patience: u32) -> Result<String, Failure> {
    call("POST", url, Some(body), Some(patience)).await
}

/// Posts in a way that outlives the page.
pub fn post_on_leaving(url: &str) {
    let request = request("POST", None, TIMEOUT_MS);
    let _ = js_sys::Reflect::set(&request, &"keepalive".into(), &JsValue::TRUE);
    let _ = window().fetch_with_str_and_init(url, &request);
}

pub fn parse<T: DeserializeOwned>(body: &str) -> Result<T, Failure> {
    from_json(body).ok_or_else(|| Failure::unanswered("The server's answer could not be read."))
}

/// Parts a refusal, which is final, from trouble that may pass.
pub fn verdict<T>(answer: Result<T, Failure>) -> Result<Result<T, Failure>, Failure> {
    match answer {
        Err(failure) if is_passing(failure.status) => Err(failure),
        verdict => Ok(verdict),
    }
}

async fn call(
    method: &str,
    url: String,
    body: Option<String>,
    patience: Option<u32>,
) -> Result<String, Failure> {
    let unreachable = |_| Failure::unanswered("The server cannot be reached.");
    let started = now();
    let sent = window().fetch_with_str_and_init(&url, &request(method, body, patience.unwrap_or(TIMEOUT_MS)));
    let response: Response = JsFuture::from(sent).await.map_err(unreachable)?.unchecked_into();
    if patience.is_none() {
        ROUND_TRIP.set(now().saturating_sub(started));
    }
    let text = JsFuture::from(response.text().map_err(unreachable)?).await.map_err(unreachable)?;
    let text = text.as_string().unwrap_or_default();
    if response.ok() {
        return Ok(text);
    }
    let message = match parse::<ErrorBody>(&text) {
        Ok(mut error) => {
            error.problems.retain(|problem| !error.message.contains(problem));
            format!("{} {}", error.message, error.problems.join("; ")).trim_end().into()
        }
        Err(_) => format!("The server answered {}.", response.status()),
    };
    Err(Failure { status: response.status(), message })
}

fn request(method: &str, body: Option<String>, timeout: u32) -> RequestInit {
    let (request, headers) = (RequestInit::new(), Headers::new().unwrap_throw());
    // Work must never be sent in the name of whoever has signed in since.
    let _ = headers.set("X-Goldlens-User", &peek(|state| url_escaped(&state.user)));
    if let Some(body) = body {
        let _ = headers.set("Content-Type", "application/json");
        request.set_body(&body.into());
    }
    request.set_method(method);
    request.set_headers(&headers);
    request.set_signal(Some(&AbortSignal::timeout_with_u32(timeout)));
    request
}

impl Failure {
    fn unanswered(message: &str) -> Failure {
        Failure { status: 0, message: message.into() }
    }
}
