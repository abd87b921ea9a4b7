//! A refusal as HTTP.

use axum::Json;
use axum::http::StatusCode;
use axum::http::header::RETRY_AFTER;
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
        match &self.0 {
            Error::Storage(cause) => {
                tracing::error!("database: {cause}");
                "The server could not do this; its log says why. It is safe to try again.".into()
            }
            Error::Invalid { message, .. } => message.clone(),
            other => other.to_string(),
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
        let retry =
            if let Error::Throttled { seconds } = self.0 { Some([(RETRY_AFTER, seconds)]) } else { None };
        (status, retry, Json(body)).into_response()
    }
}
