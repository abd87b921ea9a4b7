//! A refusal as HTTP.

use axum::Json;
use axum::http::header::RETRY_AFTER;
use axum::http::{HeaderName, StatusCode};
use axum::response::{IntoResponse, Response};
use goldlens_model::ErrorBody;
use goldlens_workbench::Error;

#[derive(Debug)]
pub struct Failure(pub Error);

impl Failure {
    /// For a request that could not be read, with the status that its reader suggests.
    pub fn unreadable(status: StatusCode, message: String) -> Failure {
        Failure(match status {
            StatusCode::PAYLOAD_TOO_LARGE => Error::TooLarge(
                "The request is too large: an upload may have 4 GiB, and any other body 8 MiB.".into(),
            ),
            _ => Error::invalid(message),
        })
    }

    pub fn status(&self) -> StatusCode {
        self.kind().0
    }

    /// Safe to show. A database's own words go to the log instead.
    pub fn message(&self) -> String {
        self.0.reported()
    }

    /// Seconds after which to try again, where that is known.
    pub fn retry_after(&self) -> Option<[(HeaderName, u64); 1]> {
        match self.0 {
            Error::Throttled { seconds } => Some([(RETRY_AFTER, seconds)]),
            Error::Unavailable(_) => Some([(RETRY_AFTER, 2)]),
            _ => None,
        }
    }

    pub fn problems(&self) -> &[String] {
        match &self.0 {
            Error::Invalid { problems, .. } => problems,
            _ => &[],
        }
    }

    fn kind(&self) -> (StatusCode, &'static str) {
        match self.0 {
            Error::Unauthenticated(_) => (StatusCode::UNAUTHORIZED, "unauthenticated"),
            Error::Forbidden(_) => (StatusCode::FORBIDDEN, "forbidden"),
            Error::NotFound(_) => (StatusCode::NOT_FOUND, "not_found"),
            Error::Conflict(_) => (StatusCode::CONFLICT, "conflict"),
            Error::TooLarge(_) => (StatusCode::PAYLOAD_TOO_LARGE, "too_large"),
            Error::Invalid { .. } => (StatusCode::UNPROCESSABLE_ENTITY, "invalid"),
            Error::Throttled { .. } => (StatusCode::TOO_MANY_REQUESTS, "throttled"),
            Error::Storage(_) => (StatusCode::INTERNAL_SERVER_ERROR, "internal"),
            Error::Unavailable(_) => (StatusCode::SERVICE_UNAVAILABLE, "unavailable"),
            Error::DiskFull(_) => (StatusCode::INSUFFICIENT_STORAGE, "disk_full"),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure(error)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let (status, kind) = self.kind();
        let body =
            ErrorBody { error: kind.into(), message: self.message(), problems: self.problems().to_vec() };
        (status, self.retry_after(), Json(body)).into_response()
    }
}
