//! What systems have made of the documents.

use axum::Router;

use crate::http::Site;

pub fn routes() -> Router<Site> {
    Router::new()
}
