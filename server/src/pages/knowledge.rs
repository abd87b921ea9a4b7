//! A project's knowledge bases.

use axum::Router;

use crate::http::Site;

pub fn routes() -> Router<Site> {
    Router::new()
}

pub fn site_routes() -> Router<Site> {
    Router::new()
}
