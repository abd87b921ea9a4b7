//! Validating a delivered corpus.

use axum::Router;

use crate::http::Site;

pub fn routes() -> Router<Site> {
    Router::new()
}
